"""Refuse to pool rows that an unused column shows to be of several models, folds or visits."""

from collections.abc import Mapping, Sequence

import numpy as np

from boot.design.study import Roles
from boot.tables.cells.arrow import is_text, matches
from boot.tables.cells.words import fold, listed, quoted
from boot.tables.grouping.rows import Rows
from boot.tables.grouping.survey import Survey
from boot.tables.needs import needs_of
from boot.tables.roles.kinds import Kind, kind_of
from boot.tables.roles.remedies import options_for
from boot_config import columns
from boot_config.tables import OptionsNeeded, TableSettings

# Fewer values than this that repeat are sites or grades rather than ids.
_FEWEST_IDS = 10
_EVEN_SHARE = 0.8
# Rows with a repeated id that narrow an interval by about as little.
_HARMLESS_SHARE = 0.01
_SPLIT = r"(?i)(^|[^a-z])(train(ing)?|val(id(ation)?)?|dev|test|holdout)([^a-z]|$)"
_HOLDS: Mapping[Kind, str] = {
    "id": "repeats like an id",
    "model": "names models",
    "task": "names tasks or settings",
    "split": "names splits",
    "fold": "names folds",
    "run": "names runs",
    "epoch": "names epochs or attempts",
}


def refuse_merges(rows: Rows, survey: Survey, settings: TableSettings) -> None:
    roles, suspects = survey.roles, survey.assignment.suspects
    suspects = tuple(name for name in suspects if name != roles.item and name in rows.ids)
    unkeyed = not (roles.item or settings.no_item)
    if not (suspects or (unkeyed and roles.run)):
        return
    apart = [*roles.groups, *filter(None, [roles.model_column, roles.macro])]
    pooled = rows.count(apart)
    runs = rows.count([*apart, roles.run]) if roles.run else pooled
    # Several runs of several rows may or may not share their items.
    lacks_item = unkeyed and pooled < runs < len(rows)
    found: dict[str, Kind] = {}
    for name in suspects:
        kind, values = kind_of(name), rows.count([*apart, name])
        if values in (pooled, len(rows)):
            continue
        if kind == "split" and _names_splits(rows, name):
            found[name] = kind
        elif roles.item or runs == len(rows):
            # The keys tell the rows apart, but the runs may be those of several models.
            nested = roles.run and values < runs == rows.count([*apart, roles.run, name])
            if kind == "model" and (nested or settings.keep_repeats):
                found[name] = kind
        elif kind in (None, "id"):
            if _repeats_like_an_id(rows, apart, name, roles):
                found[name] = "id"
        elif unkeyed or kind != "split":
            is_numbered = kind == "split" and not is_text(rows.ids[name].values.type)
            found[name] = "run" if is_numbered else kind
    if lacks_item and not found and not any(kind_of(name) == "id" for name in suspects):
        found = dict.fromkeys(_settings_of_runs(rows, [*apart, str(roles.run)], suspects), "task")
    if found or lacks_item:
        raise _merge_error(rows, found, suspects, roles, unkeyed)
    needs = needs_of(settings)
    if (
        unkeyed
        and roles.model_column
        and needs.compares
        and not needs.unpaired
        and runs < len(rows)
    ):
        _refuse_lost_pairs(rows, apart, suspects, roles)


def _settings_of_runs(rows: Rows, key: Sequence[str], suspects: Sequence[str]) -> list[str]:
    """Columns of a few values that give each row of a run a key of its own, as in a grid search."""
    settings: list[str] = []
    for name in (name for name in suspects if rows.ids[name].count < _FEWEST_IDS):
        if (
            rows.count([*key, *settings, name])
            == rows.count([*key, *settings]) * rows.ids[name].count
        ):
            settings += [name] * (rows.ids[name].count > 1)
    return settings if rows.count([*key, *settings]) == len(rows) else []


def _refuse_lost_pairs(
    rows: Rows, apart: Sequence[str], suspects: Sequence[str], roles: Roles
) -> None:
    """Models would be compared unpaired, although a column has each value once for each."""
    for name in suspects:
        shared = rows.count([*roles.groups, name]) * len(roles.scores)
        if shared == len(rows) == rows.count([*apart, name]):
            is_run = kind_of(name) in ("run", "fold", "split")
            raise OptionsNeeded(
                f"{rows.sources[0].name}: the unused column {quoted(name)} pairs the rows of the "
                "models. Name it as the item or the run, or add --no-item if they only happen to "
                "share its values.",
                options_for({name: "run" if is_run else "id"}, roles),
            )


def _names_splits(rows: Rows, column: str) -> bool:
    values = rows.ids[column].values
    return is_text(values.type) and bool(matches(values, _SPLIT).any())


def _repeats_like_an_id(rows: Rows, apart: Sequence[str], column: str, roles: Roles) -> bool:
    """By its name, by values that all occur equally often, or by each having one label."""
    ids = rows.ids[column]
    codes = rows.numbered([*apart, column])
    filled = ids.codes > 0 if ids.has_empty else slice(None)
    counts = np.bincount(codes[filled])
    repeated = counts[counts > 1]
    if repeated.sum() <= _HARMLESS_SHARE * len(rows):
        return False
    is_fine = ids.count >= repeated.mean()
    if kind_of(column):
        return bool(is_fine or ids.count >= _FEWEST_IDS)
    if not is_fine or min(ids.count, len(repeated)) < _FEWEST_IDS:
        return False
    if np.bincount(repeated).max() >= _EVEN_SHARE * np.count_nonzero(counts):
        return True
    label = rows.ids.get(roles.label or "")
    if label is None or rows.count([*apart, column, str(roles.label)]) > codes.max() + 1:
        return False
    # By chance, rows that share a value have one label if nearly all rows have it.
    shares = np.bincount(label.codes) / len(rows)
    return bool((shares @ shares) ** (repeated - 1).sum() < 1e-6)


def _merge_error(
    rows: Rows, found: Mapping[str, Kind], suspects: Sequence[str], roles: Roles, unkeyed: bool
) -> OptionsNeeded:
    def described(name: str) -> str:
        ids = rows.ids[name]
        some = listed(ids.values[:3].to_pylist()) + ", ..." * (ids.count > 3)
        return f"{quoted(name)} {_HOLDS[found[name]]} ({ids.count:,} values: {some})"

    ids = [name for name in suspects if "id" in (found.get(name), kind_of(name)) and unkeyed]
    ids.sort(key=lambda name: (name not in found, -rows.ids[name].count, kind_of(name) is None))
    options = options_for({**dict.fromkeys(ids, "id"), **found}, roles)
    run = str(options.get("run", roles.run or ""))
    if unkeyed and run in rows.ids and (kind_of(run) == "fold" or run == roles.fold):
        # An item is in one fold, so a column that every fold repeats may only count their rows.
        if not ids:
            options["no_item"] = True
        elif rows.ids[ids[0]].count * rows.ids[run].count == len(rows):
            options = options if kind_of(ids[0]) and fold(ids[0]) != columns.ROW else {}
    text = [f"{rows.sources[0].name}: the rows cannot be pooled as they are."]
    if found:
        text.append(f"The unused column {'; '.join(map(described, found))}.")
    if pooled := [name for name, kind in found.items() if kind in ("model", "task", "split")]:
        text.append(f"To pool all values of {quoted(pooled[0])}, add --repeats-over {pooled[0]}.")
    if unkeyed and (not pooled or len(pooled) < len(found)):
        others = [name for name in rows.sources[0].columns if name and name not in rows.numbers]
        text.append(
            "There is no item column: name the one that says which item a row is with --item"
            + (
                ""
                if ids
                else f" (there are {listed(others)}), or add --item {columns.ROW} if files "
                "have their items in the same order"
            )
            + ". If no two rows share an item, add --no-item."
        )
    return OptionsNeeded(" ".join(text), options)
