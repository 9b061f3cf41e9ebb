"""This module lays out the panels, labels, ticks and legends that the figures share."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from boot.report.cells import harmless
from boot.report.grid import wrap
from boot.report.heading import capitalised, is_averaged, nouns_of, statistic_name
from boot.report.names import dimensions, has_one_metric, has_one_score, score_dimension, score_name
from boot.report.plots.style import COLUMN_WIDTH, PAGE_WIDTH, new_figure
from boot.report.result_texts import thresholds
from boot.results.summary import Row, Summary

# In inches, of the small text in labels and legends.
LINE_HEIGHT = 0.12
CHARACTER_WIDTH = 0.062
_LONGEST_NAME = 100
_MOST_TICKS = 7
_MARGIN_COLOUR = "#F5E7B8"
# Up to so many panels stand in so many columns.
_GRIDS = ((1, 1), (2, 2), (3, 3), (4, 2), (9, 3), (16, 4), (30, 5), (36, 6))


def fitted(text: str, inches: float, longest: int = _LONGEST_NAME) -> str:
    """Wrap a user's text into lines that fit this width. A very long one loses its middle."""
    text = harmless(text)
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[-longest // 2 :]}"
    return "\n".join(wrap(text, int(inches / CHARACTER_WIDTH)))


def result_names(summary: Summary, rows: Sequence[Row]) -> list[str]:
    """Name each row by what tells its result from the others."""
    named = dimensions(summary) or [score_dimension(summary)]
    return [", ".join(dimension.label(row) for dimension in named) for row in rows]


def axis_name(summary: Summary) -> str:
    """Name the axis that all panels share. Several metrics are left to the panels' titles."""
    if has_one_metric(summary):
        name = statistic_name(summary)
    else:
        name = "difference" if summary.has_pairs else "estimate"
        if is_averaged(summary):
            name += f", averaged over {nouns_of(summary).plurals['runs']}"
    if has_one_score(summary) and dimensions(summary):
        return f"{score_name(summary.rows[0])}: {name}"
    return capitalised(name)


def label_axes(figure: Figure, panels: Sequence[Axes], across: str, up: str) -> None:
    """Name the two axes once, however many panels there are."""
    across, up = (
        fitted(across, figure.get_figwidth() * 0.7),
        fitted(up, figure.get_figheight() * 0.7),
    )
    if len(panels) == 1:
        panels[0].set(xlabel=across, ylabel=up)
    else:
        figure.supxlabel(across)
        figure.supylabel(up)


def value_limits(
    summary: Summary, rows: Sequence[Row], more: Sequence[float] = ()
) -> tuple[float, float]:
    """Return axis limits that hold these rows' intervals, the reference and the margin."""
    values = [value for row in rows for value in (row.low, row.estimate, row.high)]
    finite = [
        value for value in (*values, *more, *thresholds(summary)) if math.isfinite(value)
    ] or [0, 1]
    least, most = min(finite), max(finite)
    padding = 0.05 * (most - least or abs(most) or 1)
    return least - padding, most + padding


def draw_thresholds(summary: Summary, line: Callable[..., Any], band: Callable[..., Any]) -> None:
    """Mark the reference and the margin, with an axes' vertical or horizontal functions."""
    if values := thresholds(summary):
        line(values[0], color="black", linewidth=0.7, zorder=1)
    if values[1:]:
        band(*values[1:], color=_MARGIN_COLOUR, linewidth=0, zorder=0)


def threshold_entries(summary: Summary) -> dict[str, Any]:
    return {f"margin ±{summary.margin:g}": Patch(color=_MARGIN_COLOUR)} if summary.margin else {}


def space_ticks(axes: Axes, inches: float) -> None:
    """Give an x axis of this width three ticks or more, as round as leaves their labels apart."""
    left, right = axes.get_xlim()
    for multiples in ([1, 2, 5, 10], [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10]):
        for bins in range(_MOST_TICKS, 1, -1):
            locator = MaxNLocator(bins, steps=multiples)
            ticks = [tick for tick in locator.tick_values(left, right) if left <= tick <= right]
            if len(ticks) < 3:
                continue
            longest = max(map(len, axes.xaxis.get_major_formatter().format_ticks(ticks)))
            if inches * (ticks[1] - ticks[0]) / (right - left) >= CHARACTER_WIDTH * (longest + 1):
                axes.xaxis.set_major_locator(locator)
                return
    axes.xaxis.set_major_locator(MaxNLocator(2))


def panel_grid(
    titles: Sequence[str], *, aspect: float, share: bool
) -> tuple[Figure, list[Axes], float]:
    """Return a figure, a panel for each title, and the width of a panel in inches."""
    columns = next((count for most, count in _GRIDS if len(titles) <= most), 7)
    rows = math.ceil(len(titles) / columns)
    width = {1: COLUMN_WIDTH, 2: 5.2}.get(columns, PAGE_WIDTH)
    panel_width = (width - 0.45) / columns - 0.1
    wrapped = [fitted(title, panel_width) for title in titles]
    title_height = LINE_HEIGHT * max(len(title.splitlines()) for title in wrapped)
    figure = new_figure(width, rows * (panel_width * aspect + title_height + 0.09) + 0.45)
    grid = figure.add_gridspec(rows, columns)
    panels = [figure.add_subplot(grid[place]) for place in range(len(titles))]
    for place, (axes, title) in enumerate(zip(panels, wrapped, strict=True)):
        # A given height spares matplotlib from measuring the axes to find one, at every pass.
        axes.set_title(title, fontsize=7, pad=3, y=1)
        if share:
            is_lowest = place + columns >= len(titles)
            axes.tick_params(labelleft=place % columns == 0, labelbottom=is_lowest)
    return figure, panels, panel_width


def add_legend(figure: Figure, entries: Mapping[str, Any], title: str) -> None:
    """Put a legend above the axes, in as many columns as fit. The figure grows to hold it."""
    width, height = figure.get_size_inches()
    labels = [fitted(label, width - 0.6) for label in entries]
    longest = max(len(line) for label in labels for line in label.splitlines())
    columns = min(max(int(width / (longest * CHARACTER_WIDTH + 0.45)), 1), len(labels))
    title = fitted(title, width - 0.1, 3 * _LONGEST_NAME)
    lines = math.ceil(sum(len(label.splitlines()) for label in labels) / columns)
    figure.set_figheight(height + 1.25 * LINE_HEIGHT * (lines + len(title.splitlines())))
    figure.legend(
        list(entries.values()),
        labels,
        title=title,
        title_fontsize=7,
        loc="outside upper center",
        ncols=columns,
        columnspacing=1.2,
        handletextpad=0.5,
    )
