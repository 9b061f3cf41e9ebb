"""The steps that only evaluation logs need are taken here, before and after roles are assigned."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from boot.tables.cells.words import caseless, merged_notes, quoted
from boot.tables.formats.source import Source, rows_chosen, with_columns, with_rows
from boot.tables.logs.declarations import Contribution, Log, Weighting
from boot.tables.logs.epochs import EPOCH, reduce_epochs
from boot.tables.logs.pairing import match_questions
from boot.tables.logs.reconciliation import compare, disagreement, without_placeholders
from boot.tables.needs import is_metric_open, named_columns
from boot.tables.roles.assignment import Assignment
from boot.tables.rows.values import fill_number
from boot_config import columns
from boot_config.errors import InputError
from boot_config.options import as_list
from boot_config.tables import TableSettings

# Where tasks cluster by different columns, or only some do, this column holds each task's own.
_CLUSTER = "cluster"


@dataclass
class Followed:
    """The tables that the logs of a study come to, and what was found out on the way."""

    # Each table, and the log that it is made of.
    tables: dict[Source, Source] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    implied: dict[str, Any] = field(default_factory=dict)
    # The tool, if every score equals its result.
    agrees_with: str | None = None


def prepare_logs(sources: Sequence[Source], settings: TableSettings) -> list[Source]:
    """Give the logs the columns and the implied options that roles are assigned from."""
    logs = _logs_of(sources)
    if len(logs) < len(sources):
        return list(sources)
    named = set(map(caseless, [*named_columns(settings), *settings.filtered_columns]))
    _tell_evaluations_apart(logs, by_date="date" in named)
    by_task = {log.task: log.cluster for log in logs.values() if log.cluster}
    clusters = {by_task.get(log.task) for log in logs.values()}
    prepared = []
    for source, log in logs.items():
        implied = dict(source.implied)
        if EPOCH in source.columns and (EPOCH in named or not _takes_mean(settings)):
            implied["repeats_over"] = (EPOCH,)
            departure = log.departure or "it reduces each question's epochs first"
            source = replace(source, log=replace(log, departure=departure))
        elif EPOCH in source.columns:
            source = reduce_epochs(source, log, settings)
        if by_task and not settings.cluster_by:
            cluster = by_task.get(log.task, log.id_column)
            if len(clusters) > 1 or caseless(cluster) in named:
                source = with_columns(source, {_CLUSTER: source.cells(cluster)})
                source.log = source.log and replace(source.log, cluster=cluster)
                cluster = _CLUSTER
            implied["cluster_by"] = (cluster,)
        prepared.append(replace(source, implied=implied))
    return prepared


def follow_logs(
    sources: Sequence[Source],
    roles: Assignment,
    given: TableSettings,
    select: Callable[[Sequence[Source]], Sequence[Source]],
) -> Followed:
    """Check the logs, and make the tables of each result that their tool reports.

    `given` has the options without those that the logs imply. `select` applies --where to paths.
    """
    followed, notes = Followed(), list[tuple[str, str]]()
    every = _results_to_report(_logs_of(sources), roles, followed.notes)
    results = {table: every[table] for table in select(list(every))}
    logs = _logs_of(list(dict.fromkeys(source for source, _ in results.values())))
    _refuse_unlike_scores(logs, roles.scores)
    ready = {
        source: without_placeholders(source, log, roles.scores) for source, log in logs.items()
    }
    _reconcile(_logs_of(list(ready.values())), roles, given, followed)

    new_ids: dict[Source, dict[str, str]] = {}
    is_matched_by_user = given.item or given.no_item or "items" in roles.needs.unpaired
    for task, of_task in _by_task(logs).items():
        if len(of_task) > 1 and not is_matched_by_user:
            ids, found = match_questions(of_task, roles.needs.compares)
            new_ids |= ids
            notes += [(note, task) for note in found]
    for source, log in logs.items():
        found = list(ready[source].notes)
        if log.metrics[1:] and not given.score:
            found.append(f"The score is {quoted(log.metrics[0])}, which {log.tool} puts first")
        if not {result.column for result in log.results} >= set(roles.scores):
            found.append(f"There is no result of {log.tool}'s own to check the scores against")
        notes += [(note, log.task or source.name) for note in found]
    followed.notes += merged_notes(notes)

    for table, (source, part) in results.items():
        # Each task numbers its questions from the start, so a pool of tasks needs longer ids.
        is_pooled = part.part == logs[source].task if part else "task" not in roles.groups
        prefix = f"{logs[source].task}/" if is_pooled and (part or not given.item) else ""
        made = _with_ids(ready[source], logs[source], new_ids.get(source), prefix)
        if part:
            made = with_rows(made, np.flatnonzero(rows_chosen(made, part.rows)))
        followed.tables[replace(made, constants=table.constants, stratum=table.stratum)] = source
    # Of a log's own fields, only the other metrics and the questions' traits count as unused.
    others = {name for log in logs.values() for name in (*log.metrics, *log.traits)}
    others -= {log.metrics[0] for log in logs.values() if columns.LONE_SCORE in roles.scores}
    for name in roles.unused:
        if name not in others:
            roles.headers.taken[name] = "log"
    directions = {log.better.get(name) for log in logs.values() for name in roles.scores}
    can_be_told = "better" in type(given).model_fields and not getattr(given, "better", None)
    if can_be_told and _takes_mean(given) and len(directions) == 1 and None not in directions:
        followed.implied["better"] = directions.pop()
        roles.questions[:] = [asked for asked in roles.questions if asked.option != "better"]
    return followed


def _logs_of(sources: Sequence[Source]) -> dict[Source, Log]:
    return {source: source.log for source in sources if source.log}


def _by_task(logs: Mapping[Source, Log]) -> dict[str, dict[Source, Log]]:
    tasks: dict[str, dict[Source, Log]] = defaultdict(dict)
    for source, log in logs.items():
        tasks[log.task][source] = log
    return tasks


def _takes_mean(settings: TableSettings) -> bool:
    return is_metric_open(settings) or as_list(getattr(settings, "metric", "mean")) == ["mean"]


def _tell_evaluations_apart(logs: Mapping[Source, Log], by_date: bool) -> None:
    """Give logs the column `date` if an option names it. Without, a folder may not repeat one."""
    dated = {source: log.date for source, log in logs.items() if log.date}
    if by_date:
        for source, date in dated.items():
            source.constants["date"] = date
        return
    seen: dict[object, Source] = {}
    keys = [(Path(source.name).parent, *source.constants.values()) for source in dated]
    for key, source in zip(keys, dated, strict=True):
        # Where all are of one model and task, each file is taken as a model.
        if seen.setdefault(key, source) is not source and len(set(keys)) > 1:
            raise InputError(
                f"{seen[key].name} and {source.name} are two evaluations of one model on one task. "
                "Remove one; or add --model-column date to compare them, or --run date if they "
                "are seeds."
            )


def _refuse_unlike_scores(logs: Mapping[Source, Log], scores: Sequence[str]) -> None:
    for of_task in _by_task(logs).values():
        (source, first), *others = of_task.items()
        for other, log in others:
            if columns.LONE_SCORE in scores and log.metrics[0] != first.metrics[0]:
                raise InputError(
                    f"{source.name} begins with the metric {quoted(first.metrics[0])}, but "
                    f"{other.name} with {quoted(log.metrics[0])}. Name one with --score."
                )
            if log.reducer != first.reducer and EPOCH not in source.columns:
                raise InputError(
                    f"{source.name} reduces epochs by {quoted(first.reducer)}, but {other.name} by "
                    f"{quoted(log.reducer)}. To take each epoch as a row, add --repeats-over epoch."
                )


def _results_to_report(
    logs: Mapping[Source, Log], roles: Assignment, notes: list[str]
) -> dict[Source, tuple[Source, Contribution | None]]:
    """Return a table, so far only with its path's columns, for each part of each result.

    That is each log itself, and its contribution to each group that its tool reports.
    """
    # Groups would count their tasks twice in a mean over tasks, or in one pool of them.
    has_task_rows = "task" in roles.groups and "task" not in (*roles.item, *roles.clusters)
    offered: dict[Source, list[Contribution]] = {}
    weightings = defaultdict[str, set[Weighting]](lambda: {"questions", "parts"})
    counts = Counter[tuple[object, ...]]()
    for source, log in logs.items():
        scored = {(part.result, part.column) for part in log.contributions}
        offered[source] = [
            part
            for part in log.contributions
            if has_task_rows
            and [part.column] == roles.scores[:1]
            and all((part.result, name) in scored for name in roles.scores)
            and set(part.rows).isdisjoint({*roles.apart} - {"filter"})
        ]
        for part in offered[source]:
            weightings[part.result] &= part.weightings
            counts[_evaluation(source, log), part.result] += 1
    incomplete = {
        part.result
        for source, log in logs.items()
        for part in offered[source]
        if counts[_evaluation(source, log), part.result] < part.parts
    }
    for name, fits in weightings.items():
        if name in incomplete:
            notes.append(f"The group {quoted(name)} has no row, since some of its logs are absent.")
        elif not fits:
            notes.append(f"The group {quoted(name)} has no row, since its result is not a mean.")
        elif fits == {"parts"}:
            notes.append(f"The parts of {quoted(name)} count equally, whatever their sizes.")
    tables: dict[Source, tuple[Source, Contribution | None]] = {}
    for source, log in logs.items():
        parts = [p for p in offered[source] if weightings[p.result] and p.result not in incomplete]
        # A log that its tool divides into groups is reported through those alone.
        if all(part.part == log.task for part in parts):
            tables[source] = source, None
        for part in parts:
            stratum = part.part if weightings[part.result] == {"parts"} else ""
            constants = source.constants | {"task": part.result}
            tables[replace(source, constants=constants, stratum=stratum)] = source, part
    return tables


def _evaluation(source: Source, log: Log) -> tuple[object, ...]:
    return Path(source.name).parent, source.constants.get("model"), log.date


def _reconcile(
    logs: Mapping[Source, Log], roles: Assignment, given: TableSettings, followed: Followed
) -> None:
    """Stop where a mean differs from its tool's result, unless the user has asked for another."""
    fill = fill_number(given.fill_missing) if given.fill_missing else None
    found = {source: compare(source, log, roles.scores, fill) for source, log in logs.items()}
    differing = [c for of_log in found.values() for c in of_log if not c.agrees]
    for (column, keeps), values in roles.where.items():
        if column == "filter":
            wanted = set(map(caseless, values))
            differing = [
                c
                for c in differing
                if (caseless(*c.result.rows.get(column, [""])) in wanted) == keeps
            ]
    selects_rows = any(column != "filter" for column, _ in roles.where)
    if is_metric_open(given) and not selects_rows:
        # What --fill-missing changes is asked for, but the rest must still agree.
        unexplained = [
            comparison
            for comparison in differing
            if not comparison.log.departure
            and not all(c.agrees for c in compare(comparison.source, comparison.log, roles.scores))
        ]
        if unexplained:
            raise disagreement(unexplained, logs)
    if differing:
        more = f" {len(differing) - 1:,} more results differ." if differing[1:] else ""
        cause = "" if fill is not None else f" {differing[0].cause}"
        followed.notes.append(f"{differing[0]}.{cause}{more}")
    elif _takes_mean(given) and not selects_rows:
        checked = [{c.result.column for c in of_log if c.is_known} for of_log in found.values()]
        if all(names == set(roles.scores) for names in checked):
            followed.agrees_with = next(iter(logs.values())).tool


def _with_ids(source: Source, log: Log, new_ids: Mapping[str, str] | None, prefix: str) -> Source:
    if not (new_ids or prefix):
        return source
    ids = list(map(str, source.cells(log.id_column).to_pylist()))
    cells = pa.array([prefix + (new_ids[id_] if new_ids else id_) for id_ in ids])
    names = [log.id_column, _CLUSTER] if log.cluster == log.id_column else [log.id_column]
    return with_columns(source, dict.fromkeys(names, cells))
