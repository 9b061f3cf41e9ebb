"""Match the scores that options name with the models that the tables have."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from boot.tables.cells.matching import matching
from boot.tables.cells.words import listed, natural_key, position_of, quoted
from boot.tables.needs import needs_of
from boot_config import columns
from boot_config.errors import InputError, suggestion
from boot_config.tables import TableSettings


def choose_models(
    column: str, values: pa.Array, places: Mapping[str, int], settings: TableSettings
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The models to read, and the spelling of those that were named.

    `places` says, for the two of a pair, which of the user's paths has each.
    """
    needs, exact = needs_of(settings), settings.case_sensitive
    if len(values) > columns.MAX_MODELS:
        raise InputError(
            f"--model-column: {quoted(column)} has {len(values):,} different values, and the limit "
            f"is {columns.MAX_MODELS:,} models. Name the column that says which model gave a score."
        )
    models = sorted(map(str, values.to_pylist()), key=natural_key)
    spelling = {}
    for name in needs.scores:
        if not (found := matching(values, [name], exact)):
            raise InputError(
                f"The column {quoted(column)} has no model {quoted(name)}."
                f"{suggestion(name, models)} The models are {listed(models)}. "
                "Name the two to compare with --pair A:B."
            )
        spelling[name] = found[0]
    if needs.compares and len(models) < 2:
        raise InputError(
            f"There is one model, {quoted(models[0])}, and nothing to compare it with. Name the "
            "tables of another, or the column of models with --model-column."
        )
    if not needs.pair:
        every = needs.usual_scores or needs.every_score
        return tuple(models if every else dict.fromkeys(spelling.values())), spelling
    if len(usual := matching(values, columns.SCORES, exact)) == 2:
        return tuple(sorted(usual, key=str.casefold)), spelling
    if len(models) > 2:
        raise InputError(
            f"There are {len(models):,} models: {listed(models)}. Say what to compare with "
            "--pair A:B, --baseline A or --all-pairs."
        )
    return tuple(sorted(models, key=places.__getitem__)), spelling


def flipped_scores(
    names: Sequence[str], scores: Sequence[str], known: tuple[str, ...]
) -> tuple[str, ...]:
    """Those of `scores` that --flip names. It may name any of the `known` columns or models."""
    flipped = set()
    for name in names:
        if (position := position_of(name, known)) is None:
            raise InputError(
                f"--flip: there is no score {quoted(name)}.{suggestion(name, known)} The scores "
                f"are {listed(scores)}."
            )
        flipped.add(known[position])
    return tuple(name for name in scores if name in flipped)
