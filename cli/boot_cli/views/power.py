"""This module prints the result of `power`."""

import math
from collections.abc import Sequence

from boot.power_analysis.report import Outlook, PowerReport
from boot.report.cells import counted, items_text, number_text
from boot.report.heading import level_name, statistic_name
from boot.report.names import has_one_metric, score_name
from boot_cli.output.delivery import show_grid
from boot_cli.output.terminal import say

_NAMED_IN_NOTES = 3
# The plans are shown in this order.
_PLAN_NAMES = {
    "fewest-rows": "with the fewest rows",
    "more-runs": "more runs alone",
    "more-items": "more items alone",
    "cautious": "to be safe",
}


def _name(report: PowerReport, outlook: Outlook) -> str:
    row = outlook.observed
    group = [
        f"{c}={value}" for c, value in zip(report.summary.roles.groups, row.group, strict=True)
    ]
    name = score_name(row) + ("" if has_one_metric(report.summary) else f", {row.metric}")
    return f"{name} for {' '.join(group)}" if group else name


def show_power(report: PowerReport) -> None:
    settings, analysis = report.settings, report.summary.settings
    power, statistic = f"{settings.power * 100:g}% power", statistic_name(report.summary)
    level = level_name(analysis.level)
    say(f"Planning for {level} crossed-t intervals: {statistic}", style="bold")
    _show_shares(report)
    what = "difference" if report.summary.has_pairs else "distance from a fixed value"
    what, goal = f"{what} detected", f"detect {settings.detect or 0:g}"
    if settings.margin:
        what = f"margin at which equal scores are found {settings.verdict},"
        goal = f"find equal scores {settings.verdict} at a margin of {settings.margin:g}"
    say()
    say(f"Each cell below: the interval's width / the smallest {what} at {power}.")
    for outlook in report.outlooks:
        if outlook.shape:
            _show_sizes(_name(report, outlook), outlook)
            if settings.distance:
                _show_plans(outlook, goal, power)


def power_notes(report: PowerReport) -> list[str]:
    """Return each note once, with the results that it is about."""
    about: dict[str, list[str]] = {}
    for outlook in report.outlooks:
        for note in outlook.notes:
            about.setdefault(note, []).append(_name(report, outlook))
    notes = list(report.summary.notes)
    for note, names in about.items():
        where = "; ".join(names[:_NAMED_IN_NOTES])
        if len(names) > _NAMED_IN_NOTES:
            where += f"; and {len(names) - _NAMED_IN_NOTES} more"
        notes.append(f"{note}." if len(names) == len(report.outlooks) else f"{note} ({where}).")
    return notes


def _show_shares(report: PowerReport) -> None:
    observed = [outlook.observed for outlook in report.outlooks]
    current = [outlook.projections[0] for outlook in report.outlooks]
    names = [
        (column, [row.group[position] for row in observed])
        for position, column in enumerate(report.summary.roles.groups)
    ]
    shares = {
        "from runs": [size.run_share for size in current],
        "from items": [size.item_share for size in current],
        "run × item": [size.run_item_share for size in current],
    }
    numbers = {
        "runs": [f"{row.runs:,}" for row in observed],
        "items": [f"{row.items:,}" for row in observed],
        "estimate": [
            "" if math.isnan(r.estimate) else number_text(r.estimate, 4) for r in observed
        ],
    } | {
        name: ["" if math.isnan(s) else f"{s:.0%}" for s in column]
        for name, column in shares.items()
    }
    names.append(("score", list(map(score_name, observed))))
    if not has_one_metric(report.summary):
        names.append(("metric", [row.metric for row in observed]))
    show_grid("Shares of the variance", names, numbers)


def _show_sizes(title: str, outlook: Outlook) -> None:
    grid = outlook.grid
    digits = _digits([size.detectable for size in grid])
    cells: dict[str, list[str]] = {}
    for size in grid:
        text = f"{number_text(size.width, digits)} / {number_text(size.detectable, digits)}"
        header = items_text(size.items, outlook.unit, per_run=outlook.shape == "separate")
        cells.setdefault(header, []).append(text)
    runs = [f"{count:,}" for count in dict.fromkeys(size.runs for size in grid)]
    show_grid(title, [("runs", runs)], cells)


def _digits(values: Sequence[float]) -> int:
    """Return how many decimals give the smallest value two digits or more."""
    return min(max(1 - math.floor(math.log10(min(values))), 3), 6)


def _show_plans(outlook: Outlook, goal: str, power: str) -> None:
    current = outlook.projections[0]
    plans = sorted(outlook.plans, key=lambda size: list(_PLAN_NAMES).index(size.plan))
    now = "over 99%" if current.power > 0.995 else f"{current.power:.0%}"
    if (plans[0].runs, plans[0].items) == (current.runs, current.items):
        say(f"This study is large enough to {goal}: its power is {now}.")
        plans = [p for p in plans if (p.runs, p.items) != (current.runs, current.items)]
    else:
        say(f"To {goal} at {power} (now {now}):")
    for plan in plans:
        if plan.runs is None or plan.items is None:
            floor = number_text(plan.detectable, _digits([plan.detectable]))
            answer = f"never; it gets no lower than {floor}"
        elif outlook.shape == "runs-only":
            answer = counted(plan.runs, "run")
        else:
            items = items_text(plan.items, outlook.unit, per_run=outlook.shape == "separate")
            answer = f"{counted(plan.runs, 'run')} × {items}"
        say(f"  {_PLAN_NAMES[plan.plan]}: {answer}", indent="    ")
