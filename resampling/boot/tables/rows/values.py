"""The cells of scores, labels, weights, times and further inputs become checked arrays here."""

import numpy as np

from boot.arrays import Codes, Flags, Floats
from boot.tables.cells.numbers import CellError
from boot.tables.cells.times import DateOrderError, time_ranks
from boot.tables.cells.words import quoted
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.classes import Classes, score_values
from boot.tables.rows.rows import FLOAT_BYTES, IS_POSITIVE, TARGET, TIME, Rows
from boot_config.errors import InputError
from boot_config.questions import Answer, OpenQuestions, Question


def convert_scores(rows: Rows, roles: Assignment, classes: Classes) -> None:
    """Make predicted classes their numbers, and put the scores of classes in their order."""
    if roles.flipped and (classes.places or roles.predicted):
        raise InputError("--flip negates plain scores, not classes or their scores. Drop it.")
    for name in roles.scores:
        if name in roles.predicted:
            numbers = [classes.numbers.get(text, np.nan) for text in rows.ids(name).names]
            rows.arrays[name] = np.array(numbers, np.float64)[rows.ids(name).codes]
            continue
        values = score_values(rows, roles, name)
        if (sizes := rows.float_bytes(roles.columns_of(name)[0])) is not None:
            rows.arrays[FLOAT_BYTES + name] = sizes
        if roles.needs.counts:
            values = values.reshape(len(rows), -1)
        elif name in classes.places or values.ndim > 1:
            values = _in_order_of_classes(rows, roles, name, classes)
        if values.ndim > 1 and np.isnan(values.min()):
            values = np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values)
        rows.arrays[name] = values


def convert_label(rows: Rows, roles: Assignment, label: str, classes: Classes) -> None:
    """Store whether each row is positive, and its class or true value where a metric needs it."""
    if roles.settings.multilabel:
        values = _in_order_of_classes(rows, roles, label, classes)
        is_bad = np.asarray(~np.isin(values, (0, 1)).all(axis=1))
        _refuse(rows, label, is_bad, "a label is neither 0 nor 1")
        rows.arrays[TARGET] = values.astype(np.int32)
        del rows.arrays[label]
    elif classes.names:
        ids = rows.ids(label)
        numbers = np.array([classes.numbers[name] for name in ids.names], np.int32)
        if classes.has_positive:
            rows.arrays[IS_POSITIVE] = (numbers == 1).take(ids.codes)
        if roles.needs.target != "binary" or classes.places or roles.predicted:
            rows.arrays[TARGET] = numbers.take(ids.codes)
    else:
        values = rows.arrays[TARGET] = _plain_numbers(rows, label)
        _refuse(rows, label, ~np.isfinite(values), "the true value is missing or infinite")


def convert_inputs(rows: Rows, roles: Assignment, classes: Classes) -> None:
    """Store the weights, and the further columns that a metric reads."""
    if roles.weight:
        weights = rows.arrays[roles.weight] = _plain_numbers(rows, roles.weight)
        is_bad = ~((weights >= 0) & (weights < np.inf))
        cause = "weights must be present, finite and not negative"
        _refuse(rows, roles.weight, is_bad, cause, "Correct it, or add --no-weight.")
    for name in set(roles.inputs.get("denominator", [])):
        rows.arrays[name] = _plain_numbers(rows, name)
    for name in set(roles.inputs.get("event", [])):
        is_observed = rows.ids(name).rows_named(classes.observed_events, case_sensitive=True)
        rows.arrays[name] = is_observed.astype(np.float64)


def refuse_missing_denominators(rows: Rows, roles: Assignment) -> None:
    """A denominator may be missing only where its score is."""
    for score, name in zip(roles.scores, roles.inputs.get("denominator", []), strict=False):
        is_bad = ~np.isfinite(rows.arrays[name]) & ~np.isnan(rows.arrays[score])
        cause = "the denominator is missing or infinite, here or for a model that lacks this row"
        _refuse(
            rows, name, is_bad, cause, "Fill it in, or use --drop-missing on rows without a score."
        )


def convert_time(rows: Rows, roles: Assignment, column: str) -> None:
    """Store the rank of each row's time, or ask where the cells do not settle it."""
    no_time = Answer({"no_time": True}, "the order in time does not matter")
    answers = [] if roles.settings.time else [no_time]
    try:
        ranks = rows.arrays[TIME] = ranks_of(rows, roles, column)
        if ranks.min() < 0:
            raise CellError(int(ranks.argmin()), "the cell is empty.")
    except DateOrderError as error:
        text = f"{rows.place(error.row, column)}: {error} Which comes first?"
        roles.ask("date_order", text, *answers, candidates=("day-first", "month-first"))
    except CellError as error:
        text = f"{rows.place(error.row, column)}: {error} Each row needs a time to be put in order."
        if roles.settings.time:
            raise InputError(f"{text} Write a number, or a date such as 2024-01-31.") from None
        roles.ask("no_time", f"{text} Correct the cell, or does the order not matter?", no_time)


def ranks_of(rows: Rows, roles: Assignment, column: str) -> Codes:
    """The rank of each row's number or time, from 0 without gaps. An empty cell gets -1."""
    if roles.headers.contents(column) not in ("whole numbers", "numbers"):
        return time_ranks(rows.cells(column), roles.settings.date_order)
    values = rows.numbers(column)
    ranks = np.unique(values, return_inverse=True)[1]
    return np.where(np.isnan(values), -1, ranks).astype(np.int32)


def fill_value(roles: Assignment, classes: Classes) -> float | None:
    """What --fill-missing makes a missing score. For predictions, it is the number of a class."""
    if (fill := roles.settings.fill_missing) is None:
        return None
    return classes.numbers[fill] if roles.predicted else fill_number(fill)


def fill_number(fill: str) -> float:
    try:
        number = float(fill)
    except ValueError:
        number = np.nan
    if np.isnan(number):
        raise InputError(f"--fill-missing {quoted(fill)}: give a number, such as 0.")
    return number


def _plain_numbers(rows: Rows, column: str) -> Floats:
    values = rows.numbers(column)
    if values.ndim > 1:
        raise _unfit_lists(rows, column)
    return values


def _in_order_of_classes(rows: Rows, roles: Assignment, name: str, classes: Classes) -> Floats:
    values, places = score_values(rows, roles, name), list(classes.places.get(name, ()))
    width = len(roles.patterns.get(name, places))
    if not places and roles.headers.sources[0].holds_arrays:
        text = f"{quoted(name)} has several values for each item. What do its columns stand for?"
        runs = Answer({"array_columns": "runs"}, "the array is items × runs")
        raise OpenQuestions(roles.headers.table, [Question("array_columns", text, (), [runs])])
    if not places or values.shape[1:] != (width,):
        raise _unfit_lists(rows, name)
    return values if places == list(range(width)) else values.take(places, axis=1)


def _unfit_lists(rows: Rows, column: str) -> InputError:
    return InputError(
        f"{rows.place(0, column)}: only a metric of classes reads lists, as a score for each "
        "class, and they must be alike in all files. Store one number in each cell, or make a row "
        f"of each entry with --explode {column}."
    )


def _refuse(
    rows: Rows, column: str, is_bad: Flags, cause: str, remedy: str = "Correct or remove the row."
) -> None:
    if is_bad.any():
        raise InputError(f"{rows.place(int(is_bad.argmax()), column)}: {cause}. {remedy}")
