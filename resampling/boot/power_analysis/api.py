"""This module holds `boot.power`, which prints and writes nothing."""

from typing import Any

import pandas as pd

from boot.keywords import keywords_of
from boot.power_analysis.report import power_report
from boot.tables.read import read_study
from boot_config.power import PowerSettings


@keywords_of(PowerSettings)
def power(data: Any, settings: PowerSettings) -> pd.DataFrame:
    """Where the variance comes from, and what more runs or items would buy.

    Parameters
    ----------
    data
        As for `diff`.

    Returns
    -------
    A DataFrame. Each group, pair (or single score) and metric has a row for its `current` size and
    one per size of the `grid`. With `detect` or `margin` there is one for each way to reach the
    power, where missing runs or items mean that no number of them is enough.

    Notes
    -----
    Power is expected power, after Julious and Owen (2006), as the R packages PowerTOST and ssPilot
    document it. docs/maintainers/simulation.md has the method.

    Examples
    --------
    >>> plans = boot.power(boot.example(), where=["platform=alpha", "n_ref=all"], detect=0.02)
    >>> list(plans.query("plan != 'grid'").plan)
    ['current', 'more-runs', 'more-items', 'fewest-rows', 'cautious']
    """
    report = power_report(read_study(data, settings), settings)
    frame = pd.DataFrame(report.to_columns()).astype({"runs": "Int64", "items": "Int64"})
    if report.summary.notes:
        frame.attrs["notes"] = list(report.summary.notes)
    return frame
