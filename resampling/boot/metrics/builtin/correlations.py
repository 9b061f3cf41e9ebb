"""These are Pearson's and Spearman's correlation of the scores with the labels, as in SciPy."""

from typing import Any

import numpy as np

from boot.arrays import Codes, Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import ScanRows, as_float, end_of_tie, fetch_ahead
from boot.kernels.vectors import Vector, load_quarter, sqrt, store, where
from boot.metrics.adapters.influence import grid_bins
from boot.metrics.adapters.sorted_rows import (
    Resamples,
    SortedScan,
    drawn_weight,
    no_weight,
    score_quarters,
)
from boot.metrics.adapters.sums import NO_VARIANCE, centred, function_of_means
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


@inlined
def _rank_correlation(
    resamples: Resamples, start: int, stop: int, x_places: Codes, x_ranks: Any
) -> Vector:
    """Correlate the ranks of rows that come in the order of y.

    Here a rank is twice the weight above a value, plus its own weight. So the ranks of rows without
    weights are whole numbers, and their mean is the total weight.
    """
    size, zero = min(stop - start, len(x_ranks)), no_weight(resamples)
    for place in range(size):
        store(x_ranks, place, zero)
    total = zero
    for row in range(start, stop):
        fetch_ahead(x_ranks, x_places, row)
        place, weight = x_places[row], drawn_weight(resamples, row)
        store(x_ranks, place, load_quarter(x_ranks, place) + weight)
        total += weight
    mean_rank, above = as_float(total), zero
    xx = yy = xy = as_float(zero)
    for place in range(size):
        tied = load_quarter(x_ranks, place)
        rank = above + above + tied
        store(x_ranks, place, rank)
        x = as_float(rank) - mean_rank
        xx += as_float(tied) * x * x
        above += tied
    above = zero
    while start < stop:
        tied, x_sum, end = zero, as_float(zero), end_of_tie(resamples.rows, start)
        for row in range(start, end):
            fetch_ahead(x_ranks, x_places, row)
            weight = drawn_weight(resamples, row)
            tied += weight
            x_sum += as_float(weight) * (as_float(load_quarter(x_ranks, x_places[row])) - mean_rank)
        y = as_float(above + above + tied) - mean_rank
        yy += as_float(tied) * y * y
        xy += x_sum * y
        above, start = above + tied, end
    scale = sqrt(xx * yy)
    return where(scale <= mean_rank * mean_rank * mean_rank * NO_VARIANCE, np.nan, xy / scale)


@kernel
def _scan(
    rows: ScanRows, first: Counts, second: Counts, x_places: Codes, x_ranks: Any, out: Floats
) -> None:
    score_quarters(_rank_correlation, rows, first, second, x_places, x_ranks, out)


def _spearman(_: Metric, data: MetricInput) -> Statistic:
    x, y, sample = data.ordinal_scores(), data.true_numbers(), data.sample
    scan = SortedScan(
        data=data,
        kernel=_scan,
        key=y,
        flags=sample.label,
        values=x,
        as_ranks=True,
        weight=sample.weight,
    )
    return scan.statistic(lambda: grid_bins(x, y))


_DECLARATION: dict[str, Any] = {
    "target": "real",
    "limits": (-1.0, 1.0),
    # A model's gross failures are unrelated to the truth, not opposed to it. So they take a
    # correlation towards 0, which is half of the way to its far limit.
    "unseen_effect": 0.5,
    "undefined_with": "one score or one true value",
}

METRICS = [
    Metric(
        name="pearson",
        title="Pearson correlation",
        compute=_pearson,
        reads="numbers",
        aliases=("pearsonr",),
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
