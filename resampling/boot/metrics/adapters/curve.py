"""This adapter serves metrics of the ROC curve, whose kernels walk the rows in order of score."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boot.arrays import Counts, Flags, Floats
from boot.design.sample import Draws, Sample
from boot.kernels.scan import ScanRows, weigh_classes
from boot.kernels.vectors import LANES
from boot.metrics.adapters.influence import bins_by_class, influence_by_bins
from boot.metrics.adapters.ranking import placement_influence, ranking_of, score_and_label
from boot.metrics.arrangement import Arrangement
from boot.metrics.base import ONE_CLASS, Metric, Scan, Statistic
from boot.metrics.inputs import MetricInput, positive_scores, true_classes

# It takes the arguments of `score_at_rates` that follow its `score`.
RateKernel = Callable[[ScanRows, Counts, Counts, Floats, Floats, Floats], None]
# It gets the scores in descending order, their labels and weights, and the metric's rate.
CutoffFinder = Callable[[Floats, Flags, Floats | float, float], float | None]


class AtRate(NamedTuple):
    """This is the formula of a metric that walks the curve only as far as some rate."""

    kernel: RateKernel
    rate: float


@dataclass(frozen=True, eq=False)
class CurveScan(Scan[Any]):
    """This walks along one curve, for `AtRate` formulas, which share the classes' weights."""

    data: MetricInput
    # For the curve of one of several classes against the rest.
    of_class: int | None = None

    def arrangement(self, *, by_run: bool) -> Arrangement:
        sample, score, of_class = self.data.sample, self.data.score, self.of_class

        def arrange() -> Arrangement:
            ranking = ranking_of(sample, score, by_run=by_run, of_class=of_class)
            return Arrangement(sample, sample.weight, *ranking)

        by_run &= sample.group.runs > 1
        return self.data.cache.get(("ranked", score, of_class, by_run), arrange)

    def arguments(self, draws: Draws, *, by_run: bool) -> tuple[ScanRows, Counts, Counts]:
        segments = self.data.sample.segments(by_run=by_run)
        return self.arrangement(by_run=by_run).under(draws, segments)

    def fill(self, formulas: Mapping[int, Any], draws: Draws, out: Floats, *, by_run: bool) -> None:
        arguments = self.arguments(draws, by_run=by_run)
        class_weights = np.empty((*out.shape[1:3], 2, LANES))
        weigh_classes(*arguments, class_weights)
        by_kernel: dict[RateKernel, list[int]] = {}
        for column in sorted(formulas, key=lambda column: formulas[column].rate):
            by_kernel.setdefault(formulas[column].kernel, []).append(column)
        for kernel, columns in by_kernel.items():
            rates = np.array([formulas[column].rate for column in columns])
            values = np.empty((len(columns), *out.shape[1:]))
            kernel(*arguments, rates, class_weights, values)
            out[columns] = values

    def influence(self, formula: Any, by_run: bool) -> Floats:
        sample = self.data.sample
        score, label = score_and_label(sample, self.data.score, self.of_class)
        return influence_by_bins(sample, self, formula, bins_by_class(label, score), by_run=by_run)


@dataclass(frozen=True, eq=False)
class _MeanOverClasses(Scan[Any]):
    """This averages over the classes that have a value in a resample, each against the rest."""

    curves: list[CurveScan]

    def fill(self, formulas: Mapping[int, Any], draws: Draws, out: Floats, *, by_run: bool) -> None:
        values, total, classes = np.zeros((3, len(formulas), *out.shape[1:]))
        for curve in self.curves:
            curve.fill(dict(enumerate(formulas.values())), draws, values, by_run=by_run)
            is_defined = ~np.isnan(values)
            np.add(total, values, out=total, where=is_defined)
            classes += is_defined
        with np.errstate(invalid="ignore"):
            out[list(formulas)] = total / classes

    def influence(self, formula: Any, by_run: bool) -> Floats:
        total = np.zeros(self.curves[0].data.group.rows)
        for curve in self.curves:
            total += np.nan_to_num(curve.influence(formula, by_run))
        return total


def roc_metric(name: str, title: str, **declaration: Any) -> Metric:
    """Declare a metric that sees only the order of the scores of two classes."""
    return Metric(
        name=name,
        title=title,
        reads="scores",
        target="binary",
        undefined_with=ONE_CLASS,
        **declaration,
    )


def at_false_positive_rate(metric: Metric, rate: float, **changes: Any) -> Metric:
    """Return the member of a family whose cut-off leaves this share of the negatives above it."""
    if not 0 < rate <= 1:
        raise ValueError("a false-positive rate between 0 and 1, such as 0.1")
    tail = (False, rate) if rate < 1 else None
    return metric.member(rate, threshold_tail=tail, chance=metric.chance or rate, **changes)


def whole_curve(data: MetricInput, scan_type: type[CurveScan], formula: str) -> Statistic:
    """Bind a metric of the whole curve. With more than two classes, it is their mean."""
    sample = data.sample
    if data.group.label is not None:
        curve = data.shared_scan(scan_type, lambda: scan_type(data))

        def influence(by_run: bool) -> Floats:
            if formula == "auc":
                return placement_influence(sample, data.score, by_run=by_run)
            return curve.influence(formula, by_run)

        return Statistic(curve, formula, influence, informative_share=lambda: None)
    shares = class_shares(sample)
    present = np.flatnonzero(shares).tolist() or [0]
    classes = range(len(shares)) if data.group.is_multilabel else present
    mean = data.shared_scan(
        scan_type, lambda: _MeanOverClasses([scan_type(data, number) for number in classes])
    )
    return Statistic(
        mean,
        formula,
        lambda by_run: mean.influence(formula, by_run),
        informative_share=lambda: min(float(len(present) * shares[present].min()), 1.0),
    )


def part_of_curve(
    metric: Metric,
    data: MetricInput,
    kernel: RateKernel,
    informative_share: Callable[[float], float | None],
    find_cutoff: CutoffFinder | None = None,
) -> Statistic:
    """Bind a metric that walks part of the curve. `informative_share` gets the prevalence."""
    data.require_two_classes(f"--metric {metric.name}")
    sample, formula = data.sample, AtRate(kernel, metric.parameter)
    curve = data.shared_scan(CurveScan, lambda: CurveScan(data))

    def cutoff() -> float | None:
        if find_cutoff is None or not class_shares(sample).all():
            return None
        order = ranking_of(sample, data.score, by_run=False).order
        weight: Floats | float = 1.0
        if sample.weight is not None:
            order = order[sample.weight.take(order) > 0]
            weight = sample.weight.take(order)
        scores = positive_scores(sample, data.score).take(order)
        return find_cutoff(scores, sample.label.take(order), weight, metric.parameter)

    return Statistic(
        curve,
        formula,
        lambda by_run: curve.influence(formula, by_run),
        informative_share=lambda: informative_share(float(class_shares(sample)[1])),
        cutoff=cutoff,
    )


def class_shares(sample: Sample) -> Floats:
    """Return the share of the weight that has each class, or each of several labels."""

    def compute() -> Floats:
        classes = true_classes(sample)
        weight = np.ones(len(classes)) if sample.weight is None else sample.weight
        totals = (
            np.bincount(classes, weight, 2) if classes.ndim == 1 else (classes.T * weight).sum(1)
        )
        return np.asarray(totals / max(weight.sum(), math.ulp(0)))

    return sample.memo.get("class shares", compute)
