"""Give a Python function the options of a settings class as its keywords."""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from boot_config.options import Settings

Options = ParamSpec("Options")
S = TypeVar("S", bound=Settings)
Data = TypeVar("Data")
Result = TypeVar("Result")


def keywords_of(
    settings: Callable[Options, S],
) -> Callable[[Callable[[S], Result]], Callable[Options, Result]]:
    """Turn ``function(settings)`` into ``function(*, option=default, ...)``."""
    return lambda function: _spread(function, settings)


def data_and_keywords_of(
    settings: Callable[Options, S],
) -> Callable[[Callable[[Data, S], Result]], Callable[Concatenate[Data, Options], Result]]:
    """Turn ``function(data, settings)`` into ``function(data, *, option=default, ...)``."""
    return lambda function: _spread(function, settings)


def _spread(function: Callable[..., Any], settings: Any) -> Any:
    original = inspect.signature(function)
    *leading, _ = original.parameters.values()
    leading_signature = inspect.Signature(leading)

    def public(*arguments: Any, **options: Any) -> Any:
        named = {each.name: options.pop(each.name) for each in leading if each.name in options}
        return function(*leading_signature.bind(*arguments, **named).args, settings(**options))

    fields = settings.model_fields
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
        for name, field in fields.items()
    ]
    described = "\n".join(f"    {name}: {field.description}" for name, field in fields.items())
    public.__name__ = public.__qualname__ = function.__name__
    public.__module__ = function.__module__
    public.__doc__ = f"{inspect.getdoc(function)}\n\nKeywords:\n{described}"
    vars(public)["__signature__"] = original.replace(parameters=[*leading, *keywords])
    return public
