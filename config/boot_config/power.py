"""These are the options of `power`, and those that `coverage` shares with it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from boot_config.analysis import CiSettings, DiffSettings, PairSettings, RandomSettings
from boot_config.options import (
    COMMA_LIST,
    POSITIVE,
    WITHOUT_REPEATS,
    Real,
    Whole,
    between,
    checked,
    fraction,
)
from boot_config.sampling import SamplingSettings
from boot_config.verdicts import Direction

POWER = 0.8
# The cautious plan takes the variances at their upper limits of this confidence.
CAUTION = 0.8
# The default grid, as multiples of the study's own runs and items.
GROWTH = (1, 2, 4, 8)
MAX_SIZE = 1_000_000_000
MAX_GRID_SIDE = 50


Sizes = Annotated[
    Sequence[Annotated[Whole, between(1, MAX_SIZE)]],
    COMMA_LIST,
    WITHOUT_REPEATS,
    checked(lambda sizes: len(sizes) <= MAX_GRID_SIDE, f"give at most {MAX_GRID_SIDE} values"),
    AfterValidator(lambda sizes: tuple(sorted(sizes))),
]


class PilotSettings(PairSettings):
    """A study to learn from. It is about pairs where they are plain, else about single scores."""

    @model_validator(mode="after")
    def _refuse_unclear_pairs(self) -> Self:
        return self

    @property
    def names_pairs(self) -> bool:
        return not self._takes_usual_pair

    def analysis(self, scores: Sequence[str], **options: Any) -> CiSettings:
        """The options of `diff`, if the `scores` that were read hold pairs, or else of `ci`."""
        kind = DiffSettings if self.names_pairs or len(scores) == 2 else CiSettings
        # Copied as they are: checking them again would split a name at an escaped comma.
        given = self.model_fields_set & set(kind.model_fields) - {"margin", "require", *options}
        return kind(**options).model_copy(update={name: getattr(self, name) for name in given})


class PowerSettings(RandomSettings, PilotSettings, SamplingSettings):
    """Options of `power`."""

    detect: Annotated[Real | None, POSITIVE] = Field(
        default=None, title="D", description="Find the runs and items that detect a difference D."
    )
    margin: Annotated[Real | None, POSITIVE] = Field(
        default=None,
        title="M",
        description="Find the runs and items that pass a gate with this margin, for equal scores.",
    )
    require: Literal["not-worse", "equivalent"] | None = Field(
        default=None, description="The gate that --margin plans for; not-worse by default."
    )
    better: Direction | None = Field(
        default=None, description="Which way is good, as for diff. The plan is the same either way."
    )
    power: Annotated[Real, fraction(POWER)] = Field(
        default=POWER, title="P", description="The chance of detection to plan for."
    )
    runs: Sizes = Field(
        default=(),
        title="N,N",
        description="Run counts of the grid; by default 1 to 8 times yours.",
    )
    items: Sizes = Field(
        default=(),
        title="N,N",
        description="Item counts of the grid; per run where none is shared.",
    )

    @property
    def distance(self) -> float | None:
        """How far from the truth a bound may lie."""
        return self.detect or self.margin

    @property
    def verdict(self) -> str | None:
        return (self.require or "not-worse") if self.margin else None

    @model_validator(mode="after")
    def _refuse_impossible_targets(self) -> Self:
        if self.power <= self.alpha:
            raise ValueError(
                f"--power {self.power} is reached by chance alone. Give one such as {POWER}."
            )
        if 1 in self.runs:
            raise ValueError("--runs 1: one run can't show how runs differ. Give 2 or more.")
        if self.detect and self.margin:
            raise ValueError("--detect and --margin are two plans. Give one of them.")
        if self.require and not self.margin:
            raise ValueError(f"--require {self.require} needs a margin. Add one, such as 0.02.")
        return self
