"""These six adjustments move the bounds of crossed-t, where the plain t interval would mislead.

A sample that happens to lack the rare bad item or run looks both too good and too steady. Each
adjustment is a function of the record, of the two half-widths so far (below and above the estimate)
and of alpha. None lets a half-width fall as alpha does, so the intervals are nested.
docs/crossed-t.md states them with their sources.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from boot.intervals.distributions import (
    beta_quantile,
    gamma_quantile,
    gamma_upper_quantile,
    normal_quantile,
    t_quantile,
)
from boot.intervals.record import Record
from boot.intervals.rule import Bounds

# Past this many events the beta and gamma distributions are normal, and their quantiles slow.
_MANY_EVENTS = 1e7
# A bias below this many standard errors costs no coverage, and may be Monte Carlo error.
_HARMLESS_BIAS = 0.15
# Where classes are too rare to be seen, the bootstrap shows about a third of the true bias.
_BIAS_FACTOR = 3.0
# With m items past a cut-off, the resamples lack about this / m of the variance on the bad side.
_UNDERSTATED = 1.5


def limits(record: Record, widths: Bounds, alpha: float) -> Bounds:
    """Near a limit of its range a score varies less, so its errors lean away from that limit."""
    if len(record.sides) == 1:
        return _one_score_near_limit(record, widths, alpha)
    if record.has_cohorts and record.has_two_limits:
        return _newcombe(record, alpha)
    # At the bound away from 0, the worse score is further from its limit, and so varies more. As on
    # a log or logit scale, its standard error grows in proportion.
    half = widths[0]
    growth = min([_growth(side.value, half, *record.side_limits) for side in record.sides])
    share = _clearness(record)
    if record.is_proportion:
        # For hits and misses, `skewness` is exact for the items' part, which leaves the runs'.
        share *= math.sqrt(max(1 - record.variance.shares[1], 0))
    further = half * (1 + (growth - 1) * share)
    return (half, further) if record.estimate > 0 else (further, half)


def skewness(record: Record, widths: Bounds, alpha: float) -> Bounds:
    """Where a few items carry much of the variance, the variance moves with the estimate.

    Tango's score interval for paired 0/1 scores takes the variance at each candidate value. For
    rare disagreements, its variance U at a distance x from the estimate solves
    U² − V·U = κ₃·x + (κ₄ / V)·x², where V, κ₃ and κ₄ are the estimate's cumulants over items.
    Written so, it serves any metric, and normal items keep the t interval.
    """
    variance, z = record.variance, -normal_quantile(alpha / 2)
    if not variance.over_items or record.is_binomial:
        return widths
    t, is_difference = variance.t(alpha), len(record.sides) == 2
    adjusted = []
    for sign, width, to_limit in zip((-1, 1), widths, record.distances_to_limits, strict=True):
        kurtosis = record.kurtosis
        if is_difference and sign * record.estimate < 0:
            # Heavy tails alone give no false difference, so the bound that faces 0 ignores them.
            kurtosis *= 1 - _clearness(record)
        # In standard errors, x² = z²·U is a cubic in x, whose outer roots are the two bounds.
        radius = 2 * math.sqrt((1 + z * z * max(kurtosis, record.skewness**2)) / 3)
        lean = min(max(4 * z * sign * record.skewness / radius**3, -1.0), 1.0)
        stretch = radius * math.cos(math.acos(lean) / 3)
        tango = t * math.sqrt(variance.total + variance.over_items * (stretch**2 - 1))
        if not is_difference and to_limit < max(record.distances_to_limits):
            # The bound that faces the nearer limit has its own distribution.
            adjusted.append(width)
        elif is_difference or record.has_two_limits:
            adjusted.append(max(width, tango))
        else:
            adjusted.append(width * max(tango / (t * variance.se), 1))
    return adjusted[0], adjusted[1]


def bias(record: Record, widths: Bounds, _: float) -> Bounds:
    """Where the resampled values are off the estimate, the estimate is off the truth likewise."""
    excess = abs(record.bias) - _HARMLESS_BIAS * math.sqrt(record.variance.over_items)
    more = _BIAS_FACTOR * max(excess, 0.0)
    return (widths[0] + more, widths[1]) if record.bias > 0 else (widths[0], widths[1] + more)


def unseen_items(record: Record, widths: Bounds, alpha: float) -> Bounds:
    """The rule of three: each bound allows for as many extreme items as could have gone unseen."""
    if not record.draws_items or (record.has_cohorts and record.has_two_limits):
        return widths
    # A kind of item that makes up this share goes unseen with chance alpha / 2.
    share = -math.expm1(math.log(alpha / 2) / min([side.trials for side in record.sides]))
    floors = [-math.log(alpha / 2) * record.unseen_event] * 2
    if record.has_two_limits:
        floors = [share * record.unseen_effect * x for x in record.distances_to_limits]
    if len(record.sides) == 2:
        # On the side that faces 0, the allowance guards a margin but does not decide the sign. It
        # fades out between 1, the t statistic of a single differing item, and significance.
        se, t = record.variance.se, record.variance.t(alpha)
        statistic = abs(record.estimate) / max(se, math.ulp(0))
        if statistic > 1:
            fade = (t * t - statistic * statistic) / (t * t - 1) if t > statistic else 0.0
            floors[record.estimate < 0] *= fade
        # At low levels it shrinks with the interval, so that a small difference has its usual p.
        floors = [floor * min(t, 1.0) for floor in floors]
        # Even so, a few items that all differ alike are no proof, the less so the more they differ.
        span = record.side_limits[1] - record.side_limits[0]
        if span == math.inf:
            span = sum(abs(side.value) for side in record.sides) or 1.0
        floors = [max(floor, 2 * share * record.estimate**2 / span) for floor in floors]
    return max(widths[0], floors[0]), max(widths[1], floors[1])


def unseen_cutoff(record: Record, widths: Bounds, alpha: float) -> Bounds:
    """With m items past a cut-off, the true one lies beyond them all with chance e^−m.

    No resample can show that. Where that chance is over alpha, the score may be at its worst. Short
    of that, the resamples still lack the furthest cut-offs, and understate the variance that way.
    """
    half = record.variance.t(alpha) * record.variance.se
    for sign, side in zip((1, -1), record.sides, strict=False):
        if (past := side.items_past_cutoff) is not None:
            to_worst = side.worst - side.value
            share = min(max(-math.log(alpha) - past, 0.0), 1.0)
            understated = min(half * math.sqrt(_UNDERSTATED / max(past, 1)), abs(to_worst))
            error = max(share * abs(to_worst), understated)
            widths = _with_error(widths, sign * math.copysign(error, to_worst))
    return widths


def pooled_runs(record: Record, widths: Bounds, alpha: float) -> Bounds:
    """Pooling runs whose scores are on different scales pulls a ranking metric towards chance.

    That penalty grows with the variance between runs, so it has a χ² interval, whose far bound is
    added as Zou does for a lognormal mean. As for binormal scores, a variance v leaves 1 / √(1 + v)
    of the lead over chance.
    """
    for sign, side in zip((1, -1), record.sides, strict=False):
        if side.mean_of_runs is None or side.mean_of_runs == side.chance:
            continue
        lead = side.mean_of_runs - side.chance
        left = (side.value - side.chance) / lead
        if 0 < left < 1:
            # R pooled runs show (R − 1) / R of the penalty, since none is shifted against itself.
            chi_squared = max(2 * gamma_quantile(alpha / 2, (side.runs - 1) / 2), 1e-200)
            at_worst = 1 / math.sqrt(1 + (1 / left**2 - 1) * side.runs / chi_squared)
            widths = _with_error(widths, sign * lead * min(at_worst - left, 0.0))
    return widths


class Adjustment(NamedTuple):
    apply: Callable[[Record, Bounds, float], Bounds]
    # What a methods paragraph says of it, for one score and for a difference.
    of_a_score: str
    of_a_difference: str


def _for_both(apply: Callable[[Record, Bounds, float], Bounds], words: str) -> Adjustment:
    return Adjustment(apply, words, words)


# They apply in this order. The keys are their names in the CSV summary.
ADJUSTMENTS = {
    "limits": Adjustment(
        limits,
        "the limits of the metric's range, with beta or gamma bounds at the effective sample size "
        "(Korn and Graubard, 1998)",
        "the larger variance of the score that is further from its limit (the software's own rule)",
    ),
    "skewness": _for_both(
        skewness,
        "the skewness of the items' influences, with the software's own generalisation of a score "
        "interval (Tango, 1998)",
    ),
    "bias": _for_both(
        bias, "the bias that the resamples showed, taken three times (the software's own rule)"
    ),
    "unseen items": _for_both(
        unseen_items, "extreme items that the sample may lack (the software's own rule of three)"
    ),
    "unseen cut-off": _for_both(
        unseen_cutoff, "a cut-off with too few items past it (the software's own rule)"
    ),
    "pooled runs": _for_both(
        pooled_runs, "what pooling runs of different scales may cost (the software's own rule)"
    ),
}


def _clearness(record: Record) -> float:
    """Rise from 0 for no difference to 1 for a standard error or more, so that no bound jumps."""
    size = abs(record.estimate)
    return size / max(size, record.variance.se) if size else 0.0


def _growth(value: float, step: float, low: float, high: float) -> float:
    """Return by what factor, up to 2, a step away from the nearer limit raises a standard error."""
    near, far = sorted((value - low, high - value))
    if near == math.inf:
        return 1.0
    step = min(step, (far - near) / 2)
    return min((1 + step / near) * (1 - step / far), 2.0) if near > 0 else 2.0


def _with_error(widths: Bounds, error: float) -> Bounds:
    """Allow for an independent error of this sign, by adding it in quadrature."""
    below, above = widths
    return (math.hypot(below, error), above) if error < 0 else (below, math.hypot(above, error))


def _one_score_near_limit(record: Record, widths: Bounds, alpha: float) -> Bounds:
    # This is the standard error at which a normal interval would be as wide as the t interval.
    se = widths[0] / -normal_quantile(min(alpha / 2, 0.499999))
    below, above = record.distances_to_limits
    if record.has_two_limits:
        (side,) = record.sides
        binomial_variance = below * above / side.trials
        if side.items_past_cutoff is not None and se * se > binomial_variance:
            # The rest of the variance is the cut-off's, which comes from the other class.
            rest = widths[0] * math.sqrt(1 - binomial_variance / (se * se))
            exact = _beta_half_widths(below, above, None, side.trials, alpha)
            return math.hypot(exact[0], rest), math.hypot(exact[1], rest)
        known_se = None if record.is_binomial else se
        return _beta_half_widths(below, above, known_se, side.trials, alpha)
    distance = min(below, above)
    if not 0 < distance < se * math.sqrt(_MANY_EVENTS):
        return widths
    # With one limit, it is the exact Poisson interval at an effective count of events.
    events = max((distance / se) ** 2, 1 / _MANY_EVENTS)
    near = distance * (1 - gamma_quantile(alpha / 2, events) / events)
    far = distance * (gamma_upper_quantile(alpha / 2, events + 1) / events - 1)
    return (near, far) if below < above else (far, near)


def _beta_half_widths(
    below: float, above: float, se: float | None, items: float, alpha: float
) -> Bounds:
    """Return Korn and Graubard's interval: Clopper and Pearson's at an effective sample size.

    `below` and `above` are the distances to the limits. Without `se`, the items are binomial.
    """
    span, size = below + above, items
    p, q = below / span, above / span
    if se is not None:
        variance = (se / span) ** 2
        if p * q > math.sqrt(_MANY_EVENTS * variance) > 0:
            half = -normal_quantile(alpha / 2) * se
            return half, half
        # The effective size is p·q / V. At a limit that is 0 / 0, so one contrary item is added.
        size = max(
            p * q / variance if variance else 0.0, (p * q + 1 / items) / (variance + items**-2)
        )

    def fall(share: float, rest: float) -> float:
        if not share * size:
            return share
        return max(share - beta_quantile(alpha / 2, size * share, size * rest + 1), 0.0)

    return span * fall(p, q), span * fall(q, p)


def _newcombe(record: Record, alpha: float) -> Bounds:
    """Give each cohort the bounds that it would get alone, and add them in quadrature."""
    variance, (low, high) = record.variance, record.side_limits
    tail, alone = min(alpha / 2, 0.499999), []
    for side, items in zip(record.sides, variance.of("item"), strict=True):
        se = math.sqrt(items.total) * t_quantile(tail, items.factor.df) / normal_quantile(tail)
        distances = side.value - low, high - side.value
        alone.append(_beta_half_widths(*distances, se, side.trials, alpha))
    (first_below, first_above), (second_below, second_above) = alone
    of_runs = variance.t(alpha) * math.sqrt(variance.total - variance.over_items)
    return (
        math.hypot(first_below, second_above, of_runs),
        math.hypot(first_above, second_below, of_runs),
    )
