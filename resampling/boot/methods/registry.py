"""This module finds the methods that --method can name, and those that it does name."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from boot import methods
from boot.methods.base import Method
from boot.metrics.base import Metric
from boot_config import defaults
from boot_config.analysis import CiSettings
from boot_config.errors import InputError, suggestion
from boot_config.options import flag


@cache
def known_methods() -> dict[str, Method]:
    """Return each method by its name, with the default and the study's four first."""
    found = dict.fromkeys(defaults.RESAMPLING_METHODS)
    for module in pkgutil.iter_modules(methods.__path__, f"{methods.__name__}."):
        if method := getattr(import_module(module.name), "METHOD", None):
            found[method.name] = method
    return {name: method for name, method in found.items() if method}


def methods_of(settings: CiSettings, metrics: Sequence[Metric]) -> list[Method]:
    """Return the methods that the settings ask for. Raise `InputError` if an option fits none."""
    known = known_methods()
    for name in settings.method:
        if name not in known:
            names = [*known, "all"]
            raise InputError(
                f"--method {name}: choose from {', '.join(names)}.{suggestion(name, names)}"
            )
    chosen = [known[name] for name in settings.method]
    for option in dict.fromkeys(option for method in known.values() for option in method.options):
        # An interval rule that only a check used would seem to have decided the verdict.
        heeding = chosen[:1] if option == "interval" else chosen
        if getattr(settings, option) and not any(option in method.options for method in heeding):
            takers = [f"--method {name}" for name in known if option in known[name].options]
            raise InputError(
                f"{flag(option)} does not apply to {', '.join(m.name for m in heeding)}. "
                f"Use {' or '.join(takers)}."
            )
    return [method.configure(method, settings, metrics) for method in chosen]
