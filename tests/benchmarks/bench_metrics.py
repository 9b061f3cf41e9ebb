"""The metrics beside rapidstats, several in one call, and many classes, under crossed-t.

python tests/benchmarks/bench_metrics.py [--cpu]

--cpu gives everything one thread and compares processor time, for a busy machine.
"""

import os
import sys
import time

import numpy as np
import pandas as pd
from scipy.special import expit

import boot
from boot.metrics.registry import metric_named
from boot_config.defaults import RESAMPLES
from timing import heading, line, peer_times, synthetic

BY_CPU = "--cpu" in sys.argv
CLOCK = time.process_time if BY_CPU else time.perf_counter
PEERS = {
    "mean": "mean",
    "brier": "brier_loss",
    "rmse": "root_mean_squared_error",
    "r2": "r2",
    "f1": "confusion_matrix",
    "mcc": "confusion_matrix",
}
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


def least_seconds(works, repeats=15):
    """They take turns, so that a change in the machine's load meets them all."""
    times = np.empty((repeats, len(works)))
    for place in np.ndindex(times.shape):
        began = CLOCK()
        works[place[1]]()
        times[place] = CLOCK() - began
    return times.min(axis=0)


def analysis(frame, metric, average):
    decides = any(metric_named(name).reads == "decisions" for name in metric.split(","))
    options = {"threshold": 0.5} if decides and frame["score"].dtype == float else {}
    options |= {"threads": 1} if BY_CPU else {}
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
    threads = dict.fromkeys(["POLARS_MAX_THREADS", "RAYON_NUM_THREADS"] * BY_CPU, "1")
    return next(peer_times(name, tries=5, env=os.environ | threads), np.nan)


def main():
    frame, averages = table(), ("runs", "pooled")
    heading("10 runs × 10,000 items", "rapidstats", *averages)
    for metric, name in PEERS.items():
        peer = peer_seconds(name)
        ours = least_seconds([analysis(frame, metric, average) for average in averages])
        cells = (f"{own * 1e3:.0f} ms, {peer / own:.0f}×" for own in ours)
        line(f"`{metric}`", f"{peer:.2f} s", *cells)
    heading("Five metrics ÷ the first alone", *averages)
    for metrics in LISTS:
        works = [analysis(frame, m, a) for a in averages for m in (metrics, metrics.split(",")[0])]
        line(f"`{metrics}`", *(f"{a / b:.1f}" for a, b in least_seconds(works).reshape(2, 2)))
    heading("`macro-f1`, one run", "10 classes", "1,000 classes", "10,000 classes")
    rng = np.random.default_rng(0)
    for items in (50_000, 500_000):
        works = []
        for classes in (10, 1_000, 10_000):
            label = rng.integers(classes, size=items)
            given = np.where(rng.random(items) < 0.7, label, rng.permutation(label))
            works.append(analysis(pd.DataFrame({"label": label, "score": given}), "macro-f1", None))
        line(f"{items:,} items", *(f"{own * 1e3:.0f} ms" for own in least_seconds(works, 3)))


if __name__ == "__main__":
    time_the_peer(sys.argv[-1]) if "--peer" in sys.argv else main()
