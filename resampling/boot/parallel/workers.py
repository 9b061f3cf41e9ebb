"""`Workers` chooses an executor for some work, and cuts that work into parts of a good size."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from boot.kernels.aside import draws_compiled_aside
from boot.parallel.executors import in_order
from boot.parallel.machine import available_cores
from boot.parallel.processes import ProcessesIfSlow

Job = TypeVar("Job")
Result = TypeVar("Result")

# It is told the work that is done and the work in all, which is None while that is unknown.
Progress = Callable[[float, float | None], None]

# Shorter parts are not worth handing to a thread, or to another process or machine.
_SHORTEST_FOR_A_THREAD = 0.0005
SHORTEST_TO_SEND = 0.1
# Longer parts would make progress bars and Ctrl-C slow.
_LONGEST_PART = 1.0


class Cost(NamedTuple):
    """Roughly how many seconds some work takes on one core."""

    # Compiled code releases the interpreter lock, so threads can share it.
    compiled: float = 0.0
    # Python's own time can only be shared by processes.
    python: float = 0.0

    @property
    def seconds(self) -> float:
        return self.compiled + self.python

    def times(self, factor: float) -> "Cost":
        return Cost(self.compiled * factor, self.python * factor)


def total_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(sum([cost.compiled for cost in costs]), sum([cost.python for cost in costs]))


@dataclass(frozen=True)
class Workers:
    """Runs functions on parts of the work, and yields the results in the order of the parts."""

    # How many parts can run at once.
    width: int = 1
    threads: Executor | None = None
    processes: ProcessesIfSlow | None = None
    cluster: Executor | None = None
    # It is told the estimated seconds of each part that is done, in the caller's thread.
    on_done: Callable[[float], None] = lambda seconds: None

    def reporting(self, progress: Progress | None, total: float | None) -> "Workers":
        """Return the same workers, which now report how much of `total` seconds is done."""
        if progress is None:
            return self
        done = 0.0

        def on_done(seconds: float) -> None:
            nonlocal done
            done = min(done + seconds, total or math.inf)
            progress(done, total)

        return replace(self, on_done=on_done)

    def map(
        self, function: Callable[[Job], Result], parts: Sequence[Job], cost: Cost
    ) -> Iterator[Result]:
        """Call the function on each part. `cost` is that of all the parts together.

        The function and the parts must pickle. What the parts share belongs in the function, which
        a cluster receives only once.
        """
        results: Iterator[Result]
        if self.cluster and cost.seconds > SHORTEST_TO_SEND:
            results = in_order(self.cluster, function, parts, self.width)
        elif self.processes and cost.python > cost.compiled:
            results = self.processes.map(function, parts)
        elif self.threads and len(parts) > 1:
            results = in_order(self.threads, function, parts, self.width)
        else:
            results = map(function, parts)
        for result in results:
            self.on_done(cost.seconds / len(parts))
            yield result

    def split(self, count: int, cost: Cost) -> list[range]:
        """Cut ``range(count)``, whose cost this is, into parts that keep all the workers busy."""
        parts = min(max(round(cost.seconds / self._part_seconds(cost)), 1), count)
        if parts > self.width:
            parts = min(parts + -parts % self.width, count)
        return [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]

    def map_jobs(
        self,
        function: Callable[[Job, "Workers"], Result],
        jobs: Iterable[Job],
        cost_of: Callable[[Job], Cost],
    ) -> Iterator[Result]:
        """Call ``function(job, workers)`` on each job, whatever their sizes.

        A large job stays here, and gets all the workers for its own parts. Small jobs go to the
        workers whole, in bundles. Unless `jobs` is a sequence, only a few are held at a time.
        """
        largest_whole = _LONGEST_PART
        costed: Iterable[tuple[Job, Cost]] = ((job, cost_of(job)) for job in jobs)
        if isinstance(jobs, Sequence):
            costed = list(costed)
            total = sum([cost.seconds for _, cost in costed])
            largest_whole = min(total / (2 * self.width), _LONGEST_PART)
        for is_large, alike in groupby(costed, key=lambda pair: pair[1].seconds > largest_whole):
            if is_large:
                yield from (function(job, self) for job, _ in alike)
                continue
            most_held = math.inf if isinstance(jobs, Sequence) else 2 * self.width * _LONGEST_PART
            for held in _bundles(alike, most_held):
                cost = total_cost([cost for _, cost in held])
                bundles = [[job for job, _ in b] for b in _bundles(held, self._part_seconds(cost))]
                for results in self.map(partial(_call_on_each, function), bundles, cost):
                    yield from results

    def _part_seconds(self, cost: Cost) -> float:
        if cost.python > cost.compiled:
            return SHORTEST_TO_SEND
        shortest = SHORTEST_TO_SEND if self.cluster else _SHORTEST_FOR_A_THREAD
        return min(max(cost.seconds / self.width, shortest), _LONGEST_PART)


# These workers are just the calling thread.
SERIAL = Workers()


@contextmanager
def open_workers(threads: int | None = None, cluster: Any = None) -> Iterator[Workers]:
    """Open the workers that --threads and --cluster ask for. None starts until it has work."""
    with ExitStack() as stack:
        width = threads or available_cores()
        if cluster is not None:
            from boot.parallel.cluster import open_cluster

            executor = stack.enter_context(open_cluster(cluster))
            yield Workers(executor.width, cluster=executor)
        elif width == 1:
            yield SERIAL
        else:
            pool = ThreadPoolExecutor(width, thread_name_prefix="boot")
            stack.callback(pool.shutdown, cancel_futures=True)
            processes = ProcessesIfSlow(min(width, available_cores()))
            stack.callback(processes.close)
            if available_cores() > 1:
                stack.enter_context(draws_compiled_aside())
            yield Workers(width, pool, processes)


def _bundles(
    costed: Iterable[tuple[Job, Cost]], seconds: float
) -> Iterator[list[tuple[Job, Cost]]]:
    """Gather jobs into lists that each take about this long."""
    bundle, so_far = [], 0.0
    for job, cost in costed:
        bundle.append((job, cost))
        so_far += cost.seconds
        if so_far >= seconds:
            yield bundle
            bundle, so_far = [], 0.0
    if bundle:
        yield bundle


def _call_on_each(function: Callable[[Job, Workers], Result], jobs: list[Job]) -> list[Result]:
    return [function(job, SERIAL) for job in jobs]
