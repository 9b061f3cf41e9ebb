"""From the outcomes of one group's tasks to its rows of the summary."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from boot.analysis.observation import Observation
from boot.analysis.tasks import Outcome, Task, observation_of
from boot.analysis.workload import Workload
from boot.arrays import Floats
from boot.design.estimand import Estimand
from boot.intervals.crossed_t import CrossedT
from boot.intervals.methods import Method
from boot.intervals.rule import NoIntervalError, Replicates, Rule
from boot.resample.enumeration import enumerate_runs
from boot.resample.schemes import Scheme
from boot.results.multiplicity import joint_alpha
from boot.results.summary import Row
from boot.results.verdicts import could_change, margin_p_value, verdict_of
from boot_config.analysis import CiSettings

# The alpha of an interval that is little more than its centre.
_NARROW = 0.99


class MethodResult(NamedTuple):
    """What one method found for one estimand, before a level is chosen."""

    estimand: Estimand
    method: Method[Any]
    observation: Observation
    replicates: Replicates

    def rule(self) -> Rule:
        """Raises `NoIntervalError` where there is none."""
        prepared = self.observation.prepared[self.method.name]
        if isinstance(prepared, NoIntervalError):
            raise prepared
        return self.method.rule(prepared, self.replicates)


class GroupResults:
    """The outcomes of one group's tasks, by what they are of."""

    def __init__(
        self, workload: Workload, tasks: Sequence[Task], outcomes: Sequence[Outcome]
    ) -> None:
        self.workload = workload
        self.observations: dict[Estimand, Observation] = {}
        self._pieces: dict[tuple[int, Scheme], list[Floats]] = defaultdict(list)
        for task, outcome in zip(tasks, outcomes, strict=True):
            for number, observation in zip(task.estimands, outcome.observations, strict=True):
                self.observations[workload.estimands[number]] = observation
            for (sample, scheme, _), values in zip(task.resamplings, outcome.values, strict=True):
                self._pieces[sample, scheme].append(values)

    def replicates(self, estimand: Estimand, scheme: Scheme | None) -> Replicates:
        workload = self.workload
        runs = min(workload.selections[term.sample].runs for term in estimand.terms)
        if scheme is None or not runs:
            return Replicates(np.empty(0), [])
        count, terms = scheme.resamples(runs, workload.settings.resamples), []
        for term in estimand.terms:
            column = workload.column(estimand, term)
            pieces = [values[:, column] for values in self._pieces[term.sample, scheme]]
            whole = np.concatenate(pieces, axis=1) if pieces[1:] else pieces[0]
            terms.append(whole[:, :count])
        multiplicities = enumerate_runs(runs).multiplicities if scheme.is_enumerated else None
        return Replicates(estimand.combine([ways[0] for ways in terms]), terms, multiplicities)

    def of(self, estimand: Estimand, method: Method[Any]) -> MethodResult:
        if estimand not in self.observations:
            samples = {term.sample for term in estimand.terms}
            scorers = {
                sample: self.workload.scorer(sample, None)
                for sample in samples
                if self.workload.selections[sample].runs
            }
            self.observations[estimand] = observation_of(self.workload, estimand, scorers)
        return MethodResult(
            estimand, method, self.observations[estimand], self.replicates(estimand, method.scheme)
        )


def rows_of(
    results: GroupResults, alpha: float, *, is_joint: bool, keep_replicates: bool
) -> list[Row]:
    """With `is_joint`, each method's intervals hold together with chance 1 − `alpha`."""
    workload, rows = results.workload, []
    alphas = {
        method.name: joint_alphas(results, workload.estimands, method, alpha) if is_joint else {}
        for method in workload.methods
    }
    for estimand, dropped in zip(workload.estimands, workload.dropped_rows, strict=True):
        for method in workload.methods:
            result = results.of(estimand, method)
            rows.append(row := _described(result, workload, dropped))
            _add_interval(row, result, workload.settings, alphas[method.name].get(estimand, alpha))
            if keep_replicates:
                row.replicates, _, multiplicities = result.replicates
                if multiplicities is not None:
                    row.probabilities = multiplicities / multiplicities.sum()
    return rows


def joint_alphas(
    results: GroupResults, estimands: Sequence[Estimand], method: Method[Any], alpha: float
) -> dict[Estimand, float]:
    """Estimands that share draws pool their parts of `alpha`, and spend them by max-t."""
    if method.scheme is None or method.scheme.is_enumerated:
        return dict.fromkeys(estimands, alpha / len(estimands))
    sharing = defaultdict(list)
    for each in estimands:
        # Unpaired sides draw alike in every pair that they are part of.
        sharing[None if each.unpaired else each.terms[0].sample].append(each)
    alphas: dict[Estimand, float] = {}
    for own in sharing.values():
        values = (results.replicates(each, method.scheme).values for each in own)
        alphas |= dict.fromkeys(own, joint_alpha(alpha * len(own) / len(estimands), values))
    return alphas


def _described(result: MethodResult, workload: Workload, dropped: int) -> Row:
    estimand, method, observation, (values, _, _) = result
    settings, sizes = workload.settings, observation.sizes
    has_runs = any(workload.selections[term.sample].runs > 1 for term in estimand.terms)
    row = Row(
        group=workload.key,
        score=estimand.names[0],
        metric=estimand.metric.name,
        method=method.name,
        interval=method.interval,
        estimate=observation.estimate,
        level=settings.level,
        runs=sizes.runs,
        items=sizes.items,
        rows=sizes.rows,
        positives=sizes.positives,
        resamples=len(values),
        undefined=int(np.count_nonzero(np.isnan(values))),
        seed=settings.seed,
        notes=list(observation.notes),
        average="runs" if has_runs and settings.average == "runs" else "pooled",
    )
    if dropped:
        row.notes.insert(0, f"{dropped} row{'s' * (dropped > 1)} with a missing score dropped")
    if len(estimand.names) == 2:
        row.against = estimand.names[1]
        row.score_estimate, row.against_estimate = observation.side_estimates
    if settings.against is not None:
        row.reference = settings.against
    for field, cutoff in zip(("cutoff", "against_cutoff"), observation.cutoffs, strict=False):
        if cutoff is not None:
            setattr(row, field, cutoff)
    return row


def _add_interval(row: Row, result: MethodResult, settings: CiSettings, alpha: float) -> None:
    try:
        rule = result.rule()
    except NoIntervalError as reason:
        row.notes.insert(0, f"no interval: {reason}")
        return
    (row.low, row.high), mc_errors, notes = rule.interval(alpha)
    row.se = rule.se
    row.rule = rule if isinstance(rule, CrossedT) else None
    row.mc_error = max(mc_errors)
    row.notes += ["the two scores are identical"] * result.observation.is_identical
    row.notes += notes
    if hypothesis := settings.hypothesis:
        hypothesis = hypothesis._replace(better=settings.direction(result.estimand.metric))
        low, high = row.low - hypothesis.reference, row.high - hypothesis.reference
        row.p = rule.p_value(hypothesis.reference)
        row.verdict = verdict_of(low, high, hypothesis.margin, hypothesis.better)
        if hypothesis.margin and row.low < row.high:
            row.p_margin = margin_p_value(
                rule.p_value, sum(rule.ends(_NARROW)) / 2, row.verdict, hypothesis
            )
        if could_change(low, high, mc_errors, hypothesis):
            row.notes.append("another seed could change the verdict: raise --resamples")
