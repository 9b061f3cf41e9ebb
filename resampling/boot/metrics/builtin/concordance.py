"""This is Harrell's concordance index, as scikit-survival's `concordance_index_censored` has it.

The label is a time, and the score a risk: higher means sooner. A pair is comparable if one row had
its event while the other was still being followed. The index is the share of comparable pairs in
which the earlier row has the higher risk, and equal risks count one half.
"""

import numpy as np

from boot.arrays import Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import POSITIVE, BlockCounts, ScanRows, as_float, end_of_tie, weight_of
from boot.kernels.vectors import Vector, broadcast, load, store
from boot.metrics.adapters.influence import grid_bins
from boot.metrics.adapters.sorted_rows import SortedScan
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput
from boot_config.errors import InputError


@inlined
def _weight_above(tree: Floats, rank: int) -> Vector:
    """Read from a Fenwick tree the weight of all the ranks before this one."""
    total = broadcast(0.0)
    while rank > 0:
        total += load(tree, rank)
        rank &= rank - 1
    return total


@kernel
def _concordance(
    rows: ScanRows, first: Counts, second: Counts, ranks: Floats, tree: Floats, out: Floats
) -> None:
    """The rows come latest first, and the tree holds the weight of each risk among those passed."""
    for number in range(len(out)):
        block = BlockCounts(first[number], second[number])
        for segment in range(out.shape[1]):
            start, stop = rows.segments[segment], rows.segments[segment + 1]
            size = min(stop - start + 1, len(tree))
            for place in range(size):
                store(tree, place, broadcast(0.0))
            passed = pairs = discordant = broadcast(0.0)
            while start < stop:
                end = end_of_tie(rows, start)
                # At one time, the censored rows outlive the events, which are not compared with
                # each other. So the turns are: add the censored, count the events, add the events.
                for turn in range(3):
                    for row in range(start, end):
                        if (rows.kind[row] & POSITIVE) != (turn > 0):
                            continue
                        weight, rank = as_float(weight_of(rows, block, row)), int(ranks[row])
                        if turn == 1:
                            riskier = _weight_above(tree, rank) + _weight_above(tree, rank + 1)
                            discordant += weight * riskier * 0.5
                            pairs += weight * passed
                            continue
                        passed += weight
                        place = rank + 1
                        while place < size:
                            store(tree, place, load(tree, place) + weight)
                            place += place & -place
                start = end
            store(out[number], segment, (pairs - discordant) / pairs)


def _compute(metric: Metric, data: MetricInput) -> Statistic:
    risk, time, had_event = data.ordinal_scores(), data.true_numbers(), data.column("event") > 0
    weight = data.sample.weight
    events = np.average(had_event, weights=weight) if weight is None or weight.any() else 1.0
    if not events:
        raise InputError(
            f"--metric {metric.name}: no row of {data.group.name} has an event, so no pair can be "
            "compared. --event must name a column that is 1 for an event, and 0 if censored."
        )
    scan = SortedScan(data, _concordance, time, had_event, risk, True, weight)
    # A censored row says nothing of how early its event is, much as the latest of times does.
    return scan.statistic(
        lambda: grid_bins(risk, np.where(had_event, time, np.inf)), min(2 * float(events), 1.0)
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
        aliases=("concordance", "cindex", "c_index"),
        chance=0.5,
    )
]
