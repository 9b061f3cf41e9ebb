"""The interquartile mean and the median leave out a share of the values at each end.

The number left out is rounded down, as in rliable's `aggregate_iqm`. Leaving out just under half
keeps the middle value or the middle two, whose mean is the median.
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

_JUST_UNDER_HALF = 0.5 - 2**-34


@inlined
def _trimmed_mean(
    resamples: Resamples, start: int, stop: int, values: Floats, trimming: tuple[float, bool]
) -> Vector:
    share, are_counts = trimming
    total = passed = no_weight(resamples)
    for row in range(start, stop):
        total += drawn_weight(resamples, row)
    low = as_float(total) * share
    # Weights that are not whole numbers count no values, so their share is not rounded.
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
    trimming: tuple[float, bool],
    rows: ScanRows,
    first: Counts,
    second: Counts,
    values: Floats,
    _space: Any,
    out: Floats,
) -> None:
    score_quarters(_trimmed_mean, rows, first, second, values, trimming, out)


def _compute(share: float, _: Metric, data: MetricInput) -> Statistic:
    values, weight = data.numbers(), data.group.weight
    are_counts = weight is None or not (weight % 1).any()
    scan = SortedScan(
        data=data,
        kernel=partial(_scan, (share, are_counts)),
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
        name=name,
        title=title,
        compute=partial(_compute, share),
        reads="numbers",
        target="none",
        limits=UNLIMITED,
        better=None,
        is_order_statistic=share == _JUST_UNDER_HALF,
        is_pooled=True,
        pools_tasks=True,
    )
    for name, title, share in (
        ("iqm", "interquartile mean", 0.25),
        ("median", "median", _JUST_UNDER_HALF),
    )
]
