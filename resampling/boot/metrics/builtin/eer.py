"""The equal error rate is where the ROC curve, its points joined by lines, has FPR = 1 − TPR."""

import numpy as np

from boot.arrays import Counts, Floats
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
from boot.kernels.vectors import Vector, where
from boot.metrics.adapters.curve import part_of_curve, roc_metric
from boot.metrics.base import Metric, Statistic, TrueCurve
from boot.metrics.inputs import MetricInput

# The weights of all positives and of all negatives.
_Totals = tuple[Vector, Vector]


@inlined
def _gap(tp: Vector, fp: Vector, totals: _Totals) -> Vector:
    """Return the false-negative less the false-positive rate, times both totals."""
    positives, negatives = totals
    return (positives - tp) * negatives - fp * positives


@inlined
def _misses_more(tp: Vector, fp: Vector, totals: _Totals) -> Vector:
    return _gap(tp, fp, totals) > 0.0


@inlined
def _add_found(
    found: Vector, tp: Vector, fp: Vector, new_tp: Vector, new_fp: Vector, totals: _Totals
) -> Vector:
    gap, closed = _gap(tp, fp, totals), new_tp * totals[1] + new_fp * totals[0]
    return where(gap > 0.0, found + where(gap < closed, new_tp * gap / closed, new_tp), found)


@inlined
def _equal_error_rate(
    rows: ScanRows,
    block: BlockCounts,
    start: Position,
    stop: int,
    _rate: float,
    positives: Vector,
    negatives: Vector,
) -> tuple[Vector, Position]:
    totals = positives, negatives
    start = skip_ahead(_misses_more, totals, rows, block, start, stop)
    found, _ = walk_curve(
        _add_found, as_float(start[1]), _misses_more, totals, rows, block, start, stop
    )
    return (positives - found) / positives, start


@kernel
def _scan(
    rows: ScanRows, first: Counts, second: Counts, rates: Floats, classes: Floats, out: Floats
) -> None:
    score_at_rates(_equal_error_rate, rows, first, second, rates, classes, out)


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    # The errors of both classes count, each by half.
    return part_of_curve(metric, data, _scan, lambda positives: 2 * min(positives, 1 - positives))


def _true_value(_: Metric, curve: TrueCurve) -> float:
    return float(np.interp(1.0, curve.fpr + curve.tpr, curve.fpr))


METRICS = [
    roc_metric(
        "eer",
        "equal error rate",
        compute=_compute,
        true_value=_true_value,
        better="lower",
        chance=0.5,
    )
]
