"""The normal interval on DeLong's variance of an AUC, or of a difference of two.

DeLong, DeLong and Clarke-Pearson (1988). Rows of one item are summed first, which is Obuchowski's
(1997) form for clustered data; with one row per item the two are the same.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from boot.arrays import Floats
from boot.design.effective_sizes import items_by_class
from boot.design.sample import Sample
from boot.intervals.distributions import normal_cdf, normal_quantile
from boot.intervals.observed import Observed
from boot.intervals.rule import Ends, Interval, NoIntervalError, Replicates, clipped
from boot.metrics.roc.placements import placements_of


@dataclass(frozen=True)
class NormalRule:
    estimate: float
    se: float
    limits: Ends

    def ends(self, alpha: float) -> Ends:
        half = -normal_quantile(alpha / 2) * self.se
        return clipped((self.estimate - half, self.estimate + half), self.limits)

    def interval(self, alpha: float) -> Interval:
        note = "no width: DeLong's variance is 0, which in small samples is not certainty"
        return Interval(self.ends(alpha), (0.0, 0.0), [] if self.se else [note])

    def p_value(self, null: float = 0.0) -> float:
        if self.se == 0:
            return float(self.estimate == null)
        return 2 * normal_cdf(-abs(self.estimate - null) / self.se)


def prepare(observed: Observed) -> NormalRule:
    """Independent sets of items, such as two cohorts, add their variances."""
    scopes = [term.sample.factor("item").scope for term in observed.terms]
    influences = [
        term.sample.memo.get(
            ("influences", term.score), partial(_influences, term.sample, term.score)
        )
        for term in observed.terms
    ]
    firsts = dict(zip(reversed(scopes), reversed(observed.terms), strict=True))
    variance = 0.0
    for scope, (up, down) in observed.estimand.parts(scopes, influences).items():
        positives, negatives = items_by_class(firsts[scope].sample)
        if min(positives, negatives) < 2:
            raise NoIntervalError("{method} needs two items of each class")
        variance += (
            (up * up).sum() * positives / (positives - 1)
            + (down * down).sum() * negatives / (negatives - 1)
            + 2 * (up * down).sum() * len(up) / (len(up) - 1)
        )
    return NormalRule(observed.estimate, math.sqrt(max(variance, 0.0)), observed.limits)


def rule(prepared: NormalRule, _: Replicates) -> NormalRule:
    return prepared


def _influences(sample: Sample, score: str) -> Floats:
    """How each item's positive and negative rows move the AUC, `[class, item]`."""
    placement, share = placements_of(sample, score)
    factor = sample.factor("item")
    item = sample.group.item if factor.levels is None else factor.levels[sample.group.item]
    return np.array(
        [
            np.bincount(item, own * (placement - _mean(placement, own)), factor.population)
            for own in (share * sample.label, share * ~sample.label)
        ]
    )


def _mean(values: Floats, shares: Floats) -> float:
    """Exact where all values with a share are equal, so that no variance stays exactly none."""
    origin = values[shares.argmax()]
    return float(origin + (shares * (values - origin)).sum())
