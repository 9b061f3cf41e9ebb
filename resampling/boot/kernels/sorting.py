"""The steps around NumPy's sort that put rows in the order of a scan."""

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats
from boot.kernels.compiling import kernel
from boot.kernels.scan import POSITIVE, TIED_WITH_NEXT

_ALL_BUT_SIGN = np.iinfo(np.int64).max


@kernel
def falling_keys(score: Floats, row_mask: int, keys: NDArray[np.int64]) -> None:
    """Integers that sort as the negated scores do, with the row's number in place of low bits."""
    for row in range(len(score)):
        # Subtracting from 0 makes -0.0 and 0.0 one value.
        bits = np.float64(0.0 - score[row]).view(np.int64)
        keys[row] = (bits ^ _ALL_BUT_SIGN if bits < 0 else bits) & ~row_mask | row


@kernel
def deal_out(order: Codes, run: Codes, places: NDArray[np.int64], out: Codes) -> None:
    """Put the rows run after run, in their present order. `places` has where each run begins."""
    for row in order:
        out[places[run[row]]] = row
        places[run[row]] += 1


@kernel
def mark_kinds(
    order: Codes, bounds: NDArray[np.int64], score: Floats, label: Flags, kind: NDArray[np.uint8]
) -> bool:
    """Fill in `ScanRows.kind`. Return whether the scores never rise within a segment."""
    rises = False
    for segment in range(len(bounds) - 1):
        following = np.nan
        for place in range(bounds[segment + 1] - 1, bounds[segment] - 1, -1):
            row = np.uint32(order[place])
            kind[place] = POSITIVE * label[row] + TIED_WITH_NEXT * (score[row] == following)
            rises |= score[row] < following
            following = score[row]
    return not rises
