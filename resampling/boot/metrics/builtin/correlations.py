"""These are Pearson's and Spearman's correlation of the scores with the labels, as in SciPy."""

from typing import Any

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import kernel
from boot.kernels.scan import BlockCounts, ScanRows, as_float, end_of_tie, weight_of
from boot.kernels.vectors import broadcast, load, store
from boot.metrics.adapters.influence import grid_bins
from boot.metrics.adapters.means import NO_VARIANCE, centred, function_of_means
from boot.metrics.adapters.sorted_rows import SortedScan
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput


def _correlation(x: Floats, y: Floats, xx: Floats, yy: Floats, xy: Floats) -> Floats:
    """Return Pearson's correlation, from the means of x and y and of their products."""
    of_x, of_y = xx - x * x, yy - y * y
    both_vary = (of_x > NO_VARIANCE * xx) & (of_y > NO_VARIANCE * yy)
    return np.where(both_vary, (xy - x * y) / (np.sqrt(of_x) * np.sqrt(of_y)), np.nan)


def _pearson(_: Metric, data: MetricInput) -> Statistic:
    x, y = centred(data, data.numbers()), centred(data, data.true_numbers())
    return function_of_means(data, [x, y, x * x, y * y, x * y], _correlation)


@kernel
def _correlate_ranks(
    rows: ScanRows, first: Counts, second: Counts, x_order: Floats, x_ranks: Floats, out: Floats
) -> None:
    """The rows are in the order of y. A rank is the weight above a value, plus half of its own."""
    for number in range(len(out)):
        block = BlockCounts(first[number], second[number])
        for segment in range(out.shape[1]):
            start, stop = rows.segments[segment], rows.segments[segment + 1]
            distinct = 0
            for row in range(start, stop):
                distinct = max(distinct, int(x_order[row]) + 1)
            for place in range(distinct):
                store(x_ranks, place, broadcast(0.0))
            total = broadcast(0.0)
            for row in range(start, stop):
                place, weight = int(x_order[row]), as_float(weight_of(rows, block, row))
                store(x_ranks, place, load(x_ranks, place) + weight)
                total += weight
            # Counting from minus half of the total weight centres the ranks.
            above, xx = total * -0.5, broadcast(0.0)
            for place in range(distinct):
                tied = load(x_ranks, place)
                rank = above + tied * 0.5
                store(x_ranks, place, rank)
                xx += tied * rank * rank
                above += tied
            above, yy, xy = total * -0.5, broadcast(0.0), broadcast(0.0)
            while start < stop:
                tied = tied_x = broadcast(0.0)
                end = end_of_tie(rows, start)
                for row in range(start, end):
                    weight = as_float(weight_of(rows, block, row))
                    tied += weight
                    tied_x += weight * load(x_ranks, int(x_order[row]))
                rank = above + tied * 0.5
                yy += tied * rank * rank
                xy += tied_x * rank
                above, start = above + tied, end
            store(x_ranks, 0, xx * yy)
            store(x_ranks, 1, total * total * total * NO_VARIANCE)
            store(out[number], segment, xy)
            for lane in range(out.shape[2]):
                scale = np.sqrt(x_ranks[0, lane])
                out[number, segment, lane] /= scale if scale > x_ranks[1, lane] else np.nan


def _spearman(_: Metric, data: MetricInput) -> Statistic:
    x, y, sample = data.ordinal_scores(), data.true_numbers(), data.sample
    scan = SortedScan(data, _correlate_ranks, y, sample.label, x, True, sample.weight)
    return scan.statistic(lambda: grid_bins(x, y))


_DECLARATION: dict[str, Any] = {
    "target": "real",
    "limits": (-1.0, 1.0),
    "undefined_with": "one score or one true value",
}

METRICS = [
    Metric(
        name="pearson",
        title="Pearson correlation",
        compute=_pearson,
        reads="numbers",
        aliases=("correlation", "pearsonr"),
        **_DECLARATION,
    ),
    Metric(
        name="spearman",
        title="Spearman correlation",
        compute=_spearman,
        reads="scores",
        aliases=("spearmanr",),
        chance=0.0,
        **_DECLARATION,
    ),
]
