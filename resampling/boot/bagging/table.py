"""This module turns a user's table into features and labels, and into random splits of its rows.

The common reader parses the file and its cells. What is decided here is which columns the trees
may learn from, and which rows have to stay on one side of a split.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from boot.arrays import Codes
from boot.bagging.problem import Features, Points, Resplit
from boot.tables.cells.numbers import MISSING, matches
from boot.tables.cells.words import ColumnNames, listed
from boot.tables.read import read_table
from boot.tables.rows.rows import Rows
from boot.tables.vocabulary import kind_of
from boot_config import bagging as limits
from boot_config.bagging import BaggingSettings
from boot_config.errors import InputError

# Such as 2.5, $1,200 or 12 %.
_LIKE_A_NUMBER = r"^[-+$€£¥ ]*\d[\d.,' ]*([eE][-+]?\d+)?[%€]?$"
# This many numbers among text may be categories, as in 0, 1, 2, 3+.
_FEW_NUMBERS = 10
# scikit-learn's trees do not split between values closer than this.
_TREE_RESOLUTION = 1e-7
# Equal rows are copies if there are this many times more than chance gives, and some column has
# this many values. A few related categories also agree more often than chance.
_BEYOND_CHANCE, _MANY_VALUES = 10, 20


@dataclass(frozen=True, eq=False)
class Variable:
    """A column of numbers or of categories."""

    name: str
    # Each row's place in `values`, or −1 where the cell is missing.
    codes: Codes
    # The distinct values, in order.
    values: NDArray[Any]
    # The reader's complaint, if the column holds numbers but some cell is not one.
    fault: str = ""

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def has_gaps(self) -> bool:
        return bool((self.codes < 0).any())

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1)[1:]

    @property
    def texts(self) -> list[str]:
        return [f"{value:.15g}" if self.is_numeric else value for value in self.values]

    @property
    def looks_like_an_id(self) -> bool:
        """Go by the name, or by whole numbers that count the rows or all repeat equally often."""
        if kind_of(self.name) in ("id", "index"):
            return True
        if not self.is_numeric or np.isinf(self.values).any() or (self.values % 1).any():
            return False
        if len(self.values) == len(self.codes):
            return bool((np.diff(self.values) == 1).all() or (np.diff(self.codes) == 1).all())
        is_many = len(self.values) > limits.MAX_CATEGORIES
        return is_many and bool(self.counts.min() == self.counts.max() > 1)

    @property
    def feature_names(self) -> list[str]:
        if self.is_numeric:
            return [self.name]
        # Of two values and no gaps, one feature says everything.
        first = 1 if len(self.values) == 2 and not self.has_gaps else 0
        return [f"{self.name}={value}" for value in self.values[first:]]

    def features(self) -> Features:
        """Return numbers as one feature, with NaN where missing, and categories one-hot encoded."""
        if not self.is_numeric:
            encoded = np.arange(len(self.values))[-len(self.feature_names) :]
            return np.equal.outer(self.codes, encoded).astype(np.float32)
        with np.errstate(over="ignore"):
            numbers = self.values.astype(np.float32)
        # Trees work in single precision, which merges timestamps, tiny p-values and infinities.
        # They use only the order, so ranks give the same splits of the training points.
        if not (np.isfinite(numbers).all() and (np.diff(numbers) > _TREE_RESOLUTION).all()):
            numbers = np.arange(len(numbers), dtype=np.float32)
        return np.append(numbers, np.float32("nan"))[self.codes, None]


def table_problem(settings: BaggingSettings) -> tuple[Resplit, list[str]]:
    """Return the splits of `settings.data`, and notes on how its columns were taken."""
    table, header = read_table(settings.data, settings.encoding)
    notes: list[str] = []
    try:
        return _splits(table, header, settings, notes), notes
    except InputError as error:
        # The reader's own messages begin with the table's name.
        name = table.sources[0].name
        raise InputError(
            str(error) if str(error).startswith(name) else f"{name}: {error}"
        ) from None


def _splits(table: Rows, header: list[str], settings: BaggingSettings, notes: list[str]) -> Resplit:
    if len(table) > limits.MAX_POINTS or len(table) * len(header) > limits.MAX_CELLS:
        raise InputError(
            f"{len(table):,} rows × {len(header):,} columns is past the limits of "
            f"{limits.MAX_POINTS:,} rows and {limits.MAX_CELLS:,} cells. Give a sample of it."
        )
    find = partial(ColumnNames(header).named_by, table="it")
    label_name = find("--label", str(settings.label))
    item_name = find("--item", settings.item) if settings.item else None
    named = {find("--features", name) for name in settings.features}
    ignored = {find("--ignore", name) for name in settings.ignore}
    if label_name in (*named, item_name):
        raise InputError(f"{label_name!r} is the label, so it cannot be in --features or --item.")

    if (has_no_label := _read_variable(table, label_name).codes < 0).any():
        if not settings.drop_missing:
            place = table.place(int(has_no_label.argmax()), label_name)
            raise InputError(f"{place}: the label is missing. Fill it in, or add --drop-missing.")
        notes.append(f"Rows dropped for a missing label: {has_no_label.sum():,}.")
        table.keep(~has_no_label)
    items = np.arange(len(table), dtype=np.int32)
    if item_name:
        ids = table.ids(item_name)
        if ids.has_empty:
            place = table.place(int(ids.codes.argmin()), item_name)
            raise InputError(f"{place}: the item is missing. Fill it in, or remove the row.")
        items = ids.codes
    train_size, test_size = _sizes(settings, items)
    label = _read_variable(table, label_name)
    _check_classes(table, label)

    # Trees break ties by a feature's place, which must not depend on the order of the columns.
    candidates = sorted(named or set(header) - {label_name, item_name, *ignored})
    columns = []
    for column in (_read_variable(table, name) for name in candidates):
        if reason := _reason_to_leave_out(column, settings):
            notes.append(f"Left out {column.name!r}: {reason}.")
        else:
            columns.append(column)
    names = [name for column in columns for name in column.feature_names]
    if not names:
        reasons = " ".join([*notes, "--features keeps an id-like one."])
        raise InputError(f"no column is left to learn from. {reasons}")
    if len(table) * len(names) > limits.MAX_CELLS:
        raise InputError(
            f"{len(table):,} rows × {len(names):,} features (one per text value) is past the limit "
            f"of {limits.MAX_CELLS:,} cells. Choose fewer columns with --features or --ignore."
        )
    rows_per_item = len(table) / (int(items.max()) + 1)
    train_rows, test_rows = round(train_size * rows_per_item), round(test_size * rows_per_item)
    settings.check_size(train_rows, test_rows, len(names), len(label.values))

    notes += _describe(columns, label)
    if item_name is None:
        items = _join_copies([*columns, label], notes)
        train_size, test_size = _sizes(settings, items)
    points = Points(np.hstack([column.features() for column in columns]), label.codes)
    return Resplit(points, items, train_size, test_size, settings.seed, names, len(label.values))


def _read_variable(table: Rows, name: str) -> Variable:
    ids = table.ids(name)
    texts = ids.values.cast(pa.large_string())
    # Public data sets also mark gaps with these signs, and "None" is often a category.
    is_gap = matches(texts, rf"{MISSING}|^[?.-]$") & ~matches(texts, "(?i)^none$")
    filled, fault = np.flatnonzero(~is_gap[ids.codes]), ""
    cells: NDArray[Any]
    try:
        cells = table.subset(filled).numbers(name)
    except InputError as error:
        cells = np.array(ids.names, dtype=object)[ids.codes[filled]]
        is_number = matches(texts, _LIKE_A_NUMBER)
        if is_number.sum() > _FEW_NUMBERS and is_number[ids.codes].sum() > len(filled) / 2:
            fault = str(error)
    if cells.ndim > 1:
        raise InputError(f"column {name!r} holds lists. Leave it out with --ignore.")
    codes = np.full(len(table), -1, np.int32)
    codes[filled], values = pd.factorize(cells, sort=True)
    return Variable(name, codes, values, fault)


def _sizes(settings: BaggingSettings, items: Codes) -> tuple[int, int]:
    """Return how many items a split trains on, and how many it holds out."""
    count, least = int(items.max(initial=-1)) + 1, limits.MIN_POINTS
    train, test = settings.train_size, settings.test_size
    unit = "items" if settings.item else "different rows"
    if count < 2 * least:
        raise InputError(f"{count} {unit} are too few to split. At least {2 * least} are needed.")
    test = test or max(least, count - train if train else round(limits.TEST_SHARE * count))
    train = train or max(least, count - test)
    if train + test > count:
        raise InputError(
            f"{count:,} {unit} cannot give {train:,} to train on and {test:,} to test on. "
            "Lower --train-size or --test-size."
        )
    return train, test


def _check_classes(table: Rows, label: Variable) -> None:
    classes, subject = label.texts, f"the label {label.name!r}"
    if len(classes) < 2:
        raise InputError(f"{subject} is always {classes[0]!r}. Two classes are needed.")
    if len(classes) > min(limits.MAX_CLASSES, len(table) / 2):
        raise InputError(
            f"{subject} has {len(classes):,} different values in {len(table):,} rows, like a "
            f"measurement or an id. Give --label a column of 2 to {limits.MAX_CLASSES} classes."
        )
    spellings: dict[str, str] = {}
    for name in classes:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"{subject} has both {other!r} and {name!r}. "
                "Spell one class one way, or give two classes different names."
            )
    if label.counts.min() == 1:
        row = int(label.counts[label.codes].argmin())
        raise InputError(
            f"{table.place(row, label.name)}: no other row has the class "
            f"{classes[label.codes[row]]!r}, so no split can both learn and test it. "
            "Correct the cell, or remove the row."
        )


def _reason_to_leave_out(column: Variable, settings: BaggingSettings) -> str | None:
    """Say why the trees should not learn from a column. Refuse one where that is unclear."""
    name, distinct, filled = column.name, len(column.values), int(column.counts.sum())
    if distinct == 0 or (distinct == 1 and not column.has_gaps):
        return "it never varies"
    if not settings.features and column.looks_like_an_id:
        if distinct < filled and not settings.item:
            raise InputError(
                f"column {name!r} looks like an id, and its values repeat. Rows of one id on both "
                f"sides of a split would flatter deep trees. Add --item {name} to keep them "
                f"together; if the rows are independent, --ignore {name} or name it in --features."
            )
        return "it looks like an id or a row number"
    if column.fault:
        raise InputError(f"{column.fault} To leave the column out, add --ignore {name}.")
    if column.is_numeric:
        return None
    if not settings.features and distinct > max(0.9 * filled, 2):
        return "its text differs in nearly every row"
    if distinct > limits.MAX_CATEGORIES:
        raise InputError(
            f"column {name!r} has {distinct:,} different texts, past the limit of "
            f"{limits.MAX_CATEGORIES}. Leave it out with --ignore or --features, or, if it names "
            f"something that several rows describe, add --item {name}."
        )
    return None


def _describe(columns: Sequence[Variable], label: Variable) -> list[str]:
    classes = ", ".join(map("{}: {:,}".format, label.texts, label.counts))
    notes = [f"Learning {label.name!r} ({classes}) from {listed([c.name for c in columns])}."]
    if texts := [column.name for column in columns if not column.is_numeric]:
        notes.append(f"Text became one 0/1 feature per value in {listed(texts)}.")
    if gaps := [column.name for column in columns if column.has_gaps]:
        notes.append(f"The trees learn which way to send the missing values of {listed(gaps)}.")
    few = min(limits.MAX_CATEGORIES, len(label.codes) / 4)
    for column in columns:
        if column.has_gaps or len(column.values) > few:
            continue
        if len(np.unique(column.codes * len(label.values) + label.codes)) == len(column.values):
            notes.append(
                f"{column.name!r} alone gives the label in every row. If it is derived from the "
                f"label, add --ignore {column.name}."
            )
    return notes


def _join_copies(columns: Sequence[Variable], notes: list[str]) -> Codes:
    """Return each row's item. Copies are one item, or a deep tree would recall one from the other.

    Where columns take few values, rows are also equal by chance, and those stay independent.
    """
    frame = pd.DataFrame({column.name: column.codes for column in columns})
    joined = frame.groupby(list(frame), sort=False).ngroup().to_numpy().astype(np.int32)
    if repeats := len(joined) - int(joined.max()) - 1:
        start = f"Rows equal to an earlier row: {repeats:,}."
        by_chance = np.prod([_share_of_equal_pairs(column.codes + 1) for column in columns])
        has_many_values = max(len(column.values) for column in columns) >= _MANY_VALUES
        if has_many_values and _share_of_equal_pairs(joined) > _BEYOND_CHANCE * by_chance:
            notes.append(
                f"{start} That is too many for chance, so copies stay on one side of a split."
            )
            return joined
        notes.append(f"{start} With so few values that can be chance, so they count as separate.")
    return np.arange(len(joined), dtype=np.int32)


def _share_of_equal_pairs(codes: Codes) -> float:
    counts = np.bincount(codes)
    return float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))
