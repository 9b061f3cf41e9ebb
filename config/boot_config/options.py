"""This module says how an option is declared and checked.

A field of a `Settings` class is at once a command-line option, a Python keyword and a plan key.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from numbers import Number
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from boot_config.errors import InputError, suggestion

Value = TypeVar("Value")

# An option in a message, and the word after it.
_MENTION = re.compile(
    r"(?<![^\s(])--([a-z][a-z-]*)(?: (?!--)('[^']*'|[^\s(]\S*?)(?=[.,;:?)]*(?:\s|$)))?"
)
# Words that go on with the sentence, where others are the option's value: small ones, and verbs.
_PROSE = re.compile(
    "(?:an?|and|are|as|at|both|by|can|can't|cannot|contradict|for|found|from|if|in|instead|is|it|"
    "may|must|of|on|or|so|than|that|the|to|too|took|was|when|which|with|without|would|"
    "(?!runs |items |rows |replicates |methods )[a-z]+[^su]s(?! --)) "
)
# The bytes of a path need not be text.
_PATH_TITLES = ("FILE", "PATH", "DIR")
_TEXTS_IN = json.JSONEncoder(ensure_ascii=False, skipkeys=True, default=lambda _: None)


def flag(name: str) -> str:
    """Spell a field's name as its command-line option."""
    return "--" + name.replace("_", "-")


def choices_of(field: FieldInfo) -> list[str]:
    """Return the values that an option allows, if they are a closed list."""
    kinds = (field.annotation, *get_args(field.annotation))
    return [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]


def respell(text: str, spell: Callable[[str, str | None], str | None]) -> str:
    """Spell the options in a message as keywords or plan keys, instead of as flags.

    `spell` gets a field's name and the value that follows the flag, if one seems to. It returns
    what is to stand for both, or None to leave them.
    """

    def replacement(match: re.Match[str]) -> str:
        name, word = match[1].replace("-", "_"), match[2]
        is_prose = bool(word and _PROSE.match(text, match.start(2)))
        spelled = spell(name, None if is_prose else word)
        if spelled is None:
            return match[0]
        return f"{spelled} {word}" if is_prose else spelled

    return _MENTION.sub(replacement, text)


def needs_no_quotes(value: str) -> bool:
    """Say whether an option's value is a plain number, in Python and in TOML alike."""
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", value))


def split_at(separator: str, text: str) -> list[str]:
    """Split at each `separator` that has no backslash before it, and drop those backslashes."""
    parts = re.split(rf"(?<!\\){separator}", text)
    return [part.replace(f"\\{separator}", separator).strip() for part in parts]


def as_list(value: object) -> list[Any]:
    """Take one value or several."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _split_commas(value: object) -> tuple[Any, ...]:
    entries = [
        part
        for entry in as_list(value)
        for part in (split_at(",", entry) if isinstance(entry, str) else [entry])
    ]
    if "" in [entry for entry in entries if isinstance(entry, str)]:
        raise ValueError("an entry is empty; separate names with single commas")
    return tuple(entries)


def _refuse_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


def _number_as_text(value: object) -> object:
    return str(value) if isinstance(value, Number) else value


def _refuse_stray_bytes(name: str, value: object) -> None:
    """Python reads each byte of an argument that is not valid text as a lone surrogate."""
    if re.search(r"[\ud800-\udfff]", _TEXTS_IN.encode(value)):
        raise InputError(
            f"{flag(name)}: the value {value!a} is not valid Unicode. Type it again, in a "
            "terminal or script that is set to UTF-8."
        )


def checked(is_allowed: Callable[[Any], object], remedy: str) -> AfterValidator:
    """Allow None, and the values that pass the test."""

    def check(value: Any) -> Any:
        if value is not None and not is_allowed(value):
            raise ValueError(remedy)
        return value

    return AfterValidator(check)


def between(low: int, high: int) -> AfterValidator:
    return checked(lambda n: low <= n <= high, f"give a whole number from {low:,} to {high:,}")


def fraction(example: float) -> AfterValidator:
    return checked(lambda x: 0 < x < 1, f"give a fraction between 0 and 1, such as {example}")


# Marks a `Sequence` field whose option repeats or takes commas.
COMMA_LIST = BeforeValidator(_split_commas)
WITHOUT_REPEATS = AfterValidator(lambda entries: tuple(dict.fromkeys(entries)))

Text = Annotated[str, BeforeValidator(_number_as_text)]
Whole = Annotated[int, BeforeValidator(_refuse_truth_value)]
Real = Annotated[float, BeforeValidator(_refuse_truth_value)]
POSITIVE = checked(lambda x: x > 0, "give a number above 0, such as 0.02")


def derived(compute: Callable[[Any], Value]) -> "cached_property[Value]":
    """A property of `Settings` that is computed once.

    pydantic would take a `cached_property` into a changed copy, and list it among the options.
    """

    def get(settings: Any) -> Any:
        known = getattr(settings, "_derived", None)
        if known is None:
            object.__setattr__(settings, "_derived", known := {})
        if compute not in known:
            known[compute] = compute(settings)
        return known[compute]

    return cast("cached_property[Value]", property(get))


class Settings(BaseModel):
    """Frozen, checked options. A bad one raises `InputError`.

    In a `Field`, `description` is the help text and `title` names the value (COL, FILE).
    """

    __slots__ = ("_derived",)
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **options: Any) -> None:
        fields = type(self).model_fields
        for name, value in options.items():
            if name in fields and fields[name].title not in _PATH_TITLES:
                _refuse_stray_bytes(name, value)
        try:
            super().__init__(**options)
        except ValidationError as error:
            raise InputError(self._explain(error.errors()[0], options)) from None

    @classmethod
    def _explain(cls, fault: Mapping[str, Any], options: Mapping[str, Any]) -> str:
        cause = fault["msg"].removeprefix("Value error, ").replace("Input should be", "give")
        if not fault["loc"]:
            return str(cause)
        name = str(fault["loc"][0])
        if fault["type"] == "extra_forbidden":
            return f"Unknown option {name!r}.{suggestion(name, cls.model_fields)}"
        given = ",".join(str(entry) for entry in as_list(options.get(name)))
        return f"{flag(name)} {given}: {cause}{'' if cause[-1] in '.?' else '.'}"
