"""Load rows with the columns that are made of others: ids in several, classes, joined labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boot.arrays import Flags
from boot.tables.cells import keys
from boot.tables.cells.ids import combined, joined
from boot.tables.cells.labels import class_of
from boot.tables.cells.words import quoted
from boot.tables.formats.source import Source
from boot.tables.grouping.checks import refuse_empty_cells
from boot.tables.grouping.loading import load_rows
from boot.tables.grouping.rows import Rows
from boot.tables.needs import needs_of
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.label_file import POSITION, LabelFile
from boot_config.errors import InputError
from boot_config.tables import TableSettings


@dataclass
class RowLoader:
    """Loads a study's columns by the names that they have in `Roles`."""

    assignment: Assignment
    settings: TableSettings

    def load(
        self,
        sources: Sequence[Source],
        ids: Sequence[str],
        values: Sequence[str],
        suspects: Sequence[str] = (),
    ) -> Rows:
        """`values` are scores or weights. The label is always loaded."""
        plan, needs = self.assignment, needs_of(self.settings)
        several = {name: plan.id_columns[name] for name in ids if name in plan.id_columns}
        patterns = {
            name: plan.scores.classes[name] for name in values if name in plan.scores.classes
        }
        texts = [column for name in ids for column in several.get(name, [name])]
        values = [name for name in values if name not in plan.scores.predicted]
        numbers = [column for name in values for column in patterns.get(name, [name])]
        if plan.label_file:
            texts += plan.label_file.key
        elif plan.roles.label:
            (numbers if needs.target == "real" else texts).append(plan.roles.label)
        rows = load_rows(
            sources, texts, numbers, plan.where, self.settings.case_sensitive, suspects
        )
        for name, array in rows.numbers.items():
            if array.ndim > 1 and (
                name not in plan.roles.scores or needs.target in ("none", "real")
            ):
                raise InputError(
                    f"{rows.sources[0].name}, column {quoted(name)}: its cells are lists, which "
                    "only a metric of classes reads, as their scores. Store one number in each."
                )
        for name, columns in several.items():
            if len(columns) > 1:
                refuse_empty_cells(rows, columns)
                rows.ids[name] = combined([rows.ids[column] for column in columns])
        for name, classes in patterns.items():
            rows.numbers[name] = np.column_stack([rows.numbers.pop(column) for column in classes])
        if plan.label_file and len(rows):
            self._join_labels(rows, plan.label_file)
        return rows

    def labels_without_scores(self) -> int:
        """How many items of --labels no row has asked for so far."""
        return int(np.count_nonzero(~self._asked))

    @cached_property
    def _labels(self) -> Rows:
        file = self.assignment.label_file
        assert file is not None
        texts, numbers = [*file.key], list[str]()
        (numbers if needs_of(self.settings).target == "real" else texts).append(file.column)
        return load_rows([file.source], texts, numbers, {}, self.settings.case_sensitive)

    @cached_property
    def _asked(self) -> Flags:
        return np.zeros(len(self._labels), bool)

    def _join_labels(self, rows: Rows, file: LabelFile) -> None:
        labels, count = self._labels, len(self._labels)
        for source, size in zip(rows.sources, np.diff(rows.starts).tolist(), strict=True):
            if file.key == (POSITION,) and size != labels.starts[-1]:
                raise InputError(
                    f"{source.name} has {size:,} rows and {file.source.name} has "
                    f"{labels.starts[-1]:,} labels, so they cannot be matched by position. Give "
                    "both an id column, or the same rows."
                )
        both = [joined([labels.ids[name], rows.ids[name]]) for name in file.key]
        key, _ = keys.combine([(ids.codes, ids.count) for ids in both], count + len(rows))
        key, distinct = keys.renumber(key)
        if ids := labels.ids.get(file.column):
            classes = np.unique([class_of(name) for name in ids.names], return_inverse=True)[1]
            value = classes[ids.codes].astype(np.float64)
        else:
            value = labels.numbers[file.column]
        row_of = np.full(len(distinct), -1)
        row_of[key[:count]] = np.arange(count)
        other = row_of[key[:count]]
        if (differs := (value[other] != value) & (other != np.arange(count))).any():
            row = int(differs.argmax())
            raise InputError(
                f"{labels.key_at(row, file.key)} has two labels, in {labels.place(row)} and "
                f"{labels.place(int(other[row]))}. Remove one, or name all the columns of the id "
                "with --item."
            )
        found = row_of[key[count:]]
        if (lacking := found < 0).any():
            row = int(lacking.argmax())
            raise InputError(
                f"{rows.place(row)}: {file.source.name} has no label for "
                f"{rows.key_at(row, file.key)}. Rows without one: {np.count_nonzero(lacking):,} of "
                f"{len(rows):,}. Add their labels, or remove them."
            )
        self._asked[np.isin(other, found)] = True
        kept = rows.origin
        rows.joined[file.name] = lambda row: labels.place(
            int(found[row if kept is None else kept.searchsorted(row)]), file.column
        )
        if ids:
            rows.ids[file.name] = ids.take(found)
        else:
            rows.numbers[file.name] = value[found]
