"""This module finds the rows behind each score or pair, and which runs and items a pair shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boot.arrays import Codes
from boot.design.sample import Population, Unit
from boot.design.study import Group
from boot.design.subsets import Subset, digest, missing_rows, tables_of, with_rows
from boot_config.errors import InputError


class Task(NamedTuple):
    """The rows of one task, and the populations that their runs and items are drawn from."""

    group: Group
    populations: Mapping[Unit, Population]


@dataclass(eq=False)
class Selection:
    """Scores that have the same rows, and so share their resamples."""

    # Without --macro there is one task.
    tasks: Sequence[Task]
    # Each score's position among them.
    scores: dict[str, int] = field(default_factory=dict)


class Contrast(NamedTuple):
    """One score, or the difference between two. Its `selections` has the rows of each."""

    scores: tuple[str, ...]
    selections: tuple[Selection, ...]
    # Which of "runs", "items" and "rows" the two scores do not share.
    unpaired: tuple[str, ...] = ()


class _Tasks:
    """The rows of one or two scores, divided by task."""

    def __init__(self, rows: Subset) -> None:
        self.rows = rows

    @cached_property
    def parts(self) -> list[Subset]:
        return self.rows.by_task()

    def units(self, unit: Unit) -> list[Codes]:
        return [task.runs if unit == "run" else task.items for task in self.parts]

    def populations(self, unit: Unit, scope: tuple[str, ...], among: "_Tasks") -> list[Population]:
        """Say for each task how its runs or items are drawn, as some of those of `among`.

        Tasks with no unit in common are drawn separately. Otherwise a unit is drawn once for all.
        """
        available, names = among.units(unit), self.rows.group.task_names
        union = np.unique(np.concatenate(available))
        are_disjoint = len(available) > 1 and sum(map(len, available)) == len(union)
        populations = []
        for task, units in enumerate(self.units(unit)):
            drawn_from = available[task] if are_disjoint else union
            positions = None
            if len(units) < len(drawn_from):
                positions = drawn_from.searchsorted(units).astype(np.int32)
            task_scope = (*scope, names[task]) if are_disjoint else scope
            populations.append(Population(task_scope, len(drawn_from), positions))
        return populations


class ContrastBuilder:
    """Builds one group's contrasts. Those with the same rows get the same `Selection`."""

    def __init__(self, group: Group, scores: Sequence[str], unpaired: Sequence[str]) -> None:
        self._group, self._names, self._unpaired = group, scores, tuple(unpaired)
        self._selections: dict[object, Selection] = {}
        self._tasks_by_score: dict[str, _Tasks] = {}
        self._has_gaps: dict[str, bool] = {}

    def contrast(self, scores: tuple[str, ...]) -> Contrast:
        unpaired = self.not_shared(*scores) if len(scores) == 2 else ()
        if unpaired:
            first, second = scores
            selections: tuple[Selection, ...] = (
                self._unpaired_selection(first, second, unpaired),
                self._unpaired_selection(second, first, unpaired),
            )
        else:
            selections = (self._paired_selection(scores),) * len(scores)
        for score, selection in zip(scores, selections, strict=True):
            selection.scores.setdefault(score, len(selection.scores))
        return Contrast(scores, selections, unpaired)

    def not_shared(self, first: str, second: str) -> tuple[str, ...]:
        """Say what two scores do not share: what --unpaired names, and what their ids show."""
        asked = self._unpaired
        if not asked and self._table(first) is self._table(second):
            return ()
        one, other = self._tasks(first).rows, self._tasks(second).rows
        units = []
        if "runs" in asked or not ("rows" in asked or np.array_equal(one.runs, other.runs)):
            units.append("runs")
        share_items = (
            np.array_equal(one.items, other.items) or np.isin(one.items, other.items).any()
        )
        if "items" in asked or not share_items:
            units.append("items")
        return tuple(units or ["rows"])

    def dropped_rows(self, contrast: Contrast) -> int:
        """Count the rows that the contrast lost to missing scores."""
        sides = [(score,) for score in contrast.scores] if contrast.unpaired else [contrast.scores]
        gaps = [self._missing(scores) for scores in sides]
        return sum(int(missing.sum()) for missing in gaps if missing is not None)

    def lacking_rows(self, contrast: Contrast) -> int:
        """Count the rows of a pair's second score that its first should have too, and lacks."""
        if len(contrast.scores) == 1:
            return 0
        first, second = contrast.scores
        if not contrast.unpaired:
            missing = self._missing((second,))
            return self.dropped_rows(contrast) - (0 if missing is None else int(missing.sum()))
        if contrast.unpaired != ("runs",) or "rows" in self._unpaired:
            return 0
        candidate, baseline = self._tasks(first).rows, self._tasks(second).rows
        if baseline.group.rows == baseline.group.runs:
            return 0
        return int(np.isin(baseline.items, candidate.items, invert=True)[baseline.group.item].sum())

    @cached_property
    def _tables(self) -> dict[str, Subset]:
        return tables_of(self._group, self._names)

    @cached_property
    def _all_rows(self) -> _Tasks:
        return _Tasks(Subset.whole(replace(self._group, scores={}, inputs={})))

    def _table(self, score: str) -> Group:
        return self._group if self._group.model is None else self._tables[score].group

    def _tasks(self, score: str) -> _Tasks:
        if score not in self._tasks_by_score:
            self._tasks_by_score[score] = _Tasks(self._tables[score].with_scores([score]))
        return self._tasks_by_score[score]

    def _missing(self, scores: Sequence[str]) -> np.ndarray | None:
        """Flag the rows that lack any of these scores, which must be in one table."""
        table = self._table(scores[0])
        for score in scores:
            if score not in self._has_gaps:
                self._has_gaps[score] = missing_rows(table, [score]) is not None
        with_gaps = [score for score in scores if self._has_gaps[score]]
        return missing_rows(table, with_gaps) if with_gaps else None

    def _paired_selection(self, scores: tuple[str, ...]) -> Selection:
        """Select the rows that have all these scores."""
        table, missing = self._table(scores[0]), self._missing(scores)
        gaps = None if missing is None else np.packbits(missing).tobytes()
        # Rows with one key are ordered by their scores, which must be this contrast's alone.
        key = table, scores if table.has_repeats else gaps
        if key not in self._selections:
            if table.task is None:
                self._selections[key] = Selection([Task(table, {})])
            else:
                whole = Subset.whole(table)
                tasks = _Tasks(whole if missing is None else whole.take(np.flatnonzero(~missing)))
                runs, items = (
                    tasks.populations("run", (), tasks),
                    tasks.populations("item", (), tasks),
                )
                self._selections[key] = _selection(tasks, scores, (), runs, items)
        return self._selections[key]

    def _unpaired_selection(self, score: str, other: str, unpaired: tuple[str, ...]) -> Selection:
        """Select all the rows of one score of an unpaired comparison."""
        tasks, others = self._tasks(score), self._tasks(other)
        units: tuple[Unit, Unit] = ("run", "item")
        # Units that only partly agree are drawn from those of the whole group.
        draws_from_itself = {
            unit: f"{unit}s" in unpaired
            or all(map(np.array_equal, tasks.units(unit), others.units(unit)))
            for unit in units
        }
        key = score, unpaired, *draws_from_itself.values()
        if key not in self._selections:
            if "runs" in unpaired:
                tasks = _Tasks(_with_runs_by_content(tasks.rows, "items" in unpaired))
            runs, items = (
                tasks.populations(
                    unit,
                    (score,) if f"{unit}s" in unpaired else (),
                    tasks if draws_from_itself[unit] else self._all_rows,
                )
                for unit in units
            )
            self._selections[key] = _selection(tasks, (score,), (score,), runs, items)
        return self._selections[key]


def _selection(
    tasks: _Tasks,
    scores: tuple[str, ...],
    scope: tuple[str, ...],
    runs: Sequence[Population],
    items: Sequence[Population],
) -> Selection:
    """Cells and rows belong to one task, so their scope is `scope` and that task's name."""
    selected = []
    for number, (group, _, _) in enumerate(tasks.parts):
        name = tuple(group.task_names[number : number + 1])
        if name and not group.rows and tasks.rows.group.rows:
            raise InputError(
                f"--macro: the task {name[0]!r} has no row with a score of "
                f"{' and '.join(scores)} in {group.name}, so the mean would be over other "
                "tasks. Add its rows, or keep the other tasks with --where."
            )
        rows = Population(scope + name)
        populations: dict[Unit, Population] = {"run": runs[number], "item": items[number]}
        selected.append(Task(group, populations | {"cell": rows, "row": rows}))
    return Selection(selected)


def _with_runs_by_content(rows: Subset, has_unpaired_items: bool) -> Subset:
    """Put the runs in an order that their content gives, so that their ids play no part."""
    group = rows.group
    offsets = group.run.searchsorted(np.arange(group.runs + 1)).tolist()
    # An unpaired item with one row may be known only by its position, which follows its run's id.
    are_items_positions = has_unpaired_items and group.items == group.rows
    content = *group.scores.values(), group.label, None if are_items_positions else group.item
    digests = [
        digest([values[run] for values in content if values is not None])
        for run in map(slice, offsets, offsets[1:])
    ]
    order = sorted(range(group.runs), key=digests.__getitem__)
    new_run = np.argsort(order).astype(np.int32)[group.run]
    ordered = with_rows(replace(group, run=new_run), np.argsort(new_run, kind="stable"))
    ordered = replace(ordered, run_names=[group.run_names[run] for run in order])
    if are_items_positions:
        ordered = replace(ordered, item=np.arange(group.rows, dtype=np.int32))
    return Subset(ordered, np.arange(group.runs, dtype=np.int32), rows.items)
