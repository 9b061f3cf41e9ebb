"""Paths, or a table in memory, become a `Study` here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, takewhile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from boot.design.study import Group, Roles, Study
from boot.tables.cells import keys
from boot.tables.cells.words import quoted
from boot.tables.files.finding import STANDARD_INPUT, as_paths, find_files
from boot.tables.files.paths import run_number
from boot.tables.formats.opening import Cache, Found, refuse_copied_files
from boot.tables.formats.source import Source, size_of
from boot.tables.logs.following import Followed, follow_logs
from boot.tables.look_ahead import with_later_questions
from boot.tables.needs import Needs, implied_options, needs_of, reshaping_inputs
from boot.tables.roles.assign import assign_roles
from boot.tables.roles.assignment import FILE_NAME, Assignment
from boot.tables.roles.classes import Classes, find_classes
from boot.tables.roles.headers import Headers
from boot.tables.roles.survey import Survey, count_folds, settle_roles
from boot.tables.rows.arranging import refuse_too_many_groups
from boot.tables.rows.checking import check_rows
from boot.tables.rows.groups import GroupCutter
from boot.tables.rows.join import choose_label_keys, find_label
from boot.tables.rows.loading import Part, drop_blank_rows, load_part
from boot.tables.rows.missing import MissingCounts
from boot.tables.rows.rows import Rows, path_ids
from boot.tables.rows.stacking import is_in_every_path
from boot.tables.sources import explained_by, open_tables
from boot_config.errors import InputError
from boot_config.questions import OpenQuestions
from boot_config.tables import TableSettings

# A study up to these sizes is read again, to find the questions that answers would raise.
_QUICK_ROWS, _QUICK_FILES, _QUICK_BYTES = 500_000, 500, 30 * 10**6


def read_study(
    data: Any, settings: TableSettings, *, lazy: bool = False, cache: Cache | None = None
) -> Study:
    """Read files, folders, or a table in memory. None is the default folder.

    With `lazy`, a study whose paths divide it by group is read one part at a time, as its groups
    are iterated. The groups are the same, but a fault in a late part is raised only then.
    Calls that share a `cache`, at first an empty dict, parse each file once.
    Raises `OpenQuestions` with all that the options and the data leave open.
    """
    try:
        return _read_study(data, settings, lazy, cache)
    except OpenQuestions as error:
        if not _is_quick_to_read(data):
            raise
        shared: Cache = {}
        again = partial(_read_study, data, lazy=False, cache=shared)
        raise with_later_questions(error, settings, again) from None


def _is_quick_to_read(data: Any) -> bool:
    if isinstance(data, Mapping):
        return all(len(cells) <= _QUICK_ROWS for cells in data.values() if isinstance(cells, Sized))
    if not (data is None or isinstance(data, str | PathLike | list | tuple)):
        return isinstance(data, Sized) and len(data) <= _QUICK_ROWS
    piped = [path for path in as_paths(data) if path is STANDARD_INPUT]
    files = [*find_files(data), *piped]
    return len(files) <= _QUICK_FILES and sum(map(size_of, files)) <= _QUICK_BYTES


def _read_study(data: Any, settings: TableSettings, lazy: bool, cache: Cache | None) -> Study:
    found, paths, labels = open_tables(data, settings, needs_of(settings), lazy, cache)
    with explained_by(found.notes):
        return _study_of(found, paths, labels, settings, lazy)


def _study_of(
    found: Found, paths: list[Path], labels: Source | None, settings: TableSettings, lazy: bool
) -> Study:
    needs = needs_of(settings)
    sources: Sequence[Source] = list(found.tables)
    given = settings
    if implied := implied_options(settings, sources):
        settings = settings.model_copy(update=implied)
        needs = needs_of(settings)
    if labels and needs.target != "none":
        labels, label = find_label(labels, sources, settings.label)
        settings = settings.model_copy(update={"label": label})
    roots = {source: file.root for source, file in found.tables.items()}
    root_paths = {source: paths[root] if paths else Path() for source, root in roots.items()}
    roles = assign_roles(Headers(sources, labels), root_paths, settings, needs)
    if labels:
        choose_label_keys(roles, labels)
    logs = Followed()
    if sources[0].log:
        logs = follow_logs(sources, roles, given, lambda tables: _select_files(tables, roles))
        roots = {table: roots[source] for table, source in logs.tables.items()}
    sources = list(logs.tables) or _select_files(sources, roles)
    implied |= logs.implied
    parts = _partition(sources, roles) if lazy else [sources]
    # A study of one part is loaded once, and stays in memory.
    in_memory = [load_part(sources, roles)] if len(parts) == 1 else []

    def load() -> Iterable[Part]:
        return in_memory or (load_part(part, roles) for part in parts)

    survey = Survey(load, roles)
    settle_roles(survey, roles, roots)
    _refuse_copies(sources, roles)
    classes = _classes_or_questions(survey, roles)
    folds = count_folds(next(survey.rows()), roles, roles.fold) if roles.fold else None
    notes = [*found.notes, *logs.notes, *survey.notes, *survey.notes_on_groups(roles)]
    notes += survey.notes_on_pairing(roles)
    by_part = _GroupsByPart(load, roles, classes, notes)
    # Building the groups raises any open questions, with those that the rows add to them.
    groups = list(by_part) if in_memory or roles.questions else by_part
    assert classes is not None
    return Study(
        replace(_shown_roles(roles, classes), agrees_with=logs.agrees_with),
        groups,
        roles.spelling,
        tuple(found.files),
        notes,
        {name: value for name, value in implied.items() if name not in TableSettings.model_fields},
        tuple(roles.scores),
        folds or implied.get("folds"),
    )


def read_table(data: Any, encoding: str | None = None) -> tuple[Rows, list[str]]:
    """Return the rows of one file or table in memory, except empty ones, and its named columns."""
    found, paths, _ = open_tables(data, TableSettings(encoding=encoding), Needs())
    if any(path.is_dir() for path in paths) or len(found.tables) > 1:
        raise InputError(f"{paths[0]} is a folder, or one of several paths. Name one file.")
    (source,) = found.tables
    names = [name for name in source.columns if name]
    rows = Rows.read([source], names)
    drop_blank_rows(rows, names, ())
    return rows, names


def _select_files(sources: Sequence[Source], roles: Assignment) -> Sequence[Source]:
    """Settle the conditions of --where that paths answer, so that other files are never read."""
    is_kept, case_sensitive = np.ones(len(sources), bool), roles.settings.case_sensitive
    for (column, keeps), wanted in list(roles.where.items()):
        if is_in_every_path(sources, column):
            ids = path_ids(sources, column)
            if column in roles.from_names:
                by_number = {run_number(name): name for name in ids.names}
                wanted = [by_number.get(name, name) for name in wanted]
            ids.refuse_absent("--where", column, wanted, case_sensitive)
            is_kept &= ids.rows_named(wanted, case_sensitive) == keeps
            del roles.where[column, keeps]
    if not is_kept.any():
        raise InputError("No file meets all the conditions of --where. Loosen one.")
    return list(compress(sources, is_kept))


def _partition(sources: Sequence[Source], roles: Assignment) -> list[Sequence[Source]]:
    """Divide the files by the leading group columns that their paths give.

    Only leading ones keep the groups in the study's order, and control rows cross their column.
    """
    names = takewhile(
        lambda name: name not in roles.control and is_in_every_path(sources, name), roles.groups
    )
    columns = [path_ids(sources, name) for name in names]
    key, _ = keys.combine([(ids.natural_codes(), ids.count) for ids in columns], len(sources))
    parts: dict[int, list[Source]] = {}
    for part, source in zip(key.tolist(), sources, strict=True):
        parts.setdefault(part, []).append(source)
    return [parts[part] for part in sorted(parts)]


def _refuse_copies(sources: Sequence[Source], roles: Assignment) -> None:
    # With an item, repeated keys show a copy, unless its name is taken for a task's.
    is_unkeyed = not roles.item or roles.file in roles.from_names - roles.headers.taken.keys()
    if len(sources) > 1 and is_unkeyed and not roles.settings.keep_repeats:
        refuse_copied_files(sources, roles.file if roles.file not in roles.run else "")


def _classes_or_questions(survey: Survey, roles: Assignment) -> Classes | None:
    """The classes, or else None after noting what has to be asked first."""
    try:
        if not roles.asks("label", "multilabel", "explode"):
            return find_classes(survey, roles)
    except OpenQuestions as error:
        roles.questions += error.questions
    except InputError:
        if not roles.questions:
            raise
    return None


def _shown_roles(roles: Assignment, classes: Classes) -> Roles:
    def shown(column: str) -> str:
        return FILE_NAME if column == "run" and column in roles.from_names else column

    # Any other column is still tested for dependence, so it stays listed.
    inputs = reshaping_inputs(roles.settings)
    in_formulas = {name for name in inputs if roles.headers.contents(name) == "numbers"}
    return Roles(
        scores=tuple(roles.models or roles.scores),
        run=",".join(map(shown, roles.run)) or None,
        item=",".join(roles.item) or None,
        label=roles.label,
        positive=classes.names[1] if classes.has_positive else None,
        weight=roles.weight,
        groups=tuple(roles.shown_groups),
        repeats_over=tuple(roles.repeats),
        model_column=roles.model,
        fold=roles.fold and shown(roles.fold),
        macro=roles.macro,
        flipped=tuple(roles.flipped),
        cluster_by=tuple(roles.clusters),
        time=roles.time,
        inputs={
            role: tuple(names[:1] if len(set(names)) == 1 else names)
            for role, names in roles.inputs.items()
        },
        unused=(
            *(name for name in roles.unused if name not in in_formulas),
            *roles.settings.ignore,
        ),
    )


@dataclass(frozen=True)
class _GroupsByPart:
    """Each iteration loads the parts one at a time, and adds to the notes after the last."""

    load: Callable[[], Iterable[Part]]
    roles: Assignment
    classes: Classes | None
    notes: list[str]

    def __iter__(self) -> Iterator[Group]:
        roles, classes = self.roles, self.classes
        counts, groups = MissingCounts(), 0
        # The least and the greatest value of each score in each part.
        extremes: dict[str, set[float]] = defaultdict(set)
        for rows in (part.rows for part in self.load()):
            if roles.model and not set(rows.ids(roles.model).names) <= set(roles.models):
                rows.keep(rows.ids(roles.model).rows_named(roles.models, case_sensitive=True))
            if not len(rows):
                continue
            is_repeated = check_rows(rows, roles, classes, counts)
            assert classes is not None
            cutter = GroupCutter(rows, roles, classes, is_repeated)
            for sign in (1, -1):
                for name, value in cutter.least_by_score(sign=sign).items():
                    extremes[name].add(value)
            refuse_too_many_groups(groups := groups + cutter.count, roles)
            yield from cutter.groups()
            rows.arrays.clear()
            del cutter
            rows.forget_all_but(())
        notes = counts.notes(roles)
        for name, (value, *others) in extremes.items():
            if not others and counts.rows[name] > 1 and classes:
                shown = quoted(classes.names[int(value)]) if roles.predicted else f"{value + 0:g}"
                notes.append(f"The score {quoted(name)} is {shown} in every row.")
        known = set(self.notes)
        self.notes.extend(note for note in notes if note not in known)
