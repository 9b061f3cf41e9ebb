"""What must be settled over the whole study before any group is built.

That is the meaning of the labels, the models, and whether the values that options name exist.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from boot.arrays import Floats
from boot.design.study import Roles
from boot.tables.cells.ids import ids_of, lookalikes
from boot.tables.cells.matching import matching, refuse_absent
from boot.tables.cells.words import listed_files, quoted
from boot.tables.formats.source import Source
from boot.tables.grouping.checks import lookalike_error, refuse_empty_cells
from boot.tables.grouping.model_names import choose_models, flipped_scores
from boot.tables.grouping.rows import Rows
from boot.tables.grouping.targets import Target, find_target
from boot.tables.needs import needs_of
from boot.tables.roles.assignment import Assignment
from boot_config.errors import InputError
from boot_config.tables import TableSettings

RowsByPart = Callable[[], Iterable[Rows]]


@dataclass(frozen=True)
class Survey:
    assignment: Assignment
    # Final: with the positive label, and with models as the scores in the long layout.
    roles: Roles
    spelling: Mapping[str, str]
    target: Target
    # For each --control column, its control values as the tables spell them.
    controls: Mapping[str, Sequence[str]]

    @property
    def value_columns(self) -> tuple[str, ...]:
        return self.assignment.roles.scores


@dataclass
class _Seen:
    # The distinct values of the surveyed columns.
    values: dict[str, pa.Array] = field(default_factory=dict)
    # The scores of the first part, as far as they were loaded.
    scores: dict[str, Floats] = field(default_factory=dict)
    models_meet: bool = False
    # For each model of a pair, the first table that has it.
    tables: dict[str, Source] = field(default_factory=dict)


def surveyed_columns(assignment: Assignment) -> list[str]:
    """Those that are read as text, besides the label."""
    roles = assignment.roles
    single = filter(None, (roles.macro, roles.model_column, roles.fold))
    return [*roles.groups, *single, *assignment.meet_on, *assignment.scores.predicted]


def survey_study(
    parts: RowsByPart,
    assignment: Assignment,
    settings: TableSettings,
    order: Callable[[Source], int],
    notes: list[str],
) -> Survey:
    """`parts` yields the study's rows; it is called again to find the place of a fault.

    `order` gives the place of a table's path among those that the user gave.
    """
    roles, exact = assignment.roles, settings.case_sensitive
    seen = _look_at(parts(), assignment, settings, notes)
    values = seen.values
    if assignment.without_models and not seen.models_meet:
        roles = assignment.without_models
    if roles.fold and len(values[roles.fold]) < 2:
        roles = replace(roles, fold=None)
    for name in () if exact else (*roles.groups, *filter(None, [roles.macro, roles.model_column])):
        if (classes := lookalikes(values[name])) is not None:
            twins = np.flatnonzero(classes == np.bincount(classes).argmax())
            names = [values[name][int(code)].as_py() for code in twins]
            place, rarest = _find_rarest(parts, name, names)
            raise lookalike_error(place, rarest, next(each for each in names if each != rarest))
    controls = {}
    for name, wanted in assignment.control.items():
        refuse_absent("--control", name, values[name], wanted, exact)
        controls[name] = matching(values[name], wanted, exact)
    named_classes = {
        name: [str(value) for value in values[name].to_pylist()]
        for name in (roles.label, *assignment.scores.predicted)
        if name in values
    }
    locate = partial(_place_and_value, parts)
    target = find_target(assignment, named_classes, seen.scores, locate, settings)
    if target.classes and target.classes.has_positive:
        roles = replace(roles, positive=target.classes.names[1])
    spelling: Mapping[str, str] = assignment.scores.spelling
    known = (*roles.scores, *assignment.unused)
    if model := roles.model_column:
        places = {name: order(source) for name, source in seen.tables.items()}
        models, spelling = choose_models(model, values[model], places, settings)
        roles, known = replace(roles, scores=models), tuple(map(str, values[model].to_pylist()))
    roles = replace(roles, flipped=flipped_scores(settings.flip, roles.scores, known))
    if roles.flipped and (target.places or assignment.scores.predicted):
        raise InputError("--flip negates plain scores, not classes or their scores. Drop it.")
    return Survey(assignment, roles, spelling, target, controls)


def _look_at(
    parts: Iterable[Rows], assignment: Assignment, settings: TableSettings, notes: list[str]
) -> _Seen:
    roles, model, seen = assignment.roles, assignment.roles.model_column, _Seen()
    values: dict[str, list[pa.Array]] = {}
    offered: dict[str, list[pa.Array]] = {name: [] for name in assignment.where}
    total, without_rows = 0, []
    for rows in parts:
        total += len(rows)
        without_rows += [
            rows.sources[i].name for i in np.flatnonzero(np.diff(rows.starts) == 0).tolist()
        ]
        for name in offered:
            offered[name].append(rows.offered[name].values)
        if not len(rows):
            continue
        labels = [roles.label] if roles.label in rows.ids else []
        filled = filter(None, (*roles.groups, roles.macro, *labels))
        refuse_empty_cells(rows, [n for n in filled if "" not in assignment.control.get(n, ())])
        single = (roles.macro, model, roles.fold, *labels)
        for name in filter(None, (*roles.groups, *single, *assignment.scores.predicted)):
            values.setdefault(name, []).append(rows.ids[name].values)
        seen.scores = seen.scores or {n: rows.numbers[n] for n in roles.scores if n in rows.numbers}
        if model and assignment.without_models and not seen.models_meet:
            keys = assignment.meet_on
            seen.models_meet = rows.count([*keys, model]) > rows.count(keys)
        if model and needs_of(settings).pair:
            for code, name in enumerate(rows.ids[model].names[:2]):
                first = int((rows.ids[model].codes == code).argmax())
                seen.tables.setdefault(name, rows.source_of(first)[0])
    for name, wanted in assignment.where.items():
        refuse_absent("--where", name, _distinct(offered[name]), wanted, settings.case_sensitive)
    if not total and assignment.where:
        raise InputError("No row meets all the conditions of --where. Loosen one.")
    if not total:
        raise InputError(f"{rows.sources[0].name} has a header but no rows. Write it again.")
    if without_rows:
        notes.append(f"No rows in {listed_files(sorted(without_rows))}.")
    seen.values = {name: _distinct(arrays) for name, arrays in values.items()}
    return seen


def _distinct(parts: Sequence[pa.Array]) -> pa.Array:
    """Each part is the values of some `Ids`."""
    if len(parts) == 1:
        return parts[0]
    return ids_of(pa.chunked_array([part.cast(pa.large_string()) for part in parts])).values


def _find_rarest(parts: RowsByPart, column: str, names: Sequence[str]) -> tuple[str, str]:
    """The first place of the rarest of some values, which is the likeliest to be a slip."""
    counts = Counter[str]()
    for ids in (rows.ids[column] for rows in parts() if len(rows)):
        counts.update(dict(zip(ids.names, np.bincount(ids.codes).tolist(), strict=True)))
    rarest = min(names, key=counts.__getitem__)
    rows = next(rows for rows in parts() if len(rows) and rarest in rows.ids[column].names)
    return rows.place(int(rows.ids[column].among([rarest]).argmax()), column), rarest


def _place_and_value(parts: RowsByPart, column: str, names: Sequence[str]) -> str:
    place, rarest = _find_rarest(parts, column, names)
    return f"{place}: {quoted(rarest)}"
