"""This module turns an estimate into a row of the summary: its interval, verdict and notes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from boot.analysis.estimands import Estimand
from boot.analysis.options import Options
from boot.analysis.resampling import GroupResults, Observed, mean_over_tasks, total_sizes
from boot.design.study import Group
from boot.intervals.crossed_t import CrossedT, bounds_of
from boot.intervals.rule import Estimate, NoIntervalError, Rule, combine
from boot.methods.base import Method
from boot.metrics.base import UNLIMITED
from boot.results.multiplicity import max_t_alpha
from boot.results.summary import Row
from boot.results.verdicts import could_change, margin_p_value, verdict_of
from boot_config.errors import InputError

# This is the alpha of an interval that is little more than its centre.
_NARROW = 0.99
# Pooling gets a note where it would move an estimate by this share.
_NOTABLE_SHIFT = 0.01
# An assumed range gets a note where it makes the interval this many times as wide.
_NOTABLE_WIDENING = 1.25


def alphas_of(
    estimands: Sequence[Estimand], method: Method, results: GroupResults, options: Options
) -> list[float]:
    """Return each estimand's alpha. Under --simultaneous, those that share draws use max-t."""
    if not options.settings.simultaneous:
        return [options.settings.alpha] * len(estimands)
    share = options.joint_alpha / len(estimands)
    alphas = [share] * len(estimands)
    if method.scheme is None or method.multiplicities:
        return alphas
    sharing_draws = defaultdict(list)
    for number, (_, contrast, _, _) in enumerate(estimands):
        # An unpaired score draws alike in every pair that it is part of.
        sharing_draws[None if contrast.unpaired else contrast.selections[0]].append(number)
    for numbers in sharing_draws.values():
        sides = (results.replicates(estimands[number], method) for number in numbers)
        replicates = (combine([values[0] for values in pair]) for pair in sides)
        alpha = max_t_alpha(options.joint_alpha * len(numbers) / len(estimands), replicates)
        for number in numbers:
            alphas[number] = alpha
    return alphas


def rule_of(estimate: Estimate, method: Method, sides: Sequence[Sequence[Observed]]) -> Rule:
    """Return the method's interval rule, or raise `NoIntervalError` with the reason."""
    if not all(sides):
        raise NoIntervalError("no rows are left")
    if not math.isnan(estimate.value):
        return method.rule(estimate)
    if not all(task.has_weight for side in sides for task in side):
        raise NoIntervalError("all weights are 0")
    if estimate.sizes.usable_runs == 0 and estimate.sizes.runs > 1:
        raise NoIntervalError(f"each run has {estimate.metric.undefined_with}")
    raise NoIntervalError(f"the rows have {estimate.metric.undefined_with}")


def result_row(
    group: Group,
    estimand: Estimand,
    method: Method,
    results: GroupResults,
    options: Options,
    alpha: float,
) -> Row:
    settings, scores = options.settings, estimand.contrast.scores
    estimate, sides = results.estimate(estimand, method), results.observed(estimand)
    sizes, replicates = estimate.sizes, estimate.replicates
    tasks = [task for side in sides for task in side]
    has_runs = any(task.sizes.runs > 1 for task in tasks)
    row = Row(
        group=tuple(group.key.values()),
        score=scores[0],
        metric=estimand.metric.name,
        method=method.name,
        interval=method.interval,
        estimate=estimate.value,
        level=settings.level,
        runs=sizes.runs,
        items=sizes.items,
        rows=sizes.rows,
        positives=sizes.positives,
        resamples=len(replicates),
        undefined=int(np.count_nonzero(np.isnan(replicates))),
        seed=settings.seed,
        notes=list(_notes(estimand, estimate, sides, settings.average == "runs")),
        average="runs" if has_runs and settings.average == "runs" else "pooled",
        clusters=None if group.member is None else sizes.item_units,
        lacking_rows=estimand.lacking_rows,
        unpaired=estimate.unpaired,
        shares_items=any(task.shares_items for task in tasks),
    )
    if group.task is not None and all(task.sizes.rows == task.sizes.runs for task in tasks):
        # One value for each run and task has no items, however its rows were numbered.
        row.items = 1
    if len(scores) == 2:
        row.against = scores[1]
        row.score_estimate, row.against_estimate = estimate.side_values
    if settings.against is not None:
        row.reference = settings.against
    for name, side in zip(("cutoff", "against_cutoff"), sides, strict=False):
        if len(side) == 1 and side[0].cutoff is not None:
            setattr(row, name, side[0].cutoff)
    if options.keep_replicates:
        row.replicates = replicates
        if method.multiplicities and sizes.runs:
            multiplicities = method.multiplicities(sizes.runs)
            row.probabilities = multiplicities / multiplicities.sum()
    try:
        _add_interval(row, rule_of(estimate, method, sides), estimand, options, alpha)
    except NoIntervalError as reason:
        row.notes.insert(0, f"There is no interval: {str(reason).format(method=method.name)}.")
    return row


def _add_interval(row: Row, rule: Rule, estimand: Estimand, options: Options, alpha: float) -> None:
    interval = rule.interval(alpha)
    row.low, row.high = interval.bounds
    row.se, row.df, row.mc_error = rule.se, interval.df, max(interval.mc_errors)
    row.adjustments = ", ".join(interval.adjustments)
    row.notes += interval.notes
    if isinstance(rule, CrossedT):
        row.record = rule.record
        if rule.record.is_binomial:
            row.interval = "exact"
        if estimand.metric.name == "mean" and row.record.side_limits != UNLIMITED:
            row.range = ",".join(f"{limit:g}" for limit in row.record.side_limits)
            if "unseen items" in interval.adjustments and not options.settings.range:
                row.notes += _note_on_range(row, alpha)
    if (hypothesis := options.settings.hypothesis) is None:
        return
    lowest, highest = row.record.side_limits if row.record else estimand.metric.limits
    if hypothesis.margin and hypothesis.margin >= highest - lowest:
        raise InputError(
            f"--margin {hypothesis.margin:g} could never be missed, since {estimand.metric.name} "
            f"lies between {lowest:g} and {highest:g} here. For 3 percentage points, write 0.03."
        )
    hypothesis = hypothesis._replace(better=options.direction(estimand.metric))
    low, high = row.low - hypothesis.reference, row.high - hypothesis.reference
    row.p = rule.p_value(hypothesis.reference)
    row.verdict = verdict_of(low, high, hypothesis.margin, hypothesis.better)
    if hypothesis.margin and row.low < row.high:
        centre = sum(rule.bounds(_NARROW)) / 2
        row.p_margin = margin_p_value(rule.p_value, centre, row.verdict, hypothesis)
    if could_change(low, high, interval.mc_errors, hypothesis):
        more = 10 * options.settings.resamples
        row.notes.append(f"This result is borderline. Run it again with --resamples {more}.")


def _note_on_range(row: Row, alpha: float) -> list[str]:
    """Explain a bound that rests on the range that was assumed, more than on the scores."""
    assert row.record is not None
    if row.record.is_proportion or not row.record.has_two_limits:
        return []
    low, high = bounds_of(replace(row.record, side_limits=UNLIMITED), alpha)
    if row.high - row.low <= _NOTABLE_WIDENING * (high - low):
        return []
    return [
        "The interval was widened, to allow for rare extreme scores that the items may lack. If "
        "there can be none, as when each score is itself an average, --range none gives "
        f"[{low:.3g}, {high:.3g}]."
    ]


def _notes(
    estimand: Estimand, estimate: Estimate, sides: Sequence[Sequence[Observed]], by_run: bool
) -> Iterator[str]:
    """Yield what a reader should know about the observed data."""
    metric, scores = estimand.metric, estimand.contrast.scores
    if dropped := estimand.dropped_rows:
        rows = "1 row was" if dropped == 1 else f"{dropped:,} rows were"
        yield f"{rows} left out for a missing score."
    if not all(sides):
        return
    all_sizes = [task.sizes for side in sides for task in side]
    worst = max(all_sizes, key=lambda sizes: sizes.runs - sizes.usable_runs)
    if by_run and worst.usable_runs < worst.runs > 1:
        yield (
            f"The mean over runs leaves out {worst.runs - worst.usable_runs} of {worst.runs} runs, "
            f"which have {metric.undefined_with}."
        )
    if estimate.unpaired:
        # The row's counts are those of both sides together.
        first, second = map(total_sizes, sides)
        if "runs" in estimate.unpaired and max(first.runs, second.runs) > 1:
            yield (
                f"There are {first.runs:,} runs of {scores[0]} and {second.runs:,} of {scores[1]}."
            )
        if min(first.items, second.items) < estimate.sizes.items and first.rows > first.runs:
            yield (
                f"{scores[0]} is scored on {first.items:,} of the items, and {scores[1]} on "
                f"{second.items:,}."
            )
    if len(scores) == 2:
        yield from _notes_on_a_pair(estimand, estimate, sides, by_run)
    elif by_run and metric.reads != "scores":
        pooled = mean_over_tasks([task.value_otherwise for task in sides[0]])
        if abs(pooled - estimate.value) > _NOTABLE_SHIFT * abs(estimate.value):
            yield f"Each run counts equally. With --average pooled, the estimate is {pooled:.4g}."
    for score, value, side in zip(scores, estimate.side_values, sides, strict=True):
        if metric.has_placements and value < 0.5 and _is_clearly_not_chance(value, side):
            yield (
                f"The AUC of {score} is clearly under 0.5. If a lower score means positive, add "
                f"--flip {score}."
            )


def _notes_on_a_pair(
    estimand: Estimand, estimate: Estimate, sides: Sequence[Sequence[Observed]], by_run: bool
) -> Iterator[str]:
    first, second = (mean_over_tasks([task.value_otherwise for task in side]) for side in sides)
    if estimate.sizes.usable_runs > 1 and estimate.value * combine([first, second]) < 0:
        other_way = "With all runs' rows pooled" if by_run else "Averaged over runs"
        yield (
            f"{other_way}, the difference has the opposite sign ({first - second:+.2g}). The runs "
            "may differ in their size or in the scale of their scores: see --average."
        )
    if estimate.value == 0 and not estimate.unpaired:
        (one, other), (selection, _), _ = estimand.contrast
        tables = [task.group.scores for task in selection.tasks]
        if all(np.array_equal(table[one], table[other], equal_nan=True) for table in tables):
            yield "The two scores are identical."


def _is_clearly_not_chance(auc: float, tasks: Sequence[Observed]) -> bool:
    """Compare with three standard errors of the Mann–Whitney statistic of one run."""
    sizes = total_sizes(tasks)
    if not sizes.positives:
        return False
    share = sizes.positives / sizes.rows
    return (0.5 - auc) ** 2 > 9 / (12 * sizes.item_units * share * (1 - share))
