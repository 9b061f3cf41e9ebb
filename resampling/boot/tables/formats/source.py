"""A `Source` is one table, in a file or in memory, whose columns are read when they are needed."""

import io
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import Flags, Integers
from boot.parallel.machine import available_cores
from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.words import ColumnNames, quoted, tidy
from boot.tables.files.finding import STANDARD_INPUT
from boot.tables.logs.declarations import Log, RowChoice
from boot_config import columns as limits
from boot_config.errors import InputError
from boot_config.questions import Question

HEAD_ROWS = 200

# The files of a study mostly share their header.
_column_names = lru_cache(maxsize=64)(ColumnNames)


class NoTableError(InputError):
    """The file is sound, but holds something else. In a folder, it is passed over."""

    # What to ask where the file may still hold a table.
    question: Question | None = None


@dataclass(eq=False, slots=True)
class Source:
    """One table. Its header is known, but its rows may not have been read yet."""

    # The table as messages name it.
    name: str
    columns: tuple[str, ...]
    # (Positions of columns, those of them that should be numbers) -> these columns, in that order.
    read: Callable[[Sequence[int], Collection[int]], pa.Table]
    # Row number from 0 -> where an editor shows it, such as "line 7".
    locate: Callable[[int], str] = lambda row: f"row {row + 1:,}"
    path: Path | None = None
    # The columns that the path gives, each with its one value.
    constants: dict[str, str] = field(default_factory=dict)
    decimal_comma: bool = False
    # What the user should know of how it was read, as clauses that a list of files will follow.
    notes: Sequence[str] = ()
    # The options that the format implies, as the settings hold them after their checks.
    implied: Mapping[str, Any] = field(default_factory=dict)
    # A quick way to the first rows of some columns, where `read` is slow.
    read_head: Callable[[Sequence[int]], pa.Table] | None = None
    # Whether the whole file had to be parsed to learn its header, and `read` holds its cells.
    is_loaded: bool = False
    # Whether its columns were arrays, whose axes --array-columns can name.
    holds_arrays: bool = False
    # Whether it is one JSON object, as a file of settings is too.
    is_one_object: bool = False
    # What the file declares besides its rows, if it is an evaluation log.
    log: Log | None = None
    # Where a result is the plain mean over its parts: the part that these rows are.
    stratum: str = ""
    # Where a row of the file has become several: each row's number in the file, from 0.
    origins: Integers | None = None

    def position(self, column: str) -> int | None:
        return _column_names(self.columns).position(column, self.name)

    def constant(self, column: str) -> str | None:
        if column in self.constants or not self.constants:
            return self.constants.get(column)
        position = _column_names(tuple(self.constants)).position(column, self.name)
        return None if position is None else list(self.constants.values())[position]

    def has(self, column: str) -> bool:
        return self.constant(column) is not None or self.position(column) is not None

    def place(self, row: int, column: str | None = None) -> str:
        """Where a row or a cell is, for a message."""
        place = f"{self.name}, {self.locate(row)}"
        return place if column is None else f"{place}, column {quoted(column)}"

    def head(self, positions: Sequence[int]) -> pa.Table:
        """Up to `HEAD_ROWS` rows of these columns."""
        table = self.read_head(positions) if self.read_head else self.read(positions, ())
        return table[:HEAD_ROWS]

    def cells(self, column: str) -> pa.ChunkedArray:
        """All the cells of a column, which is named exactly."""
        return self.read([self.columns.index(column)], ()).column(0)


@dataclass(frozen=True)
class Hints:
    """What a file's reader may know beforehand."""

    encoding: str | None = None
    # Column names, without case, by which a row is known to be the header.
    expected: frozenset[str] = frozenset(limits.KNOWN)
    # The names in --score, without case. No parser needs them, so a cache ignores them.
    scores: frozenset[str] = field(default=frozenset(), compare=False)
    # Whether a file that had to be parsed whole, to learn its header, may stay in memory.
    keep: bool = True
    # The values of --columns, --records, --array-columns and --label.
    columns: tuple[str, ...] = ()
    records: str | None = None
    array_columns: str | None = None
    label: str | None = None
    # Whether the one column is split by --extract, so that its cells are whole lines.
    has_whole_lines: bool = False
    # The option that gives this file's `columns`.
    columns_option: str = "columns"
    # Whether --melt is given, so that the names of columns are data.
    melts: bool = False


def table_of_columns(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Table:
    """What `Source.read` returns. Its columns are known by their positions alone."""
    return pa.Table.from_arrays(list(columns), list(map(str, range(len(columns)))))


def loaded_source(name: object, table: pa.Table, **details: Any) -> Source:
    """The source of a table whose cells are all in memory. `details` are fields of `Source`."""
    refuse_too_many_rows(len(table), name)
    names = tuple(map(tidy, table.column_names))
    return Source(
        str(name),
        names,
        lambda positions, _: table.select(list(positions)),
        is_loaded=True,
        **details,
    )


def with_columns(source: Source, added: Mapping[str, Any], without: Collection[str] = ()) -> Source:
    """The table with further or replaced columns. One given as a function is computed when read."""
    without = set(without)
    kept = [place for place, name in enumerate(source.columns) if name not in without]
    names = tuple(source.columns[place] for place in kept)
    names += tuple(name for name in added if name not in names)
    computed = {names.index(name): name for name in added}

    @cache
    def compute(name: str) -> Any:
        return added[name]() if callable(added[name]) else added[name]

    def read(
        positions: Sequence[int], numeric: Collection[int] = (), head: bool = False
    ) -> pa.Table:
        stored = [position for position in positions if position not in computed]
        cells = {}
        if wanted := [kept[position] for position in stored]:
            numbers = [kept[position] for position in stored if position in numeric]
            table = source.head(wanted) if head else source.read(wanted, numbers)
            cells = dict(zip(stored, table.columns, strict=True))
        for position in computed.keys() & positions:
            cells[position] = compute(computed[position])[: HEAD_ROWS if head else None]
        return table_of_columns([cells[position] for position in positions])

    return replace(source, columns=names, read=read, read_head=partial(read, head=True))


def with_rows(source: Source, rows: Integers) -> Source:
    """The table of these rows, which messages still locate in the file."""
    first = rows[:HEAD_ROWS]
    is_at_top = first.max(initial=0) < HEAD_ROWS
    return replace(
        source,
        read=lambda positions, numeric: source.read(positions, numeric).take(rows),
        locate=lambda row: source.locate(int(rows[row])),
        read_head=(lambda positions: source.head(positions).take(first)) if is_at_top else None,
    )


def rows_chosen(source: Source, choice: RowChoice) -> Flags:
    """Flag the rows of a log that have these values, as text, in these columns."""
    is_chosen = np.ones(len(source.cells("score")), bool)
    for column, values in choice.items():
        is_chosen &= np.asarray(pc.is_in(source.cells(column), pa.array(list(values))))
    return is_chosen


def column_of(cells: Any) -> pa.Array | pa.ChunkedArray:
    """A list, a 1-D array or a pandas Series as a column of numbers, times, lists or text."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
        # This spares Arrow's search for NaN, which the next steps know as missing anyway.
        return pa.array(cells)
    kinds = set(map(type, cells)) if getattr(cells, "dtype", object) == object else set()  # noqa: E721
    # Arrow takes quadratic memory for dicts with varying keys, and a tuple may be an id.
    if not kinds & {dict, tuple}:
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError, IndexError):
            kind = pa.list_(pa.float64()) if list in kinds else None
            column = pa.array(cells, kind, from_pandas=True)
            stored = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
            if not isinstance(stored, pa.BaseExtensionType | pa.StructType):
                return column
    import pandas as pd

    # Text keeps every digit of a large integer, and lets a column mix 10, 25 and "all".
    texts = [str(cell).encode(errors="backslashreplace") for cell in cells]
    is_missing = pd.Series(list(cells), dtype=object).isna().to_numpy()
    return pa.array(texts, pa.large_string(), mask=is_missing)


@contextmanager
def open_bytes(path: Path, for_arrow: bool = False) -> Iterator[IO[bytes]]:
    """Open a file. Whatever goes wrong while a library reads it is laid to the file."""
    try:
        if path is STANDARD_INPUT:
            yield (pa.BufferReader if for_arrow else io.BytesIO)(_read_once(sys.stdin))
        else:
            # Arrow gets the name as bytes, since it refuses names that the locale cannot spell.
            with pa.OSFile(os.fsencode(path)) if for_arrow else io.FileIO(path) as file:
                yield file
    except (InputError, MemoryError):
        raise
    except PermissionError:
        raise InputError(
            f"{path} cannot be read: permission denied. Check who may read it."
        ) from None
    except Exception as error:  # Each library has errors of its own, with no common base.
        raise unreadable(path, str(error) or type(error).__name__) from None


def unreadable(path: Path, cause: str) -> InputError:
    first_line = cause.strip().partition("\n")[0].rstrip(".")
    return InputError(
        f"{path} cannot be read ({first_line}). It may be cut off, damaged or of another format "
        "than its name says. Write it again."
    )


def empty(path: Path) -> InputError:
    return InputError(f"{path} is empty. Write it again, or remove it.")


def use_threads(is_large: bool) -> bool:
    """Whether Arrow is to use threads. It counts the host's cores, whatever a container allows."""
    if is_large:
        pa.set_cpu_count(min(pa.cpu_count(), available_cores()))
    # With one thread in its pool, the threaded CSV reader can deadlock after a parse error.
    return is_large and bool(pa.cpu_count() > 1)


def size_of(path: Path) -> int:
    return len(_read_once(sys.stdin)) if path is STANDARD_INPUT else path.stat().st_size


def refuse_too_many_bytes(unpacked: int, path: Path) -> None:
    """Refuse a compressed file that holds far more than its size suggests."""
    allowed = max(limits.FREE_UNPACKED_BYTES, limits.MAX_EXPANSION * size_of(path))
    allowed = min(allowed, limits.MAX_TEXT_BYTES)
    if unpacked > allowed:
        raise InputError(
            f"{path} unpacks to more than {allowed // 10**6:,} MB, the limit for a compressed "
            "file of its size. If it is a score table, save it as Parquet."
        )


@lru_cache(maxsize=1)
def _read_once(stream: Any) -> bytes:
    if stream is None or stream.isatty():
        raise InputError("'-' reads standard input, but nothing is piped in. Name a file instead.")
    held = io.BytesIO()
    while held.tell() <= limits.MAX_TEXT_BYTES and held.write(stream.buffer.read(1 << 20)):
        pass
    return held.getvalue()
