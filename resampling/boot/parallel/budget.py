"""Keep the counts that a process holds at once within a budget, however many cores it has."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from boot.parallel.threads import Mapper, mapper_for
from boot_config.defaults import MAX_THREADS

# One block of ten million units.
BUDGET = 640_000_000

_reserved: list[int] = []
_changed = threading.Condition()


def room_for(block_bytes: int, threads: int) -> AbstractContextManager[Mapper]:
    """Wait until a block fits the budget; one that is larger than the budget runs alone.

    Where there is no room for a block per thread, the mapper shares one block's work among threads.
    """
    fits_anyway = block_bytes * MAX_THREADS <= BUDGET
    return nullcontext(map) if fits_anyway else _reserved_for(block_bytes, threads)


@contextmanager
def _reserved_for(block_bytes: int, threads: int) -> Iterator[Mapper]:
    sharing = threads // max(BUDGET // block_bytes, 1)
    with _changed:
        _changed.wait_for(lambda: not _reserved or sum(_reserved) + block_bytes <= BUDGET)
        _reserved.append(block_bytes)
    try:
        yield mapper_for(sharing)
    finally:
        with _changed:
            _reserved.remove(block_bytes)
            _changed.notify_all()
