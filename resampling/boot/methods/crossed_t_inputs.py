"""This module takes from a sample's observed rows the little that crossed-t needs of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats, sum_by
from boot.design.sample import Population, Sample, effective_size
from boot.metrics.adapters.ranking import ranking_of
from boot.metrics.scorer import Scorer


class Units(NamedTuple):
    """The runs or the items of one task."""

    population: Population
    # How many are drawn from. It is 1 where they are not taken as random.
    size: int
    # How many the metric rests on.
    effective_size: float
    # How much each one moves the task's value.
    influence: Floats


class ScoreValues(NamedTuple):
    """What the scores of a plain mean show of their own limits."""

    lowest: float
    highest: float
    has_no_other_value: bool
    # From 0 to 1: how far the scores bear out that an item may score 0 or 1.
    trust_in_limits: float


class ObservedTask(NamedTuple):
    """One metric of one score, on the rows of one task."""

    runs: Units
    items: Units
    has_equal_weights: bool
    # These two are as in `Side` and in `Record`.
    trials: float
    unseen_event: float
    # For a metric at a cut-off: how many items lie past it.
    items_past_cutoff: float
    # For a pooled ranking: the mean of the runs' own values. It is NaN where most have none.
    mean_of_runs: float
    values: ScoreValues | None
    # For a median: how far it moves when it jumps to the next of some tied scores.
    jump: float


def observe_task(fixed: Sequence[str], scorer: Scorer, column: int) -> ObservedTask:
    sample, (metric, score) = scorer.sample, scorer.columns[column]
    group, weight, statistic = sample.group, sample.weight, scorer.statistics[column]
    runs = _runs(scorer, column, "runs" in fixed)
    items = _items(scorer, column, "items" in fixed)
    past_cutoff, mean_of_runs, values = 0.0, math.nan, None
    if metric.threshold_tail:
        by_run = scorer.by_run and group.runs > 1
        past_cutoff = _items_past_cutoff(sample, score, *metric.threshold_tail, by_run=by_run)
    if metric.chance is not None and not scorer.by_run and runs.size > 1:
        run_values = scorer.run_values().values[column]
        if 2 * np.isnan(run_values).sum() < len(run_values):
            mean_of_runs = float(np.nanmean(run_values))
    if statistic.attainable:
        scores = group.scores[score] if weight is None else group.scores[score][weight > 0]
        lowest, highest = statistic.attainable
        has_no_other_value = bool(((scores == lowest) | (scores == highest)).all())
        trust = _trust_in_limits(scores, highest, group.items_are_tasks)
        values = ScoreValues(lowest, highest, has_no_other_value, trust)
    trials = items.effective_size * group.independent_per_item
    if metric.has_placements and group.label is not None and items.size > 1:
        trials = _trials_of_pairs(sample) * group.independent_per_item
    return ObservedTask(
        runs,
        items,
        weight is None or not np.ptp(weight),
        trials,
        statistic.unseen_event() if items.size > 1 else 0.0,
        past_cutoff * group.independent_per_item,
        mean_of_runs,
        values,
        _jump(scorer, column) if metric.is_order_statistic else 0.0,
    )


def _trust_in_limits(scores: Floats, highest: float, are_averages: bool) -> float:
    share_of_zeros = 1 - np.count_nonzero(scores) / max(len(scores), 1)
    if are_averages:
        # One item can fail entirely, but a whole task hardly does unless some are seen to.
        return share_of_zeros + np.count_nonzero(scores == 1) / max(len(scores), 1)
    # Small losses lie below 1 only by their unit. Scores near 1, or exactly 0, show a scale.
    return max(min(2 * abs(highest), 1.0) ** 2, share_of_zeros)


def _jump(scorer: Scorer, column: int) -> float:
    group = scorer.sample.group
    distances = group.scores[scorer.columns[column][1]] - scorer.observed()[column]
    jump = 0.0
    for side in (distances[distances > 0], -distances[distances < 0]):
        if len(side) and np.count_nonzero(side == side.min()) > 1:
            jump = max(jump, float(side.min()))
    return jump / group.runs if scorer.by_run else jump


def _runs(scorer: Scorer, column: int, are_fixed: bool) -> Units:
    population = scorer.sample.factor("run").population
    usable = scorer.usable_runs(column)
    if are_fixed or usable < 2:
        return Units(population, 1, 1, np.zeros(0))
    values = scorer.run_values().values[column]
    is_defined = values == values
    centre = values.sum(where=is_defined) / max(is_defined.sum(), 1)
    influence = np.where(is_defined, values - centre, 0.0) / usable
    size = usable if population.positions is None else population.size
    return Units(population, size, usable, influence)


def _items(scorer: Scorer, column: int, are_fixed: bool) -> Units:
    sample, (metric, _) = scorer.sample, scorer.columns[column]
    population = sample.factor("item").population
    if are_fixed or not sample.has_items:
        # The runs are then the only units.
        count = scorer.usable_runs(column)
        if metric.needs_both_classes and sample.positives:
            count = min(count, sample.positives, sample.group.rows - sample.positives)
        return Units(population, 1, max(count, 1), np.zeros(0))
    influence = sum_by(sample.group.item, scorer.influence(column))
    influence -= influence.sum() / len(influence)
    effective = _effective_items(sample, scorer.statistics[column].informative_share())
    return Units(population, population.size, max(round(effective), 1), influence)


def _effective_items(sample: Sample, share: float | None) -> float:
    """Return the effective number of the items in this share of the weight, or the rarer class."""
    if sample.group.label is None or share == 1:
        return sample.effective_items * (share or 1)

    rare_items, rare_share = _classes_by_size(sample)[0]
    if share is None or not rare_share:
        return rare_items
    return min(rare_items * share / rare_share, sample.effective_items)


def _classes_by_size(sample: Sample) -> list[tuple[float, float]]:
    """Return each class's effective number of items and share of the weight, the rarer first."""

    def compute() -> list[tuple[float, float]]:
        totals = sample.class_weights.sum(axis=1)
        sizes = [effective_size(weights) for weights in sample.class_weights]
        return sorted(zip(sizes, (totals / (totals.sum() or 1)).tolist(), strict=True))

    return sample.memo.get("classes by size", compute)


def _trials_of_pairs(sample: Sample) -> float:
    """Return what the items of two classes are worth to a share of rightly ordered pairs.

    Under Lehmann's alternative, a true AUC of 1 − g gives a perfect sample with a chance near
    exp(−g · fewer · H), where H is the harmonic number of the larger class. The first item of the
    smaller class shows nothing of how its class varies, and is not counted.
    """
    fewer, more = (round(size) for size, _ in _classes_by_size(sample))
    harmonic = math.log(more + 0.5) + np.euler_gamma
    return max(min(fewer + more, (fewer - 1) * harmonic), 1.0)


def _items_past_cutoff(
    sample: Sample, score: str, label: bool, share: float, *, by_run: bool
) -> float:
    """Count the effective items in a `share` of a class: the lowest positives or highest negatives.

    Averaged runs each have a cut-off of their own, and more runs do not make up for its bias.
    """
    group, in_class = sample.group, sample.label == label
    if by_run:
        cells = sample.factor("cell").codes
        seen = in_class if cells is None else np.bincount(cells, in_class)
        return share * np.count_nonzero(seen) / group.runs
    order = ranking_of(sample, score, by_run=False).order
    rows = order.compress(in_class.take(order))[:: -1 if label else 1]
    if sample.weight is None:
        weight, past = None, int(share * len(rows) + 1e-9)
    else:
        weight = sample.weight.take(rows)
        past = int(weight.cumsum().searchsorted(share * weight.sum() * (1 + 1e-12), side="right"))
        weight = weight[:past]
    # The fraction of a row that is left counts too, so that the number does not jump.
    whole = effective_size(np.bincount(group.item.take(rows[:past]), weight))
    expected = share * len(rows)
    return whole * (1 + (expected + 1e-9) % 1 / past) if whole else min(expected, 1.0)
