"""Which column gets which role, and what the cells may hold."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from boot.design.study import Roles
from score_tables import CLEAN, assert_refused, contents, frame, offered, only_group, read, save


def test_default_names():
    table = frame(dataset=["x"], attack=["p", "q"]).assign(sample_weight=1, id=7, seed=1)
    table = table.rename(columns={"item": "Question", "label": "y_true"})
    assert read(table).roles == Roles(
        ("d", "e"),
        "run",
        "Question",
        "y_true",
        "1",
        "sample_weight",
        ("dataset",),
        ("attack",),
        unused=("id", "seed"),
    )


def test_the_only_column_that_is_left_is_the_score():
    table = pd.DataFrame({"id": [1, 2, 3], "y_true": [0, 1, 1], "oof_prob": [0.1, 0.7, 0.4]})
    assert read(table).roles.scores == ("oof_prob",)
    assert {"score": "oof_prob"} in offered(table.assign(age=50))
    assert_refused(table.assign(oof_prob=[0, 1, 0]), "--score")


def test_two_candidates_need_a_choice_unless_an_option_takes_one():
    table = frame(fold=[1, 2]).rename(columns={"run": "seed"})
    assert_refused(table, "--run", "seed, fold or seed,fold")
    assert read(table, by="fold").roles.run == "seed"


def test_options_take_a_column_from_its_default_role():
    table = frame(n_ref=[10, 25], attack=["p", "q"])
    assert read(table, repeats_over="n_ref").roles.groups == ()
    roles = read(table, by="attack").roles
    assert (roles.groups, roles.repeats_over) == (("n_ref", "attack"), ())


def test_named_scores_are_matched_whatever_their_case():
    study = read(frame().assign(New=1.0), pair="new:D")
    assert (study.roles.scores, study.spelling) == (("New", "d"), {"new": "New", "D": "d"})
    assert read(frame().assign(f=1.0), baseline="f").roles.scores == ("d", "e", "f")
    assert only_group(frame().assign(D=7.0), score="D").scores["D"][0] == 7


@pytest.mark.parametrize(
    ("table", "options", "parts"),
    [
        (frame(), {"item": "itme"}, ["--item", "Did you mean 'item'?"]),
        (frame().drop(columns="label"), {}, ["--label  Which column", "--labels"]),
        (frame().rename(columns={"d": "svm", "e": "nn"}), {}, ["svm or nn", "--score"]),
        (frame().rename(columns={"e": "nn"}), {"pair": "d:e"}, ["'e'", "--pair"]),
        (frame(), {"label": "d", "score": "d"}, ["--label and --score"]),
        (frame().assign(weight=70), {}, ["--weight weight", "--no-weight"]),
        (frame().rename(columns={"item": "name"}), {}, ["--item", "name", "--no-item"]),
        ([frame(), frame()], {}, ["one DataFrame"]),
        (frame()[:0], {}, ["no rows"]),
    ],
)
def test_unclear_roles_are_refused_with_the_option_to_add(table, options, parts):
    assert_refused(table, *parts, **options)


def test_a_column_named_weight_is_used_only_on_request():
    table = frame().assign(weight=range(8))
    assert only_group(table, no_weight=True).weight is None
    assert only_group(table, weight="weight").weight.tolist() == list(range(8))


@pytest.mark.parametrize("weight", [-1, np.inf, np.nan])
def test_bad_weights_are_refused(weight):
    table = frame().assign(sample_weight=[1, 1, weight, 1, 1, 1, 1, 1])
    assert_refused(table, "row 2", "finite and not negative", drop_missing=True)


def test_mean_reads_no_label():
    table = pd.DataFrame({"run": [1, 2, 3], "score": [0.1, 0.2, 0.3], "label": list("abc")})
    study = read(table, metric="mean")
    assert study.roles.label is None
    assert study.groups[0].label is None


def labelled(*labels):
    return pd.DataFrame({"label": list(labels), "d": 0.5})


@pytest.mark.parametrize(
    "labels",
    [(0, 1), (-1, 1), ("-1", "+1"), (False, True), ("No", "YES"), ("否", "是"), (0.0, 1.0)],
)
def test_known_labels(labels):
    assert only_group(labelled(*labels)).label.tolist() == [False, True]


@pytest.mark.parametrize("labels", [("case", "control"), (1, 2), (0, 2), (-1, 0)])
def test_other_labels_need_the_positive_one(labels):
    assert_refused(labelled(*labels), "--positive")
    assert only_group(labelled(*labels), positive=labels[0]).label.tolist() == [True, False]


def test_label_faults():
    assert_refused(labelled(0, 1, 0, 1, 7), "row 4", "'7'", "3 different labels")
    assert_refused(labelled("a", "b", "NA"), "3 different labels", positive="a")
    assert_refused(labelled(0, 1, None), "row 2", "empty", drop_missing=True)
    assert_refused(labelled("case", "control"), "Did you mean 'case'?", positive="cases")


def test_ids_are_text(tmp_path):
    path = save(tmp_path / "s.csv", "run,label,d\n007,1,1\n7,1,1\nNA,0,1\n1.10,0,1\n1.1,0,1\n")
    assert only_group(path).run_names == ["7", "NA", "007", "1.1", "1.10"]
    digits = save(tmp_path / "s.csv", "run,label,d\n7,1,1\n07,1,1\n")
    assert only_group(digits).run_names == ["7", "07"]


def test_padding_and_unicode_form_do_not_split_an_id():
    table = frame(run=["café", "b"])
    typed = table.assign(run=[" café", "cafe\u0301", "café\u00a0", "café", *"bbbb"])
    assert contents(typed) == contents(table)


@pytest.mark.parametrize("column", ["run", "item", "platform"])
@pytest.mark.parametrize("slip", ["AB", "ａｂ", "ab."])  # noqa: RUF001
def test_two_spellings_of_an_id_are_refused(column, slip):
    table = frame(**{"attack": ["p", "q"], column: ["ab", "cd"]})
    table.loc[0, column] = slip
    assert_refused(table, "row 0", repr(slip), "'ab'", "--case-sensitive")
    assert contents(table, case_sensitive=True) != contents(table.replace(slip, "ab"))


def test_ids_of_other_groups_are_no_clash():
    table = pd.concat([frame(platform=["x"], run=["a"]), frame(platform=["y"], run=["A"])])
    assert [group.run_names for group in read(table).groups] == [["a"], ["A"]]


@pytest.mark.parametrize("cell", ["", "NaN", "NA", "n/a", "None", "#DIV/0!"])
def test_a_missing_score_is_refused_or_left_as_nan(tmp_path, cell):
    path = save(tmp_path / "s.csv", CLEAN.replace("0.125", cell))
    assert_refused(path, "s.csv, line 4, column 'd'", "--drop-missing")
    group = only_group(path, drop_missing=True)
    assert np.isnan(group.scores["d"]).tolist() == [False, False, True, False]
    assert only_group(path, score="e").rows == 4


def test_scores_keep_their_values(tmp_path):
    def scores(values):
        return only_group(pd.DataFrame({"label": 1, "d": values})).scores["d"].tolist()

    assert scores(np.float32([0.1, 2**24])) == [float(np.float32(0.1)), 2**24]
    assert scores([True, False]) == [1, 0]
    assert scores([Decimal("0.1"), Decimal("2.5")]) == [0.1, 2.5]
    assert scores([2**60, 2**61, 2**60]) == [2**60, 2**61, 2**60]
    path = save(tmp_path / "s.csv", "label,d\n1,inf\n0,-Infinity\n1,3e-12\n0,1e300\n")
    assert only_group(path).scores["d"].tolist() == [np.inf, -np.inf, 3e-12, 1e300]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize("files", [1, 2])
def test_integers_that_would_tie_as_floats_are_refused(tmp_path, suffix, files):
    table = pd.DataFrame({"run": [1, 2], "label": [0, 1], "d": [2**53, 2**53 + 1]})
    for index in range(files):
        save(tmp_path / f"{index}.{suffix}", table[index::files])
    assert_refused(tmp_path, str(2**53 + 1), "tie")


def test_repeated_keys_name_the_columns_that_differ():
    table = frame(site=["north", "south"])
    assert_refused(table, "run='1', item='a'", "row 0", "row 1", "--by site", "--repeats-over site")
    assert only_group(table, repeats_over="site").rows == 16
    assert len(read(table, by="site").groups) == 2


def test_a_row_present_twice(tmp_path):
    path = save(tmp_path / "s.csv", CLEAN + "1,b,0,-0.25,0.75\n")
    assert_refused(path, "item='b'", "line 3", "line 6", "present twice", "--keep-repeats")
    group = only_group(path, keep_repeats=True)
    assert (group.rows, group.items, group.has_repeats) == (5, 2, True)


VIPER = {"run": "readerID", "item": "caseID", "label": "cancerStatus455", "drop_missing": True}


@pytest.mark.parametrize(
    ("name", "options", "published"),
    [
        (
            "asah",
            {"item": "patient", "label": "outcome", "positive": "Poor"},
            {"wfns": 0.82367886, "ndka": 0.61195799},
        ),
        (
            "ecg_seeds",
            {"item": "exam", "repeats_over": "diagnosis", "label": "gold_standard"},
            {"dnn": 0.99817859, "cardiology_residents": 0.92259351},
        ),
        (
            "mitotic",
            {"run": "observer", "item": "targetID"},
            {"microscope": 0.798332, "scanner.A": 0.700968},
        ),
        ("rocr_hiv", {"no_item": True}, {"svm": 0.90346058, "nn": 0.86279674}),
        ("vandyke", {}, {"treatment1": 0.90410950, "treatment2": 0.94562963}),
        (
            "viper",
            {**VIPER, "where": "subStudyLabel=screeningLowP"},
            {"FFDM": 0.69314802, "SFM": 0.71443894},
        ),
    ],
)
def test_public_data_load_with_options_alone(public_data, name, options, published):
    group = only_group(public_data(name), score=list(published), **options)
    for score, auc in published.items():
        present = ~np.isnan(group.scores[score])
        found = roc_auc_score(group.label[present], group.scores[score][present])
        assert found == pytest.approx(auc, abs=5e-7)
