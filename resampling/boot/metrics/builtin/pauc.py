"""pauc@F is the area under the ROC curve up to a false-positive rate F, as in scikit-learn.

McClish's (1989) scaling gives 0.5 for chance and 1 for a perfect detector, whatever F is.
"""

from dataclasses import replace

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import BlockCounts, Position, ScanRows, score_at_rates, walk_curve
from boot.kernels.vectors import Vector, broadcast
from boot.metrics.adapters.curve import at_false_positive_rate, part_of_curve, roc_metric
from boot.metrics.base import Metric, Statistic, TrueCurve
from boot.metrics.builtin.tpr import is_within, share_within
from boot.metrics.inputs import MetricInput


@inlined
def _add_area(
    area: Vector, _tp: Vector, fp: Vector, new_tp: Vector, new_fp: Vector, limit: Vector
) -> Vector:
    share = share_within(limit, fp, new_fp)
    # It is a share of `limit`, so that a perfect detector's area is exactly its positives' weight.
    return area + new_tp * share * (broadcast(1.0) - (fp + new_fp * share * 0.5) / limit)


@inlined
def _partial_auc(
    rows: ScanRows,
    block: BlockCounts,
    start: Position,
    stop: int,
    rate: float,
    positives: Vector,
    negatives: Vector,
) -> tuple[Vector, Position]:
    area, _ = walk_curve(
        _add_area, broadcast(0.0), is_within, negatives * rate, rows, block, start, stop
    )
    missed = (positives - area) / positives
    return broadcast(1.0) - missed / (2.0 - rate), start


@kernel
def _scan(
    rows: ScanRows, first: Counts, second: Counts, rates: Floats, classes: Floats, out: Floats
) -> None:
    score_at_rates(_partial_auc, rows, first, second, rates, classes, out)


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    return part_of_curve(metric, data, _scan, lambda positives: None)


def _true_value(metric: Metric, curve: TrueCurve) -> float:
    rate = metric.parameter
    inside = curve.fpr <= rate
    heights = np.append(curve.tpr[inside], np.interp(rate, curve.fpr, curve.tpr))
    area, chance = np.trapezoid(heights, np.append(curve.fpr[inside], rate)), rate**2 / 2
    return float(1 + (area - chance) / (rate - chance)) / 2


def _at(metric: Metric, rate: float) -> Metric:
    member = at_false_positive_rate(metric, rate)
    # The area is a mean over all the cut-offs up to the rate, which lie halfway on average.
    tail = member.threshold_tail and (False, rate / 2)
    return replace(member, limits=((1 - rate) / (2 - rate), 1.0), threshold_tail=tail)


METRICS = [
    roc_metric(
        "pauc@F",
        "standardised partial AUC to FPR {}",
        compute=_compute,
        true_value=_true_value,
        at=_at,
        chance=0.5,
    )
]
