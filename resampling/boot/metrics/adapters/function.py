"""This adapter turns a user's own function into a metric.

`of_sums` takes a function of summed counts, and calls it for many resamples at once. A function
``f(y_true, y_pred)`` is called once for each resample. It gets the drawn rows, unless it shows that
a weight of n has the effect of n copies of a row.
"""

import inspect
import math
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Floats
from boot.design.sample import Draws
from boot.design.study import Group
from boot.kernels.vectors import LANES
from boot.metrics.adapters.influence import (
    MOST_BINS,
    bins_by_class,
    influence_by_bins,
    quantile_bins,
)
from boot.metrics.adapters.sums import function_of_sums
from boot.metrics.base import UNLIMITED, Metric, Scan, Statistic
from boot.metrics.inputs import MetricInput, true_classes
from boot_config.errors import InputError


def of_sums(
    function: Callable[[Any], Any],
    *,
    name: str | None = None,
    limits: tuple[float, float] = UNLIMITED,
) -> Any:
    """A metric that is a function of summed counts, such as BLEU, chunk F1 or mean IoU.

    Give it as `metric`. Each score then has a row of counts for each item.

    Parameters
    ----------
    function
        It maps an array of sums ``[resample, count]`` to the values ``[resample]``.
    name
        The metric's name in the result. By default it is the function's.
    limits
        The lowest and the highest value that the metric can take, which bounds then respect.

    Examples
    --------
    >>> f1 = boot.of_sums(lambda sums: 2 * sums[:, 0] / (sums[:, 0] + sums.sum(axis=1)), name="F1")
    >>> found_missed_wrong = [[3, 1, 0], [2, 0, 1], [4, 1, 1], [1, 0, 0]] * 10
    >>> boot.ci({"score": found_missed_wrong}, metric=f1)[["metric", "estimate"]].round(3)
      metric  estimate
    0     F1     0.833
    """
    if not (callable(function) and limits[0] < limits[1]):
        raise InputError(
            "boot.of_sums takes a function and, as limits, a lower and a higher number."
        )
    name = name or name_of(function)
    return Metric(
        name=name,
        title=name,
        compute=partial(_bind_sums, function),
        reads="counts",
        target="none",
        limits=(float(limits[0]), float(limits[1])),
        better=None,
        undefined_with="no value",
    )


# A function need not be safe to call from several threads at once.
_ONE_AT_A_TIME = threading.RLock()
# Whether a function uses its weights is tried on up to this many rows.
_TRIAL_ROWS = 2000
# A function's value may pass its limits by this much.
_ROUNDING = 1e-6


def _bind_sums(function: Callable[[Any], Any], metric: Metric, data: MetricInput) -> Statistic:
    counts = data.summable(f"Column {data.score!r}", data.values).reshape(data.group.rows, -1)
    if counts.shape[1] < 2:
        raise InputError(
            f"--metric {metric.name} needs a row of counts for each item, but {data.score!r} has "
            "one number. Give an array of items × counts, or columns as in --score 'n_{class}'."
        )

    def finish(*sums: Floats) -> Floats:
        by_resample = np.stack(sums, axis=-1).reshape(-1, len(sums))
        has_rows, values = ~np.isnan(by_resample[:, 0]), np.full(len(by_resample), np.nan)
        with _ONE_AT_A_TIME:
            returned = np.asarray(function(by_resample[has_rows]), float)
        if returned.shape != (has_rows.sum(),):
            raise InputError(
                f"--metric {metric.name} returned the shape {returned.shape} for sums of the shape "
                f"{by_resample[has_rows].shape}. Return one value for each row of the sums."
            )
        values[has_rows] = np.where(np.isfinite(returned), returned, np.nan)
        return values.reshape(sums[0].shape)

    low, high = metric.limits
    with np.errstate(all="ignore"):
        weight = 1.0 if data.group.weight is None else data.group.weight
        value = finish(*(counts.T * weight).sum(axis=1, keepdims=True)).item()
    nearest = min(max(value, low), high)
    if abs(value - nearest) > _ROUNDING * max(abs(nearest), 1):
        raise InputError(
            f"--metric {metric.name} is {value:g} for {data.score!r} in {data.group.name}, outside "
            f"its limits of {low:g} and {high:g}. Correct the limits, or the function."
        )
    return function_of_sums(data, list(counts.T), finish)


def function_metric(function: Any) -> Metric:
    if not callable(function):
        raise InputError(f"--metric {function!r}: give a metric's name, or a function.")
    name = name_of(function)
    return Metric(
        name=name,
        title=name,
        compute=_bind_calls,
        reads="anything",
        target="any",
        limits=UNLIMITED,
        better=None,
        undefined_with="no value",
        takes_multilabel=True,
        function=function,
    )


def name_of(function: Callable[..., Any]) -> str:
    # A `functools.partial` keeps its function in `func`.
    named = getattr(function, "func", function)
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")


def _bind_calls(metric: Metric, data: MetricInput) -> Statistic:
    calls = _Calls(metric, data)
    return Statistic(
        calls,
        None,
        lambda by_run: influence_by_bins(data.sample, calls, None, calls.bins(), by_run=by_run),
        informative_share=lambda: 1.0 if data.group.label is None else None,
    )


class _Calls(Scan[None]):
    """Rows that a resample lacks are left out of the call, as they would be of a copy."""

    def __init__(self, metric: Metric, data: MetricInput) -> None:
        self._name, self._sample = metric.name, data.sample
        self._function: Any = metric.function
        self._truth, self._predicted = _arguments(data)
        self._has_answered = False
        self._accepts_weights = _accepts_weights(self._function)
        uses_weights = self._weights_are_copies = False
        if self._accepts_weights:
            uses_weights, self._weights_are_copies = self._try_weights()
        weight = data.group.weight
        if not uses_weights and weight is not None and len(set(weight) - {0}) > 1:
            raise InputError(
                f"--metric {metric.name} does not use the rows' weights. Let it take and use "
                "sample_weight, or add --no-weight."
            )

    def fill(
        self, formulas: Mapping[int, None], draws: Draws, out: Floats, *, by_run: bool
    ) -> None:
        sample, (column,) = self._sample, formulas
        segments = sample.segments(by_run=by_run).tolist()
        factors = []
        if draws.runs is not None:
            factors.append((draws.runs, sample.factor("run").codes))
        if draws.units is not None:
            codes = sample.factor(draws.unit).codes if draws.codes is None else draws.codes
            factors.append((draws.units, codes))
        # Few units have few different draws, and the observed data are the same in every lane.
        first_lanes: dict[bytes, tuple[int, int]] = {}
        are_few = sum(counts.shape[1] for counts, _ in factors) <= LANES
        for block, lane in np.ndindex(draws.blocks, LANES):
            if are_few:
                key = b"".join(counts[block, :, lane].tobytes() for counts, _ in factors)
                first = first_lanes.setdefault(key, (block, lane))
                if first != (block, lane):
                    out[column, block, :, lane] = out[column, first[0], :, first[1]]
                    continue
            times = np.ones(sample.group.rows, np.int64)
            for counts, codes in factors:
                times *= counts[block, :, lane] if codes is None else counts[block, codes, lane]
            if sample.group.weight is not None:
                times *= sample.group.weight > 0
            for segment, start in enumerate(segments[:-1]):
                rows = start + np.flatnonzero(times[start : segments[segment + 1]])
                out[column, block, segment, lane] = self._value(rows, times[rows])

    def bins(self) -> Codes:
        """Put together the rows that are likely to have a like influence."""
        group, predicted = self._sample.group, self._predicted
        if group.label is not None and predicted.ndim == 1:
            return bins_by_class(group.label, predicted)
        if group.classes:
            truth = true_classes(self._sample)
            if predicted.ndim == 1:
                return bins_by_class(predicted == self._truth, truth)
            if truth.ndim == 1:
                return quantile_bins(predicted[np.arange(len(truth)), truth], MOST_BINS)
        errors = predicted if self._truth is None else (predicted.T - self._truth.T).T
        return quantile_bins(errors.reshape(len(errors), -1).sum(axis=1), MOST_BINS)

    def _value(self, rows: NDArray[np.intp], times: NDArray[np.int64]) -> float:
        """Return the metric of these rows, each of which was drawn so many times."""
        if not len(rows):
            return math.nan
        if not self._weights_are_copies:
            rows, times = rows.repeat(times), np.ones(times.sum(), np.int64)
        weight = self._sample.group.weight
        return self._call(
            rows, times.astype(np.float64) if weight is None else times * weight[rows]
        )

    def _try_weights(self) -> tuple[bool, bool]:
        """Say whether the function uses weights, and whether a weight of n acts as n copies."""
        total, rng = self._sample.group.rows, np.random.default_rng(0)
        rows = np.sort(rng.choice(total, min(total, _TRIAL_ROWS), replace=False))
        times = rng.geometric(0.4, len(rows))
        with warnings.catch_warnings(action="ignore"):
            weighted = self._call(rows, times.astype(np.float64))
            plain = self._call(rows, np.ones(len(rows)))
            repeated = self._call(rows.repeat(times), np.ones(times.sum()))
        are_copies = math.isclose(weighted, repeated, rel_tol=1e-6)
        if weighted == plain:
            # That may be chance, as with a perfect score, but repeated rows are right either way.
            return are_copies, False
        return True, are_copies

    def _call(self, rows: NDArray[np.intp], weight: Floats) -> float:
        truth = None if self._truth is None else self._truth[rows]
        weights = {"sample_weight": weight} if self._accepts_weights else {}
        with _ONE_AT_A_TIME, _unchecked() if self._has_answered else nullcontext():
            value = self._function(truth, self._predicted[rows], **weights)
        self._has_answered = True
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            value = value.item()
        if not isinstance(value, Real):
            raise InputError(
                f"--metric {self._name} returned {type(value).__name__}. Return one number, or NaN "
                "where there is none."
            )
        return float(value) if math.isfinite(value) else math.nan


def _unchecked() -> AbstractContextManager[Any]:
    """Spare scikit-learn checking the same options again, which takes a tenth of a call."""
    sklearn = sys.modules.get("sklearn")
    return sklearn.config_context(skip_parameter_validation=True) if sklearn else nullcontext()


def _accepts_weights(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None, None, sample_weight=None)
    except (TypeError, ValueError):  # Some compiled functions have no signature.
        return False
    return True


def _arguments(data: MetricInput) -> tuple[NDArray[Any] | None, NDArray[Any]]:
    """Return `y_true` and `y_pred` for all rows."""
    group = data.group
    if group.label is None and (not group.classes or group.is_multilabel):
        return group.target, data.values
    classes = _class_values(group)
    predicted = classes[data.values.astype(int)] if data.score in group.predicted else data.values
    return classes[true_classes(data.sample)], predicted


def _class_values(group: Group) -> NDArray[Any]:
    """Spell the classes as the table does, unless the positive would not be the larger number."""
    names = np.array(group.classes or ("0", "1"))
    with suppress(ValueError):
        numbers = names.astype(float)
        if np.isfinite(numbers).all() and (group.label is None or numbers[0] < numbers[1]):
            return numbers if (numbers % 1).any() else numbers.astype(np.int64)
    return names if group.label is None else np.arange(2)
