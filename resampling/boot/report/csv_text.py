"""This module writes a table as CSV that is safe to open in a spreadsheet."""

import csv
from types import SimpleNamespace

from boot.report.cells import Frame, columns_of

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001


def csv_bytes(frame: Frame) -> bytes:
    """UTF-8 CSV at full precision. Text that a spreadsheet would run gets a leading ``'``."""
    columns = [[header, *cells] for header, cells in columns_of(frame)]
    lines: list[str] = []
    # Only with its default line ending does the writer quote a cell that holds a carriage return.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(
        [_inert(cell) if isinstance(cell, str) else cell for cell in row]
        for row in zip(*columns, strict=True)
    )
    return "".join(f"{line[:-2]}\n" for line in lines).encode("utf-8", "backslashreplace")


def _inert(text: str) -> str:
    if not (text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)):
        return text
    # A group such as -5 is text to us and a harmless number to a spreadsheet.
    is_negative_number = text[0] == "-" and text[1:].replace(".", "", 1).isdecimal()
    return text if is_negative_number else f"'{text}"


def unguarded(cell: str) -> str:
    """A text cell of one of our CSV files, without the ``'`` that `csv_bytes` gave it."""
    return cell[1:] if _inert(cell[1:]) == cell else cell
