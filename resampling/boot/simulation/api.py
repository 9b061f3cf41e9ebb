"""This module holds `boot.example` and `boot.coverage`, which print and write nothing."""

from copy import deepcopy

import pandas as pd

from boot.keywords import keywords_of
from boot.simulation.example import TRUE_AUC, example_draws
from boot_config.coverage import CoverageSettings


def example() -> pd.DataFrame:
    """The rows of the synthetic example study, ready for `ci` and `diff`.

    Returns
    -------
    A DataFrame, with the true AUCs in ``attrs["true_auc"][platform][n_ref][score]``.

    Notes
    -----
    The rows come from the simulator of docs/maintainers/simulation.md.

    Examples
    --------
    >>> boot.example().attrs["true_auc"]["alpha"]["10"]
    {'d': 0.78, 'e': 0.68}
    """
    draws = example_draws()
    draws.attrs["true_auc"] = deepcopy(TRUE_AUC)
    return draws


@keywords_of(CoverageSettings)
def coverage(settings: CoverageSettings) -> pd.DataFrame:
    """How often each method's interval holds the truth, in simulated studies.

    With no options, or `runs` alone, the studies are means of standard normal runs. Design options
    make them studies of two synthetic scores, and `like` (paths or a table) draws them from your
    own rows.

    Returns
    -------
    A DataFrame with a row for each design, score or pair, metric, method and interval rule.
    ``attrs["findings"]`` sums it up in words, and ``attrs["designs"]`` holds what was simulated.

    Notes
    -----
    `like` builds on Owen (2007), "The pigeonhole bootstrap". docs/maintainers/simulation.md
    describes it and the simulator.

    Examples
    --------
    >>> rows = boot.coverage(items=40, method="two-level", studies=20, resamples=100)
    >>> list(rows.truth)
    [0.8, 0.05]
    """
    from boot.simulation.experiment import read_like, run_experiment
    from boot.simulation.findings import findings

    report = run_experiment(settings, read_like(settings))
    frame = pd.DataFrame(report.to_columns())
    frame.attrs["findings"] = findings(report.rows)
    frame.attrs["designs"] = [{"group": dict(s.key), **s.description} for s in report.scenarios]
    if report.notes:
        frame.attrs["notes"] = list(report.notes)
    return frame
