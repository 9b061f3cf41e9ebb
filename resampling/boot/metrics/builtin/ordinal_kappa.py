"""This is Cohen's kappa with quadratic weights, as in scikit-learn's `cohen_kappa_score`.

An error costs the square of the number of places between the true and the predicted class.
"""

import numpy as np

from boot.arrays import Floats
from boot.metrics.adapters.sums import NO_VARIANCE, centred, function_of_means
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput, true_classes


def _kappa(squared_error: Floats, x: Floats, y: Floats, squares: Floats) -> Floats:
    by_chance = squares - 2 * x * y
    return np.where(by_chance > NO_VARIANCE * squares, 1 - squared_error / by_chance, np.nan)


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    truth = true_classes(data.sample).astype(float)
    errors = data.decisions(metric.threshold) - truth
    y = centred(data, truth)
    x = y + errors
    return function_of_means(data, [errors * errors, x, y, x * x + y * y], _kappa)


METRICS = [
    Metric(
        name="quadratic-kappa",
        title="quadratic-weighted kappa",
        compute=_compute,
        reads="decisions",
        target="ordered",
        limits=(-1.0, 1.0),
        undefined_with="one class",
        aliases=("qwk",),
    )
]
