"""How much single items move an estimand, from a jackknife."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats
from boot.intervals.components import RandomFactor
from boot.intervals.observed import Observed
from boot.kernels.compiling import read_only
from boot.kernels.moments import as_influences, power_sums
from boot.metrics.scorer import Scorer
from boot.resample.jackknife import without_items

# More items are left out in this many groups, whose sums have the same cumulants. Chance then
# moves an end by about 2% of its reach, and the cost stays near that of 128 resamples.
_MOST_DELETIONS = 128
_ROUNDING = 1e-14


class Influences(NamedTuple):
    # κ₃ / V and √(κ₄ / V), of the estimand's cumulants over items.
    step: float = 0.0
    size: float = 0.0
    # How many items carry its variance: (Σd²)² / Σd⁴, of their influences d.
    carriers: float = 0.0
    # κ₃ / 2V²: one over the distance to the limit of a gamma law that is as skewed.
    bend: float = 0.0


def influences_of(observed: Observed, items: Sequence[RandomFactor]) -> Influences:
    """`items` has each term's. Independent sets of items add their cumulants."""
    if any(each.size < 2 for each in items):
        return Influences()
    own = observed.of_terms(partial(_of_columns, observed.average))
    by_factor = observed.estimand.parts(items, own)
    sums = {factor: power_sums(values) for factor, values in by_factor.items()}
    unit = max(sums.values())[0]
    if unit <= _ROUNDING * max(map(abs, observed.side_estimates)):
        return Influences()
    second = third = fourth = if_normal = 0.0
    for factor, (own_unit, squares, cubes, fourths) in sums.items():
        ratio = own_unit / unit
        total = squares * ratio**2
        second += total
        third += cubes * ratio**3
        fourth += fourths * ratio**4
        # The t quantile already allows for this much.
        if_normal += 3 * total**2 / min(factor.effective_size, len(by_factor[factor]))
    carriers = second**2 / fourth
    if observed.estimand.metric.threshold_tail:
        # With a cut-off among the scores, the jackknife's higher cumulants are mostly noise.
        return Influences(carriers=carriers)
    step = third / second
    size = math.sqrt(max((fourth - if_normal) / second, step**2))
    return Influences(step * unit, size * unit, carriers, step / (2 * second * unit))


def range_of_items(observed: Observed, items: Sequence[RandomFactor]) -> float:
    """About how far apart a score's best and worst items are, on the metric's scale."""
    own = observed.of_terms(partial(_of_columns, observed.average))
    return max(
        float(np.ptp(values)) * factor.effective_size * math.sqrt(len(values) / factor.size)
        for factor, values in zip(items, own, strict=True)
    )


def _of_columns(average: str, scorer: Scorer) -> Floats:
    """`[column, deletion]`; 0 for an item without which the metric is undefined."""

    def compute() -> Floats:
        values = without_items(scorer, average, _MOST_DELETIONS).copy()
        as_influences(read_only(scorer.observed(average)), values)
        return values

    return scorer.sample.memo.get(("item influences", scorer.metrics, average), compute)
