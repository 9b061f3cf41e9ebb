"""Logs that lm-evaluation-harness and Inspect wrote, against those packages' own totals.

logs/write_logs.py is the recipe.
"""

import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boot_cli import app
from score_tables import assert_refused, only_group, read, save

LOGS = Path(__file__).parent / "logs"


@pytest.fixture
def logs(tmp_path):
    return shutil.copytree(LOGS, tmp_path / "logs")


def means(data, **options):
    study = read(data, **options)
    assert options.get("metric", study.implied.get("metric")) == "mean"
    return {
        (*group.key.values(), model): np.nanmean(scores)
        for group in study.groups
        for model, scores in group.scores.items()
    }


def change_lines(path, change):
    records = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(change(record)) + "\n" for record in records))


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


def test_harness_logs_give_the_harness_s_totals():
    expected = {}
    for model in ("new", "old"):
        totals = json.loads(only(LOGS / "harness" / model, "results*").read_text())["results"]
        expected["two_choices", "none", model] = totals["two_choices"]["acc,none"]
        for name in ("strict", "loose"):
            expected["free_text", name, model] = totals["free_text"][f"exact_match,{name}"]
    assert means(LOGS / "harness") == expected
    other = means(LOGS / "harness" / "old", where="task=two_choices", score="acc_norm")
    assert list(other.values()) == [totals["two_choices"]["acc_norm,none"]]
    assert (
        "The score is 'acc', which lm-eval puts first: two_choices." in read(LOGS / "harness").notes
    )
    assert not read(LOGS / "harness", where="task=two_choices", score="acc_norm").notes


def test_other_questions_are_refused(logs):
    path = only(logs / "harness" / "old", "samples_two*")
    change_lines(
        path, lambda record: record | {"doc_hash": "0"} if record["doc_id"] == 5 else record
    )
    assert_refused(logs / "harness", path.name, "different questions under doc_id '5'")
    assert means(logs / "harness", where="task=free_text")


def test_logs_that_begin_with_other_metrics_are_refused(logs):
    path = only(logs / "harness" / "old", "samples_two*")
    change_lines(path, lambda record: record | {"metrics": ["acc_norm", "acc"]})
    assert_refused(logs / "harness", "'acc'", "'acc_norm'", "--score")
    assert means(logs / "harness", where="task=two_choices", score="acc")


def test_a_log_without_a_mean_is_named(logs):
    path = only(logs / "harness" / "new", "samples_free*")
    change_lines(
        path, lambda record: record | {"metrics": ["bleu", "perplexity"], "perplexity": -1}
    )
    assert_refused(path, "no metric that is a mean")
    assert path.name in read(path.parent).notes[0]


def test_evaluations_in_one_folder_are_runs_if_asked(logs):
    for path in (logs / "harness" / "old").iterdir():
        shutil.move(path, logs / "harness" / "new")
    assert_refused(logs / "harness", "two evaluations", "--run date", "--model-column date")
    assert len(means(logs / "harness", model_column="date")) == 6
    for group in read(logs / "harness", run="date").groups:
        assert (len(group.run_names), list(group.scores)) == (2, ["new"])


def test_evaluations_in_a_folder_each_are_runs_if_asked(logs, tmp_path):
    for seed, model in enumerate(["new", "old"]):
        shutil.copytree(logs / "harness" / model, tmp_path / "runs" / f"seed{seed}" / "model")
    study = read(tmp_path / "runs", name_pattern="seed{run}/*/*")
    for group in study.groups:
        assert (list(group.run_names), list(group.scores)) == (["0", "1"], ["model"])


@pytest.mark.parametrize("version", ["0.4.5", "0.4.5 on two devices", "0.4.2"])
def test_old_harness_logs_keep_their_filters_apart(logs, version):
    for path in (logs / "harness").glob("*/samples*"):
        records = [json.loads(line) for line in path.read_text().splitlines()]
        records = [{k: r[k] for k in r if k not in ("filter", "metrics")} for r in records]
        if "devices" in version:
            records.sort(key=lambda record: record["doc_id"] % 2)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        if version == "0.4.2":
            task = path.name.removeprefix("samples_").rpartition("_")[0]
            save(path.with_name(f"pretrained__x_{task}.jsonl"), json.dumps(records, indent=2))
            path.unlink()
    for path in (logs / "harness").glob("*/results*") if version == "0.4.2" else ():
        path.rename(path.with_name("results.json"))
    assert means(logs / "harness") == means(LOGS / "harness")
    assert read(logs / "harness").roles.agrees_with == "lm-eval"


def test_filters_without_names_or_totals_are_not_blended(logs):
    only(logs / "harness" / "new", "results*").unlink()
    path = only(logs / "harness" / "new", "samples_free*")
    change_lines(path, lambda record: {k: record[k] for k in record if k != "filter"})
    named = means(LOGS / "harness" / "new", where="task=free_text")
    assert list(means(path).values()) == [named["free_text", f, "new"] for f in ("strict", "loose")]
    assert "no result of lm-eval's own" in " ".join(read(path).notes)
    assert read(path).roles.agrees_with is None


def inspect_header(path):
    if path.suffix == ".json":
        return json.loads(path.read_text())
    zipped = (
        zipfile
        if hasattr(zipfile, "ZIP_ZSTANDARD")
        else pytest.importorskip("backports.zstd.zipfile")
    )
    return json.loads(zipped.ZipFile(path).read("header.json"))


@pytest.mark.parametrize("model", ["new", "old"])
def test_inspect_logs_give_inspect_s_totals(model):
    path = only(LOGS / "inspect" / model, "*")
    totals = inspect_header(path)["results"]["scores"]
    for score, total in zip([(), "rubric.grade", "rubric.share"], totals, strict=True):
        value = next(iter(total["metrics"].values()))["value"]
        assert means(path, score=score) == {("quiz", f"mockllm/{model}"): pytest.approx(value)}
    group = only_group(path)
    assert (group.items, len(group.item), len(group.run_names)) == (4, 4, 1)
    assert len(only_group(path, metric="pass@2").item) == 8


@pytest.fixture
def document():
    return json.loads(only(LOGS / "inspect" / "old", "*").read_text())


def test_grades_errors_and_unfinished_evaluations(tmp_path, document):
    def saved():
        return save(tmp_path / "log.json", json.dumps(document))

    grades = ["C", "P", "I", "N", "Yes", "false", True, "0.25"]
    for sample, grade in zip(document["samples"], grades, strict=True):
        sample["scores"]["match"]["value"] = grade
    assert_refused(saved(), "reports 0.25", "is 0.46875", "edited")
    assert list(means(saved(), metric="mean").values()) == [3.75 / 8]
    first = document["samples"][0]
    first["scores"]["match"]["value"] = "maybe"
    assert_refused(saved(), "sample '1', epoch 1", "'maybe' is not a number")
    del first["scores"]["match"]
    assert_refused(saved(), "sample '1', epoch 1", "--drop-missing")
    # The first sample's other epoch stands for it alone.
    by_sample = pd.Series([None, 0.5, 0, 0, 1, 0, 1, 0.25]).groupby(
        [sample["id"] for sample in document["samples"]]
    )
    assert list(means(saved(), drop_missing=True, metric="mean").values()) == [
        by_sample.mean().mean()
    ]
    document["samples"] = None
    assert_refused(saved(), "no scores")
    document["status"] = "cancelled"
    assert_refused(saved(), "did not finish", "'cancelled'")


def test_an_old_eval_file_keeps_its_scores_with_the_samples(tmp_path, document):
    with zipfile.ZipFile(path := tmp_path / "log.eval", "w") as archive:
        for number, sample in enumerate(document.pop("samples")):
            archive.writestr(f"samples/{number}.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(document))
    assert means(path) == means(LOGS / "inspect" / "old")
    assert_refused(save(path, path.read_bytes()[:-30]), "log.eval", "cut off")


def test_published_logs(project):
    folder = project.parent / "shared" / "data"
    if not (folder / "inspect").exists():
        pytest.skip("the public logs are not in ../shared/data")
    assert list(means(folder / "inspect").values()) == [0.75]
    # These files are the first lines of longer logs.
    excerpts = sorted((folder / "lm_eval").glob("samples*"))
    assert_refused(excerpts, "0.75", "0.333333", "holds 3 questions, but 100 were evaluated")
    assert list(means(excerpts, metric="mean").values()) == [1 / 3, 2 / 3]


def write_logs_of_the_guide(folder):
    """Replace the harness's few questions with enough synthetic ones to show a difference."""
    record = json.loads(
        next((LOGS / "harness/new").glob("*two_choices*")).read_text().split("\n")[0]
    )
    rng, date = np.random.default_rng(0), "2027-01-04T15-25-32"
    hardness = {"history": rng.random(200), "physics": rng.random(200)}
    shutil.rmtree(folder / "harness")
    for model, skill in (("new", 0.75), ("old", 0.68)):
        totals = {"results": {}, "higher_is_better": {}}
        for task in hardness:
            right = (hardness[task] + rng.normal(0, 0.2, 200) < skill).astype(float)
            lines = [
                record
                | {"doc_id": n, "doc": {"level": n % 2}, "doc_hash": str(n)}
                | {"acc": score, "acc_norm": score}
                for n, score in enumerate(right)
            ]
            path = folder / "harness" / model / f"samples_{task}_{date}.jsonl"
            save(path, "\n".join(map(json.dumps, lines)))
            totals["results"][task] = {"acc,none": right.mean(), "samples": 200}
            totals["higher_is_better"][task] = {"acc": True}
        save(path.with_name(f"results_{date}.json"), json.dumps(totals))
    shutil.copytree(path.parent, folder / "cut_short")
    save(folder / "cut_short" / path.name, "\n".join(map(json.dumps, lines[:120])))


def test_the_guide_shows_what_its_commands_print(project, logs, monkeypatch, capsys):
    write_logs_of_the_guide(logs)
    monkeypatch.chdir(logs)
    monkeypatch.setenv("COLUMNS", "80")
    guide = (project / "docs" / "language-models.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", guide, re.DOTALL)
    assert sum(bool(shown) for _, shown in blocks) == 2
    for commands, shown in blocks:
        for line in commands.splitlines():
            code = app.run(shlex.split(line, comments=True)[1:])
            assert code == (2 if line.endswith("exits with 2") else 0)
        printed = "".join(capsys.readouterr()).replace("\\", "/")
        assert " ".join(shown.split()) in " ".join(printed.split())
