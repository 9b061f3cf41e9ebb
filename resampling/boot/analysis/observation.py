"""What an estimand's rows of the summary need to know of the observed data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from boot.design.effective_sizes import items_by_class
from boot.design.estimand import Estimand
from boot.intervals.methods import Method
from boot.intervals.observed import Observed, ObservedTerm, Sizes, total_sizes
from boot.intervals.rule import NoIntervalError


class Observation(NamedTuple):
    sizes: Sizes
    estimate: float
    side_estimates: tuple[float, ...]
    is_identical: bool
    notes: list[str]
    # Of each side; empty for a mean over tasks.
    cutoffs: tuple[float | None, ...]
    # By each method's name: what it prepared for its rule, or the `NoIntervalError` that it raised.
    prepared: Mapping[str, Any]

    @classmethod
    def without_rows(cls, estimand: Estimand, methods: Sequence[Method[Any]]) -> "Observation":
        reasons = {method.name: NoIntervalError("no rows are left") for method in methods}
        return cls(Sizes(), math.nan, (math.nan,) * len(estimand.names), False, [], (), reasons)


def observe(observed: Observed, methods: Sequence[Method[Any]], *, is_shown: bool) -> Observation:
    return Observation(
        observed.sizes,
        observed.estimate,
        observed.side_estimates,
        observed.is_identical,
        list(_notes(observed)) if is_shown else [],
        tuple(
            term.statistic.cutoff
            for term in observed.terms
            if is_shown and len(observed.terms) == len(observed.estimand.names)
        ),
        {method.name: _prepare(method, observed) for method in methods},
    )


def _prepare(method: Method[Any], observed: Observed) -> Any:
    if not math.isnan(observed.estimate):
        try:
            return method.prepare(observed)
        except NoIntervalError as reason:
            # Without the traceback, which would keep the rows alive.
            return NoIntervalError(str(reason).format(method=method.name))
    weights = (term.sample.weight for term in observed.terms)
    if any(weight is not None and not weight.any() for weight in weights):
        return NoIntervalError("all weights are 0")
    cause = observed.estimand.metric.undefined_with
    if observed.average == "runs":
        return NoIntervalError(f"each run has {cause}")
    return NoIntervalError(f"only {cause}" if cause.startswith("one") else cause)


def _notes(observed: Observed) -> Iterator[str]:
    estimand, is_pooled = observed.estimand, observed.average == "pooled"
    worst = max([term.sizes for term in observed.terms], key=lambda own: own.runs - own.usable_runs)
    if not is_pooled and worst.usable_runs < worst.runs > 1:
        left_out, cause = worst.runs - worst.usable_runs, estimand.metric.undefined_with
        yield f"the mean over runs leaves out {left_out} of {worst.runs} runs that have {cause}"
    if estimand.unpaired:
        yield from _unequal_sides(observed)
    if len(estimand.names) == 2 and observed.sizes.usable_runs > 1:
        other = "runs" if is_pooled else "pooled"
        otherwise = float(
            estimand.combine(observed.of_terms(lambda scorer: scorer.observed(other)))
        )
        if observed.estimate * otherwise < 0:
            yield (
                f"the {'mean per-run' if is_pooled else 'pooled'} difference has the opposite sign "
                f"({otherwise:+.2g}): runs may differ in score scale or size; see --average"
            )
    for side, (name, estimate) in enumerate(
        zip(estimand.names, observed.side_estimates, strict=True)
    ):
        if (
            estimand.metric.has_placements
            and estimate < 0.5
            and observed.sizes.positives is not None
            and _is_beyond_chance(estimate, _terms_of(observed, side))
        ):
            yield f"{name} is clearly under 0.5: if lower means positive, add --flip {name}"


def _terms_of(observed: Observed, side: int) -> list[ObservedTerm]:
    both = zip(observed.estimand.terms, observed.terms, strict=True)
    return [own for term, own in both if term.side == side]


def _unequal_sides(observed: Observed) -> Iterator[str]:
    """The row's counts are those of both sides together."""
    one, other = observed.estimand.names
    first, second = (total_sizes(_terms_of(observed, side)) for side in (0, 1))
    if "runs" in observed.estimand.unpaired and max(first.runs, second.runs) > 1:
        yield f"{one} has {first.runs:,} of the runs, and {other} {second.runs:,}"
    if min(first.items, second.items) < observed.sizes.items and first.rows > first.runs:
        yield f"{one} is scored on {first.items:,} of the items, and {other} on {second.items:,}"


def _is_beyond_chance(auc: float, terms: Sequence[ObservedTerm]) -> bool:
    """By three standard errors of the Mann–Whitney statistic of one run."""
    positives, negatives = np.sum([items_by_class(term.sample) for term in terms], axis=0)
    return bool((0.5 - auc) ** 2 > 9 * (1 / positives + 1 / negatives) / 12)
