"""The long layout: turn a row per model into a score per model, where the models share rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags
from boot.design.study import Group, Roles
from boot.design.subsets import with_rows
from boot.tables.cells import keys
from boot.tables.cells.words import quoted
from boot.tables.files.names import FILE_PATH
from boot.tables.formats.source import refuse_too_many_rows
from boot.tables.grouping.rows import Rows
from boot.tables.needs import needs_of
from boot_config import columns
from boot_config.errors import InputError
from boot_config.tables import TableSettings


@dataclass(frozen=True)
class ModelJoiner:
    """Brings groups with a row per model into the form that their design calls for."""

    rows: Rows
    # Marks the first of the rows that share a key, which the columns `key` make up.
    first: Flags
    key: Sequence[str]
    roles: Roles
    settings: TableSettings

    def join(self, group: Group, model: Codes, start: int) -> Group:
        """`group` has the rows from `start` on; models that nobody asked for have the last code."""
        needs, count = needs_of(self.settings), len(self.roles.scores)
        first = self.first[start : start + group.rows]
        group = replace(group, model=model)
        if not self.settings.drop_missing and not (sizes := np.bincount(model, None, count)).all():
            raise InputError(
                f"{self._model(int(sizes.argmin()))} has no rows in {group.name}. Add them, or "
                "keep the groups that all models have with --where."
            )
        if not self.roles.item:
            if group.has_repeats:
                return self._without_key(group)
            item = np.cumsum(first, dtype=np.int32) - 1
            group = replace(group, item=item, items=int(item[-1]) + 1)
        is_whole = np.count_nonzero(first) * count == group.rows
        is_wide = not needs.unpaired and (is_whole or self.settings.drop_missing)
        lone = None if is_wide or needs.unpaired else _lone_row(group, model, first, count)
        if lone is not None:
            # Files that are only reported side by side need share nothing.
            if self.roles.model_column == FILE_PATH and not needs.compares:
                return group
            raise self._other_rows_error(group, model, first, start, lone)
        if not ({"runs", "items"} & {*needs.unpaired} or group.has_repeats):
            label = group.label if group.target is None else group.target
            for column, values in ((self.roles.label, label), (self.roles.weight, group.weight)):
                if column and values is not None:
                    self._refuse_disagreement(column, values, first, start)
        return self._spread(group, model, first) if is_wide else group

    def _spread(self, group: Group, model: Codes, first: Flags) -> Group:
        names, values = self.roles.scores, group.scores[""]
        key = np.cumsum(first, dtype=np.int32) - 1
        count = int(key[-1]) + 1
        if count * len(names) > 2 * group.rows:
            refuse_too_many_rows(count * len(names), "With a score for each model and key, a group")
        lines = max(len(names), int(model.max()) + 1)
        scores = np.full((lines, count, *values.shape[1:]), np.nan)
        scores[model, key] = values
        wide = with_rows(replace(group, model=None, scores={}), np.flatnonzero(first))
        return replace(wide, scores=dict(zip(names, scores, strict=False)))

    def _without_key(self, group: Group) -> Group:
        """Rows that no id joins are independent, and are put in order by what they hold."""
        needs = needs_of(self.settings)
        are_runs = not self.roles.run and needs.target == "none"
        if needs.compares and not (are_runs or needs.unpaired or self.settings.no_item):
            raise InputError(
                f"{self.rows.sources[0].name} has no item column on which to join the models' "
                f"rows. Name it with --item, or add --item {columns.ROW} if each model's file has "
                "the same items in the same order. If the models have different items, add "
                "--unpaired items."
            )
        values = group.scores[""].reshape(group.rows, -1).T
        content = (
            *values,
            group.weight,
            group.label,
            group.target,
            group.task,
            group.model,
            group.run,
        )
        group = with_rows(group, np.lexsort([each for each in content if each is not None]))
        own = np.arange(group.rows, dtype=np.int32)
        group = replace(group, item=own, items=group.rows, has_repeats=False)
        names = [str(number + 1) for number in range(group.rows if are_runs else 0)]
        return replace(group, run=own, run_names=names) if are_runs else group

    def _model(self, number: int) -> str:
        return f"{self.roles.model_column}={quoted(self.roles.scores[number])}"

    def _other_rows_error(
        self, group: Group, model: Codes, first: Flags, start: int, lone: int
    ) -> InputError:
        key, column = np.cumsum(first), self.roles.model_column
        (absent, *_) = np.setdiff1d(model[group.run == group.run[lone]], model[key == key[lone]])
        remedies = []
        if np.bincount(key).max() == len(self.roles.scores):
            remedies.append("To keep only the rows that both have, add --drop-missing.")
        if needs_of(self.settings).compares:
            remedies.append(
                "If they share runs and items but each has rows of its own, as in a crossover "
                "study, add --unpaired rows; if they are different cohorts, --unpaired items."
            )
        else:
            remedies.append(
                f"To report each on its own rows, add --by {column}; if {column} only describes "
                f"the items, pool them with --repeats-over {column}."
            )
        return InputError(
            f"{self.rows.place(start + lone)} has a score of {self._model(model[lone])} for "
            f"{self.rows.key_at(start + lone, self.key) or 'the data'}, but {self._model(absent)} "
            f"has no such row. {' '.join(remedies)}"
        )

    def _refuse_disagreement(
        self, column: str, values: NDArray[Any], first: Flags, start: int
    ) -> None:
        if (differs := (values[1:] != values[:-1]) & ~first[1:]).any():
            rows, row = self.rows, start + int(differs.argmax()) + 1
            ids = rows.ids.get(column)
            here, there = (
                quoted(ids.name_at(at) if ids else f"{values[at - start]:g}")
                for at in (row, row - 1)
            )
            apart = self.roles.model_column
            apart = "--name-pattern '{group}'" if apart == FILE_PATH else f"--by {apart}"
            raise InputError(
                f"{rows.place(row, column)}: the models disagree on {rows.key_at(row, self.key)}. "
                f"It is {here} here and {there} in {rows.place(row - 1)}. Correct one. If equal "
                "ids do not mean the same item, "
                + ("add --unpaired items." if needs_of(self.settings).compares else f"add {apart}.")
            )


def _lone_row(group: Group, model: Codes, first: Flags, count: int) -> int | None:
    """The first row of a key that a model lacks although it has that run."""
    pairs = keys.renumber(group.run.astype(np.int64) * count + model)[1]
    starts = np.flatnonzero(first)
    lacking = np.diff(starts, append=len(first)) < np.bincount(pairs // count)[group.run[starts]]
    return int(starts[lacking.argmax()]) if lacking.any() else None
