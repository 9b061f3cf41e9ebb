"""What only a real process shows: signals, pipes, locales and what gets imported."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from boot_cli import app

HEAVY = {"numpy", "pandas", "pyarrow", "numba", "sklearn", "matplotlib", "scipy"}
TABLE = "dataset,label,d,e\n" + "".join(f"平台,{n % 2},{n % 5},{n % 7}\n" for n in range(40))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "scores.csv").write_text(TABLE, encoding="utf-8")
    return "scores.csv"


def imported(run_boot, *arguments):
    done = run_boot(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    return done.returncode, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(("arguments", "code"), [(["--help"], 0), (["diff", "--level", "95"], 2)])
def test_help_and_option_errors_load_no_heavy_library(arguments, code, run_boot):
    returned, modules = imported(run_boot, *arguments)
    assert (returned, modules & {*HEAVY, "typer"}) == (code, {"typer"})


def test_a_plain_diff_loads_neither_pandas_nor_matplotlib(run_boot, table):
    code, modules = imported(run_boot, "diff", table)
    assert (code, modules & {"pandas", "matplotlib", "sklearn"}) == (0, set())


def test_version(capsys):
    assert app.run(["--version"]) == 0
    assert capsys.readouterr().out == f"boot {version('boot-auc')}\n"


@pytest.mark.parametrize("name", app.COMMANDS)
def test_every_command_has_help_that_fits(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert app.run([name.replace("_", "-"), "--help"]) == 0
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    assert "[[" not in text


def test_an_ascii_locale(run_boot, table, tmp_path):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run_boot("diff", table, "--out", "a.csv", env=env)
    assert done.returncode == 0
    assert done.stdout.isascii()
    assert r"\u5e73\u53f0" in done.stdout
    assert "平台" in (tmp_path / "a.csv").read_text(encoding="utf-8")


@posix_only
def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(table, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "boot_cli", "diff", table, "--quiet", "--out", "a.csv"]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "a.csv").exists()


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_in_the_middle_of_writing_leaves_the_old_file(name, table, tmp_path):
    (tmp_path / "a.csv").write_text("old")
    program = (
        "import os, signal, boot_cli.app\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name})\n"
        "boot_cli.app.main()"
    )
    command = [sys.executable, "-c", program, "diff", table, "--quiet", "--out", "a.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (128 + signal.Signals[name], f"Stopped by {name}.\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", table]
    assert (tmp_path / "a.csv").read_text() == "old"
