"""Names and panels, as the figures of a summary share them."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from boot.report.cells import decimals_to_show, harmless
from boot.report.grid import wrap
from boot.report.heading import capitalised, statistic_name
from boot.report.names import dimensions, has_one_score, score_dimension, score_name
from boot.report.plots.style import COLUMN_WIDTH, PAGE_WIDTH, new_figure
from boot.report.result_texts import thresholds
from boot.results.summary import Row, Summary

# In inches, of the small text in labels and legends.
LINE_HEIGHT = 0.12
CHARACTER_WIDTH = 0.062
_LONGEST_NAME = 100
_MARGIN_COLOUR = "#F5E7B8"
# (most panels, columns)
_GRIDS = ((1, 1), (2, 2), (3, 3), (4, 2), (9, 3), (16, 4), (30, 5), (36, 6))


def fitted(text: str, inches: float) -> str:
    """A user's text, in lines that fit this width."""
    text = harmless(text)
    if len(text) > _LONGEST_NAME:
        text = f"{text[: _LONGEST_NAME // 2]}…{text[-_LONGEST_NAME // 2 :]}"
    return "\n".join(wrap(text, int(inches / CHARACTER_WIDTH)))


def result_names(summary: Summary, rows: Sequence[Row]) -> list[str]:
    """What tells each row's result from the others."""
    named = dimensions(summary) or [score_dimension(summary)]
    return [", ".join(each.label(row) for each in named) for row in rows]


def axis_name(summary: Summary, row: Row | None = None) -> str:
    """The statistic of one row, or of all; with the score, where nothing else names it."""
    name = statistic_name(summary, row)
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
    """Room for these rows' intervals, and for the values that verdicts turn on."""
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
    """Give an x axis of this width as many ticks as leave room between their labels."""
    left, right = axes.get_xlim()
    characters = 4 + max(decimals_to_show(right - left), 0)
    bins = int(inches / (CHARACTER_WIDTH * (characters + 1)))
    axes.xaxis.set_major_locator(MaxNLocator(max(bins, 2), steps=[1, 2, 5, 10]))


def panel_grid(
    titles: Sequence[str], *, aspect: float, share: bool
) -> tuple[Figure, list[Axes], float]:
    """A figure with a titled panel for each title, and a panel's width in inches."""
    columns = next((count for most, count in _GRIDS if len(titles) <= most), 7)
    rows = math.ceil(len(titles) / columns)
    width = {1: COLUMN_WIDTH, 2: 5.2}.get(columns, PAGE_WIDTH)
    room = (width - 0.45) / columns - 0.1
    wrapped = [fitted(title, room) for title in titles]
    title_height = LINE_HEIGHT * max(len(title.splitlines()) for title in wrapped)
    figure = new_figure(width, rows * (room * aspect + title_height + 0.09) + 0.45)
    grid = figure.add_gridspec(rows, columns)
    panels = [figure.add_subplot(grid[place]) for place in range(len(titles))]
    for place, (axes, title) in enumerate(zip(panels, wrapped, strict=True)):
        # A given height spares matplotlib from measuring the axes to find one, at every pass.
        axes.set_title(title, fontsize=7, pad=3, y=1)
        if share:
            is_lowest = place + columns >= len(titles)
            axes.tick_params(labelleft=place % columns == 0, labelbottom=is_lowest)
    return figure, panels, room


def add_legend(figure: Figure, entries: Mapping[str, Any], title: str) -> None:
    """A legend above the axes, in as many columns as fit. The figure grows to hold it."""
    width, height = figure.get_size_inches()
    labels = [fitted(label, width - 0.6) for label in entries]
    longest = max(len(line) for label in labels for line in label.splitlines())
    columns = min(max(int(width / (longest * CHARACTER_WIDTH + 0.45)), 1), len(labels))
    title = fitted(title, width - 0.1)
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
