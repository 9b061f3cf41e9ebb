"""Sums of powers of resampled and of left-out values, for the variance parts of crossed-t."""

import math

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Floats
from boot.kernels.compiling import inlined, kernel


@inlined
def _centre(values: Floats) -> float:
    """Take their mean from them, and return it."""
    total = 0.0
    for value in values:
        total += value
    for place in range(len(values)):
        values[place] -= total / len(values)
    return total / len(values)


@kernel
def split_spread(
    parts: Floats,
    places: NDArray[np.int64],
    sets: NDArray[np.int64],
    lines: Floats,
    variances: Floats,
    covariance: Floats,
) -> None:
    """The variance over each factor, then that of each part's noise.

    `parts[part, way, resample]` are scored with both kinds of count, with run counts only and with
    item counts only. `places[part]` numbers its runs and its items among the factors. `variances`
    comes as what to multiply each mean square by. `lines[variance or set, resample]` is zeros.

    `sets` puts each factor in a set. `covariance[set, set]` gets the Monte Carlo covariance of
    their total variances, where a part's noise counts against its items.
    """
    count, factors, gathered = lines.shape[1], len(sets), lines[len(variances) :]
    for part in range(len(parts)):
        both, runs_only, items_only = parts[part, 0], parts[part, 1], parts[part, 2]
        of_runs, of_items = lines[places[part, 0]], lines[places[part, 1]]
        for at in range(count):
            by_runs, by_items = runs_only[at] - runs_only[0], items_only[at] - items_only[0]
            of_runs[at] += by_runs
            of_items[at] += by_items
            lines[factors + part, at] = both[at] - both[0] - by_runs - by_items
    for number in range(len(variances)):
        line, scale = lines[number], variances[number]
        _centre(line)
        for at in range(count):
            line[at] = line[at] * line[at] * scale
        variances[number] = _centre(line)
        factor, sign = (number, 1) if number < factors else (places[number - factors, 1], -1)
        own = gathered[sets[factor]]
        for at in range(count):
            own[at] += sign * line[at]
    for one in range(len(gathered)):
        for other in range(one + 1):
            total = 0.0
            for at in range(count):
                total += gathered[one, at] * gathered[other, at]
            covariance[one, other] = covariance[other, one] = total / count**2


@kernel
def as_influences(observed: Floats, left_out: Floats) -> None:
    """Turn `left_out[column, deletion]` into centred influences; 0 where it is not finite."""
    for column in range(len(left_out)):
        own, total, count = left_out[column], 0.0, 0
        for at in range(len(own)):
            own[at] = observed[column] - own[at]
            if math.isfinite(own[at]):
                total += own[at]
                count += 1
        for at in range(len(own)):
            own[at] = (own[at] - total / count) * (1 - 1 / count) if math.isfinite(own[at]) else 0.0


@kernel
def power_sums(values: Floats) -> tuple[float, float, float, float]:
    """The largest size of a value, and in that unit the sums of their powers 2, 3 and 4."""
    unit = second = third = fourth = 0.0
    for value in values:
        unit = max(unit, abs(value))
    for value in values:
        scaled = value / unit if unit else 0.0
        second += scaled * scaled
        third += scaled * scaled * scaled
        fourth += scaled * scaled * (scaled * scaled)
    return unit, second, third, fourth
