"""Move values between NumPy, Python and Arrow.

`pyarrow.array`, `pyarrow.scalar` and every Arrow call that is handed a Python value import pandas,
which takes longer than reading most files. These helpers build arrays from buffers instead.
"""

from collections.abc import Sequence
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


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def to_numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """A view where possible. Numbers with nulls come back as floats with NaN."""
    chunks = values.chunks if isinstance(values, pa.ChunkedArray) else [values]
    if len(chunks) > 1 and len(values) < 1000 * len(chunks):
        chunks = [pa.concat_arrays(chunks)]
    parts = [chunk.to_numpy(zero_copy_only=False) for chunk in chunks]
    whole: NDArray[Any] = parts[0] if len(parts) == 1 else np.concatenate(parts or [[]])
    return whole


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> Flags:
    """Which texts hold the regular expression. A null does not."""
    found = pc.and_kleene(pc.match_substring_regex(texts, pattern), texts.is_valid())
    return to_numpy(found).astype(bool, copy=False)


def is_text(kind: pa.DataType) -> bool:
    return bool(kind == pa.string() or kind == pa.large_string())


def blank(values: pa.ChunkedArray) -> Flags:
    """Which cells hold nothing."""
    if is_text(values.type):
        return ~matches(values, r"[^\s\pZ]")
    return to_numpy(values.is_null(nan_is_null=True)).astype(bool, copy=False)


def release_memory() -> None:
    """Hand freed buffers back to the system; Arrow's allocator would keep them."""
    pa.default_memory_pool().release_unused()
