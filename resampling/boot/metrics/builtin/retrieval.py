"""These metrics judge how a score ranks an item's rows, as a query's candidates are ranked.

The label is a candidate's relevance. An item without a relevant row scores 0, as in scikit-learn's
`ndcg_score` and in ranx. Tied scores get the mean over all the orders in which they could stand.
A row with the score -inf was not retrieved, and gains nothing.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from boot.arrays import Floats, Offsets, is_group_start, sum_by
from boot.kernels.scan import TIED_WITH_NEXT
from boot.metrics.adapters.ranking import rank_rows, rank_within
from boot.metrics.adapters.sums import mean_over_items
from boot.metrics.base import Metric, Statistic
from boot.metrics.inputs import MetricInput
from boot_config.errors import InputError


class _Ties(NamedTuple):
    """These are the groups of tied rows, item after item, from the highest score down."""

    item: Offsets
    # How many of its item's rows come before it, and how many rows it has.
    before: Offsets
    size: Offsets
    gain: Floats


def _ties(data: MetricInput, scores: Floats, gains: Floats) -> _Ties:
    is_start, flags = data.is_item_start(), data.sample.label
    if is_start.all():
        raise InputError(
            f"--metric {data.metric_name} ranks the rows of an item, but each item has one row. "
            "Name the column of the query with --item."
        )
    item = is_start.cumsum(dtype=np.int32) - 1
    offsets = np.append(np.flatnonzero(is_start), len(item))
    order, kind = rank_within(item, offsets, rank_rows(scores, flags), scores, flags)
    ends = np.flatnonzero(kind & TIED_WITH_NEXT == 0) + 1
    starts = np.append(0, ends[:-1])
    tied_item = item[starts].astype(np.int64)
    gain = np.add.reduceat(np.where(scores == -np.inf, 0, gains).take(order), starts)
    return _Ties(tied_item, starts - offsets[tied_item], ends - starts, gain)


def _relevance(data: MetricInput) -> Floats:
    relevance = data.true_numbers()
    remedy = f"but --metric {data.metric_name} needs a relevance of 0 or more."
    data.refuse("The label is", relevance, relevance < 0, remedy)
    return relevance


def _ndcg(metric: Metric, data: MetricInput) -> Statistic:
    relevance, depth = _relevance(data), int(min(metric.parameter, data.group.rows))

    def discounted_gain(scores: Floats) -> Floats:
        item, before, size, gain = _ties(data, scores, relevance)
        places = min(depth, int((before + size).max()))
        discounts = np.cumsum([0, *(1 / math.log2(place + 2) for place in range(places))])
        top = np.flatnonzero(before < places)
        discount = discounts[np.minimum(before[top] + size[top], places)] - discounts[before[top]]
        return sum_by(item[top], gain[top] / size[top] * discount)

    ideal = data.cache.get(("ideal gain", depth), lambda: discounted_gain(relevance))
    found = discounted_gain(data.ordinal_scores())
    return mean_over_items(data, np.minimum(found / np.where(ideal > 0, ideal, 1), 1))


@lru_cache(maxsize=4096)
def _mean_reciprocal_rank(before: int, size: int, hits: float) -> float:
    """Average over the orders of a tie that follows so many rows, and has so many relevant ones."""
    # These are the chances of a relevant row at each place, if none came before.
    hazards = hits / np.arange(size, hits - 1, -1)
    chances = hazards * np.cumprod(np.append(1, 1 - hazards[:-1]))
    return float((chances / (before + 1 + np.arange(len(chances)))).sum())


def _mrr(_: Metric, data: MetricInput) -> Statistic:
    ties = _ties(data, data.ordinal_scores(), np.sign(_relevance(data)))
    relevant = np.flatnonzero(ties.gain)
    first = relevant[is_group_start(ties.item[relevant])]
    reciprocal_rank = np.zeros(ties.item[-1] + 1)
    reciprocal_rank[ties.item[first]] = 1 / (ties.before[first] + 1)
    mixed = first[ties.gain[first] < ties.size[first]]
    shapes = (values[mixed].tolist() for values in (ties.before, ties.size, ties.gain))
    reciprocal_rank[ties.item[mixed]] = list(map(_mean_reciprocal_rank, *shapes))
    return mean_over_items(data, reciprocal_rank)


def _at(metric: Metric, depth: float) -> Metric:
    if not (depth >= 1 and depth.is_integer()):
        raise ValueError("a whole number of places, as in ndcg@10")
    return metric.member(int(depth))


_DECLARATION: dict[str, Any] = {"reads": "scores", "target": "real", "needs_whole_items": True}

METRICS = [
    Metric(name="ndcg@K", title="nDCG@{}", compute=_ndcg, at=_at, **_DECLARATION),
    Metric(name="mrr", title="mean reciprocal rank", compute=_mrr, **_DECLARATION),
]
