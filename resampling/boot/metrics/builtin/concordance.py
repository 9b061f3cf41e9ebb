"""This is Harrell's concordance index, as scikit-survival's `concordance_index_censored` has it.

The label is a time, and the score a risk: higher means sooner. A pair is comparable if one row had
its event while the other was still being followed. The index is the share of comparable pairs in
which the earlier row has the higher risk, and equal risks count one half. As for the AUC, only
equal risks tie. That is scikit-survival's ``tied_tol=0``; by default it ties risks within 1e-8.
"""

from typing import Any

import numpy as np

from boot.arrays import Codes, Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import POSITIVE, ScanRows, as_float, end_of_tie
from boot.kernels.vectors import Vector, load_quarter, store
from boot.metrics.adapters.influence import grid_bins
from boot.metrics.adapters.sorted_rows import (
    Resamples,
    SortedScan,
    drawn_weight,
    no_weight,
    score_quarters,
)
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput
from boot_config.errors import InputError


@inlined
def _add_weight_above(total: Vector, tree: Any, rank: int) -> Vector:
    """Add the weight that a Fenwick tree holds for all the ranks before this one."""
    while rank > 0:
        total += load_quarter(tree, rank)
        rank &= rank - 1
    return total


@inlined
def _concordance(resamples: Resamples, start: int, stop: int, ranks: Codes, tree: Any) -> Vector:
    """Walk from the latest row on. The tree holds the weight of each risk among the rows passed."""
    size, zero = min(stop - start + 1, len(tree)), no_weight(resamples)
    for place in range(size):
        store(tree, place, zero)
    passed, pairs, twice_discordant = zero, as_float(zero), as_float(zero)
    while start < stop:
        end = end_of_tie(resamples.rows, start)
        # At one time, the censored rows outlive the events, which are not compared with each
        # other. So the turns are: add the censored, count the events' pairs, add the events.
        for turn in range(3):
            for row in range(start, end):
                if (resamples.rows.kind[row] & POSITIVE) != (turn > 0):
                    continue
                weight, rank = drawn_weight(resamples, row), int(ranks[row])
                if turn == 1:
                    # Higher risks are in both of these sums, and equal ones in the second.
                    riskier = _add_weight_above(_add_weight_above(zero, tree, rank), tree, rank + 1)
                    twice_discordant += as_float(weight) * as_float(riskier)
                    pairs += as_float(weight) * as_float(passed)
                    continue
                passed += weight
                place = rank + 1
                while place < size:
                    store(tree, place, load_quarter(tree, place) + weight)
                    place += place & -place
        start = end
    return (pairs - twice_discordant * 0.5) / pairs


@kernel
def _scan(
    rows: ScanRows, first: Counts, second: Counts, ranks: Codes, tree: Any, out: Floats
) -> None:
    score_quarters(_concordance, rows, first, second, ranks, tree, out)


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    risk, time, had_event = data.ordinal_scores(), data.true_numbers(), data.column("event") > 0
    weight = data.sample.weight
    event_share = np.average(had_event, weights=weight) if weight is None or weight.any() else 1.0
    if not event_share:
        raise InputError(
            f"--metric {metric.name}: no row of {data.group.name} has an event, so no pair can be "
            "compared. --event must name a column that is 1 for an event, and 0 if censored."
        )
    scan = SortedScan(
        data=data,
        kernel=_scan,
        key=time,
        flags=had_event,
        values=risk,
        as_ranks=True,
        weight=weight,
    )
    # A censored row says nothing of how early its event is, much as the latest of times does.
    return scan.statistic(
        lambda: grid_bins(risk, np.where(had_event, time, np.inf)), min(2 * float(event_share), 1.0)
    )


METRICS = [
    Metric(
        name="c-index",
        title="concordance index",
        compute=_compute,
        reads="scores",
        target="real",
        inputs=("event",),
        undefined_with="no comparable pair",
        aliases=("concordance", "concordance_index"),
        chance=0.5,
    )
]
