"""Missing scores are counted for their model, and summary rows are not taken for data."""

import numpy as np
import pandas as pd
import pytest

import boot
from score_tables import assert_refused, contents, frame, offered, only_group, read, save

MEAN = {"metric": "mean", "better": "higher"}
WIDE = pd.DataFrame(
    {"item": range(6), "new": [1, None, 1, None, 0, 1], "old": [0, 1, 0, 1, 1, 0], "third": 0.5}
)
LONG = WIDE.melt("item", var_name="model", value_name="score").dropna()
LAYOUTS = [(WIDE, {"score": "new,old,third"}), (LONG, {})]


@pytest.mark.parametrize(("table", "options"), LAYOUTS)
def test_the_model_that_lacks_rows_is_named(table, options):
    assert_refused(table, "'new' lacks 2 of 6 rows", "--fill-missing 0", **options, **MEAN)
    study = read(table, pair="new:old", drop_missing=True, **MEAN)
    assert study.notes == ["Missing scores were left out: 'new' lacks 2 of 6 rows."]
    (group,) = study.groups
    assert np.isnan(group.scores["new"]).tolist() == WIDE.new.isna().tolist()
    assert group.scores["old"].tolist() == WIDE.old.tolist()


@pytest.mark.parametrize(("table", "options"), LAYOUTS)
@pytest.mark.parametrize("value", [0, -1.5])
def test_missing_scores_can_be_filled_in(table, options, value):
    study = read(table, fill_missing=value, **options, **MEAN)
    assert study.groups[0].scores["new"].tolist() == WIDE.new.fillna(value).tolist()
    assert f"Missing scores count as {value}: 'new' lacks 2 of 6 rows." in study.notes
    assert_refused(table, "give a number", fill_missing="none", **options, **MEAN)


@pytest.mark.parametrize(("table", "options"), LAYOUTS)
def test_a_ranking_takes_the_same_items_for_all(table, options):
    result = boot.rank(table, drop_missing=True, resamples=50, **options, **MEAN)
    assert dict(zip(result.score, result.estimate, strict=True)) == {
        "new": 0.75,
        "third": 0.5,
        "old": 0.25,
    }
    assert "all lost 2 of them" in result.attrs["notes"][0]
    apart = WIDE.assign(old=WIDE.old.where(WIDE.new.isna()))
    assert_refused(
        apart, "nothing to rank", command="rank", score="new,old", drop_missing=True, **MEAN
    )


def test_models_with_runs_of_their_own_must_still_have_the_items():
    table = frame(model=["new", "old"], run=[1, 2]).rename(columns={"d": "score"}).drop(columns="e")
    table = table.assign(run=table.run + 2 * (table.model == "old"))
    table = table.query("model == 'old' or item != 'c'")
    assert_refused(table, "'new' lacks 2 of 8 rows", "item='c'", command="diff")
    assert only_group(table, command="diff", unpaired="rows").rows == 14
    filled = only_group(table, command="diff", fill_missing=-9)
    assert filled.run[filled.scores[""] == -9].tolist() == [0, 1]
    assert np.isnan(only_group(table, command="diff", drop_missing=True).scores[""]).sum() == 2
    assert only_group(table, command="rank", drop_missing=True).items == 3


def test_filling_adds_no_runs_to_a_baseline():
    table = frame(model=["new", "old"]).rename(columns={"d": "score"}).drop(columns="e")
    table = table.query("model == 'new' or run == 1")
    assert only_group(table, command="diff", fill_missing=0).rows == len(table)


def test_a_missing_prediction_can_count_as_a_class():
    table = pd.DataFrame({"label": [*"abc"], "score": ["a", None, "c"]})
    group = only_group(table, metric="accuracy", fill_missing="wrong")
    assert [group.classes[int(n)] for n in group.scores["score"]] == ["a", "wrong", "c"]


def test_a_row_without_a_group_can_be_dropped():
    table = frame(site=["x", "y"])
    holed = table.assign(site=table.site.mask(table.index == 3))
    assert offered(holed, by="site") == [{"drop_missing": True}]
    assert contents(holed, by="site", drop_missing=True) == contents(table.drop(3), by="site")
    assert "empty cell in 'site': 1" in read(holed, by="site", drop_missing=True).notes[0]


def test_equal_weights_change_nothing():
    table = frame().drop(index=1)
    assert contents(table.assign(sample_weight=0.3)) == contents(table)


DICE = np.random.default_rng(0).random(7).round(4)


def with_summary(column, **rows):
    names = [*range(len(DICE)), *rows]
    return pd.DataFrame({column: names, "dice": np.round([*DICE, *rows.values()], 4)})


@pytest.mark.parametrize("column", ["fold", "case", "id", "名称", ""])
@pytest.mark.parametrize(
    "rows",
    [
        {"mean": DICE.mean(), "std": DICE.std(ddof=1)},
        {"Average:": DICE.mean().round(2), "SD": DICE.std(), "max": DICE.max()},
        {"all": DICE.mean()},
        {"Total": DICE.sum()},
    ],
)
def test_summary_rows_are_left_out_where_their_values_confirm_it(tmp_path, column, rows):
    table = with_summary(column, **rows).sample(frac=1, random_state=0)
    study = read(save(tmp_path / "s.csv", table), score="dice", metric="mean")
    assert sorted(study.groups[0].scores["dice"]) == sorted(DICE)
    assert all(repr(word) in study.notes[0] for word in rows)


def test_each_model_and_item_has_its_own_summary():
    table = frame(model=["a", "b"], run=["1", "2", "3"]).rename(columns={"d": "score"})
    table = table.drop(columns=["label", "e"])
    means = table.groupby(["model", "item"], as_index=False).score.mean().assign(run="mean")
    assert contents(pd.concat([table, means]), **MEAN) == contents(table, **MEAN)


@pytest.mark.parametrize("rows", [{"all": 0.01}, {"max": DICE.max()}])
def test_other_rows_with_such_names_are_a_question(rows):
    table = with_summary("case", **rows)
    leave_out, keep = offered(table, metric="mean")
    assert only_group(table, metric="mean", **leave_out).rows == len(DICE)
    assert only_group(table, metric="mean", **keep).rows == len(DICE) + 1


def test_a_grade_in_a_covariate_is_no_summary():
    table = pd.DataFrame({"grade": ["good", "average"] * 5, "score": range(10)})
    assert only_group(table, metric="mean").rows == 10


def test_gaps_in_files_that_hold_only_a_score_are_counted(tmp_path):
    paths = [
        save(tmp_path / "new.csv", "score\n0.5\nNA\n0.7\n0.9\n"),
        save(tmp_path / "old.csv", "score\n0.1\n0.3\n0.2\n0.6\n"),
    ]
    options = {"command": "diff", "metric": "mean", "unpaired": "items"}
    assert_refused(paths, "'new' lacks 1 of 4 rows", **options)
    assert "'new' lacks 1 of 4 rows" in read(paths, drop_missing=True, **options).notes[0]


def test_the_methods_paragraph_says_what_was_left_out_and_filled_in():
    table = frame().assign(d=lambda rows: rows.d.where(rows.index > 0))
    result = boot.ci(table, where="item!=d", fill_missing=0)
    paragraph = " ".join(boot.table(result, format="methods").split())
    assert "rows where item was not d." in paragraph
    assert "A missing score counted as 0." in paragraph
