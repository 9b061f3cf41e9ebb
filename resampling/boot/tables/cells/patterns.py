"""A pattern such as '{model}_seed{run}' splits the names of files, columns or cells into fields."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from boot.tables.cells.numbers import as_flags
from boot.tables.cells.words import quoted, tidy
from boot_config.errors import InputError

_FIELD_OR_WILDCARD = re.compile(r"(\{[^{}]+\}|\*)")


class NamePattern:
    """Each field in braces, and each `*`, takes as little text as it can.

    Arrow matches in linear time, which `re` would not do for a pattern with many fields.
    """

    def __init__(self, option: str, text: str) -> None:
        self.option, self.text = option, text
        # Plain text at the even places, and fields or wildcards at the odd ones.
        self._pieces = _FIELD_OR_WILDCARD.split(text)
        self.fields = [tidy(piece[1:-1]) for piece in self._pieces[1::2] if piece != "*"]
        has_stray_brace = re.search("[{}]", "".join(self._pieces[::2]))
        if not self.fields or len(set(self.fields)) < len(self.fields) or has_stray_brace:
            raise InputError(
                f"{option} {quoted(text)}: name each new column once, in braces, as in "
                "'{model}_seed{run}'."
            )

    @property
    def rules(self) -> str:
        """What a user has to know to mend the pattern."""
        return "* stands for any text" + ("; a field holds no /" if "/" in self.text else "")

    def split(self, names: pa.Array) -> pa.StructArray:
        """The fields of each name, or null where it does not fit. Refuses an ambiguous name."""
        sparing = pc.extract_regex(names, self._as_regex(lazy="?"))
        if "*" in self._pieces or len(self.fields) == 1:
            return sparing
        greedy = pc.extract_regex(names, self._as_regex(lazy=""))
        for one, other in zip(sparing.flatten(), greedy.flatten(), strict=True):
            if (differs := as_flags(pc.not_equal(one, other))).any():
                place = int(differs.argmax())
                first, second = (tuple(way[place].as_py().values()) for way in (sparing, greedy))
                raise InputError(
                    f"{self.option} {quoted(self.text)} fits {quoted(names[place].as_py())} in two "
                    f"ways: as {first} and as {second}. Spell out more of the name, or begin "
                    "the pattern with * to take the first way."
                )
        return sparing

    def _as_regex(self, lazy: str) -> str:
        # In a path, a field is one folder's name or a part of it.
        character = "[^/]" if "/" in self.text else "."
        parts = []
        for place, piece in enumerate(self._pieces):
            if place % 2 == 0:
                # Each character is written as its code point, so that none has a special meaning.
                parts.append("".join(rf"\x{{{ord(letter):x}}}" for letter in piece))
            elif piece == "*":
                parts.append(f".*{lazy}")
            else:
                parts.append(f"(?P<field{place}>{character}+{lazy})")
        return f"(?s)^{''.join(parts)}$"


def pattern_around(part: str, field: str, names: pa.Array) -> str | None:
    """A pattern that gives this part of some name as the field, by the separators around it."""
    examples = names.filter(pc.match_substring(names, part))[:1].to_pylist()
    if not examples:
        return None
    before, _, after = examples[0].partition(part)
    separators = before[-1:] + after[:1]
    if any(character.isalnum() or character in "{}" for character in separators):
        return None
    start = f"*{before[-1]}" * before.count(before[-1]) if before else ""
    end = f"{after[0]}*" if after else ""
    return f"{start}{{{field}}}{end}"
