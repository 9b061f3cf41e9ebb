"""Turn one column of a user's table into features for trees."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from boot.arrays import Codes, Floats
from boot.bagging.problem import Features

# How spreadsheets, R and public data sets write a missing value. "None" is often a category.
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?", ".", "-")
_ID_NAME = re.compile(
    r"(?i:(.*[^a-z])?(id|uuid)|id[^a-z].*|index|row|unnamed: ?\d+|"
    r"item|question|case|patient|subject|participant|)|.*[a-z]I[Dd]"
)
# scikit-learn's trees do not split between values closer than this.
_TREE_RESOLUTION = 1e-7


@dataclass(frozen=True, eq=False)
class Column:
    """A column by its distinct values, the same whether a file typed them or stored text."""

    name: str
    # Each row's place in `values`; −1 where it is missing.
    codes: Codes
    # Sorted: as numbers if all are numbers, otherwise as text.
    values: list[str]
    # Each value as a number; NaN if it is none.
    numbers: Floats

    @property
    def is_numeric(self) -> bool:
        return not np.isnan(self.numbers).any()

    @property
    def filled(self) -> int:
        return int(np.count_nonzero(self.codes >= 0))

    @property
    def has_id_name(self) -> bool:
        return bool(_ID_NAME.fullmatch(self.name.strip()))

    @property
    def is_row_number(self) -> bool:
        """Whether it holds consecutive whole numbers, each once, in any order."""
        return (
            len(self.values) == len(self.codes)
            and bool(np.isfinite(self.numbers).all())
            and bool((np.diff(self.numbers) == 1).all())
        )

    def first_stray_text(self) -> int | None:
        """The first row with text, if most rows hold numbers."""
        is_text = np.append(np.isnan(self.numbers), False)[self.codes]
        return int(is_text.argmax()) if 0 < is_text.sum() < self.filled / 2 else None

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


def read_column(name: str, cells: pa.ChunkedArray, *, as_ids: bool = False) -> Column:
    """Index the cells. Ids stay text, so that 007 is not 7 and NA is an id."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    encoded = cells.combine_chunks().dictionary_encode()
    text = encoded.dictionary.cast(pa.string()).to_pandas().str.strip()
    text = text.mask(text.str.lower().isin(("",) if as_ids else _MISSING))
    numbers = pd.to_numeric(text, errors="coerce").astype(np.float64)
    by_number = not as_ids and numbers.count() == text.count()
    place, distinct = pd.factorize(numbers if by_number else text, sort=True)
    _, first = np.unique(place, return_index=True)
    first = first[len(first) - len(distinct) :]
    codes = np.append(place, -1)[encoded.indices.fill_null(-1).to_numpy()]
    return Column(
        name, codes.astype(np.int32), text.iloc[first].tolist(), numbers.to_numpy()[first]
    )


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
