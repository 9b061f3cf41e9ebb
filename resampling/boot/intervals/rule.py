"""This module says what every interval rule is given, and what it answers. It never sees rows."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from boot.arrays import Flags, Floats
from boot.metrics.base import Metric

# A lower and an upper bound.
Bounds = tuple[float, float]

NO_WIDTH = (
    "The interval has no width, because the data show no variation. In a small sample, that is no "
    "proof that there is none."
)
_ROUNDING = 8 * np.finfo(float).eps


class NoIntervalError(Exception):
    """The method can't apply to this group. The message becomes the row's note."""


class Sizes(NamedTuple):
    """How much data an estimate rests on."""

    runs: int = 0
    items: int = 0
    rows: int = 0
    positives: int | None = None
    # The runs that bear on the statistic: with some weight, and with a value if they are averaged.
    usable_runs: int = 0
    # The units in which items are drawn: the items themselves, their clusters, or blocks of time.
    item_units: int = 0


class Estimate(NamedTuple):
    """A metric of one score, or its difference between two. The scores are its sides."""

    metric: Metric
    value: float
    side_values: tuple[float, ...]
    # What one side's true value can be.
    side_limits: Bounds
    sizes: Sizes
    # Which of "runs", "items" and "rows" the two sides do not share.
    unpaired: tuple[str, ...]
    # What the method took from the observed rows, as `[side][task]`.
    observed: Sequence[Sequence[Any]]
    # Each side's resampled values `[marginal, resample]`, NaN where undefined. The first marginal
    # is the resampled statistic itself.
    side_replicates: Sequence[Floats]

    @property
    def replicates(self) -> Floats:
        return combine([values[0] for values in self.side_replicates])

    @property
    def limits(self) -> Bounds:
        return limits_of(self.side_limits, len(self.side_values))


class Interval(NamedTuple):
    bounds: Bounds
    # The standard deviation of each bound from one seed to the next.
    mc_errors: Bounds
    # Why it may mislead.
    notes: Sequence[str]
    # For a t interval: its degrees of freedom, and the adjustments that moved its bounds.
    df: float = math.nan
    adjustments: Sequence[str] = ()


class Rule(Protocol):
    """The confidence intervals of one estimate at every level. `alpha` is 1 − level."""

    @property
    def se(self) -> float: ...

    def bounds(self, alpha: float) -> Bounds: ...

    def interval(self, alpha: float) -> Interval:
        """Return the bounds, with what a reader should know of them."""

    def p_value(self, null: float = 0.0) -> float:
        """Return the smallest `alpha` at which the interval leaves out `null`."""


def combine(sides: Sequence[Any]) -> Floats:
    """Return the values of one side, or the first side's less the second's."""
    if len(sides) == 1:
        return np.asarray(sides[0])
    first, second = sides
    difference = first - second
    # Equal statistics that were summed in different orders must not get a sign.
    return np.where(np.abs(difference) <= _ROUNDING * np.abs(first + second), 0.0, difference)


def limits_of(side_limits: Bounds, sides: int) -> Bounds:
    """Return what one score or a difference can be, if each side lies between these limits."""
    low, high = side_limits
    return (low, high) if sides == 1 else (low - high, high - low)


def clipped(bounds: Bounds, limits: Bounds) -> Bounds:
    lowest, highest = limits
    return min(max(bounds[0], lowest), highest) + 0.0, min(max(bounds[1], lowest), highest) + 0.0


def defined_among(values: Floats, multiplicities: Floats | None = None) -> slice | Flags:
    """Select the resamples that have a value. Raise `NoIntervalError` if there are too few."""
    if not math.isnan(values.min()):
        return slice(None)
    is_defined = ~np.isnan(values)
    if np.average(is_defined, weights=multiplicities) < 0.5 or np.count_nonzero(is_defined) < 2:
        raise NoIntervalError("most resamples have no value, as when they hold only one class")
    return is_defined
