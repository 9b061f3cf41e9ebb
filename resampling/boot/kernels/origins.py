"""The value that a mean sums distances from.

Distances from one of the values give equal values back exactly, and keep the precision of values
that are far from 0. Distances from an outlier would lose the digits of all the others.
"""

import math

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Floats
from boot.kernels.compiling import inlined, kernel

# A value that is this many times as small as the origin loses three digits.
_DWARFED = 1024
# A resample has next to no chance of holding only so small a share of the values.
_RARE = 0.05


@inlined
def _safe(candidate: float, values: Floats, weights: Floats) -> float:
    """The candidate, or 0 where that dwarfs more than a few of the values that count.

    Empty `weights` count every value that is not NaN.
    """
    counted = dwarfed = 0
    floor = abs(candidate) / _DWARFED
    for place in range(len(values)):
        value = values[place]
        counts = value == value and (not len(weights) or weights[place] > 0)
        counted += counts
        # A 0 has no digits to lose, but would come back as the rounding error of a large origin.
        dwarfed += counts & (abs(value) + (value == 0) < floor)
    return candidate if dwarfed < _RARE * counted else 0.0


@kernel
def origins_of_rows(
    values: Floats, weights: Floats, bounds: NDArray[np.int64], origins: Floats
) -> None:
    """Each segment's first value, if that is safe."""
    for segment in range(len(origins)):
        start, stop = bounds[segment], bounds[segment + 1]
        origins[segment] = _safe(values[start], values[start:stop], weights[start:stop])


@kernel
def origins_of_runs(
    values: Floats, origins: Floats, distances: Floats, defined: NDArray[np.int64]
) -> None:
    """For each column of `values[column, run]`: its highest value, if that is safe.

    Also each run's distance from it, 0 where it has no value, and how many runs have one.
    """
    for column in range(len(values)):
        own, highest = values[column], -math.inf
        defined[column] = 0
        for value in own:
            highest = value if value > highest else highest
            defined[column] += value == value
        origin = origins[column] = _safe(highest, own, own[:0]) if math.isfinite(highest) else 0.0
        for run in range(len(own)):
            distances[column, run] = own[run] - origin if own[run] == own[run] else 0.0
