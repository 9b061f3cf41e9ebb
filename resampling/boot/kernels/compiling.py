"""This module compiles kernels on first use, and keeps them in a cache that can't break a run.

numba's own ``cache=True`` raises when no folder is writable or a cache file is damaged, and does
not notice a change in a function that a kernel calls from another file.
"""

import functools
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import Popen
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit, types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, overload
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
# Kernels have no closures, array expressions or `with` blocks, and leave all inlining to LLVM.
_IDLE_PASSES = {
    *("InlineClosureLikes", "MakeFunctionToJitFunction", "NopythonRewrites", "WithLifting"),
    *("InlineInlinables", "InlineOverloads", "RewriteDynamicRaises", "RewriteSemanticConstants"),
}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the interpreter lock."""
    dispatcher = njit(nogil=True, pipeline_class=_LeanCompiler, **_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a function that only kernels call. Inlining keeps its vectors in registers.

    numba's own `register_jitable` would optimise it and make machine code of it, and then do so
    again within each function that it is inlined into.
    """

    @functools.cache
    def translate(*argument_types: Any) -> Any:
        typing, target = cpu_target.typing_context, cpu_target.target_context
        flags = cpu_target.options.parse_as_flags(Flags(), _OPTIONS | {"forceinline": True})
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _LinkedOnly(target.codegen(), function.__name__)
        return compile_extra(
            typing, target, function, argument_types, None, flags, {}, library, _LeanCompiler
        )

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, argument_types: Any, _keywords: Any) -> Any:
            return translate(*map(types.unliteral, argument_types)).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        translated = translate(*signature.args)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, values)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def by_type(choose: Function) -> Function:
    """Mark an inlined function that gets its arguments' types, and returns the code for them."""
    overload(choose, jit_options={"forceinline": True, **_OPTIONS}, strict=False)(choose)
    return choose


class _LeanCompiler(Compiler):  # type: ignore[misc]
    """This is numba's compiler, without the steps that find nothing to do in a kernel."""

    def define_pipelines(self) -> Any:
        state = self.state
        if state.library is None:
            state.library = _OptimisedOnce(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].__name__ not in _IDLE_PASSES]
        return [pipeline]


class _OptimisedOnce(JITCodeLibrary):  # type: ignore[misc]
    """A kernel is optimised as a whole, so its functions need no pass of their own before that."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _LinkedOnly(_OptimisedOnce):
    """This code never runs on its own, so only the kernel that it goes into is optimised."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous, read-only view. A kernel is compiled anew for each kind of array."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def _source_digest() -> bytes:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("kernels/*.py"), *package.glob("metrics/**/*.py")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()


# It is taken at import, so that it describes the code that runs even if the files change later.
_DIGEST = _source_digest()


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Each entry has a checksum, so damaged machine code, or another signature's, is never run."""

    @staticmethod
    def _checksum(key: object, payload: bytes) -> bytes:
        return hashlib.sha256(repr(key).encode() + _DIGEST + payload).digest()

    def save(self, key: object, data: object) -> None:
        payload = dumps(data)
        super().save(key, (self._checksum(key, payload), payload))

    def load(self, key: object) -> object:
        checksum, payload = super().load(key) or (None, b"")
        return pickle.loads(payload) if checksum == self._checksum(key, payload) else None

    def _load_index(self) -> Any:
        return _unless_damaged(super()._load_index) or {}

    def _load_data(self, name: str) -> Any:
        return _unless_damaged(functools.partial(super()._load_data, name))


def _unless_damaged(unpickle: Callable[[], Any]) -> Any:
    try:
        return unpickle()
    except Exception:  # A damaged pickle can raise anything.
        return None


def cache_of(compiled: Any) -> "_Cache":
    return cast(_Cache, compiled._cache)


class _Cache:
    """This is numba's cache, but a missing folder or a damaged file only means compiling again."""

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # A process that is compiling this kernel already.
        self.filled_by: Popen[bytes] | None = None

    @property
    def awaits_first_entry(self) -> bool:
        """Whether there is a cache, and it holds nothing of this version of the kernel."""
        return bool(self._disk) and not self._disk._cache_file._load_index()

    @functools.cached_property
    def _disk(self) -> Any:
        try:
            disk = FunctionCache(self._function)
        except RuntimeError:  # No folder is writable.
            return None
        disk._cache_file = _CheckedFiles(disk.cache_path, disk._impl.filename_base, _DIGEST)
        return disk

    def load_overload(self, signature: object, context: object) -> object:
        if self.filled_by:
            self.filled_by.wait()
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
