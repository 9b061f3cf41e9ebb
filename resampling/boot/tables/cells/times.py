"""Dates and timestamps are put in order of time, in their usual spellings."""

import re
from contextlib import suppress
from itertools import islice, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import Codes, Integers, renumber
from boot.tables.cells.numbers import CellError, is_blank, is_text
from boot.tables.cells.words import PADDING, quoted

# How a date begins. Versions and codes such as 1.2.20 or 1234-05 do not match.
_DATE = re.compile(
    r"(1[6-9]|2\d)\d\d[-/.年]\d\d?(\b|月)|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|"
    r"\d\d[-.]\d\d[-.]\d\d|\d\d?[- ][A-Za-z]{3,9}[- ]\d\d|[A-Za-z]{3,9} (\d\d?,? )?\d{4}"
)
_CELLS_TRIED = 200
_LEAST_SHARE = 0.75
_ISO_TYPES = [pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]
_CLOCKS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_UNAMBIGUOUS_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y-%m", "%Y/%m"),
    *("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%b %Y"),
)
_FIELD_ORDERS = {"day-first": ("%d", "%m"), "month-first": ("%m", "%d")}
# `%Y` also accepts the 20 of 01/02/20, as a year of antiquity.
_EARLIEST = np.datetime64("1000-01-01", "s").astype(np.int64)


class DateOrderError(CellError):
    """The dates can be read with the day or the month first, and their order depends on which."""


def holds_times(cells: pa.ChunkedArray) -> bool:
    """Whether a few cells are dates or timestamps, apart from empty ones and the odd stray word."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return True
    if not is_text(cells):
        return False
    texts = filter(None, (str(cell.as_py() or "").strip(PADDING) for cell in cells))
    # The first cells alone rule out most columns.
    if not any(map(_DATE.match, first := list(islice(texts, 3)))):
        return False
    every = [*first, *islice(texts, _CELLS_TRIED)]
    dates = list(filter(_DATE.match, every))
    if len(dates) < _LEAST_SHARE * len(every):
        return False
    try:
        time_ranks(pa.chunked_array([dates]), None)
    except CellError as error:
        return isinstance(error, DateOrderError)
    return True


def time_ranks(cells: pa.ChunkedArray, date_order: str | None) -> Codes:
    """The rank of each cell's time, from 0 without gaps. An empty cell gets -1."""
    ranks, filled = np.full(len(cells), -1, np.int32), np.flatnonzero(~is_blank(cells))
    try:
        if len(filled):
            ranks[filled] = _ranks(cells.take(filled), date_order)
    except CellError as error:
        error.row = int(filled[error.row])
        raise
    return ranks


def _ranks(cells: pa.ChunkedArray, date_order: str | None) -> Codes:
    if pa.types.is_temporal(cells.type):
        integer = pa.int32() if cells.type.bit_width == 32 else pa.int64()
        return renumber(cells.cast(integer).to_numpy())[0]
    texts = pc.utf8_trim(cells.cast(pa.large_string()), PADDING)
    if texts[0].as_py().endswith(" UTC"):
        texts = pc.replace_substring(texts, " UTC", "Z")
    for kind in _ISO_TYPES:
        with suppress(pa.ArrowInvalid):
            # A cast that fails takes twenty times as long, so the first cell is tried alone.
            texts[:1].cast(kind)
            return _ranks(texts.cast(kind), None)
    readings: list[Codes] = []
    faults = []
    orders = [date_order] if date_order else list(_FIELD_ORDERS)
    for order in orders:
        try:
            if readings:
                # A sample rules out the second order in most columns, at little cost.
                _seconds(texts.take(np.arange(0, len(texts), len(texts) // 500 + 1)), order)
            readings.append(renumber(_seconds(texts, order))[0])
        except CellError as fault:
            faults.append(fault)
    if not readings:
        raise max(faults, key=lambda fault: fault.row)
    if not np.array_equal(readings[0], readings[-1]):
        row = int((readings[0] != readings[-1]).argmax())
        raise DateOrderError(row, f"{quoted(texts[row])} may begin with the day or the month.")
    return readings[0]


def _seconds(texts: pa.ChunkedArray, order: str) -> Integers:
    """Parse with the format of the first cell, and then in the same way the cells that are left."""
    first, second = _FIELD_ORDERS[order]
    dates = [mark.join([first, second, year]) for year in ("%y", "%Y") for mark in "/.-"]
    formats = [date + clock for date, clock in product([*dates, *_UNAMBIGUOUS_DATES], _CLOCKS)]
    seconds = np.empty(len(texts), np.int64)
    rows = np.arange(len(texts))
    while len(rows):
        fitting = next((form for form in formats if _parse(texts[:1], form)[0] >= _EARLIEST), None)
        if fitting is None:
            cause = f"{quoted(texts[0])} is not a date or time in a usual spelling."
            raise CellError(int(rows[0]), cause)
        seconds[rows] = parsed = _parse(texts, fitting)
        is_left = parsed < _EARLIEST
        rows, texts = rows[is_left], texts.filter(is_left)
    return seconds


def _parse(texts: pa.ChunkedArray, form: str) -> Integers:
    """Seconds since 1970. A cell that does not fit the format lies before `_EARLIEST`."""
    parsed = pc.strptime(texts, form, "s", error_is_null=True).cast(pa.int64())
    return np.asarray(parsed.fill_null(_EARLIEST - 1).to_numpy())
