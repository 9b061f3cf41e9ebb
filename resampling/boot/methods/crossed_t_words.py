"""This module says, for a paper, exactly what crossed-t did for the rows of one analysis."""

import math
from collections.abc import Sequence

from boot.intervals.adjustments import ADJUSTMENTS
from boot.results.summary import Row
from boot_config.analysis import CiSettings

_EXACT = "the exact binomial interval (Clopper and Pearson, 1934)"
_NEWCOMBE = (
    "the limits of the metric's range, by adding each cohort's beta bounds (Korn and Graubard, "
    "1998) in quadrature (Newcombe, 1998)"
)


def describe(rows: Sequence[Row], settings: CiSettings) -> str:
    """Return sentences that follow "confidence intervals are from", without the last full stop."""
    t_rows = [row for row in rows if row.interval != "exact"]
    if rows and not t_rows:
        return _EXACT
    has_runs = "runs" not in settings.fixed and any(row.runs > 1 for row in t_rows)
    has_items = "items" not in settings.fixed and any(
        row.items > 1 and row.rows > row.runs for row in t_rows
    )
    sentences = [f"the method crossed-t: a t interval {_variance(has_runs, has_items)}"]
    if found := [row.df for row in t_rows if not math.isnan(row.df)]:
        span = " to ".join(dict.fromkeys(f"{df:,.1f}" for df in (min(found), max(found))))
        sentences.append(f"It had {span} degrees of freedom")
        if has_runs and (has_items or settings.unpaired):
            sentences[-1] += (
                ", by Satterthwaite's formula with the variance between R runs weighted by "
                "λ = 1 + 16/(R − 1)³, which is the software's own allowance for few runs"
            )
    if settings.cross_validation:
        sentences.append(_shared_training_data(settings, has_items))
    if used := _adjustments(t_rows, settings):
        sentences.append(f"The bounds were adjusted for {'; '.join(used)}")
    if len(t_rows) < len(rows):
        sentences.append(f"For shares of independent hits we used {_EXACT}")
    return ". ".join(sentences)


def _variance(has_runs: bool, has_items: bool) -> str:
    if has_runs and has_items:
        return (
            "on a variance with components for runs and for items (Obuchowski and Rockette, 1995), "
            "estimated by a bootstrap that draws runs and items independently (Owen, 2007)"
        )
    units = "runs" if has_runs else "items"
    return f"on the variance from a bootstrap of the {units} (Efron and Tibshirani, 1993)"


def _shared_training_data(settings: CiSettings, has_items: bool) -> str:
    if settings.folds and not has_items:
        return (
            f"The variance of the J folds' values was multiplied by 1/J + 1/{settings.folds - 1}, "
            "for their shared training data (Nadeau and Bengio, 2003)"
        )
    return (
        "The variance was doubled for the runs' shared training data, which is the software's own "
        "rule, since no estimate of that variance is unbiased (Bengio and Grandvalet, 2004)"
    )


def _adjustments(rows: Sequence[Row], settings: CiSettings) -> list[str]:
    """Describe the adjustments that moved some row's bounds."""
    used = {name for row in rows for name in row.adjustments.split(", ")}
    described = []
    for name, adjustment in ADJUSTMENTS.items():
        if name not in used:
            continue
        if rows[0].against is None:
            described.append(adjustment.of_a_score)
        elif name == "limits" and "items" in settings.unpaired:
            described.append(_NEWCOMBE)
        else:
            described.append(adjustment.of_a_difference)
    return described
