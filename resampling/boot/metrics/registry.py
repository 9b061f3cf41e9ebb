"""This module finds the metrics that --metric can name, and those that it does name."""

import math
import pkgutil
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module

from boot.metrics import builtin
from boot.metrics.adapters.function import function_metric
from boot.metrics.base import Metric
from boot_config.errors import InputError, suggestion
from boot_config.metrics import MetricSettings
from boot_config.options import as_list

_ORDER = ("scores", "decisions", "probabilities", "numbers")


@cache
def known_metrics() -> tuple[Metric, ...]:
    """Return the built-in metrics, with those that read the same kind of score together."""
    modules = pkgutil.iter_modules(builtin.__path__, f"{builtin.__name__}.")
    found = [metric for module in modules for metric in import_module(module.name).METRICS]
    return tuple(sorted(found, key=lambda metric: _ORDER.index(metric.reads)))


def metrics_of(settings: MetricSettings) -> tuple[Metric, ...]:
    """Return the metrics that the settings ask for, each once."""
    metrics: dict[object, Metric] = {}
    for given in as_list(settings.metric):
        if isinstance(given, str):
            metric = metric_named(given, settings.threshold)
            metrics.setdefault(metric.name, metric)
        else:
            metrics[id(given)] = given if isinstance(given, Metric) else function_metric(given)
    for name, count in Counter(metric.name for metric in metrics.values()).items():
        if count > 1:
            raise InputError(f"Two metrics are called {name}. Give each function its own name.")
    return tuple(metrics.values())


@lru_cache
def metric_named(text: str, threshold: float | None = None) -> Metric:
    """Return the built-in metric of this name. Raise `InputError` if there is none."""
    name, at, number = text.partition("@")
    families = {
        _letters_of(spelling.partition("@")[0]): metric
        for metric in known_metrics()
        for spelling in (metric.name, *metric.aliases)
    }
    metric = families.get(_letters_of(name))
    if metric is None or (at and metric.at is None):
        names = [metric.name for metric in known_metrics()]
        raise InputError(
            f"--metric {text}: choose from {', '.join(names)}.{suggestion(name, names)} For the "
            "mean of another loss, give its formula, as in --metric mean --compute "
            "'score=abs(log(p/y))'. Python takes any function, such as BLEU."
        )
    if metric.at is not None:
        try:
            metric = metric.at(metric, _number(number))
        except ValueError as error:
            raise InputError(f"--metric {text}: write {metric.name} with {error}.") from None
    return replace(metric, threshold=threshold) if metric.reads == "decisions" else metric


def known_metric(name: str) -> Metric | None:
    """Return the built-in metric that a result calls by this name. A user's own has none."""
    with suppress(InputError):
        if (metric := metric_named(name)).name == name:
            return metric
    return None


def _letters_of(name: str) -> str:
    """Libraries write log-loss, log_loss and logloss."""
    return re.sub("[-_ ]", "", name)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
