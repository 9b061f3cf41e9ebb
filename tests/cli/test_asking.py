"""In a terminal, `boot` asks what is open, runs, and prints the command for next time."""

import io
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

from boot_cli import app


@pytest.fixture
def type_in(tmp_path, monkeypatch, capsys):
    """Write a table of prices, and return a function that types lines into a terminal."""
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{n / 7},{n / 7 + n % 3},{n / 7 + 1},{n % 5}\n" for n in range(40))
    (tmp_path / "my prices.csv").write_text(f"real price,DNN,LEAR,weight\n{rows}")

    def type_in(*lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: True)

    return type_in


COMMAND = ["diff", "my prices.csv", "--out", "out.csv", "--resamples", "50"]


def test_answers_are_numbers_from_the_list_or_values(type_in, capsys):
    type_in("mae", "1", "2")
    assert app.run(COMMAND) == 0
    estimate = pd.read_csv("out.csv").estimate[0]
    assert estimate == pytest.approx(39 / 40 - 1)
    shown = capsys.readouterr().err
    assert shown.count("for example") == 1
    _, *words = shlex.split(shown.splitlines()[-1].removeprefix("Next time, run: "))
    assert words == [*COMMAND, "--metric", "mae", "--label", "real price", "--no-weight"]
    assert app.run(words) == 0


def test_an_answer_takes_the_place_of_the_option_that_did_not_fit(type_in, capsys):
    type_in("rmse")
    assert app.run([*COMMAND, "--metric=auc", "--label", "real price", "--no-weight"]) == 0
    assert "auc" not in capsys.readouterr().err.splitlines()[-1]


def test_the_flag_tells_a_value_from_a_number_in_the_list(type_in):
    Path("gaps.csv").write_text("score\n0\n0\nNaN\n0\n")
    type_in("--fill-missing 1")
    assert app.run(["ci", "gaps.csv", "--metric", "mean", "--out", "out.csv"]) == 0
    assert pd.read_csv("out.csv").estimate[0] == pytest.approx(1 / 4)


@pytest.mark.parametrize("lines", [[], [""]])
def test_without_an_answer_all_questions_are_shown(type_in, capsys, lines):
    type_in(*lines)
    assert app.run(COMMAND) == 2
    assert "needs four answers" in capsys.readouterr().err


def test_a_script_is_never_asked_and_gets_no_guess(type_in, capsys, monkeypatch):
    type_in("mae", "1", "2")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: False)
    assert app.run(COMMAND) == 2
    assert "boot diff" not in capsys.readouterr().err
