"""A few items that carry much of the variance, so that the variance moves with the estimate.

Tango's (1998) score interval for paired 0/1 scores takes the variance at each candidate value. For
rare disagreements, its variance U at a distance x from the estimate solves

    U² − V·U = κ₃·x + (κ₄ / V)·x²

where V, κ₃ and κ₄ are the estimate's cumulants. Written so, it needs no 0/1 scores: a jackknife
gives the cumulants of any metric. Normal items have κ₃ = κ₄ = 0, and keep the t interval.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

from boot.intervals.components import Growth, Variance
from boot.intervals.corrections.base import Correction, Reach
from boot.intervals.distributions import normal_quantile


@dataclass(frozen=True)
class HeavyItems(Correction):
    # κ₃ / V and √(κ₄ / V): the mean step by which one such item moves the estimate, and its size.
    step: float
    size: float
    # Whether the lower and the upper end may move. An end that faces a near limit has its own law.
    moves: tuple[bool, bool] = (True, True)
    # Whether to leave what single runs do on single items to the t interval.
    only_lasting: bool = False

    def apply(self, reach: Reach, variance: Variance, alpha: float) -> Reach:
        of_items, z = variance.over_items, -normal_quantile(alpha / 2)
        if not (self.size and of_items and z):
            return reach
        share = variance.lasting_share if self.only_lasting else 1.0
        # x² = z²·U is a cubic in x, whose outer roots are the two ends.
        se = math.sqrt(of_items)
        radius = 2 * math.hypot(se, z * share * self.size) / math.sqrt(3)
        lean = 4 * z * share * self.step / radius * (se / radius) ** 2
        lean = min(max(lean, -1.0), 1.0)
        of_runs = variance.reach_of_runs(alpha)
        down = math.hypot(z * radius * math.cos(math.acos(-lean) / 3), of_runs)
        up = math.hypot(z * radius * math.cos(math.acos(lean) / 3), of_runs)
        return reach.at_least(down if self.moves[0] else 0.0, up if self.moves[1] else 0.0)

    def resized(self, growth: Growth) -> Self:
        return replace(self, step=self.step / growth.items, size=self.size / growth.items)
