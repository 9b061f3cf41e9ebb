"""crossed-t: a t interval on the run and item variances that the crossed draws reveal."""

import math
from dataclasses import dataclass, replace

import numpy as np

from boot.arrays import Floats
from boot.intervals import Ends, clipped
from boot.intervals.distributions import t_cdf, t_quantile


@dataclass(frozen=True)
class Parts:
    """The variances of the statistic over runs, over items, and of their interplay.

    The interplay, `vx`, is contained once in `vr` and once in `vq`.
    """

    vr: float
    vq: float
    vx: float
    runs: int
    items: int
    # The items that have a row of the rarer class; all items for a mean.
    k: int

    @property
    def item_variance(self) -> float:
        """What new items add to `vr`."""
        return max(self.vq - self.vx, 0.0)

    @property
    def variance(self) -> float:
        return self.vr + self.item_variance


def half_width(parts: Parts, alpha: float) -> float:
    """Half the interval's width, before any change of scale."""
    if parts.variance == 0:
        return 0.0
    return -t_quantile(alpha / 2, _degrees_of_freedom(parts)) * math.sqrt(parts.variance)


def _degrees_of_freedom(parts: Parts) -> float:
    share = parts.vr / parts.variance
    return 1 / (share**2 / max(parts.runs - 1, 1) + (1 - share) ** 2 / max(parts.k - 1, 1))


@dataclass(frozen=True, eq=False)
class CrossedT:
    estimate: float
    parts: Parts
    # The Monte Carlo covariance of vr, vq and vx.
    noise: Floats
    # Of each score, for a metric between 0 and 1; empty for a mean.
    proportions: tuple[float, ...]
    identical: bool = False

    @classmethod
    def of(
        cls,
        estimate: float,
        ways: Floats,
        *,
        runs: int,
        items: int,
        k: int,
        with_items: bool,
        proportions: tuple[float, ...],
        identical: bool,
    ) -> "CrossedT":
        """`ways` holds the defined resamples scored with both counts, runs only and items only."""
        both, by_runs, by_items = ways - ways[:, :1]
        run_factor = runs / (runs - 1) if runs > 1 else 0.0
        item_factor = items / (items - 1) if with_items else 0.0
        deviations = np.array([by_runs, by_items, both - by_runs - by_items])
        deviations -= deviations.mean(axis=1, keepdims=True)
        count = ways.shape[1]
        factors = np.array([[run_factor], [item_factor], [run_factor * item_factor]])
        squares = deviations**2 * (factors * count / (count - 1))
        variances = squares.mean(axis=1, keepdims=True)
        squares -= variances
        noise = (squares[:, None] * squares).mean(axis=2) / count
        vr, vq, vx = variances.ravel().tolist()
        return cls(estimate, Parts(vr, vq, vx, runs, items, k), noise, proportions, identical)

    @property
    def se(self) -> float:
        return math.sqrt(self.parts.variance)

    def ends(self, alpha: float) -> Ends:
        half = half_width(self.parts, alpha)
        low, high = self.estimate - half, self.estimate + half
        if not self.proportions:
            return low, high
        slack = 0.0 if self.identical else 1 - (alpha / 2) ** (1 / self.parts.k)
        if len(self.proportions) == 2:
            first, second = self.proportions
            low -= slack * (first == 1 or second == 0)
            high += slack * (first == 0 or second == 1)
            return clipped((low, high), (-1.0, 1.0))
        if self.estimate in (0, 1):
            return (1 - slack, 1.0) if self.estimate else (0.0, slack)
        centre = math.log(self.estimate / (1 - self.estimate))
        half /= self.estimate * (1 - self.estimate)
        return (1 + math.tanh((centre - half) / 2)) / 2, (1 + math.tanh((centre + half) / 2)) / 2

    def mc_errors(self, alpha: float) -> Ends:
        step = self.parts.variance * 1e-3
        if not step:
            return 0.0, 0.0
        nudged = [
            replace(self, parts=replace(self.parts, **{name: getattr(self.parts, name) + step}))
            for name in ("vr", "vq", "vx")
        ]
        slopes = (np.array([each.ends(alpha) for each in nudged]) - self.ends(alpha)) / step
        low, high = np.sqrt(
            np.abs((slopes[:, None] * self.noise[..., None] * slopes).sum(axis=(0, 1)))
        )
        return float(low), float(high)

    def p_value(self) -> float:
        if self.estimate == 0:
            return 1.0
        if not self.se:
            return 0.0
        return 2 * t_cdf(-abs(self.estimate) / self.se, _degrees_of_freedom(self.parts))

    def notes(self, alpha: float) -> list[str]:
        return []
