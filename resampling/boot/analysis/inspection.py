"""`boot.inspect` shows what was read, how runs share items, and how much each run matters."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from boot.analysis.dependence import Widening, widenings
from boot.analysis.options import Options, with_defaults
from boot.arrays import Flags, Floats
from boot.design.contrasts import ContrastBuilder
from boot.design.overlap import item_overlap
from boot.design.sample import Sample
from boot.design.study import Group, Study
from boot.design.subsets import Subset, groups_of, tables_of
from boot.keywords import keywords_of
from boot.metrics.base import Metric
from boot.metrics.registry import metrics_of
from boot.metrics.scorer import Scorer
from boot.parallel.workers import Progress
from boot.resample.jackknife import without_each_run
from boot.results.summary import group_headers
from boot.tables.read import read_study
from boot_config.analysis import CiSettings, Comparison
from boot_config.sampling import InspectSettings

if TYPE_CHECKING:
    import pandas as pd

Overlap = Literal["same items", "some shared", "own items", "one run", "runs only", "one row"]

COLUMNS = (
    *("score", "metric", "run", "run_rows", "run_positives"),
    *("run_estimate", "without_run", "influence", "estimate", "ties", "missing"),
    *("runs", "items", "rows", "positives", "shared", "design"),
)


@dataclass(frozen=True, eq=False)
class InspectedScore:
    """One score in one group. The arrays have an entry per run, NaN where there is no value."""

    name: str
    metric: Metric
    estimate: float
    # The share of positive-negative pairs of rows that have equal scores.
    ties: float
    missing: int
    per_run: Floats
    without_run: Floats

    @property
    def influence(self) -> Floats:
        """How far the estimate moves when the run is left out."""
        return self.without_run - self.estimate


class InspectedGroup:
    def __init__(self, group: Group, names: Sequence[str], settings: InspectSettings) -> None:
        self.key, self.run_names = tuple(group.key.values()), group.run_names
        self.runs, self.items, self.rows = group.runs, group.items, group.rows
        self.run_rows: list[int] = np.bincount(group.run).tolist()
        self.run_positives: list[int] | None = None
        if group.label is not None:
            self.run_positives = np.bincount(group.run[group.label], minlength=self.runs).tolist()
        self.positives = None if self.run_positives is None else sum(self.run_positives)
        tables = tables_of(group, names)
        widest = max((table.group for table in tables.values()), key=lambda table: table.runs)
        self.shared = item_overlap(widest)
        self.design = _overlap(widest, self.shared)
        builder = ContrastBuilder(group, names, settings.unpaired)
        # What some score does not share with the first.
        self.unpaired = {unit for name in names[1:] for unit in builder.not_shared(names[0], name)}
        self.scores = [
            _inspect_score(tables[name], name, metric, group.runs, settings.average or "pooled")
            for name in names
            for metric in metrics_of(settings)
        ]


@dataclass(frozen=True, eq=False)
class Inspection:
    study: Study
    # With all that was chosen from the design filled in.
    settings: InspectSettings
    groups: Sequence[InspectedGroup]
    widenings: Sequence[Widening]

    @property
    def metrics(self) -> Sequence[Metric]:
        return metrics_of(self.settings)

    def to_columns(self) -> dict[str, list[Any]]:
        """Return the columns of a table with a row per group, score and run."""
        headers = (*group_headers(self.study.roles.groups, COLUMNS), *COLUMNS)
        columns: dict[str, list[Any]] = {header: [] for header in headers}
        for group in self.groups:
            for score in group.scores:
                of_runs = (group.run_names, group.run_rows, group.run_positives)
                values = (score.per_run, score.without_run, score.influence)
                cells = (
                    *(*group.key, score.name, score.metric.name),
                    *(column and list(column) for column in of_runs),
                    *(column.tolist() for column in values),
                    *(score.estimate, score.ties, score.missing, group.runs, group.items),
                    *(group.rows, group.positives, group.shared, group.design),
                )
                for column, cell in zip(columns.values(), cells, strict=True):
                    column += cell if isinstance(cell, list) else [cell] * group.runs
        return columns


@keywords_of(InspectSettings)
def inspect(data: Any, settings: InspectSettings) -> "pd.DataFrame":
    """What is read: a row per group, score, metric and run, with the run's own value.

    Parameters
    ----------
    data
        As for `boot.ci`.

    Returns
    -------
    A DataFrame, whose ``attrs["roles"]`` says which column got which role. Its
    ``attrs["widening"]`` says, for each unused column, how many times as wide an interval would be
    if the rows that share its value were drawn together.

    Notes
    -----
    A run's influence is the jackknife's: how far the estimate moves when the run is left out.

    Examples
    --------
    >>> runs = boot.inspect(boot.example(), score="d", where={"platform": "alpha", "n_ref": 10})
    >>> len(runs), runs["design"][0]
    (10, 'same items')
    """
    import pandas as pd

    study = read_study(data, settings)
    inspection = inspect_study(study, settings)
    frame = pd.DataFrame(inspection.to_columns())
    frame.attrs["widening"] = {test.column: test.factor for test in inspection.widenings}
    frame.attrs["roles"] = asdict(study.roles)
    if study.notes:
        frame.attrs["notes"] = list(study.notes)
    return frame


def inspect_study(
    study: Study, settings: InspectSettings, progress: Progress | None = None
) -> Inspection:
    """Under --macro, each task is a group."""
    settings = with_defaults(study, settings)
    dependence = widenings(study, _options(study, settings))
    if macro := study.roles.macro:
        apart = [replace(group, key={**group.key, macro: ""}) for group in study.groups]
        roles = replace(study.roles, groups=tuple(dict.fromkeys([*study.roles.groups, macro])))
        study = replace(study, roles=roles, groups=apart)
    groups = [group for group in groups_of(study) if group.task is None]
    inspected = []
    for group in groups:
        inspected.append(InspectedGroup(group, study.roles.scores, settings))
        if progress:
            progress(len(inspected), len(groups))
    return Inspection(study, settings, inspected, dependence)


def _options(study: Study, settings: InspectSettings) -> Options:
    """Return the options of an analysis of the first scores, and of the first pair."""
    scores = study.roles.scores
    comparisons: list[Comparison] = [(score,) for score in scores[:3]]
    if len(scores) > 1:
        comparisons.append((scores[0], scores[1]))
    analysis = CiSettings().model_copy(update=dict(settings))
    return Options(analysis, metrics_of(settings), (), scores, comparisons, analysis.alpha)


def _overlap(group: Group, shared: float) -> Overlap:
    if group.rows == 1:
        return "one row"
    if group.runs == 1:
        return "one run"
    if group.items == 1 or group.rows == group.runs:
        return "runs only"
    return "same items" if shared == 1 else "some shared" if shared else "own items"


def _inspect_score(
    table: Subset, name: str, metric: Metric, runs: int, average: str
) -> InspectedScore:
    kept, kept_runs, _ = table.with_scores([name])
    estimate = ties = math.nan
    per_run, without_run = np.full((2, runs), np.nan)
    if kept.rows:
        scorer = Scorer(Sample.of(kept, [name]), [metric], by_run=average == "runs")
        without_run[:] = estimate = float(scorer.observed()[0])
        if kept.label is not None and kept.scores[name].ndim == 1:
            ties = _tied_pairs(kept.scores[name], kept.label)
        per_run[kept_runs] = scorer.run_values().values[0]
        without_run[kept_runs] = without_each_run(scorer)[0] if kept.runs > 1 else np.nan
    return InspectedScore(
        name, metric, estimate, ties, table.group.rows - kept.rows, per_run, without_run
    )


def _tied_pairs(score: Floats, label: Flags) -> float:
    positives, negatives = np.sort(score[label]), np.sort(score[~label])
    if not (len(positives) and len(negatives)):
        return math.nan
    equal = negatives.searchsorted(positives, "right") - negatives.searchsorted(positives, "left")
    return int(equal.sum()) / (len(positives) * len(negatives))
