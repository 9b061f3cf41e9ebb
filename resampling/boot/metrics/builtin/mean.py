"""This is the weighted mean of the scores: an accuracy, a loss, or one value per run."""

from dataclasses import replace

from boot.metrics.adapters.sums import function_of_means
from boot.metrics.base import UNLIMITED, Metric, Statistic
from boot.metrics.inputs import MetricInput


def _compute(_: Metric, data: MetricInput) -> Statistic:
    values = data.numbers()
    statistic = function_of_means(data, [values])
    values = data.with_weight(values)
    are_hits = bool(((values == 0) | (values == 1)).all())
    attainable = float(values.min()), float(values.max())
    return replace(statistic, limits=(0.0, 1.0) if are_hits else None, attainable=attainable)


METRICS = [
    Metric(
        name="mean",
        title="mean",
        compute=_compute,
        reads="numbers",
        target="none",
        limits=UNLIMITED,
        better=None,
        true_value=lambda metric, curve: curve.mean,
    )
]
