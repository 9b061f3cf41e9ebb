"""This module names the core's array types, and has a few operations on integer keys."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
# Numbers from 0 that stand for ids, such as runs or items.
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]
# How often each unit was drawn.
Counts = NDArray[np.uint8]
# Segment s has the rows from ``offsets[s]`` to ``offsets[s + 1]``.
Offsets = NDArray[np.int64]


def renumber(values: Integers) -> tuple[Codes, Integers]:
    """Return codes from 0 without gaps, in the order of the values, and the distinct values."""
    if not len(values):
        return np.empty(0, np.int32), values
    low = values.min()
    span = int(values.max()) - int(low) + 1
    if span > min(8 * len(values) + 4096, np.iinfo(np.int32).max):
        distinct, codes = np.unique(values, return_inverse=True)
        return codes.astype(np.int32), distinct
    # `np.unique` sorts, and takes 20 times as long on the dense values that ids mostly have.
    offsets = values - low if low else values
    present = np.zeros(span, bool)
    present[offsets] = True
    distinct = present.nonzero()[0].astype(values.dtype) + low
    if len(distinct) == span:
        return offsets.astype(np.int32, copy=False), distinct
    return (np.cumsum(present, dtype=np.int32) - 1)[offsets], distinct


def is_group_start(key: NDArray[Any], *more_keys: NDArray[Any]) -> Flags:
    """Flag the rows that begin a stretch in which all the keys are equal."""
    is_start = np.empty(len(key), bool)
    is_start[:1] = True
    np.not_equal(key[1:], key[:-1], out=is_start[1:])
    for other in more_keys:
        is_start[1:] |= other[1:] != other[:-1]
    return is_start


def stable_order(keys: NDArray[np.int64]) -> Codes:
    """Sort `keys` in place, and return the order. They must leave the bits of ``len(keys)`` free.

    Sorting keys that carry their row number in the low bits is five times as fast as `argsort`.
    """
    row_bits = len(keys).bit_length()
    keys <<= row_bits
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    order = keys.astype(np.int32)
    order &= (1 << row_bits) - 1
    keys >>= row_bits
    return order


def sum_by(codes: NDArray[np.integer[Any]], values: Floats, count: int = 0) -> Floats:
    """Sum the values that have each code from 0 on. The result has at least `count` sums."""
    return np.asarray(np.bincount(codes, values, count), np.float64)
