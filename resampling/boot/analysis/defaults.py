"""Fill in the options that follow the design. One choice holds for the whole analysis."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from boot.design.overlap import has_changing_labels, shared_share
from boot.design.sides import tables_of
from boot.design.study import Group, Study
from boot_config import columns, defaults
from boot_config.analysis import CiSettings
from boot_config.metrics import MetricSettings, MetricSpec
from boot_config.sampling import SamplingSettings

AnySettings = TypeVar("AnySettings", bound=SamplingSettings)

# Runs of these names differ in how the data were split, if they differ in their items at all.
_SEED_LIKE = re.compile(
    r"seed|split|repeat|resampl|fold|random_state|(?<![a-z])(rep|cv)(?![a-z])", re.I
)
# Random splits test at most half of the data, and a few failed items make no split.
_MOST_SHARED_BY_SPLITS = 2 / 3


def with_defaults(study: Study, settings: AnySettings) -> AnySettings:
    """The settings with the metric, --average and --cross-validation that the study implies."""
    if study.implied:
        settings = settings.model_copy(update=study.implied)
    may_be_folds = not (settings.no_cross_validation or "runs" in settings.fixed)
    chosen = {
        "average": settings.average or _average(study, settings),
        "cross_validation": settings.cross_validation or (may_be_folds and _shows_folds(study)),
    }
    return settings.model_copy(update=chosen)


def analysis_settings(study: Study, settings: CiSettings) -> CiSettings:
    """As `with_defaults`, and with what follows from the methods."""
    chosen: dict[str, Any] = {}
    if settings.method[0] in defaults.STUDY_METHODS:
        chosen["average"] = settings.average or "pooled"
    if "crossed-t" not in settings.method:
        chosen["no_cross_validation"] = True
    if "method" not in settings.model_fields_set and (
        settings.fixed or settings.macro or "rows" in settings.unpaired
    ):
        # The usual check has no form for these designs.
        chosen["method"] = settings.method[:1]
    settings = with_defaults(study, settings.model_copy(update=chosen))
    settings.refuse_unknown_direction()
    return settings


def _average(study: Study, settings: MetricSettings) -> str:
    """Pooling compares one run's rows with another's, which nobody with a fixed test set means."""
    if any(name.casefold() in columns.REPEATS_OVER for name in study.roles.repeats_over):
        return "pooled"
    average, metrics = "pooled", settings.metrics
    compares_rows = any(each.reads in ("scores", "anything") for each in metrics)
    for table in _tables(study):
        if 1 < table.runs < table.rows:
            if has_changing_labels(table) or any(_lacks_a_value(table, each) for each in metrics):
                return "pooled"
            if (
                not compares_rows
                and table.weight is not None
                and np.ptp(np.bincount(table.run, table.weight))
            ):
                # Equal shares for the runs would overrule the weights, and gain nothing.
                return "pooled"
            average = "runs"
    return average


def _lacks_a_value(table: Group, metric: MetricSpec) -> bool:
    """Whether some run has no value of its own, as in leave-one-out."""
    truth = table.label if table.target is None else table.target
    run = (
        table.run
        if table.task is None
        else table.run * np.int64(len(table.task_names)) + table.task
    )
    if table.task is not None:
        run = np.unique(run, return_inverse=True)[1]
    runs = int(run.max()) + 1
    if table.weight is not None:
        run, truth = run[table.weight > 0], None if truth is None else truth[table.weight > 0]
    if truth is None or not metric.reads_label:
        return not np.bincount(run, minlength=runs).all()
    one_of_each = np.zeros(runs, truth.dtype)
    one_of_each[run] = truth
    return not np.bincount(run[truth != one_of_each[run]], minlength=runs).all()


def _shows_folds(study: Study) -> bool:
    roles = study.roles
    if roles.fold and (not roles.item or roles.fold not in (roles.run or "").split(",")):
        return True
    return bool(roles.item and roles.run) and any(
        table.runs > 1
        and (roles.fold or _SEED_LIKE.search(f"{roles.run} {table.run_names[0]}"))
        and shared_share(table) < _MOST_SHARED_BY_SPLITS
        for table in _tables(study)
    )


def _tables(study: Study) -> Iterator[Group]:
    """Each group or, where its models have rows of their own, each of their tables."""
    for group in study.groups:
        if group.model is None:
            yield group
        else:
            yield from dict.fromkeys(
                each.group for each in tables_of(group, study.roles.scores).values()
            )
