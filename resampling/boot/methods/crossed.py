"""The crossed bootstrap draws runs, and one set of items for all of them (Owen 2007)."""

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.methods.base import FIXED_ITEMS, FIXED_RUNS, quantile_method
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler


def _scheme(sampler: Sampler, scorer: Scorer, blocks: range) -> list[Floats]:
    return [scorer.evaluate(Draws(sampler.draw("run", blocks), sampler.draw("item", blocks)))]


METHOD = quantile_method(
    "crossed",
    _scheme,
    ("run", "item"),
    lambda rows: "a bootstrap that draws runs, and one set of items for all of them (Owen, 2007)",
    unfit_for=[FIXED_RUNS, FIXED_ITEMS],
    summary="Draws runs, and items once for all runs. It tends to be wide.",
    allows_for="new {runs} and new {items}",
)
