"""This module finds a design's true values by quadrature, to about 1e-5."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq

from boot.arrays import Floats
from boot.metrics.base import Metric, TrueCurve
from boot.metrics.registry import metric_named
from boot.simulation.effects import share_below, skewed
from boot_config.design import Design, Detector

_STEPS_PER_SD = 400
# Effects are followed to this many standard deviations of the normal value behind them.
_TAIL_LIMIT = 5.5
_RUN_NODES = np.linspace(-_TAIL_LIMIT, _TAIL_LIMIT, 89)


@dataclass(frozen=True)
class Scale:
    """Where a detector's positives and ratings lie."""

    separation: float
    # A rating counts the cuts below the score. Empty for continuous scores.
    cuts: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class _Distribution:
    grid: Floats
    below: Floats

    def share_below(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, self.grid, self.below))


def true_values(
    design: Design, metric: str | Metric = "auc", average: str = "pooled"
) -> dict[str, float]:
    """Return the true metric of each score. A true difference is the difference of these.

    It is NaN for a metric that needs other scores than the simulator's, such as probabilities.
    """
    declared = metric_named(metric.lower()) if isinstance(metric, str) else metric
    return {
        name: sum(
            chance * declared.true_value(declared, population)
            for chance, population in _populations(detector, design.prevalence, declared, average)
        )
        for name, detector in design.detectors.items()
    }


@lru_cache(maxsize=256)
def scale_of(detector: Detector) -> Scale:
    """Find the separation that gives a detector its AUC."""
    negatives, positives = _pooled_classes(detector)

    def excess(separation: float) -> float:
        fpr, tpr = _curve(negatives, positives, separation, _cuts(detector, separation))
        return float(np.trapezoid(tpr, fpr)) - detector.auc

    extent = 4 * negatives.grid[-1]
    # Rounded, so that machines whose arithmetic differs in the last bit simulate the same study.
    separation = round(brentq(excess, -extent, extent, xtol=1e-11), 7)
    return Scale(separation, tuple(_cuts(detector, separation).tolist()))


def _cuts(detector: Detector, separation: float) -> Floats:
    """Ratings of equal width, reaching two standard deviations beyond either class."""
    spread = math.hypot(detector.shift_sd, *_row_sds(detector))
    low, high = min(separation, 0) - 2 * spread, max(separation, 0) + 2 * spread
    return np.linspace(low, high, detector.levels + 1)[1:-1]


def _row_sds(detector: Detector) -> tuple[float, ...]:
    return detector.item_sd, detector.cell_sd, detector.noise_sd


def _pooled_classes(detector: Detector) -> tuple[_Distribution, _Distribution]:
    """A negative's score, and how far a positive's falls short of the separation."""
    both = [(detector.shift_sd, 0.0), *((sd, detector.skew) for sd in _row_sds(detector))]
    return _sum_of(both), _sum_of([*both, (detector.run_sd, detector.skew)])


def _populations(
    detector: Detector, prevalence: float, declared: Metric, average: str
) -> Iterator[tuple[float, TrueCurve]]:
    """Yield the population of all rows, or that of each kind of run, with its probability."""
    # Without a label, a metric is a mean over rows, which averaging runs does not change.
    by_run = average == "runs" and declared.reads_label
    scale = scale_of(detector)
    classes = _pooled_classes(detector)
    if by_run:
        classes = (rows := _sum_of([(sd, detector.skew) for sd in _row_sds(detector)])), rows
    # A shift changes a run's own value only by moving its scores across a cut or a threshold.
    is_cut = bool(scale.cuts) or declared.threshold is not None
    shifts = _nodes(detector.shift_sd if by_run and is_cut else 0.0, 0.0)
    for effect, chance in _nodes(detector.run_sd if by_run else 0.0, detector.skew):
        for shift, shift_chance in shifts:
            separation = scale.separation - effect
            fpr, tpr = _curve(*classes, separation, np.array(scale.cuts) - shift)
            flagged = prevalence * tpr + (1 - prevalence) * fpr
            mean = float(flagged[1:-1].sum()) if scale.cuts else prevalence * separation
            lowest = np.arange(1.0, detector.levels) if scale.cuts else classes[0].grid + shift
            cutoffs = np.r_[np.inf, lowest[::-1], -np.inf]
            population = TrueCurve(fpr, tpr, prevalence, bool(scale.cuts), mean, cutoffs)
            yield chance * shift_chance, population


def _nodes(sd: float, skew: float) -> list[tuple[float, float]]:
    """Values of a run's effect, each with its probability."""
    if not sd:
        return [(0.0, 1.0)]
    density = np.exp(-(_RUN_NODES**2) / 2)
    values, chances = sd * skewed(_RUN_NODES, skew), density / density.sum()
    return list(zip(values.tolist(), chances.tolist(), strict=True))


def _sum_of(effects: list[tuple[float, float]]) -> _Distribution:
    """Convolve independent effects, each given as (standard deviation, skewness), on a grid."""
    effects = [(sd, skew) for sd, skew in effects if sd]
    step = math.hypot(*(sd for sd, _ in effects)) / _STEPS_PER_SD
    extent = sum(sd * skewed(np.array(_TAIL_LIMIT), skew).item() for sd, skew in effects)
    half = 2 ** math.ceil(math.log2(extent / step))
    edges = (np.arange(-half, half + 1) - 0.5) * step
    spectrum = np.ones(half + 1, dtype=complex)
    for sd, skew in effects:
        spectrum *= np.fft.rfft(np.fft.ifftshift(np.diff(share_below(edges / sd, skew))))
    below = np.cumsum(np.maximum(np.fft.fftshift(np.fft.irfft(spectrum)), 0))
    return _Distribution(edges[1:], below / below[-1])


def _curve(
    negatives: _Distribution, shortfall: _Distribution, separation: float, cuts: Floats
) -> tuple[Floats, Floats]:
    """The ROC curve, with a point per cut or, without cuts, a fine grid of them."""
    thresholds = (cuts if len(cuts) else negatives.grid)[::-1]
    fpr = np.concatenate([[0], 1 - negatives.share_below(thresholds), [1]])
    return fpr, np.concatenate([[0], shortfall.share_below(separation - thresholds), [1]])
