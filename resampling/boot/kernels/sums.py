"""Weighted sums over segments of rows, for a block of resamples at a time."""

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import (
    BlockCounts,
    ScanRows,
    as_float,
    score_segments,
    weight_of,
    zero_weight,
)
from boot.kernels.vectors import Vector, broadcast, load, store

# So many rows' weights are worked out at once for all terms. They fit the nearest cache.
TILE = 48


@inlined
def _total(rows: ScanRows, block: BlockCounts, start: int, stop: int) -> Vector:
    total = zero_weight(rows)
    for row in range(start, stop):
        total += weight_of(rows, block, row)
    return as_float(total)


@kernel
def tally(rows: ScanRows, first: Counts, second: Counts, out: Floats) -> None:
    """Fill `out[block, segment, lane]` with each segment's weight."""
    score_segments(_total, rows, first, second, out)


@kernel
def add_up(
    rows: ScanRows,
    first: Counts,
    second: Counts,
    terms: Floats,
    origins: Floats,
    tile: Floats,
    out: Floats,
) -> None:
    """Fill `out[block, segment, sum, lane]`: the weight, then the weighted sum of each term.

    `terms[term, row]` count from `origins[segment, term]`. Each sum goes through its rows in order,
    whatever the other terms are. `tile[TILE, lane]` is working space.
    """
    for number in range(len(out)):
        block = BlockCounts(first[number], second[number])
        for segment in range(len(origins)):
            start, stop = rows.segments[segment], rows.segments[segment + 1]
            sums, origin = out[number, segment], origins[segment]
            total, leading = zero_weight(rows), broadcast(0.0)
            for term in range(1, len(terms)):
                store(sums, 1 + term, broadcast(0.0))
            for low in range(start, stop, TILE):
                size = min(TILE, stop - low)
                values, zero = terms[0, low:], origin[0]
                for at in range(size):
                    weight = weight_of(rows, block, low + at)
                    total += weight
                    leading += as_float(weight) * (values[np.uint64(at)] - zero)
                    if len(terms) > 1:
                        store(tile, at, as_float(weight))
                for term in range(1, len(terms)):
                    own, values, zero = load(sums, 1 + term), terms[term, low:], origin[term]
                    for at in range(size):
                        own += load(tile, at) * (values[np.uint64(at)] - zero)
                    store(sums, 1 + term, own)
            store(sums, 0, as_float(total))
            store(sums, 1, leading)
