"""The logs that lm-evaluation-harness writes with --log_samples are read here.

They are `<model>/samples_<task>_<time>.jsonl`, with a line for each question and filter, beside
the totals in `results_<time>.json`. See `evaluate`, `Group.aggregate` and `EvaluationTracker` in
the source of `lm_eval`.
"""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from boot.tables.cells.keys import occurrences
from boot.tables.files.finding import split_suffix
from boot.tables.formats.json_records import Record, value_at
from boot.tables.formats.source import NoTableError, Source, open_bytes, with_columns
from boot.tables.logs.declarations import Contribution, Log, ToolResult, Weighting
from boot_config.options import as_list
from boot_config.verdicts import Direction

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.:-]+)")
# Each line holds a log-likelihood under `perplexity`, and their mean is no perplexity.
_NOT_MEANS = ("doc_id", "target", "perplexity")
_DIRECTIONS: dict[object, Direction] = {True: "higher", False: "lower"}


def is_record(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"doc_id", "filtered_resps"}


def open_log(path: Path, first: Record, open_table: Callable[[Sequence[str]], Source]) -> Source:
    """`first` is the first record. `open_table` takes fields that only later records may have."""
    task, date, totals = _find_totals(path)
    reported = _numbers_of(totals, task)
    # Older versions don't list the metrics.
    listing = first["metrics"] if isinstance(first.get("metrics"), list) else list(first)
    metrics = [str(name) for name in listing if isinstance(first.get(str(name)), int | float)]
    metrics += [name for name, _ in reported if name not in first]
    metrics = [name for name in dict.fromkeys(metrics) if name not in _NOT_MEANS]
    if not metrics:
        raise NoTableError(
            f"{path} has no metric that is a mean over questions, such as acc or "
            "exact_match; BLEU and perplexity are not. Leave the file out."
        )
    # RULER reports -1 for a length at which it asked no question.
    unasked = {name for (name, _), value in reported.items() if value == -1}
    metrics.sort(key=lambda name: (name != "score", name in unasked))
    file = open_table(metrics)
    traits = [
        name
        for name in file.columns
        if name.startswith("doc.") and isinstance(value_at(first, name.split(".")), int | str)
    ]
    file = _parsed_once(file, metrics, ["doc_id", "doc_hash", "filter", *traits])
    added: dict[str, Any] = {"score": lambda: file.cells(metrics[0])}
    if "filter" not in file.columns:
        filters = list(dict.fromkeys(name for _, name in reported))
        added["filter"] = lambda: _filters_by_order(file.cells("doc_id"), filters)

    def questions() -> dict[Any, tuple[str, ...]]:
        if "doc_hash" not in file.columns:
            return {}
        ids, hashes = (file.cells(name).to_pylist() for name in ("doc_id", "doc_hash"))
        return {id_: (str(mark),) for id_, mark in zip(ids, hashes, strict=True)}

    columns = {name: name for name in metrics} | {"score": metrics[0]}
    flags = {name: value_at(totals, ("higher_is_better", task, name)) for name in metrics}
    log = Log(
        "lm-eval",
        task,
        date,
        "doc_id",
        metrics,
        questions,
        traits=traits,
        may_omit_scores=True,
        results=[
            ToolResult(column, name, value, {"filter": [kind]}, _is_mean(totals, task, name))
            for (name, kind), value in reported.items()
            for column in columns
            if columns[column] == name
        ],
        contributions=[
            part._replace(column=column)
            for column, name in columns.items()
            for part in _contributions(totals, task, name)
        ],
        better={
            column: _DIRECTIONS[flags[name]]
            for column, name in columns.items()
            if isinstance(flags[name], bool)
        },
        size=_size(totals, task),
    )
    groups = ("task", "filter") if task else ("filter",)
    return replace(
        with_columns(file, added),
        constants={"model": path.resolve().parent.name, "task": task} if task else {},
        implied={"metric": "mean", "item": "doc_id", "score": ("score",), "by": groups},
        log=log,
    )


def _parsed_once(file: Source, metrics: Sequence[str], others: Sequence[str]) -> Source:
    """The text around the few usual columns is large, so one pass reads them all."""
    numbers = [file.columns.index(name) for name in metrics]
    keys = [file.columns.index(name) for name in others if name in file.columns]
    usual = keys + numbers
    read_usual = cache(lambda: file.read(usual, numbers))

    def read(positions: Sequence[int], numeric: Collection[int]) -> pa.Table:
        if set(positions) <= set(usual):
            return read_usual().select([usual.index(position) for position in positions])
        return file.read(positions, [*numeric, *numbers])

    return replace(file, read=read, read_head=file.head, is_loaded=False)


def _filters_by_order(ids: pa.ChunkedArray, filters: Sequence[str]) -> pa.Array:
    """Up to version 0.4.5, a line does not name its filter, but the filters come in order."""
    turns = occurrences(ids.to_pylist())
    count = max(turns) + 1
    if count != len(filters):
        filters = ["none"] if count == 1 else [f"number {turn + 1}" for turn in range(count)]
    return pa.array(filters).take(turns)


def _find_totals(path: Path) -> tuple[str, str, Record]:
    """Return a log's task, its time and the file of totals, as far as there are any."""
    stem = split_suffix(path.name)[0]
    if named := _NAME.fullmatch(stem):
        # With --output_path NAME.json, the totals begin with that name.
        beside = sorted(path.parent.glob(f"*_{named['date']}.json"))
        beside = [file for file in beside if not _NAME.fullmatch(file.stem)]
        return named["task"], named["date"], _load(beside[0]) if beside else {}
    # Up to version 0.4.2, a log is `<model's arguments>_<task>.jsonl`.
    file = path.parent / "results.json"
    totals = _load(file) if file.is_file() else {}
    tasks = [task for task in totals.get("results", ()) if stem.endswith(f"_{task}")]
    return max(tasks, key=len, default=""), "", totals


def _load(path: Path) -> Record:
    with open_bytes(path) as file:
        return _parse(file.read())


# All the logs of an evaluation share one file of totals.
@lru_cache(maxsize=8)
def _parse(text: bytes) -> Record:
    totals = json.loads(text)
    return totals if isinstance(value_at(totals, ["results"]), dict) else {}


def _numbers_of(totals: Record, task: str) -> dict[tuple[str, str], float]:
    """The results of a task or group, by metric and filter."""
    found = value_at(totals, ("results", task))
    numbers = {}
    for key, value in found.items() if isinstance(found, dict) else ():
        metric, comma, kind = key.rpartition(",")
        if comma and isinstance(value, int | float) and not metric.endswith("_stderr"):
            numbers[metric, kind] = float(value)
    return numbers


def _size(totals: Record, task: str) -> int | None:
    size = value_at(totals, ("n-samples", task, "effective"))
    # Old versions give the size with the results, and the newest count it there exactly.
    for key in ("samples", "sample_len"):
        size = value_at(totals, ("results", task, key)) or size
    return size if isinstance(size, int) else None


def _is_mean(totals: Record, task: str, metric: str) -> bool:
    return all(
        value_at(entry, ["aggregation"]) in (None, "mean", "nanmean")
        for entry in as_list(value_at(totals, ("configs", task, "metric_list")))
        if value_at(entry, ["metric"]) == metric
    )


def _contributions(totals: Record, task: str, metric: str) -> Iterator[Contribution]:
    """A task's part in each group. The log omits `weight_by_size`, but its numbers show it."""
    members = totals.get("group_subtasks")
    for group in members if isinstance(members, dict) else ():
        tasks = _tasks_in(totals, group, above=())
        if task not in tasks or group == task:
            continue
        stated = _numbers_of(totals, group)
        by_task = {name: _numbers_of(totals, name) for name in tasks}
        keys = [key for key in stated if key[0] == metric and key in by_task[task]]
        fits: set[Weighting] = {"questions", "parts"}
        for key in keys:
            tasks = [name for name in by_task if key in by_task[name]]
            values = [by_task[name][key] for name in tasks]
            if not math.isclose(np.mean(values), stated[key]):
                fits.discard("parts")
            sizes = [_size(totals, name) or math.nan for name in tasks]
            if not math.isclose(np.average(values, weights=sizes), stated[key]):
                fits.discard("questions")
        if keys:
            rows = {"filter": [kind for _, kind in keys]}
            yield Contribution(group, metric, rows, task, len(tasks), frozenset(fits))


def _tasks_in(totals: Record, name: str, above: tuple[str, ...]) -> list[str]:
    """The tasks of a group, through all the groups that it holds."""
    members = as_list(value_at(totals, ("group_subtasks", name)))
    if not members or name in above:
        return [name]
    return [task for member in members for task in _tasks_in(totals, str(member), (*above, name))]
