import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from boot_cli.batch import records
from boot_cli.batch.folder import load_manifest
from boot_cli.batch.records import stored_summaries
from plans import JOBS, Project, draws_text, sha256

STORED = Path(__file__).parent / "format_1"


def changes(project):
    return [version["changes"] for version in project.manifest["history"]]


def test_an_amendment_after_a_failed_gate_leaves_a_trace(study, capsys):
    hashes = []
    for margin, code in ((0.01, 3), (0.01, 3), (0.9, 0), (0.9, 0)):
        study.write_plan(JOBS + f"require = 'equivalent'\nmargin = {margin}")
        hashes.append(sha256(study.plan))
        assert study.run("--quiet") == code
    first, second = study.manifest["history"]
    assert [first["sha256"], second["sha256"]] == hashes[1:3]
    assert first["first_run_at"] <= second["first_run_at"]
    assert (first["unmet"], second["unmet"]) == (["audit"], [])
    assert changes(study) == [[], ["audit: margin was 0.01, now 0.9"]]
    assert capsys.readouterr().err.count("amended after audit did not meet its requirement") == 1
    assert "It was amended after a requirement was not met" in study.report
    assert "audit: margin was 0.01, now 0.9" in study.report


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"top": "# a remark\nthreads = 1"}, ["no key of any job"]),
        ({"top": "margin = 0.1"}, ["gap, audit: margin was unset, now 0.1"]),
        ({"top": "description = 'Why'"}, ['description was "", now "Why"']),
        ({"jobs": JOBS.replace('"gap"', '"new"')}, ["gap: removed", "new: added"]),
        ({"data": "draws/r0.csv"}, ['auc, gap, audit: data was "draws", now "draws/r0.csv"']),
    ],
)
def test_each_version_says_what_changed_and_going_back_is_one_too(finished, edit, expected):
    finished.write_plan(**edit)
    finished.run()
    finished.write_plan()
    finished.run()
    first, second, third = finished.manifest["history"]
    assert second["changes"] == expected
    assert third["sha256"] == first["sha256"]


@pytest.fixture
def format_1(tmp_path):
    return Project(shutil.copytree(STORED, tmp_path / "stored"))


def test_the_plan_of_a_format_1_manifest_begins_the_history(format_1):
    stored = format_1.manifest
    format_1.run()
    [version] = format_1.manifest["history"]
    assert (version["sha256"], version["first_run_at"]) == (stored["plan"]["sha256"], None)
    assert format_1.manifest["format_version"] == 3
    for name in ("broken", "old"):
        result = format_1.manifest["jobs"][name]["result"]
        assert stored["jobs"][name]["result"].items() <= result.items()
    assert not list(format_1.out.glob("*.kept"))


def test_not_worse_in_format_1_meant_that_higher_is_better(format_1):
    manifest = format_1.manifest
    manifest["jobs"]["gap"]["result"]["options"] |= {"metric": "mean", "require": "not-worse"}
    (format_1.out / "manifest.json").write_text(json.dumps(manifest))
    opened = stored_summaries(format_1.out, load_manifest(format_1.out), manifest["jobs"])
    assert [len(opened[name].rows) for name in ("gap", "broken", "old")] == [2, 2, 4]
    assert opened["gap"].settings.better == "higher"


def test_an_amendment_made_while_upgrading_leaves_a_trace_too(format_1):
    manifest = format_1.manifest
    manifest["jobs"]["gap"]["result"]["options"]["require"] = "equivalent"
    (format_1.out / "manifest.json").write_text(json.dumps(manifest))
    text = format_1.plan.read_text().replace("0.02", "0.5\nlevel = 0.95")
    format_1.plan.write_text(text.replace('"never"', '"new"'))
    format_1.run()
    assert format_1.manifest["history"][0]["unmet"] == ["gap"]
    assert set(changes(format_1)[1]) == {
        "gap: margin was 0.02, now 0.5",
        'gap: require was "equivalent", now unset',
        "never: removed",
        "new: added",
    }


GATE = "[[job]]\nname = 'gap'\ncommand = 'diff'\nmethod = 'two-level'\n"


def swap_scores(text):
    return text.replace(",d,e", ",e,d")


def verdict_changes(project):
    return [change for v in project.manifest["history"] for change in v["verdict_changes"]]


@pytest.mark.parametrize("csv_is_deleted", [False, True])
def test_new_data_that_change_a_verdict_leave_a_trace(study, capsys, csv_is_deleted):
    study.write_plan(GATE)
    assert study.run("--quiet") == 0
    earlier = pd.read_csv(study.out / "gap.csv").iloc[0]
    if csv_is_deleted:
        (study.out / "gap.csv").unlink()
    (study.draws / "r0.csv").unlink()
    (study.draws / "r1.csv").write_text(swap_scores(draws_text(1)))
    (study.draws / "r4.csv").write_text(swap_scores(draws_text(4)))
    assert capsys.readouterr().err == ""

    assert study.run("--quiet") == 0
    log = capsys.readouterr().err
    was = f"higher ({earlier.estimate:.4f} [{earlier.low:.4f}, {earlier.high:.4f}])"
    assert f"WARNING gap: a verdict changed, for platform=dao, auc of d − e: it was {was}" in log
    assert "is now inconclusive" in log
    assert "draws/r4.csv was added" in log
    (change,) = verdict_changes(study)
    assert change["inputs"] == {
        "draws/r0.csv": "removed",
        "draws/r1.csv": "edited",
        "draws/r4.csv": "added",
    }

    # The warning comes once, and the record stays through later runs and amendments.
    study.write_plan(GATE, top="description = 'Later'")
    assert study.run("--quiet", "--force") == 0
    assert capsys.readouterr().err == ""
    assert verdict_changes(study) == [change]
    assert all(text in study.report for text in (was, "another verdict", "r4.csv</code> was added"))


def test_new_data_that_keep_the_verdicts_give_no_warning(finished, capsys):
    (finished.draws / "r4.csv").write_text(draws_text(4, platforms=("dao", "polis", "new")))
    assert finished.run("--quiet") == 0
    assert (capsys.readouterr().err, verdict_changes(finished)) == ("", [])


def test_a_group_that_disappears_keeps_its_verdict_on_record(study):
    study.write_plan(GATE)
    study.run()
    study.write_draws(platforms=["dao"])
    study.run()
    (change,) = verdict_changes(study)
    ((before, after),) = change["verdicts"].values()
    assert (before["verdict"], after) == ("higher", None)


@pytest.mark.parametrize(("folder", "release"), [("format_1", "0.1.0"), ("format_2", "0.2.0")])
def test_the_verdicts_of_released_formats_are_kept(tmp_path, monkeypatch, folder, release):
    """These folders were written by those releases. Never regenerate them."""
    study = Project(shutil.copytree(STORED.with_name(folder), tmp_path / "stored"))
    stored, earlier = study.results, pd.read_csv(study.out / "gap.csv").iloc[0]
    with monkeypatch.context() as patch:
        # As the same release, a run skips the jobs and reports on the stored files.
        patch.setattr(records, "boot_version", lambda: release)
        study.run()
    assert (study.statuses["gap"], study.results) == ("done", stored)
    assert study.manifest["format_version"] == 3
    assert "has no current result" not in study.report

    shutil.copytree(STORED.with_name(folder), study.folder, dirs_exist_ok=True)
    for path in study.draws.iterdir():
        path.write_text(swap_scores(path.read_text()))
    study.run()
    change = next(change for change in verdict_changes(study) if change["job"] == "gap")
    before, after = next(iter(change["verdicts"].values()))
    assert (before["verdict"], after["verdict"]) == (earlier.verdict, "lower")
    assert f"[{earlier.low:.4f}, " in before["numbers"]
    assert set(change["inputs"].values()) == {"edited"}
