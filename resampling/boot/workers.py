"""Where the work runs: a pool of threads here, or a cluster. No result depends on which."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

# Told (work done, work in all) as work proceeds; the total is None while it is unknown.
Progress = Callable[[float, float | None], None]


@dataclass(frozen=True, eq=False)
class Batch(Generic[Shared, Task, Result]):
    """Calls of ``function(shared, task)``, one per task, that may run in any order and place.

    `shared` is the large part, such as a group's rows, and travels once. All parts pickle.
    """

    function: Callable[[Shared, Task], Result]
    shared: Shared
    tasks: Sequence[Task]
    # Whether it is mostly Python's own time, which threads would only slow down.
    is_light: bool = False


class Workers(Protocol):
    """Something that runs batches."""

    # How many tasks can run at once, as a hint for splitting the work.
    width: int

    def run(
        self,
        batches: Iterable[Batch[Shared, Task, Result]],
        on_done: Callable[[Task], None] | None = None,
    ) -> Iterator[tuple[Batch[Shared, Task, Result], list[Result]]]:
        """Yield each batch with its tasks' results, all in the order given.

        Only a few batches are taken ahead, so `batches` may be larger than memory. `on_done` is
        called in the caller's thread for each finished task.
        """


def available_cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def open_workers(threads: int | None, cluster: Any = None) -> AbstractContextManager[Workers]:
    """Workers for the options --threads and --cluster."""
    if cluster is not None:
        from boot.cluster import cluster_workers

        return cluster_workers(cluster)
    from boot.threads import thread_workers

    return thread_workers(threads or available_cores())
