import csv
import os
import re
import shutil
from importlib import metadata
from pathlib import Path

import pytest

import boot.analysis.run
import boot.tables.read
from boot_cli.app import run
from boot_cli.batch import compute, records
from plans import JOBS, NAMES, Project, draws_text, new_project, sha256

LOG_LINE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (INFO|WARNING|ERROR) +[ -~]*")


def computed(capsys):
    return re.findall(r"(\S+): done in", capsys.readouterr().err)


def test_each_csv_is_what_the_command_writes(study, tmp_path):
    study.write_plan(
        JOBS + '[[job]]\nname = "dao"\ncommand = "ci"\nscore = "e"\nwhere = "platform=dao"\n'
        '[[job]]\nname = "mean"\ncommand = "ci"\nmetric = "mean"\nseed = 5\n',
        top="margin = 0.1",
    )
    assert study.run() == 0
    commands = {
        "auc": "ci",
        "gap": "diff --margin 0.1",
        "audit": "diff --margin 0.1 --method stratified",
        "dao": "ci --score e --where platform=dao",
        "mean": "ci --metric mean --seed 5",
    }
    for name, command in commands.items():
        out = tmp_path / f"{name}.csv"
        assert run([*command.split(), str(study.draws), "--resamples=200", f"--out={out}"]) == 0
        assert study.results[name] == out.read_bytes()


def test_the_manifest_records_where_each_result_came_from(finished):
    manifest = finished.manifest
    assert (manifest["format"], manifest["format_version"]) == ("boot-manifest", 3)
    assert manifest["plan"]["sha256"] == sha256(finished.plan)
    assert manifest["report"]["sha256"] == sha256(finished.out / "report.html")
    for name in NAMES:
        result = manifest["jobs"][name]["result"]
        assert result["output"]["sha256"] == sha256(finished.out / f"{name}.csv")
        assert (result["seed"], result["options"]["resamples"]) == (0, 200)
        assert result["versions"]["numpy"] == metadata.version("numpy")
        assert manifest["inputs"][result["inputs"]] == [
            {"path": f"draws/r{run}.csv", "sha256": sha256(finished.draws / f"r{run}.csv")}
            for run in range(4)
        ]


def test_the_log_is_plain_timestamped_lines_and_quiet_drops_it(study, capsys):
    study.run()
    shown = capsys.readouterr()
    assert not shown.out
    assert all(LOG_LINE.fullmatch(line) for line in shown.err.splitlines())
    assert "3 computed, 0 skipped, 0 failed" in shown.err
    study.run("--force", "--quiet")
    assert capsys.readouterr() == ("", "")


def test_a_rerun_touches_nothing_whatever_the_timestamps_and_the_place(finished, tmp_path, capsys):
    moved = Project(finished.folder.rename(tmp_path / "moved"))
    before = moved.state()
    for path in moved.draws.iterdir():
        os.utime(path, (1, 1))
    assert moved.run("--threads", "1") == 0
    assert computed(capsys) == []
    assert moved.state() == before


def test_changed_content_is_noticed_behind_the_same_size_and_timestamp(finished, capsys):
    path = finished.draws / "r1.csv"
    status = path.stat()
    path.write_text(path.read_text().replace("dao,1,q0,0", "dao,1,q0,1"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    finished.run()
    assert computed(capsys) == list(NAMES)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda p: (p.draws / "r4.csv").write_text(draws_text(4)), NAMES),
        (lambda p: (p.draws / "r3.csv").unlink(), NAMES),
        (lambda p: (p.draws / "r3.csv").rename(p.draws / "r9.csv"), NAMES),
        (lambda p: (p.draws / "README.md").write_text("Notes"), ()),
        (lambda p: p.write_plan(JOBS + "seed = 1"), ["audit"]),
        (lambda p: p.write_plan(top="margin = 0.1"), ["gap", "audit"]),
        (lambda p: p.write_plan(JOBS + "level = 0.95 # the default\nthreads = 1"), ()),
        (lambda p: p.write_plan(JOBS.replace('"ci"', '"diff"')), ["auc"]),
        (lambda p: (p.out / "gap.csv").unlink(), ["gap"]),
        (lambda p: (p.out / "gap.csv").write_bytes(b""), ["gap"]),
    ],
)
def test_only_what_changed_is_recomputed(finished, capsys, change, expected):
    change(finished)
    assert finished.run() == 0
    assert computed(capsys) == list(expected)
    assert set(finished.statuses.values()) == {"done"}
    assert finished.manifest["plan"]["sha256"] == sha256(finished.plan)
    assert not list(finished.out.glob("*.kept"))


def test_a_renamed_folder_that_gives_a_group_is_changed_data(tmp_path):
    first = new_project(tmp_path / "site=a")
    first.write_plan(data=".")
    for path in first.draws.iterdir():
        path.rename(first.folder / path.name)
    first.run()
    second = Project(first.folder.rename(tmp_path / "site=b"))
    second.run()
    assert {row["site"] for row in csv.DictReader(second.results["auc"].decode().split("\n"))} == {
        "b"
    }


def test_force_and_another_version_recompute(finished, capsys, monkeypatch):
    finished.run("--force")
    assert computed(capsys) == list(NAMES)
    monkeypatch.setattr(records, "boot_version", lambda: "99.0")
    finished.run()
    assert computed(capsys) == list(NAMES)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("data = 'nowhere'", "job 'audit': key 'data'"),
        ("data = 'empty'", "no score tables"),
        ("levl = 1", "job 'audit': unknown key"),
    ],
)
def test_a_fault_in_the_last_job_stops_the_run_before_any_work(study, capsys, line, message):
    (study.folder / "empty").mkdir()
    study.write_plan(JOBS + line)
    assert study.run() == 2
    assert message in capsys.readouterr().err
    assert not study.out.exists()


def test_a_failing_job_stops_no_other_and_its_earlier_result_is_stale(finished, capsys):
    before = finished.results
    broken = JOBS.replace('"ci"', '"ci"\nscore = "nope"')
    finished.write_plan(broken + '[[job]]\nname = "new"\ncommand = "ci"\nlabel = "x"', "seed = 1")
    for _ in range(2):
        assert finished.run() == 1
        assert finished.statuses == {
            "auc": "stale",
            "gap": "done",
            "audit": "done",
            "new": "failed",
        }
    assert "nope" in finished.manifest["jobs"]["auc"]["reason"]
    assert finished.results["auc"] == before["auc"]
    assert finished.results["gap"] != before["gap"]
    assert "This is an earlier result" in finished.report
    assert str(finished.folder) not in finished.report
    assert "Traceback" not in capsys.readouterr().err

    finished.write_plan()
    assert finished.run() == 0
    assert computed(capsys) == ["gap", "audit"]
    assert finished.statuses == dict.fromkeys(NAMES, "done")
    assert "earlier result" not in finished.report


def test_a_bug_in_one_job_stops_no_other(study, monkeypatch, capsys):
    analyse = compute.analyse
    monkeypatch.setattr(
        compute,
        "analyse",
        lambda data, settings, **rest: settings.pair or analyse(data, settings, **rest),
    )
    assert study.run() == 1
    assert study.statuses == {"auc": "failed", "gap": "done", "audit": "done"}
    assert "a bug in boot: AttributeError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("top", "code"),
    [
        ("require = 'higher'", 0),
        ("require = 'lower'", 3),
        ("require = 'not-worse'\nmargin = 0.01", 0),
        ("require = 'equivalent'\nmargin = 0.01", 3),
        ("where = 'label=1'\nrequire = 'higher'", 3),
        ("where = 'run=0'\nmethod = 'sampling-level'", 4),
    ],
)
def test_gates_hold_for_skipped_and_verified_jobs_too(study, capsys, top, code):
    study.write_plan(top=top)
    assert study.run() == code
    capsys.readouterr()
    assert study.run() == code
    assert computed(capsys) == []
    assert study.run("--verify") == code


def test_jobs_on_the_same_data_parse_it_no_more_often_than_one_job(study, monkeypatch):
    import pyarrow.csv

    parsed, read_csv = [], pyarrow.csv.read_csv
    monkeypatch.setattr(
        pyarrow.csv, "read_csv", lambda *args, **rest: parsed.append(1) or read_csv(*args, **rest)
    )
    study.write_plan('[[job]]\nname = "one"\ncommand = "ci"')
    study.run()
    once = len(parsed)
    study.write_plan(JOBS + 'where = "platform=dao"')
    study.run()
    assert len(parsed) == 2 * once > 0


@pytest.mark.parametrize("change", ["rewritten", "restored", "added", "removed", "truncated"])
def test_an_input_that_changes_while_it_is_read_is_not_done(study, monkeypatch, capsys, change):
    read_study, path = boot.tables.read.read_study, study.draws / "r0.csv"
    original, status = path.read_text(), path.stat()

    def read_while_changing(*arguments, **options):
        monkeypatch.undo()
        if change == "added":
            (study.draws / "r4.csv").write_text(draws_text(4))
        elif change == "removed":
            path.unlink()
        else:
            path.write_text(original[:40] if change == "truncated" else draws_text(0, seed=1))
        try:
            return read_study(*arguments, **options)
        finally:
            if change in ("restored", "truncated"):
                path.write_text(original)
                # Windows keeps no time of the last change that a program cannot set back.
                if os.name == "posix":
                    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    monkeypatch.setattr(boot.tables.read, "read_study", read_while_changing)
    assert study.run() == 1
    assert "changed while it was being read" in capsys.readouterr().err
    assert study.statuses == {"auc": "failed", "gap": "done", "audit": "done"}
    assert study.run() == 0
    assert computed(capsys) == ["auc"]
    assert study.run("--verify") == 0


def test_the_study_plan_runs_on_the_example(project, tmp_path):
    shutil.copytree(project / "outputs/phase05/draws", tmp_path / "outputs/phase05/draws")
    (tmp_path / "config").mkdir()
    plan = shutil.copy(project / "config/phase05.toml", tmp_path / "config")
    assert run(["run", str(plan)]) == 0
    results = tmp_path / "outputs/phase05/results"
    assert len(list(results.glob("*.csv"))) == Path(plan).read_text("utf-8").count("\n[[job]]")
    assert (results / "d_minus_e.csv").read_text().startswith("platform,n_ref,score,")
    assert (results / "d_minus_e.pdf").read_bytes().startswith(b"%PDF")
    for suffix in (".tex", ".md", ".methods.md"):
        text = (results / f"d_minus_e{suffix}").read_text("utf-8")
        assert "crossed-t" in text
        assert not re.search(r"-(\{\})?-[a-z]", text)
    assert "changed by a check" in (results / "report.html").read_text("utf-8")


def test_the_plan_in_the_manual_runs_on_the_example(project, tmp_path):
    manual = (project / "docs/plans.md").read_text("utf-8")
    study = Project(tmp_path)
    study.plan.write_text("".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)), "utf-8")
    shutil.copytree(project / "outputs/phase05/draws", study.draws)
    assert study.run() in (0, 3)
    assert study.statuses == dict.fromkeys(("auc", "release_gate"), "done")
