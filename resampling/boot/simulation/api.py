"""`boot.example` and `boot.coverage`. They print and write nothing."""

from copy import deepcopy
from dataclasses import asdict

import pandas as pd

from boot.keywords import keywords_of
from boot.simulation.example import TRUE_AUC, example_draws
from boot_config.coverage import CoverageSettings


def example() -> pd.DataFrame:
    """The rows of the synthetic example study, ready for `ci` and `diff`.

    The true AUCs are in ``attrs["true_auc"][platform][n_ref][score]``.
    """
    draws = example_draws()
    draws.attrs["true_auc"] = deepcopy(TRUE_AUC)
    return draws


@keywords_of(CoverageSettings)
def coverage(settings: CoverageSettings) -> pd.DataFrame:
    """How often each method's interval holds the truth, in simulated studies.

    With no options, or `runs` alone, the studies are means of standard normal runs. Design options
    make them AUC studies, and `like` (paths or a table) makes them resemble your own. The result
    has a row for each design, score or pair, method and interval rule; ``attrs["findings"]`` sums
    it up in words, and ``attrs["designs"]`` holds what was simulated.
    """
    from boot.simulation.experiment import read_like, run_experiment
    from boot.simulation.findings import findings

    report = run_experiment(settings, read_like(settings))
    frame = pd.DataFrame(report.to_columns())
    frame.attrs["findings"] = findings(report.rows)
    frame.attrs["designs"] = [
        {"group": dict(each.key), **asdict(each.design)} for each in report.scenarios
    ]
    if report.notes:
        frame.attrs["notes"] = list(report.notes)
    return frame
