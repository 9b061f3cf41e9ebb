"""This module sorts rows by score, once, into the order in which scans walk them.

The same order gives each row's exact influence on the AUC.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats, Offsets
from boot.design.sample import Sample
from boot.kernels.compiling import kernel, read_only
from boot.kernels.scan import POSITIVE, TIED_WITH_NEXT
from boot.metrics.inputs import positive_scores, true_classes

_ALL_BUT_SIGN = np.iinfo(np.int64).max


class Ranking(NamedTuple):
    """These are the row numbers from the highest score down, and each one's `ScanRows.kind`.

    Tied rows keep their order, so sums over them are the same bits on every machine.
    """

    order: Codes
    kind: NDArray[np.uint8]


@kernel
def _descending_keys(score: Floats, row_mask: int, keys: NDArray[np.int64]) -> None:
    """Make integers that sort as the negated scores do, with the row's number in the low bits."""
    for row in range(len(score)):
        # Subtracting from 0 makes -0.0 and 0.0 one value.
        bits = np.float64(0.0 - score[row]).view(np.int64)
        keys[row] = (bits ^ _ALL_BUT_SIGN if bits < 0 else bits) & ~row_mask | row


@kernel
def _split_by_segment(order: Codes, run: Codes, starts: Offsets, out: Codes) -> None:
    """Put the rows run after run, in their present order. `starts` is used up."""
    for row in order:
        out[starts[run[row]]] = row
        starts[run[row]] += 1


@kernel
def _mark_kinds(
    order: Codes, segments: Offsets, score: Floats, label: Flags, kind: NDArray[np.uint8]
) -> bool:
    """Fill in `ScanRows.kind`. Return whether the scores never rise within a segment."""
    rises = False
    for segment in range(len(segments) - 1):
        following = np.nan
        for position in range(segments[segment + 1] - 1, segments[segment] - 1, -1):
            row = np.uint32(order[position])
            kind[position] = POSITIVE * label[row] + TIED_WITH_NEXT * (score[row] == following)
            rises |= score[row] < following
            following = score[row]
    return not rises


@kernel
def _influence_on_auc(
    order: Codes, kind: NDArray[np.uint8], weight: Floats, segments: Offsets, out: Floats
) -> None:
    """Fill `out[row]` with each row's influence on its segment's AUC. The rest are in `order`."""
    for segment in range(len(segments) - 1):
        start, stop = segments[segment], segments[segment + 1]
        positives = negatives = wrong_pairs = 0.0
        first = start
        while first < stop:
            last, new_positives, new_negatives = first, 0.0, 0.0
            while True:
                is_positive = kind[last] & POSITIVE
                new_positives += weight[last] * is_positive
                new_negatives += weight[last] * (1 - is_positive)
                last += 1
                if not kind[last - 1] & TIED_WITH_NEXT:
                    break
            # For now, `out` holds the weight of the other class above the row. Ties count half.
            above = positives + new_positives / 2, negatives + new_negatives / 2
            for position in range(first, last):
                out[order[position]] = above[kind[position] & POSITIVE]
            wrong_pairs += new_positives * above[1]
            positives, negatives, first = positives + new_positives, negatives + new_negatives, last
        pairs = positives * negatives
        for position in range(start, stop):
            row = order[position]
            excess = out[row] - positives + wrong_pairs / negatives
            if kind[position] & POSITIVE:
                excess = wrong_pairs / positives - out[row]
            out[row] = weight[position] * excess / pairs


def rank_rows(score: Floats, label: Flags) -> Ranking:
    """Rank all rows together."""
    score, label = read_only(score), read_only(label)
    rows = len(score)
    keys, kind = np.empty(rows, np.int64), np.empty(rows, np.uint8)
    row_mask, whole = (1 << rows.bit_length()) - 1, np.array([0, rows], np.int64)
    _descending_keys(score, row_mask, keys)
    keys.sort()
    order = keys.astype(np.int32)
    order &= row_mask
    del keys
    if not _mark_kinds(order, whole, score, label, kind):
        # Some scores differ only in the bits that made way. Nearly sorted data sorts quickly.
        order = order.take(np.argsort(-score.take(order), kind="stable"))
        _mark_kinds(order, whole, score, label, kind)
    return Ranking(order, kind)


def rank_within(
    segment: Codes, segments: Offsets, pooled: Ranking, score: Floats, label: Flags
) -> Ranking:
    """Turn a ranking of all rows into one of each segment's rows. `segment` has each row's."""
    order, kind = np.empty_like(pooled.order), np.empty_like(pooled.kind)
    _split_by_segment(pooled.order, read_only(segment), segments.copy(), order)
    _mark_kinds(order, segments, read_only(score), read_only(label), kind)
    return Ranking(order, kind)


def score_and_label(sample: Sample, score: str, of_class: int | None) -> tuple[Floats, Flags]:
    """Return the scores and the positives of two classes, or of one class against the rest."""
    if of_class is None:
        return positive_scores(sample, score), sample.label
    classes = true_classes(sample)
    is_positive = classes == of_class if classes.ndim == 1 else classes[:, of_class] == 1
    return sample.group.scores[score][:, of_class], is_positive


def ranking_of(sample: Sample, score: str, *, by_run: bool, of_class: int | None = None) -> Ranking:
    """Return the sample's ranking by a score, which is computed once."""
    key = "ranking", score, of_class

    def pooled() -> Ranking:
        return sample.memo.get(key, lambda: rank_rows(*score_and_label(sample, score, of_class)))

    def within_runs() -> Ranking:
        runs = sample.group.run, sample.segments(by_run=True)
        ranking = rank_within(*runs, pooled(), *score_and_label(sample, score, of_class))
        if sample.is_large:
            sample.memo.forget(key)
        return ranking

    if by_run and sample.group.runs > 1:
        return sample.memo.get((*key, "by run"), within_runs)
    return pooled()


def placement_influence(sample: Sample, score: str, *, by_run: bool) -> Floats:
    """Return each row's exact influence on the AUC of all rows, or of its own run.

    A row's placement is the share of the other class that it is rightly ordered with. Its influence
    is its placement less the AUC, times its share of its own class's weight.
    """
    order, kind = ranking_of(sample, score, by_run=by_run)
    weight = np.ones(len(order)) if sample.weight is None else sample.weight.take(order)
    influence = np.empty(len(order))
    _influence_on_auc(order, kind, weight, sample.segments(by_run=by_run), influence)
    return influence
