"""Sort rows into their canonical order, and cut them into groups."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from boot.arrays import Codes, is_group_start
from boot.design.study import Group, Roles
from boot.tables.cells import keys
from boot.tables.cells.arrow import Integers
from boot.tables.cells.words import natural_key
from boot.tables.grouping import checks
from boot.tables.grouping.controls import original, share_controls
from boot.tables.grouping.merges import refuse_merges
from boot.tables.grouping.models import ModelJoiner
from boot.tables.grouping.repeats import repeated_key_error
from boot.tables.grouping.rows import Rows
from boot.tables.grouping.survey import Survey
from boot.tables.needs import needs_of
from boot_config import columns
from boot_config.errors import InputError
from boot_config.tables import TableSettings


def build_groups(rows: Rows, survey: Survey, settings: TableSettings) -> list[Group]:
    roles = survey.roles
    if roles.model_column and len(rows):
        checks.refuse_empty_cells(rows, [roles.model_column])
        # Under --drop-missing the other models' rows stay, as they would in a wide table.
        as_wide = settings.drop_missing and roles.item and not needs_of(settings).unpaired
        if not (as_wide or (asked := rows.ids[roles.model_column].among(roles.scores)).all()):
            rows.keep(asked)
    if not len(rows):
        return []
    checks.refuse_empty_cells(rows, filter(None, (roles.run, roles.item)))
    for name in () if roles.label else filter(None, (roles.run, roles.item)):
        checks.refuse_totals(rows, name)
    if roles.weight:
        checks.refuse_bad_weights(rows, roles.weight)
    refuse_merges(rows, survey, settings)
    for name in survey.value_columns:
        survey.target.convert_score(rows, name)
    if not settings.drop_missing:
        checks.refuse_missing_scores(rows, survey.value_columns)
    # What was read only to be checked need not be sorted.
    used = (roles.run, roles.item, roles.label, roles.model_column, roles.macro)
    for name in rows.ids.keys() - {*used, *roles.groups, *roles.repeats_over}:
        del rows.ids[name]
    share_controls(rows, roles.groups, survey.controls)
    return [_flipped(group, roles) for group in _cut(rows, survey, settings)]


def refuse_too_many_groups(count: int, roles: Roles) -> None:
    if count > columns.MAX_GROUPS:
        raise InputError(
            f"Grouping by {', '.join(roles.groups)} gives more than {columns.MAX_GROUPS:,} groups, "
            "the limit. Group by fewer columns, or keep some groups with --where."
        )


def _cut(rows: Rows, survey: Survey, settings: TableSettings) -> Iterator[Group]:
    roles, model = survey.roles, survey.roles.model_column
    units = [name for name in (roles.run, roles.item) if name]
    # Without an item or a model to join on, a row is known by its position alone.
    keyed = bool(roles.item or model)
    repeats = [*roles.repeats_over, *filter(None, [roles.macro])] if keyed else []
    # Within a group, control rows differ from the others in the control column.
    within = [*units, *map(original, survey.controls if keyed else ()), *repeats]
    shown, last = [*roles.groups, *units, *repeats], [model] if model else []
    group, count = _number_groups(rows, roles)
    for name in () if settings.case_sensitive else (*units, *repeats):
        checks.refuse_lookalikes(rows, name, group)
    order, key = keys.sort(*keys.combine([(group, count), *rows.coded(within + last)], len(rows)))
    repeated = ~is_group_start(key) if keyed else np.zeros(len(key), bool)
    del key
    if order is not None:
        rows.reorder(order)
        group = group.take(order) if count > 1 else group
    may_repeat = settings.keep_repeats and (not model or needs_of(settings).unpaired)
    if roles.item and not may_repeat and repeated.any():
        raise repeated_key_error(rows, int(repeated.argmax()), shown + last, survey)
    label, target = survey.target.arrays(rows)
    scores = {"" if model else name: rows.numbers[name] for name in survey.value_columns}
    if model:
        first = is_group_start(group, *(rows.ids[name].codes for name in within))
        joiner, models = ModelJoiner(rows, first, shown, roles, settings), _models(rows, roles)
    run_names = rows.ids[roles.run].names if roles.run else ["1"]
    run_codes = rows.ids[roles.run].codes if roles.run else np.zeros(len(rows), np.int32)
    item_codes = rows.ids[roles.item].codes if roles.item else np.arange(len(rows), dtype=np.int32)
    if roles.macro:
        tasks = rows.ids[roles.macro]
        task_codes, task_names = tasks.natural_codes(), sorted(tasks.names, key=natural_key)
    for start, stop in pairwise([*np.flatnonzero(is_group_start(group)).tolist(), len(rows)]):
        part = slice(start, stop)
        # The codes of a study with one group have no gaps to close.
        (run, runs), (item, items) = (
            keys.renumber(codes[part]) if count > 1 else (codes, np.arange(codes.max() + 1))
            for codes in (run_codes, item_codes)
        )
        built = Group(
            key={
                name: "" if name == roles.macro else rows.ids[name].name_at(start)
                for name in survey.assignment.shown_groups
            },
            run=run,
            item=item,
            label=None if label is None else label[part],
            weight=rows.numbers[roles.weight][part] if roles.weight else None,
            scores={name: values[part] for name, values in scores.items()},
            run_names=[run_names[code] for code in runs.tolist()],
            items=len(items),
            has_repeats=bool(repeated[part].any()),
            target=None if target is None else target[part],
            classes=survey.target.classes.names if survey.target.classes else (),
        )
        if survey.assignment.scores.predicted:
            names = roles.scores if model else survey.assignment.scores.predicted
            built = replace(built, predicted=frozenset(names))
        if roles.macro:
            task, present = keys.renumber(task_codes[part])
            built = replace(built, task=task, task_names=[task_names[code] for code in present])
        yield joiner.join(built, models[part], start) if model else built


def _number_groups(rows: Rows, roles: Roles) -> tuple[Integers, int]:
    """Each row's group, numbered in the order people expect, and how many there are."""
    ids = [rows.ids[name] for name in roles.groups]
    refuse_too_many_groups(max((each.count for each in ids), default=1), roles)
    parts = [(each.natural_codes(), each.count) for each in ids if each.count > 1]
    group, bound = keys.combine(parts, len(rows))
    if len(parts) > 1:
        group, distinct = keys.renumber(group)
        refuse_too_many_groups(bound := len(distinct), roles)
    return group, bound


def _models(rows: Rows, roles: Roles) -> Codes:
    """Each row's place in `roles.scores`; one past them for a model that nobody asked for."""
    ids = rows.ids[str(roles.model_column)]
    places = {name: place for place, name in enumerate(roles.scores)}
    return np.array([places.get(name, len(places)) for name in ids.names], np.int32)[ids.codes]


def _flipped(group: Group, roles: Roles) -> Group:
    if not roles.flipped:
        return group
    if group.model is not None:
        signs = np.where(np.isin(roles.scores, roles.flipped), -1, 1)
        return replace(group, scores={"": group.scores[""] * signs[group.model]})
    negated = {name: -group.scores[name] for name in roles.flipped}
    return replace(group, scores={**group.scores, **negated})
