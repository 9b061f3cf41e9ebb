"""Nothing that a run did not write is ever lost."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from boot_cli.batch import records
from plans import JOBS, NAMES, Project

STORED = Path(__file__).parent / "format_1"


@pytest.mark.parametrize(
    ("name", "content"),
    [("gap.csv", "my,notes\n"), ("report.html", "<p>Mine"), ("manifest.json", '{"name": "app"}')],
)
def test_a_foreign_file_at_an_outputs_name_stops_the_run(study, capsys, name, content):
    study.out.mkdir()
    (study.out / name).write_text(content)
    assert study.run("--force") == 2
    assert f"{name} " in capsys.readouterr().err
    assert {path.name: path.read_text() for path in study.out.iterdir()} == {name: content}


@pytest.mark.parametrize("name", ["gap.csv", "report.html", "manifest.json"])
def test_an_output_that_was_edited_is_kept_under_another_name(finished, capsys, name):
    before, path = finished.results, finished.out / name
    edited = path.read_bytes() + b"a remark\n"
    path.write_bytes(edited)
    assert finished.run() == 0
    [kept] = finished.out.glob(f"{name}.*.kept")
    assert kept.read_bytes() == edited
    assert kept.name in capsys.readouterr().err
    assert b"a remark" not in path.read_bytes()
    assert finished.results == before


def test_a_lost_manifest_is_rebuilt_without_touching_the_results(finished):
    before = finished.state()
    (finished.out / "manifest.json").unlink()
    assert finished.run() == 0
    assert all(finished.state()[f"{name}.csv"] == before[f"{name}.csv"] for name in NAMES)
    assert set(finished.statuses.values()) == {"done"}


def test_other_files_and_the_results_of_removed_jobs_stay(finished, capsys):
    for name in ("notes.csv", ".boot-mine.tmp"):
        (finished.out / name).write_text("mine")
    before = finished.results
    finished.write_plan('[[job]]\nname = "auc"\ncommand = "ci"')
    assert finished.run() == 0
    assert finished.results == before
    assert (finished.out / ".boot-mine.tmp").exists()
    assert finished.statuses == {"auc": "done", "gap": "removed", "audit": "removed"}
    finished.write_plan()
    finished.run()
    assert "0 computed, 3 skipped" in capsys.readouterr().err


def test_an_output_is_never_an_input(study, capsys):
    study.write_plan(JOBS.replace('"gap"', '"r1"'), out_dir="draws")
    before = study.state()
    assert study.run() == 2
    log = capsys.readouterr().err
    assert "job 'r1': key 'name'" in log
    assert "overwrite the input" in log
    assert study.state() == before


def test_an_out_dir_that_is_a_file_is_refused(study, capsys):
    study.out.write_text("mine")
    assert study.run() == 2
    assert "key 'out_dir'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("data", "out_dir"), [("draws", "draws/out"), ("draws", "draws"), (".", "out")]
)
def test_results_inside_the_data_folder_are_not_read_back(finished, capsys, data, out_dir):
    expected = finished.results
    shutil.rmtree(finished.out)
    finished.write_plan(data=data, out_dir=out_dir)
    for options in ([], ["--force"], []):
        assert finished.run(*options) == 0
    assert "0 computed, 3 skipped" in capsys.readouterr().err
    assert {name: finished.results[name] for name in NAMES} == expected


def test_a_manifest_from_a_later_release_is_left_alone(finished, capsys):
    (finished.out / "manifest.json").write_text(
        json.dumps(finished.manifest | {"format_version": 4})
    )
    before = finished.state()
    assert finished.run() == 2
    assert "Upgrade boot" in capsys.readouterr().err
    assert finished.state() == before


def test_a_folder_stored_in_format_1_still_opens(tmp_path, monkeypatch, capsys):
    """format_1 was written by boot 0.1.0. Never regenerate it: add a sample for a new format."""
    study = Project(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setattr(records, "boot_version", lambda: "0.1.0")
    stored = study.results
    assert study.run() == 1
    assert study.statuses == {"gap": "done", "broken": "stale", "never": "failed", "old": "removed"}
    assert "gap: skipped" in capsys.readouterr().err
    assert study.results == stored
    assert study.report.count('<tr class="deciding">') == 2
    assert not list(study.out.glob("*.kept"))


def test_a_result_of_an_unknown_command_is_computed_again(finished):
    before = finished.results
    finished.edit_record("gap", lambda result: result.update(command="forecast"))
    assert finished.run() == 0
    assert finished.manifest["jobs"]["gap"]["result"]["command"] == "diff"
    assert finished.results == before


def test_a_very_long_group_name_is_read_back(study):
    study.write_draws(platforms=["x" * 140_000])
    study.write_plan('[[job]]\nname = "auc"\ncommand = "ci"')
    assert (study.run(), study.run(), study.run("--verify")) == (0, 0, 0)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no flock")
def test_a_file_system_without_locks_is_not_a_busy_folder(study, monkeypatch, capsys):
    def flock(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)
    assert study.run() == 2
    assert "cannot be locked (No locks available)" in capsys.readouterr().err
