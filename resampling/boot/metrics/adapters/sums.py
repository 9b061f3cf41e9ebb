"""A sum scan only adds up weighted rows, and leaves each metric's arithmetic to NumPy."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.memo import Memo
from boot.metrics.base import Scan
from boot.metrics.inputs import MetricInput

Sums = TypeVar("Sums")

# NumPy's work on one sum takes as long as a kernel's work on about this many rows.
_ROWS_PER_SUM = 24


class SumScan(Scan[Callable[[Sums], Floats]]):
    """A formula gives its metric from the sums. `width` is how many sums a segment has."""

    # The width for one metric alone. What else is asked for must not change how a metric is summed.
    least_width = 2

    def __init__(self, data: MetricInput) -> None:
        self._sample, self._memo = data.sample, Memo()

    @abstractmethod
    def _pooled_sums_by_run(self, draws: Draws) -> Floats:
        """Return `[block, run, sum, lane]`, whose total over the runs is the pooled sums."""

    @abstractmethod
    def _read(self, sums: Floats) -> Sums:
        """Turn pooled sums `[block, segment, sum, lane]` into what the formulas take."""

    @staticmethod
    def _finish(formulas: Mapping[int, Callable[[Sums], Floats]], sums: Sums, out: Floats) -> None:
        with np.errstate(invalid="ignore", divide="ignore"):
            for column, formula in formulas.items():
                out[column] = formula(sums)

    def fill_marginals(
        self, formulas: Mapping[int, Callable[[Sums], Floats]], draws: Draws, out: Floats
    ) -> None:
        """One pass under the item counts serves all three, since a run's count only scales it.

        The other methods keep to one sum in the order of the rows. A resample that draws everything
        once then equals the estimate to the bit, and BCa counts such ties.
        """
        group = self._sample.group
        if draws.runs is None or group.rows < _ROWS_PER_SUM * group.runs * self.least_width:
            super().fill_marginals(formulas, draws, out)
            return
        observed = self._memo.get("observed", lambda: self._pooled_sums_by_run(Draws()))
        drawn = self._pooled_sums_by_run(Draws(units=draws.units))
        copies = draws.runs[:, :, None].astype(float)
        for number, by_run in enumerate((drawn * copies, observed * copies, drawn)):
            self._finish(formulas, self._read(by_run.sum(axis=1, keepdims=True)), out[number])
