"""Excel workbooks are parsed by calamine, and the one sheet that holds scores is chosen here."""

import re
import warnings
import zipfile
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from boot.tables.cells.words import ColumnNames, caseless, listed, quoted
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
from boot_config.questions import OpenQuestions, Question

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
    name, cells, top_rows, header = _score_sheet(path, sheets, hints)
    refuse_unfit_header(header, top_rows, hints, str(path))
    notes = list(header.notes)
    if len(sheets) > 1 and not hints.records:
        others = listed(sheet.name for sheet in sheets if sheet.name != name)
        notes.append(f"Read the sheet {quoted(name)}, and passed over {others}")
    rows = cells.to_python(skip_empty_area=False)[header.skipped :]
    places = range(len(header.names))
    texts = [pa.array([_spell(row[place]) for row in rows], pa.string()) for place in places]
    return loaded_source(
        path,
        pa.Table.from_arrays(texts, list(header.names)),
        locate=lambda row: f"sheet {quoted(name)}, row {header.skipped + row + 1:,}",
        path=path,
        notes=notes,
    )


def _sheets(path: Path, hints: Hints) -> list[_Sheet]:
    from python_calamine import CalamineWorkbook

    sheets = []
    with open_bytes(path) as file, warnings.catch_warnings():
        # From 0.12, calamine asks for an argument that earlier versions refuse.
        warnings.simplefilter("ignore", DeprecationWarning)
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


def _score_sheet(path: Path, sheets: Sequence[_Sheet], hints: Hints) -> _Sheet:
    """The one sheet that holds scores. Others may hold notes, or describe the items."""
    if hints.records:
        names = [sheet.name for sheet in sheets]
        if (position := ColumnNames(names).position(hints.records)) is None:
            raise InputError(
                f"--records: {path} has no sheet {quoted(hints.records)}. It has {listed(names)}."
            )
        return sheets[position]
    best = max(sheets, key=lambda sheet: (sheet.header.known, sheet.cells.height))
    known = best.names & hints.expected
    scores = known - {*columns.RUN, *columns.ITEM, *columns.LABEL, *columns.GROUPS}

    def may_hold_scores(sheet: _Sheet) -> bool:
        shares_a_score = len(sheet.names & known) > 1 and bool(sheet.names & scores)
        is_as_telling = sheet.header.known >= max(len(known), 1)
        return sheet.names == best.names or shares_a_score or is_as_telling

    if len(rivals := [sheet.name for sheet in sheets if may_hold_scores(sheet)]) > 1:
        text = (
            "There are score tables on several sheets. To read them all, put them on one sheet "
            "or save each as a file. Which sheet is to be read?"
        )
        raise OpenQuestions(str(path), [Question("records", text, rivals)])
    return best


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
