"""What the names of files say, which files are left out, and labels in a file of their own."""

import numpy as np
import pandas as pd
import pytest

from score_tables import assert_refused, contents, frame, offered, only_group, read, save

ONE_RUN = frame(run=[1]).drop(columns="run")


@pytest.mark.parametrize(
    "name",
    ["seed{}", "fold_{}", "draw0{}", "x_r{}", "{}", "testFold{}", "rep1_fold{}", "seed{}fold1"],
)
def test_names_that_say_runs(tmp_path, name):
    for number in (1, 2):
        save(tmp_path / f"{name.format(number)}.csv", ONE_RUN)
    assert only_group(tmp_path).runs == 2


@pytest.mark.parametrize("name", ["resnet{}", "epoch_{}", "layer{}", "lr0.{}", "scores_{}"])
def test_other_numbers_are_no_runs(tmp_path, name):
    for number in (18, 50):
        save(tmp_path / f"{name.format(number)}.csv", ONE_RUN.assign(e=ONE_RUN.e + number))
    assert {"run": "file"} in offered(tmp_path)
    assert only_group(tmp_path, run="file").runs == 2


def test_the_columns_from_names_work_in_where_and_by(tmp_path):
    table = frame(run=[1, 2, 3], model=["new", "old"]).rename(columns={"d": "score"})
    for (model, run), part in table.groupby(["model", "run"]):
        save(tmp_path / model / f"seed0{run}.csv", part[["item", "label", "score"]])
    assert only_group(tmp_path, where="run=1,2").run_names == ["seed01", "seed02"]
    assert only_group(tmp_path, where="run!=seed02").run_names == ["seed01", "seed03"]
    assert read(tmp_path, where="model=old").roles.scores == ("old",)
    by_run = read(tmp_path, by="run")
    assert [group.key for group in by_run.groups] == [{"run": f"seed0{n}"} for n in (1, 2, 3)]
    assert (by_run.roles.run, by_run.roles.scores) == (None, ("new", "old"))
    by_model = read(tmp_path, by="model").groups
    assert [(group.key["model"], group.runs) for group in by_model] == [("new", 3), ("old", 3)]
    assert_refused(tmp_path, "no row has '4'", where="run=4")
    assert_refused(tmp_path, "no column 'task'", by="task")


def test_files_of_tasks_are_not_merged(tmp_path):
    for model, tasks in {"new": ["hop", "swim"], "old": ["climb", "hop", "swim"]}.items():
        for level, task in enumerate(tasks):
            rewards = pd.DataFrame({"seed": [1, 2], "reward": [level, level + 0.5]})
            save(tmp_path / model / f"{task}.csv", rewards)
    paths, options = sorted(tmp_path.iterdir()), {"command": "diff", "metric": "mean"}
    assert {"macro": "file"} in offered(paths, no_item=True, **options)
    assert_refused(paths, "'new' lacks 2 of 6 rows", "file='climb'", macro="file", **options)
    group = only_group(paths, macro="file", where="file!=climb", **options)
    assert (group.task_names, group.scores["old"].tolist()) == (["hop", "swim"], [1, 2, 1.5, 2.5])
    assert only_group(paths[1], macro="file", metric="mean").task_names == ["climb", "hop", "swim"]


@pytest.mark.parametrize(
    "name",
    [
        "part-0000{}-5b1c0d8e-7f3a-4c52-9a41-0e6f1d2b3c4d-c000.snappy",
        "part.{}",
        "data_{}",
        "data_5b1c0d8e-7f3a-4c52-9a41-0e6f1d2b3c4{}",
        "0000000{}",
        "00000{}_0",
        "test-0000{}-of-00002",
        "scores_shard{}",
    ],
)
def test_shards_are_one_run(tmp_path, name):
    table = frame()
    for run, rows in table.drop(columns="run").groupby(table.run):
        for index in range(2):
            save(tmp_path / f"seed{run}" / f"{name.format(index)}.parquet", rows[index::2])
    assert contents(tmp_path / "seed1")[0][2:] == contents(table[:4])[0][2:]
    assert contents(tmp_path)[0][2:] == contents(table)[0][2:]


def test_a_summary_beside_the_runs_is_left_out_and_named(tmp_path):
    runs = [save(tmp_path / f"fold_{number}.csv", ONE_RUN) for number in (1, 2)]
    summary = save(tmp_path / "summary.csv", "fold,score\n1,0.8\n2,0.7\n")
    study = read(tmp_path)
    assert contents(tmp_path) == contents(runs)
    assert "summary.csv" in study.notes[0]
    assert summary in study.files
    assert_refused([*runs, summary])
    save(tmp_path / "fold_3.csv", "a,b\n1,2\n")
    assert_refused(tmp_path, "fold_3.csv has no column")


@pytest.mark.parametrize("item", ["item", "image_id", "odd name"])
def test_labels_are_joined_on_the_item(tmp_path, item):
    table = frame().rename(columns={"item": item})
    save(tmp_path / "scores.csv", table.drop(columns="label"))
    labels = save(tmp_path / "truth.csv", table[[item, "label"]][::-1])
    assert contents(tmp_path, labels=labels) == contents(frame())
    assert sorted(read(tmp_path, labels=labels).files) == sorted(tmp_path.iterdir())
    assert labels in read(tmp_path / "scores.csv", labels=labels).files


def test_a_score_may_be_named_as_the_label_is(tmp_path):
    labels = save(tmp_path / "solution.csv", "id,target\n2,1\n1,0\n3,1\n")
    study = read(pd.DataFrame({"id": [1, 2], "target": [0.2, 0.7]}), labels=labels, score="target")
    assert study.groups[0].label.tolist() == [False, True]
    assert "have no score: 1" in study.notes[0]


def test_an_item_needs_exactly_one_label(tmp_path):
    scores = frame().drop(columns="label")
    good = "item,label\na,0\nb,1\nc,0\n"
    assert_refused(scores, "no label for item='d'", labels=save(tmp_path / "l.csv", good))
    twice = save(tmp_path / "l.csv", good + "d,1\na,1\n")
    assert_refused(scores, "two labels", "line 2", "line 6", labels=twice)
    gap = save(tmp_path / "l.csv", good + "d,\n")
    assert_refused(scores, "l.csv, line 5, column 'label'", "empty", labels=gap, where="run=2")


def test_labels_are_joined_on_the_other_keys_that_their_file_has(tmp_path):
    table = frame(dataset=["x", "y"])
    table["label"] = np.where(table.dataset == "x", table.label, 1 - table.label)
    labels = save(tmp_path / "l.csv", table[["item", "dataset", "label"]])
    for dataset, part in table.groupby("dataset"):
        save(tmp_path / "s" / f"dataset={dataset}" / "s.csv", part.drop(columns="label"))
    assert contents(tmp_path / "s", labels=labels, lazy=True) == contents(table)
    real = only_group(tmp_path / "s", labels=labels, where="dataset=y", metric="mae")
    assert real.target.tolist() == [1, 0, 1, 0] * 2


def test_a_lone_column_of_labels_is_matched_by_position(tmp_path):
    table = frame()
    labels = save(tmp_path / "y.csv", table[["label"]][:4])
    runs = [
        save(tmp_path / f"seed{run}.csv", part[["d", "e"]]) for run, part in table.groupby("run")
    ]
    assert contents(runs, labels=labels)[0][2:] == contents(table)[0][2:]
    assert_refused(table[["d"]], "8 rows", "4 labels", labels=labels)


@pytest.mark.parametrize("header", ["", "id truth\n"])
def test_labels_beside_scores_without_a_header(tmp_path, header):
    scores = save(tmp_path / "scores.txt", "u1 0.25\nu2 0.5\n")
    labels = save(tmp_path / "key.txt", header + "u2 spoof\nu1 real\n")
    group = only_group(scores, columns="id,score", labels=labels, positive="real")
    assert group.label.tolist() == [True, False]


def test_arrays_of_models_and_labels_are_matched_by_position(tmp_path):
    arrays = {"new": [0.5, 0.1, 0.7], "old": [0.2, 0.3, 0.4], "y": [1, 0, 1]}
    for name, values in arrays.items():
        np.save(tmp_path / name, values)
    group = only_group(tmp_path, labels=tmp_path / "y.npy", pair="new:old")
    found = {**group.scores, "y": group.label}
    assert {name: values.tolist() for name, values in found.items()} == arrays


def test_a_file_per_class(tmp_path):
    save(tmp_path / "scores_in.csv", "score\n3\n4\n")
    save(tmp_path / "scores_out.csv", "score\n1\n")
    assert_refused(tmp_path, "--name-pattern '{label}'")
    group = only_group(tmp_path, name_pattern="scores_{label}", positive="in")
    assert (group.runs, group.label.tolist()) == (1, [True, True, False])
