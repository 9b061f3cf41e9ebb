"""Move values between NumPy, Python and Arrow.

`pyarrow.array`, `to_numpy` and every Arrow call that is handed a Python value import pandas, which
takes longer than reading most files. These helpers don't.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boot.arrays import Flags

Integers = NDArray[np.integer[Any]]


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """Wrap numbers or flags."""
    stored = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(stored))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


_NAN = from_numpy(np.array([np.nan]))[0]


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def from_array(values: NDArray[Any]) -> pa.Array:
    """Any array as a column. Each row of a 2-D array is a list, unless it has just one value."""
    if values.ndim > 1:
        cells, width = from_array(values.reshape(-1)), values.shape[1]
        return cells if width <= 1 else pa.FixedSizeListArray.from_arrays(cells, width)
    if values.dtype.kind in "biu":
        return from_numpy(values.astype(values.dtype.newbyteorder("="), copy=False))
    if values.dtype.kind == "f":
        return from_numpy(values.astype("f4" if values.itemsize == 4 else "f8", copy=False))
    if values.dtype.kind == "S":
        return from_texts([text.decode(errors="backslashreplace") for text in values.tolist()])
    if values.dtype.kind == "U":
        return from_texts(values.tolist())
    import pandas as pd

    return from_pandas(pd.Series(values), is_numeric=False)


def from_pandas(values: Any, is_numeric: bool) -> pa.Array | pa.ChunkedArray:
    """A Series or an Index as a column."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and (dtype.kind in "iu" or dtype == np.float64):
        # Spares Arrow's search for NaN, which the next steps know as missing anyway.
        return from_array(values.values)
    if hasattr(values.array, "to_dense"):
        return from_array(values.array.to_dense())
    with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError, IndexError):
        array = pa.array(values, from_pandas=True)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not (pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType)):
            return array
        # Lists hold the probabilities of classes, but a tuple may be an id.
        if is_list(kind) and (is_numeric or _holds_probabilities(values.dropna().array[0])):
            return array
    # Mixed types (10, 25 and "all"), or values that only Python can spell (intervals, periods).
    texts = [str(value).encode(errors="backslashreplace") for value in values]
    return pa.array(texts, pa.large_string(), mask=np.asarray(values.isna()))


def _holds_probabilities(cell: Any) -> bool:
    return not isinstance(cell, tuple) and np.asarray(cell).dtype.kind == "f"


def to_numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """A view where possible. Numbers with nulls come back as floats with NaN."""
    if values.null_count:
        values = pc.coalesce(values.cast(pa.float64(), safe=False), _NAN)
    elif pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(bool)
    if isinstance(values, pa.ChunkedArray):
        chunks = values.chunks or [pa.nulls(0, values.type)]
        values = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    view = np.from_dlpack(values)
    # It may be the caller's own memory.
    view.setflags(write=False)
    return view


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> Flags:
    """Which texts hold the regular expression. A null does not."""
    found = pc.and_kleene(pc.match_substring_regex(texts, pattern), texts.is_valid())
    return to_numpy(found)


def holds(text: bytes, pattern: str) -> bool:
    """Search a long UTF-8 text with Arrow's RE2, which takes linear time, unlike `re`."""
    buffers = [None, pa.py_buffer(np.array([0, len(text)], np.int64)), pa.py_buffer(text)]
    return bool(matches(pa.Array.from_buffers(pa.large_string(), 1, buffers), pattern)[0])


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def is_text(kind: pa.DataType) -> bool:
    return bool(kind == pa.string() or kind == pa.large_string())


def blank(values: pa.ChunkedArray) -> Flags:
    """Which cells hold nothing."""
    if is_text(values.type):
        return ~matches(values, r"[^\s\pZ]")
    return to_numpy(values.is_null(nan_is_null=True))


def release_memory() -> None:
    """Hand freed buffers back to the system; Arrow's allocator would keep them."""
    pa.default_memory_pool().release_unused()
