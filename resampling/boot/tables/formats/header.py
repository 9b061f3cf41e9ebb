"""The header of a text table or a sheet is found among its first rows, and so is the separator."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from boot.tables.cells.numbers import MISSING
from boot.tables.cells.words import caseless, is_number, listed, tidy
from boot.tables.formats.source import Hints
from boot_config import columns
from boot_config.errors import InputError
from boot_config.options import flag
from boot_config.questions import Answer, OpenQuestions, Question

TOP_ROWS = columns.MAX_TITLE_LINES + 10
_SEPARATORS = ",;\t| "
# Arrow needs some separator, and no log has this control character.
NO_SEPARATOR = "\x1f"
_DECIMAL_COMMA = re.compile(rb'(?:^|;)[ "]*-?\d+,\d+(?:[eE][-+]?\d+)?[ "]*(?:;|\r?$)', re.MULTILINE)
# ARFF declares its columns above the rows. SciPy's reader refuses those of text, such as ids.
_ARFF_NAME = re.compile(r"""(?im)^@attribute\s+('[^']*'|"[^"]*"|\S+)""")
_ARFF_DATA = re.compile(rb"(?i)\n@data[ \t]*\r?\n")
# A run and a file of relevance judgments, by the option that names them and their width.
_TREC_COLUMNS = {
    ("columns", 6): "item,q0,doc,rank,score,tag",
    ("label_columns", 4): "item,iteration,doc,label",
}

TextRows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and where its rows begin."""

    names: tuple[str, ...]
    # How many rows come before the first row of data.
    skipped: int
    # How many of the names are expected ones.
    known: int = 0
    notes: tuple[str, ...] = ()


class Dialect(NamedTuple):
    """How a text table is written. Its header counts lines, of which a row may have several."""

    separator: str
    header: Header
    decimal_comma: bool = False


def find_header(rows: TextRows, hints: Hints) -> Header:
    """The row with most expected names or, without any, the first full row that holds no number."""
    if hints.columns:
        return _with_given_names(rows, hints.columns)
    filled = [[cell for cell in map(caseless, row) if cell] for row in rows]
    widest = max(map(len, filled))
    is_wordy = [not any(map(is_number, cells)) for cells in filled]
    # pandas leaves its index without a name.
    is_full = [len(cells) >= max(widest - 1, min(widest, 2)) for cells in filled]
    plain = next((row for row in range(len(rows)) if is_wordy[row] and is_full[row]), len(rows))

    def merit(row: int) -> tuple[int, bool, bool, int]:
        known = len(hints.expected.intersection(filled[row]))
        # Names beside numbers are data, or details of the export ("seed, 42"), unless there are
        # several and nothing above could be the header.
        counts = is_wordy[row] or (known > 1 and row < plain)
        # In a table of words, a row further down may hold an expected name by chance.
        if row > plain and known == 1 and all(is_wordy[row : row + 3]):
            counts = False
        return known if counts else 0, row == plain, is_full[row], -row

    best = max(range(len(rows)), key=merit)
    names = list(map(tidy, rows[best]))
    # Under two levels, a row of names repeats some, or leaves merged cells empty. A row with
    # several expected names is a whole header all the same.
    has_repeats, known = len(set(names[1:])) < len(names[1:]), merit(best)[0]
    if has_repeats and known < 2:
        for top in (best - 1, best):
            if top >= 0 and (header := _of_two_rows(rows[top:], is_wordy[top:], hints)):
                return replace(header, skipped=top + header.skipped)
    if names and not names[0] and any(row and row[0].strip() for row in rows[best + 1 :]):
        names[0] = columns.SAVED_INDEX
    notes = ("Passed over the text above the header",) if any(filled[:best]) else ()
    return Header(tuple(names), best + 1, known, notes)


def _with_given_names(rows: TextRows, names: tuple[str, ...]) -> Header:
    """The header under --columns, which passes over any names or title in the file."""
    is_repeated = list(map(caseless, rows[0])) == list(map(caseless, names))
    if is_repeated:
        return Header(names, 1)
    # A header that has one of these names in another place contradicts them.
    places = {caseless(name): place for place, name in enumerate(names)}
    agrees = all(places.get(caseless(cell), p) == p for p, cell in enumerate(rows[0]))
    if agrees and _begins_with_names(rows):
        return Header(names, 1, notes=("Replaced the names in the first row",))
    # Text of another shape may stand above the rows.
    odd = [number for number, row in enumerate(rows[:-1]) if len(row) != len(names)]
    title = rows[: max([number + 1 for number in odd if any(rows[number])], default=0)]
    if title and not any(is_number(cell) for row in title for cell in row):
        return Header(names, len(title), notes=("Passed over the text above the rows",))
    return Header(names, 0)


def _begins_with_names(rows: TextRows) -> bool:
    """Whether the first row holds only words, and one of them stands above a column of numbers."""
    first, *below = rows
    if not below or any(is_number(cell) or re.match(MISSING, tidy(cell)) for cell in first):
        return False
    return any(
        all(len(row) == len(first) and is_number(row[place]) for row in below)
        for place in range(len(first))
    )


def _of_two_rows(rows: TextRows, is_wordy: Sequence[bool], hints: Hints) -> Header | None:
    """The header that pandas writes for two levels of names, if the rows begin with one."""
    if len(rows) < 3 or not is_wordy[1] or len({len(row) for row in rows[:3]}) > 1:
        return None
    upper, lower, third = (list(map(tidy, row)) for row in rows[:3])
    # In a workbook, only the first of some merged cells has their text.
    for place in range(1, len(upper)):
        upper[place] = upper[place] or upper[place - 1]
    names = [".".join(filter(None, pair)) for pair in zip(upper, lower, strict=True)]
    # A further row holds only the names of the index.
    index = list(takewhile(bool, third))
    if any(third[len(index) :]) or len(index) == len(third) or any(map(is_number, index)):
        index = []
    names[: len(index)] = index
    skipped = 3 if index else 2
    has_groups = 1 < len(set(upper[1:])) < len(upper[1:])
    if len(set(names)) < len(names) or not has_groups or all(is_wordy[skipped:]):
        return None
    names[0] = names[0] or columns.SAVED_INDEX
    known = len(hints.expected.intersection(map(caseless, names)))
    return Header(tuple(names), skipped, known, ("Joined two rows of names with a dot",))


def refuse_unfit_header(header: Header, rows: TextRows, hints: Hints, name: str) -> None:
    """Refuse a header that is a row of data, and --columns that do not fit the rows."""
    below = [list(map(caseless, row)) for row in rows[header.skipped :] if any(row)]
    option = hints.columns_option
    if hints.columns:
        if below and len(header.names) not in map(len, below):
            raise InputError(
                f"{flag(option)} names {listed(hints.columns)}, but the rows of {name} have "
                f"{len(below[0])} cells, such as {listed(below[0], 5)}. Name them all, in order."
            )
        return
    if hints.melts:
        return
    names = [caseless(cell) for cell in header.names]
    is_like_data = False
    for position, cell in enumerate(names):
        column = [row[position] for row in below if position < len(row) and row[position]]
        is_numeric = 2 * sum(map(is_number, column)) > len(column)
        is_word = cell not in ("", columns.SAVED_INDEX) and not is_number(cell)
        if is_word and (is_numeric or (cell in hints.expected and cell not in column)):
            return
        is_like_data |= is_number(cell) if is_numeric else cell in column
    # pandas numbers the columns of a frame that was made from an array.
    named = [cell for cell in names if cell not in ("", columns.SAVED_INDEX)]
    is_numbered = named == list(map(str, range(len(named))))
    if is_like_data and not (is_numbered and any("." in cell for row in below for cell in row)):
        raise OpenQuestions(name, [_question_for_names(header.names, option)])


def _question_for_names(first_row: Sequence[str], option: str) -> Question:
    text = f"There is no header: {listed(first_row, 5)} looks like a row of data. What "
    width, is_for_scores = len(first_row), option == "columns"
    if width == 1:
        usual = columns.LONE_SCORE if is_for_scores else columns.LABEL[0]
        return Question(option, f"{text}does the column hold?", [usual])
    example = "item,label,score" if is_for_scores else "item,label"
    text += f"are the names of all {width} columns, as in {flag(option)} {example}?"
    numbered = ",".join(f"column{place + 1}" for place in range(width))
    answers = [Answer({option: numbered}, "number them, and choose among them by options")]
    # The second column of TREC's files is a constant.
    if caseless(first_row[1]) in ("0", "q0") and (option, width) in _TREC_COLUMNS:
        answers.insert(0, Answer({option: _TREC_COLUMNS[option, width]}, "it has TREC's format"))
    return Question(option, text, (), answers)


def find_dialect(lines: Sequence[bytes], text: bytes, hints: Hints, name: str) -> Dialect:
    """`lines` are the first lines of `text`, which is the beginning of the file."""
    if hints.has_whole_lines:
        return Dialect(NO_SEPARATOR, Header(hints.columns, 0))
    if not hints.columns and (data := _ARFF_DATA.search(text)):
        declared = _ARFF_NAME.findall(text[: data.start()].decode())
        names = tuple(tidy(name.strip("'\"")) for name in declared)
        return Dialect(",", Header(names, len(text[: data.end()].splitlines())))
    dialect = None if hints.columns else _plain_dialect(lines[0], hints)
    # More cells in the second line may be R's row names.
    second = b"".join(lines[1:2])
    if dialect is None or second.count(dialect.separator.encode()) >= len(dialect.header.names):
        *others, spaced = (_try_separator(lines, separator, hints) for separator in _SEPARATORS)
        best = max(others, key=lambda trial: trial.merit)
        # Titles, padding and text all have spaces, so these separate only where nothing else does.
        is_clear = spaced.header.known > 1 and not best.header.known
        is_rivalled = best.is_regular or best.header.known > spaced.header.known
        if hints.columns:
            best = max(best, spaced, key=lambda trial: trial.merit)
        elif spaced.is_regular and (is_clear or not is_rivalled):
            best = spaced
        refuse_unfit_header(best.header, best.rows, hints, name)
        skipped = best.line_numbers[best.header.skipped]
        dialect = Dialect(best.separator, replace(best.header, skipped=skipped))
    has_commas = dialect.separator == ";" and _DECIMAL_COMMA.search(text)
    return dialect._replace(decimal_comma=True) if has_commas else dialect


def single_spaced(text: bytes) -> bytes:
    """Aligned columns with one space between them, as Arrow can split them."""
    gaps = np.frombuffer(text, np.uint8) <= ord(" ")
    # Most files need nothing, which this finds ten times as fast as the searches below.
    if (gaps[1:] & gaps[:-1]).any():
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        for end in (b"\n", b"\r"):
            text = text.replace(end + b" ", end).replace(b" " + end, end)
    return text.strip(b" ")


@contextmanager
def cells_of_any_length() -> Iterator[None]:
    """The limit of the `csv` module belongs to the whole process, so it is raised only briefly."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


class _Trial(NamedTuple):
    """What the first lines would be with one separator."""

    separator: str
    rows: TextRows
    # How many lines come before each row, and last after all of them.
    line_numbers: Sequence[int]
    header: Header

    @property
    def widths(self) -> list[int]:
        return [len(row) for row in self.rows[self.header.skipped :] if any(row)]

    @property
    def is_regular(self) -> bool:
        """Whether most rows are split, and into as many cells as there are names."""
        width = len(self.header.names)
        return width > 1 and 2 * self.widths.count(width) > len(self.widths)

    @property
    def merit(self) -> tuple[int, int, int, int]:
        width = len(self.header.names)
        fitting = 1 + self.widths.count(width) if width > 1 else 0
        # Under --columns, the separator that splits most shows why the names do not fit.
        return self.header.known, fitting, width, min(self.widths, default=0)


@lru_cache(maxsize=64)
def _plain_dialect(first_line: bytes, hints: Hints) -> Dialect | None:
    """The dialect, if the first line is plainly the header. Files of one study share theirs."""
    trials = (_try_separator([first_line], separator, hints) for separator in _SEPARATORS[:-1])
    best = max(trials, key=lambda trial: trial.header.known)
    is_plain = best.header.known > 2 and best.header.names[0] and first_line.count(b'"') % 2 == 0
    return Dialect(best.separator, best.header) if is_plain else None


def _try_separator(lines: Sequence[bytes], separator: str, hints: Hints) -> _Trial:
    # `numpy.savetxt` writes its header as a comment.
    lines = [lines[0].removeprefix(b"# "), *lines[1:]]
    texts = map(single_spaced, lines) if separator == " " else lines
    reader = csv.reader(map(bytes.decode, texts), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    line_numbers = [0]
    with cells_of_any_length(), suppress(csv.Error):
        for row in reader:
            rows.append(row)
            line_numbers.append(reader.line_num)
    if not rows:
        rows, line_numbers = [[]], [0, 0]
    header = find_header(rows, hints)
    below = [row for row in rows[header.skipped :] if any(row)]
    # The last row may be cut off where the first lines end.
    below = below[:-1] if len(lines) == TOP_ROWS and len(below) > 1 else below
    if hints.columns and len(hints.columns) == 1 and separator == ",":
        # With one column, a comma may be a decimal one.
        rows = [[",".join(row)] if len(row) == 2 else row for row in rows]
        separator = ";"
    elif below and header.names and all(len(row) == len(header.names) + 1 for row in below):
        first_row = lines[line_numbers[header.skipped]]
        header = _with_spare_column(header, below, separator, first_row, hints)
    return _Trial(separator, rows, line_numbers, header)


def _with_spare_column(
    header: Header, rows: TextRows, separator: str, first_row: bytes, hints: Hints
) -> Header:
    """The header of rows that all have one cell more than it has names, if that has a reason."""
    ends_empty = not any(row[-1] for row in rows)
    if hints.columns:
        return replace(header, names=(*header.names, "")) if ends_empty else header
    # R's `write.table` puts a name before each row, and none above them. A decimal comma or a
    # separator at the end of each line makes a cell too many as well.
    is_safe = first_row.startswith(b'"') or (len(header.names) > 1 and separator in "\t ")
    ends_alike = not (ends_empty and header.names[-1])
    if is_safe and ends_alike and len({row[0] for row in rows}) == len(rows):
        notes = (*header.notes, "Took the first cell of each row as its name, as R does")
        return replace(header, names=(columns.SAVED_INDEX, *header.names), notes=notes)
    return header
