"""This module turns a summary into the DataFrame that Python users get, and back again.

The rows are read from the frame, so it may have been filtered or sorted. What the columns don't
say is in ``attrs["analysis"]``, in JSON's types: pandas copies `attrs` to each new frame, and
writes them to Parquet.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from boot.analysis.roc_bands import BAND_RATES, Curve, Panel
from boot.design.study import Roles
from boot.metrics.adapters.function import name_of
from boot.metrics.base import Metric
from boot.report.cells import columns_of
from boot.results.summary import Row, Summary, rows_from_columns
from boot_config.analysis import CiSettings
from boot_config.errors import InputError

_ROW_ARRAYS = ("replicates", "probabilities")
_CURVE_ARRAYS = ("fpr", "tpr", "low", "high")
# Functions and tables stand there by their names.
_AS_JSON = json.JSONEncoder(
    default=lambda value: value.name if isinstance(value, Metric) else name_of(value)
)


def frame_of(summary: Summary, panels: Sequence[Panel] = ()) -> pd.DataFrame:
    """Return the CSV's columns, and those of replicates and ROC curves if they were kept."""
    columns, settings = summary.to_columns(), summary.settings
    frame = pd.DataFrame(columns)
    options = {name: getattr(settings, name) for name in settings.model_fields_set}
    analysis = {
        "settings": type(settings).__name__,
        "options": options,
        "roles": vars(summary.roles),
        "shares_items": summary.shares_items,
        "columns": list(columns),
    }
    frame.attrs["analysis"] = json.loads(_AS_JSON.encode(analysis))
    if summary.notes:
        frame.attrs["notes"] = list(summary.notes)
    if settings.hypothesis and settings.hypothesis.require:
        frame.attrs["requirement_met"] = not summary.unmet
    extras = {name: [getattr(row, name) for row in summary.rows] for name in _ROW_ARRAYS}
    extras["roc"] = _curves_by_row(summary, panels) if panels else []
    for name, cells in extras.items():
        if any(cell is not None for cell in cells):
            if name in frame:
                raise InputError(
                    f"keep= adds the column {name!r}. Rename your column of that name."
                )
            # One cell for each, where pandas would take arrays of one length for a matrix.
            frame[name] = np.fromiter(cells, dtype=object, count=len(cells))
    return frame


def summary_of(frame: pd.DataFrame, kinds: Sequence[type[CiSettings]]) -> Summary:
    """Rebuild the summary of a frame's rows. `kinds` are the classes its settings may have."""
    analysis = getattr(frame, "attrs", {}).get("analysis")
    if not analysis or not hasattr(frame, "columns"):
        raise InputError(
            "Give the DataFrame that boot.ci, boot.diff or boot.rank returned, or some of its "
            "rows. One that was read from CSV, or joined from several analyses, does not say how "
            "it was computed."
        )
    if missing := [name for name in analysis["columns"] if name not in frame]:
        raise InputError(f"The result lacks the column {missing[0]!r}. Select rows, not columns.")
    if frame.empty:
        raise InputError("The result has no rows left. Keep at least one.")
    roles = TypeAdapter(Roles).validate_python(analysis["roles"])
    rows = rows_from_columns(dict(columns_of(frame[analysis["columns"]])))
    for name in _ROW_ARRAYS:
        if holds_extra(frame, name):
            for row, array in zip(rows, frame[name], strict=True):
                setattr(row, name, array)
    kind = next(kind for kind in kinds if kind.__name__ == analysis["settings"])
    # Not checked again: the options hold only the names of functions and tables.
    settings = kind.model_construct(**analysis["options"])
    present = {row.method for row in rows}
    methods = tuple(method for method in settings.method if method in present)
    settings = settings.model_copy(update={"method": methods})
    summary = Summary(settings, roles, rows, frame.attrs.get("notes", ()), analysis["shares_items"])
    if sum(map(len, summary.comparisons)) < len(rows):
        raise InputError("The result holds a row twice. Give each result once, or its own group.")
    complete = [_with_all_methods(present, methods) for present in summary.comparisons]
    return replace(summary, rows=list(chain(*complete)))


def panels_of(frame: pd.DataFrame, summary: Summary) -> list[Panel]:
    """Sort the curves of the frame's column `roc` into a panel for each group and pair."""
    found: dict[tuple[Any, ...], dict[str, Curve]] = {}
    groups = frame[frame.attrs["analysis"]["columns"][: len(summary.roles.groups)]].astype(str)
    for group, curves in zip(groups.to_numpy().tolist(), frame["roc"], strict=True):
        pair = [cell["score"] for cell in curves] if summary.has_pairs else []
        for cell in curves:
            curve = Curve(cell["score"], *(cell[name] for name in _CURVE_ARRAYS))
            found.setdefault((tuple(group), *pair), {})[curve.score] = curve
    return [Panel(key[0], list(curves.values())) for key, curves in found.items()]


def holds_extra(frame: pd.DataFrame, name: str) -> bool:
    """Whether `keep` added this column. A group column may have the same name."""
    return name in frame and name not in frame.attrs["analysis"]["columns"]


def _curves_by_row(summary: Summary, panels: Sequence[Panel]) -> list[list[dict[str, Any]]]:
    found = {}
    for panel in panels:
        curves = [
            {"score": curve.score, "band_fpr": np.array(BAND_RATES)}
            | {name: getattr(curve, name) for name in _CURVE_ARRAYS}
            for curve in panel.curves
        ]
        if summary.has_pairs:
            found[panel.group, *(curve["score"] for curve in curves)] = curves
        else:
            found |= {(panel.group, curve["score"]): [curve] for curve in curves}
    return [
        found.get((row.group, *filter(None, [row.score, row.against])), []) for row in summary.rows
    ]


def _with_all_methods(rows: Sequence[Row], methods: Sequence[str]) -> list[Row]:
    """Add a blank row for each method that the user has filtered out of this comparison."""
    present = {row.method: row for row in rows}
    blank: dict[str, Any] = dict.fromkeys(("low", "high", "p", "p_holm", "p_margin"), math.nan)
    blank |= {"interval": "", "verdict": "", "notes": [], "replicates": None, "rank": None}
    return [present.get(name) or replace(rows[0], method=name, **blank) for name in methods]
