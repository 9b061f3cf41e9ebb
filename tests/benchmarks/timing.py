"""What the benchmarks share: synthetic tables, clocks and Markdown rows."""

import os
import subprocess
import sys
import time

import numpy as np

from boot.simulation.model import Design, as_frame, simulate

BOOT = (sys.executable, "-m", "boot_cli")


def synthetic(runs, items, seed=0, **design):
    """A draw table with 30% positives, from the package's own simulator."""
    return as_frame(simulate(Design(runs=runs, items=items, **design), np.random.default_rng(seed)))


def seconds(work, repeats=5, budget=3.0):
    """The median wall time after a warm-up. Slow work is repeated less, within `budget` seconds."""
    times = []
    while len(times) <= repeats and (len(times) < 2 or sum(times[1:]) < budget):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times[1:]))


def least_seconds(works, repeats=15, clock=time.process_time):
    """The least time of each work. They take turns, so that a change in load meets them all."""
    times = np.empty((repeats, len(works)))
    for place in np.ndindex(times.shape):
        began = clock()
        works[place[1]]()
        times[place] = clock() - began
    return times.min(axis=0)


def process(*command, cwd):
    """Run a command to its end. Return its wall seconds and its peak memory in MB (Linux)."""
    # A child's peak starts at its parent's, so a small process stands in between.
    launcher = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
        "assert code in (0, 4);"  # 4: some tiny group has one class
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", launcher, *map(os.fspath, command)],
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    wall, kibibytes = map(float, done.stdout.split())
    return wall, kibibytes * 1024 / 1e6


def peer_times(*arguments, tries, env=None):
    """What this script prints under --peer, for each try that succeeds.

    Each has a process of its own, since rapidstats sometimes overflows its stack.
    """
    command = [sys.executable, *sys.argv, "--peer", *map(str, arguments)]
    for _ in range(tries):
        done = subprocess.run(command, env=env, capture_output=True, check=False)
        if not done.returncode:
            yield float(done.stdout)


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")


def line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
