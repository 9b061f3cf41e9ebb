"""Text tables are parsed by Arrow: CSV, TSV, and columns between spaces.

Arrow knows no line numbers, so the standard library's reader finds the line when a message has to
name one. Arrow also lets a quotation mark that is never closed swallow the rows after it, which is
checked here.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.numbers import may_be_rounded
from boot.tables.cells.words import PADDING, quoted
from boot.tables.formats.header import (
    NO_SEPARATOR,
    TOP_ROWS,
    Dialect,
    cells_of_any_length,
    find_dialect,
    single_spaced,
)
from boot.tables.formats.source import (
    HEAD_ROWS,
    Hints,
    Source,
    empty,
    table_of_columns,
    unreadable,
    use_threads,
)
from boot.tables.formats.text import read_blocks, read_pieces, search
from boot_config.errors import InputError

_SMALL_BYTES = 1 << 16
_THREADED_BYTES = 1 << 20
_LONGEST_FIRST_LINE = 1 << 26
# The lines that --records names. A negative end leaves out so many last lines.
_LINES = re.compile(r"(?P<first>[1-9]\d{0,9}):(?P<last>-?\d{1,10})?")
# A cell of a TSV file that begins with a quote, and reaches a tab or a line end unclosed.
_OPEN_CELL = r'(^|[\t\r\n])"([^"\t\r\n]|"")*([\t\r\n]|$)'


def open_delimited(path: Path, hints: Hints) -> Source:
    chosen = _LINES.fullmatch(hints.records or "")
    lines_before = int(chosen["first"]) - 1 if chosen else 0
    if chosen:
        text, is_whole = _read_lines(path, hints.encoding, chosen), False
    else:
        text, is_whole = _read_top(path, hints.encoding)
    if not text.strip():
        raise empty(path)
    lines = text.splitlines(keepends=True)
    dialect = find_dialect(lines[:TOP_ROWS], text, hints, str(path))
    header = dialect.header
    if not any(header.names):
        raise InputError(f"{path} does not begin like a table. Its first line must name columns.")
    is_small = is_whole and len(text) < _SMALL_BYTES
    offset = sum(map(len, lines[: header.skipped]))
    kept = text if chosen or (is_small and hints.keep) else None
    dialect = dialect._replace(header=replace(header, skipped=lines_before + header.skipped))
    file = _TextTable(path, hints.encoding, dialect, offset, is_small, kept, lines_before + 1)
    return Source(
        str(path),
        header.names,
        file,
        file.locate,
        path=path,
        decimal_comma=dialect.decimal_comma,
        notes=header.notes,
        read_head=file.read_head,
    )


def read_together(
    sources: Sequence[Source], positions: Sequence[int], numeric: Collection[int]
) -> tuple[pa.Table, list[int]] | None:
    """Parse small, like files as one text: a parse takes longer to start than their rows take.

    Returns the rows and how many each file has, or None unless every line is one plain row.
    """
    files = [source.read for source in sources if isinstance(source.read, _TextTable)]
    if not (len(sources) == len(files) > 1 and len(set(files)) == 1 and files[0].is_small):
        return None
    texts = [b"".join(file.pieces()).rstrip(b"\r\n") + b"\n" for file in files]
    sizes, whole = [text.count(b"\n") for text in texts], b"".join(texts)
    if files[0].dialect.separator == NO_SEPARATOR or whole.count(b"\r") > whole.count(b"\r\n"):
        return None
    table = files[0].parse([whole], positions, numeric)
    return (table, sizes) if table is not None and len(table) == sum(sizes) else None


@dataclass(frozen=True)
class _TextTable:
    """Reads columns when it is called. Files that compare equal can be parsed as one text."""

    path: Path = field(compare=False)
    encoding: str | None
    dialect: Dialect
    # Where the rows begin, in bytes of UTF-8.
    offset: int
    is_small: bool
    # The lines that --records names, or the whole text of a small file, which is then opened once.
    kept: bytes | None = field(compare=False)
    first_line: int

    def __call__(self, positions: Sequence[int], numeric: Collection[int]) -> pa.Table:
        # Arrow takes half the time if it converts numbers as it parses, and skips no line.
        for numbers, lenient in ((numeric, False), ((), True)):
            table = self.parse(self.pieces(), positions, numbers, lenient, self.has_quoting)
            if table is not None:
                return table
        for _ in self._records(strict=True):
            pass
        # No row is broken, so quotes inside unquoted cells have hidden where a piece may end.
        table = self.parse([b"".join(self.pieces())], positions, (), True, self.has_quoting)
        if table is None:
            raise unreadable(self.path, "its rows cannot be told apart")
        return table

    @cached_property
    def has_quoting(self) -> bool:
        """Many TSV files know no quoting: a quote is text, and each line is a row."""
        if self.dialect.separator == NO_SEPARATOR:
            return False
        return not (
            self.dialect.separator == "\t"
            and any(b'"' in text and search(text, _OPEN_CELL) for text in self.pieces())
            and self.parse(self.pieces(), [0], (), lenient=True, quoting=False) is not None
        )

    def pieces(self, blocks: int | None = None) -> Iterator[bytes]:
        """The text below the header."""
        pieces = [self.kept] if self.kept else read_pieces(self.path, self.encoding, blocks)
        skipped = self.offset
        for piece in pieces:
            text, skipped = piece[skipped:], max(skipped - len(piece), 0)
            yield single_spaced(text) if self.dialect.separator == " " else text

    def parse(
        self,
        pieces: Iterable[bytes],
        positions: Sequence[int],
        numeric: Collection[int],
        lenient: bool = False,
        quoting: bool = True,
    ) -> pa.Table | None:
        """Return None for a broken row or an odd number. `lenient` allows blank and long rows."""
        separator = self.dialect.separator

        def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
            return "error" if row.text.strip(PADDING + separator + '"') else "skip"

        converting = arrow_csv.ConvertOptions(
            check_utf8=False,
            include_columns=[str(position) for position in positions],
            column_types={str(p): pa.float64() if p in numeric else pa.string() for p in positions},
            decimal_point="," if self.dialect.decimal_comma else ".",
            null_values=["", "NA"],
        )
        tables, rows = [], 0
        if quoting:
            pieces = _whole_rows(pieces)
        for text in pieces:
            has_quotes = quoting and b'"' in text
            reading = arrow_csv.ReadOptions(
                column_names=list(map(str, range(len(self.dialect.header.names)))),
                use_threads=use_threads(not lenient and len(text) > _THREADED_BYTES),
                # A row has to fit in a block.
                block_size=min(len(text) + 1, 2**31 - 1) if lenient else _THREADED_BYTES,
            )
            parsing = arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=has_quotes and '"',
                newlines_in_values=has_quotes,
                invalid_row_handler=skip_if_blank if lenient else None,
            )
            try:
                table = arrow_csv.read_csv(
                    pa.BufferReader(text or b"\n"), reading, parsing, converting
                )
            except pa.ArrowInvalid:
                return None
            if any(may_be_rounded(table[str(position)].to_numpy()) for position in numeric):
                return None
            if has_quotes and _hides_rows(text, len(table), separator):
                return None
            refuse_too_many_rows(rows := rows + len(table), self.path)
            tables.append(table)
        return pa.concat_tables(tables)

    def read_head(self, positions: Sequence[int]) -> pa.Table:
        rows = [cells for _, cells in islice(self._records(), HEAD_ROWS)]
        return table_of_columns(
            [pa.array([row[p] for row in rows], pa.string()) for p in positions]
        )

    def locate(self, row: int) -> str:
        line, _ = next(islice(self._records(), row, None))
        return f"line {line:,}"

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """The rows that Arrow keeps, each with the line on which it begins. Refuses broken ones."""
        separator, header = self.dialect.separator, self.dialect.header
        texts = (io.StringIO(text.decode(), newline="") for text in self.pieces(blocks=1))
        reader = csv.reader(
            (line for text in texts for line in text),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE,
            strict=strict,
        )
        line, width = header.skipped + 1, len(header.names)
        try:
            with cells_of_any_length():
                for cells in reader:
                    if len(cells) == width:
                        yield line, cells
                    elif "".join(cells).strip(PADDING + '"'):
                        raise self._wrong_width(line, cells)
                    line = header.skipped + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f'{self.path}, line {line:,}: a quotation mark (") opens a cell and does not close '
                "it. Close it or remove it; if the file was cut off, write it again."
            ) from None

    def _wrong_width(self, line: int, cells: Sequence[str]) -> InputError:
        separator, width = self.dialect.separator, len(self.dialect.header.names)
        remedy = "Complete or remove the line; if the file was cut off, write it again."
        remedy += f" If the table ends here, add --records {self.first_line}:{line - 1}."
        if len(cells) == 1:
            remedy += " For a log, give --columns line --extract 'line=PATTERN' --drop-missing."
        if len(cells) > width:
            remedy = f"Put quotes around cells that hold {separator!r}."
        return InputError(
            f"{self.path}, line {line:,}: the header has {width} cells, but this line has "
            f"{len(cells)}: {quoted(separator.join(cells))}. {remedy}"
        )


def _read_lines(path: Path, encoding: str | None, chosen: re.Match[str]) -> bytes:
    lines = b"".join(read_blocks(path, encoding)).splitlines(keepends=True)
    text = b"".join(lines[int(chosen["first"]) - 1 : int(chosen["last"] or len(lines))])
    if not text.strip():
        raise InputError(f"--records: {path} has nothing in the lines {chosen[0]}. Name others.")
    return text


def _read_top(path: Path, encoding: str | None) -> tuple[bytes, bool]:
    """The first lines, at least a few however long they are, and whether they are all."""
    text, lines = bytearray(), 0
    for block in read_blocks(path, encoding):
        if block and lines > 3:
            return bytes(text[: max(text.rfind(b"\n"), text.rfind(b"\r")) + 1]), False
        if len(text) > _LONGEST_FIRST_LINE and not lines:
            raise InputError(f"{path} is no table: its first line is longer than 64 MB.")
        text += block
        lines += block.count(b"\n") or block.count(b"\r")
    return bytes(text), True


def _whole_rows(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same text, cut only at line ends that have an even number of quotes before them."""
    pieces = iter(pieces)
    text = next(pieces)
    for following in pieces:
        end, is_open = len(text), b'"' in text and _count(text, '"') % 2 == 1
        while is_open and end:
            start = text.rfind(b"\n", 0, text.rfind(b'"', 0, end)) + 1
            is_open, end = text.count(b'"', start, end) % 2 == 0, start
        # A quote with no partner in a whole piece is an inch mark, or the like.
        end = end or len(text)
        yield text[:end]
        text = text[end:] + following
    yield text


def _hides_rows(text: bytes, rows: int, separator: str) -> bool:
    """Whether a text that gave so many rows may have more, in a cell that is not well closed."""
    lines = (_count(text, "\n") or text.count(b"\r")) + (not text.endswith((b"\n", b"\r")))
    if rows >= lines and _count(text, '"') % 2 == 0:
        return False
    ends = re.escape(separator) + r"\r\n"
    cell = rf'("([^"]|"")*"|[^"{ends}][^{ends}]*)?'
    return not search(text, rf"^({cell}[{ends}])*{cell}$")


def _count(text: bytes, character: str) -> int:
    # This is several times as quick as `bytes.count`.
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))
