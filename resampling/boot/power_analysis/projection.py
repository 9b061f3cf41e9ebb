"""This module projects the crossed-t interval to a study of another size, and finds its power.

A pilot's few runs say little about how runs differ, and a plan that trusts them falls short. So
power is expected power: the mean over the run variances that could have given the pilot's.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, nctdtr, stdtrit

from boot.arrays import Floats
from boot.intervals.crossed_t import bounds_of
from boot.intervals.record import Record
from boot.intervals.variance import Growth, satterthwaite

# shared: runs share items. separate: each run has other items, which are then counted per run.
# In the others only the items, or only the runs, are random.
Shape = Literal["shared", "separate", "items-only", "runs-only"]
# The bound that faces 0 detects a difference. A margin or a fixed value may lie on either side.
DecidingBounds = Literal["facing", "either", "both"]

# The middles of equally likely slices of the run variance's distribution.
_SLICES = (np.arange(10) + 0.5) / 10
# Beyond this a t distribution is normal.
_MOST_DF = 1e6


class _Test(NamedTuple):
    """An interval seen as a t test. The arrays have an entry for each possible run variance."""

    se: Floats
    df: Floats
    critical: Floats
    # How much further out than the t test's the deciding bound lies.
    allowance: float
    # Whether both bounds must stay within the distance.
    needs_both_bounds: bool

    def power(self, distance: float) -> float:
        shift = (distance - self.allowance) / self.se
        missed = nctdtr(self.df, shift, self.critical)
        # scipy gives NaN for some probabilities that are 0 or 1 to every digit.
        missed = np.where(np.isnan(missed), shift < self.critical, missed)
        return float(np.maximum(1 - missed * (2 if self.needs_both_bounds else 1), 0).mean())


@dataclass(frozen=True)
class Pilot:
    """What one score or pair of a finished study tells about studies like it."""

    record: Record
    shape: Shape
    runs: int
    items: int
    alpha: float
    deciding_bounds: DecidingBounds
    # The confidence of upper limits for the variances, if they are to be taken at those.
    caution: float | None = None

    def record_at(self, runs: int, items: int, run_variance: float = 1.0) -> Record:
        of_runs, of_items = self._upper_limits
        more_runs, more_items = runs / self.runs, items / self.items / of_items
        in_all = more_runs * more_items if self.shape in ("separate", "runs-only") else more_items
        return self.record.resized(Growth(more_runs, more_items, in_all), run_variance * of_runs)

    def power(self, runs: int, items: int, distance: float) -> float:
        """Return the chance that the interval leaves out a value this far from the truth."""
        return self._test(runs, items).power(distance)

    def detectable(self, runs: int, items: int, power: float) -> float:
        """Return the distance at which that chance is `power`."""
        test = self._test(runs, items)
        far = test.allowance + float(test.se.max())
        while test.power(far) < power:
            far *= 2
        return float(brentq(lambda d: test.power(d) - power, 0, far, xtol=1e-9 * far))

    def cautious(self, confidence: float) -> Self:
        return replace(self, caution=confidence)

    def _df(self, factor: str) -> float:
        """Return the degrees of freedom of the runs or the items, over all sides and tasks."""
        parts = [(part.total, part.factor.df) for part in self.record.variance.of(factor)]
        return satterthwaite(parts) or sum(df for _, df in parts)

    @cached_property
    def _upper_limits(self) -> tuple[float, float]:
        """The upper confidence limits of the run and item variances, over the pilot's values."""
        if not self.caution:
            return 1.0, 1.0
        runs, items = (df / chdtri(df, self.caution) for df in map(self._df, ("run", "item")))
        return runs, 1.0 if self.shape == "runs-only" else items

    @cached_property
    def _run_variances(self) -> list[float]:
        """The possible run variances over the assumed one. Caution rules out those below it."""
        if self.shape == "items-only":
            return [1.0]
        likely = self._df("run") / chdtri(self._df("run"), _SLICES) / self._upper_limits[0]
        return list(np.maximum(likely, 1 if self.caution else 0).tolist())

    def _test(self, runs: int, items: int) -> _Test:
        record = self.record_at(runs, items)
        low, high = bounds_of(record, self.alpha)
        below, above = record.estimate - low, high - record.estimate
        half_width = max(below, above)
        if self.deciding_bounds == "facing":
            half_width = below if record.estimate > 0 else above
        allowance = max(half_width - record.variance.t(self.alpha) * record.variance.se, 0.0)
        variances = [self.record_at(runs, items, factor).variance for factor in self._run_variances]
        se, df = np.array([(variance.se, min(variance.df, _MOST_DF)) for variance in variances]).T
        return _Test(
            se, df, -stdtrit(df, self.alpha / 2), allowance, self.deciding_bounds == "both"
        )
