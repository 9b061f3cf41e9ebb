"""This module draws training sets and test points, either synthetic or from a user's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from boot.arrays import Codes, Flags

# [point, feature], in the precision of scikit-learn's trees. NaN is a missing value.
Features = NDArray[np.float32]
# The classes are swapped where x₁ and |x₂| are beyond these.
CORNER = 0.4, 0.5


class Stream(IntEnum):
    """The kinds of random draw. Each has a stream of its own per training set."""

    TEST = 1
    TRAINING = 2
    RESAMPLES = 3
    FEATURES = 4


def seed_of(seed: int, stream: Stream, number: int = 0) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(int(stream), number))


@dataclass(frozen=True, eq=False)
class Points:
    """Labelled points. Classes are numbered from 0; of two, 0 is −1 and 1 is +1."""

    features: Features
    labels: Codes

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Codes) -> "Points":
        return Points(self.features[rows], self.labels[rows])


@dataclass(frozen=True, eq=False)
class Split:
    """One training set and the points it is tested on."""

    train: Points
    test: Points
    # Which point each test row is, so that it is recognised in other splits.
    rows: Codes
    # The independent unit that each test row belongs to.
    items: Codes


@dataclass(frozen=True, eq=False)
class Synthetic:
    """Points uniform on [−1, 1]², some with flipped labels.

    Every training set is fresh, and all are tested on the same points.
    """

    train_size: int
    test_size: int
    # Of a straight boundary through the origin.
    slope: float | None
    noise: float
    seed: int
    feature_names: Sequence[str] = ("x1", "x2")
    classes: int = 2

    def split(self, number: int) -> Split:
        train = self._draw(self.train_size, seed_of(self.seed, Stream.TRAINING, number))
        test = self._draw(self.test_size, seed_of(self.seed, Stream.TEST))
        rows = np.arange(self.test_size, dtype=np.int32)
        return Split(train, test, rows, rows)

    def true_class(self, features: NDArray[np.floating]) -> Flags:
        """Whether each point is of class +1 before any label is flipped."""
        x1, x2 = features.T
        if self.slope is not None:
            return np.asarray(x2 > self.slope * x1)
        # Every stump finds the line x₂ = 0, so it is stable. None can follow the corners, so it is
        # biased. A deep tree can, but it follows the flipped labels too.
        return np.asarray((x2 > 0) ^ ((x1 > CORNER[0]) & (np.abs(x2) > CORNER[1])))

    def _draw(self, size: int, seed: np.random.SeedSequence) -> Points:
        # Drawn point by point, so that a larger set extends a smaller one.
        uniform = np.random.default_rng(seed).random((size, 3))
        features = 2 * uniform[:, :2] - 1
        labels = self.true_class(features) ^ (uniform[:, 2] < self.noise)
        return Points(features.astype(np.float32), labels.astype(np.int32))


@dataclass(frozen=True, eq=False)
class Resplit:
    """Random splits of one table. The rows of an item stay together; sizes count items."""

    points: Points
    items: Codes
    train_size: int
    test_size: int
    seed: int
    feature_names: Sequence[str]
    classes: int

    def split(self, number: int) -> Split:
        generator = np.random.default_rng(seed_of(self.seed, Stream.TRAINING, number))
        place = generator.permutation(int(self.items.max()) + 1)[self.items]
        held_out = place < self.test_size
        training = ~held_out & (place < self.test_size + self.train_size)
        train, test = (np.flatnonzero(side).astype(np.int32) for side in (training, held_out))
        return Split(self.points.take(train), self.points.take(test), test, self.items[test])


# A source of splits, numbered from 0. Each depends on the seed and on no other split.
Problem = Synthetic | Resplit
