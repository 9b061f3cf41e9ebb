"""pass@K is the chance that at least one of K samples of an item is right, averaged over items.

With c of an item's n samples right, 1 − C(n − c, K) / C(n, K) estimates it without bias (Chen et
al. 2021, as in their `human-eval`). An item's samples are its rows in one run.
"""

from math import comb

import numpy as np

from boot.metrics.adapters.sums import mean_over_items
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    values, attempts = data.numbers(), int(metric.parameter)
    remedy = f"but --metric {metric.name} needs 1 for a right sample and 0 for a wrong one."
    data.refuse(f"Column {data.score!r} holds", values, (values != 0) & (values != 1), remedy)
    starts = np.flatnonzero(data.is_item_start())
    samples = np.diff(starts, append=len(values))
    by_row = samples.repeat(samples)
    remedy = (
        f"but --metric {metric.name} needs {attempts} or more. Lower K; or, if a column such as "
        "run or seed numbers the samples, name it with --repeats-over."
    )
    data.refuse("An item's samples number", by_row, by_row < attempts, remedy)
    wrong, base = np.add.reduceat(values == 0, starts), int(samples.max()) + 1
    outcomes, outcome = np.unique(samples * base + wrong, return_inverse=True)
    chances = []
    for count, wrong_count in (divmod(code, base) for code in outcomes.tolist()):
        # Python's integers have any size, so each chance is rounded only once.
        choices = comb(count, attempts)
        chances.append((choices - comb(wrong_count, attempts)) / (choices or 1))
    return mean_over_items(data, np.array(chances)[outcome])


def _at(metric: Metric, attempts: float) -> Metric:
    if not (attempts >= 1 and attempts.is_integer()):
        raise ValueError("a whole number of samples, as in pass@5")
    return metric.member(int(attempts))


METRICS = [
    Metric(
        name="pass@K",
        title="pass@{}",
        compute=_compute,
        at=_at,
        reads="numbers",
        target="none",
        needs_whole_items=True,
    )
]
