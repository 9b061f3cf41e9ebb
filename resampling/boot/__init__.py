"""Bootstrap intervals for AUC and its differences that respect runs and items."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from boot_config.errors import InputError

if TYPE_CHECKING:
    from boot.analysis.inspection import inspect
    from boot.api import ci, diff, plot, rank, table
    from boot.bagging.api import bagging_demo
    from boot.metrics.adapters.function import of_sums
    from boot.power_analysis.api import power
    from boot.simulation.api import coverage, example

__all__ = [
    "InputError",
    "bagging_demo",
    "ci",
    "coverage",
    "diff",
    "example",
    "inspect",
    "of_sums",
    "plot",
    "power",
    "rank",
    "table",
]

# Loaded on first use, so that one command does not pay for another's libraries.
_HOMES = {
    "ci": "boot.api",
    "diff": "boot.api",
    "plot": "boot.api",
    "rank": "boot.api",
    "table": "boot.api",
    "inspect": "boot.analysis.inspection",
    "of_sums": "boot.metrics.adapters.function",
    "example": "boot.simulation.api",
    "coverage": "boot.simulation.api",
    "power": "boot.power_analysis.api",
    "bagging_demo": "boot.bagging.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'boot' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
