"""Find the components of an estimand's variance in its crossed resamples."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats
from boot.design.estimand import Estimand
from boot.intervals.components import Component, Variance
from boot.intervals.random_factors import Factors
from boot.intervals.rule import defined_among
from boot.kernels.moments import split_spread


class MonteCarloNoise(NamedTuple):
    """The covariances, from seed to seed, of the variance over runs and of that over items."""

    of_runs: float
    between: float
    of_items: float

    def error(self, by_runs: float, by_items: float) -> float:
        """Of a value that has these slopes in the two variances."""
        with_runs = by_runs * self.of_runs + by_items * self.between
        with_items = by_runs * self.between + by_items * self.of_items
        return math.sqrt(abs(by_runs * with_runs + by_items * with_items))


def split_variance(
    estimand: Estimand, factors: Sequence[Factors], ways: Sequence[Floats], inflation: float
) -> tuple[Variance, MonteCarloNoise]:
    """Each term has its runs and items in `factors`. `inflation` multiplies every variance.

    `ways` has its values with both kinds of count, with run counts only and with item counts only.
    """
    # Where items are not random, all three ways are the one with run counts only.
    ways = [
        own if items.size > 1 else own[[1, 1, 1]]
        for own, (_, items) in zip(ways, factors, strict=True)
    ]
    parts = estimand.parts(factors, ways)
    stacked = np.array(list(parts.values()))
    defined = defined_among(reduce(np.add, stacked[:, 0]))
    kept = np.ascontiguousarray(stacked[..., defined])
    runs, items = map(dict.fromkeys, zip(*parts, strict=True))
    numbers = {factor: number for number, factor in enumerate([*runs, *items])}
    places = [(numbers[run], numbers[item]) for run, item in parts]
    count = kept.shape[2]
    scale = inflation * count / (count - 1)
    bessel = [each.bessel for each in numbers] + [run.bessel * item.bessel for run, item in parts]
    variances, lines = np.array([each * scale for each in bessel]), np.zeros((len(bessel), count))
    noise = split_spread(kept, np.array(places, np.int64), len(runs), lines, variances)
    totals, interactions = variances.tolist(), [0.0] * len(numbers)
    for line, (run, item) in enumerate(places, len(numbers)):
        interactions[run] += totals[line]
        interactions[item] += totals[line]
    if "rows" in estimand.unpaired:
        # Where runs score an item for opposite sides, its own effect looks like noise, though it
        # cancels in the estimate. So no more is taken from the items than the runs bring.
        of_runs = sum(totals[: len(runs)])
        interactions = [min(each, of_runs) for each in interactions]
    return Variance(list(map(Component, numbers, totals, interactions))), MonteCarloNoise(*noise)
