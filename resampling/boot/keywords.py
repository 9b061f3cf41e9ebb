"""This module gives a Python function the options of a settings class as its keywords.

Editors and type checkers read the same keywords from `boot/__init__.pyi`.
"""

import inspect
import re
import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from boot.checks import check_options
from boot_config.errors import InputError
from boot_config.options import Settings, choices_of, needs_no_quotes, respell

Result = TypeVar("Result")

_HEADING = re.compile(r"^(?=(?!Parameters)\w+\n-{3,}$)|\Z", re.MULTILINE)


def keywords_of(
    settings: type[Settings],
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Turn ``function(data, settings, *, keep)`` into ``function(data, *, option=..., keep)``."""
    return lambda function: _spread(function, settings)


def _spread(function: Callable[..., Any], settings: type[Settings]) -> Any:
    original, fields = inspect.signature(function), settings.model_fields
    declared = {name: value for name, value in original.parameters.items() if name != "settings"}
    declared_signature = inspect.Signature(list(declared.values()))

    def public(*arguments: Any, **options: Any) -> Any:
        named = {name: options.pop(name) for name in declared if name in options}
        given = declared_signature.bind(*arguments, **named).arguments
        try:
            checked = settings(**options)
            check_options(checked)
            return function(**given, settings=checked)
        except InputError as error:
            error.args = (respell(str(error), partial(_as_keyword, settings)),)
            raise

    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
        for name, field in fields.items()
    ]
    public.__name__ = public.__qualname__ = function.__name__
    public.__module__ = function.__module__
    public.__doc__ = _with_parameters(inspect.getdoc(function) or "", settings)
    vars(public).update(
        __signature__=original.replace(parameters=[*declared.values(), *keywords]),
        settings=settings,
    )
    return public


def _as_keyword(settings: type[Settings], name: str, value: str | None) -> str:
    field = settings.model_fields.get(name)
    if field and field.annotation is bool:
        return f"{name}=True {value}" if value else f"{name}=True"
    if value is None or value.startswith("'") or needs_no_quotes(value):
        return f"{name}={value or ''}"
    return f"{name}={value!r}"


def _with_parameters(docstring: str, settings: type[Settings]) -> str:
    """Add each option to the parameters of a docstring in NumPy's form."""
    lines = [] if "Parameters\n---" in docstring else ["", "Parameters", "----------"]
    for name, field in settings.model_fields.items():
        described = respell(field.description or "", partial(_as_keyword, settings))
        value = ", ".join(map(repr, choices_of(field))) or field.title
        lines.append(f"{name} : {value}" if value else name)
        lines += textwrap.wrap(described, 96, initial_indent="    ", subsequent_indent="    ")
    before, *after = _HEADING.split(docstring, maxsplit=1)
    return "\n".join([before.rstrip(), *lines, "", *after]).rstrip()
