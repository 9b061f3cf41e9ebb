"""The metrics beside rapidstats and SciPy, several in one call, and many classes, under crossed-t.

python tests/benchmarks/bench_metrics.py [--cpu] [peers] [functions] [lists] [classes]

--cpu gives everything one thread and compares processor time, for a busy machine.
"""

import os
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn import metrics

import boot
import timing
from boot.metrics.registry import metric_named
from boot_config.defaults import RESAMPLES
from timing import heading, line, peer_times, synthetic

BY_CPU = "--cpu" in sys.argv
least_seconds = partial(
    timing.least_seconds, clock=time.process_time if BY_CPU else time.perf_counter
)
# These give boot, and rapidstats in a process of its own, one thread under --cpu.
THREADS = {"threads": 1} if BY_CPU else {}
PEER_ENVIRONMENT = os.environ | (
    {"POLARS_MAX_THREADS": "1", "RAYON_NUM_THREADS": "1"} if BY_CPU else {}
)
PEERS = {
    "mean": "mean",
    "brier": "brier_loss",
    "rmse": "root_mean_squared_error",
    "r2": "r2",
    "f1": "confusion_matrix",
    "mcc": "confusion_matrix",
}
AVERAGES = "runs", "pooled"
LISTS = (
    "accuracy,sensitivity,specificity,f1,mcc",
    "accuracy,f1,mcc,brier,log-loss",
    "auc,accuracy,f1,mcc,brier",
    "auc,ap,f1,mcc,brier",
    "auc,ap,pauc@0.1,tpr@0.1,eer",
)


def table(runs=10, items=10_000):
    frame = synthetic(runs, items)
    return frame[["run", "item"]].assign(label=frame["label"] * 1, score=expit(frame["d"] - 0.5))


def analysis(frame, metric, average):
    decides = any(metric_named(name).reads == "decisions" for name in metric.split(","))
    options = {"threshold": 0.5} if decides and frame["score"].dtype == float else {}
    options |= THREADS
    return lambda: boot.ci(frame, metric=metric, method="crossed-t", average=average, **options)


def time_the_peer(name):
    import rapidstats

    label, score = table()[["label", "score"]].to_numpy().T
    arguments = {
        "mean": (score,),
        "brier_loss": (label == 1, score),
        "confusion_matrix": (label == 1, score >= 0.5),
    }.get(name, (label, score))
    method = getattr(rapidstats.Bootstrap(iterations=RESAMPLES, seed=0), name)
    print(least_seconds([lambda: method(*arguments)], repeats=2)[0])


def peer_seconds(name):
    return next(peer_times(name, tries=5, env=PEER_ENVIRONMENT), np.nan)


def peers():
    frame = table()
    heading("10 runs × 10,000 items", "rapidstats", *AVERAGES)
    for metric, name in PEERS.items():
        peer = peer_seconds(name)
        ours = least_seconds([analysis(frame, metric, average) for average in AVERAGES])
        cells = (f"{seconds * 1e3:.0f} ms, {peer / seconds:.0f}×" for seconds in ours)
        line(f"`{metric}`", f"{peer:.2f} s", *cells)


def functions():
    """With several runs, a resample takes three calls, which SciPy has nothing to match."""
    heading("A function on 5,000 rows", "`scipy.stats.bootstrap`", "One run", "Five pooled runs")
    one_run, five_runs = table(1, 5000), table(5, 1000)
    for function in (metrics.roc_auc_score, metrics.brier_score_loss):
        columns = one_run["label"].to_numpy(), one_run["score"].to_numpy()
        options = {"paired": True, "vectorized": False, "method": "percentile"}
        works = [partial(stats.bootstrap, columns, function, n_resamples=RESAMPLES, **options)]
        for frame in (one_run, five_runs):
            works.append(partial(boot.ci, frame, metric=function, average="pooled", **THREADS))
        peer, *ours = least_seconds(works, 2)
        cells = (f"{seconds:.2f} s, {seconds / peer:.2f} of its time" for seconds in ours)
        line(f"`{function.__name__}`", f"{peer:.2f} s", *cells)


def lists():
    frame = table()
    heading("Five metrics ÷ the first alone", *AVERAGES)
    for names in LISTS:
        works = [analysis(frame, m, a) for a in AVERAGES for m in (names, names.split(",")[0])]
        line(f"`{names}`", *(f"{a / b:.1f}" for a, b in least_seconds(works).reshape(2, 2)))


def classes():
    heading("`macro-f1`, one run", "10 classes", "1,000 classes", "10,000 classes")
    rng = np.random.default_rng(0)
    for items in (50_000, 500_000):
        works = []
        for count in (10, 1_000, 10_000):
            label = rng.integers(count, size=items)
            given = np.where(rng.random(items) < 0.7, label, rng.permutation(label))
            works.append(analysis(pd.DataFrame({"label": label, "score": given}), "macro-f1", None))
        line(
            f"{items:,} items", *(f"{seconds * 1e3:.0f} ms" for seconds in least_seconds(works, 3))
        )


if __name__ == "__main__":
    if "--peer" in sys.argv:
        time_the_peer(sys.argv[-1])
    else:
        parts = peers, functions, lists, classes
        for part in [part for part in parts if part.__name__ in sys.argv] or parts:
            part()
