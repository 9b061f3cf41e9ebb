"""`boot.of_sums` turns a user's function of summed counts into a metric."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from boot.arrays import Floats
from boot.metrics.adapters.function import ONE_AT_A_TIME, name_of
from boot.metrics.adapters.means import function_of_sums
from boot.metrics.base import UNLIMITED, Metric, Statistic
from boot.metrics.inputs import MetricInput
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
        compute=partial(_compute, function),
        reads="counts",
        target="none",
        limits=(float(limits[0]), float(limits[1])),
        better=None,
        undefined_with="no value",
    )


def _compute(function: Callable[[Any], Any], metric: Metric, data: MetricInput) -> Statistic:
    counts = data.summable(f"Column {data.score!r}", data.values).reshape(data.group.rows, -1)

    def finish(*sums: Floats) -> Floats:
        by_resample = np.stack(sums, axis=-1).reshape(-1, len(sums))
        has_rows, values = ~np.isnan(by_resample[:, 0]), np.full(len(by_resample), np.nan)
        with ONE_AT_A_TIME:
            returned = np.asarray(function(by_resample[has_rows]), float)
        if returned.shape != (has_rows.sum(),):
            raise InputError(
                f"--metric {metric.name} returned the shape {returned.shape} for sums of the shape "
                f"{by_resample[has_rows].shape}. Return one value for each row of the sums."
            )
        values[has_rows] = np.where(np.isfinite(returned), returned, np.nan)
        return values.reshape(sums[0].shape)

    return function_of_sums(data, list(counts.T), finish)
