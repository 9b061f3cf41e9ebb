"""crossed-t: a t interval on the run and item variances that the crossed draws reveal.

A sample that happens to lack the rare bad item or run looks both too good and too steady. The
corrections answer that. docs/crossed-t.md states the method, and docs/coverage.md what it achieves.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

from boot.intervals.components import FEW_ITEMS, Growth, Variance
from boot.intervals.corrections.base import Correction, Reach
from boot.intervals.crossed_inputs import CrossedInputs
from boot.intervals.distributions import t_cdf
from boot.intervals.inversion import alpha_at
from boot.intervals.rule import Ends, Interval, Replicates, clipped
from boot.intervals.variance_split import MonteCarloNoise, split_variance


@dataclass(frozen=True, eq=False)
class CrossedT:
    estimate: float
    limits: Ends
    variance: Variance
    noise: MonteCarloNoise
    corrections: tuple[Correction, ...] = ()

    @property
    def se(self) -> float:
        return self.variance.se

    @property
    def degrees_of_freedom(self) -> float:
        return self.variance.degrees_of_freedom

    @property
    def shares(self) -> tuple[float, float, float]:
        """Of the variance: what runs, items and run × item noise bring."""
        return self.variance.shares

    def ends(self, alpha: float) -> Ends:
        return self._ends(alpha, self.variance)

    def interval(self, alpha: float) -> Interval:
        ends = self.ends(alpha)
        return Interval(ends, self._mc_errors(alpha, ends), self._notes(alpha))

    def p_value(self, null: float = 0.0) -> float:
        distance = abs(self.estimate - null)
        if not distance:
            return 1.0
        plain = 2 * t_cdf(-distance / self.se, self.degrees_of_freedom) if self.se else 0.0
        facing = int(null > self.estimate)
        if not self.limits[0] <= null <= self.limits[1]:
            distance = math.inf
        return alpha_at(lambda alpha: self._reach(alpha, self.variance)[facing], distance, plain)

    def resized(
        self, runs: float, items: float, *, run_variance: float = 1.0, own_items: bool = False
    ) -> Self:
        """The rule that a study of another size would expect, at the same estimates.

        It has `runs` times the runs, and each scores `items` times the items: the same ones, or
        with `own_items` its own. `run_variance` multiplies the variance between the runs seen.
        """
        growth = Growth(runs, items, runs * items if own_items else items)
        return replace(
            self,
            variance=self.variance.resized(growth, run_variance),
            corrections=tuple(each.resized(growth) for each in self.corrections),
        )

    def _reach(self, alpha: float, variance: Variance) -> Reach:
        half = variance.half_width(alpha)
        reach = Reach(half, half)
        for correction in self.corrections:
            reach = correction.apply(reach, variance, alpha)
        return reach

    def _ends(self, alpha: float, variance: Variance) -> Ends:
        down, up = self._reach(alpha, variance)
        return clipped((self.estimate - down, self.estimate + up), self.limits)

    def _mc_errors(self, alpha: float, ends: Ends) -> Ends:
        step = self.variance.total * 1e-3
        if not step:
            return 0.0, 0.0
        lows, highs = [], []
        for number in range(len(self.noise.covariance)):
            places = [place for place, own in enumerate(self.noise.sets) if own == number]
            low, high = self._ends(alpha, self.variance.with_more(places, step))
            lows.append((low - ends[0]) / step)
            highs.append((high - ends[1]) / step)
        return self.noise.error(lows), self.noise.error(highs)

    def _notes(self, alpha: float) -> list[str]:
        runs, items = ([each.factor for each in self.variance.of(name)] for name in ("run", "item"))
        notes = []
        if all(each.size == 1 and not each.is_fixed for each in runs):
            notes.append("one run: the interval is over new items only")
        elif any(each.size == 2 for each in runs):
            notes.append("too few data: 2 runs say little about new runs")
        if all(each.size == 1 and not each.is_fixed for each in items):
            notes.append("one item or one row a run: the interval is over new runs only")
        elif any(each.size > 1 and each.effective_size < FEW_ITEMS for each in items):
            notes.append(f"too few data: the item term rests on under {FEW_ITEMS} items")
        notes += dict.fromkeys(filter(None, (each.note for each in self.corrections)))
        if not (self.se or any(self._reach(alpha, self.variance))):
            notes.append(
                "no width: the values do not vary, which in small samples is not certainty"
            )
        return notes


def rule(inputs: CrossedInputs, replicates: Replicates) -> CrossedT:
    variance, noise = split_variance(
        inputs.estimand, inputs.factors, replicates.terms, inputs.inflation
    )
    return CrossedT(inputs.estimate, inputs.limits, variance, noise, inputs.corrections)
