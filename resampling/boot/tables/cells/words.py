"""Names are compared here as people mean them, and quoted for messages."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from boot_config.columns import SAVED_INDEX
from boot_config.errors import InputError, suggestion

# White space, and the invisible characters that exports leave around a value.
PADDING = " \t\n\r\v\f\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
_LONGEST_QUOTE = 60


def tidy(name: str) -> str:
    """The name without padding, and with its accents composed."""
    return unicodedata.normalize("NFC", name.strip(PADDING))


@lru_cache(maxsize=4096)
def caseless(name: str) -> str:
    """What is left of a name when case, character width and padding do not count."""
    return unicodedata.normalize("NFKC", name.strip(PADDING)).casefold()


class ColumnNames:
    """Finds the columns of a table by name, whatever their case."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._positions.setdefault(caseless(name), []).append(position)

    def position(self, name: str, table: str = "The table") -> int | None:
        """Where a column is. Of `d` and `D`, the exact spelling wins."""
        found = self._positions.get(caseless(name), [])
        if not found and name == "Unnamed: 0":
            # This is what pandas calls it.
            found = self._positions.get(SAVED_INDEX, [])
        if len(found) < 2:
            return found[0] if found else None
        exact = [position for position in found if self.names[position] == tidy(name)]
        if len(exact) != 1:
            raise InputError(
                f"{table} has {len(found)} columns named {quoted(name)}. Rename all but one, "
                f"or say which you mean in an option, as in {quoted(f'{name}#1')}."
            )
        return exact[0]

    def named_by(self, option: str, name: str, table: str) -> str:
        """The column that an option names, as the table spells it."""
        position = self.position(name, table)
        if position is None:
            raise InputError(
                f"{option}: {table} has no column {quoted(name)}.{suggestion(name, self.names)} "
                f"The columns are {listed(filter(None, self.names), 30)}."
            )
        return self.names[position]


def fits_wildcards(name: str, wanted: str) -> bool:
    """Whether an option names this column. Only * and ? are wildcards."""
    return fnmatchcase(caseless(name), caseless(wanted).replace("[", "[[]"))


def quoted(value: object) -> str:
    """A user's value for a message: in quotes, with control characters escaped, and cut if long."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(
    values: Iterable[object], most: int = 12, spell: Callable[[object], str] = quoted
) -> str:
    """The first values with commas between them, and a count of the rest."""
    every = list(values)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(spell, every[:most])) + rest


def listed_files(paths: Sequence[object]) -> str:
    return listed(paths, 3, str)


def merged_notes(notes: Iterable[tuple[str, str]]) -> list[str]:
    """Turn pairs of a note and its subject into each note once, followed by its subjects."""
    subjects: dict[str, dict[str, None]] = {}
    for note, subject in notes:
        subjects.setdefault(note, {})[subject] = None
    return [f"{note}: {listed_files(list(names))}." for note, names in subjects.items()]


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def natural_key(name: str) -> tuple[object, ...]:
    """A key that sorts as people expect: 0.05, 0.1, 10, 25, 100, all, r2, r10."""
    try:
        if (number := float(name)) == number:
            return (0, number, name)
    except ValueError:
        pass
    from natsort import natsort_key

    return (1, natsort_key(name.casefold()), name)
