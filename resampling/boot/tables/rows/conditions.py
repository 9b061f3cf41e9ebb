"""The conditions of --where are tested on rows here."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from boot.arrays import Flags
from boot.tables.cells.numbers import CellError
from boot.tables.cells.times import time_ranks
from boot.tables.cells.words import caseless, is_number
from boot.tables.formats.source import Source
from boot.tables.rows.rows import POSITION, Rows
from boot_config import columns
from boot_config.errors import InputError
from boot_config.tables import TableSettings, split_condition

_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


def rows_meeting(
    rows: Rows, column: str, operator: str, values: Sequence[str], settings: TableSettings
) -> Flags:
    """Flag the rows that meet one condition. An empty cell meets no comparison."""
    if operator not in _COMPARISONS:
        is_named = rows.ids(column).rows_named(values, settings.case_sensitive)
        return ~is_named if operator else is_named
    compare, bound = _COMPARISONS[operator], values[-1]
    if is_number(bound) and "," not in bound:
        is_within = compare(rows.numbers(column), float(bound))
        return np.asarray(is_within.reshape(len(rows), -1).all(axis=1))
    ids = rows.ids(column)
    try:
        ranks = time_ranks(pa.chunked_array([[*ids.names, bound]]), settings.date_order)
    except CellError as error:
        raise InputError(
            f"--where {column}{operator}{bound}: {error} Compare numbers with a number, and dates "
            "with a date such as 2024-01-31."
        ) from None
    return np.asarray(compare(ranks[:-1], ranks[-1]) & (ranks[:-1] >= 0))[ids.codes]


def may_be_kept(source: Source, settings: TableSettings, changing: Sequence[str]) -> Flags:
    """Flag the rows that --where may keep, as far as a table shows it before it is reshaped.

    Conditions on the `changing` columns are not tested, since their cells are yet to be made.
    """
    rows = Rows.read([source], [])
    is_kept = np.ones(len(rows), bool)
    untested = set(map(caseless, [*changing, *settings.control]))
    for key, values in settings.where.items():
        column, operator = split_condition(key)
        if caseless(column) in untested or columns.LAST in values:
            continue
        if caseless(column) == columns.ROW and not source.has(column):
            column = POSITION
        # The column may come from the file of labels, or from the names of files.
        with suppress(InputError):
            is_kept &= rows_meeting(rows, column, operator, values, settings)
    return is_kept
