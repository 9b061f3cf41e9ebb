"""Known answers, and what the scorer does with any metric."""

import weakref

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

import boot
from boot.design.sample import Draws, Sample
from boot.kernels.vectors import LANES
from boot.metrics.adapters.ranking import rank_rows, ranking_of
from boot.metrics.registry import metric_named
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot.resample.jackknife import without_each_run
from boot.tables.read import read_study
from boot_config.tables import TableSettings
from oracles import METRICS, messy_table, metric_value, two_classes

TWELVE_ROWS = pd.DataFrame(
    {
        "run": np.repeat(["r1", "r2", "r3"], 4),
        "item": ["q1", "q2", "q3", "q4"] * 3,
        "label": [1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 1],
        "score": [0.9, 0.6, 0.5, 0.2, 0.4, 0.8, 0.7, 0.3, 0.7, 0.2, 0.6, 0.5],
    }
)


def sample_of(frame):
    study = read_study(frame, TableSettings())
    (group,) = study.groups
    return Sample.of(group, study.roles.scores)


def in_every_lane(counts):
    return np.repeat(np.array(counts, np.uint8)[None, :, None], LANES, axis=2)


def auc_of(frame, draws):
    return Scorer(sample_of(frame), [metric_named("auc")], by_run=False).evaluate(draws)[0, 0]


def test_a_large_sample_keeps_one_ranking_of_a_score(monkeypatch):
    monkeypatch.setattr("boot.design.sample._MANY_ROWS", 1)
    sample = sample_of(TWELVE_ROWS)
    pooled = weakref.ref(ranking_of(sample, "score", by_run=False).order)
    assert pooled() is not None
    by_run = ranking_of(sample, "score", by_run=True)
    assert by_run.order.tolist() == [0, 1, 2, 3, 5, 6, 4, 7, 8, 10, 11, 9]
    assert pooled() is None
    assert ranking_of(sample, "score", by_run=True) is by_run


def test_the_twelve_row_example():
    assert auc_of(TWELVE_ROWS, Draws()) == 34 / 36
    assert auc_of(TWELVE_ROWS, Draws(runs=in_every_lane([2, 0, 1]))) == 33 / 36
    # r1 draws (q1 q2 q2 q4) and (q3 q3 q1 q4); r3 draws (q3 q4 q4 q2).
    cells = in_every_lane([2, 2, 2, 2, 0, 0, 0, 0, 0, 1, 1, 2])
    assert auc_of(TWELVE_ROWS, Draws(units=cells, unit="cell")) == 31 / 36


def test_a_run_drawn_twice_counts_twice():
    frame = two_classes([0.9, 0.3], [0.1, 0.6], run=list("ABAB"), item=[1, 1, 2, 2])
    assert auc_of(frame, Draws(runs=in_every_lane([2, 1]))) == 8 / 9


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (two_classes([0.7, 0.4], [0.4, 0.1]), 0.875),
        (two_classes([0.7, 0.4], [0.4, 0.1])[::-1], 0.875),
        (two_classes([3e-12, 4e-12], [1e-12, 2e-12]), 1.0),
        (two_classes([0.2, 0.6], [0.5, 0.9]), 0.25),
        (two_classes([np.inf, 0.3], [np.inf, -np.inf]), 0.625),
        (two_classes([0.0], [-0.0]), 0.5),
        (two_classes([0.9, 0.3], [0.5, 0.1], sample_weight=[1, 3, 2, 1]), 0.5),
        (two_classes([0.9, 0.3], [0.5, 0.1], sample_weight=np.ldexp([1.0, 3, 2, 1], 900)), 0.5),
        (two_classes([0.9, 0.3], [0.5, 0.1], sample_weight=np.ldexp([1.0, 3, 2, 1], -900)), 0.5),
        (
            two_classes([0.9, 0.1], [0.5], sample_weight=[2**24, 1, 1]).astype("float32"),
            16777216 / 16777217,
        ),
        (two_classes(range(50_000, 100_000), range(50_000)), 1.0),
    ],
)
def test_known_answers(frame, expected):
    assert boot.ci(frame, method="stratified", resamples=10)["estimate"].item() == expected


def test_a_rate_that_floating_point_puts_just_short_of_a_step():
    frame = two_classes([70.5, 0.5], range(100))  # 29 negatives lie above the first positive
    assert boot.ci(frame, metric="tpr@0.29", method="stratified")["estimate"].item() == 0.5


@pytest.mark.parametrize("metric", METRICS)
def test_the_mean_of_runs_matches_scikit_learn(metric):
    sample = sample_of(messy_table(2, items=6, weights=True))
    group, sampler = sample.group, Sampler(sample, 0)
    draws = Draws(sampler.draw("run", range(1)), sampler.draw("item", range(1)))
    values = Scorer(sample, [metric_named(metric)], by_run=True).evaluate(draws)
    for lane in range(8):
        weight = group.weight * draws.units[0, group.item, lane]
        each = [
            metric_value(metric, group.label, group.scores["d"], weight * (group.run == run))
            for run in np.repeat(range(group.runs), draws.runs[0, :, lane])
        ]
        assert values[0, lane] == pytest.approx(pd.Series(each).mean(), abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("runs", [4, 70])
def test_each_run_alone_and_left_out(runs):
    sample = sample_of(messy_table(3, runs=runs, items=5))
    group, auc = sample.group, Scorer(sample, [metric_named("auc")], by_run=False)
    alone, without = auc.run_values().values, without_each_run(auc)
    for run in (0, 2, runs - 1):
        for values, rows in ((alone, group.run == run), (without, group.run != run)):
            expected = metric_value("auc", group.label, group.scores["d"], rows * 1.0)
            assert values[0, run] == pytest.approx(expected)


@given(st.integers(0, 10**6), st.sampled_from([5, 700, 3000]))
def test_ranking_is_a_stable_descending_sort(seed, rows):
    rng = np.random.default_rng(seed)
    awkward = [0.0, -0.0, np.inf, -np.inf, 5e-324, -5e-324, 1e308]
    neighbours = 1 + np.arange(50) * np.finfo(float).eps
    score = rng.choice([*awkward, *neighbours, *-neighbours, *rng.normal(size=200)], rows)
    order, _ = rank_rows(score, rng.random(rows) < 0.5)
    assert (order == np.argsort(-score, kind="stable")).all()


@given(st.integers(0, 10**6), st.sampled_from(METRICS))
def test_a_whole_weight_is_that_many_rows(seed, metric):
    frame = messy_table(seed, runs=3, items=6)
    frame["sample_weight"] = np.random.default_rng(seed).integers(1, 4, len(frame))
    repeated = frame.loc[frame.index.repeat(frame["sample_weight"])]
    options = dict(metric=metric, method="two-level,crossed,sampling-level", resamples=64)
    columns = ["estimate", "low", "high"]
    pd.testing.assert_frame_equal(
        boot.diff(frame, **options)[columns],
        boot.diff(repeated, keep_repeats=True, no_weight=True, **options)[columns],
        atol=1e-12,
    )


@pytest.mark.parametrize("metric", ["auc", "tpr@0.1"])
def test_too_many_rows_for_integer_sums_give_the_same_result(metric, monkeypatch):
    expected = boot.diff(messy_table(0), metric=metric)
    monkeypatch.setattr("boot.metrics.arrangement.MOST_UNWEIGHTED_ROWS", 10)
    pd.testing.assert_frame_equal(
        boot.diff(messy_table(0), metric=metric), expected, check_exact=True
    )


def test_leaving_out_each_run_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr("boot.resample.jackknife.MAX_RUNS_LEFT_OUT", 4)
    result = boot.inspect(messy_table(0, runs=5))
    assert result["influence"].isna().all()
    assert result["run_estimate"].notna().all()


@given(st.integers(0, 10**6), st.sampled_from([0.05, 0.3, 0.95]))
def test_a_cutoff_is_the_last_score_that_keeps_to_its_rate(seed, rate):
    frame = messy_table(seed, runs=2, weights=True).query("sample_weight > 0")
    fpr, tpr, scores = roc_curve(
        frame["label"], frame["d"], sample_weight=frame["sample_weight"], drop_intermediate=False
    )
    expected = [scores[fpr <= rate][-1], scores[tpr >= rate][0], np.inf]
    whole = messy_table(seed, runs=2, weights=True)
    result = boot.ci(whole, score="d", metric=f"tpr@{rate},fpr@{rate},auc", method="crossed")
    assert result["cutoff"].fillna(np.inf).tolist() == expected


def test_a_flipped_scores_cutoff_is_in_its_own_unit():
    frame = two_classes([1.0, 2, 5], [4, 6, 7])
    assert boot.ci(frame, metric="fpr@1", flip="score")["cutoff"][0] == 5


def test_fpr_reaches_a_rate_that_floating_point_puts_just_past_a_step():
    frame = two_classes(range(100), [92.5, 200])  # 7 positives lie above the second negative
    assert boot.ci(frame, metric="fpr@0.07", method="stratified")["estimate"].item() == 0.5
