"""A sample's rows as the kernels read them. Metrics that walk the same order share these arrays."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Counts, Floats
from boot.design.factors import Bounds, Draws, Unit
from boot.design.sample import Sample
from boot.kernels.scan import MOST_UNWEIGHTED_ROWS, ScanRows
from boot.kernels.vectors import LANES
from boot.memo import Memo

_NO_KINDS = np.empty(0, np.uint8)
_NO_UNITS = np.empty(0, np.int32)
_ONCE = np.ones((1, 1, LANES), np.uint8)


@dataclass(frozen=True, eq=False)
class ScanInputs:
    """What the statistics of one scorer share."""

    sample: Sample
    memo: Memo = field(default_factory=Memo, repr=False)
    # The passes that statistics share, while they are being bound.
    scans: Memo = field(default_factory=Memo, repr=False)

    def bounds(self, *, by_run: bool) -> Bounds:
        """The segments of rows that are in the order of their runs."""
        return self.sample.run_bounds if by_run else self.sample.one_segment


class Arrangement:
    """Rows in the order of a scan; without an `order`, all rows as they are."""

    def __init__(
        self,
        sample: Sample,
        weight: Floats | None,
        order: Codes | None = None,
        kind: NDArray[np.uint8] = _NO_KINDS,
    ) -> None:
        self._sample, self._order, self._kind, self._memo = sample, order, kind, Memo()
        self._rows = sample.group.rows if order is None else len(order)
        if weight is None:
            self._weight = np.ones(self._rows) if self._rows > MOST_UNWEIGHTED_ROWS else None
        else:
            self._weight = weight if order is None else weight.take(order)

    def rows(self, bounds: Bounds, first: Unit | None, second: Unit | None = None) -> ScanRows:
        """With each row's number among these units."""
        seconds = self._numbers(second) if second else _NO_UNITS
        return ScanRows(bounds, self._kind, self._weight, self._numbers(first), seconds)

    def under(self, draws: Draws, bounds: Bounds) -> tuple[ScanRows, Counts, Counts]:
        """The first arguments of a kernel: the rows, and the counts of their two units."""
        runs, units = draws.runs, draws.units
        if units is not None and runs is not None:
            return self.rows(bounds, draws.unit, "run"), units, runs
        if units is not None:
            return self.rows(bounds, draws.unit), units, units
        if runs is not None:
            return self.rows(bounds, "run"), runs, runs
        return self.rows(bounds, None), _ONCE, _ONCE

    def _numbers(self, unit: Unit | None) -> Codes:
        return self._memo.get(unit, lambda: self._find_numbers(unit))

    def _find_numbers(self, unit: Unit | None) -> Codes:
        if unit is None:
            return np.zeros(self._rows, np.int32)
        codes, order = self._sample.factor(unit).codes, self._order
        if codes is None:
            return np.arange(self._rows, dtype=np.int32) if order is None else order
        # A copy is writable, like the others, and needs no kernels of its own.
        return codes.copy() if order is None else codes.take(order)
