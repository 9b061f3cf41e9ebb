"""Folders, file names, the long layout, and the options that choose rows."""

import os
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import boot
from boot.tables.files.finding import find_files
from score_tables import CLEAN, assert_refused, contents, frame, offered, only_group, read, save

STUDY = frame(platform=["polis", "dao"], n_ref=["all", "10", "25"], attack=["none", "x", "y"])


def hive(folder, table, keys, name="part-0.csv"):
    for values, part in table.groupby(keys):
        levels = [f"{key}={value}" for key, value in zip(keys, values, strict=True)]
        save(folder.joinpath(*levels, name), part.drop(columns=keys))
    return folder


def long(table):
    keys = [name for name in table.columns if name not in ("d", "e")]
    return table.melt(keys, ["d", "e"], "model", "score").sample(frac=1, random_state=0)


def test_a_folder_passes_over_what_is_no_table(tmp_path):
    table = save(tmp_path / "deep" / "s.csv", CLEAN)
    for name in (
        ".hidden.csv",
        "_SUCCESS",
        "README.csv",
        "~$s.xlsx",
        "manifest.json",
        ".git/a.csv",
    ):
        save(tmp_path / name, "junk")
    save(tmp_path / "summary.csv", boot.diff(table, resamples=10))
    save(tmp_path / "power.csv", boot.power(table, resamples=50))
    save(tmp_path / "coverage.csv", boot.coverage(runs=3, studies=10, resamples=10))
    save(tmp_path / "inspect.csv", boot.inspect(table))
    pq.write_table(pa.table(frame()).replace_schema_metadata({"boot": "1"}), tmp_path / "r.parquet")
    if os.name == "posix":
        (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    save(tmp_path / "run3.txt", CLEAN)
    study = read(tmp_path)
    assert list(study.files) == find_files(tmp_path) == [table]
    assert "run3.txt" in study.notes[0]
    assert_refused(tmp_path / "summary.csv", "a result that boot wrote")


def test_paths_that_lead_to_no_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_refused(None, "outputs/phase05/draws", "boot example")
    assert_refused(tmp_path, "No score tables")
    assert_refused(tmp_path.glob("*.csv"), "empty")
    save(tmp_path / "scores.csv", CLEAN)
    assert_refused("score.csv", "does not exist", "Did you mean 'scores.csv'?")
    assert_refused(save(tmp_path / "s.pkl", b"\x80"), "does not read .pkl")


def test_one_file_named_twice_is_read_once_but_a_copy_is_refused(tmp_path):
    path = save(tmp_path / "s.csv", CLEAN)
    assert contents([path, tmp_path, str(path)]) == contents(path)
    save(tmp_path / "s (1).csv", CLEAN)
    assert_refused(tmp_path, "s.csv and", "s (1).csv are identical")
    assert_refused(tmp_path, "identical", no_item=True)


def test_a_file_that_lacks_a_column_of_the_others(tmp_path):
    save(tmp_path / "1.csv", frame(run=[1]))
    save(tmp_path / "2.csv", frame(run=[2]).assign(sample_weight=2))
    assert_refused(tmp_path, "1.csv has no column 'sample_weight'")


def test_a_file_without_rows_gets_a_note(tmp_path):
    save(tmp_path / "1.csv", frame())
    save(tmp_path / "2.csv", frame()[:0])
    assert "2.csv" in read(tmp_path).notes[0]


def test_hive_folders_give_the_flat_result(tmp_path):
    folder = tmp_path / "lr=0.1" / "draws"
    pq.write_to_dataset(pa.table(STUDY), folder, ["run", "attack", "platform"])
    assert contents(folder) == contents(STUDY)
    assert contents(list(folder.rglob("*.parquet"))) == contents(STUDY)


def test_hive_keys_without_a_role_are_groups(tmp_path):
    table = frame(site=["a/b c", "z"]).rename(columns={"d": "score"}).drop(columns="e")
    pq.write_to_dataset(pa.table(table.assign(d=5)), tmp_path, ["site", "d"])
    assert contents(tmp_path) == contents(table.assign(d=5), by="site,d")
    assert contents(tmp_path / "site=z") == contents(tmp_path, where="site=z")


def test_a_file_may_repeat_its_path_but_not_contradict_it(tmp_path):
    save(tmp_path / "run=01" / "s.csv", frame(run=[1]))
    assert only_group(tmp_path).run_names == ["01"]
    save(tmp_path / "run=02" / "s.csv", frame(run=[3]))
    assert_refused(tmp_path, "line 2", "'3' contradicts")


def test_a_column_in_some_paths_and_in_the_other_files(tmp_path):
    table = frame(platform=["x", "y"])
    hive(tmp_path, table[table.platform == "x"], ["platform"])
    save(tmp_path / "y.csv", table[table.platform == "y"])
    assert contents(tmp_path) == contents(table)


@pytest.mark.parametrize("name", ["v2_seed{}.csv", "seed{}/scores.csv"])
def test_one_run_per_file(tmp_path, name):
    table = frame(run=[1, 2, 10])
    for run, part in table.groupby("run"):
        save(tmp_path / name.format(run), part.drop(columns="run"))
    assert contents(tmp_path)[0][2:] == contents(table)[0][2:]
    assert only_group(tmp_path).run_names[2] == name.format(10).removesuffix(".csv")


def test_the_pieces_of_one_table_are_one_run(tmp_path):
    table = frame(run=[1]).drop(columns="run")
    for index in range(2):
        save(tmp_path / f"part-0000{index}.parquet", table[index::2])
    assert contents(tmp_path) == contents(table)


def test_names_that_hold_more_than_a_run_are_a_question(tmp_path):
    for (platform, run), part in STUDY.groupby(["platform", "run"]):
        save(tmp_path / f"{platform}_r{run}.csv.gz", part.drop(columns=["platform", "run"]))
    assert {"by": "file"} in offered(tmp_path)
    assert [g[1:] for g in contents(tmp_path, by="file", where="n_ref=10")] == [
        (["r1", "r2"], *g[2:]) for g in contents(STUDY, where="n_ref=10")
    ]
    for pattern in ("{platform}_r{run}", "{platform}_*r{run}.csv.gz"):
        assert contents(tmp_path, name_pattern=pattern) == contents(STUDY)
    assert_refused(tmp_path, "does not match", name_pattern="{platform}-{run}")
    assert_refused(tmp_path, "braces", name_pattern="{platform")
    assert_refused(save(tmp_path / "a_b_c.csv", CLEAN), "two ways", name_pattern="{x}_{z}")


def test_names_with_two_counters_are_a_question(tmp_path):
    for name in ("n10_r1", "n10_r2", "n25_r1"):
        save(tmp_path / f"{name}.csv", frame(run=[name]).rename(columns={"run": "note"}))
    assert_refused(tmp_path, "'n10', 'n25'", "--by file")


def test_where_keeps_rows_and_ignores_faults_in_the_others():
    kept = (STUDY.platform == "dao") & (STUDY.n_ref != "all")
    faulty = STUDY.astype(object)
    faulty.loc[~kept, ["d", "label"]] = "failed"
    assert contents(faulty, where=["Platform=DAO", "n_ref=10,25.0"]) == contents(STUDY[kept])


def test_where_refuses_what_matches_nothing():
    assert_refused(STUDY, "Did you mean 'polis'?", where="platform=dao,pols")
    assert_refused(STUDY, "Did you mean 'platform'?", where="platfrom=dao")
    assert_refused(frame(), "No row meets", where=["item=a", "label=1"])


def test_control_rows_join_every_group_of_their_family():
    table = STUDY[(STUDY.platform == "dao") | (STUDY.attack != "y")]
    expected = [
        ([*group[0], attack], *group[1:])
        for attack in "xy"
        for group in contents(table, where=f"attack=none,{attack}")
        if (group[0][0], attack) != ("polis", "y")
    ]
    found = contents(table, by="attack", control="attack=none")
    assert found == sorted(expected, key=lambda group: group[0])
    only_x = contents(table, by="attack", control="attack=none", where="attack=x")
    assert only_x == [group for group in found if group[0][2] == "x"]


def test_controls_in_two_columns():
    attacked = frame(attack=["x", "y"], strength=[1, 2])
    table = pd.concat([frame(attack=["none"], strength=[0]), attacked])
    assert_refused(table, "no group to join", by="attack,strength", control="attack=none")
    groups = read(table, by="attack,strength", control=["attack=none", "strength=0"]).groups
    assert [(*group.key.values(), group.rows) for group in groups] == [
        (attack, strength, 16) for attack in "xy" for strength in "12"
    ]


def test_control_faults():
    assert_refused(STUDY, "--by attack", control="attack=none")
    assert_refused(STUDY, "Did you mean 'none'?", by="attack", control="attack=non")


def test_the_long_layout_equals_the_wide_one():
    assert contents(long(STUDY), model_column="model") == contents(STUDY)
    options = {"by": "attack", "control": "attack=none", "pair": "e:d"}
    assert contents(long(STUDY), model_column="model", **options) == contents(STUDY, **options)


def test_groups_can_be_compared_as_models():
    study = read(STUDY, model_column="n_ref", score="d", pair="25:10")
    assert (study.roles.scores, study.roles.groups) == (("25", "10"), ("platform",))
    alone = only_group(STUDY, where=["platform=dao", "n_ref=25"])
    assert (study.groups[0].scores["25"] == alone.scores["d"]).all()


def test_a_row_that_one_model_lacks():
    table = long(frame()).drop(index=10)
    assert_refused(
        table, "run='1', item='c'", "'e' lacks 1 of 8", "--drop-missing", model_column="model"
    )
    wide = frame().assign(e=lambda wide: wide.e.mask(wide.index == 2))
    assert contents(table, model_column="model", drop_missing=True) == contents(
        wide, drop_missing=True
    )


def test_models_that_nobody_asked_for_change_nothing():
    other = long(frame(run=[7])).query("model == 'd'").assign(model="f")
    table = pd.concat([long(frame()), other])
    assert contents(table, model_column="model", pair="d:e") == contents(frame())
    assert contents(table, model_column="model", pair="d:e", drop_missing=True) == contents(frame())


@pytest.mark.parametrize("column", ["label", "sample_weight"])
def test_models_must_agree_on_an_item(column):
    table = long(frame().assign(sample_weight=1))
    table.loc[9, column] = 0
    assert_refused(table, "disagree", "item='b'", column, model_column="model")


def test_the_long_layout_needs_a_key_and_known_models():
    table = long(frame())
    assert_refused(table.drop(columns="item"), "--item", "--no-item", model_column="model")
    assert_refused(table, "no model 'f'", "'d', 'e'", model_column="model", pair="d:f")
    assert_refused(pd.concat([table] * 2), "same key", command="diff", keep_repeats=True)
    assert only_group(pd.concat([table] * 2), keep_repeats=True).rows == 2 * len(table)
    assert {"score": "d"} in offered(STUDY, model_column="n_ref")


@pytest.mark.parametrize(
    ("keys", "options", "in_parts"),
    [
        (["platform"], {}, True),
        (["n_ref", "run", "platform"], {"where": ["n_ref=10,all", "item=a,b"]}, True),
        (["platform", "n_ref", "attack"], {"by": "attack", "control": "attack=none"}, True),
        (["platform", "n_ref"], {"model_column": "n_ref", "score": "d"}, True),
        (["platform"], {"metric": "mean"}, True),
        (["n_ref"], {}, False),
        (["attack"], {"by": "attack", "control": "attack=none"}, False),
    ],
)
def test_lazy_reading_gives_the_same_study(tmp_path, keys, options, in_parts):
    folder = hive(tmp_path, STUDY, keys)
    lazy = read(folder, lazy=True, **options)
    assert isinstance(lazy.groups, Sequence) != in_parts
    assert lazy.roles == read(folder, **options).roles
    assert contents(folder, lazy=True, **options) == contents(STUDY, **options)
    assert len(list(lazy.groups)) == len(list(lazy.groups)) > 0


def test_lazy_reading_settles_labels_over_all_parts(tmp_path):
    table = frame(platform=["x", "y"])
    folder = hive(tmp_path, table.assign(label=table.platform.map({"x": 1, "y": 2})), ["platform"])
    assert_refused(folder, "--positive", lazy=True)
    assert [group.label.all() for group in read(folder, lazy=True, positive=2).groups] == [0, 1]


def test_lazy_reading_loads_a_part_only_when_it_is_reached(tmp_path):
    faulty = (STUDY.platform == "polis") & (STUDY.item == "a")
    folder = hive(tmp_path, STUDY.assign(d=STUDY.d.mask(faulty)), ["platform"])
    assert next(iter(read(folder, lazy=True).groups)).key["platform"] == "dao"
    assert_refused(folder, "platform=polis", "--drop-missing", lazy=True)


def test_a_cache_spares_later_calls_the_files(tmp_path):
    folder, cache = hive(tmp_path, STUDY, ["platform"]), {}
    assert contents(folder, cache=cache, score="d") == contents(STUDY, score="d")
    for path in find_files(folder):
        path.write_text("gone")
    options = {"score": "e", "by": "attack"}
    assert contents(folder, cache=cache, **options) == contents(STUDY, **options)


@pytest.mark.parametrize(("numbers", "is_asked"), [((1, 2, 3), True), ((18, 34, 50), False)])
def test_files_that_count_up_are_not_taken_for_models(tmp_path, numbers, is_asked):
    for number in numbers:
        save(tmp_path / f"net-{number}.csv", f"label,score\n0,0.{number}\n1,0.9\n")
    if is_asked:
        assert_refused(tmp_path, "--run file", "--model-column file")
    else:
        assert len(read(tmp_path).roles.scores) == 3
