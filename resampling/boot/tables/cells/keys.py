"""Number, combine and sort integer keys."""

from collections.abc import Iterable

import numpy as np

from boot.arrays import Codes, stable_order
from boot.tables.cells.arrow import Integers

_KEY_BITS = 63


def renumber(values: Integers) -> tuple[Codes, Integers]:
    """Return codes from 0 without gaps, in the values' order, and the distinct values.

    `np.unique` sorts, and takes 20 times as long on the dense values that ids mostly have.
    """
    if not len(values):
        return np.empty(0, np.int32), values
    low = values.min()
    span = int(values.max()) - int(low) + 1
    if span > min(8 * len(values) + 4096, np.iinfo(np.int32).max):
        distinct, codes = np.unique(values, return_inverse=True)
        return codes.astype(np.int32), distinct
    offsets = values - low if low else values
    present = np.zeros(span, bool)
    present[offsets if span > 2 else [0, -1]] = True
    distinct = present.nonzero()[0].astype(values.dtype) + low
    if len(distinct) == span:
        return offsets.astype(np.int32, copy=False), distinct
    return (np.cumsum(present, dtype=np.int32) - 1)[offsets], distinct


def combine(parts: Iterable[tuple[Integers, int]], rows: int) -> tuple[Integers, int]:
    """One key that sorts like the (codes, count) parts in turn, and a bound on its values."""
    key: Integers | None = None
    bound = 1
    for codes, count in parts:
        if count <= 1:
            continue
        if key is not None and (bound * count).bit_length() > _KEY_BITS:
            key, distinct = renumber(key)
            bound = len(distinct)
        bound *= count
        if key is None:
            key = codes
        else:
            key = np.multiply(key, count, dtype=np.int32 if bound < 2**31 else np.int64)
            key += codes
    return np.zeros(rows, np.int32) if key is None else key, bound


def sort(key: Integers, bound: int) -> tuple[Integers | None, Integers]:
    """Return the stable order (None if the rows are in it already) and a sorted key."""
    if not (key[1:] < key[:-1]).any():
        return None, key
    if bound.bit_length() + len(key).bit_length() > _KEY_BITS:
        key = renumber(key)[0]
    sorted_key = key.astype(np.int64)
    # NumPy would widen narrow indices anew for every column that it reorders.
    return stable_order(sorted_key).astype(np.intp), sorted_key
