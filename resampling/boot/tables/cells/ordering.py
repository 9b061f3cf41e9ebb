"""Sort ids: shorter text first, then by code point.

Arrow's sort by two keys takes twice as long as all the rest of reading a table of distinct ids, so
many ASCII ids are sorted as integers.
"""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import is_group_start
from boot.tables.cells.arrow import Integers, from_numpy, to_numpy

# Fewer texts than this are sorted quickest by comparing them.
_MANY = 2000


def id_order(texts: pa.Array) -> Integers:
    """The order of some `large_string` texts."""
    lengths = to_numpy(pc.utf8_length(texts))
    if len(texts) < _MANY or lengths.sum() < to_numpy(pc.binary_length(texts)).sum():
        order = _compared(texts)
        return order[np.argsort(lengths[order], kind="stable")]
    order = np.argsort(lengths.astype(np.min_scalar_type(lengths.max())), kind="stable")
    texts, lengths = texts.take(from_numpy(order)), lengths[order]
    for start, stop in pairwise([*np.flatnonzero(is_group_start(lengths)).tolist(), len(texts)]):
        alike = texts[start:stop]
        within = _by_bytes(alike) if len(alike) >= _MANY and lengths[start] else _compared(alike)
        order[start:stop] = order[start:stop][within]
    return order


def _compared(texts: pa.Array) -> Integers:
    # UTF-8 bytes sort as their code points do.
    return to_numpy(pc.sort_indices(texts)).view(np.int64)


def _by_bytes(texts: pa.Array) -> Integers:
    """Sort texts of one size by the first eight bytes that vary, read as one integer."""
    _, offsets, data = texts.buffers()
    start, stop = np.frombuffer(offsets, np.int64)[[texts.offset, texts.offset + len(texts)]]
    characters = np.frombuffer(data, np.uint8)[start:stop].reshape(len(texts), -1)
    key, used = np.zeros(len(texts), np.uint64), 0
    for column in characters.T:
        if used < 8 and (column != column[0]).any():
            key <<= 8
            key |= column
            used += 1
    order = np.argsort(key)
    first = is_group_start(key[order])
    tied = np.flatnonzero(~(first & np.append(first[1:], True)))
    order[tied] = order[tied][_compared(texts.take(from_numpy(order[tied])))]
    return order
