"""This module turns numbers and names into text that is safe to show."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

# Plain columns do as well as a DataFrame.
Frame: TypeAlias = "pd.DataFrame | Mapping[str, Sequence[Any]]"

# What a terminal obeys (control characters), what reorders or breaks a line (bidirectional
# controls, separators), and the stand-ins for bytes of a file name that are not text.
UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def harmless(text: str) -> str:
    r"""Spell out control characters, as in ``\x1b``; all else stays as it is."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def columns_of(frame: Frame) -> list[tuple[str, list[Any]]]:
    """Return each column's header and cells, with None for every kind of missing value."""
    if isinstance(frame, Mapping):
        return [
            (header, [None if cell != cell else cell for cell in cells])
            for header, cells in frame.items()
        ]
    return [
        (str(header), cells.astype(object).where(cells.notna(), None).tolist())
        for header, cells in frame.items()
    ]


def is_numeric(cells: Iterable[Any]) -> bool:
    present = [cell for cell in cells if cell is not None]
    return bool(present) and all(
        isinstance(cell, int | float) and not isinstance(cell, bool) for cell in present
    )


def number_text(value: float, digits: int, apart_from: Sequence[float] = ()) -> str:
    """Round to `digits` decimals, or more if the value would look like 0, ±1 or `apart_from`."""
    if not math.isfinite(value):
        return str(value)
    if value == 0:
        return f"{0:.{min(digits, 6)}f}"
    if not 1e-6 <= abs(value) < 1e9:
        return f"{value:.2e}" if abs(value) < 1 else f"{value:.{digits + 2}e}"
    landmarks = (0, 1, -1, *apart_from)
    text = f"{value:.{digits}f}"
    # Past 12 decimals a difference is the rounding error of a sum.
    while float(text) in landmarks and abs(float(text) - value) > 1e-12:
        digits += 1
        text = f"{value:.{digits}f}"
    return text


def p_text(p: float, alpha: float) -> str:
    """Round to three decimals, or more where `p` would be mistaken for `alpha`."""
    if math.isnan(p):
        return ""
    return "<0.001" if p < 0.001 else number_text(p, 3, (alpha,))


def decimals_to_show(size: float) -> int:
    """Return the decimal place of the first digit of a positive number: 2 for 0.05."""
    return -math.floor(math.log10(size))


def cell_text(cell: Any, digits: int) -> str:
    if cell is None:
        return ""
    return number_text(cell, digits) if isinstance(cell, float) else str(cell)


def joined_with_and(names: Sequence[str]) -> str:
    """Join names, as in ``a, b and c``."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: int, noun: str) -> str:
    """Count a noun, as in ``1 run`` and ``2,000 resamples``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def items_text(items: int | None, noun: str, *, per_run: bool) -> str:
    text = counted(items or 0, noun)
    return f"{text} a run" if per_run else text
