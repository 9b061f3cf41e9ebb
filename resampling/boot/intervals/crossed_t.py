"""The crossed-t rule is a t interval on the run and item variances, followed by its adjustments."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from boot.intervals.adjustments import ADJUSTMENTS
from boot.intervals.distributions import normal_cdf, normal_quantile, t_cdf
from boot.intervals.record import Record
from boot.intervals.rule import NO_WIDTH, Bounds, Interval, clipped
from boot.intervals.variance import Variance

# Student's quantiles are reliable down to here, with any degrees of freedom.
_SMALLEST_P = 1e-100
_TOLERANCE = 1e-10
_MOST_STEPS = 100
# An adjustment is named if it moves a bound by more than this share of its distance.
_NOTICEABLE = 0.01


@dataclass(frozen=True, eq=False)
class CrossedT:
    record: Record
    # The Monte Carlo covariance of the variance's components.
    mc_covariance: Sequence[Sequence[float]] = ()
    notes: Sequence[str] = ()

    @property
    def se(self) -> float:
        return self.record.variance.se

    def bounds(self, alpha: float) -> Bounds:
        return bounds_of(self.record, alpha)

    def interval(self, alpha: float) -> Interval:
        if self.record.is_binomial:
            return Interval(self.bounds(alpha), (0.0, 0.0), self.notes)
        applied: list[str] = []
        bounds = bounds_of(self.record, alpha, applied)
        notes = [*self.notes, NO_WIDTH] if bounds[0] == bounds[1] else self.notes
        mc_errors = self._mc_errors(alpha, bounds)
        return Interval(bounds, mc_errors, notes, self.record.variance.df, applied)

    def p_value(self, null: float = 0.0) -> float:
        record = self.record
        distance = abs(record.estimate - null)
        if not distance:
            return 1.0
        if not record.limits[0] <= null <= record.limits[1]:
            return _SMALLEST_P
        of_plain_t = 2 * t_cdf(-distance / self.se, record.variance.df) if self.se else 0.0
        side = int(null > record.estimate)
        return _invert(lambda alpha: half_widths(record, alpha)[side], distance, of_plain_t)

    def _mc_errors(self, alpha: float, bounds: Bounds) -> Bounds:
        """Use the delta method, with the bounds' slopes in each component of the variance."""
        variance = self.record.variance
        step, slopes = variance.total * 1e-3, []
        for number, component in enumerate(variance.components):
            moved = bounds
            if step and component.factor.bessel:
                components = list(variance.components)
                components[number] = component._replace(total=component.total + step)
                moved = bounds_of(replace(self.record, variance=Variance(components)), alpha)
            slopes.append(
                [(new - old) / (step or 1) for new, old in zip(moved, bounds, strict=True)]
            )
        low, high = (
            sum(
                slopes[one][side] * covariance * slopes[other][side]
                for one, line in enumerate(self.mc_covariance)
                for other, covariance in enumerate(line)
            )
            for side in (0, 1)
        )
        return math.sqrt(abs(low)), math.sqrt(abs(high))


def bounds_of(record: Record, alpha: float, applied: list[str] | None = None) -> Bounds:
    """Return the bounds. The names of the adjustments that move them are added to `applied`."""
    below, above = half_widths(record, alpha, applied)
    return clipped((record.estimate - below, record.estimate + above), record.limits)


def half_widths(record: Record, alpha: float, applied: list[str] | None = None) -> Bounds:
    """Return the distances from the estimate to the lower and to the upper bound."""
    half = record.variance.t(alpha) * record.variance.se if record.variance.total else 0.0
    widths = half, half
    for name, adjustment in ADJUSTMENTS.items():
        before, widths = widths, adjustment.apply(record, widths, alpha)
        if applied is not None and _moves_a_bound(record, before, widths):
            applied.append(name)
    return widths


def _moves_a_bound(record: Record, before: Bounds, after: Bounds) -> bool:
    return any(
        not math.isclose(min(old, most), min(new, most), rel_tol=_NOTICEABLE)
        for old, new, most in zip(before, after, record.distances_to_limits, strict=True)
    )


def _invert(half_width: Callable[[float], float], distance: float, guess: float) -> float:
    """Return the smallest alpha at which the half-width falls short of the distance, or else 1.

    It searches over the normal quantile z, in which a half-width is nearly linear, by false
    position with the Illinois rule. A right `guess` takes one step, and others take about six.
    """

    def excess(z: float) -> float:
        # The logarithm tames Student's quantile, which explodes with few degrees of freedom.
        return math.log((half_width(2 * normal_cdf(-z)) / distance + 1) / 2)

    guess = min(max(guess, _SMALLEST_P), 1 - 1e-6)
    new = -normal_quantile(guess / 2)
    at_new = excess(new)
    if abs(at_new) < _TOLERANCE:
        return guess
    old = 1e-6 if at_new > 0 else -normal_quantile(_SMALLEST_P / 2)
    at_old = excess(old)
    if (at_old >= 0) == (at_new > 0):
        return 1.0 if at_new > 0 else _SMALLEST_P
    for _ in range(_MOST_STEPS):
        between = new - at_new * (new - old) / (at_new - at_old)
        # A half-width that has stopped at a limit is flat, and gives false position no slope.
        if not min(old, new) < between < max(old, new):
            between = (old + new) / 2
        at_between = excess(between)
        if (at_between >= 0) == (at_new >= 0):
            at_old /= 2
        else:
            old, at_old = new, at_new
        new, at_new = between, at_between
        if 0 < abs(at_new) < _TOLERANCE or abs(new - old) < _TOLERANCE:
            break
    return 2 * normal_cdf(-new)
