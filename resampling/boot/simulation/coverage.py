"""This module counts how often the intervals of simulated studies hold the truth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from boot.arrays import Flags, Floats
from boot.parallel.workers import SERIAL, Progress, Workers
from boot.simulation.trials import IntervalKind, Scenario, Trial, World, run_trials, settled
from boot_config.analysis import CiSettings
from boot_config.design import Design


@dataclass(frozen=True, eq=False)
class Coverage:
    """One method on one score or pair. Shares and means are over the studies with an interval."""

    scenario: World
    runs: int
    items: int
    score: str
    against: str | None
    metric: str
    method: str
    interval: str
    level: float
    truth: float
    coverage: float
    coverage_se: float
    width: float
    # The shares of intervals that lie wholly below the truth, and wholly above it.
    too_low: float
    too_high: float
    # The share that leave out 0: for a difference, the power or the false-alarm rate.
    excludes_zero: float
    # The estimate's standard deviation from study to study.
    estimate_sd: float
    studies: int
    without_interval: int
    resamples: int
    seed: int
    average: str
    # Under --like, the width of this interval on the user's own rows.
    real_width: float = math.nan

    @property
    def subject(self) -> str:
        return f"{self.score} − {self.against}" if self.against else self.score

    @property
    def judged(self) -> int:
        return self.studies - self.without_interval

    @property
    def is_withheld(self) -> bool:
        """Whether the studies were too unlike the user's to say anything of coverage."""
        return bool(self.judged) and math.isnan(self.coverage)


def measure_coverage(
    designs: Sequence[Design | Scenario],
    analyses: Sequence[CiSettings],
    studies: int,
    workers: Workers = SERIAL,
    progress: Progress | None = None,
) -> list[Coverage]:
    """Return a row for each design, analysis, score or pair, metric and method, in that order.

    For one AUC and the difference, on two cores::

        with open_workers(2) as workers:
            analyses = [CiSettings(score="d", method="all"), DiffSettings(method="all")]
            rows = measure_coverage([Design(runs=3)], analyses, 2000, workers)
    """
    worlds = [design if isinstance(design, Scenario) else Scenario(design) for design in designs]
    return list(judge([(world, analyses) for world in worlds], studies, workers, progress))


def judge(
    trials: Sequence[Trial], studies: int, workers: Workers, progress: Progress | None
) -> Iterator[Coverage]:
    """Run the trials, and compare each of their intervals with the truth."""
    trials = [
        (world, [settled(world, settings) for settings in analyses]) for world, analyses in trials
    ]
    # Before any study, so that a metric without a truth is refused at once.
    truths = [list(map(world.truths, analyses)) for world, analyses in trials]
    found = run_trials(trials, studies, workers, progress)
    for (world, analyses), values, results in zip(trials, truths, found, strict=True):
        for settings, true, intervals in zip(analyses, values, results, strict=True):
            for kind, numbers in intervals.items():
                truth = true[kind.score, kind.metric] - true.get((kind.against, kind.metric), 0.0)
                yield _coverage(world, settings, kind, float(f"{truth:.12g}"), np.array(numbers).T)


def _coverage(
    world: World, settings: CiSettings, kind: IntervalKind, truth: float, numbers: Floats
) -> Coverage:
    estimate, low, high = numbers[:, ~np.isnan(numbers[1])]
    coverage = _mean((low <= truth) & (truth <= high))
    return Coverage(
        world,
        runs=world.size[0],
        items=world.size[1],
        **kind._asdict(),
        level=settings.level,
        truth=truth,
        coverage=coverage,
        coverage_se=math.sqrt(coverage * (1 - coverage) / max(len(low), 1)),
        width=_mean(high - low),
        too_low=_mean(high < truth),
        too_high=_mean(low > truth),
        excludes_zero=_mean((low > 0) | (high < 0)),
        estimate_sd=float(estimate.std(ddof=1)) if len(estimate) > 1 else math.nan,
        studies=numbers.shape[1],
        without_interval=numbers.shape[1] - len(low),
        resamples=settings.resamples,
        seed=settings.seed,
        average=str(settings.average),
    )


def _mean(values: Floats | Flags) -> float:
    return float(values.mean()) if len(values) else math.nan
