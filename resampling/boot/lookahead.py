"""Keep workers busy without taking more than a few batches into memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from boot.workers import Batch, Result, Shared, Task


@dataclass
class Lookahead:
    """`Workers` made from a way to start one batch."""

    # Submits all of a batch's tasks at once, and returns an iterator that waits for each result.
    start: Callable[[Batch[Any, Any, Any]], Iterator[Any]]
    width: int

    def run(
        self,
        batches: Iterable[Batch[Shared, Task, Result]],
        on_done: Callable[[Task], None] | None = None,
    ) -> Iterator[tuple[Batch[Shared, Task, Result], list[Result]]]:
        started: deque[tuple[Batch[Shared, Task, Result], Iterator[Result]]] = deque()

        def finish_oldest() -> tuple[Batch[Shared, Task, Result], list[Result]]:
            batch, pending = started.popleft()
            results = []
            for task, result in zip(batch.tasks, pending, strict=True):
                results.append(result)
                if on_done:
                    on_done(task)
            return batch, results

        def tasks_started() -> int:
            return sum(len(batch.tasks) or 1 for batch, _ in started)

        for batch in batches:
            started.append((batch, self.start(batch)))
            # One batch always stays under way while the next is being read.
            while len(started) > 1 and tasks_started() > 4 * self.width:
                yield finish_oldest()
        while started:
            yield finish_oldest()
