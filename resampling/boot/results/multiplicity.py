"""This module allows for many comparisons at once, with Holm's p-values and max-t levels."""

from collections.abc import Iterable, Sequence

import numpy as np

from boot.arrays import Floats
from boot.intervals.distributions import normal_cdf

# With fewer resamples than this beyond it, the max-t quantile is not known well enough.
_FEWEST_BEYOND = 10


def holm(p_values: Sequence[float]) -> Floats:
    """Apply Holm's (1979) step-down adjustment. A NaN stays NaN, and is not counted as a test."""
    given = np.array(p_values, float)
    tests = np.count_nonzero(~np.isnan(given))
    order = np.argsort(given, kind="stable")[:tests]
    given[order] = np.minimum(np.maximum.accumulate(given[order] * np.arange(tests, 0, -1)), 1)
    return given


def max_t_alpha(alpha: float, replicates: Iterable[Floats]) -> float:
    """Return the alpha of each interval at which all hold together with chance 1 − `alpha`.

    `replicates` are the estimates' values on the same resamples, for one or several at a time. The
    largest standardised deviation gives the critical value, which is kept between no adjustment and
    Bonferroni's.
    """
    largest, count = np.zeros(1), 0
    for values in map(np.atleast_2d, replicates):
        count += len(values)
        if not values.size:
            continue
        is_defined = ~np.isnan(values)
        sizes = np.maximum(is_defined.sum(axis=1, keepdims=True), 2)
        deviations = values - values.sum(axis=1, keepdims=True, where=is_defined) / sizes
        sds = np.sqrt((deviations**2).sum(axis=1, keepdims=True, where=is_defined) / (sizes - 1))
        deviations /= np.where(sds > 0, sds, np.inf)
        largest = np.maximum(largest, abs(deviations).max(axis=0))
    return alpha_of_largest(alpha, largest[~np.isnan(largest)], count)


def alpha_of_largest(alpha: float, largest: Floats, count: int) -> float:
    """Do as `max_t_alpha` does, from each resample's largest of `count` standardised deviations."""
    bonferroni = alpha / count
    if count == 1 or len(largest) * alpha < _FEWEST_BEYOND:
        return bonferroni
    critical = float(np.quantile(largest, 1 - alpha))
    return min(max(2 * normal_cdf(-critical), bonferroni), alpha)
