"""This module draws each method's simulated coverage beside the stated level."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from boot.report.cells import counted
from boot.report.heading import level_name
from boot.report.plots.layout import CHARACTER_WIDTH, LINE_HEIGHT, add_legend, fitted, panel_grid
from boot.report.plots.power import label_sizes
from boot.report.plots.style import (
    COLOURS,
    COLUMN_WIDTH,
    DASHES,
    MARKERS,
    PAGE_WIDTH,
    method_style,
    new_figure,
    styled,
)
from boot.simulation.coverage import Coverage
from boot.simulation.experiment import CoverageReport
from boot.simulation.findings import rule_names

Case = Sequence[Coverage]
Style = dict[str, Any]

_ERROR_BAR = 1.96
_MOST_PANELS = 3
# In inches.
_RULE_STEP = 0.055
_WIDEST_NAME = 1.5
_PAGE_HEIGHT = 8.0
_AXIS = "Coverage (%)"


@styled()
def coverage_plot(report: CoverageReport) -> Figure:
    """Against the number of runs where that varies by design; else a line per design or group."""
    first = report.cases[0]
    names, styles = rule_names(first), _styles(first)
    has_curves = not report.settings.like and len({case[0].runs for case in report.cases}) > 1
    figure = _against_runs(report, styles) if has_curves else _side_by_side(report, names, styles)

    entries: dict[str, Artist | tuple[Artist, ...]] = {}
    if has_curves or not _is_lone(report):
        entries = {n: Line2D([], [], **style) for n, style in zip(names, styles, strict=True)}
    level = level_name(report.settings.level)
    entries[f"stated level, {level}"] = Line2D([], [], color="black", lw=0.7)
    row, subject = first[0], report.statistic.removeprefix("the ")
    about = [f"{row.studies:,} studies a point, ±{_ERROR_BAR} SE"]
    if not has_curves and _is_lone(report):
        group = ", ".join(f"{column}={value}" for column, value in row.scenario.key.items())
        about.insert(0, group or f"{counted(row.runs, 'run')} × {counted(row.items, 'item')}")
    elif row.scenario.key:
        about.append(f"by {', '.join(row.scenario.key)}")
    if any(row.is_withheld for row in report.rows):
        about.append("a gap is unknown")
    add_legend(figure, entries, f"{subject[0].upper()}{subject[1:]}: {'; '.join(about)}")
    return figure


def _subject(report: CoverageReport, case: Case) -> str:
    return case[0].subject + ("" if report.has_one_metric else f", {case[0].metric}")


def _line(report: CoverageReport, case: Case) -> tuple[str, ...]:
    row = case[0]
    return tuple(row.scenario.key.values()) if report.settings.like else (f"{row.items:,} items",)


def _has_panels(report: CoverageReport) -> bool:
    return len({_subject(report, case) for case in report.cases}) <= _MOST_PANELS


def _is_lone(report: CoverageReport) -> bool:
    """Whether each panel has one case, whose methods can then each have a line."""
    return _has_panels(report) and len({_line(report, case) for case in report.cases}) == 1


def _styles(case: Case) -> list[Style]:
    """A method keeps its colour from the other figures, unless it is the only one."""
    is_one_method = len({row.method for row in case}) == 1
    styles = []
    for place, row in enumerate(case):
        earlier = sum(other.method == row.method for other in case[:place])
        colour, marker = method_style(row.method)
        if is_one_method and len(case) > 1:
            colour, marker = COLOURS[place], MARKERS[place]
        elif earlier:
            marker = MARKERS[(MARKERS.index(marker) + earlier - 1) % len(MARKERS)]
        face = "white" if earlier else colour
        styles.append(
            {"color": colour, "marker": marker, "mfc": face, "ls": DASHES[earlier], "ms": 3.2}
        )
    return styles


def _percentages(rows: Sequence[Coverage]) -> tuple[np.ndarray, np.ndarray]:
    """Return the coverage, and its error bar's two lengths, which keep it between 0 and 100."""
    coverage, se = 100 * np.array([(row.coverage, row.coverage_se) for row in rows]).T
    return coverage, np.minimum(_ERROR_BAR * se, [coverage, 100 - coverage])


def _limits(report: CoverageReport) -> tuple[float, float]:
    coverage, (down, _) = _percentages(report.rows)
    least = float(np.nanmin([*(coverage - down), 100 * report.settings.level - 3]))
    padding = 0.04 * (100 - least)
    return least - padding, 100 + padding


def _against_runs(report: CoverageReport, styles: Sequence[Style]) -> Figure:
    by_panel: dict[str, list[Case]] = {}
    for case in report.cases:
        title = f"{_subject(report, case)}, {case[0].items:,} items"
        title = "" if report.settings.is_normal_mean else title
        by_panel.setdefault(title, []).append(case)
    figure, panels, _ = panel_grid(list(by_panel), aspect=0.7, share=True)
    limits = _limits(report)
    for axes, cases in zip(panels, by_panel.values(), strict=True):
        runs = [case[0].runs for case in cases]
        for rank, rows in enumerate(zip(*cases, strict=True)):
            # A little apart, or the error bars would hide each other.
            nudge = (runs[-1] / runs[0]) ** (0.012 * (rank - (len(styles) - 1) / 2))
            coverage, errors = _percentages(rows)
            axes.errorbar(
                np.multiply(runs, nudge), coverage, errors, elinewidth=0.7, **styles[rank]
            )
        axes.axhline(100 * report.settings.level, color="black", lw=0.7, zorder=1)
        axes.set_ylim(limits)
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
        label_sizes(axes, runs)
    figure.supxlabel("Runs")
    figure.supylabel(_AXIS)
    return figure


def _side_by_side(report: CoverageReport, names: Sequence[str], styles: Sequence[Style]) -> Figure:
    """A panel per score or pair, if few. Methods share a line, unless there is one design."""
    has_panels = _has_panels(report)
    is_lone = _is_lone(report)

    def place_of(case: Case) -> tuple[str, tuple[str, ...]]:
        subject, line = _subject(report, case), _line(report, case)
        return (subject, line) if has_panels else ("", (*line, subject))

    places = list(map(place_of, report.cases))
    titles, lines = (list(dict.fromkeys(part)) for part in zip(*places, strict=True))
    labels = [fitted(name, _WIDEST_NAME) for name in (names if is_lone else map(", ".join, lines))]
    text_height = LINE_HEIGHT * max(label.count("\n") + 1 for label in labels)
    # Many lines are squeezed towards one page, as far as their marks stay apart.
    squeeze = float(np.clip(_PAGE_HEIGHT / len(labels) / (_RULE_STEP * (len(names) + 1)), 0.6, 1))
    rule_step = 0 if is_lone else _RULE_STEP * squeeze
    step = max(text_height + 0.07 * squeeze, rule_step * (len(names) + 1))
    width = COLUMN_WIDTH if len(titles) < _MOST_PANELS else PAGE_WIDTH
    panel_width = (width - min(CHARACTER_WIDTH * max(map(len, labels)), _WIDEST_NAME)) / len(titles)

    figure = new_figure(width, step * len(labels) + 0.85)
    apart = {"wspace": 0.08}
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False, gridspec_kw=apart)[0]
    for axes, title in zip(panels, titles, strict=True):
        in_panel = [
            (case, line) for case, (t, line) in zip(report.cases, places, strict=True) if t == title
        ]
        for rank, style in enumerate(styles):
            offset = rank if is_lone else rule_step / step * (rank - (len(styles) - 1) / 2)
            heights = [lines.index(line) + offset for _, line in in_panel]
            coverage, errors = _percentages([case[rank] for case, _ in in_panel])
            marks = style | {"ls": "", "ms": style["ms"] * squeeze}
            axes.errorbar(coverage, heights, xerr=errors, elinewidth=0.9 * squeeze, **marks)
        axes.set_title(fitted(title, panel_width), pad=3)
        _frame(axes, report, labels, ruled=not is_lone)
    figure.supxlabel(_AXIS)
    return figure


def _frame(axes: Axes, report: CoverageReport, labels: Sequence[str], *, ruled: bool) -> None:
    axes.set(xlim=_limits(report), ylim=(len(labels) - 0.5, -0.5))
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    axes.axvline(100 * report.settings.level, color="black", lw=0.7, zorder=1)
    for line in range(1, len(labels) if ruled else 0):
        axes.axhline(line - 0.5, color="#D0D0D0", lw=0.4, zorder=1)
