"""This module prints an inspection. Long tables are cut to the rows that matter most."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from boot.analysis.inspection import InspectedGroup, Inspection, Overlap
from boot.report.cells import counted
from boot.results.summary import group_headers
from boot_cli.output.terminal import say, show_table

# A table of more rows than the first is cut to the second.
_MOST_ROWS, _CUT_ROWS = 80, 20
_MOST_UNUSED = 20
_THE_REST = "--out FILE or --format csv has them all."
_FITTING_METHODS: dict[Overlap, str] = {
    "same items": (
        "Every run scores the same items. Use crossed-t, the default: two-level lets shared items "
        "cancel between runs and can be too narrow, and sampling-level holds for these items only."
    ),
    "some shared": (
        "Runs share some of their items. Use crossed-t, the default, which draws an item once for "
        "all the runs that have it; two-level takes no account of the sharing."
    ),
    "own items": (
        "Runs share no items. crossed-t, the default, fits, and so does two-level, which draws "
        "items within each run."
    ),
    "one run": (
        "There is one run, so an interval covers new items, not new runs. Use crossed-t, the "
        "default; sampling-level does not apply."
    ),
    "runs only": (
        "A run has a single item, so an interval covers new runs only. Use crossed-t, the default, "
        "which allows for how few runs there are; sampling-level does not."
    ),
    "one row": "There is a single row, so no method can give an interval.",
}
_UNPAIRED = {
    "runs": "The scores have runs of their own, so diff and rank take the runs as unpaired.",
    "items": "The scores have items of their own, so diff and rank take the items as unpaired.",
    "rows": "The scores share runs and items, but each keeps its own rows.",
}


def show_inspection(inspection: Inspection) -> None:
    files = inspection.study.files
    rows = sum(group.rows for group in inspection.groups)
    where = str(files[0]) if len(files) == 1 else counted(len(files), "file")
    say(f"{where}: {counted(rows, 'row')} in {counted(len(inspection.groups), 'group')}")
    parts = [_show_roles, _show_groups, _show_scores, _show_runs, _show_methods]
    if inspection.widenings:
        parts.insert(-1, _show_widenings)
    for show in parts:
        say()
        show(inspection)


def _show_roles(inspection: Inspection) -> None:
    study, settings = inspection.study, inspection.settings
    roles = study.roles
    named = {
        "run": [roles.run],
        "item": [roles.item],
        "clusters": roles.cluster_by,
        "time": [roles.time],
        "label": [roles.label],
        **roles.inputs,
        "weight": [roles.weight],
        "model": [roles.model_column],
        "scores": roles.scores,
        "groups": roles.groups,
        "repeats over": roles.repeats_over,
        "folds": [roles.fold],
        "tasks": [roles.macro],
        "flipped": roles.flipped,
        "filter": list(settings.where),
    }
    texts = {role: ", ".join(filter(None, names)) for role, names in named.items()}
    texts["run"] = texts["run"] or "(none: one run)"
    texts["item"] = texts["item"] or "(none: each row is an item)"
    if roles.label and roles.positive:
        texts["label"] += f" (positive: {roles.positive})"
    if roles.model_column:
        texts["scores"] = f"{study.value_columns[0]}, as {texts['scores']}"
    unused = roles.unused
    more = f" and {len(unused) - _MOST_UNUSED:,} more" if unused[_MOST_UNUSED:] else ""
    texts["not used"] = ", ".join(unused[:_MOST_UNUSED]) + more
    shown = {role: text for role, text in texts.items() if text}
    show_table({"role": list(shown), "column": list(shown.values())}, title="Columns", keys=1)


def _show_groups(inspection: Inspection) -> None:
    groups = _first(inspection.groups)
    columns = {
        name: [getattr(group, name) for group in groups]
        for name in ("runs", "items", "rows", "positives", "shared", "design")
    }
    caption = "shared: the chance that an item of one run is also in another run."
    captions = [caption] if any(group.runs > 1 for group in groups) else []
    captions += _cut_note("The first", len(groups), len(inspection.groups))
    _show(inspection, groups, columns, "Groups", captions, digits=2)


def _show_scores(inspection: Inspection) -> None:
    every = [(group, score) for group in inspection.groups for score in group.scores]
    pairs, (metric, *others) = _first(every), inspection.metrics
    columns = {
        "score": [score.name for _, score in pairs],
        "metric": [score.metric.short_title if others else None for _, score in pairs],
        "value" if others else metric.short_title: [score.estimate for _, score in pairs],
        "lowest run": [float(np.fmin.reduce(s.per_run)) if g.runs > 1 else None for g, s in pairs],
        "highest run": [float(np.fmax.reduce(s.per_run)) if g.runs > 1 else None for g, s in pairs],
        "ties": [score.ties for _, score in pairs],
        "missing": [
            score.missing if inspection.settings.drop_missing else None for _, score in pairs
        ],
    }
    captions = []
    if inspection.study.roles.label is not None:
        captions.append("ties: the share of positive-negative pairs with equal scores.")
    captions += _cut_note("The first", len(pairs), len(every))
    how = "averaged over runs" if inspection.settings.average == "runs" else "pooled"
    _show(inspection, [group for group, _ in pairs], columns, f"Scores, {how}", captions, keys=1)


def _show_runs(inspection: Inspection) -> None:
    runs = [(group, run) for group in inspection.groups for run in range(group.runs)]
    total = len(runs)
    if total == len(inspection.groups):
        say("With one run, no run can be left out.")
        return
    if total > _MOST_ROWS:
        moves = [np.fmax.reduce([np.abs(s.influence) for s in g.scores]) for g in inspection.groups]
        largest = np.argsort(-np.concatenate(moves), kind="stable")[:_CUT_ROWS]
        runs = [runs[index] for index in largest.tolist()]
    columns: dict[str, list[Any]] = {
        "run": [group.run_names[run] for group, run in runs],
        "rows": [group.run_rows[run] for group, run in runs],
    }
    metric, *others = inspection.metrics
    for index, first in enumerate(inspection.groups[0].scores):
        scores = [(group.scores[index], run) for group, run in runs]
        title = f"{first.name} {first.metric.short_title}"
        columns[title] = [float(score.per_run[run]) for score, run in scores]
        # Rounded, or a move of 1e-17 would be spelled out.
        moved = [round(float(s.influence[run]), 4) + 0 for s, run in scores]
        columns[f"{title if others else first.name} influence"] = moved
    value = "value" if others else metric.short_title
    captions = [f"influence: how far the group's {value} moves when the run is left out."]
    captions += _cut_note("The most influential", len(runs), total)
    _show(inspection, [group for group, _ in runs], columns, "Runs", captions, keys=1)


def _show_widenings(inspection: Inspection) -> None:
    tests = _first(inspection.widenings)
    columns: dict[str, list[Any]] = {
        "column": [test.column for test in tests],
        "values": [test.values for test in tests],
        "widening": [test.factor for test in tests],
        "matters": ["yes" if test.matters else "no" for test in tests],
    }
    caption = (
        "widening: how many times as wide an interval is if rows with the same value are drawn "
        "together, as --cluster-by does."
    )
    if len(tests) < len(inspection.widenings):
        caption += f" These are the largest {len(tests)} of {len(inspection.widenings):,}."
    show_table(columns, title="Unused columns", caption=caption, digits=2, keys=1)


def _show_methods(inspection: Inspection) -> None:
    say("Which method fits", style="bold")
    designs = Counter(group.design for group in inspection.groups)
    for design, count in designs.most_common():
        subject = f"{design} ({counted(count, 'group')}): " if len(designs) > 1 else ""
        say(subject + _FITTING_METHODS[design], indent="  " if subject else "")
    settings = inspection.settings
    for unit, text in _UNPAIRED.items():
        if any(unit in group.unpaired for group in inspection.groups):
            say(text)
    if settings.cross_validation:
        say("The runs are folds or splits of one data set: crossed-t allows for cross-validation.")
    if settings.macro:
        say(f"The result is the plain mean over {settings.macro}, whose values are fixed.")
    one_class = sum(group.positives in (0, group.rows) for group in inspection.groups)
    if one_class and (
        lost := [metric.short_title for metric in inspection.metrics if metric.needs_both_classes]
    ):
        say(f"Only one class in {counted(one_class, 'group')}: no {' or '.join(lost)} there.")


def _show(
    inspection: Inspection,
    groups: Sequence[InspectedGroup],
    columns: dict[str, list[Any]],
    title: str,
    captions: Sequence[str],
    *,
    keys: int = 0,
    digits: int = 4,
) -> None:
    """Put the group columns first, and leave out the columns that are empty."""
    headers = group_headers(inspection.study.roles.groups, list(columns))
    table = {header: [group.key[at] for group in groups] for at, header in enumerate(headers)}
    table |= {
        header: cells
        for header, cells in columns.items()
        if any(cell is not None and cell == cell for cell in cells)
    }
    caption = "\n".join(captions) or None
    show_table(table, title=title, caption=caption, digits=digits, keys=len(headers) + keys or 1)


def _first(rows: Sequence[Any]) -> Sequence[Any]:
    return rows if len(rows) <= _MOST_ROWS else rows[:_CUT_ROWS]


def _cut_note(which: str, shown: int, total: int) -> list[str]:
    return [f"{which} {shown} of {total:,}; {_THE_REST}"] if shown < total else []
