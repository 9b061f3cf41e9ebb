"""Means, losses, decisions and pass@K, through the public functions."""

import itertools
import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import metrics

import boot
from boot.metrics.base import TrueCurve
from boot.metrics.registry import metrics_of
from boot_config.metrics import MetricSettings
from oracles import messy_table, two_classes

STUDY = "sampling-level,two-level,crossed,stratified"
ENDS = ["estimate", "low", "high"]


def estimates(frame, **options):
    return boot.ci(frame, method="two-level", resamples=10, **options)["estimate"].tolist()


@pytest.mark.parametrize("average", ["pooled", "runs"])
@pytest.mark.parametrize("outlier", [1e22, -1e300, np.inf])
def test_a_first_row_of_weight_0_may_hold_anything(outlier, average):
    frame = messy_table(0, ties=False).assign(sample_weight=lambda own: 1.0 * (own.index > 0))
    options = {"metric": "mean", "score": "d", "method": "all", "average": average}
    masked = frame.assign(d=frame["d"].where(frame.index > 0, outlier))
    np.testing.assert_allclose(
        boot.ci(masked, resamples=100, **options)[ENDS],
        boot.ci(frame, resamples=100, **options)[ENDS],
        rtol=1e-12,
    )


@pytest.mark.parametrize("average", ["pooled", "runs"])
@pytest.mark.parametrize("others", [[0.1, 0.2, 0.3, 0.4], [0.0] * 4])
def test_resamples_without_an_outlier_keep_their_digits(others, average):
    options = {"metric": "mean", "method": "sampling-level", "average": average}
    lows = [
        boot.ci(pd.DataFrame({"run": range(5), "score": [first, *others]}), **options)["low"].item()
        for first in (1e20 / 3, 9.0)
    ]
    assert lows[0] == pytest.approx(lows[1], rel=1e-13, abs=1e-14)


def test_equal_values_come_back_exactly_and_distant_ones_keep_their_spread():
    frame = messy_table(0, weights=True)
    same = boot.ci(frame.assign(d=0.1), metric="mean", score="d", method=STUDY)
    assert (same[ENDS] == 0.1).all(axis=None)
    near, far = (
        boot.ci(frame.assign(d=frame["d"] + x), metric="mean", score="d") for x in (0, 1e9)
    )
    np.testing.assert_allclose(far["se"], near["se"], rtol=1e-6)


@given(st.floats(1e-15, 1 - 1e-15))
def test_the_log_loss_has_all_its_digits(chance):
    (loss,) = estimates(two_classes([chance] * 2, []), metric="log-loss")
    assert loss == pytest.approx(-math.log(chance), rel=1e-15, abs=0)


def test_r2_is_undefined_where_one_true_value_is_drawn():
    frame = pd.DataFrame({"label": [0.1, 0.1, 0.7], "score": [0.2, 0.1, 0.5]})
    row = boot.ci(frame, metric="r2", method="two-level").iloc[0]
    assert row["undefined"] / row["resamples"] == pytest.approx(9 / 27, abs=0.04)
    assert row["low"] > 0


def test_a_score_at_the_threshold_is_positive():
    frame = two_classes([0.5, 0.4], [0.5, 0.1, 0.1, 0.1])
    assert estimates(frame, metric="sensitivity,specificity", threshold=0.5) == [0.5, 0.75]


def test_a_model_that_says_one_class_has_no_correlation_and_no_precision():
    frame = two_classes([0, 0], [0, 0, 0])
    result = boot.ci(frame, metric="mcc,kappa,f1,precision", method="crossed-t")
    assert result["estimate"].tolist()[:3] == [0, 0, 0]
    assert "no interval: the rows have no predicted positive" in result["note"][3]


def test_a_rare_class_leaves_no_resample_undefined():
    rng = np.random.default_rng(0)
    label = np.append(rng.integers(3, size=80), [3, 4, 5])
    chances = rng.dirichlet(np.ones(6), len(label))
    names = "auc,ap,macro-f1,balanced-accuracy,mcc,kappa,log-loss"
    result = boot.ci({"label": label, "score": list(chances)}, metric=names, resamples=200)
    assert not result["undefined"].any()
    macro = metrics.roc_auc_score(label, chances, multi_class="ovr")
    assert result["estimate"][0] == pytest.approx(macro)


@pytest.mark.parametrize("names", ["auc,ap,tpr@0.2,eer,brier,log-loss", "f1,mcc"])
def test_a_column_for_each_of_two_classes_is_the_positives_column(names):
    frame = messy_table(0, ties=False).assign(p_1=lambda own: 1 / (1 + np.exp(-own["d"])))
    frame = frame.assign(label=frame["label"] * 1, p_0=1 - frame["p_1"])
    threshold = 0.5 if "f1" in names else None
    np.testing.assert_allclose(
        boot.ci(frame, metric=names, score="p_{class}", resamples=100)[ENDS],
        boot.ci(frame, metric=names, score="p_1", threshold=threshold, resamples=100)[ENDS],
    )


def test_many_classes_need_no_table_of_their_pairs():
    rng, classes = np.random.default_rng(0), 3000
    label = rng.integers(classes, size=9000)
    given = np.where(rng.random(9000) < 0.7, label, rng.permutation(label))
    frame = pd.DataFrame({"run": np.arange(9000) % 3, "label": label, "score": given})
    options = {"metric": "macro-f1", "average": "runs", "no_item": True}
    (value,) = estimates(frame, **options)
    each = [metrics.f1_score(r.label, r.score, average="macro") for _, r in frame.groupby("run")]
    assert value == pytest.approx(np.mean(each))
    tracemalloc.start()
    estimates(frame, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * classes**2


def samples_table(seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        (run, item, sample, int(rng.random() < item / 12), 1.0 + item % 3)
        for run, item in itertools.product(range(3), range(12))
        for sample in range(rng.integers(3, 8))
    ]
    return pd.DataFrame(rows, columns=["run", "item", "sample", "score", "sample_weight"])


@pytest.mark.parametrize("average", ["pooled", "runs"])
@pytest.mark.parametrize("k", [1, 3])
def test_pass_at_k_is_the_mean_over_items_of_every_choice_of_k_samples(k, average):
    frame = samples_table()
    items = frame.groupby(["run", "item", "sample_weight"], as_index=False)["score"].agg(
        lambda own: np.mean([any(chosen) for chosen in itertools.combinations(own, k)])
    )
    options = {"method": "sampling-level,two-level,crossed", "average": average, "resamples": 100}
    np.testing.assert_allclose(
        boot.ci(frame, metric=f"pass@2,pass@{k}", repeats_over="sample", **options)[ENDS][3:],
        boot.ci(items, metric="mean", **options)[ENDS],
    )


THREE_CLASSES = pd.DataFrame({"label": list("abc"), "p_a": 0.5, "p_b": 0.3, "p_c": 0.2})
SCORES = two_classes([0.9, 1.5], [0.2, 0.4])
PER_CLASS = {"score": "p_{class}"}
SAMPLES = {"repeats_over": "sample"}


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (SCORES, {"metric": "f1"}, "threshold"),
        (SCORES, {"metric": "auc,accuracy"}, "accuracy' needs decisions"),
        (SCORES, {"metric": "brier"}, "holds 1.5 in the data, but .* needs probabilities"),
        (SCORES, {"metric": "auc,rmse"}, "in two calls"),
        (SCORES, {"threshold": 0.5}, "no effect on auc"),
        (SCORES, {"metric": "sensitivty"}, "Did you mean 'sensitivity'"),
        (SCORES, {"metric": "fpr@95"}, "true-positive rate between 0 and 1"),
        (SCORES.assign(score=np.inf), {"metric": "mae"}, "holds inf"),
        (THREE_CLASSES, {"metric": "f1", **PER_CLASS}, "f1' needs two classes"),
        (THREE_CLASSES, {"metric": "eer", **PER_CLASS}, "eer' needs two classes"),
        (THREE_CLASSES, {"method": "delong", **PER_CLASS}, "delong' needs two classes"),
        (THREE_CLASSES, {"metric": "mcc", "threshold": 0.5, **PER_CLASS}, "needs two classes"),
        (THREE_CLASSES, {"metric": "auc,mean", **PER_CLASS}, "a value for each class"),
        (THREE_CLASSES.assign(p_a=0.9), {"metric": "log-loss", **PER_CLASS}, "add up to 1.4"),
        (samples_table(), {"metric": "pass@1.5"}, "whole number"),
        (samples_table(), {"metric": "pass@4", **SAMPLES}, "number 3 in run .* needs 4 or more"),
        (samples_table(), {"metric": "pass@2", "method": "all"}, "draws single rows"),
        (samples_table().assign(score=0.5), {"metric": "pass@2", **SAMPLES}, "1 for a right"),
        (
            samples_table().assign(sample_weight=lambda own: own["sample"]),
            {"metric": "pass@2", **SAMPLES},
            "weighs whole items",
        ),
    ],
)
def test_what_a_metric_cannot_read_is_refused(frame, options, message):
    with pytest.raises(boot.InputError, match=message):
        boot.ci(frame, **options)


@pytest.mark.parametrize("ratings", [False, True])
def test_true_values_are_those_of_a_large_sample(ratings):
    quantiles = norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    negatives, positives = quantiles, quantiles[2::4] + 1.2
    if ratings:
        negatives, positives = negatives.round(), positives.round()
    frame = two_classes(positives, negatives)
    curve = metrics.roc_curve(frame["label"], frame["score"], drop_intermediate=False)
    population = TrueCurve(*curve[:2], 0.2, ratings, frame["score"].mean(), curve[2])
    names = "fpr@0.9,eer,accuracy,balanced-accuracy,specificity,precision,npv,f1,macro-f1,mcc,kappa"
    specs = metrics_of(MetricSettings(metric=names, threshold=0.7))
    truths = [spec.true_value(spec, population) for spec in specs]
    assert truths == pytest.approx(estimates(frame, metric=names, threshold=0.7), abs=3e-4)
