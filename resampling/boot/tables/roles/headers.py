"""The columns of all the tables are looked up here, with their roles and what they seem to hold."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from boot.tables.cells.ids import ids_of
from boot.tables.cells.numbers import CellError, holds_lists, matches, numbers_of
from boot.tables.cells.times import holds_times
from boot.tables.cells.words import ColumnNames, caseless, quoted
from boot.tables.formats.source import Source
from boot.tables.vocabulary import Kind, kind_of
from boot_config.errors import InputError

Contents = Literal["nothing", "whole numbers", "numbers", "timestamps", "text", "lists", "objects"]
NUMERIC: tuple[Contents, ...] = ("whole numbers", "numbers", "lists")
# What can tell items apart.
DISCRETE: tuple[Contents, ...] = ("whole numbers", "timestamps", "text")

# tidymodels calls its column of folds `id`.
_FOLD_NAME = re.compile(r"(?i)(fold|resample|repeat|bootstrap)\d+")


def contents_of(cells: pa.ChunkedArray, decimal_comma: bool = False) -> Contents:
    """What some cells hold. Empty cells do not count, and no cell makes it fail."""
    try:
        if pa.types.is_dictionary(cells.type) or pa.types.is_string_view(cells.type):
            cells = cells.cast(pa.large_string())
        if holds_times(cells):
            return "timestamps"
        numbers = numbers_of(cells, decimal_comma)
    except CellError:
        return "lists" if holds_lists(cells) else "text"
    except pa.ArrowException:
        return "text" if isinstance(cells.type, pa.BaseExtensionType) else "objects"
    if numbers.ndim > 1:
        return "lists"
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return "nothing"
    return "whole numbers" if (numbers == np.rint(numbers)).all() else "numbers"


def holds_results(cells: pa.ChunkedArray, decimal_comma: bool) -> bool:
    """Whether the cells are mostly numbers. A bad one is refused later, with its place."""
    contents = contents_of(cells, decimal_comma)
    if contents != "text":
        return contents not in ("timestamps", "objects")
    starts_with_digit = matches(cells.cast(pa.large_string()), r"^\s*[-+.]?\d")
    return 2 * int(starts_with_digit.sum()) >= len(cells)


class Headers:
    """The columns of the score tables, of their paths and of a file of labels."""

    def __init__(self, sources: Sequence[Source], labels: Source | None = None) -> None:
        self.sources, self.labels = sources, labels
        self.table = sources[0].name
        # Column -> the option that has taken it, or would have named it.
        self.taken: dict[str, str] = {}
        # The columns that the names of files may give once an option asks for them.
        self.promised: set[str] = set()
        self._contents: dict[str, Contents] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take in the columns that paths have been given."""
        layouts = {(source.columns, *source.constants): source for source in self.sources}
        self._one_per_layout = list(layouts.values())
        self.in_paths = _union([tuple(source.constants) for source in self._one_per_layout])
        stored = [source.columns for source in self._one_per_layout]
        self.in_scores = _union([*stored, self.in_paths])
        self.names = (
            _union([self.in_scores, self.labels.columns]) if self.labels else self.in_scores
        )
        # The columns that only the file of labels has.
        self.in_labels = self.names[len(self.in_scores) :]
        self._lookup = ColumnNames(self.names)

    @property
    def unused(self) -> list[str]:
        used = {"", *self.taken, *self.in_paths}
        return [name for name in dict.fromkeys(self.names) if name not in used]

    def find(self, name: str) -> str | None:
        position = self._lookup.position(name, self.table)
        return None if position is None else self.names[position]

    def named(self, option: str, name: str) -> str:
        """The column that an option names, as the tables spell it."""
        if name in self.promised:
            return name
        return self._lookup.named_by(option, name, self.table)

    def claim(self, option: str, name: str) -> str:
        """Give a column the role of an option, and return its name as the tables spell it."""
        column = self.named(option, name)
        if self.taken.setdefault(column, option) != option:
            raise InputError(
                f"{self.taken[column]} and {option} both name the column {quoted(column)}. "
                "A column has one role: drop one of them."
            )
        return column

    def share(self, option: str, name: str) -> str:
        """As `claim`, but the column may have another role too, as a task in an item is a group."""
        column = self.named(option, name)
        self.taken.setdefault(column, option)
        return column

    def free(self, names: Sequence[str]) -> list[str]:
        """Those of the names that are columns without a role."""
        return [column for column in map(self.find, names) if column and column not in self.taken]

    def is_everywhere(self, column: str) -> bool:
        """Whether every row has exactly one column of this name."""
        try:
            self.find(column)
            return column in self.in_labels or all(s.has(column) for s in self._one_per_layout)
        except InputError:
            return False

    def of_kind(self, *kinds: Kind) -> list[str]:
        """The unused columns whose names are of these kinds."""
        named = [name for name in self.unused if kind_of(name) and self.is_everywhere(name)]
        return [name for name in named if self.kind(name) in kinds]

    def holding(self, *contents: Contents) -> list[str]:
        """The unused columns whose first cells hold these things."""
        found = [name for name in self.unused if self.contents(name) in contents]
        return list(filter(self.is_everywhere, found))

    def kind(self, column: str) -> Kind | None:
        if column == "id" and _FOLD_NAME.fullmatch(self.first_cell(column)):
            return "fold"
        return kind_of(column)

    def contents(self, column: str) -> Contents:
        """What the first cells of a column hold."""
        if column not in self._contents:
            cells, decimal_comma = self._heads.get(caseless(column), (None, False))
            self._contents[column] = (
                "nothing" if cells is None else contents_of(cells, decimal_comma)
            )
        return self._contents[column]

    def holds_results(self, column: str) -> bool:
        return holds_results(*self._heads.get(caseless(column), (self.head(column), False)))

    def head(self, column: str) -> pa.ChunkedArray:
        """The first cells of a column."""
        return self._heads.get(caseless(column), (pa.chunked_array([], pa.null()),))[0]

    def first_cell(self, column: str) -> str:
        return "".join(map(str, self.head(column)[:1].to_pylist()))

    def counts_rows(self, column: str) -> bool:
        """Whether a column is a saved index that only numbers the rows, and so is no id."""
        if kind_of(column) != "index" or self.contents(column) != "whole numbers":
            return False
        codes = ids_of(self.head(column)).codes
        return bool(((np.diff(codes) == 1) | (codes[1:] == 0)).all())

    @cached_property
    def _heads(self) -> dict[str, tuple[pa.ChunkedArray, bool]]:
        heads = {}
        for source in filter(None, (self.labels, self.sources[0])):
            table = source.head(range(len(source.columns)))
            for name, cells in zip(source.columns, table.columns, strict=True):
                heads[caseless(name)] = cells, source.decimal_comma
        return heads


def _union(headers: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """The columns of all the headers, each spelled as in the first one that has it."""
    names: list[str] = []
    seen: set[str] = set()
    for header in dict.fromkeys(headers):
        names += [name for name in header if caseless(name) not in seen]
        seen.update(map(caseless, header))
    return tuple(names)
