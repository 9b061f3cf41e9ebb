"""`boot example`, `boot power` and `boot coverage` from the command line."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import boot
from boot.simulation.model import Design, as_frame, simulate
from boot_cli.app import run

QUICK = "--studies 5 --resamples 20"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    as_frame(simulate(Design(4, 30), np.random.default_rng(0))).to_csv("s.csv", index=False)

    def call(line):
        return run(line.split()), *capsys.readouterr()

    return call


def test_the_example_is_the_committed_one_and_feeds_the_other_commands(command, project):
    assert command("example")[0] == 0
    draws = Path("outputs/phase05/draws")
    for name in ("README.md", "synthetic_beta_run12.csv"):
        assert (draws / name).read_text("utf-8") == (project / draws / name).read_text("utf-8")
    for name in ("diff", "ci", "power"):
        code, out, _ = command(name)
        assert code == 0
        assert max(map(len, out.splitlines())) <= 80


def test_the_example_overwrites_nothing(command):
    Path("notes").mkdir()
    Path("notes/README.md").write_text("mine")
    before = set(Path().rglob("*"))
    for folder, words in [(".", "holds tables"), ("notes", "overwrite"), ("s.csv", "not a folder")]:
        code, _, err = command(f"example {folder}")
        assert code == 2
        assert words in err
    assert set(Path().rglob("*")) == before
    assert Path("notes/README.md").read_text() == "mine"


def test_coverage_writes_what_python_returns(command):
    code, out, _ = command(f"coverage {QUICK} --out c.csv --plot c.svg")
    assert code == 0
    assert "too few studies" in out
    written = pd.read_csv("c.csv", engine="pyarrow")
    columns = ["runs", "interval", "coverage", "coverage_se", "width"]
    assert written[columns].equals(boot.coverage(studies=5, resamples=20)[columns])
    assert "expanded" in Path("c.svg").read_text("utf-8")


@pytest.mark.parametrize(
    "options", ["--runs 1 --items 40 --method all,delong", "--runs 3,5 --items 20", "--like s.csv"]
)
def test_coverage_of_designs(command, options):
    code, out, _ = command(f"coverage {QUICK} {options} --plot c.svg")
    assert code == 0
    assert "d − e" in out
    assert "two-level" in Path("c.svg").read_text("utf-8")


def test_the_figure_of_one_group_names_it(command):
    command("example")
    like = "--like outputs/phase05/draws --where platform=beta --where n_ref=25"
    assert command(f"coverage {QUICK} {like} --plot c.svg")[0] == 0
    assert "platform=beta, n_ref=25" in Path("c.svg").read_text("utf-8")


def test_power_leads_with_the_fewest_rows(command):
    code, out, _ = command("power s.csv --margin 0.05 --plot p.svg")
    assert code == 0
    assert re.search(r"not-worse at a margin of 0.05[^:]*:\s+with the fewest rows", out)


def test_power_says_what_can_never_get_there(command):
    code, out, _ = command("power s.csv --detect 0.02 --plot p.svg")
    assert code == 0
    assert "more runs alone: never" in out
    assert "target 0.02" in Path("p.svg").read_text("utf-8")
    rows = json.loads(command("power s.csv --detect 0.02 --format json")[1])
    assert [row["runs"] for row in rows if row["plan"] == "more-runs"] == [None]


@pytest.mark.parametrize("line", ["power s.csv", f"coverage --like s.csv {QUICK}"])
def test_inputs_are_not_overwritten(command, line):
    before = Path("s.csv").read_bytes()
    assert command(f"{line} --out s.csv")[0] == 2
    assert Path("s.csv").read_bytes() == before


@pytest.mark.parametrize("line", ["power .", f"coverage --like . {QUICK}"])
def test_a_result_beside_the_tables_is_not_read_back(command, line):
    first = command(f"{line} --out result.csv")
    assert first[0] == 0
    assert command(f"{line} --out result.csv")[:2] == first[:2]


def test_power_exits_with_4_where_a_group_has_no_interval(command):
    command("example")
    code, _, err = command("power --by attack --where platform=alpha --where n_ref=10")
    assert code == 4
    assert "the rows have one class" in err
