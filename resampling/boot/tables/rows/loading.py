"""A part of a study is loaded here: its columns are read, its rows chosen and its labels joined."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from boot.arrays import Flags
from boot.tables.cells.ids import Ids
from boot.tables.cells.keys import first_rows
from boot.tables.cells.numbers import is_blank
from boot.tables.cells.words import listed_files, quoted
from boot.tables.formats.source import Source
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.headers import NUMERIC
from boot.tables.roles.pooling import watched_columns
from boot.tables.rows.conditions import rows_meeting
from boot.tables.rows.join import join_labels
from boot.tables.rows.rows import POSITION, Rows
from boot.tables.rows.summary_rows import columns_that_name_rows, drop_summary_rows
from boot.tables.vocabulary import kind_of
from boot_config.columns import LAST
from boot_config.errors import InputError
from boot_config.questions import Answer, Question


@dataclass
class Part:
    """The rows of some tables, and what was found out while they were loaded."""

    rows: Rows
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # The values of each column of --where, before any row was left out.
    offered: dict[str, Ids] = field(default_factory=dict)
    # With a file of labels: which of its rows some score asked for.
    labels_used: list[Flags] = field(default_factory=list)


def load_part(sources: Sequence[Source], roles: Assignment) -> Part:
    headers = roles.headers
    texts, numbers = _columns_to_read(roles)
    stored = [name for name in (*texts, *numbers) if name not in headers.in_labels]
    part = Part(rows := Rows.read(sources, stored, set(numbers) - set(texts)))
    if without_rows := np.flatnonzero(np.diff(rows.starts) == 0).tolist():
        names = sorted(sources[table].name for table in without_rows)
        part.notes.append(f"No rows in {listed_files(names)}.")
    # Where a table has only scores, a row without any is a missing value and not a spacer.
    if not set(filter(None, headers.in_scores)) <= {*roles.scores, *headers.in_paths}:
        drop_blank_rows(rows, rows.stored, filter(headers.is_everywhere, headers.in_scores))
    _apply_conditions(part, roles, headers.in_scores)
    notes, part.questions = drop_summary_rows(rows, roles)
    part.notes += notes
    if headers.labels and len(rows):
        wanted = [name for name in (*texts, *numbers) if name in headers.in_labels]
        labels = Rows.read([headers.labels], [*roles.label_keys.values(), *wanted])
        drop_blank_rows(labels, labels.stored, filter(headers.is_everywhere, headers.in_labels))
        part.labels_used.append(join_labels(rows, labels, roles))
        _apply_conditions(part, roles, headers.in_labels)
    if len(rows):
        _drop_rows_without_a_key(part, roles)
    return part


def drop_blank_rows(rows: Rows, read: Iterable[str], every: Iterable[str]) -> None:
    """Drop the rows that are empty in `every` column. Those that are `read` mostly rule it out."""
    blank = rows
    positions = np.arange(len(rows))
    for names in (read, every):
        names = [name for name in names if name and rows.sources[0].constant(name) is None]
        blank.fetch(names)
        for name in names:
            if not (is_empty := is_blank(blank.cells(name))).any():
                return
            positions = positions[is_empty]
            blank = rows.subset(positions)
    if blank is not rows:
        rows.take(np.setdiff1d(np.arange(len(rows)), positions))


def refuse_empty_cells(rows: Rows, columns: Iterable[str]) -> None:
    for name in columns:
        if rows.ids(name).has_empty:
            place = rows.place(int(rows.ids(name).codes.argmin()), name)
            raise InputError(
                f"{place}: the cell is empty. Fill it in, or leave out such rows with --where "
                f"{shlex.quote(f'{name}!=')}."
            )


def _columns_to_read(roles: Assignment) -> tuple[list[str], list[str]]:
    """The columns that are needed as text, and those that are needed as numbers."""
    label = roles.columns_of(roles.label) if roles.label else []
    texts = [*roles.cell, *roles.item, *roles.clusters]
    texts += [*roles.predicted, *roles.inputs.get("event", []), *roles.label_keys]
    texts += [*(column for column, _ in roles.where), *filter(None, [roles.time])]
    texts += [*watched_columns(roles), *columns_that_name_rows(roles)]
    numbers = [name for score in roles.scores for name in roles.columns_of(score)]
    numbers += [*roles.inputs.get("denominator", []), *filter(None, [roles.weight])]
    if roles.has_numeric_label:
        numbers += label
    else:
        texts += label
    return [name for name in texts if name != POSITION], numbers


def _apply_conditions(part: Part, roles: Assignment, columns: Sequence[str]) -> None:
    """Keep the rows that meet the conditions of --where on these columns."""
    rows, is_kept = part.rows, None
    epochs = []
    for (column, keeps), wanted in roles.where.items():
        if column not in columns:
            continue
        is_one_number = keeps and len(wanted) == 1 and roles.headers.contents(column) in NUMERIC
        if is_one_number and (wanted == [LAST] or kind_of(column) == "epoch"):
            epochs.append(column)
        if not (is_one_number and wanted == [LAST]):
            part.offered[column] = rows.ids(column)
            is_met = rows_meeting(rows, column, "" if keeps else "!", wanted, roles.settings)
            is_kept = is_met if is_kept is None else is_kept & is_met
    if is_kept is not None:
        # A run that stopped early has no row for a late epoch, and must not vanish unnoticed.
        if epochs and roles.from_names:
            tables = rows.tables()
            if names := [rows.sources[t].name for t in np.setdiff1d(tables, tables[is_kept])]:
                part.notes.append(f"--where leaves no row of {listed_files(names)}.")
        rows.keep(is_kept)
    for column, operator, values in roles.row_tests:
        if len(rows) and (column in columns or (column == POSITION and rows.joined is None)):
            rows.keep(rows_meeting(rows, column, operator, values, roles.settings))
    for column in epochs:
        if len(rows):
            _keep_last(rows, roles, column)


def _keep_last(rows: Rows, roles: Assignment, column: str) -> None:
    """Keep each training curve's last step that has a score."""
    headers = roles.headers
    curves = [*roles.apart, *roles.run, *sorted(roles.from_names)]
    curves += headers.of_kind("model", "task", "fold", "run")
    curve = rows.numbered([name for name in curves if name not in (column, *headers.in_labels)])
    scores = [name for score in roles.scores for name in roles.columns_of(score)]
    is_unscored = np.full(len(rows), bool(scores))
    for name in scores:
        is_unscored &= is_blank(rows.cells(name))
    steps = rows.numbers(column)
    latest = np.full(curve.max() + 1, np.nan)
    np.fmax.at(latest, curve[~is_unscored], steps[~is_unscored])
    is_kept = steps == latest[curve]
    # Loggers give a step's other metrics rows of their own. Among items, a gap is a missing score.
    if not roles.item:
        has_one_score = np.bincount(curve, is_kept & ~is_unscored) == 1
        is_kept &= ~(is_unscored & has_one_score[curve])
    # A curve without any score keeps a row, so that it is asked about.
    is_kept[first_rows(curve)[np.isnan(latest)]] = True
    rows.keep(is_kept)


def _drop_rows_without_a_key(part: Part, roles: Assignment) -> None:
    rows = part.rows
    # Without --drop-missing, an empty id is refused later.
    id_columns = [*roles.run, *roles.item[:1]] if roles.settings.drop_missing else []
    for name in (*roles.shown_groups, *id_columns):
        ids = rows.ids(name)
        if not ids.has_empty or "" in roles.control.get(name, ()):
            continue
        count = np.count_nonzero(ids.codes == 0)
        if count == len(rows) and len(rows.sources) >= len(roles.headers.sources):
            raise InputError(
                f"{roles.headers.table}: the column {quoted(name)} is empty in every row, so it "
                "makes no groups or ids. Fill it in, or name another column."
            )
        if roles.settings.drop_missing:
            part.notes.append(f"Rows left out for an empty cell in {quoted(name)}: {count:,}.")
        else:
            text = (
                f"{rows.place(int(ids.codes.argmin()), name)}: the cell is empty, so the row is in "
                f"no group. Rows like it: {count:,} of {len(rows):,}. Are they to be left out?"
            )
            yes = Answer({"drop_missing": True}, "yes")
            part.questions.append(Question("drop_missing", text, (), [yes]))
        rows.keep(ids.codes > 0)
