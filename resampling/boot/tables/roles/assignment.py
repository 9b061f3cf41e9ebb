"""Decide which column, or which part of a path, plays which role, before the rows are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from boot.design.study import Roles
from boot.tables.cells.words import fold, listed, quoted
from boot.tables.files.names import FILE_NAME, FILE_PATH, name_lone_runs, name_runs
from boot.tables.formats.source import Source
from boot.tables.needs import needs_of
from boot.tables.roles.claims import Claims, claim_columns
from boot.tables.roles.headers import Headers
from boot.tables.roles.implied import named_columns
from boot.tables.roles.kinds import kind_of
from boot.tables.roles.label_file import LabelFile, match_label_file
from boot.tables.roles.scores import (
    ScoreColumns,
    absent_score,
    default_model,
    numeric_listing,
    predicted_scores,
)
from boot.tables.roles.suspects import suspect_columns
from boot_config import columns
from boot_config.errors import InputError
from boot_config.tables import OptionsNeeded, TableSettings


@dataclass(frozen=True)
class Assignment:
    """The roles and conditions, with columns spelled as in the tables."""

    # In the long layout, `roles.scores` is still the one column that holds the values.
    roles: Roles
    # `roles.groups`, and the column of --macro if --by names it too.
    shown_groups: tuple[str, ...]
    scores: ScoreColumns
    where: Mapping[str, Sequence[str]]
    control: Mapping[str, Sequence[str]]
    # The run and the item -> the columns that make it up.
    id_columns: Mapping[str, Sequence[str]]
    label_file: LabelFile | None
    unused: tuple[str, ...]
    # Unused columns whose cells may show that rows are no independent sample.
    suspects: tuple[str, ...]
    # Where models were not asked for: the roles if no two of them meet on the columns `meet_on`.
    without_models: Roles | None = None
    meet_on: tuple[str, ...] = ()


def expected_names(settings: TableSettings) -> frozenset[str]:
    """Folded names by which to know a header."""
    scores = () if settings.model_column else needs_of(settings).scores
    return frozenset(
        map(fold, (*columns.KNOWN, *named_columns(settings), *settings.where, *scores))
    )


def assign_roles(
    sources: Sequence[Source], paths: Sequence[Path], labels: Source | None, settings: TableSettings
) -> Assignment:
    """`paths` are those that the user gave, and `labels` is the file of --labels."""
    known, needs = Headers(sources), needs_of(settings)
    claims = claim_columns(known, settings)
    run, item, label, model = claims.run, claims.item, claims.label, claims.model
    scores, repeats = claims.scores, claims.repeats
    names_columns = any(name in scores.spelling for name in needs.scores) and not model
    if not model and len(scores.names) == 1 and not names_columns:
        model = default_model(known, paths, needs.compares)
    _check_score_count(known, scores.names, model, names_columns, settings)
    shown_groups = _groups(known, claims, settings)
    groups = tuple(name for name in shown_groups if name != claims.macro)
    where, control = _conditions(known, groups, settings)
    meet_on = (*groups, *run, *item, *repeats) if model == FILE_PATH and run else groups
    if not run and len(sources) > 1 and name_runs(sources, model, groups):
        run = [FILE_NAME]
    elif model:
        name_lone_runs(sources, model, run)
    own_item = item
    label_file = None
    if labels:
        others = [*run, *repeats, *groups]
        label_file, item = match_label_file(labels, known, item, others, settings)
        label, own_item = label_file.name, item
    if model and not item and not settings.no_item and len(ids := known.of_kind("id")) == 1:
        item = ids  # Models are joined on their items, so an id is welcome whatever its name.
    scores.predicted = predicted_scores(known, scores, needs) if label else ()
    unused = [name for name in known.unused if name not in (*where, *own_item)]
    roles = Roles(
        tuple(scores.names),
        ",".join(run) or None,
        ",".join(item) or None,
        label,
        None,
        claims.weight,
        groups,
        tuple(dict.fromkeys(repeats)),
        model,
        _fold(known, run, [*repeats, *unused]),
        macro=claims.macro,
    )
    assignment = Assignment(
        roles,
        shown_groups,
        scores,
        where,
        control,
        {",".join(names): names for names in (run, item) if names},
        label_file,
        tuple(unused),
        suspect_columns(known, unused, bool(own_item), settings),
    )
    if model and not (settings.model_column or needs.compares or model in known.in_paths):
        plain = replace(roles, model_column=None, item=",".join(own_item) or None)
        return replace(assignment, without_models=plain, meet_on=meet_on)
    return assignment


def _check_score_count(
    known: Headers,
    scores: Sequence[str],
    model: str | None,
    names_columns: bool,
    settings: TableSettings,
) -> None:
    needs = needs_of(settings)
    if model and len(scores) > 1:
        raise InputError(
            f"--model-column takes its values from one column, but there are {listed(scores)}. "
            f"Choose one, as in --score {scores[0]}."
        )
    if model or names_columns or not needs.compares:
        return
    if needs.scores:
        raise absent_score(known, needs.scores[0], settings)
    if len(scores) < 2:
        texts = [name for name in known.unused if not kind_of(name) and known.numbers(name) is None]
        likely = known.of_kind("model")[:1] or texts
        raise OptionsNeeded(
            f"{known.table} has one score, {quoted(scores[0])}, and nothing to compare it with. "
            f"{numeric_listing(known)} Name several with --score, a column of models with "
            "--model-column, or a file or folder for each model. If files such as "
            "run1.csv and run2.csv are the models, add --name-pattern '{model}'.",
            {"model_column": likely[0]} if len(likely) == 1 and len(known.sources) == 1 else {},
        )
    if needs.pair and len(scores) > 2:
        raise InputError(
            f"There are {len(scores):,} scores: {listed(scores)}. Say what to compare with "
            "--pair A:B, --baseline A or --all-pairs."
        )


def _groups(known: Headers, claims: Claims, settings: TableSettings) -> tuple[str, ...]:
    # These keys of a path keep their role where the command does not need it.
    idle = {*(columns.ITEM if settings.no_item else ())}
    idle |= {columns.LABEL[0]} if needs_of(settings).target == "none" else set()
    from_paths = [name for name in known.free(known.in_paths) if fold(name) not in idle]
    return tuple(dict.fromkeys((*claims.usual_groups, *from_paths, *claims.by)))


def _conditions(
    known: Headers, groups: Sequence[str], settings: TableSettings
) -> tuple[dict[str, Sequence[str]], dict[str, Sequence[str]]]:
    """Those of --where, which keeps the control rows too, and those of --control."""
    control = {known.named("--control", name): kept for name, kept in settings.control.items()}
    for column in control:
        if column not in groups:
            raise InputError(
                f"--control {column}=... needs groups by that column. Add --by {column}."
            )
    where: dict[str, Sequence[str]] = {}
    for name, kept in settings.where.items():
        column = known.named("--where", name)
        where[column] = (*where.get(column, ()), *kept, *control.get(column, ()))
    return where, control


def _fold(known: Headers, run: Sequence[str], others: Sequence[str]) -> str | None:
    """What is named as folds. The survey drops it if it has one value."""
    files = (source.constants.get(FILE_NAME, "") for source in known.sources)
    if all("fold" in name.casefold() for name in files):
        return FILE_NAME
    named = (name for name in (*run, *others) if kind_of(name) == "fold")
    return next((name for name in named if known.is_everywhere(name)), None)
