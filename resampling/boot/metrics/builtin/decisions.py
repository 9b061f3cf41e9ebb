"""These are the metrics of decisions, as scikit-learn defines them.

A class that a resample lacks is left out of a mean over classes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boot.arrays import Floats
from boot.metrics.adapters.confusion import Confusion, ConfusionScan
from boot.metrics.adapters.curve import class_shares
from boot.metrics.adapters.sums import function_of_sums
from boot.metrics.base import ONE_CLASS, Metric, Statistic, TrueCurve
from boot.metrics.inputs import MetricInput, true_classes

Formula = Callable[[Confusion], Floats]


def _over_classes(values: Floats) -> Floats:
    return np.asarray(values.sum(axis=0))


def _mean_of_shares(hits: Floats, totals: Floats, fewest_classes: int) -> Floats:
    is_present = totals > 0
    classes = is_present.sum(axis=0)
    total = _over_classes(hits / (totals + ~is_present))
    return np.where(classes >= fewest_classes, total / classes, np.nan)


def _balanced_accuracy(counts: Confusion) -> Floats:
    return _mean_of_shares(counts.hits, counts.true, 2)


def _macro_f1(counts: Confusion) -> Floats:
    return 2 * _mean_of_shares(counts.hits, counts.true + counts.predicted, 1)


def _unlike_pairs(first: Floats, second: Floats) -> Floats:
    """Return the weight of the pairs of one row from each whose classes differ."""
    return _over_classes(first * (_over_classes(second) - second))


def _beyond_chance(counts: Confusion, scale: Floats) -> Floats:
    """Scale how many fewer errors there are than by chance. It is 0 for a constant prediction."""
    true, predicted = counts.true, counts.predicted
    gain = _unlike_pairs(true, predicted) - _over_classes(true) * _over_classes(counts.misses)
    value = np.where(np.count_nonzero(predicted, axis=0) > 1, gain / scale, 0.0)
    return np.where(np.count_nonzero(true, axis=0) > 1, value, np.nan)


def _mcc(counts: Confusion) -> Floats:
    true, predicted = counts.true, counts.predicted
    return _beyond_chance(
        counts, np.sqrt(_unlike_pairs(true, true) * _unlike_pairs(predicted, predicted))
    )


def _kappa(counts: Confusion) -> Floats:
    return _beyond_chance(counts, _unlike_pairs(counts.true, counts.predicted))


def _rarest_class(counts: Confusion) -> Floats:
    """Return the weight that all classes would have, if each were as rare as the rarest."""
    present = counts.true[counts.true > 0]
    return np.asarray(len(present) * present.min(initial=counts.true.sum()))


def _multilabel_f1(metric: Metric, data: MetricInput) -> Statistic:
    """Bind the mean F1 over all labels. As in scikit-learn, one that never occurs counts as 0."""
    truth, values = true_classes(data.sample), data.values
    if metric.threshold is None:
        remedy = f"but --metric {metric.name} needs decisions. Add --threshold, such as 0.5."
        data.refuse(f"Column {data.score!r} holds", values, (values != 0) & (values != 1), remedy)
    given = values if metric.threshold is None else data.reaches(values, metric.threshold)
    labels = truth.shape[1]

    def finish(*sums: Floats) -> Floats:
        hits, totals = np.array(sums[:labels]), np.array(sums[labels:])
        return np.asarray(2 * (hits / (totals + (totals == 0))).mean(axis=0))

    statistic = function_of_sums(data, [*(truth * given).T, *(truth + given).T], finish)
    shares = class_shares(data.sample)
    rarest = float(np.count_nonzero(shares) * shares[shares > 0].min(initial=1))
    return replace(statistic, informative_share=lambda: min(rarest, 1.0) or 1.0)


@dataclass(frozen=True)
class _Definition:
    formula: Formula
    # It returns the weight of the rows that the metric rests on.
    informative_weight: Formula
    # Whether it asks only if a row is right, which takes no sums for each class.
    ignores_classes: bool = False

    def compute(self, metric: Metric, data: MetricInput) -> Statistic:
        if data.group.is_multilabel:
            return _multilabel_f1(metric, data)
        if metric.target == "binary":
            data.require_two_classes(f"--metric {metric.name}")
        classes = max(len(data.group.classes), 2)
        is_merged = self.ignores_classes and classes > 2

        def new_scan() -> ConfusionScan:
            truth, given = true_classes(data.sample), data.decisions(metric.threshold)
            if is_merged:
                return ConfusionScan(data, truth * 0, (truth != given).astype(np.int32), 2)
            return ConfusionScan(data, truth, given, classes)

        scan = data.shared_scan(("confusion", is_merged), new_scan)

        def informative_share() -> float:
            counts = scan.observed()
            return min(float(self.informative_weight(counts) / (counts.true.sum() or 1)), 1.0)

        return Statistic(
            scan,
            self.formula,
            lambda by_run: scan.influence(self.formula, by_run),
            informative_share=informative_share,
        )

    def true_value(self, metric: Metric, curve: TrueCurve) -> float:
        threshold, cutoffs = metric.threshold, curve.cutoffs
        if threshold is None:
            return np.nan
        if curve.has_ties:
            fpr, tpr = (rates[cutoffs >= threshold][-1] for rates in curve[:2])
        else:
            fpr, tpr = (np.interp(-threshold, -cutoffs[1:-1], rates[1:-1]) for rates in curve[:2])
        shares = np.array([1 - curve.prevalence, curve.prevalence])
        misses = shares * [fpr, 1 - tpr]
        with np.errstate(invalid="ignore", divide="ignore"):
            return float(self.formula(Confusion(shares - misses, misses, misses[::-1])))


def _metric(name: str, title: str, definition: _Definition, **declaration: Any) -> Metric:
    declaration.setdefault("target", "class")
    return Metric(
        name=name,
        title=title,
        reads="decisions",
        compute=definition.compute,
        true_value=definition.true_value,
        **declaration,
    )


def _proportion(name: str, title: str, of_class: int, among: str, **declaration: Any) -> Metric:
    """Declare the share of hits among the rows that are of a class, or that were given it."""

    def totals(counts: Confusion) -> Floats:
        return np.asarray(getattr(counts, among)[of_class])

    lacking = "positive" if of_class else "negative"
    return _metric(
        name,
        title,
        _Definition(lambda counts: counts.hits[of_class] / totals(counts), totals),
        target="binary",
        undefined_with=f"no {lacking}" if among == "true" else f"no predicted {lacking}",
        is_proportion=True,
        **declaration,
    )


def _all_rows(counts: Confusion) -> Floats:
    return _over_classes(counts.true)


def _accuracy(counts: Confusion) -> Floats:
    return _over_classes(counts.hits) / _all_rows(counts)


def _true_or_predicted_positives(counts: Confusion) -> Floats:
    return np.asarray(counts.true[1] + counts.predicted[1])


def _f1(counts: Confusion) -> Floats:
    return np.asarray(2 * counts.hits[1] / _true_or_predicted_positives(counts))


def _twice_the_rarest_class(counts: Confusion) -> Floats:
    return 2 * _rarest_class(counts)


_CORRELATION: dict[str, Any] = {"undefined_with": ONE_CLASS, "limits": (-1.0, 1.0)}

METRICS = [
    _metric("accuracy", "accuracy", _Definition(_accuracy, _all_rows, True), is_proportion=True),
    _metric(
        "balanced-accuracy",
        "balanced accuracy",
        _Definition(_balanced_accuracy, _rarest_class),
        undefined_with=ONE_CLASS,
    ),
    _proportion("sensitivity", "sensitivity", 1, "true", aliases=("recall",)),
    _proportion("specificity", "specificity", 0, "true"),
    _proportion("precision", "precision", 1, "predicted", aliases=("ppv",)),
    _proportion("npv", "negative predictive value", 0, "predicted"),
    _metric(
        "f1",
        "F1",
        _Definition(_f1, _true_or_predicted_positives),
        target="binary",
        undefined_with="no true or predicted positive",
    ),
    _metric(
        "macro-f1",
        "macro-F1",
        _Definition(_macro_f1, _rarest_class),
        aliases=("f1_macro",),
        takes_multilabel=True,
    ),
    _metric(
        "mcc", "Matthews correlation", _Definition(_mcc, _twice_the_rarest_class), **_CORRELATION
    ),
    _metric("kappa", "Cohen's kappa", _Definition(_kappa, _twice_the_rarest_class), **_CORRELATION),
]
