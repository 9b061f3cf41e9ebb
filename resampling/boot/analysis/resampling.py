"""This module evaluates the metrics on a group's observed rows, and on each method's resamples."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from boot.analysis.estimands import Estimand, resample_count
from boot.analysis.options import Options
from boot.arrays import Floats
from boot.design.contrasts import Selection, Task
from boot.design.overlap import shares_items
from boot.design.sample import Population, Sample
from boot.design.study import Group
from boot.intervals.rule import Bounds, Estimate, Sizes, combine
from boot.kernels.vectors import LANES
from boot.methods.base import Method
from boot.metrics.scorer import Scorer
from boot.parallel.machine import available_cores
from boot.parallel.memory import mapper_for, reserved
from boot.parallel.workers import Cost, Workers
from boot.resample.draws import Sampler, blocks_for, steps_through

# These are rough seconds: to scan a row for one block, for Python to set up one column of one
# method, and for one call of a user's function and each of its rows.
_PER_ROW = 3e-9
_PER_COLUMN = 1e-3
_PER_CALL, _PER_ROW_OF_A_CALL = 2e-4, 5e-8
# From this many rows on, the scores are sorted side by side.
_ROWS_FOR_THREADS = 50_000


class Observed(NamedTuple):
    """One metric of one score, on the observed rows of one task."""

    value: float
    # The value if runs were averaged in place of pooled, or the other way round.
    value_otherwise: float
    limits: Bounds
    cutoff: float | None
    sizes: Sizes
    runs: Population
    items: Population
    has_weight: bool
    shares_items: bool
    # What each method takes from the rows, by its name.
    by_method: Mapping[str, Any]


class Evaluation(NamedTuple):
    """All the metrics and scores of one selection. Its columns are those of a `Scorer`."""

    # `[task][column]`. It is empty where no rows are left.
    observed: Sequence[Sequence[Observed]]
    # For each method's name: the resampled mean over tasks, as `[marginal, column, resample]`.
    replicates: Mapping[str, Floats]


class GroupResults:
    """The evaluations of a group, from which any estimand's `Estimate` can be put together."""

    def __init__(self, evaluations: Mapping[Selection, Evaluation], options: Options) -> None:
        self._evaluations = evaluations
        self._metrics = {metric: number for number, metric in enumerate(options.metrics)}

    def observed(self, estimand: Estimand) -> list[list[Observed]]:
        """Return what was observed of the estimand, as `[side][task]`."""
        return [
            [task[column] for task in evaluation.observed]
            for evaluation, column in self._sides(estimand)
        ]

    def replicates(self, estimand: Estimand, method: Method) -> list[Floats]:
        """Return each side's resampled values, as `[marginal, resample]`."""
        sides = self._sides(estimand)
        if not all(method.name in evaluation.replicates for evaluation, _ in sides):
            return [np.empty((1, 0))] * len(sides)
        return [evaluation.replicates[method.name][:, column] for evaluation, column in sides]

    def estimate(self, estimand: Estimand, method: Method) -> Estimate:
        sides = self.observed(estimand)
        tasks = [task for side in sides for task in side]
        values = [mean_over_tasks([task.value for task in side]) for side in sides]
        lows, highs = zip(*[task.limits for task in tasks] or [estimand.metric.limits], strict=True)
        return Estimate(
            estimand.metric,
            float(combine(values)),
            tuple(values),
            (min(lows), max(highs)),
            total_sizes(tasks if estimand.contrast.unpaired else sides[0]),
            estimand.contrast.unpaired,
            [[task.by_method[method.name] for task in side] for side in sides],
            self.replicates(estimand, method),
        )

    def _sides(self, estimand: Estimand) -> list[tuple[Evaluation, int]]:
        metric, (scores, selections, _) = self._metrics[estimand.metric], estimand.contrast
        return [
            (self._evaluations[selection], metric * len(selection.scores) + selection.scores[score])
            for score, selection in zip(scores, selections, strict=True)
        ]


def resample(selections: Sequence[Selection], options: Options, workers: Workers) -> GroupResults:
    """Evaluate every task of every selection, and keep the replicates' mean over the tasks."""
    jobs = [(task, list(selection.scores)) for selection in selections for task in selection.tasks]
    evaluated = workers.map_jobs(
        partial(_evaluate_task, options),
        jobs,
        lambda job: cost_of(job[0].group, len(job[1]), options),
    )
    evaluations = {}
    for selection in selections:
        observed: list[Sequence[Observed]] = []
        totals: dict[str, Floats] = {}
        for task in islice(evaluated, len(selection.tasks)):
            observed += task.observed
            for name, values in task.replicates.items():
                totals[name] = totals[name] + values if name in totals else values
        if len(observed) > 1:
            totals = {name: total / len(observed) for name, total in totals.items()}
        evaluations[selection] = Evaluation(observed, totals)
    return GroupResults(evaluations, options)


def cost_of(group: Group, scores: int, options: Options, *methods: Method) -> Cost:
    """Estimate the time to resample so many scores of these rows, by default with all methods."""
    compiled = python = 0.0
    columns = scores * len(options.metrics)
    functions = scores * sum(metric.function is not None for metric in options.metrics)
    calls = group.runs if options.settings.average == "runs" else 1
    for method in methods or options.methods:
        resamples = resample_count(method, max(group.runs, 1), options)
        compiled += _PER_ROW * group.rows * (columns + len(method.units)) * blocks_for(resamples)
        python += functions * resamples * (_PER_CALL * calls + _PER_ROW_OF_A_CALL * group.rows)
        if not methods:
            python += _PER_COLUMN * columns
    return Cost(compiled, python)


def mean_over_tasks(values: Sequence[float]) -> float:
    if len(values) == 1:
        return values[0]
    return float(np.mean(values)) if values else math.nan


def total_sizes(tasks: Sequence[Observed]) -> Sizes:
    """Add up the sizes of several samples. Runs and items that they share count once."""
    if len(tasks) < 2:
        return tasks[0].sizes if tasks else Sizes()

    def count_distinct(populations: Sequence[Population]) -> int:
        seen = {scope: np.zeros(size, bool) for scope, size, _ in populations}
        for scope, _, positions in populations:
            seen[scope][slice(None) if positions is None else positions] = True
        return sum(int(flags.sum()) for flags in seen.values())

    _, items, rows, positives, usable_runs, item_units = zip(*[t.sizes for t in tasks], strict=True)
    distinct_units = count_distinct([task.items for task in tasks])
    return Sizes(
        count_distinct([task.runs for task in tasks]),
        # Clusters that are shared are taken to share their items.
        round(sum(items) * distinct_units / sum(item_units)),
        sum(rows),
        None if None in positives else sum(positives),
        max(usable_runs),
        distinct_units,
    )


def _evaluate_task(options: Options, job: tuple[Task, list[str]], workers: Workers) -> Evaluation:
    (group, populations), scores = job
    sample, settings = Sample.of(group, scores, populations), options.settings
    if not sample.group.rows:
        return Evaluation([], {})
    scorer = Scorer(sample, options.metrics, by_run=settings.average == "runs")
    threads = settings.threads or available_cores()
    observed = _observe(scorer, options, threads if group.rows > _ROWS_FOR_THREADS else 1)
    replicates = {}
    for method in options.methods:
        if count := resample_count(method, sample.group.runs, options):
            if sample.is_large:
                scorer = scorer.renewed()
            cost = cost_of(sample.group, len(scores), options, method)
            evaluate = partial(_evaluate_blocks, scorer, method, settings.seed, threads)
            parts = list(workers.map(evaluate, workers.split(blocks_for(count), cost), cost))
            values = np.concatenate(parts, axis=2) if len(parts) > 1 else parts[0]
            replicates[method.name] = values[:, :, :count]
    return Evaluation([observed], replicates)


def _observe(scorer: Scorer, options: Options, threads: int) -> list[Observed]:
    sample, group, mapper = scorer.sample, scorer.sample.group, mapper_for(threads)
    sharing = scorer.sharing_work(mapper)
    values = otherwise = sharing.observed().tolist()
    has_pairs = any(len(scores) == 2 for scores in options.comparisons)
    # A note gives the other value: for a pair, or where runs of unequal size are averaged.
    may_need_note = scorer.by_run and any(metric.reads != "scores" for metric in options.metrics)
    if group.runs > 1 and (has_pairs or (may_need_note and np.ptp(np.bincount(group.run)))):
        otherwise = sharing.observed(by_run=not scorer.by_run).tolist()
    items = group.items if group.member is None else len(np.unique(group.member))
    has_weight, is_shared = group.weight is None or bool(group.weight.any()), shares_items(group)

    def observe(column: int) -> Observed:
        usable_runs = scorer.usable_runs(column)
        return Observed(
            values[column],
            otherwise[column],
            scorer.limits[column],
            scorer.statistics[column].cutoff(),
            Sizes(group.runs, items, group.rows, sample.positives, usable_runs, group.items),
            sample.factor("run").population,
            sample.factor("item").population,
            has_weight,
            is_shared,
            {method.name: method.observe(scorer, column) for method in options.methods},
        )

    # Side by side, the columns of a large sample would take too much memory.
    return list((map if sample.is_large else mapper)(observe, range(len(values))))


def _evaluate_blocks(
    scorer: Scorer, method: Method, seed: int, threads: int, blocks: range
) -> Floats:
    """Draw counts and evaluate the metrics. Return `[marginal, column, resample]`."""
    assert method.scheme is not None
    block_bytes = scorer.block_bytes(method.units)
    values = np.empty((method.marginals, len(scorer.columns), len(blocks) * LANES))
    with reserved(block_bytes, threads) as mapper:
        sampler, scorer = Sampler(scorer.sample, seed, mapper), scorer.sharing_work(mapper)
        for step in steps_through(blocks, block_bytes):
            first = (step.start - blocks.start) * LANES
            values[:, :, first : first + len(step) * LANES] = method.scheme(sampler, scorer, step)
        # The counts must be gone before another thread gets their memory.
        del sampler
    return values
