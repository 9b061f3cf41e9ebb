"""These kernels draw exactly multinomial counts, for a block of resamples at a time.

Independent Poisson counts, given their total, are multinomial. So each unit first gets a Poisson
count whose mean is a little too low, which vectorises, and single uniform draws then top the total
up to what is wanted. A lane that overshoots starts again with single draws alone. Nothing is
approximated: a count comes from comparing 16 random bits with whole-number thresholds, and the
probability that those thresholds leave over is settled with 53 further bits.

Counts are bytes. One above 255 would take a Poisson tail below 1e-100. The random bits come from
sixteen SFC64 generators side by side, each like `numpy.random.SFC64`.
"""

import hashlib
import json
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from boot.arrays import Counts
from boot.kernels.compiling import inlined, kernel
from boot.kernels.vectors import (
    LANES,
    QUARTER,
    Vector,
    aligned_empty,
    bits_of,
    broadcast,
    convert,
    first_lane,
    load,
    load_quarter,
    reinterpret,
    store,
    where,
)

Key = NDArray[np.uint64]
State = tuple[Vector, Vector, Vector, int]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_MIX_SECOND = np.uint64(0x94D049BB133111EB)

_OUTCOMES = 2.0**16
# This leaves a count of 0 more than _FEWEST_OUTCOMES. Single draws supply the rest.
_LARGEST_MEAN = 8.0
_MOST_THRESHOLDS = 32
_MOST_COPIES = 255
# Thresholds end where a count would get fewer of the 16-bit outcomes than this.
_FEWEST_OUTCOMES = 16.0
_FEWEST_UNITS_FOR_POISSON = 24
_THRESHOLDS_PER_STEP = 2
# So many byte counts add up within 16 bits.
_UNITS_PER_SUM = 256
_PICKS_PER_VECTOR = 2 * QUARTER
_PICKS = 512
_LOW_HALF = np.uint64(0xFFFFFFFF)


@lru_cache
def key_of(*parts: int | str | tuple[str, ...]) -> Key:
    """Hash `parts` into the key of a family of streams, with three words for each generator."""
    digest = hashlib.shake_256(json.dumps(parts).encode()).digest(3 * QUARTER * 8)
    return np.ndarray((3, QUARTER), "<u8", bytearray(digest))


@inlined
def _split_mix(words: Vector) -> Vector:
    words = (words ^ (words >> 30)) * _MIX_FIRST
    words = (words ^ (words >> 27)) * _MIX_SECOND
    return words ^ (words >> 31)


@inlined
def open_stream(key: Key, number: int) -> State:
    """Return the state of a family's stream: output `number` of SplitMix64 from each word."""
    offset = np.uint64(number) * _GOLDEN
    return (
        _split_mix(load_quarter(key, 0) + offset),
        _split_mix(load_quarter(key, 1) + offset),
        _split_mix(load_quarter(key, 2) + offset),
        1,
    )


@inlined
def next_words(state: State) -> tuple[Vector, State]:
    """Return one random 64-bit word from each generator, and the state that follows."""
    a, b, c, counter = state
    words = a + b + counter
    return words, (b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + words, counter + 1)


class Scratch(NamedTuple):
    """This is the working space of `draw_counts`, since kernels do not allocate."""

    # `[copies, count]`: the thresholds of one stratum's lanes, and how many of them are of use.
    thresholds_by_copies: NDArray[np.uint16]
    sizes_by_copies: NDArray[np.uint32]
    # `[count, lane]`
    thresholds: NDArray[np.uint16]
    drawn: NDArray[np.uint32]
    picks: NDArray[np.uint32]
    # A byte for each pick: its lane or, among few units, its unit.
    marks: Counts


@lru_cache
def scratch_of(_thread: int) -> Scratch:
    """Return a thread's working space. It is kept, since making it costs as much as a draw."""
    return Scratch(
        np.empty((_MOST_COPIES + 1, _MOST_THRESHOLDS), np.uint16),
        np.empty(_MOST_COPIES + 1, np.uint32),
        aligned_empty((_MOST_THRESHOLDS, LANES), np.uint16),
        np.empty(LANES, np.uint32),
        np.empty(_PICKS, np.uint32),
        aligned_empty((max(_PICKS + LANES, _FEWEST_UNITS_FOR_POISSON * LANES),), np.uint8),
    )


@inlined
def _most_copies(copies: Counts) -> int:
    most = 0
    while bits_of(load(copies, 0) > most):
        most += 1
    return most


@inlined
def _draw_among_few(state: State, copies: Counts, counts: Counts, picked: Counts) -> None:
    """With few units it is quickest to draw one for every lane, and compare it with each unit."""
    units = len(counts)
    biased_below = 2**16 % units
    for unit in range(units):
        store(counts, unit, broadcast(np.uint8(0)))
    for copy in range(_most_copies(copies)):
        idle = load(copies, 0) <= copy
        drawn = 0
        while drawn < units:
            words, state = next_words(state)
            bits = reinterpret(words, np.uint16)
            if bits_of(bits * units < biased_below):
                continue
            product = convert(bits, np.uint32) * np.uint16(units)
            pick = convert(convert(product >> 16, np.uint16), np.uint8)
            store(picked, drawn, where(idle, units, pick))
            drawn += 1
        # Two units at a time, so that neither sum waits for its last step.
        for unit in range((units + 1) // 2):
            other = units - 1 - unit
            count, others = load(counts, unit), load(counts, other)
            for draw in range(units):
                count = where(load(picked, draw) == unit, count + 1, count)
                others = where(load(picked, draw) == other, others + 1, others)
            store(counts, unit, count)
            store(counts, other, others)


@inlined
def _poisson_mean(copies: int, units: int) -> float:
    """Return a mean that is too low, by a margin that balances topping up and starting again."""
    wanted = float(copies * units)
    margin = math.sqrt(0.7 * math.log(wanted) * wanted)
    return min((wanted - margin) / units, _LARGEST_MEAN)


@inlined
def _find_thresholds(copies: int, units: int, scratch: Scratch) -> None:
    """Fill in the thresholds. A count is the number of them that 16 random bits exceed."""
    mean = _poisson_mean(copies, units)
    outcomes = _OUTCOMES * math.exp(-mean)
    threshold, size = -1, 0
    for count in range(_MOST_THRESHOLDS):
        size += size == count and (outcomes >= _FEWEST_OUTCOMES or size % _THRESHOLDS_PER_STEP != 0)
        threshold += int(outcomes)
        scratch.thresholds_by_copies[copies, count] = threshold
        outcomes *= mean / (count + 1)
    scratch.sizes_by_copies[copies] = size


@inlined
def _leftover_count(mean: float, size: int, last_threshold: int, uniform: float) -> int:
    """Draw from the part of the Poisson distribution that the thresholds do not cover."""
    rest = uniform * (_OUTCOMES - 1 - last_threshold)
    outcomes = _OUTCOMES * math.exp(-mean)
    count = 0
    while True:
        rest -= outcomes - int(outcomes) if count < size else outcomes
        if rest < 0 or outcomes < 1e-18:
            return count
        count += 1
        outcomes *= mean / count


@inlined
def _draw_poisson(
    state: State, copies: Counts, most: int, counts: Counts, scratch: Scratch
) -> State:
    units, thresholds = len(counts), scratch.thresholds
    size = int(scratch.sizes_by_copies[most])
    for place in range(size):
        by_lane = broadcast(np.uint16(0xFFFF))
        for times in range(1, most + 1):
            by_lane = where(
                load(copies, 0) == times, scratch.thresholds_by_copies[times, place], by_lane
            )
        store(thresholds, place, by_lane)
    total = broadcast(np.uint32(0))
    for start in range(0, units, _UNITS_PER_SUM):
        part = broadcast(np.uint16(0))
        for unit in range(start, min(start + _UNITS_PER_SUM, units)):
            words, state = next_words(state)
            bits = reinterpret(words, np.uint16)
            count = broadcast(np.uint8(0))
            for step in range(size // _THRESHOLDS_PER_STEP):
                for position in range(_THRESHOLDS_PER_STEP):
                    threshold = load(thresholds, step * _THRESHOLDS_PER_STEP + position)
                    count = where(bits > threshold, count + 1, count)
            store(counts, unit, count)
            leftovers = bits_of(count == size)
            while leftovers:
                lane = trailing_zeros(leftovers)
                leftovers &= leftovers - np.uint64(1)
                words, state = next_words(state)
                counts[unit, lane] = _leftover_count(
                    _poisson_mean(int(copies[lane]), units),
                    size,
                    thresholds[size - 1, lane],
                    first_lane(words >> 11) * 2.0**-53,
                )
            part += convert(load(counts, unit), np.uint16)
        total += convert(part, np.uint32)
    store(scratch.drawn, 0, total)
    return state


@inlined
def _pick_units(state: State, units: int, picks: NDArray[np.uint32]) -> State:
    """Draw uniform unit numbers by Lemire's multiplication, and reject what would bias them."""
    biased_below = 2**32 % units
    size = np.uint64(np.uint32(units))
    filled = 0
    while filled < _PICKS // _PICKS_PER_VECTOR:
        words, state = next_words(state)
        low, high = (words & _LOW_HALF) * size, (words >> 32) * size
        fractions = reinterpret((low & _LOW_HALF) | (high << 32), np.uint32)
        store(picks, filled, reinterpret((low >> 32) | (high & ~_LOW_HALF), np.uint32))
        filled += bits_of(fractions < biased_below) == 0
    return state


@inlined
def _add_picks(state: State, size: int, counts: Counts, scratch: Scratch) -> State:
    state = _pick_units(state, len(counts), scratch.picks)
    for position in range(np.uint64(size)):
        counts[scratch.picks[position], scratch.marks[position]] += 1
    return state


@inlined
def _top_up(state: State, copies: Counts, counts: Counts, scratch: Scratch) -> None:
    """Add single draws until each lane has its total.

    The lanes wait in one queue, since the processor would mispredict the end of a loop for each.
    """
    units, queue, queued = len(counts), scratch.marks, 0
    for lane in range(LANES):
        wanted = int(copies[lane]) * units
        missing = wanted - int(scratch.drawn[lane])
        if missing < 0:
            for unit in range(units):
                counts[unit, lane] = 0
            missing = wanted
        while True:
            store(queue[queued:], 0, broadcast(np.uint8(lane)))
            queued += min(missing, LANES)
            if queued >= _PICKS:
                state = _add_picks(state, _PICKS, counts, scratch)
                store(queue, 0, load(queue[_PICKS:], 0))
                queued -= _PICKS
            missing -= LANES
            if missing <= 0:
                break
    _add_picks(state, queued, counts, scratch)


@kernel
def draw_counts(
    key: Key,
    first_block: int,
    bounds: NDArray[np.int64],
    copies: Counts,
    strata: tuple[int, int],
    counts: Counts,
    scratch: Scratch,
) -> None:
    """Fill `counts[block, unit, lane]` for the strata in the range `strata`.

    Stratum s holds the n units from ``bounds[s]`` to ``bounds[s + 1]``, and is drawn from
    ``copies[block, s, lane] * n`` times. Each block and stratum has a stream of its own.
    """
    # The thresholds are known for up to `known` copies of a stratum of this many units.
    known = units = 0
    for stratum in range(strata[0], strata[1]):
        if units != bounds[stratum + 1] - bounds[stratum]:
            known, units = 0, bounds[stratum + 1] - bounds[stratum]
        for block in range(len(counts)):
            stratum_counts = counts[block, bounds[stratum] : bounds[stratum + 1]]
            times = copies[block, stratum]
            most = _most_copies(times)
            state = open_stream(key, (first_block + block) * (len(bounds) - 1) + stratum)
            if units < _FEWEST_UNITS_FOR_POISSON or not most:
                _draw_among_few(state, times, stratum_counts, scratch.marks)
                continue
            while known < most:
                known += 1
                _find_thresholds(known, units, scratch)
            state = _draw_poisson(state, times, most, stratum_counts, scratch)
            _top_up(state, times, stratum_counts, scratch)
