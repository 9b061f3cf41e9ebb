"""How often each method's 95% interval holds the truth, on studies from the package's simulator.

python tests/benchmarks/bench_coverage.py [named] [grid] [joint]

All three parts take about 10 CPU minutes. The grid's seed gives designs that crossed-t was not
tuned on. bench_outside.py has studies from other sources.
"""

import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from boot.analysis.run import analyse
from boot.parallel.machine import available_cores
from boot.parallel.workers import open_workers
from boot.simulation.coverage import measure_coverage
from boot.simulation.model import Design, as_study, simulate, true_values
from boot_config.analysis import CiSettings, DiffSettings
from boot_config.defaults import RESAMPLING_METHODS
from coverage_designs import VARIANCES, random_designs
from timing import heading, line

STUDIES = 1000
RESAMPLES = 512
GOAL = 93, 97.5
SUBJECTS = ("one score", "difference")
NAMED = {
    "5 × 100, runs differ most": Design(runs=5, items=100, **VARIANCES["run"]),
    "10 × 60, noise only": Design(**VARIANCES["noise"]),
    "10 × 60, items differ most, labels redrawn": Design(labels="redrawn", **VARIANCES["item"]),
    "10 × 60, ten seeds on one test set": Design(**VARIANCES["item"]),
    "3 × 100, runs differ most": Design(runs=3, items=100, **VARIANCES["run"]),
    "2 × 100, runs differ most": Design(runs=2, items=100, **VARIANCES["run"]),
    "1 × 100": Design(runs=1, items=100, run_sd=0),
    "5 × 150, 8% positives, AUC 0.96": Design(runs=5, items=150, prevalence=0.08, auc=(0.96, 0.94)),
}


def measure(designs, workers, **options):
    """A row per design, subject and method, with the coverage in percent."""
    options.update(resamples=RESAMPLES, average="pooled")
    analyses = [CiSettings(score="d", **options), DiffSettings(**options)]
    return pd.DataFrame(
        {
            "design": designs.index(each.scenario.design),
            "subject": SUBJECTS[each.against is not None],
            "method": each.method,
            "coverage": 100 * each.coverage,
        }
        for each in measure_coverage(designs, analyses, STUDIES, workers)
    )


def spread(coverage):
    return f"{coverage.median():.1f} ({coverage.min():.1f} to {coverage.max():.1f})"


def outside(coverage):
    return f"{(coverage < GOAL[0]).sum()}, {(coverage > GOAL[1]).sum()}"


def named(workers):
    rows = measure(list(NAMED.values()), workers, method="all")
    table = rows.set_index(["design", "method", "subject"])["coverage"]
    heading("Runs × items: one AUC / difference", *RESAMPLING_METHODS)
    for number, name in enumerate(NAMED):
        cells = (
            " / ".join(f"{table[number, m, s]:.1f}" for s in SUBJECTS) for m in RESAMPLING_METHODS
        )
        line(name, *(cell.replace("nan", "–") for cell in cells))


def grid(workers):
    dominant, designs = zip(*random_designs(30, seed=7), strict=True)
    ours = measure(designs, workers, method="crossed-t")
    heading("crossed-t", "Coverage", "Under, over")
    for subject, own in ours.groupby("subject", sort=False):
        line(subject, spread(own["coverage"]), outside(own["coverage"]))
    factors = ("runs", "items", "overlap", "labels", "prevalence", "levels", "weight_sd", "skew")
    described = pd.DataFrame({name: [getattr(d, name) for d in designs] for name in factors})
    described = described.assign(variance=dominant, auc=[design.auc[0] for design in designs])
    heading("crossed-t outside the goal", "Of", "Coverage")
    for row in ours[~ours["coverage"].between(*GOAL)].sort_values("coverage").itertuples():
        design = ", ".join(f"{name} {value}" for name, value in described.loc[row.design].items())
        line(design, row.subject, f"{row.coverage:.1f}")


def joint(_workers):
    heading("All intervals hold", "Each at 95%", "`--simultaneous`")
    four = Design(auc=(0.8, 0.78, 0.75, 0.75))
    for design, groups, pairs in (
        (four, 1, list(combinations("defg", 2))),
        (replace(four, runs=5, items=100, **VARIANCES["run"]), 1, [(s, "g") for s in "def"]),
        (replace(four, **VARIANCES["item"]), 3, [(s, "g") for s in "def"]),
    ):
        truth, held = true_values(design, "auc", "pooled"), np.zeros(2)
        options = dict(
            pair=[":".join(pair) for pair in pairs], method="crossed-t", average="pooled"
        )
        for number in range(STUDIES):
            rng = np.random.default_rng(number)
            study = as_study(
                simulate(design, rng, key={"group": f"{number}.{n}"}) for n in range(groups)
            )
            for together in (0, 1):
                rows = analyse(study, DiffSettings(simultaneous=together, **options)).rows
                held[together] += all(
                    r.low <= truth[r.score] - truth[r.against] <= r.high for r in rows
                )
        name = f"{groups} × {len(pairs)} comparisons, {design.runs} runs × {design.items} items"
        line(name, *(f"{100 * count / STUDIES:.1f}" for count in held))


if __name__ == "__main__":
    with open_workers(available_cores()) as pool:
        for part in (named, grid, joint):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(pool)
