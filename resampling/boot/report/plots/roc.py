"""This module draws ROC curves with their confidence bands."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from boot.analysis.roc_bands import Panel
from boot.report.heading import is_averaged, level_name
from boot.report.limits import refuse_crowded_figure
from boot.report.names import group_dimensions, has_one_score, method_name
from boot.report.plots.layout import CHARACTER_WIDTH, add_legend, fitted, label_axes, panel_grid
from boot.report.plots.style import COLOURS, DASHES, GREY, styled
from boot.results.summary import Summary

_BAND_OPACITY = 0.2


@styled()
def roc_plot(summary: Summary, panels: Sequence[Panel]) -> Figure:
    """Draw a square panel for each group, or for each group and pair."""
    scores = list(dict.fromkeys(curve.score for panel in panels for curve in panel.curves))
    refuse_crowded_figure("roc", len(panels), len(scores))
    columns = group_dimensions(summary)
    groups = {row.group: [column.label(row) for column in columns] for row in summary.rows}
    names_pair = summary.has_pairs and not has_one_score(summary)
    titles = []
    for panel in panels:
        parts = list(groups[panel.group])
        if names_pair:
            parts.append(" and ".join(curve.score for curve in panel.curves))
        titles.append(", ".join(parts))
    figure, all_axes, width = panel_grid(titles, aspect=1, share=True)
    # The plain constrained layout lets square axes push their labels off the page.
    figure.set_layout_engine("compressed")
    for axes, panel in zip(all_axes, panels, strict=True):
        _draw_panel(axes, panel, scores, width)
    label_axes(figure, all_axes, "False-positive rate", "True-positive rate")

    entries = {
        score: (
            Patch(color=COLOURS[place], alpha=_BAND_OPACITY, linewidth=0),
            Line2D([], [], color=COLOURS[place], linestyle=DASHES[place]),
        )
        for place, score in enumerate(scores)
    }
    kind = "Mean curves" if is_averaged(summary) else "Pooled curves"
    bands = f"pointwise {level_name(summary.settings.level)} bands, {method_name(summary.rows[0])}"
    add_legend(figure, entries, f"{kind}; {bands}")
    return figure


def _draw_panel(axes: Axes, panel: Panel, scores: Sequence[str], width: float) -> None:
    ticks = 6 if width > 1.9 else 3
    places = [step / (ticks - 1) for step in range(ticks)]
    labels = [f"{place:g}" for place in places]
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set_xticks(places, labels)
    axes.set_yticks(places, labels)
    axes.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.6)
    areas = []
    for curve in panel.curves:
        place = scores.index(curve.score)
        colour = COLOURS[place]
        axes.fill_between(*curve.band(), color=colour, alpha=_BAND_OPACITY, linewidth=0)
        (line,) = axes.plot(curve.fpr, curve.tpr, color=colour, ls=DASHES[place], linewidth=1)
        if len(curve.fpr):
            areas.append(
                (line, fitted(curve.score, 10), f"{np.trapezoid(curve.tpr, curve.fpr):.3f}")
            )
    if not areas:
        axes.text(0.95, 0.05, "one class", color=GREY, ha="right", fontsize=7, style="italic")
        return
    # Where names would cover the curves, the legend above the panels has them.
    has_names = CHARACTER_WIDTH * max(len(name) for _, name, _ in areas) + 0.8 < 0.7 * width
    axes.legend(
        [line for line, *_ in areas],
        [f"{name}: {area}" if has_names else area for _, name, area in areas],
        title="AUC",
        title_fontsize=7,
        loc="lower right",
        handlelength=1.6,
        handletextpad=0.4,
        labelspacing=0.2,
        borderaxespad=0.1,
    ).set_in_layout(False)
