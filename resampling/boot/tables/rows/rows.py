"""`Rows` holds the rows of some tables. It reads and converts a column on first use."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats, Integers, renumber
from boot.tables.cells import keys
from boot.tables.cells.ids import Ids, concatenated, ids_of, ids_of_texts
from boot.tables.cells.numbers import CellError, numbers_of, refuse_false_ties
from boot.tables.cells.words import quoted
from boot.tables.formats.source import Source
from boot.tables.rows.stacking import Piece, is_in_every_path, read_columns
from boot_config.errors import InputError

# Every table has this column: each row's number in its file.
POSITION = "row number"
# The names in `Rows.arrays` of what is not one column's numbers. No column can have them.
IS_POSITIVE, TARGET, TIME, FLOAT_BYTES = "\0positive", "\0target", "\0time", "\0bytes of "
_GLANCE_ROWS = 1000
_LARGE_ROWS = 500_000
_WRONG_TYPE = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError)


@dataclass(eq=False)
class Rows:
    """The rows change in place, one column at a time, so that a large study is never held twice."""

    sources: Sequence[Source]
    # Where each table's rows began when they were read, and last their total.
    starts: Integers
    # The cells of the columns that have been read, as the tables store them and in their order.
    stored: dict[str, list[Piece]]
    # Each row's number when it was read. It is None while no row has moved.
    origin: Integers | None = None
    # The columns that have been converted, with an entry for each row.
    coded: dict[str, Ids] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    # For each row, its row in a file of labels, and the columns that come from there.
    joined: "Rows | None" = None
    joined_columns: Collection[str] = ()

    @classmethod
    def read(
        cls, sources: Sequence[Source], names: Iterable[str], numeric: Collection[str] = ()
    ) -> "Rows":
        """Read these columns in one pass. Any other column takes a further pass."""
        wanted = [name for name in dict.fromkeys(names) if name != POSITION]
        stored, sizes = read_columns(sources, wanted, numeric)
        return cls(sources, np.cumsum([0, *sizes]), stored)

    def __len__(self) -> int:
        return int(self.starts[-1]) if self.origin is None else len(self.origin)

    def fetch(self, names: Iterable[str]) -> None:
        """Read further columns in one pass."""
        wanted = [name for name in names if name not in self.stored and name != POSITION]
        if self.joined is not None:
            self.joined.fetch(name for name in wanted if name in self.joined_columns)
        wanted = [name for name in wanted if name not in self.joined_columns]
        if wanted := [name for name in wanted if not is_in_every_path(self.sources, name)]:
            self.stored.update(read_columns(self.sources, wanted, ())[0])

    def cells(self, column: str) -> pa.ChunkedArray:
        """A column's cells as they are stored, or as text where the tables differ in its type."""
        if self.joined is not None and column in self.joined_columns:
            return self.joined.cells(column)
        pieces = [piece.cells for piece in self._pieces(column)]
        if len(pieces) != 1:
            chunks = [chunk for cells in pieces for chunk in cells.cast(pa.large_string()).chunks]
            pieces = [pa.chunked_array(chunks, pa.large_string())]
        return pieces[0] if self.origin is None else _plain(pieces[0]).take(self.origin)

    def ids(self, column: str) -> Ids:
        if column not in self.coded:
            if self.joined is not None and column in self.joined_columns:
                return self.joined.ids(column)
            pieces = [piece.cells for piece in self._pieces(column)]
            # Of a few rows, only their own cells are coded.
            is_few = len(pieces) == 1 and 2 * len(self) < self.starts[-1]
            try:
                parts = list(map(ids_of, [self.cells(column)] if is_few else pieces))
            except _WRONG_TYPE:
                raise self._wrong_type(column, pieces[-1]) from None
            ids = concatenated(parts) if parts else ids_of_texts([])
            self.coded[column] = ids if self.origin is None or is_few else ids.take(self.origin)
        return self.coded[column]

    def numbers(self, column: str) -> Floats:
        """An array [row] or [row, place], with NaN where a cell is missing. It is not kept.

        Only the cells of the present rows are looked at.
        """
        if self.joined is not None and column in self.joined_columns:
            return self.joined.numbers(column)
        is_needed = np.full(self.starts[-1], self.origin is None)
        if self.origin is not None:
            is_needed[self.origin] = True
        pieces: list[pa.ChunkedArray] = []
        parts: list[Floats] = []
        # How many rows, and how many of the needed ones, the earlier pieces have.
        start = done = 0
        try:
            for cells, decimal_comma in self._pieces(column):
                wanted, start = is_needed[start : start + len(cells)], start + len(cells)
                if wanted.any():
                    pieces.append(cells if wanted.all() else _plain(cells).filter(wanted))
                    parts.append(numbers_of(pieces[-1], decimal_comma))
                    if parts[-1].shape[1:] != parts[0].shape[1:]:
                        raise CellError(0, "other files have another number of scores in a cell.")
                    done += len(pieces[-1])
            values = parts[0] if len(parts) == 1 else np.concatenate(parts or [np.empty(0)])
            # From here on, an error counts its row from the first piece.
            done = 0
            if values.ndim == 1:
                refuse_false_ties(pieces, values)
        except CellError as error:
            original = int(np.flatnonzero(is_needed)[done + error.row])
            raise InputError(f"{self._place_when_read(original, column)}: {error}") from None
        except _WRONG_TYPE:
            raise self._wrong_type(column, pieces[-1]) from None
        if self.origin is None or (self.origin[1:] > self.origin[:-1]).all():
            return values
        return np.asarray(values.take((np.cumsum(is_needed) - 1)[self.origin], axis=0))

    def float_bytes(self, column: str) -> Integers | None:
        """The size of the float that each row's cell is stored as, unless all are full doubles."""
        pieces = self.stored.get(column, [])
        kinds = [getattr(piece.cells.type, "value_type", piece.cells.type) for piece in pieces]
        sizes = [kind.bit_width // 8 if pa.types.is_floating(kind) else 8 for kind in kinds]
        if min(sizes, default=8) == 8:
            return None
        by_row = np.repeat(np.array(sizes, np.int8), [len(piece.cells) for piece in pieces])
        return by_row if self.origin is None else by_row[self.origin]

    def key(self, columns: Iterable[str]) -> tuple[Integers, int]:
        """One integer that sorts like these columns in turn, and a bound on its values."""
        return keys.combine(((ids.codes, ids.count) for ids in map(self.ids, columns)), len(self))

    def numbered(self, columns: Sequence[str]) -> Codes:
        """Number the combinations of these columns' values in their order, from 0 without gaps."""
        if len(columns) < 2:
            return self.ids(columns[0]).codes if columns else np.zeros(len(self), np.int32)
        return renumber(self.key(columns)[0])[0]

    def count(self, columns: Sequence[str]) -> int:
        """How many combinations of these columns' values there are."""
        return int(self.numbered(columns).max(initial=-1)) + 1 if columns else 1

    def varies(self, column: str, within: Sequence[str] = ()) -> bool:
        """Whether a column has several values among rows that agree in the columns `within`."""
        # The first rows mostly show it, and coding millions of different texts takes seconds.
        is_large = len(self) > 10 * _GLANCE_ROWS
        if is_large and self.subset(np.arange(_GLANCE_ROWS)).varies(column, within):
            return True
        return self.count([*within, column]) > self.count(within)

    def keep(self, is_kept: Flags) -> None:
        if not is_kept.all():
            self.take(np.flatnonzero(is_kept))

    def take(self, rows: Integers, has_all: bool = False) -> None:
        """Make these the rows, in this order. `has_all` promises that no row is left out."""
        for name, ids in self.coded.items():
            self.coded[name] = Ids(ids.codes.take(rows), ids.values) if has_all else ids.take(rows)
        for name, values in self.arrays.items():
            self.arrays[name] = values.take(rows, axis=0)
        self.origin = rows if self.origin is None else self.origin.take(rows)
        if self.joined is not None:
            self.joined.take(rows, has_all)

    def copy(self, converted: bool = True) -> "Rows":
        """Rows that can change without these. Without `converted`, they hold no cells at all."""
        joined = None if self.joined is None else self.joined.copy(converted)
        if converted:
            return replace(self, coded=dict(self.coded), arrays=dict(self.arrays), joined=joined)
        origin = None if self.origin is None else self.origin.astype(np.int32)
        return replace(self, stored={}, origin=origin, coded={}, arrays={}, joined=joined)

    def subset(self, rows: Integers) -> "Rows":
        copy = self.copy()
        copy.take(rows)
        return copy

    def forget(self, *columns: str) -> None:
        """Free the cells and ids of these columns, which would have to be read again."""
        for column in columns:
            self.stored.pop(column, None)
            self.coded.pop(column, None)
        if len(self) > _LARGE_ROWS:
            # Arrow's allocator would keep the freed buffers.
            pa.default_memory_pool().release_unused()

    def forget_all_but(self, columns: Collection[str]) -> None:
        """Keep the arrays and these columns' ids. Anything else would have to be read again."""
        self.coded = {name: self.ids(name) for name in columns}
        self.stored = {}
        if self.joined is not None:
            self.joined.forget_all_but(())
        self.forget()

    def tables(self) -> Integers:
        """For each row, the place of its table among `sources`."""
        tables = np.repeat(np.arange(len(self.sources), dtype=np.int32), np.diff(self.starts))
        return tables if self.origin is None else tables[self.origin]

    def place(self, row: int, column: str | None = None) -> str:
        """Where a row or a cell is, for a message."""
        if self.joined is not None and column in self.joined_columns:
            return self.joined.place(row, column)
        return self._place_when_read(row if self.origin is None else int(self.origin[row]), column)

    def key_at(self, row: int, columns: Iterable[str]) -> str:
        """A row's values in some columns, for a message."""
        return ", ".join(f"{name}={quoted(self.ids(name).name_at(row))}" for name in columns)

    def _place_when_read(self, original: int, column: str | None) -> str:
        table = int(np.searchsorted(self.starts, original, side="right")) - 1
        source = self.sources[table]
        if column is not None and source.constant(column) is not None:
            return f"{source.name}, {quoted(column)} in its path"
        return source.place(original - int(self.starts[table]), column)

    def _pieces(self, column: str) -> list[Piece]:
        if column not in self.stored:
            sizes = np.diff(self.starts)
            if column == POSITION:
                numbers = [
                    np.arange(size) if source.origins is None else source.origins
                    for source, size in zip(self.sources, sizes, strict=True)
                ]
                cells = pa.array(np.concatenate(numbers) + 1)
            elif is_in_every_path(self.sources, column):
                ids = path_ids(self.sources, column)
                cells = pa.DictionaryArray.from_arrays(ids.codes.repeat(sizes), ids.values)
            else:
                self.fetch([column])
                return self.stored[column]
            return [Piece(pa.chunked_array([cells]))]
        return self.stored[column]

    def _wrong_type(self, column: str, cells: pa.ChunkedArray) -> InputError:
        return InputError(
            f"{self.sources[0].name}, column {quoted(column)}: cannot use values of the type "
            f"{cells.type}. Store one number or text in each cell."
        )


def path_ids(sources: Sequence[Source], column: str) -> Ids:
    """A column that the paths give, with one entry for each table."""
    return ids_of_texts([source.constant(column) or "" for source in sources])


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow cannot select rows of its string views."""
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells
