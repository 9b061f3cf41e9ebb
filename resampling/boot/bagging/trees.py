"""Grow scikit-learn's classification trees, thousands on one training set.

On a hundred points, `DecisionTreeClassifier.fit` spends over nine tenths of its time checking
arguments that never change. So the trees come from the builder that `fit` itself calls. That is
not public, and is used only where it gives the same trees as `fit` on a probe.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from boot.arrays import Floats
from boot.bagging.problem import Points

# From a weight per training point to a fitted `tree_`, whose classes are those of the points.
Grower = Callable[[Floats], Any]


@dataclass(frozen=True)
class Learner:
    """A kind of tree."""

    name: str
    depth: int
    features_per_split: int


def grower(learner: Learner, train: Points, random_state: np.random.RandomState) -> Grower:
    """Successive trees take their feature choices from `random_state`."""
    make = through_builder if builder_matches_fit() else through_fit
    return make(learner, train, random_state)


def through_fit(learner: Learner, train: Points, random_state: np.random.RandomState) -> Grower:
    classifier = DecisionTreeClassifier(
        max_depth=learner.depth, max_features=learner.features_per_split, random_state=random_state
    )
    return lambda weights: classifier.fit(train.features, train.labels, weights).tree_


def through_builder(learner: Learner, train: Points, random_state: np.random.RandomState) -> Grower:
    from sklearn.tree._criterion import Gini
    from sklearn.tree._splitter import BestSplitter
    from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

    present, codes = np.unique(train.labels, return_inverse=True)
    labels = codes.astype(np.float64).reshape(-1, 1)
    classes = np.array([len(present)], dtype=np.intp)
    gaps = np.isnan(train.features).any(axis=0)
    missing = gaps.astype(np.uint8) if gaps.any() else None

    def grow(weights: Floats) -> Any:
        # The constants are `fit`'s defaults: any node of two points may split, into any leaves.
        splitter = BestSplitter(
            Gini(1, classes), learner.features_per_split, 1, 0.0, random_state, None
        )
        tree = Tree(train.features.shape[1], classes, 1)
        builder = DepthFirstTreeBuilder(splitter, 2, 1, 0.0, learner.depth, 0.0)
        builder.build(tree, train.features, labels, weights, missing)
        return tree

    return grow


@cache
def builder_matches_fit() -> bool:
    """Whether this release of scikit-learn has the builder that `through_builder` expects."""
    generator = np.random.default_rng(0)
    features = generator.random((60, 3), dtype=np.float32)
    features[::7, 0] = np.nan
    probe = Points(features, generator.integers(3, size=60, dtype=np.int32))
    weights = generator.integers(3, size=60).astype(np.float64)

    def predictions(make: Callable[[Learner, Points, np.random.RandomState], Grower]) -> Any:
        return make(Learner("probe", 5, 2), probe, np.random.RandomState(0))(weights).predict(
            features
        )

    try:
        return np.array_equal(predictions(through_builder), predictions(through_fit))
    except (ImportError, AttributeError, TypeError, ValueError):
        return False
