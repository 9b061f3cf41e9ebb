"""The methods that --method names: a way to resample, and a rule for the interval."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Generic, TypeVar

from boot.intervals import crossed_inputs, crossed_t, delong, quantiles
from boot.intervals.observed import Observed
from boot.intervals.rule import Replicates, Rule
from boot.resample import schemes
from boot.resample.schemes import Scheme
from boot_config.analysis import CiSettings
from boot_config.defaults import MAX_EXACT_RUNS

Prepared = TypeVar("Prepared")

# Designs, as a refusal names them.
FIXED_RUNS, FIXED_ITEMS = "fixed runs", "fixed items"
UNPAIRED_RUNS, UNPAIRED_ITEMS, UNPAIRED_ROWS = "unpaired runs", "unpaired items", "unpaired rows"
MACRO = "a mean over tasks"
SOME_SHARED_RUNS = "tasks or sides that share only some of their runs"
# Rules that count, or leave out, the units of one sample.
_OF_ONE_SAMPLE = "bca", "expanded"


@dataclass(frozen=True)
class Method(Generic[Prepared]):
    name: str
    # The rule's name in a summary.
    interval: str
    scheme: Scheme | None
    # Runs where the rows are, and returns the little that `rule` needs of them.
    prepare: Callable[[Observed], Prepared]
    rule: Callable[[Prepared, Replicates], Rule]
    # The designs that it has no form for.
    unfit_for: Collection[str] = ()
    # The most runs that it takes, and the refusal of more.
    run_limit: tuple[int, str] | None = None

    @property
    def options(self) -> str:
        """As the user asked for it."""
        rule = f" --interval {self.interval}" * (self.interval in _OF_ONE_SAMPLE)
        return f"--method {self.name}{rule}" + " --exact" * bool(
            self.scheme and self.scheme.is_enumerated
        )


_CROSSED_T = Method(
    "crossed-t", "t", schemes.CROSSED_THREE_WAYS, crossed_inputs.prepare, crossed_t.rule
)
_ONE_RUN = (
    1,
    "--method delong takes one run, but {group} has {runs}. Use crossed-t, which accounts for "
    "runs, or pick one run with --where.",
)
_DELONG = Method("delong", "normal", None, delong.prepare, delong.rule, [FIXED_ITEMS], _ONE_RUN)
_FEW_RUNS = (
    MAX_EXACT_RUNS,
    f"--exact enumerates up to {MAX_EXACT_RUNS} runs, but {{group}} has {{runs}}. Leave out "
    "--exact; for less Monte Carlo error, raise --resamples.",
)


def methods_of(settings: CiSettings) -> list[Method[Any]]:
    known = _known_methods(settings.interval or "percentile", settings.exact)
    return [known[name] for name in settings.method]


@cache
def _known_methods(interval: str, is_exact: bool) -> dict[str, Method[Any]]:
    def by_quantiles(name: str, scheme: Scheme, *unfit_for: str) -> Method[Any]:
        if scheme.is_enumerated or interval in _OF_ONE_SAMPLE:
            unfit_for += UNPAIRED_RUNS, UNPAIRED_ITEMS, UNPAIRED_ROWS, MACRO
        prepare = partial(quantiles.prepare, interval, scheme.units)
        limit = _FEW_RUNS if scheme.is_enumerated else None
        return Method(name, interval, scheme, prepare, quantiles.QuantileRule, unfit_for, limit)

    fixed = FIXED_RUNS, FIXED_ITEMS
    known: list[Method[Any]] = [
        _CROSSED_T,
        by_quantiles(
            "sampling-level",
            schemes.ENUMERATED if is_exact else schemes.SAMPLING_LEVEL,
            FIXED_RUNS,
        ),
        by_quantiles("two-level", schemes.TWO_LEVEL, *fixed, UNPAIRED_ROWS, SOME_SHARED_RUNS),
        by_quantiles("crossed", schemes.CROSSED, *fixed),
        by_quantiles("stratified", schemes.STRATIFIED, *fixed),
        _DELONG,
    ]
    return {method.name: method for method in known}
