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
    parts: Floats, places: NDArray[np.int64], runs: int, lines: Floats, variances: Floats
) -> tuple[float, float, float]:
    """The variance over each factor, and that of each part's noise.

    `parts[part, way, resample]` are scored with both kinds of count, with run counts only and with
    item counts only. `places[part]` numbers its runs and its items among the factors, of which the
    first `runs` are runs. `lines[factor or part, resample]` comes as zeros, and `variances` as what
    to multiply each line's mean square by.

    Returns the Monte Carlo variance of all run variances together, their covariance with all item
    variances less the noise, and the variance of those.
    """
    count, factors = lines.shape[1], len(lines) - len(parts)
    for part in range(len(parts)):
        both, runs_only, items_only = parts[part, 0], parts[part, 1], parts[part, 2]
        of_runs, of_items = lines[places[part, 0]], lines[places[part, 1]]
        for at in range(count):
            by_runs, by_items = runs_only[at] - runs_only[0], items_only[at] - items_only[0]
            of_runs[at] += by_runs
            of_items[at] += by_items
            lines[factors + part, at] = both[at] - both[0] - by_runs - by_items
    for number in range(len(lines)):
        line, scale = lines[number], variances[number]
        _centre(line)
        for at in range(count):
            line[at] = line[at] * line[at] * scale
        variances[number] = _centre(line)
        # The first line of runs, and that of items, gather those of their kind.
        if number not in (0, runs):
            first, sign = lines[0 if number < runs else runs], 1 if number < factors else -1
            for at in range(count):
                first[at] += sign * line[at]
    runs_runs = runs_items = items_items = 0.0
    for at in range(count):
        runs_runs += lines[0, at] * lines[0, at]
        runs_items += lines[0, at] * lines[runs, at]
        items_items += lines[runs, at] * lines[runs, at]
    return runs_runs / count**2, runs_items / count**2, items_items / count**2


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
