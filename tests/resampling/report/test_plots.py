import itertools
import math
import warnings
import xml.etree.ElementTree as ElementTree
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import StepPatch

from boot.analysis.roc_bands import BAND_RATES, Curve, Panel
from boot.report.plots.forest import forest_plot
from boot.report.plots.replicates import replicates_plot
from boot.report.plots.roc import roc_plot
from boot.report.plots.style import COLUMN_WIDTH, PAGE_WIDTH, figure_bytes, new_figure
from boot.report.plots.trend import trend_plot
from boot_config.errors import InputError
from made_summaries import made_summary

FORTY = [(f"platform{n // 4}", str(n)) for n in range(40)]


def made_roc_plot(summary):
    rates, line = np.array(BAND_RATES), np.array([0.0, 1.0])
    first = summary.rows[0]
    curves = [
        Curve(name, line, line, rates**2, rates**0.5) for name in (first.score, first.against)
    ]
    return roc_plot(summary, [Panel(rows[0].group, curves) for rows in summary.comparisons])


@pytest.mark.parametrize(
    ("suffix", "start"), [(".png", b"\x89PNG"), (".SVG", b"<?xml"), (".pdf", b"%PDF")]
)
def test_the_same_summary_gives_the_same_bytes(suffix, start, monkeypatch):
    files = []
    for clock in ("1", "1000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        files.append(figure_bytes(forest_plot(made_summary([("平台", "1")])), suffix))
    assert files[0] == files[1]
    assert files[0].startswith(start)


@pytest.mark.parametrize("plot", [forest_plot, trend_plot, replicates_plot, made_roc_plot])
def test_names_stay_text(plot):
    summary = made_summary([("$x^$ 平台<\x1b",)], ["g"], [("_a", r"$\b$")])
    text = " ".join(ElementTree.fromstring(figure_bytes(plot(summary), ".svg")).itertext())
    assert all(name in text for name in (r"$x^$ 平台<\x1b", "_a", r"$\b$"))


def test_the_forest_draws_each_interval_beside_its_name_and_numbers():
    summary = made_summary(scores=["d", "e"], method="all")
    figure = forest_plot(summary)
    (axes,) = figure.axes
    texts = {}
    for text in axes.texts:
        texts.setdefault(text.xy[1], []).append(text.get_text())
    drawn, colours = [], {}
    for lines in axes.collections:
        for start, stop in lines.get_segments():
            line = round(start[1])
            heading = next(texts[at][0] for at in range(line, -1, -1) if len(texts[at]) == 1)
            drawn.append((heading, *texts[line], start[0], stop[0]))
            colours.setdefault(texts[line][0], set()).add(tuple(lines.get_color()[0]))
    assert sorted(drawn) == sorted(
        (
            "{}, n_ref {}".format(*row.group),
            row.score,
            f"{first.estimate:.3f}",
            f"[{first.low:.3f}, {first.high:.3f}]",
            row.low,
            row.high,
        )
        for first, *checks in summary.comparisons
        for row in (first, *checks)
    )
    assert len(colours["d"]) == len(colours["e"]) == 1
    assert colours["d"] != colours["e"]
    assert figure.get_figwidth() == COLUMN_WIDTH


@pytest.mark.parametrize(
    ("values", "places", "scale"),
    [
        (["25", "10", "40"], [25, 10, 40], "linear"),
        (["10", "100", "1e3"], [10, 100, 1000], "log"),
        (["10", "25", "all"], [0, 1, 2], "linear"),
    ],
)
def test_a_trend_puts_each_interval_at_its_value(values, places, scale):
    summary = made_summary([(n, site) for site in "ab" for n in values], ["n", "site"])
    panels = trend_plot(summary).axes
    drawn = [
        (axes.get_title(), start[0], start[1], stop[1])
        for axes in panels
        for start, stop in axes.collections[0].get_segments()
    ]
    assert sorted(drawn) == sorted(
        (row.group[1], places[values.index(row.group[0])], row.low, row.high)
        for row, _ in summary.comparisons
    )
    assert {(axes.get_xscale(), axes.get_ylim()) for axes in panels} == {
        (scale, panels[0].get_ylim())
    }


def test_a_trend_needs_a_group_column():
    with pytest.raises(InputError, match="--by"):
        trend_plot(made_summary([()], []))


def test_replicate_panels_share_a_scale():
    assert len({axes.get_xlim() for axes in replicates_plot(made_summary()).axes}) == 1


@pytest.mark.parametrize(
    ("plot", "method"),
    [(forest_plot, "all"), (forest_plot, "crossed-t,two-level"), (made_roc_plot, "crossed")],
)
def test_forty_groups_fit_a_page_and_no_names_collide(plot, method):
    figure = plot(made_summary(FORTY, method=method))
    FigureCanvasAgg(figure).draw()
    texts = [text for axes in figure.axes for text in (axes.title, *axes.texts)]
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    assert len(boxes) >= 40
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert figure.get_figwidth() <= PAGE_WIDTH
    assert figure.get_figheight() <= 10


@pytest.mark.parametrize("plot", [forest_plot, replicates_plot])
def test_missing_endless_and_empty_intervals_are_drawn(plot):
    ends = [(math.nan, math.nan), (-math.inf, 0.1), (0.0, 0.0)]
    summary = made_summary([("a",), ("b",), ("c",)], ["g"], ends=lambda place, _: ends[place])
    text = figure_bytes(plot(summary), ".svg").decode()
    assert ("undefined" if plot is forest_plot else "no resampled") in text


def test_an_exact_histogram_weighs_each_value_by_its_probability():
    summary = made_summary([()], [], method="sampling-level")
    summary.rows[0].replicates = np.array([0.0, 1.0, math.nan])
    summary.rows[0].probabilities = np.array([0.2, 0.6, 0.2])
    bars = replicates_plot(summary).findobj(StepPatch)[0].get_data().values
    assert (bars[0], bars[-1]) == pytest.approx((0.25, 0.75))


@pytest.mark.parametrize("plot", [forest_plot, replicates_plot, made_roc_plot])
@pytest.mark.parametrize("groups", [[()], [("a long name " * 20,), ("b",)]])
def test_nothing_falls_off_the_page(plot, groups):
    pair = ("gradient_boosting_" * 4, "logistic_regression")
    summary = made_summary(groups, ["g"] * len(groups[0]), [pair], method="all", average="runs")
    figure = plot(summary)
    FigureCanvasAgg(figure).draw()
    assert all(figure.bbox_inches.contains(*corner) for corner in figure.get_tightbbox().corners())


@pytest.mark.parametrize("groups", [1, 3, 12])
@pytest.mark.parametrize("metrics", [["auc"], ["auc", "ap", "pauc@0.2"]])
def test_a_forest_has_space_for_each_line_and_three_ticks_apart(groups, metrics):
    names = [(str(number),) for number in range(groups)]
    made = [made_summary(names, ["g"], metric=metric) for metric in metrics]
    rows = [replace(row, average="runs") for summary in made for row in summary.rows]
    figure = forest_plot(replace(made[0], rows=rows))
    FigureCanvasAgg(figure).draw()
    assert len(figure.axes) == len(metrics)
    for axes in figure.axes:
        assert axes.bbox.height / figure.dpi > 0.14 * groups
        left, right = axes.get_xlim()
        ticks = [tick for tick in axes.get_xticklabels() if left <= tick.get_position()[0] <= right]
        boxes = [tick.get_window_extent() for tick in ticks]
        assert len(boxes) >= 3
        assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_a_layout_that_collapses_is_not_passed_over():
    figure = new_figure(1, 0.3)
    figure.add_subplot().set_xlabel("a\nb\nc")
    with pytest.raises(UserWarning, match="collapsed"):
        figure_bytes(figure, ".png")
    notes = []
    with warnings.catch_warnings(action="always"):
        figure_bytes(figure, ".png", notes.append)
    assert "no space" in notes[0]
