"""This module says how often each run, item, cell or row is in each resample.

The counts are drawn at random or, for an exact bootstrap of the runs, listed in full. Resamples
come in blocks of 64, which the kernels evaluate side by side.
"""

import functools
import math
from threading import get_ident
from typing import NamedTuple

import numpy as np

from boot.arrays import Counts, Floats
from boot.design.sample import Sample, Unit
from boot.kernels.multinomial import draw_counts, key_of, scratch_of
from boot.kernels.vectors import LANES, aligned_empty
from boot.parallel.memory import Mapper

_BYTES_PER_STEP = 1 << 21
_MOST_BLOCKS_PER_STEP = 512
# Strata are handed to threads in ranges of about this many units.
_UNITS_PER_PART = 1 << 19


class Enumeration(NamedTuple):
    # `[block, run, lane]`. The last block is filled up with counts of 0.
    counts: Counts
    # For each multiset, how many of the R^R equally likely draws give it.
    multiplicities: Floats


def blocks_for(resamples: int) -> int:
    return -(-resamples // LANES)


def steps_through(blocks: range, block_bytes: int) -> list[range]:
    """Split blocks into steps that save calls on small data, yet fit the processor's cache."""
    size = min(max(_BYTES_PER_STEP // block_bytes, 1), _MOST_BLOCKS_PER_STEP)
    return [blocks[start : start + size] for start in range(0, len(blocks), size)]


def new_counts(blocks: int, units: int) -> Counts:
    return aligned_empty((blocks, units, LANES), np.uint8)


class Sampler:
    """This draws one sample's counts, for one thread. Each result overwrites the last of its unit.

    A block's counts depend only on the seed, the population's scope, the unit and the block's
    number.
    """

    def __init__(self, sample: Sample, seed: int, mapper: Mapper = map) -> None:
        self._sample = sample
        self._seed = seed
        self._mapper = mapper
        self._counts: dict[Unit, Counts] = {}

    def draw(
        self, unit: Unit, blocks: range, copies: Counts | None = None, turn: int = 0
    ) -> Counts:
        """Return counts `[block, unit, lane]`.

        Each stratum is drawn from as often as it has units, times `copies[block, stratum, lane]`.
        Each `turn` gives new, independent counts for the same blocks.
        """
        _, offsets, (scope, size, positions) = self._sample.factor(unit)
        if positions is not None:
            offsets = np.array([0, size])
        strata = len(offsets) - 1
        if unit not in self._counts or len(self._counts[unit]) < len(blocks):
            self._counts[unit] = new_counts(len(blocks), size)
        counts = self._counts[unit][: len(blocks)]
        if copies is None:
            copies = np.ones((len(blocks), strata, LANES), np.uint8)
        key = key_of(self._seed, scope, unit, turn)
        step = max(1, strata * _UNITS_PER_PART // size)

        def draw_part(first: int) -> None:
            part = first, min(first + step, strata)
            draw_counts(key, blocks.start, offsets, copies, part, counts, scratch_of(get_ident()))

        list(self._mapper(draw_part, range(0, strata, step)))
        return counts if positions is None else counts.take(positions, axis=1)


def count_multisets(runs: int) -> int:
    return math.comb(2 * runs - 1, runs)


@functools.lru_cache(maxsize=2)
def enumerate_runs(runs: int) -> Enumeration:
    # For each number of draws, these hold all their multisets among the runs taken so far, as
    # `[run, multiset]`, and each one's multiplicity.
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
