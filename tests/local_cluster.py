"""A real Dask scheduler and workers, started as docs/cluster.md says, all on 127.0.0.1."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return outcome


@contextmanager
def closed_port():
    """An address where nothing listens. The port stays bound, so nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def pretend_version(folder, version):
    """The environment of a process that takes the installed boot for another version."""
    record = folder / f"boot_auc-{version}.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: boot-auc\nVersion: {version}\n")
    return {"PYTHONPATH": str(folder)}


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def start(self, *arguments, env=None):
        # The workers import the tests' own task functions from here.
        path = [each.get("PYTHONPATH") for each in (env or {}, os.environ)]
        path.append(str(Path(__file__).parent))
        with (self.folder / "dask.log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dask", *map(str, arguments), *LOOPBACK],
                cwd=self.folder,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, path))},
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def add_workers(self, count, env=None):
        wanted = len(self.client.nthreads()) + count
        options = ["--nthreads", 1, "--no-nanny", "--local-directory", self.folder]
        added = [self.start("worker", self.address, *options, env=env) for _ in range(count)]
        self.client.wait_for_workers(wanted, timeout=90)
        return added

    def tasks_done(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def kill(self, worker):
        left = len(self.client.nthreads()) - 1
        worker.kill()
        wait_until(lambda: len(self.client.nthreads()) <= left)


@contextmanager
def local_cluster(folder, workers=2):
    from distributed import Client

    cluster, announced = Cluster(folder), folder / "scheduler.json"
    try:
        cluster.scheduler = cluster.start("scheduler", "--port", 0, "--scheduler-file", announced)
        wait_until(lambda: announced.exists() and announced.read_text().endswith("}"))
        cluster.address = json.loads(announced.read_text())["address"]
        with Client(cluster.address, set_as_default=False, timeout=10) as cluster.client:
            cluster.workers = cluster.add_workers(workers) if workers else []
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def echo(shared, task):
    return shared, task


def slow_pid(shared, task):
    time.sleep(0.05)
    return len(shared), task, os.getpid()


def refuse(shared, task):
    raise shared


def slow_square(folder, number):
    """It leaves a file that is named after its process."""
    time.sleep(0.05)
    (folder / str(os.getpid())).touch()
    return number * number
