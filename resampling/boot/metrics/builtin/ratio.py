"""A ratio is the sum of the scores over the sum of a denominator, such as errors over words."""

import math
from dataclasses import replace

import numpy as np

from boot.arrays import Floats
from boot.metrics.adapters.sums import function_of_sums
from boot.metrics.base import UNLIMITED, Metric, Statistic
from boot.metrics.inputs import MetricInput
from boot_config.errors import InputError

# Rates are often stored with a few decimals. So many other numbers don't come this close by chance.
_ROUNDING = 0.05
_FEWEST_RATES = 12


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.where(denominator > 0, numerator / denominator, np.nan)


def _are_rates(scores: Floats, denominator: Floats) -> bool:
    """Say whether the scores are whole counts that were divided by the denominator already."""
    has_fraction = scores % 1 != 0
    sizes = denominator[has_fraction]
    counts = scores[has_fraction] * sizes
    # Any price in cents is a whole number when it is multiplied by hundreds.
    if len(sizes) < _FEWEST_RATES or (sizes % 1).any() or not (sizes % 2).any():
        return False
    return bool((np.abs(counts - np.maximum(counts.round(), 1)) < _ROUNDING).all())


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    numerator, denominator = data.numbers(), data.column("denominator")
    remedy = f"but --metric {metric.name} needs 0 or more. Check the column of --denominator."
    data.refuse("The denominator is", denominator, denominator < 0, remedy)
    if not data.with_weight(denominator).any():
        raise InputError(
            f"The denominator of {data.score!r} sums to 0 in {data.group.name}, so there is no "
            "ratio. Check the column of --denominator, or leave out these rows with --where."
        )
    if _are_rates(numerator, denominator):
        remedy = "Give the counts as the score"
        # A weighted mean would lose the counts of the rows whose denominator is 0.
        if denominator.all():
            remedy += ", or use --metric mean with the denominator as --weight"
        raise InputError(
            f"Column {data.score!r} holds rates: times the denominator, each is a whole number. "
            f"--metric {metric.name} would divide them again. {remedy}."
        )
    statistic = function_of_sums(data, [numerator, denominator], _ratio)
    if data.with_weight(numerator).min() >= 0:
        return replace(statistic, limits=(0.0, math.inf))
    return statistic


METRICS = [
    Metric(
        name="ratio",
        title="ratio",
        compute=_compute,
        reads="numbers",
        target="none",
        inputs=("denominator",),
        limits=UNLIMITED,
        better=None,
        undefined_with="a denominator of 0",
        is_pooled=True,
        aliases=("wer", "cer"),
    )
]
