"""The normal interval from a known standard error, as DeLong's method uses."""

from dataclasses import dataclass

from boot.intervals import Ends, clipped
from boot.intervals.distributions import normal_cdf, normal_quantile


@dataclass(frozen=True)
class NormalRule:
    estimate: float
    se: float
    limits: Ends

    def ends(self, alpha: float) -> Ends:
        half = -normal_quantile(alpha / 2) * self.se
        return clipped((self.estimate - half, self.estimate + half), self.limits)

    def mc_errors(self, alpha: float) -> Ends:
        return 0.0, 0.0

    def p_value(self) -> float:
        if self.se == 0:
            return float(self.estimate == 0)
        return 2 * normal_cdf(-abs(self.estimate) / self.se)

    def notes(self, alpha: float) -> list[str]:
        if self.se == 0:
            return ["no width: DeLong's variance is 0, which in small samples is not certainty"]
        return []
