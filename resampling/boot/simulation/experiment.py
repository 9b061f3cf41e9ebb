"""This module turns the options of `coverage` into simulations, and gathers their results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from boot.design.study import Study
from boot.metrics.registry import metrics_of
from boot.parallel.workers import Progress, open_workers
from boot.results.summary import group_headers
from boot.simulation.coverage import Coverage, judge
from boot.simulation.originals import beside_the_real, trials_like
from boot.simulation.trials import Scenario, Trial, World, settled
from boot_config import coverage as limits
from boot_config import defaults
from boot_config.coverage import CoverageSettings
from boot_config.design import Design
from boot_config.errors import InputError

COLUMNS = tuple(field.name for field in fields(Coverage) if field.name != "scenario")


@dataclass(frozen=True, eq=False)
class CoverageReport:
    settings: CoverageSettings
    # For each design or group, score or pair, and metric: a row per method and interval rule.
    cases: Sequence[Sequence[Coverage]]
    notes: Sequence[str] = ()

    @property
    def rows(self) -> list[Coverage]:
        return [row for case in self.cases for row in case]

    @property
    def scenarios(self) -> list[World]:
        return list(dict.fromkeys(case[0].scenario for case in self.cases))

    @property
    def has_one_metric(self) -> bool:
        return len({case[0].metric for case in self.cases}) == 1

    @property
    def statistic(self) -> str:
        """The statistic, as a heading names it."""
        if self.settings.is_normal_mean:
            return "the mean of standard normal runs"
        names = dict.fromkeys(case[0].metric for case in self.cases)
        titles = {metric.name: metric.title for metric in metrics_of(self.settings)}
        text = ", ".join(titles.get(name, name) for name in names)
        if {row.average for row in self.rows if row.runs > 1} == {"runs"}:
            text += ", averaged over runs"
        return text

    def to_columns(self) -> dict[str, list[Any]]:
        rows = self.rows
        groups = list(rows[0].scenario.key)
        columns: dict[str, list[Any]] = {
            header: [row.scenario.key[name] for row in rows]
            for header, name in zip(group_headers(groups, COLUMNS), groups, strict=True)
        }
        names = [name for name in COLUMNS if name != "real_width" or self.settings.like]
        return columns | {name: [getattr(row, name) for row in rows] for name in names}


def read_like(settings: CoverageSettings) -> Study | None:
    """Read the study that --like names."""
    if not settings.like:
        return None
    from boot.tables.read import read_study

    study = read_study(settings.like if len(settings.like) > 1 else settings.like[0], settings)
    return replace(study, groups=list(study.groups))


def run_experiment(
    settings: CoverageSettings, like: Study | None = None, progress: Progress | None = None
) -> CoverageReport:
    trials, widths, notes = trials_like(like, settings) if like else ([*_trials(settings)], {}, [])
    affordable = limits.ROW_BUDGET // sum(world.size[2] for world, _ in trials) // 100 * 100
    studies = settings.studies or min(max(affordable, limits.MIN_DEFAULT_STUDIES), limits.STUDIES)
    with open_workers(settings.threads, settings.cluster) as workers:
        rows = list(judge(trials, studies, workers, progress))
    if like:
        rows = [beside_the_real(row, widths) for row in rows]
    cases: dict[object, list[Coverage]] = {}
    for row in rows:
        cases.setdefault((row.scenario, row.score, row.against, row.metric), []).append(row)
    order = [*settings.method, "sampling-level"].index
    return CoverageReport(
        settings,
        [sorted(case, key=lambda row: order(row.method)) for case in cases.values()],
        notes,
    )


def _trials(settings: CoverageSettings) -> Iterator[Trial]:
    if settings.is_normal_mean:
        analyses = settings.normal_mean_analyses
        for runs in settings.runs or limits.NORMAL_RUNS:
            # Each run is one standard normal value.
            one_value = Design(runs, 1, 1, "disjoint", auc=(0.5,), run_sd=0, item_sd=0, noise_sd=1)
            yield Scenario(one_value), analyses
        return
    for design in settings.designs:
        if "delong" in settings.method and design.runs > 1:
            raise InputError(
                f"--method delong takes one run, not {design.runs}. Use crossed-t, or one run."
            )
        world, subjects = Scenario(design), [defaults.PAIR[:1], defaults.PAIR]
        average = settled(world, settings.deciding_analysis(subjects)).average
        yield world, settings.analyses(subjects, average=average)
