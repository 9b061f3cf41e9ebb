"""Random bits for kernels: sixteen SFC64 generators side by side, as in `numpy.random.SFC64`."""

import hashlib
import json
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from boot.kernels.compiling import inlined
from boot.kernels.vectors import QUARTER, Vector, load_quarter

Key = NDArray[np.uint64]
State = tuple[Vector, Vector, Vector, int]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_MIX_SECOND = np.uint64(0x94D049BB133111EB)


@lru_cache
def key_of(*parts: int | str | tuple[str, ...]) -> Key:
    """The key of a family of streams: three words for each generator, hashed from `parts`."""
    digest = hashlib.shake_256(json.dumps(parts).encode()).digest(3 * QUARTER * 8)
    return np.ndarray((3, QUARTER), "<u8", bytearray(digest))


@inlined
def _split_mix(words: Vector) -> Vector:
    words = (words ^ (words >> 30)) * _MIX_FIRST
    words = (words ^ (words >> 27)) * _MIX_SECOND
    return words ^ (words >> 31)


@inlined
def open_stream(key: Key, number: int) -> State:
    """Stream `number` of a family. Its state is output `number` of SplitMix64 from each word."""
    offset = np.uint64(number) * _GOLDEN
    return (
        _split_mix(load_quarter(key, 0) + offset),
        _split_mix(load_quarter(key, 1) + offset),
        _split_mix(load_quarter(key, 2) + offset),
        1,
    )


@inlined
def next_words(state: State) -> tuple[Vector, State]:
    """One random 64-bit word from each generator, and the state that follows."""
    a, b, c, counter = state
    words = a + b + counter
    return words, (b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + words, counter + 1)
