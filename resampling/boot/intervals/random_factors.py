"""The sets of runs and of items that an estimand's variance rests on."""

from collections import defaultdict

from boot.design.effective_sizes import effective_items, effective_items_by_class
from boot.intervals.components import RandomFactor
from boot.intervals.observed import Observed, ObservedTerm
from boot.intervals.rule import NoIntervalError

# A term's runs and items.
Factors = tuple[RandomFactor, RandomFactor]


def random_factors(observed: Observed) -> list[Factors]:
    """Terms that are drawn together get equal factors, though some may lack units or trials."""
    own = [_factors_of(term, observed) for term in observed.terms]
    together = defaultdict(list)
    for factor in (factor for pair in own for factor in pair):
        together[_key(factor)].append(factor)
    shared = {
        key: factors[0]._replace(
            size=max(each.size for each in factors),
            effective_size=min(each.effective_size for each in factors),
        )
        for key, factors in together.items()
    }
    if all(factor.size < 2 for factor in shared.values()):
        unit = "run" if "items" in observed.settings.fixed else "item"
        raise NoIntervalError(f"{{method}} needs more than one {unit}")
    return [(shared[_key(runs)], shared[_key(items)]) for runs, items in own]


def _key(factor: RandomFactor) -> object:
    return factor.name, factor.scope, factor.size > 1


def _factors_of(term: ObservedTerm, observed: Observed) -> Factors:
    sizes, fixed = term.sizes, observed.settings.fixed
    run, item = term.sample.factor("run"), term.sample.factor("item")
    runs = sizes.usable_runs
    if term.has_items and "items" not in fixed:
        items, trials = item.population, max(round(_trials(term)), 1)
    else:
        # Runs are then the only units.
        items, trials = 1, runs
        if observed.estimand.metric.needs_both_classes and sizes.positives:
            trials = max(min(trials, sizes.positives, sizes.rows - sizes.positives), 1)
    drawn = runs if run.levels is None or runs < 2 else run.population
    if "runs" in fixed:
        drawn = runs = 1
    return (
        RandomFactor("run", run.scope, drawn, runs, "runs" in fixed),
        RandomFactor("item", item.scope, items, trials, "items" in fixed),
    )


def _trials(term: ObservedTerm) -> float:
    """The effective number of the items that the metric rests on."""
    share = term.statistic.trial_share
    if term.sample.group.label is None or share == 1:
        return effective_items(term.sample) * (share or 1)
    rare, rare_share = effective_items_by_class(term.sample)[0]
    if share is None or not rare_share:
        return rare
    return min(rare * share / rare_share, effective_items(term.sample))
