"""This module prints the report of `bagging-demo`. The CSV files hold the rest."""

from collections.abc import Sequence

from boot.bagging.api import Report
from boot.bagging.experiment import SINGLE
from boot.bagging.problem import Synthetic
from boot.bagging.results import Model
from boot.report.cells import counted
from boot.report.heading import level_name
from boot_cli.output.terminal import say, show_table

_BOOSTING = "Boosting differs: each tree corrects the ones before it, which reduces bias."


def show_report(report: Report) -> None:
    noun = report.results.set_noun
    _show_setup(report)

    _section(f"Test accuracy in %: mean (sd) over {counted(len(report.results.trials), noun)}")
    _show_gains(report)
    _explain([*report.findings["stability"], *report.findings["gains"], _BOOSTING])

    _section(f"More trees: test accuracy on the first {noun}, and time to grow")
    _show_sizes(report)
    _explain(report.findings["accuracy"])

    _section("Why: B trees with correlation ρ keep ρ + (1 − ρ)/B of one tree's variance")
    distinct = report.distinct.iloc[0]
    resamples = (
        f"Trees differ because a resample holds only {distinct['measured']:.1f}% of the training "
        f"points; 1 − (1 − 1/n)ⁿ is {distinct['expected']:.1f}%."
    )
    _explain([resamples, *report.findings["variance"]])


def _show_setup(report: Report) -> None:
    experiment, first = report.results.experiment, report.results.trials[0]
    problem, settings = experiment.problem, experiment.settings
    sizes = f"{first.train_size:,} training and {len(first.rows):,} test"
    if isinstance(problem, Synthetic):
        boundary = "0, swapped in two corners"
        if problem.slope is not None:
            boundary = f"{problem.slope:g} × x1"
        say(f"Bagging on synthetic points, seed {settings.seed}", style="bold")
        say(
            f"The class is x2 > {boundary}, and {100 * problem.noise:g}% of labels are flipped. "
            f"There are {sizes} points. A stump is a tree with one split."
        )
    else:
        say(f"Bagging on {settings.source}, seed {settings.seed}", style="bold")
        together = f" Rows with one {settings.item!r} stay together." if settings.item else ""
        say(
            f"{counted(len(problem.points), 'row')}, {problem.classes} classes, "
            f"{counted(len(problem.feature_names), 'feature')}; the first random split has {sizes} "
            f"rows.{together} Splits reuse rows, so sd and ρ describe splitting this table again, "
            "not collecting a new one."
        )
        _explain(report.notes)


def _show_gains(report: Report) -> None:
    results = report.results
    names, trees = list(results.formulas), results.experiment.trees
    gains = [results.gain(Model(name, trees), Model(name, SINGLE)) for name in names]
    level = level_name(results.experiment.settings.level)

    def accuracies(size: int) -> list[str]:
        return [
            f"{results.accuracies(n, size).mean():.2f} ({results.sd(n, size):.2f})" for n in names
        ]

    show_table(
        {
            "learner": names,
            "single tree": accuracies(SINGLE),
            f"{trees:,} bagged": accuracies(trees),
            "gain": [gain.gain for gain in gains],
            f"{level} interval": [f"[{gain.low:.2f}, {gain.high:.2f}]" for gain in gains],
        },
        digits=2,
    )


def _show_sizes(report: Report) -> None:
    accuracy = report.accuracy.pivot_table("test", "trees", "learner", sort=False)
    seconds = report.time.loc[report.time["learner"] == "deep", "seconds"]
    show_table(
        {
            "trees": ["single" if size == SINGLE else f"{size:,}" for size in accuracy.index],
            **{str(name): list(column) for name, column in accuracy.items()},
            "ms for deep trees": list(1000 * seconds),
        },
        digits=2,
    )


def _section(title: str) -> None:
    say()
    say(title, style="bold")


def _explain(sentences: Sequence[str]) -> None:
    for sentence in sentences:
        say(f"- {sentence}", indent="  ")
