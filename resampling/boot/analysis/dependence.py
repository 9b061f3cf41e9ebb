"""This module tests on the data whether rows that the design takes as independent really are.

Column names can't show that. But if the rows that share a value of some column push the estimate
the same way, then drawing them together widens the interval. The widening is the square root of
the design effect.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from boot.analysis.blocks import FEWEST_UNITS, choose_blocks, most_blocks
from boot.analysis.influence import design_effect, item_influences
from boot.analysis.options import Options
from boot.arrays import Codes, Floats, renumber, sum_by
from boot.design.study import Group, Study, UnusedColumn
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import with_commas

# A column matters if it widens the interval by more than this, and chance is an unlikely cause.
_NOTABLE_WIDENING = 1.25
_P_VALUE = 0.001
# With many columns, scores and groups, all the tests together have this chance of a false alarm.
_FALSE_ALARMS = 0.005
# The first few groups are enough to show how a table was made.
_MOST_GROUPS = 8
_MOST_COLUMNS_NAMED = 3
# A numeric column that follows a score this closely is a copy of it.
_CORRELATION_OF_A_COPY = 0.9


class Widening(NamedTuple):
    """What drawing the values of one unused column together would do to the interval."""

    column: str
    values: int
    factor: float
    p_value: float
    # Whether the values are consecutive blocks of a column of timestamps.
    is_time: bool
    matters: bool = False


def check_dependence(study: Study, options: Options) -> list[str]:
    """Ask about the unused columns that matter. Where the items are known, return notes instead."""
    settings = options.settings
    if "items" in settings.fixed or all(method.units == ("run",) for method in options.methods):
        return []
    found = [test for test in widenings(study, options) if test.matters][:_MOST_COLUMNS_NAMED]
    are_items_known = settings.no_item or study.roles.item not in (None, study.roles.time)
    clusters = [test for test in found if not test.is_time]
    if clusters and not are_items_known:
        raise OpenQuestions(study.name, [_question(study, clusters)])
    return [_note(test) for test in found]


def widenings(study: Study, options: Options) -> list[Widening]:
    """Return the widening for each unused column that could be a unit, with the largest first."""
    if not study.roles.unused:
        return []
    tests = [
        test
        for group in islice(study.groups, _MOST_GROUPS)
        for test in _of_group(group if study.roles.run else _as_one_run(group), options)
    ]
    threshold = min(_P_VALUE, _FALSE_ALARMS / max(len(tests), 1))
    judged = [
        test._replace(matters=test.factor > _NOTABLE_WIDENING and test.p_value < threshold)
        for test in tests
    ]
    by_column: dict[str, Widening] = {}
    for test in sorted(judged, key=lambda test: (not test.matters, -test.factor, test.column)):
        by_column.setdefault(test.column, test)
    return list(by_column.values())


def _finding(test: Widening) -> str:
    return (
        f"Rows with the same {test.column!r} are alike: drawing its {test.values:,} values as "
        f"wholes makes the interval {test.factor:.1f} times as wide."
    )


def _note(test: Widening) -> str:
    if test.is_time:
        return (
            f"Rows that are close in {test.column!r} are alike: drawing them in blocks makes the "
            f"interval {test.factor:.1f} times as wide. To do so, add --time {test.column}."
        )
    option = Answer({"cluster_by": with_commas([test.column])})
    return f"{_finding(test)} If they were sampled together, add {option}."


def _question(study: Study, found: Sequence[Widening]) -> Question:
    answers = []
    for test in found:
        column = with_commas([test.column])
        answers.append(Answer({"cluster_by": column}, "they were sampled together, like patients"))
        if not study.roles.run:
            answers.append(Answer({"run": column}, "each is another run of the experiment"))
        answers.append(Answer({"by": column}, "report each apart"))
    units = "clusters" if study.roles.cluster_by else "rows"
    meaning = f"none of these; the {units} were sampled one by one"
    answers.append(Answer({"no_item": True}, meaning))
    text = " ".join([*map(_finding, found), "How were the rows sampled?"])
    return Question("cluster_by", text, alternatives=answers)


def _as_one_run(group: Group) -> Group:
    """Values that nothing pairs are each a run, and may be dependent as much as items may."""
    if group.runs == 1:
        return group
    return replace(group, run=np.zeros(group.rows, np.int32), run_names=["1"])


def _of_group(group: Group, options: Options) -> Iterator[Widening]:
    if group.unused_columns is None or group.rows == group.runs:
        return
    row_of_item = np.zeros(group.items, np.intp)
    row_of_item[group.item] = np.arange(group.rows)
    candidates = [
        column._replace(codes=column.codes[row_of_item])
        for column in map(_with_times_in_blocks, group.unused_columns())
        if _could_be_clusters(column, group, row_of_item)
    ]
    if not candidates:
        return
    influences = item_influences(group, options)
    # The interval already allows for what the items of one cluster, or one block of time, share.
    if group.cluster is None:
        drawn = choose_blocks(group, influences).block_of_item
    else:
        drawn = group.cluster[row_of_item]
    classes = _classes(group, row_of_item)
    for column in candidates:
        # An empty cell shares its value with no other.
        values = int(column.codes.max()) + 1
        codes = column.codes
        if codes.min() < 0:
            codes = np.where(codes < 0, values + np.arange(group.items), codes)
        for influence in influences:
            effect, p_value = _added_variance(influence, influence, codes, drawn)
            if effect > _NOTABLE_WIDENING**2:
                residual = _without_trend(influence, column, classes)
                effect, p_value = _added_variance(residual, influence, codes, drawn)
            if effect > _NOTABLE_WIDENING**2 and _is_an_outcome(
                column, candidates, group, row_of_item
            ):
                break
            yield Widening(column.name, values, math.sqrt(max(effect, 0)), p_value, column.is_time)


def _added_variance(
    residual: Floats, influence: Floats, codes: Codes, drawn: Codes | None
) -> tuple[float, float]:
    """Return the design effect of the codes and its p-value, given the units that are `drawn`.

    Only pairs of items from different units add variance, as in two-way clustering (Cameron,
    Gelbach and Miller 2011). `residual` is the part of the influence that a trend leaves.
    """
    if drawn is not None:
        values = np.int64(codes.max() + 1)
        cell, cells = renumber(drawn * values + codes)
        residual, influence = sum_by(cell, residual), sum_by(drawn, influence)
        codes = (cells % values).astype(np.int32)
    effect, p_value = design_effect(residual, codes)
    if residual is influence or not (scale := np.abs(influence).max()):
        return effect, p_value
    share = float(np.square(residual / scale).sum() / np.square(influence / scale).sum())
    return 1 + (effect - 1) * share, p_value


def _with_times_in_blocks(column: UnusedColumn) -> UnusedColumn:
    """Timestamps seldom repeat, so their neighbours are tried together."""
    if not column.is_time:
        return column
    times = int(column.codes.max()) + 1
    blocks = column.codes * np.int64(most_blocks(times)) // times
    return column._replace(codes=blocks.astype(np.int32))


def _could_be_clusters(column: UnusedColumn, group: Group, row_of_item: np.ndarray) -> bool:
    """Say whether each item has one value of the column, and several values have several items."""
    codes = column.codes[row_of_item]
    if np.count_nonzero(np.bincount(codes + 1)[1:] > 1) < FEWEST_UNITS:
        return False
    return group.items == group.rows or np.array_equal(codes[group.item], column.codes)


def _classes(group: Group, row_of_item: np.ndarray) -> Codes:
    """Return each item's class. All have the same one unless each keeps its own in all its rows."""
    truth = group.label if group.target is None or not group.classes else group.target
    if truth is None or truth.ndim > 1 or (truth[row_of_item][group.item] != truth).any():
        return np.zeros(group.items, np.int32)
    return np.asarray(truth[row_of_item], np.int32)


def _without_trend(influence: Floats, column: UnusedColumn, classes: Codes) -> Floats:
    """Remove each class's mean and, for a number such as age, its cubic trend in the rank."""
    counts = np.bincount(column.codes + 1)
    ranks = (counts.cumsum() - counts / 2) / len(influence) - 0.5
    # The fit needs only the mean influence of each value within each class.
    cell, cells = renumber(classes * np.int64(len(counts)) + (column.codes + 1))
    sizes = np.bincount(cell)
    means, fitted = sum_by(cell, influence) / sizes, np.zeros(len(cells))
    class_of_cell, value_of_cell = np.divmod(cells, len(counts))
    powers = np.vander(ranks[value_of_cell], 4 if column.is_numeric else 1)
    for part in np.split(np.arange(len(cells)), np.flatnonzero(np.diff(class_of_cell)) + 1):
        weight = np.sqrt(sizes[part])
        slopes = np.linalg.lstsq(powers[part] * weight[:, None], means[part] * weight)[0]
        fitted[part] = powers[part] @ slopes
    return np.asarray(influence - fitted[cell])


def _is_an_outcome(
    column: UnusedColumn, others: Sequence[UnusedColumn], group: Group, row_of_item: np.ndarray
) -> bool:
    """Say whether the column is a copy of a score or of the truth, or is a prediction of classes.

    Rows that share such a value push the estimate the same way, but were not sampled together.
    """
    codes = column.codes
    outcomes = [*group.scores.values(), group.target, *group.inputs.values()]
    if column.is_numeric:
        for outcome in outcomes:
            if outcome is not None and outcome.ndim == 1:
                _, ranks = np.unique(outcome[row_of_item], return_inverse=True)
                with np.errstate(all="ignore"):
                    if abs(np.corrcoef(ranks, codes)[0, 1]) > _CORRELATION_OF_A_COPY:
                        return True
    values = int(codes.max()) + 1
    if (
        group.classes
        and group.target is not None
        and not group.is_multilabel
        and values <= len(group.classes) + 2
    ):
        classes = np.asarray(group.target)[row_of_item]
        pairs, counts = np.unique(
            (codes + 1) * np.int64(len(group.classes)) + classes, return_counts=True
        )
        commonest = np.zeros(values + 1, np.int64)
        np.maximum.at(commonest, pairs // len(group.classes), counts)
        if commonest.sum() > (len(codes) + 3 * np.bincount(classes).max()) / 4:
            return True
    # Where only hits and misses are scored, the true and the predicted class are both unused.
    agreements = (np.mean(other.codes == codes) for other in others)
    return any(0.2 + 1 / values < agreement < 1 for agreement in agreements)
