"""The spellings of a class are matched here, so that `True` in one file agrees with 1."""

from contextlib import suppress

from boot.tables.cells.words import caseless, is_number, tidy
from boot_config import columns

_KNOWN = dict.fromkeys(columns.POSITIVE_LABELS, "1") | dict.fromkeys(columns.NEGATIVE_LABELS, "0")


def class_of(name: str, case_sensitive: bool = False) -> str:
    """The one spelling that stands for a class."""
    plain = caseless(name).replace("−", "-")
    with suppress(ValueError):
        plain = f"{float(plain.replace(',', '.')) + 0:.17g}"
    if plain in _KNOWN or is_number(plain):
        return _KNOWN.get(plain, plain)
    return tidy(name) if case_sensitive else plain


def is_known_pair(classes: set[str]) -> bool:
    """Whether these are a negative and a positive class in a known spelling, or one of them."""
    return classes <= {"0", "1"} or classes <= {"-1", "1"}
