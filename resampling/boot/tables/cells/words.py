"""Compare names as people mean them, and quote them in messages."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from boot_config.errors import InputError, suggestion

# White space, and the invisible characters that exports leave around a value.
PADDING = " \t\n\r\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
LISTED_COLUMNS = 30
_LONGEST_QUOTE = 60
_LONGEST_LIST = 12
_LISTED_FILES = 3


def tidy(name: str) -> str:
    """Without padding, and with accents composed."""
    return unicodedata.normalize("NFC", name.strip(PADDING))


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """What is left of a name when case, width and padding do not count."""
    return unicodedata.normalize("NFKC", name.strip(PADDING)).casefold()


@lru_cache(maxsize=1024)
def _positions(names: tuple[str, ...]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(fold(name), []).append(position)
    return positions


def position_of(name: str, columns: tuple[str, ...], table: str = "The table") -> int | None:
    """Where a column is, whatever its case. Of `d` and `D`, the exact spelling wins."""
    found = _positions(columns).get(fold(name))
    if found and len(found) > 1:
        exact = [position for position in found if columns[position] == tidy(name)]
        if len(exact) != 1:
            raise InputError(
                f"{table} has {len(found)} columns named {quoted(name)}. Rename all but one."
            )
        return exact[0]
    return found[0] if found else None


def named_column(option: str, name: str, columns: tuple[str, ...], table: str) -> str:
    """The column that an option names, as the table spells it."""
    if (position := position_of(name, columns, table)) is None:
        raise InputError(
            f"{option}: {table} has no column {quoted(name)}.{suggestion(name, columns)} "
            f"The columns are {listed(filter(None, columns), LISTED_COLUMNS)}."
        )
    return columns[position]


def quoted(value: object) -> str:
    """A user's value for a message: in quotes, control characters escaped, cut if long."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(
    values: Iterable[object], most: int = _LONGEST_LIST, spell: Callable[[object], str] = quoted
) -> str:
    every = list(values)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(spell, every[:most])) + rest


def listed_files(paths: Sequence[object]) -> str:
    return listed(paths, _LISTED_FILES, str)


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def natural_key(name: str) -> tuple[object, ...]:
    """Sort as people expect: 0.05, 0.1, 10, 25, 100, all, r2, r10."""
    try:
        if (number := float(name)) == number:
            return (0, number, name)
    except ValueError:
        pass
    from natsort import natsort_key

    return (1, natsort_key(name.casefold()), name)
