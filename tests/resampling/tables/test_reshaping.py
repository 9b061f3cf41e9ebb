"""A reshaped table gives what pandas' own reshaping of it gives."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import boot
from boot_config.questions import OpenQuestions
from score_tables import assert_refused, contents, offered, questions, read, save

FORMATS = ["csv", "parquet", "jsonl", "xlsx"]
MEAN = {"metric": "mean"}


def results(tasks=6, runs=3, seed=0):
    """A row for each model, run and task."""
    levels = {"model": ["new", "old"], "run": range(runs), "item": [f"t{n}" for n in range(tasks)]}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    return table.assign(score=np.random.default_rng(seed).normal(size=len(table)).round(6))


def wide(table, columns, name):
    """The table with a column for each combination of these columns, named by a format string."""
    names = [name.format(**row) for row in table.to_dict("records")]
    rest = [column for column in ("model", "run", "item") if column not in columns]
    return table.assign(name=names).pivot(index=rest, columns="name", values="score").reset_index()


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("columns", "pattern"),
    [
        (["item"], "{item}"),
        (["run"], "seed{run}"),
        (["model", "run"], "{model}_seed{run}"),
        (["model", "item"], "{model} / {item} (%)"),
    ],
)
def test_a_melted_table_is_the_long_one(tmp_path, suffix, columns, pattern):
    table = results()
    path = save(tmp_path / f"wide.{suffix}", wide(table, columns, pattern))
    assert contents(path, melt=pattern, **MEAN) == contents(table, **MEAN)


def test_nested_json_is_melted_however_many_tasks_it_has(tmp_path):
    table = results(tasks=80, runs=1).drop(columns="run")
    nested = {name: dict(zip(t.item, t.score, strict=True)) for name, t in table.groupby("model")}
    path = save(tmp_path / "r.json", json.dumps(nested))
    assert contents(path, melt="{model}.{item}", **MEAN) == contents(table, **MEAN)
    assert {"melt": "{item}"} in offered(path, **MEAN)


def test_text_ignored_columns_and_averages_are_not_melted():
    table = results(runs=1).drop(columns="run")
    board = table.pivot(index="model", columns="item", values="score")
    board = board.assign(Average=board.mean(axis=1), params=[7, 70], licence="MIT").reset_index()
    options = {"melt": "{item}", "ignore": "par*", **MEAN}
    assert contents(board, **options) == contents(table, **MEAN)
    assert any("Left out 'Average'" in note for note in read(board, **options).notes)
    assert contents(board, melt="t*", **MEAN) == contents(table, **MEAN)


def test_the_rows_of_a_melted_file_are_its_items():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.random((30, 3)), columns=["p1", "p2", "p3"]).assign(label=[0, 1] * 15)
    assert {"melt": "p{run}"} in offered(table)
    assert offered(table, melt="p{run}")[0] == {"item": "row"}
    long = table.assign(item=range(1, 31)).melt(
        ["item", "label"], var_name="run", value_name="score"
    )
    long["run"] = long.run.str[1:]
    assert contents(table, melt="p{run}", item="row") == contents(long)


def test_a_bad_cell_is_located_in_the_file(tmp_path):
    path = save(tmp_path / "w.csv", "model,a,b\nnew,1,2\nold,3,oops\nthird,4,5\n")
    assert_refused(path, "line 3 under 'b'", "'oops' is not a number", melt="{item}", **MEAN)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"melt": "fold{run}"}, "fits no column"),
        ({"melt": "{model}"}, "would make a column 'model'"),
        ({"melt": "{item}", "score": "t0"}, "Drop --score"),
        ({"melt": ["t{item}", "t0{x}", "{run}1"]}, "--melt"),
        ({"melt": "{item"}, "in braces"),
        ({"ignore": "nothing"}, "has no column 'nothing'"),
        ({"explode": "nothing"}, "has no column 'nothing'"),
        ({"extract": "model={a}_{b}"}, "'new' does not fit"),
        ({"extract": "model={a}{b}"}, "in two ways"),
    ],
)
def test_reshaping_that_does_not_fit_is_refused(options, message):
    assert_refused(wide(results(), ["item"], "{item}"), message, **options, **MEAN)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_exploded_lists_are_rows(tmp_path, suffix):
    rng = np.random.default_rng(2)
    sizes = [5, 9, 7]
    table = pd.DataFrame(
        {
            "run": [1, 2, 3],
            "label": [[n % 2 for n in range(size)] for size in sizes],
            "score": [rng.random(size).tolist() for size in sizes],
            "steps": [list(range(size + 1)) for size in sizes],
        }
    )
    path = save(tmp_path / f"lists.{suffix}", table)
    assert {"explode": "label,score"} in offered(path)
    expected = table.drop(columns="steps").explode(["label", "score"]).astype(float)
    assert contents(path, explode="label,score", no_item=True) == contents(expected, no_item=True)
    assert_refused(path, "differ in length", explode="score,steps")


def test_an_empty_list_is_a_missing_score():
    table = pd.DataFrame({"run": [1, 2, 3], "score": [[1.0, 2.0], [], [3.0, 5.0]]})
    assert "fill_missing" in questions(table, explode="score", no_item=True, **MEAN)


def test_extracted_parts_are_columns():
    table = results()
    names = table.model + "/seed" + table.run.astype(str) + "/" + table.item + ".wav"
    packed = pd.DataFrame({"name": names, "value": table.score.astype(str) + " ± 0.1"})
    extract = {"name": "{model}/seed{run}/{item}.wav", "value": "{score} ±*"}
    assert contents(packed, extract=extract, **MEAN) == contents(table, **MEAN)
    packed.loc[len(packed)] = ["(end)", "0 ± 0"]
    assert_refused(packed, "'(end)' does not fit", extract=extract, **MEAN)
    without_end = {"extract": extract, "where": "name!=(end)", **MEAN}
    assert contents(packed, **without_end) == contents(table, **MEAN)


def test_the_models_of_a_pair_are_found_in_any_column():
    table, options = results(), {"pair": "new:old", **MEAN}
    assert contents(table.rename(columns={"model": "甲"}), **options) == contents(table, **options)
    packed = table.assign(name="x_" + table.pop("model") + "-v1")
    assert {"extract": "name=*_{model}-*"} in offered(packed, **options)


def test_two_rows_of_names_are_joined(tmp_path):
    table = results().assign(loss=lambda table: -table.score)
    summary = table.groupby("item")[["score", "loss"]].agg(["mean", "std"])
    summary.to_csv(tmp_path / "agg.csv")
    summary.to_excel(tmp_path / "agg.xlsx")
    for name in ("agg.csv", "agg.xlsx"):
        result = boot.ci(tmp_path / name, score="loss.std", **MEAN)
        assert result.estimate[0] == pytest.approx(summary["loss", "std"].mean())


def test_a_twin_column_is_named_by_its_number(tmp_path):
    path = save(tmp_path / "t.csv", "item,acc,acc\na,1,10\nb,2,20\nc,3,60\n")
    assert_refused(path, "'acc#1'", score="acc", **MEAN)
    assert boot.ci(path, score="acc#2", **MEAN).estimate[0] == pytest.approx(30)


def test_the_questions_that_answers_raise_are_in_the_first_message(tmp_path):
    for name in ("a", "b"):
        save(tmp_path / f"{name}.out", "".join(f"{ord(name) + n / 7}\n" for n in range(9)))
    with pytest.raises(OpenQuestions) as error:
        boot.diff([tmp_path / "a.out", tmp_path / "b.out"])
    assumed = {question.option: question.assumes for question in error.value.questions}
    assert assumed["columns"] == ""
    assert assumed["metric"] == "--columns score"
    assert "needs one answer" in str(error.value)


def test_one_score_for_each_data_set_is_a_question():
    table = results(runs=1).drop(columns="run").rename(columns={"item": "dataset"})
    assert offered(table, pair="new:old", **MEAN)[0] == {"item": "dataset"}
    assert_refused(table, "--item dataset", pair="new:old", macro="dataset", **MEAN)


def test_unpaired_values_that_come_in_clusters_are_a_question():
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"model": ["new", "old"] * 200, "house": np.arange(400) // 2 // 10})
    table["house"] = table.model + table.house.astype(str)
    table["score"] = rng.normal(size=40)[table.house.factorize()[0]] + rng.normal(size=400) / 3
    with pytest.raises(OpenQuestions, match="'house' are alike"):
        boot.diff(table, **MEAN)
    rows = boot.diff(table.drop(columns="house"), **MEAN)
    houses = boot.diff(table, cluster_by="house", unpaired="items", **MEAN)
    assert houses.estimate[0] == pytest.approx(rows.estimate[0])
    assert (houses.high - houses.low)[0] > 2 * (rows.high - rows.low)[0]


def forecasts():
    rng = np.random.default_rng(4)
    table = pd.DataFrame(rng.uniform(1, 5, (40, 2)), columns=["y", "the forecast"])
    return table.assign(said=rng.choice(["a", "b"], 40), truth=rng.choice(["a", "b"], 40))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("abs(`the forecast` - y) / y", lambda t: (t["the forecast"] - t.y).abs() / t.y),
        ("y ** 2 - log(y ** 2) - 1", lambda t: t.y**2 - np.log(t.y**2) - 1),
        ("max(min(round(Y), 4), -2)", lambda t: t.y.round().clip(-2, 4)),
        ("y >= 2.5", lambda t: t.y >= 2.5),
        ("said == truth", lambda t: t.said == t.truth),
        ("(said != 'a') * y", lambda t: (t.said != "a") * t.y),
    ],
)
def test_a_formula_gives_what_pandas_does(tmp_path, formula, expected):
    path = save(tmp_path / "f.csv", forecasts())
    result = boot.ci(path, compute=f"score={formula}", no_item=True, **MEAN)
    assert result.estimate[0] == pytest.approx(expected(forecasts()).mean())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y.sum()", "not understood"),
        ("print(y)", "not understood"),
        ("abs(y, y)", "not understood"),
        ("1 < y < 2", "not understood"),
        ("y +", "not a formula"),
        ("2 * 3", "names no column"),
        ("nothing + 1", "has no column 'nothing'"),
        ("said + 1", "is not a number"),
        ("said < truth", "is not a number"),
        ("-" * 600 + "y", "more than 500"),
    ],
)
def test_a_formula_is_only_arithmetic(formula, message):
    assert_refused(forecasts(), message, compute={"score": formula}, **MEAN)


def test_a_comparison_with_a_missing_cell_is_missing():
    table = forecasts()
    table.loc[3, ["y", "said"]] = None
    for formula in ("y > 2", "said == truth"):
        assert "fill_missing" in questions(table, compute={"score": formula}, no_item=True, **MEAN)


def test_sheets_are_stacked(tmp_path):
    table = results()
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name, rows in table.groupby("model"):
            rows.drop(columns="model").to_excel(book, sheet_name=name, index=False)
    assert {"records": "new,old"} in offered(path, **MEAN)
    assert contents(path, records="*", model_column="sheet", **MEAN) == contents(table, **MEAN)


def test_records_are_found_through_lists(tmp_path):
    table = results()
    runs = [
        {"model": model, "run": int(run), "steps": rows[["item", "score"]].to_dict("records")}
        for (model, run), rows in table.groupby(["model", "run"])
    ]
    for name, document in (("runs.steps", {"runs": runs}), ("steps", runs)):
        path = save(tmp_path / "nested.json", json.dumps(document))
        assert contents(path, records=name, **MEAN) == contents(table, **MEAN)
    assert_refused(path, "--records", explode="steps", score="steps", **MEAN)


def test_the_note_on_a_range_gives_the_interval_without_it():
    table = results(runs=1).assign(score=lambda rows: 0.8 + rows.score / 50)
    (note,) = [n for n in boot.diff(table, **MEAN).note[0].split(" | ") if "--range none" in n]
    free = boot.diff(table, range="none", **MEAN)
    assert f"[{free.low[0]:.3g}, {free.high[0]:.3g}]" in note


def test_the_result_lines_of_a_printed_log_are_extracted(tmp_path):
    table = results(tasks=1).drop(columns="item")
    lines = [f"Run {row.run} of {row.model}: {row.score}\n----\n" for row in table.itertuples()]
    path = save(tmp_path / "train.out", "".join(lines))
    options = {"columns": "line", "extract": "line=Run {run} of {model}: {score}", **MEAN}
    assert_refused(path, "line 2", "--drop-missing", **options)
    assert contents(path, drop_missing=True, **options) == contents(table, **MEAN)
    assert any("Left out 6 rows" in note for note in read(path, drop_missing=True, **options).notes)


def test_rows_without_a_header_are_named_in_arff_and_json(tmp_path):
    table, names = results(), "model,run,item,score"
    declarations = "@RELATION r\n\n@ATTRIBUTE model {new, old}\n@ATTRIBUTE run NUMERIC\n\n@DATA\n"
    arff = save(tmp_path / "r.arff", declarations + table.to_csv(index=False, header=False))
    lists = save(tmp_path / "r.json", table.to_json(orient="values"))
    for path in (arff, lists):
        assert contents(path, columns=names, **MEAN) == contents(table, **MEAN)
    values = save(tmp_path / "v.json", "[1, 2, 6]")
    assert_refused(values, "--columns", **MEAN)
    assert boot.ci(values, columns="score", **MEAN).estimate[0] == pytest.approx(3)


def test_clusters_come_from_another_file(tmp_path):
    table = results(tasks=12).assign(site=lambda rows: rows.item.str[1:].astype(int) // 2)
    sites = save(tmp_path / "sites.csv", table[["item", "site"]].drop_duplicates())
    joined = boot.diff(table.drop(columns="site"), labels=sites, cluster_by="site", **MEAN)
    whole = boot.diff(table, cluster_by="site", **MEAN)
    pd.testing.assert_frame_equal(joined, whole)
    assert_refused(table.drop(columns="site"), "reads no label", labels=sites, **MEAN)


def test_only_the_later_parts_of_an_id_may_be_empty():
    table = results().assign(variant=lambda rows: np.where(rows.item == "t1", "b", ""))
    assert contents(table, item="item,variant", **MEAN) == contents(table, ignore="variant", **MEAN)
    assert_refused(table, "the cell is empty", item="variant,item", **MEAN)


def test_a_date_that_is_a_number_in_the_item_is_a_question():
    table = results().assign(date=lambda rows: 20240101 + rows.pop("item").str[1:].astype(int))
    assert offered(table, item="date", **MEAN) == [{"time": "date"}, {"no_time": True}]


def test_the_models_of_a_pair_may_be_called_data_sets():
    table, options = results(), {"pair": "new:old", **MEAN}
    renamed = table.rename(columns={"model": "dataset"})
    assert contents(renamed, **options) == contents(table, **options)


def test_a_column_of_fractions_names_no_tasks():
    table = results(tasks=1).drop(columns="item")
    table = pd.concat([table, table]).assign(**{"val metric": np.arange(12) // 4 / 7})
    assert read(table, no_item=True, **MEAN).roles.unused == ("val metric",)


CELLS = [
    [0.5, 1.5, 2.5],
    [0, 1, None],
    ["new", "old", "new"],
    ["new_1/x", "", "mean"],
    [[], [], []],
    [[0.5], [], [1.0, 2.0]],
    [["u"], ["v", "w"], None],
    [None] * 3,
    [True, False, True],
]


@pytest.mark.parametrize("seed", range(10))
def test_any_reshaping_gives_a_study_or_a_message(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for _ in range(20):
        names = rng.choice(["model", "item", "score", "b1", "b2", "a b", "row"], 3, replace=False)
        table = pd.DataFrame({name: CELLS[rng.integers(len(CELLS))] for name in names})
        one, other, third = map(str, rng.choice(names, 3))
        options = {
            "melt": str(rng.choice(["{item}", "b{run}", one])),
            "explode": one,
            "extract": {other: "{model}_*"},
            "compute": {"score": f"`{one}` == `{other}`"},
            "ignore": third,
            "item": "row",
            "drop_missing": True,
        }
        chosen = {name: value for name, value in options.items() if rng.random() < 0.35}
        path = save(tmp_path / f"t.{rng.choice(['csv', 'parquet'])}", table)
        try:
            groups = list(read(path, **chosen, **MEAN).groups)
        except boot.InputError as error:
            assert re.search(r"--[a-z]+|t\.(csv|parquet)", str(error))  # noqa: PT017
        else:
            assert all(group.rows for group in groups)


def test_the_names_of_files_can_be_ignored(tmp_path):
    table = results(runs=1).drop(columns="run")
    for model, name in (("new", "cv{}"), ("old", "gap{}_final")):
        rows = table[table.model == model].drop(columns="model")
        for part in range(3):
            save(tmp_path / model / f"{name.format(part)}.csv", rows[part::3])
    paths, options = [tmp_path / "new", tmp_path / "old"], {"command": "diff", **MEAN}
    assert {"ignore": "file"} in offered(paths, **options)
    assert contents(paths, ignore="file", **options) == contents(table, **options)


def test_the_rows_of_a_melted_file_may_be_its_runs():
    table = results().query("model == 'new'").drop(columns="model").assign(run=lambda t: t.run + 1)
    by_run = table.pivot(index="run", columns="item", values="score").reset_index(drop=True)
    assert contents(by_run, melt="{item}", run="row", **MEAN) == contents(table, **MEAN)


def test_an_alias_names_the_same_column_in_other_files(tmp_path):
    table = results()
    for model, name in (("new", "score"), ("old", "acc")):
        rows = table[table.model == model].drop(columns="model")
        save(tmp_path / f"{model}.csv", rows.rename(columns={"score": name}))
    assert_refused(tmp_path, "--alias 'score=NAME'", **MEAN)
    assert contents(tmp_path, alias="score=acc", **MEAN) == contents(table, **MEAN)


def test_an_alias_joins_the_columns_of_unlike_sheets(tmp_path):
    table = results()
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for model in ("new", "old"):
            rows = table[table.model == model].drop(columns="model")
            rows.rename(columns={"score": model}).to_excel(book, sheet_name=model, index=False)
    options = {"records": "*", "alias": "score=new,old", "model_column": "sheet"}
    assert contents(path, **options, **MEAN) == contents(table, **MEAN)
    both = wide(table, ["model"], "{model}")
    assert contents(both, alias="score=old,new", **MEAN) == contents(both, score="old", **MEAN)


def test_labels_whose_id_has_another_name_are_offered_an_alias(tmp_path):
    table = pd.DataFrame({"image": list("abcdef"), "label": [0, 1, 1, 0, 0, 1], "score": range(6)})
    labels = table[::-1].drop(columns="score").rename(columns={"image": "picture"})
    options = {"labels": save(tmp_path / "labels.csv", labels)}
    scores = save(tmp_path / "scores.csv", table.drop(columns="label"))
    answer = offered(scores, **options)[0]
    assert answer == {"alias": "image=picture", "item": "image"}
    assert contents(scores, **options, **answer) == contents(table, item="image")


def test_models_with_numbers_for_names_are_asked_about():
    table = results().replace({"new": 1, "old": 2}).rename(columns={"model": "arm"})
    assert questions(table, pair="1:2", **MEAN)["model_column"].candidates == ["arm"]


@pytest.mark.parametrize("where", [{}, {"where": "model=forest"}])
def test_files_are_the_models_where_their_column_model_has_one_value(tmp_path, where):
    table, paths = results(), []
    for name, rows in table.groupby("model"):
        parts = [rows.assign(model=model) for model in ["forest", "tree"][: 1 + len(where)]]
        paths.append(save(tmp_path / f"{name}.csv", pd.concat(parts)))
    options = {"command": "diff", **MEAN}
    assert contents(paths, **where, **options) == contents(table, **options)


def test_a_ranking_is_offered_all_columns_of_numbers():
    table = wide(results(), ["model"], "{model}").assign(other=0.5, family="x")
    options = {"command": "rank", "better": "higher", **MEAN}
    assert {"score": "*"} in offered(table, **options)
    assert read(table, score="*", **options).roles.scores == ("new", "old", "other")


def test_a_formula_rounds_to_decimals():
    table = results()
    rounded = table.assign(score=table.score.round(1))
    assert contents(table, compute="score=round(score, 1)", **MEAN) == contents(rounded, **MEAN)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("run>=1", "run >= 1"),
        ("size < 2.5", "size < 2.5"),
        ("size>-1", "size > -1"),
        ("day<=2024-01-02", "day <= '2024-01-02'"),
        ("row>18", "index >= 18"),
        ("row!=1,19", "index not in (0, 18)"),
    ],
)
def test_comparisons_in_where(tmp_path, suffix, condition, query):
    table = results()
    table["size"] = table["item"].str[1].astype(float).replace(0, np.nan)
    table["day"] = table.run.map(lambda run: f"2024-01-0{run + 1}")
    path, options = save(tmp_path / f"a.{suffix}", table), {"model_column": "model", **MEAN}
    assert contents(path, where=condition, **options) == contents(table.query(query), **options)


def test_a_formula_uses_the_columns_of_paths(tmp_path):
    for scale in (1, 10):
        save(tmp_path / f"scale{scale}.csv", pd.DataFrame({"x": [1.5, 2]}))
    options = {"name_pattern": "scale{scale}", "compute": "score=x * scale", "score": "score"}
    assert boot.ci(tmp_path, **options, **MEAN).estimate.tolist() == [1.75, 17.5]


def test_a_sheet_with_two_tables_is_a_question(tmp_path):
    first = pd.DataFrame({"task": [*"abcd", None], "new": [1, 2, 4, 5, 3], "old": [2, 3, 1, 2, 2]})
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        first.to_excel(book, index=False)
        (first[["new", "old"]] * 2).to_excel(book, index=False, startrow=7, startcol=1)
    options = {"pair": "new:old", **MEAN}
    answer = offered(path, **options)[0]
    assert answer == {"records": "Sheet1!A1:C6"}
    assert contents(path, **answer, **options) == contents(first[:4], **options)
    assert "without a name" in read(path, **answer, **options).notes[0]
    assert boot.diff(path, records="B8:C12", **options).estimate[0] == 2


def test_a_last_row_without_a_name_stays_unless_it_is_a_summary():
    table = pd.DataFrame({"name": [*"abc", None], "score": [1.5, 2, 4, 9]})
    assert boot.ci(table, **MEAN).rows[0] == 4


def test_equally_long_files_without_ids_get_a_note_on_pairing(tmp_path):
    paths = [save(tmp_path / f"{name}.csv", "score\n1\n2\n4\n") for name in "ab"]
    save(paths[1], "score\n3\n5\n6\n")
    assert "--item row" in read(paths, command="diff", **MEAN).notes[0]
    assert not read(paths, command="diff", item="row", **MEAN).notes


def test_a_refusal_says_what_was_passed_over(tmp_path):
    np.savez(path := tmp_path / "a.npz", x=np.arange(5), y=np.arange(5), loss=np.arange(3))
    assert_refused(path, "Note: Passed over the arrays 'loss'", compute="score=2 * loss", **MEAN)


def test_columns_replace_a_header_unless_it_contradicts_them(tmp_path):
    path = save(tmp_path / "a.csv", "name,acc\na,1.5\nb,2.5\n")
    assert boot.ci(path, columns="item,score", **MEAN).estimate[0] == 2
    assert_refused(path, "line 1", columns="acc,score", score="score", **MEAN)


@pytest.mark.parametrize(("word", "is_fold"), [("fold", True), ("seed", False)])
def test_a_pattern_says_that_its_runs_are_folds(word, is_fold):
    table = wide(results(tasks=1), ["run"], word + "{run}").drop(columns="item")
    assert bool(read(table, melt=word + "{run}", **MEAN).roles.fold) == is_fold


def test_rows_without_an_id_are_left_out_when_asked():
    table = results()
    with_gap = pd.concat([table[:1].assign(item=None), table])
    assert_refused(with_gap, "--where 'item!='", **MEAN)
    assert contents(with_gap, drop_missing=True, **MEAN) == contents(table, **MEAN)
    assert "empty cell in 'item': 1" in read(with_gap, drop_missing=True, **MEAN).notes[0]


@pytest.mark.parametrize("lines", ["3:6", "3:-3"])
def test_a_range_of_lines(tmp_path, lines):
    text = "a,b\n1,2\nitem,x,score\nq,0,1.5\nr,0,2\ns,0,4\n\nbest,4\nworst,1.5\n"
    path = save(tmp_path / "a.csv", text)
    assert boot.ci(path, records=lines, **MEAN).estimate[0] == 2.5
    assert_refused(path, "line 8", "--records 3:7", records="3:", **MEAN)
    assert_refused(path, "nothing in the lines", records="20:30", **MEAN)


def test_a_formula_numbers_the_rows():
    table = results(runs=1)
    options = {"compute": "item=row - 6 * floor((row - 1) / 6)", "pair": "new:old", **MEAN}
    assert contents(table.drop(columns="item"), **options) == contents(
        table, pair="new:old", **MEAN
    )


def test_lengths_of_sequences_give_clusters(tmp_path):
    lengths, score = np.array([3, 1, 4, 2]), np.arange(10.0)
    np.savez(path := tmp_path / "a.npz", score=score, lengths=lengths)
    (group,) = read(path, cluster_by="lengths", **MEAN).groups
    assert group.cluster.tolist() == [0, 0, 0, 1, 2, 2, 2, 2, 3, 3]


def test_a_wildcard_reaches_into_large_objects(tmp_path):
    models = {f"m{number}": {"acc": number, "time": 1} for number in range(30)}
    path = save(tmp_path / "a.json", json.dumps([{"item": n, "by": models} for n in range(3)]))
    assert len(read(path, score="by.*.acc", **MEAN).roles.scores) == 30


def test_a_log_is_read_in_whole_lines(tmp_path):
    noise = 'a | b | c\n"never closed, x;y\n\n  \nok\t1\t2\n'
    for name in "ab":
        text = "".join(f'{noise}fold {run}: "acc" {run / 4}, done\n' for run in range(3))
        save(tmp_path / f"{name}.txt", text)
    options = {"columns": "line", "drop_missing": True, **MEAN}
    result = boot.ci(tmp_path, extract='line=fold {run}: "acc" {score},*', **options)
    assert result.estimate.tolist() == [0.25, 0.25]
    assert_refused(tmp_path / "a.txt", "no row fits", extract="line=x {score}", **options)


@pytest.mark.parametrize("where", ["row<=2", "name!=name,c"])
def test_a_formula_does_not_read_the_rows_that_where_leaves_out(tmp_path, where):
    path = save(tmp_path / "a.csv", "name,cost\na,1\nb,4\nname,seconds\nc,9\n")
    options = {"compute": "score=sqrt(cost)", **MEAN}
    assert boot.ci(path, where=where, **options).estimate[0] == 1.5
    assert_refused(path, "line 4", "'seconds' is not a number", where="row>1", **options)


def test_columns_that_are_all_named_like_summaries_are_melted():
    table = pd.DataFrame({"run": [1, 2], "mean_a": [1.5, 2], "mean_b": [3, 5.5]})
    assert boot.ci(table, melt="mean_{item}", **MEAN).estimate[0] == 3


def test_a_word_in_a_table_of_words_is_no_header(tmp_path):
    path = save(tmp_path / "a.csv", "ref,hyp\nthe,the\ncase,case\nof,off\na,a\n")
    assert boot.ci(path, compute="right=ref == hyp", score="right", **MEAN).estimate[0] == 0.75
