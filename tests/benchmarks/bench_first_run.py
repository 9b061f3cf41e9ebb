"""What compiling the kernels adds to a first command, on the example.

python tests/benchmarks/bench_first_run.py

The times are the clock's, and each is the least of three tries with an empty cache.
"""

import os
import subprocess
import tempfile
import time

import numpy as np

from timing import BOOT, heading, line

COMMANDS = ("diff", "diff --metric ap,eer")


def seconds_of(command, folder, cache):
    before = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    # Without bytecode, imports would slow both runs and so hide the cost of compiling.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run(
        [*BOOT, *command.split()], cwd=folder, env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - before


def first_and_second(folder):
    with tempfile.TemporaryDirectory() as cache:
        return [[seconds_of(command, folder, cache) for _ in range(2)] for command in COMMANDS]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seconds_of("example", scratch, scratch)
        times = np.min([first_and_second(scratch) for _ in range(3)], axis=0)
    heading("Command, after those above it", "First", "Second", "Ratio")
    for command, (first, second) in zip(COMMANDS, times, strict=True):
        line(f"`boot {command}`", f"{first:.2f} s", f"{second:.2f} s", f"{first / second:.1f}")
