"""The crossed-t method draws runs and items independently, and builds a t interval from them.

This module makes the `Record` of an estimate. `boot.intervals.crossed_t` turns it into bounds, and
docs/crossed-t.md states the method.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.intervals.crossed_t import CrossedT
from boot.intervals.record import Record, Side
from boot.intervals.rule import Bounds, Estimate, NoIntervalError, combine
from boot.intervals.variance import RandomFactor, satterthwaite, split_variance
from boot.methods.base import Method
from boot.methods.crossed_t_inputs import ObservedTask, Units, observe_task
from boot.methods.crossed_t_words import describe
from boot.metrics.base import UNLIMITED, Metric
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot_config.analysis import CiSettings
from boot_config.errors import InputError

# Fewer items than this say too little of the others.
FEW_ITEMS = 10

# For each side, what was observed of each of its tasks.
_Sides = Sequence[Sequence[ObservedTask]]


def _scheme(
    fixed: Sequence[str], sampler: Sampler, scorer: Scorer, blocks: range
) -> Sequence[Floats]:
    sample, runs, items = scorer.sample, None, None
    if "runs" not in fixed and sample.factor("run").population.size > 1:
        runs = sampler.draw("run", blocks)
    if "items" not in fixed and sample.has_items:
        items = sampler.draw("item", blocks)
    if runs is None and items is None:
        # Nothing is random here, but the other side or another task may be.
        return [scorer.observed()[:, None]] * 3
    return scorer.evaluate_marginals(Draws(runs, items))


def _rule(settings: CiSettings, estimate: Estimate) -> CrossedT:
    sides: _Sides = estimate.observed
    runs, _ = _random_factors(sides, "run")
    items, influences = _random_factors(sides, "item")
    if all(factor.size < 2 for factor in (*runs, *items)):
        unit = "run" if "items" in settings.fixed else "item"
        raise NoIntervalError(f"{{method}} needs more than one {unit}")
    has_items = all(factor.size > 1 for factor in items)
    inflation = _inflation(settings, max(factor.size for factor in runs), has_items)
    is_crossover = "rows" in estimate.unpaired
    replicates = estimate.side_replicates
    variance, covariance = split_variance(replicates, runs, items, inflation, is_crossover)
    tasks, sizes = [task for tasks in sides for task in tasks], estimate.sizes
    # A t interval that stops short of the next score misses a median of ratings in 3 of 10 studies.
    jump = max(task.jump for task in tasks) / len(sides[0])
    if jump and jump > variance.t(settings.alpha) * variance.se:
        raise NoIntervalError(
            "{method} does not suit a median of scores with so many ties. Use --metric iqm, or "
            "--method crossed"
        )
    limits, are_hits, unseen_effect = _limits(estimate, settings, has_items)
    is_each_row_a_draw = sorted([runs[0].size, items[0].size]) == [1, sizes.rows]
    is_binomial = are_hits and is_each_row_a_draw and len(tasks) == inflation == 1
    skewness = kurtosis = bias = 0.0
    # A metric at a cut-off moves in steps, so what its sample shows of these three is mostly noise.
    if has_items and not estimate.metric.threshold_tail:
        skewness, kurtosis = _shape(influences)
        over_items = combine([side[2] for side in replicates])
        bias = float(combine([over_items[over_items == over_items].mean(), estimate.value]))
    record = Record(
        estimate=estimate.value,
        variance=variance,
        sides=tuple(map(partial(_side, estimate.metric, limits), estimate.side_values, sides)),
        side_limits=limits,
        is_proportion=are_hits,
        is_binomial=is_binomial and tasks[0].has_equal_weights,
        has_cohorts=has_items and len(items) == 2 and "items" in estimate.unpaired,
        is_by_run=settings.average == "runs",
        skewness=skewness,
        kurtosis=kurtosis,
        bias=bias,
        draws_items=has_items or (are_hits and is_each_row_a_draw),
        unseen_effect=unseen_effect,
        unseen_event=max(task.unseen_event for task in tasks) / len(sides[0]),
    )
    return CrossedT(record, covariance, _notes(record, has_clusters=sizes.item_units < sizes.items))


def _random_factors(
    sides: _Sides, name: Literal["run", "item"]
) -> tuple[list[RandomFactor], list[Floats]]:
    """Return one factor if the sides share these units, and else one for each side.

    Also return the units' influences on the estimate, for each independent population of them.
    """
    units = [[getattr(task, f"{name}s") for task in tasks] for tasks in sides]
    signed = [(sign / len(tasks), tasks) for sign, tasks in zip((1, -1), units, strict=False)]
    scopes = [[(task.population.scope, task.size > 1) for task in tasks] for tasks in units]
    factors, influences = [], []
    for together in [signed] if scopes[0] == scopes[-1] else [[side] for side in signed]:
        populations = _populations(together)
        factors.append(_factor(name, populations))
        influences += [units.influence for units in populations if units.size > 1]
    return factors, influences


def _populations(sides: Sequence[tuple[float, Sequence[Units]]]) -> list[Units]:
    """Add up the influences of the units that are drawn together. Each side has a coefficient."""
    merged: dict[tuple[str, ...], Units] = {}
    for coefficient, tasks in sides:
        for units in tasks:
            scope, size, positions = units.population
            known = merged.get(scope) or units._replace(influence=np.zeros(size))
            if units.size > 1:
                known.influence[slice(None) if positions is None else positions] += (
                    coefficient * units.influence
                )
            merged[scope] = known._replace(
                size=max(known.size, units.size),
                effective_size=min(known.effective_size, units.effective_size),
            )
    return list(merged.values())


def _factor(name: Literal["run", "item"], populations: Sequence[Units]) -> RandomFactor:
    """Combine populations that are drawn separately, such as each task's own items."""
    random = [units for units in populations if units.size > 1]
    if not random:
        return RandomFactor(name, 1, 1, 0.0)
    variances = [1.0] * len(random)
    if len(random) > 1:
        found = [float(np.square(units.influence, dtype=float).sum()) for units in random]
        variances = found if any(found) else variances
    pairs = list(zip(variances, random, strict=True))
    df = satterthwaite([(variance, max(units.effective_size - 1, 1)) for variance, units in pairs])
    bessel = sum(variance * units.size / (units.size - 1) for variance, units in pairs)
    return RandomFactor(name, max(units.size for units in random), df, bessel / sum(variances))


def _shape(influences: Sequence[Floats]) -> tuple[float, float]:
    """Return the skewness and excess kurtosis of a sum of independent items' influences."""
    largest = max(float(np.abs(values).max()) for values in influences)
    if not largest:
        return 0.0, 0.0
    second = third = fourth = 0.0
    for values in influences:
        scaled = values / np.float64(largest)
        squares = scaled * scaled
        total = float(squares.sum())
        second += total
        third += float((squares * scaled).sum())
        # The t quantile already allows for the fourth moment of normal items.
        fourth += float((squares * squares).sum()) - 3 * total**2 / len(values)
    return third / second**1.5, fourth / second**2


def _inflation(settings: CiSettings, runs: float, has_items: bool) -> float:
    """Return the factor on the variance for folds, which share training data."""
    if not settings.cross_validation:
        return 1.0
    if has_items or not settings.folds:
        # No estimate of this variance is unbiased for all learners (Bengio and Grandvalet 2004).
        return 2.0
    # This turns s² / J into Nadeau and Bengio's s² (1 / J + 1 / (K − 1)).
    return 1 + runs / (settings.folds - 1)


def _limits(
    estimate: Estimate, settings: CiSettings, has_items: bool
) -> tuple[Bounds, bool, float]:
    """Return one side's limits, whether it is a share of hits, and `Record.unseen_effect`.

    A plain mean declares no limits, so they come from --range or from the scores.
    """
    found = [task.values for tasks in estimate.observed for task in tasks if task.values]
    if not found:
        return estimate.side_limits, estimate.metric.is_proportion, estimate.metric.unseen_effect
    extremes = {value for values in found for value in values[:2]}
    lowest, highest = min(extremes), max(extremes)
    has_two_values = len(extremes) <= 2 and all(values.has_no_other_value for values in found)
    has_many_rows, limits, trust = estimate.sizes.rows >= FEW_ITEMS, UNLIMITED, 1.0
    if settings.range:
        limits = settings.value_range
        if lowest < limits[0] or highest > limits[1]:
            raise InputError(
                f"--range {settings.range} does not hold the scores, which go from {lowest:g} to "
                f"{highest:g}. Give the limits of their scale, or --range none."
            )
    elif lowest >= 0 and highest <= 1:
        limits, trust = (0.0, 1.0), max(values.trust_in_limits for values in found)
    elif has_two_values and has_items and len(extremes | {0}) == 2:
        limits = min(lowest, 0.0), max(highest, 0.0)
    elif has_two_values and has_many_rows and lowest < highest:
        limits = lowest, highest
    elif has_items and has_many_rows and (lowest >= 0 or highest <= 0):
        limits = (0.0, math.inf) if lowest >= 0 else (-math.inf, 0.0)
    return limits, has_two_values and extremes <= set(limits), trust


def _side(metric: Metric, limits: Bounds, value: float, tasks: Sequence[ObservedTask]) -> Side:
    # An item of one among T tasks has 1 / T of its effect.
    side = Side(value, len(tasks) * min(task.trials for task in tasks))
    if metric.threshold_tail and any(task.items.size > 1 for task in tasks):
        past = min(task.items_past_cutoff for task in tasks)
        side = side._replace(items_past_cutoff=past, worst=limits[metric.threshold_tail[0]])
    run_means = [task.mean_of_runs for task in tasks]
    if metric.chance is not None and not math.isnan(sum(run_means)):
        runs = min(task.runs.size for task in tasks)
        mean = sum(run_means) / len(tasks)
        side = side._replace(mean_of_runs=mean, chance=metric.chance, runs=runs)
    return side


def _notes(record: Record, has_clusters: bool) -> list[str]:
    runs, items = ([part.factor for part in record.variance.of(name)] for name in ("run", "item"))
    notes = []
    if any(factor.size == 2 for factor in runs):
        notes.append("Two runs say little about new runs, so the interval is rough.")
    if any(factor.size > 1 and factor.df + 1 < FEW_ITEMS for factor in items):
        units = "clusters or blocks of time" if has_clusters else "independent items"
        notes.append(
            f"In effect, the result rests on fewer than {FEW_ITEMS} {units}, so the interval is "
            "rough."
        )
    past_cutoff = [side.items_past_cutoff for side in record.sides]
    if any(count is not None and count < FEW_ITEMS for count in past_cutoff):
        notes.append(
            f"Fewer than {FEW_ITEMS} items lie past the cut-off, so the interval is rough."
        )
    return notes


def _configure(method: Method, settings: CiSettings, _: Sequence[Metric]) -> Method:
    return replace(
        method,
        scheme=partial(_scheme, settings.fixed),
        observe=partial(observe_task, settings.fixed),
        rule=partial(_rule, settings),
    )


METHOD = Method(
    name="crossed-t",
    summary="Allows for new runs and new items, with a t interval. This is the default.",
    describe=describe,
    allows_for="new {runs} and new {items}",
    scheme=partial(_scheme, ()),
    units=("run", "item"),
    marginals=3,
    rule=partial(_rule, CiSettings.model_construct()),
    interval="t",
    options=("cross_validation", "folds", "range"),
    configure=_configure,
)
