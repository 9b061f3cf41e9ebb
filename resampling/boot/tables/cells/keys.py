"""Integer keys are combined, sorted and matched here."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Integers, renumber, stable_order
from boot_config import columns
from boot_config.errors import InputError

_KEY_BITS = 63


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
    """Return the stable order, or None if the rows are in it already, and the sorted key."""
    if not (key[1:] < key[:-1]).any():
        return None, key
    if bound.bit_length() + len(key).bit_length() > _KEY_BITS:
        key = renumber(key)[0]
    sorted_key = key.astype(np.int64)
    # NumPy would widen narrow indices anew for every column that it reorders.
    return stable_order(sorted_key).astype(np.intp), sorted_key


def first_rows(codes: Integers) -> Integers:
    """For codes from 0 without gaps, the first row that has each."""
    rows = np.full(int(codes.max(initial=-1)) + 1, len(codes), np.intp)
    np.minimum.at(rows, codes, np.arange(len(codes)))
    return rows


def first_disagreement(key: Integers, values: NDArray[Any]) -> tuple[int, int] | None:
    """The first two rows that share their key but not their values, if there are any."""
    codes = renumber(key)[0]
    twins = first_rows(codes)[codes]
    differs = values != values[twins]
    if values.dtype.kind == "f" and differs.any():
        # Programs store one true value with different last digits, or in single precision.
        differs &= ~np.isclose(values, values[twins], rtol=np.finfo(np.float32).eps, atol=0)
    differs = differs.reshape(len(codes), -1).any(axis=1)
    row = int(differs.argmax())
    return (int(twins[row]), row) if differs[row] else None


def matching_pairs(left: Integers, right: Integers, what: str) -> tuple[Integers, Integers]:
    """The positions of all pairs of equal codes in two arrays. `what` names them if too many."""
    sizes = np.bincount(right, minlength=int(left.max(initial=-1)) + 1)
    copies = sizes[left]
    refuse_too_many_rows(int(copies.sum()), what)
    left_places = np.repeat(np.arange(len(left)), copies)
    offsets = (np.cumsum(sizes) - sizes)[left] - (np.cumsum(copies) - copies)
    in_sorted_right = offsets[left_places] + np.arange(len(left_places))
    return left_places, np.argsort(right, kind="stable")[in_sorted_right]


def refuse_too_many_rows(rows: int, name: object) -> None:
    if rows > columns.MAX_ROWS:
        raise InputError(
            f"{name} has more than {columns.MAX_ROWS:,} rows, the most that boot reads at once. "
            "Split the study by group, and analyse each part apart."
        )


def occurrences(values: Iterable[object]) -> list[int]:
    """For each value, how often it came before."""
    seen = Counter[object]()
    counts = []
    for value in values:
        counts.append(seen[value])
        seen[value] += 1
    return counts
