import os
import signal
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

import boot
from boot.parallel.workers import Cost, open_workers
from local_cluster import slow_pid, slow_square

IN_PYTHON = Cost(python=10)


def thread_and_width(job, workers):
    return job, threading.current_thread() is threading.main_thread(), workers.width


def test_a_large_job_gets_all_the_workers_and_small_ones_go_to_them_whole():
    seconds = [0.01] * 20 + [5] + [0.01] * 20
    with open_workers(2) as workers:
        results = list(workers.map_jobs(thread_and_width, range(41), lambda n: Cost(seconds[n])))
    assert [job for job, _, _ in results] == list(range(41))
    assert results[20] == (20, True, 2)
    assert {width for _, _, width in results[:20] + results[21:]} == {1}


def test_only_a_few_jobs_are_read_ahead():
    taken = []

    def jobs():
        for number in range(100):
            taken.append(number)
            yield number

    with open_workers(2) as workers:
        for job, *_ in workers.map_jobs(thread_and_width, jobs(), lambda _: Cost(0.9)):
            assert len(taken) - job <= 6


@pytest.mark.parametrize("count", [1, 7, 32, 1000])
@pytest.mark.parametrize("seconds", [1e-5, 0.01, 100])
def test_parts_cover_the_range_once(count, seconds):
    with open_workers(3) as workers:
        parts = workers.split(count, Cost(seconds))
    assert [number for part in parts for number in part] == list(range(count))
    assert all(parts)


def test_progress_rises_to_its_total():
    told = []
    with open_workers(2) as workers:
        list(workers.reporting(lambda *pair: told.append(pair), 8).map(abs, range(4), Cost(8)))
    assert told == [(2, 8), (4, 8), (6, 8), (8, 8)]


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core starts no process")
def test_processes_take_over_slow_work_and_their_death_loses_nothing(tmp_path):
    function, results, others = partial(slow_square, tmp_path), [], set()
    with open_workers(2) as workers:
        while not others:
            for result in workers.map(function, range(60), IN_PYTHON):
                results.append(result)
                found = {int(path.name) for path in tmp_path.iterdir()} - {os.getpid()}
                if found and not others:
                    others = found
                    os.kill(min(others), signal.SIGTERM)
            assert len(results) < 1200, "waited in vain"
    assert results == [number * number for number in range(60)] * (len(results) // 60)


def test_a_function_that_gives_other_values_elsewhere_stays_here():
    with open_workers(2) as workers:
        results = list(workers.map(partial(slow_pid, b""), range(80), IN_PYTHON))
    assert {pid for *_, pid in results} == {os.getpid()}


def test_without_processes_the_caller_does_it_all(monkeypatch, tmp_path):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("loky.ProcessPoolExecutor", refuse)
    with open_workers(2) as workers:
        results = list(workers.map(partial(slow_square, tmp_path), range(52), IN_PYTHON))
    assert results == [number * number for number in range(52)]


def test_many_small_groups_get_the_same_rows_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    frame = pd.MultiIndex.from_product(
        [range(150), range(3), range(20)], names=["dataset", "run", "item"]
    ).to_frame(index=False)
    frame = frame.assign(label=frame["item"] % 2, d=rng.random(len(frame)), e=frame["item"] % 7)
    alone, shared = (boot.diff(frame, margin=0.1, simultaneous=True, threads=n) for n in (1, 2))
    pd.testing.assert_frame_equal(shared, alone, check_exact=True)


@pytest.mark.skipif(sys.platform == "win32" or os.cpu_count() < 2, reason="needs SIGKILL, 2 cores")
def test_a_process_with_a_large_result_does_not_outlive_a_killed_parent():
    script = (
        "import os, time\n"
        "from boot.parallel.workers import Cost, open_workers\n"
        "parent = os.getpid()\n"
        "def work(_):\n"
        "    time.sleep(0.05) if os.getpid() == parent else os.kill(parent, 9)\n"
        "    return bytes(10**7)\n"
        "with open_workers(2) as workers:\n"
        "    for _ in workers.map(work, range(1000), Cost(python=50)): pass\n"
    )
    # This waits for all that hold its output open.
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60, check=False
    )
    assert done.returncode == -signal.SIGKILL
