"""What only a real process shows: signals, pipes, locales and what gets imported."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version
from types import SimpleNamespace

import pytest
import typer.core

from boot import InputError
from boot_cli import app
from boot_cli.exits import failure_code, failure_text
from boot_cli.parsing import COMMANDS

HEAVY = {"numpy", "pandas", "pyarrow", "numba", "sklearn", "matplotlib", "scipy"}
TABLE = "dataset,label,d,e\n" + "".join(f"平台,{n % 2},{n % 5},{n % 7}\n" for n in range(40))
UNMAPPED = "libarrow.so: failed to map segment from shared object"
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


def test_a_plain_diff_loads_neither_scikit_learn_nor_matplotlib(run_boot, table):
    code, modules = imported(run_boot, "diff", table)
    assert (code, modules & {"matplotlib", "sklearn"}) == (0, set())


def test_version(capsys):
    assert app.run(["--version"]) == 0
    assert capsys.readouterr().out == f"boot {version('boot-auc')}\n"


@pytest.mark.parametrize("name", COMMANDS)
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


def test_wildcards_are_expanded_on_windows(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["boot", "ci", "sco*.csv", "--out", "a.csv"])
    assert app.run() == 0
    assert (tmp_path / "a.csv").exists()


def test_numba_cannot_be_switched_off(run_boot, table):
    done = run_boot("diff", table, env={"NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, done.stdout) == (0, run_boot("diff", table).stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
@pytest.mark.parametrize(("megabytes", "code"), [(500, 1), (1200, 0), (2000, 0)])
def test_a_limit_on_address_space(megabytes, code, tmp_path):
    rows = (f"{n % 10},{n // 10},{n // 10 % 2},{n % 997},{n % 991}\n" for n in range(200_000))
    (tmp_path / "big.csv").write_text("run,item,label,d,e\n" + "".join(rows))
    limited = ["sh", "-c", f'ulimit -v {megabytes * 1024}; exec "$@"', "sh", sys.executable]
    command = [*limited, "-m", "boot_cli", "diff", "big.csv", "--quiet", "--resamples", "100"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.returncode == code
    assert done.stderr.startswith("Error: out of memory. Raise the limit of 500 MB") == bool(code)


@pytest.mark.parametrize(
    "cause", [MemoryError(), RuntimeError("can't start new thread"), ImportError(UNMAPPED)]
)
def test_lack_of_memory_is_neither_a_bug_nor_bad_input(cause):
    blamed = InputError("The file is damaged.")
    blamed.__context__ = cause
    for error in (cause, blamed):
        assert (failure_code(error), failure_text(error)[:13]) == (1, "out of memory")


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
