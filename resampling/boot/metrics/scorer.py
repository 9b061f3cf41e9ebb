"""A scorer evaluates some metrics of all the scores of a sample, on any draws."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from boot.arrays import Counts, Floats
from boot.design.sample import Draws, Sample, Unit
from boot.kernels import sums
from boot.kernels.vectors import LANES
from boot.memo import Memo, Value
from boot.metrics.base import Metric, Scan
from boot.metrics.inputs import MetricInput
from boot.parallel.memory import Mapper


class RunValues(NamedTuple):
    """This holds each run's own metric on the observed data."""

    # `[column, run]`; NaN where it is undefined.
    values: Floats
    # For each column, the value from which a mean over runs sums distances.
    origins: Floats


class Scorer:
    """Its results have a column for each score, metric after metric. Threads may share it.

    With `by_run`, the statistic is the mean of each run's own metric. Otherwise rows are pooled.
    """

    def __init__(self, sample: Sample, metrics: Sequence[Metric], *, by_run: bool) -> None:
        self.sample, self.metrics, self.by_run = sample, metrics, by_run
        self.columns = list(product(metrics, sample.group.scores))
        cache = Memo()
        shared_scans: dict[Hashable, Any] = {}
        self.statistics = [
            metric.compute(metric, MetricInput(sample, score, metric.name, cache, shared_scans))
            for metric, score in self.columns
        ]
        # The scans refer to this dictionary, and a cycle would keep their arrays past their use.
        shared_scans.clear()
        formulas: dict[Scan[Any], dict[int, Any]] = {}
        for column, statistic in enumerate(self.statistics):
            formulas.setdefault(statistic.scan, {})[column] = statistic.formula
        self._scans = list(formulas.items())
        self.limits = [
            statistic.limits or metric.limits
            for statistic, (metric, _) in zip(self.statistics, self.columns, strict=True)
        ]
        attainable = [
            statistic.attainable or limits
            for statistic, limits in zip(self.statistics, self.limits, strict=True)
        ]
        self._lowest, self._highest = np.array(attainable, float).T[:, :, None]
        self._mapper: Mapper = map

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the rows travel. What was derived from them is derived again where they arrive."""
        return _new_scorer, (self.sample, self.metrics, self.by_run)

    def renewed(self) -> "Scorer":
        """Return an equal scorer, without the arrays that this one's scans have prepared."""
        return _new_scorer(self.sample, self.metrics, self.by_run)

    def sharing_work(self, mapper: Mapper) -> Self:
        """Return this scorer with its scans spread over the mapper's threads."""
        if mapper is self._mapper:
            return self
        shared = object.__new__(type(self))
        vars(shared).update(vars(self), _mapper=mapper)
        return shared

    def evaluate(self, draws: Draws) -> Floats:
        """Return the statistic as `[column, resample]`, with NaN where it is undefined."""
        if not self.by_run:
            return self._filled(draws, by_run=False).reshape(len(self.columns), -1)
        return self._mean_of_runs(self._of_each_run(draws), draws.runs)

    def evaluate_marginals(self, draws: Draws) -> Sequence[Floats]:
        """Return the statistic three times: with all counts, with the runs' and with the items'."""
        if draws.runs is None or draws.units is None:
            both = self.evaluate(draws)
            fixed = self.observed()[:, None].repeat(both.shape[1], axis=1)
            return (both, fixed, both) if draws.runs is None else (both, both, fixed)
        if self.by_run:
            values = self._of_each_run(draws)
            runs_only = self.evaluate(Draws(runs=draws.runs))
            items_only = self._mean_of_runs(values, None)
            return self._mean_of_runs(values, draws.runs), runs_only, items_only
        out = np.empty((3, len(self.columns), draws.blocks, 1, LANES))
        list(self._mapper(lambda pair: pair[0].fill_marginals(pair[1], draws, out), self._scans))
        return [self._clipped(values) for values in out]

    def mean_of_copies(self, draw: Callable[[int], Draws], turns: int, copies: Counts) -> Floats:
        """Average over drawn copies of runs, where each copy has its own draw of items.

        `draw(turn)` gives the items of up to 64 copies of each run, one for each lane.
        """
        values = np.empty((turns, len(self.columns), *copies.shape))
        for turn in range(turns):
            self._fill(draw(turn), values[turn], by_run=True)
        out = np.zeros((len(self.columns), len(copies), 2, LANES))
        lanes = np.empty((turns + 1) * LANES, np.uint8)
        sums.mean_of_copies(values, copies, self.run_values().origins, lanes, out)
        return self._clipped(out[:, :, 0].copy())

    def observed(self, *, by_run: bool | None = None) -> Floats:
        """Return each column's statistic on the observed data, by default averaged as usual."""
        if self.by_run if by_run is None else by_run:
            return self._remembered("mean of runs", self._observed_mean_of_runs)
        return self._remembered("pooled", lambda: self._filled(Draws(), by_run=False)[:, 0, 0, 0])

    def run_values(self) -> RunValues:
        def compute() -> RunValues:
            values = self._filled(Draws(), by_run=True)[:, 0, :, 0].copy()
            return RunValues(values, sums.origins_of_runs(values))

        return self._remembered("run values", compute)

    def usable_runs(self, column: int) -> int:
        """Count the runs that bear on a column: with some weight, and with a value if averaged."""
        group = self.sample.group
        if self.by_run:
            return group.runs - int(np.isnan(self.run_values().values[column]).sum())
        if group.weight is None:
            return group.runs
        starts = self.sample.segments(by_run=True)[:-1]
        return int(np.count_nonzero(np.maximum.reduceat(group.weight, starts)))

    def influence(self, column: int) -> Floats:
        """Return each row's influence on a column's statistic, up to a common factor."""
        by_run = self.by_run and self.sample.group.runs > 1
        with np.errstate(all="ignore"):
            influence = self.statistics[column].influence(by_run)
            if by_run:
                influence /= self.usable_runs(column)
        influence[~np.isfinite(influence)] = 0.0
        return influence

    def block_bytes(self, units: Sequence[Unit]) -> int:
        """Estimate the memory that one block of resamples takes, when these units are drawn."""
        counts = sum([self.sample.factor(unit).population.size for unit in units])
        values = len(self.columns) + max([scan.width for scan, _ in self._scans])
        segments = self.sample.group.runs if self.by_run else 1
        working_bytes = max([scan.working_bytes for scan, _ in self._scans])
        return LANES * (counts + 8 * values * segments) + working_bytes

    def _remembered(self, name: str, compute: Callable[[], Value]) -> Value:
        return self.sample.memo.get((name, *self.metrics), compute)

    def _observed_mean_of_runs(self) -> Floats:
        values, origins = self.run_values()
        is_defined = ~np.isnan(values)
        # NumPy sums in pairs, which keeps more digits of an estimate than a kernel's order does.
        total = np.where(is_defined, values - origins[:, None], 0.0).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return self._clipped(total / is_defined.sum(axis=1) + origins)[:, 0]

    def _of_each_run(self, draws: Draws) -> Floats:
        """Return each run's own metric as `[column, block, run, lane]`, whatever the run counts."""
        if draws.units is None:
            return self.run_values().values[:, None, :, None].repeat(LANES, axis=3)
        return self._filled(draws._replace(runs=None), by_run=True)

    def _mean_of_runs(self, values: Floats, copies: Counts | None) -> Floats:
        if copies is None:
            copies = np.ones((1, *values.shape[2:]), np.uint8)
        out = np.empty((len(values), max(values.shape[1], len(copies)), LANES))
        sums.mean_of_runs(values, copies, self.run_values().origins, out)
        return self._clipped(out)

    def _filled(self, draws: Draws, *, by_run: bool) -> Floats:
        segments = self.sample.group.runs if by_run else 1
        out = np.empty((len(self.columns), draws.blocks, segments, LANES))
        self._fill(draws, out, by_run=by_run)
        return out

    def _fill(self, draws: Draws, out: Floats, *, by_run: bool) -> None:
        scans = self._scans
        list(self._mapper(lambda pair: pair[0].fill(pair[1], draws, out, by_run=by_run), scans))
        self._clipped(out)

    def _clipped(self, values: Floats) -> Floats:
        """Undo, in place, rounding that took values past their limits. Return `[column, value]`."""
        values = values.reshape(len(values), -1)
        np.maximum(values, self._lowest, out=values)
        return np.minimum(values, self._highest, out=values)


def _new_scorer(sample: Sample, metrics: Sequence[Metric], by_run: bool) -> Scorer:
    return Scorer(sample, metrics, by_run=by_run)
