"""These are the losses of probabilities and of predicted numbers, as scikit-learn defines them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from boot.arrays import Floats
from boot.metrics.adapters.sums import NO_VARIANCE, centred, function_of_means
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput, true_classes
from boot_config.errors import InputError

# scikit-learn keeps probabilities this far from 0 and 1, so that a loss is finite.
_EPSILON = float(np.finfo(float).eps)
_ROWS_IN_CACHE = 16_384


def _classes(data: MetricInput) -> Any:
    return _as_in_heaviest_row(data, true_classes(data.sample))


def _errors(data: MetricInput) -> Floats:
    return np.asarray(data.numbers() - _as_in_heaviest_row(data, data.true_numbers()))


def _as_in_heaviest_row(data: MetricInput, truth: Any) -> Any:
    """Give rows of weight 0 a real row's truth, so that theirs has no part in any rounding."""
    weight = data.sample.weight
    if weight is None or not weight.any():
        return truth
    return np.where(weight > 0, truth, truth[weight.argmax()])


def _brier(_: Metric, data: MetricInput) -> Statistic:
    truth, predicted = _classes(data), data.probabilities()
    if predicted.ndim == 1:
        loss = np.square(predicted - truth)
    else:
        errors = predicted.copy()
        errors[np.arange(len(truth)), truth] -= 1
        loss = np.square(errors, out=errors).sum(axis=1)
        if errors.shape[1] == 2:
            # That makes it the positive class's own squared error.
            loss /= 2
    statistic = function_of_means(data, [loss])
    return replace(statistic, limits=(0.0, 1.0)) if len(data.group.classes) <= 2 else statistic


def _log_loss(_: Metric, data: MetricInput) -> Statistic:
    truth, predicted = _classes(data), data.probabilities()
    if predicted.ndim == 1:
        chance = np.where(truth, predicted, 1 - predicted)
    else:
        chance = predicted[np.arange(len(truth)), truth]
    parts = np.array_split(chance.clip(_EPSILON, 1 - _EPSILON), 1 + len(chance) // _ROWS_IN_CACHE)
    return function_of_means(data, [np.concatenate([-_log(part) for part in parts])])


def _log(values: Floats) -> Floats:
    """Sum the series of 2 artanh((x − 1) / (x + 1)). NumPy's last bit depends on the processor."""
    _, exponent = np.frexp(values * math.sqrt(0.5))
    near_one = np.ldexp(values, -exponent)
    ratio = (near_one - 1) / (near_one + 1)
    square, series = ratio * ratio, np.zeros(len(values))
    for power in range(21, 0, -2):
        series *= square
        series += 2 / power
    return np.asarray(ratio * series + exponent * math.log(2))


def _mae(_: Metric, data: MetricInput) -> Statistic:
    return function_of_means(data, [np.abs(_errors(data))])


def _mape(_: Metric, data: MetricInput) -> Statistic:
    truth = _as_in_heaviest_row(data, data.true_numbers())
    if not truth.all():
        raise InputError(
            f"--metric mape divides by the true value, which is 0 in {np.sum(truth == 0):,} of "
            f"the rows of {data.group.name}. Use mae, or leave those rows out with --where."
        )
    return function_of_means(data, [np.abs(_errors(data) / truth)])


def _mse(_: Metric, data: MetricInput) -> Statistic:
    return function_of_means(data, [np.square(_errors(data))])


def _rmse(_: Metric, data: MetricInput) -> Statistic:
    squared_errors = np.square(_errors(data))
    return function_of_means(data, [squared_errors], lambda mean: np.sqrt(np.maximum(mean, 0.0)))


def _r2(_: Metric, data: MetricInput) -> Statistic:
    def explained(squared_error: Floats, mean: Floats, mean_square: Floats) -> Floats:
        variance = mean_square - mean * mean
        return np.where(variance > NO_VARIANCE * mean_square, 1 - squared_error / variance, np.nan)

    truth = centred(data, data.true_numbers())
    return function_of_means(data, [np.square(_errors(data)), truth, np.square(truth)], explained)


_OF_PROBABILITIES: dict[str, Any] = {"reads": "probabilities", "target": "binary"}
_OF_NUMBERS: dict[str, Any] = {"reads": "numbers", "target": "real"}
_LOSS: dict[str, Any] = {"limits": (0.0, math.inf), "better": "lower"}

METRICS = [
    Metric(
        name="brier",
        title="Brier score",
        compute=_brier,
        limits=(0.0, 2.0),
        better="lower",
        **_OF_PROBABILITIES,
    ),
    Metric(name="log-loss", title="log loss", compute=_log_loss, **_OF_PROBABILITIES, **_LOSS),
    Metric(name="mae", title="mean absolute error", compute=_mae, **_OF_NUMBERS, **_LOSS),
    Metric(
        name="mape", title="mean absolute percentage error", compute=_mape, **_OF_NUMBERS, **_LOSS
    ),
    Metric(name="mse", title="mean squared error", compute=_mse, **_OF_NUMBERS, **_LOSS),
    Metric(name="rmse", title="root mean squared error", compute=_rmse, **_OF_NUMBERS, **_LOSS),
    Metric(
        name="r2",
        title="R²",
        compute=_r2,
        limits=(-math.inf, 1.0),
        undefined_with="one true value",
        **_OF_NUMBERS,
    ),
]
