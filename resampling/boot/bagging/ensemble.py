"""This module bags trees on one training set. A small ensemble is the start of the largest."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from boot.arrays import Codes, Floats
from boot.bagging.problem import Features, Points, Stream, seed_of
from boot_config.bagging import Vote

# Less than any true lead in the votes, and more than the rounding in a sum of probabilities.
_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Learner:
    """A kind of tree."""

    name: str
    depth: int
    features_per_split: int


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
    # The processor time that each tree took to grow, the single one first.
    seconds: Sequence[float]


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
        tree = DecisionTreeClassifier(
            max_depth=learner.depth,
            max_features=learner.features_per_split,
            random_state=np.random.RandomState(chooser),
        )
        # Checking the same points again takes longer than growing a small tree, but only the
        # check finds missing values.
        has_gaps = bool(np.isnan(train.features).any())
        seconds = []

        def votes_of_tree(weights: Floats | None, vote: Vote) -> Floats:
            start = time.thread_time()
            with config_context(skip_parameter_validation=True):
                tree.fit(train.features, train.labels, weights, check_input=has_gaps)
            seconds.append(time.thread_time() - start)
            shares = tree.predict_proba(points, check_input=False)
            # The training set may lack some of the classes.
            spread = np.eye(self.classes)[tree.classes_]
            return np.asarray(spread[shares.argmax(axis=1)] if vote == "hard" else shares @ spread)

        single, leaves = elect(votes_of_tree(None, "hard")), int(tree.get_n_leaves())
        total = np.zeros((len(points), self.classes))
        squares = np.zeros(len(points))
        elected, distinct = {}, []
        for count in range(1, max(sizes) + 1):
            drawn = resampler.integers(len(train), size=len(train))
            weights = np.bincount(drawn, minlength=len(train)).astype(np.float64)
            votes = votes_of_tree(weights, self.vote)
            total += votes
            if count in sizes:
                elected[count] = elect(total)
            if count <= measured:
                distinct.append(np.count_nonzero(weights) / len(train))
                squares += np.einsum("nc,nc->n", votes, votes)
            if count == measured:
                mean_vote = total / measured
        scatter = np.maximum(squares - measured * np.square(mean_vote).sum(axis=1), 0)
        return Ensemble(
            single,
            leaves,
            elected,
            mean_vote,
            scatter / (measured - 1),
            np.array(distinct),
            seconds,
        )


def elect(votes: Floats) -> Codes:
    """The class with most votes [point, class]. A tie goes to the last: to +1, of two."""
    nudged = votes + _TIE_BREAK * np.arange(votes.shape[1])
    elected: Codes = nudged.argmax(axis=1).astype(np.int32)
    return elected
