from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot
from boot.bagging import ensemble
from boot.bagging.findings import explain
from boot.bagging.results import Model, paired_gains
from boot.bagging.variance import VarianceFormula


@pytest.fixture(scope="module")
def report():
    return boot.bagging_demo(slope=0.5, sets=20)


def text(findings):
    return " ".join(sentence for sentences in findings.values() for sentence in sentences)


@pytest.mark.slow
def test_the_default_teaches_the_lesson():
    """tests/benchmarks/bench_bagging_findings.py counts the seeds on which it does."""
    report = boot.bagging_demo(resamples=200)
    table = report.stability.set_index(["trees", "learner"])
    single, change = table.loc[1], table.loc[50] - table.loc[1]
    assert single["sd"]["stump"] < 1.2 < 2.4 < single["sd"]["deep"]
    assert change["mean"]["deep"] > 2 > 0.3 > abs(change["mean"]["stump"])
    assert "stable" in report.findings["stability"][0]
    deep, stump, lesson = report.findings["gains"]
    assert "lifts the deep tree" in deep
    assert "steadies it" in deep
    assert "next to nothing for the stump" in stump
    assert "steadies" not in stump
    assert lesson == "So bagging removes variance, not bias."


def test_the_line_keeps_its_released_accuracies(report):
    expected = [83.34, 87.77, 84.49, 84.85, 82.63, 88.72]
    assert list(report.stability["mean"]) == pytest.approx(expected, abs=0.2)


@pytest.mark.slow
def test_bagged_stumps_gain_on_a_diagonal():
    report = boot.bagging_demo(slope=1, sets=40, trees=15)
    assert report.gains.gain[1] > 1.5
    assert "Bagging lifts the stump" in text(report.findings)


@pytest.mark.slow
def test_sizes_are_compared_over_all_sets_and_timed():
    report = boot.bagging_demo(trees=[2, 30], sets=10)
    mean = report.stability.set_index(["learner", "trees"])["mean"]
    gain = mean["deep", 30] - mean["deep", 2]
    assert f"from 2 to 30 deep trees gives {gain:+.2f} points" in text(report.findings)
    assert report.time[["learner", "trees"]].equals(report.accuracy[["learner", "trees"]])


def test_time_adds_up_over_the_trees(monkeypatch):
    monkeypatch.setattr(ensemble, "time", SimpleNamespace(thread_time=count().__next__))
    time = boot.bagging_demo(sets=2, trees=20).time
    assert list(time.seconds) == list(time.trees)


def test_the_tables_agree_with_one_another(report):
    by_model = report.sets.groupby(["learner", "trees"], sort=False)["test"]
    expected = by_model.agg(["mean", "std", "min", "max"]).to_numpy()
    assert report.stability[["mean", "sd", "min", "max"]].to_numpy() == pytest.approx(expected)
    first = report.accuracy.set_index(["learner", "trees"])["test"]
    assert all(first[model] == each.iloc[0] for model, each in by_model)
    mean = by_model.mean()
    assert report.gains.gain[0] == pytest.approx(mean["deep", 50] - mean["deep", 1])
    assert report.gains.gain[4] == pytest.approx(first["deep", 100] - first["deep", 50])
    curve = report.curve.set_index(["learner", "bagged_trees"])["mean"]
    assert curve["forest", 50] == pytest.approx(mean["forest", 50])
    assert report.distinct.measured[0] == pytest.approx(100 * (1 - (119 / 120) ** 120), abs=0.4)


def test_a_result_depends_on_no_other_size_set_or_thread():
    def sets(**options):
        frame = boot.bagging_demo(train_size=800, test_size=50, resamples=50, **options).sets
        return frame.query("trees in (1, 4) and set <= 2").reset_index(drop=True)

    assert sets(trees=4, sets=2, threads=1).equals(sets(trees=[9, 4], sets=3, threads=2))


def test_intervals_match_a_two_way_analysis_of_variance(report):
    correct = [trial.scores["deep"].correct for trial in report.results.trials]
    change = 100.0 * np.array([each[50].astype(int) - each[1] for each in correct])
    by_set, by_point = change.mean(axis=1), change.mean(axis=0)
    residual = np.square(change - by_set[:, None] - by_point + change.mean()).sum() / (19 * 599)
    se = np.sqrt(by_set.var(ddof=1) / 20 + by_point.var(ddof=1) / 600 - residual / change.size)
    half = (report.gains.high[0] - report.gains.low[0]) / 2
    assert 0.93 * stats.norm.ppf(0.975) * se < half < 1.07 * stats.t.ppf(0.975, 19) * se


@pytest.mark.parametrize(
    ("won", "verdict"),
    [(0, "inconclusive"), (3, "inconclusive"), (8, "higher")],
)
def test_a_few_points_in_600_are_no_trend(report, won, verdict):
    first = report.results.trials[0]
    before = np.arange(600) >= 100
    score = replace(
        first.scores["deep"], correct={50: before, 100: before | (np.arange(600) < won)}
    )
    pair = Model("deep", 100), Model("deep", 50)
    settings = report.results.experiment.settings
    (gain,) = paired_gains([replace(first, scores={"deep": score})], [pair], settings)
    assert (gain.gain, gain.verdict) == (pytest.approx(won / 6), verdict)


def test_models_that_agree_on_few_points_are_not_called_equal():
    frame = pd.DataFrame({"x": [0, 1] * 20, "y": [0, 1] * 20})
    one_split = boot.bagging_demo(data=frame, label="y", sets=2, trees=5).gains.iloc[-1]
    reach = 100 * stats.binomtest(0, 10).proportion_ci().high
    assert (one_split.low, one_split.high) == pytest.approx((-reach, reach))


def test_sentences_turn_with_the_numbers(report):
    results = report.results
    assert "Bagging lifts the deep tree" in text(report.findings)
    assert "ρ falls" in text(report.findings)
    assert "removes variance, not bias" in text(report.findings)

    def exchanged(trial):
        score = trial.scores["stump"]
        correct = {**score.correct, 1: score.correct[50], 50: score.correct[1]}
        return replace(trial, scores={**trial.scores, "stump": replace(score, correct=correct)})

    formulas = {
        **results.formulas,
        "deep": results.formulas["forest"],
        "forest": results.formulas["deep"],
    }
    gains = [
        replace(gain, gain=-2.0, low=-3.0, high=-1.0, verdict="lower") for gain in results.gains
    ]
    trials = [exchanged(trial) for trial in results.trials]
    turned = text(explain(replace(results, formulas=formulas, gains=gains, trials=trials)))
    for phrase in ("lowers the deep tree by 2.0", "scores -2.00", "ρ rises", "sd rises"):
        assert phrase in turned
    assert "removes variance, not bias" not in turned
    assert "lifts" not in turned

    unmeasured = dict.fromkeys(formulas, VarianceFormula(np.nan, np.nan, np.full(20, np.nan)))
    assert "cannot be measured" in text(explain(replace(results, formulas=unmeasured)))


def test_a_forest_with_every_feature_is_the_bagged_deep_trees():
    report = boot.bagging_demo(max_features=2, sets=3)
    gain, low, high = report.gains.loc[3, ["gain", "low", "high"]]
    assert (gain, low) == (0, -high)
    assert "it is the bagged deep trees again" in text(report.findings)


def test_trees_that_cannot_disagree_are_reported_as_such():
    frame = pd.DataFrame({"x": [0, 1] * 50, "y": [0, 1] * 50})
    report = boot.bagging_demo(data=frame, label="y", sets=4, trees=5)
    assert set(report.stability["mean"]) == {100}
    assert "no variance for bagging to remove" in text(report.findings)
    assert "nan" not in text(report.findings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_the_smallest_experiment_has_no_undefined_sentence(seed):
    report = boot.bagging_demo(train_size=10, test_size=10, sets=2, trees=2, noise=0, seed=seed)
    assert "nan" not in text(report.findings)


def test_the_settings_table_repeats_the_run():
    report = boot.bagging_demo(sets=3, trees=[4, 7], noise=0, slope=0, vote="soft", seed=5)
    assert boot.bagging_demo(**dict(report.settings.to_numpy())).sets.equals(report.sets)


@pytest.mark.slow
def test_a_tied_vote_on_one_training_set_is_explained_and_leaves_no_spike():
    report = boot.bagging_demo(trees=18, sets=35, resamples=50)
    stumps = report.sets.query("learner == 'stump' and trees == 18")["test"].sort_values()
    sentence = report.findings["gains"][1]
    assert f"one training set with {stumps.iloc[0]:.1f}%, where the vote is tied" in sentence
    assert f"Without it the sd is {stumps.iloc[1:].std():.2f}." in sentence
    last = report.curve.query("learner == 'stump'").iloc[-1]
    assert last["p90"] - last["p10"] < 2 < last["sd"]
