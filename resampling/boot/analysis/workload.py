"""One group's estimands, samples and methods: all that its tasks share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boot.analysis.estimands import EstimandBuilder, Selection
from boot.design.estimand import Estimand, Term
from boot.design.sample import Sample
from boot.design.sides import groups_of
from boot.design.study import Group, Study
from boot.intervals import methods as designs
from boot.intervals.methods import Method, methods_of
from boot.memo import Memo
from boot.metrics.scorer import Scorer
from boot.resample.schemes import Scheme
from boot_config.analysis import CiSettings, every_pair
from boot_config.defaults import MAX_HELD_VALUES
from boot_config.errors import InputError
from boot_config.metrics import MetricSpec


@dataclass(frozen=True, eq=False)
class Workload:
    key: tuple[str, ...]
    # Those that get rows, each with the number of rows that --drop-missing took from it.
    estimands: Sequence[Estimand]
    dropped_rows: Sequence[int]
    # For a ranking: every pair, of which only some will be looked at.
    pairs: Sequence[Estimand]
    selections: Sequence[Selection]
    metrics: Sequence[MetricSpec]
    methods: Sequence[Method[Any]]
    settings: CiSettings
    # False where only the intervals' ends are wanted.
    is_shown: bool = True
    _samples: Memo = field(default_factory=Memo, init=False, repr=False)
    _scorers: Memo = field(default_factory=Memo, init=False, repr=False)

    def column(self, estimand: Estimand, term: Term) -> int:
        """Where the term's scorer puts it."""
        places = self.selections[term.sample].scores
        return self._metric_places[estimand.metric] * len(places) + places[term.score]

    def scorer(self, number: int, scheme: Scheme | None) -> Scorer:
        own = self.selections[number]
        sample = self._samples.get(
            number, lambda: Sample.of(own.group, list(own.scores), own.links)
        )
        key = number, scheme if sample.is_large else None
        self._scorers.keep_only(key)
        return self._scorers.get(key, lambda: Scorer.of(sample, self.metrics))

    @cached_property
    def _metric_places(self) -> dict[MetricSpec, int]:
        return {metric: place for place, metric in enumerate(self.metrics)}

    @property
    def summary_rows(self) -> int:
        return len(self.estimands) * len(self.methods)

    @property
    def held_values(self) -> int:
        """How many resampled values its tasks return."""
        return len(self.metrics) * sum(
            len(own.scores) * scheme.ways * scheme.resamples(own.runs, self.settings.resamples)
            for own in self.selections
            for scheme in filter(None, (method.scheme for method in self.methods))
        )


def workloads_of(
    study: Study, settings: CiSettings, *, keep_replicates: bool = False
) -> Iterator[Workload]:
    """Raises `InputError` for a group that these settings can't analyse."""
    scores, metrics, methods = study.roles.scores, settings.metrics, methods_of(settings)
    comparisons = settings.comparisons(scores, study.spelling)
    pairs = every_pair(scores) if settings.ranks_scores else []
    portable = (
        settings if settings.cluster is None else settings.model_copy(update={"cluster": None})
    )
    kept = 0
    for group in groups_of(study):
        builder = EstimandBuilder(group, scores, settings.unpaired)
        shown, ranked = (
            [each for comparison in some for each in builder.estimands(comparison, metrics)]
            for some in (comparisons, pairs)
        )
        dropped = list(map(builder.dropped_rows, shown))
        key = tuple(group.key.values())
        workload = Workload(
            key, shown, dropped, ranked, builder.selections, metrics, methods, portable
        )
        _refuse_unfit_methods(workload, group)
        kept += workload.summary_rows * settings.resamples * keep_replicates
        _refuse_too_many_values(max(workload.held_values, kept), settings)
        yield workload


def _refuse_too_many_values(count: int, settings: CiSettings) -> None:
    if count > MAX_HELD_VALUES:
        fitting = settings.resamples * MAX_HELD_VALUES // count
        raise InputError(
            f"--resamples {settings.resamples:,} of these scores, metrics and methods are "
            f"{count:,} values to hold at once, and the limit is {MAX_HELD_VALUES:,}. Lower "
            f"--resamples to {fitting:,}, or ask for fewer of the others at a time."
        )


def _refuse_unfit_methods(workload: Workload, group: Group) -> None:
    selections = workload.selections
    found = {
        f"unpaired {unit}"
        for each in (*workload.estimands, *workload.pairs)
        for unit in each.unpaired
    }
    found |= {f"fixed {unit}" for unit in workload.settings.fixed}
    if group.task is not None:
        found.add(designs.MACRO)
    if any(own.links and own.links["run"].levels is not None for own in selections):
        found.add(designs.SOME_SHARED_RUNS)
    runs = max(own.runs for own in selections)
    for method in workload.methods:
        if unfit := sorted(found.intersection(method.unfit_for)):
            raise InputError(
                f"{method.options} has no form for {unfit[0]}, as in {group.name}. "
                "Use --method crossed-t."
            )
        if method.run_limit and runs > method.run_limit[0]:
            raise InputError(method.run_limit[1].format(group=group.name, runs=runs))
