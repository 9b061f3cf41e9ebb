"""This module draws studies from a user's own rows, for --like.

Drawing runs and items with replacement counts the run × item noise three times: as itself, as a
difference between runs and as one between items. So a drawn cell (one item in one run) keeps its
item, and its run, only as often as the variance shows them to matter. Otherwise it is swapped for
a cell of another item, or of another run. A swap leaves every cell as likely as any other, so the
user's pooled value is the truth.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from boot.arrays import Floats, Integers, is_group_start
from boot.design.overlap import has_changing_labels, shares_items
from boot.design.sample import Sample
from boot.design.study import Group
from boot.design.subsets import with_rows
from boot.metrics.base import Metric
from boot.metrics.scorer import Scorer
from boot.simulation.trials import Truths
from boot_config.analysis import CiSettings


class _Partition:
    """The places in an array, by the part that each holds."""

    def __init__(self, parts: Integers, count: int = 0) -> None:
        self.parts, self._order = parts, np.argsort(parts, kind="stable")
        self.sizes = np.bincount(parts, minlength=count)
        self._starts = self.sizes.cumsum() - self.sizes

    def members(self, chosen: Integers) -> tuple[Integers, Integers]:
        """All the places of the chosen parts, and before them the choice that each comes from."""
        sizes = self.sizes[chosen]
        choice = np.repeat(np.arange(len(chosen), dtype=np.int32), sizes)
        offsets = self._starts[chosen] - (sizes.cumsum() - sizes)
        return choice, self._order[offsets[choice] + np.arange(len(choice))]

    def swap(self, places: Integers, kept: float, rng: Generator) -> Integers:
        """Keep each place with this chance, or else take any of its part."""
        parts = self.parts[places]
        others = self._order[self._starts[parts] + rng.integers(self.sizes[parts])]
        return np.where(rng.random(len(places)) < kept, places, others)


@dataclass(frozen=True, eq=False)
class Imitation:
    """The population that one group's rows suggest for one metric of one score or pair."""

    group: Group
    metric: Metric
    # The chances that a cell keeps its run, and its item.
    keeps_run: float
    keeps_item: float

    @classmethod
    def of(
        cls, group: Group, metric: Metric, average: str, shares: tuple[float, float, float]
    ) -> Self:
        """`shares` are those of runs, items and run × item noise in the estimate's variance."""
        of_runs, of_items, noise = shares
        # An effect that is kept with chance p has p² of its variance. R runs, taken as a
        # population, have (R − 1)/R of that between them.
        bessel = group.runs / max(group.runs - 1, 1)
        keeps_run = math.sqrt(min(bessel * of_runs / (of_runs + noise), 1)) if noise else 1.0
        keeps_item = math.sqrt(of_items / (of_items + noise)) if noise else 1.0
        if average == "runs" and metric.reads == "scores" and keeps_run < 1:
            group = _on_one_scale(group)
        return cls(group, metric, keeps_run, keeps_item)

    @property
    def key(self) -> Mapping[str, str]:
        return self.group.key

    @property
    def size(self) -> tuple[int, int, int]:
        group = self.group
        items = group.items if self._shares_items else round(group.items / group.runs)
        return group.runs, items, group.rows

    @property
    def description(self) -> dict[str, Any]:
        names = {"scores": tuple(self.group.scores), "metric": self.metric.name}
        return names | {"keeps_run": self.keeps_run, "keeps_item": self.keeps_item}

    def draw(self, rng: Generator) -> Group:
        group, (rows_by_cell, by_run, by_item, by_kind) = self.group, self._partitions
        runs = rng.integers(group.runs, size=group.runs)
        if self._shares_items:
            item, cells = by_item.members(rng.integers(group.items, size=group.items))
            run, seen = _Partition(by_run.parts[cells], group.runs).members(runs)
            item, cells = item[seen], by_kind.swap(cells[seen], self.keeps_item, rng)
        else:
            run, cells = by_run.members(runs)
            item, cells = np.arange(len(cells)), by_run.swap(cells, 0, rng)
        cell, rows = rows_by_cell.members(by_item.swap(cells, self.keeps_run, rng))
        if not len(rows):  # None of the drawn runs saw any of the drawn items.
            return self.draw(rng)
        run, item = (np.unique(c, return_inverse=True)[1].astype(np.int32) for c in (run, item))
        return replace(
            with_rows(group, rows),
            run=run[cell],
            item=item[cell],
            run_names=group.run_names[: run[-1] + 1],
            items=int(item.max()) + 1,
        )

    def truths(self, settings: CiSettings) -> Truths:
        group, average = self.group, str(settings.average)
        if average == "pooled" or self.keeps_run == 1:
            values = self._values(group, average)
        else:
            run_values = [
                self._values(self._population(run), "pooled") for run in range(group.runs)
            ]
            values = np.nanmean(run_values, axis=0)
        return {(n, self.metric.name): float(v) for n, v in zip(group.scores, values, strict=True)}

    def _values(self, group: Group, average: str) -> Floats:
        return Scorer(Sample(group), [self.metric], by_run=average == "runs").observed()

    def _population(self, run: int) -> Group:
        """The rows, weighted by how often they turn up in a copy of this run."""
        group, (rows_by_cell, by_run, by_item, _) = self.group, self._partitions
        is_in_run = by_run.parts == run
        lent = (np.bincount(by_item.parts, is_in_run) / by_item.sizes)[by_item.parts]
        chance = (self.keeps_run * is_in_run + (1 - self.keeps_run) * lent)[rows_by_cell.parts]
        return replace(group, weight=chance if group.weight is None else chance * group.weight)

    @cached_property
    def _shares_items(self) -> bool:
        return shares_items(self.group)

    @cached_property
    def _partitions(self) -> tuple[_Partition, _Partition, _Partition, _Partition]:
        """Rows by cell. Cells by run, by item, and by run and kind of item."""
        group = self.group
        is_first = is_group_start(group.run, group.item)
        cell, run, item = is_first.cumsum() - 1, group.run[is_first], group.item[is_first]
        kind = np.zeros_like(run)
        # Where an item keeps its label in every run, it must keep it in a swap.
        classes = group.target if group.classes else group.label
        if classes is not None and not has_changing_labels(group):
            kind = np.bincount(cell, classes).astype(np.int32)
        kinds = np.unique(run * (np.int64(kind.max()) + 1) + kind, return_inverse=True)[1]
        # Where each run has items of its own, any cell can stand in for another.
        item = item if self._shares_items else np.zeros_like(item)
        return _Partition(cell), _Partition(run), _Partition(item), _Partition(kinds)


def _on_one_scale(group: Group) -> Group:
    """Give each score the pooled value of its rank in its run, so that runs can lend each other
    cells whatever their scales."""
    from scipy.stats import rankdata

    def rescaled(score: Floats) -> Floats:
        runs = np.split(score, np.flatnonzero(is_group_start(group.run))[1:])
        ranks = np.concatenate([(rankdata(run, axis=0) - 0.5) / len(run) for run in runs])
        return np.take_along_axis(np.sort(score, axis=0), (ranks * len(score)).astype(int), axis=0)

    return replace(group, scores={name: rescaled(score) for name, score in group.scores.items()})
