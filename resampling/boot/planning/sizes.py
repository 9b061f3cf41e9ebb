"""The smallest studies that detect a given difference."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from boot.planning.projection import Pilot
from boot_config.planning import CAUTION, MAX_SIZE


class Plan(NamedTuple):
    name: str
    # What it assumes of the variance.
    pilot: Pilot
    runs: int
    items: int
    # If not, `runs` and `items` stand for a study that has grown without limit.
    is_enough: bool


def plans(pilot: Pilot, difference: float, power: float) -> Iterator[Plan]:
    """Ways to grow the study until it has this power. None shrinks it."""
    more_runs, more_items = pilot.shape != "one-run", pilot.shape != "one-value"

    def plan(name: str, assumed: Pilot, grow_runs: bool, grow_items: bool) -> Plan:
        def is_enough(runs: int, items: int) -> bool:
            return assumed.power(runs, items, difference) >= power

        def items_with(runs: int) -> int:
            return math.ceil(pilot.items * runs / pilot.runs) if grow_items else pilot.items

        runs, items = pilot.runs, pilot.items
        if grow_runs:
            runs = _smallest(runs, lambda each: is_enough(each, items_with(each)))
        if grow_items:
            items = _smallest(items, lambda each: is_enough(runs, each))
        return Plan(name, assumed, runs, items, is_enough(runs, items))

    if more_runs:
        yield plan("more-runs", pilot, True, False)
    if more_items:
        yield plan("more-items", pilot, False, True)
    if more_runs and more_items:
        yield plan("both", pilot, True, True)
    yield plan("cautious", pilot.cautious(CAUTION), more_runs, more_items)


def _smallest(start: int, is_enough: Callable[[int], bool]) -> int:
    """The first size from `start` on that is enough, or MAX_SIZE."""
    # In steps, as power need not rise throughout: more items leave the few runs to set the df.
    low = high = start
    while not is_enough(high):
        if high >= MAX_SIZE:
            return high
        low, high = high + 1, min(math.ceil(high * 1.25), MAX_SIZE)
    return low + bisect_left(range(low, high), True, key=is_enough)
