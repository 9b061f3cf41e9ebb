"""Some of a group's rows, as a group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, firsts
from boot.design.study import Group

_PER_ROW = ("run", "item", "label", "weight", "target", "model", "task", "cluster", "time")


class Subset(NamedTuple):
    """A group of its own, and the numbers that its runs and items have in the whole."""

    group: Group
    runs: Codes
    items: Codes

    @classmethod
    def whole(cls, group: Group) -> "Subset":
        return cls(group, *(np.arange(n, dtype=np.int32) for n in (group.runs, group.items)))

    def take(self, rows: NDArray[np.integer[Any]]) -> "Subset":
        """Keep these rows, which are in order, and close the gaps in the numbering."""
        part = with_rows(self.group, rows)
        is_first = firsts(part.run)
        runs, (items, item) = part.run[is_first], np.unique(part.item, return_inverse=True)
        renumbered = replace(
            part,
            run=np.cumsum(is_first, dtype=np.int32) - 1,
            item=item.astype(np.int32),
            run_names=[part.run_names[run] for run in runs.tolist()],
            items=len(items),
        )
        return Subset(renumbered, self.runs[runs], self.items[items])

    def with_scores(self, names: Sequence[str]) -> "Subset":
        """The rows that have all of these scores, and no other score."""
        group = replace(self.group, scores={name: self.group.scores[name] for name in names})
        missing, narrowed = missing_rows(group, names), self._replace(group=group)
        return narrowed if missing is None else narrowed.take(np.flatnonzero(~missing))

    def split(self, codes: Codes, count: int) -> list["Subset"]:
        """A subset for each value of `codes`, which has one for each row."""
        order = np.argsort(codes, kind="stable")
        return list(
            map(self.take, np.split(order, np.bincount(codes, minlength=count).cumsum()[:-1]))
        )


def missing_rows(group: Group, names: Sequence[str]) -> Flags | None:
    """The rows where any of these scores is missing; None if there are none."""
    # The minimum is NaN exactly if a value is, and needs no array of flags.
    gaps = [
        np.isnan(group.scores[name]).reshape(group.rows, -1).any(axis=1)
        for name in names
        if math.isnan(group.scores[name].min(initial=0))
    ]
    return np.logical_or.reduce(gaps) if gaps else None


def with_rows(group: Group, rows: NDArray[np.integer[Any]]) -> Group:
    arrays = {name: getattr(group, name) for name in _PER_ROW}
    return replace(
        group,
        scores={name: score[rows] for name, score in group.scores.items()},
        inputs={key: values[rows] for key, values in group.inputs.items()},
        unused_columns=None,
        **{name: values[rows] for name, values in arrays.items() if values is not None},
    )
