"""These kernels add up weighted rows, and average over drawn runs, a block of resamples at a time.

A mean is summed as distances from an origin, which is one of the values. That gives equal values
back exactly, and keeps the precision of values that are far from 0. The origin must not be an
outlier, since distances from it would lose the digits of all the others.
"""

import numpy as np

from boot.arrays import Counts, Flags, Floats, Offsets
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import (
    BlockCounts,
    ScanRows,
    as_float,
    score_segments,
    weight_of,
    zero_weight,
)
from boot.kernels.vectors import LANES, Vector, broadcast, convert, load, load_half, store, where

# A value that is this many times as small as the origin loses three digits.
_NEGLIGIBLE_RATIO = 1024
# A resample has next to no chance of holding only so small a share of the values.
_RARE = 0.05

# So many rows' weights are worked out at once for all terms. They fit the nearest cache.
TILE = 48


def origins_of_rows(values: Floats, weight: Floats | None, segments: Offsets) -> Floats:
    """Return each segment's first value, or 0 where that is not safe."""
    starts, sizes = segments[:-1], segments[1:] - segments[:-1]
    candidates = values[starts]
    loses_digits = _loses_digits(values, candidates.repeat(sizes) if sizes[1:].size else candidates)
    if weight is not None:
        loses_digits &= weight > 0
        sizes = np.add.reduceat(weight > 0, starts, dtype=np.int64)
    losing = np.add.reduceat(loses_digits, starts, dtype=np.int64)
    return np.where(losing < _RARE * sizes, candidates, 0.0)


def origins_of_runs(values: Floats) -> Floats:
    """Return the highest value of each column of `[column, run]`, or 0 where that is not safe."""
    candidates = np.fmax.reduce(values, axis=1)
    losing = _loses_digits(values, candidates[:, None]).sum(axis=1)
    is_safe = np.isfinite(candidates) & (losing < _RARE * (values == values).sum(axis=1))
    return np.where(is_safe, candidates, 0.0)


def _loses_digits(values: Floats, origins: Floats) -> Flags:
    # A 0 has no digits to lose, but would come back as the rounding error of a large origin.
    return np.asarray(np.abs(values) + (values == 0) < np.abs(origins) / _NEGLIGIBLE_RATIO)


@inlined
def _total(rows: ScanRows, block: BlockCounts, start: int, stop: int) -> Vector:
    total = zero_weight(rows)
    for row in range(start, stop):
        total += weight_of(rows, block, row)
    return as_float(total)


@kernel
def add_weights(rows: ScanRows, first: Counts, second: Counts, out: Floats) -> None:
    """Fill `out[block, segment, lane]` with each segment's weight."""
    score_segments(_total, rows, first, second, out)


@kernel
def add_terms(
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
            total = zero_weight(rows)
            for term in range(len(terms)):
                store(sums, 1 + term, broadcast(0.0))
            for low in range(start, stop, TILE):
                size = min(TILE, stop - low)
                for at in range(size):
                    weight = weight_of(rows, block, low + at)
                    total += weight
                    store(tile, at, as_float(weight))
                for term in range(len(terms)):
                    values, zero = terms[term, low:], origin[term]
                    # The sums of half a block fit the registers of a processor with short vectors.
                    for half in range(2):
                        place = 2 * (1 + term) + half
                        part = load_half(sums, place)
                        for at in range(size):
                            part += load_half(tile, 2 * at + half) * (values[np.uint64(at)] - zero)
                        store(sums, place, part)
            store(sums, 0, as_float(total))


@kernel
def mean_of_runs(values: Floats, copies: Counts, origins: Floats, out: Floats) -> None:
    """Fill `out[column, block, lane]` from `values[column, block, run, lane]`.

    `copies[block, run, lane]` weigh the runs. Either array may have one block that stands for all.
    """
    for column in range(len(out)):
        for block in range(out.shape[1]):
            run_values = values[column, min(block, values.shape[1] - 1)]
            counts = copies[min(block, len(copies) - 1)]
            total = weight = broadcast(0.0)
            for run in range(len(run_values)):
                value, count = load(run_values, run), convert(load(counts, run), np.float64)
                is_defined = value == value
                total += where(is_defined, (value - origins[column]) * count, broadcast(0.0))
                weight += where(is_defined, count, broadcast(0.0))
            store(out[column], block, total / weight + origins[column])


@kernel
def mean_of_copies(
    values: Floats, copies: Counts, origins: Floats, lanes: Counts, out: Floats
) -> None:
    """Do as `mean_of_runs` does, where each copy of a run has a value of its own.

    `values[turn, column, block, run, lane]` has a run's copies in a row, those of lane 0 first.
    `out[column, block, 2, lane]` comes as zeros, and gets the means and the numbers of copies.
    `lanes` is working space for one turn more than there are.
    """
    for block in range(out.shape[1]):
        for run in range(copies.shape[1]):
            # List each copy's lane, since the end of a loop over a lane's copies is mispredicted.
            count = 0
            for lane in range(LANES):
                store(lanes[count:], 0, broadcast(np.uint8(lane)))
                count += copies[block, run, lane]
            for column in range(len(out)):
                totals, weights = out[column, block, 0], out[column, block, 1]
                origin = origins[column]
                for first in range(0, count, LANES):
                    of_copies, owners = values[first // LANES, column, block, run], lanes[first:]
                    for place in range(np.uint64(min(count - first, LANES))):
                        if of_copies[place] == of_copies[place]:
                            totals[owners[place]] += of_copies[place] - origin
                            weights[owners[place]] += 1
        for column in range(len(out)):
            sums = out[column, block]
            store(sums, 0, load(sums, 0) / load(sums, 1) + origins[column])
