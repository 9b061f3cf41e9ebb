"""The mean of B trees with variance σ² and correlation ρ has the variance ρσ² + (1 − ρ)σ²/B."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boot.arrays import Codes, Floats
from boot.intervals.distributions import t_cdf


def distinct_share(points: int) -> float:
    """The expected share of n points in a resample of n: 1 − (1 − 1/n)ⁿ."""
    return 1 - (1 - 1 / points) ** points


def solved_correlation(single_sd: float, bagged_sd: float, trees: int) -> float:
    """The ρ for which the formula turns one standard deviation into the other; NaN without one.

    It is not clipped: a value outside [0, 1] shows that the formula does not describe these two.
    """
    if single_sd == 0:
        return math.nan
    return (trees * (bagged_sd / single_sd) ** 2 - 1) / (trees - 1)


@dataclass(frozen=True, eq=False)
class VarianceFormula:
    """The formula's terms for a tree's vote at a test point, averaged over the points."""

    # σ², over training sets and resamples; for two classes, that of a vote from −1 to +1.
    variance: float
    # ρσ², the covariance of two trees that share a training set.
    floor: float
    # ρ with each training set left out in turn.
    jackknife: Floats

    @property
    def correlation(self) -> float:
        return self.floor / self.variance if self.variance > 0 else math.nan

    def at(self, trees: int) -> float:
        return self.floor + (self.variance - self.floor) / trees


def measure_formula(
    rows: Sequence[Codes], mean_votes: Sequence[Floats], variances: Sequence[Floats], trees: int
) -> VarianceFormula:
    """One-way analysis of variance at each test point, with the training sets as its groups.

    Each sequence has an entry per training set: which points it was tested on, the mean vote of
    its `trees` trees [point, class], and their variance. A point counts once for each training set
    beyond its first, so points that only some splits held out are used as far as they go.
    """
    points = max(int(tested.max()) for tested in rows) + 1
    count, squares, within = np.zeros((3, points))
    total = np.zeros((points, mean_votes[0].shape[1]))
    sets = list(zip(rows, mean_votes, variances, strict=True))
    for tested, mean, variance in sets:
        count[tested] += 1
        total[tested] += mean
        squares[tested] += np.square(mean).sum(axis=1)
        within[tested] += variance

    whole = _sums(count, total, squares, within)
    leave_one_out = []
    for tested, mean, variance in sets:
        n, s, q, w = count[tested], total[tested], squares[tested], within[tested]
        rest = _sums(n - 1, s - mean, q - np.square(mean).sum(axis=1), w - variance)
        leave_one_out.append(
            VarianceFormula(*_terms(whole - _sums(n, s, q, w) + rest, trees), np.empty(0))
        )
    return VarianceFormula(
        *_terms(whole, trees), np.array([formula.correlation for formula in leave_one_out])
    )


def _sums(count: Floats, total: Floats, squares: Floats, within: Floats) -> Floats:
    """Over points: the degrees of freedom, and the scatter between and within training sets."""
    df, divisor = np.maximum(count - 1, 0), np.maximum(count, 1)
    between = squares - np.square(total).sum(axis=1) / divisor
    return np.array([df.sum(), between.sum(), (df * within / divisor).sum()])


def _terms(sums: Floats, trees: int) -> tuple[float, float]:
    """σ² and ρσ². Two class shares vary half as much as a vote from −1 to +1, hence the 2."""
    if sums[0] == 0:
        return math.nan, math.nan
    # Rounding clears what is left of zero after subtracting sums.
    between, within = np.round(2 * sums[1:] / sums[0], 12)
    floor = max(float(between - within / trees), 0.0)
    return floor + float(within), floor


def correlation_change_p(before: VarianceFormula, after: VarianceFormula) -> float:
    """Two-sided p for equal ρ on these test points, by the jackknife over training sets."""
    changes = after.jackknife - before.jackknife
    error = math.sqrt((len(changes) - 1) * changes.var())
    return _two_sided(after.correlation - before.correlation, error, len(changes) - 1)


def spread_change_p(before: Floats, after: Floats) -> float:
    """Two-sided p for equal variances of paired values, by a t test of their squared deviations.

    Tests that assume normal values would take one outlying training set for a change.
    """
    changes = np.square(after - after.mean()) - np.square(before - before.mean())
    error = math.sqrt(changes.var(ddof=1) / len(changes))
    # Of two values, both lie as far from their mean.
    return _two_sided(changes.mean(), error, len(changes) - 2)


def _two_sided(change: float, error: float, df: int) -> float:
    return 2 * t_cdf(-abs(change) / error, df) if error and df else math.nan
