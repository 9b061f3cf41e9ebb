"""Turn one column of a user's table into features for trees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boot.arrays import Codes, Floats
from boot.bagging.problem import Features
from boot.tables.rows.rows import Rows
from boot.tables.vocabulary import kind_of
from boot_config.bagging import MAX_CATEGORIES
from boot_config.errors import InputError

# How spreadsheets, R and public data sets write a missing value. "None" is often a category.
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?", ".", "-")
# Such as 1,5 or $1,200 or 12 %.
_FORMATTED_NUMBER = r"[-+$€£¥ ]*\d[\d.,' ]*[%€]?"
# This many numbers among text may be categories, as in 0, 1, 2, 3+.
_FEW_NUMBERS = 10
# scikit-learn's trees do not split between values closer than this.
_TREE_RESOLUTION = 1e-7


@dataclass(frozen=True, eq=False)
class Variable:
    """A column by its distinct values, the same whether a file typed them or stored text."""

    name: str
    # Each row's place in `values`; −1 where it is missing.
    codes: Codes
    # Sorted: as numbers if all are numbers, otherwise as text.
    values: NDArray[Any]
    # Each value as a number; NaN if it is none.
    numbers: Floats

    @property
    def is_numeric(self) -> bool:
        return not np.isnan(self.numbers).any()

    @property
    def filled(self) -> int:
        return int(np.count_nonzero(self.codes >= 0))

    @property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each value."""
        return np.bincount(self.codes + 1)[1:]

    def text(self, code: int) -> str:
        value = self.values[code]
        return value if isinstance(value, str) else f"{value:.15g}"

    @property
    def has_id_name(self) -> bool:
        return kind_of(self.name) in ("id", "index")

    @property
    def is_row_number(self) -> bool:
        """Whether it holds whole numbers, each once, that are consecutive or rise row by row."""
        if len(self.values) < len(self.codes) or not self._is_whole:
            return False
        return bool((np.diff(self.numbers) == 1).all() or (np.diff(self.codes) == 1).all())

    @property
    def repeats_like_an_id(self) -> bool:
        """Whether it holds many whole numbers, each in as many rows as the others."""
        if not MAX_CATEGORIES < len(self.values) < self.filled or not self._is_whole:
            return False
        return bool(np.ptp(self.counts) == 0)

    @property
    def _is_whole(self) -> bool:
        return bool((np.isfinite(self.numbers) & (self.numbers == self.numbers.round())).all())

    def first_spoilt_number(self) -> int | None:
        """The first row with text, if this is a column of numbers rather than of categories."""
        if self.is_numeric:
            return None
        looks_numeric = pd.Series(self.values).str.fullmatch(_FORMATTED_NUMBER).to_numpy(bool)
        looks_numeric = looks_numeric | ~np.isnan(self.numbers)
        rows = np.append(looks_numeric, False)[self.codes].sum()
        if looks_numeric.sum() <= _FEW_NUMBERS or rows <= self.filled / 2:
            return None
        return int(np.append(np.isnan(self.numbers), False)[self.codes].argmax())

    @property
    def feature_names(self) -> list[str]:
        if self.is_numeric:
            return [self.name]
        return [f"{self.name}={self.values[code]}" for code in self._indicated]

    def features(self) -> Features:
        """Numbers as one feature, with NaN where missing; text as a 0/1 feature per value."""
        if self.is_numeric:
            by_value = np.append(_as_trees_see(self.numbers), np.nan).astype(np.float32)
            return by_value[self.codes, None]
        return np.equal.outer(self.codes, self._indicated).astype(np.float32)

    @property
    def _indicated(self) -> range:
        """Of two values and no gaps, one feature says everything."""
        is_binary = len(self.values) == 2 and self.filled == len(self.codes)
        return range(is_binary, len(self.values))


def read_variable(table: Rows, name: str, *, as_ids: bool = False) -> Variable:
    """Index a column's cells. As ids, text stays text, and NA is an id like any other."""
    ids = table.ids(name)
    texts = pd.Series(ids.names, dtype=object)
    is_missing = texts.str.lower().isin(("",) if as_ids else _MISSING).to_numpy()
    filled = np.flatnonzero(~is_missing[ids.codes])
    cells: NDArray[Any]
    try:
        cells = ids.codes[filled] if as_ids else table.subset(filled).numbers(name)
    except InputError:
        cells = texts.to_numpy()[ids.codes[filled]]
    if cells.ndim > 1:
        raise InputError(f"column {name!r} holds lists. Leave it out with --ignore.")
    codes = np.full(len(table), -1, np.int32)
    codes[filled], distinct = pd.factorize(cells, sort=True)
    numbers = pd.to_numeric(distinct, errors="coerce").astype(np.float64)
    return Variable(name, codes, distinct, numbers)


def _as_trees_see(numbers: Floats) -> Floats:
    """Sorted distinct numbers as they are, or their ranks where trees could not tell them apart.

    Trees work in single precision, which merges timestamps, tiny p-values and infinities. They use
    only the order, so ranks give the same splits of the training points.
    """
    with np.errstate(over="ignore"):
        rounded = numbers.astype(np.float32)
    if np.isfinite(rounded).all() and (np.diff(rounded) > _TREE_RESOLUTION).all():
        return numbers
    return np.arange(len(numbers), dtype=np.float64)
