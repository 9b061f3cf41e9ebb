"""Nothing is pooled unasked, and the answers that a question offers settle it."""

import numpy as np
import pandas as pd
import pytest

from score_tables import assert_refused, frame, offered, only_group, questions, read, save

MANY = [f"m{number}" for number in range(12)]


def scored(item="item", **levels):
    table = frame(run=[1], item=MANY, **levels).drop(columns=["run", "e"])
    return table.rename(columns={"item": item, "d": "score"})


@pytest.mark.parametrize(
    ("item", "levels", "options"),
    [
        ("id", {"epoch": [1, 2]}, {"repeats_over": "epoch", "item": "id"}),
        ("rowIndex", {"Resample": ["F1.R1", "F1.R2"]}, {"run": "Resample", "item": "rowIndex"}),
        ("doc_id", {"filter": ["strict", "loose"]}, {"by": "filter", "item": "doc_id"}),
        ("unheard_of", {"seed_no": [1, 2]}, {"run": "seed_no", "item": "unheard_of"}),
        (
            "SMILES",
            {"method": ["rf", "nn"], "split": ["random", "scaffold"], "cv_cycle": [0, 1]},
            {"model_column": "method", "run": "cv_cycle", "item": "SMILES", "by": "split"},
        ),
    ],
)
def test_one_message_offers_all_the_options_that_unused_columns_need(item, levels, options):
    table = scored(item, **levels)
    answers = offered(table)
    assert all({name: value} in answers for name, value in options.items())
    assert read(table, **options).groups[0].items == len(MANY)


def test_the_rows_of_one_patient_are_offered_to_stay_together():
    table = scored("patientID", eye=["left", "right"])
    table["label"] = np.arange(len(table)) % 3 == 0
    assert offered(table) == [
        {"cluster_by": "patientID"},
        {"item": "patientID", "keep_repeats": True},
        {"no_item": True},
    ]
    assert only_group(table, cluster_by="patientID").cluster.max() == len(MANY) - 1
    assert {"repeats_over": "eye"} in offered(table, item="patientID")


def test_models_are_not_compared_unpaired_beside_a_column_that_pairs_them():
    table = scored("cell", model=["a", "b"])
    assert {"item": "cell"} in offered(table, pair="a:b", metric="mean")


def test_the_one_id_joins_runs_unless_it_recurs_in_folds():
    seeds = scored("id", seed=[1, 2])
    assert (read(seeds).roles.item, only_group(seeds).items) == ("id", len(MANY))
    assert "item" in questions(seeds.assign(id=range(len(seeds))))
    assert {"no_item": True} in offered(scored("row", fold=[1, 2]))
    assert read(scored("row").assign(fold=[1, 2, 3] * 4)).roles.item == "row"


def test_folds_that_are_called_id():
    table = scored(".row").assign(id=["Fold01", "Fold02", "Fold03"] * 4)
    assert {"run": "id"} in offered(table)
    study = read(table, run="id")
    assert (study.roles.item, study.roles.fold, study.folds) == (".row", "id", 3)


@pytest.mark.parametrize("kind", ["str", "int64", "category"])
def test_repeated_ids_are_found_among_many_rows(kind):
    rows = np.random.default_rng(0).permutation(30_000)
    table = pd.DataFrame({"file": rows, "label": rows // 2 % 2, "score": rows / 7})
    assert only_group(table.astype({"file": kind})).items == 30_000
    table["file"] = np.where(rows < 600, rows // 2, rows)
    assert_refused(table.astype({"file": kind}), "'file' repeats like an id")


@pytest.mark.parametrize("name", ["epoch", "step", "global_step", "iteration"])
@pytest.mark.parametrize("options", [{}, {"no_item": True}])
def test_a_training_curve_is_no_sample(tmp_path, name, options):
    for seed in range(3):
        curve = pd.DataFrame({name: [0, 5, 10], "val_acc": np.array([0.1, 0.5, 0.8]) + seed / 100})
        save(tmp_path / f"version_{seed}" / "metrics.csv", curve)
    answers = offered(tmp_path, metric="mean", **options)
    assert answers[0] == {"where": f"{name}=last"}
    assert {"item": name} not in answers
    group = only_group(tmp_path, metric="mean", **answers[0])
    assert (group.runs, group.scores["val_acc"]) == (3, pytest.approx([0.8, 0.81, 0.82]))


def test_steps_are_known_by_their_stride_too():
    table = frame(item=range(0, 200_000, 20_000)).drop(columns=["label", "e"])
    answers = offered(table.rename(columns={"item": "frame"}), metric="mean")
    assert answers[0] == {"where": "frame=last"}
    assert {"item": "frame"} not in answers


def test_the_runs_of_several_environments_are_not_pooled():
    table = pd.DataFrame({"run": range(6), "env": [*"aaabbb"], "score": range(6)})
    assert {"macro": "env"} in offered(table, metric="mean")


def test_the_answer_for_repeated_rows_of_compared_models_works():
    table = scored("patient", model=["a", "b"], eye=[0.5, 1.5]).assign(id=1)
    options = {"item": "patient", "keep_repeats": True, "unpaired": "rows"}
    assert options in offered(table, command="diff")
    assert only_group(table, command="diff", **options).rows == len(table)


@pytest.mark.parametrize("seed", range(20))
def test_ordinary_covariates_raise_no_question(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([20, 120, 3000]))
    label = rng.random(rows) < rng.choice([0.02, 0.5])
    table = pd.DataFrame(
        {
            "id": range(rows),
            "age": 20 + np.arange(rows) % 60,
            "pulse": rng.integers(50, 120, rows),
            "sex": rng.choice(["f", "m"], rows),
            "stage": rng.integers(2, size=rows) + 2 * label,
            "town": [f"t{number}" for number in rng.integers(40, size=rows)],
            "question_type": rng.integers(12, size=rows),
            "site_id": rng.integers(3, size=rows),
            "label": label,
            "score": rng.normal(size=rows),
        }
    )
    assert only_group(table).items == rows


@pytest.mark.parametrize("column", ["classifier", "task", "model_name"])
def test_no_item_hides_no_models_or_tasks(column):
    table = scored("id", **{column: ["a", "b"]})
    assert_refused(table, repr(column), f"--repeats-over {column}", no_item=True)
    assert only_group(table, no_item=True, repeats_over=column).rows == 24
    assert only_group(table, no_item=True, where=f"{column}=a,b").rows == 24


def test_items_hide_no_training_rows_and_no_models_among_the_runs():
    assert {"where": "split=test"} in offered(scored().assign(split=["train", "test"] * 6))
    table = frame(run=[1, 2, 3, 4])
    assert {"by": "method"} in offered(table.assign(method=table.run > 2))
    assert only_group(table.assign(checkpoint=table.run * 7)).runs == 4


def test_repeated_keys_get_the_options_of_their_case():
    assert {"repeats_over": "epoch"} in offered(frame(epoch=[1, 2]))
    assert {"run": "repeat,fold"} in offered(frame(repeat=[1, 2]).rename(columns={"run": "fold"}))
    assert {"keep_repeats": True} in offered(frame(sample=[1, 2]))
    answers = offered(frame(site=["north", "south"], dose=[1, 2, 3]))
    assert {"by": "site"} in answers
    assert {"by": "dose"} in answers


def test_ids_in_several_columns():
    table = frame(repeat=[2, 10], task=["x", "y"]).rename(columns={"run": "fold"})
    study = read(table[::-1], run="repeat,fold", item=["task", "item"])
    (group,) = study.groups
    assert (group.run_names, group.items) == (["2/1", "2/2", "10/1", "10/2"], 8)
    assert (
        group.scores["d"].tolist()
        == table.sort_values(["repeat", "fold", "task"], kind="stable").d.tolist()
    )
    assert study.roles.fold == "fold"
    assert len(read(table, run="repeat,fold", item="task,item", by="task").groups) == 2
    slashes = pd.DataFrame({"a": ["x/y", "x"], "b": ["z", "y/z"], "label": 1, "d": 1})
    assert only_group(slashes, item="a,b", case_sensitive=True).items == 2
    assert only_group(frame().rename(columns={"item": "a,b"}), item="a,b").items == 4


def test_what_shows_folds(tmp_path):
    table = frame()
    assert read(table).roles.fold is None
    assert read(table.rename(columns={"run": "fold"})).roles.fold == "fold"
    assert read(table.assign(cv_fold=table.item < "c")).roles.fold == "cv_fold"
    assert read(table.assign(fold=0)).roles.fold is None
    assert read(table.assign(fold=table.item < "c"), by="fold").roles.fold is None
    for run, part in table.groupby("run"):
        save(tmp_path / f"fold_{run}" / "s.csv", part.drop(columns="run"))
    assert read(tmp_path).roles.fold == "file name"


@pytest.mark.parametrize(
    ("table", "options", "folds"),
    [
        (frame(run=[1, 2], fold=[1, 2, 3]), {"run": "run,fold"}, 3),
        (frame(run=[f"Fold{k}.Rep{r}" for k in "123" for r in "12"]), {"run": "Resample"}, 3),
        (frame().assign(cv_fold=[1, 2, 2, 1] * 2), {}, 2),
        (frame().rename(columns={"run": "fold"}).assign(fold=[1, 1, 2, 2, 3, 4, 3, 4]), {}, 2),
        (pd.DataFrame({"fold": range(30), "score": range(30)}), {"metric": "mean"}, None),
        (frame(), {"folds": 5}, None),
    ],
)
def test_how_many_folds_a_round_has(table, options, folds):
    if options.get("run") == "Resample":
        table = table.rename(columns={"run": "Resample"})
    assert read(table, **options).folds == folds


def test_a_constant_score_is_reported():
    table = frame(platform=["x", "y"])
    assert read(table.assign(e=0)).notes == ["The score 'e' is 0 in every row."]
    assert not read(table.assign(e=table.platform == "x")).notes
