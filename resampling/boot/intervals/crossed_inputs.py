"""What crossed-t needs of the observed rows: their runs and items, and the corrections due."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from boot.design.effective_sizes import effective_items_by_class
from boot.design.estimand import Estimand
from boot.intervals.components import RandomFactor
from boot.intervals.corrections.base import Correction, Reach
from boot.intervals.corrections.cohorts import Cohorts
from boot.intervals.corrections.heavy_items import HeavyItems
from boot.intervals.corrections.limits import BetaEnds, GammaEnds, KeepsSign
from boot.intervals.corrections.run_spread import ShiftedRuns, SkewedRuns
from boot.intervals.corrections.thresholds import UnseenThreshold, items_past_threshold
from boot.intervals.corrections.unseen_items import PseudoItem, UnseenItems, trials_of_pairs
from boot.intervals.corrections.worse_side import WorseSide
from boot.intervals.influences import influences_of, range_of_items
from boot.intervals.observed import Observed, ObservedTerm
from boot.intervals.random_factors import Factors, random_factors
from boot.intervals.rule import Ends
from boot.intervals.values import Values, values_of

# Folds share training rows, which their scores can't show, and no estimate of the variance is
# unbiased for all learners (Bengio and Grandvalet 2004). So this errs wide.
_SHARED_TRAINING_DATA = 2.0


class CrossedInputs(NamedTuple):
    estimand: Estimand
    estimate: float
    limits: Ends
    factors: list[Factors]
    # In the order in which they apply.
    corrections: tuple[Correction, ...]
    # Of the variance.
    inflation: float


def prepare(observed: Observed) -> CrossedInputs:
    factors = random_factors(observed)
    values = values_of(observed)
    limits = observed.limits_within(*values.limits)
    room = _room(observed.estimate, limits)
    corrections = [*_of_the_estimand(observed, factors, values, room)]
    corrections += _of_the_sides(observed, factors)
    if values.has_one_sign and len(observed.side_estimates) == 1:
        corrections.append(KeepsSign(observed.estimate))
    return CrossedInputs(
        observed.estimand,
        observed.estimate,
        limits,
        factors,
        tuple(corrections),
        _SHARED_TRAINING_DATA if observed.settings.cross_validation else 1.0,
    )


def _room(estimate: float, limits: Ends) -> Reach:
    return Reach(max(estimate - limits[0], 0.0), max(limits[1] - estimate, 0.0))


def _bend(room: Reach) -> float:
    """The curvature of the log or logit scale at a value that has this room."""
    return 1 / room.down - 1 / room.up


def _of_the_estimand(
    observed: Observed, factors: Sequence[Factors], values: Values, room: Reach
) -> Iterator[Correction]:
    items = [each for _, each in factors]
    # An item of one among T tasks has 1 / T of its effect.
    trials = min(
        _trials_unseen(term, observed, own) / abs(coefficient)
        for term, own, coefficient in zip(
            observed.terms, items, observed.estimand.coefficients, strict=True
        )
    )
    if len(observed.side_estimates) == 2:
        yield from _of_a_difference(observed, factors, values, room, trials)
    elif values.is_proportion and _has_independent_rows(observed, factors):
        yield BetaEnds(room, trials, is_binomial=True)
    else:
        yield from _of_one_score(observed, items, values, room, trials)


def _of_one_score(
    observed: Observed, items: Sequence[RandomFactor], values: Values, room: Reach, trials: float
) -> Iterator[Correction]:
    has_two_limits = math.isfinite(sum(room))
    if has_two_limits:
        yield BetaEnds(room, trials, is_binomial=False)
    elif math.isfinite(min(room)):
        yield GammaEnds(room)
    step, size, _, bend = influences_of(observed, items)
    if size:
        yield HeavyItems(step, size, moves=(room.down >= room.up, room.up >= room.down))
    if has_two_limits:
        yield UnseenItems(room, trials, 0 if _has_trials(observed, items, values) else math.inf)
    if 0 < min(room) < math.inf:
        yield SkewedRuns(_bend(room), abs(room.up - room.down) / 2)
    elif min(room):
        yield SkewedRuns(bend)


def _of_a_difference(
    observed: Observed, factors: Sequence[Factors], values: Values, room: Reach, trials: float
) -> Iterator[Correction]:
    items, has_runs = [each for _, each in factors], any(runs.size > 1 for runs, _ in factors)
    step, size, witnesses, _ = influences_of(observed, items)
    with_items = all(each.size > 1 for each in items)
    is_ranking = observed.estimand.metric.chance is not None
    if with_items and has_runs and (bend := _least_bend(observed.side_estimates, values)):
        yield WorseSide(observed.estimate, bend, only_lasting=is_ranking)
    if not is_ranking:
        yield HeavyItems(step, size)
    # Rankings stay near Obuchowski and Rockette's interval, which reader studies report.
    elif with_items and "runs" not in observed.settings.fixed:
        yield HeavyItems(step, size, only_lasting=True)
        if not values.counts_hits:
            yield PseudoItem(observed.estimate, sum(room) / 2 / trials)
    has_cohorts = with_items and "items" in observed.estimand.unpaired and len(items) == 2
    if has_cohorts and is_ranking and not values.counts_hits:
        yield Cohorts(tuple(_each_sides_ends(observed, items, values)))
    if not _has_trials(observed, items, values):
        witnesses = math.inf
    elif values.counts_hits:
        witnesses = 0
    if math.isfinite(sum(room)):
        yield UnseenItems(room, trials, witnesses)
    elif with_items:
        extreme = range_of_items(observed, items)
        yield UnseenItems(Reach(extreme, extreme), trials, witnesses)


def _each_sides_ends(
    observed: Observed, items: Sequence[RandomFactor], values: Values
) -> Iterator[BetaEnds]:
    for estimate, term, own in zip(observed.side_estimates, observed.terms, items, strict=True):
        trials = _trials_unseen(term, observed, own)
        yield BetaEnds(_room(estimate, values.limits), trials, is_binomial=False)


def _least_bend(sides: Sequence[float], values: Values) -> float:
    """Of the sides that are not at a limit."""
    limits = values.limits
    if values.has_one_sign:
        limits, sides = (0.0, math.inf), list(map(abs, sides))
    rooms = [_room(side, limits) for side in sides]
    return min((abs(_bend(room)) for room in rooms if room.down > 0 and room.up > 0), default=0.0)


def _has_trials(observed: Observed, items: Sequence[RandomFactor], values: Values) -> bool:
    """Whether new items would be drawn, or new runs that are each one hit or miss."""
    groups = (term.sample.group for term in observed.terms)
    is_one_row_a_run = values.counts_hits and all(each.rows == each.runs for each in groups)
    return is_one_row_a_run or all(each.size > 1 for each in items)


def _trials_unseen(term: ObservedTerm, observed: Observed, items: RandomFactor) -> float:
    has_two_classes = term.sample.group.label is not None
    if observed.estimand.metric.has_placements and has_two_classes and items.size > 1:
        (fewer, _), (more, _) = effective_items_by_class(term.sample)
        return trials_of_pairs(round(fewer), round(more))
    return items.effective_size


def _has_independent_rows(observed: Observed, factors: Sequence[Factors]) -> bool:
    """Whether each row is a random item or run of its own, and all weigh the same."""
    (runs, items), weight = factors[0], observed.terms[0].sample.weight
    return (
        len(factors) == 1
        and not observed.settings.cross_validation
        and sorted((runs.size, items.size)) == [1, observed.sizes.rows]
        and (weight is None or not np.ptp(weight))
    )


def _of_the_sides(observed: Observed, factors: Sequence[Factors]) -> Iterator[Correction]:
    estimand, metric = observed.estimand, observed.estimand.metric
    for side, estimate in enumerate(observed.side_estimates):
        places = [place for place, term in enumerate(estimand.terms) if term.side == side]
        terms, sign = [observed.terms[place] for place in places], -1 if side else 1
        runs = min(factors[place][0].size for place in places)
        if metric.chance is not None and observed.average == "pooled" and runs > 1:
            each_run = np.concatenate(
                [term.scorer.each_run().values[term.column] for term in terms]
            )
            own = each_run[~np.isnan(each_run)]
            if 2 * len(own) > len(each_run):
                lead = float(own.mean()) - metric.chance
                towards = -math.copysign(1, lead)
                penalty = towards * (estimate - float(own.mean()))
                if penalty > 0:
                    yield ShiftedRuns(penalty, abs(lead), sign * towards, runs)
        if metric.threshold_tail is not None and any(factors[p][1].size > 1 for p in places):
            label, share = metric.threshold_tail
            by_run = observed.average == "runs" and terms[0].sample.group.runs > 1
            past = min(
                items_past_threshold(term.sample, term.score, label, share, by_run=by_run)
                for term in terms
            )
            worst = observed.side_limits[label] - estimate
            yield UnseenThreshold(sign * worst, past, label, by_run)
