"""Compile kernels on first use, and keep them in a cache that can never break a run.

numba's own ``cache=True`` raises when no folder is writable or a cache file is damaged, and does
not notice a change in a function that a kernel calls from another file.
"""

import functools
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from boot.kernels.listeners import announce_compiling
from boot_config.errors import InputError

if config.DISABLE_JIT:
    raise InputError(
        "NUMBA_DISABLE_JIT is set, but the kernels of boot only run compiled. Unset it."
    )

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counting. There is no fastmath: results must
# be the same bits on every machine, and 0/0 must stay NaN, the mark of an undefined resample.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the interpreter lock."""
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a function that only kernels call. Inlining keeps its vectors in registers."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def by_type(choose: Function) -> Function:
    """As `inlined`, for a function that gets its arguments' types and returns the code for them."""
    overload(choose, jit_options={"forceinline": True, **_OPTIONS}, strict=False)(choose)
    return choose


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Contiguous and unwritable, since a kernel is compiled anew for each kind of array."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def _source_digest() -> bytes:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("kernels/*.py"), *package.glob("metrics/**/*.py")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()


# Taken at import, so that it describes the code that runs even if the files change later.
_DIGEST = _source_digest()


class _SealedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Seals each entry, so that damaged machine code, or another signature's, is never run."""

    @staticmethod
    def _seal(key: object, payload: bytes) -> bytes:
        return hashlib.sha256(repr(key).encode() + _DIGEST + payload).digest()

    def save(self, key: object, data: object) -> None:
        payload = dumps(data)
        super().save(key, (self._seal(key, payload), payload))

    def load(self, key: object) -> object:
        seal, payload = super().load(key) or (None, b"")
        return pickle.loads(payload) if seal == self._seal(key, payload) else None

    def _load_index(self) -> Any:
        return _unless_damaged(super()._load_index) or {}

    def _load_data(self, name: str) -> Any:
        return _unless_damaged(functools.partial(super()._load_data, name))


def _unless_damaged(unpickle: Callable[[], Any]) -> Any:
    try:
        return unpickle()
    except Exception:  # A damaged pickle can raise anything.
        return None


class _Cache:
    """numba's cache, where a missing folder or a damaged file only means compiling again."""

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @functools.cached_property
    def _disk(self) -> Any:
        try:
            disk = FunctionCache(self._function)
        except RuntimeError:  # No folder is writable.
            return None
        disk._cache_file = _SealedFiles(disk.cache_path, disk._impl.filename_base, _DIGEST)
        return disk

    def load_overload(self, signature: object, context: object) -> object:
        # The public method first loads all of numba's compiler, which running needs none of.
        compiled = self._disk and self._disk._load_overload(signature, context)
        if compiled is None:
            announce_compiling()
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            # A metric's module is imported late, and may have changed since the digest was taken.
            if self._disk and _source_digest() == _DIGEST:
                self._disk.save_overload(signature, compiled)
