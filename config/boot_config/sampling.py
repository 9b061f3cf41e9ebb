"""These options say how the data were made, where the tables alone can't."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from boot_config.metrics import MetricSettings
from boot_config.options import COMMA_LIST, Text
from boot_config.tables import TableSettings

_IN_ORDER = AfterValidator(lambda units: tuple(u for u in ("runs", "items", "rows") if u in units))


class StatisticSettings(MetricSettings, TableSettings):
    """What to read, for which metrics."""


class SamplingSettings(StatisticSettings):
    """What is paired, what is fixed and what is random."""

    unpaired: Annotated[Sequence[Literal["runs", "items", "rows"]], COMMA_LIST, _IN_ORDER] = Field(
        default=(),
        title="runs|items|rows",
        description=(
            "What a pair's sides do not share, even where ids agree: seeds, cohorts, or the rows "
            "of a crossover study."
        ),
    )
    fixed: Annotated[Sequence[Literal["runs", "items"]], COMMA_LIST, _IN_ORDER] = Field(
        default=(),
        title="runs|items",
        description="Speak of these very runs, or these very items, and not of new ones.",
    )
    macro: Text | None = Field(
        default=None, title="COL", description="The plain mean over the tasks that COL names."
    )
    cross_validation: bool = Field(
        default=False,
        description=(
            "Treat the runs as cross-validation folds, which share training data. This is "
            "automatic for a fold column."
        ),
    )
    no_cross_validation: bool = Field(
        default=False, description="Runs share no training data, whatever the tables show."
    )

    @model_validator(mode="after")
    def _refuse_impossible_sampling(self) -> Self:
        if len(self.fixed) > 1:
            raise ValueError(
                "--fixed runs,items leaves nothing random, and so no interval. Fix one of them."
            )
        option = "--folds" if self.folds else "--cross-validation"
        has_folds = self.cross_validation or self.folds
        if has_folds and self.no_cross_validation:
            raise ValueError(
                f"{option} and --no-cross-validation contradict each other. Give one of them."
            )
        if has_folds and "runs" in self.fixed:
            raise ValueError(
                f"{option} allows for new training data, which --fixed runs rules out. "
                "Give one of them."
            )
        return self


class InspectSettings(SamplingSettings):
    """Options of `inspect`: what to read, and the statistic to show for each run."""
