"""An arrangement holds a sample's rows in the order and the form in which a kernel reads them."""

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Counts, Floats, Offsets
from boot.design.sample import Draws, Sample, Unit
from boot.kernels.scan import MOST_UNWEIGHTED_ROWS, ScanRows
from boot.kernels.vectors import LANES
from boot.memo import Memo

_NO_KINDS = np.empty(0, np.uint8)
_NO_UNITS = np.empty(0, np.int32)
_DRAWN_ONCE = np.ones((1, 1, LANES), np.uint8)


class Arrangement:
    """This puts rows in the order of a scan. Without an `order`, all rows stay as they are."""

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

    def under(self, draws: Draws, segments: Offsets) -> tuple[ScanRows, Counts, Counts]:
        """Return a kernel's first arguments: the rows, and the counts of their two units."""
        runs, units = draws.runs, draws.units
        if units is None:
            counts = _DRAWN_ONCE if runs is None else runs
            return self.rows(segments, None if runs is None else "run"), counts, counts
        first = self._codes(draws.unit) if draws.codes is None else self._arranged(draws.codes)
        second = _NO_UNITS if runs is None else self._codes("run")
        rows = ScanRows(segments, self._kind, self._weight, first, second)
        return rows, units, units if runs is None else runs

    def rows(self, segments: Offsets, unit: Unit | None) -> ScanRows:
        """Return the rows, each with its number among these units."""
        return ScanRows(segments, self._kind, self._weight, self._codes(unit), _NO_UNITS)

    def _codes(self, unit: Unit | None) -> Codes:
        def find() -> Codes:
            if unit is None:
                return np.zeros(self._rows, np.int32)
            codes = self._sample.factor(unit).codes
            if codes is not None:
                return self._arranged(codes)
            return np.arange(self._rows, dtype=np.int32) if self._order is None else self._order

        return self._memo.get(unit, find)

    def _arranged(self, codes: Codes) -> Codes:
        # A copy is writable, like the other arrays, and so needs no kernels of its own.
        return codes.copy() if self._order is None else codes.take(self._order)
