"""This module draws the bagging demo's decision boundaries, and accuracy by the number of trees."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from boot.arrays import Codes
from boot.bagging.api import Report
from boot.bagging.experiment import SINGLE, TREE_NAMES
from boot.bagging.problem import Points, Synthetic
from boot.report.cells import counted
from boot.report.plots.style import COLOURS, GREY, PAGE_WIDTH, new_figure, styled

_PIXELS = 300
# More training points than this would hide the regions beneath them.
_MOST_DOTS = 500
_CLASS_STYLES = (("−1", COLOURS[0], "o"), ("+1", COLOURS[1], "^"))


@styled()
def bagging_plot(report: Report) -> Figure:
    """Draw a column per learner. A user's table has no plane to draw, and gets only the curves."""
    problem = report.results.experiment.problem
    if not isinstance(problem, Synthetic):
        figure = new_figure(PAGE_WIDTH, 2.6)
        _draw_curves(figure, report)
        return figure
    figure = new_figure(PAGE_WIDTH, 7.8)
    rows = figure.add_gridspec(2, 1, height_ratios=(5.3, 2.5))
    _draw_boundaries(figure.add_subfigure(rows[0]), report, problem)
    _draw_curves(figure.add_subfigure(rows[1]), report)
    return figure


def _draw_boundaries(figure: SubFigure, report: Report, problem: Synthetic) -> None:
    experiment, first = report.results.experiment, report.results.trials[0]
    centres = (2 * np.arange(_PIXELS) + 1) / _PIXELS - 1
    grid = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).astype(np.float32)
    train, trees = problem.split(0).train, experiment.trees
    truth = problem.true_class(grid).reshape(_PIXELS, _PIXELS)
    columns = figure.subplots(2, 3, sharex=True, sharey=True).T
    for (name, grown), panels in zip(
        experiment.first_ensembles(grid).items(), columns, strict=True
    ):
        elected = {SINGLE: grown.single, trees: grown.elected[trees]}
        for axes, (size, classes) in zip(panels, elected.items(), strict=True):
            _draw_plane(axes, classes, train)
            axes.contour(
                centres, centres, truth, [0.5], colors="black", linestyles="--", linewidths=0.8
            )
            count = (
                f"Single {TREE_NAMES[name]}" if size == SINGLE else counted(size, TREE_NAMES[name])
            )
            axes.set_title(f"{count}: {first.accuracy(name, size):.1f}%")
            axes.label_outer()
    shown = f" ({_MOST_DOTS} points shown)" if len(train) > _MOST_DOTS else ""
    figure.suptitle(
        f"(a) Predicted class and test accuracy on the first synthetic training set{shown}"
    )
    handles = [
        Line2D([], [], color=colour, marker=marker, linestyle="", label=f"class {name}")
        for name, colour, marker in _CLASS_STYLES
    ]
    handles.append(Line2D([], [], color="black", linestyle="--", lw=0.8, label="true boundary"))
    figure.legend(handles=handles, loc="outside lower center", ncols=3)


def _draw_plane(axes: Axes, classes: Codes, train: Points) -> None:
    # The second class is darker, so that the regions survive a print in grey.
    tints = 1 - np.array([[0.14], [0.34]]) * (1 - np.array([to_rgb(s[1]) for s in _CLASS_STYLES]))
    image = tints[classes].reshape(_PIXELS, _PIXELS, 3)
    axes.imshow(
        image, origin="lower", extent=(-1, 1, -1, 1), interpolation="nearest", aspect="auto"
    )
    features, labels = train.features[:_MOST_DOTS], train.labels[:_MOST_DOTS]
    for label, (_, colour, marker) in enumerate(_CLASS_STYLES):
        x, y = features[labels == label].T
        axes.scatter(x, y, s=9, c=colour, marker=marker, edgecolors="white", linewidths=0.25)
    ticks = (-1, 0, 1)
    axes.set(xlim=(-1, 1), ylim=(-1, 1), xticks=ticks, yticks=ticks, xlabel="x₁", ylabel="x₂")
    axes.spines[:].set_visible(True)


def _draw_curves(figure: Figure | SubFigure, report: Report) -> None:
    results = report.results
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    for name, axes in zip(results.formulas, panels, strict=True):
        curve = report.curve[report.curve["learner"] == name]
        # One training set on which the vote is tied would put a spike into a mean and its sd.
        sizes, low, high = curve["bagged_trees"], curve["p10"], curve["p90"]
        (line,) = axes.plot(sizes, curve["median"], color=COLOURS[2], marker="o", markersize=2.5)
        band = axes.fill_between(sizes, low, high, color=COLOURS[2], alpha=0.2, lw=0)
        single = axes.axhline(
            float(np.median(results.accuracies(name, SINGLE))), color=GREY, linestyle=":"
        )
        axes.set(
            title=f"{TREE_NAMES[name].capitalize()}s", xscale="log", xlabel="Number of bagged trees"
        )
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if sizes.max() <= 200 else (1,)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.grid(axis="y")
    panels[0].set_ylabel("Test accuracy (%)")
    part = "(b) " if results.is_synthetic else ""
    figure.suptitle(f"{part}Test accuracy over {counted(len(results.trials), results.set_noun)}")
    figure.legend(
        [line, band, single],
        ["bagged, median", "10th to 90th percentile", "single tree on all training points, median"],
        loc="outside lower center",
        ncols=3,
    )
