"""`analyse_group` is the whole analysis of one group: draw, evaluate, summarise."""

from boot.analysis.estimands import estimands_of
from boot.analysis.options import Options
from boot.analysis.ranks import ranked
from boot.analysis.resampling import resample
from boot.analysis.rows import alphas_of, result_row
from boot.design.study import Group
from boot.parallel.workers import SERIAL, Workers
from boot.results.summary import Row


def analyse_group(group: Group, options: Options, workers: Workers = SERIAL) -> list[Row]:
    """Return a row for each score or pair, metric and method, before adjustment across groups.

    The result depends on the group and the options alone. The workers only make it come sooner.
    """
    estimands = estimands_of(group, options)
    results = resample(estimands.selections, options, workers)
    alphas = {
        method: alphas_of(estimands.reported, method, results, options)
        for method in options.methods
    }
    rows = [
        result_row(group, estimand, method, results, options, alphas[method][number])
        for number, estimand in enumerate(estimands.reported)
        for method in options.methods
    ]
    if options.settings.ranks_scores:
        return ranked(rows, estimands, results, options)
    return rows
