"""Walk rows in the order of their scores, weighted by a block of resamples.

This is what all metrics share. A metric supplies only what to do at each step of the ROC curve.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Counts, Floats
from boot.kernels.compiling import inlined
from boot.kernels.vectors import LANES, Vector, convert, load, prefetch, spread, store

# The bits of `Rows.kind`.
POSITIVE = 1
TIED_WITH_NEXT = 2

# How many rows ahead the counts are fetched. Unit numbers are padded by this many entries.
LOOK_AHEAD = 24

Units = NDArray[np.uint32]


class Rows(NamedTuple):
    """Rows in scanning order. A row's weight is the product of its three factors.

    An empty `weight` or `second` stands for the factor 1.
    """

    # Each segment, from bounds[s] to bounds[s + 1], is scored apart: all rows, or one run's.
    bounds: NDArray[np.int64]
    kind: NDArray[np.uint8]
    # Scores, for a metric that needs more than their order.
    value: Floats
    weight: Floats
    # The row's unit in the first and in the second array of counts.
    first: Units
    second: Units


class Block(NamedTuple):
    """One block's counts, `[unit, lane]`."""

    first: Counts
    second: Counts


# step(so far, true positives before, false positives before, their increases, metric's own data)
Step = Callable[[Vector, Vector, Vector, Vector, Vector, Vector], Vector]
Score = Callable[[Rows, Block, int, int, float], Vector]


@inlined
def weight_of(rows: Rows, block: Block, position: int) -> Vector:
    row = np.uint64(position)
    prefetch(block.first, rows.first[row + np.uint64(LOOK_AHEAD)])
    count = load(block.first, rows.first[row])
    if len(rows.second):
        # Both counts have mean 1, so a product above 255 has a chance below 1e-25.
        count *= load(block.second, rows.second[row])
    weight = convert(count, np.float64)
    return weight * rows.weight[row] if len(rows.weight) else weight


@inlined
def walk_curve(
    step: Step, own: Vector, rows: Rows, block: Block, start: int, stop: int
) -> tuple[Vector, Vector, Vector]:
    """Fold `step` over each score that a positive row has, from the highest score down.

    Returns the fold's result and the total weights of the positive and the negative rows.
    """
    zero = spread(0.0)
    result = true_positives = false_positives = zero
    row = start
    while row < stop:
        kind = rows.kind[np.uint64(row)]
        if kind == 0:
            false_positives += weight_of(rows, block, row)
        elif kind == POSITIVE:
            rise = weight_of(rows, block, row)
            # Adding -0.0 changes no number, so the compiler drops that arithmetic.
            result = step(result, true_positives, false_positives, rise, spread(-0.0), own)
            true_positives += rise
        else:
            rise = advance = zero
            while True:
                kind = rows.kind[np.uint64(row)]
                if kind & POSITIVE:
                    rise += weight_of(rows, block, row)
                else:
                    advance += weight_of(rows, block, row)
                if not kind & TIED_WITH_NEXT:
                    break
                row += 1
            result = step(result, true_positives, false_positives, rise, advance, own)
            true_positives += rise
            false_positives += advance
        row += 1
    return result, true_positives, false_positives


@inlined
def negative_weight(rows: Rows, block: Block, start: int, stop: int) -> Vector:
    """The total weight of the negative rows, for a metric that must know it before it walks."""
    total = spread(0.0)
    for row in range(start, stop):
        if not rows.kind[np.uint64(row)] & POSITIVE:
            total += weight_of(rows, block, row)
    return total


@inlined
def score_segments(
    score: Score, rows: Rows, first: Counts, second: Counts, rate: float, out: Floats
) -> None:
    """Fill `out[block, segment, lane]` from counts `[block, unit, lane]`."""
    segments = len(rows.bounds) - 1
    for number in range(out.size // (segments * LANES)):
        block = Block(first[number], second[number])
        for segment in range(segments):
            values = score(rows, block, rows.bounds[segment], rows.bounds[segment + 1], rate)
            store(out, number * segments + segment, values)
