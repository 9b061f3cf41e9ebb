"""This module analyses the user's own rows, which --like imitates and is compared with."""

import math
from dataclasses import replace

from boot.analysis.options import options_for
from boot.analysis.run import analyse, as_drawn
from boot.design.sample import Sample
from boot.design.study import Study
from boot.design.subsets import tables_of
from boot.metrics.registry import metrics_of
from boot.results.summary import Row
from boot.simulation.coverage import Coverage
from boot.simulation.like import Imitation
from boot.simulation.trials import IntervalKind, Trial
from boot_config.coverage import WIDTH_TOLERANCE, CoverageSettings
from boot_config.errors import InputError

# Each interval's width on the real rows, by its group and kind.
RealWidths = dict[tuple[tuple[str, ...], IntervalKind], float]

_LEAST_RUNS, _FEW_RUNS = 5, 8
_REPEATS = (
    "few runs carry most of the variance, and studies drawn from them often repeat one. That can "
    "put a sound method's coverage some points too low."
)


def trials_like(
    study: Study, settings: CoverageSettings
) -> tuple[list[Trial], RealWidths, list[str]]:
    """Return a trial for each group, score or pair, and metric that can have one."""
    compared = settings.analysis(study.roles.scores).comparisons(study.roles.scores, study.spelling)
    subjects = list(dict.fromkeys(s for names in compared for s in (*zip(names), names)))
    real = analyse(study, settings.deciding_analysis(subjects))
    if real.settings.cross_validation:
        raise InputError(
            "--like can't imitate cross-validation: folds share training data, which their stored "
            "scores don't show. If these runs are independent, add --no-cross-validation."
        )
    average, metrics = str(real.settings.average), {m.name: m for m in metrics_of(real.settings)}
    options = options_for(study, real.settings)
    tables = {
        tuple(group.key.values()): tables_of(
            replace(as_drawn(group, options), time=None), study.roles.scores
        )
        for group in study.groups
    }
    trials: list[Trial] = []
    failures, notes = [], dict.fromkeys(real.notes)
    for row in (row for row in real.rows if row.method == "crossed-t"):
        names = (row.score,) if row.against is None else (row.score, row.against)
        group, *others = {tables[row.group][name].group for name in names}
        reason = "the two have different rows" if others else _obstacle(row)
        if reason or row.record is None:
            failures.append(f"{' − '.join(names)} in {group.name} ({reason})")
            continue
        if row.runs < _FEW_RUNS and row.record.variance.shares[0] > 0.5:
            notes[_REPEATS] = None
        metric = metrics[row.metric]
        world = Imitation.of(
            Sample.of(group, names).group, metric, average, row.record.variance.shares
        )
        chosen = {"metric": metric.function or metric.name, "threshold": metric.threshold}
        trials.append((world, settings.analyses([names], average=average, **chosen)))
    if not trials:
        raise InputError(
            f"--like can't imitate {failures[0]}. Describe a design instead, with options such as "
            "--runs, --items and --auc."
        )
    widths = {
        (row.group, IntervalKind.of(row)): row.high - row.low
        for analysis in settings.analyses(subjects, average=average)
        for row in analyse(study, analysis).rows
    }
    notes.update(dict.fromkeys(f"The simulation leaves out {failure}." for failure in failures))
    return trials, widths, list(notes)


def _obstacle(row: Row) -> str | None:
    if row.record is None:
        return row.notes[0].rstrip(".")
    if not row.se:
        return "its standard error is 0"
    # Drawn from three values, studies would have Student's interval cover 81% and not 95%.
    if row.runs < _LEAST_RUNS and row.record.variance.shares[0] > 0.9:
        return f"{row.runs} runs are nearly all of the variance, and too few to draw from"
    return None


def beside_the_real(row: Coverage, widths: RealWidths) -> Coverage:
    """Add the real width, and withhold the coverage unless the simulated width is close to it."""
    kind = IntervalKind(row.score, row.against, row.metric, row.method, row.interval)
    real = widths[tuple(row.scenario.key.values()), kind]
    if abs(row.width - real) <= WIDTH_TOLERANCE * real:
        return replace(row, real_width=real)
    nan = math.nan
    return replace(
        row,
        real_width=real,
        coverage=nan,
        coverage_se=nan,
        too_low=nan,
        too_high=nan,
        excludes_zero=nan,
    )
