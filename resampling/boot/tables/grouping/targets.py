"""What the label means over the whole study, and the arrays that labels and scores become."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from boot.arrays import Codes, Flags, Floats
from boot.tables.cells.ids import Ids
from boot.tables.cells.labels import Classes, Locate, class_of, find_classes
from boot.tables.cells.words import is_number
from boot.tables.grouping.class_scores import places_of_classes, scored_classes
from boot.tables.grouping.rows import Rows
from boot.tables.needs import needs_of
from boot.tables.roles.assignment import Assignment
from boot_config.errors import InputError
from boot_config.tables import TableSettings


@dataclass(frozen=True)
class Target:
    """Without `classes`, any label is a number."""

    column: str | None
    classes: Classes | None = None
    # Whether a metric needs each row's class, and not only whether it is positive.
    is_numbered: bool = False
    # For each score of several classes: its places in their order, and how many it has.
    places: Mapping[str, tuple[Sequence[int], int]] = field(default_factory=dict)

    def arrays(self, rows: Rows) -> tuple[Flags | None, Codes | Floats | None]:
        """`Group.label` and `Group.target`."""
        if self.column is None:
            return None, None
        ids, classes = rows.ids.get(self.column), self.classes
        if ids and classes:
            numbers = np.array([classes.numbers[name] for name in ids.names], np.int32)
            return (
                ids.flagged(numbers == 1) if classes.has_positive else None,
                numbers[ids.codes] if self.is_numbered else None,
            )
        values = _looked_up(ids, _as_numbers(ids.names)) if ids else rows.numbers[self.column]
        if not (finite := np.isfinite(values)).all():
            raise InputError(
                f"{rows.place(int(finite.argmin()), self.column)}: the true value is missing or "
                "infinite. Fill it in, or remove the row."
            )
        return None, values

    def convert_score(self, rows: Rows, column: str) -> None:
        """Make predicted classes their numbers, and order the scores of several classes."""
        if self.classes and column not in rows.numbers:
            ids = rows.ids.pop(column)
            rows.numbers[column] = _looked_up(ids, self.classes.numbers)
        values = rows.numbers[column]
        places, width = self.places.get(column, (None, 1))
        if values.size != len(values) * width:
            raise InputError(
                f"{rows.place(0, column)}: the cell does not hold {width:,} scores, as it does in "
                "other files. Give one for each class."
            )
        if places:
            if places != list(range(width)):
                rows.numbers[column] = values = values.take(places, axis=1)
            if np.isnan(values.min()):
                values[np.isnan(values).any(axis=1)] = np.nan


def find_target(
    assignment: Assignment,
    values: Mapping[str, Sequence[str]],
    scores: Mapping[str, Floats],
    locate: Locate,
    settings: TableSettings,
) -> Target:
    """`values` are those of the label and of predicted classes; `scores` are some rows' scores."""
    label, wanted = assignment.roles.label, needs_of(settings).target
    if label is None or label not in values:
        return Target(label)
    labels, predicted = values[label], len(values) > 1
    scored = {
        name: scored_classes(name, array, assignment.scores.classes.get(name), labels)
        for name, array in scores.items()
        if array.ndim > 1
    }
    if wanted == "any" and not (scored or predicted or settings.positive):
        keys = set(map(class_of, labels))
        if all(map(is_number, keys)) and not (keys <= {"0", "1"} or keys <= {"-1", "1"}):
            return Target(label)
    classes = find_classes(
        label,
        values,
        [name for names in scored.values() for name in names if name is not None],
        locate,
        binary=wanted == "binary" and len(scored) < len(assignment.roles.scores),
        positive=settings.positive,
        case_sensitive=settings.case_sensitive,
    )
    places = {
        name: (places_of_classes(name, names, classes), len(names))
        for name, names in scored.items()
    }
    return Target(label, classes, wanted != "binary" or bool(scored) or predicted, places)


def _as_numbers(names: Sequence[str]) -> dict[str, float]:
    return {name: float(class_of(name)) for name in names}


def _looked_up(ids: Ids, numbers: Mapping[str, float]) -> Floats:
    return np.array([numbers.get(name, np.nan) for name in ids.names], np.float64)[ids.codes]
