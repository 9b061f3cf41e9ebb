"""From a user's table to random splits of it, or to a refusal that says why not."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from boot.arrays import Codes
from boot.bagging.columns import Variable, read_variable
from boot.bagging.copies import join_copies
from boot.bagging.problem import Points, Resplit
from boot.tables.cells.words import ColumnNames, listed
from boot.tables.read import read_table
from boot.tables.rows.rows import Rows
from boot_config import bagging as limits
from boot_config.bagging import BaggingSettings
from boot_config.errors import InputError


def table_problem(settings: BaggingSettings) -> tuple[Resplit, list[str]]:
    """The splits of `settings.data`, and notes on how its columns were taken."""
    table, header = read_table(settings.data, settings.encoding)
    notes: list[str] = []
    try:
        return _splits(table, header, settings, notes), notes
    except InputError as error:
        raise InputError(f"{settings.source}: {error}") from None


def _splits(table: Rows, header: list[str], settings: BaggingSettings, notes: list[str]) -> Resplit:
    if len(table) > limits.MAX_POINTS or len(table) * len(header) > limits.MAX_CELLS:
        raise InputError(
            f"{len(table):,} rows × {len(header):,} columns is past the limits of "
            f"{limits.MAX_POINTS:,} rows and {limits.MAX_CELLS:,} cells. Give a sample of it."
        )
    find = partial(ColumnNames(header).named_by, table="it")
    label_name = find("--label", str(settings.label))
    item_name = find("--item", settings.item) if settings.item else None
    named = [find("--features", name) for name in settings.features]
    ignored = {find("--ignore", name) for name in settings.ignore}
    if label_name in (*named, item_name):
        raise InputError(f"{label_name!r} is the label, so it cannot be in --features or --item.")

    label = read_variable(table, label_name)
    rows = np.flatnonzero(label.codes >= 0).astype(np.int32)
    if len(rows) < len(table):
        if not settings.drop_missing:
            raise InputError(_gap(label, "label", "Fill it in, or add --drop-missing."))
        notes.append(f"Rows dropped for a missing label: {len(table) - len(rows):,}.")
    items = _items(table, item_name, rows)
    train_size, test_size = _sizes(settings, int(items.max(initial=-1)) + 1)
    _check_classes(label)

    candidates = named or [n for n in header if n not in (label_name, item_name, *ignored)]
    # Trees break ties by a feature's place, which must not depend on the order of the columns.
    columns = [read_variable(table, name) for name in sorted(set(candidates))]
    columns = [c for c in columns if _is_feature(c, bool(named), bool(item_name), notes)]
    names = [name for column in columns for name in column.feature_names]
    if not names:
        raise InputError(
            " ".join(
                ["no column is left to learn from.", *notes, "--features keeps an id-like one."]
            )
        )
    if len(rows) * len(names) > limits.MAX_CELLS:
        raise InputError(
            f"{len(rows):,} rows × {len(names):,} features (one per text value) is past the limit "
            f"of {limits.MAX_CELLS:,} cells. Choose fewer columns with --features or --ignore."
        )
    rows_per_item = len(rows) / (int(items.max()) + 1)
    train_rows, test_rows = round(train_size * rows_per_item), round(test_size * rows_per_item)
    settings.check_size(train_rows, test_rows, len(names), len(label.values))

    points = Points(np.hstack([column.features() for column in columns]), label.codes).take(rows)
    notes.extend(_remarks(columns, label))
    if item_name is None:
        items, on_copies = join_copies([column.codes[rows] for column in (*columns, label)])
        notes.extend(on_copies)
        train_size, test_size = _sizes(settings, int(items.max()) + 1)
    return Resplit(points, items, train_size, test_size, settings.seed, names, len(label.values))


def _gap(column: Variable, role: str, remedy: str) -> str:
    return f"data row {column.codes.argmin() + 1:,} has no {role} in {column.name!r}. {remedy}"


def _items(table: Rows, name: str | None, rows: Codes) -> Codes:
    if name is None:
        return np.arange(len(rows), dtype=np.int32)
    column = read_variable(table, name, as_ids=True)
    if (column.codes[rows] < 0).any():
        raise InputError(_gap(column, "item", "Fill it in, or remove the row."))
    return np.unique(column.codes[rows], return_inverse=True)[1].astype(np.int32)


def _sizes(settings: BaggingSettings, items: int) -> tuple[int, int]:
    """How many items a split trains on and holds out."""
    least, train, test = limits.MIN_POINTS, settings.train_size, settings.test_size
    unit = "items" if settings.item else "different rows"
    if items < 2 * least:
        raise InputError(f"{items} {unit} are too few to split. At least {2 * least} are needed.")
    test = test or max(least, items - train if train else round(limits.TEST_SHARE * items))
    train = train or max(least, items - test)
    if train + test > items:
        raise InputError(
            f"{items:,} {unit} cannot give {train:,} to train on and {test:,} to test on. "
            "Lower --train-size or --test-size."
        )
    return train, test


def _check_classes(label: Variable) -> None:
    classes = len(label.values)
    if classes < 2:
        raise InputError(
            f"the label {label.name!r} is always {label.text(0)!r}. Two classes are needed."
        )
    if classes > min(limits.MAX_CLASSES, label.filled / 2):
        raise InputError(
            f"the label {label.name!r} has {classes:,} different values in {label.filled:,} rows, "
            f"like a measurement or an id. Give --label a column of 2 to "
            f"{limits.MAX_CLASSES} classes."
        )
    spellings: dict[str, str] = {}
    for value in map(label.text, range(classes)):
        if (other := spellings.setdefault(value.casefold(), value)) != value:
            raise InputError(
                f"the label {label.name!r} has both {other!r} and {value!r}. "
                "Spell one class one way, or give two classes different names."
            )
    if label.counts.min() == 1:
        lone = int(label.counts.argmin())
        raise InputError(
            f"only data row {(label.codes == lone).argmax() + 1:,} has the class "
            f"{label.text(lone)!r} in {label.name!r}, so no split can both learn and test it. "
            "Correct the cell, or remove the row."
        )


def _is_feature(column: Variable, named: bool, has_items: bool, notes: list[str]) -> bool:
    """Whether to learn from a column. Where that is unclear, ask."""
    name, values = column.name, len(column.values)
    many_texts = not column.is_numeric and values > limits.MAX_CATEGORIES
    reason = None
    if values + (column.filled < len(column.codes)) < 2 or values == 0:
        reason = "it never varies"
    elif not named and (column.has_id_name or column.repeats_like_an_id):
        if values < column.filled and not has_items:
            raise InputError(
                f"column {name!r} looks like an id, and its values repeat. Rows of one id on both "
                f"sides of a split would flatter deep trees. Add --item {name} to keep them "
                f"together; if the rows are independent, --ignore {name} or name it in --features."
            )
        reason = "it looks like an id"
    elif not named and column.is_row_number:
        reason = "it numbers the rows"
    elif (stray := column.first_spoilt_number()) is not None:
        raise InputError(
            f"column {name!r} holds numbers, but data row {stray + 1:,} has "
            f"{column.text(column.codes[stray])!r}. Write plain numbers or empty cells, "
            f"or add --ignore {name}."
        )
    elif not named and not column.is_numeric and values > max(0.9 * column.filled, 2):
        reason = "its text differs in nearly every row"
    elif many_texts:
        raise InputError(
            f"column {name!r} has {values:,} different texts, past the limit of "
            f"{limits.MAX_CATEGORIES}. Leave it out with --ignore or --features, or, if it names "
            f"something that several rows describe, add --item {name}."
        )
    if reason:
        notes.append(f"Left out {name!r}: {reason}.")
    return reason is None


def _remarks(columns: Sequence[Variable], label: Variable) -> list[str]:
    classes = ", ".join(f"{label.text(code)}: {rows:,}" for code, rows in enumerate(label.counts))
    remarks = [f"Learning {label.name!r} ({classes}) from {listed([c.name for c in columns])}."]
    if texts := [column.name for column in columns if not column.is_numeric]:
        remarks.append(f"Text became one 0/1 feature per value in {listed(texts)}.")
    if gaps := [column.name for column in columns if column.filled < len(column.codes)]:
        remarks.append(f"The trees learn which way to send the missing values of {listed(gaps)}.")
    for column in columns:
        if column.filled == len(column.codes) and _gives_away(column, label):
            remarks.append(
                f"{column.name!r} alone gives the label in every row. If it is derived from the "
                f"label, add --ignore {column.name}."
            )
    return remarks


def _gives_away(column: Variable, label: Variable) -> bool:
    if len(column.values) > min(limits.MAX_CATEGORIES, label.filled / 4):
        return False
    known = label.codes >= 0
    pairs = column.codes[known] * len(label.values) + label.codes[known]
    return len(np.unique(pairs)) == len(np.unique(column.codes[known]))
