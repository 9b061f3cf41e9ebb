"""This module makes a group of some of a group's rows, such as one task's or one model's."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Integers, is_group_start
from boot.design.study import Group, Study

_PER_ROW = (
    "run",
    "item",
    "label",
    "weight",
    "target",
    "model",
    "task",
    "cluster",
    "time",
    "member",
)


class Subset(NamedTuple):
    """A group of its own, with the numbers that its runs and items have in the whole group."""

    group: Group
    runs: Codes
    items: Codes

    @classmethod
    def whole(cls, group: Group) -> "Subset":
        runs, items = np.arange(group.runs, dtype=np.int32), np.arange(group.items, dtype=np.int32)
        return cls(group, runs, items)

    def take(self, rows: Integers) -> "Subset":
        """Keep these rows, which must be in ascending order, and close gaps in the numbering."""
        part = with_rows(self.group, rows)
        starts_run = is_group_start(part.run)
        runs = part.run[starts_run]
        items, item = np.unique(part.item, return_inverse=True)
        renumbered = replace(
            part,
            run=np.cumsum(starts_run, dtype=np.int32) - 1,
            item=item.astype(np.int32),
            run_names=[part.run_names[run] for run in runs.tolist()],
            items=len(items),
        )
        return Subset(renumbered, self.runs[runs], self.items[items])

    def with_scores(self, names: Sequence[str]) -> "Subset":
        """Keep only these scores, and only the rows that have all of them."""
        group = self.group
        inputs = {key: group.inputs[key] for key in sorted(group.inputs) if key[1] in names}
        group = replace(group, scores={name: group.scores[name] for name in names}, inputs=inputs)
        missing, narrowed = missing_rows(group, names), self._replace(group=group)
        return narrowed if missing is None else narrowed.take(np.flatnonzero(~missing))

    def split(self, codes: Codes, count: int) -> list["Subset"]:
        """Return a subset for each of the `count` values of `codes`, which has one for each row."""
        order = np.argsort(codes, kind="stable")
        starts = np.bincount(codes, minlength=count).cumsum()[:-1]
        return [self.take(rows) for rows in np.split(order, starts)]

    def by_task(self) -> list["Subset"]:
        """Return a subset for each task of --macro. Without it, all rows are one task."""
        if self.group.task is None:
            return [self]
        return self.split(self.group.task, len(self.group.task_names))


def groups_of(study: Study) -> Iterator[Group]:
    """Yield the study's groups. Where tasks are reported too, they come before their mean."""
    column = study.roles.macro
    for group in study.groups:
        if column is not None and column in group.key:
            for name, task in zip(group.task_names, Subset.whole(group).by_task(), strict=True):
                yield replace(task.group, key={**group.key, column: name}, task=None, task_names=())
        yield group


def tables_of(group: Group, scores: Sequence[str]) -> dict[str, Subset]:
    """Give each score a table that has it as a column. Models with the same rows share one."""
    whole = Subset.whole(group)
    if group.model is None:
        return dict.fromkeys(scores, whole)
    with_same_rows: dict[bytes, dict[str, Subset]] = {}
    for name, model in zip(scores, whole.split(group.model, len(scores)), strict=True):
        keys = [getattr(model.group, field) for field in _PER_ROW if field != "model"]
        with_same_rows.setdefault(digest([model.runs, model.items, *keys]), {})[name] = model
    tables: dict[str, Subset] = {}
    for models in with_same_rows.values():
        columns = {name: model.group.scores[""] for name, model in models.items()}
        inputs = {
            (role, name): values
            for name, model in models.items()
            for (role, _), values in model.group.inputs.items()
        }
        first = next(iter(models.values()))
        joined = replace(first.group, scores=columns, inputs=inputs, model=None)
        tables |= dict.fromkeys(models, first._replace(group=joined))
    return tables


def missing_rows(group: Group, names: Sequence[str]) -> Flags | None:
    """Flag the rows in which any of these scores is missing. Return None if there are none."""
    # The minimum is NaN exactly if a value is, and finding it needs no array of flags.
    gaps = [
        np.isnan(group.scores[name]).reshape(group.rows, -1).any(axis=1)
        for name in names
        if math.isnan(group.scores[name].min(initial=0))
    ]
    return np.logical_or.reduce(gaps) if gaps else None


def with_rows(group: Group, rows: Integers) -> Group:
    """Take these rows from every array of the group, and leave the numbering as it is."""
    arrays = {name: getattr(group, name) for name in _PER_ROW}
    return replace(
        group,
        scores={name: score[rows] for name, score in group.scores.items()},
        inputs={key: values[rows] for key, values in group.inputs.items()},
        unused_columns=None,
        **{name: values[rows] for name, values in arrays.items() if values is not None},
    )


def with_clusters(group: Group, cluster: Codes) -> Group:
    """Let clusters take the place of the items, so that a cluster's items are drawn together.

    `cluster` numbers each row's cluster from 0. The items as read are kept in `Group.member`.
    """
    values, codes = np.unique(cluster, return_inverse=True)
    member = group.item if group.member is None else group.member
    clustered = replace(
        group, item=codes.astype(np.int32), items=len(values), member=member, cluster=None
    )
    return with_rows(clustered, np.lexsort((clustered.item, group.run)))


def digest(arrays: Iterable[NDArray[Any] | None]) -> bytes:
    """Hash the arrays' values, so that equal values give the same bytes on every machine."""
    hashed = hashlib.blake2b(digest_size=16)
    for values in arrays:
        if values is not None:
            # Adding 0 turns -0.0 into 0.0.
            hashed.update((values + 0).astype(values.dtype.newbyteorder("<")).tobytes())
    return hashed.digest()
