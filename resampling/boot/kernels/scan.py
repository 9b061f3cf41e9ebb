"""These functions weigh rows by a block of resamples, and walk them in the order of their scores.

A metric of the ROC curve supplies only what to do at each step of the curve.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from boot.arrays import Codes, Counts, Floats
from boot.kernels.compiling import by_type, inlined, kernel
from boot.kernels.vectors import Vector, bits_of, broadcast, convert, load, prefetch, store, where

# These are the bits of `ScanRows.kind`.
POSITIVE = 1
TIED_WITH_NEXT = 2

# The counts are fetched this many rows ahead.
_LOOK_AHEAD = 64

# Without weights, counts are summed as 32-bit integers, which is quicker. For this many rows,
# twice the sum stays below 2³¹ unless they are drawn 64 times on average, where once is expected.
MOST_UNWEIGHTED_ROWS = 2**24

# `skip_ahead` takes this many rows between its checks.
_STRETCH = 64


class ScanRows(NamedTuple):
    """These are rows in the order of a scan. A row's weight is the product of its three factors.

    No `weight`, or an empty `second`, stands for the factor 1.
    """

    # Each segment, from segments[s] to segments[s + 1], is scored alone: all rows, or one run's.
    segments: NDArray[np.int64]
    kind: NDArray[np.uint8]
    weight: Floats | None
    # The row's unit in the first and in the second array of counts.
    first: Codes
    second: Codes


class BlockCounts(NamedTuple):
    """These are one block's counts, each as `[unit, lane]`."""

    first: Counts
    second: Counts


# step(so far, true positives before, false positives before, their increases, limit)
Step = Callable[[Vector, Vector, Vector, Vector, Vector, Vector], Vector]
# goes_on(true positives, false positives, limit): the lanes that have further to go.
GoesOn = Callable[[Vector, Vector, Vector], Vector]
# It holds the next row, and the weights of the positive and of the negative rows before it.
Position = tuple[int, Vector, Vector]


@by_type
def weighted(count: Vector, weight: Any, row: Any) -> Any:
    """Multiply a row's counts by its weight. Without weights they stay whole numbers."""
    if weight == types.none:
        return lambda count, weight, row: convert(count, np.uint32)
    return lambda count, weight, row: convert(count, np.float64) * weight[row]


@inlined
def zero_weight(rows: ScanRows) -> Vector:
    return weighted(broadcast(np.uint8(0)), rows.weight, 0)


@inlined
def as_float(weights: Vector) -> Vector:
    return convert(weights, np.float64)


@inlined
def fetch_ahead(lines: NDArray[Any], places: Codes, position: int) -> None:
    """Start to fetch the line that a later row will need, since the rows' places are erratic."""
    ahead = np.uint64(min(position + _LOOK_AHEAD, len(places) - 1))
    prefetch(lines[np.uint64(places[ahead])], 0)


@inlined
def weight_of(rows: ScanRows, block: BlockCounts, position: int) -> Vector:
    row = np.uint64(position)
    fetch_ahead(block.first, rows.first, position)
    count = load(block.first, rows.first[row])
    if len(rows.second):
        # Both counts have mean 1, so a product above 255 has a chance below 1e-25.
        count *= load(block.second, rows.second[row])
    return weighted(count, rows.weight, row)


@inlined
def end_of_tie(rows: ScanRows, row: int) -> int:
    """Return the first row after this one that is not tied with it."""
    while rows.kind[row] & TIED_WITH_NEXT:
        row += 1
    return row + 1


@inlined
def start_at(rows: ScanRows, row: int) -> Position:
    return row, zero_weight(rows), zero_weight(rows)


@inlined
def walk_curve(
    step: Step,
    result: Vector,
    goes_on: GoesOn | None,
    limit: Any,
    rows: ScanRows,
    block: BlockCounts,
    start: Position,
    stop: int,
) -> tuple[Vector, Position]:
    """Update `result` with `step` at each score that a positive row has, from the highest down.

    Also return where it ended: at `stop` or past a tie there, or where no lane `goes_on`.
    """
    row, tp, fp = start
    while row < stop:
        kind = rows.kind[np.uint64(row)]
        if kind == 0:
            fp += weight_of(rows, block, row)
        elif goes_on is not None and not bits_of(goes_on(as_float(tp), as_float(fp), limit)):
            break
        elif kind == POSITIVE:
            new_tp = weight_of(rows, block, row)
            # Adding -0.0 changes no number, so the compiler drops that arithmetic.
            result = step(
                result, as_float(tp), as_float(fp), as_float(new_tp), broadcast(-0.0), limit
            )
            tp += new_tp
        else:
            new_tp = new_fp = zero_weight(rows)
            while True:
                kind = rows.kind[np.uint64(row)]
                if kind & POSITIVE:
                    new_tp += weight_of(rows, block, row)
                else:
                    new_fp += weight_of(rows, block, row)
                if not kind & TIED_WITH_NEXT:
                    break
                row += 1
            result = step(
                result, as_float(tp), as_float(fp), as_float(new_tp), as_float(new_fp), limit
            )
            tp += new_tp
            fp += new_fp
        row += 1
    return result, (row, tp, fp)


@inlined
def _pass_by(
    nothing: Vector, _tp: Vector, _fp: Vector, _new_tp: Vector, _new_fp: Vector, _limit: Any
) -> Vector:
    return nothing


@inlined
def skip_ahead(
    goes_on: GoesOn, limit: Any, rows: ScanRows, block: BlockCounts, start: Position, stop: int
) -> Position:
    """Skip whole stretches of rows, for as long as every lane `goes_on` past their end."""
    while start[0] + _STRETCH < stop:
        _, ahead = walk_curve(
            _pass_by, broadcast(0.0), None, None, rows, block, start, start[0] + _STRETCH
        )
        if ~bits_of(goes_on(as_float(ahead[1]), as_float(ahead[2]), limit)):
            break
        start = ahead
    return start


@kernel
def weigh_classes(rows: ScanRows, first: Counts, second: Counts, out: Floats) -> None:
    """Fill `out[block, segment, positive or negative, lane]`, for walks that end early."""
    for number in range(len(out)):
        block = BlockCounts(first[number], second[number])
        for segment in range(out.shape[1]):
            positives = negatives = zero_weight(rows)
            for row in range(rows.segments[segment], rows.segments[segment + 1]):
                # Labels are too erratic to branch on.
                weight = weight_of(rows, block, row)
                if_positive = weight * (rows.kind[np.uint64(row)] & POSITIVE)
                positives += if_positive
                negatives += weight - if_positive
            store(out[number, segment], 0, as_float(positives))
            store(out[number, segment], 1, as_float(negatives))


@inlined
def score_segments(
    score: Callable[[ScanRows, BlockCounts, int, int], Vector],
    rows: ScanRows,
    first: Counts,
    second: Counts,
    out: Floats,
) -> None:
    """Fill `out[block, segment, lane]` from counts `[block, unit, lane]`."""
    segments = len(rows.segments) - 1
    for number in range(len(out)):
        block = BlockCounts(first[number], second[number])
        for segment in range(segments):
            values = score(rows, block, rows.segments[segment], rows.segments[segment + 1])
            store(out, number * segments + segment, values)


@inlined
def score_at_rates(
    score: Callable[..., tuple[Vector, Position]],
    rows: ScanRows,
    first: Counts,
    second: Counts,
    rates: Floats,
    classes: Floats,
    out: Floats,
) -> None:
    """Fill `out[rate, block, segment, lane]`, for rates in rising order.

    `classes` is from `weigh_classes`. `score` takes their weights after the rate, and also gives
    the next rate's start.
    """
    segments = len(rows.segments) - 1
    for number in range(out.shape[1]):
        block = BlockCounts(first[number], second[number])
        for segment in range(segments):
            row, stop = rows.segments[segment], rows.segments[segment + 1]
            weights = classes[number, segment]
            positives, negatives = load(weights, 0), load(weights, 1)
            start = start_at(rows, row)
            for at in range(len(rates)):
                values, start = score(rows, block, start, stop, rates[at], positives, negatives)
                values = where((positives == 0.0) | (negatives == 0.0), np.nan, values)
                store(out[at], number * segments + segment, values)
