"""Excel workbooks are parsed by calamine, and the sheets that hold scores are chosen here."""

import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from boot.tables.cells.words import ColumnNames, caseless, fits_wildcards, is_number, listed, quoted
from boot.tables.formats.header import (
    TOP_ROWS,
    Header,
    TextRows,
    find_header,
    refuse_unfit_header,
)
from boot.tables.formats.source import (
    Hints,
    Source,
    empty,
    loaded_source,
    open_bytes,
    refuse_too_many_bytes,
)
from boot_config import columns
from boot_config.errors import InputError
from boot_config.options import split_at
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import with_commas

_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_AREA = re.compile(
    r"(?i)((?P<sheets>.+)!)?(?P<left>[A-Z]{1,3})(?P<top>[1-9]\d{0,6}):"
    r"(?P<right>[A-Z]{1,3})(?P<bottom>[1-9]\d{0,6})"
)


class _Sheet(NamedTuple):
    name: str
    # The cells as calamine holds them. As Python objects they take several times the memory.
    cells: Any
    # The rows and columns of it that are read.
    area: tuple[slice, slice]
    top_rows: TextRows
    header: Header

    @property
    def names(self) -> set[str]:
        return set(map(caseless, self.header.names)) - {""}


def open_workbook(path: Path, hints: Hints) -> Source:
    area = slice(0, None), slice(0, None)
    if named := _AREA.fullmatch(hints.records or ""):
        first_row, first_column = int(named["top"]) - 1, _column_number(named["left"]) - 1
        area = (
            slice(first_row, int(named["bottom"])),
            slice(first_column, _column_number(named["right"])),
        )
        hints = replace(hints, records=named["sheets"])
    sheets = _sheets(path, hints, area)
    chosen = _score_sheets(path, sheets, hints)
    notes = [note for sheet in chosen for note in sheet.header.notes]
    if len(sheets) > 1 and not hints.records:
        others = listed(sheet.name for sheet in sheets if sheet.name != chosen[0].name)
        notes.append(f"Read the sheet {quoted(chosen[0].name)}, and passed over {others}")
    if not named:
        for sheet in chosen:
            _ask_about_further_tables(path, sheet)
    tables = [_table_of(sheet, path, hints) for sheet in chosen]
    starts = list(accumulate(map(len, tables), initial=0))

    def locate(row: int) -> str:
        number = bisect_right(starts, row) - 1
        line = area[0].start + chosen[number].header.skipped + row - starts[number] + 1
        return f"sheet {quoted(chosen[number].name)}, row {line:,}"

    table = tables[0] if len(tables) == 1 else _stacked(path, chosen, tables)
    return loaded_source(path, table, locate=locate, path=path, notes=notes)


def _table_of(sheet: _Sheet, path: Path, hints: Hints) -> pa.Table:
    refuse_unfit_header(sheet.header, sheet.top_rows, hints, str(path))
    rows = _rows_in(sheet.cells, sheet.area)[sheet.header.skipped :]
    places = range(len(sheet.header.names))
    texts = [pa.array([_spell(row[place]) for row in rows], pa.string()) for place in places]
    return pa.Table.from_arrays(texts, list(sheet.header.names))


def _rows_in(cells: Any, area: tuple[slice, slice], most: int | None = None) -> list[list[Any]]:
    rows = cells.to_python(skip_empty_area=False, nrows=most and area[0].start + most)
    return [row[area[1]] for row in rows[area[0]]]


def _ask_about_further_tables(path: Path, sheet: _Sheet) -> None:
    """Ask where an empty row is followed by a new row of names, and then by more numbers."""
    rows, width = sheet.top_rows, len(sheet.header.names)
    has_numbers = [any(map(is_number, row)) for row in rows]
    for gap in range(sheet.header.skipped + 1, len(rows) - 2):
        has_names = any(rows[gap + 1]) and not has_numbers[gap + 1]
        if has_names and not any(rows[gap]) and any(has_numbers[:gap]) and any(has_numbers[gap:]):
            last = _column_letters(width)
            first, whole = (f"{sheet.name}!A1:{last}{end}" for end in (gap, sheet.cells.end[0] + 1))
            answers = [
                Answer({"records": first}, "the first table; any other range works too"),
                Answer({"records": whole}, "it is all one table"),
            ]
            text = f"Another table seems to begin in row {gap + 2}. Which cells are to be read?"
            raise OpenQuestions(str(path), [Question("records", text, (), answers)])


def _column_number(letters: str) -> int:
    return reduce(lambda total, letter: 26 * total + ord(letter) - ord("A") + 1, letters.upper(), 0)


def _column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (_column_letters(before) if before else "") + chr(ord("A") + last)


def _stacked(path: Path, sheets: Sequence[_Sheet], tables: Sequence[pa.Table]) -> pa.Table:
    """One sheet below another, with their names in a further column. Lacking columns are empty."""
    named = []
    for sheet, table in zip(sheets, tables, strict=True):
        table = table.select([place for place, name in enumerate(sheet.header.names) if name])
        named.append(table.append_column("sheet", pa.repeat(sheet.name, len(table))))
    try:
        return pa.concat_tables(named, promote_options="default")
    except pa.ArrowInvalid:
        raise InputError(
            f"--records: the sheets of {path} differ in their columns, and one repeats a name. "
            "Make them alike, or read one sheet."
        ) from None


def _sheets(path: Path, hints: Hints, area: tuple[slice, slice]) -> list[_Sheet]:
    from python_calamine import CalamineWorkbook

    sheets = []
    with open_bytes(path) as file, warnings.catch_warnings():
        # From 0.12, calamine asks for an argument that earlier versions refuse.
        warnings.simplefilter("ignore", DeprecationWarning)
        # The old format is not compressed, and has at most 65,536 rows.
        if zipfile.is_zipfile(file):
            _refuse_oversize(path, file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            cells = book.get_sheet_by_name(name)
            rows = _rows_in(cells, area, TOP_ROWS) if cells.height else []
            if any(top_rows := [list(map(_spell, row)) for row in rows]):
                sheets.append(_Sheet(name, cells, area, top_rows, find_header(top_rows, hints)))
    if not sheets:
        raise empty(path)
    return sheets


def _score_sheets(path: Path, sheets: Sequence[_Sheet], hints: Hints) -> list[_Sheet]:
    """The sheets that --records names, or the one that holds scores. Others may hold notes."""
    if hints.records:
        names = [sheet.name for sheet in sheets]
        if (position := ColumnNames(names).position(hints.records)) is not None:
            return [sheets[position]]
        wanted = split_at(",", hints.records)
        for name in wanted:
            if not any(fits_wildcards(other, name) for other in names):
                raise InputError(
                    f"--records: {path} has no sheet {quoted(name)}. It has {listed(names)}."
                )
        return [sheet for sheet in sheets if any(fits_wildcards(sheet.name, w) for w in wanted)]
    best = max(sheets, key=lambda sheet: (sheet.header.known, sheet.cells.height))
    known = best.names & hints.expected
    scores = known - {*columns.RUN, *columns.ITEM, *columns.LABEL, *columns.GROUPS}

    def may_hold_scores(sheet: _Sheet) -> bool:
        shares_a_score = len(sheet.names & known) > 1 and bool(sheet.names & scores)
        is_as_telling = sheet.header.known >= max(len(known), 1)
        return sheet.names == best.names or shares_a_score or is_as_telling

    if len(rivals := [sheet.name for sheet in sheets if may_hold_scores(sheet)]) > 1:
        text = "There are score tables on several sheets. Which is to be read?"
        meaning = "all of them; the column 'sheet' tells them apart"
        every = Answer({"records": with_commas(rivals)}, meaning)
        raise OpenQuestions(str(path), [Question("records", text, rivals, [every])])
    return [best]


def _refuse_oversize(path: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        refuse_too_many_bytes(sum(member.file_size for member in archive.infolist()), path)
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if last is None:
                continue
            # The whole rectangle is held in memory, however few of its cells are filled.
            if _column_number(last[1].decode()) * int(last[2]) > columns.MAX_SHEET_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches to cell {(last[1] + last[2]).decode()}, more "
                    f"than {columns.MAX_SHEET_CELLS:,} cells. Clear stray cells, or save it as CSV."
                )


def _spell(cell: object) -> str:
    """Excel has only floats, so a whole one is an integer. `str` loses no digit of the others."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
