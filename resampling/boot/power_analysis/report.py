"""This module analyses a pilot study, and makes the rows that `power` reports."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from boot.analysis.run import analyse
from boot.checks import check_distance
from boot.design.overlap import shares_items
from boot.design.study import Study
from boot.intervals.crossed_t import bounds_of
from boot.intervals.record import Record
from boot.metrics.registry import metrics_of
from boot.parallel.workers import Progress
from boot.power_analysis.projection import DecidingBounds, Pilot, Shape
from boot.power_analysis.sizes import StudySize, plans
from boot.results.summary import Row, Summary, group_headers
from boot_config.errors import InputError
from boot_config.power import GROWTH, PowerSettings

_NOTES: dict[Shape, list[str]] = {
    "shared": [],
    "separate": ["The runs share no items, so items are counted per run, as part of run × item"],
    "items-only": ["One run can't show how runs differ, so all figures hold for this run alone"],
    "runs-only": ["Each run has one value, so only the number of runs can vary"],
}
_DECIDING_BOUNDS: dict[str | None, DecidingBounds] = {
    None: "facing",
    "not-worse": "either",
    "equivalent": "both",
}
_TASKS = "Items are counted over all tasks, which grow in proportion"
_SIDES = "Runs and items are those of the larger side, and the other side grows in proportion"
_FOLDS = "The allowance for the folds' shared training data is generous, and so are these plans"


@dataclass(frozen=True)
class Projection:
    """A study of one size. Runs or items are None where no number of them is enough."""

    # current, grid, or the name of a way to reach --detect or --margin.
    plan: str
    runs: int | None = None
    items: int | None = None
    run_share: float = math.nan
    item_share: float = math.nan
    run_item_share: float = math.nan
    se: float = math.nan
    width: float = math.nan
    detectable: float = math.nan
    # For --detect or --margin.
    power: float = math.nan


@dataclass(frozen=True, eq=False)
class Outlook:
    """The projections for one group and score or pair. The first is at the study's own size."""

    observed: Row
    projections: Sequence[Projection]
    notes: Sequence[str]
    shape: Shape | None = None
    # What the projections count as items: "item", "cluster" or "block".
    unit: str = "item"

    @property
    def grid(self) -> list[Projection]:
        return [size for size in self.projections if size.plan == "grid"]

    @property
    def plans(self) -> list[Projection]:
        return [size for size in self.projections[1:] if size.plan != "grid"]


@dataclass(frozen=True, eq=False)
class PowerReport:
    settings: PowerSettings
    # The study's own crossed-t intervals.
    summary: Summary
    outlooks: Sequence[Outlook]

    def to_columns(self) -> dict[str, list[Any]]:
        rows = [(outlook, size) for outlook in self.outlooks for size in outlook.projections]
        columns: dict[str, list[Any]] = {
            name: [getattr(outlook.observed, name) for outlook, _ in rows]
            for name in ("score", "against", "metric", "estimate", "level")
        }
        columns |= {f.name: [getattr(size, f.name) for _, size in rows] for f in fields(Projection)}
        columns["target_power"] = [self.settings.power] * len(rows)
        columns["detect"] = [self.settings.detect or math.nan] * len(rows)
        columns["note"] = ["; ".join(outlook.notes) for outlook, _ in rows]
        columns["average"] = [outlook.observed.average for outlook, _ in rows]
        if self.settings.margin:
            columns["margin"] = [self.settings.margin] * len(rows)
            columns["require"] = [self.settings.verdict] * len(rows)
        headers = group_headers(self.summary.roles.groups, list(columns))
        return {
            header: [outlook.observed.group[position] for outlook, _ in rows]
            for position, header in enumerate(headers)
        } | columns


def power_report(
    study: Study, settings: PowerSettings, progress: Progress | None = None
) -> PowerReport:
    analysis = settings.analysis(study.roles.scores, method="crossed-t")
    summary = analyse(study, analysis, progress=progress)
    check_distance(settings, metrics_of(summary.settings))
    # The row of one task under --macro has no group of its own.
    shared = {tuple(group.key.values()): shares_items(group) for group in study.groups}
    outlooks = [
        _outlook(row, shared.get(row.group, summary.shares_items), settings, summary)
        for row in summary.rows
    ]
    if not any(outlook.shape for outlook in outlooks):
        raise InputError(
            f"There is nothing to project from in {next(iter(study.groups)).name} "
            f"({outlooks[0].notes[0]}). `boot inspect` shows what was read."
        )
    return PowerReport(settings, summary, outlooks)


def _outlook(row: Row, is_shared: bool, settings: PowerSettings, summary: Summary) -> Outlook:
    if row.record is None or row.se == 0:
        reason = (
            row.notes[0].rstrip(".") if row.record is None else "No resample differs from another"
        )
        return Outlook(row, [Projection("current", row.runs, row.items)], [reason])
    pilot = _pilot(row, row.record, is_shared, settings)
    notes = [f"The {units} are fixed, so their number does not vary" for units in settings.fixed]
    notes = notes or list(_NOTES[pilot.shape])
    if summary.settings.cross_validation:
        notes.append(_FOLDS)
    unit = "item"
    if row.clusters:
        unit = "cluster" if summary.roles.cluster_by else "block"
        notes.append(
            f"Items are counted in whole {unit}s. There are {row.clusters:,} now, each of about "
            f"{row.items / row.clusters:,.0f} items"
        )
    if len(row.record.variance.components) > 2:
        notes.append(_TASKS if settings.macro else _SIDES)
    (metric,) = (known for known in metrics_of(summary.settings) if known.name == row.metric)
    values = (row.score_estimate, row.against_estimate) if row.against else (row.estimate,)
    if any(value in metric.limits for value in values):
        notes.append("A score is at its limit, which hides its variance, so expect to need more")
    sizes = [StudySize("current", pilot, pilot.runs, pilot.items, True), *_grid(pilot, settings)]
    if settings.distance:
        sizes += plans(pilot, settings.distance, settings.power)
    return Outlook(row, [_project(size, settings) for size in sizes], notes, pilot.shape, unit)


def _pilot(row: Row, record: Record, is_shared: bool, settings: PowerSettings) -> Pilot:
    runs, items = (max(c.factor.size for c in record.variance.of(name)) for name in ("run", "item"))
    has_separate_items = row.runs > 1 and not is_shared
    shape: Shape = "separate" if has_separate_items else "shared"
    if runs == 1:
        shape, runs = "items-only", row.runs
    elif items == 1:
        shape = "runs-only"
    if items == 1 or settings.macro:
        items = row.items
    bounds = _DECIDING_BOUNDS[settings.verdict] if row.against or settings.verdict else "either"
    count = max(round(items / runs if has_separate_items else items), 1)
    return Pilot(record, shape, int(runs), count, settings.alpha, bounds)


def _grid(pilot: Pilot, settings: PowerSettings) -> Iterator[StudySize]:
    runs = settings.runs or [pilot.runs * factor for factor in GROWTH]
    items = settings.items or [pilot.items * factor for factor in GROWTH]
    for run_count in [pilot.runs] if pilot.shape == "items-only" else runs:
        for item_count in [pilot.items] if pilot.shape == "runs-only" else items:
            yield StudySize("grid", pilot, run_count, item_count, True)


def _project(plan: StudySize, settings: PowerSettings) -> Projection:
    name, pilot, runs, items, is_enough = plan
    record, nan = pilot.record_at(runs, items), math.nan
    of_runs, of_items, of_both = record.variance.shares
    shares = {
        "shared": (of_runs, of_items, of_both),
        # An item that one run alone sees can't be told from run × item noise.
        "separate": (of_runs, 0.0, of_items + of_both),
        "items-only": (nan, 1.0, nan),
        "runs-only": (1.0, nan, nan),
    }[pilot.shape]
    low, high = bounds_of(record, pilot.alpha)
    return Projection(
        name,
        runs if is_enough or runs == pilot.runs else None,
        items if is_enough or items == pilot.items else None,
        *shares,
        se=record.variance.se,
        width=high - low,
        detectable=pilot.detectable(runs, items, settings.power),
        power=pilot.power(runs, items, settings.distance) if settings.distance else nan,
    )
