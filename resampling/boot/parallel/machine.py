"""This module finds how much of the machine a container or a scheduler lets `boot` use."""

import os
import sys
from functools import cache

# Address space to allow for each thread: its stack, one of Arrow's, and its share of the work.
_BYTES_PER_THREAD = 256 << 20
# The libraries alone take most of this, and crash or hang where they have less.
_LEAST_ADDRESS_SPACE = 700 << 20
_M_ARENA_MAX = -8  # from glibc's malloc.h


@cache
def available_cores() -> int:
    """How many threads or processes to run. Unlike `os`, loky heeds a container's CPU quota."""
    from loky import cpu_count

    cores, limit = int(cpu_count()), address_space_limit()
    return max(min(cores, limit // _BYTES_PER_THREAD), 1) if limit else cores


def address_space_limit() -> int | None:
    """The bytes that `ulimit -v` allows, if it is set."""
    if sys.platform != "linux":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def fit_address_space() -> None:
    """Under `ulimit -v`, keep libraries from reserving memory that they don't use.

    Arrow's own pool reserves 1 GB, and glibc 64 MB for each thread. This holds for the whole
    process, so only a program's entry point may call it, before anything is imported.
    """
    if not (limit := address_space_limit()):
        return
    if limit < _LEAST_ADDRESS_SPACE:
        raise MemoryError
    import ctypes

    os.environ.update(ARROW_DEFAULT_MEMORY_POOL="system", OPENBLAS_NUM_THREADS="1")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
    # Loaded when the tables have taken the room, SciPy's OpenBLAS tries for ever, deaf to signals.
    import scipy.special  # noqa: F401
