"""Run batches on threads. The kernels release the interpreter lock, so threads use all cores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from boot.lookahead import Lookahead
from boot.workers import Workers


@contextmanager
def thread_workers(threads: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(threads, thread_name_prefix="boot")
    try:
        yield Lookahead(
            lambda batch: pool.map(partial(batch.function, batch.shared), batch.tasks), threads
        )
    finally:
        # After an interrupt or an error, the queued tasks are of no use.
        pool.shutdown(cancel_futures=True)
