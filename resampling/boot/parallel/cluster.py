"""This module offers a dask.distributed cluster as an `Executor`.

Dask's own `Client.get_executor` would send a group's rows again with every task, and would wait for
ever once all workers are lost.
"""

import copy
import logging
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from importlib import metadata
from typing import Any

from boot_config.errors import InputError
from boot_config.version import DISTRIBUTION, boot_version

# These are the seconds to wait for the scheduler, for a first worker, and for a lost last worker.
CONNECT_TIMEOUT = 5
FIRST_WORKER_TIMEOUT = 10
LOST_WORKERS_TIMEOUT = 120

_LOST = "The connection to the cluster's scheduler was lost, or it cancelled the work."


class ClusterExecutor(Executor):
    """Sends a function once for all the calls that follow one another, and so the rows in it too.

    The function is the result of a task, not scattered data. The scheduler keeps what a task was
    made from, so the rows outlive any worker. All travels as bytes, which Dask does not look into.
    """

    def __init__(self, client: Any) -> None:
        self.width: int = sum(client.nthreads().values()) or 1
        self._client = client
        self._function: object = None
        self._sent_function: Any = None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        client, name = self._client, uuid.uuid4().hex
        if client.status != "running":
            raise ConnectionError(_LOST)
        with warnings.catch_warnings():
            # Dask advises scattering instead, which would not survive a worker's death.
            warnings.filterwarnings("ignore", "Sending large graph")
            if function is not self._function:
                parcel = _SentFunction(boot_version(), _pickled(function))
                self._sent_function = client.submit(copy.copy, parcel, key=f"boot-rows-{name}")
                self._function = function
            task = client.submit(
                _SentFunction.call,
                self._sent_function,
                _pickled(arguments),
                key=f"boot-work-{name}",
            )
        return _ClusterFuture(client, task)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._function = self._sent_function = None


class _SentFunction:
    """A worker unpickles the function once, so that its tasks share what they derive from it."""

    def __init__(self, version: str, pickled: bytes) -> None:
        self._version, self._pickled = version, pickled
        self._function: Callable[..., Any] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["_SentFunction"], tuple[str, bytes]]:
        return _SentFunction, (self._version, self._pickled)

    def __sizeof__(self) -> int:
        """Dask weighs moving the rows against waiting for their worker by this."""
        return len(self._pickled)

    def call(self, arguments: bytes) -> bytes:
        # A worker may have joined since the cluster was checked.
        if boot_version() != self._version:
            raise InputError(f"--cluster: {_mismatch('a worker', boot_version(), self._version)}")
        with self._lock:
            function = self._function = self._function or pickle.loads(self._pickled)
        return _pickled(function(*pickle.loads(arguments)))


class _ClusterFuture(Future[Any]):
    """Waits for a task as long as the cluster has workers."""

    def __init__(self, client: Any, task: Any) -> None:
        super().__init__()
        self._client, self._task = client, task

    def cancel(self) -> bool:
        self._task.release()
        return True

    def result(self, timeout: float | None = None) -> Any:
        from distributed import KilledWorker

        try:
            self._wait()
            return pickle.loads(self._task.result(timeout=LOST_WORKERS_TIMEOUT))
        except KilledWorker:
            raise ConnectionError(
                "One task lost several workers in a row, perhaps for lack of memory. "
                "See the workers' logs, and raise their --memory-limit."
            ) from None
        except CancelledError:
            raise ConnectionError(_LOST) from None
        finally:
            self._task.release()

    def _wait(self) -> None:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < LOST_WORKERS_TIMEOUT:
            if not self._task.done():
                # Unlike that of `result`, this timeout does not cut short a slow transfer.
                with suppress(TimeoutError):
                    self._task.exception(timeout=1)
            if self._task.done():
                return
            if self._client.status != "running":
                raise ConnectionError(_LOST)
            with suppress(OSError):
                if self._client.nthreads():
                    last_seen = time.monotonic()
        raise ConnectionError(
            f"The cluster has had no workers for {LOST_WORKERS_TIMEOUT} seconds. Start some again."
        )


@contextmanager
def open_cluster(cluster: Any) -> Iterator[ClusterExecutor]:
    """Connect to a scheduler's address, or use a `distributed.Client`, which is left open."""
    if isinstance(cluster, str) and cluster.strip() and ":" not in cluster:
        raise InputError(
            f"--cluster {cluster}: this option takes the address of a Dask scheduler, such as "
            f"tcp://127.0.0.1:8786. To draw rows together by a column, use --cluster-by {cluster}."
        )
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--cluster needs dask.distributed, which is not installed. Install boot with its "
            "cluster extra: run pip install '.[cluster]' in its source folder."
        ) from None

    if not isinstance(cluster, str | distributed.Client):
        raise InputError(
            f"--cluster {cluster!r}: give a scheduler's address, such as tcp://127.0.0.1:8786, "
            "or in Python a distributed.Client."
        )
    with ExitStack() as stack:
        client: Any = cluster
        if isinstance(cluster, str):
            # Dask logs tracebacks for a lost connection, which is raised here as one plain error.
            logger = logging.getLogger("distributed.client")
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
            client = _connect(cluster)
            stack.callback(client.close)
        elif client.status != "running":
            raise InputError(f"--cluster: the Client is {client.status}. Give a connected one.")
        _refuse_unfit_cluster(client)
        yield stack.enter_context(ClusterExecutor(client))


def _connect(address: str) -> Any:
    from distributed import Client

    class ClosedOnFailure(Client):  # type: ignore[misc]
        # Dask leaves a client that failed to start to the garbage collector. Closing takes a lock
        # that a starting client holds, so a collection at that moment would hang the next one.
        def start(self, **options: Any) -> None:
            try:
                super().start(**options)
            except Exception:
                self.close()
                raise

    try:
        if not address.strip():
            raise ValueError("the address is empty")
        # It is not the default client, so that a caller's own Dask work does not move here.
        return ClosedOnFailure(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"--cluster {address}: no Dask scheduler answers there ({str(error) or 'timed out'}). "
            "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786."
        ) from None


def _refuse_unfit_cluster(client: Any) -> None:
    option = f"--cluster {client.scheduler.address}"
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_TIMEOUT)
    except TimeoutError:
        raise InputError(
            f"{option}: the scheduler has no workers. "
            f"Start one with `dask worker {client.scheduler.address}`."
        ) from None
    # This function is from the standard library, so that it also runs where boot is not installed.
    answers = client.run(metadata.version, DISTRIBUTION, on_error="return")
    versions = {f"worker {address}": answer for address, answer in answers.items()}
    try:
        versions["the scheduler"] = client.run_on_scheduler(metadata.version, DISTRIBUTION)
    except ImportError as error:
        versions["the scheduler"] = error
    for place, version in versions.items():
        # Any other error is a worker that has just died, which costs no result.
        if isinstance(version, str | ImportError) and version != boot_version():
            raise InputError(f"{option}: {_mismatch(place, version, boot_version())}")


def _pickled(value: object) -> bytes:
    # Unlike pickle, cloudpickle can carry a user's metric that is a lambda or lives in a notebook.
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(value, protocol=5))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"--cluster: the metric cannot be sent there ({error}). Leave out --cluster."
        ) from None


def _mismatch(place: str, found: object, wanted: str) -> str:
    has = f"boot {found}" if isinstance(found, str) else "no boot installed"
    return f"{place} has {has}, but this is boot {wanted}. Install {wanted} there and restart it."
