"""These kernels give the pooled AUC of a draw of runs, without a scan.

With W[r, s] the weight of wrongly ordered pairs between run r's positives and run s's negatives,
run counts a give 1 − aᵀWa / (aᵀp · aᵀn).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Counts, Floats
from boot.kernels.compiling import kernel
from boot.kernels.scan import POSITIVE, TIED_WITH_NEXT, ScanRows
from boot.kernels.vectors import broadcast, convert, load, store


class RunPairs(NamedTuple):
    wrong: Floats
    positives: Floats
    negatives: Floats

    def auc_by_run(self) -> Floats:
        pairs = self.positives * self.negatives
        with np.errstate(invalid="ignore"):
            return (pairs - self.wrong.diagonal()) / pairs


def count_run_pairs(rows: ScanRows, runs: int) -> RunPairs:
    """Count the pairs between runs. `rows` are pooled, with each row's run as its first unit."""
    pairs = RunPairs(np.zeros((runs, runs)), np.zeros(runs), np.zeros(runs))
    _count(rows.kind, rows.first, np.empty(0) if rows.weight is None else rows.weight, pairs)
    return pairs


@kernel
def _count(kind: NDArray[np.uint8], run: Codes, weights: Floats, pairs: RunPairs) -> None:
    wrong, positives, negatives = pairs
    start = 0
    while start < len(kind):
        stop = start + 1
        while kind[stop - 1] & TIED_WITH_NEXT:
            stop += 1
        if stop == start + 1 and not kind[start]:
            negatives[run[start]] += weights[start] if len(weights) else 1.0
            start = stop
            continue
        # Half of a tie's negatives count before its positives, and half after.
        for turn in range(3):
            for row in range(start, stop):
                if (kind[row] & POSITIVE) != (turn == 1):
                    continue
                this_run = run[row]
                weight = weights[row] if len(weights) else 1.0
                if turn == 1:
                    positives[this_run] += weight
                    for other in range(len(negatives)):
                        wrong[this_run, other] += weight * negatives[other]
                else:
                    negatives[this_run] += weight * 0.5
        start = stop


@kernel
def score_run_counts(pairs: RunPairs, counts: Counts, out: Floats) -> None:
    """Fill `out[block, lane]` from run counts `[block, run, lane]`."""
    runs = len(pairs.positives)
    for block in range(len(out)):
        wrong = positives = negatives = broadcast(0.0)
        for run in range(runs):
            against = broadcast(0.0)
            for other in range(runs):
                against += convert(load(counts[block], other), np.float64) * pairs.wrong[run, other]
            copies = convert(load(counts[block], run), np.float64)
            wrong += copies * against
            positives += copies * pairs.positives[run]
            negatives += copies * pairs.negatives[run]
        store(out, block, (positives * negatives - wrong) / (positives * negatives))
