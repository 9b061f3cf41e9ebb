"""This module measures how far rows push an estimate, and whether some of them push together.

A row's influence is the change in the estimate when that row counts a little more. The variance of
an estimate is close to the sum of the squared influences of the units that are drawn.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from boot.analysis.options import Options
from boot.arrays import Codes, Floats, sum_by
from boot.design.contrasts import ContrastBuilder, Selection
from boot.design.sample import Sample
from boot.design.study import Group
from boot.metrics.scorer import Scorer

# The first few scores or pairs are enough to show how a table was made.
_MOST_CONTRASTS = 4


def item_influences(group: Group, options: Options) -> list[Floats]:
    """Return, for each of the first few estimands, the summed influence of each item's rows.

    Each run's mean influence is taken out, since the interval allows for runs already.
    """
    # Subsets number their items anew, so the group's own numbers travel as `member`.
    group = replace(group, member=group.item)
    comparisons = sorted(options.comparisons)[:_MOST_CONTRASTS]
    if options.settings.ranks_scores:
        comparisons += [(*scores, *comparisons[0]) for scores in comparisons[1:]]
    builder = ContrastBuilder(group, options.scores, options.settings.unpaired)
    contrasts = [builder.contrast(scores) for scores in comparisons]
    totals: dict[tuple[Selection, str, str], Floats] = {}
    for selection in dict.fromkeys(side for contrast in contrasts for side in contrast.selections):
        for task in selection.tasks:
            sample = Sample.of(task.group, list(selection.scores))
            if not sample.group.rows:
                continue
            run, item = sample.group.run, np.asarray(sample.group.member)
            scorer = Scorer(sample, options.metrics, by_run=options.settings.average == "runs")
            for column, (metric, score) in enumerate(scorer.columns):
                influence = scorer.influence(column)
                influence = influence - (np.bincount(run, influence) / np.bincount(run))[run]
                key = selection, score, metric.name
                totals[key] = np.add(totals.get(key, 0.0), sum_by(item, influence, group.items))
    influences = []
    for contrast in contrasts:
        for metric in options.metrics:
            first, *second = (
                totals.get((selection, score, metric.name), np.zeros(group.items))
                for selection, score in zip(contrast.selections, contrast.scores, strict=True)
            )
            influences.append(np.nan_to_num(first - second[0] if second else first, posinf=0))
    return influences


def design_effect(influence: Floats, codes: Codes) -> tuple[float, float]:
    """Return how many times the variance grows if units with one code are drawn together.

    Also return its p-value. Among independent units the design effect is close to a scaled χ²,
    whose variance follows from their influences.
    """
    influence = influence / (np.abs(influence).max() or 1)
    squares = influence * influence
    total, sums = float(squares.sum()), np.bincount(codes, influence)
    variance = 2 * float(np.square(np.bincount(codes, squares)).sum() - (squares * squares).sum())
    if variance <= 1e-12 * total**2:
        return 1.0, 1.0
    effect, df = float((sums * sums).sum()) / total, 2 * total**2 / variance
    return effect, float(special.chdtrc(df, df * effect))
