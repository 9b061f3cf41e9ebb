"""An estimand's variance, as what each set of new runs, and of new items, would bring."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from boot.intervals.distributions import normal_quantile, t_quantile

# Fewer than this say too little of the others.
FEW_ITEMS = 10


class Growth(NamedTuple):
    """How many times as many another study has."""

    runs: float
    items_of_a_run: float
    items: float


class RandomFactor(NamedTuple):
    """The runs or the items behind a term. Terms that share them have equal ones."""

    name: Literal["run", "item"]
    scope: tuple[str, ...]
    # How many were drawn from; 1 where they are not taken as random.
    size: float
    # How many the variance rests on: for items, the effective number of the metric's trials.
    effective_size: float
    # Whether the user asked about these very ones.
    is_fixed: bool = False

    @property
    def bessel(self) -> float:
        return self.size / (self.size - 1) if self.size > 1 else 0.0


class Component(NamedTuple):
    """The variance over one factor's draws."""

    factor: RandomFactor
    total: float
    # The run × item noise, which is part of `total` both for runs and for items.
    interaction: float

    @property
    def variance(self) -> float:
        """What it adds to the estimand's variance, where the noise counts with the runs."""
        return self.total if self.factor.name == "run" else max(self.total - self.interaction, 0.0)

    @property
    def df(self) -> float:
        return max(self.factor.effective_size - 1, 1)

    def resized(self, growth: Growth, run_variance: float) -> "Component":
        factor, cells = self.factor, growth.runs * growth.items_of_a_run
        is_run = factor.name == "run"
        more, total = (
            (growth.runs, self.total * run_variance) if is_run else (growth.items, self.total)
        )
        noise = min(total, self.interaction)
        size = factor.size * more if factor.size > 1 else 1
        return Component(
            factor._replace(size=size, effective_size=factor.effective_size * more),
            (total - noise) / more + noise / cells,
            self.interaction / cells,
        )


class Variance:
    """Its `components` have the runs first."""

    def __init__(self, components: Sequence[Component]) -> None:
        self.components = components
        self._of_runs = self._of_items = self._noise = item_totals = 0.0
        weights = []
        for each in components:
            variance, df = each.variance, each.df
            if each.factor.name == "run":
                self._of_runs += variance
                self._noise += min(each.total, each.interaction)
                # Few runs often look alike by chance, and plain Satterthwaite then trusts a
                # variance just when it is too small. This weight keeps normal-theory coverage
                # above 94% for any mix.
                weights.append((variance * (1 + 16 / df**3), df))
            else:
                self._of_items += variance
                item_totals += each.total
                weights.append((variance, df))
        self.total = self._of_runs + self._of_items
        self.se = math.sqrt(self.total)
        # The part that new items would bring to these very runs.
        self.over_items = min(item_totals, self.total)
        self.degrees_of_freedom = satterthwaite(weights) or weights[-1][1]

    @property
    def lasting_share(self) -> float:
        """The share of `over_items` that lasts from run to run, times its share of the total."""
        return self._of_items / self.over_items * self._of_items / self.total

    @property
    def between_runs(self) -> tuple[float, float]:
        """The variance of one run's true value, and the degrees of freedom behind it."""
        runs, between, df = self.of("run"), 0.0, 0.0
        for each in runs:
            between += max(each.total - each.interaction, 0.0) * each.factor.size
            df += each.df
        return between * len(runs), df

    @property
    def shares(self) -> tuple[float, float, float]:
        """What runs, items and run × item noise bring, as shares of the total."""
        whole = self.total or 1.0
        return (self._of_runs - self._noise) / whole, self._of_items / whole, self._noise / whole

    def of(self, name: str) -> list[Component]:
        return [each for each in self.components if each.factor.name == name]

    def with_more(self, places: Sequence[int], variance: float) -> "Variance":
        """The components at these places share it in proportion to their totals."""
        components = list(self.components)
        whole = sum([components[place].total for place in places])
        for place in places:
            factor, total, interaction = components[place]
            share = total / whole if whole else 1 / len(places)
            components[place] = Component(factor, total + share * variance, interaction)
        return Variance(components)

    def resized(self, growth: Growth, run_variance: float) -> "Variance":
        return Variance([each.resized(growth, run_variance) for each in self.components])

    def clearness(self, difference: float) -> float:
        """From 0 for no difference to 1 for a standard error or more, so that no end jumps."""
        return abs(difference) / max(abs(difference), self.se) if difference else 0.0

    def half_width(self, alpha: float) -> float:
        """Of the plain t interval."""
        return -t_quantile(alpha / 2, self.degrees_of_freedom) * self.se if self.total else 0.0

    def reach_of_runs(self, alpha: float) -> float:
        """What is left of the t interval's half width, in quadrature, without `over_items`."""
        share = 1 - self.over_items / self.total if self.total else 0.0
        return self.half_width(alpha) * math.sqrt(share)

    def t_over_z(self, alpha: float) -> float:
        """How much wider the t interval is than the normal one."""
        tail = min(alpha / 2, 0.499)
        return t_quantile(tail, self.degrees_of_freedom) / normal_quantile(tail)


def satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """The degrees of freedom of a sum, from each part's variance and its own; 0 for a sum of 0."""
    total = sum([variance for variance, _ in parts])
    return 1 / sum([(variance / total) ** 2 / df for variance, df in parts]) if total else 0.0
