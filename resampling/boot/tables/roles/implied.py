"""The options that a format implies, as an evaluation log implies its item and its metric."""

from collections.abc import Sequence
from typing import Any

from boot.tables.cells.words import fold
from boot.tables.formats.source import Source
from boot.tables.needs import needs_of
from boot.tables.roles.remedies import takes_a_metric, with_options
from boot_config.errors import InputError
from boot_config.options import as_list, split_at
from boot_config.tables import TableSettings

_ADDED_TO = ("by", "repeats_over")


def with_implied(
    settings: TableSettings, sources: Sequence[Source]
) -> tuple[TableSettings, str | None]:
    """The settings, filled in where the user left them open, and the metric if it was implied."""
    implied = sources[0].implied
    if other := next((source for source in sources if source.implied != implied), None):
        raise InputError(
            f"{sources[0].name} and {other.name} are different kinds of file, which do not make "
            "one study. Name only the files of one kind."
        )
    if not implied:
        return settings, None
    named = {fold(name) for name in named_columns(settings)}
    update: dict[str, Any] = {}
    for option, value in implied.items():
        free = [name for name in as_list(value) if fold(name) not in named]
        if option == "metric":
            update |= {option: value} if takes_a_metric(settings) else {}
        elif option in _ADDED_TO:
            update[option] = (*free, *getattr(settings, option))
        elif free and not (getattr(settings, option) or (option == "item" and settings.no_item)):
            update[option] = value if isinstance(value, str) else free
    added = {name: update.pop(name) for name in _ADDED_TO if name in update}
    return with_options(settings, update).model_copy(update=added), update.get("metric")


def named_columns(settings: TableSettings) -> list[str]:
    """The columns to which options give a role."""
    ids = [name for names in (settings.run, settings.item) for name in split_at(",", names or "")]
    single = (settings.run, settings.item, settings.label, settings.weight, settings.model_column)
    lists = (*settings.score, *settings.by, *settings.repeats_over, needs_of(settings).macro)
    return [name for name in (*ids, *single, *lists) if name]
