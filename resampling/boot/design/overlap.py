"""This module measures what a group's runs have in common."""

import math

import numpy as np

from boot.arrays import is_group_start
from boot.design.study import Group


def item_overlap(group: Group) -> float:
    """Return the chance that an item of one run is also in another given run; NaN for one run."""
    if group.runs == 1:
        return math.nan
    runs_of_item = np.bincount(group.item[is_group_start(group.run, group.item)])
    return int(runs_of_item @ (runs_of_item - 1)) / (int(runs_of_item.sum()) * (group.runs - 1))


def shares_items(group: Group) -> bool:
    """Say whether some item is in two runs."""
    if group.runs < 2:
        return False
    return int(np.count_nonzero(is_group_start(group.run, group.item))) > group.items


def has_changing_labels(group: Group) -> bool:
    """Say whether an item has other labels in one run than in another with as many of its rows."""
    if group.label is None:
        return False
    starts_cell = is_group_start(group.run, group.item)
    item, positives, rows = group.item, group.label, None
    if not starts_cell.all():
        starts = np.flatnonzero(starts_cell)
        item, rows = item[starts], np.diff(starts, append=group.rows)
        positives = np.add.reduceat(group.label, starts, dtype=np.int32)

    def differs_between_runs(values: np.ndarray) -> np.ndarray:
        in_one_run = np.empty(group.items, values.dtype)
        in_one_run[item] = values
        return np.asarray(values != in_one_run[item])

    is_changed = differs_between_runs(positives)
    if rows is not None:
        is_changed &= ~differs_between_runs(rows)
    return bool(is_changed.any())
