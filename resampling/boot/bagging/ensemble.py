"""Bag trees on one training set. Smaller ensembles are the first trees of the largest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from boot.arrays import Codes, Floats
from boot.bagging.problem import Features, Points, Stream, seed_of
from boot.bagging.trees import Learner, grower
from boot_config.bagging import Vote

# Less than any true lead in the votes, and more than the rounding in a sum of probabilities.
_TIE_BREAK = 1e-9


@dataclass(frozen=True, eq=False)
class Ensemble:
    """What one learner's trees say about some points. A vote is a vector of class shares."""

    # The classes by one tree on all the training points, and that tree's leaf count.
    single: Codes
    leaves: int
    # Number of bagged trees -> the classes that they elect.
    elected: Mapping[int, Codes]
    # Over the first `measured` trees: the mean vote [point, class], and the sample variance of a
    # tree's vote, summed over classes [point].
    mean_vote: Floats
    vote_variance: Floats
    # For each of those trees, the share of the training points that its resample holds.
    distinct: Floats


@dataclass(frozen=True)
class Bagging:
    """How to bag. Learners share their resamples, so that comparing them is paired."""

    classes: int
    vote: Vote
    seed: int

    def grow(
        self,
        learner: Learner,
        train: Points,
        number: int,
        points: Features,
        sizes: Collection[int],
        measured: int,
    ) -> Ensemble:
        """Grow `max(sizes)` trees on training set `number`, and let them vote on `points`."""
        resampler = np.random.default_rng(seed_of(self.seed, Stream.RESAMPLES, number))
        chooser = np.random.MT19937(seed_of(self.seed, Stream.FEATURES, number))
        grow_tree = grower(learner, train, np.random.RandomState(chooser))
        # Maps the classes of this training set, which may lack some, to all classes.
        spread = np.eye(self.classes)[np.unique(train.labels)]

        single = grow_tree(np.ones(len(train)))
        total = np.zeros((len(points), self.classes))
        squares = np.zeros(len(points))
        elected, distinct = {}, []
        for count in range(1, max(sizes) + 1):
            drawn = resampler.integers(len(train), size=len(train))
            weights = np.bincount(drawn, minlength=len(train)).astype(np.float64)
            tree = grow_tree(weights)
            votes, leaves = _votes_by_node(tree, spread, self.vote), tree.apply(points)
            total += votes.take(leaves, axis=0)
            if count in sizes:
                elected[count] = elect(total)
            if count <= measured:
                distinct.append(np.count_nonzero(weights) / len(train))
                squares += np.einsum("nc,nc->n", votes, votes).take(leaves)
            if count == measured:
                mean_vote = total / measured
        scatter = np.maximum(squares - measured * np.square(mean_vote).sum(axis=1), 0)
        return Ensemble(
            single=elect(_votes_by_node(single, spread, "hard"))[single.apply(points)],
            leaves=int(single.n_leaves),
            elected=elected,
            mean_vote=mean_vote,
            vote_variance=scatter / (measured - 1),
            distinct=np.array(distinct),
        )


def elect(votes: Floats) -> Codes:
    """The class with most votes [point, class]. A tie goes to the last: to +1, of two."""
    nudged = votes + _TIE_BREAK * np.arange(votes.shape[1])
    elected: Codes = nudged.argmax(axis=1).astype(np.int32)
    return elected


def _votes_by_node(tree: Any, spread: Floats, vote: Vote) -> Floats:
    """[node, class]: what the tree's `predict` (hard) or `predict_proba` (soft) would say."""
    shares = tree.value[:, 0]
    votes: Floats = (
        spread.take(shares.argmax(axis=1), axis=0) if vote == "hard" else shares @ spread
    )
    return votes
