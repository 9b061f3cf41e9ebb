"""`boot` beside rapidstats and a scikit-learn loop, on the same synthetic rows in the same run.

python tests/benchmarks/bench_peers.py [--large]

--large adds a million rows, on which rapidstats takes minutes.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import rapidstats
from sklearn.metrics import roc_auc_score
from timing import BOOT, heading, line, process, process_seconds, seconds, synthetic

import boot
from boot_config.defaults import RESAMPLES

METHODS = ("two-level", "stratified", "crossed", "crossed-t", "sampling-level")
# The loop's time is proportional to its resamples, so this many are timed and scaled up.
LOOP_RESAMPLES = 50
SHAPES = {
    10_000: [(10, 1_000, {})],
    100_000: [
        (10, 10_000, {}),
        (1, 100_000, {}),
        (3, 33_334, {}),
        (100, 1_000, {}),
        (400, 250, {}),
        (2_000, 50, {}),
        (20_000, 5, {}),
        (10, 10_000, {"overlap": "disjoint"}),
    ],
    1_000_000: [(10, 100_000, {})],
}


def rapidstats_seconds(frame):
    label, score = frame["label"].to_numpy(bool), frame["d"].to_numpy()
    rapidstats.Bootstrap(iterations=2, seed=0).roc_auc(label, score)
    began = time.perf_counter()
    # Its memory grows with the resamples, so a million rows are done in several calls.
    calls = 20 if len(frame) > 200_000 else 1
    for seed in range(calls):
        rapidstats.Bootstrap(iterations=RESAMPLES // calls, seed=seed).roc_auc(label, score)
    return time.perf_counter() - began


def two_level_loop(frame, scores, resamples):
    """The two-level interval as one would write it with scikit-learn."""
    rng = np.random.default_rng(0)
    cell = frame.groupby(["run", "item"]).ngroup().to_numpy()
    cells_of_run = [np.unique(cell[rows]) for rows in frame.groupby("run").indices.values()]
    label, columns = frame["label"].to_numpy(), [frame[score].to_numpy() for score in scores]
    values = []
    for _ in range(resamples):
        runs = rng.integers(len(cells_of_run), size=len(cells_of_run))
        drawn = [rng.choice(cells_of_run[run], len(cells_of_run[run])) for run in runs]
        weight = np.bincount(np.concatenate(drawn), minlength=cell.max() + 1)[cell]
        aucs = [roc_auc_score(label, column, sample_weight=weight) for column in columns]
        values.append(aucs[0] - sum(aucs[1:]))
    return np.quantile(values, [0.025, 0.975])


def against_peers(folder):
    heading("Runs × items", "rapidstats", *METHODS, "loop", "command")
    for rows, shapes in SHAPES.items():
        if rows > 100_000 and "--large" not in sys.argv:
            continue
        for runs, items, design in shapes:
            frame = synthetic(runs, items, **design)
            peer = rapidstats_seconds(frame)
            cells = []
            for method in METHODS:
                ours = seconds(partial(boot.ci, frame, score="d", method=method), repeats=15)
                applies = runs > 1 or method != "sampling-level"
                cells.append(f"{ours * 1e3:.1f} ms, {peer / ours:,.0f}×" if applies else "–")
            loop = seconds(partial(two_level_loop, frame, ["d"], LOOP_RESAMPLES), repeats=1)
            frame.to_parquet(folder / "rows.parquet")
            command = ("ci", "rows.parquet", "--score", "d", "--method", "two-level")
            line(
                f"{runs:,} × {items:,} {design.get('overlap', '')}".strip(),
                f"{peer:.1f} s",
                *cells,
                f"{loop * RESAMPLES / LOOP_RESAMPLES:.0f} s",
                f"{process_seconds(*BOOT, *command, cwd=folder):.2f} s",
            )


def example_study(folder):
    process(*BOOT, "example", cwd=folder)
    ours = process_seconds(*BOOT, "diff", "--method", "two-level", cwd=folder, repeats=5)
    default = process_seconds(*BOOT, "diff", cwd=folder, repeats=5)
    began = time.perf_counter()
    for _, group in boot.example().groupby(["platform", "n_ref"]):
        two_level_loop(group, ["d", "e"], RESAMPLES)
    loop = time.perf_counter() - began
    heading("The example study, d − e", "Time", "Loop ÷ this")
    line("scikit-learn loop, two-level, without its start-up", f"{loop:.1f} s", "")
    line("`boot diff --method two-level`, whole process", f"{ours:.2f} s", f"{loop / ours:.0f}×")
    line(
        "`boot diff` (adds crossed-t), whole process", f"{default:.2f} s", f"{loop / default:.0f}×"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        against_peers(Path(scratch))
        example_study(Path(scratch))
