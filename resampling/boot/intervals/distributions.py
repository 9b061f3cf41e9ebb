"""This module has the few probability distributions that interval rules need, for plain floats."""

import math
from functools import lru_cache
from statistics import NormalDist

from scipy import special

_NORMAL = NormalDist()
normal_density = _NORMAL.pdf


def normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


@lru_cache
def normal_quantile(p: float) -> float:
    return _NORMAL.inv_cdf(p) if 0 < p < 1 else math.copysign(math.inf, p - 0.5)


def t_cdf(t: float, df: float) -> float:
    return float(special.stdtr(df, t))


@lru_cache
def t_quantile(p: float, df: float) -> float:
    return float(special.stdtrit(df, p))


def beta_quantile(p: float, a: float, b: float) -> float:
    return float(special.betaincinv(a, b, p))


def gamma_quantile(p: float, shape: float) -> float:
    return float(special.gammaincinv(shape, p))


def gamma_upper_quantile(p: float, shape: float) -> float:
    """Return the value that is exceeded with probability `p`."""
    return float(special.gammainccinv(shape, p))
