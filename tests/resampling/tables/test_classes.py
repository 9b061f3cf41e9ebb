"""Labels as classes or true values, predicted classes, and a score for each class."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from score_tables import assert_refused, contents, frame, offered, only_group, read, save

ANIMALS = ["cat", "dog", "owl"]


def probabilities(classes=ANIMALS, rows=30):
    """The columns are in another order than the classes."""
    values = np.random.default_rng(0).dirichlet(np.ones(len(classes)), rows)
    columns = {f"p_{name}": values[:, place] for place, name in enumerate(classes)}
    labels = [classes[row % len(classes)] for row in range(rows)]
    table = pd.DataFrame({"item": range(rows), "label": labels, **dict(reversed(columns.items()))})
    return table, values


def predictions(labels, predicted):
    return pd.DataFrame({"label": labels, "score": predicted})


def test_a_score_for_each_class_is_matched_by_name():
    table, values = probabilities()
    group = only_group(table.sample(frac=1, random_state=0), score="p_{class}")
    assert (group.classes, group.label, group.target.dtype) == (tuple(ANIMALS), None, np.int32)
    assert (group.scores["p_{class}"] == values).all()
    found = roc_auc_score(group.target, group.scores["p_{class}"], multi_class="ovr")
    assert found == roc_auc_score(table.label, values, multi_class="ovr")


def test_the_positive_class_comes_last():
    table, values = probabilities(["cat", "dog"])
    group = only_group(table, score="p_{class}", positive="cat")
    assert group.classes == ("dog", "cat")
    assert (group.label == (table.label == "cat")).all()
    assert (group.target == group.label).all()
    assert (group.scores["p_{class}"] == values[:, ::-1]).all()
    assert only_group(table, score="p_{class}").label is None


def test_columns_that_fit_the_pattern_and_are_no_class():
    table, values = probabilities()
    with_best = table.assign(p_max=values.max(axis=1))
    assert only_group(with_best, score="p_{class}").classes == tuple(ANIMALS)
    assert only_group(table[table.label != "owl"], score="p_{class}").classes == tuple(ANIMALS)
    assert_refused(with_best.assign(p_cat=5), "'p_max'", "add up to 1", score="p_{class}")
    assert_refused(table.drop(columns="p_owl"), "no columns for the class 'owl'", score="p_{class}")
    numbered = probabilities([0, 1, 2])[0].assign(p_red=1)
    assert only_group(numbered, score="p_{class}").classes == ("0", "1", "2")
    assert only_group(probabilities([*"01a"])[0], score="p_{class}").classes == ("0", "1", "a")


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
@pytest.mark.parametrize("classes", [[0, 1, 2], [1, 2, 10]])
def test_lists_are_in_the_order_of_numbered_classes(tmp_path, suffix, classes):
    table, values = probabilities(classes)
    path = save(tmp_path / f"s.{suffix}", table[["item", "label"]].assign(score=values.tolist()))
    group = only_group(path)
    assert group.classes == tuple(map(str, classes))
    assert (group.scores["score"] == values).all()


def test_lists_whose_order_or_length_is_unclear():
    def table(labels, lists):
        return pa.table({"label": labels, "score": lists})

    assert_refused(table(["a", "b"], [[0.1, 0.9]] * 2), "which score is whose", "p_{class}")
    assert_refused(table([1, 2], [[0.1, 0.8, 0.1]] * 2), "which score is whose")
    assert_refused(table([0, 1], [[0.1, 0.9], [1.0]]), "row 2", "1 entries")
    assert_refused(table([0, 1], [[0.1, 0.9], [None, 0.5]]), "row 2", "--drop-missing")
    assert_refused(table([0, 1], [[0.1, 0.9]] * 2), "lists", metric="mean")
    gap = only_group(table([0, 1], [None, [0.1, 0.9]]), drop_missing=True).scores["score"]
    assert np.isnan(gap).tolist() == [[True, True], [False, False]]
    assert only_group(table([0, 1], [[0.1], [0.9]])).scores["score"].tolist() == [0.1, 0.9]


def test_predicted_classes_are_matched_as_labels_are():
    group = only_group(predictions(["no", "yes", "yes"], [0.0, 1.0, 0.0]), metric="accuracy")
    assert (group.classes, group.predicted) == (("no", "yes"), {"score"})
    assert (group.label.tolist(), group.scores["score"].tolist()) == ([0, 1, 1], [0, 1, 0])
    table = predictions(["owl", "cat", "dog", "cat"], ["Owl", "invalid", "dog", "dog"])
    group = only_group(table, metric="accuracy")
    assert group.classes == ("cat", "dog", "invalid", "owl")
    assert accuracy_score(group.target, group.scores["score"]) == 0.5


def test_a_class_that_no_row_has_keeps_its_place():
    group = only_group(predictions([1, 1], [1, 1]), metric="accuracy")
    assert (group.classes, group.target.tolist()) == (("0", "1"), [1, 1])


@pytest.mark.parametrize(
    ("labels", "predicted"),
    [([0, 1, 1], [0.2, 1, 0.7]), ([0, 1, 1], [1, 4, 5]), (["a", "b", "b"], [0, 1, 1])],
)
def test_scores_are_no_predicted_classes(labels, predicted):
    assert_refused(predictions(labels, predicted), "'score'", "--threshold", metric="accuracy")


def test_a_missing_prediction_is_a_missing_score():
    table = predictions(["a", "b", "None"], ["a", "NA", "None"])
    assert_refused(table, "row 1", "--drop-missing", metric="accuracy")
    found = only_group(table, metric="accuracy", drop_missing=True).scores["score"]
    assert np.isnan(found).tolist() == [False, True, False]


def test_labels_that_are_no_classes():
    assert_refused(predictions([0, 1, "NA"], 1), "row 2", "missing label", metric="accuracy")
    assert_refused(predictions(np.arange(30) / 7, 1), "rmse", metric="accuracy")
    assert_refused(predictions([*"abc"], "a"), "two classes", metric="accuracy", positive="a")
    letters = predictions([*"aAbc"], "a")
    assert_refused(letters, "--case-sensitive", metric="accuracy")
    assert len(only_group(letters, metric="accuracy", case_sensitive=True).classes) == 4


def test_true_values_are_finite_numbers():
    group = only_group(predictions([1.5, -2, 7], 0.5), metric="mae")
    assert (group.target.tolist(), group.label, group.classes) == ([1.5, -2, 7], None, ())
    assert_refused(predictions([1, np.inf], 0.5), "row 1", "infinite", metric="mae")
    assert_refused(predictions([1, "x"], 0.5), "row 1", "not a number", metric="mae")


def test_a_function_gets_whatever_the_label_is():
    assert only_group(predictions([0, 1], 0.5), metric=accuracy_score).label.tolist() == [
        False,
        True,
    ]
    assert only_group(predictions([0.25, 3], 0.5), metric=accuracy_score).target.tolist() == [
        0.25,
        3,
    ]
    group = only_group(predictions([*"abc"], [*"abb"]), metric=accuracy_score)
    assert (group.predicted, group.scores["score"].tolist()) == ({"score"}, [0, 1, 1])
    assert only_group(pd.DataFrame({"score": [1, 2]}), metric=accuracy_score).target is None


@pytest.mark.parametrize("kind", ["per class", "predicted", "real"])
def test_the_long_layout_and_lazy_reading_give_the_same(tmp_path, kind):
    table, _ = probabilities([0, 1, 2])
    table = table.assign(guess=table.item % 3, platform=np.where(table.label == 2, "x", "y"))
    options = {
        "per class": {"score": "p_{class}"},
        "predicted": {"score": "guess", "metric": "accuracy"},
        "real": {"score": "p_0", "metric": "mae"},
    }[kind]
    long = pd.concat([table.assign(model="a"), table.assign(model="b")[::-1]])
    for platform, part in long.groupby("platform"):
        save(tmp_path / f"platform={platform}" / "s.csv", part.drop(columns="platform"))
    lazy = read(tmp_path, lazy=True, **options).groups
    assert not isinstance(lazy, list)
    for found, wide in zip(lazy, read(table, **options).groups, strict=True):
        assert (found.classes, found.target.tolist()) == (wide.classes, wide.target.tolist())
        assert (found.scores["b"] == wide.scores[options["score"]]).all()


def test_a_mean_refuses_a_label():
    assert_refused(frame(), "reads no label", "--metric accuracy", metric="mean", label="label")


def test_flipped_scores_are_negated():
    table = frame()
    study = read(table, flip="E")
    assert study.roles.flipped == ("e",)
    assert (study.groups[0].scores["e"] == -table.e).all()
    assert (study.groups[0].scores["d"] == table.d).all()
    assert_refused(table, "--flip", "'f'", flip="f")
    assert_refused(probabilities()[0], "--flip", score="p_{class}", flip="p_{class}")


@pytest.mark.parametrize(
    ("labels", "predicted"), [([0, 1, 0], [-1, 1, 1]), ([-1, 1, -1], [0, 1, 1])]
)
def test_known_spellings_of_two_classes_agree(labels, predicted):
    group = only_group(predictions(labels, predicted), metric="accuracy")
    assert (group.target.tolist(), group.scores["score"].tolist()) == ([0, 1, 0], [0, 1, 1])


@pytest.mark.parametrize("padding", [-100, -1, 255])
def test_a_padding_label_is_a_question(padding):
    table = predictions([0, 1, 2, padding], [0, 1, 1, 2])
    leave_out, keep = offered(table, metric="accuracy")
    assert only_group(table, metric="accuracy", **leave_out).target.tolist() == [0, 1, 2]
    assert len(only_group(table, metric="accuracy", **keep).classes) == 4
    assert only_group(table.assign(score=table.label), metric="accuracy").rows == 4


def test_a_matrix_of_scores_needs_a_column_for_each_class():
    scores, label = np.random.default_rng(0).normal(size=(6, 3)), np.arange(6) % 2
    data = {"label": label, "score": scores}
    assert offered(data) == [{"array_columns": "runs"}, {"array_columns": "classes"}]
    assert contents(data, array_columns="runs") == contents(data | {"score": scores.T})
    assert only_group(data, array_columns="classes").classes == ("0", "1", "2")


def test_a_matrix_of_labels_is_runs_by_items_only_where_that_is_plain():
    scores, label = np.random.default_rng(0).normal(size=(3, 6)), np.arange(6) % 2
    assert only_group({"label": np.stack([label] * 3), "score": scores}).runs == 3
    data = {"label": np.stack([label, 1 - label, label]), "score": scores}
    assert {"array_columns": "items"} in offered(data)
    assert contents(data, array_columns="items") == contents(data | {"run": range(3)})
