"""This module keeps the counts that a process holds within a budget, on any number of cores."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

# It is used like `map`, for pieces of work that share their memory.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

# This is one block of resamples of ten million units.
BUDGET_BYTES = 640_000_000

_reserved: list[int] = []
_changed = threading.Condition()


@contextmanager
def reserved(block_bytes: int, threads: int) -> Iterator[Mapper]:
    """Wait until a block fits the budget. One that is larger than the budget runs alone.

    If the budget can't give each thread a block, the mapper shares this block among the idle ones.
    """
    with _changed:
        _changed.wait_for(lambda: not _reserved or sum(_reserved) + block_bytes <= BUDGET_BYTES)
        _reserved.append(block_bytes)
    try:
        yield mapper_for(threads // max(BUDGET_BYTES // block_bytes, 1))
    finally:
        with _changed:
            _reserved.remove(block_bytes)
            _changed.notify_all()


def mapper_for(threads: int) -> Mapper:
    """Return a `map` that has threads of its own, since the workers' threads may all be waiting."""
    return partial(_on_threads, threads) if threads > 1 else map


def _on_threads(
    threads: int, function: Callable[[Any], Any], parts: Sequence[Any]
) -> Iterable[Any]:
    if len(parts) < 2:
        return map(function, parts)
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, parts))
