"""The same columns are read from many tables here, whatever their order and type in each."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa

from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.words import caseless, is_number, listed, quoted
from boot.tables.formats.delimited import read_together
from boot.tables.formats.source import Source
from boot_config.errors import InputError, suggestion

_FILES_TOGETHER = 250


class Piece(NamedTuple):
    """A column's cells in neighbouring tables that store it alike."""

    cells: pa.ChunkedArray
    decimal_comma: bool = False


def read_columns(
    sources: Sequence[Source], names: Sequence[str], numeric: Collection[str]
) -> tuple[dict[str, list[Piece]], list[int]]:
    """Return the cells of these columns, and how many rows each table has.

    A table that lacks a column takes it from its path. A column that every path gives is left out.
    """
    stored = [name for name in names if not is_in_every_path(sources, name)]
    found: dict[str, list[Piece]] = {name: [] for name in stored}
    sizes: list[int] = []
    total = 0
    for _, like_sources in groupby(sources, lambda source: (source.columns, source.decimal_comma)):
        members = list(like_sources)
        for cells, counts in _read_like_tables(members, names, stored, numeric):
            refuse_too_many_rows(total := total + sum(counts), "The study")
            sizes += counts
            if any(counts):
                for name in stored:
                    found[name].append(Piece(cells[name], members[0].decimal_comma))
    return {name: _merged(pieces) for name, pieces in found.items()}, sizes


def is_in_every_path(sources: Sequence[Source], column: str) -> bool:
    return all(source.constant(column) is not None for source in sources)


def _merged(pieces: list[Piece]) -> list[Piece]:
    """Neighbours of one type become one piece, so that they are converted at once."""
    merged = []
    for (kind, has_commas), alike in groupby(pieces, lambda p: (p.cells.type, p.decimal_comma)):
        chunks = [chunk for piece in alike for chunk in piece.cells.chunks]
        merged.append(Piece(pa.chunked_array(chunks, kind), has_commas))
    return merged


def _read_like_tables(
    sources: Sequence[Source], names: Sequence[str], stored: Sequence[str], numeric: Collection[str]
) -> Iterator[tuple[dict[str, pa.ChunkedArray], list[int]]]:
    """The cells of one or more tables that share a header, with these tables' numbers of rows."""
    header, wanted = sources[0].columns, set(names)
    positions = {
        name: position
        for name in names
        if (position := sources[0].position(name)) is not None
        # One file's `d` does not stand for another file's `D` as well.
        and (header[position] == name or header[position] not in wanted)
    }
    numbers = [positions[name] for name in numeric if name in positions]
    # Without a stored column, the first one counts the rows.
    to_read = list(positions.values()) or [0]
    is_plain = list(positions) == stored
    for start in range(0, len(sources), _FILES_TOGETHER):
        some = sources[start : start + _FILES_TOGETHER]
        if is_plain and (together := read_together(some, to_read, numbers)):
            yield dict(zip(positions, together[0].columns, strict=False)), together[1]
            continue
        for source in some:
            table = source.read(to_read, numbers)
            cells = dict(zip(positions, table.columns, strict=False))
            if not is_plain:
                for name in names:
                    _complete_from_path(source, name, cells, len(table))
            yield cells, [len(table)]


def _complete_from_path(
    source: Source, column: str, cells: dict[str, pa.ChunkedArray], rows: int
) -> None:
    """A file may lack what its path says, or repeat it, but may not say otherwise."""
    in_path = source.constant(column)
    if column not in cells:
        if in_path is None:
            raise InputError(
                f"{source.name} has no column {quoted(column)}, which other tables have."
                f"{suggestion(column, source.columns)} Its columns are {listed(source.columns)}. "
                f"If one of them is the same, add --alias {quoted(f'{column}=NAME')}. Otherwise "
                "add the column, or leave the file out."
            )
        cells[column] = pa.chunked_array([pa.repeat(in_path, rows)])
    elif in_path is not None:
        for value in cells[column].unique().to_pylist():
            text = "" if value is None else str(value)
            if not _agree(text, in_path):
                place = source.place(cells[column].to_pylist().index(value), column)
                raise InputError(
                    f"{place}: {quoted(text)} contradicts the file's path, which says "
                    f"{quoted(in_path)}. Correct one of them."
                )


def _agree(cell: str, in_path: str) -> bool:
    if is_number(cell) and is_number(in_path):
        numbers = (float(text.replace(",", ".")) for text in (cell, in_path))
        if math.isclose(*numbers, rel_tol=1e-7):
            return True
    return caseless(cell) in ("", caseless(in_path))
