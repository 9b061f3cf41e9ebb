"""What is chosen from the design when no option says."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot


def seeds(runs=4, items=40, run="seed"):
    rng = np.random.default_rng(0)
    number, item = np.indices((runs, items)).reshape(2, -1)
    # Each run has a score scale of its own.
    score = item % 2 + rng.normal(size=len(item)) + 3 * number
    return pd.DataFrame({run: number, "item": item, "label": item % 2, "score": score})


def average_of(frame, **options):
    (average,) = set(boot.ci(frame, resamples=64, **options)["average"])
    return average


def test_seeds_on_a_fixed_test_set_are_averaged():
    frame = seeds()
    row = boot.ci(frame).iloc[0]
    each = [roc_auc_score(own["label"], own["score"]) for _, own in frame.groupby("seed")]
    assert (row["average"], row["estimate"]) == ("runs", pytest.approx(np.mean(each)))


@pytest.mark.parametrize("method", ["sampling-level", "two-level", "crossed", "stratified"])
def test_the_studys_methods_pool_when_they_decide(method):
    assert average_of(seeds(), method=[method, "crossed-t"]) == "pooled"
    assert average_of(seeds(), method=["crossed-t", method]) == "runs"


def test_the_studys_kind_of_table_is_pooled():
    frame = seeds()
    assert average_of(frame.assign(attack="none")) == "pooled"
    assert average_of(frame.assign(label=(frame["item"] + frame["seed"]) % 2)) == "pooled"


def test_an_items_rows_may_differ_in_label_without_any_changing():
    frame = pd.concat(
        [seeds().assign(sign="x"), seeds().assign(sign="y", label=0)], ignore_index=True
    )
    assert average_of(frame.drop(index=1), repeats_over="sign") == "runs"


def test_one_run_without_a_value_pools_every_group():
    frame = seeds()
    left_one_out = frame.query("item % 20 == seed")
    both = pd.concat([frame.assign(dataset="a"), left_one_out.assign(dataset="b")])
    assert average_of(both) == "pooled"
    assert average_of(both, metric="mean") == "runs"


def test_a_mean_keeps_weights_that_differ_between_runs():
    frame = seeds().assign(sample_weight=lambda rows: 1 + rows["item"] % 3)
    assert average_of(frame, metric="mean") == "runs"
    frame.loc[0, "sample_weight"] = 0
    assert average_of(frame) == "runs"
    estimate = boot.ci(frame, metric="mean")["estimate"][0]
    assert estimate == pytest.approx(np.average(frame["score"], weights=frame["sample_weight"]))


def test_one_run_is_not_an_average():
    result = boot.ci(seeds(runs=1), average="runs")
    assert set(result["average"]) == {"pooled"}
    assert "over runs" not in boot.table(result)


def doubles_the_variance(frame, **options):
    options = dict(method="crossed-t", resamples=128, **options)
    found, off = (boot.ci(frame, no_cross_validation=each, **options) for each in (False, True))
    ratio = (found["se"].item() / off["se"].item()) ** 2
    assert ratio in (1, pytest.approx(2))
    return ratio > 1


def test_cross_validation_is_on_where_the_tables_show_it():
    frame = seeds()
    in_folds = frame.assign(fold=frame["item"] // 2 % 4)
    assert doubles_the_variance(in_folds.query("seed == 0").drop(columns="seed"))
    assert doubles_the_variance(in_folds, run="seed")
    assert doubles_the_variance(in_folds, run="seed,fold")
    assert doubles_the_variance(frame.query("item // 2 % 4 == seed"))


def test_cross_validation_is_off_where_runs_score_the_same_items():
    assert not doubles_the_variance(seeds())
    assert not doubles_the_variance(seeds(run="fold"))
    assert not doubles_the_variance(seeds().drop(index=[3, 50]))
    assert not doubles_the_variance(seeds(run="reader").query("item // 2 % 4 == reader"))


def test_cross_validation_can_be_asked_for_and_leaves_the_studys_methods_alone():
    plain, asked = (
        boot.ci(seeds(), method="crossed-t,two-level", cross_validation=each)
        for each in (False, True)
    )
    assert (asked["se"] / plain["se"]).tolist() == pytest.approx([2**0.5, 1])
