"""The interquartile mean is the mean of the middle half of the values of all runs and tasks.

As in rliable's `aggregate_iqm`, a quarter of the values, rounded down, is left out at each end.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import ScanRows, as_float
from boot.kernels.vectors import Vector, floor, where
from boot.metrics.adapters.influence import MOST_BINS, quantile_bins
from boot.metrics.adapters.sorted_rows import (
    Resamples,
    SortedScan,
    drawn_weight,
    no_weight,
    score_quarters,
)
from boot.metrics.base import UNLIMITED, Metric, Statistic
from boot.metrics.inputs import MetricInput


@inlined
def _mean_of_middle_half(
    resamples: Resamples, start: int, stop: int, values: Floats, are_counts: bool
) -> Vector:
    total = passed = no_weight(resamples)
    for row in range(start, stop):
        total += drawn_weight(resamples, row)
    low = as_float(total) * 0.25
    # Weights that are not whole numbers count no values, so their quarter is not rounded.
    if are_counts:
        low = floor(low)
    high, kept_before, kept_sum = as_float(total) - low, low, as_float(passed)
    # Distances from the first value that is kept give equal values back exactly.
    origin = as_float(passed)
    for row in range(start, stop):
        origin = where(kept_before == low, values[row], origin)
        passed += drawn_weight(resamples, row)
        kept = as_float(passed)
        kept = where(kept < low, low, where(kept > high, high, kept))
        kept_sum -= (kept - kept_before) * (origin - values[row])
        kept_before = kept
    return kept_sum / (high - low) + origin


@kernel
def _scan(
    are_counts: bool,
    rows: ScanRows,
    first: Counts,
    second: Counts,
    values: Floats,
    _space: Any,
    out: Floats,
) -> None:
    score_quarters(_mean_of_middle_half, rows, first, second, values, are_counts, out)


def _compute(_: Metric, data: MetricInput) -> Statistic:
    values, weight = data.numbers(), data.group.weight
    are_counts = weight is None or not (weight % 1).any()
    scan = SortedScan(
        data=data,
        kernel=partial(_scan, are_counts),
        key=values,
        flags=data.sample.label,
        values=values,
        as_ranks=False,
        weight=weight,
    )
    statistic = scan.statistic(lambda: quantile_bins(values, MOST_BINS))
    if data.with_weight(values).min() >= 0:
        return replace(statistic, limits=(0.0, np.inf))
    return statistic


METRICS = [
    Metric(
        name="iqm",
        title="interquartile mean",
        compute=_compute,
        reads="numbers",
        target="none",
        limits=UNLIMITED,
        better=None,
        aliases=("median",),
        is_pooled=True,
        pools_tasks=True,
    )
]
