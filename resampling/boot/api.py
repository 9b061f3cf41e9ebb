"""These functions run the analyses, and make their tables and figures. They write nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from boot.analysis.roc_bands import roc_panels
from boot.analysis.run import analyse
from boot.keywords import keywords_of
from boot.parallel.workers import open_workers
from boot.report.documents import summary_figure, summary_text
from boot.report.formats import render
from boot.report.frames import frame_of, holds_extra, panels_of, summary_of
from boot.report.limits import refuse_unfit_extras
from boot.tables.read import read_study
from boot_config.analysis import CiSettings, DiffSettings, RankSettings
from boot_config.errors import InputError
from boot_config.options import as_list
from boot_config.output import FigureSettings, TextSettings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Extra = Literal["replicates", "roc"]
_ANALYSES = (CiSettings, DiffSettings, RankSettings)


@keywords_of(CiSettings)
def ci(data: Any, settings: CiSettings, *, keep: Extra | Sequence[Extra] = ()) -> "pd.DataFrame":
    """An interval for each group, score, metric and method.

    Parameters
    ----------
    data
        A file, a folder or a list of them; a DataFrame, an Arrow table or a dict of arrays.
    keep
        "replicates" and "roc" each add a column, with a row's resampled values or ROC curves.

    Returns
    -------
    A DataFrame with the columns of the CSV summary. `boot.table` and `boot.plot` take it.

    Notes
    -----
    The default method, crossed-t, draws runs and items independently (Owen 2007, "The pigeonhole
    bootstrap"), and makes a t interval of their variances as the R package MRMCaov does, after
    Obuchowski and Rockette (1995) and Hillis (2007). docs/methods.md compares the methods.

    Examples
    --------
    >>> import pandas as pd
    >>> runs = pd.DataFrame({"run": [1, 2, 3, 4], "score": [0.10, 0.14, 0.08, 0.12]})
    >>> result = boot.ci(runs, metric="mean", method="sampling-level", exact=True)
    >>> result[["estimate", "low", "high"]].round(3)
       estimate   low  high
    0      0.11  0.09  0.13
    """
    return _result(data, settings, keep)


@keywords_of(DiffSettings)
def diff(
    data: Any, settings: DiffSettings, *, keep: Extra | Sequence[Extra] = ()
) -> "pd.DataFrame":
    """An interval, p-value and verdict for each group, pair of scores, metric and method.

    Parameters
    ----------
    data, keep
        As for `boot.ci`.

    Returns
    -------
    A DataFrame with the columns of the CSV summary. With `require`, its
    ``attrs["requirement_met"]`` says whether every comparison meets it.

    Notes
    -----
    The methods are those of `boot.ci`. Runs and items that two scores share are drawn once for
    both, so the difference is paired.

    Examples
    --------
    >>> result = boot.diff(boot.example(), pair="d:e", method="two-level", where={"n_ref": 10})
    >>> result[["platform", "estimate", "low", "high", "verdict"]].round(3)
      platform  estimate    low   high verdict
    0    alpha     0.057  0.025  0.091  higher
    1     beta     0.088  0.058  0.117  higher
    """
    return _result(data, settings, keep)


@keywords_of(RankSettings)
def rank(
    data: Any, settings: RankSettings, *, keep: Extra | Sequence[Extra] = ()
) -> "pd.DataFrame":
    """A leaderboard: the rows of `boot.ci`, best first, with the ranks that each score could hold.

    Parameters
    ----------
    data, keep
        As for `boot.ci`.

    Returns
    -------
    A DataFrame with the columns of `boot.ci`, and `rank`, `rank_low` and `rank_high`.

    Notes
    -----
    The ranges come from simultaneous intervals for all pairs, so they all hold together.
    docs/maintainers/methods.md has the construction.

    Examples
    --------
    >>> result = boot.rank(boot.example(), where={"platform": "beta", "n_ref": [10, 25]})
    >>> result[["n_ref", "score", "rank", "rank_low", "rank_high"]]
      n_ref score  rank  rank_low  rank_high
    0    10     d     1         1          1
    1    10     e     2         2          2
    2    25     e     1         1          2
    3    25     d     2         1          2
    """
    return _result(data, settings, keep)


@keywords_of(TextSettings)
def table(result: "pd.DataFrame", settings: TextSettings) -> str:
    """A result as the text that the command line prints.

    Parameters
    ----------
    result
        What `boot.ci`, `boot.diff` or `boot.rank` returned, or some of its rows in any order.

    Examples
    --------
    >>> result = boot.ci(boot.example(), method="two-level", where={"n_ref": 10})
    >>> print(boot.table(result, format="markdown", pivot="platform", rename={"d": "Ours"}))
    | n_ref | score |                alpha |                 beta |
    | ----- | ----- | -------------------: | -------------------: |
    | 10    | Ours  | 0.797 [0.759, 0.827] | 0.750 [0.722, 0.778] |
    | 10    | e     | 0.739 [0.693, 0.781] | 0.662 [0.630, 0.695] |
    ...
    """
    summary = summary_of(result, _ANALYSES)
    if settings.format in ("csv", "json"):
        return render(result[result.attrs["analysis"]["columns"]], settings.format)
    return summary_text(summary, settings.format, settings)


@keywords_of(FigureSettings)
def plot(result: "pd.DataFrame", settings: FigureSettings) -> "Figure":
    """A result as a matplotlib figure, at its printed size. matplotlib's settings stay as they are.

    Parameters
    ----------
    result
        As for `boot.table`. The kinds "roc" and "replicates" need a result made with that `keep`.

    Examples
    --------
    >>> result = boot.ci(boot.example(), where={"n_ref": 10}, resamples=200, keep="roc")
    >>> boot.plot(result[result.score == "d"]).savefig("forest.pdf")
    >>> boot.plot(result, kind="roc").savefig("roc.png")
    """
    summary, kind = summary_of(result, _ANALYSES), settings.kind
    if kind in ("replicates", "roc") and not holds_extra(result, kind):
        raise InputError(
            f"A {kind} plot needs more than intervals. Analyse again with keep={kind!r}."
        )
    panels = panels_of(result, summary) if kind == "roc" else ()
    return summary_figure(summary, kind, settings, panels)


def _result(data: Any, settings: CiSettings, keep: object) -> "pd.DataFrame":
    extras = as_list(keep)
    if any(extra not in ("replicates", "roc") for extra in extras):
        raise InputError(f"keep={keep!r}: give 'replicates', 'roc' or a list of both.")
    roc, replicates = "roc" in extras, "replicates" in extras
    refuse_unfit_extras(settings, roc=roc, replicates=replicates)
    # ROC bands go over the groups again.
    study = read_study(data, settings, lazy=settings.cluster is not None and not roc)
    with open_workers(settings.threads, settings.cluster) as workers:
        summary = analyse(study, settings, workers=workers, keep_replicates=replicates)
        return frame_of(summary, roc_panels(study, summary, workers) if roc else ())
