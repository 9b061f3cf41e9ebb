"""This adapter serves a metric whose own kernel walks the rows in descending order of some key."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from boot.arrays import Codes, Counts, Flags, Floats
from boot.design.sample import Draws
from boot.kernels.scan import TIED_WITH_NEXT, ScanRows
from boot.kernels.vectors import LANES, aligned_empty
from boot.memo import Memo
from boot.metrics.adapters.influence import influence_by_bins
from boot.metrics.adapters.ranking import Ranking, rank_rows, rank_within
from boot.metrics.arrangement import Arrangement
from boot.metrics.base import Scan, Statistic
from boot.metrics.inputs import MetricInput

# It is called as kernel(rows, first counts, second counts, values, space, out), and fills
# `out[block, segment, lane]`. `values` follow the rows' order, and `space[place, lane]` is free.
SortedKernel = Callable[[ScanRows, Counts, Counts, Floats, Floats, Floats], None]


@dataclass(eq=False)
class SortedScan(Scan[None]):
    data: MetricInput
    kernel: SortedKernel
    key: Floats
    # The rows that the kernel sees as `POSITIVE`.
    flags: Flags
    # A number for each row. With `as_ranks`, the kernel gets its rank within its segment instead,
    # from 0 for the highest and without gaps, and a place in `space` for each rank.
    values: Floats
    as_ranks: bool
    weight: Floats | None

    def __post_init__(self) -> None:
        self._memo = Memo()
        self.space = self.data.group.rows + 1 if self.as_ranks else 1

    def statistic(self, bins: Callable[[], Codes], informative_share: float = 1.0) -> Statistic:
        """`bins` puts rows of like influence together, as `influence_by_bins` needs."""
        return Statistic(
            self,
            None,
            lambda by_run: influence_by_bins(self.data.sample, self, None, bins(), by_run=by_run),
            informative_share=lambda: informative_share,
        )

    def fill(
        self, formulas: Mapping[int, None], draws: Draws, out: Floats, *, by_run: bool
    ) -> None:
        arrangement, values = self._memo.get(by_run, lambda: self._arrange(by_run))
        space = aligned_empty((int(values.max()) + 2 if self.as_ranks else 1, LANES), np.float64)
        arguments = arrangement.under(draws, self.data.sample.segments(by_run=by_run))
        (column,) = formulas
        self.kernel(*arguments, values, space, out[column])

    def _arrange(self, by_run: bool) -> tuple[Arrangement, Floats]:
        sample, values = self.data.sample, self.values
        if self.as_ranks:
            order, kind = self._ranking(values, by_run)
            starts_rank = kind & TIED_WITH_NEXT == 0
            ranks = starts_rank.cumsum() - starts_rank
            segments = sample.segments(by_run=by_run)
            values = np.empty(len(order))
            values[order] = ranks - ranks[segments[:-1]].repeat(np.diff(segments))
        order, kind = self._ranking(self.key, by_run)
        return Arrangement(sample, self.weight, order, kind), values.take(order)

    def _ranking(self, key: Floats, by_run: bool) -> Ranking:
        ranking, sample = rank_rows(key, self.flags), self.data.sample
        if not by_run:
            return ranking
        return rank_within(sample.group.run, sample.segments(by_run=True), ranking, key, self.flags)
