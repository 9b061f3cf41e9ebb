"""Clusters, further inputs, counts, ordered classes, several labels and unused columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot
from boot.metrics import registry
from boot.metrics.base import Metric
from score_tables import assert_refused, frame, offered, only_group, questions, read, save


@pytest.fixture
def declare(monkeypatch):
    """Put a metric with this declaration in place of the one that the options name."""

    def declare(**attributes):
        usual = {"name": "stand-in", "reads": "numbers", "target": "none", "inputs": ()}
        metric = Metric(title="", compute=None, **usual | attributes)
        monkeypatch.setattr(registry, "metrics_of", lambda settings: [metric])
        return metric

    return declare


PATIENTS = frame().assign(patient=["p10", "p9", "p9", "p10"] * 2)


def test_clusters_are_numbered_whatever_the_order_of_the_rows():
    for table in (PATIENTS, PATIENTS[::-1]):
        study = read(table, cluster_by="patient")
        assert study.roles.cluster_by == ("patient",)
        assert study.groups[0].cluster.tolist() == [1, 0, 0, 1] * 2
    assert (
        only_group(PATIENTS.assign(eye=PATIENTS.label), cluster_by="patient,eye").cluster.tolist()
        == [2, 1, 0, 3] * 2
    )
    assert [g.cluster.max() for g in read(PATIENTS, cluster_by="patient", by="patient").groups] == [
        0,
        0,
    ]


def test_an_item_lies_in_one_cluster():
    table = frame(site=["x", "y"])
    assert_refused(table, "item='a' lies in two clusters", "--item 'site,item'", cluster_by="site")
    assert only_group(table, cluster_by="site", item="site,item").cluster.max() == 1


WORDS = pd.DataFrame(
    {"id": [2, 1, 3], "a": [1, 0, 2], "b": [3, 1, 1], "na": [5, 6, 7], "nb": [8, 9, 4]}
)


def test_a_denominator_for_all_scores_or_for_each(declare):
    declare(inputs=("denominator",))
    study = read(WORDS, score="a,b", denominator="na", item="id")
    assert study.roles.inputs == {"denominator": ("na",)}
    assert study.groups[0].inputs["denominator", "b"].tolist() == [6, 5, 7]
    inputs = only_group(WORDS, score="a,b", pair="b:a", denominator="na,nb").inputs
    assert {key[1]: values.tolist() for key, values in inputs.items()} == {
        "a": [5, 6, 7],
        "b": [8, 9, 4],
    }
    assert_refused(WORDS.assign(c=1), "one for each", score="a,b,c", denominator="na,nb")
    assert_refused(WORDS.assign(na=[1, None, 2]), "row 1", "'na'", score="a", denominator="na")
    assert questions(WORDS, score="a,b")["denominator"].candidates == ["na", "nb"]


def test_each_model_may_have_its_own_denominator(declare, tmp_path):
    declare(inputs=("denominator",))
    paths = [
        save(
            tmp_path / f"{m}.csv",
            pd.DataFrame({"id": WORDS.id, "errors": WORDS[m], "words": WORDS[f"n{m}"]}),
        )
        for m in "ab"
    ]
    inputs = only_group(paths, command="diff", denominator="words").inputs
    assert (list(inputs["denominator", "a"]), list(inputs["denominator", "b"])) == (
        [6, 5, 7],
        [9, 8, 4],
    )
    apart = only_group(paths, command="diff", denominator="words", unpaired="items")
    assert apart.inputs["denominator", ""].tolist() == [6, 9, 5, 8, 7, 4]


def test_an_input_that_no_metric_reads_is_refused():
    assert_refused(WORDS, "--denominator is given", metric="mean", score="a", denominator="na")


SURVIVAL = pd.DataFrame({"y": [0.5, 2.5, 1], "event": ["yes", "no", "yes"], "score": [3, 1, 2.5]})


def test_an_event_has_two_classes(declare):
    declare(target="real", reads="scores", inputs=("event",))
    assert only_group(SURVIVAL).inputs["event", "score"].tolist() == [1, 0, 1]
    status = SURVIVAL.assign(event=["dead", "alive", "alive"])
    assert {"positive": "dead"} in offered(status)
    assert only_group(status, positive="dead").inputs["event", "score"].tolist() == [1, 0, 0]
    assert_refused(SURVIVAL.assign(event=[0, 1, 2]), "3 values")


def test_a_new_metric_is_offered_where_the_columns_suit_it(monkeypatch):
    survival = Metric(
        name="new", title="", compute=None, reads="scores", target="real", inputs=("event",)
    )
    known = [*registry.known_metrics(), survival]
    monkeypatch.setattr(registry, "known_metrics", lambda: known)
    assert {"metric": "new"} in offered(SURVIVAL)
    assert {"metric": "new"} not in offered(SURVIVAL.drop(columns="event"))


def test_a_score_may_be_a_row_of_counts(declare):
    declare(reads="counts")
    counts = np.arange(24).reshape(2, 4, 3)
    for data in ({"a": counts[0]}, pd.DataFrame({"a": counts[0].tolist()})):
        group = only_group(data)
        assert (group.scores["a"].tolist(), group.label) == (counts[0].tolist(), None)
    group = only_group({"a": counts, "b": counts[1]}, pair="a:b")
    assert (group.runs, group.items) == (2, 4)
    assert group.scores["a"].tolist() == counts.reshape(8, 3).tolist()
    assert group.scores["b"].tolist() == counts[1].tolist() * 2


def test_ordered_classes_are_in_the_order_of_their_numbers(declare):
    declare(target="ordered", reads="decisions")
    group = only_group(pd.DataFrame({"label": [10, 2, -3], "score": [9, 2, -3]}))
    assert (group.classes, group.target.tolist()) == (("-3", "2", "9", "10"), [3, 1, 0])
    assert group.scores["score"].tolist() == [2, 1, 0]
    words = pd.DataFrame({"label": ["low", "mid", "high"], "score": "low"})
    assert_refused(words, "classes in order", "Number the classes")


LABELS = np.array([[1, 0, 1], [0, 0, 1], [1, 1, 0], [0, 1, 0]])
SCORES = np.random.default_rng(0).random((4, 3))


def test_several_labels_in_arrays():
    data = {"label": LABELS, "score": SCORES}
    assert {"multilabel": True} in offered(data)
    group = only_group(data, multilabel=True)
    assert (group.label, group.classes, group.items) == (None, ("0", "1", "2"), 4)
    assert (group.target.tolist(), group.scores["score"].tolist()) == (
        LABELS.tolist(),
        SCORES.tolist(),
    )
    assert only_group(data | {"score": np.stack([SCORES] * 2)}, multilabel=True).runs == 2
    assert_refused(data | {"score": SCORES[:, :2]}, "3 labels", multilabel=True)
    assert_refused(data | {"label": LABELS * 2}, "neither 0 nor 1", multilabel=True)


def test_several_labels_in_columns_are_matched_by_name():
    table = pd.DataFrame(
        np.hstack([LABELS, SCORES[:, ::-1]]), columns=["y_a", "y_b", "y_c", "p_c", "p_b", "p_a"]
    )
    options = {"label": "y_{class}", "score": "p_{class}"}
    assert offered(table, **options) == [{"multilabel": True}]
    group = only_group(table, multilabel=True, **options)
    assert (group.classes, group.target.tolist()) == (("a", "b", "c"), LABELS.tolist())
    assert group.scores["p_{class}"].tolist() == SCORES.tolist()
    assert_refused(
        table.drop(columns="p_b"), "no columns for the class 'b'", multilabel=True, **options
    )


def test_narrow_floats_keep_their_type(tmp_path):
    table = frame().astype({"d": np.float32})
    assert only_group(table.astype({"e": np.float16})).stored_types == {
        "d": np.float32,
        "e": np.float16,
    }
    assert only_group(save(tmp_path / "s.csv", table)).stored_types == {}
    scores = table.drop(columns="e").rename(columns={"d": "score"})
    paths = [save(tmp_path / name, scores) for name in ("new.parquet", "old.csv")]
    assert only_group(paths).stored_types == {"new": np.float32}


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_unused_columns_are_coded_for_each_group(tmp_path, suffix):
    table = frame(run=[1], platform=["x", "y"]).assign(
        age=[10, -5, 9, 9, None, 1, -20, 1],
        town=["b", "a", "aa", "a", "", "a", "b", "c"],
        day=[f"{day}/01/2024" for day in (13, 1, 2, 1, 2, 1, 30, 1)],
        height=np.arange(8) / 7,
        tokens=[[1, 2]] * 8,
    )
    path = save(tmp_path / f"s.{suffix}", table[::-1])
    first, second = read(path).groups
    assert {c.name: (c.codes.tolist(), c.is_numeric) for c in first.unused_columns()} == {
        "age": ([2, 1, -1, 0], True),
        "town": ([0, 1, -1, 0], False),
        "day": ([1, 0, 0, 2], True),
    }
    path.unlink()
    assert next(second.unused_columns()).codes.tolist() == [0, 2, 1, 1]
    assert pickle.loads(pickle.dumps(first)).unused_columns is None


def test_no_cell_of_an_unused_column_fails(tmp_path):
    table = frame(run=[1], item=range(300)).assign(count=range(300), share=1.0, day="2024-01-01")
    table = table.astype({"count": object})
    table.loc[299, ["count", "share", "day"]] = "many", 0.5, "unknown"
    columns = only_group(save(tmp_path / "s.csv", table)).unused_columns()
    assert [(c.name, c.is_numeric) for c in columns] == [("count", False), ("day", False)]


def test_labels_and_scores_may_both_be_named_after_their_classes(tmp_path):
    rng = np.random.default_rng(0)
    truth = pd.DataFrame(rng.integers(2, size=(50, 3)), columns=["cat", "dog", "fox"])
    scores = truth + rng.normal(size=truth.shape)
    truth.to_csv(tmp_path / "gold.csv", index=False)
    options = dict(label="{class}", score="{class}", multilabel=True, resamples=20)
    result = boot.ci(scores, labels=tmp_path / "gold.csv", item="row", **options)
    assert result.estimate[0] == pytest.approx(roc_auc_score(truth, scores))
    with pytest.raises(boot.InputError, match="both name"):
        boot.ci(truth, **options)


def test_files_that_differ_only_in_a_number_are_asked_about(tmp_path):
    for number in range(4):
        np.save(tmp_path / f"agent_{number}.npy", np.arange(20.0) + number)
    with pytest.raises(boot.InputError, match="only in a number"):
        boot.ci(tmp_path, metric="mean")
    assert list(boot.ci(tmp_path, metric="mean", run="file", no_item=True).runs) == [4]
    assert len(boot.ci(tmp_path, metric="mean", model_column="file")) == 4


def test_several_labels_are_offered_where_the_columns_suit_them():
    rng = np.random.default_rng(0)
    truth = pd.DataFrame(rng.integers(2, size=(50, 2)), columns=["cat", "dog"])
    scores = truth + rng.normal(size=truth.shape)
    table = pd.concat([truth.add_prefix("y_"), scores.add_prefix("p_")], axis=1)
    with pytest.raises(boot.InputError) as asked:
        boot.ci(table)
    answers = [answer for question in asked.value.questions for answer in question.answers]
    (options,) = (answer.options for answer in answers if "multilabel" in answer.options)
    assert boot.ci(table, **options).estimate[0] == pytest.approx(roc_auc_score(truth, scores))
