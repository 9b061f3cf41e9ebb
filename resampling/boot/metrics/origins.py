"""This module chooses the origin from which a mean sums distances.

Distances from one of the values give equal values back exactly, and keep the precision of values
that are far from 0. Distances from an outlier would lose the digits of all the others.
"""

import numpy as np

from boot.arrays import Flags, Floats, Offsets

# A value that is this many times as small as the origin loses three digits.
_DWARFED = 1024
# A resample has next to no chance of holding only so small a share of the values.
_RARE = 0.05


def origins_of_rows(values: Floats, weight: Floats | None, segments: Offsets) -> Floats:
    """Return each segment's first value, or 0 where that is not safe."""
    starts, sizes = segments[:-1], segments[1:] - segments[:-1]
    candidates = values[starts]
    is_dwarfed = _is_dwarfed(values, candidates.repeat(sizes) if sizes[1:].size else candidates)
    if weight is not None:
        is_dwarfed &= weight > 0
        sizes = np.add.reduceat(weight > 0, starts, dtype=np.int64)
    dwarfed = np.add.reduceat(is_dwarfed, starts, dtype=np.int64)
    return np.where(dwarfed < _RARE * sizes, candidates, 0.0)


def origins_of_runs(values: Floats) -> Floats:
    """Return the highest value of each column of `[column, run]`, or 0 where that is not safe."""
    candidates = np.fmax.reduce(values, axis=1)
    dwarfed = _is_dwarfed(values, candidates[:, None]).sum(axis=1)
    is_safe = np.isfinite(candidates) & (dwarfed < _RARE * (values == values).sum(axis=1))
    return np.where(is_safe, candidates, 0.0)


def _is_dwarfed(values: Floats, origins: Floats) -> Flags:
    # A 0 has no digits to lose, but would come back as the rounding error of a large origin.
    return np.asarray(np.abs(values) + (values == 0) < np.abs(origins) / _DWARFED)
