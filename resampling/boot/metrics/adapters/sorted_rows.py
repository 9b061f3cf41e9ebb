"""This adapter serves a metric whose own kernel walks the rows in descending order of some key.

Such a kernel may keep a running weight for every rank. To bound that memory, it takes a block of
resamples a quarter at a time.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boot.arrays import Codes, Counts, Flags, Floats
from boot.design.sample import Draws
from boot.kernels.compiling import inlined
from boot.kernels.scan import TIED_WITH_NEXT, ScanRows, fetch_ahead, weighted
from boot.kernels.vectors import (
    QUARTER,
    Vector,
    aligned_empty,
    broadcast_quarter,
    load_quarter,
    store,
)
from boot.memo import Memo
from boot.metrics.adapters.influence import influence_by_bins
from boot.metrics.adapters.ranking import Ranking, rank_rows, rank_within
from boot.metrics.arrangement import Arrangement
from boot.metrics.base import Scan, Statistic
from boot.metrics.inputs import MetricInput

# It is called as kernel(rows, first counts, second counts, values, space, out), and fills
# `out[block, segment, lane]`. `values` follow the rows' order, and `space[place, lane]` is working
# space for weights.
SortedKernel = Callable[[ScanRows, Counts, Counts, Any, Any, Floats], None]


class Resamples(NamedTuple):
    """This holds the rows, and their counts in one quarter of a block of resamples."""

    rows: ScanRows
    first: Counts
    second: Counts
    quarter: int


@inlined
def drawn_weight(resamples: Resamples, position: int) -> Vector:
    """Return the weight that a row has in each of these resamples."""
    rows, row = resamples.rows, np.uint64(position)
    fetch_ahead(resamples.first, rows.first, position)
    count = load_quarter(resamples.first, 4 * rows.first[row] + resamples.quarter)
    if len(rows.second):
        count *= load_quarter(resamples.second, 4 * rows.second[row] + resamples.quarter)
    return weighted(count, rows.weight, row)


@inlined
def no_weight(resamples: Resamples) -> Vector:
    return weighted(broadcast_quarter(np.uint8(0)), resamples.rows.weight, 0)


@inlined
def score_quarters(
    score: Callable[[Resamples, int, int, Any, Any], Vector],
    rows: ScanRows,
    first: Counts,
    second: Counts,
    values: Any,
    space: Any,
    out: Floats,
) -> None:
    """Fill `out` with ``score(resamples, start, stop, values, space)`` of each segment's rows."""
    for block in range(len(out)):
        for segment in range(out.shape[1]):
            start, stop = rows.segments[segment], rows.segments[segment + 1]
            for quarter in range(4):
                resamples = Resamples(rows, first[block], second[block], quarter)
                store(out[block, segment], quarter, score(resamples, start, stop, values, space))


@dataclass(eq=False, kw_only=True)
class SortedScan(Scan[None]):
    data: MetricInput
    kernel: SortedKernel
    key: Floats
    # The rows that the kernel sees as `POSITIVE`.
    flags: Flags
    # A number for each row. With `as_ranks`, the kernel gets its rank within its segment instead,
    # from 0 for the highest and without gaps, and a place in `space` for each rank and one more.
    values: Floats
    as_ranks: bool
    weight: Floats | None

    def __post_init__(self) -> None:
        self._memo = Memo()
        if self.as_ranks:
            self.working_bytes = self.data.group.rows * QUARTER * (4 if self.weight is None else 8)

    def statistic(self, bins: Callable[[], Codes], informative_share: float = 1.0) -> Statistic:
        """Bind the metric. `bins` puts rows of like influence together, for `influence_by_bins`."""
        return Statistic(
            self,
            None,
            lambda by_run: influence_by_bins(self.data.sample, self, None, bins(), by_run=by_run),
            informative_share=lambda: informative_share,
        )

    def fill(
        self, formulas: Mapping[int, None], draws: Draws, out: Floats, *, by_run: bool
    ) -> None:
        by_run &= self.data.group.runs > 1
        arrangement, values = self._memo.get(by_run, lambda: self._arrange(by_run))
        rows, first, second = arrangement.under(draws, self.data.sample.segments(by_run=by_run))
        places = int(values.max()) + 2 if self.as_ranks else 0
        space = aligned_empty((places, QUARTER), np.uint32 if rows.weight is None else np.float64)
        (column,) = formulas
        self.kernel(rows, first, second, values, space, out[column])

    def _arrange(self, by_run: bool) -> tuple[Arrangement, Floats | Codes]:
        values = self._ranks(by_run) if self.as_ranks else self.values
        order, kind = self._ranking(self.key, by_run)
        return Arrangement(self.data.sample, self.weight, order, kind), values.take(order)

    def _ranks(self, by_run: bool) -> Codes:
        order, kind = self._ranking(self.values, by_run)
        ends_tie = kind & TIED_WITH_NEXT == 0
        in_order = ends_tie.cumsum(dtype=np.int32) - ends_tie
        segments = self.data.sample.segments(by_run=by_run)
        ranks = np.empty_like(order)
        ranks[order] = in_order - in_order[segments[:-1]].repeat(np.diff(segments))
        return ranks

    def _ranking(self, key: Floats, by_run: bool) -> Ranking:
        ranking, sample = rank_rows(key, self.flags), self.data.sample
        if not by_run:
            return ranking
        return rank_within(sample.group.run, sample.segments(by_run=True), ranking, key, self.flags)
