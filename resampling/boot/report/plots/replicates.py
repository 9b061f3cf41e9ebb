"""This module draws each result's bootstrap replicates as a histogram, above its intervals."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from boot.arrays import Floats
from boot.report.heading import level_name
from boot.report.limits import refuse_crowded_figure
from boot.report.names import method_name
from boot.report.plots.layout import (
    add_legend,
    axis_name,
    draw_thresholds,
    label_axes,
    panel_grid,
    result_names,
    space_ticks,
    threshold_entries,
    value_limits,
)
from boot.report.plots.style import DASHES, GREY, method_style, styled
from boot.results.summary import Row, Summary

_BINS = 30
# The share of the values, at either end, that may lie outside the panel.
_TAIL = 0.0005
# The distance between intervals, as a share of the tallest bar.
_INTERVAL_STEP = 0.09


@styled()
def replicates_plot(summary: Summary) -> Figure:
    """Draw a panel for each result, on one scale per metric. The rows must hold replicates."""
    comparisons = summary.comparisons
    refuse_crowded_figure("replicates", len(comparisons), 1)
    titles = result_names(summary, [rows[0] for rows in comparisons])
    figure, panels, width = panel_grid(titles, aspect=0.85, share=False)
    extents: dict[str, list[float]] = defaultdict(list)
    for axes, rows in zip(panels, comparisons, strict=True):
        extents[rows[0].metric] += _draw_panel(axes, rows)
    for axes, (first, *_) in zip(panels, comparisons, strict=True):
        alike = [row for row in summary.rows if row.metric == first.metric]
        axes.set_xlim(value_limits(summary, alike, extents[first.metric]))
        space_ticks(axes, width)
        if axes.axison:
            draw_thresholds(summary, axes.axvline, axes.axvspan)
    label_axes(figure, panels, axis_name(summary), "Share of resamples")
    entries = {}
    for rank, row in enumerate(comparisons[0]):
        colour, marker = method_style(row.method)
        entries[method_name(row)] = Line2D(
            [], [], color=colour, ls=DASHES[rank], marker=marker, ms=3
        )
    level = level_name(summary.settings.level)
    entries |= threshold_entries(summary)
    add_legend(figure, entries, f"Resampled values, above each estimate and {level} interval")
    return figure


def _draw_panel(axes: Axes, rows: Sequence[Row]) -> list[float]:
    """Draw one result, and return the lowest and highest value that its bars cover."""
    axes.spines["left"].set_visible(False)
    axes.set_yticks([])
    drawn = {rank: found for rank, row in enumerate(rows) if (found := _values_and_weights(row))}
    if not drawn:
        axes.set_axis_off()
        axes.text(
            0.5,
            0.5,
            "no resampled\nvalues",
            color=GREY,
            ha="center",
            fontsize=7,
            transform=axes.transAxes,
        )
        return []
    edges = _edges(list(drawn.values()))
    shares = {
        rank: np.histogram(values, edges, weights=weights)[0] / weights.sum()
        for rank, (values, weights) in drawn.items()
    }
    step = _INTERVAL_STEP * max(bars.max() for bars in shares.values())
    for rank, row in enumerate(rows):
        colour, marker = method_style(row.method)
        if rank == 0 and rank in shares:
            axes.stairs(shares[rank], edges, fill=True, color=colour, alpha=0.15, linewidth=0)
        if rank in shares:
            axes.stairs(shares[rank], edges, color=colour, linestyle=DASHES[rank], linewidth=0.9)
        if row.has_interval:
            height = -step * (rank + 1)
            axes.plot([row.low, row.high], [height, height], color=colour)
            axes.plot(row.estimate, height, marker, color=colour, ms=3)
    axes.set_ylim(bottom=-step * (len(rows) + 1))
    return [edges[0], edges[-1]]


def _values_and_weights(row: Row) -> tuple[Floats, Floats] | None:
    if row.replicates is None or not (finite := np.isfinite(row.replicates)).any():
        return None
    weights = np.ones(len(finite)) if row.probabilities is None else row.probabilities
    return row.replicates[finite], weights[finite]


def _edges(samples: Sequence[tuple[Floats, Floats]]) -> Floats:
    """Return the edges of bins that all methods share, so that their heights can be compared."""
    extremes = [
        np.quantile(values, [_TAIL, 1 - _TAIL], weights=weights, method="inverted_cdf")
        for values, weights in samples
    ]
    least, most = np.min(extremes), np.max(extremes)
    if most - least <= 1e-12 * abs(most):
        spread = 0.01 * (abs(most) or 1)
        return np.linspace(most - spread, most + spread, _BINS)
    return np.linspace(least, most, _BINS + 1)
