"""This module computes ROC curves, with pointwise confidence bands from the deciding method."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from boot.analysis.estimands import estimands_of
from boot.analysis.options import Options, options_for
from boot.analysis.resampling import cost_of, resample
from boot.analysis.rows import rule_of
from boot.analysis.run import as_drawn
from boot.arrays import Flags, Floats
from boot.design.sample import Sample
from boot.design.study import Group, Study
from boot.design.subsets import Subset, groups_of, tables_of
from boot.intervals.rule import NoIntervalError
from boot.metrics.inputs import positive_scores
from boot.parallel.workers import SERIAL, Progress, Workers
from boot.results.summary import Summary
from boot_config.analysis import CiSettings
from boot_config.errors import InputError
from boot_config.verdicts import VerdictSettings

# False-positive rates at which a band is computed: closer together where a curve is steep.
BAND_RATES = (*(round((step / 25) ** 2, 4) for step in range(1, 25)), 0.99)
# A curve with more corners is thinned to about this many, which no print can tell apart.
_MOST_CORNERS = 4000
_SCORE = "score"


@dataclass(frozen=True, eq=False)
class Curve:
    """One score's curve from (0, 0) to (1, 1); it is empty where the data have one class."""

    score: str
    fpr: Floats
    tpr: Floats
    # The interval of `tpr@F` at each F of `BAND_RATES`; NaN where there is none.
    low: Floats
    high: Floats

    def band(self) -> tuple[Floats, Floats, Floats]:
        """Return false-positive rates from 0 to 1, and the band's two edges at those rates.

        A ROC curve never falls and ends at (1, 1). So a lower bound holds at all higher rates too,
        and an upper bound at all lower ones. That also removes the spikes near the ends, where a
        bound rests on a few negatives.
        """
        low = np.fmax.accumulate(self.low)
        high = np.fmin.accumulate(self.high[::-1])[::-1]
        low, high = np.clip([low, high], 0, 1)
        return np.r_[0, BAND_RATES, 1], np.r_[0, low, 1], np.r_[high[0], high, 1]


@dataclass(frozen=True, eq=False)
class Panel:
    """Curves that belong together: a group's scores for `ci`, and one pair of them for `diff`."""

    group: tuple[str, ...]
    curves: Sequence[Curve]


def roc_panels(
    study: Study, summary: Summary, workers: Workers = SERIAL, progress: Progress | None = None
) -> list[Panel]:
    """Return the curves behind a summary, with the same rows, weights and averaging."""
    deciding = [rows[0] for rows in summary.comparisons]
    pairs = list(dict.fromkeys((row.score, row.against) for row in deciding if row.against))
    selections: Sequence[tuple[str, ...]] = pairs or [
        tuple(dict.fromkeys(row.score for row in deciding))
    ]
    is_paired = bool(pairs) and not summary.settings.unpaired
    layout = [
        (tuple(group.key.values()), dict(zip(scores, tables, strict=True)))
        for group in groups_of(study)
        for scores, tables in zip(
            selections, _tables(group, study.roles.scores, selections, is_paired), strict=True
        )
    ]
    # Each curve is a group of its own with one score, so that one analysis gives all the bands.
    distinct = list(dict.fromkeys(table for _, by_score in layout for table in by_score.values()))
    roles = replace(study.roles, scores=(_SCORE,), macro=None)
    settings = _band_settings(summary.settings)
    options = options_for(Study(roles, distinct, {}), settings)
    seconds = sum(cost_of(table, 1, options).seconds for table in distinct)
    bands = workers.reporting(progress, seconds).map_jobs(
        partial(_band, options), distinct, lambda table: cost_of(table, 1, options)
    )
    curves = {
        table: (*roc_curve(table, _SCORE, settings.average), *band)
        for table, band in zip(distinct, bands, strict=True)
    }
    return [
        Panel(key, [Curve(score, *curves[table]) for score, table in by_score.items()])
        for key, by_score in layout
    ]


def _band(options: Options, table: Group, workers: Workers) -> Floats:
    """Return the bounds of `tpr@F` at each of the rates, as `[low or high, rate]`."""
    estimands, (method,) = estimands_of(as_drawn(table, options), options), options.methods
    results = resample(estimands.selections, options, workers)
    bounds = np.full((2, len(estimands.reported)), np.nan)
    for number, estimand in enumerate(estimands.reported):
        with suppress(NoIntervalError):
            rule = rule_of(results.estimate(estimand, method), method, results.observed(estimand))
            bounds[:, number] = rule.bounds(options.settings.alpha)
    return bounds


def _tables(
    group: Group, names: Sequence[str], selections: Sequence[tuple[str, ...]], is_paired: bool
) -> Iterator[list[Group]]:
    """Yield a group for each score of each selection. The same rows give the same object."""
    if group.label is None or group.predicted:
        raise InputError(
            "A ROC curve needs scores for two classes, one of them positive. Ask for --metric auc "
            "on such scores, or do without the curve."
        )
    tables = {name: subset.group for name, subset in tables_of(group, names).items()}
    columns = {name: positive_scores(Sample(table), name) for name, table in tables.items()}
    alone = {
        name: replace(tables[name], scores={_SCORE: columns[name]}, unused_columns=None)
        for name in names
    }
    for scores in selections:
        selected = [alone[name] for name in scores]
        if is_paired and tables[scores[0]] is tables[scores[1]]:
            # A pair is compared on the rows that have both scores, so its curves are of those.
            missing = np.isnan(columns[scores[0]]) | np.isnan(columns[scores[1]])
            if missing.any():
                kept = [np.where(missing, np.nan, columns[name]) for name in scores]
                selected = [replace(selected[0], scores={_SCORE: values}) for values in kept]
        yield selected


def roc_curve(group: Group, score: str, average: str | None) -> tuple[Floats, Floats]:
    """Return the false-positive and true-positive rates of the curve's corners.

    The area under them is the AUC. With ``average="runs"`` the curve is the mean height of each
    run's own curve, without the runs that have one class. Over tasks it is the mean of theirs.
    """
    tasks = Subset.whole(group).by_task()
    by_task = [list(_curves(task.group, score, average)) for task in tasks]
    if not all(by_task):
        return np.empty(0), np.empty(0)
    rates = np.unique(np.concatenate([fpr for curves in by_task for fpr, _ in curves]))
    if len(rates) > _MOST_CORNERS:
        rates = rates[np.linspace(0, len(rates) - 1, _MOST_CORNERS).astype(int)]
    heights = [
        sum((_heights(*curve, rates) for curve in curves), np.zeros(2)) / len(curves)
        for curves in by_task
    ]
    return np.repeat(rates, 2), np.mean(heights, axis=0).ravel()


def _curves(group: Group, score: str, average: str | None) -> Iterator[tuple[Floats, Floats]]:
    if group.label is None:
        raise ValueError("a ROC curve needs labels")
    values = group.scores[score]
    weight = np.ones(group.rows) if group.weight is None else group.weight
    rows = np.flatnonzero(~np.isnan(values))
    parts = np.split(rows, np.flatnonzero(np.diff(group.run[rows])) + 1 if average == "runs" else 1)
    return filter(None, (_corners(values[part], group.label[part], weight[part]) for part in parts))


def _corners(values: Floats, label: Flags, weight: Floats) -> tuple[Floats, Floats] | None:
    order = np.argsort(values)[::-1]
    values, label, weight = values[order], label[order], weight[order]
    if not (weight[label].any() and weight[~label].any()):
        return None
    last_of_ties = np.append(values[1:] != values[:-1], True)
    false, true = (np.append(0, np.cumsum(weight * kind)[last_of_ties]) for kind in (~label, label))
    return false / false[-1], true / true[-1]


def _heights(fpr: Floats, tpr: Floats, rates: Floats) -> Floats:
    """Return the curve's lowest and highest point at each rate, as an array [rate, 2]."""
    first, last = np.searchsorted(fpr, rates), np.searchsorted(fpr, rates, side="right") - 1
    on_corner = (first <= last)[:, None]
    between = np.interp(rates, fpr, tpr)[:, None]
    return np.where(on_corner, np.column_stack([tpr[first], tpr[last]]), between)


def _band_settings(settings: CiSettings) -> CiSettings:
    kept = CiSettings.model_fields.keys() - VerdictSettings.model_fields.keys()
    shared = {name: value for name, value in settings if name in kept}
    changed = {
        "metric": tuple(f"tpr@{rate}" for rate in BAND_RATES),
        "method": settings.method[:1],
        "unpaired": (),
    }
    return CiSettings().model_copy(update=shared | changed)
