"""These rules read an interval off the resampled values: percentile, basic, BCa and expanded.

Each gives the lower bound as a quantile at an adjusted probability. The upper bound is the lower
bound of the negated values, so the interval of e − d is exactly the mirror image of that of d − e.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats
from boot.intervals.distributions import (
    normal_cdf,
    normal_density,
    normal_quantile,
    t_cdf,
    t_quantile,
)
from boot.intervals.rule import NO_WIDTH, Bounds, Estimate, Interval, clipped, defined_among

# A bound that rests on fewer resamples than this is too noisy, and too far in, to rely on.
_FEWEST_IN_TAIL = 10


def acceleration_of(left_out: Sequence[Floats]) -> float:
    """Return BCa's acceleration (Efron and Tibshirani 1993, 15.36), or 0 where nothing varies.

    `left_out` has the jackknife values of each stratum.
    """
    defined = [values[~np.isnan(values)] for values in left_out]
    influences = [
        (values.mean() - values) * (len(values) - 1) / len(values)
        for values in defined
        if len(values) and np.ptp(values) > 0
    ]
    if not influences:
        return 0.0
    pooled = np.concatenate(influences)
    pooled /= np.abs(pooled).max()
    return float((pooled**3).sum() / (6 * (pooled**2).sum() ** 1.5))


class _Tail(NamedTuple):
    """The resampled values in ascending order, with what adjusts their lower quantiles."""

    values: Floats
    # For an enumeration: the probability of the first i values, for i from 0. None for draws.
    cumulative: Floats | None
    # BCa's bias and skewness, and the number of units for Hesterberg's expansion.
    bias: float = 0.0
    acceleration: float = 0.0
    units: int = 0

    def adjusted(self, p: float) -> float:
        if self.units:
            return normal_cdf(self._expansion * t_quantile(p, self.units - 1))
        if not (self.bias or self.acceleration):
            return p
        z = self.bias + normal_quantile(p)
        stretch = 1 - self.acceleration * z
        return normal_cdf(self.bias + z / stretch) if stretch > 0 else float(z > 0)

    def unadjusted(self, p: float) -> float:
        if not 0 < p < 1:
            return p
        if self.units:
            return t_cdf(normal_quantile(p) / self._expansion, self.units - 1)
        z = normal_quantile(p) - self.bias
        stretch = 1 + self.acceleration * z
        return normal_cdf(z / stretch - self.bias) if stretch > 0 else float(z > 0)

    def quantile(self, p: float) -> float:
        last = len(self.values) - 1
        if self.cumulative is not None:
            return float(self.values[min(int(self.cumulative[1:].searchsorted(p)), last)])
        position = min(max(p, 0.0), 1.0) * last
        below = int(position)
        low, high = self.values.item(below), self.values.item(min(below + 1, last))
        return min(low + (position - below) * (high - low), high)

    def last_not_above(self, value: float) -> float:
        """Return the largest probability whose quantile is not above `value`."""
        count = int(self.values.searchsorted(value, side="right"))
        if self.cumulative is not None:
            return float(self.cumulative[count])
        if count in (0, len(self.values)):
            return float(count > 0)
        low, high = self.values[count - 1], self.values[count]
        return float(count - 1 - (low - value) / (high - low)) / (len(self.values) - 1)

    def mc_error(self, p: float, *, bias_is_estimated: bool) -> float:
        if self.cumulative is not None:
            return 0.0
        count, at = len(self.values), self.adjusted(p)
        variance = max(at * (1 - at), 1 / count)
        if bias_is_estimated:
            variance += 2 * math.pi * normal_density(normal_quantile(at)) ** 2
        spread = math.sqrt(variance / count)
        low, high = max(at - 2 * spread, 0.0), min(at + 2 * spread, 1.0)
        return (self.quantile(high) - self.quantile(low)) / (high - low) * spread

    @property
    def _expansion(self) -> float:
        return math.sqrt(self.units / (self.units - 1))


class QuantileRule:
    """`name` is that of --interval. BCa needs `acceleration`, and expanded the number of `units`.

    Enumerated values have `multiplicities`, which say how many draws give each of them.
    """

    def __init__(
        self,
        name: str,
        estimate: Estimate,
        multiplicities: Floats | None = None,
        acceleration: float = 0.0,
        units: int = 0,
    ) -> None:
        self._name, self._limits = name, estimate.limits
        values, observed = estimate.replicates, estimate.value
        defined = defined_among(values, multiplicities)
        values = values[defined]
        counts = None if multiplicities is None else multiplicities[defined]
        distances = values - values[0]
        if counts is None:
            distances -= distances.sum() / len(values)
            self.se = math.sqrt((distances * distances).sum() / (len(values) - 1))
        else:
            distances -= np.average(distances, weights=counts)
            self.se = math.sqrt(np.average(distances**2, weights=counts))
        if name == "basic":
            values = observed + (observed - values)
        self._draws = len(values) if counts is None else float(counts.sum())
        bias = 0.0
        if name == "bca":
            balance = float(np.average(np.sign(observed - values), weights=counts))
            share = max((1 - abs(balance)) / 2, 0.5 / self._draws)
            bias = math.copysign(normal_quantile(share), balance)
        if counts is None:
            values = np.sort(values)
        else:
            order = values.argsort()
            values, counts = values[order], counts[order]
        self._tails = [
            _Tail(
                sign * values[::sign],
                None if counts is None else np.append(0, counts[::sign].cumsum()) / self._draws,
                sign * bias,
                sign * acceleration,
                units,
            )
            for sign in (1, -1)
        ]

    def bounds(self, alpha: float) -> Bounds:
        low, high = (tail.quantile(tail.adjusted(alpha / 2)) for tail in self._tails)
        return clipped((low, -high), self._limits)

    def interval(self, alpha: float) -> Interval:
        is_bca, bounds = self._name == "bca", self.bounds(alpha)
        low, high = [tail.mc_error(alpha / 2, bias_is_estimated=is_bca) for tail in self._tails]
        return Interval(bounds, (low, high), self._notes(alpha, bounds))

    def p_value(self, null: float = 0.0) -> float:
        # Counting can't show that a value is rarer than one draw among all, so it counts as that.
        rarest = 1 / (self._draws + 1)
        shares = [
            (tail, tail.last_not_above(value))
            for tail, value in zip(self._tails, (null, -null), strict=True)
        ]
        one_sided = min(
            tail.unadjusted(share) if share else min(tail.unadjusted(rarest), rarest)
            for tail, share in shares
        )
        return min(max(2 * one_sided, 2 * rarest), 1.0)

    def _notes(self, alpha: float, bounds: Bounds) -> list[str]:
        if bounds[0] == bounds[1]:
            return [NO_WIDTH]
        tail = min(tail.adjusted(alpha / 2) for tail in self._tails)
        if self._tails[0].cumulative is None and tail * self._draws < _FEWEST_IN_TAIL:
            return [f"A bound rests on fewer than {_FEWEST_IN_TAIL} resamples. Raise --resamples."]
        return []
