"""The array types that the core passes around, and two operations on sorted keys."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]
Counts = NDArray[np.uint8]


def firsts(key: NDArray[Any], *more_keys: NDArray[Any]) -> Flags:
    """Which rows begin a stretch in which all keys are equal."""
    first = np.empty(len(key), bool)
    first[:1] = True
    np.not_equal(key[1:], key[:-1], out=first[1:])
    for other in more_keys:
        first[1:] |= other[1:] != other[:-1]
    return first


def stable_order(keys: NDArray[np.int64]) -> Codes:
    """Sort `keys` in place, and return the order. They must leave the bits of ``len(keys)`` free.

    Sorting keys that carry their row number in the low bits beats `argsort` fivefold.
    """
    row_bits = len(keys).bit_length()
    keys <<= row_bits
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    order = keys.astype(np.int32)
    order &= (1 << row_bits) - 1
    keys >>= row_bits
    return order
