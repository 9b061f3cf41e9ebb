"""These are the metrics of the whole ROC curve: the AUC, and average precision as in scikit-learn.

The AUC is the weighted share of positive-negative pairs in the right order; a tie counts one half.
Average precision is the precision at each score, weighted by the recall that it adds.
"""

from collections.abc import Mapping

import numpy as np

from boot.arrays import Counts, Floats
from boot.design.sample import Draws
from boot.kernels.compiling import inlined, kernel
from boot.kernels.run_pairs import RunPairs, count_run_pairs, score_run_counts
from boot.kernels.scan import BlockCounts, ScanRows, as_float, score_segments, start_at, walk_curve
from boot.kernels.vectors import Vector, broadcast, store, where
from boot.metrics.adapters.curve import CurveScan, roc_metric, whole_curve
from boot.metrics.base import Metric, Statistic, TrueCurve
from boot.metrics.inputs import MetricInput

# The table of pairs between runs pays while it is smaller than the rows, and has few runs.
_MOST_RUNS_FOR_PAIRS = 512
_SMALL_TABLE = 256


@inlined
def _add_wrong_pairs(
    wrong: Vector, _tp: Vector, fp: Vector, new_tp: Vector, new_fp: Vector, _limit: None
) -> Vector:
    return wrong + new_tp * (fp + new_fp * 0.5)


@inlined
def _add_both(
    sums: tuple[Vector, Vector],
    tp: Vector,
    fp: Vector,
    new_tp: Vector,
    new_fp: Vector,
    _limit: None,
) -> tuple[Vector, Vector]:
    """Add the wrongly ordered pairs, and the precision that is lost."""
    wrong, lost = sums
    false = fp + new_fp
    lost = where(new_tp > 0.0, lost + new_tp * false / (tp + new_tp + false), lost)
    return _add_wrong_pairs(wrong, tp, fp, new_tp, new_fp, None), lost


@inlined
def _right_share(wrong: Vector, positives: Vector, negatives: Vector) -> Vector:
    pairs = positives * negatives
    return (pairs - wrong) / pairs


@inlined
def _auc(rows: ScanRows, block: BlockCounts, start: int, stop: int) -> Vector:
    begin = start_at(rows, start)
    wrong, end = walk_curve(_add_wrong_pairs, broadcast(0.0), None, None, rows, block, begin, stop)
    return _right_share(wrong, as_float(end[1]), as_float(end[2]))


@kernel
def _scan_auc(rows: ScanRows, first: Counts, second: Counts, out: Floats) -> None:
    score_segments(_auc, rows, first, second, out)


@kernel
def _scan_both(rows: ScanRows, first: Counts, second: Counts, out: Floats) -> None:
    """Fill `out[AUC or AP, block, segment, lane]`. The AUC costs little beside the divisions."""
    nothing = broadcast(0.0), broadcast(0.0)
    for number in range(out.shape[1]):
        block = BlockCounts(first[number], second[number])
        for segment in range(out.shape[2]):
            begin, stop = start_at(rows, rows.segments[segment]), rows.segments[segment + 1]
            (wrong, lost), end = walk_curve(
                _add_both, nothing, None, None, rows, block, begin, stop
            )
            positives, negatives = as_float(end[1]), as_float(end[2])
            # Without a positive this is 0, as in scikit-learn, and without any row it is NaN.
            precision = (positives - lost) / where(positives == 0.0, negatives, positives)
            store(out[0, number], segment, _right_share(wrong, positives, negatives))
            store(out[1, number], segment, precision)


class _AreaScan(CurveScan):
    """Its formulas are the names "auc" and "ap"."""

    def fill(self, formulas: Mapping[int, str], draws: Draws, out: Floats, *, by_run: bool) -> None:
        columns = {name: column for column, name in formulas.items()}
        if "auc" in columns and self._fill_from_run_pairs(draws, out[columns["auc"]], by_run):
            del columns["auc"]
        if "ap" in columns:
            values = np.empty((2, *out.shape[1:]))
            _scan_both(*self.arguments(draws, by_run=by_run), values)
            auc, precision = values
            # Rows of one class have no value, but such a label stays in a mean over fixed labels.
            if not self.data.group.is_multilabel:
                precision[np.isnan(auc)] = np.nan
            for name, column in columns.items():
                out[column] = precision if name == "ap" else auc
        elif columns:
            _scan_auc(*self.arguments(draws, by_run=by_run), out[columns["auc"]])

    def _fill_from_run_pairs(self, draws: Draws, out: Floats, by_run: bool) -> bool:
        """Draws of runs alone need no scan for their AUC. Return whether that applied here."""
        sample = self.data.sample
        runs, rows = sample.group.runs, sample.group.rows
        fits = runs <= _MOST_RUNS_FOR_PAIRS and runs * runs <= max(rows, _SMALL_TABLE)
        if not fits or draws.units is not None or not (by_run or draws.runs is not None):
            return False

        def count() -> RunPairs:
            pooled = self.arrangement(by_run=False).rows(sample.segments(by_run=False), "run")
            return count_run_pairs(pooled, runs)

        pairs = self.data.cache.get(("run pairs", self.data.score, self.of_class), count)
        if draws.runs is None:
            out[:] = pairs.auc_by_run()[:, None]
        else:
            score_run_counts(pairs, draws.runs, out[:, 0])
        return True


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    return whole_curve(data, _AreaScan, metric.name)


def _true_auc(_: Metric, curve: TrueCurve) -> float:
    return float(np.trapezoid(curve.tpr, curve.fpr))


def _true_ap(_: Metric, curve: TrueCurve) -> float:
    found = curve.prevalence * curve.tpr
    flagged = found + (1 - curve.prevalence) * curve.fpr
    precision = np.divide(found, flagged, out=np.ones_like(found), where=flagged > 0)
    if curve.has_ties:
        return float(np.diff(curve.tpr) @ precision[1:])
    return float(np.trapezoid(precision, curve.tpr))


METRICS = [
    roc_metric(
        "auc",
        "AUC",
        compute=_compute,
        true_value=_true_auc,
        chance=0.5,
        takes_multilabel=True,
        has_placements=True,
        aliases=("auroc", "roc_auc"),
    ),
    roc_metric(
        "ap",
        "average precision",
        compute=_compute,
        true_value=_true_ap,
        chance=0.0,
        takes_multilabel=True,
        aliases=("auprc", "pr_auc", "average_precision"),
    ),
]
