"""A random effect of the simulator is normal or lognormal, with mean 0 and variance 1."""

import math

import numpy as np
from scipy.special import ndtr

from boot.arrays import Floats


def skewed(normal: Floats, skew: float) -> Floats:
    """Map standard normal values, in order, to an effect of this skewness."""
    if not skew:
        return normal
    spread = _lognormal_spread(skew)
    return np.expm1(spread * normal - spread**2 / 2) / math.sqrt(math.expm1(spread**2))


def share_below(values: Floats, skew: float) -> Floats:
    """The distribution function of that effect."""
    if skew:
        spread = _lognormal_spread(skew)
        scaled = np.maximum(values * math.sqrt(math.expm1(spread**2)), -1)
        with np.errstate(divide="ignore"):
            values = np.log1p(scaled) / spread + spread / 2
    return np.asarray(ndtr(values))


def _lognormal_spread(skew: float) -> float:
    # A lognormal's skewness is v³ + 3v, where v is its coefficient of variation.
    variation = 2 * math.sinh(math.asinh(skew / 2) / 3)
    return math.sqrt(math.log1p(variation**2))
