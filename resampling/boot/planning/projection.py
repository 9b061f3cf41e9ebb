"""The crossed-t interval that a study of another size would get.

The variance has three terms. That of runs falls as 1/runs, that of items as 1/items, and that of
run × item as 1/(runs × items).
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import chdtri, nctdtr, nctdtrinc, stdtridf

from boot.intervals.crossed_t import CrossedT, Parts, half_width

# shared: runs share items. own: each run has items of its own, which are then counted per run.
# one-run and one-value (a single item, or a single row a run) show just one source of variance.
Shape = Literal["shared", "own", "one-run", "one-value"]

# Beyond this a t law is normal.
_MOST_DF = 1e6


@dataclass(frozen=True)
class Pilot:
    """What one score or pair of a finished study tells about studies like it."""

    parts: Parts
    shape: Shape
    estimate: float
    # Each score's own value, for a metric between 0 and 1; empty for a mean.
    proportions: tuple[float, ...]
    alpha: float

    @property
    def runs(self) -> int:
        return self.parts.runs

    @property
    def items(self) -> int:
        if self.shape in ("own", "one-value"):
            return max(round(self.parts.items / self.runs), 1)
        return self.parts.items

    def terms(self, runs: int, items: int) -> tuple[float, float, float]:
        """The variance from runs, from items and from run × item, at this size."""
        parts, fewer_runs, fewer_items = self.parts, self.runs / runs, self.items / items
        return (
            max(parts.vr - parts.vx, 0.0) * fewer_runs,
            # An item that one run alone sees can't be told from run × item noise.
            0.0 if self.shape == "own" else parts.item_variance * fewer_items,
            parts.vx * fewer_runs * fewer_items,
        )

    def parts_at(self, runs: int, items: int) -> Parts:
        run, item, both = self.terms(runs, items)
        growth = items / self.items
        if self.shape == "own" or (self.shape == "one-value" and self.parts.items > 1):
            growth *= runs / self.runs
        return replace(
            self.parts,
            vr=run + both,
            vq=item + both,
            vx=both,
            runs=runs,
            items=max(round(self.parts.items * growth), 1),
            k=max(round(self.parts.k * growth), 1),
        )

    def width(self, runs: int, items: int) -> float:
        no_noise = np.zeros((3, 3))
        rule = CrossedT(self.estimate, self.parts_at(runs, items), no_noise, self.proportions)
        low, high = rule.ends(self.alpha)
        return high - low

    def detectable(self, runs: int, items: int, power: float) -> float:
        """The true difference that the interval tells from 0 with this probability."""
        se, critical, df = self._test(runs, items)
        return se * float(nctdtrinc(df, 1 - power, critical))

    def power(self, runs: int, items: int, difference: float) -> float:
        """The probability that the interval lies wholly on this true difference's side of 0."""
        se, critical, df = self._test(runs, items)
        # scipy gives NaN for some probabilities that are 0 to every digit.
        return 1 - float(np.nan_to_num(nctdtr(df, difference / se, critical)))

    def cautious(self, confidence: float) -> Self:
        """With the run and item variances at their upper confidence limits (Browne 1995).

        Each is estimated from few runs or items, so a plan that trusts them often falls short.
        """

        def inflation(units: int) -> float:
            df = max(units - 1, 1)
            return df / float(chdtri(df, confidence))

        parts = self.parts
        vr, vq = parts.vr * inflation(parts.runs), parts.vq * inflation(parts.k)
        return replace(self, parts=replace(parts, vr=vr, vq=vq))

    def _test(self, runs: int, items: int) -> tuple[float, float, float]:
        """The standard error, and the critical value and df of the t test that the interval is."""
        parts = self.parts_at(runs, items)
        se = math.sqrt(parts.variance)
        critical = half_width(parts, self.alpha) / se
        return se, critical, min(float(stdtridf(1 - self.alpha / 2, critical)), _MOST_DF)
