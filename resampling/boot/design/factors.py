"""The units in which rows are drawn, and how often each counts in a resample."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Counts

# A cell is one item in one run.
Unit = Literal["run", "item", "cell", "row"]
Bounds = NDArray[np.int64]


class Link(NamedTuple):
    """Where a sample's units stand among those that several samples of a group draw together."""

    # What sets them apart from the group's other units, such as a model or a task.
    owner: tuple[str, ...] = ()
    # Each unit's number among `population` shared ones; None where it has them all.
    levels: Codes | None = None
    population: int = 0


class Factor(NamedTuple):
    """The runs, items, cells or rows of one sample."""

    name: Unit
    # Each row's unit; None where that is the row's own number.
    codes: Codes | None
    # The ranges of units that are drawn apart: cells by run, and rows by class.
    strata: Bounds
    # Keys the random stream, so factors of equal name and scope get equal draws.
    scope: tuple[str, ...]
    # How many units are drawn from. Where the sample has only some, `levels` are their numbers.
    population: int
    levels: Codes | None = None

    @property
    def size(self) -> int:
        return int(self.strata[-1])


class Draws(NamedTuple):
    """Counts `[block, unit, lane]`. A row's weight is its run's count times its unit's.

    None stands for counts of 1, so ``Draws()`` is the data as they are.
    """

    runs: Counts | None = None
    units: Counts | None = None
    unit: Unit = "item"

    @property
    def blocks(self) -> int:
        counts = self.runs if self.units is None else self.units
        return 1 if counts is None else len(counts)
