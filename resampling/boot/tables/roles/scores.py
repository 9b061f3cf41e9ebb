"""Find the scores: columns, a column for each class, or the values of a column of models."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from boot.tables.cells.lists import holds_lists
from boot.tables.cells.words import LISTED_COLUMNS, fold, listed, quoted
from boot.tables.files.names import FILE_PATH, name_models
from boot.tables.needs import needs_of
from boot.tables.roles.headers import Headers
from boot.tables.roles.kinds import kind_of
from boot_config import columns
from boot_config.errors import InputError, suggestion
from boot_config.tables import Needs, TableSettings

_CLASS = "{class}"


@dataclass
class ScoreColumns:
    # The columns, or patterns of columns, that hold the values. Empty if none was found.
    names: list[str] = field(default_factory=list)
    # Each score that the options named -> its spelling in `names`.
    spelling: dict[str, str] = field(default_factory=dict)
    # For each pattern, its columns and the class that each names.
    classes: dict[str, Mapping[str, str]] = field(default_factory=dict)
    # Those of `names` that hold predicted classes.
    predicted: tuple[str, ...] = ()


def named_scores(known: Headers, settings: TableSettings) -> ScoreColumns:
    """Claim the columns of --score, and those that a comparison names unless these are models."""
    needs, scores = needs_of(settings), ScoreColumns()
    are_columns = not settings.model_column and any(
        _CLASS in name or known.find(name) for name in needs.scores
    )
    only_needed = are_columns and not (needs.usual_scores or needs.every_score)
    for name in (*(() if only_needed else settings.score), *(needs.scores if are_columns else ())):
        if known.find(name):
            scores.spelling[name] = known.claim("--score", name)
        elif _CLASS in name:
            scores.spelling[name], scores.classes[name] = name, _class_columns(known, name)
        else:
            raise absent_score(known, name, settings)
    scores.names = list(dict.fromkeys(scores.spelling.values()))
    return scores


def usual_scores(known: Headers, settings: TableSettings, named: Sequence[str]) -> list[str]:
    """The columns with default names, unless the options have named all that is needed."""
    needs = needs_of(settings)
    if settings.score or (named and not (needs.usual_scores or needs.every_score)):
        return []
    choices = [columns.SCORES, (columns.LONE_SCORE,)]
    for names in reversed(choices) if settings.model_column else choices:
        found = [
            name
            for name in map(known.find, names)
            # A folder d=5 is a setting of the experiment.
            if name not in (None, *known.in_paths) and (name in named or name not in known.taken)
        ]
        if found:
            return [known.claim("--score", str(name)) for name in found]
    return []


def leftover_scores(known: Headers, most: int, needs: Needs) -> list[str]:
    """The columns that are left besides ids and the like, if they are so few and all fit."""

    def fits(name: str) -> bool:
        numbers = known.numbers(name)
        if numbers is None:
            return needs.predicted_classes
        # Predicted classes have an AUC too, but nobody means it.
        return needs.predicted_classes or needs.target != "binary" or len(np.unique(numbers)) > 2

    left = [name for name in known.unused if not kind_of(name)]
    is_clear = len(left) <= most and all(map(fits, left))
    return [known.claim("--score", name) for name in left if is_clear]


def predicted_scores(known: Headers, scores: ScoreColumns, needs: Needs) -> tuple[str, ...]:
    plain = [name for name in scores.names if name not in scores.classes]
    if needs.predicted_classes and needs.target != "real":
        return tuple(n for n in plain if n not in known.sample or not holds_lists(known.sample[n]))
    return tuple(name for name in plain if needs.target == "any" and known.numbers(name) is None)


def default_model(known: Headers, paths: Sequence[Path], compares: bool) -> str | None:
    """Where the tables have one score: the column, or the paths, that tell models apart."""
    column = next(iter(known.free([columns.MODEL])), None)
    in_paths = {source.constant(columns.MODEL) for source in known.sources}
    if column and None in in_paths:
        return known.claim("--model-column", column)
    if len(known.sources) > 1 and name_models(known.sources, paths, compares and len(in_paths) < 2):
        known.taken.update({column: "--model-column"} if column else {})
        return FILE_PATH
    # Without a comparison, a folder model=x is a group like that of any other key.
    is_group = not compares and f"{columns.MODEL}=" in fold(known.table)
    return known.claim("--model-column", column) if column and not is_group else None


def absent_score(known: Headers, name: str, settings: TableSettings) -> InputError:
    remedy = (
        "Name the scores with --score."
        if name in settings.score
        else "Name the two to compare with --pair A:B; add --model-column if a column names the "
        "model."
    )
    return InputError(
        f"{known.table} has no score column {quoted(name)}.{suggestion(name, known.names)} "
        f"{numeric_listing(known)} {remedy}"
    )


def numeric_listing(known: Headers) -> str:
    if numeric := [name for name in known.unused if known.numbers(name) is not None]:
        return f"The numeric columns are {listed(numeric, LISTED_COLUMNS)}."
    return f"The columns are {listed(filter(None, known.names), LISTED_COLUMNS)}."


def _class_columns(known: Headers, pattern: str) -> dict[str, str]:
    before, _, after = map(re.escape, pattern.partition(_CLASS))
    found = {
        name: match[1]
        for name in known.unused
        if (match := re.fullmatch(f"(?i){before}(.+){after}", name))
        and known.numbers(name) is not None
        # `patient_id` fits 'p{class}', and `score` fits '{class}'.
        and not (kind_of(name) or fold(name) in columns.KNOWN)
    }
    if len(found) < 2:
        raise InputError(
            f"--score {quoted(pattern)} needs a column of numbers for each class, and "
            f"{known.table} has {listed(found) or 'none'}. {numeric_listing(known)}"
        )
    known.taken.update(dict.fromkeys(found, "--score"))
    return found
