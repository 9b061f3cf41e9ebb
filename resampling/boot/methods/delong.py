"""DeLong's method gives a normal interval for an AUC, or a difference of two, without resampling.

It is from DeLong, DeLong and Clarke-Pearson (1988). The rows of one item are summed first, which is
Obuchowski's (1997) form for clustered data. With one row for each item the two are the same.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats, sum_by
from boot.design.sample import Sample
from boot.intervals.distributions import normal_cdf, normal_quantile
from boot.intervals.rule import NO_WIDTH, Bounds, Estimate, Interval, NoIntervalError, clipped
from boot.methods.base import FIXED_ITEMS, Method
from boot.metrics.adapters.ranking import placement_influence
from boot.metrics.base import Metric
from boot.metrics.scorer import Scorer
from boot_config.analysis import CiSettings
from boot_config.errors import InputError

_ONE_RUN = (
    "--method delong takes one run, but {group} has {runs}. Use crossed-t, which accounts for "
    "runs, or pick one run with --where."
)
# A standard error below this is the rounding error of sums.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class NormalRule:
    estimate: float
    se: float
    limits: Bounds

    def bounds(self, alpha: float) -> Bounds:
        half = -normal_quantile(alpha / 2) * self.se
        return clipped((self.estimate - half, self.estimate + half), self.limits)

    def interval(self, alpha: float) -> Interval:
        return Interval(self.bounds(alpha), (0.0, 0.0), [] if self.se else [NO_WIDTH])

    def p_value(self, null: float = 0.0) -> float:
        if self.se == 0:
            return float(self.estimate == null)
        return 2 * normal_cdf(-abs(self.estimate - null) / self.se)


class _Influences(NamedTuple):
    scope: tuple[str, ...]
    # How each item's negative and positive rows move the AUC, as `[class, item]`.
    by_class: Floats
    # How many items have a negative row, and how many a positive one.
    items: list[int]


def _observe(scorer: Scorer, column: int) -> _Influences:
    sample: Sample = scorer.sample
    if sample.group.label is None:
        raise InputError("--method delong needs two classes, one of them positive. Use crossed-t.")
    influence = placement_influence(sample, scorer.columns[column][1], by_run=False)
    scope, size, positions = sample.factor("item").population
    item = sample.group.item if positions is None else positions[sample.group.item]
    by_class = sum_by(sample.label * np.int64(size) + item, influence, 2 * size)
    items = np.count_nonzero(sample.class_weights, axis=1).tolist()
    return _Influences(scope, by_class.reshape(2, size), items)


def _rule(estimate: Estimate) -> NormalRule:
    """Independent sets of items, such as two cohorts, add their variances."""
    sets: dict[tuple[str, ...], _Influences] = {}
    for sign, tasks in zip((1, -1), estimate.observed, strict=False):
        for scope, by_class, items in tasks:
            so_far = sets.get(scope, _Influences(scope, np.zeros(by_class.shape), items))
            sets[scope] = so_far._replace(by_class=so_far.by_class + by_class * sign / len(tasks))
    variance = 0.0
    for _, (of_negatives, of_positives), (negatives, positives) in sets.values():
        if min(positives, negatives) < 2:
            raise NoIntervalError("{method} needs two items of each class")
        count = len(of_positives)
        variance += (of_positives * of_positives).sum() * positives / (positives - 1)
        variance += (of_negatives * of_negatives).sum() * negatives / (negatives - 1)
        variance += 2 * (of_positives * of_negatives).sum() * count / (count - 1)
    se = math.sqrt(max(variance, 0.0))
    return NormalRule(estimate.value, se if se > _ROUNDING else 0.0, estimate.limits)


def _configure(method: Method, _: CiSettings, metrics: Sequence[Metric]) -> Method:
    for metric in metrics:
        if not metric.has_placements:
            raise InputError(
                f"--method delong applies to auc only, not to {metric.name}. Use crossed-t."
            )
    return method


METHOD = Method(
    name="delong",
    summary="DeLong's formula, for the AUC of one run. It does not resample.",
    describe=lambda rows, settings: "a normal interval on DeLong's variance (DeLong et al., 1988)",
    allows_for="new {items}",
    scheme=None,
    observe=_observe,
    rule=_rule,
    interval="normal",
    configure=_configure,
    unfit_for={FIXED_ITEMS: ""},
    run_limit=(1, _ONE_RUN),
)
