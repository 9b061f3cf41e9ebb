"""What a log declares is followed, and every result is held against the tool's own.

logs/write_declaring_logs.py is the recipe of the logs.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import boot
from score_tables import assert_refused, contents, offered, only_group, read, save

HARNESS = Path(__file__).parent / "logs" / "declaring" / "harness"
INSPECT = HARNESS.with_name("inspect")


def load(name):
    return json.loads((INSPECT / f"{name}.json").read_text())


def reported(log, score=0):
    return {k: m["value"] for k, m in log["results"]["scores"][score]["metrics"].items()}


def totals(model):
    (path,) = (HARNESS / model).glob("results*")
    results = json.loads(path.read_text())["results"]
    return {task: found["acc,none"] for task, found in results.items() if task != "percent"}


def estimates(data, command=boot.ci, **options):
    result = command(data, resamples=100, **options)
    return dict(zip(result["task"], result["estimate"], strict=True))


def write(path, log):
    return save(path, json.dumps(log))


def test_harness_groups_are_weighted_as_the_harness_weights_them():
    new, old = totals("new"), totals("old")
    assert {"inner", "outer", "flat"} < new.keys()
    assert estimates(HARNESS / "new", where="task!=percent") == pytest.approx(new)
    differences = estimates(HARNESS, boot.diff, where="task=flat,outer")
    assert differences == pytest.approx({name: new[name] - old[name] for name in ("flat", "outer")})


def test_tasks_in_a_group_or_a_mean_share_no_items():
    assert only_group(HARNESS, where="task=outer").items == 12 + 4 + 7
    group = only_group(HARNESS, where="task!=percent", macro="task")
    assert (group.items, list(group.task_names)) == (37, list("abcde"))


def test_a_group_whose_logs_are_not_all_there_has_no_row():
    study = read(sorted((HARNESS / "new").glob("samples_[ab]_*")))
    assert [group.key["task"] for group in study.groups] == ["a", "b", "inner"]
    assert "The group 'outer' has no row, since some of its logs are absent." in study.notes


def test_a_result_that_is_no_mean_stops_unless_the_user_chooses():
    (path,) = (HARNESS / "new").glob("samples_percent*")
    mean = np.mean([json.loads(line)["acc"] for line in path.read_text().splitlines()])
    assert_refused(HARNESS, f"reports {100 * mean:g}", f"is {mean:g}", "percentage")
    assert offered(HARNESS) == [{"metric": "mean"}, {"where": "task!=percent"}]
    for choice in ({"metric": "mean"}, {"where": "doc_id=0,1"}):
        study = read(path, **choice)
        assert f"reports {100 * mean:g}" in study.notes[0]
        assert study.roles.agrees_with is None
    assert offered(INSPECT / "own_metric.json") == [{"metric": "mean"}, {"score": "grade"}]


def test_the_heading_says_that_the_results_agree():
    result = boot.ci(INSPECT / "headline.json", resamples=100)
    assert "agrees with the result that Inspect reports" in " ".join(boot.table(result).split())


def test_the_declared_direction_serves_a_gate(tmp_path):
    assert read(HARNESS, command="rank", where="task=a").implied["better"] == "higher"
    assert "better" not in read(HARNESS, command="rank", where="task=a", better="lower").implied
    logs = shutil.copytree(HARNESS, tmp_path / "logs")
    for path in logs.glob("*/results*"):
        found = json.loads(path.read_text())
        found["higher_is_better"]["a"]["acc"] = False
        write(path, found)
    assert read(logs, command="rank", where="task=a").implied["better"] == "lower"
    assert_refused(logs, "--better", command="rank", where="task=a,b")


def test_placeholders_are_left_out_only_where_the_result_confirms_it(tmp_path):
    scores = [{"4096": 1.0}, {"4096": 0.0}, {"4096": 1.0}, {"4096": -1.0, "8192": 0.25}]
    lines = [{"doc_id": n, "filtered_resps": [], **row} for n, row in enumerate(scores)]
    save(tmp_path / "samples_ruler_2025-01-01T00-00-00.jsonl", "\n".join(map(json.dumps, lines)))

    def values(first, **options):
        results = {"results": {"ruler": {"4096,none": first, "8192,none": 0.25}}}
        write(tmp_path / "own_name_2025-01-01T00-00-00.json", results)
        return list(*only_group(tmp_path, **options).scores.values())

    assert values(2 / 3) == [1, 0, 1]
    assert values(2 / 3, score="8192") == [0.25]
    assert values(1 / 4) == [1, 0, 1, -1]


@pytest.mark.parametrize("name", ["errors", "best_of_three", "two_reducers", "own_reducer"])
def test_epochs_are_reduced_as_inspect_reduces_them(name):
    group = only_group(INSPECT / f"{name}.json", drop_missing=True)
    (scores,) = group.scores.values()
    found = {"accuracy": scores.mean(), "stderr": scores.std(ddof=1) / len(scores) ** 0.5}
    assert found == pytest.approx(reported(load(name)))


def test_failed_epochs_are_asked_about_and_may_be_filled_in():
    path, samples = INSPECT / "errors.json", load("errors")["samples"]
    assert_refused(path, "sample '3', epoch 2 (ended in an error)", "--drop-missing")
    right = [
        sample["scores"]["grade"]["value"] == "C" for sample in samples if "error" not in sample
    ]
    assert estimates(path, fill_missing="0") == {"errors": pytest.approx(sum(right) / 36)}
    assert read(path, fill_missing="0").roles.agrees_with is None
    assert_refused(INSPECT / "best_of_three.json", "reducer 'max'", fill_missing="0")


def test_a_gate_is_not_met_by_a_model_that_lacks_epochs(tmp_path):
    new, old = load("errors"), load("errors")
    for log, grade in ((new, "C"), (old, "I")):
        del log["results"]
        for sample in log["samples"]:
            if log is old or "error" not in sample:
                sample["scores"] = {"grade": {"value": grade}}
    paths = [write(tmp_path / "new.json", new), write(tmp_path / "old.json", old)]
    result = boot.diff(paths, drop_missing=True, require="better", better="higher", resamples=100)
    assert (result["verdict"][0], result.attrs["requirement_met"]) == ("higher", False)


def test_the_headline_is_the_score():
    log = load("headline")
    assert reported(log, 0) != reported(log, 1)
    expected = {"headline": reported(log, 1)["accuracy"]}
    assert estimates(INSPECT / "headline.json") == pytest.approx(expected)


def test_declared_clusters_are_drawn_together():
    passages = np.arange(12) // 2
    assert only_group(INSPECT / "clustered.json").cluster.tolist() == passages.tolist()
    # A task that declares none keeps its questions apart.
    groups = read([INSPECT / "clustered.json", INSPECT / "headline.json"]).groups
    assert [len(set(group.cluster)) for group in groups] == [6, 12]


@pytest.mark.parametrize("name", ["grouped", "mean_of_groups"])
def test_grouped_metrics_get_a_row_each(name):
    stated = reported(load(name))
    expected = {name if key == "all" else f"{name}/{key}": stated[key] for key in stated}
    assert estimates(INSPECT / f"{name}.json") == pytest.approx(expected)
    groups = read(INSPECT / f"{name}.json", by="metadata.kind").groups
    assert [group.rows for group in groups] == [8, 4]


def test_invalidated_samples_are_missing():
    path, samples = INSPECT / "invalidated.json", load("invalidated")["samples"]
    assert_refused(path, "lacks 3 of 12", "(invalidated)")
    right = [s["scores"]["grade"]["value"] == "C" for s in samples if "invalidation" not in s]
    assert estimates(path, drop_missing=True) == {"invalidated": pytest.approx(np.mean(right))}
    assert "includes 3 invalidated samples" in " ".join(read(path, drop_missing=True).notes)


def shuffled_logs(folder, names, text="{}?", keep=40):
    """Logs in which a question has the same score everywhere, but another id."""
    for seed, name in enumerate(names):
        order = np.random.default_rng(seed).permutation(40)[:keep].tolist()
        samples = [
            {"id": place + 1, "epoch": 1, "input": text.format(number), "target": "x"}
            | {"scores": {"grade": {"value": number / 40}}}
            for place, number in enumerate(order)
        ]
        dataset = {"shuffled": True, "sample_ids": list(range(1, keep + 1))}
        spec = {"task": "t", "model": name.strip("0123"), "created": name, "dataset": dataset}
        write(folder / f"{name}.json", {"status": "success", "eval": spec, "samples": samples})
    return folder


def test_shuffled_questions_are_paired_by_content(tmp_path):
    group = only_group(shuffled_logs(tmp_path / "models", ["new", "old"]), command="diff")
    assert group.scores["new"].tolist() == group.scores["old"].tolist()
    group = only_group(shuffled_logs(tmp_path / "runs", ["m1", "m2", "m3"]), run="date")
    assert (group.items, np.ptp(group.scores["m"].reshape(3, 40), axis=0).max()) == (40, 0)
    # Of two random subsets, only the shared questions are paired.
    subsets = shuffled_logs(tmp_path / "subsets", ["new", "old"], keep=30)
    group = only_group(subsets, command="diff", drop_missing=True)
    assert np.nanmax(abs(group.scores["new"] - group.scores["old"])) == 0


@pytest.mark.parametrize("command", ["ci", "diff"])
def test_shuffled_questions_that_look_alike_are_not_paired_unasked(tmp_path, command):
    shuffled_logs(tmp_path, ["new", "old"], text="What does the image show?")
    assert_refused(tmp_path, "different questions", command=command)
    for answer in offered(tmp_path, command=command):
        assert contents(tmp_path, command=command, **answer)


def test_questions_with_ids_of_their_own_may_be_reworded(tmp_path):
    for name in ("new", "old"):
        log = load("headline")
        for sample in log["samples"]:
            sample.update(id=f"q{sample['id']}", input=f"{name}: {sample['input']}")
        write(tmp_path / f"{name}.json", log)
    study = read(tmp_path, command="diff")
    assert [group.items for group in study.groups] == [12]
    assert "word some of them differently" in " ".join(study.notes)
