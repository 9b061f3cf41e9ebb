"""Counts that set an interval's level, each seen in a public result."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot


def test_averaged_runs_do_not_pool_the_items_past_their_thresholds():
    """Each run has 2 negatives past its cut-off, too few to bound it, however many runs."""
    rng = np.random.default_rng(0)
    label = np.arange(400) < 200
    scores = {"label": label, "score": rng.normal(3.0 * label, 1, (20, 400))}
    row = boot.ci(scores, metric="tpr@0.01", average="runs", method="crossed-t").iloc[0]
    assert row.estimate > 0.6
    assert row.low < 0.05


def test_an_item_of_one_task_has_only_that_tasks_share_of_the_mean():
    tasks, items = 10, 40
    perfect = pd.DataFrame({"task": np.repeat(range(tasks), items), "score": 1.0})
    perfect["item"] = range(len(perfect))
    row = boot.ci(perfect, metric="mean", macro="task").iloc[0]
    assert row.low == pytest.approx(0.025 ** (1 / (tasks * items)), abs=1e-3)


def borderline_pair():
    """Regression errors whose paired t statistic is 2.15: clear at 5%, and not at 2.5%."""
    noise = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    gap = noise + 2.15 / np.sqrt(2000)
    return pd.DataFrame({"item": range(2000), "label": 0.0, "a": 1e4, "b": 1e4 + gap})


def is_clearly_first(frame, **options):
    result = boot.rank(frame, score="a,b", resamples=20_000, **options)
    return bool((result.query("score == 'a'").rank_high == 1).any())


def test_ranges_of_ranks_share_their_level_among_groups():
    alone = borderline_pair()
    assert is_clearly_first(alone, metric="mae")
    twice = pd.concat([alone.assign(dataset="x"), alone.assign(dataset="y")])
    assert not is_clearly_first(twice, metric="mae")


def test_ranges_of_ranks_share_their_level_among_metrics():
    assert not is_clearly_first(borderline_pair(), metric="mae,rmse")
