"""From an interval for a difference to a verdict."""

import math


def meets(verdict: str, low: float, high: float, margin: float | None) -> bool:
    """Whether the interval satisfies this verdict's own inequality. NaN ends satisfy none."""
    if verdict == "higher":
        return low > 0
    if verdict == "lower":
        return high < 0
    if margin is None:
        return False
    return low > -margin and (verdict == "not-worse" or high < margin)


def verdict_of(low: float, high: float, margin: float | None) -> str:
    """The verdict to show; empty where there is no interval."""
    if math.isnan(low):
        return ""
    by_precedence = ("equivalent", "higher", "lower", "not-worse")
    return next((name for name in by_precedence if meets(name, low, high, margin)), "inconclusive")
