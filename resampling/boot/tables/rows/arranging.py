"""Rows are sorted into their one order here, and their keys are checked on the way."""

import numpy as np

from boot.arrays import Codes, Flags, is_group_start, renumber
from boot.tables.cells import keys
from boot.tables.cells.words import quoted
from boot.tables.roles.assignment import FILE_PATH, Assignment
from boot.tables.roles.survey import lookalike_question
from boot.tables.rows.rows import IS_POSITIVE, TARGET, TIME, Rows
from boot_config import columns
from boot_config.errors import InputError

# Under this prefix, a control column keeps the values that it was read with.
_AS_READ = "\0"


def unit_columns(roles: Assignment) -> list[str]:
    """The columns that tell the rows of one group, run and model apart, in their order of sorting.

    Without an item or a model to join on, a row is known by its position alone.
    """
    if not (roles.item or roles.model):
        return []
    controls = [_AS_READ + name for name in roles.control]
    return [*roles.item, *controls, *roles.repeats, *filter(None, [roles.macro])]


def shown_key(roles: Assignment) -> list[str]:
    """The columns of a row's key, for messages."""
    unit = [name for name in unit_columns(roles) if not name.startswith(_AS_READ)]
    return list(dict.fromkeys((*roles.groups, *roles.run, *unit)))


def share_controls(rows: Rows, roles: Assignment) -> None:
    """Copy each control row into the groups that agree with it in the other group columns."""
    waiting = list(roles.control)
    for column, values in roles.control.items():
        ids = rows.coded[_AS_READ + column] = rows.ids(column)
        others = [name for name in roles.groups if name not in waiting]
        waiting.remove(column)
        is_control = ids.rows_named(values, roles.settings.case_sensitive)
        controls, treated = np.flatnonzero(is_control), np.flatnonzero(~is_control)
        family = rows.numbered(others)
        one_per_group = keys.first_rows(rows.numbered([*others, column]))
        one_per_group = one_per_group[~is_control[one_per_group]]
        if not (has_group := np.isin(family[controls], family[one_per_group])).all():
            row = int(controls[has_group.argmin()])
            which = f" with {rows.key_at(row, others)}" if others else ""
            raise InputError(
                f"{rows.place(row)}: this control row has no group to join, as all rows{which} are "
                "controls. Leave it out with --where, or name its other group values in a further "
                "--control."
            )
        what = "With the control rows in every group, the study"
        copied, joined = keys.matching_pairs(family[controls], family[one_per_group], what)
        originals = np.concatenate([treated, controls[copied]])
        # Rows without a key keep the order in which they were read.
        order = np.argsort(originals, kind="stable")
        rows.take(originals[order], has_all=True)
        rows.coded[column] = ids.take(np.concatenate([treated, one_per_group[joined]])[order])


def number_groups(rows: Rows, roles: Assignment) -> tuple[Codes, int]:
    """Each row's group, numbered in the order that people expect, and how many there are."""
    ids = [rows.ids(name) for name in roles.groups]
    refuse_too_many_groups(max((column.count for column in ids), default=1), roles)
    parts = [(column.natural_codes(), column.count) for column in ids]
    group, distinct = renumber(keys.combine(parts, len(rows))[0])
    refuse_too_many_groups(len(distinct), roles)
    return group, len(distinct)


def refuse_too_many_groups(count: int, roles: Assignment) -> None:
    if count > columns.MAX_GROUPS:
        raise InputError(
            f"Grouping by {', '.join(roles.groups)} gives more than {columns.MAX_GROUPS:,} groups, "
            "the limit. Group by fewer columns, or keep some groups with --where."
        )


def sort_rows(rows: Rows, roles: Assignment) -> Flags:
    """Sort by group, run, item, repeats and model. Return which rows repeat the key before them."""
    within = map(rows.ids, [*roles.run, *unit_columns(roles), *filter(None, [roles.model])])
    parts = [number_groups(rows, roles), *((ids.codes, ids.count) for ids in within)]
    order, key = keys.sort(*keys.combine(parts, len(rows)))
    is_keyed = roles.item or roles.model
    is_repeated = ~is_group_start(key) if is_keyed else np.zeros(len(key), bool)
    del key, parts
    if order is not None:
        rows.take(order, has_all=True)
    return is_repeated


def refuse_lookalikes(rows: Rows, roles: Assignment) -> None:
    """Refuse two spellings of one id within a group."""
    for key in (roles.run, roles.item, roles.clusters, *([name] for name in roles.repeats)):
        for place, column in enumerate(key):
            ids = rows.ids(column)
            if (alike := ids.lookalikes()) is None:
                continue
            scope = rows.key([*roles.groups, *key[:place]])
            meant, _ = keys.combine([scope, (alike[ids.codes], ids.count)], len(rows))
            if pair := keys.first_disagreement(meant, ids.codes):
                rarer = min(pair, key=lambda row: np.count_nonzero(ids.codes == ids.codes[row]))
                where = f"{rows.place(rarer, column)}: {quoted(ids.name_at(rarer))}"
                spellings = [ids.name_at(row) for row in pair]
                raise lookalike_question(roles.headers.table, where, spellings)


def refuse_items_in_two_clusters(rows: Rows, roles: Assignment) -> None:
    # The models of different cohorts may give one id to different items.
    cohort = [roles.model] if roles.model and "items" in roles.needs.unpaired else []
    items, _ = rows.key([*roles.groups, *cohort, *roles.item])
    if pair := keys.first_disagreement(items, rows.numbered(roles.clusters)):
        one, other = (f"{rows.key_at(row, roles.clusters)} in {rows.place(row)}" for row in pair)
        both = ",".join(dict.fromkeys((*roles.clusters, *roles.item)))
        raise InputError(
            f"The item {rows.key_at(pair[0], roles.item)} lies in two clusters: {one}, and "
            f"{other}. Correct one. If ids start anew in each cluster, add --item {quoted(both)}."
        )


def refuse_disagreeing_models(rows: Rows, roles: Assignment) -> None:
    """The rows of several models that share a key must agree on what is true of it."""
    arrays = {IS_POSITIVE: roles.label, TARGET: roles.label, TIME: roles.time}
    arrays |= {name: name for name in roles.inputs.get("event", [])}
    # Without a label, a weight may be part of a model's result, as the words are of an error rate.
    if roles.weight and roles.label:
        arrays[roles.weight] = roles.weight
    key, _ = rows.key([*roles.groups, *roles.run, *unit_columns(roles)])
    for name in arrays.keys() & rows.arrays.keys():
        if pair := keys.first_disagreement(key, rows.arrays[name]):
            apart = roles.file if roles.model == FILE_PATH else roles.model
            remedy = "--unpaired items" if roles.needs.compares else f"--by {apart}"
            raise InputError(
                f"{rows.place(pair[1], arrays[name])}: the models disagree on "
                f"{rows.key_at(pair[1], shown_key(roles))}, which has another value in "
                f"{rows.place(pair[0])}. Correct one. If equal ids do not mean the same item, add "
                f"{remedy}."
            )
