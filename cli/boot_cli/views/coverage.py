"""This module prints the result of `coverage`."""

import math
from collections.abc import Callable

from boot.report.cells import number_text
from boot.report.heading import level_name
from boot.simulation.coverage import Coverage
from boot.simulation.experiment import CoverageReport
from boot.simulation.findings import findings, rule_names, standing
from boot_cli.output.delivery import show_grid
from boot_cli.output.terminal import say
from boot_config.design import Design

_EFFECTS = ("run", "shift", "item", "cell", "noise")


def show_coverage(report: CoverageReport) -> None:
    settings, rows, first = report.settings, report.rows, report.cases[0]
    level = level_name(settings.level)
    say(f"Coverage of {level} intervals for {report.statistic}", style="bold")
    studies = "studies drawn from your rows" if settings.like else "simulated studies"
    method = ", method sampling-level" if settings.is_normal_mean else ""
    say(
        f"{first[0].studies:,} {studies} a line, {first[0].resamples:,} resamples, "
        f"seed {first[0].seed}{method}"
    )
    if not (settings.is_normal_mean or settings.like):
        _show_design(settings.designs[0])

    def show(title: str, text: Callable[[Coverage], str]) -> None:
        by_rule = zip(rule_names(first), zip(*report.cases, strict=True), strict=True)
        cells = {name: [text(r) if r.judged else "" for r in column] for name, column in by_rule}
        show_grid(title, _case_names(report), cells)

    show("Intervals that hold the truth", _coverage_text)
    if known := [row for row in rows if not math.isnan(row.coverage)]:
        short = any(standing(row) == "short" for row in known)
        say(
            f"Standard errors are at most {100 * max(row.coverage_se for row in known):.1f} points."
            + (f" * below {level} by more than chance." if short else "")
        )
    if lacking := max((row.without_interval for row in known), default=0):
        say(f"Up to {lacking:,} of a line's studies got no interval, and are left out.")
    if settings.like:
        show("Mean width, as a multiple of the real interval's", _width_ratio)
    else:
        show("Mean width", lambda row: number_text(row.width, 3))
    say()
    for sentence in findings(rows):
        say(sentence, indent="  ")
    if settings.is_normal_mean:
        say("For AUC studies, add a design option such as --items 60, or --like PATH.")


def _coverage_text(row: Coverage) -> str:
    if row.is_withheld:
        return "unknown "
    return f"{row.coverage:.1%}{'*' if standing(row) == 'short' else ' '}"


def _width_ratio(row: Coverage) -> str:
    return f"{row.width / row.real_width:.2f}" if row.real_width > 0 else ""


def _case_names(report: CoverageReport) -> list[tuple[str, list[str]]]:
    rows = [case[0] for case in report.cases]
    sizes = [(size, [f"{getattr(row, size):,}" for row in rows]) for size in ("runs", "items")]
    if report.settings.is_normal_mean:
        return sizes[:1]
    groups = [(name, [row.scenario.key[name] for row in rows]) for name in rows[0].scenario.key]
    names = groups if report.settings.like else sizes
    names.append(("score", [row.subject for row in rows]))
    if not report.has_one_metric:
        names.append(("metric", [row.metric for row in rows]))
    return names


def _show_design(design: Design) -> None:
    detectors = design.detectors.values()
    numbers = {"true AUC": [number_text(detector.auc, 3) for detector in detectors]}
    for effect in _EFFECTS:
        sds = [getattr(detector, f"{effect}_sd") for detector in detectors]
        if any(sds):
            numbers[f"{effect} sd"] = [number_text(sd, 2) for sd in sds]
    show_grid("The simulated scores", [("score", list(design.detectors))], numbers)
    traits = {
        f"{design.overlap} items": True,
        f"{design.rows_per_item} rows an item": design.rows_per_item > 1,
        f"{design.prevalence * 100:.2g}% positives": True,
        f"labels {design.labels}": True,
        f"{design.levels} ratings": design.levels,
        f"skewness {design.skew}": design.skew,
        "weights": design.weight_sd,
    }
    say(f"Each study: {', '.join(text for text, has in traits.items() if has)}.", indent="  ")
