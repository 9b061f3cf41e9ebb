"""`MetricInput` gives a metric its columns in the form that it needs, or says why it can't."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from boot.arrays import Codes, Flags, Floats, is_group_start
from boot.design.sample import Sample
from boot.design.study import Group
from boot.memo import Memo
from boot_config.errors import InputError

Shared = TypeVar("Shared")

# The sums of squares of larger values would overflow.
_LARGEST_VALUE = 1e70
# Ten probabilities that were rounded to two decimals may miss 1 by this much.
_ROUNDED_TOTAL = 0.05


@dataclass(frozen=True, eq=False)
class MetricInput:
    """This is one score on the rows of one sample. Arrays have an entry for each row."""

    sample: Sample
    score: str
    metric_name: str
    # It holds what scans derive from the rows, for all the metrics and scores of a scorer.
    cache: Memo
    # It holds the scans while metrics are being bound, so that they can share them.
    scans: dict[Hashable, Any]

    @property
    def group(self) -> Group:
        return self.sample.group

    @property
    def values(self) -> Floats:
        """The score as it was read: `[row]`, or `[row, class]`."""
        return self.group.scores[self.score]

    def shared_scan(self, kind: Hashable, make: Callable[[], Shared]) -> Shared:
        """Return this score's scan of this kind, which is made when a metric first asks for it."""
        if (kind, self.score) not in self.scans:
            self.scans[kind, self.score] = make()
        scan: Shared = self.scans[kind, self.score]
        return scan

    def numbers(self) -> Floats:
        """Return the score as one number for each row, of a size that can be summed."""
        return self.summable(f"Column {self.score!r}", self.ordinal_scores())

    def ordinal_scores(self) -> Floats:
        """Return the score as one number for each row, which may be infinite."""
        if self.values.ndim > 1:
            raise InputError(
                f"Column {self.score!r} has a value for each class, but --metric "
                f"{self.metric_name} reads one for each row. Name one column with --score."
            )
        return self.values

    def true_numbers(self) -> Floats:
        """Return the label as a number."""
        return self.summable("The label", np.asarray(self.group.target, float))

    def column(self, role: str) -> Floats:
        """Return one of the further columns that the metric declares in `Metric.inputs`."""
        return self.summable(f"The {role}", self.group.inputs[role, self.score])

    def probabilities(self) -> Floats:
        """Return the positive class's probability, or `[row, class]`."""
        values, needs = self.values, f"but --metric {self.metric_name} needs probabilities"
        if values.min() < 0 or values.max() > 1:
            remedy = f"{needs}, from 0 to 1. Convert logits first."
            self.refuse(f"Column {self.score!r} holds", values, (values < 0) | (values > 1), remedy)
            values = self._without_weightless(values)
        if values.ndim > 1:
            totals = values.sum(axis=1)
            remedy = "not to 1. Give a column for every class, and normalise them."
            is_unfit = np.abs(totals - 1) > _ROUNDED_TOTAL
            self.refuse(f"The probabilities of {self.score!r} add up to", totals, is_unfit, remedy)
        return values

    def decisions(self, threshold: float | None) -> Codes:
        """Return the class that each row is given, numbered as in `true_classes`."""
        values = self.values
        if threshold is not None:
            self.require_two_classes("--threshold")
            return self.reaches(positive_scores(self.sample, self.score), threshold)
        if values.ndim > 1:
            return np.asarray(values.argmax(axis=1), np.int32)
        if self.score not in self.group.predicted:
            raise InputError(
                f"--metric {self.metric_name} needs decisions, but the other metrics read "
                f"{self.score!r} as numbers. Add --threshold X, so that X or more is positive, or "
                "ask for it alone."
            )
        return values.astype(np.int32)

    def reaches(self, scores: Floats, threshold: float) -> Codes:
        """Compare in the column's own precision, where a stored 0.7 reaches the threshold 0.7."""
        with np.errstate(over="ignore"):
            rounded = float(self.group.stored_types.get(self.score, np.float64)(threshold))
        return (scores >= rounded).astype(np.int32)

    def with_weight(self, values: Floats) -> Floats:
        """Return the values of the rows that have some weight, or all of them if none has."""
        weight = self.group.weight
        return values if weight is None or not weight.any() else values[weight > 0]

    def is_item_start(self) -> Flags:
        """Flag the first row of each item in each run. An item's rows follow one another."""
        group = self.group
        return is_group_start(group.run, group.item if group.member is None else group.member)

    def require_two_classes(self, what: str) -> None:
        if self.group.label is not None:
            return
        if len(self.group.classes) <= 2:
            raise InputError(f"{what} needs a positive class. Name it with --positive.")
        raise InputError(
            f"{what} needs two classes, but there are {len(self.group.classes):,}. For several "
            "classes, use accuracy, balanced-accuracy, macro-f1, mcc, kappa, auc, ap, brier or "
            "log-loss."
        )

    def refuse(self, what: str, values: Floats, is_unfit: Flags, remedy: str) -> None:
        """Raise `InputError` for the first unfit value, if any. Rows of weight 0 don't count."""
        group = self.group
        if group.weight is not None:
            is_unfit = (is_unfit.T & (group.weight > 0)).T
        if is_unfit.any():
            position = np.unravel_index(is_unfit.argmax(), is_unfit.shape)
            place = group.name
            if group.runs > 1:
                place = f"run {group.run_names[group.run[position[0]]]!r} of {place}"
            raise InputError(f"{what} {values[position]:.10g} in {place}, {remedy}")

    def summable(self, what: str, values: Floats) -> Floats:
        """Return the values, unless one is too large to be summed."""
        if max(-values.min(), values.max()) <= _LARGEST_VALUE:
            return values
        remedy = (
            "which has no usable mean. Mend that value, or use a metric that ranks, such as auc."
        )
        self.refuse(f"{what} holds", values, np.abs(values) > _LARGEST_VALUE, remedy)
        return self._without_weightless(values)

    def _without_weightless(self, values: Floats) -> Floats:
        """Put 0 in place of each value at weight 0, which may be anything."""
        weight = self.group.weight
        return values if weight is None else np.where(weight > 0, values.T, 0.0).T


def true_classes(sample: Sample) -> Codes:
    """Return each row's number among the classes. Of two classes, the positive is 1."""
    group = sample.group
    return np.asarray(group.target if group.label is None else group.label, np.int32)


def positive_scores(sample: Sample, score: str) -> Floats:
    """Return the score or, from a score for each of two classes, the evidence for the positive.

    That is the positive's probability. Logits only have a meaning as a difference.
    """
    values = sample.group.scores[score]
    if values.ndim == 1:
        return values

    def evidence() -> Floats:
        are_probabilities = (
            values.min() >= 0 and np.abs(values.sum(axis=1) - 1).max() <= _ROUNDED_TOTAL
        )
        if are_probabilities:
            return values[:, 1]
        with np.errstate(invalid="ignore"):
            return np.where(values[:, 1] == values[:, 0], 0.0, values[:, 1] - values[:, 0])

    return sample.memo.get(("evidence", score), evidence)
