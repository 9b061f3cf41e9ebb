"""Real processes, in the conditions that a scheduler gives them."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import boot
import plans
from local_cluster import wait_until
from plans import JOBS, NAMES, Project, sha256

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

LONG_JOB = '[[job]]\nname = "long"\ncommand = "ci"\nresamples = 3_000_000\n'


@pytest.fixture
def outdated(finished, tmp_path):
    """(a project whose data has changed since its last run, what its next run must give)"""
    finished.write_draws(seed=1)
    reference = Project(shutil.copytree(finished.folder, tmp_path / "reference"))
    assert reference.run() == 0
    return finished, reference.results


def assert_whole_then_finish(project, old, new):
    for name, job in project.manifest["jobs"].items():
        assert project.results[name] in (old[name], new[name])
        if job["status"] == "done":
            assert job["result"]["output"]["sha256"] == sha256(project.out / f"{name}.csv")
    assert project.report.endswith("</html>\n")
    assert project.run() == 0
    assert project.results == new
    assert set(project.statuses.values()) == {"done"}
    assert "earlier result" not in project.report
    left = {path.name for path in project.out.iterdir()} - {".boot-lock"}
    assert left == {"manifest.json", "report.html", *(f"{name}.csv" for name in NAMES)}


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_signal_during_any_write_leaves_whole_files(outdated, tmp_path, name):
    (original, new), number = outdated, getattr(signal, name)
    driver = [sys.executable, plans.__file__, original.folder, tmp_path, str(int(number))]
    codes = subprocess.run(driver, capture_output=True, check=True).stdout.split()
    assert len(codes) > 2 * len(NAMES)
    for write, code in enumerate(codes):
        assert int(code) == (-number if name == "SIGKILL" else 128 + number)
        assert_whole_then_finish(Project(tmp_path / str(write)), original.results, new)


def test_a_disk_that_fills_at_any_write_leaves_whole_files(outdated, tmp_path, monkeypatch):
    original, new = outdated
    for write in itertools.count():
        project, room = (
            Project(shutil.copytree(original.folder, tmp_path / str(write))),
            [0] * write,
        )

        def fsync(descriptor, room=room):
            if not room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            room.pop()

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            code = project.run()
        if code == 0:
            break
        assert code == 1
        assert_whole_then_finish(project, original.results, new)
    assert write > 2 * len(NAMES)


def test_a_write_that_the_system_cuts_short_leaves_whole_files(outdated):
    (project, new), old = outdated, outdated[0].results
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *project.command]
    ended = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert ended.returncode == 1
    assert "File too large" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert_whole_then_finish(project, old, new)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_second_run_exits_5_and_a_dead_one_holds_nothing(study, tmp_path, capsys, name):
    study.write_plan(JOBS + LONG_JOB)
    log = tmp_path / "log"
    with log.open("w") as file, subprocess.Popen(study.command, stderr=file) as first:
        try:
            wait_until(lambda: "long: started" in log.read_text())
            first.send_signal(signal.SIGSTOP)
            before = study.state()
            assert (study.run(), study.run("--verify"), study.run("--dry-run")) == (5, 5, 0)
            assert study.state() == before
        finally:
            first.send_signal(getattr(signal, name))
            first.send_signal(signal.SIGCONT)
    assert study.statuses == dict.fromkeys(NAMES, "done") | {"long": "pending"}
    if name == "SIGTERM":
        assert first.returncode == 143
        assert "ERROR   stopped by SIGTERM" in log.read_text().splitlines()[-1]
        assert "no run has finished it yet" in study.report
    study.write_plan()
    assert study.run() == 0
    assert "0 computed, 3 skipped" in capsys.readouterr().err


def run_bare(command, env):
    """No environment, no terminal, and another working directory."""
    paths = filter(None, (each.get("PYTHONPATH") for each in (env, os.environ)))
    env = env | {"PYTHONPATH": os.pathsep.join(paths)}
    ended = subprocess.run(
        command, cwd="/", env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    assert ended.returncode == 0, ended.stderr.decode()
    return ended


def test_an_empty_environment_and_a_damaged_cache(study, tmp_path):
    study.write_draws(platforms=["平台"])
    study.write_plan('[[job]]\nname = "结果"\ncommand = "ci"\nmethod = "sampling-level"')
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    run_bare(study.command, env)
    expected = study.results
    cached = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert cached
    for path in cached[::2]:
        path.write_bytes(path.read_bytes()[:100])
    shutil.rmtree(study.out)
    run_bare(study.command, env)
    assert study.results == expected


def test_no_folder_for_the_cache_at_all(finished, tmp_path):
    """A file in each folder's place stops even root, as permissions would not."""
    install = shutil.copytree(
        Path(boot.__file__).parent,
        tmp_path / "install" / "boot",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for package in install.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    finished.write_plan('[[job]]\nname = "audit"\ncommand = "diff"\nmethod = "stratified"')
    run_bare(
        [*finished.command, "--verify"], {"PYTHONPATH": str(install.parent), "HOME": os.devnull}
    )
    assert not list(install.rglob("*.nbi"))


def test_a_rerun_with_nothing_to_do_loads_no_heavy_library(finished):
    imports = run_bare(finished.command, {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "filelock" in loaded
    assert not loaded & {"jinja2", "matplotlib", "pandas", "distributed"}


def test_a_figure_is_drawn_where_only_the_results_can_be_written(study):
    """systemd's ProtectSystem=strict leaves no home folder and no temporary one."""
    study.write_plan('[[job]]\nname = "auc"\ncommand = "ci"\nplot = "auc.svg"')
    without_temporary_folders = (
        "import tempfile; tempfile._candidate_tempdir_list = list; "
        "from boot_cli.app import main; main()"
    )
    command = [sys.executable, "-c", without_temporary_folders, "run", study.plan, "--quiet"]
    assert run_bare(command, {"HOME": os.devnull}).stderr == b""
    left = {path.name for path in study.out.iterdir()}
    assert left == {".boot-lock", "manifest.json", "report.html", "auc.csv", "auc.svg"}
