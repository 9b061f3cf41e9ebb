"""Split a statistic's variance into what new runs and what new items would bring."""

import math
from dataclasses import dataclass

import numpy as np

from boot.arrays import Floats
from boot.intervals.distributions import t_quantile


@dataclass(frozen=True)
class Parts:
    """The variances of the statistic over runs, over items, and of their interplay.

    The interplay, `vx`, is contained once in `vr` and once in `vq`.
    """

    vr: float
    vq: float
    vx: float
    runs: int
    items: int
    # The items that have a row of the rarer class, or as many as unequal weights make them worth.
    k: int

    @property
    def item_variance(self) -> float:
        """What new items add to `vr`."""
        return max(self.vq - self.vx, 0.0)

    @property
    def variance(self) -> float:
        return self.vr + self.item_variance

    @property
    def item_share(self) -> float:
        return self.item_variance / self.variance if self.variance else 0.0

    @property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's, but with more weight on the run term where runs are few.

        Few runs often look alike by chance, and the plain formula then trusts a variance just
        when it is too small. This weight keeps normal-theory coverage above 94% for any mix.
        """
        run_df, item_df = max(self.runs - 1, 1), max(self.k - 1, 1)
        of_runs = self.vr * (1 + 16 / run_df**3)
        share = of_runs / (of_runs + self.item_variance) if of_runs else 0.0
        return 1 / (share**2 / run_df + (1 - share) ** 2 / item_df)


def half_width(parts: Parts, alpha: float) -> float:
    """Half the width of the plain t interval."""
    if parts.variance == 0:
        return 0.0
    return -t_quantile(alpha / 2, parts.degrees_of_freedom) * math.sqrt(parts.variance)


def split_variance(
    ways: Floats, *, runs: int, items: int, k: int, with_items: bool
) -> tuple[Parts, Floats]:
    """The parts, and the Monte Carlo covariance of ``vr`` and ``vq − vx``.

    `ways` holds the defined resamples, scored with both counts, runs only and items only.
    """
    both, by_runs, by_items = ways - ways[:, :1]
    run_factor = runs / (runs - 1) if runs > 1 else 0.0
    item_factor = items / (items - 1) if with_items else 0.0
    factors = np.array([[run_factor], [item_factor], [run_factor * item_factor]])
    count = ways.shape[1]
    deviations = np.array([by_runs, by_items, both - by_runs - by_items])
    deviations -= deviations.sum(axis=1, keepdims=True) / count
    squares = deviations * deviations * (factors * count / (count - 1))
    variances = squares.sum(axis=1, keepdims=True) / count
    squares -= variances
    squares[1] -= squares[2]
    noise = (squares[:2, None] * squares[:2]).sum(axis=2) / count**2
    vr, vq, vx = variances.ravel().tolist()
    return Parts(vr, vq, vx, runs, items, k), noise
