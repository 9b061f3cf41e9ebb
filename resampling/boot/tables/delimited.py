"""CSV and TSV files.

Arrow parses the rows. The standard library's reader looks at the first lines, for the separator
and the header, and counts lines when a message has to name one.
"""

import codecs
import csv
import io
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from boot.tables.arrow import from_texts, to_numpy
from boot.tables.headers import find_header
from boot.tables.numbers import beyond_exact
from boot.tables.source import Hints, Source, refuse_too_many_rows, unreadable
from boot.tables.text import BLOCK, codec_of, is_packed, read_utf8
from boot.tables.words import PADDING, fold, quoted, tidy
from boot_config import columns
from boot_config.errors import InputError

_SEPARATORS = ",;\t|"
_HEAD_BYTES = 1 << 18
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|$)")
_DECIMAL_COMMA = re.compile(rb'(?:^|;)[ "]*-?\d+,\d+(?:[eE][-+]?\d+)?[ "]*(?:;|\r?$)', re.MULTILINE)


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: tuple[str, ...]
    title_lines: int
    # Where the rows begin, in lines and in bytes of UTF-8.
    lines: int
    offset: int


def open_delimited(path: Path, hints: Hints) -> Source:
    head = read_utf8(path, hints.encoding, _HEAD_BYTES)
    if not head.strip():
        raise InputError(f"{path} is empty. Write it again, or remove it.")
    first_line = next(_LINE.finditer(head))[0]
    layout = _plain_layout(first_line, hints.expected) or _find_layout(head, hints.expected)
    if layout.offset >= _HEAD_BYTES - 4 or not any(layout.names):
        raise InputError(f"{path} does not begin like a table. Its first line must name columns.")
    comma = layout.separator == ";" and _DECIMAL_COMMA.search(head) is not None
    return Source(
        str(path),
        layout.names,
        partial(_read, path, hints.encoding, layout, comma),
        partial(_locate, path, hints.encoding, layout),
        path=path,
        decimal_comma=comma,
        title_lines=layout.title_lines,
    )


@lru_cache(maxsize=64)
def _plain_layout(first_line: bytes, expected: frozenset[str]) -> _Layout | None:
    """The layout, if the first line is plainly the header. Files of one study share theirs."""
    layout = _find_layout(first_line, expected)
    known = expected.intersection(map(fold, layout.names))
    return layout if len(known) > 2 and first_line.count(b'"') % 2 == 0 else None


def _find_layout(head: bytes, expected: frozenset[str]) -> _Layout:
    lines = [line[0] for line in islice(_LINE.finditer(head), columns.MAX_TITLE_LINES + 10)]
    candidates = []
    for separator in _SEPARATORS:
        reader = csv.reader(map(bytes.decode, lines), delimiter=separator, skipinitialspace=True)
        rows, ends = [[""]], [0]
        try:
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            pass
        header = find_header(rows, expected)
        width, end = len(rows[header.row]), ends[header.row]
        alike = sum(len(row) == width for row in rows[header.row :]) if width > 1 else 0
        titles = sum(any(map(str.strip, row)) for row in rows[: header.row])
        names = tuple(map(tidy, rows[header.row]))
        layout = _Layout(separator, names, titles, end, sum(map(len, lines[:end])))
        candidates.append(((header.known, alike, width), layout))
    return max(candidates, key=lambda candidate: candidate[0])[1]


@dataclass(frozen=True)
class _Body:
    """The text below the header: in memory, or for a large UTF-8 file still on disk."""

    path: Path
    text: bytes | None
    offset: int
    lines: int
    quotes: int

    def open(self) -> pa.NativeFile:
        if self.text is not None:
            return pa.BufferReader(pa.py_buffer(self.text).slice(self.offset))
        stream = pa.OSFile(os.fsencode(self.path))
        stream.seek(self.offset)
        return stream


def _body(path: Path, encoding: str | None, offset: int) -> _Body:
    if path.stat().st_size > BLOCK and not is_packed(path):
        with path.open("rb") as file:
            codec = codec_of(file.read(4), encoding)
            if codec in ("utf-8", "utf-8-sig"):
                start = file.seek(offset + 3 * (codec == "utf-8-sig"))
                lines = quotes = 0
                decoder = codecs.getincrementaldecoder("utf-8")("replace")
                while block := file.read(BLOCK):
                    if not block.isascii() and "\ufffd" in decoder.decode(block):
                        break  # reading the file whole names the line
                    cells = np.frombuffer(block, np.uint8)
                    lines += int(np.count_nonzero(cells == 10)) or block.count(b"\r")
                    quotes += int(np.count_nonzero(cells == 34)) if b'"' in block else 0
                    unfinished = not block.endswith((b"\n", b"\r"))
                    refuse_too_many_rows(lines, path)
                else:
                    return _Body(path, None, start, lines + unfinished, quotes)
    text = read_utf8(path, encoding)
    lines = (text.count(b"\n", offset) or text.count(b"\r", offset)) + (text[-1] not in b"\r\n")
    refuse_too_many_rows(lines, path)
    return _Body(path, text, offset, lines if len(text) > offset else 0, text.count(b'"', offset))


def _read(
    path: Path,
    encoding: str | None,
    layout: _Layout,
    comma: bool,
    positions: Sequence[int],
    numeric: Collection[int],
) -> pa.Table:
    try:
        body = _body(path, encoding, layout.offset)
        if not body.lines:
            return pa.Table.from_arrays(
                [from_texts([])] * len(positions), list(map(str, positions))
            )
        shape = (layout, comma, tuple(positions), body.quotes > 0, body.lines > 10_000)
        try:
            table = _parse(body, _options(*shape, tuple(numeric), careful=False))
            if not _is_exact(table, numeric):
                table = _parse(body, _options(*shape, (), careful=False))
        except pa.ArrowInvalid:
            # Some cell is no plain number or some line no full row. As text, either can be named.
            table = _parse(body, _options(*shape, (), careful=True))
    except (pa.ArrowException, OSError) as error:
        _refuse_broken_rows(path, encoding, layout, strict=False)
        raise unreadable(path, error) from None
    if body.quotes % 2 or (body.quotes and len(table) < body.lines):
        # Arrow lets a quote that is never closed swallow the rows after it.
        _refuse_broken_rows(path, encoding, layout, strict=True)
    return table


def _parse(body: _Body, options: tuple[object, ...]) -> pa.Table:
    with body.open() as stream:
        return arrow_csv.read_csv(stream, *options)


def _is_exact(table: pa.Table, numeric: Collection[int]) -> bool:
    """Whether no number can be an integer that was rounded."""
    return all(
        beyond_exact(to_numpy(chunk)) is None
        for position in numeric
        for chunk in table.column(str(position)).chunks
    )


@lru_cache(maxsize=64)
def _options(
    layout: _Layout,
    comma: bool,
    positions: tuple[int, ...],
    quotes: bool,
    large: bool,
    numeric: tuple[int, ...],
    careful: bool,
) -> tuple[object, ...]:
    def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
        return "error" if row.text.strip(PADDING + layout.separator + '"') else "skip"

    return (
        arrow_csv.ReadOptions(
            column_names=[str(position) for position in range(len(layout.names))],
            use_threads=large and not careful,
            block_size=16 * BLOCK if careful else BLOCK,
        ),
        arrow_csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=quotes,
            invalid_row_handler=skip_if_blank if careful else None,
        ),
        arrow_csv.ConvertOptions(
            check_utf8=False,
            include_columns=[str(position) for position in positions],
            column_types={str(p): pa.float64() if p in numeric else pa.string() for p in positions},
            decimal_point="," if comma else ".",
            null_values=["", "NA"],
        ),
    )


def _records(
    path: Path, encoding: str | None, layout: _Layout, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """The rows that Arrow keeps, each with the line on which it begins."""
    text = io.BytesIO(read_utf8(path, encoding))
    text.seek(layout.offset)
    lines = io.TextIOWrapper(text, "utf-8", newline="")
    reader = csv.reader(lines, delimiter=layout.separator, strict=strict)
    line = layout.lines + 1
    try:
        for cells in reader:
            if len(cells) == len(layout.names) or "".join(cells).strip(PADDING):
                yield line, cells
            line = layout.lines + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{path}, line {line:,}: a quotation mark (") opens a cell and does not close it. '
            "Close it or remove it; if the file was cut off, write it again."
        ) from None


def _locate(path: Path, encoding: str | None, layout: _Layout, row: int) -> str:
    line, _ = next(islice(_records(path, encoding, layout), row, None))
    return f"line {line:,}"


def _refuse_broken_rows(path: Path, encoding: str | None, layout: _Layout, strict: bool) -> None:
    for line, cells in _records(path, encoding, layout, strict):
        if len(cells) != len(layout.names):
            remedy = (
                f"Put quotes around cells that hold {layout.separator!r}."
                if len(cells) > len(layout.names)
                else "Complete or remove the line; if the file was cut off, write it again."
            )
            raise InputError(
                f"{path}, line {line:,}: the header has {len(layout.names)} cells, but this line "
                f"has {len(cells)}: {quoted(layout.separator.join(cells))}. {remedy}"
            )
