import io
import sys
from pathlib import Path

import pytest

from boot_cli.output.naming import default_csv_path
from boot_config.analysis import CiSettings, DiffSettings, RankSettings


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def name(*paths, **options):
    for path in map(Path, paths):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    return default_csv_path([Path(path) for path in paths], DiffSettings(**options)).as_posix()


def test_each_command_and_label_file_has_its_own_name(tmp_path):
    assert default_csv_path(None, RankSettings()).name == "rank_crossed-t.csv"
    first, second = (default_csv_path(None, CiSettings(labels=tmp_path / x)) for x in "ab")
    assert first != second


def test_a_study_method_pools_by_default_so_saying_so_renames_nothing():
    settings = CiSettings(method="two-level", average="pooled")
    assert default_csv_path(None, settings).name == "ci_two-level.csv"


def test_plain_names():
    assert name() == name("outputs/phase05/draws") == "outputs/phase05/diff_crossed-t.csv"
    assert name(method="two-level") == "outputs/phase05/diff_two-level.csv"
    assert name("scores.csv.gz") == "outputs/scores_diff_crossed-t.csv"
    assert default_csv_path(None, CiSettings()).name == "ci_crossed-t.csv"


def test_what_changes_no_result_changes_no_name():
    assert name(threads=1, cluster="tcp://x", require="higher", seed=0, level=0.95) == name()
    assert name("a/x.csv", "b/y.csv") == name(Path("a/x.csv").resolve(), "b/y.csv")
    assert name(where=["a=1", "b=2"]) == name(where=["b=2", "a=1"])


def test_every_analysis_has_its_own_name():
    changes = [
        *(
            {"method": each}
            for each in ("crossed-t,two-level", "all", "two-level", "two-level,crossed")
        ),
        *({"where": each} for each in ("a=1", "a=2")),
        *({switch: True} for switch in ("drop_missing", "simultaneous", "no_weight", "no_item")),
        *({option: "x"} for option in ("run", "item", "label", "by", "positive", "baseline")),
        {"seed": 1},
        {"resamples": 500},
        {"level": 0.9},
        {"pair": "e:d"},
        {"margin": 0.1},
        {"metric": "ap"},
        {"average": "runs"},
        {"method": "two-level", "interval": "bca"},
        {},
    ]
    inputs = ["x.csv", "x.parquet", "a/x.csv", "b/x.csv", "x y.csv", "x-y.csv", "draws"]
    names = [name(**options) for options in changes] + [name(path) for path in inputs]
    names += [name("a/x.csv", "b/x.csv"), name("a/x.csv", "b/y.csv"), name("b/y.csv", "a/x.csv")]
    assert len(set(names)) == len(names)


def test_a_strange_input_gives_an_ordinary_name():
    path = Path(name("." + "平" * 80 + "\x1b.csv"))
    assert path.parent == Path("outputs")
    assert path.name.startswith("平")
    assert len(path.name.encode()) < 255


def test_standard_input_is_named_after_its_content(monkeypatch):
    names = []
    for content in (b"score\n1\n", b"score\n2\n", b"score\n1\n"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        names.append(default_csv_path([Path("-")], CiSettings()).name)
    assert names[0] == names[2] != names[1]
    assert names[0].startswith("stdin_ci_")
