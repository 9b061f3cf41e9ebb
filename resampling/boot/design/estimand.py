"""What is estimated: a metric of one score, its mean over tasks, or a difference of two such."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from boot.arrays import Floats
from boot.kernels.limits import subtract
from boot_config.metrics import MetricSpec

Key = TypeVar("Key", bound=Hashable)


class Term(NamedTuple):
    """One score on the rows of one of a group's samples."""

    sample: int
    score: str
    # 0 for the score itself or the first of a pair, and 1 for the second.
    side: int = 0


@dataclass(frozen=True, eq=False)
class Estimand:
    """The mean of the first side's terms, less that of the second side's if there is one."""

    metric: MetricSpec
    # The name of each side.
    names: tuple[str, ...]
    terms: tuple[Term, ...]
    # Which of runs, items and rows the two sides do not share.
    unpaired: tuple[str, ...] = ()

    @property
    def coefficients(self) -> list[float]:
        """What each term is multiplied by."""
        sides = [term.side for term in self.terms]
        each = [sign / max(sides.count(side), 1) for side, sign in enumerate((1, -1))]
        return [each[side] for side in sides]

    def sides(self, values: Sequence[Floats]) -> list[Floats]:
        """Each side's mean, from an array for each term."""
        if len(values) == len(self.names):
            return list(values)
        stacked, sides = np.array(values), np.array([term.side for term in self.terms])
        return [stacked[sides == side].mean(axis=0) for side in range(len(self.names))]

    def combine(self, values: Sequence[Floats]) -> Floats:
        """The estimand's values, from an array for each term."""
        first, *others = self.sides(values)
        if not others:
            return first
        difference = np.array(first, float, order="C")
        subtract(difference.reshape(-1), others[0].flatten())
        return difference

    def parts(self, keys: Sequence[Key], values: Sequence[Floats]) -> dict[Key, Floats]:
        """What the terms with each key add to the estimand, from a key and an array for each."""
        if len(set(keys)) == 1:
            return {keys[0]: self.combine(values)}
        parts: dict[Key, Floats] = {}
        for key, coefficient, own in zip(keys, self.coefficients, values, strict=True):
            parts[key] = parts.get(key, 0.0) + coefficient * own
        return parts
