"""This module runs the bagging demo for Python and for the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from boot.bagging import results as views
from boot.bagging.experiment import Experiment
from boot.bagging.findings import explain
from boot.bagging.problem import Problem, Synthetic
from boot.bagging.results import Results, measure
from boot.keywords import keywords_of
from boot.parallel.workers import Progress
from boot_config import bagging as defaults
from boot_config.bagging import BaggingSettings


@dataclass(frozen=True, eq=False)
class Report:
    """The tables, each as in the CSV file of its name, and the sentences that explain them."""

    accuracy: pd.DataFrame
    stability: pd.DataFrame
    sets: pd.DataFrame
    distinct: pd.DataFrame
    variance: pd.DataFrame
    gains: pd.DataFrame
    curve: pd.DataFrame
    time: pd.DataFrame
    settings: pd.DataFrame
    # A table's name -> what it shows.
    findings: Mapping[str, Sequence[str]]
    # How the columns of `data` were taken.
    notes: Sequence[str]
    results: Results = field(repr=False)


@keywords_of(BaggingSettings)
def bagging_demo(settings: BaggingSettings) -> Report:
    """Measure what bagging does for deep trees, stumps and a random forest.

    The points are synthetic unless `data` (a path or a DataFrame) and `label` are given.

    Returns
    -------
    A report with each CSV file of the command as a DataFrame of the same name, and with the
    sentences in `findings`.

    Notes
    -----
    The trees are scikit-learn's, bagged as its user guide describes under "Bagging
    meta-estimator". docs/bagging.md has the experiment.

    Examples
    --------
    >>> report = boot.bagging_demo(sets=5, trees=10)
    >>> list(report.stability.columns)
    ['learner', 'trees', 'mean', 'sd', 'min', 'max']
    """
    return report_on(settings)


def report_on(settings: BaggingSettings, progress: Progress | None = None) -> Report:
    problem, notes = _problem(settings)
    results = measure(Experiment(problem, settings), progress)
    return Report(
        accuracy=views.accuracy_table(results),
        stability=views.stability_table(results),
        sets=views.sets_table(results),
        distinct=views.distinct_table(results),
        variance=views.variance_table(results),
        gains=views.gains_table(results),
        curve=views.curve_table(results),
        time=views.time_table(results),
        settings=views.settings_table(results),
        findings=explain(results),
        notes=notes,
        results=results,
    )


def _problem(settings: BaggingSettings) -> tuple[Problem, Sequence[str]]:
    if settings.data is not None:
        from boot.bagging.table import table_problem

        return table_problem(settings)
    synthetic = Synthetic(
        train_size=settings.train_size or defaults.TRAIN_SIZE,
        test_size=settings.test_size or defaults.TEST_SIZE,
        slope=settings.slope,
        noise=defaults.NOISE if settings.noise is None else settings.noise,
        seed=settings.seed,
    )
    return synthetic, ()
