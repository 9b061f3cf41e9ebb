import numpy as np
import pandas as pd
import pytest

import boot
from boot.bagging.results import Model, paired_gains
from boot.bagging.table import table_problem
from boot_config.bagging import BaggingSettings


@pytest.fixture
def frame():
    generator = np.random.default_rng(0)
    a, b = generator.normal(size=(2, 80)).round(3)
    return pd.DataFrame({"a": a, "b": b, "y": np.where(a + b > 0, "yes", "no")})


def problem_of(data, **options):
    problem, notes = table_problem(BaggingSettings(data=data, **{"label": "y", **options}))
    return problem, " ".join(notes)


def test_splits_are_disjoint_and_differ(frame):
    problem, _ = problem_of(frame)
    first, second = problem.split(0), problem.split(1)
    assert (len(first.train), len(first.test)) == (60, 20)
    together = np.vstack([first.train.features, first.test.features])
    assert len(np.unique(together, axis=0)) == 80
    assert first.test.labels.tolist() == (frame.y[first.rows] == "yes").tolist()
    assert first.rows.tolist() != second.rows.tolist()


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"train_size": 30}, (30, 50)),
        ({"test_size": 30}, (50, 30)),
        ({"train_size": 15, "test_size": 12}, (15, 12)),
    ],
)
def test_one_size_leaves_the_rest_to_the_other(frame, options, sizes):
    split = problem_of(frame, **options)[0].split(0)
    assert (len(split.train), len(split.test)) == sizes


def test_the_rows_of_an_item_stay_together(frame):
    problem, _ = problem_of(frame.assign(patient=np.arange(80) // 2), item="Patient")
    assert problem.feature_names == ["a", "b"]
    split = problem.split(0)
    assert set(np.bincount(split.rows // 2)) == {0, 2}
    assert pd.factorize(split.items)[0].tolist() == pd.factorize(split.rows // 2)[0].tolist()


def test_a_table_pasted_twice_is_no_easier(frame):
    noise = frame.assign(y=np.random.default_rng(1).integers(2, size=80))
    report = boot.bagging_demo(data=pd.concat([noise, noise]), label="y", trees=5)
    assert report.stability["mean"].max() < 65
    assert "earlier row: 80. That is too many" in " ".join(report.notes)


def test_rows_that_are_equal_by_chance_stay_independent():
    few_values = pd.DataFrame(np.random.default_rng(0).integers(2, size=(80, 3)), columns=[*"aby"])
    assert len(set(problem_of(few_values)[0].items)) == 80


@pytest.mark.parametrize(
    "column",
    [
        {"id": np.arange(80) * 7},
        {"PassengerId": np.arange(80) * 7},
        {"Unnamed: 0": np.arange(80) * 7},
        {"n": np.arange(80)[::-1]},
        {"name": [f"p{n}" for n in range(80)]},
        {"record": np.arange(80) ** 2},
        {"site": "Oslo"},
        {"empty": None},
    ],
    ids=lambda column: next(iter(column)),
)
def test_ids_and_constants_are_left_out_with_a_note(frame, column):
    problem, notes = problem_of(frame.assign(**column))
    assert problem.feature_names == ["a", "b"]
    assert f"Left out {next(iter(column))!r}" in notes


def test_words_that_end_in_id_and_named_columns_are_features(frame):
    wider = frame.assign(acid=frame.a * 2, LIPID=frame.a * 3, row=np.arange(80))
    assert problem_of(wider)[0].feature_names == ["LIPID", "a", "acid", "b"]
    assert problem_of(wider, features="row,b")[0].feature_names == ["b", "row"]
    assert problem_of(wider, ignore="acid,a")[0].feature_names == ["LIPID", "b"]


def test_text_and_missing_values(frame):
    mixed = frame.assign(a=[1.5, "NA", "?", None] * 20, c=["r", "g", "None", None] * 20)
    problem, notes = problem_of(mixed.assign(sex=["f", "m"] * 40))
    assert problem.feature_names == ["a", "b", "c=None", "c=g", "c=r", "sex=m"]
    assert np.isnan(problem.points.features[:4, 0]).tolist() == [False, True, True, True]
    expected = [[0, 0, 1, 0], [0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 0, 1]]
    assert problem.points.features[:4, 2:].tolist() == expected
    assert "missing values of 'a', 'c'" in notes


@pytest.mark.parametrize(
    "rescale",
    [
        lambda x: x * 1e-12,
        lambda x: x + 1.7e9,
        lambda x: x * 1e300,
        lambda x: x.mask(x > 1, np.inf),
    ],
)
def test_numbers_beyond_single_precision_keep_their_order(frame, rescale):
    values = rescale(frame.a)
    features = problem_of(frame.assign(a=values))[0].points.features[:, 0]
    assert pd.Series(features).rank().tolist() == values.rank().tolist()
    assert np.diff(np.unique(features)).min() > 1e-7


def test_three_classes_are_learnt(frame):
    classes = frame.assign(y=pd.cut(frame.a, [-9, -0.5, 0.5, 9], labels=[*"lmh"]))
    report = boot.bagging_demo(data=classes, label="y", trees=9, sets=5)
    mean = report.stability.set_index(["learner", "trees"])["mean"]
    assert mean["deep", 9] > 90 > mean["stump", 1]


def test_a_rare_class_gets_the_accuracy_of_guessing_beside_it(frame):
    report = boot.bagging_demo(data=frame.assign(y=frame.index % 20 == 0), label="y", trees=5)
    assert "accuracy says little here" in report.findings["stability"][-1]


def test_a_column_that_gives_the_label_away_is_named(frame):
    assert "'code' alone gives the label" in problem_of(frame.assign(code=frame.y == "no"))[1]


def test_missing_labels_are_dropped_on_request(frame):
    problem, notes = problem_of(frame.assign(y=frame.y.mask(frame.index < 3)), drop_missing=True)
    assert problem.points.labels.tolist() == (frame.y[3:] == "yes").tolist()
    assert "missing label: 3" in notes


def test_intervals_over_splits_are_widened():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1500))
    frame = pd.DataFrame({"a": a, "b": b, "y": a + b > 2 * noise})
    results = boot.bagging_demo(data=frame, label="y", trees=5, sets=6).results
    as_if_fresh = BaggingSettings(trees=5)
    (plain,) = paired_gains(results.trials, [(Model("deep", 5), Model("deep", 1))], as_if_fresh)
    widened = results.gains[0]
    assert widened.high - widened.low == pytest.approx(2**0.5 * (plain.high - plain.low), rel=0.1)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f, {"label": "yy"}, "no column 'yy'. Did you mean 'y'"),
        (lambda f: f, {"label": "a"}, "like a measurement or an id"),
        (lambda f: f, {"features": "a,y"}, "'y' is the label"),
        (lambda f: f, {"train_size": 75}, "cannot give 75 to train on and 10 to test on"),
        (lambda f: f, {"max_features": 3}, "from 1 to 2"),
        (lambda f: f[:19], {}, "19 different rows are too few"),
        (lambda f: f[:0], {}, "0 different rows are too few"),
        (lambda f: f[["y"]], {}, "no column is left"),
        (lambda f: f[["a", "a", "y"]], {}, "2 columns named 'a'"),
        (lambda f: f.assign(y=1), {}, "is always '1'"),
        (lambda f: f.assign(y=["yes", "Yes", "no", "no"] * 20), {}, "both 'Yes' and 'yes'"),
        (
            lambda f: f.assign(y=f.y.mask(f.index == 6)),
            {},
            "row 6 .*'y': the label is missing",
        ),
        (
            lambda f: f.assign(a=[*f.a[:79], "12 kg"]),
            {},
            "row 79 .* '12 kg' is not a number.*--ignore a",
        ),
        (lambda f: f.assign(user_id=f.index // 2), {}, "Add --item user_id"),
        (lambda f: f.assign(c=[f"t{n % 60}" for n in f.index]), {}, "60 different texts"),
        (
            lambda f: f.assign(c=f.a.mask(f.index == 1)),
            {"item": "c"},
            "row 1 .*'c': the item",
        ),
        (lambda f: f.assign(a=f.index.map("${}".format)), {}, "row 0 .* is not a number"),
        (lambda f: pd.concat([f.assign(exam=f.index)] * 2), {}, "Add --item exam"),
        (lambda f: f.assign(y=f.y.mask(f.index == 4, "yes.")), {}, "row 4 .* no other row has"),
        (lambda f: f.to_numpy(), {}, "Give a path"),
    ],
)
def test_refusals_name_the_cause(frame, change, options, message):
    with pytest.raises(boot.InputError, match=message):
        problem_of(change(frame), **options)


def test_file_formats_give_the_same_points(frame, tmp_path):
    frame = frame.assign(b=frame.b.mask(frame.index == 2), c=["r", "g"] * 40, d=frame.a > 1)
    frame.to_csv(tmp_path / "comma.csv")
    frame.to_csv(tmp_path / "excel.csv", sep=";", decimal=",", encoding="utf-8-sig", index=False)
    frame.iloc[:, ::-1].to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    expected = problem_of(frame)[0].points
    for path in tmp_path.iterdir():
        points = problem_of(path)[0].points
        assert np.array_equal(points.features, expected.features, equal_nan=True), path.name
        assert np.array_equal(points.labels, expected.labels)
