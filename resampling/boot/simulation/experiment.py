"""From the options of `coverage` to its rows: what to simulate, and how to analyse it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from typing import Any

from boot.analysis import comparisons_of
from boot.sample import Sample, missing_rows
from boot.simulation.coverage import Coverage, measure_coverage
from boot.simulation.fit import fit_design
from boot.simulation.processes import process_workers
from boot.simulation.trials import Scenario, work_per_study
from boot.study import Group, Study
from boot.summary import group_headers
from boot.workers import Progress, Workers, available_cores, open_workers
from boot_config import coverage as limits
from boot_config import defaults
from boot_config.analysis import CiSettings, DiffSettings
from boot_config.coverage import CoverageSettings
from boot_config.design import SCORE_NAMES, Design
from boot_config.errors import InputError

COLUMNS = tuple(field.name for field in fields(Coverage) if field.name != "scenario")
# Less work than this, a second or two, is over before worker processes have started.
_WORTH_PROCESSES = 1_500_000_000


@dataclass(frozen=True, eq=False)
class CoverageReport:
    # One of the analyses. They differ in scores, methods and interval rules alone.
    analysis: CiSettings
    # For each scenario and score or pair, a row per method and interval rule.
    cases: Sequence[Sequence[Coverage]]
    notes: Sequence[str] = ()

    @property
    def rows(self) -> list[Coverage]:
        return [row for case in self.cases for row in case]

    @property
    def scenarios(self) -> list[Scenario]:
        return list(dict.fromkeys(case[0].scenario for case in self.cases))

    def to_columns(self) -> dict[str, list[Any]]:
        rows = self.rows
        groups = list(rows[0].scenario.key)
        columns: dict[str, list[Any]] = {
            header: [row.scenario.key[name] for row in rows]
            for header, name in zip(group_headers(groups, COLUMNS), groups, strict=True)
        }
        return columns | {name: [getattr(row, name) for row in rows] for name in COLUMNS}


def read_like(settings: CoverageSettings) -> Study | None:
    """The study that --like names."""
    if not settings.like:
        return None
    from boot.tables import read_study

    return read_study(settings.like if len(settings.like) > 1 else settings.like[0], settings)


def run_experiment(
    settings: CoverageSettings, like: Study | None = None, progress: Progress | None = None
) -> CoverageReport:
    notes: list[str] = []
    if like:
        scenarios, notes = _scenarios_like(like, settings)
    elif settings.is_normal_mean:
        scenarios = [Scenario(_normal_mean(runs)) for runs in settings.runs or limits.NORMAL_RUNS]
    else:
        scenarios = [Scenario(design) for design in settings.designs]
    if "delong" in settings.method and (runs := max(s.design.runs for s in scenarios)) > 1:
        raise InputError(f"--method delong takes one run, not {runs}. Use crossed-t, or one run.")

    affordable = limits.ROW_BUDGET // sum(scenario.rows for scenario in scenarios) // 100 * 100
    studies = settings.studies or min(max(affordable, limits.MIN_DEFAULT_STUDIES), limits.STUDIES)
    analyses = _analyses(settings, paired=len(scenarios[0].design.auc) == 2)
    work = studies * sum(work_per_study(scenario, analyses) for scenario in scenarios)
    with _workers(settings, work) as workers:
        rows = measure_coverage(scenarios, analyses, studies, workers, progress)

    # A score that is in several pairs is reported from the first of them.
    by_subject: dict[object, list[Coverage]] = {}
    for row in rows:
        place = (*row.scenario.key.values(), row.subject) if like else (row.scenario, row.subject)
        own = by_subject.setdefault(place, [])
        if not own or own[0].scenario is row.scenario:
            own.append(row)
    cases = [
        sorted(own, key=lambda row: settings.method.index(row.method))
        for own in by_subject.values()
    ]
    return CoverageReport(analyses[0], cases, notes)


def _normal_mean(runs: int) -> Design:
    """Each run is one standard normal value."""
    return Design(runs, 1, overlap="disjoint", auc=(0.5,), run_sd=0, item_sd=0, noise_sd=1)


def _workers(settings: CoverageSettings, work: int) -> AbstractContextManager[Workers]:
    if settings.cluster is not None:
        return open_workers(settings.threads, settings.cluster)
    cores = min(settings.threads or available_cores(), available_cores())
    return process_workers(cores if work > _WORTH_PROCESSES else 1)


def _analyses(settings: CoverageSettings, *, paired: bool) -> list[CiSettings]:
    shared = settings.model_dump(include={"metric", "average", "resamples", "level", "seed"})
    if settings.is_normal_mean:
        if "resamples" not in settings.model_fields_set:
            shared["resamples"] = limits.NORMAL_RESAMPLES
        shared.update(metric="mean", method=["sampling-level"])
        rules = settings.interval or limits.NORMAL_INTERVALS
        return [CiSettings(**shared | {"interval": rule}) for rule in rules]

    ruled = [name for name in settings.method if name in defaults.STUDY_METHODS]
    first, others = next(iter(settings.interval), None), settings.interval[1:]
    # The methods that have a rule of their own are tried once.
    choices: list[dict[str, Any]] = [
        {"method": [*ruled, *settings.method], "interval": first},
        *({"method": ruled, "interval": rule} for rule in others),
    ]
    scores = () if settings.like else defaults.PAIR[:1]
    singles = [CiSettings(**shared, **choice, score=scores) for choice in choices]
    return singles + [DiffSettings(**shared, **choice) for choice in choices if paired]


def _scenarios_like(study: Study, settings: CoverageSettings) -> tuple[list[Scenario], list[str]]:
    """A scenario for each group and score or pair, and notes on those that have none."""
    comparisons = comparisons_of(study, settings.analysis(study.roles.scores))
    scenarios, failures = [], []
    for group in study.groups:
        for comparison in comparisons:
            try:
                scenarios.append(_scenario_like(group, comparison, settings))
            except InputError as reason:
                failures.append(f"{' and '.join(comparison)} in {group.name}: {reason}")
    if not scenarios:
        raise InputError(
            f"--like can't imitate {failures[0]}. Describe a design instead, with options such as "
            "--runs, --items and --auc."
        )
    return scenarios, [*study.notes, *(f"Left out {failure}." for failure in failures)]


def _scenario_like(group: Group, names: Sequence[str], settings: CoverageSettings) -> Scenario:
    missing = missing_rows(group, names)
    if missing is not None and missing.all():
        raise InputError("no rows are left")
    design, layout = fit_design(Sample.of(group, names).group, settings.metric, settings.average)
    return Scenario(design, layout, group.key, dict(zip(SCORE_NAMES, names, strict=False)))
