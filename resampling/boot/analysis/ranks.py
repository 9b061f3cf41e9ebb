"""This module ranks a group's scores, with the range of ranks that each could hold.

A score ranks below all that are clearly better, and above all that are clearly worse. "Clearly"
means by simultaneous intervals for every pair. If none of them errs, every rank is in its range.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from boot.analysis.estimands import Estimand, Estimands
from boot.analysis.options import Options
from boot.analysis.resampling import GroupResults
from boot.analysis.rows import rule_of
from boot.arrays import Flags
from boot.design.contrasts import Contrast, Selection
from boot.intervals.crossed_t import CrossedT
from boot.intervals.distributions import normal_quantile, t_quantile
from boot.intervals.rule import Bounds, NoIntervalError
from boot.kernels.differences import spread_of_differences
from boot.methods.base import Method
from boot.metrics.base import Metric
from boot.results.multiplicity import alpha_of_largest, max_t_alpha
from boot.results.summary import Row
from boot.results.verdicts import meets

# Draws of both runs and items count their interaction up to three times. Others count it once.
_MOST_OVERSTATED = math.sqrt(3)
# Pairs differ a little in the runs and tasks that bear on them.
_SLACK = 0.95


def ranked(
    rows: Sequence[Row], estimands: Estimands, results: GroupResults, options: Options
) -> list[Row]:
    """Return one group's rows with their ranks: metric by metric, and the best first."""
    ordered, alpha = [], options.joint_alpha / len(options.metrics)
    unpaired = tuple({unit: None for pair in estimands.pairs for unit in pair.unpaired})
    for metric in options.metrics:
        sign = 1 if options.direction(metric) == "higher" else -1
        of_metric = [row for row in rows if row.metric == metric.name]
        merit = {
            row.score: sign * row.estimate for row in of_metric if not math.isnan(row.estimate)
        }
        best_first = sorted(merit, key=lambda score: -merit[score])
        positions = {score: position for position, score in enumerate(best_first)}
        pairs = [pair for pair in estimands.pairs if positions.keys() >= set(pair.scores)]
        singles = [
            estimand
            for estimand in estimands.reported
            if estimand.metric is metric and estimand.contrast.scores[0] in merit
        ]
        for method in options.methods:
            beats = _clear_wins(metric, pairs, positions, sign, method, results, alpha)
            for row in of_metric:
                row.unpaired = unpaired
                if row.method != method.name or row.score not in merit:
                    continue
                row.rank = 1 + sum(value > merit[row.score] for value in merit.values())
                row.rank_low = 1 + int(beats[:, positions[row.score]].sum())
                row.rank_high = len(merit) - int(beats[positions[row.score]].sum())
                if row.rank == 1:
                    row.selection_bound = _selection_bound(
                        row.score, singles, sign, method, results, options.settings.alpha
                    )
        ordered += sorted(of_metric, key=lambda row: positions.get(row.score, len(positions)))
    return ordered


def _selection_bound(
    winner: str,
    estimands: Sequence[Estimand],
    sign: int,
    method: Method,
    results: GroupResults,
    alpha: float,
) -> float:
    """Return how bad the winner may truly be, allowing for its having been picked as the best.

    Bounds that hold for all the scores at once hold for whichever of them wins. The level comes
    from both tails of the replicates: one tail alone would count the skewness that the interval
    rule allows for already.
    """
    adjusted = alpha / len(estimands)
    if method.scheme and not method.multiplicities:
        replicates = (results.replicates(single, method)[0][0] for single in estimands)
        adjusted = max_t_alpha(alpha, replicates)
    estimand = next(single for single in estimands if single.contrast.scores == (winner,))
    with suppress(NoIntervalError):
        return _bounds(estimand, method, results, adjusted)[sign < 0]
    return math.nan


def _bounds(estimand: Estimand, method: Method, results: GroupResults, alpha: float) -> Bounds:
    estimate = results.estimate(estimand, method)
    return rule_of(estimate, method, results.observed(estimand)).bounds(alpha)


def _clear_wins(
    metric: Metric,
    pairs: Sequence[Contrast],
    positions: dict[str, int],
    sign: int,
    method: Method,
    results: GroupResults,
    alpha: float,
) -> Flags:
    """Return flags `[winner, loser]`. Only pairs that others do not settle need an interval."""
    beats = np.zeros((len(positions), len(positions)), bool)
    if not pairs:
        return beats
    alpha, could_be_clear = _screen(metric, pairs, method, results, alpha)
    candidates = [pair for pair, is_kept in zip(pairs, could_be_clear, strict=True) if is_kept]
    candidates.sort(key=lambda pair: abs(positions[pair.scores[0]] - positions[pair.scores[1]]))
    for pair in candidates:
        first, second = (positions[score] for score in pair.scores)
        winner, loser = sorted((first, second))
        if (beats[winner] & beats[:, loser]).any():
            # What beats a score also beats all that this score beats.
            beats[winner, loser] = True
            continue
        with suppress(NoIntervalError):
            verdict = "higher" if sign * (second - first) > 0 else "lower"
            low, high = _bounds(Estimand(metric, pair), method, results, alpha)
            beats[winner, loser] = meets(verdict, low, high, None)
    return beats


def _screen(
    metric: Metric, pairs: Sequence[Contrast], method: Method, results: GroupResults, alpha: float
) -> tuple[float, Flags]:
    """Return each pair's alpha, and flag the pairs whose interval might leave out 0."""
    if method.scheme is None or method.multiplicities:
        return alpha / len(pairs), np.ones(len(pairs), bool)
    # There are far fewer sides than pairs, so each side's replicates are gathered once.
    numbers: dict[tuple[str, Selection], int] = {}
    sides = [
        numbers.setdefault(side, len(numbers))
        for pair in pairs
        for side in zip(pair.scores, pair.selections, strict=True)
    ]
    first, second = np.array(sides).reshape(-1, 2).T
    singles = [Estimand(metric, Contrast((score,), (selection,))) for score, selection in numbers]
    estimates = np.array([results.estimate(single, method).value for single in singles])
    found = [results.replicates(single, method)[0][0] for single in singles]
    count = max(*map(len, found), 1)
    values = np.array([side if len(side) else np.full(count, np.nan) for side in found])
    sds, largest = spread_of_differences(values[:, ~np.isnan(values).any(axis=0)], first, second)
    alpha = alpha_of_largest(alpha, largest, len(pairs))
    distances = np.abs(estimates[first] - estimates[second])
    least = -normal_quantile(alpha / 2) / _MOST_OVERSTATED
    if len({selection for _, selection in numbers}) == 1 and sds.any():
        pair = Estimand(metric, pairs[int(sds.argmax())])
        least = max(least, _least_critical_value(pair, sds.max(), method, results, alpha))
    return alpha, ~(distances < least * sds)


def _least_critical_value(
    pair: Estimand, sd: float, method: Method, results: GroupResults, alpha: float
) -> float:
    """Return how many standard deviations all pairs of the same rows must differ by, or else 0.

    Where crossed-t draws only runs or only items, a standard error is the same multiple of the
    standard deviation for every pair, and its adjustments only widen the interval.
    """
    estimate = results.estimate(pair, method)
    with suppress(NoIntervalError):
        rule = rule_of(estimate, method, results.observed(pair))
        if isinstance(rule, CrossedT):
            drawn = [
                part.factor for part in rule.record.variance.components if part.factor.size > 1
            ]
            if len(drawn) == 1:
                units = estimate.sizes.runs if drawn[0].name == "run" else estimate.sizes.item_units
                return -t_quantile(alpha / 2, units - 1) * _SLACK * rule.se / sd
    return 0.0
