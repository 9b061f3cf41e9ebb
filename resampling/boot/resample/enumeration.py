"""This module lists every draw of R runs out of R, to take the place of random ones."""

import functools
import math
from typing import NamedTuple

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.vectors import LANES
from boot.resample.draws import blocks_for


class Enumeration(NamedTuple):
    # `[block, run, lane]`. The last block is filled up with counts of 0.
    counts: Counts
    # For each multiset, how many of the R^R equally likely draws give it.
    multiplicities: Floats


def count_multisets(runs: int) -> int:
    return math.comb(2 * runs - 1, runs)


@functools.lru_cache(maxsize=2)
def enumerate_runs(runs: int) -> Enumeration:
    # For each number of draws, these hold every way to share them among the runs taken so far, as
    # `[run, multiset]`, and each way's multiplicity.
    counts = [np.full((1, 1), draws, np.uint8) for draws in range(runs + 1)]
    multiplicities = [np.ones(1)] * (runs + 1)
    for taken in range(2, runs + 1):
        # Going down, so that each step reads the lists as they were for one run fewer.
        for draws in range(runs, -1, -1) if taken < runs else [runs]:
            shares = range(draws + 1)
            counts[draws] = np.hstack(
                [np.pad(counts[draws - n], ((1, 0), (0, 0)), constant_values=n) for n in shares]
            )
            multiplicities[draws] = np.concatenate(
                [multiplicities[draws - n] * math.comb(draws, n) for n in shares]
            )
    total = len(multiplicities[runs])
    padded = np.pad(counts[runs], ((0, 0), (0, blocks_for(total) * LANES - total)))
    by_block = np.ascontiguousarray(padded.reshape(runs, -1, LANES).swapaxes(0, 1))
    return Enumeration(by_block, multiplicities[runs])
