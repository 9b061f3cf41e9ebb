"""The mean over the drawn runs that have a value, for `--average runs`.

Distances from an origin are summed, run after run, so that equal values give that value back.
"""

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import kernel
from boot.kernels.vectors import LANES, broadcast, convert, load, store, where


@kernel
def mean_of_runs(values: Floats, copies: Counts, origins: Floats, out: Floats) -> None:
    """Fill `out[column, block, lane]` from `values[column, block, run, lane]`.

    `copies[block, run, lane]` weigh the runs. Either array may have one block that stands for all.
    """
    for column in range(len(out)):
        for block in range(out.shape[1]):
            own = values[column, min(block, values.shape[1] - 1)]
            counts = copies[min(block, len(copies) - 1)]
            total = weight = broadcast(0.0)
            for run in range(len(own)):
                value, count = load(own, run), convert(load(counts, run), np.float64)
                is_defined = value == value
                total += where(is_defined, (value - origins[column]) * count, broadcast(0.0))
                weight += where(is_defined, count, broadcast(0.0))
            store(out[column], block, total / weight + origins[column])


@kernel
def mean_of_copies(
    values: Floats, copies: Counts, origins: Floats, lanes: Counts, out: Floats
) -> None:
    """As `mean_of_runs`, where each copy of a run has a value of its own.

    `values[turn, column, block, run, lane]` has a run's copies in a row, those of lane 0 first.
    `out[column, block, 2, lane]` comes as zeros, and gets the means and the numbers of copies.
    `lanes` is working space for one turn more than there are.
    """
    for block in range(out.shape[1]):
        for run in range(copies.shape[1]):
            # Each copy's lane. A loop over a lane's few copies would end unpredictably.
            count = 0
            for lane in range(LANES):
                store(lanes[count:], 0, broadcast(np.uint8(lane)))
                count += copies[block, run, lane]
            for column in range(len(out)):
                totals, weights = out[column, block, 0], out[column, block, 1]
                origin = origins[column]
                for first in range(0, count, LANES):
                    own, owners = values[first // LANES, column, block, run], lanes[first:]
                    for place in range(np.uint64(min(count - first, LANES))):
                        if own[place] == own[place]:
                            totals[owners[place]] += own[place] - origin
                            weights[owners[place]] += 1
        for column in range(len(out)):
            sums = out[column, block]
            store(sums, 0, load(sums, 0) / load(sums, 1) + origins[column])
