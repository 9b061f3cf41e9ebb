"""Hand out the groups' work: a large group in tasks, and small ones whole, in bundles."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from boot.analysis.rows import GroupResults
from boot.analysis.tasks import Task, run_task, tasks_of
from boot.analysis.workload import Workload
from boot.parallel.workers import BUNDLE_SECONDS, Batch, Progress, Workers

Conclusion = TypeVar("Conclusion")
Bundle = list[tuple[Workload, Sequence[Task]]]

_SECONDS_PER_WORK = 4e-9
# With less work than this, a group's time is mostly spent outside the kernels.
_LIGHT_WORK = 250_000
# Python's own time for one row of a summary.
_SECONDS_PER_ROW = 4e-4


def work_through(
    workloads: Iterable[Workload],
    conclude: Callable[[GroupResults], Conclusion],
    workers: Workers,
    progress: Progress | None,
    *,
    is_lazy: bool,
) -> Iterator[Conclusion]:
    """What `conclude` makes of each group's results, in order. It may be sent to the workers."""
    batches: Iterable[Batch[Any, Task, Any]] = _batches(workloads, conclude, workers.width)
    total, done, light_seconds = None, 0, 0.0
    if not is_lazy:
        # Cutting all the work first gives the total, and refuses before any is done. A batch
        # leaves the queue as it starts, so that what it prepares does not outlive it.
        queue = deque(batches)
        total = sum(task.work for batch in queue for task in batch.tasks)
        light_seconds = sum(batch.seconds for batch in queue if batch.is_light)
        batches = (queue.popleft() for _ in range(len(queue)))

    def on_done(task: Task) -> None:
        nonlocal done
        done += task.work
        if progress:
            progress(done, total)

    for batch, outcomes in workers.run(batches, on_done, light_seconds):
        if batch.is_light:
            yield from outcomes[0]
        else:
            yield conclude(GroupResults(batch.shared, batch.tasks, outcomes))


def _batches(
    workloads: Iterable[Workload], conclude: Callable[[GroupResults], Any], width: int
) -> Iterator[Batch[Any, Task, Any]]:
    bundle: Bundle = []
    seconds = 0.0

    def close_bundle() -> Iterator[Batch[Any, Task, Any]]:
        nonlocal bundle, seconds
        if bundle:
            whole = Task(sum(task.work for _, tasks in bundle for task in tasks))
            yield Batch(partial(_conclude_each, conclude), bundle, [whole], True, seconds)
        bundle, seconds = [], 0.0

    for workload in workloads:
        tasks = tasks_of(workload, width)
        work = sum(task.work for task in tasks)
        if work >= _LIGHT_WORK:
            yield from close_bundle()
            yield Batch(run_task, workload, tasks, False, work * _SECONDS_PER_WORK)
            continue
        bundle.append((workload, tasks))
        seconds += work * _SECONDS_PER_WORK + workload.summary_rows * _SECONDS_PER_ROW
        if seconds >= BUNDLE_SECONDS:
            yield from close_bundle()
    yield from close_bundle()


def _conclude_each(
    conclude: Callable[[GroupResults], Conclusion], bundle: Bundle, _: Task
) -> list[Conclusion]:
    conclusions = []
    for workload, tasks in bundle:
        # A copy, so that what it prepares is let go at once and not with the bundle.
        own = replace(workload)
        conclusions.append(conclude(GroupResults(own, tasks, [run_task(own, t) for t in tasks])))
    return conclusions
