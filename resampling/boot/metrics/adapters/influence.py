"""This module finds each row's influence on any metric, by giving bins of like rows more weight."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Floats
from boot.design.sample import Draws, Sample
from boot.kernels.vectors import LANES
from boot.metrics.base import Scan

# Each bin takes a lane of one block, and the last lane keeps the observed weights.
MOST_BINS = LANES - 1
# Every row counts this often, and a bin's rows once more. That is small enough a step for a
# derivative, and large enough to move a cut-off.
_COPIES = 8


def influence_by_bins(
    sample: Sample, scan: Scan[Any], formula: Any, bins: Codes, *, by_run: bool
) -> Floats:
    """Return each row's influence. `bins` puts rows of like influence in up to 63 bins."""
    group, count = sample.group, int(bins.max()) + 1
    counts = np.full((1, count, LANES), _COPIES, np.uint8)
    counts[0, np.arange(count), np.arange(count)] += 1
    out = np.empty((1, 1, group.runs if by_run else 1, LANES))
    scan.fill({0: formula}, Draws(units=counts, unit="row", codes=bins), out, by_run=by_run)
    change = (out[0, 0] - out[0, 0, :, -1:]).ravel()
    cells = group.run * np.int64(LANES) + bins if by_run else bins
    per_weight = (change / np.bincount(cells, sample.weight, len(change)))[cells]
    return np.asarray(per_weight if sample.weight is None else per_weight * sample.weight)


def quantile_bins(values: NDArray[Any], count: int) -> Codes:
    """Put values into up to `count` bins that are narrower in the tails. Ties share a bin."""
    steps = np.arange(1, count) / count
    shares = steps * steps * (3 - 2 * steps)
    edges = np.sort(values)[(shares * len(values)).astype(int)]
    return np.asarray(edges.searchsorted(values, side="right"), np.int32)


def bins_by_class(label: NDArray[np.bool_], values: NDArray[Any]) -> Codes:
    """Bin the rows by their label and, within each label, by their value."""
    bins, half = np.zeros(len(label), np.int32), MOST_BINS // 2
    for first, rows in ((0, ~label), (half, label)):
        if rows.any():
            bins[rows] = first + quantile_bins(values[rows], half)
    return bins


def grid_bins(first: NDArray[Any], second: NDArray[Any]) -> Codes:
    """Bin the rows by two values at once."""
    return quantile_bins(first, 9) * np.int32(7) + quantile_bins(second, 7)
