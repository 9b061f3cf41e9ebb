"""This module lists what is to be estimated in a group, and refuses what the methods can't do."""

from collections.abc import Sequence
from typing import NamedTuple

from boot.analysis.options import Options
from boot.design.contrasts import Contrast, ContrastBuilder, Selection
from boot.design.study import Group
from boot.methods import base as designs
from boot.methods.base import Method
from boot.metrics.base import Metric
from boot.resample.draws import count_multisets
from boot_config.analysis import every_pair
from boot_config.defaults import MAX_HELD_VALUES
from boot_config.errors import InputError


class Estimand(NamedTuple):
    """A metric of one score, or its difference between two. Under --macro, a mean over tasks."""

    metric: Metric
    contrast: Contrast
    # The rows that it lost to missing scores, and those of them that only the first score lacks.
    dropped_rows: int = 0
    lacking_rows: int = 0


class Estimands(NamedTuple):
    # Those that get rows in the summary.
    reported: Sequence[Estimand]
    # For a ranking: every pair of scores, of which only some will need an interval.
    pairs: Sequence[Contrast]
    # The rows behind them all.
    selections: Sequence[Selection]


def estimands_of(group: Group, options: Options) -> Estimands:
    """Raise `InputError` for a group that these options can't analyse."""
    builder = ContrastBuilder(group, options.scores, options.settings.unpaired)
    contrasts = [builder.contrast(scores) for scores in options.comparisons]
    reported = []
    for contrast in contrasts:
        missing = builder.dropped_rows(contrast), builder.lacking_rows(contrast)
        reported += [Estimand(metric, contrast, *missing) for metric in options.metrics]
    pairs = []
    if options.settings.ranks_scores:
        pairs = [builder.contrast(scores) for scores in every_pair(options.scores)]
    contrasts += pairs
    selections = list(dict.fromkeys(side for c in contrasts for side in c.selections))
    _refuse_unfit_methods(group, contrasts, selections, options)
    refuse_too_many_values(sum(_held_values(s, options) for s in selections), options)
    return Estimands(reported, pairs, selections)


def resample_count(method: Method, runs: int, options: Options) -> int:
    if method.scheme is None:
        return 0
    return count_multisets(runs) if method.multiplicities else options.settings.resamples


def refuse_too_many_values(count: int, options: Options) -> None:
    if count > MAX_HELD_VALUES:
        resamples = options.settings.resamples
        raise InputError(
            f"--resamples {resamples:,} of these scores, metrics and methods are {count:,} values "
            f"to hold at once, and the limit is {MAX_HELD_VALUES:,}. Lower --resamples to "
            f"{resamples * MAX_HELD_VALUES // count:,}, or ask for fewer of the others at a time."
        )


def _held_values(selection: Selection, options: Options) -> int:
    runs = max(selection.tasks[0].group.runs, 1)
    per_column = sum(m.marginals * resample_count(m, runs, options) for m in options.methods)
    return len(options.metrics) * len(selection.scores) * per_column


def _refuse_unfit_methods(
    group: Group, contrasts: Sequence[Contrast], selections: Sequence[Selection], options: Options
) -> None:
    tasks = [task for selection in selections for task in selection.tasks]
    found = {f"unpaired {unit}" for contrast in contrasts for unit in contrast.unpaired}
    found |= {f"fixed {unit}" for unit in options.settings.fixed}
    if group.task is not None:
        found.add(designs.MACRO)
    if group.member is not None:
        found.add(designs.CLUSTERS)
    if any(task.populations and task.populations["run"].positions is not None for task in tasks):
        found.add(designs.SOME_SHARED_RUNS)
    runs = max(task.group.runs for task in tasks)
    for method in options.methods:
        for design in sorted(found & method.unfit_for.keys()):
            raise InputError(
                f"--method {method.name}{method.unfit_for[design]} has no form for {design}, as in "
                f"{group.name}. Use --method crossed-t."
            )
        if method.run_limit and runs > method.run_limit[0]:
            raise InputError(method.run_limit[1].format(group=group.name, runs=runs))
