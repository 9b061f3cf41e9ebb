"""This module analyses a whole study, group by group, and adjusts the rows across groups."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from boot.analysis.blocks import Blocks, choose_blocks
from boot.analysis.dependence import check_dependence
from boot.analysis.estimands import estimands_of, refuse_too_many_values
from boot.analysis.group import analyse_group
from boot.analysis.influence import item_influences
from boot.analysis.options import Options, options_for
from boot.analysis.resampling import cost_of
from boot.design.study import Group, Study
from boot.design.subsets import groups_of, with_clusters
from boot.parallel.workers import Cost, Progress, Workers, open_workers
from boot.results.multiplicity import holm
from boot.results.summary import Row, Summary
from boot_config import defaults
from boot_config.analysis import CiSettings
from boot_config.errors import InputError

_SHORT_SERIES = (
    "The series is too short to tell how long its errors stay alike, so the interval may be too "
    "narrow."
)
_CLUSTERS_SPAN_THE_TIME = (
    "Clusters that are close in time may be alike, and there are too few times to tell how much. "
    "So the interval may be too narrow."
)


def analyse(
    study: Study,
    settings: CiSettings,
    *,
    workers: Workers | None = None,
    progress: Progress | None = None,
    keep_replicates: bool = False,
) -> Summary:
    """Return a row for each group, score or pair, metric and method.

    Without `workers`, it opens those that the settings ask for.
    """
    options = options_for(study, settings, keep_replicates=keep_replicates)
    dependence_notes = check_dependence(study, options)
    groups: Iterable[Group] = (replace(group, unused_columns=None) for group in groups_of(study))
    seconds = None
    if isinstance(study.groups, Sequence):
        groups = list(groups)
        seconds = sum(_cost(options, group).seconds for group in groups) if progress else None
    rows: list[Row] = []
    opened = nullcontext(workers) if workers else open_workers(settings.threads, settings.cluster)
    with opened as pool:
        for of_group in pool.reporting(progress, seconds).map_jobs(
            partial(_analyse, options), groups, partial(_cost, options)
        ):
            rows += of_group
            if keep_replicates:
                refuse_too_many_values(len(rows) * settings.resamples, options)
    if progress and seconds:
        progress(seconds, seconds)
    for row in rows:
        # Flipped scores were negated as they were read.
        if row.score in study.roles.flipped:
            row.cutoff = -row.cutoff
        if row.against in study.roles.flipped:
            row.against_cutoff = -row.against_cutoff
    if settings.hypothesis:
        for method in options.methods:
            _adjust_p_values([row for row in rows if row.method == method.name], settings)
    return _summary(study, options.settings, rows, dependence_notes)


def check_study(study: Study, settings: CiSettings) -> None:
    """Raise the `InputError` that would stop the analysis before its resampling, if any."""
    options = options_for(study, settings)
    check_dependence(study, options)
    for group in groups_of(study):
        estimands_of(_with_named_clusters(group), options)


def as_drawn(group: Group, options: Options) -> Group:
    """Return the group with the clusters or blocks that the deciding method draws as its items."""
    group = _with_named_clusters(group)
    if options.methods[0].name in defaults.STUDY_METHODS and not options.settings.time:
        return group
    return _in_blocks(group, _blocks_of(group, options))


def _analyse(options: Options, group: Group, workers: Workers) -> list[Row]:
    """Analyse a group, with its items drawn in their clusters or in blocks of time."""
    group = _with_named_clusters(group)
    blocks = _blocks_of(group, options)
    if blocks.block_of_item is None or options.settings.time:
        rows = analyse_group(_in_blocks(group, blocks), options, workers)
    else:
        rows = _with_blocks_unasked(group, _in_blocks(group, blocks), options, workers)
    if blocks.is_series_short:
        for row in rows:
            row.notes.append(_SHORT_SERIES if group.member is None else _CLUSTERS_SPAN_THE_TIME)
    return rows


def _blocks_of(group: Group, options: Options) -> Blocks:
    if group.time is None or group.rows == group.runs or "items" in options.settings.fixed:
        return Blocks()
    return choose_blocks(group, item_influences(group, options))


def _in_blocks(group: Group, blocks: Blocks) -> Group:
    if blocks.block_of_item is None:
        return group
    in_blocks = with_clusters(group, blocks.block_of_item[group.item])
    return replace(in_blocks, time=None, independent_per_item=blocks.independent_items)


def _with_named_clusters(group: Group) -> Group:
    if group.cluster is None:
        return group
    if group.rows == group.runs:
        raise InputError(
            f"--cluster-by draws items together, but each run of {group.name} has only one row. To "
            "take the clusters as the runs, name their column with --run, and add --keep-repeats."
        )
    if not np.ptp(group.cluster):
        raise InputError(
            f"--cluster-by gives only one cluster in {group.name}, which can't show how clusters "
            "differ. Leave it out for an interval within this cluster."
        )
    return with_clusters(group, group.cluster)


def _with_blocks_unasked(
    group: Group, in_blocks: Group, options: Options, workers: Workers
) -> list[Row]:
    """The study's own methods keep their registered numbers, so they get a note instead."""
    by_method = {}
    for method in options.methods:
        is_registered = method.name in defaults.STUDY_METHODS
        alone = replace(options, methods=[method])
        by_method[method] = analyse_group(group if is_registered else in_blocks, alone, workers)
        if is_registered and method.units != ("run",):
            for row in by_method[method]:
                row.notes.append(
                    "Rows that are close in time are alike, so this interval is too narrow. "
                    "To allow for that, name the column of times with --time."
                )
    return [row for rows in zip(*by_method.values(), strict=True) for row in rows]


def _cost(options: Options, group: Group) -> Cost:
    return cost_of(group, len(group.scores), options)


def _adjust_p_values(rows: Sequence[Row], settings: CiSettings) -> None:
    for row, adjusted in zip(rows, holm([row.p for row in rows]).tolist(), strict=True):
        row.p_holm = adjusted
        if settings.simultaneous and len(rows) > 1:
            row.notes.append(f"The intervals of all {len(rows):,} comparisons hold together.")


def _summary(
    study: Study, settings: CiSettings, rows: Sequence[Row], notes: Sequence[str]
) -> Summary:
    """The summary's settings say what was found to be unpaired, and whether runs were averaged."""
    unpaired = {*settings.unpaired, *(unit for row in rows for unit in row.unpaired)}
    found = {
        "unpaired": tuple(unit for unit in ("runs", "items", "rows") if unit in unpaired),
        "average": "runs" if any(row.average == "runs" for row in rows) else "pooled",
    }
    shares_items = any(row.shares_items for row in rows)
    settings = settings.model_copy(update=found)
    return Summary(settings, study.roles, rows, (*study.notes, *notes), shares_items)
