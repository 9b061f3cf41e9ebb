"""A forest plot shows each result's intervals on a line, with its name and numbers beside them."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from rich.cells import cell_len

from boot.report.heading import capitalised, interval_name, is_averaged, nouns_of
from boot.report.limits import MOST_CURVES, refuse_crowded_figure
from boot.report.names import (
    METRIC,
    dimensions,
    has_one_score,
    method_name,
    metric_name,
    score_dimension,
    score_name,
)
from boot.report.plots.layout import (
    CHARACTER_WIDTH,
    LINE_HEIGHT,
    add_legend,
    draw_thresholds,
    fitted,
    space_ticks,
    threshold_entries,
    value_limits,
)
from boot.report.plots.style import (
    COLOURS,
    COLUMN_WIDTH,
    DASHES,
    GREY,
    MARKERS,
    PAGE_WIDTH,
    method_style,
    new_figure,
    styled,
)
from boot.report.result_texts import ResultTexts
from boot.results.summary import Row, Summary

# In inches.
_METHOD_STEP = 0.055
_WIDEST_NAME = 2.0
# The axes' width in a figure of one column, at least, and in one that has to be wider.
_NARROW_AXES, _WIDE_AXES = 1.2, 2.2
# The ticks and the gap below a panel, without its label.
_AXIS_HEIGHT = 0.33
_PAGE_HEIGHT = 8.0


class _Line(NamedTuple):
    """A result, or without rows the heading of the results below it."""

    name: str
    rows: Sequence[Row] = ()
    estimate: str = ""
    interval: str = ""


@styled()
def forest_plot(summary: Summary) -> Figure:
    """Draw a panel for each metric, in two columns if one would outgrow a page and they fit."""
    refuse_crowded_figure("forest", len(summary.comparisons), 1)
    panels = _panels(summary)
    lines = [line for panel in panels for line in panel]
    results = [line for line in lines if line.rows]
    marks = _METHOD_STEP * len(results[0].rows)
    step = max(marks, *(_text_height(line.name) for line in lines)) + 0.05
    name_width = _text_width([line.name for line in results]) + 0.1
    estimate_width = _text_width([line.estimate for line in results]) + 0.07
    text_width = name_width + estimate_width + _text_width([x.interval for x in results]) + 0.05
    is_tall = step * len(lines) + _AXIS_HEIGHT * (len(panels) - 1) > _PAGE_HEIGHT
    is_narrow = text_width + _NARROW_AXES <= COLUMN_WIDTH
    columns = 2 if is_tall and is_narrow else 1
    if columns > len(panels):
        panels = _halves(lines)
    width = COLUMN_WIDTH if is_narrow else min(text_width + _WIDE_AXES, PAGE_WIDTH)

    # A label is centred under the axes, and may reach as far as the narrower text beside them.
    label_width = width - text_width + 2 * min(name_width, text_width - name_width)
    labels = [fitted(_axis_label(panel[-1].rows[0]), 0.85 * label_width) for panel in panels]
    starts = range(0, len(panels), columns)
    heights = [max(map(len, panels[start : start + columns])) for start in starts]
    below = [max(map(_text_height, labels[start : start + columns])) for start in starts]
    height = step * sum(heights) + _AXIS_HEIGHT * len(heights) + 1.15 * sum(below)
    figure = new_figure(width * columns, height + 0.15)
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights, wspace=0.04)
    styles = _Styles(summary)
    for place, (panel, label) in enumerate(zip(panels, labels, strict=True)):
        axes = figure.add_subplot(grid[place])
        of_metric = [row for row in summary.rows if row.metric == panel[-1].rows[0].metric]
        axes.set_xlim(value_limits(summary, of_metric))
        axes.set(ylim=(heights[place // columns] - 0.5, -0.5), xlabel=label)
        draw_thresholds(summary, axes.axvline, axes.axvspan)
        _draw_intervals(axes, panel, styles, _METHOD_STEP / step)
        _write_beside(axes, panel, name_width, estimate_width)
        space_ticks(axes, width - text_width)
    add_legend(figure, styles.legend_entries() | threshold_entries(summary), _title(summary))
    return figure


def _axis_label(row: Row) -> str:
    return f"Difference in {metric_name(row)}" if row.against else capitalised(metric_name(row))


def _title(summary: Summary) -> str:
    """Say once what holds for all the panels."""
    deciding, *checks = summary.comparisons[0]
    title = interval_name(summary)
    if is_averaged(summary):
        title = f"means over {nouns_of(summary).plurals['runs']}, with {title}"
    if checks:
        title += f"; the numbers are those of {method_name(deciding)}"
    if has_one_score(summary) and summary.roles.groups:
        return f"{score_name(deciding)}: {title}"
    return capitalised(title)


def _panels(summary: Summary) -> list[list[_Line]]:
    """The last name stands on a result's line, and the others head the lines that share them."""
    named = [name for name in dimensions(summary) if name != METRIC] or [score_dimension(summary)]
    *outer, inner = sorted(named, key=lambda column: len(set(map(column.name, summary.rows))) > 1)
    texts = ResultTexts(summary)
    parts = [texts.numbers("estimate", 3), texts.intervals(3)[0], *texts.ranks()]
    by_metric: dict[str, dict[str, list[_Line]]] = {}
    for rows, *numbers in zip(summary.comparisons, *parts, strict=True):
        sections = by_metric.setdefault(rows[0].metric, {})
        heading = ", ".join(column.label(rows[0]) for column in outer)
        if heading not in sections:
            sections[heading] = [_Line(fitted(heading, COLUMN_WIDTH - 0.6))] if outer else []
        name = fitted(inner.label(rows[0]), _WIDEST_NAME)
        estimate, *rest = (text.replace("-", "−") for text in numbers)
        sections[heading].append(_Line(name, rows, estimate, " ".join(rest)))
    return [list(chain(*sections.values())) for sections in by_metric.values()]


def _halves(lines: list[_Line]) -> list[list[_Line]]:
    """Split before a heading, if there are several."""
    starts = [at for at, line in enumerate(lines) if at and not line.rows] or [-(-len(lines) // 2)]
    middle = min(starts, key=lambda at: abs(2 * at - len(lines)))
    return [half for half in (lines[:middle], lines[middle:]) if any(line.rows for line in half)]


def _text_width(texts: Sequence[str]) -> float:
    return CHARACTER_WIDTH * max(map(cell_len, "\n".join(texts).split("\n")))


def _text_height(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1)


class _Styles:
    """With a few scores, colours tell them apart and dashes the methods. Else colours do that."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        scores = list(dict.fromkeys(map(score_name, summary.rows)))
        self._scores = scores if 1 < len(scores) <= MOST_CURVES else []

    def of(self, row: Row, rank: int) -> dict[str, Any]:
        colour, marker = method_style(row.method)
        style = {
            "lw": 0.9 if rank else 1.5,
            "ms": 3.2,
            "color": colour,
            "marker": marker,
            "ls": "-",
        }
        if self._scores:
            place = self._scores.index(score_name(row))
            marker = "" if rank else MARKERS[place]
            style |= {"color": COLOURS[place], "marker": marker, "ls": DASHES[rank]}
        return style

    def legend_entries(self) -> dict[str, Artist]:
        """Each line has its score's name beside it, so the legend needs only the methods."""
        plain: dict[str, Any] = {"color": GREY, "marker": ""} if self._scores else {}
        entries: dict[str, Artist] = {
            method_name(row): Line2D([], [], **self.of(row, rank) | plain)
            for rank, row in enumerate(self._summary.comparisons[0])
        }
        if any(_lacks_interval(row) for row in self._summary.rows):
            entries["no interval"] = Line2D([], [], c=GREY, marker="o", mfc="white", ls="", ms=3.2)
        return entries


def _lacks_interval(row: Row) -> bool:
    return bool(row.interval) and not row.has_interval and math.isfinite(row.estimate)


def _draw_intervals(axes: Axes, lines: Sequence[_Line], styles: _Styles, spacing: float) -> None:
    left, right = axes.get_xlim()
    # Marks of one style are drawn together, as each call costs about a millisecond.
    by_style: dict[tuple[Any, ...], list[tuple[float, ...]]] = {}
    for height, line in enumerate(lines):
        for rank, row in enumerate(line.rows):
            y = height + spacing * (rank - (len(line.rows) - 1) / 2)
            if row.interval:
                found = by_style.setdefault(tuple(styles.of(row, rank).items()), [])
                found.append((y, row.low, row.estimate, row.high))
        if line.rows and not math.isfinite(estimate := line.rows[0].estimate):
            text = "undefined" if math.isnan(estimate) else "infinite"
            axes.text(left, height, f" {text}", color=GREY, fontsize=7, style="italic", va="center")
    for items, found in by_style.items():
        style, (y, low, estimates, high) = dict(items), np.array(found).T
        bounds = np.clip([low, high], left, right)
        axes.hlines(y, bounds[0], bounds[1], color=style["color"], lw=style["lw"], ls=style["ls"])
        style["ls"] = ""
        # A hollow mark is an estimate that has no interval, which a short one would look like.
        hollow: dict[str, Any] = {"mfc": "white", "marker": style["marker"] or "o"}
        for shown, marks in ((~np.isnan(low), style), (np.isnan(low), style | hollow)):
            axes.plot(estimates[shown], y[shown], **marks)
        for bound, edge, arrow in ((low, left, "<"), (high, right, ">")):
            if (infinite := np.isinf(bound)).any():
                tips = np.full(infinite.sum(), edge)
                axes.plot(tips, y[infinite], arrow, color=style["color"], ms=3.2, clip_on=False)


def _write_beside(
    axes: Axes, lines: Sequence[_Line], name_width: float, estimate_width: float
) -> None:
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.set_yticks([])
    indent = 0 if lines[0].rows else 5
    for height, line in enumerate(lines):
        place = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        font: dict[str, Any] = {"fontsize": 7, "va": "center", **place}
        start = -72 * name_width
        if line.rows:
            axes.annotate(line.name, (0, height), (start + indent, 0), **font)
            axes.annotate(line.estimate, (1, height), (72 * estimate_width, 0), ha="right", **font)
            axes.annotate(line.interval, (1, height), (72 * estimate_width + 3, 0), **font)
        else:
            white = {"color": "white", "pad": 0.5}
            axes.annotate(line.name, (0, height), (start, 0), weight="bold", bbox=white, **font)
