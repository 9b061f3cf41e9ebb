"""This module lays out a table for a terminal or a page, without ever cutting a number.

rich measures the text. Its own `Table` cuts cells that don't fit, and takes 0.6 s for 2,000 rows,
ten times as long as this; tabulate takes 0.1 s to import.
"""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

GAP = 2
# Text is not wrapped narrower than this.
_NARROWEST = 12
# Where a long name is best broken.
_BREAK_POINT = r"(?<=[,_/-])(?!\d)"

# Gives text a rich style, or leaves it as it is.
Painter = Callable[[str, str], str]
# The width of a line of text, in digits.
Measure = Callable[[str], int]


@dataclass(frozen=True)
class Column:
    """Cells that are safe to show, of one line or several. Lines are broken only if it `wraps`."""

    header: str
    cells: Sequence[str]
    right: bool = False
    wraps: bool = False
    styles: Sequence[str] | None = None
    measure: Measure = cell_len

    @cached_property
    def cell_width(self) -> int:
        return max(map(self.measure, set("\n".join(self.cells).split("\n"))))

    @property
    def widest(self) -> int:
        return max(self.cell_width, *map(self.measure, self.header.split("\n")))

    @property
    def snug(self) -> int:
        """The width with the header wrapped, and every cell on one line."""
        longest_word = max(map(self.measure, self.header.split()), default=0)
        if longest_word > _NARROWEST:
            longest_word = max(map(self.measure, re.split(rf"\s|{_BREAK_POINT}", self.header)))
        return max(self.cell_width, min(longest_word, _NARROWEST), 1)

    @property
    def narrowest(self) -> int:
        return min(self.snug, _NARROWEST) if self.wraps else self.snug


class Block(NamedTuple):
    """Columns that fit side by side. A line has a text for each; a row has one line or several."""

    columns: Sequence[Column]
    widths: Sequence[int]
    header: list[tuple[str, ...]]
    rows: list[list[tuple[str, ...]]]


def padded(lines: Sequence[Sequence[str]], columns: Sequence[Column]) -> list[list[str]]:
    """Line up the cells of markup, so that the source is readable too."""
    widths = [max(3, *map(cell_len, cells)) for cells in zip(*lines, strict=True)]
    return [[_pad(*cell) for cell in zip(line, widths, columns, strict=True)] for line in lines]


def _pad(text: str, width: int, column: Column) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if column.right else text + gap


def span(widths: Sequence[int]) -> int:
    """Return the total width of these columns, with the gaps between them."""
    return sum(widths) + GAP * (len(widths) - 1)


def wrap(
    text: str,
    width: int,
    indent: str = "",
    *,
    whole_words: bool = False,
    measure: Measure = cell_len,
) -> list[str]:
    """Break at spaces, and a name that is too long at , _ / or -, or else anywhere."""
    lines = []
    for line in text.split("\n"):
        if measure(line) <= width:
            lines.append(line)
            continue
        words = line.split(" ")
        wrapper = textwrap.TextWrapper(
            subsequent_indent=indent, break_on_hyphens=False, break_long_words=not whole_words
        )
        if not whole_words and max(map(measure, words)) > width - len(indent):
            wrapper.wordsep_simple_re = re.compile(rf"( +)|{_BREAK_POINT}")
        # textwrap counts characters, and some are wider than others.
        pieces = re.split(f" |{_BREAK_POINT}", line) + words
        most = max([width, *(len(piece) for piece in pieces if measure(piece) <= width)])
        for characters in range(most, len(indent), -1):
            wrapper.width = characters
            filled = wrapper.wrap(line)
            if whole_words or all(measure(part) <= width for part in filled):
                break
        lines += filled
    return lines


def blocks(columns: Sequence[Column], width: int, *, keys: int) -> Iterator[Block]:
    """Columns that don't fit go into a further block, beside the first `keys` again."""
    if span([column.narrowest for column in columns]) <= width:
        keys = 0
    while keys and span([column.narrowest for column in columns[:keys]]) > width * 2 // 3:
        keys -= 1
    block = list(columns[:keys])
    for column in columns[keys:]:
        if len(block) > keys and span([col.narrowest for col in (*block, column)]) > width:
            yield _block(block, width)
            block = list(columns[:keys])
        block.append(column)
    yield _block(block, width)


def grid_lines(
    columns: Sequence[Column], width: int, *, keys: int, paint: Painter, rule: str
) -> Iterator[str]:
    """Yield the table's lines for a terminal."""

    def line(block: Block, texts: Sequence[str], styles: Sequence[str]) -> str:
        cells = []
        for column, size, text, style in zip(*block[:2], texts, styles, strict=True):
            padding = " " * (size - cell_len(text))
            shown = paint(text, style) if style and text else text
            cells.append(padding + shown if column.right else shown + padding)
        return (" " * GAP).join(cells).rstrip()

    for number, block in enumerate(blocks(columns, width, keys=keys)):
        if number > 0:
            yield ""
        yield from (line(block, texts, ["bold"] * len(texts)) for texts in block.header)
        yield paint(rule * span(block.widths), "dim")
        for row, lines in enumerate(block.rows):
            styles = [column.styles[row] if column.styles else "" for column in block.columns]
            yield from (line(block, texts, styles) for texts in lines)


def _fitted_widths(columns: Sequence[Column], width: int) -> list[int]:
    """Wrap headers first and text cells last, each time taking from the widest column."""
    widths = [min(column.widest, max(width, column.narrowest)) for column in columns]
    for floors in ([col.snug for col in columns], [col.narrowest for col in columns]):
        for _ in range(span(widths) - width):
            loose = [place for place, floor in enumerate(floors) if widths[place] > floor]
            if not loose:
                break
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _block(columns: Sequence[Column], width: int) -> Block:
    widths = _fitted_widths(columns, width)

    def wrapped(texts: Sequence[str]) -> list[list[str]]:
        parts = zip(texts, widths, columns, strict=True)
        return [wrap(text, size, measure=column.measure) for text, size, column in parts]

    headers = [lines[::-1] for lines in wrapped([column.header for column in columns])]
    rows = zip(*(column.cells for column in columns), strict=True)
    return Block(
        columns,
        widths,
        list(zip_longest(*headers, fillvalue=""))[::-1],
        [list(zip_longest(*wrapped(cells), fillvalue="")) for cells in rows],
    )
