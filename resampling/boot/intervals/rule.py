"""What every interval rule is given, and what it answers. A rule never sees the rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from boot.arrays import Flags, Floats

Ends = tuple[float, float]


class NoIntervalError(Exception):
    """The method can't apply to this group. The message is the row's note."""


class Replicates(NamedTuple):
    """An estimand's resampled values; NaN where undefined."""

    values: Floats
    # Each term's own, `[way, resample]`.
    terms: Sequence[Floats]
    # For an enumeration, how many draws give each value.
    multiplicities: Floats | None = None


class Interval(NamedTuple):
    ends: Ends
    # The standard deviation of each end from one seed to the next.
    mc_errors: Ends
    # Why it may mislead.
    notes: Sequence[str]


class Rule(Protocol):
    """The intervals of one statistic at every level; `alpha` is 1 − level."""

    @property
    def se(self) -> float: ...

    def ends(self, alpha: float) -> Ends: ...

    def interval(self, alpha: float) -> Interval:
        """The ends, with what a reader should know of them."""

    def p_value(self, null: float = 0.0) -> float:
        """The smallest `alpha` at which the interval leaves out `null`."""


def clipped(ends: Ends, limits: Ends) -> Ends:
    lowest, highest = limits
    return min(max(ends[0], lowest), highest) + 0.0, min(max(ends[1], lowest), highest) + 0.0


def defined_among(values: Floats, multiplicities: Floats | None = None) -> slice | Flags:
    """Selects the resamples that have a value, of which there must be enough."""
    if not math.isnan(np.minimum.reduce(values)):
        return slice(None)
    defined = ~np.isnan(values)
    if np.average(defined, weights=multiplicities) < 0.5 or np.count_nonzero(defined) < 2:
        raise NoIntervalError("most resamples drew one class only")
    return defined
