"""This module sorts rows by score, once, into the order in which scans walk them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats, Offsets
from boot.design.sample import Sample
from boot.kernels.compiling import read_only
from boot.kernels.sorting import deal_out, descending_keys, influence_on_auc, mark_kinds
from boot.metrics.inputs import positive_scores, true_classes


class Ranking(NamedTuple):
    """Row numbers from the highest score down, and each one's `ScanRows.kind`.

    Tied rows keep their order, so sums over them are the same bits on every machine.
    """

    order: Codes
    kind: NDArray[np.uint8]


def rank_rows(score: Floats, label: Flags) -> Ranking:
    """Rank all rows together."""
    score, label = read_only(score), read_only(label)
    rows = len(score)
    keys, kind = np.empty(rows, np.int64), np.empty(rows, np.uint8)
    row_mask, whole = (1 << rows.bit_length()) - 1, np.array([0, rows], np.int64)
    descending_keys(score, row_mask, keys)
    keys.sort()
    order = keys.astype(np.int32)
    order &= row_mask
    del keys
    if not mark_kinds(order, whole, score, label, kind):
        # Some scores differ only in the bits that made way. Nearly sorted data sorts quickly.
        order = order.take(np.argsort(-score.take(order), kind="stable"))
        mark_kinds(order, whole, score, label, kind)
    return Ranking(order, kind)


def rank_within(
    segment: Codes, segments: Offsets, pooled: Ranking, score: Floats, label: Flags
) -> Ranking:
    """Turn a ranking of all rows into one of each segment's rows. `segment` has each row's."""
    order, kind = np.empty_like(pooled.order), np.empty_like(pooled.kind)
    deal_out(pooled.order, read_only(segment), segments.copy(), order)
    mark_kinds(order, segments, read_only(score), read_only(label), kind)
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
    influence_on_auc(order, kind, weight, sample.segments(by_run=by_run), influence)
    return influence
