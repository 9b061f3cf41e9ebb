"""This module checks the options that depend on metrics and methods, before any table is read.

`boot_config` checks all the others, but it does not know the metrics or the methods.
"""

from collections.abc import Sequence

from boot.methods.registry import methods_of
from boot.metrics.base import Metric
from boot.metrics.registry import known_metrics, metrics_of
from boot_config.analysis import CiSettings
from boot_config.coverage import CoverageSettings
from boot_config.errors import InputError
from boot_config.options import Settings
from boot_config.power import PowerSettings
from boot_config.sampling import StatisticSettings


def check_options(settings: Settings) -> None:
    """Raise `InputError` if these settings, of any command, don't fit their metrics or methods."""
    if not isinstance(settings, StatisticSettings):
        return
    metrics = metrics_of(settings)
    _check_statistic(settings, metrics)
    if isinstance(settings, CiSettings):
        methods_of(settings, metrics)
    if isinstance(settings, CoverageSettings):
        for analysis in (settings.deciding_analysis(()), *settings.analyses(())):
            methods_of(analysis, metrics)
    # The tables may yet imply another metric than the default.
    if isinstance(settings, PowerSettings) and "metric" in settings.model_fields_set:
        check_distance(settings, metrics)


def check_direction(settings: CiSettings, metrics: Sequence[Metric]) -> None:
    for metric in metrics:
        if settings.needs_direction and not (settings.better or metric.better):
            raise InputError(
                f"{settings.needs_direction} needs to know which way is good, and {metric.name} "
                "could be a gain or a loss. Add --better higher or --better lower."
            )


def check_distance(settings: PowerSettings, metrics: Sequence[Metric]) -> None:
    for metric in metrics:
        low, high = metric.limits
        if settings.distance and settings.distance >= high - low:
            raise InputError(
                f"--{'detect' if settings.detect else 'margin'} {settings.distance:g}: "
                f"{metric.name} lies between {low:g} and {high:g}. Give a fraction, such as 0.02."
            )


def _check_statistic(settings: StatisticSettings, metrics: Sequence[Metric]) -> None:
    by_target = {metric.target: metric.name for metric in metrics}
    of_classes = by_target.get("binary") or by_target.get("class") or by_target.get("ordered")
    if of_classes and "real" in by_target:
        raise InputError(
            f"--metric {by_target['real']} reads the label as a number, and {of_classes} as a "
            "class. Ask for them in two calls."
        )
    names = ", ".join(metric.name for metric in metrics)
    if settings.threshold is not None and all(metric.threshold is None for metric in metrics):
        raise InputError(
            f"--threshold has no effect on {names}. Leave it out, or add a metric of decisions, "
            "such as --metric accuracy."
        )
    if settings.range and "metric" in settings.model_fields_set and "mean" not in names.split(", "):
        raise InputError(
            f"--range is for --metric mean, and has no effect on {names}. Leave it out."
        )
    for metric in metrics:
        if settings.multilabel and not metric.takes_multilabel:
            fitting = ", ".join(other.name for other in known_metrics() if other.takes_multilabel)
            raise InputError(
                f"--metric {metric.name} has no form for --multilabel. Choose from {fitting}, or "
                "name one label with --label and its score with --score."
            )
        if settings.flip and metric.reads != "scores":
            raise InputError(
                f"--flip is for metrics that rank scores, and {metric.name} does not. "
                "If a lower value of the metric is good, say --better lower."
            )
