"""This adapter serves metrics that are a function of the weighted means, or sums, of some terms.

A term is a number for each row, such as its squared error. The kernel only adds up weighted rows,
and leaves each metric's arithmetic to NumPy.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Floats, Offsets
from boot.design.sample import Draws, Sample
from boot.design.subsets import with_rows
from boot.kernels.sums import TILE, add_terms, origins_of_rows
from boot.kernels.vectors import LANES, aligned_empty
from boot.memo import Memo
from boot.metrics.arrangement import Arrangement
from boot.metrics.base import Scan, Statistic
from boot.metrics.inputs import MetricInput

Sums = TypeVar("Sums")

# NumPy's work on one sum takes as long as a kernel's work on about this many rows.
_ROWS_PER_SUM = 24

# It gets an array for each term, all of one shape, and returns the metric in that shape.
Finish = Callable[..., Floats]

# A variance below this share of the mean square is rounding.
NO_VARIANCE = 1e-12
# The step of a numerical derivative, as a share of the term's size.
_STEP = 1e-5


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


def function_of_means(
    data: MetricInput, terms: Sequence[Floats], finish: Finish = np.asarray
) -> Statistic:
    """Bind ``finish(*means)``, of the weighted mean of each term."""
    scan = data.shared_scan("means", lambda: _MeanScan(data, data.sample.weight))
    return scan.statistic(terms, finish)


def function_of_sums(data: MetricInput, terms: Sequence[Floats], finish: Finish) -> Statistic:
    """Bind ``finish(*sums)``, of the weighted sum of each term."""
    weight = data.group.weight
    scan = data.shared_scan("sums", lambda: _MeanScan(data, weight, gives_sums=True))

    def unseen_event() -> float:
        sums = np.array([term.sum() if weight is None else (term * weight).sum() for term in terms])
        one_row = 1.0 if weight is None else weight.mean()
        # The first column is the sums as they are. Each other adds 1 to a count that is still 0.
        added = np.eye(len(sums))[:, sums == 0] * one_row
        with np.errstate(all="ignore"):
            observed, *others = finish(*np.column_stack([sums, sums[:, None] + added]))
        return float(np.nanmax(np.abs(np.array(others) - observed), initial=0))

    return replace(scan.statistic(terms, finish), unseen_event=unseen_event)


def mean_over_items(data: MetricInput, values: Floats) -> Statistic:
    """Bind the mean of one value for each item in each run, however many rows the item has.

    `values` follow the order of `MetricInput.is_item_start`.
    """
    group, is_start = data.group, data.is_item_start()
    starts = np.flatnonzero(is_start)
    if group.weight is not None:
        differs = ~is_start & (group.weight != np.roll(group.weight, 1))
        remedy = f"but --metric {data.metric_name} weighs whole items. Give their rows one weight."
        data.refuse("A row has the weight", group.weight, differs | np.roll(differs, -1), remedy)
    # Each item's first row stands for it. That leaves the numbering of runs and items as it is.
    items = data.cache.get(
        "first rows", lambda: Sample(with_rows(group, starts), data.sample.populations)
    )
    of_items = _MeanScan(replace(data, sample=items), items.weight).statistic([values], np.asarray)

    def influence(by_run: bool) -> Floats:
        of_rows = np.zeros(group.rows)
        of_rows[starts] = of_items.influence(by_run)
        return of_rows

    return replace(of_items, influence=influence)


def centred(data: MetricInput, values: Floats) -> Floats:
    """Subtract a typical value, which keeps the digits of a variance. A mean may not be typical."""
    weight = data.sample.weight
    if weight is not None and weight.any():
        # What a row of weight 0 holds must not move the median.
        values = np.where(weight > 0, values, values[weight.argmax()])
    some = np.sort(values[:: 1 + len(values) // 1000])
    return np.asarray(values - some[len(some) // 2])


class _Grid(NamedTuple):
    """Where all runs have the same items and weights, their terms become terms of the first run.

    A row's weight is then worked out once for all runs, which halves the time.
    """

    terms: Floats
    # `[run, term]` gives the position in `terms`. A term that all runs share stands there once.
    positions: NDArray[np.intp]


class _MeanScan(SumScan[Floats]):
    """Its formulas take the means, or the sums, as `[term, block, segment, lane]`."""

    def __init__(self, data: MetricInput, weight: Floats | None, *, gives_sums: bool = False):
        super().__init__(data)
        self._weight, self._gives_sums = weight, gives_sums
        self._terms: list[Floats] = []
        self._arrangement = data.cache.get(
            ("in order", data.sample, id(weight)), lambda: Arrangement(data.sample, weight)
        )

    def statistic(self, terms: Sequence[Floats], finish: Finish) -> Statistic:
        """Add a metric's terms. All metrics are added before the first pass."""
        positions = slice(len(self._terms), len(self._terms) + len(terms))
        self._terms += terms
        self.width = 1 + len(self._terms)
        return Statistic(
            self,
            lambda means: finish(*means[positions]),
            partial(self._influence, positions, finish),
        )

    def fill(
        self, formulas: Mapping[int, Finish], draws: Draws, out: Floats, *, by_run: bool
    ) -> None:
        origins = self._origins(by_run=by_run)
        sums = self._by_run(draws, origins) if by_run else self._add_up(draws, origins)
        self._finish(formulas, self._means(sums, origins), out)

    def _influence(self, positions: slice, finish: Finish, by_run: bool) -> Floats:
        """Use the delta method, with a numerical gradient."""
        terms, origins = self._terms[positions], self._origins(by_run=by_run)
        sums = self._add_up(Draws(), origins)[..., :1]
        means = self._means(sums, origins)[positions, 0, :, 0]
        gradient = np.ones(means.shape)
        if finish is not np.asarray:
            sizes = np.array([np.abs(term).mean() for term in terms])[:, None]
            steps = _STEP * np.maximum(np.abs(means), sizes)
            shifts = np.eye(len(terms))[:, :, None] * steps
            moved = means[:, None] + np.concatenate([shifts, -shifts], axis=1)
            higher, lower = np.split(finish(*moved), 2)
            gradient = np.nan_to_num((higher - lower) / (2 * steps))
        if self._gives_sums:
            means = np.zeros(means.shape)
        else:
            gradient /= sums[0, :, 0, 0]
        segment = self._sample.group.run if by_run else 0
        influence = np.zeros(self._sample.group.rows)
        for term, mean, slope in zip(terms, means, gradient, strict=True):
            influence += (term - mean[segment]) * slope[segment]
        return influence if self._weight is None else influence * self._weight

    def _pooled_sums_by_run(self, draws: Draws) -> Floats:
        runs = self._sample.group.runs
        return self._by_run(draws, self._origins(by_run=False).repeat(runs, axis=0))

    def _read(self, sums: Floats) -> Floats:
        return self._means(sums, self._origins(by_run=False))

    def _means(self, sums: Floats, origins: Floats) -> Floats:
        weights, totals = sums[:, :, :1], sums[:, :, 1:]
        if self._gives_sums:
            return np.where(weights > 0, totals, np.nan).transpose(2, 0, 1, 3)
        with np.errstate(invalid="ignore"):
            means = totals / weights
        means += origins[:, :, None]
        return means.transpose(2, 0, 1, 3)

    def _origins(self, *, by_run: bool) -> Floats:
        """Return the value from which distances are summed, as `[segment, term]`."""

        def find() -> Floats:
            segments = self._sample.segments(by_run=by_run)
            if self._gives_sums:
                return np.zeros((len(segments) - 1, len(self._terms)))
            origins = [origins_of_rows(term, self._weight, segments) for term in self._terms]
            return np.column_stack(origins)

        return self._memo.get(("origins", by_run), find)

    def _add_up(self, draws: Draws, origins: Floats) -> Floats:
        terms = self._memo.get("terms", self._stack_terms)
        segments = self._sample.segments(by_run=len(origins) > 1)
        return self._run_kernel(draws, segments, terms, origins)

    def _stack_terms(self) -> Floats:
        stacked = _stacked(self._terms)
        # Views of the stack take the place of the terms, so that they are held once.
        self._terms = list(stacked)
        return stacked

    def _by_run(self, draws: Draws, origins: Floats) -> Floats:
        grid = self._memo.get("grid", self._grid) if draws.unit == "item" else None
        if grid is None:
            return self._add_up(draws, origins)
        grid_origins = np.empty((1, len(grid.terms)))
        grid_origins[0, grid.positions] = origins
        first_run = self._sample.segments(by_run=True)[:2]
        sums = self._run_kernel(draws, first_run, grid.terms, grid_origins)
        by_run = np.empty((len(sums), len(origins), self.width, LANES))
        by_run[:, :, 0], by_run[:, :, 1:] = sums[:, :, 0], sums[:, 0, 1 + grid.positions]
        return by_run

    def _grid(self) -> _Grid | None:
        group = self._sample.group
        if group.runs == 1 or np.ptp(np.diff(self._sample.segments(by_run=True))):
            return None

        def is_same_in_all_runs(values: NDArray[np.generic] | None) -> bool:
            if values is None:
                return True
            by_run = values.reshape(group.runs, -1)
            return bool((by_run[1:] == by_run[0]).all())

        if not (is_same_in_all_runs(group.item) and is_same_in_all_runs(self._weight)):
            return None
        terms = [
            term.reshape(group.runs, -1)[: 1 if is_same_in_all_runs(term) else None]
            for term in self._terms
        ]
        sizes = np.array([len(term) for term in terms])
        positions = sizes.cumsum() - sizes + np.arange(group.runs)[:, None] % sizes
        return _Grid(_stacked(terms), positions)

    def _run_kernel(
        self, draws: Draws, segments: Offsets, terms: Floats, origins: Floats
    ) -> Floats:
        out = aligned_empty((draws.blocks, len(origins), 1 + len(terms), LANES), np.float64)
        tile = aligned_empty((TILE, LANES), np.float64)
        add_terms(*self._arrangement.under(draws, segments), terms, origins, tile, out)
        return out


def _stacked(terms: Sequence[Floats]) -> Floats:
    """Stack terms as `[term, row]`. One alone is not copied, unless numba would compile anew."""
    stacked = np.vstack(terms) if len(terms) > 1 else np.atleast_2d(terms[0])
    return np.require(stacked, float, ["C", "W"])
