"""This module settles the options that follow from the design, once for the whole analysis."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from boot.checks import check_direction
from boot.design.overlap import has_changing_labels, item_overlap, shares_items
from boot.design.sample import effective_size
from boot.design.study import Group, Study
from boot.design.subsets import Subset, groups_of, tables_of
from boot.methods.base import Method
from boot.methods.registry import methods_of
from boot.metrics.base import Metric
from boot.metrics.registry import metrics_of
from boot_config import columns, defaults
from boot_config.analysis import CiSettings, Comparison
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.sampling import SamplingSettings
from boot_config.verdicts import Direction

AnySettings = TypeVar("AnySettings", bound=SamplingSettings)

# Runs of these names differ in how the data were split, if they differ in their items at all.
_SEED_LIKE = re.compile(
    r"seed|split|repeat|resampl|fold|random_state|(?<![a-z])(rep|cv)(?![a-z])", re.I
)
# Random splits test at most half of the data, and a few failed items make no split.
_MOST_SHARED_BY_SPLITS = 2 / 3
# Items count about equally where their effective number (Kish) is above the first share of their
# number, as it is with a few missing scores. Below the second share, they clearly do not.
_BALANCED, _SKEWED = 0.98, 0.9
# More values than this usually come from several rounds of cross-validation.
_MOST_FOLDS_OF_ONE_ROUND = 10


@dataclass(frozen=True, eq=False)
class Options:
    """All that the analysis of a group depends on, beside the group's rows."""

    # With the choices that follow from the design filled in.
    settings: CiSettings
    metrics: Sequence[Metric]
    methods: Sequence[Method]
    scores: Sequence[str]
    # Each is one score's name, or a pair's two.
    comparisons: Sequence[Comparison]
    # One group's share of 1 − level, for what must hold together over all groups.
    joint_alpha: float
    keep_replicates: bool = False

    def direction(self, metric: Metric) -> Direction | None:
        """Say which way is good, if that is known."""
        return self.settings.better or metric.better


def options_for(study: Study, settings: CiSettings, *, keep_replicates: bool = False) -> Options:
    """Raise `InputError` for options that don't fit the study."""
    settings = analysis_settings(study, settings)
    metrics, scores = metrics_of(settings), study.roles.scores
    check_direction(settings, metrics)
    groups = 1
    if settings.simultaneous or settings.ranks_scores:
        groups = max(sum(1 for _ in groups_of(study)), 1)
    # A client of a cluster can't travel with the work.
    portable = settings.model_copy(update={"cluster": None})
    return Options(
        portable,
        metrics,
        methods_of(portable, metrics),
        scores,
        settings.comparisons(scores, study.spelling),
        settings.alpha / groups,
        keep_replicates,
    )


def analysis_settings(study: Study, settings: CiSettings) -> CiSettings:
    """Do as `with_defaults` does, and also settle the methods and what follows from them."""
    chosen: dict[str, Any] = {}
    if settings.method[0] in defaults.STUDY_METHODS:
        chosen["average"] = settings.average or "pooled"
    if "crossed-t" not in settings.method:
        chosen["no_cross_validation"] = True
    if "method" not in settings.model_fields_set and _takes_usual_check(study, settings):
        chosen["method"] = defaults.METHODS_FOR_THE_STUDY
    settings = with_defaults(study, settings.model_copy(update=chosen))
    if settings.cross_validation and not settings.folds:
        return settings.model_copy(update={"folds": _count_folds(study)})
    return settings


def with_defaults(study: Study, settings: AnySettings) -> AnySettings:
    """Return the settings with the metric, --average and --cross-validation of the study."""
    settings = settings.model_copy(update=study.implied)
    may_be_folds = not (settings.no_cross_validation or "runs" in settings.fixed)
    has_folds = bool(settings.cross_validation or settings.folds)
    has_folds = has_folds or (may_be_folds and bool(study.folds or _shows_folds(study)))
    chosen = {
        "average": settings.average or _average(study, metrics_of(settings)),
        "cross_validation": has_folds,
    }
    return settings.model_copy(update=chosen)


def _takes_usual_check(study: Study, settings: CiSettings) -> bool:
    """Say whether the tables are of the study's own kind, in a design that two-level fits."""
    roles = study.roles
    names = {name.casefold() for name in (*roles.groups, *roles.repeats_over, *settings.where)}
    is_unfit = settings.fixed or settings.macro or "rows" in settings.unpaired
    return not (is_unfit or settings.ranks_scores or names.isdisjoint(defaults.STUDY_COLUMNS))


def _average(study: Study, metrics: Sequence[Metric]) -> str:
    """Pooling compares one run's rows with another's, which nobody with a fixed test set means."""
    if any(name.casefold() in columns.REPEATS_OVER for name in study.roles.repeats_over):
        return "pooled"
    if any(metric.is_pooled for metric in metrics):
        return "pooled"
    average = "pooled"
    compares_rows = any(metric.reads in ("scores", "anything") for metric in metrics)
    for table in _tables(study):
        if not 1 < table.runs < table.rows:
            continue
        if has_changing_labels(table) or any(_lacks_a_value(table, metric) for metric in metrics):
            return "pooled"
        weight = None if compares_rows else table.weight
        if weight is not None and np.ptp(np.bincount(table.run, weight)):
            # Equal shares for the runs would overrule the weights, and gain nothing.
            return "pooled"
        if not compares_rows and _averaging_skews_items(table):
            return "pooled"
        average = "runs"
    return average


def _averaging_skews_items(table: Group) -> bool:
    """Say whether the items have equally many rows, but those in small runs would count more."""
    rows_of_run = np.bincount(table.run)
    if not (np.ptp(rows_of_run) and shares_items(table)):
        return False
    is_balanced = effective_size(np.bincount(table.item)) > _BALANCED * table.items
    averaged = effective_size(np.bincount(table.item, 1 / rows_of_run[table.run]))
    return is_balanced and averaged < _SKEWED * table.items


def _lacks_a_value(table: Group, metric: Metric) -> bool:
    """Say whether some run has no value of its own, as in leave-one-out."""
    truth, run = table.label if table.target is None else table.target, table.run
    if table.task is not None:
        run_and_task = run * np.int64(len(table.task_names)) + table.task
        run = np.unique(run_and_task, return_inverse=True)[1].astype(np.int32)
    runs = int(run.max()) + 1
    if table.weight is not None:
        run, truth = run[table.weight > 0], None if truth is None else truth[table.weight > 0]
    if truth is None or truth.ndim > 1 or not metric.reads_label:
        return not np.bincount(run, minlength=runs).all()
    one_from_each_run = np.zeros(runs, truth.dtype)
    one_from_each_run[run] = truth
    return not np.bincount(run[truth != one_from_each_run[run]], minlength=runs).all()


def _shows_folds(study: Study) -> bool:
    roles = study.roles
    if roles.fold and (not roles.item or roles.fold not in (roles.run or "").split(",")):
        return True
    return bool(roles.item and roles.run) and any(
        table.runs > 1
        and (roles.fold or _SEED_LIKE.search(f"{roles.run} {table.run_names[0]}"))
        and item_overlap(table) < _MOST_SHARED_BY_SPLITS
        for table in _tables(study)
    )


def _count_folds(study: Study) -> int | None:
    """Return K, where there is one value per fold. With a row per item it is not needed."""
    tables = [task.group for table in _tables(study) for task in Subset.whole(table).by_task()]
    if any(table.items > 1 and table.rows > table.runs for table in tables):
        return None
    values = max(table.runs for table in tables)
    if study.folds or values <= _MOST_FOLDS_OF_ONE_ROUND:
        return study.folds or max(values, 2)
    answers = [
        Answer({"folds": str(folds)}, f"{values // folds} × {folds}-fold cross-validation")
        for folds in sorted({*range(2, _MOST_FOLDS_OF_ONE_ROUND + 1), values})
        if values % folds == 0
    ]
    answers.append(Answer({"no_cross_validation": True}, "the runs share no training data"))
    text = (
        f"There are {values:,} values of folds, and repeated cross-validation is far less certain "
        "than one round of as many folds. Into how many folds were the data split?"
    )
    raise OpenQuestions(study.name, [Question("folds", text, alternatives=answers)])


def _tables(study: Study) -> Iterator[Group]:
    """Yield each group or, where its models have rows of their own, each of their tables."""
    for group in study.groups:
        if group.model is None:
            yield group
        else:
            tables = tables_of(group, study.roles.scores).values()
            yield from dict.fromkeys(table.group for table in tables)
