"""Shapes, metrics and designs, through Python, the command line and a plan.

python tests/benchmarks/bench_width.py [WORD]

A WORD keeps the cases whose name holds it. Each table has about 100,000 rows, and then a million.
"""

import json
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import boot
from boot_config.options import flag
from timing import BOOT, heading, line, process, seconds, synthetic


def usual(scale, **design):
    return synthetic(10, 10_000 * scale, 1, **design)


def probabilities(scale):
    frame = usual(scale)
    return frame.assign(d=expit(frame["d"]), e=expit(frame["e"]))


def long_layout(scale):
    return usual(scale).melt(["run", "item", "label"], var_name="model", value_name="score")


def tasks(scale):
    frame = synthetic(1, 57 * 600 * scale, 1, rows_per_item=3).drop(columns="label")
    frame[["d", "e"]] = 1 * (frame[["d", "e"]] > 0)
    return frame.assign(task=frame["item"] % 57, item=frame["item"] // 57)


def many_tasks(scale):
    frame = synthetic(3, 33_000 * scale, 1)
    return frame.assign(task=frame["item"] % (200 * scale))


def classes(scale):
    frame, rng = usual(scale), np.random.default_rng(0)
    label = frame["item"] % 1000
    guesses = {name: np.where(frame[name] > 0, label, rng.permutation(label)) for name in "de"}
    return frame.assign(label=label, **guesses)


def leaderboard(scale):
    frame, rng = synthetic(1, 1_000 * scale, 1), np.random.default_rng(0)
    frame = frame.loc[frame.index.repeat(100)].assign(model=np.arange(100 * len(frame)) % 100)
    score = frame["d"] + frame["label"] * frame["model"] / 50 + rng.normal(size=len(frame))
    return frame[["model", "item", "label"]].assign(score=score)


def with_sites(scale):
    frame = usual(scale)
    return frame.assign(site=frame["item"] // 20)


def series(scale):
    rng, rows = np.random.default_rng(0), 100_000 * scale
    errors = lfilter([1], [1, -0.8], rng.normal(size=(2, rows)))
    times = pd.date_range("2020-01-01", periods=rows, freq="min")
    return pd.DataFrame({"timestamp": times, "label": 0.0, "d": errors[0], "e": errors[1]})


def unused_columns(scale):
    """Half of the columns hold codes, which the check for dependence has to try."""
    frame, rng = synthetic(1, 10_000 * scale, 1), np.random.default_rng(0)
    codes = pd.DataFrame(rng.integers(50, size=(len(frame), 500))).add_prefix("code")
    numbers = pd.DataFrame(rng.random((len(frame), 500))).add_prefix("number")
    return pd.concat([frame, codes, numbers], axis=1)


def numeric_labels(scale):
    frame = usual(scale)
    truth = np.random.default_rng(0).exponential(size=frame["item"].max() + 1)[frame["item"]]
    return frame.assign(label=truth, d=frame["d"] - truth, e=frame["e"] - truth)


def survival(scale):
    return numeric_labels(scale).assign(event=lambda rows: 1 * (rows["item"] % 3 > 0))


def grades(scale):
    frame = numeric_labels(scale)
    return frame.assign(**{name: frame[name].abs().round().clip(0, 4) for name in ("label", *"de")})


def error_counts(scale):
    frame, rng = usual(scale).drop(columns="label"), np.random.default_rng(0)
    words = frame["item"] % 30 + 1
    return frame.assign(words=words, d=rng.binomial(words, 0.1), e=rng.binomial(words, 0.11))


def queries(scale):
    return synthetic(1, 2_000 * scale, 1, rows_per_item=50, label_per_row=True).drop(
        columns="attack"
    )


def tasks_as_columns(scale):
    scores = np.random.default_rng(0).normal(size=(2, 1_000 * scale))
    return pd.DataFrame(scores).add_prefix("task").assign(model=["d", "e"])


def lists_of_rewards(scale):
    rewards = np.random.default_rng(0).normal(size=(2, 10, 10_000 * scale))
    return pd.DataFrame({"run": range(10), "d": list(rewards[0]), "e": list(rewards[1])})


def packed_names(scale):
    frame = long_layout(scale)
    names = frame.pop("model") + "/" + frame.pop("item").astype(str) + ".wav"
    return frame.assign(name=names)


def many_files(folder, scale):
    for run, rows in synthetic(500 * scale, 200, 1).groupby("run"):
        rows.drop(columns="run").to_csv(folder / f"seed{run}.csv", index=False)
    return {"data": str(folder)}


def search_results(folder, scale):
    rng, count = np.random.default_rng(0), 100 * scale
    scores = rng.normal(0.8, 0.02, (count, 1)) + rng.normal(0, 0.02, (count, 10))
    frame = pd.DataFrame(scores, columns=[f"split{fold}_test_score" for fold in range(10)])
    frame["mean_test_score"], frame["param_C"] = scores.mean(axis=1), range(count)
    frame["params"] = [str({"C": value}) for value in range(count)]
    frame.to_csv(folder / "cv_results.csv", index=False)
    return {"data": str(folder / "cv_results.csv"), "folds": 10}


def logs(folder, scale):
    """Two models' logs of ten tasks, as lm-evaluation-harness writes them: 200 MB a `scale`."""
    rng, answer = np.random.default_rng(0), 'She said "12 × 3 = 36", so it is 36.\n' * 120
    for model, task in product(("new", "old"), range(10)):
        (folder / model).mkdir(parents=True, exist_ok=True)
        path = folder / model / f"samples_task{task}_2025-01-01T00-00-00.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for item, hit in enumerate((rng.random(2_000 * scale) < 0.7).tolist()):
                record = {"doc_id": item, "filtered_resps": [answer], "acc": int(hit)}
                print(json.dumps(record, ensure_ascii=False), file=file)
    return {"data": str(folder)}


def label_file(folder, scale):
    frame = usual(scale).assign(item=lambda rows: "case-" + rows["item"].astype(str))
    labels = frame.drop_duplicates("item")[["item", "label"]]
    labels.to_csv(folder / "labels.csv", index=False)
    frame.drop(columns="label").to_csv(folder / "scores.csv", index=False)
    return {"data": str(folder / "scores.csv"), "labels": str(folder / "labels.csv")}


def simulated(_folder, scale):
    return {"items": 100 * scale}


def like(folder, scale):
    synthetic(10, 100 * scale, 1).to_parquet(folder / "rows.parquet")
    return {"like": str(folder / "rows.parquet")}


# Name -> a table of some scale, the command and its options.
CASES = {
    "10 runs": (usual, "diff", {}),
    "pooled": (usual, "diff", dict(average="pooled")),
    "2,000 runs": (lambda scale: synthetic(2_000 * scale, 50, 1), "diff", {}),
    "five ratings, weights": (partial(usual, levels=5, weight_sd=0.6), "diff", {}),
    "`two-level`, BCa": (usual, "diff", dict(method="two-level", interval="bca")),
    "`fpr@0.95`, `eer`": (usual, "diff", dict(metric="fpr@0.95,eer")),
    "`f1`, `mcc`, `log-loss`": (
        probabilities,
        "diff",
        dict(metric="f1,mcc,log-loss", threshold=0.5),
    ),
    "`macro-f1`, 1,000 classes": (classes, "diff", dict(metric="macro-f1")),
    "`pass@2`, 57 tasks × 3 samples": (tasks, "diff", dict(metric="pass@2", macro="task")),
    "`--macro`, 200 tasks": (many_tasks, "diff", dict(macro="task")),
    "10 runs against 3": (lambda s: long_layout(s).query("model == 'd' or run < 4"), "diff", {}),
    "two cohorts": (long_layout, "diff", dict(unpaired="items")),
    "clusters of 20 items": (with_sites, "diff", dict(cluster_by="site")),
    "timestamps, `mae`": (series, "diff", dict(metric="mae")),
    "10,000 rows, 1,000 unused columns": (unused_columns, "diff", {}),
    "`ratio`": (error_counts, "diff", dict(metric="ratio", denominator="words")),
    "`pearson`, `spearman`": (numeric_labels, "diff", dict(metric="pearson,spearman")),
    "`quadratic-kappa`": (grades, "diff", dict(metric="quadratic-kappa")),
    "`c-index`": (survival, "diff", dict(metric="c-index", event="event")),
    "`ndcg@10`, `mrr`": (queries, "diff", dict(metric="ndcg@10,mrr")),
    "`iqm`": (lambda scale: usual(scale).drop(columns="label"), "diff", dict(metric="iqm")),
    "`--melt`, 1,000 columns": (tasks_as_columns, "diff", dict(metric="mean", melt="task{item}")),
    "`--explode`": (lists_of_rewards, "diff", dict(metric="mean", explode="d,e", item="position")),
    "`--extract`": (packed_names, "diff", dict(extract="name={model}/{item}.wav")),
    "`rank`, 100 models": (leaderboard, "rank", {}),
    "`inspect`": (usual, "inspect", {}),
    "`power`": (usual, "power", dict(detect=0.01)),
}
# Name -> what writes files of some scale and gives the options for them, and the command.
ON_FILES = {
    "labels from another file": (label_file, "diff"),
    "500 files": (many_files, "diff"),
    "`rank`, `cv_results_` of 100 candidates": (search_results, "rank"),
    "200 MB of evaluation logs": (logs, "diff"),
    "`coverage`, 400 studies of 1,000 rows": (simulated, "coverage"),
    "The same with `--like`": (like, "coverage"),
}


def whole_processes(folder, command, options):
    """The times of the command, and of a plan with it as its one job."""
    flags = [f"{flag(key)}={value}" for key, value in options.items() if key != "data"]
    data = [options["data"]] if "data" in options else []
    wall, megabytes = process(*BOOT, command, *data, *flags, cwd=folder)
    cells = [f"{wall:.2f} s, {megabytes:,.0f} MB", "–"]
    if command in ("diff", "rank"):
        job = {"name": "job", "command": command, **options}
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in job.items())
        (folder / "plan.toml").write_text(f'out_dir = "results"\n[[job]]\n{keys}')
        cells[1] = f"{process(*BOOT, 'run', 'plan.toml', '--force', cwd=folder)[0]:.2f} s"
    return cells


def main(folder, word):
    heading("`diff`, or as named", "Python", "Command", "Plan", "Python, ten times the size")
    for name, (make, command, options) in CASES.items():
        if word in name:
            make(1).to_parquet(folder / "rows.parquet", index=False)
            small, large = (
                seconds(partial(getattr(boot, command), make(n), **options), 3) for n in (1, 10)
            )
            others = whole_processes(folder, command, {"data": "rows.parquet", **options})
            line(name, f"{small:.3f} s", *others, f"{large:.2f} s")
    for name, (write, command) in ON_FILES.items():
        if word in name:
            more = {"studies": 400} if command == "coverage" else {}
            (files := folder / write.__name__).mkdir()
            options = write(files, 1) | more
            small = seconds(partial(getattr(boot, command), **options), 3)
            others = whole_processes(folder, command, options)
            large = seconds(partial(getattr(boot, command), **write(files, 10) | more), 3)
            line(name, f"{small:.3f} s", *others, f"{large:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), " ".join(sys.argv[1:]))
