"""This module searches for the smallest studies that have a given power."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from boot.power_analysis.projection import Pilot
from boot_config.power import CAUTION, MAX_SIZE

# Whether so many runs and items are enough, and a way to find some that are from the present ones.
_Test = Callable[[int, int], bool]
_Growth = Callable[[int, int, _Test], tuple[int, int]]


class StudySize(NamedTuple):
    name: str
    # What it assumes of the variance.
    pilot: Pilot
    runs: int
    items: int
    # If not, `runs` and `items` stand for a study that has grown without limit.
    is_enough: bool


def plans(pilot: Pilot, distance: float, power: float) -> Iterator[StudySize]:
    """Yield ways to grow the study until it has this power. None shrinks it."""

    def plan(name: str, assumed: Pilot, grow: _Growth) -> StudySize:
        def is_enough(runs: int, items: int) -> bool:
            return assumed.power(runs, items, distance) >= power

        size = grow(pilot.runs, pilot.items, is_enough)
        return StudySize(name, assumed, *size, is_enough(*size))

    strategies: dict[str, _Growth] = {}
    if pilot.shape != "items-only":
        strategies["more-runs"] = _more_runs
    if pilot.shape != "runs-only":
        strategies["more-items"] = _more_items
    if len(strategies) == 2:
        strategies["fewest-rows"] = _fewest_rows
    for name, grow in strategies.items():
        yield plan(name, pilot, grow)
    yield plan("cautious", pilot.cautious(CAUTION), list(strategies.values())[-1])


def _more_runs(runs: int, items: int, is_enough: _Test) -> tuple[int, int]:
    return _smallest(runs, lambda more: is_enough(more, items)), items


def _more_items(runs: int, items: int, is_enough: _Test) -> tuple[int, int]:
    return runs, _smallest(items, partial(is_enough, runs))


def _fewest_rows(runs: int, items: int, is_enough: _Test) -> tuple[int, int]:
    """Find nearly the least runs × items. That minimum is flat, so runs are tried in steps."""
    factor = _smallest(1, lambda times: is_enough(runs * times, items * times))
    best = runs * factor, items * factor
    while factor < MAX_SIZE and runs * items < math.prod(best):
        cheaper = range(items, min(math.prod(best) // runs, items * MAX_SIZE) + 1)
        if is_enough(runs, cheaper[-1]):
            best = runs, cheaper[bisect_left(cheaper, True, key=partial(is_enough, runs))]
        runs = math.ceil(runs * 1.1)
    return best


def _smallest(start: int, is_enough: Callable[[int], bool]) -> int:
    """Return the first size from `start` on that is enough, or MAX_SIZE."""
    # Power need not rise throughout: with more items, the few runs set the degrees of freedom.
    low = high = start
    while not is_enough(high):
        if high >= MAX_SIZE:
            return high
        low, high = high + 1, min(math.ceil(high * 1.5), MAX_SIZE)
    return low + bisect_left(range(low, high), True, key=is_enough)
