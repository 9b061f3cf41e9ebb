"""Exactly multinomial counts, for a block of resamples at a time.

Independent Poisson counts, given their total, are multinomial. So each unit first gets a Poisson
count whose mean is a little too low, which vectorises, and single uniform draws then top the total
up to what is wanted. A lane that overshoots starts again with single draws alone. Nothing is
approximated: a count comes from comparing 16 random bits with whole-number limits, and the
probability that those limits leave over is settled with 53 further bits.

Counts are bytes. One above 255 would take a Poisson tail below 1e-100.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from boot.arrays import Counts
from boot.kernels.compiling import inlined, kernel
from boot.kernels.generator import Key, State, next_words, open_stream
from boot.kernels.vectors import (
    LANES,
    QUARTER,
    aligned_empty,
    bits_of,
    broadcast,
    convert,
    first_lane,
    load,
    reinterpret,
    store,
    where,
)

_OUTCOMES = 2.0**16
# Leaves a count of 0 more than _FEWEST_OUTCOMES; single draws supply the rest.
_LARGEST_MEAN = 8.0
_MOST_LIMITS = 32
_MOST_COPIES = 255
# Limits end where a count would get fewer of the 16-bit outcomes than this.
_FEWEST_OUTCOMES = 16.0
_FEWEST_UNITS_FOR_POISSON = 24
_LIMITS_PER_STEP = 2
# So many byte counts add up within 16 bits.
_UNITS_PER_SUM = 256
_PICKS_PER_VECTOR = 2 * QUARTER
_PICKS = 512
_LOW_HALF = np.uint64(0xFFFFFFFF)


class Scratch(NamedTuple):
    """Working space, since kernels do not allocate."""

    # `[copies, count]`: the limits of one stratum's lanes, and how many of them are of use.
    limits_by_copies: NDArray[np.uint16]
    sizes_by_copies: NDArray[np.uint32]
    # `[count, lane]`
    limits: NDArray[np.uint16]
    drawn: NDArray[np.uint32]
    picks: NDArray[np.uint32]
    # A byte for each pick: its lane or, among few units, its unit.
    marks: Counts


@lru_cache
def scratch_of(_thread: int) -> Scratch:
    """Kept, since making it takes as long as a small draw."""
    return Scratch(
        np.empty((_MOST_COPIES + 1, _MOST_LIMITS), np.uint16),
        np.empty(_MOST_COPIES + 1, np.uint32),
        aligned_empty((_MOST_LIMITS, LANES), np.uint16),
        np.empty(LANES, np.uint32),
        np.empty(_PICKS, np.uint32),
        aligned_empty((max(_PICKS + LANES, _FEWEST_UNITS_FOR_POISSON * LANES),), np.uint8),
    )


@inlined
def _most(copies: Counts) -> int:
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
    for copy in range(_most(copies)):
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
    """The margin balances the cost of topping up against that of starting again."""
    wanted = float(copies * units)
    margin = math.sqrt(0.7 * math.log(wanted) * wanted)
    return min((wanted - margin) / units, _LARGEST_MEAN)


@inlined
def _find_limits(copies: int, units: int, scratch: Scratch) -> None:
    """A count is the number of these limits that 16 random bits exceed."""
    mean = _poisson_mean(copies, units)
    outcomes = _OUTCOMES * math.exp(-mean)
    limit, size = -1, 0
    for count in range(_MOST_LIMITS):
        size += size == count and (outcomes >= _FEWEST_OUTCOMES or size % _LIMITS_PER_STEP != 0)
        limit += int(outcomes)
        scratch.limits_by_copies[copies, count] = limit
        outcomes *= mean / (count + 1)
    scratch.sizes_by_copies[copies] = size


@inlined
def _leftover_count(mean: float, size: int, last_limit: int, uniform: float) -> int:
    """Draw from the part of the Poisson law that the limits do not cover."""
    rest = uniform * (_OUTCOMES - 1 - last_limit)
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
    units, limits = len(counts), scratch.limits
    size = int(scratch.sizes_by_copies[most])
    for place in range(size):
        own = broadcast(np.uint16(0xFFFF))
        for times in range(1, most + 1):
            own = where(load(copies, 0) == times, scratch.limits_by_copies[times, place], own)
        store(limits, place, own)
    total = broadcast(np.uint32(0))
    for start in range(0, units, _UNITS_PER_SUM):
        part = broadcast(np.uint16(0))
        for unit in range(start, min(start + _UNITS_PER_SUM, units)):
            words, state = next_words(state)
            bits = reinterpret(words, np.uint16)
            count = broadcast(np.uint8(0))
            for step in range(size // _LIMITS_PER_STEP):
                for position in range(_LIMITS_PER_STEP):
                    limit = load(limits, step * _LIMITS_PER_STEP + position)
                    count = where(bits > limit, count + 1, count)
            store(counts, unit, count)
            leftovers = bits_of(count == size)
            while leftovers:
                lane = trailing_zeros(leftovers)
                leftovers &= leftovers - np.uint64(1)
                words, state = next_words(state)
                counts[unit, lane] = _leftover_count(
                    _poisson_mean(int(copies[lane]), units),
                    size,
                    limits[size - 1, lane],
                    first_lane(words >> 11) * 2.0**-53,
                )
            part += convert(load(counts, unit), np.uint16)
        total += convert(part, np.uint32)
    store(scratch.drawn, 0, total)
    return state


@inlined
def _pick_units(state: State, units: int, picks: NDArray[np.uint32]) -> State:
    """Uniform unit numbers by Lemire's multiplication, rejecting what would bias them."""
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
    """The lanes queue for picks, since a loop over each one's few would end unpredictably."""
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
    # The limits are known for up to `known` copies of a stratum of this many units.
    known = units = 0
    for stratum in range(strata[0], strata[1]):
        if units != bounds[stratum + 1] - bounds[stratum]:
            known, units = 0, bounds[stratum + 1] - bounds[stratum]
        for block in range(len(counts)):
            own = counts[block, bounds[stratum] : bounds[stratum + 1]]
            times = copies[block, stratum]
            most = _most(times)
            state = open_stream(key, (first_block + block) * (len(bounds) - 1) + stratum)
            if units < _FEWEST_UNITS_FOR_POISSON or not most:
                _draw_among_few(state, times, own, scratch.marks)
                continue
            while known < most:
                known += 1
                _find_limits(known, units, scratch)
            state = _draw_poisson(state, times, most, own, scratch)
            _top_up(state, times, own, scratch)
