"""Write the logs in `declaring`, with mock models on synthetic questions.

Each declares something that changes its result: a group, a reducer, a cluster and so on. Fields
that `boot` does not read are left out, to keep the files small.

pip install lm-eval==0.4.13 inspect-ai==0.3.299
python write_declaring_logs.py EMPTY_FOLDER
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = {"a": 12, "b": 4, "c": 7, "d": 9, "e": 5, "percent": 4}
GROUPS = {"inner": (["a", "b"], True), "outer": (["inner", "c"], True), "flat": (["d", "e"], False)}
KEPT_TOTALS = ("results", "group_subtasks", "higher_is_better", "n-samples")
KEPT_OF_LINES = ("doc_id", "filtered_resps", "filter", "metrics", "doc_hash", "acc")
KEPT_OF_SAMPLES = ("id", "epoch", "input", "target", "scores", "metadata", "invalidation")


def write_harness_logs(folder):
    tasks = Path(tempfile.mkdtemp())
    (tasks / "utils.py").write_text("def percent(hits):\n    return 100 * sum(hits) / len(hits)\n")
    for name, size in SIZES.items():
        questions = [{"text": f"{name}{i}?", "choices": ["a", "b"], "gold": 0} for i in range(size)]
        (data := tasks / f"{name}.jsonl").write_text("\n".join(map(json.dumps, questions)))
        aggregation = "!function utils.percent" if name == "percent" else "mean"
        (tasks / f"{name}.yaml").write_text(
            f"{{task: {name}, test_split: test, dataset_path: json, doc_to_text: text, "
            f"dataset_kwargs: {{data_files: {{test: {data}}}}}, output_type: multiple_choice, "
            "doc_to_choice: choices, doc_to_target: gold, "
            f"metric_list: [{{metric: acc, higher_is_better: true, aggregation: {aggregation}}}]}}"
        )
    for name, (members, by_size) in GROUPS.items():
        metrics = [{"metric": "acc", "weight_by_size": by_size}]
        group = {"group": name, "task": members, "aggregate_metric_list": metrics}
        (tasks / f"{name}.yaml").write_text(json.dumps(group))
    for seed, model in enumerate(["new", "old"]):
        command = f"--model dummy --model_args pretrained={model} --seed {seed} --log_samples"
        options = [
            "--include_path",
            tasks,
            "--output_path",
            folder,
            "--tasks",
            "outer,flat,percent",
        ]
        subprocess.check_call([sys.executable, "-m", "lm_eval", *command.split(), *options])
    for path in folder.glob("*/*"):
        is_log = path.suffix == ".jsonl"
        records = map(json.loads, path.read_text().splitlines() if is_log else [path.read_text()])
        kept = KEPT_OF_LINES if is_log else KEPT_TOTALS
        path.write_text("".join(json.dumps({k: r[k] for k in kept}) + "\n" for r in records))


def write_inspect_logs(folder):
    from inspect_ai import Epochs, Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import HeadlineMetric, ProvenanceData, invalidate_samples
    from inspect_ai.scorer import (
        SampleScore,
        Score,
        accuracy,
        grouped,
        metric,
        score_reducer,
        scorer,
        stderr,
    )
    from inspect_ai.solver import solver

    @solver
    def answer(fails=False):
        async def solve(state, _):
            if fails and state.sample_id % 3 == 0 and state.epoch > 1:
                raise RuntimeError("no answer")
            return state

        return solve

    def grader(*metrics, name="grade"):
        @scorer(metrics=list(metrics or (accuracy(), stderr())), name=name)
        def grade():
            async def score(state, _):
                chance = 0.8 if state.metadata["kind"] == "easy" else 0.3
                return Score(value="C" if random.random() < chance else "I")

            return score

        return grade()

    @metric
    def error_rate():
        def compute(scores: list[SampleScore]):
            return sum(sample.score.value == 0 for sample in scores) / len(scores)

        return compute

    @score_reducer(name="last")
    def last():
        return lambda scores: scores[-1]

    failing = {"solver": answer(fails=True), "fail_on_error": False}
    cases = {
        "errors": {"epochs": 3, **failing},
        "best_of_three": {"epochs": Epochs(3, "max"), **failing},
        "two_reducers": {"epochs": Epochs(3, ["pass_at_2", "mean"])},
        "own_reducer": {"epochs": Epochs(2, last())},
        "own_metric": {"scorer": grader(error_rate(), accuracy())},
        "headline": {
            "scorer": [grader(name="format"), grader()],
            "headline_metric": HeadlineMetric(scorer="grade", metric="accuracy"),
        },
        "clustered": {"scorer": grader(accuracy(), stderr(cluster="passage"))},
        "grouped": {"scorer": grader(grouped(accuracy(), "kind"))},
        "mean_of_groups": {"scorer": grader(grouped(accuracy(), "kind", all="groups"))},
        "invalidated": {},
    }
    random.seed(0)
    folder.mkdir()
    for name, options in cases.items():
        metadata = [{"kind": "easy" if i < 8 else "hard", "passage": i // 2} for i in range(12)]
        samples = [Sample(input=f"{i}?", metadata=fields) for i, fields in enumerate(metadata)]
        task = Task(samples, name=name, **{"solver": answer(), "scorer": grader()} | options)
        (log,) = eval(task, "mockllm/model", log_dir=tempfile.mkdtemp(), display="none")
        if name == "invalidated":
            uuids = [sample.uuid for sample in log.samples[:3]]
            log = invalidate_samples(log, uuids, ProvenanceData(author="author"))
        whole = json.loads(log.model_dump_json(exclude_none=True))
        kept = {key: whole[key] for key in ("status", "invalidated", "results", "reductions")}
        spec = ("task", "model", "created", "dataset", "config")
        kept["eval"] = {key: whole["eval"][key] for key in spec}
        kept["samples"] = [
            {key: sample[key] for key in KEPT_OF_SAMPLES if key in sample}
            | ({"error": sample["error"]["message"]} if "error" in sample else {})
            for sample in whole["samples"]
        ]
        (folder / f"{name}.json").write_text(json.dumps(kept) + "\n")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    write_inspect_logs(Path("inspect"))
    write_harness_logs(Path("harness"))
