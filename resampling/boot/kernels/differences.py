"""This kernel compares the resampled values of many pairs of scores, for a ranking."""

import math

import numpy as np

from boot.arrays import Floats, Integers
from boot.kernels.compiling import kernel
from boot.kernels.vectors import LANES, QUARTER, broadcast_quarter, load_quarter, store, where


def spread_of_differences(
    values: Floats, first: Integers, second: Integers
) -> tuple[Floats, Floats]:
    """Return each pair's standard deviation, and each resample's largest standardised deviation.

    `values` is `[score, resample]`, and `first` and `second` hold the scores of each pair.
    """
    sds, resamples = np.zeros(len(first)), values.shape[1]
    if resamples < 2:
        return sds, np.zeros(resamples)
    padding = (0, 0), (0, -resamples % LANES)
    deviations = np.ascontiguousarray(np.pad(values - values.mean(axis=1, keepdims=True), padding))
    largest = np.zeros(deviations.shape[1])
    _spread(deviations, first.copy(), second.copy(), resamples, np.empty(QUARTER), sds, largest)
    return sds, np.sqrt(largest[:resamples])


@kernel
def _spread(
    deviations: Floats,
    first: Integers,
    second: Integers,
    resamples: int,
    sums: Floats,
    sds: Floats,
    largest_square: Floats,
) -> None:
    for pair in range(len(sds)):
        one, other = deviations[first[pair]], deviations[second[pair]]
        squares = broadcast_quarter(0.0)
        for part in range(len(one) // QUARTER):
            difference = load_quarter(one, part) - load_quarter(other, part)
            squares += difference * difference
        store(sums, 0, squares)
        variance = 0.0
        for lane in range(QUARTER):
            variance += sums[lane] / (resamples - 1)
        sds[pair] = math.sqrt(variance)
        scale = 1 / variance if variance > 0 else 0.0
        for part in range(len(one) // QUARTER):
            difference = load_quarter(one, part) - load_quarter(other, part)
            square, so_far = difference * difference * scale, load_quarter(largest_square, part)
            store(largest_square, part, where(square > so_far, square, so_far))
