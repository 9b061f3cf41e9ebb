"""This module splits an estimate's variance into what new runs and new items would bring.

It carries the Obuchowski–Rockette model of reader studies over to any metric. Each crossed resample
is evaluated with all its counts, with the runs' alone and with the items' alone. The last two are
the marginal replicates, and what they leave unexplained is the run × item interaction.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from boot.arrays import Floats
from boot.intervals.distributions import t_quantile
from boot.intervals.rule import combine, defined_among


class RandomFactor(NamedTuple):
    """The runs or the items behind one side, or behind both if they share them."""

    name: Literal["run", "item"]
    # How many were drawn from. It is 1 where they are not taken as random.
    size: float
    # The degrees of freedom of their variance.
    df: float
    # What makes the variance over resamples unbiased: n / (n − 1), or 0 where they are not random.
    bessel: float


class Growth(NamedTuple):
    """How many times as many runs and items another study has."""

    runs: float
    items_of_a_run: float
    items: float


class Component(NamedTuple):
    """The variance over one factor's draws."""

    factor: RandomFactor
    total: float
    # The run × item interaction is part of `total`, both for runs and for items.
    interaction: float

    @property
    def variance(self) -> float:
        """What it adds to the estimate's variance. The interaction counts with the runs."""
        return self.total if self.factor.name == "run" else max(self.total - self.interaction, 0.0)

    def resized(self, growth: Growth, run_variance: float) -> "Component":
        factor, cells = self.factor, growth.runs * growth.items_of_a_run
        more, total = growth.items, self.total
        if factor.name == "run":
            more, total = growth.runs, self.total * run_variance
        if factor.size > 1:
            factor = factor._replace(size=factor.size * more, df=max((factor.df + 1) * more - 1, 1))
        interaction = min(total, self.interaction)
        main_effect = total - interaction
        return Component(factor, main_effect / more + interaction / cells, self.interaction / cells)


class Variance:
    """The variance of an estimate, from its components."""

    def __init__(self, components: Sequence[Component]) -> None:
        self.components = components
        self.total = of_items = 0.0
        weights = []
        for component in components:
            variance, df = component.variance, component.factor.df
            self.total += variance
            if component.factor.name == "run":
                # This is λ. A few runs often look alike by chance, and Satterthwaite's formula
                # then trusts their variance just when it is too small.
                variance *= 1 + 16 / df**3
            else:
                of_items += component.total
            weights.append((variance, df))
        self.se = math.sqrt(self.total)
        # The part that new items would bring to these very runs.
        self.over_items = min(of_items, self.total)
        self.df = satterthwaite(weights) or max(df for _, df in weights)

    def of(self, name: str) -> list[Component]:
        return [component for component in self.components if component.factor.name == name]

    @property
    def shares(self) -> tuple[float, float, float]:
        """The shares of the total that runs, items and their interaction bring."""
        runs, whole = self.of("run"), self.total or 1.0
        interaction = sum(min(run.total, run.interaction) for run in runs)
        of_runs = sum(run.total for run in runs)
        return (of_runs - interaction) / whole, (self.total - of_runs) / whole, interaction / whole

    def t(self, alpha: float) -> float:
        """Return Student's critical value."""
        return -t_quantile(alpha / 2, self.df)

    def resized(self, growth: Growth, run_variance: float) -> "Variance":
        return Variance([component.resized(growth, run_variance) for component in self.components])


def satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Return the degrees of freedom of a sum of (variance, df) parts, or 0 if the sum is 0."""
    total = sum([variance for variance, _ in parts])
    return 1 / sum([(variance / total) ** 2 / df for variance, df in parts]) if total else 0.0


def split_variance(
    replicates: Sequence[Floats],
    runs: Sequence[RandomFactor],
    items: Sequence[RandomFactor],
    inflation: float,
    is_crossover: bool,
) -> tuple[Variance, list[list[float]]]:
    """Return the variance, and the Monte Carlo covariance of its components.

    `replicates` has each side's values `[all counts, runs' or items', resample]`. `runs` and
    `items` have one factor if the sides share it, and else one for each side. `inflation`
    multiplies every variance.
    """
    defined = defined_among(combine([side[0] for side in replicates]))
    sides = [side[:, defined] for side in replicates]
    if len(sides) == 2:
        sides = [combine(sides)] if len(runs) == len(items) == 1 else [sides[0], -sides[1]]
    factors = [*runs, *items]
    count = sides[0].shape[1]
    # There is a line of deviations for each factor, and then one for each side's interaction.
    lines = np.zeros((len(factors) + len(sides), count))
    scales = [factor.bessel for factor in factors]
    members = []
    for number, side in enumerate(sides):
        run, item = min(number, len(runs) - 1), len(runs) + min(number, len(items) - 1)
        both, runs_only, items_only = side - side[:, :1]
        lines[run] += runs_only
        lines[item] += items_only
        lines[len(factors) + number] = both - runs_only - items_only
        scales.append(factors[run].bessel * factors[item].bessel)
        members.append((run, item))
    lines -= lines.sum(axis=1, keepdims=True) / count
    lines *= lines
    lines *= np.array(scales)[:, None] * (inflation * count / (count - 1))
    variances = lines.sum(axis=1) / count
    lines -= variances[:, None]
    totals, interactions = variances.tolist(), [0.0] * len(factors)
    for line, (run, item) in enumerate(members, len(factors)):
        interactions[run] += totals[line]
        interactions[item] += totals[line]
        lines[item] -= lines[line]
    if is_crossover:
        # Where runs score an item for opposite sides, its own effect looks like interaction, though
        # it cancels in the estimate. So no more is taken from the items than the runs bring.
        interactions = [min(interaction, sum(totals[: len(runs)])) for interaction in interactions]
    errors = lines[: len(factors)]
    covariance = (errors[:, None] * errors).sum(axis=2) / count**2
    return Variance(list(map(Component, factors, totals, interactions))), covariance.tolist()
