"""What only the rows can show is settled here, over the whole study, before any group is built.

That is whether there are several models and which, whether an id is the item, which column is the
time, and how many folds there are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from boot.arrays import Integers
from boot.tables.cells.ids import Ids, concatenated
from boot.tables.cells.keys import first_rows
from boot.tables.cells.times import holds_times
from boot.tables.cells.words import ColumnNames, caseless, listed, natural_key, quoted
from boot.tables.formats.source import Source
from boot.tables.roles.assignment import FILE_PATH, Assignment
from boot.tables.roles.headers import NUMERIC
from boot.tables.roles.pooling import about_datasets, lacks_item
from boot.tables.roles.scores import pair_question
from boot.tables.rows.loading import Part, refuse_empty_cells
from boot.tables.rows.rows import POSITION, Rows
from boot_config import columns
from boot_config.errors import InputError, suggestion
from boot_config.questions import Answer, OpenQuestions, Question

_DATE_NAMES = ("date", "datetime", "timestamp")
_FOLD_NUMBER = re.compile(r"(?i)fold\D?(\d+)")


class Survey:
    """A look at all the parts of a study. `parts` loads them anew, unless there is just one."""

    def __init__(self, parts: Callable[[], Iterable[Part]], roles: Assignment) -> None:
        self._parts = parts
        self.notes: list[str] = []
        filled = [*roles.inputs.get("event", []), *filter(None, (roles.model, roles.macro))]
        if roles.label and not (roles.has_numeric_label or roles.asks("explode")):
            filled.append(roles.label)
        values, offered = defaultdict(list), defaultdict(list)
        labels_used, total = [], 0
        for part in parts():
            self.notes += part.notes
            roles.questions += part.questions
            total += len(part.rows)
            labels_used += part.labels_used
            for name, ids in part.offered.items():
                offered[name].append(ids.values)
            if len(part.rows):
                refuse_empty_cells(part.rows, filled)
                for name in {*filled, *roles.groups, *roles.predicted}:
                    values[name].append(part.rows.ids(name).values)
        for (column, _), wanted in roles.where.items():
            if column in offered:
                ids = _distinct(offered[column])
                ids.refuse_absent("--where", column, wanted, roles.settings.case_sensitive)
        if not total and roles.settings.where:
            raise InputError("No row meets all the conditions of --where. Loosen one.")
        if not total:
            raise InputError(f"{roles.headers.table} has a header but no rows. Write it again.")
        # The distinct values of the label, the groups, the models and any predicted classes.
        self.values = {name: _distinct(found) for name, found in values.items()}
        idle_labels = np.count_nonzero(~np.logical_or.reduce(labels_used)) if labels_used else 0
        if roles.headers.labels and idle_labels and not roles.settings.where:
            name = roles.headers.labels.name
            self.notes.append(f"Rows of {name} that have no score: {idle_labels:,}.")

    def notes_on_groups(self, roles: Assignment) -> list[str]:
        """Say how to get one result where a column `dataset` has divided the results unasked."""
        name = roles.unasked_dataset
        return [about_datasets(name)] if name and self.values[name].count > 1 else []

    def notes_on_pairing(self, roles: Assignment) -> list[str]:
        """Say how to pair the values of models that have equally many, and no ids."""
        has_keys = roles.run or roles.clusters or not roles.is_item_open or roles.needs.unpaired
        if has_keys or not (roles.model and roles.needs.compares) or len(roles.headers.sources) < 2:
            return []
        sizes = set(np.bincount(next(self.rows()).ids(roles.model).codes).tolist())
        if len(sizes) > 1 or sizes == {1}:
            return []
        return [
            "The files have equally many rows, which are taken as unrelated runs. If they are the "
            "same items in the same order, add --item row; if the same folds, add --run row "
            "--cross-validation."
        ]

    def rows(self) -> Iterator[Rows]:
        return (part.rows for part in self._parts() if len(part.rows))

    def any(self, test: Callable[[Rows], object]) -> bool:
        return any(map(test, self.rows()))

    def varies(self, column: str, within: Sequence[str] = ()) -> bool:
        return self.any(lambda rows: rows.varies(column, within))

    def repeats(self, key: Sequence[str]) -> bool:
        """Whether some rows agree in all these columns."""
        return self.any(lambda rows: rows.count(key) < len(rows))

    def locate_rarest(self, column: str, names: Sequence[str]) -> str:
        """The first place of the rarest of some values, the likeliest slip, and that value."""
        counts = Counter[str]()
        for ids in (rows.ids(column) for rows in self.rows()):
            counts.update(dict(zip(ids.names, np.bincount(ids.codes).tolist(), strict=True)))
        rarest = min(names, key=counts.__getitem__)
        rows = next(rows for rows in self.rows() if rarest in rows.ids(column).names)
        row = (rows.ids(column).codes == rows.ids(column).names.index(rarest)).argmax()
        return f"{rows.place(int(row), column)}: {quoted(rarest)}"


def settle_roles(survey: Survey, roles: Assignment, roots: Mapping[Source, int]) -> None:
    """`roots` has the place, among the user's paths, of the one that led to each table."""
    case_sensitive = roles.settings.case_sensitive
    for name in roles.apart:
        if not case_sensitive and (alike := survey.values[name].lookalikes()) is not None:
            twins = np.flatnonzero(alike == np.bincount(alike).argmax())
            names = [survey.values[name].names[code] for code in twins]
            raise lookalike_question(roles.headers.table, survey.locate_rarest(name, names), names)
    for name, wanted in roles.control.items():
        survey.values[name].refuse_absent("--control", name, wanted, case_sensitive)
    if roles.model and not _has_several_models(survey, roles, roles.model):
        roles.model = None
    if roles.model:
        _choose_models(survey, roles, roles.model, roots)
    if roles.is_item_open:
        _settle_item(survey, roles)
    if not (roles.time or roles.settings.no_time):
        _settle_time(survey, roles)
    _settle_fold(survey, roles)
    if roles.settings.flip and not roles.questions:
        _settle_flipped(survey, roles)


def lookalike_question(table: str, place: str, spellings: Sequence[str]) -> OpenQuestions:
    text = (
        f"{place} is one of the spellings {listed(spellings)}. If they mean the same, spell them "
        "alike. Are they different?"
    )
    yes = Answer({"case_sensitive": True}, "yes")
    return OpenQuestions(table, [Question("case_sensitive", text, (), [yes])])


def count_folds(rows: Rows, roles: Assignment, fold: str) -> int | None:
    """How many folds one round of cross-validation has, where the rows show it."""

    def folds_within(columns: Sequence[str]) -> Integers:
        key = [*roles.apart, *columns]
        return np.bincount(rows.numbered(key)[first_rows(rows.numbered([*key, fold]))])

    names = rows.ids(fold).names
    numbers = {match[1] for name in names if (match := _FOLD_NUMBER.search(name))}
    if 1 < len(numbers) < len(names):
        # The values name the round as well, as in Fold1.Rep2.
        return len(numbers)
    rounds = [name for name in (*roles.run, *roles.headers.of_kind("run")) if name != fold]
    if rounds and rows.varies(fold, [*roles.apart, *rounds]):
        counts = folds_within(rounds).astype(float)
    elif roles.item and roles.item != [POSITION]:
        # Each round tests an item once.
        counts = len(names) / folds_within(roles.item)
    else:
        return None
    is_plain = counts[0] > 1 and counts[0] % 1 == 0 and (counts == counts[0]).all()
    return int(counts[0]) if is_plain else None


def _distinct(parts: Sequence[pa.Array]) -> Ids:
    """The values of several parts, each once."""
    ids = concatenated([Ids(np.arange(len(values), dtype=np.int32), values) for values in parts])
    return Ids(np.arange(ids.count, dtype=np.int32), ids.values)


def _has_several_models(survey: Survey, roles: Assignment, model: str) -> bool:
    """Models that nobody asked for count only if some of them have scores for the same thing."""
    is_in_paths = model in roles.headers.in_paths and model != FILE_PATH
    if roles.settings.model_column or roles.needs.compares or is_in_paths:
        return True
    if model == FILE_PATH and roles.stored_run:
        return survey.varies(model, [*roles.groups, *roles.run, *roles.item, *roles.repeats])
    return survey.varies(model, roles.groups)


def _choose_models(
    survey: Survey, roles: Assignment, column: str, roots: Mapping[Source, int]
) -> None:
    needs, values = roles.needs, survey.values[column]
    if values.count > columns.MAX_MODELS:
        raise InputError(
            f"--model-column: {quoted(column)} has {values.count:,} different values, and the "
            f"limit is {columns.MAX_MODELS:,} models. Name the column of the models."
        )
    models = sorted(values.names, key=natural_key)

    are_numbered = column == FILE_PATH and len(models) > 2 and _are_numbered(models)
    if are_numbered and not (roles.run or (roles.has_several_roots and needs.compares)):
        text = f"The files differ only in a number ({listed(models, 4)}). What does it count?"
        runs = Answer({"run": roles.file}, "runs of one model, such as seeds")
        roles.ask("run", text, runs, Answer({"model_column": roles.file}, "models"))

    def named(names: Sequence[str]) -> list[str]:
        is_named = values.values_named(names, roles.settings.case_sensitive)
        return [values.names[code] for code in np.flatnonzero(is_named)]

    roles.spelling = {}
    for name in needs.scores:
        if not (found := named([name])):
            raise InputError(
                f"The column {quoted(column)} has no model {quoted(name)}."
                f"{suggestion(name, models)} The models are {listed(models)}. "
                "Name the two to compare with --pair A:B."
            )
        roles.spelling[name] = found[0]
    if needs.compares and len(models) < 2:
        raise InputError(
            f"There is one model, {quoted(models[0])}, and nothing to compare it with. Name the "
            "tables of another, or the column of models with --model-column."
        )
    if not needs.usual_scores:
        models = list(dict.fromkeys(roles.spelling.values()))
    elif needs.pair and len(usual := named(columns.SCORES)) == 2:
        models = sorted(usual, key=str.casefold)
    elif needs.pair and len(models) > 2:
        roles.questions.append(pair_question(models))
    if (needs.pair or needs.all_pairs) and roles.has_several_roots:
        # A difference is the earlier path minus the later one.
        places: dict[str, int] = {}
        for rows in survey.rows():
            tables = rows.tables()[first_rows(rows.ids(column).codes)]
            for name, table in zip(rows.ids(column).names, tables, strict=True):
                places.setdefault(name, roots[rows.sources[table]])
        models.sort(key=places.__getitem__)
    roles.models = models


def _are_numbered(names: Sequence[str]) -> bool:
    """Whether names are bare numbers, or count up as `subject-01` does and `resnet18` does not."""
    parts = [re.fullmatch(r"(\D*)(\d{1,18})(\D*)", name) for name in names]
    found = [match for match in parts if match]
    if len(found) < len(names) or len(texts := {(match[1], match[3]) for match in found}) > 1:
        return False
    numbers = [int(match[2]) for match in found]
    return texts == {("", "")} or max(numbers) - min(numbers) < 2 * len(numbers)


def _settle_item(survey: Survey, roles: Assignment) -> None:
    """Where rows have to be matched, the one id is the item; or else the time, or a saved index."""
    headers = roles.headers

    def is_an_id(name: str) -> bool:
        """Whether it is in every row, and tells rows apart wherever a run has several."""
        if survey.any(lambda rows: rows.ids(name).has_empty):
            return False
        return survey.varies(name) or not survey.repeats(roles.cell)

    ids = headers.of_kind("id")
    if roles.model and len(ids) == 1 and is_an_id(ids[0]) and survey.varies(ids[0], [roles.model]):
        roles.item = ids
    elif survey.any(lambda rows: lacks_item(rows, roles)):
        # Within one table, an index is only what a filter or a sort has left.
        indexes = headers.of_kind("index") if len(headers.sources) > 1 else []
        times = [roles.time] if roles.time else headers.holding("timestamps")
        found = (
            list(filter(is_an_id, ids))
            or list(filter(is_an_id, times))
            or [name for name in indexes if not headers.counts_rows(name)]
        )
        if len(found) == 1 and _matches_rows(survey, roles, found[0]):
            roles.item = found
    for name in roles.item:
        headers.share("--item", name)


def _matches_rows(survey: Survey, roles: Assignment, column: str) -> bool:
    """Whether a column has each value once in a run, and recurs as an item of this design would."""
    if survey.repeats([*roles.cell, column]):
        return False
    if not roles.run:
        return survey.varies(str(roles.model), [*roles.groups, column])
    recurs = any(survey.varies(name, [*roles.apart, column]) for name in roles.run)
    # An item is in one fold, so a column that recurs in the folds may only count their rows.
    return recurs != any(_names_folds(roles, name) for name in roles.run)


def _settle_time(survey: Survey, roles: Assignment) -> None:
    """A column of timestamps is the time if it is part of the item, or if there is no item."""
    headers = roles.headers
    if roles.item and roles.item != [POSITION]:
        rows = next(survey.rows())
        values = {name: pa.chunked_array([rows.ids(name).values[-20:]]) for name in roles.item}
        names = [name for name in roles.item if holds_times(values[name])]
        numbers = [name for name in roles.item if headers.contents(name) in NUMERIC]
    else:
        names = headers.holding("timestamps")
        numbers = headers.holding(*NUMERIC)
    # Spreadsheets and Unix store dates as numbers, which only their name gives away.
    numeric = [name for name in numbers if caseless(name) in _DATE_NAMES and name not in names]
    # A date that all the rows of a run share says only when it was run.
    within = [*roles.apart, *roles.run, *roles.headers.of_kind("model", "run")]
    names = [name for name in (*names, *numeric) if survey.varies(name, within)]
    if len(names) == 1 and names[0] not in numeric:
        roles.time = roles.headers.share("--time", names[0])
    elif names:
        text = f"There may be times in {listed(names)}. Which column puts the rows in order?"
        none = Answer({"no_time": True}, "the order in time does not matter")
        roles.ask("time", text, none, candidates=names)


def _names_folds(roles: Assignment, column: str) -> bool:
    sources = roles.headers.sources
    if column in roles.from_names:
        return all("fold" in source.constants[column].casefold() for source in sources)
    settings = roles.settings
    patterns = [*settings.melt, *settings.extract.values(), settings.name_pattern or ""]
    # A pattern such as 'fold{run}' says what its field counts.
    after_fold = re.compile(rf"(?i)folds?[\W_]?\{{{re.escape(column)}\}}")
    return roles.headers.kind(column) == "fold" or any(map(after_fold.search, patterns))


def _settle_fold(survey: Survey, roles: Assignment) -> None:
    unused = [name for name in roles.headers.of_kind("fold") if name in roles.unused]
    named = [name for name in (*roles.run, *roles.repeats, *unused) if _names_folds(roles, name)]
    if not named:
        return
    seen: set[str] = set()
    for rows in survey.rows():
        seen.update(rows.ids(named[0]).names[:2])
        if len(seen) > 1:
            roles.fold = named[0]
            return


def _settle_flipped(survey: Survey, roles: Assignment) -> None:
    """--flip may also name scores or models that are not read."""
    scores = roles.models or roles.scores
    others = survey.values[roles.model].names if roles.model else roles.headers.unused
    known, named = ColumnNames(list(dict.fromkeys((*scores, *others)))), set()
    for name in roles.settings.flip:
        if (position := known.position(name)) is None:
            raise InputError(
                f"--flip: there is no score {quoted(name)}.{suggestion(name, known.names)} The "
                f"scores are {listed(scores)}."
            )
        named.add(known.names[position])
    roles.flipped = [name for name in scores if name in named]
