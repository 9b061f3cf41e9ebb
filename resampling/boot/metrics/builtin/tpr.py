"""tpr@F is the true-positive rate at a false-positive rate F: the height of the ROC curve there.

Tied scores make a slanted piece of the curve, which is interpolated. At a vertical piece the top
counts.
"""

import numpy as np

from boot.arrays import Counts, Flags, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import (
    BlockCounts,
    Position,
    ScanRows,
    as_float,
    score_at_rates,
    skip_ahead,
    walk_curve,
)
from boot.kernels.vectors import Vector, broadcast, where
from boot.metrics.adapters.curve import at_false_positive_rate, part_of_curve, roc_metric
from boot.metrics.base import Metric, Statistic, TrueCurve
from boot.metrics.inputs import MetricInput

# 0.29 * 100 is just below 29 in floating point, yet 29 false positives in 100 are a rate of 0.29.
_ROUNDING = 1 + 2.0**-50


@inlined
def is_within(_tp: Vector, fp: Vector, limit: Vector) -> Vector:
    return fp <= limit


@inlined
def share_within(limit: Vector, fp: Vector, new_fp: Vector) -> Vector:
    """Return how much of a piece of the curve lies at or before `limit` false positives."""
    cut = where(fp * (_ROUNDING * _ROUNDING) < limit, (limit - fp) / new_fp, broadcast(0.0))
    return where(fp + new_fp <= limit, 1.0, cut)


@inlined
def _add_found(
    found: Vector, _tp: Vector, fp: Vector, new_tp: Vector, new_fp: Vector, limit: Vector
) -> Vector:
    return found + new_tp * share_within(limit, fp, new_fp)


@inlined
def _true_positive_rate(
    rows: ScanRows,
    block: BlockCounts,
    start: Position,
    stop: int,
    rate: float,
    positives: Vector,
    negatives: Vector,
) -> tuple[Vector, Position]:
    limit = negatives * (rate * _ROUNDING)
    start = skip_ahead(is_within, limit, rows, block, start, stop)
    found, _ = walk_curve(
        _add_found, as_float(start[1]), is_within, limit, rows, block, start, stop
    )
    return found / positives, start


@kernel
def _scan(
    rows: ScanRows, first: Counts, second: Counts, rates: Floats, classes: Floats, out: Floats
) -> None:
    score_at_rates(_true_positive_rate, rows, first, second, rates, classes, out)


def _true_value(metric: Metric, curve: TrueCurve) -> float:
    return float(np.interp(metric.parameter, curve.fpr, curve.tpr))


def _lowest_within(
    scores: Floats, label: Flags, weight: Floats | float, rate: float
) -> float | None:
    fp = np.cumsum(weight * ~label)
    past = min(fp.searchsorted(fp[-1] * rate * _ROUNDING, side="right"), len(fp) - 1)
    above = np.count_nonzero(scores[:past] > scores[past])
    return float(scores[above - 1]) if above else None


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    return part_of_curve(metric, data, _scan, lambda positives: positives, _lowest_within)


def _at(metric: Metric, rate: float) -> Metric:
    # Every curve has the height 1 at the false-positive rate 1, so that rate is refused too.
    return at_false_positive_rate(metric, rate if rate < 1 else 0)


METRICS = [roc_metric("tpr@F", "TPR at FPR {}", compute=_compute, true_value=_true_value, at=_at)]
