"""Processes that take some of the light batches off the caller's thread.

The caller never waits for one to start, and does the work itself if one fails.
"""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from boot.parallel.processes import new_pool
from boot.parallel.workers import HERE, Batch

# A process takes most of a second to start, and repays that on so many seconds of work.
_SECONDS_PER_HELPER = 1.2
# The caller's own time to send and receive leaves little for more to gain.
_MOST_HELPERS = 3


class Helpers:
    def __init__(self, spare_cores: int) -> None:
        self._most, self._count = min(spare_cores, _MOST_HELPERS), 0
        self._pool: Any = None
        # Of the light batches that are still to come.
        self._seconds_left = 0.0
        self._starting: list[Future[list[Any]]] = []
        self._under_way: list[Future[list[Any]]] = []

    def expect(self, seconds: float) -> None:
        self._seconds_left = seconds
        self._count = self._count or min(int(seconds / _SECONDS_PER_HELPER), self._most)

    def start(self, batch: Batch[Any, Any, Any]) -> Iterator[Any]:
        self._seconds_left -= batch.seconds
        if batch.stays_here or not self._count:
            return HERE.start(batch)
        try:
            if self._has_room(batch):
                self._under_way.append(future := self._pool.submit(_results_of, batch))
                return _awaited(future, batch)
        except Exception:  # Such as a system that allows no processes.
            self._most = self._count = 0
        # At once, while the helpers are busy.
        return iter(_results_of(batch))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)

    def _has_room(self, batch: Batch[Any, Any, Any]) -> bool:
        if self._pool is None:
            self._pool = new_pool(self._count)
            # Only so that they load the modules and kernels that such a batch needs.
            self._starting = [self._pool.submit(_results_of, batch) for _ in range(self._count)]
        self._under_way = [each for each in self._under_way if not each.done()]
        # One batch waits for each, so that none is idle until the caller looks again. Near the end,
        # the caller would be the one to wait.
        queue = 2 if self._seconds_left > 2 * batch.seconds else 1
        has_room = len(self._under_way) < queue * self._count
        return has_room and all(each.done() and each.result() for each in self._starting)


def _results_of(batch: Batch[Any, Any, Any]) -> list[Any]:
    return list(HERE.start(batch))


def _awaited(future: Future[list[Any]], batch: Batch[Any, Any, Any]) -> Iterator[Any]:
    results = None
    with suppress(Exception):
        results = future.result()
    # Done again here, bad input raises its own error.
    yield from results or HERE.start(batch)
