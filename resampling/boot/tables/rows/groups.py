"""Sorted rows are cut here into the groups that the statistics see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats, Integers, is_group_start, renumber
from boot.design.study import Group
from boot.tables.cells import keys
from boot.tables.cells.ids import ids_of_texts
from boot.tables.cells.words import natural_key, quoted
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.classes import Classes
from boot.tables.rows.arranging import number_groups, unit_columns
from boot.tables.rows.rows import FLOAT_BYTES, IS_POSITIVE, TARGET, TIME, Rows
from boot.tables.rows.unused import UnusedColumns, UnusedColumnsOfGroup
from boot_config.errors import InputError

_FLOAT_TYPES: dict[int, type[np.floating[Any]]] = {2: np.float16, 4: np.float32}


class GroupCutter:
    """Cuts the sorted rows of a part into groups. `is_repeated` marks rows that repeat a key."""

    def __init__(self, rows: Rows, roles: Assignment, classes: Classes, is_repeated: Flags) -> None:
        self.rows, self.roles, self.classes, self.is_repeated = rows, roles, classes, is_repeated
        self.group, self.count = number_groups(rows, roles)
        self.run, self.run_names = rows.numbered(roles.run), _run_names(rows, roles)
        self.item = rows.numbered(roles.item) if roles.item else None
        self.cluster = rows.numbered(roles.clusters) if roles.clusters else None
        self.task, self.task_names = _tasks(rows, roles)
        self.unused = UnusedColumns(rows, roles) if roles.unused else None
        # Each row's place in `roles.models`. In the wide layout it is 0.
        self.model = np.zeros(1, np.int32)
        if roles.model:
            ids, places = rows.ids(roles.model), {name: n for n, name in enumerate(roles.models)}
            self.model = np.array([places[name] for name in ids.names], np.int32)[ids.codes]
            key, _ = rows.key([*roles.groups, *roles.run, *unit_columns(roles)])
            self.starts_key = is_group_start(key)
        self.stored_types = {
            name: _FLOAT_TYPES[int(size)]
            for name, size in self.least_by_score(FLOAT_BYTES).items()
            if size in _FLOAT_TYPES
        }
        predicted = roles.models if roles.model and roles.predicted else roles.predicted
        self.predicted = frozenset(predicted)

    def least_by_score(self, prefix: str = "", sign: int = 1) -> dict[str, float]:
        """For each score or model, the least of its values, or of its array under a prefix."""
        least: dict[str, float] = {}
        for column in self.roles.scores:
            if (values := self.rows.arrays.get(prefix + column)) is None:
                continue
            if not self.roles.model:
                least[column] = (np.fmin if sign > 0 else np.fmax).reduce(values, axis=None)
                continue
            # A row that was added for a model is a copy of another model's.
            has_score = ~np.isnan(self.rows.arrays[column]).reshape(len(values), -1)[:, 0]
            by_row = (sign * values).reshape(len(values), -1).min(axis=1)[has_score]
            by_model = np.full(len(self.roles.models), np.inf)
            np.minimum.at(by_model, self.model[has_score], by_row.astype(np.float64, copy=False))
            least.update(zip(self.roles.models, sign * by_model, strict=True))
        return least

    def groups(self) -> Iterator[Group]:
        starts = np.flatnonzero(is_group_start(self.group)).tolist()
        for start, stop in pairwise([*starts, len(self.rows)]):
            part = slice(start, stop)
            group = self._of_models(part) if self.roles.model else self._group(part, start)
            yield _flipped(group, self.roles) if self.roles.flipped else group

    def _of_models(self, part: slice) -> Group:
        """Models that share all rows and weights get a score each. Otherwise the group is long."""
        roles, model, count = self.roles, self.model[part], len(self.roles.models)
        sizes = np.bincount(model, minlength=count)
        if not sizes.all() and (roles.needs.ranks or not roles.settings.drop_missing):
            raise InputError(
                f"{roles.model}={quoted(roles.models[int(sizes.argmin())])} has no rows in "
                f"{self.rows.key_at(part.start, roles.groups)}. Add them, or keep the groups that "
                "all models have with --where."
            )
        has_repeats, starts_key = self.is_repeated[part].any(), self.starts_key[part]
        if has_repeats and not roles.item:
            return self._of_unmatched_rows(part)
        shares_rows = not has_repeats and np.count_nonzero(starts_key) * count == len(model)
        if roles.needs.unpaired or not shares_rows or self._has_weights_by_model(part):
            item = np.cumsum(starts_key, dtype=np.int32) - 1
            return self._group(part, part.start, item, model=model)

        def by_model(column: str) -> dict[str, Floats]:
            stacked, places = self.rows.arrays[column][part], np.argsort(model[:count])
            by_place = (stacked[place::count].copy() for place in places)
            return dict(zip(roles.models, by_place, strict=True))

        inputs = {
            (role, name): values
            for role, (column,) in roles.inputs.items()
            for name, values in by_model(column).items()
        }
        one_row_per_key = slice(part.start, part.stop, count)
        return self._group(
            one_row_per_key, part.start, scores=by_model(roles.scores[0]), inputs=inputs
        )

    def _has_weights_by_model(self, part: slice) -> bool:
        """Whether models that share all these rows give some of them different weights."""
        roles, arrays = self.roles, self.rows.arrays
        if not roles.weight:
            return False
        weights = arrays[roles.weight][part].reshape(-1, len(roles.models))
        if (weights == weights[:, :1]).all():
            return False
        # Such models are analysed in tables of their own, so a gap would not leave both of them.
        if roles.needs.compares and np.isnan(arrays[roles.scores[0]][part]).any():
            raise InputError(
                f"--drop-missing cannot pair models whose weights in {quoted(roles.weight)} "
                "differ. Leave those items out with --where, or use --fill-missing X."
            )
        return True

    def _of_unmatched_rows(self, part: slice) -> Group:
        """Rows that no id joins are independent, and are put in order by what they hold."""
        roles, arrays = self.roles, self.rows.arrays
        inputs = [column for (column,) in roles.inputs.values()]
        names = [TIME, *inputs, roles.scores[0], roles.weight or "", IS_POSITIVE, TARGET]
        # The last of these decides first.
        content = [self.cluster, *map(arrays.get, names), self.task, self.model, self.run]
        size = part.stop - part.start
        matrices = [array[part].reshape(size, -1) for array in content if array is not None]
        order = part.start + np.lexsort([column for matrix in matrices for column in matrix.T])
        details: dict[str, Any] = {"model": self.model[order], "has_repeats": False}
        if not (roles.run or roles.clusters) and roles.needs.target == "none":
            details["run"] = np.arange(len(order), dtype=np.int32)
            details["run_names"] = [str(number + 1) for number in range(len(order))]
        return self._group(order, part.start, None, **details)

    def _group(
        self, part: slice | Integers, start: int, item: Codes | None = None, **details: Any
    ) -> Group:
        """The group of these rows. `item` stands in for an item column. `details` are fields."""
        rows, roles = self.rows, self.roles

        def cut(array: NDArray[Any] | None) -> Any:
            return None if array is None else np.ascontiguousarray(array[part])

        run, runs = renumber(cut(self.run))
        if self.item is not None:
            item = renumber(cut(self.item))[0]
        elif item is None:
            item = np.arange(len(run), dtype=np.int32)
        weight = cut(rows.arrays.get(roles.weight or ""))
        if weight is not None and weight[0] > 0 and (weight == weight[0]).all():
            weight = None
        key = {
            name: rows.ids(name).names[rows.ids(name).codes[start]] for name in roles.shown_groups
        }
        if roles.macro in key:
            key[roles.macro] = ""
        fields: dict[str, Any] = {"has_repeats": bool(self.is_repeated[part].any())}
        if "scores" not in details:
            names = [""] if roles.model else roles.scores
            scores = (cut(rows.arrays[column]) for column in roles.scores)
            fields["scores"] = dict(zip(names, scores, strict=True))
            fields["inputs"] = {
                (role, name): cut(rows.arrays[column])
                for role, columns in roles.inputs.items()
                for name, column in zip(names, columns, strict=True)
            }
        if self.task is not None:
            task, tasks = renumber(cut(self.task))
            # Of the groups of evaluation logs, only some are a mean over their parts.
            if (names := [self.task_names[code] for code in tasks.tolist()]) != [""]:
                fields |= {"task": task, "task_names": names}
        fields |= {"run": run, "run_names": [self.run_names[code] for code in runs.tolist()]}
        return Group(
            key=key,
            item=item,
            items=int(item.max()) + 1,
            label=cut(rows.arrays.get(IS_POSITIVE)),
            target=cut(rows.arrays.get(TARGET)),
            classes=self.classes.names,
            weight=weight,
            predicted=self.predicted,
            items_are_tasks=roles.items_are_tasks,
            cluster=None if self.cluster is None else renumber(cut(self.cluster))[0],
            time=renumber(cut(rows.arrays[TIME]))[0] if roles.time else None,
            stored_types=self.stored_types,
            unused_columns=UnusedColumnsOfGroup(self.unused, part) if self.unused else None,
            **fields | details,
        )


def _flipped(group: Group, roles: Assignment) -> Group:
    if group.model is not None:
        signs = np.where(np.isin(roles.models, roles.flipped), -1, 1)
        return replace(group, scores={"": group.scores[""] * signs[group.model]})
    negated = {name: -group.scores[name] for name in roles.flipped}
    return replace(group, scores={**group.scores, **negated})


def _tasks(rows: Rows, roles: Assignment) -> tuple[Codes | None, list[str]]:
    """Each row's task in a plain mean over tasks, and their names."""
    if roles.macro:
        ids = rows.ids(roles.macro)
    elif any(source.stratum for source in rows.sources):
        ids = ids_of_texts([source.stratum for source in rows.sources]).take(rows.tables())
    else:
        return None, []
    return ids.natural_codes(), sorted(ids.names, key=natural_key)


def _run_names(rows: Rows, roles: Assignment) -> Sequence[str]:
    ids = [rows.ids(name) for name in roles.run]
    if len(ids) < 2:
        return ids[0].names if ids else ["1"]
    examples = keys.first_rows(rows.numbered(roles.run)).tolist()
    return ["/".join(part.names[part.codes[row]] for part in ids) for row in examples]
