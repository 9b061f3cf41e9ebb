"""These are the options of `ci`, `diff` and `rank`: how to resample, and what to compare."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from boot_config import defaults
from boot_config.errors import InputError
from boot_config.options import (
    COMMA_LIST,
    WITHOUT_REPEATS,
    Real,
    Settings,
    Text,
    Whole,
    between,
    flag,
    fraction,
    split_at,
)
from boot_config.sampling import SamplingSettings, StatisticSettings
from boot_config.verdicts import Hypothesis, VerdictSettings

# One score's name, or a pair's two.
Comparison = tuple[str, ...]


def _with_all_spelled_out(names: Sequence[str]) -> tuple[str, ...]:
    spelled: list[str] = []
    for name in names or [""]:
        spelled += defaults.RESAMPLING_METHODS if name == "all" else [name]
    return tuple(spelled)


def _well_formed_pairs(pairs: Sequence[str]) -> Sequence[str]:
    for pair in pairs:
        names = split_at(":", pair)
        if len(names) != 2 or not all(names):
            raise ValueError(r"write a pair as A:B, meaning A − B (a colon in a name is \:)")
        if names[0] == names[1]:
            raise ValueError("name two different scores")
    return pairs


def every_pair(scores: Sequence[str]) -> list[Comparison]:
    if not 2 <= len(scores) <= defaults.MAX_COMPARED_SCORES:
        raise InputError(
            f"Comparing every pair takes from 2 to {defaults.MAX_COMPARED_SCORES:,} scores, and "
            f"here there are {len(scores):,}. Choose them with --score, or models with --where."
        )
    return list(combinations(scores, 2))


Methods = Annotated[
    Sequence[str], COMMA_LIST, AfterValidator(_with_all_spelled_out), WITHOUT_REPEATS
]


class RandomSettings(Settings):
    """How many resamples, from which seed, on how many threads."""

    resamples: Annotated[Whole, between(defaults.MIN_RESAMPLES, defaults.MAX_RESAMPLES)] = Field(
        default=defaults.RESAMPLES, title="B", description="Number of resamples."
    )
    level: Annotated[Real, fraction(defaults.LEVEL)] = Field(
        default=defaults.LEVEL, title="P", description="Confidence level, as a fraction."
    )
    seed: Annotated[Whole, between(0, 2**63 - 1)] = Field(
        default=defaults.SEED, title="N", description="Seed of the random draws."
    )
    threads: Annotated[Whole | None, between(1, defaults.MAX_THREADS)] = Field(
        default=None, title="N", description="Cores to use; all by default. Changes no result."
    )

    @property
    def alpha(self) -> float:
        """1 − level: for 0.95 it is 0.05, not 0.050000000000000044."""
        return float(f"{1 - self.level:.15g}")


class ClusterSettings(Settings):
    """Where the work runs."""

    # An address, or in Python a `distributed.Client`, which this package must not import.
    cluster: Any = Field(
        default=None, title="ADDRESS", description="Dask scheduler to work on. Changes no result."
    )


class CiSettings(ClusterSettings, RandomSettings, VerdictSettings, SamplingSettings):
    """Options of `ci`."""

    method: Methods = Field(
        default=defaults.METHODS,
        title="NAMES",
        description="How to compute the interval, or all. The first decides; others are checks.",
    )
    interval: Literal["percentile", "basic", "bca", "expanded"] | None = Field(
        default=None,
        description="Interval rule for the methods other than crossed-t; percentile by default.",
    )
    exact: bool = Field(
        default=False,
        description=f"Enumerate all sampling-level draws; up to {defaults.MAX_EXACT_RUNS} runs.",
    )

    @model_validator(mode="after")
    def _refuse_unclear_verdicts(self) -> Self:
        for name in ("margin", "require", "simultaneous"):
            if getattr(self, name) and not self.hypothesis:
                raise ValueError(
                    f"{flag(name)} needs a comparison. Add --against with a number, or use diff."
                )
        if self.require in ("equivalent", "not-worse") and self.margin is None:
            raise ValueError(
                f"--require {self.require} needs a margin. Add --margin, such as 0.02."
            )
        if self.unpaired and not self.compares_scores:
            raise ValueError("--unpaired says how two scores are compared. Use diff or rank.")
        return self

    @property
    def needs_direction(self) -> str | None:
        """What needs to know which way is good, if anything does."""
        return f"--require {self.require}" if self.require in ("better", "not-worse") else None

    @property
    def compares_scores(self) -> bool:
        return False

    @property
    def ranks_scores(self) -> bool:
        return False

    @property
    def hypothesis(self) -> Hypothesis | None:
        """What the intervals are held against, if anything."""
        return None if self.against is None else self._hypothesis(self.against)

    def _hypothesis(self, reference: float) -> Hypothesis:
        return Hypothesis(reference, self.margin, self.require, self.simultaneous, self.better)

    def comparisons(self, scores: Sequence[str], spelling: Mapping[str, str]) -> list[Comparison]:
        """List what to estimate, given the scores that were read and how the tables spell them."""
        return [(score,) for score in scores]


class PairSettings(StatisticSettings):
    """Which scores to compare."""

    pair: Annotated[
        Sequence[str], COMMA_LIST, AfterValidator(_well_formed_pairs), WITHOUT_REPEATS
    ] = Field(
        default=(),
        title="A:B",
        description="Scores to compare, meaning A − B. By default the only two, or d and e.",
    )
    baseline: Text | None = Field(
        default=None, title="SCORE", description="Compare every other score with this one."
    )
    all_pairs: bool = Field(default=False, description="Compare every score with every other.")

    @property
    def named_pairs(self) -> tuple[tuple[str, str], ...]:
        """The pairs that are known before any table is read."""
        if self.pair or self.baseline or self.all_pairs:
            return tuple((a, b) for a, b in (split_at(":", pair) for pair in self.pair))
        if len(self.score) == 2 and not self.model_column:
            return ((self.score[0], self.score[1]),)
        return ()

    @property
    def _takes_usual_pair(self) -> bool:
        """Whether reading is to find the two scores: d and e, or the only two."""
        return not (self.named_pairs or self.baseline or self.all_pairs)

    def comparisons(self, scores: Sequence[str], spelling: Mapping[str, str]) -> list[Comparison]:
        pairs = [tuple(spelling.get(name, name) for name in pair) for pair in self.named_pairs]
        for first, second in pairs:
            if first == second:
                raise InputError(f"--pair names {first!r} twice. Name two different scores.")
        if self.baseline:
            baseline = spelling.get(self.baseline, self.baseline)
            pairs += [(score, baseline) for score in scores if score != baseline]
            if not pairs:
                raise InputError(
                    f"--baseline {baseline}: there is no other score to compare with it. "
                    "Name the others with --score."
                )
        if self.all_pairs or self._takes_usual_pair:
            pairs = every_pair(scores)
        return list(dict.fromkeys(pairs))

    @model_validator(mode="after")
    def _refuse_unclear_pairs(self) -> Self:
        if self.all_pairs and (self.pair or self.baseline):
            raise ValueError("--all-pairs includes every --pair and --baseline. Give one of them.")
        is_named = self.pair or self.baseline or self.all_pairs or self.model_column
        if not is_named and len(self.score) > 2:
            raise ValueError(
                f"--score {','.join(self.score)} does not say what to compare. "
                "Add --pair A:B, --baseline A or --all-pairs."
            )
        return self


class DiffSettings(PairSettings, CiSettings):
    """Options of `diff`."""

    @property
    def compares_scores(self) -> bool:
        return True

    @property
    def hypothesis(self) -> Hypothesis:
        return self._hypothesis(self.against or 0.0)


class RankSettings(CiSettings):
    """Options of `rank`."""

    @property
    def needs_direction(self) -> str:
        return "A ranking"

    @property
    def compares_scores(self) -> bool:
        return True

    @property
    def ranks_scores(self) -> bool:
        return True
