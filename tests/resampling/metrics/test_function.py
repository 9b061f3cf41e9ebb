"""A Python function as the metric."""

import time
from functools import partial
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import boot
from oracles import messy_table

NUMBERS = ["estimate", "low", "high", "undefined"]


def average(_y_true, y_pred, sample_weight):
    return np.average(y_pred, weights=sample_weight)


def absolute_error(y_true, y_pred, sample_weight):
    return np.average(np.abs(y_true - y_pred), weights=sample_weight)


@pytest.mark.parametrize("averaged", ["pooled", "runs"])
def test_it_gets_the_draws_of_the_built_in_metrics(averaged):
    frame = messy_table(0, runs=3, weights=True).assign(label=lambda own: own["item"] / 3)
    options = {"method": "all", "average": averaged, "resamples": 100}
    own = boot.diff(frame, metric=absolute_error, **options)
    built_in = boot.diff(frame, metric="mae", **options)
    assert set(own["metric"]) == {"absolute_error"}
    np.testing.assert_allclose(own["se"], built_in["se"], rtol=1e-9)
    np.testing.assert_allclose(own[NUMBERS][1:], built_in[NUMBERS][1:], atol=1e-12)


@pytest.mark.parametrize(
    ("classes", "function", "name"),
    [
        (["cat", "dog", "emu"], partial(metrics.f1_score, average="macro"), "macro-f1"),
        ([3, 7, 12], metrics.matthews_corrcoef, "mcc"),
        ([-1, 1], metrics.f1_score, "f1"),
        (["no", "yes"], metrics.f1_score, "f1"),
    ],
)
def test_classes_reach_it_as_scikit_learn_takes_them(classes, function, name):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"label": rng.choice(classes, 60), "score": rng.choice(classes, 60)})
    options = {"method": "two-level", "resamples": 20}
    np.testing.assert_allclose(
        boot.ci(frame, metric=function, **options)[NUMBERS],
        boot.ci(frame, metric=name, **options)[NUMBERS],
    )


def test_it_can_stand_among_names():
    both = [metrics.roc_auc_score, "auc"]
    result = boot.ci(messy_table(0), score="d", metric=both, method="stratified", resamples=20)
    assert result["metric"].tolist() == ["roc_auc_score", "auc"]
    np.testing.assert_allclose(*result[NUMBERS].to_numpy(float))


def test_it_needs_no_label():
    frame = messy_table(0).drop(columns="label")
    result = boot.ci(frame, score="d", metric=average, resamples=20)
    assert result["estimate"][0] == pytest.approx(frame["d"].mean())


def test_what_is_no_number_is_refused():
    with pytest.raises(boot.InputError, match="lambda' returned tuple"):
        boot.ci(messy_table(0), metric=lambda *_, **__: (1, 2))


def test_two_functions_of_one_name_are_refused():
    with pytest.raises(boot.InputError, match="Two metrics are called lambda"):
        boot.ci(messy_table(0), metric=[lambda: 0, lambda: 1])


class TwoPartError(Exception):
    """Pickle can't rebuild it."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


class TestWeights:
    OPTIONS = MappingProxyType(dict(score="d", method="crossed-t,two-level", resamples=128))

    def expected(self, frame):
        return boot.ci(frame, metric=average, **self.OPTIONS)[NUMBERS]

    @pytest.mark.parametrize(
        "function",
        [
            lambda y_true, y_pred: y_pred.mean(),
            lambda y_true, y_pred, sample_weight=None: y_pred.mean(),
            lambda y_true, y_pred, sample_weight: y_pred.mean(),
            lambda y_true, y_pred, **ignored: y_pred.mean(),
            lambda y_true, y_pred, sample_weight: (y_pred * sample_weight).mean(),
        ],
    )
    def test_a_function_that_takes_none_or_misuses_them_gets_the_drawn_rows(self, function):
        frame = messy_table(0)
        result = boot.ci(frame, metric=function, **self.OPTIONS)[NUMBERS]
        pd.testing.assert_frame_equal(result, self.expected(frame), atol=1e-9)

    def test_weights_that_are_not_copies_go_with_the_drawn_rows(self):
        def weighted_total_per_row(y_true, y_pred, sample_weight):
            return (y_pred * sample_weight).mean()

        frame = messy_table(0)
        weight = 1 + frame["item"] % 3
        result = boot.ci(
            frame.assign(sample_weight=weight), metric=weighted_total_per_row, **self.OPTIONS
        )
        expected = self.expected(frame.assign(d=frame["d"] * weight))
        assert result["se"].notna().all()
        pd.testing.assert_frame_equal(result[NUMBERS][1:], expected[1:], atol=1e-9)
        assert result["low"][0] == pytest.approx(expected["low"][0], abs=0.2 * result["se"][0])

    def test_a_function_that_ignores_the_rows_own_weights_is_refused(self):
        with pytest.raises(boot.InputError, match="does not use the rows' weights"):
            boot.ci(
                messy_table(0, weights=True),
                metric=lambda y_true, y_pred, sample_weight: y_pred.mean(),
                **self.OPTIONS,
            )


def test_a_slow_functions_own_exception_reaches_the_caller():
    options, seen = dict(score="d", method="crossed", resamples=2048), []

    def recording(_y_true, y_pred, sample_weight):
        seen.append(sample_weight)
        return np.average(y_pred, weights=sample_weight)

    boot.ci(messy_table(0), metric=recording, threads=1, **options)
    last = seen[-1]

    def failing(_y_true, y_pred, sample_weight):
        time.sleep(0.002)
        if np.array_equal(sample_weight, last):
            raise TwoPartError("my", "own")
        return np.average(y_pred, weights=sample_weight)

    with pytest.raises(TwoPartError, match="my own") as raised:
        boot.ci(messy_table(0), metric=failing, threads=2, **options)
    assert raised.traceback[-1].name == "failing"
