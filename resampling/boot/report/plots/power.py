"""This module draws the smallest detectable difference against the number of runs and items."""

from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from boot.power_analysis.report import Outlook, PowerReport, Projection
from boot.report.cells import items_text
from boot.report.heading import level_name, statistic_name
from boot.report.names import has_one_score, score_name
from boot.report.plots.layout import add_legend, fitted, panel_grid, result_names
from boot.report.plots.style import GREY, MARKERS, styled

_MOST_TICKS = 5
_RING = {
    "marker": "o",
    "ms": 8,
    "mfc": "none",
    "color": "black",
    "mew": 0.8,
    "ls": "",
    "clip_on": False,
}


@styled()
def power_plot(report: PowerReport) -> Figure:
    summary, settings = report.summary, report.settings
    outlooks = [outlook for outlook in report.outlooks if outlook.shape]
    titles = result_names(summary, [outlook.observed for outlook in outlooks])
    if len(summary.rows) == 1 and not summary.roles.groups:
        titles = [""]  # The legend names the score.
    figure, panels, _ = panel_grid(titles, aspect=0.8, share=False)
    # Where no study has runs to vary, the items take their place on the axis.
    by_items = all(outlook.shape == "items-only" for outlook in outlooks)
    # Panels of one metric share a scale.
    tops: dict[str, float] = {}
    for outlook in outlooks:
        heights = [size.detectable for size in (outlook.projections[0], *outlook.grid)]
        metric = outlook.observed.metric
        tops[metric] = max(tops.get(metric, settings.distance or 0), *heights)
    labels = [_line_labels(outlook) for outlook in outlooks]
    if any(names != labels[0] for names in labels):
        labels = [_line_labels(outlook, relative=not settings.items) for outlook in outlooks]

    entries: dict[str, Artist | tuple[Artist, ...]] = {}
    for axes, outlook, names in zip(panels, outlooks, labels, strict=True):
        lines = _draw_sizes(axes, outlook, by_items)
        if not by_items and outlook.shape != "runs-only":
            entries.update(zip(names, lines, strict=True))
        axes.set_ylim(0, 1.08 * tops[outlook.observed.metric])
        is_first = axes.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        axes.tick_params(labelleft=is_first or len(tops) > 1)
        if settings.distance:
            axes.axhline(settings.distance, color=GREY, ls="--", lw=0.8)
    entries["this study"] = Line2D([], [], **_RING)  # type: ignore[arg-type]
    if settings.distance:
        entries[f"target {settings.distance:g}"] = Line2D([], [], color=GREY, ls="--", lw=0.8)

    subject = f"{score_name(summary.rows[0])}: " if has_one_score(summary) else ""
    named = f"; by {', '.join(summary.roles.groups)}" if summary.roles.groups else ""
    what = "detectable difference" if summary.has_pairs else "detectable distance"
    what = f"margin for {settings.verdict}" if settings.margin else what
    figure.supxlabel("Items" if by_items else "Runs")
    figure.supylabel(fitted(f"Smallest {what}", figure.get_figheight()))
    add_legend(
        figure,
        entries,
        f"{subject}{statistic_name(summary)}; {level_name(summary.settings.level)} interval, "
        f"{settings.power * 100:g}% power{named}",
    )
    return figure


def _lines(outlook: Outlook) -> list[list[Projection]]:
    by_items: dict[int | None, list[Projection]] = {}
    for size in outlook.grid:
        by_items.setdefault(size.items, []).append(size)
    return list(by_items.values())


def _line_labels(outlook: Outlook, *, relative: bool = False) -> list[str]:
    current = outlook.projections[0].items or 1
    return [
        f"{(first.items or 1) / current:g} × the items"
        if relative
        else items_text(first.items, outlook.unit, per_run=outlook.shape == "separate")
        for first, *_ in _lines(outlook)
    ]


def _draw_sizes(axes: Axes, outlook: Outlook, by_items: bool) -> list[Line2D]:
    def places(sizes: Sequence[Projection]) -> list[int]:
        return [(size.items if by_items else size.runs) or 0 for size in sizes]

    lines = [outlook.grid] if by_items else _lines(outlook)
    drawn = []
    for number, sizes in enumerate(lines):
        # The numbers of items are ordered, and so are these colours, also in grey.
        colour = colormaps["viridis"](0.8 * number / max(len(lines) - 1, 1))
        marker = MARKERS[number % len(MARKERS)]
        heights = [size.detectable for size in sizes]
        drawn += axes.plot(places(sizes), heights, color=colour, marker=marker, ms=3)
    current = outlook.projections[0]
    axes.plot(places([current]), [current.detectable], **_RING)  # type: ignore[arg-type]
    label_sizes(axes, sorted(set(places(outlook.grid))))
    axes.grid(axis="y")
    return drawn


def label_sizes(axes: Axes, sizes: Sequence[int]) -> None:
    """Make the x axis logarithmic, with ticks at as many of these ascending sizes as fit."""
    axes.set_xscale("log")
    axes.margins(x=0.08)
    ticks = [sizes[0]]
    least_step = (sizes[-1] / sizes[0]) ** (1 / (3 * _MOST_TICKS))
    for size in sizes[1:]:
        if size >= ticks[-1] * least_step:
            ticks.append(size)
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
