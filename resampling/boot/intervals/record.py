"""The record holds all that the crossed-t interval of one estimate is computed from."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from boot.intervals.rule import Bounds, limits_of
from boot.intervals.variance import Growth, Variance


class Side(NamedTuple):
    """What is known of one score of the estimate."""

    value: float
    # The effective sample size: how many independent chances an extreme item had to turn up.
    trials: float
    # For a metric at a cut-off: how many items lie past it, and the metric's worst value.
    items_past_cutoff: float | None = None
    worst: float = 0.0
    # For a pooled ranking: the mean of the runs' own values, the value by chance, and the runs.
    mean_of_runs: float | None = None
    chance: float = 0.0
    runs: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Record:
    estimate: float
    variance: Variance
    sides: tuple[Side, ...]
    # What one side's true value can be.
    side_limits: Bounds
    # Whether each side is a share of hits, and whether it is one of independent, binomial trials.
    is_proportion: bool = False
    is_binomial: bool = False
    # Whether the two sides are scored on different items.
    has_cohorts: bool = False
    # Whether each run has a cut-off of its own.
    is_by_run: bool = False
    # The estimate's skewness, excess kurtosis and bias over draws of items.
    skewness: float = 0.0
    kurtosis: float = 0.0
    bias: float = 0.0
    # Whether new items would be drawn, or new runs that are each one hit or miss.
    draws_items: bool = True
    # From 0 to 1: how far towards the limits unseen items may reach. It is less than 1 where the
    # metric says so, or where the scores hardly bear out limits that were inferred from them.
    unseen_effect: float = 1.0
    # For a function of counts: how far one event of a kind not yet seen would move it.
    unseen_event: float = 0.0

    @property
    def limits(self) -> Bounds:
        return limits_of(self.side_limits, len(self.sides))

    @property
    def has_two_limits(self) -> bool:
        return math.isfinite(self.side_limits[1] - self.side_limits[0])

    @property
    def distances_to_limits(self) -> Bounds:
        low, high = self.limits
        return max(self.estimate - low, 0.0), max(high - self.estimate, 0.0)

    def resized(self, growth: Growth, run_variance: float) -> "Record":
        """Return the record that a study of another size would expect, at the same estimates."""
        past_cutoff = growth.items_of_a_run if self.is_by_run else growth.items
        sides = tuple(
            side._replace(
                trials=side.trials * growth.items,
                items_past_cutoff=side.items_past_cutoff and side.items_past_cutoff * past_cutoff,
                runs=max(side.runs * growth.runs, 2),
            )
            for side in self.sides
        )
        return replace(
            self,
            variance=self.variance.resized(growth, run_variance),
            sides=sides,
            skewness=self.skewness / math.sqrt(growth.items),
            kurtosis=self.kurtosis / growth.items,
            bias=self.bias / growth.items_of_a_run,
            unseen_event=self.unseen_event / growth.items,
        )
