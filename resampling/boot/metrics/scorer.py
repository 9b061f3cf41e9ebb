"""Score draws with some metrics of every score of a sample, pooled or averaged over runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Counts, Floats
from boot.design.factors import Draws, Unit
from boot.design.sample import Sample
from boot.kernels import run_means
from boot.kernels.limits import keep_within
from boot.kernels.origins import origins_of_runs
from boot.kernels.vectors import LANES
from boot.memo import Memo
from boot.metrics.base import Scan, Statistic, load_metric
from boot.metrics.scan_inputs import ScanInputs
from boot.parallel.threads import Mapper
from boot_config.metrics import MetricSpec


class RunValues(NamedTuple):
    """Each run's own metric in the data as they are."""

    # `[column, run]`; NaN where it is undefined.
    values: Floats
    # For each column: what means over runs take distances from.
    origins: Floats
    # `[column, run]`; 0 where the metric is undefined.
    distances: Floats
    # For each column: how many runs have a value.
    defined: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Scorer:
    """Its results have a column for each score, metric after metric. Threads may share it."""

    sample: Sample
    metrics: tuple[MetricSpec, ...]
    statistics: Sequence[Statistic]
    # Each pass over the rows, with its part for each column that it fills.
    scans: Sequence[tuple[Scan[Any], Mapping[int, Any]]]
    # `[column, lowest or highest]`
    attainable: Floats
    # What follows from the observed data. All scorers of this sample and these metrics share it.
    memo: Memo
    mapper: Mapper = map

    @classmethod
    def of(cls, sample: Sample, metrics: Sequence[MetricSpec]) -> Self:
        inputs = ScanInputs(sample)
        statistics = [
            metric.bind(inputs, score)
            for metric, score in product(map(load_metric, metrics), sample.names)
        ]
        # The scans refer to the inputs, and a cycle would keep their arrays past their use.
        inputs.scans.keep_only(None)
        scans: dict[Scan[Any], dict[int, Any]] = {}
        for column, statistic in enumerate(statistics):
            scans.setdefault(statistic.scan, {})[column] = statistic.part
        attainable = np.array([each.attainable or each.limits for each in statistics], float)
        memo = sample.memo.get(tuple(metrics), Memo)
        return cls(sample, tuple(metrics), statistics, list(scans.items()), attainable, memo)

    def sharing_work(self, mapper: Mapper) -> Self:
        return self if mapper is self.mapper else replace(self, mapper=mapper)

    def pooled(self, draws: Draws) -> Floats:
        """The metric of all rows together, `[column, resample]`; NaN where it is undefined."""
        return self._filled(draws, by_run=False).reshape(len(self.statistics), -1)

    def pooled_three_ways(self, both: Draws) -> list[Floats]:
        """`pooled` with both kinds of count, with run counts only, and with item counts only."""
        columns = len(self.statistics)
        if self.sample.group.runs == 1:
            items_only = self.pooled(Draws(units=both.units))
            runs_only = self.observed("pooled")[:, None].repeat(both.blocks * LANES, axis=1)
            return [items_only, runs_only, items_only]
        out = np.empty((3, columns, both.blocks, 1, LANES))
        list(self.mapper(lambda each: each[0].fill_three_ways(each[1], both, out), self.scans))
        return list(map(self._in_range, out))

    def by_run(self, draws: Draws) -> Floats:
        """Each run's own metric, `[column, block, run, lane]`. Run counts play no part in it."""
        if draws.units is None:
            return self.each_run().values[:, None, :, None].repeat(LANES, axis=3)
        return self._filled(Draws(None, draws.units, draws.unit), by_run=True)

    def score(self, draws: Draws, average: str) -> Floats:
        """The statistic that --average names, `[column, resample]`."""
        if average == "pooled":
            return self.pooled(draws)
        return self.mean_of_runs(self.by_run(draws), draws.runs)

    def observed(self, average: str) -> Floats:
        """The statistic of each column in the data as they are."""
        return self.memo.get(average, lambda: self._observed(average))

    def each_run(self) -> RunValues:
        return self.memo.get("each run", self._each_run)

    def mean_of_runs(self, values: Floats, copies: Counts | None) -> Floats:
        """Average `by_run` values over the drawn runs that have one, to `[column, resample]`."""
        if copies is None:
            copies = np.ones((1, *values.shape[2:]), np.uint8)
        out = np.empty((len(values), max(values.shape[1], len(copies)), LANES))
        run_means.mean_of_runs(values, copies, self.each_run().origins, out)
        return self._in_range(out)

    def mean_of_copies(self, draw: Callable[[int], Draws], turns: int, copies: Counts) -> Floats:
        """The same, where each copy of a run is scored apart, in a lane of one of the turns."""
        values = np.empty((turns, len(self.statistics), *copies.shape))
        for turn in range(turns):
            self._fill(draw(turn), values[turn], by_run=True)
        out = np.zeros((len(self.statistics), len(copies), 2, LANES))
        lanes = np.empty((turns + 1) * LANES, np.uint8)
        run_means.mean_of_copies(values, copies, self.each_run().origins, lanes, out)
        return self._in_range(out[:, :, 0].copy())

    def block_bytes(self, average: str, units: Sequence[Unit]) -> int:
        """Roughly the memory that one block of resamples takes, when these units are drawn."""
        counts = sum([self.sample.factor(unit).population for unit in units])
        values = len(self.statistics) + max([scan.width for scan, _ in self.scans])
        return LANES * (counts + 8 * values * (self.sample.group.runs if average == "runs" else 1))

    def _each_run(self) -> RunValues:
        values = self._filled(Draws(), by_run=True)[:, 0, :, 0].copy()
        columns = len(values)
        runs = RunValues(
            values, np.empty(columns), np.empty(values.shape), np.empty(columns, np.int64)
        )
        origins_of_runs(*runs)
        return runs

    def _observed(self, average: str) -> Floats:
        if average == "pooled":
            return self.pooled(Draws())[:, 0]
        _, origins, distances, defined = self.each_run()
        with np.errstate(invalid="ignore"):
            # NumPy sums in pairs, which keeps more digits of an estimate than a kernel's order.
            return self._in_range(distances.sum(axis=1) / defined + origins)[:, 0]

    def _filled(self, draws: Draws, *, by_run: bool) -> Floats:
        segments = self.sample.group.runs if by_run else 1
        out = np.empty((len(self.statistics), draws.blocks, segments, LANES))
        self._fill(draws, out, by_run=by_run)
        return out

    def _fill(self, draws: Draws, out: Floats, *, by_run: bool) -> None:
        list(self.mapper(lambda each: each[0].fill(each[1], draws, out, by_run=by_run), self.scans))
        self._in_range(out)

    def _in_range(self, values: Floats) -> Floats:
        """A whole array by column as `[column, resample]`, changed in place."""
        values = values.reshape(len(values), -1)
        keep_within(values, self.attainable)
        return values
