"""The rows of a group that are resampled together, and the units they are drawn in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from boot.arrays import Codes, Flags, Floats, firsts
from boot.design.factors import Bounds, Factor, Link, Unit
from boot.design.study import Group
from boot.design.subsets import Subset, missing_rows, with_rows
from boot.memo import Memo

_MANY_ROWS = 2_000_000
_UNLINKED = Link()


@dataclass(frozen=True, eq=False)
class Sample:
    """A group's rows where all of some scores are present, in the group's order."""

    group: Group
    names: tuple[str, ...]
    links: Mapping[Unit, Link] = field(default_factory=dict)
    # What later steps derive from these rows, such as their order by each score.
    memo: Memo = field(default_factory=Memo, repr=False)

    @classmethod
    def of(
        cls, group: Group, names: Sequence[str], links: Mapping[Unit, Link] | None = None
    ) -> Self:
        group = replace(group, scores={name: group.scores[name] for name in names})
        if (missing := missing_rows(group, names)) is not None:
            group = Subset.whole(group).take(np.flatnonzero(~missing)).group
        if group.has_repeats:
            # Rows with one key are put in order by what they hold, not by their place in a file.
            scores = [
                line for name in sorted(names) for line in np.atleast_2d(group.scores[name].T)
            ]
            content = [*scores, group.weight, group.label, group.target]
            keys = [key for key in (*content, group.item, group.run) if key is not None]
            group = with_rows(group, np.lexsort(keys))
        return cls(group, tuple(names), links or {})

    @property
    def is_large(self) -> bool:
        """Whether what one step prepared is better let go before the next than kept for reuse."""
        return self.group.rows > _MANY_ROWS

    @property
    def label(self) -> Flags:
        label = self.group.label
        return np.zeros(self.group.rows, np.bool_) if label is None else label

    @cached_property
    def positives(self) -> int | None:
        return None if self.group.label is None else int(np.count_nonzero(self.group.label))

    @cached_property
    def weight(self) -> Floats | None:
        """Scaled by a power of two, which changes no result and keeps products finite."""
        weight = self.group.weight
        return None if weight is None else np.ldexp(weight, -np.frexp(weight.max())[1])

    @cached_property
    def run_bounds(self) -> Bounds:
        """Run r has the rows from ``bounds[r]`` to ``bounds[r + 1]``."""
        run = self.group.run
        return run.searchsorted(np.arange(self.group.runs + 1, dtype=run.dtype))

    @cached_property
    def one_segment(self) -> Bounds:
        """The bounds of all rows together."""
        return np.array([0, self.group.rows], np.int64)

    def factor(self, unit: Unit) -> Factor:
        return self.memo.get(unit, lambda: self._factor(unit))

    def _factor(self, unit: Unit) -> Factor:
        group = self.group
        codes: Codes | None
        if unit == "cell":
            codes, strata = self._number_cells()
        elif unit == "row":
            codes = None if group.label is None else self._number_rows_by_class()
            strata = np.array(sorted({0, self.positives or 0, group.rows}), np.int64)
        else:
            codes, count = (group.run, group.runs) if unit == "run" else (group.item, group.items)
            strata = np.array([0, count], np.int64)
        owner, levels, population = self.links.get(unit, _UNLINKED)
        return Factor(
            unit, codes, strata, self._scope + owner, population or int(strata[-1]), levels
        )

    @cached_property
    def _scope(self) -> tuple[str, ...]:
        key = self.group.key
        return tuple([key[name] for name in sorted(key, key=str.casefold)])

    def _number_cells(self) -> tuple[Codes | None, Bounds]:
        """Each row's cell, unless it is the row itself, and where each run's cells begin."""
        cells = cell_numbers(self.group.run, self.group.item)
        if cells[-1] + 1 == len(cells):
            return None, self.run_bounds
        return cells, np.append(cells[self.run_bounds[:-1]], cells[-1] + 1).astype(np.int64)

    def _number_rows_by_class(self) -> Codes:
        """Positives first, each class in its own order."""
        label = self.label
        positives_so_far = np.cumsum(label, dtype=np.int32)
        numbers = np.arange(len(label), dtype=np.int32) + (positives_so_far[-1] - positives_so_far)
        return np.where(label, positives_so_far - 1, numbers)


def cell_numbers(run: Codes, item: Codes) -> Codes:
    """Each row's cell, for rows in a group's order."""
    cells: Codes = firsts(run, item).cumsum(dtype=np.int32)
    cells -= 1
    return cells
