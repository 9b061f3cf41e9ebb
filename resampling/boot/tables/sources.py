"""Paths, or a table in memory, are opened here, and shaped as the options ask."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from boot.tables.cells.words import caseless
from boot.tables.files.finding import STANDARD_INPUT, Candidate, as_paths, find_files
from boot.tables.files.paths import add_path_columns
from boot.tables.formats import sklearn_results
from boot.tables.formats.arrays import open_mapping
from boot.tables.formats.arrow_tables import open_frame
from boot.tables.formats.opening import (
    Cache,
    Found,
    leave_out_side_tables,
    open_file,
    open_files,
    open_once,
)
from boot.tables.formats.source import Hints, Source
from boot.tables.logs.following import prepare_logs
from boot.tables.needs import Needs, named_columns
from boot.tables.reshaping import reshape, with_aliases, without_ignored
from boot_config import columns
from boot_config.errors import InputError
from boot_config.questions import OpenQuestions
from boot_config.tables import TableSettings


def open_tables(
    data: Any, settings: TableSettings, needs: Needs, lazy: bool = False, cache: Cache | None = None
) -> tuple[Found, list[Path], Source | None]:
    """Return the score tables, the paths that led to them, and the table of --labels."""
    compared = () if settings.model_column else needs.scores
    expected = (
        *columns.KNOWN,
        *named_columns(settings),
        *settings.filtered_columns,
        *(name for names in settings.alias.values() for name in names),
        *settings.explode,
        *settings.extract,
        *compared,
        *sklearn_results.KEYS,
    )
    hints = Hints(
        settings.encoding,
        frozenset(map(caseless, expected)),
        frozenset(map(caseless, settings.score)),
        keep=not lazy,
        columns=tuple(settings.columns),
        records=settings.records,
        array_columns=settings.array_columns
        or ("classes" if needs.counts or settings.multilabel else None),
        label=settings.label and caseless(settings.label),
        melts=bool(settings.melt),
        has_whole_lines=len(settings.columns) == 1 and settings.columns[0] in settings.extract,
    )
    paths: list[Path] = []
    data = sklearn_results.frame_of_results(data)
    if source := open_mapping(data, hints) if isinstance(data, Mapping) else open_frame(data):
        if settings.name_pattern:
            raise InputError("--name-pattern takes columns from file names, and this is no file.")
        source = sklearn_results.as_score_table(source, hints)
        found = Found(
            {source: Candidate(Path(), 0, 0, True)}, [f"{note}." for note in source.notes]
        )
    else:
        found = open_files(paths := as_paths(data), hints, cache)
    labels = _open_labels(settings, found, hints) if settings.label_file else None
    if settings.alias:
        found.tables = {with_aliases(s, settings.alias): file for s, file in found.tables.items()}
        labels = labels and with_aliases(labels, settings.alias)
    if paths:
        scores = (*settings.score, *needs.scores, *columns.SCORES, columns.LONE_SCORE)
        label_names = {hints.label} if hints.label else set(columns.LABEL)
        leave_out_side_tables(found, set(map(caseless, scores)), label_names)
        add_path_columns(found.tables, settings.name_pattern)
        prepared = prepare_logs(list(found.tables), settings)
        found.tables = dict(zip(prepared, found.tables.values(), strict=True))
    sources = list(found.tables)
    if settings.ignore:
        sources = without_ignored([*sources, *filter(None, [labels])], settings.ignore)
        labels = sources.pop() if labels else None
    with explained_by(found.notes):
        reshaped, notes = reshape(sources, settings)
    if labels and needs.judgments:
        # It imports pandas, which most commands need not wait for.
        from boot.tables.judgments import with_judgments

        reshaped, more_notes = with_judgments(reshaped, labels, settings)
        labels, notes = None, [*notes, *more_notes]
    found.tables = dict(zip(reshaped, found.tables.values(), strict=True))
    found.notes += notes
    return found, paths, labels


def _open_labels(settings: TableSettings, found: Found, hints: Hints) -> Source:
    (path,) = as_paths(settings.label_file)
    if path is not STANDARD_INPUT:
        if find_files(path) != [path]:
            raise InputError(f"--labels: {path} is a folder. Name one file.")
        if not any(map(path.samefile, found.files)):
            found.files.append(path)
        # It may well lie in the folder of the scores.
        found.tables = {
            source: file
            for source, file in found.tables.items()
            if not (source.path and source.path.samefile(path))
        }
        if not found.tables:
            raise InputError(
                f"--labels: {path} is the only table. Name its label column with --label."
            )
    # Every part of a study reads the labels, so their cells are kept.
    hints = replace(hints, records=None, keep=True, has_whole_lines=False)
    own = replace(hints, columns=tuple(settings.label_columns), columns_option="label_columns")
    if own.columns or not hints.columns:
        return open_once(path, own, {})
    question = None
    try:
        source = open_file(path, own)
        if not hints.expected.isdisjoint(map(caseless, source.columns)):
            return source
    except InputError as error:
        question = error if isinstance(error, OpenQuestions) else None
    try:
        # Like the scores it has no header, and the label takes the score's place.
        return open_once(path, replace(hints, columns=(*hints.columns[:-1], "label")), {})
    except InputError as error:
        raise question or error from None


@contextmanager
def explained_by(notes: Sequence[str]) -> Iterator[None]:
    """Add to a refusal what was passed over, since that is often its cause."""
    try:
        yield
    except InputError as error:
        passed = [f"Note: {note}" for note in notes if note.startswith(("Passed over", "No score"))]
        if passed and not isinstance(error, OpenQuestions):
            error.args = ("\n".join([str(error), *passed]),)
        raise
