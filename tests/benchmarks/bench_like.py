"""Check `boot coverage --like`: python tests/benchmarks/bench_like.py DATA_FOLDER

On public tables, its widths are held against the real ones. On synthetic tables, its coverage is
held against that of the design behind them.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import boot
from boot.simulation.coverage import measure_coverage
from boot.simulation.model import Design, as_frame, simulate
from boot_config.analysis import DiffSettings
from timing import heading, line

TABLES = {
    "asah": dict(score="wfns,s100b", label="outcome", positive="Poor"),
    "ecg_seeds": dict(
        score="dnn,cardiology_residents",
        item="exam",
        label="gold_standard",
        repeats_over="diagnosis",
    ),
    "mitotic": dict(
        score="microscope,scanner.A,scanner.B,scanner.C,scanner.D",
        baseline="microscope",
        run="observer",
        item="targetID",
    ),
    "polis_injection": {},
    "rocr_hiv": dict(score="svm,nn", no_item=True, no_cross_validation=True),
    "vandyke": dict(score="treatment1,treatment2"),
    "viper": dict(
        score="FFDM,SFM",
        run="readerID",
        item="caseID",
        label="cancerStatus455",
        by="subStudyLabel",
        drop_missing=True,
    ),
}
RUNS_DIFFER = dict(items=100, run_sd=0.5, item_sd=0.4, noise_sd=0.9)
DESIGNS = {
    "runs differ most, 3 × 100": Design(3, **RUNS_DIFFER),
    "runs differ most, 10 × 100": Design(10, **RUNS_DIFFER),
    "items differ most, 10 × 60": Design(run_sd=0.05),
    "noise only, 10 × 60": Design(run_sd=0, item_sd=0),
    "5 ratings, skewed, 5 × 100": Design(5, 100, levels=5, skew=1.5),
}
METHODS = ["crossed-t", "sampling-level", "two-level"]
PILOTS, STUDIES_PER_PILOT = 20, 40


def widths(folder):
    heading("Table", "`crossed-t`", "`two-level`", "Unknown cases")
    for name, options in TABLES.items():
        path = folder / name / f"{name}.csv"
        rows = boot.coverage(like=path, studies=100, resamples=1000, threads=1, **options)
        rows = rows.dropna(subset="real_width")
        ratios = (rows.width / rows.real_width).groupby(rows.method).agg(["min", "max"])
        spans = ("{:.2f} to {:.2f}".format(*ratios.loc[m]) for m in ("crossed-t", "two-level"))
        unknown = rows.method[rows.coverage.isna()].value_counts().to_dict()
        line(name, *spans, f"{unknown} of {len(rows)}")


def coverage():
    heading("Design", *METHODS)
    options = {"method": METHODS, "resamples": 192}
    for name, design in DESIGNS.items():
        known = measure_coverage([design], [DiffSettings(**options)], PILOTS * STUDIES_PER_PILOT)
        pilots = pd.concat(
            as_frame(simulate(design, np.random.default_rng(seed))).assign(dataset=seed)
            for seed in range(100, 100 + PILOTS)
        )
        rows = boot.coverage(like=pilots, studies=STUDIES_PER_PILOT, threads=1, **options)
        found = rows.dropna(subset="against").groupby("method").coverage.mean()
        cells = (f"{found[row.method]:.0%} / {row.coverage:.0%}" for row in known)
        line(name, *cells)


if __name__ == "__main__":
    widths(Path(sys.argv[1]))
    coverage()
