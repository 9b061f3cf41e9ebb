"""This module tests on the data whether rows that the design takes as independent really are.

Column names can't show that. But if the rows that share a value of some column push the estimate
the same way, then drawing them together widens the interval. The widening is the square root of
the design effect: the sum of the squared influences of the values, over that of the items.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import special

from boot.analysis.options import Options
from boot.arrays import Codes, Floats, sum_by
from boot.design.contrasts import ContrastBuilder, Selection
from boot.design.sample import Sample
from boot.design.study import Group, Study, UnusedColumn
from boot.metrics.scorer import Scorer

# A column is tried if at least this many of its values repeat.
FEWEST_VALUES = 5
# It matters if it widens the interval by more than this, and chance is unlikely to be the cause.
_NOTABLE_WIDENING = 1.25
_P_VALUE = 0.001
# With many columns, scores and groups, all the tests together have this chance of a false alarm.
_FALSE_ALARMS = 0.005
# The first few groups and scores are enough to show how a table was made.
_MOST_GROUPS, _MOST_CONTRASTS = 8, 4
# A numeric column that follows a score this closely is a copy of it.
_CORRELATION_OF_A_COPY = 0.9


class Widening(NamedTuple):
    """What drawing the values of one unused column together would do to the interval."""

    column: str
    values: int
    factor: float
    p_value: float
    matters: bool = False


def widenings(study: Study, options: Options) -> list[Widening]:
    """Return the widening for each unused column that could be a unit, with the largest first."""
    tests = [
        test for group in islice(study.groups, _MOST_GROUPS) for test in _of_group(group, options)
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


def influence_by_time(group: Group, options: Options) -> list[Floats]:
    """Return, for the first few estimands, the summed influence of the rows at each `Group.time`.

    Each run's mean influence is taken out, since the interval allows for runs already.
    """
    assert group.time is not None
    length = int(group.time.max()) + 1
    comparisons = sorted(options.comparisons)[:_MOST_CONTRASTS]
    if options.settings.ranks_scores:
        comparisons += [(*scores, *comparisons[0]) for scores in comparisons[1:]]
    builder = ContrastBuilder(group, options.scores, options.settings.unpaired)
    contrasts = [builder.contrast(scores) for scores in comparisons]
    totals: dict[tuple[Selection, str, str], Floats] = {}
    for selection in dict.fromkeys(side for contrast in contrasts for side in contrast.selections):
        for task in selection.tasks:
            sample = Sample.of(task.group, list(selection.scores))
            if not sample.group.rows:
                continue
            run, time = sample.group.run, np.asarray(sample.group.time)
            scorer = Scorer(sample, options.metrics, by_run=options.settings.average == "runs")
            for column, (metric, score) in enumerate(scorer.columns):
                influence = scorer.influence(column)
                influence -= (np.bincount(run, influence) / np.bincount(run))[run]
                key = selection, score, metric.name
                totals[key] = np.add(totals.get(key, 0.0), sum_by(time, influence, length))
    series = []
    for contrast in contrasts:
        for metric in options.metrics:
            first, *second = (
                totals.get((selection, score, metric.name), np.zeros(length))
                for selection, score in zip(contrast.selections, contrast.scores, strict=True)
            )
            series.append(first - second[0] if second else first)
    return series


def design_effect(influence: Floats, codes: Codes) -> tuple[float, float]:
    """Return the design effect of drawing the items of each code together, and its p-value.

    Under independence it is close to a scaled χ², whose variance follows from the influences.
    """
    influence = influence / (np.abs(influence).max() or 1)
    squares = influence * influence
    total, sums = float(squares.sum()), np.bincount(codes, influence)
    variance = 2 * float(np.square(np.bincount(codes, squares)).sum() - (squares * squares).sum())
    if variance <= 1e-12 * total**2:
        return 1.0, 1.0
    effect, df = float((sums * sums).sum()) / total, 2 * total**2 / variance
    return effect, float(special.chdtrc(df, df * effect))


def _of_group(group: Group, options: Options) -> Iterator[Widening]:
    if group.unused_columns is None or group.rows == group.runs:
        return
    unit = group.item if group.cluster is None else group.cluster
    units = int(unit.max()) + 1
    # These hold one of each unit's rows, and each unit's class.
    row_of_unit = np.zeros(units, np.intp)
    row_of_unit[unit] = np.arange(group.rows)
    classes = _classes(group, unit, row_of_unit)
    series: list[Floats] = []
    candidates = [
        column._replace(codes=codes)
        for column in group.unused_columns()
        if (codes := _codes_of_units(column, unit, row_of_unit)) is not None
    ]
    for column in candidates:
        series = series or influence_by_time(replace(group, time=unit), options)
        values = len(np.unique(column.codes[column.codes >= 0]))
        # An empty cell shares its value with no other.
        codes = np.where(column.codes < 0, column.codes.max() + 1 + np.arange(units), column.codes)
        for influence in series:
            effect, p_value = design_effect(influence, codes)
            if effect > _NOTABLE_WIDENING**2:
                if _is_an_outcome(column, candidates, group, row_of_unit):
                    break
                residual = _without_trend(influence, column, classes)
                effect, p_value = design_effect(residual, codes)
                # What the trend explains is variance that the interval has already.
                effect = 1 + (effect - 1) * float((residual**2).sum() / (influence**2).sum())
            yield Widening(column.name, values, math.sqrt(effect), p_value)


def _codes_of_units(column: UnusedColumn, unit: Codes, row_of_unit: np.ndarray) -> Codes | None:
    """Return each unit's value, if the column could divide the units into clusters."""
    codes = column.codes[row_of_unit]
    if np.count_nonzero(np.bincount(codes + 1)[1:] > 1) < FEWEST_VALUES:
        return None
    is_constant_in_units = len(codes) == len(unit) or np.array_equal(codes[unit], column.codes)
    return codes if is_constant_in_units else None


def _classes(group: Group, unit: Codes, row_of_unit: np.ndarray) -> Codes:
    """Return each unit's class. All have the same one unless each keeps its own in all its rows."""
    truth = group.label if group.target is None or not group.classes else group.target
    if truth is None or truth.ndim > 1 or not np.array_equal(truth[row_of_unit][unit], truth):
        return np.zeros(len(row_of_unit), np.int32)
    return np.asarray(truth[row_of_unit], np.int32)


def _without_trend(influence: Floats, column: UnusedColumn, classes: Codes) -> Floats:
    """Remove each class's mean and, for a number such as age, its cubic trend in the rank."""
    counts = np.bincount(column.codes + 1)
    rank = ((counts.cumsum() - counts / 2) / len(influence) - 0.5)[column.codes + 1]
    degree = 3 if column.is_numeric else 0

    def projection(values: Floats, onto: Floats) -> Floats:
        norms = np.bincount(classes, onto * onto)
        slopes = np.bincount(classes, values * onto) / np.where(norms > 1e-12, norms, np.inf)
        return np.asarray(slopes[classes] * onto)

    basis: list[Floats] = []
    for power in range(degree + 1):
        term = rank**power
        for earlier in basis:
            term = term - projection(term, earlier)
        basis.append(term)
        influence = influence - projection(influence, term)
    return influence


def _is_an_outcome(
    column: UnusedColumn, others: Sequence[UnusedColumn], group: Group, row_of_unit: np.ndarray
) -> bool:
    """Say whether the column is a copy of a score or of the truth, or is a prediction of classes.

    Rows that share such a value push the estimate the same way, but were not sampled together.
    """
    codes = column.codes
    outcomes = [*group.scores.values(), group.target, *group.inputs.values()]
    if column.is_numeric:
        for outcome in outcomes:
            if outcome is not None and outcome.ndim == 1:
                _, ranks = np.unique(outcome[row_of_unit], return_inverse=True)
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
        classes = np.asarray(group.target)[row_of_unit]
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
