"""A sample is the rows that are resampled together. It knows the units in which they are drawn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Counts, Flags, Floats, Offsets, is_group_start
from boot.design.study import Group
from boot.design.subsets import Subset, with_rows
from boot.memo import Memo

# A cell is one item in one run.
Unit = Literal["run", "item", "cell", "row"]

_MANY_ROWS = 2_000_000


class Population(NamedTuple):
    """The runs or items that a sample draws from. Other samples of its group may share them."""

    # This keys the random stream, so samples with equal scopes get equal draws. That is all that
    # pairing means. It names what sets these units apart from others, such as a model or a task.
    scope: tuple[str, ...] = ()
    size: int = 0
    # Where the sample has only some of the units: their numbers in the population.
    positions: Codes | None = None


class Factor(NamedTuple):
    """The runs, items, cells or rows of one sample."""

    # Each row's unit. None means that the unit is the row's own number.
    codes: Codes | None
    # The ranges of units that are drawn separately: cells by run, and rows by class.
    strata: Offsets
    population: Population


class Draws(NamedTuple):
    """How often each run and each other unit is drawn, as counts `[block, unit, resample]`.

    A row's weight is its run's count times its unit's count. None stands for counts of 1, so
    ``Draws()`` is the observed data.
    """

    runs: Counts | None = None
    units: Counts | None = None
    unit: Unit = "item"
    # Each row's unit, where the units are none of the sample's own.
    codes: Codes | None = None

    @property
    def blocks(self) -> int:
        counts = self.runs if self.units is None else self.units
        return 1 if counts is None else len(counts)


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of a group that have all of some scores, in the group's order."""

    # It holds just those scores.
    group: Group
    # For the units that are not simply all those of the group.
    populations: Mapping[Unit, Population] = field(default_factory=dict)
    # What later steps derive from these rows, such as their order by each score.
    memo: Memo = field(default_factory=Memo, repr=False)

    @classmethod
    def of(
        cls,
        group: Group,
        scores: Sequence[str],
        populations: Mapping[Unit, Population] | None = None,
    ) -> Self:
        group = Subset.whole(group).with_scores(scores).group
        if group.has_repeats:
            # Rows with one key are put in order by what they hold, not by their place in a file.
            keys = [
                column
                for values in (
                    *(group.scores[name] for name in sorted(scores)),
                    *group.inputs.values(),
                )
                for column in np.atleast_2d(values.T)
            ]
            for values in (group.weight, group.label, group.target, group.member):
                if values is not None:
                    keys += list(np.atleast_2d(values.T))
            group = with_rows(group, np.lexsort([*keys, group.item, group.run]))
        return cls(group, populations or {})

    @property
    def is_large(self) -> bool:
        """Whether what one step prepared should be freed before the next, not kept for reuse."""
        return self.group.rows > _MANY_ROWS

    @property
    def has_items(self) -> bool:
        """Whether items can be told from runs, which they can't with one item or one row a run."""
        return self.group.items > 1 and self.group.rows > self.group.runs

    @property
    def label(self) -> Flags:
        """Which rows are positives. Without two classes, none is."""
        label = self.group.label
        return np.zeros(self.group.rows, np.bool_) if label is None else label

    @cached_property
    def positives(self) -> int | None:
        return None if self.group.label is None else int(np.count_nonzero(self.group.label))

    @cached_property
    def weight(self) -> Floats | None:
        """The weights scaled by a power of two, which changes no mean and keeps products finite."""
        weight = self.group.weight
        return None if weight is None else np.ldexp(weight, -np.frexp(weight.max())[1])

    def segments(self, *, by_run: bool) -> Offsets:
        """Where each run's rows begin and end, or else one segment of all rows."""
        return self._run_offsets if by_run else np.array([0, self.group.rows], np.int64)

    def factor(self, unit: Unit) -> Factor:
        return self.memo.get(unit, lambda: self._factor(unit))

    @cached_property
    def effective_items(self) -> float:
        """The effective sample size of the items, given the total weight of each one's rows."""
        return effective_size(np.bincount(self.group.item, self.weight))

    @cached_property
    def class_weights(self) -> NDArray[Any]:
        """The total weight of each item's rows, as `[negative or positive, item]`."""
        items = self.group.items
        cells = self.label * np.int32(items) + self.group.item
        return np.bincount(cells, self.weight, 2 * items).reshape(2, items)

    @cached_property
    def _run_offsets(self) -> Offsets:
        run = self.group.run
        return run.searchsorted(np.arange(self.group.runs + 1, dtype=run.dtype))

    def _factor(self, unit: Unit) -> Factor:
        group = self.group
        codes: Codes | None
        if unit == "run":
            codes, strata = group.run, np.array([0, group.runs], np.int64)
        elif unit == "item":
            codes, strata = group.item, np.array([0, group.items], np.int64)
        elif unit == "cell":
            codes, strata = self._number_cells()
        else:
            codes = None if group.label is None else self._number_rows_by_class()
            strata = np.array(sorted({0, self.positives or 0, group.rows}), np.int64)
        scope, size, positions = self.populations.get(unit, Population())
        key = [group.key[name] for name in sorted(group.key, key=str.casefold)]
        return Factor(codes, strata, Population((*key, *scope), size or int(strata[-1]), positions))

    def _number_cells(self) -> tuple[Codes | None, Offsets]:
        """Return each row's cell (None if that is the row itself), and each run's first cell."""
        cells = is_group_start(self.group.run, self.group.item).cumsum(dtype=np.int32)
        cells -= 1
        if cells[-1] + 1 == len(cells):
            return None, self._run_offsets
        return cells, np.append(cells[self._run_offsets[:-1]], cells[-1] + 1).astype(np.int64)

    def _number_rows_by_class(self) -> Codes:
        """Number the positives first and then the negatives, each in their present order."""
        label = self.label
        positives_so_far = np.cumsum(label, dtype=np.int32)
        numbers = np.arange(len(label), dtype=np.int32) + (positives_so_far[-1] - positives_so_far)
        return np.where(label, positives_so_far - 1, numbers)


def effective_size(weights: NDArray[Any]) -> float:
    """Return Kish's effective sample size, (Σw)² / Σw², or 0 if there is no weight."""
    relative = weights / max(float(weights.max(initial=0)), math.ulp(0))
    return float(relative.sum() ** 2 / ((relative * relative).sum() or 1))
