"""Work that holds the interpreter lock moves to further processes, once it proves to be slow.

Many small groups, simulated studies and users' own metrics are such work.
"""

import gc
import io
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from boot.parallel.executors import Part, Result, in_order

# A process takes about a second to start and import, which less work than this does not repay.
_SECONDS_PER_PROCESS = 1.2
# Idle processes leave after this many seconds, so that none outlives a killed parent for long.
_IDLE_SECONDS = 30
# The second keeps a user's own files in the working folder from shadowing modules.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


class ProcessesIfSlow:
    """Works in the caller's thread, and starts processes meanwhile if much work lies ahead.

    They take over only after they have repeated a part to the bit, because a user's function may
    not pickle, or may read state that they lack. If they fail, the caller does the work itself.
    """

    def __init__(self, most: int) -> None:
        self._most, self._count = most, 0
        self._executor: Any = None
        self._seconds_spent = 0.0
        # The processes' answers for one part, and the right answer.
        self._trials: list[Future[Any]] = []
        self._expected = b""

    def map(self, function: Callable[[Part], Result], parts: Sequence[Part]) -> Iterator[Result]:
        done, fastest = 0, float("inf")
        while done < len(parts):
            if self._have_taken_over():
                with suppress(Exception):
                    for result in in_order(self._executor, function, parts[done:], self._count):
                        done += 1
                        yield result
                    return
                # When it is done again here, a faulty part raises its error with its own traceback.
                self.close()
                continue
            began = time.perf_counter()
            result = function(parts[done])
            fastest = min(fastest, time.perf_counter() - began)
            # The first part may have waited for kernels to compile.
            if done:
                self._seconds_spent += fastest
                self._start_if_worthwhile(
                    function, parts[done], result, fastest * len(parts[done:])
                )
            done += 1
            yield result

    def close(self) -> None:
        self._most = 0
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._executor = None

    def _start_if_worthwhile(
        self, function: Callable[[Part], Result], part: Part, result: Result, seconds_ahead: float
    ) -> None:
        count = min(int((self._seconds_spent + seconds_ahead) / _SECONDS_PER_PROCESS), self._most)
        if self._executor or count < 2:
            return
        try:
            self._executor, self._count = _new_executor(count), count
            self._expected = _content(result)
            self._trials = [self._executor.submit(function, part) for _ in range(count)]
        except Exception:  # Some systems allow no processes.
            self.close()

    def _have_taken_over(self) -> bool:
        if not all(trial.done() for trial in self._trials):
            return False
        for trial in self._trials:
            if trial.exception() or _content(trial.result()) != self._expected:
                self.close()
                break
        self._trials = []
        return self._executor is not None


def _content(value: object) -> bytes:
    """Pickle a value so that equal values give equal bytes, whichever objects they share."""
    pickler = pickle.Pickler(file := io.BytesIO(), protocol=4)
    pickler.fast = True
    pickler.dump(value)
    return file.getvalue()


def _new_executor(processes: int) -> Any:
    # Unlike multiprocessing, loky does not run the caller's script again in each process.
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        processes,
        timeout=_IDLE_SECONDS,
        initializer=_prepare_process,
        initargs=(os.getpid(),),
        env=_ENVIRONMENT,
    )
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        # The processes inherit a blocked signal, which covers the time until their initializer.
        # Starting this tracker later would unblock it.
        resource_tracker.ensure_running()
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            executor.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    return executor


def _prepare_process(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and the parent alone should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The libraries are about to load, and their objects would be searched for cycles many times.
    gc.set_threshold(100_000)

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # A process would wait for ever to hand a killed parent its result. On Windows the parent's id
    # never changes, and may be a launcher's.
    if sys.platform != "win32":
        threading.Thread(target=leave_with_parent, daemon=True).start()
