"""Metrics that are a function of the weighted means of some terms, each a number for every row."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Floats
from boot.design.factors import Draws
from boot.kernels.compiling import read_only
from boot.kernels.origins import origins_of_rows
from boot.kernels.sums import TILE, add_up
from boot.kernels.vectors import LANES, aligned_empty
from boot.metrics.scan_inputs import Arrangement, ScanInputs
from boot.metrics.sums.scan import SumScan

# A part takes the means `[term, block, segment, lane]`.
Finish = Callable[[Floats], Floats]


class _Grid(NamedTuple):
    """Where all runs have the same items and weights, each run's terms as terms of the first run.

    A row's weight is then worked out once for all runs, which halves the time.
    """

    terms: Floats
    # `[run, term]`: its place in `terms`. A term that is the same in all runs stands there once.
    places: NDArray[np.intp]


class MeanScan(SumScan[Floats]):
    """The weighted means of the terms of one score."""

    def __init__(self, inputs: ScanInputs, weight: Floats | None) -> None:
        super().__init__(inputs)
        sample = inputs.sample
        self._weight = weight
        self._places: dict[Hashable, int] = {}
        self._terms: list[Floats] = []
        self._arrangement = inputs.memo.get(
            ("in order", id(weight)), lambda: Arrangement(sample, weight)
        )

    def place_of(self, name: Hashable, term: Callable[[], Floats]) -> int:
        """Add a term, unless another metric has. All are added before the first pass."""
        if name not in self._places:
            self._places[name] = len(self._terms)
            self._terms.append(term())
            self.width = 1 + len(self._terms)
        return self._places[name]

    def fill(self, parts: Mapping[int, Finish], draws: Draws, out: Floats, *, by_run: bool) -> None:
        origins = self._origins(by_run=by_run)
        sums = self._of_runs(draws, origins) if by_run else self._add_up(draws, origins)
        self._finish(parts, _means(sums, origins), out)

    def _pooled_sums_of_runs(self, draws: Draws) -> Floats:
        runs = self._inputs.sample.group.runs
        return self._of_runs(draws, self._origins(by_run=False).repeat(runs, axis=0))

    def _read(self, sums: Floats) -> Floats:
        return _means(sums, self._origins(by_run=False))

    def _origins(self, *, by_run: bool) -> Floats:
        """`[segment, term]`"""

        def find() -> Floats:
            bounds = self._inputs.bounds(by_run=by_run)
            weight = read_only(np.empty(0) if self._weight is None else self._weight)
            origins = np.empty((len(self._terms), len(bounds) - 1))
            for term, own in zip(self._terms, origins, strict=True):
                origins_of_rows(read_only(term), weight, bounds, own)
            return np.ascontiguousarray(origins.T)

        return self._memo.get(("origins", by_run), find)

    def _add_up(self, draws: Draws, origins: Floats) -> Floats:
        terms = self._memo.get("terms", self._stack_terms)
        bounds = self._inputs.bounds(by_run=len(origins) > 1)
        return self._run_kernel(draws, bounds, terms, origins)

    def _stack_terms(self) -> Floats:
        stacked = _stacked(self._terms)
        # Views of it, so that the terms are held once.
        self._terms = list(stacked)
        return stacked

    def _of_runs(self, draws: Draws, origins: Floats) -> Floats:
        grid = self._memo.get("grid", self._grid) if draws.unit == "item" else None
        if grid is None:
            return self._add_up(draws, origins)
        in_grid = np.empty((1, len(grid.terms)))
        in_grid[0, grid.places] = origins
        sums = self._run_kernel(draws, self._inputs.sample.run_bounds[:2], grid.terms, in_grid)
        of_runs = np.empty((len(sums), len(origins), self.width, LANES))
        of_runs[:, :, 0], of_runs[:, :, 1:] = sums[:, :, 0], sums[:, 0, 1 + grid.places]
        return of_runs

    def _grid(self) -> _Grid | None:
        group = self._inputs.sample.group
        if group.runs == 1 or np.ptp(np.diff(self._inputs.sample.run_bounds)):
            return None

        def is_same_in_all_runs(values: NDArray[np.generic]) -> bool:
            by_run = values.reshape(group.runs, -1)
            return bool((by_run[1:] == by_run[0]).all())

        if not all(is_same_in_all_runs(a) for a in (group.item, self._weight) if a is not None):
            return None
        terms = [
            term.reshape(group.runs, -1)[: 1 if is_same_in_all_runs(term) else None]
            for term in self._terms
        ]
        sizes = np.array([len(each) for each in terms])
        return _Grid(
            _stacked(terms), sizes.cumsum() - sizes + np.arange(group.runs)[:, None] % sizes
        )

    def _run_kernel(
        self, draws: Draws, bounds: NDArray[np.int64], terms: Floats, origins: Floats
    ) -> Floats:
        out = aligned_empty((draws.blocks, len(origins), 1 + len(terms), LANES), np.float64)
        tile = aligned_empty((TILE, LANES), np.float64)
        add_up(*self._arrangement.under(draws, bounds), terms, origins, tile, out)
        return out


def _stacked(terms: Sequence[Floats]) -> Floats:
    """A lone term is not copied, unless numba would compile anew for it."""
    stacked = np.vstack(terms) if len(terms) > 1 else np.atleast_2d(terms[0])
    return np.require(stacked, requirements=["C", "W"])


def _means(sums: Floats, origins: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        means = sums[:, :, 1:] / sums[:, :, :1]
    means += origins[:, :, None]
    return means.transpose(2, 0, 1, 3)


def mean_scan(inputs: ScanInputs, score: str) -> MeanScan:
    """The pass that all metrics of this score share, with the rows' own weights."""
    return inputs.scans.get(("means", score), lambda: MeanScan(inputs, inputs.sample.weight))
