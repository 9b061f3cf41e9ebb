"""fpr@T is the least false-positive rate at which the ROC curve reaches a true-positive rate T.

Tied scores make a slanted piece of the curve, which is interpolated.
"""

import numpy as np

from boot.arrays import Counts, Flags, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import (
    BlockCounts,
    Position,
    ScanRows,
    score_at_rates,
    skip_ahead,
    walk_curve,
)
from boot.kernels.vectors import Vector, broadcast, where
from boot.metrics.adapters.curve import part_of_curve, roc_metric
from boot.metrics.base import Metric, Statistic, TrueCurve
from boot.metrics.inputs import MetricInput

# Weights are summed in two orders, and at T = 1 the one total must reach the other.
_ROUNDING = 1 + 2.0**-36


@inlined
def _is_below(tp: Vector, _fp: Vector, wanted: Vector) -> Vector:
    return tp * _ROUNDING < wanted


@inlined
def _move_on(
    false_positives: Vector, tp: Vector, fp: Vector, new_tp: Vector, new_fp: Vector, wanted: Vector
) -> Vector:
    share = where(wanted < tp + new_tp, (wanted - tp) / new_tp, broadcast(1.0))
    return where(_is_below(tp, fp, wanted) & (new_tp > 0.0), fp + new_fp * share, false_positives)


@inlined
def _false_positive_rate(
    rows: ScanRows,
    block: BlockCounts,
    start: Position,
    stop: int,
    rate: float,
    positives: Vector,
    negatives: Vector,
) -> tuple[Vector, Position]:
    wanted = positives * rate
    start = skip_ahead(_is_below, wanted, rows, block, start, stop)
    false_positives, _ = walk_curve(
        _move_on, broadcast(0.0), _is_below, wanted, rows, block, start, stop
    )
    return false_positives / negatives, start


@kernel
def _scan(
    rows: ScanRows, first: Counts, second: Counts, rates: Floats, classes: Floats, out: Floats
) -> None:
    score_at_rates(_false_positive_rate, rows, first, second, rates, classes, out)


def _highest_reaching(scores: Floats, label: Flags, weight: Floats | float, rate: float) -> float:
    tp = np.cumsum(weight * label)
    return float(scores[tp.searchsorted(tp[-1] * rate / _ROUNDING)])


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    return part_of_curve(metric, data, _scan, lambda positives: 1 - positives, _highest_reaching)


def _true_value(metric: Metric, curve: TrueCurve) -> float:
    point = curve.tpr.searchsorted(metric.parameter / _ROUNDING)
    piece = slice(point - 1, point + 1)
    return float(np.interp(metric.parameter, curve.tpr[piece], curve.fpr[piece]))


def _at(metric: Metric, rate: float) -> Metric:
    if not 0 < rate <= 1:
        raise ValueError("a true-positive rate between 0 and 1, such as 0.95")
    return metric.member(rate, threshold_tail=(True, float(f"{1 - rate:.15g}")), chance=rate)


METRICS = [
    roc_metric(
        "fpr@T", "FPR at TPR {}", compute=_compute, true_value=_true_value, at=_at, better="lower"
    )
]
