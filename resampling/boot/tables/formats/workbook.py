"""Excel workbooks are parsed by calamine, and the sheets that hold scores are chosen here."""

import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from boot.tables.cells.words import ColumnNames, caseless, fits_wildcards, listed, quoted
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


class _Sheet(NamedTuple):
    name: str
    # The cells as calamine holds them. As Python objects they take several times the memory.
    cells: Any
    top_rows: TextRows
    header: Header

    @property
    def names(self) -> set[str]:
        return set(map(caseless, self.header.names)) - {""}


def open_workbook(path: Path, hints: Hints) -> Source:
    sheets = _sheets(path, hints)
    chosen = _score_sheets(path, sheets, hints)
    notes = [note for sheet in chosen for note in sheet.header.notes]
    if len(sheets) > 1 and not hints.records:
        others = listed(sheet.name for sheet in sheets if sheet.name != chosen[0].name)
        notes.append(f"Read the sheet {quoted(chosen[0].name)}, and passed over {others}")
    tables = [_table_of(sheet, path, hints) for sheet in chosen]
    starts = list(accumulate(map(len, tables), initial=0))

    def locate(row: int) -> str:
        number = bisect_right(starts, row) - 1
        line = chosen[number].header.skipped + row - starts[number] + 1
        return f"sheet {quoted(chosen[number].name)}, row {line:,}"

    table = tables[0] if len(tables) == 1 else _stacked(path, chosen, tables)
    return loaded_source(path, table, locate=locate, path=path, notes=notes)


def _table_of(sheet: _Sheet, path: Path, hints: Hints) -> pa.Table:
    refuse_unfit_header(sheet.header, sheet.top_rows, hints, str(path))
    rows = sheet.cells.to_python(skip_empty_area=False)[sheet.header.skipped :]
    places = range(len(sheet.header.names))
    texts = [pa.array([_spell(row[place]) for row in rows], pa.string()) for place in places]
    return pa.Table.from_arrays(texts, list(sheet.header.names))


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


def _sheets(path: Path, hints: Hints) -> list[_Sheet]:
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
            if (cells := book.get_sheet_by_name(name)).height:
                rows = cells.to_python(skip_empty_area=False, nrows=TOP_ROWS)
                top_rows = [list(map(_spell, row)) for row in rows]
                sheets.append(_Sheet(name, cells, top_rows, find_header(top_rows, hints)))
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
            width = reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, last[1], 0)
            if width * int(last[2]) > columns.MAX_SHEET_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches to cell {(last[1] + last[2]).decode()}, more "
                    f"than {columns.MAX_SHEET_CELLS:,} cells. Clear stray cells, or save it as CSV."
                )


def _spell(cell: object) -> str:
    """Excel has only floats, so a whole one is an integer. `str` loses no digit of the others."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
