"""A trend plot shows estimates and intervals along a column, such as the training set's size."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from boot.report.heading import interval_name
from boot.report.limits import pivot_place, refuse_crowded_figure
from boot.report.names import (
    METRIC,
    Dimension,
    group_dimensions,
    has_one_metric,
    method_name,
    score_name,
)
from boot.report.plots.layout import (
    CHARACTER_WIDTH,
    add_legend,
    axis_name,
    draw_thresholds,
    fitted,
    label_axes,
    panel_grid,
    threshold_entries,
    value_limits,
)
from boot.report.plots.style import COLOURS, DASHES, MARKERS, styled
from boot.results.summary import Row, Summary
from boot_config.errors import InputError

# Numbers that span this factor, and crowd at the low end, get a logarithmic axis.
_LOG_SPAN = 10
# In inches: how far apart the scores' marks stand at one value.
_DODGE = 0.035


@styled()
def trend_plot(summary: Summary, along: str | None = None) -> Figure:
    """Draw a line for each score, in a panel for each metric and value of the other columns."""
    others = group_dimensions(summary)
    deciding = [rows[0] for rows in summary.comparisons]
    place = _place(others, deciding, along)
    across = others.pop(place)
    # The mean over the column's values has no place along it.
    deciding = [row for row in deciding if row.group[place]] or deciding
    if not has_one_metric(summary):
        others.append(METRIC)
    panels: dict[tuple[str, ...], list[Row]] = {}
    for row in deciding:
        panels.setdefault(tuple(column.label(row) for column in others), []).append(row)
    scores = list(dict.fromkeys(map(score_name, deciding)))
    refuse_crowded_figure("trend", len(panels), len(scores))

    places, is_numeric = _places(list(dict.fromkeys(map(across.name, deciding))))
    figure, all_axes, width = panel_grid(
        [", ".join(key) for key in panels], aspect=0.8, share=False
    )
    for axes, rows in zip(all_axes, panels.values(), strict=True):
        alike = [row for row in deciding if row.metric == rows[0].metric]
        axes.set_ylim(value_limits(summary, alike))
        axes.grid(axis="y")
        if has_one_metric(summary):
            axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        draw_thresholds(summary, axes.axhline, axes.axhspan)
        _lay_out_axis(axes, places, is_numeric, width)
        for rank, score in enumerate(scores):
            of_score = [row for row in rows if score_name(row) == score]
            points = sorted((places[across.name(r)], r.low, r.estimate, r.high) for r in of_score)
            _draw_line(axes, points, rank, _DODGE * (rank - (len(scores) - 1) / 2))
    label_axes(figure, all_axes, across.header, axis_name(summary))
    entries: dict[str, Artist] = {
        score: Line2D([], [], color=COLOURS[rank], marker=MARKERS[rank], ls=DASHES[rank], ms=3.2)
        for rank, score in enumerate(scores)
    }
    title = f"{interval_name(summary).capitalize()}, {method_name(deciding[0])}"
    add_legend(figure, entries | threshold_entries(summary), title)
    return figure


def _place(columns: Sequence[Dimension], rows: Sequence[Row], along: str | None) -> int:
    """Find the column that was named, or else the last of those with the most numbers."""
    if not columns:
        raise InputError("A trend runs along a group column, and there is none. Add one with --by.")
    if along:
        return pivot_place([column.header for column in columns], along)
    counts = [sum(map(_is_number, set(map(column.name, rows)))) for column in columns]
    return max(reversed(range(len(columns))), key=counts.__getitem__)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _places(names: Sequence[str]) -> tuple[dict[str, float], bool]:
    """Numbers stand at their values. With words among them, all are evenly spaced, in order."""
    if all(map(_is_number, names)):
        return {name: float(name) for name in sorted(names, key=float)}, True
    return {name: place for place, name in enumerate(names)}, False


def _lay_out_axis(axes: Axes, places: dict[str, float], is_numeric: bool, width: float) -> None:
    values = np.array(list(places.values()), dtype=float)
    least, most = values[0], values[-1]
    is_log = is_numeric and 0 < least * _LOG_SPAN <= most and np.median(values) < most / 3
    scaled = np.log(values) if is_log else values
    extent = scaled[-1] - scaled[0] or 1
    limits = scaled[0] - 0.12 * extent, scaled[-1] + 0.12 * extent
    axes.set(xscale="log" if is_log else "linear", xlim=np.exp(limits) if is_log else limits)
    inches = (scaled - scaled[0]) / (1.24 * extent) * width
    # Words are slanted to make room. Of numbers, those that would collide go without a label.
    label_width = CHARACTER_WIDTH * (max(map(len, places)) + 1)
    is_slanted = not is_numeric and label_width * len(places) > width
    ticks, last = {}, -math.inf
    for (name, value), at in zip(places.items(), inches, strict=True):
        if at - last >= (0.13 if is_slanted else label_width):
            ticks[value], last = fitted(name, 1.2), at
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks(list(ticks), list(ticks.values()), **slant)  # type: ignore[arg-type]
    axes.minorticks_off()


def _draw_line(axes: Axes, points: Sequence[tuple[float, ...]], rank: int, dodge: float) -> None:
    x, low, estimate, high = np.reshape(points, (-1, 4)).T
    shifted = axes.transData + ScaledTranslation(dodge, 0, axes.figure.dpi_scale_trans)
    colour, bounds = COLOURS[rank], np.clip([low, high], *axes.get_ylim())
    axes.vlines(x, bounds[0], bounds[1], color=colour, lw=1, transform=shifted)
    axes.plot(x, estimate, color=colour, ls=DASHES[rank], lw=0.9, transform=shifted)
    # A hollow mark is an estimate that has no interval.
    for shown, face in ((~np.isnan(low), colour), (np.isnan(low), "white")):
        style = {"color": colour, "mfc": face, "ms": 3.2, "transform": shifted}
        axes.plot(x[shown], estimate[shown], MARKERS[rank], **style)  # type: ignore[arg-type]
