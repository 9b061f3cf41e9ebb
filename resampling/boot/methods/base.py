"""This module says what a method is, and builds those that read an interval off their resamples."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from boot.arrays import Floats
from boot.design.sample import Unit
from boot.intervals.quantiles import QuantileRule, acceleration_of
from boot.intervals.rule import Estimate, NoIntervalError, Rule, combine
from boot.metrics.base import Metric
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot.resample.jackknife import jackknife
from boot.results.summary import Row
from boot_config.analysis import CiSettings

# These are designs, as a refusal names them.
FIXED_RUNS, FIXED_ITEMS = "fixed runs", "fixed items"
UNPAIRED_RUNS, UNPAIRED_ITEMS, UNPAIRED_ROWS = "unpaired runs", "unpaired items", "unpaired rows"
MACRO = "a mean over tasks"
SOME_SHARED_RUNS = "tasks or scores that share only some of their runs"
CLUSTERS = "clusters or blocks of time"
SEVERAL_SAMPLES = UNPAIRED_RUNS, UNPAIRED_ITEMS, UNPAIRED_ROWS, MACRO

# It draws these blocks of resamples, and returns their values `[marginal, column, resample]`.
Scheme = Callable[[Sampler, Scorer, range], Sequence[Floats]]

_RULE_NAMES = {"bca": "bias-corrected and accelerated", "expanded": "expanded percentile"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Method:
    name: str
    # One line for --help.
    summary: str
    # It returns the words that follow "confidence intervals are from" in a paper, for these rows.
    describe: Callable[[Sequence[Row], CiSettings], str]
    # What the interval allows for, if the data have both runs and items.
    allows_for: str
    # What it leaves out where runs share their items.
    blind_spot: str = ""

    # None for a method that does not resample.
    scheme: Scheme | None
    # What the scheme draws, outermost first, and how many values it gives for each resample.
    units: tuple[Unit, ...] = ()
    marginals: int = 1
    # For a scheme that lists every draw of the runs: it returns how many draws give each value.
    multiplicities: Callable[[int], Floats] | None = None
    # It runs where the rows are, and returns the little that the rule needs of a scorer's column.
    observe: Callable[[Scorer, int], Any] = lambda scorer, column: None
    # It raises `NoIntervalError` where there is no interval.
    rule: Callable[[Estimate], Rule]
    # The rule's name in a summary.
    interval: str

    # The options that mean nothing without a method like this.
    options: tuple[str, ...] = ()
    # It returns the method as these options shape it, or raises `InputError`.
    configure: Callable[["Method", CiSettings, Sequence[Metric]], "Method"]
    # The designs that it has no form for, each with the options that are then to blame.
    unfit_for: Mapping[str, str] = field(default_factory=dict)
    # The most runs that it takes, and the refusal of more.
    run_limit: tuple[int, str] | None = None


def quantile_method(
    name: str,
    scheme: Scheme,
    units: tuple[Unit, ...],
    description: Callable[[Sequence[Row]], str],
    unfit_for: Collection[str],
    **declaration: Any,
) -> Method:
    """Declare a method whose interval comes from quantiles, by the rule that --interval names."""

    def describe(rows: Sequence[Row], _: CiSettings) -> str:
        rule = _RULE_NAMES.get(rows[0].interval, rows[0].interval)
        bounds = f"{rule} bounds (Efron and Tibshirani, 1993)"
        return f"the method {name}: {description(rows)}, with {bounds}"

    return Method(
        name=name,
        scheme=scheme,
        units=units,
        describe=describe,
        rule=partial(_quantile_rule, "percentile", units, None),
        interval="percentile",
        unfit_for=dict.fromkeys(unfit_for, ""),
        **{"options": ("interval",), "configure": with_interval_rule, **declaration},
    )


def with_interval_rule(method: Method, settings: CiSettings, _: Sequence[Metric]) -> Method:
    """Return a `quantile_method` with the rule that --interval names."""
    name = settings.interval or "percentile"
    rule = partial(_quantile_rule, name, method.units, method.multiplicities)
    method = replace(method, interval=name, rule=rule)
    if name in ("bca", "expanded"):
        # These count, or leave out, the units of one sample.
        unfit_for = dict.fromkeys(SEVERAL_SAMPLES, f" --interval {name}") | dict(method.unfit_for)
        method = replace(method, unfit_for=unfit_for)
    if name == "bca":
        method = replace(method, observe=partial(_jackknife_values, method.units))
    return method


def _outermost_unit(units: Sequence[Unit], usable_runs: int) -> Unit:
    """Return the outermost unit that varies. With one run, a cell is an item."""
    return "item" if len(units) > 1 and usable_runs == 1 else units[0]


def _jackknife_values(units: Sequence[Unit], scorer: Scorer, column: int) -> list[Floats]:
    unit = _outermost_unit(units, scorer.usable_runs(column))
    key = "jackknife", unit, *scorer.metrics
    strata = scorer.sample.memo.get(key, partial(jackknife, scorer, unit))
    return [values[column] for values in strata]


def _quantile_rule(
    name: str,
    units: Sequence[Unit],
    multiplicities: Callable[[int], Floats] | None,
    estimate: Estimate,
) -> Rule:
    sizes = estimate.sizes
    unit = _outermost_unit(units, sizes.usable_runs)
    count = {"run": sizes.usable_runs, "item": sizes.item_units, "row": sizes.rows}[unit]
    if count < 2:
        raise NoIntervalError(f"{{method}} needs more than one {unit}")
    acceleration = 0.0
    if name == "bca":
        sides = [tasks[0] for tasks in estimate.observed]
        if len({len(strata[0]) for strata in sides}) == 1:
            acceleration = acceleration_of([combine(pair) for pair in zip(*sides, strict=True)])
    return QuantileRule(
        name,
        estimate,
        multiplicities(sizes.runs) if multiplicities else None,
        acceleration,
        count if name == "expanded" else 0,
    )
