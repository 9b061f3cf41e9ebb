"""Interval rules. They see resampled values and a few counts, never the rows."""

from collections.abc import Sequence
from typing import Protocol

Ends = tuple[float, float]


class Rule(Protocol):
    """The intervals of one statistic at every level; `alpha` is 1 − level."""

    @property
    def se(self) -> float: ...

    def ends(self, alpha: float) -> Ends: ...

    def mc_errors(self, alpha: float) -> Ends:
        """The standard deviation of each end from one seed to the next."""

    def p_value(self) -> float:
        """The smallest `alpha` at which the interval leaves out 0."""

    def notes(self, alpha: float) -> Sequence[str]:
        """Why this interval may mislead."""


def clipped(ends: Ends, limits: Ends) -> Ends:
    low, high = (min(max(end, limits[0]), limits[1]) + 0.0 for end in ends)
    return low, high
