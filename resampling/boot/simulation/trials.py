"""This module draws many studies, and analyses each as a user would."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from boot.analysis.options import analysis_settings
from boot.analysis.run import analyse
from boot.design.study import Group
from boot.metrics.registry import metrics_of
from boot.parallel.workers import SERIAL, Cost, Progress, Workers, total_cost
from boot.results.summary import Row
from boot.simulation.model import as_study, simulate, true_values
from boot_config.analysis import CiSettings
from boot_config.design import Design
from boot_config.errors import InputError

# The true value of each score and metric.
Truths = dict[tuple[str | None, str], float]


class World(Protocol):
    """A population of runs and items, from which studies are drawn."""

    @property
    def key(self) -> Mapping[str, str]: ...

    @property
    def size(self) -> tuple[int, int, int]:
        """A study's runs, its items, and about its rows."""

    @property
    def description(self) -> Mapping[str, Any]:
        """What tells it from other populations of the same key."""

    def draw(self, rng: Generator) -> Group: ...

    def truths(self, settings: CiSettings) -> Truths: ...


@dataclass(frozen=True, eq=False)
class Scenario:
    """The population of a `Design`. Equal designs need different keys to get different studies."""

    design: Design
    key: Mapping[str, str] = field(default_factory=dict)

    @property
    def size(self) -> tuple[int, int, int]:
        design = self.design
        return design.runs, design.items, design.runs * design.items * design.rows_per_item

    @property
    def description(self) -> dict[str, Any]:
        return asdict(self.design)

    def draw(self, rng: Generator) -> Group:
        return simulate(self.design, rng)

    def truths(self, settings: CiSettings) -> Truths:
        truths: Truths = {}
        for metric in metrics_of(settings):
            for score, value in true_values(self.design, metric, str(settings.average)).items():
                if math.isnan(value):
                    raise InputError(
                        f"--metric {metric.name} has no true value in the simulator, whose scores "
                        "rank two classes. Give your own tables with --like PATH"
                        + (", or add --threshold." if metric.reads == "decisions" else ".")
                    )
                # Quadrature is not exact, and its last digits would only mislead.
                truths[score, metric.name] = round(value, 6)
        return truths


class IntervalKind(NamedTuple):
    """What tells the rows of one study's summary apart."""

    score: str
    against: str | None
    metric: str
    method: str
    interval: str

    @classmethod
    def of(cls, row: Row) -> "IntervalKind":
        # crossed-t is one rule, though it is exact in some studies.
        rule = "t" if row.interval == "exact" else row.interval
        return cls(row.score, row.against, row.metric, row.method, rule)


# For one analysis, this holds each study's estimate and bounds.
Intervals = dict[IntervalKind, list[tuple[float, float, float]]]
# The analyses to apply to the same studies. The first one's seed makes the studies.
Trial = tuple[World, Sequence[CiSettings]]


def study_of(world: World, seed: int, number: int) -> Group:
    """Draw a study. It and its resamples depend only on the world, the seed and the number."""
    identity = world.design if isinstance(world, Scenario) else None
    digest = hashlib.sha256(repr((identity, dict(world.key), seed, number)).encode())
    group = world.draw(np.random.default_rng(int.from_bytes(digest.digest())))
    return replace(group, key={"study": digest.hexdigest()})


def settled(world: World, settings: CiSettings) -> CiSettings:
    """Make the choices that follow from the design once, since the truth depends on them."""
    chosen = analysis_settings(as_study([study_of(world, settings.seed, 0)]), settings)
    # The workers share out whole studies, so each study keeps to one thread.
    return chosen.model_copy(
        update={"cluster": None, "threads": 1, "no_cross_validation": not chosen.cross_validation}
    )


def run_trials(
    trials: Sequence[Trial],
    studies: int,
    workers: Workers = SERIAL,
    progress: Progress | None = None,
) -> Iterator[list[Intervals]]:
    """Yield, for each trial, the intervals of each analysis. No result depends on the workers."""
    costs = [_cost_of_a_study(trial).times(studies) for trial in trials]
    workers = workers.reporting(progress, total_cost(costs).seconds)
    for trial, cost in zip(trials, costs, strict=True):
        parts = workers.split(studies, cost)
        if any(settings.simultaneous for settings in trial[1]):
            # Studies that are analysed together would have to hold together.
            parts = [range(number, number + 1) for number in range(studies)]
        results = workers.map(partial(_analyse, trial), parts, cost)
        yield [
            {kind: [found for part in of_parts for found in part[kind]] for kind in of_parts[0]}
            for of_parts in zip(*results, strict=True)
        ]


def _cost_of_a_study(trial: Trial) -> Cost:
    """Drawing a study is Python's work, so all of it counts as that."""
    world, analyses = trial
    rows = world.size[2]
    return Cost(python=sum(1e-3 + 1e-9 * rows * settings.resamples for settings in analyses))


def _analyse(trial: Trial, numbers: range) -> list[Intervals]:
    world, analyses = trial
    study = as_study(study_of(world, analyses[0].seed, number) for number in numbers)
    results: list[Intervals] = []
    for settings in analyses:
        roles = replace(study.roles, scores=tuple(settings.score) or study.roles.scores)
        groups = study.groups
        if not any(metric.reads_label for metric in metrics_of(settings)):
            # As when tables are read, a metric that needs no label does not see it.
            groups = [replace(group, label=None) for group in groups]
        results.append(defaultdict(list))
        summary = analyse(replace(study, roles=roles, groups=groups), settings, workers=SERIAL)
        for row in summary.rows:
            results[-1][IntervalKind.of(row)].append((row.estimate, row.low, row.high))
    return results
