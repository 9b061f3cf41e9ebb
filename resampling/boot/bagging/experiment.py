"""This module runs the three learners on every training set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from boot.arrays import Codes, Flags, Floats
from boot.bagging.ensemble import Bagging, Ensemble, Learner
from boot.bagging.problem import Features, Problem
from boot.parallel.workers import Cost, Progress, open_workers
from boot_config.bagging import DEEP_DEPTH, BaggingSettings

# Where sizes are keys, this one is the single tree on all the training points.
SINGLE = 1
TREE_NAMES = {"deep": "deep tree", "stump": "stump", "forest": "forest tree"}
# Below this many training cells a tree takes less time than handing over the interpreter lock.
_CELLS_FOR_THREADS = 1500


@dataclass(frozen=True, eq=False)
class Score:
    """How one learner did on one training set. Accuracies are in percent."""

    leaves: int
    # Size -> which test rows were right.
    correct: Mapping[int, Flags]
    # Size -> accuracy on the training points; for the first training set only.
    training_accuracy: Mapping[int, float]
    # Size -> the processor time that growing the trees took.
    seconds: Mapping[int, float]
    # Test accuracy at each of `Experiment.curve_sizes`.
    curve: Floats
    mean_vote: Floats
    vote_variance: Floats


@dataclass(frozen=True, eq=False)
class SplitOutcome:
    """The results of all learners on one training set."""

    train_size: int
    rows: Codes
    items: Codes
    # The test accuracy of always naming the training set's commonest class.
    majority_accuracy: float
    distinct: Floats
    scores: Mapping[str, Score]

    def accuracy(self, learner: str, size: int) -> float:
        return percent(self.scores[learner].correct[size])


def percent(flags: Flags) -> float:
    return 100 * int(np.count_nonzero(flags)) / len(flags)


@dataclass(frozen=True, eq=False)
class Experiment:
    """A problem, and the learners to try on it."""

    problem: Problem
    settings: BaggingSettings

    @property
    def learners(self) -> tuple[Learner, Learner, Learner]:
        features = len(self.problem.feature_names)
        return (
            Learner("deep", DEEP_DEPTH, features),
            Learner("stump", 1, features),
            Learner("forest", DEEP_DEPTH, self.settings.max_features or int(features**0.5)),
        )

    @property
    def trees(self) -> int:
        """The size of the ensembles that every training set grows."""
        return self.settings.trees[-1]

    @property
    def curve_sizes(self) -> list[int]:
        """Numbers of bagged trees, about evenly spaced on a log axis. Here 1 is one resample."""
        spaced = np.geomspace(1, self.trees, 16).round().astype(int).tolist()
        return sorted({*spaced, *(n for n in self.settings.shown_trees if n <= self.trees)})

    def run(self, progress: Progress | None = None) -> Sequence[SplitOutcome]:
        cells = self.problem.split(0).train.features.size
        threads = self.settings.threads if cells >= _CELLS_FOR_THREADS else 1
        sets = self.settings.set_count
        # Each training set counts as a second, which only sets the scale of the progress.
        with open_workers(threads) as workers:
            return list(workers.reporting(progress, sets).map(self.trial, range(sets), Cost(sets)))

    def trial(self, number: int) -> SplitOutcome:
        split = self.problem.split(number)
        train, test, first = split.train, split.test, number == 0
        kept = self.settings.shown_trees if first else self.settings.trees
        points = np.concatenate([test.features, train.features]) if first else test.features
        tested, trained = slice(len(test)), slice(len(test), None)
        curve_sizes = self.curve_sizes
        scores = {}
        for learner in self.learners:
            grown = self._bagging.grow(
                learner, train, number, points, {*kept, *curve_sizes}, self.trees
            )
            elected = {SINGLE: grown.single} | {size: grown.elected[size] for size in kept}
            scores[learner.name] = Score(
                leaves=grown.leaves,
                correct={
                    size: predicted[tested] == test.labels for size, predicted in elected.items()
                },
                training_accuracy={
                    size: percent(predicted[trained] == train.labels)
                    for size, predicted in elected.items()
                    if first
                },
                seconds={SINGLE: grown.seconds[0]}
                | {
                    size: sum(grown.seconds[1 : size + 1])
                    for size in self.settings.shown_trees
                    if size < len(grown.seconds)
                },
                curve=np.array(
                    [percent(grown.elected[size][tested] == test.labels) for size in curve_sizes]
                ),
                mean_vote=grown.mean_vote[tested],
                vote_variance=grown.vote_variance[tested],
            )
        majority = percent(test.labels == np.bincount(train.labels).argmax())
        return SplitOutcome(len(train), split.rows, split.items, majority, grown.distinct, scores)

    def first_ensembles(self, points: Features) -> dict[str, Ensemble]:
        """What the first training set's trees, the same as in its trial, say about `points`."""
        train = self.problem.split(0).train
        return {
            learner.name: self._bagging.grow(learner, train, 0, points, {self.trees}, self.trees)
            for learner in self.learners
        }

    @property
    def _bagging(self) -> Bagging:
        return Bagging(self.problem.classes, self.settings.vote, self.settings.seed)
