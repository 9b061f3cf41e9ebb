"""The two commands from end to end, mostly in this process, which is quicker."""

import errno
import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import boot
from boot.results.summary import CI_COLUMNS, DIFF_COLUMNS
from boot_cli import app

QUICK = ("--resamples", "200")


def scores(groups=("a", "b"), column="dataset"):
    """d is far better than e."""
    random = np.random.default_rng(0)
    frame = pd.MultiIndex.from_product(
        [groups, range(4), range(40)], names=[column, "run", "item"]
    ).to_frame(index=False)
    label = frame["item"] % 2
    return frame.assign(label=label, d=random.normal(2 * label), e=random.normal(0 * label))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `boot` beside data/scores.csv, and returns (exit code, standard output, error)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    Path("data").mkdir()
    scores().to_csv("data/scores.csv", index=False)
    return lambda *arguments: (app.run(list(arguments)), *capsys.readouterr())


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(("name", "columns"), [("ci", CI_COLUMNS), ("diff", DIFF_COLUMNS)])
def test_the_csv_is_pythons_result_to_the_last_bit(name, columns, command):
    code, out, error = command(name, "data", *QUICK)
    (path,) = Path("outputs").iterdir()
    written = pd.read_csv(path, dtype=str)
    assert code == 0
    assert list(written) == ["dataset", *columns, "average", "df", "adjustments"]
    expected = getattr(boot, name)("data", resamples=200).select_dtypes("number")
    np.testing.assert_array_equal(written[list(expected)].map(float), expected.astype(float))
    assert f"Wrote {path}" in error
    assert "Wrote" not in out


def test_piped_formats_hold_nothing_else(command):
    _, out, error = command("diff", "data", *QUICK, "--format", "csv", "--out", "a.csv", "--quiet")
    assert (out, error) == (Path("a.csv").read_text(), "")
    _, out, _ = command("diff", "data", *QUICK, "--format", "json")
    assert [row["verdict"] for row in json.loads(out)] == ["higher"] * 2


@pytest.mark.parametrize("format", ["table", "csv", "json", "markdown", "latex", "methods"])
def test_python_prints_what_the_command_does(format, command):
    options = ("--format", format, "--rename", "d=Ours", "--rename", "f=g", "--margin", "0.1")
    _, out, error = command("diff", "data", *QUICK, *options)
    result = boot.diff("data", resamples=200, margin=0.1)
    assert boot.table(result, format=format, rename={"d": "Ours"}) == out
    assert ("Ours" in out) == (format not in ("csv", "json"))
    assert "--rename found nothing named 'f'" in error


def test_exit_codes_of_verdicts_and_missing_intervals(command):
    assert command("diff", "data", *QUICK, "--require", "higher")[0] == 0
    code, _, error = command("diff", "data", *QUICK, "--require", "lower", "--quiet")
    assert (code, error) == (3, "--require lower is not met, for both comparisons.\n")

    scores().query("dataset == 'a' or label == 1").to_csv("data/scores.csv", index=False)
    code, out, error = command("diff", "data", *QUICK, "--out", "a.csv")
    assert code == 4
    assert "none" in out
    assert "No interval from crossed-t, for dataset=b." in error
    assert pd.read_csv("a.csv")["low"].isna().tolist() == [False, True]
    assert command("diff", "data", *QUICK, "--require", "higher")[0] == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent", "does not exist"),
        ("data --pair d:x", "'x'"),
        ("data --level 95", "between 0 and 1"),
        ("data --levle 0.9", "--level"),
        ("data --out data/scores.csv", "overwrite the input"),
        ("data/scores.csv --out data/../data/scores.csv", "overwrite the input"),
        ("data --pivot datset", "Did you mean 'dataset'?"),
        ("data --pivot score", "do not differ"),
        ("data --rename d", "OLD=NEW"),
        ("data --rename a=b", "same name"),
        ("data --positive \udcff", "not valid Unicode"),
        ("data --where dataset=\udcff", "not valid Unicode"),
        ("data --out data", "is a folder"),
        ("data --plot new/a.gif", ".png"),
        ("data --plot data/scores.csv/a.png", "not a folder"),
        ("data --plot a.png --plot-kind roc --metric mean", "needs labels"),
        ("data --plot a.png --plot-kind roc --method delong", "stratified,delong"),
        ("data --save-replicates a.parquet --method delong", "draws none"),
    ],
)
def test_a_refusal_writes_nothing(arguments, words, command):
    before = everything()
    code, out, error = command("diff", *arguments.split())
    assert (code, out) == (2, "")
    assert words in error
    assert everything() == before


def test_a_crowded_figure_is_refused(command):
    scores(range(81)).to_csv("data/scores.csv", index=False)
    before = everything()
    code, _, error = command("diff", "data", "--plot", "a.png", "--plot-kind", "replicates")
    assert code == 2
    assert "up to 80 panels" in error
    assert everything() == before


def test_results_inside_the_data_folder_are_replaced_and_never_read(command):
    arguments = (
        "diff",
        "data",
        *QUICK,
        "--out",
        "data/a.csv",
        "--save-replicates",
        "data/a.parquet",
    )
    assert command(*arguments)[0] == 0
    before = everything()
    assert command(*arguments)[0] == 0
    assert everything() == before


def test_saved_replicates_give_the_intervals(command):
    scores(column="value").to_csv("data/scores.csv", index=False)
    options = ("--by", "value", "--method", "crossed,sampling-level", "--exact", "--format", "csv")
    _, out, _ = command("ci", "data", *QUICK, *options, "--save-replicates", "a.parquet")
    assert b"boot" in pq.read_schema("a.parquet").metadata
    saved = pd.read_parquet("a.parquet").groupby(["group_value", "score", "method"])
    assert len(saved) == 8
    for row in pd.read_csv(io.StringIO(out)).itertuples():
        own = saved.get_group((row.value, row.score, row.method))
        rule = {"weights": own["probability"], "method": "inverted_cdf"}
        ends = np.quantile(
            own["value"], [0.025, 0.975], **({} if row.method == "crossed" else rule)
        )
        assert ends == pytest.approx([row.low, row.high])
        assert own["probability"].sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", ["forest", "trend", "roc", "replicates"])
def test_each_kind_of_figure_is_written(kind, command):
    scores(["first", "other"]).query("dataset == 'first' or label == 1").to_csv("data/scores.csv")
    assert command("diff", "data", *QUICK, "--plot", "new/a.svg", "--plot-kind", kind)[0] == 4
    assert all(name in Path("new/a.svg").read_text() for name in ("first", "other", "crossed-t"))


def test_text_stays_text(command):
    names = ["=1+1", "[/x]", "run:100:x", "a\x1b[2Jb", "平台"]
    scores(names, "method").to_csv("data/scores.csv", index=False)
    code, out, _ = command("diff", "data", *QUICK, "--by", "method", "--out", "a.csv")
    assert code == 0
    assert all(name.replace("\x1b", r"\x1b") in out for name in names)
    assert set(pd.read_csv("a.csv")["group_method"]) == {"'=1+1", *names[1:]}
    out = command("diff", "data", *QUICK, "--by", "method", "--format", "csv")[1]
    assert (r"a\x1b[2Jb" in out, "\x1b" in out) == (True, False)
    for arguments in (["--by", "[/x]\x1b[2J"], ["--\x1b[2J"], ["\x1b[2J"]):
        code, _, error = command("diff", "data", *arguments)
        assert code == 2
        assert "\x1b" not in error


def test_a_full_disk_keeps_the_old_file_and_still_shows_the_table(command, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("a.csv").write_text("old")
    before = everything()
    monkeypatch.setattr(os, "fsync", no_space)
    code, out, error = command("diff", "data", *QUICK, "--out", "a.csv", "--quiet")
    assert (code, error) == (1, "Error: a.csv: No space left on device\n")
    assert "higher" in out
    assert everything() == before


@pytest.mark.parametrize("fault", [ZeroDivisionError, EOFError])
def test_a_bug_says_that_it_is_one(fault, command, monkeypatch):
    def broken(*arguments, **options):
        raise fault

    monkeypatch.setattr("boot.analysis.run.analyse", broken)
    code, _, error = command("ci", "data")
    assert code == 1
    assert fault.__name__ in error
    assert "This is a bug in boot" in error


def test_a_floor_for_one_score_is_a_gate(command):
    floor = ("ci", "data", "--score", "d", "--require", "better", *QUICK, "--against")
    assert command(*floor, "0.6")[0] == 0
    code, _, error = command(*floor, "0.99")
    assert code == 3
    assert "--require better is not met" in error


def test_a_leaderboard_is_written_best_first(command):
    assert command("rank", "data", "--score", "e,d", "--out", "ranks.csv", *QUICK)[0] == 0
    ranks = pd.read_csv("ranks.csv")[["score", "rank", "rank_low", "rank_high"]]
    assert ranks.to_numpy().tolist() == [["d", 1, 1, 1], ["e", 2, 2, 2]] * 2


def test_a_design_that_makes_no_sense_is_refused(command):
    code, _, error = command("diff", "data", "--fixed", "runs", "--fixed", "items")
    assert code == 2
    assert "nothing random" in error
