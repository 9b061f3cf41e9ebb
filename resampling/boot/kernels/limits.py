"""Undo rounding that took a value past what its metric can be, or a difference off 0."""

import numpy as np

from boot.arrays import Floats
from boot.kernels.compiling import kernel

_ROUNDING = 8 * np.finfo(float).eps


@kernel
def keep_within(values: Floats, limits: Floats) -> None:
    """Move `values[column, resample]` into `limits[column, lowest or highest]`. NaN stays."""
    for column in range(len(values)):
        own, lowest, highest = values[column], limits[column, 0], limits[column, 1]
        for place in range(len(own)):
            value = own[place]
            own[place] = lowest if value < lowest else highest if value > highest else value


@kernel
def subtract(values: Floats, others: Floats) -> None:
    """In place. Equal statistics that were summed in different orders must not get a sign."""
    for place in range(len(values)):
        difference = values[place] - others[place]
        is_zero = abs(difference) <= _ROUNDING * abs(values[place] + others[place])
        values[place] = 0.0 if is_zero else difference
