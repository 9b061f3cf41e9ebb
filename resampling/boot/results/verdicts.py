"""This module turns bounds into a verdict. They are measured from the reference, usually 0."""

import math
from collections.abc import Callable

from boot_config.verdicts import Hypothesis

# In Monte Carlo errors. Two seeds' bounds differ by more about once in twelve, and then only half
# the time in the direction that matters.
_PLAUSIBLE_SHIFT = 2.5
# A width below this share of the bounds is the rounding error of sums.
_NO_WIDTH = 1e-12


def meets(
    verdict: str, low: float, high: float, margin: float | None, better: str | None = None
) -> bool:
    """Say whether the interval satisfies this verdict's own inequality.

    One without bounds or without width satisfies none, since a lack of variation is no proof.
    """
    return verdict in _met(low, high, margin, better)


def verdict_of(low: float, high: float, margin: float | None, better: str | None = None) -> str:
    """Return the verdict to show, which is empty where there is no interval."""
    return "" if math.isnan(low) else next(iter(_met(low, high, margin, better)), "inconclusive")


def _met(low: float, high: float, margin: float | None, better: str | None) -> list[str]:
    """List the verdicts that hold, with the one to show first."""
    if not abs(high - low) > _NO_WIDTH * min(abs(low), abs(high)):
        return []
    above, below = (low > -margin, high < margin) if margin else (False, False)
    holds = {
        "equivalent": above and below,
        "higher": low > 0,
        "lower": high < 0,
        "not-worse": above if better == "higher" else better == "lower" and below,
        "better": low > 0 if better == "higher" else better == "lower" and high < 0,
    }
    return [verdict for verdict, is_met in holds.items() if is_met]


def could_change(
    low: float, high: float, mc_errors: tuple[float, float], hypothesis: Hypothesis
) -> bool:
    """Say whether another seed could plausibly give another verdict, or answer to --require."""
    low_shift, high_shift = (_PLAUSIBLE_SHIFT * error for error in mc_errors)
    require, terms = hypothesis.require, (hypothesis.margin, hypothesis.better)
    outcomes = {
        (verdict_of(*bounds, *terms), require and meets(require, *bounds, *terms))
        for bounds in ((low - low_shift, high + high_shift), (low + low_shift, high - high_shift))
    }
    return len(outcomes) > 1


def margin_p_value(
    two_sided: Callable[[float], float], centre: float, verdict: str, hypothesis: Hypothesis
) -> float:
    """The one-sided p of non-inferiority or, for equivalence, the larger of the two one-sided ones.

    `two_sided` gives the p-value of a true value, and the intervals close in on `centre`.
    """
    asked = hypothesis.require if hypothesis.require in ("equivalent", "not-worse") else verdict
    signs = {"higher": [-1], "lower": [1]}.get(str(hypothesis.better), [-1, 1])
    p_values = []
    for sign in [-1, 1] if asked == "equivalent" else signs:
        limit = hypothesis.reference + sign * (hypothesis.margin or 0)
        half = two_sided(limit) / 2
        p_values.append(half if sign * (limit - centre) > 0 else 1 - half)
    return max(p_values)
