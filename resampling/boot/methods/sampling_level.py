"""The sampling-level bootstrap draws whole runs, and keeps their items."""

from collections.abc import Sequence
from dataclasses import replace

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.methods.base import (
    FIXED_RUNS,
    SEVERAL_SAMPLES,
    Method,
    quantile_method,
    with_interval_rule,
)
from boot.metrics.base import Metric
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler, enumerate_runs
from boot_config.analysis import CiSettings
from boot_config.defaults import MAX_EXACT_RUNS

_TOO_MANY_RUNS = (
    f"--exact enumerates up to {MAX_EXACT_RUNS} runs, but {{group}} has {{runs}}. Leave out "
    "--exact; for less Monte Carlo error, raise --resamples."
)


def _random_draws(sampler: Sampler, scorer: Scorer, blocks: range) -> list[Floats]:
    return [scorer.evaluate(Draws(runs=sampler.draw("run", blocks)))]


def _every_draw(_: Sampler, scorer: Scorer, blocks: range) -> list[Floats]:
    counts = enumerate_runs(scorer.sample.group.runs).counts
    return [scorer.evaluate(Draws(runs=counts[blocks.start : blocks.stop]))]


def _multiplicities(runs: int) -> Floats:
    return enumerate_runs(runs).multiplicities


def _configure(method: Method, settings: CiSettings, metrics: Sequence[Metric]) -> Method:
    if settings.exact:
        method = replace(
            method,
            scheme=_every_draw,
            multiplicities=_multiplicities,
            unfit_for=dict.fromkeys(SEVERAL_SAMPLES, " --exact") | dict(method.unfit_for),
            run_limit=(MAX_EXACT_RUNS, _TOO_MANY_RUNS),
        )
    return with_interval_rule(method, settings, metrics)


METHOD = quantile_method(
    "sampling-level",
    _random_draws,
    ("run",),
    lambda rows: "a bootstrap that draws whole runs and keeps their items",
    unfit_for=[FIXED_RUNS],
    summary="Draws only the runs, so it holds for these very items.",
    allows_for="new {runs}, on these very {items}",
    blind_spot="leaves out the choice of {items}, so it holds only for these",
    options=("interval", "exact"),
    configure=_configure,
)
