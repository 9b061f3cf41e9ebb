"""These kernels put rows in the order of a scan, around NumPy's sort, and use that order once."""

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats, Offsets
from boot.kernels.compiling import kernel
from boot.kernels.scan import POSITIVE, TIED_WITH_NEXT

_ALL_BUT_SIGN = np.iinfo(np.int64).max


@kernel
def descending_keys(score: Floats, row_mask: int, keys: NDArray[np.int64]) -> None:
    """Make integers that sort as the negated scores do, with the row's number in the low bits."""
    for row in range(len(score)):
        # Subtracting from 0 makes -0.0 and 0.0 one value.
        bits = np.float64(0.0 - score[row]).view(np.int64)
        keys[row] = (bits ^ _ALL_BUT_SIGN if bits < 0 else bits) & ~row_mask | row


@kernel
def deal_out(order: Codes, run: Codes, starts: Offsets, out: Codes) -> None:
    """Put the rows run after run, in their present order. `starts` is used up."""
    for row in order:
        out[starts[run[row]]] = row
        starts[run[row]] += 1


@kernel
def mark_kinds(
    order: Codes, segments: Offsets, score: Floats, label: Flags, kind: NDArray[np.uint8]
) -> bool:
    """Fill in `ScanRows.kind`. Return whether the scores never rise within a segment."""
    rises = False
    for segment in range(len(segments) - 1):
        following = np.nan
        for position in range(segments[segment + 1] - 1, segments[segment] - 1, -1):
            row = np.uint32(order[position])
            kind[position] = POSITIVE * label[row] + TIED_WITH_NEXT * (score[row] == following)
            rises |= score[row] < following
            following = score[row]
    return not rises


@kernel
def influence_on_auc(
    order: Codes, kind: NDArray[np.uint8], weight: Floats, segments: Offsets, out: Floats
) -> None:
    """Fill `out[row]` with each row's influence on its segment's AUC. The rest are in `order`."""
    for segment in range(len(segments) - 1):
        start, stop = segments[segment], segments[segment + 1]
        positives = negatives = wrong_pairs = 0.0
        first = start
        while first < stop:
            last, new_positives, new_negatives = first, 0.0, 0.0
            while True:
                is_positive = kind[last] & POSITIVE
                new_positives += weight[last] * is_positive
                new_negatives += weight[last] * (1 - is_positive)
                last += 1
                if not kind[last - 1] & TIED_WITH_NEXT:
                    break
            # For now, `out` holds the weight of the other class above the row. Ties count half.
            above = positives + new_positives / 2, negatives + new_negatives / 2
            for position in range(first, last):
                out[order[position]] = above[kind[position] & POSITIVE]
            wrong_pairs += new_positives * above[1]
            positives, negatives, first = positives + new_positives, negatives + new_negatives, last
        pairs = positives * negatives
        for position in range(start, stop):
            row = order[position]
            excess = out[row] - positives + wrong_pairs / negatives
            if kind[position] & POSITIVE:
                excess = wrong_pairs / positives - out[row]
            out[row] = weight[position] * excess / pairs
