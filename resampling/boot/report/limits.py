"""This module refuses a table or figure that can't be shown, before any work is done."""

from collections.abc import Sized

from boot.design.study import Study
from boot.metrics.registry import metrics_of
from boot_config.analysis import CiSettings
from boot_config.defaults import RESAMPLING_METHODS
from boot_config.errors import InputError, suggestion
from boot_config.output import SummaryOutputSettings

MOST_LINES = 200
MOST_PANELS = 80
# As many as there are colours that a colour-blind reader can tell apart.
MOST_CURVES = 7


def refuse_unfit_output(output: SummaryOutputSettings, settings: CiSettings) -> None:
    """Refuse a figure or file that this analysis has nothing for."""
    refuse_unfit_extras(settings, roc=output.plot_kind == "roc", replicates=output.needs_replicates)


def refuse_unfit_extras(settings: CiSettings, *, roc: bool, replicates: bool) -> None:
    metrics = metrics_of(settings)
    reads_scores = settings.threshold is not None or any(
        metric.reads in ("scores", "probabilities") for metric in metrics
    )
    if roc and not reads_scores:
        raise InputError(
            f"A ROC curve needs labels and scores, and --metric {metrics[0].name} does not read "
            "the table so. Add auc to the metrics, or do without the curve."
        )
    if roc and settings.method[0] not in RESAMPLING_METHODS:
        raise InputError(
            "A ROC curve takes its band from the first method, and delong gives none. "
            "Put another first, as in --method stratified,delong."
        )
    if replicates and set(settings.method).isdisjoint(RESAMPLING_METHODS):
        raise InputError(
            "Replicates need resamples, and delong draws none. "
            "Add a method that does, as in --method delong,stratified."
        )


def refuse_unfit_study(output: SummaryOutputSettings, study: Study) -> None:
    """Refuse at once what is sure to be refused once the results are there."""
    groups = list(study.roles.groups)
    if output.pivot and output.pivot not in ("pair", *output.rename.values()):
        pivot_place([*groups, "score", "metric"], output.pivot)
    if output.plot and output.plot_kind != "trend" and isinstance(study.groups, Sized):
        refuse_crowded_figure(output.plot_kind, len(study.groups), len(study.roles.scores))


def pivot_place(headers: list[str], pivot: str) -> int:
    """Where the column that --pivot names is among those that tell results apart."""
    folded = [header.casefold() for header in headers]
    wanted = pivot.casefold()
    if wanted not in folded and wanted == "score":
        wanted = "pair"
    if wanted not in folded:
        choices = f"Choose from {', '.join(headers)}." if headers else "There is one result."
        raise InputError(
            f"--pivot {pivot}: the results do not differ in that. {choices}"
            f"{suggestion(pivot, headers)} To report a further column apart, add it to --by."
        )
    return folded.index(wanted)


def refuse_crowded_figure(kind: str | None, results: int, scores: int) -> None:
    """`results` counts the lines or panels to draw, or is a lower bound on that."""
    kind = kind or "forest"
    most, parts = (MOST_LINES, "lines") if kind == "forest" else (MOST_PANELS, "panels")
    if results > most:
        raise InputError(
            f"A {kind} plot is legible with up to {most} {parts}, and this one needs "
            f"at least {results:,}. Keep fewer groups with --where, or do without the plot."
        )
    if kind in ("roc", "trend") and scores > MOST_CURVES:
        raise InputError(
            f"A {kind} plot is legible with up to {MOST_CURVES} scores, and here are {scores:,}. "
            "Choose some with --score or --pair."
        )
