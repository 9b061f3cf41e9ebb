"""The epochs of a question become one row here, as in Inspect, so each question counts equally."""

from dataclasses import replace
from functools import partial

import numpy as np

from boot.tables.cells.keys import first_rows
from boot.tables.cells.words import quoted
from boot.tables.formats.source import Source, column_of, with_columns, with_rows
from boot.tables.logs.declarations import Log
from boot.tables.rows.rows import Rows
from boot.tables.rows.values import fill_number
from boot_config.errors import InputError
from boot_config.tables import TableSettings

EPOCH = "epoch"


def reduce_epochs(source: Source, log: Log, settings: TableSettings) -> Source:
    """A question that lacks an epoch's score is missing, unless an option says what to do."""
    rows = Rows.read([source], [log.id_column])
    ids = rows.ids(log.id_column)
    if ids.count == len(rows) and not log.reduced:
        return with_columns(source, {}, without=[EPOCH])
    # A model may fail on its worst epochs, so a gate does not pass over them.
    skips_gaps = settings.drop_missing and not getattr(settings, "require", None)
    is_lacking = np.isnan(rows.numbers("score"))

    def reduce(column: str) -> object:
        values = rows.numbers(column)
        is_gap = np.isnan(values)
        has_gap = np.bincount(ids.codes, is_gap) > 0
        if column in log.reduced:
            if settings.fill_missing and has_gap.any():
                raise InputError(
                    f"{rows.place(int(is_gap.argmax()))}: --fill-missing cannot stand in for an "
                    f"epoch under the reducer {quoted(log.reducer)}. Use --drop-missing instead."
                )
            # The tool's own outcome includes any epoch that was invalidated later.
            is_kept = ~has_gap | (skips_gaps and not log.departure)
            outcomes = map(log.reduced[column].get, ids.names)
            return column_of(
                [v if kept else None for v, kept in zip(outcomes, is_kept, strict=True)]
            )
        if settings.fill_missing:
            values = np.where(is_gap, fill_number(settings.fill_missing), values)
        counts = np.bincount(ids.codes, ~is_gap if skips_gaps else None)
        sums = np.bincount(ids.codes, np.where(is_gap & skips_gaps, 0, values))
        return column_of(sums / np.where(counts > 0, counts, np.nan))

    # A message about a missing score is to name the epoch that lacks it.
    order = np.argsort(~is_lacking, kind="stable")
    reduced = with_columns(
        with_rows(source, order[first_rows(ids.codes[order])]),
        {name: partial(reduce, name) for name in ("score", *log.metrics)},
        without=[EPOCH],
    )
    how = log.reducer if log.reduced else "mean"
    notes = [*source.notes, f"A question's score is the {quoted(how)} of its epochs"]
    if is_lacking.any() and skips_gaps:
        notes.append(f"Left out {is_lacking.sum():,} of {len(rows):,} epochs, which have no score")
    elif is_lacking.any():
        log = replace(log, departure=log.departure or "it passes over epochs that have no score")
    return replace(reduced, notes=notes, log=log)
