"""Run batches on threads. The kernels release the interpreter lock, so threads use all cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from boot.parallel.helpers import Helpers
from boot.parallel.workers import Batch, Workers

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


@contextmanager
def thread_workers(threads: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(threads, thread_name_prefix="boot")
    helpers = Helpers(threads - 1)

    def start(batch: Batch[Any, Any, Any]) -> Iterator[Any]:
        if batch.is_light:
            return helpers.start(batch)
        return pool.map(partial(batch.function, batch.shared), batch.tasks)

    try:
        yield Workers(start, threads, begin=helpers.expect)
    finally:
        # After an interrupt or an error, the queued tasks are of no use.
        pool.shutdown(cancel_futures=True)
        helpers.close()


def mapper_for(threads: int) -> Mapper:
    """A `map` for the parts of one task. Its threads are its own: the pool's may all be waiting."""
    return partial(_on_threads, threads) if threads > 1 else map


def _on_threads(
    threads: int, function: Callable[[Any], Any], parts: Sequence[Any]
) -> Iterable[Any]:
    if len(parts) < 2:
        return map(function, parts)
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, parts))
