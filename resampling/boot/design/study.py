"""These types hold a study as the statistics see it: groups of rows, as plain arrays."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from boot.arrays import Codes, Flags, Floats


class UnusedColumn(NamedTuple):
    """A column without a role, which the check for dependence tries as a unit of sampling."""

    name: str
    # For each row, the number of its value in ascending order of the values. An empty cell is -1.
    codes: Codes
    is_numeric: bool
    is_time: bool = False


@dataclass(frozen=True, eq=False)
class Group:
    """The rows that are pooled into one result. Every array has one entry per row.

    Rows are sorted by run, then item, then the columns that an item repeats over. Runs and items
    are numbered from 0 without gaps, within this group alone, in the order of their ids (shorter
    text first, then by code point). So the arrays do not depend on row order, file order, file
    format or other groups, and neither does any result.
    """

    # Group column -> this group's value, in the order of `Roles.groups`.
    key: Mapping[str, str]
    run: Codes
    item: Codes
    label: Flags | None
    weight: Floats | None
    # NaN marks a score that is missing under --drop-missing.
    scores: Mapping[str, Floats]
    run_names: Sequence[str]
    items: int
    # Whether --keep-repeats let rows share a whole key, which leaves their order open.
    has_repeats: bool = False
    # Where a metric needs more than `label`: each row's number in `classes`, or its true value.
    target: Codes | Floats | None = None
    classes: tuple[str, ...] = ()
    # Where models have rows of their own: each row's place in `Roles.scores`. The one array of
    # `scores` then holds all their values.
    model: Codes | None = None
    # The scores that are predicted classes, stored as their numbers in `classes`.
    predicted: frozenset[str] = frozenset()
    # Under --macro: each row's number in `task_names`.
    task: Codes | None = None
    task_names: Sequence[str] = ()
    # Whether each item is a whole task or data set, whose score is then an average already.
    items_are_tasks: bool = False
    # Under --cluster-by: each row's cluster, numbered as items are.
    cluster: Codes | None = None
    # Once clusters or blocks of time have taken the place of the items: each row's item as read.
    member: Codes | None = None
    # How many independent items one of those blocks is worth.
    independent_per_item: float = 1.0
    # Where there is a time: the rank of each row's time, from 0 without gaps. Ties share a rank.
    time: Codes | None = None
    # (Role, score) -> a further column that a metric reads, such as ("denominator", "new"). The
    # scores are the keys of `scores`, and may share one array.
    inputs: Mapping[tuple[str, str], Floats] = field(default_factory=dict)
    # The scores that were stored with less than double precision, and the type that each had.
    stored_types: Mapping[str, type[np.floating[Any]]] = field(default_factory=dict)
    # Reads the unused columns of whole numbers, text or timestamps, one at a time, for these rows.
    # It is called in the process that read the tables, and is dropped before the group travels.
    unused_columns: Callable[[], Iterator[UnusedColumn]] | None = None

    @cached_property
    def runs(self) -> int:
        return len(self.run_names)

    @cached_property
    def rows(self) -> int:
        return len(self.run)

    @property
    def is_multilabel(self) -> bool:
        """Whether `target` has a 0 or a 1 for each row and each of the `classes`."""
        return self.target is not None and self.target.ndim > 1

    @property
    def name(self) -> str:
        """The group as messages name it."""
        return ", ".join(f"{column}={value}" for column, value in self.key.items()) or "the data"


@dataclass(frozen=True)
class Roles:
    """Which column got which role, spelled as in the tables. None means no column."""

    scores: tuple[str, ...]
    run: str | None = None
    item: str | None = None
    label: str | None = None
    positive: str | None = None
    weight: str | None = None
    groups: tuple[str, ...] = ()
    repeats_over: tuple[str, ...] = ()
    model_column: str | None = None
    # What shows that the runs are cross-validation folds, or are made of them.
    fold: str | None = None
    # The column of the tasks that --macro averages over.
    macro: str | None = None
    # The scores that were negated, since lower means positive.
    flipped: tuple[str, ...] = ()
    cluster_by: tuple[str, ...] = ()
    # The column that --time names, or the column of timestamps that was found.
    time: str | None = None
    # Role -> its columns, for the further columns that a metric reads.
    inputs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The columns without a role.
    unused: tuple[str, ...] = ()
    # The tool that wrote the logs, if the mean of each equals the result that it reports.
    agrees_with: str | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """Everything that was read."""

    roles: Roles
    # In the order people expect. Those of a partitioned study may be read as they are iterated.
    groups: Iterable[Group]
    # Each score that the options named -> its spelling in `roles.scores`.
    spelling: Mapping[str, str]
    files: tuple[Path, ...] = ()
    # What the user should know about how the tables were read.
    notes: Sequence[str] = ()
    # The options that the tables' format implies and the user left open, such as an evaluation
    # log's metric, ready for `settings.model_copy`. Those for reading have been applied already.
    implied: Mapping[str, Any] = field(default_factory=dict)
    # The columns that hold the scores.
    value_columns: tuple[str, ...] = ()
    # How many folds one round of cross-validation has, where the tables show it.
    folds: int | None = None

    @property
    def name(self) -> str:
        """The data as the subject of a message."""
        if len(self.files) > 1:
            return f"The study of {len(self.files):,} files"
        return str(self.files[0]) if self.files else "The table"
