"""Sort rows by score, once, into the order that the scans walk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats
from boot.design.sample import Sample
from boot.kernels.compiling import read_only
from boot.kernels.sorting import deal_out, falling_keys, mark_kinds
from boot.memo import Memo
from boot.metrics.predictions import positive_scores, true_classes


class Ranking(NamedTuple):
    """Row numbers from the highest score down, and each one's `ScanRows.kind`.

    Tied rows keep their order, so sums over them are the same bits on every machine.
    """

    order: Codes
    kind: NDArray[np.uint8]


def rank_pooled(score: Floats, label: Flags) -> Ranking:
    score, label = read_only(score), read_only(label)
    rows = len(score)
    keys, kind = np.empty(rows, np.int64), np.empty(rows, np.uint8)
    row_mask, whole = (1 << rows.bit_length()) - 1, np.array([0, rows], np.int64)
    falling_keys(score, row_mask, keys)
    keys.sort()
    order = keys.astype(np.int32)
    order &= row_mask
    del keys
    if not mark_kinds(order, whole, score, label, kind):
        # Some scores differ only in the bits that made way; nearly sorted data sorts quickly.
        order = order.take(np.argsort(-score.take(order), kind="stable"))
        mark_kinds(order, whole, score, label, kind)
    return Ranking(order, kind)


def ranking_of(sample: Sample, name: str, *, by_run: bool, of_class: int | None = None) -> Ranking:
    """Rank all rows together, or each run's apart, run after run.

    With `of_class`, that class is the positive one, and the score is its own.
    """
    if of_class is None:
        score, label = positive_scores(sample, name), sample.label
    else:
        score, label = sample.group.scores[name][:, of_class], true_classes(sample) == of_class
    kept = sample.memo.get(("rankings", name, of_class), Memo)

    def pooled() -> Ranking:
        return kept.get("pooled", lambda: rank_pooled(score, label))

    def by_runs() -> Ranking:
        together, bounds = pooled(), sample.run_bounds
        order, kind = map(np.empty_like, together)
        deal_out(together.order, read_only(sample.group.run), bounds.copy(), order)
        mark_kinds(order, bounds, read_only(score), read_only(label), kind)
        return Ranking(order, kind)

    kind = "runs" if by_run and sample.group.runs > 1 else "pooled"
    ranking = kept.get(kind, by_runs) if kind == "runs" else pooled()
    if sample.is_large:
        kept.keep_only(kind)
    return ranking
