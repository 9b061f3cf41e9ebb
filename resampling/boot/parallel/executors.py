"""This one function runs parts of some work on any executor: threads, processes or a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")


def in_order(
    executor: Executor, function: Callable[[Part], Result], parts: Iterable[Part], width: int
) -> Iterator[Result]:
    """This is `Executor.map`, but it submits only a few parts ahead, which bounds the memory."""
    under_way: deque[Future[Result]] = deque()
    try:
        for part in parts:
            under_way.append(executor.submit(function, part))
            if len(under_way) > 3 * width:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()
