"""From the comparisons that were asked for to estimands, and the samples that they rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from boot.design.estimand import Estimand, Term
from boot.design.factors import Link, Unit
from boot.design.sides import Side, tables_of
from boot.design.study import Group
from boot.design.subsets import Subset, missing_rows
from boot_config.analysis import Comparison
from boot_config.errors import InputError
from boot_config.metrics import MetricSpec

_UNITS: tuple[Unit, Unit] = "run", "item"


@dataclass(eq=False)
class Selection:
    """A sample before it is made: the rows of a group that have all these scores."""

    group: Group
    # Each with its place.
    scores: dict[str, int]
    runs: int
    links: Mapping[Unit, Link]


class EstimandBuilder:
    """Of one group. Comparisons with the same rows get the same samples, and so share draws."""

    def __init__(self, group: Group, scores: Sequence[str], unpaired: Sequence[str]) -> None:
        self.selections: list[Selection] = []
        self._group, self._scores, self._unpaired = group, scores, tuple(unpaired)
        self._samples: dict[object, range] = {}
        self._sides: dict[str, Side] = {}
        self._gaps: dict[str, bytes] = {}

    def estimands(self, comparison: Comparison, metrics: Sequence[MetricSpec]) -> list[Estimand]:
        unpaired = self.not_shared(*comparison) if len(comparison) == 2 else ()
        if unpaired:
            samples = [
                self._apart(name, other, unpaired) for name, other in (comparison, comparison[::-1])
            ]
        else:
            samples = [self._together(comparison)] * len(comparison)
        terms = tuple(
            Term(sample, name, side)
            for side, (name, own) in enumerate(zip(comparison, samples, strict=True))
            for sample in own
        )
        for sample, name, _ in terms:
            scores = self.selections[sample].scores
            scores.setdefault(name, len(scores))
        return [Estimand(metric, comparison, terms, unpaired) for metric in metrics]

    def dropped_rows(self, estimand: Estimand) -> int:
        """The rows that --drop-missing took from it."""
        sides = [(name,) for name in estimand.names] if estimand.unpaired else [estimand.names]
        gaps = [
            missing_rows(self._table(names[0]), names)
            for names in sides
            if any(map(self._gap, names))
        ]
        return sum(int(each.sum()) for each in gaps if each is not None)

    @cached_property
    def _tables(self) -> dict[str, Subset]:
        return tables_of(self._group, self._scores)

    @cached_property
    def _whole(self) -> Side:
        return Side(Subset.whole(replace(self._group, scores={})))

    def _table(self, name: str) -> Group:
        return self._group if self._group.model is None else self._tables[name].group

    def _side(self, name: str) -> Side:
        if name not in self._sides:
            self._sides[name] = Side(self._tables[name].with_scores([name]))
        return self._sides[name]

    def _gap(self, name: str) -> bytes:
        if name not in self._gaps:
            missing = missing_rows(self._table(name), [name])
            self._gaps[name] = b"" if missing is None else np.packbits(missing).tobytes()
        return self._gaps[name]

    def not_shared(self, first: str, second: str) -> tuple[str, ...]:
        """What --unpaired names, and what the ids show."""
        asked = self._unpaired
        if not asked and self._table(first) is self._table(second):
            return ()
        one, other = self._side(first).rows, self._side(second).rows
        runs = "runs" in asked or not ("rows" in asked or np.array_equal(one.runs, other.runs))
        items = "items" in asked or not (
            np.array_equal(one.items, other.items) or np.isin(one.items, other.items).any()
        )
        return ("runs",) * runs + ("items",) * items or ("rows",)

    def _together(self, names: Comparison) -> range:
        """The samples, one for each task, of scores that are compared row by row."""
        table = self._table(names[0])
        missing = missing_rows(table, names) if any(map(self._gap, names)) else None
        gap = None if missing is None else np.packbits(missing).tobytes()
        # Rows with one key are ordered by their scores, which must be the comparison's own.
        key = table, names if table.has_repeats else gap
        if key in self._samples:
            return self._samples[key]
        if table.task is None:
            runs = table.runs if missing is None else len(np.unique(table.run[~missing]))
            return self._add(key, [Selection(table, {}, runs, {})])
        whole = Subset.whole(table)
        side = Side(whole if missing is None else whole.take(np.flatnonzero(~missing)))
        return self._add(
            key,
            self._by_task(
                side, names, (), side.links("run", (), side), side.links("item", (), side)
            ),
        )

    def _apart(self, name: str, other: str, unpaired: tuple[str, ...]) -> range:
        """The samples, one for each task, of a side that keeps all its own rows."""
        side = self._side(name)
        owned = [f"{unit}s" in unpaired for unit in _UNITS]
        alone = [
            own or side.has_units_of(self._side(other), unit)
            for unit, own in zip(_UNITS, owned, strict=True)
        ]
        key = name, *owned, *alone
        if key in self._samples:
            return self._samples[key]
        side = side.with_runs_by_content(has_own_items=owned[1]) if owned[0] else side
        links = [
            side.links(unit, (name,) * own, side if is_alone else self._whole)
            for unit, own, is_alone in zip(_UNITS, owned, alone, strict=True)
        ]
        return self._add(key, self._by_task(side, (name,), (name,), *links))

    def _by_task(
        self,
        side: Side,
        names: Comparison,
        owner: tuple[str, ...],
        runs: list[Link],
        items: list[Link],
    ) -> list[Selection]:
        selections = []
        for place, (group, _, _) in enumerate(side.by_task):
            task = tuple(group.task_names[place : place + 1])
            if task and not group.rows and side.rows.group.rows:
                raise InputError(
                    f"--macro: the task {task[0]!r} has no row with a score of "
                    f"{' and '.join(names)} in {group.name}, so the mean would be over other "
                    "tasks. Add its rows, or keep the other tasks with --where."
                )
            own = Link(owner + task)
            links: dict[Unit, Link] = {
                "run": runs[place],
                "item": items[place],
                "cell": own,
                "row": own,
            }
            selections.append(Selection(group, {}, group.runs, links))
        return selections

    def _add(self, key: object, selections: list[Selection]) -> range:
        first = len(self.selections)
        self.selections += selections
        self._samples[key] = range(first, len(self.selections))
        return self._samples[key]
