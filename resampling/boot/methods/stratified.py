"""The stratified bootstrap draws positive and negative rows separately, as independent rows."""

from collections.abc import Sequence

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.methods.base import (
    CLUSTERS,
    FIXED_ITEMS,
    FIXED_RUNS,
    Method,
    quantile_method,
    with_interval_rule,
)
from boot.metrics.base import Metric
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot.results.summary import Row
from boot_config.analysis import CiSettings
from boot_config.errors import InputError


def _scheme(sampler: Sampler, scorer: Scorer, blocks: range) -> list[Floats]:
    return [scorer.evaluate(Draws(units=sampler.draw("row", blocks), unit="row"))]


def _description(rows: Sequence[Row]) -> str:
    if rows[0].positives is None:
        return "a bootstrap that draws single rows"
    return "a bootstrap that draws single rows, of the positives and of the negatives separately"


def _configure(method: Method, settings: CiSettings, metrics: Sequence[Metric]) -> Method:
    for metric in metrics:
        if metric.needs_whole_items:
            raise InputError(
                f"--method stratified draws single rows, but {metric.name} needs an item's rows "
                "together. Name other methods, such as crossed-t,two-level."
            )
    return with_interval_rule(method, settings, metrics)


METHOD = quantile_method(
    "stratified",
    _scheme,
    ("row",),
    _description,
    unfit_for=[FIXED_RUNS, FIXED_ITEMS, CLUSTERS],
    summary="Draws rows as if they were independent, and ignores runs and items.",
    allows_for="new rows, as if all rows were independent",
    configure=_configure,
)
