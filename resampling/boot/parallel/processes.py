"""Run batches in processes: small studies hold the interpreter lock, so threads won't do."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boot.parallel.workers import HERE, Batch, Workers

# Idle workers leave after this many seconds, so that none outlives a killed parent for long.
_IDLE_LIMIT = 30
# The second keeps a user's own files in the working folder from shadowing modules.
_WORKER_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


def new_pool(processes: int) -> Any:
    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        processes,
        timeout=_IDLE_LIMIT,
        initializer=_serve,
        initargs=(os.getpid(),),
        env=_WORKER_ENVIRONMENT,
    )
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        # Workers inherit a blocked signal, which covers the time until their initializer. Starting
        # this tracker would unblock it.
        resource_tracker.ensure_running()
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    return pool


def _serve(parent: int) -> None:
    # Ctrl-C reaches the whole process group; the parent alone should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The libraries are about to load, and their objects would be searched for cycles many times.
    gc.set_threshold(100_000)

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # A worker would wait for ever to hand a killed parent its result. On Windows the parent's id
    # never changes, and may be a launcher's.
    if sys.platform != "win32":
        threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def process_workers(processes: int) -> Iterator[Workers]:
    if processes == 1:
        yield HERE
        return
    pool = new_pool(processes)

    def start(batch: Batch[Any, Any, Any]) -> Iterator[Any]:
        futures = [pool.submit(batch.function, batch.shared, task) for task in batch.tasks]
        return (future.result() for future in futures)

    try:
        yield Workers(start, processes)
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()
