"""This adapter serves metrics of decisions: it sums each class's hits, misses and false alarms.

These three sums for each class are all that those metrics need, so no table of every class
against every other is made.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from boot.arrays import Codes, Floats, Offsets, stable_order
from boot.design.sample import Draws
from boot.kernels.sums import add_weights
from boot.kernels.vectors import LANES
from boot.metrics.adapters.influence import MOST_BINS, bins_by_class, influence_by_bins
from boot.metrics.adapters.sums import SumScan
from boot.metrics.arrangement import Arrangement
from boot.metrics.inputs import MetricInput

# Runs are taken a few at a time, with about this many sums, to bound the memory.
_SUMS_AT_ONCE = 2048


class Confusion(NamedTuple):
    """These are total weights, each as `[class, ...]`. Of two classes, the positive is second."""

    hits: Floats
    # Rows of the class that were given another, and rows of another that were given this one.
    misses: Floats
    false_alarms: Floats

    @property
    def true(self) -> Floats:
        return self.hits + self.misses

    @property
    def predicted(self) -> Floats:
        return self.hits + self.false_alarms


class ConfusionScan(SumScan[Confusion]):
    """Rows are sorted by the sum that they go into, which leaves only counts to add."""

    def __init__(self, data: MetricInput, truth: Codes, given: Codes, classes: int) -> None:
        super().__init__(data)
        self._truth, self._given, self._classes = truth, given, classes
        # Of two classes, one's false alarms are the other's misses.
        self.width = self.least_width = 4 if classes == 2 else 3 * classes

    def fill(
        self,
        formulas: Mapping[int, Callable[[Confusion], Floats]],
        draws: Draws,
        out: Floats,
        *,
        by_run: bool,
    ) -> None:
        step = max(_SUMS_AT_ONCE // self.width, 1)
        for first in range(0, out.shape[2], step):
            sums = self._sums(draws, first, first + step, by_run=by_run)
            self._finish(formulas, self._read(sums), out[:, :, first : first + step])

    def observed(self) -> Confusion:
        """Return the sums of all the observed rows, each as `[class]`."""
        sums = self._memo.get("all", lambda: self._sums(Draws(), 0, 1, by_run=False))
        return Confusion(*(counts[:, 0, 0, 0] for counts in self._read(sums)))

    def influence(self, formula: Callable[[Confusion], Floats], by_run: bool) -> Floats:
        """With many classes, rows are binned by being right and by the size of their class."""
        if self._classes**2 <= MOST_BINS:
            bins = self._truth * np.int32(self._classes) + self._given
        else:
            bins = bins_by_class(self._truth == self._given, self.observed().true[self._truth])
        return influence_by_bins(self._sample, self, formula, bins, by_run=by_run)

    def _pooled_sums_by_run(self, draws: Draws) -> Floats:
        return self._sums(draws, 0, self._sample.group.runs, by_run=True)

    def _read(self, sums: Floats) -> Confusion:
        by_sum, classes = sums.transpose(2, 0, 1, 3), self._classes
        hits, misses = by_sum[:classes], by_sum[classes : 2 * classes]
        return Confusion(hits, misses, misses[::-1] if classes == 2 else by_sum[2 * classes :])

    def _sums(self, draws: Draws, first: int, stop: int, *, by_run: bool) -> Floats:
        """Return `[block, segment, sum, lane]` for the segments from `first` to `stop`."""
        by_run &= self._sample.group.runs > 1
        arrangement, segments = self._memo.get(by_run, lambda: self._arrange(by_run))
        segments = segments[first * self.width : stop * self.width + 1]
        out = np.empty((draws.blocks, len(segments) - 1, LANES))
        add_weights(*arrangement.under(draws, segments), out)
        return out.reshape(draws.blocks, -1, self.width, LANES)

    def _arrange(self, by_run: bool) -> tuple[Arrangement, Offsets]:
        sample, classes = self._sample, self._classes
        is_wrong = self._truth != self._given
        keys = self._truth + is_wrong * np.int64(classes)
        rows = None
        if classes != 2:
            # A wrong row comes a second time, for the class that it was given.
            wrong = np.flatnonzero(is_wrong)
            rows = np.concatenate([np.arange(len(keys)), wrong], dtype=np.int32)
            keys = np.concatenate([keys, self._given[wrong] + 2 * classes])
        if by_run:
            run = sample.group.run
            keys += (run if rows is None else run.take(rows)) * np.int64(self.width)
        order = stable_order(keys)
        segments = keys.searchsorted(
            np.arange(self.width * (sample.group.runs if by_run else 1) + 1)
        )
        return Arrangement(sample, sample.weight, order if rows is None else rows[order]), segments
