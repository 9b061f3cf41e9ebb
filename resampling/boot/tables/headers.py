"""Find the header among a table's first rows, below any title."""

from collections.abc import Sequence
from typing import NamedTuple

from boot.tables.words import fold, is_number


class Header(NamedTuple):
    row: int
    # How many of its cells are expected column names.
    known: int


def find_header(rows: Sequence[Sequence[str]], expected: frozenset[str]) -> Header:
    """The row with most expected names; without any, the first full row that holds no number."""
    filled = [[cell for cell in map(fold, row) if cell] for row in rows]
    widest = max(map(len, filled), default=0)

    def merit(row: int) -> tuple[int, bool, bool, int]:
        cells = filled[row]
        known = len(expected.intersection(cells))
        wordy = not any(map(is_number, cells))
        # pandas leaves the index column unnamed.
        full = len(cells) >= max(widest - 1, min(widest, 2))
        # One name beside a number is a detail of the export ("seed, 42") or a row of data.
        return (known if wordy or known > 1 else 0, full and wordy, full, -row)

    if not widest:
        return Header(0, 0)
    best = max(range(len(rows)), key=merit)
    return Header(best, merit(best)[0])
