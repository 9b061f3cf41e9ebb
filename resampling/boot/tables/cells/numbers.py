"""Scores and weights become 64-bit floats, whatever type a file stores them in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import Flags, Floats
from boot.tables.cells.words import PADDING, quoted

# From here on, neighbouring integers share one float64.
_EXACT_INTEGERS = 2**53
_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)$"
MISSING = r"(?i)^(|[+-]?nan|na|n/a|<na>|null|none|#n/a|#(div/0|value|num|ref|null)!|#name\?)$"
_LIST = r"(?i)^\s*[\[(]\s*[-+.\d]([-+.,\d\se]|nan|inf)*[\])]?\s*$"
_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
# Missing cells may come before the first list.
_CELLS_SEARCHED_FOR_LISTS = 1000


class CellError(Exception):
    """A cell cannot be read. The caller knows which file and line its row is."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def is_text(cells: pa.Array | pa.ChunkedArray) -> bool:
    return bool(cells.type == pa.string() or cells.type == pa.large_string())


def as_flags(cells: pa.Array | pa.ChunkedArray) -> Flags:
    """Arrow's booleans as NumPy's. A null is false."""
    known = cells.fill_null(False) if cells.null_count else cells
    return np.asarray(known.to_numpy(zero_copy_only=False), bool)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> Flags:
    """Which texts hold the regular expression."""
    return as_flags(pc.match_substring_regex(texts, pattern))


def is_blank(cells: pa.ChunkedArray) -> Flags:
    """Which cells hold nothing."""
    if is_text(cells):
        return ~as_flags(pc.binary_length(pc.utf8_ltrim(cells, PADDING)).cast(pa.bool_()))
    if not (cells.null_count or pa.types.is_floating(cells.type)):
        return np.zeros(len(cells), bool)
    return as_flags(cells.is_null(nan_is_null=True))


def holds_lists(cells: pa.ChunkedArray) -> bool:
    """Whether the cells are lists, or the text of lists of numbers, such as ``[0.2, 0.8]``."""
    if is_text(cells) and len(cells):
        first = cells[:_CELLS_SEARCHED_FOR_LISTS].drop_null()
        return bool(2 * matches(first, _LIST).sum() > (~matches(first, MISSING)).sum())
    return isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def numbers_of(cells: pa.ChunkedArray, decimal_comma: bool = False) -> Floats:
    """An array [row], or [row, place] for lists of several numbers. NaN marks a missing cell.

    `decimal_comma` says that the file is known to use decimal commas.
    """
    if not holds_lists(cells):
        return _plain_numbers(cells, decimal_comma)
    is_filled = ~is_blank(cells)
    if is_text(cells):
        is_filled &= ~matches(cells, MISSING)
    rows = np.flatnonzero(is_filled)
    lists = cells if len(rows) == len(cells) else cells.take(rows)
    if is_text(lists):
        lists = pc.split_pattern_regex(pc.utf8_trim(lists, PADDING + "[]()"), r"[,\s]+")
    lengths = pc.list_value_length(lists).to_numpy()
    width = int(lengths[0]) if len(rows) else 1
    if (is_uneven := (lengths != width) | (lengths == 0)).any():
        odd = int(is_uneven.argmax())
        first = f", and the first has {width:,}" if odd else ""
        cause = (
            f"the list has {lengths[odd]:,} entries{first}. Give one for each class, or make a row "
            "of each entry with --explode."
        )
        raise CellError(int(rows[odd]), cause)
    values = np.full((len(cells), width), np.nan)
    try:
        values[rows] = _plain_numbers(pc.list_flatten(lists), False).reshape(-1, width)
    except CellError as error:
        raise CellError(int(rows[error.row // width]), str(error)) from None
    return values if width > 1 else values[:, 0]


def may_be_rounded(values: Floats) -> bool:
    """Whether some finite value is so large that it may be an integer that was rounded."""
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if largest < _EXACT_INTEGERS:
        return False
    return bool((np.abs(values[np.isfinite(values)]) >= _EXACT_INTEGERS).any())


def refuse_false_ties(pieces: list[pa.ChunkedArray], values: Floats) -> None:
    """Refuse different integers that became the same float. `values` are all of the `pieces`."""
    if all(pa.types.is_floating(piece.type) for piece in pieces) or not may_be_rounded(values):
        return
    rows = np.flatnonzero(np.abs(values) >= _EXACT_INTEGERS)
    rows = rows[np.argsort(values[rows], kind="stable")]
    chunks = [chunk for piece in pieces for chunk in piece.cast(pa.large_string()).chunks]
    texts = pc.utf8_trim(pa.chunked_array(chunks).take(rows), PADDING + "+")
    is_whole = matches(texts, r"^-?\d+$")
    is_tied = is_whole[1:] & is_whole[:-1] & (values[rows[1:]] == values[rows[:-1]])
    is_tied &= as_flags(pc.not_equal(texts[1:], texts[:-1]))
    if is_tied.any():
        first = int(is_tied.argmax())
        raise CellError(
            int(rows[first + 1]),
            f"{texts[first + 1]} is too large to tell from {texts[first]} as a 64-bit float, so "
            "they would tie. Subtract a constant from the column, or store ranks.",
        )


def _plain_numbers(cells: pa.ChunkedArray, decimal_comma: bool) -> Floats:
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return np.asarray(cells.to_numpy(), np.float64)
    if pa.types.is_boolean(cells.type) or pa.types.is_null(cells.type):
        return _plain_numbers(cells.cast(pa.float64()), False)
    texts = cells.cast(pa.large_string())
    if not decimal_comma:
        try:
            return _plain_numbers(texts.cast(pa.float64()), False)
        except pa.ArrowInvalid:
            pass
    return _typed_numbers(pc.utf8_trim(texts, PADDING), decimal_comma)


def _typed_numbers(cells: pa.ChunkedArray, decimal_comma: bool) -> Floats:
    """Read numbers as people type them: with decimal commas, wide digits or a typographic minus."""
    texts = cells
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # Unicode's own normalisation would also turn 10² into 102.
        for wide, plain in zip("０１２３４５６７８９．－−", "0123456789.--", strict=True):  # noqa: RUF001
            texts = pc.replace_substring(texts, wide, plain)
    has_comma = matches(texts, ",")
    if not decimal_comma:
        _refuse_thousands(texts, has_comma)
    if decimal_comma or has_comma.any():
        _refuse_thousands(texts, matches(texts, r"\."))
        texts = pc.replace_substring(texts, ",", ".")
    for pattern, plain in ((MISSING, "nan"), ("(?i)^true$", "1"), ("(?i)^false$", "0")):
        texts = pc.replace_substring_regex(texts, pattern, plain, max_replacements=1)
    try:
        return _plain_numbers(texts.cast(pa.float64()), False)
    except pa.ArrowInvalid:
        row = int((matches(texts, _NUMBER) | as_flags(texts.is_null())).argmin())
        raise CellError(
            row,
            f"{quoted(cells[row].as_py())} is not a number. "
            "Write a plain number, such as -0.25, or remove the row. --where leaves out rows, and "
            "--extract takes the number out of a longer text.",
        ) from None


def _refuse_thousands(texts: pa.ChunkedArray, has_mark: Flags) -> None:
    """A mark is a decimal one only if some cell shows that it does not separate thousands."""
    if has_mark.any() and matches(texts.filter(has_mark), _THOUSANDS).all():
        row = int(has_mark.argmax())
        raise CellError(
            row,
            f"{quoted(texts[row].as_py())} may hold a decimal mark or a thousands separator. "
            "Save the numbers with a decimal point and no separators.",
        )
