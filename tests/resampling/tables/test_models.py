"""Models in a column or in paths, and models that have rows of their own."""

import numpy as np
import pandas as pd
import pytest

import boot
from score_tables import assert_refused, contents, frame, offered, only_group, read, save


def scored(**levels):
    return frame(**levels).rename(columns={"d": "score"}).drop(columns="e")


def one_run(shift=0):
    table = scored(run=[1]).drop(columns="run")
    return table.assign(score=table.score + shift)


def rows_of(group, models):
    """Each row of a long group as (run, item, model, score)."""
    runs = [group.run_names[run] for run in group.run]
    names = [models[model] for model in group.model]
    return list(zip(runs, group.item.tolist(), names, group.scores[""].tolist(), strict=True))


def test_a_column_named_model_is_the_long_layout():
    table = scored(model=["new", "old"])
    assert contents(table) == contents(table, model_column="model")
    assert read(table, command="diff").roles.scores == ("new", "old")
    assert read(table, pair="old:new").roles.scores == ("old", "new")
    assert read(table.rename(columns={"item": "doc_id"})).roles.item == "doc_id"


def test_a_column_with_one_model_changes_nothing():
    table = one_run().rename(columns={"item": "id"})[::-1]
    assert read(table.assign(model="x")).roles == read(table).roles
    assert contents(table.assign(model="x")) == contents(table)
    assert_refused(table.assign(model="x"), "--model-column", command="diff")
    assert_refused(table.assign(model="x"), "one model, 'x'", command="diff", model_column="model")


def test_the_pair_that_nobody_named():
    assert read(frame().assign(f=1), command="diff").roles.scores == ("d", "e")
    assert read(scored(model=["f", "e", "d"]), command="diff").roles.scores == ("d", "e")
    two = frame().rename(columns={"d": "old", "e": "new"})
    assert read(two, command="diff").roles.scores == ("old", "new")
    assert {"pair": "old:new"} in offered(two.assign(age=3), command="diff")
    assert_refused(scored(model=[*"abc"]), "'a', 'b', 'c'", "--pair", "--all-pairs", command="diff")
    assert_refused(scored(), "one score", command="diff")
    assert read(scored(model=[*"abc"]), command="rank").roles.scores == ("a", "b", "c")


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("old.csv", "new.parquet", ("old", "new")),
        ("out/preds_resnet50.csv", "out/preds_resnet18.csv", ("resnet50", "resnet18")),
        ("z/test/s.csv", "a/test/s.csv", ("z", "a")),
        ("gpt-4o-mini.csv", "gpt-4o.csv", ("gpt-4o-mini", "gpt-4o")),
        ("deepseek-v3.csv", "deepseek-r1.csv", ("deepseek-v3", "deepseek-r1")),
    ],
)
def test_a_file_per_model_in_the_order_given(tmp_path, first, second, names):
    paths = [save(tmp_path / first, one_run(1)), save(tmp_path / second, one_run()[::-1])]
    study = read(paths, command="diff")
    assert (study.roles.scores, study.roles.run) == (names, None)
    assert np.allclose(np.subtract(*study.groups[0].scores.values()), 1)
    assert read(paths[::-1], command="diff").roles.scores == names[::-1]
    assert set(read(tmp_path).roles.scores) == set(names)


@pytest.mark.parametrize(
    "name", ["{model}/seed{run}.csv", "{model}/{model}_seed{run}.csv", "{model}_r{run}.csv"]
)
def test_the_runs_of_models_are_paired_by_their_names(tmp_path, name):
    table = scored(model=["new", "old"])
    for (model, run), part in table.groupby(["model", "run"]):
        save(tmp_path / name.format(model=model, run=run), part.drop(columns=["model", "run"]))
    assert contents(tmp_path)[0][2:] == contents(table)[0][2:]
    assert read(sorted(tmp_path.iterdir()), command="diff").roles.scores == ("new", "old")


@pytest.mark.parametrize("column", ["model", "dataset"])
def test_file_names_may_repeat_what_the_files_hold(tmp_path, column):
    table = scored(**{column: ["new", "old"]})
    for (value, run), part in table.groupby([column, "run"]):
        save(tmp_path / f"results_{value}_seed{run}.csv", part.drop(columns="run"))
    assert [group[2:] for group in contents(tmp_path)] == [group[2:] for group in contents(table)]


def test_a_baseline_of_one_run_needs_no_run_column(tmp_path):
    paths = [save(tmp_path / "new.csv", scored()), save(tmp_path / "base.csv", one_run())]
    group = only_group(paths, command="diff")
    assert (group.runs, group.items, np.bincount(group.model).tolist()) == (3, 4, [8, 4])


def test_a_model_in_the_name_pattern(tmp_path):
    paths = [save(tmp_path / f"run{number}.csv", one_run()) for number in (2, 1)]
    assert_refused(paths, "--name-pattern '{model}'", command="diff")
    assert read(paths, command="diff", name_pattern="{model}").roles.scores == ("run2", "run1")


def test_paths_that_are_parts_of_one_study_stay_so(tmp_path):
    table = scored(platform=["x", "y"], run=[1, 2, 3])
    for column in ("platform", "run"):
        parts = table.groupby(column)
        paths = [save(tmp_path / column / f"job_{key}.csv", part) for key, part in parts]
        assert read(paths).roles == read(table).roles
        assert contents(paths) == contents(table)
    paths = [save(tmp_path / "item" / f"job_{k}.csv", part) for k, part in table.groupby("item")]
    assert {"repeats_over": "file"} in offered(paths)
    assert contents(paths, repeats_over="file") == contents(table)
    paths = [save(tmp_path / f"model={name}" / "s.csv", one_run()) for name in "ab"]
    assert read(paths).roles.groups == ("model",)
    assert read(paths, command="diff").roles.scores == ("a", "b")


def test_files_without_ids_are_joined_by_position_only_on_request(tmp_path):
    table = one_run().drop(columns="item")
    paths = [save(tmp_path / f"{name}.csv", table) for name in ("new", "old")]
    assert_refused(paths, "--item row", "--unpaired items", command="diff")
    assert (
        only_group(paths, command="diff", item="row").scores["old"].tolist() == table.score.tolist()
    )
    apart = only_group(paths)
    assert (apart.runs, apart.items, np.bincount(apart.model).tolist()) == (1, 8, [4, 4])


def test_models_with_other_runs_keep_all_their_rows():
    table = scored(model=["new", "old"], run=[1, 2, 10]).query("model == 'new' or run == 1")
    group = only_group(table.sample(frac=1, random_state=0), command="diff")
    expected = table.assign(run=table.run.astype(str), item=table.item.map("abcd".index))
    assert rows_of(group, ["new", "old"]) == list(
        expected[["run", "item", "model", "score"]].itertuples(index=False, name=None)
    )
    assert only_group(table, command="diff", drop_missing=True).model is None
    assert_refused(table.drop(index=0), "'new' lacks 1 of 12 rows", command="diff")
    flipped = only_group(table, flip="old").scores[""]
    assert (flipped == np.where(table.model == "old", -table.score, table.score)).all()


def test_models_with_the_same_runs_and_other_rows_need_an_option():
    table = scored(model=["a", "b"]).drop(index=0)
    assert_refused(table, "--unpaired rows", "--unpaired items", "--drop-missing", command="diff")
    assert only_group(table, command="diff", unpaired="rows").rows == len(table)
    cohorts = table[(table.model == "a") == (table.item < "c")]
    assert "--drop-missing" not in str(assert_refused(cohorts, command="diff"))
    assert_refused(cohorts, "--by model", "--repeats-over model")


def test_labels_must_agree_unless_runs_or_items_are_unpaired():
    table = scored(model=["a", "b"])
    table.loc[0, "label"] = 1
    assert_refused(table, "disagree", command="diff", unpaired="rows")
    for unit in ("runs", "items"):
        assert only_group(table, command="diff", unpaired=unit).label.sum() == 9


def test_a_model_that_a_group_lacks():
    table = scored(model=["a", "b"], dataset=["x", "y"]).query("model == 'a' or dataset == 'x'")
    assert_refused(table, "model='b' has no rows in dataset='y'", command="diff")


def test_values_without_run_or_item_are_runs_of_their_own():
    table = pd.DataFrame({"model": [*"babab"], "test_auc": [0.5, 0.2, 0.3, 0.1, 0.4]})
    group = only_group(table, command="diff", metric="mean")
    expected = zip("12345", range(5), "aabbb", [0.1, 0.2, 0.3, 0.4, 0.5], strict=True)
    assert rows_of(group, "ab") == list(expected)


@pytest.mark.parametrize(("by", "key"), [((), {}), ("dataset", {"dataset": ""})])
def test_the_tasks_of_a_macro_average_are_one_group(by, key):
    study = read(frame(dataset=["t10", "t9"]), macro="dataset", by=by)
    (group,) = study.groups
    assert (study.roles.macro, study.roles.groups, group.key) == ("dataset", tuple(key), key)
    assert (group.task_names, group.task[:2].tolist(), group.items) == (["t9", "t10"], [0, 1], 4)


def test_each_model_may_have_its_own_weights_in_a_mean():
    rng = np.random.default_rng(0)
    words, errors = rng.integers(10, 30, 60) + rng.integers(0, 2, (2, 60)), rng.integers(0, 9, 60)
    errors = errors + rng.integers(0, 2, (2, 60))
    table = pd.DataFrame(
        {
            "model": np.repeat(["new", "old"], 60),
            "item": np.tile(range(60), 2),
            "words": words.ravel(),
            "score": (errors / words).ravel(),
        }
    )
    options = {"metric": "mean", "weight": "words", "method": "crossed"}
    result = boot.diff(table, **options).iloc[0]
    drawn = rng.integers(0, 60, (10_000, 60))
    new, old = errors[:, drawn].sum(axis=2) / words[:, drawn].sum(axis=2)
    assert result.estimate == pytest.approx(-np.diff(errors.sum(axis=1) / words.sum(axis=1))[0])
    bounds = np.quantile(new - old, [0.025, 0.975])
    assert [result.low, result.high] == pytest.approx(bounds, abs=0.1 * np.ptp(bounds))
    assert_refused(table.drop(0), "weights", command="diff", drop_missing=True, **options)


def test_models_agree_on_a_true_value_that_one_stores_in_single_precision(tmp_path):
    table = pd.DataFrame({"item": list("abc"), "label": [0.1, 1.9, 2.7], "score": [0.0, 2.0, 3.0]})
    new = save(tmp_path / "new.parquet", table.astype({"label": "float32"}))
    old = save(tmp_path / "old.csv", table)
    (group,) = read([new, old], metric="mae").groups
    assert group.target == pytest.approx(table.label)
    save(old, table.assign(label=table.label + 1e-4))
    assert_refused([new, old], "the models disagree", metric="mae")
