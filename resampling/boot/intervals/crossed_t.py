"""crossed-t: a t interval on the run and item variances that the crossed draws reveal.

For a bounded metric, a sample that happens to lack the rare bad item or run looks both too good
and too steady. The allowances here answer that; docs/methods.md states them, and docs/coverage.md
has what they achieve.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from boot.arrays import Floats
from boot.intervals import Ends, clipped
from boot.intervals.distributions import t_cdf
from boot.intervals.variance_parts import Parts, half_width

# These were chosen on simulated studies, and confirmed on others.
_FAR_SIDE_STRETCH = 0.9
_NEAR_SIDE_SHRINK = 0.3
# A bad run can hide at any level, but items mislead only close to the bound.
_ITEM_STRETCH_POWER = 8
_UNSEEN_ITEM_EFFECT = 0.4
# A score counts as perfect less and less until its errors add up to this share of one item.
_NEARLY_PERFECT = 0.03

_FEW_ITEMS = 10
_ROUNDING = 1e-12
_SMALLEST_P = 1e-300
_BISECTIONS = 45


@dataclass(frozen=True, eq=False)
class CrossedT:
    estimate: float
    parts: Parts
    # The Monte Carlo covariance of vr and vq − vx.
    noise: Floats
    # Each score's own value, where the metric lies between `floor` and 1; otherwise empty.
    proportions: tuple[float, ...]
    floor: float = 0.0
    # For a metric with a threshold: how many negative items lie past it, for each score.
    past_threshold: tuple[float, ...] = ()
    identical: bool = False
    with_items: bool = True

    @property
    def se(self) -> float:
        return math.sqrt(self.parts.variance)

    def ends(self, alpha: float) -> Ends:
        half = half_width(self.parts, alpha)
        if not self.proportions or self.identical:
            return self.estimate - half, self.estimate + half
        span = 1 - self.floor
        if len(self.proportions) == 1:
            down, up = self._reach_of_one(half / span, alpha)
            limits = self.floor, 1.0
        else:
            down, up = self._reach_of_difference(half / span, alpha)
            limits = -span, span
        return clipped((self.estimate - down * span, self.estimate + up * span), limits)

    def mc_errors(self, alpha: float) -> Ends:
        step = self.parts.variance * 1e-3
        if not step:
            return 0.0, 0.0
        nudged = [
            replace(self, parts=replace(self.parts, **{name: getattr(self.parts, name) + step}))
            for name in ("vr", "vq")
        ]
        slopes = (np.array([each.ends(alpha) for each in nudged]) - self.ends(alpha)) / step
        variances = (slopes[:, None] * self.noise[..., None] * slopes).sum(axis=(0, 1))
        low, high = np.sqrt(np.abs(variances)).tolist()
        return low, high

    def p_value(self) -> float:
        if self.estimate == 0:
            return 1.0
        t = abs(self.estimate) / self.se if self.se else math.inf
        plain = max(2 * t_cdf(-t, self.parts.degrees_of_freedom), _SMALLEST_P)

        def leaves_out_zero(alpha: float) -> bool:
            low, high = self.ends(alpha)
            return low > 0 or high < 0

        if leaves_out_zero(min(plain * (1 + 1e-9), 1.0)):
            return plain
        # An allowance moved the end that faces 0, so the t test's p is only a lower bound.
        too_small, enough = math.log(plain), 0.0
        for _ in range(_BISECTIONS):
            middle = (too_small + enough) / 2
            if leaves_out_zero(math.exp(middle)):
                enough = middle
            else:
                too_small = middle
        return math.exp(enough)

    def notes(self, alpha: float) -> list[str]:
        parts, notes = self.parts, []
        if parts.runs == 1:
            notes.append("one run: the interval is over new items only")
        elif parts.runs == 2:
            notes.append("too few data: 2 runs say little about new runs")
        if not self.with_items:
            notes.append("one item or one row a run: the interval is over new runs only")
        if self.with_items and parts.k < _FEW_ITEMS:
            notes.append(f"too few data: the item term rests on under {_FEW_ITEMS} items")
        elif self.proportions and max(map(self._errors, self._shares)) < 1:
            notes.append("too few data: near the metric's bound, the level is only approximate")
        if min(self.past_threshold, default=math.inf) < _FEW_ITEMS:
            notes.append(
                f"too few data: under {_FEW_ITEMS} negative items lie past the threshold, so the "
                "interval errs wide"
            )
        if not self.proportions and not self.se:
            notes.append(
                "no width: the values do not vary, which in small samples is not certainty"
            )
        return notes

    @property
    def _shares(self) -> list[float]:
        """The scores' values on a scale from 0 to 1, on which the reaches are worked out."""
        return [min(max((p - self.floor) / (1 - self.floor), 0.0), 1.0) for p in self.proportions]

    def _errors(self, share: float) -> float:
        """The distance to the nearer bound, in whole items."""
        return self.parts.k * min(share, 1 - share)

    def _reach_of_one(self, half: float, alpha: float) -> Ends:
        """On the logit scale, stretched on the side away from the nearer bound."""
        (share,) = self._shares
        gap, se = min(share, 1 - share), self.se / (1 - self.floor)
        # The logit's slope at a point closer to the bound than one standard error is no guide.
        base = min(max(gap, se, _ROUNDING), 0.5)
        spread, lean = min(se / (base * (1 - base)), 1), 1 - 2 * gap
        of_items = self.parts.item_share
        tilt = spread * ((1 - of_items) * lean + of_items * lean**_ITEM_STRETCH_POWER)
        far = _shifted(base, half * (1 + _FAR_SIDE_STRETCH * tilt)) - base
        near = gap
        if gap > _ROUNDING:
            # The logit overshoots here with few items, unless a threshold biases the estimate.
            excess = 0 if self.past_threshold else of_items * min(spread, lean)
            near -= _shifted(gap, -half * (1 - _NEAR_SIDE_SHRINK * excess))
        down, up = (far, near) if share > 0.5 else (near, far)
        ((fall, rise),) = self._slacks(alpha)
        return max(math.hypot(down, *self._threshold_falls(alpha)), fall), max(up, rise)

    def _reach_of_difference(self, half: float, alpha: float) -> Ends:
        """The t interval, with room for one unseen item on the side away from 0."""
        parts, far = self.parts, half
        if half:
            unseen = _UNSEEN_ITEM_EFFECT / parts.k * parts.item_share
            unseen *= min(abs(self.estimate) / self.se, 1) * (1 - self.floor)
            far *= math.hypot(1, unseen / self.se)
        down, up = (half, far) if self.estimate > 0 else (far, half)
        first_falls, second_falls = self._threshold_falls(alpha) or (0.0, 0.0)
        (first_down, first_up), (second_down, second_up) = self._slacks(alpha)
        return (
            math.hypot(down, first_falls) + max(first_down, second_up),
            math.hypot(up, second_falls) + max(first_up, second_down),
        )

    def _slacks(self, alpha: float) -> list[Ends]:
        """How far down and up each score may truly lie, where the sample shows no variation.

        Among k items, a kind of item that makes up this share goes unseen with chance alpha / 2.
        """
        slack = 1 - (alpha / 2) ** (1 / self.parts.k)
        slacks = []
        for share in self._shares:
            if self.se < _ROUNDING or (self.with_items and self.parts.k == 1):
                slacks.append((slack * share, slack * (1 - share)))
            else:
                own = slack * max(1 - self._errors(share) / _NEARLY_PERFECT, 0.0)
                slacks.append((own, 0.0) if share > 0.5 else (0.0, own))
        return slacks

    def _threshold_falls(self, alpha: float) -> list[float]:
        """How far each score may fall because higher-scoring negatives went unseen.

        With under ln(2 / alpha) items past the threshold, the true one may lie above them all.
        """
        needed = math.log(2 / alpha)
        return [
            share * (needed / max(items, needed)) ** 2
            for share, items in zip(self._shares, self.past_threshold, strict=False)
        ]


def _shifted(share: float, distance: float) -> float:
    """Move a share by `distance`, taken along the logit scale (the delta method)."""
    logit = math.log(share / (1 - share)) + distance / (share * (1 - share))
    return (1 + math.tanh(logit / 2)) / 2
