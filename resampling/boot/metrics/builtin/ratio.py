"""A ratio is the sum of the scores over the sum of a denominator, such as errors over words."""

import math
from dataclasses import replace

import numpy as np

from boot.arrays import Floats
from boot.metrics.adapters.means import function_of_sums
from boot.metrics.base import UNLIMITED, Metric, Statistic
from boot.metrics.inputs import MetricInput
from boot_config.errors import InputError


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.where(denominator > 0, numerator / denominator, np.nan)


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    numerator, denominator = data.numbers(), data.column("denominator")
    remedy = f"but --metric {metric.name} needs 0 or more. Check the column of --denominator."
    data.refuse("The denominator is", denominator, denominator < 0, remedy)
    if not denominator.any():
        raise InputError(
            f"The denominator of {data.score!r} sums to 0 in {data.group.name}, so there is no "
            "ratio. Check the column of --denominator, or leave out these rows with --where."
        )
    statistic = function_of_sums(data, [numerator, denominator], _ratio)
    return replace(statistic, limits=(0.0, math.inf)) if numerator.min() >= 0 else statistic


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
        aliases=("wer", "cer"),
    )
]
