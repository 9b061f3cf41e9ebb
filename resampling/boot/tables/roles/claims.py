"""Give columns their roles: first by the options, then by the default names."""

from collections.abc import Sequence
from dataclasses import dataclass

from boot.tables.cells.words import fold, listed, quoted
from boot.tables.needs import needs_of
from boot.tables.roles.advice import missing_roles_error, refuse_label_file_among_scores
from boot.tables.roles.headers import Headers
from boot.tables.roles.kinds import kind_of
from boot.tables.roles.label_file import POSITION
from boot.tables.roles.scores import (
    ScoreColumns,
    absent_score,
    leftover_scores,
    named_scores,
    usual_scores,
)
from boot_config import columns
from boot_config.errors import InputError
from boot_config.options import split_at
from boot_config.tables import OptionsNeeded, TableSettings


@dataclass(frozen=True)
class Claims:
    """The roles that the headers settle. Paths and a file of labels may add to them."""

    run: list[str]
    item: list[str]
    label: str | None
    weight: str | None
    model: str | None
    macro: str | None
    # The groups that have default names, and those of --by.
    usual_groups: list[str]
    by: list[str]
    repeats: list[str]
    scores: ScoreColumns


def claim_columns(known: Headers, settings: TableSettings) -> Claims:
    needs = needs_of(settings)

    def claim(option: str, name: str | None) -> str | None:
        return known.claim(option, name) if name else None

    _refuse_idle_label(settings)
    reads_label = needs.target != "none" and not settings.label_file
    label = claim("--label", settings.label) if reads_label else None
    weight = claim("--weight", settings.weight)
    model = claim("--model-column", settings.model_column)
    by = [known.claim("--by", name) for name in settings.by]
    repeats = [known.claim("--repeats-over", name) for name in settings.repeats_over]
    run, item = _ids(known, "--run", settings.run), _ids(known, "--item", settings.item)
    if macro := needs.macro and known.named("--macro", needs.macro):
        known.taken.setdefault(macro, "--macro")
    scores = named_scores(known, settings)

    run = run or _usual(known, "--run", columns.RUN)
    item = item or ([] if settings.no_item else _usual(known, "--item", columns.ITEM))
    if reads_label and not label:
        label = next(iter(_usual(known, "--label", columns.LABEL)), None)
    if not (weight or settings.no_weight):
        weight = next(iter(_usual(known, "--weight", [columns.WEIGHT])), None)
    scores.names = list(dict.fromkeys(usual_scores(known, settings, scores.names) + scores.names))
    repeats = _usual(known, "--repeats-over", columns.REPEATS_OVER) + repeats
    usual_groups = [name for name in map(known.find, columns.GROUPS) if name]
    usual_groups = [name for name in usual_groups if name in by or name not in known.taken]
    known.taken.update(dict.fromkeys(usual_groups, "--by"))

    # For each option that is needed and was not given, what the table has or lacks.
    missing: dict[str, str] = {}
    if reads_label and not label and needs.target != "any":
        missing["--label"] = (
            f"no label column ({', '.join(columns.LABEL)}): name the column of the true "
            f"{'value' if needs.target == 'real' else 'class'} with --label, or its file with "
            "--labels."
        )
    for name in () if weight or settings.no_weight else known.free([columns.DOUBTFUL_WEIGHT]):
        missing["--weight"] = (
            f"a column {quoted(known.claim('--weight', name))}. If it says how much each row "
            f"counts, add --weight {name}; if it is something else, add --no-weight."
        )
    if not (scores.names or missing):
        scores.names = leftover_scores(known, 2 if needs.compares and not model else 1, needs)
    if not scores.names:
        may_be_models = model or len(known.sources) > 1 or known.of_kind("model")
        if needs.scores and not (missing or may_be_models):
            raise absent_score(known, needs.scores[0], settings)
        names = ", ".join((*columns.SCORES, columns.LONE_SCORE))
        missing["--score"] = f"no score column ({names}): name the scores with --score."
    if missing:
        raise missing_roles_error(known, missing, settings)
    refuse_label_file_among_scores(known, label, scores.names[0])
    return Claims(run, item, label, weight, model, macro or None, usual_groups, by, repeats, scores)


def _usual(known: Headers, option: str, names: Sequence[str]) -> list[str]:
    if len(found := known.usual(names)) < 2:
        return [known.claim(option, name) for name in found]
    together = ",".join(found)
    raise OptionsNeeded(
        f"{known.table} has the columns {listed(found)}, and each could be the {option[2:]}. "
        f"Choose one, as in {option} {found[0]}"
        + ("." if option == "--label" else f", or {option} {together} if both make it up."),
        {"run": together} if "fold" in map(kind_of, found) else {},
    )


def _refuse_idle_label(settings: TableSettings) -> None:
    if needs_of(settings).target == "none" and (settings.label or settings.label_file):
        option = "--label" if settings.label else "--labels"
        raise InputError(
            f"{option} is given, but a metric such as mean reads no label: it would average the "
            f"score itself. For the share of right predictions, use --metric accuracy; otherwise "
            f"drop {option}."
        )


def _ids(known: Headers, option: str, names: str | None) -> list[str]:
    """The columns of --run or --item. Where there are several, each may be a group as well."""
    if not names or known.find(names):
        return [known.claim(option, names)] if names else []
    found = [
        POSITION
        if option == "--item" and fold(name) == columns.ROW and not known.find(name)
        else known.named(option, name)
        for name in dict.fromkeys(split_at(",", names))
    ]
    known.taken = dict.fromkeys(found, option) | known.taken
    return found
