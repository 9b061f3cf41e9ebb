"""This module writes a table as CSV, JSON, Markdown or LaTeX."""

import json
import math
import re
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from rich.cells import cell_len

from boot.report.cells import UNSAFE, Frame, cell_text, columns_of, harmless, is_numeric
from boot.report.csv_text import csv_bytes
from boot.report.grid import Column, blocks, padded
from boot.report.latex import latex_table

_MARKDOWN_SIGNS = re.compile(
    r"""
    [\\`*\[\]<>|&~$^]
    | (?<![^\W_])_ | _(?![^\W_])    # An underscore inside a word is plain text, and common.
    | :(?=[\w+-]+:)                 # An emoji's name.
    | :(?=//) | (?<=www)\. | @(?=[^\W\d]) # Addresses become links, and @name a citation.
    | ^[#+-](?=[ #])                # A heading or a list.
    """,
    re.VERBOSE,
)


def render(frame: Frame, format: str, *, digits: int = 4) -> str:
    """CSV and JSON keep full precision; Markdown and LaTeX round to `digits` decimals."""
    if format == "csv":
        return csv_bytes(frame).decode()
    if format == "json":
        return _json(frame)
    columns = [
        Column(
            harmless(header),
            [harmless(cell_text(cell, digits)) for cell in cells],
            right=is_numeric(cells),
            wraps=not is_numeric(cells),
        )
        for header, cells in columns_of(frame)
    ]
    return typeset(columns, format, keys=len(list(takewhile(lambda col: col.wraps, columns))))


def typeset(columns: Sequence[Column], format: str, *, keys: int, notes: Sequence[str] = ()) -> str:
    """Return a Markdown or LaTeX table, whose first `keys` columns name the rows.

    Cells of right-aligned columns are set as numbers.
    """
    return latex_table(columns, notes, keys) if format == "latex" else _markdown(columns, notes)


def _json(frame: Frame) -> str:
    """Write one object per row. JSON has no infinity, so that is null, like a missing value."""
    columns = columns_of(frame)
    headers = [header for header, _ in columns]
    records = [
        json.dumps(dict(zip(headers, map(_finite, row), strict=True)), ensure_ascii=False)
        for row in zip(*(cells for _, cells in columns), strict=True)
    ]
    escaped = [UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) for line in records]
    return "[\n" + ",\n".join(escaped) + "\n]\n"


def _finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def markdown_text(text: str) -> str:
    """Escape what Markdown would read as markup."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", harmless(text))


def _markdown(columns: Sequence[Column], notes: Sequence[str]) -> str:
    (block,) = blocks(columns, sys.maxsize, keys=0)
    escaped = [[markdown_text(column.header.replace("\n", " ")) for column in columns]]
    escaped += [
        [
            text if column.right else markdown_text(text)
            for column, text in zip(columns, line, strict=True)
        ]
        for row in block.rows
        for line in row
    ]
    header, *rows = padded(escaped, columns)
    rule = [
        "-" * (cell_len(cell) - 1) + (":" if column.right else "-")
        for column, cell in zip(columns, header, strict=True)
    ]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([*lines, *(f"\n{markdown_text(note)}" for note in notes)]) + "\n"
