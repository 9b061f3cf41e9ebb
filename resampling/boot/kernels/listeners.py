"""This module tells a caller when kernels are being compiled. It does not import numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_listeners: list[Callable[[], None]] = []


@contextmanager
def on_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` once, in any thread, if a kernel is not in the cache and is compiled."""
    _listeners.append(once := cache(callback))
    try:
        yield
    finally:
        _listeners.remove(once)


def announce_compiling() -> None:
    for listener in _listeners:
        listener()
