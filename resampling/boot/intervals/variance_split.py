"""Find the components of an estimand's variance in its crossed resamples."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats
from boot.design.estimand import Estimand
from boot.intervals.components import Component, RandomFactor, Variance
from boot.intervals.random_factors import Factors
from boot.intervals.rule import defined_among
from boot.kernels.moments import split_spread


class MonteCarloNoise(NamedTuple):
    """How the variance moves from seed to seed.

    A side's runs are one set of components, and its items another, however many tasks it has.
    """

    # Each component's set.
    sets: Sequence[int]
    # `[set, set]`, of their total variances.
    covariance: Sequence[Sequence[float]]

    def error(self, slopes: Sequence[float]) -> float:
        """Of a value that has these slopes in the sets' variances."""
        with_each = [sum(map(mul, line, slopes)) for line in self.covariance]
        return math.sqrt(abs(sum(map(mul, with_each, slopes))))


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
    variances = np.array([each * scale for each in bessel])
    sets = _sets(estimand, factors, numbers)
    covariance = np.empty((max(sets) + 1,) * 2)
    lines = np.zeros((len(variances) + len(covariance), count))
    split_spread(kept, np.array(places), np.array(sets), lines, variances, covariance)
    totals, interactions = variances.tolist(), [0.0] * len(numbers)
    for line, (run, item) in enumerate(places, len(numbers)):
        interactions[run] += totals[line]
        interactions[item] += totals[line]
    if "rows" in estimand.unpaired:
        # Where runs score an item for opposite sides, its own effect looks like noise, though it
        # cancels in the estimate. So no more is taken from the items than the runs bring.
        of_runs = sum(totals[: len(runs)])
        interactions = [min(each, of_runs) for each in interactions]
    variance = Variance(list(map(Component, numbers, totals, interactions)))
    return variance, MonteCarloNoise(sets, covariance.tolist())


def _sets(
    estimand: Estimand, factors: Sequence[Factors], distinct: Iterable[RandomFactor]
) -> list[int]:
    """A factor that both sides have counts with the last."""
    side = {
        each: term.side for term, pair in zip(estimand.terms, factors, strict=True) for each in pair
    }
    numbers: dict[tuple[str, int], int] = {}
    return [numbers.setdefault((each.name, side[each]), len(numbers)) for each in distinct]
