"""Summaries of made-up rows, to test how results are shown without computing any."""

import math

import numpy as np

from boot.design.study import Roles
from boot.results.summary import Row, Summary
from boot.results.verdicts import verdict_of
from boot_config.analysis import CiSettings, DiffSettings

STUDY_GROUPS = [(platform, n) for platform in ("polis", "snapshot") for n in ("10", "25", "all")]


def made_summary(
    groups=STUDY_GROUPS,
    columns=("platform", "n_ref"),
    scores=(("d", "e"),),
    ends=None,
    notes=lambda place, method: [],
    **options,
):
    """`scores` holds pairs for `diff`, or names for `ci`. `ends(place, method)` is (low, high)."""
    is_diff = not isinstance(scores[0], str)
    options.setdefault("method", "crossed-t,two-level")
    settings = (DiffSettings if is_diff else CiSettings)(**options)
    random = np.random.default_rng(0)
    rows = []
    for place, (group, score) in enumerate((g, s) for g in groups for s in scores):
        centre = random.normal(0.02, 0.04) if is_diff else random.uniform(0.7, 0.9)
        for rank, method in enumerate(settings.method):
            half = 0.04 / (1 + rank / 2)
            low, high = ends(place, method) if ends else (centre - half, centre + half)
            estimate = (low + high) / 2
            row = Row(
                group=tuple(group),
                score=score[0] if is_diff else score,
                metric=settings.metric,
                method=method,
                interval="t" if method == "crossed-t" else settings.interval or "percentile",
                estimate=estimate,
                low=low,
                high=high,
                se=(high - low) / 4,
                level=settings.level,
                runs=10 + place % 3,
                items=60,
                rows=1800,
                positives=540,
                resamples=settings.resamples,
                undefined=0,
                seed=settings.seed,
                mc_error=0.001,
                notes=notes(place, method),
            )
            if len(groups) < 100 and math.isfinite(estimate):
                row.replicates = random.normal(estimate, row.se, settings.resamples)
            if is_diff:
                row.against = score[1]
                row.score_estimate, row.against_estimate = 0.8 + estimate, 0.8
                row.p = row.p_holm = math.erfc(abs(estimate) / (row.se or 1) / math.sqrt(2))
                row.verdict = verdict_of(low, high, settings.margin)
            rows.append(row)
    names = dict.fromkeys(name for score in scores for name in (score if is_diff else [score]))
    roles = Roles(tuple(names), "run", "item", "label", "1", groups=tuple(columns))
    return Summary(settings, roles, rows)
