"""Rows such as `mean`, `std` or `total` summarise the other rows, and must not pass for data."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import Flags, Floats
from boot.tables.cells.numbers import as_flags, is_blank, is_text
from boot.tables.cells.words import PADDING, listed
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.headers import DISCRETE
from boot.tables.rows.rows import POSITION, Rows
from boot.tables.vocabulary import SUMMARY_WORDS, kind_of
from boot_config.errors import InputError
from boot_config.questions import Answer, Question
from boot_config.tables import with_commas

# One row's own value is often the least, the middle or the greatest by chance.
_WEAK_EVIDENCE = ("median", "min", "max")
_MOST_UNUSED_SEARCHED = 5
_LONGEST_NAME = 100


def columns_that_name_rows(roles: Assignment) -> list[str]:
    """The columns in which a summary row would have its word."""
    headers = roles.headers
    names = [*roles.run, *roles.item, *filter(None, [roles.macro])]
    if not roles.item:
        # Numbers and dates may end in a word, far below the first rows.
        unused = [*headers.of_kind("id"), *headers.holding("text", "whole numbers", "timestamps")]
        short = [name for name in unused if len(headers.first_cell(name)) < _LONGEST_NAME]
        names += short[:_MOST_UNUSED_SEARCHED]
    elsewhere = (POSITION, *headers.in_labels, *headers.in_paths)
    return [name for name in dict.fromkeys(names) if name not in elsewhere]


def drop_summary_rows(rows: Rows, roles: Assignment) -> tuple[list[str], list[Question]]:
    """Leave out the rows that have the names of summaries.

    Returns notes on those whose values confirm it, and questions about the others.
    """
    if roles.settings.keep_summary_rows:
        return [], []
    headers, notes, questions = roles.headers, [], []
    for column in columns_that_name_rows(roles):
        notes += _drop_nameless_summaries(rows, roles, column)
        # Only the distinct values need to be searched where the column is coded anyway.
        has_role = column in headers.taken
        if not _is_summary_word(rows.ids(column).values if has_role else rows.cells(column)).any():
            continue
        is_summary = _is_summary_word(rows.ids(column).values)[rows.ids(column).codes]
        summaries = rows.subset(np.flatnonzero(is_summary))
        # Columns that are still to get a role may say whose summary a row is.
        discrete = headers.holding(*DISCRETE)
        undecided = [name for name in discrete if kind_of(name) not in (None, "id", "index")]
        keys = [*roles.cell, *roles.item, *undecided]
        keys += sorted(roles.from_names)
        keys = [name for name in keys if name not in (column, POSITION, *headers.in_labels)]
        # A grade such as "average" in a covariate is in many rows that are otherwise alike.
        is_grade = summaries.count([*keys, column]) < len(summaries)
        if is_summary.all() or (is_grade and not (has_role or kind_of(column))):
            continue
        words = summaries.ids(column).names
        found = f"{summaries.place(0, column)}: the rows named {listed(words)}"
        if roles.scores and _are_confirmed(rows, is_summary, column, keys, roles):
            notes.append(f"{found} summarise the other rows, and were left out.")
        elif roles.scores:
            leave_out = Answer({"where": f"{column}!={with_commas(words)}"}, "they are summaries")
            keep = Answer({"keep_summary_rows": True}, "they are data")
            text = f"{found} look like summaries, but their values do not confirm it. Are they?"
            questions.append(Question("where", text, (), [leave_out, keep]))
        rows.keep(~is_summary)
    return notes, questions


def _drop_nameless_summaries(rows: Rows, roles: Assignment, column: str) -> list[str]:
    """Leave out the last rows of tables, if only they have no name and their values confirm it."""
    if not (len(rows) and roles.scores):
        return []
    if column in roles.headers.taken and not rows.ids(column).has_empty:
        return []
    # The rows are still in the order in which they were read.
    ends = rows.starts if rows.origin is None else np.searchsorted(rows.origin, rows.starts)
    last = np.unique(ends[ends > 0]) - 1
    nameless = last[is_blank(rows.subset(last).cells(column))]
    if not len(nameless) or len(nameless) < is_blank(rows.cells(column)).sum():
        return []
    is_summary = np.isin(np.arange(len(rows)), nameless)
    keys = [name for name in (*roles.apart, *sorted(roles.from_names)) if name != column]
    keys = [name for name in keys if name not in roles.headers.in_labels]
    has_no_value = is_blank(rows.subset(nameless).cells(roles.columns_of(roles.scores[0])[0]))
    if has_no_value.any() or not _are_confirmed(rows, is_summary, column, keys, roles):
        return []
    place = rows.place(int(nameless[0]), column)
    rows.keep(~is_summary)
    return [f"{place}: a last row without a name summarises the other rows, and was left out."]


def _is_summary_word(cells: pa.Array | pa.ChunkedArray) -> Flags:
    if pa.types.is_dictionary(cells.type) or pa.types.is_string_view(cells.type):
        cells = cells.cast(pa.large_string())
    if not is_text(cells):
        return np.zeros(len(cells), bool)
    words = pc.ascii_lower(pc.utf8_trim(cells, PADDING + ":."))
    return as_flags(pc.is_in(words, pa.array(list(SUMMARY_WORDS), cells.type)))


def _are_confirmed(
    rows: Rows, is_summary: Flags, column: str, others: Sequence[str], roles: Assignment
) -> bool:
    """Whether each summary's scores are its statistic of the rows that share its other keys."""
    import pandas as pd

    summaries = rows.subset(np.flatnonzero(is_summary))
    ids = summaries.ids(column)
    words = [ids.names[code].strip(PADDING + ":.").lower() or "all" for code in ids.codes]
    if all(SUMMARY_WORDS[word][0] in _WEAK_EVIDENCE for word in words):
        return False
    # A summary of everything leaves its other keys empty, or repeats its word in them.
    keys = [name for name in others if not summaries.ids(name).has_empty]
    keys = [name for name in keys if not _is_summary_word(summaries.ids(name).values).any()]
    peers = rows.numbered(keys)
    for score in (name for pattern in roles.scores for name in roles.columns_of(pattern)):
        try:
            values = rows.numbers(score)
        except InputError:
            return False
        if values.ndim > 1:
            return False
        by_peers = pd.Series(values[~is_summary]).groupby(peers[~is_summary])
        stated, is_confirmed = values[is_summary], np.isnan(values[is_summary])
        for word in set(words):
            for name in SUMMARY_WORDS[word]:
                computed = by_peers.std(ddof=0) if name == "population std" else by_peers.agg(name)
                # One row alone is equal to any average of itself.
                expected = np.asarray(computed[by_peers.size() > 1].reindex(peers[is_summary]))
                is_confirmed |= (np.array(words) == word) & _agree(stated, expected, values)
        if not is_confirmed.all():
            return False
    return True


def _agree(stated: Floats, expected: Floats, column: Floats) -> Flags:
    """Whether they agree up to the rounding of a stated value, or of the whole column."""

    def last_digit(values: Floats) -> Floats:
        # A value with fewer than two decimals may well be exact.
        is_rounded = [np.isclose(values.round(n), values, 1e-7, 0, True) for n in range(2, 8)]
        return np.asarray(10.0 ** (np.sum(is_rounded, axis=0) - 8))

    rounding = np.maximum(last_digit(stated), last_digit(column).min())
    return np.isclose(stated, expected, rtol=1e-5, atol=1.01 * rounding)
