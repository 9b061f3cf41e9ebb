"""An estimand on the rows as they are. Each method asks it for what its own rule needs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from boot.arrays import Flags, Floats
from boot.design.estimand import Estimand
from boot.design.factors import Unit
from boot.design.sample import Sample
from boot.intervals.rule import Ends, NoIntervalError
from boot.metrics.base import Statistic
from boot.metrics.scorer import Scorer
from boot_config.analysis import CiSettings


class Sizes(NamedTuple):
    runs: int = 0
    items: int = 0
    rows: int = 0
    positives: int | None = None
    # The runs that bear on the statistic: with some weight, and with a value if they are averaged.
    usable_runs: int = 0

    def outermost(self, drawn: Sequence[Unit]) -> tuple[Unit, int]:
        """The outermost of these units that varies, and how many there are: two or more."""
        # With one run, a cell is an item.
        unit: Unit = "item" if len(drawn) > 1 and self.usable_runs == 1 else drawn[0]
        count = {"run": self.usable_runs, "item": self.items, "row": self.rows}[unit]
        if count < 2:
            raise NoIntervalError(f"{{method}} needs more than one {unit}")
        return unit, count


class ObservedTerm(NamedTuple):
    scorer: Scorer
    column: int
    score: str
    sample: Sample
    statistic: Statistic
    sizes: Sizes

    @classmethod
    def of(cls, scorer: Scorer, column: int, score: str, average: str) -> Self:
        sample, group = scorer.sample, scorer.sample.group
        usable = group.runs
        if average == "runs":
            usable = int(scorer.each_run().defined[column])
        elif group.weight is not None:
            heaviest = np.maximum.reduceat(group.weight, sample.run_bounds[:-1])
            usable = int(np.count_nonzero(heaviest))
        sizes = Sizes(group.runs, group.items, group.rows, sample.positives, usable)
        return cls(scorer, column, score, sample, scorer.statistics[column], sizes)

    @property
    def has_items(self) -> bool:
        """Whether its items can be told from its runs."""
        return self.sizes.items > 1 and self.sizes.rows > self.sizes.runs


def total_sizes(terms: Sequence[ObservedTerm]) -> Sizes:
    """Runs and items that several terms share count once. `usable_runs` is the most of any term."""
    by_sample = {term.sample: term.sizes for term in terms}
    if len(by_sample) == 1:
        return by_sample[terms[0].sample]

    def distinct(unit: Unit) -> int:
        seen: dict[object, Flags] = {}
        for factor in (sample.factor(unit) for sample in by_sample):
            flags = seen.setdefault(factor.scope, np.zeros(factor.population, bool))
            flags[slice(None) if factor.levels is None else factor.levels] = True
        return sum(int(np.count_nonzero(flags)) for flags in seen.values())

    _, _, rows, positives, usable = zip(*by_sample.values(), strict=True)
    return Sizes(
        distinct("run"),
        distinct("item"),
        sum(rows),
        None if None in positives else sum(positives),
        max(usable),
    )


class Observed:
    def __init__(
        self, estimand: Estimand, terms: Sequence[ObservedTerm], settings: CiSettings
    ) -> None:
        self.estimand, self.terms, self.settings = estimand, terms, settings
        self.average = average = settings.average or "pooled"
        self.sizes = total_sizes(terms)
        values = self.of_terms(lambda scorer: scorer.observed(average))
        self.estimate = float(estimand.combine(values))
        self.side_estimates = tuple(map(float, estimand.sides(values)))
        lows, highs = zip(*[term.statistic.limits for term in terms], strict=True)
        # What one side's true value can be.
        self.side_limits: Ends = min(lows), max(highs)

    def of_terms(self, by_column: Callable[[Scorer], Floats]) -> list[Floats]:
        """Each term's part of an array that a scorer gives for all its columns."""
        return [by_column(term.scorer)[term.column] for term in self.terms]

    @property
    def limits(self) -> Ends:
        return self.limits_within(*self.side_limits)

    def limits_within(self, low: float, high: float) -> Ends:
        """What the estimand can be, if each side lies between these."""
        return (low, high) if len(self.side_estimates) == 1 else (low - high, high - low)

    @property
    def is_identical(self) -> bool:
        """Whether it is the difference between two equal columns."""
        names = self.estimand.names
        if len(names) != 2 or self.estimand.unpaired or len(set(self.side_estimates)) > 1:
            return False
        columns = (term.sample.group.scores for term in self.terms)
        return all(np.array_equal(scores[names[0]], scores[names[1]]) for scores in columns)
