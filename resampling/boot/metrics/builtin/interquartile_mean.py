"""The interquartile mean is the mean of the middle half of the values of all runs and tasks.

As in rliable's `aggregate_iqm`, a quarter of the values, rounded down, is left out at each end.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import kernel
from boot.kernels.scan import BlockCounts, ScanRows, as_float, weight_of
from boot.kernels.vectors import broadcast, load, store, where
from boot.metrics.adapters.influence import MOST_BINS, quantile_bins
from boot.metrics.adapters.sorted_rows import SortedScan
from boot.metrics.base import UNLIMITED, Metric, Statistic
from boot.metrics.inputs import MetricInput


@kernel
def _middle_half(
    are_counts: bool,
    rows: ScanRows,
    first: Counts,
    second: Counts,
    values: Floats,
    space: Floats,
    out: Floats,
) -> None:
    """Weights that are not whole numbers count no values, so their quarter is not rounded."""
    for number in range(len(out)):
        block = BlockCounts(first[number], second[number])
        for segment in range(out.shape[1]):
            start, stop = rows.segments[segment], rows.segments[segment + 1]
            total = broadcast(0.0)
            for row in range(start, stop):
                total += as_float(weight_of(rows, block, row))
            store(space, 0, total * 0.25)
            if are_counts:
                for lane in range(space.shape[1]):
                    space[0, lane] = np.floor(space[0, lane])
            low = load(space, 0)
            high, median = total - low, values[(start + stop) // 2]
            passed, kept_before, kept_sum = broadcast(0.0), low, broadcast(0.0)
            for row in range(start, stop):
                passed += as_float(weight_of(rows, block, row))
                kept = where(passed < low, low, where(passed > high, high, passed))
                kept_sum += (kept - kept_before) * (values[row] - median)
                kept_before = kept
            store(out[number], segment, kept_sum / (high - low) + median)


def _compute(_: Metric, data: MetricInput) -> Statistic:
    values, weight = data.numbers(), data.group.weight
    are_counts = weight is None or not (weight % 1).any()
    middle_half = partial(_middle_half, are_counts)
    scan = SortedScan(data, middle_half, values, data.sample.label, values, False, weight)
    statistic = scan.statistic(lambda: quantile_bins(values, MOST_BINS))
    return replace(statistic, limits=(0.0, np.inf)) if values.min() >= 0 else statistic


METRICS = [
    Metric(
        name="iqm",
        title="interquartile mean",
        compute=_compute,
        reads="numbers",
        target="none",
        limits=UNLIMITED,
        better=None,
        is_pooled=True,
    )
]
