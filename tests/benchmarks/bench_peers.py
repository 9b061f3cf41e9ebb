"""One AUC beside rapidstats, on the same synthetic rows in the same run.

python tests/benchmarks/bench_peers.py [--cpu] [--large]

--cpu gives everything one thread and compares processor time, for a busy machine.
--large adds a million rows, on which rapidstats takes minutes.
"""

import sys
from functools import partial

import boot
from bench_metrics import PEER_ENVIRONMENT, THREADS, least_seconds
from boot_config.defaults import RESAMPLES, RESAMPLING_METHODS
from timing import heading, line, peer_times, synthetic

SHAPES = [(10, 100), (10, 1_000), (10, 10_000), (1, 100_000), (2_000, 50)]


def time_the_peer(runs, items):
    import rapidstats

    frame = synthetic(runs, items)
    label, score = frame["label"].to_numpy(bool), frame["d"].to_numpy()
    # Its memory grows with the resamples, so a million rows are done in several calls.
    calls = 20 if len(frame) > 200_000 else 1
    bootstrap = rapidstats.Bootstrap(iterations=RESAMPLES // calls, seed=0)
    print(
        calls
        * least_seconds(
            [partial(bootstrap.roc_auc, label, score)], 3 if len(frame) < 50_000 else 1
        )[0]
    )


def main():
    heading("Runs × items", "rapidstats", *RESAMPLING_METHODS)
    for runs, items in SHAPES + [(10, 100_000)] * ("--large" in sys.argv):
        peer = next(peer_times(runs, items, tries=20, env=PEER_ENVIRONMENT))
        frame, cells = synthetic(runs, items)[["run", "item", "label", "d"]], []
        for method in RESAMPLING_METHODS:
            (ours,) = least_seconds([partial(boot.ci, frame, score="d", method=method, **THREADS)])
            applies = runs > 1 or method != "sampling-level"
            cells.append(f"{ours * 1e3:.1f} ms, {peer / ours:,.0f}×" if applies else "–")
        line(f"{runs:,} × {items:,}", f"{peer:.2f} s", *cells)


if __name__ == "__main__":
    time_the_peer(*map(int, sys.argv[-2:])) if "--peer" in sys.argv else main()
