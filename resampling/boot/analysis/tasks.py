"""One group's work, cut into tasks that can run on any thread or machine."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from boot.analysis.observation import Observation, observe
from boot.analysis.workload import Workload
from boot.arrays import Floats
from boot.design.estimand import Estimand
from boot.intervals.observed import Observed, ObservedTerm
from boot.kernels.vectors import LANES
from boot.metrics.scorer import Scorer
from boot.parallel.budget import room_for
from boot.parallel.machine import available_cores
from boot.parallel.threads import mapper_for
from boot.resample.draws import Sampler, blocks_for, steps_through
from boot.resample.schemes import Scheme

# Work is counted in rows scanned for one block.
# A smaller task is not worth handing over, and a larger one makes progress and interrupts slow.
_LEAST_WORK = 400_000
_MOST_WORK = 200_000_000
# Sorting and observing a sample takes about as long as this many blocks.
_BLOCKS_TO_OBSERVE = 4
# Drawing one unit's counts for a block.
_WORK_OF_A_DRAW = 3
# A block's calls of a user's function, at about 0.2 ms each.
_WORK_OF_A_FUNCTION = 2_500_000


class Resampling(NamedTuple):
    """Some blocks of one sample under one scheme."""

    sample: int
    scheme: Scheme
    blocks: range


class Task(NamedTuple):
    work: int
    # The numbers of the estimands to observe.
    estimands: tuple[int, ...] = ()
    resamplings: tuple[Resampling, ...] = ()


class Outcome(NamedTuple):
    """A task's observations, and for each of its resamplings `[way, column, resample]`."""

    observations: list[Observation]
    values: list[Floats]


def tasks_of(workload: Workload, width: int) -> list[Task]:
    """Cut large work so that `width` workers share it, and bundle small work."""
    tasks: list[Task] = []
    for task in _smallest_tasks(workload, width):
        if tasks and tasks[-1].work + task.work <= _LEAST_WORK:
            work, estimands, resamplings = tasks.pop()
            task = Task(
                work + task.work, estimands + task.estimands, resamplings + task.resamplings
            )
        tasks.append(task)
    return tasks


def _smallest_tasks(workload: Workload, width: int) -> Iterator[Task]:
    settings, by_sample = workload.settings, defaultdict(list)
    for number, estimand in enumerate(workload.estimands):
        by_sample[estimand.terms[0].sample].append(number)
    schemes = [method.scheme for method in workload.methods if method.scheme]
    for sample, selection in enumerate(workload.selections):
        runs, rows = selection.runs, selection.group.rows
        units = {"run": runs, "item": selection.group.items, "cell": rows, "row": rows}
        per_block = rows * (len(selection.scores) * len(workload.metrics) + 1)
        functions = sum(metric.function is not None for metric in workload.metrics)
        per_block += len(selection.scores) * functions * _WORK_OF_A_FUNCTION
        yield Task(_BLOCKS_TO_OBSERVE * per_block, estimands=tuple(by_sample[sample]))
        for scheme in schemes if runs else ():
            blocks = blocks_for(scheme.resamples(runs, settings.resamples))
            block_work = per_block + _WORK_OF_A_DRAW * sum(units[each] for each in scheme.units)
            work = blocks * block_work
            cuts = min(max(min(work // _LEAST_WORK, width), work // _MOST_WORK, 1), blocks)
            for cut in range(cuts):
                own = range(blocks * cut // cuts, blocks * (cut + 1) // cuts)
                yield Task(len(own) * block_work, resamplings=(Resampling(sample, scheme, own),))


def run_task(workload: Workload, task: Task) -> Outcome:
    # Observing sorts the scores, which the other threads are waiting for.
    mapper = mapper_for(_threads(workload) if task.work > _LEAST_WORK else 1)
    estimands = [workload.estimands[number] for number in task.estimands]
    scorers = {
        sample: workload.scorer(sample, None).sharing_work(mapper)
        for sample in {term.sample for each in estimands for term in each.terms}
        if workload.selections[sample].runs
    }
    observations = [observation_of(workload, each, scorers) for each in estimands]
    del scorers
    return Outcome(observations, [_resample(workload, *each) for each in task.resamplings])


def _threads(workload: Workload) -> int:
    return workload.settings.threads or available_cores()


def observation_of(
    workload: Workload, estimand: Estimand, scorers: Mapping[int, Scorer]
) -> Observation:
    """`scorers` has those of the samples that have rows."""
    if any(term.sample not in scorers for term in estimand.terms):
        return Observation.without_rows(estimand, workload.methods)
    average = workload.settings.average or "pooled"
    terms = [
        ObservedTerm.of(scorers[term.sample], workload.column(estimand, term), term.score, average)
        for term in estimand.terms
    ]
    return observe(
        Observed(estimand, terms, workload.settings),
        workload.methods,
        is_shown=workload.is_shown and not (workload.pairs and len(estimand.names) == 2),
    )


def _resample(workload: Workload, sample: int, scheme: Scheme, blocks: range) -> Floats:
    average, scorer = workload.settings.average or "pooled", workload.scorer(sample, scheme)
    block_bytes = scorer.block_bytes(average, scheme.units)
    values = np.empty((scheme.ways, len(scorer.statistics), len(blocks) * LANES))
    with room_for(block_bytes, _threads(workload)) as mapper:
        sampler = Sampler(scorer.sample, workload.settings.seed, mapper)
        scorer = scorer.sharing_work(mapper)
        for step in steps_through(blocks, block_bytes):
            start = (step.start - blocks.start) * LANES
            values[:, :, start : start + len(step) * LANES] = scheme.resample(
                sampler, scorer, average, step
            )
        # The counts must be gone before another thread gets their room.
        del sampler
    return values
