"""How many items an interval rests on."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boot.design.sample import Sample


def items_by_class(sample: Sample) -> tuple[int, int]:
    """How many items have a positive row, and how many a negative one. Weight 0 is no row."""
    negatives, positives = np.count_nonzero(_totals_by_class(sample), axis=1).tolist()
    return positives, negatives


def effective_items(sample: Sample) -> float:
    """What the items are worth, given the total weight of each one's rows."""
    return sample.memo.get(
        "effective items", lambda: effective_size(np.bincount(sample.group.item, sample.weight))
    )


def effective_items_by_class(sample: Sample) -> list[tuple[float, float]]:
    """For each class, the rarer first: what its items are worth, and its share of the weight."""

    def count() -> list[tuple[float, float]]:
        totals = _totals_by_class(sample)
        sizes, weights = _effective_sizes(totals), totals.sum(axis=1).tolist()
        return sorted([(sizes[label], weights[label] / sum(weights)) for label in (0, 1)])

    return sample.memo.get("effective items by class", count)


def effective_size(weights: NDArray[Any]) -> float:
    """Kish's effective sample size, (Σw)² / Σw²."""
    return _effective_sizes(weights[None])[0]


def _effective_sizes(weights: NDArray[Any]) -> list[float]:
    """Of each line; 0 where it has no weight."""
    relative = weights / np.maximum.reduce(weights, 1, float, keepdims=True, initial=math.ulp(0))
    sums, squares = relative.sum(axis=1).tolist(), (relative * relative).sum(axis=1).tolist()
    return [total**2 / (square or 1) for total, square in zip(sums, squares, strict=True)]


def _totals_by_class(sample: Sample) -> NDArray[Any]:
    """The weight of each item's rows, `[class, item]`."""
    items = sample.group.items
    places = sample.label * np.int32(items) + sample.group.item
    return np.bincount(places, sample.weight, 2 * items).reshape(2, items)
