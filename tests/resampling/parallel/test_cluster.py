import os
import sys
import threading
from dataclasses import dataclass
from functools import partial

import pytest

import boot.parallel.cluster
from boot import InputError
from boot.parallel.cluster import open_cluster
from boot.parallel.workers import Cost, open_workers
from local_cluster import (
    closed_port,
    echo,
    local_cluster,
    pretend_version,
    refuse,
    slow_pid,
    wait_until,
)

pytest.importorskip("distributed")

SLOW = Cost(10)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@dataclass
class Counted:
    """Counts how often it is pickled here."""

    times = 0

    def __reduce__(self):
        Counted.times += 1
        return bytes, (100_000,)


def test_results_come_in_order_and_parts_arrive_as_they_are(cluster):
    parts = [(len, "abc"), range(3), "boot-rows", {"a": [1]}]
    with open_workers(cluster=cluster.address) as workers:
        assert workers.width == 2
        assert list(workers.map(partial(echo, 7), parts, SLOW)) == [(7, part) for part in parts]


def test_a_function_is_sent_once_and_shared_by_all_workers(cluster):
    Counted.times = 0
    with open_workers(cluster=cluster.client) as workers:
        results = list(workers.map(partial(slow_pid, Counted()), range(40), SLOW))
    assert Counted.times == 1
    assert {pid for *_, pid in results} == {worker.pid for worker in cluster.workers}
    assert cluster.client.status == "running"


def test_the_cluster_forgets_work_that_was_finished_or_given_up(cluster):
    with open_workers(cluster=cluster.client) as workers:
        running = workers.map(partial(echo, 0), range(40), SLOW)
        assert [next(running) for _ in range(10)] == [(0, part) for part in range(10)]
        running.close()
    wait_until(lambda: not any(cluster.client.has_what().values()))


def test_small_jobs_share_tasks_and_keep_their_order(cluster):
    before = cluster.tasks_done()
    with open_workers(cluster=cluster.client) as workers:
        results = list(workers.map_jobs(lambda job, _: -job, range(400), lambda _: Cost(0.001)))
    assert results == [-job for job in range(400)]
    assert 1 < cluster.tasks_done() - before < 25


def test_a_users_own_function_travels_or_is_refused(cluster):
    with open_workers(cluster=cluster.client) as workers:
        assert list(workers.map(lambda x: x + 1, [2], SLOW)) == [3]
        with pytest.raises(InputError, match="cannot be sent"):
            list(workers.map(partial(echo, threading.Lock()), [2], SLOW))


def test_the_smallest_work_is_not_worth_sending(cluster):
    with open_workers(cluster=cluster.client) as workers:
        [(*_, pid)] = workers.map(partial(slow_pid, b""), [0], Cost(0.01))
    assert pid == os.getpid()


@pytest.mark.parametrize("error", [InputError("bad rows"), TimeoutError("its own")])
def test_an_error_in_a_task_reaches_the_caller(cluster, error):
    with (
        open_workers(cluster=cluster.client) as workers,
        pytest.raises(type(error), match=str(error)),
    ):
        list(workers.map(partial(refuse, error), [0], SLOW))


def test_results_survive_the_death_of_every_worker_that_held_the_rows(cluster):
    Counted.times, results = 0, []
    with open_workers(cluster=cluster.address) as workers:
        for result in workers.map(partial(slow_pid, Counted()), range(30), SLOW):
            results.append(result)
            if len(results) == 3:
                for worker in cluster.workers:
                    cluster.kill(worker)
                cluster.workers = cluster.add_workers(2)
    assert [result[:2] for result in results] == [(100_000, task) for task in range(30)]
    assert {pid for *_, pid in results} & {worker.pid for worker in cluster.workers}
    assert Counted.times == 1


def test_a_cluster_that_is_or_becomes_unfit_is_an_error_and_no_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(boot.parallel.cluster, "FIRST_WORKER_TIMEOUT", 0.3)
    monkeypatch.setattr(boot.parallel.cluster, "LOST_WORKERS_TIMEOUT", 1.5)

    def work(workers):
        return list(workers.map(partial(slow_pid, b""), range(20), SLOW))

    with local_cluster(tmp_path, workers=0) as cluster:
        with pytest.raises(InputError, match="no workers"), open_cluster(cluster.address):
            pass

        [first] = cluster.add_workers(1)
        with open_workers(cluster=cluster.address) as workers:
            cluster.kill(first)
            with pytest.raises(ConnectionError, match="no workers"):
                work(workers)

            cluster.add_workers(1, env=pretend_version(tmp_path / "other", "0.0.1"))
            with pytest.raises(InputError, match=r"a worker has boot 0\.0\.1"):
                work(workers)
            with (
                pytest.raises(InputError, match=r"worker tcp://127\S+ has boot 0\.0\.1, but this"),
                open_cluster(cluster.address),
            ):
                pass

            cluster.scheduler.kill()
            for _ in range(2):
                with pytest.raises(ConnectionError, match="scheduler was lost"):
                    work(workers)


def test_an_unreachable_address_is_named(monkeypatch):
    monkeypatch.setattr(boot.parallel.cluster, "CONNECT_TIMEOUT", 0.3)
    with (
        closed_port() as address,
        pytest.raises(InputError, match=f"{address}: no Dask scheduler answers"),
        open_cluster(address),
    ):
        pass


@pytest.mark.parametrize(
    "cluster", ["", " ", "127.0.0.1", "ftp://127.0.0.1:1", "127.0.0.1:x", 8786, True]
)
def test_what_is_no_address_is_refused_and_leaves_no_client_running(cluster):
    before = set(threading.enumerate())
    with pytest.raises(InputError, match=r"tcp://127\.0\.0\.1:8786"), open_cluster(cluster):
        pass
    assert "IO loop" not in {thread.name for thread in set(threading.enumerate()) - before}


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[cluster\]"), open_cluster("127.0.0.1:1"):
        pass
