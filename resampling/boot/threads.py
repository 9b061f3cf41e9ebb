"""Run batches on threads. The kernels release the interpreter lock, so threads use all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from boot.workers import Batch, Result, Shared, Task, Workers


class _Threads:
    def __init__(self, pool: ThreadPoolExecutor, width: int) -> None:
        self._pool = pool
        self.width = width

    def run(
        self,
        batches: Iterable[Batch[Shared, Task, Result]],
        on_done: Callable[[Task], None] | None = None,
    ) -> Iterator[tuple[Batch[Shared, Task, Result], list[Result]]]:
        started: deque[tuple[Batch[Shared, Task, Result], list[Future[Result]]]] = deque()

        def finish_oldest() -> tuple[Batch[Shared, Task, Result], list[Result]]:
            batch, futures = started.popleft()
            results = []
            for task, future in zip(batch.tasks, futures, strict=True):
                results.append(future.result())
                if on_done:
                    on_done(task)
            return batch, results

        for batch in batches:
            futures = [self._pool.submit(batch.function, batch.shared, t) for t in batch.tasks]
            started.append((batch, futures))
            while sum(len(futures) or 1 for _, futures in started) > 4 * self.width:
                yield finish_oldest()
        while started:
            yield finish_oldest()


@contextmanager
def thread_workers(threads: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(threads, thread_name_prefix="boot")
    try:
        yield _Threads(pool, threads)
    finally:
        # After an interrupt or an error, the queued tasks are of no use.
        pool.shutdown(cancel_futures=True)
