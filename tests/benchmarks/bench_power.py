"""Check `boot power` by simulation: python tests/benchmarks/bench_power.py [PILOTS]

Every pilot study plans for 80% power, and fresh studies of the size that it leads with show how
often the plan succeeds.
"""

import sys
from dataclasses import replace

import numpy as np

import boot
from boot.parallel.machine import available_cores
from boot.parallel.workers import open_workers
from boot.simulation.model import Design, as_frame, simulate, true_values
from boot.simulation.trials import Scenario, run_trials, settled
from boot_config.analysis import DiffSettings
from timing import heading, line

STUDIES_PER_PLAN = 5
RESAMPLES = 256
FEW_RUNS = Design(5, 100, run_sd=0.4, item_sd=0.3, noise_sd=0.95)
EQUAL = Design(auc=(0.8, 0.8))
# Without a margin, the plan is to detect the true difference.
CASES = {
    "items differ most, 10 × 60": (Design(run_sd=0.1), {}),
    "runs differ most, 5 × 100": (FEW_RUNS, {}),
    "noise only, 10 × 60": (Design(run_sd=0, item_sd=0, noise_sd=1), {}),
    "ragged, labels redrawn, 10 × 60": (Design(overlap="ragged", labels="redrawn"), {}),
    "disjoint, 10 × 30": (Design(10, 30, overlap="disjoint", run_sd=0.25), {}),
    "5 ratings, skewed, 10 × 60": (Design(levels=5, skew=1.5), {}),
    "one run, 1 × 300": (Design(1, 300, run_sd=0), {}),
    "`tpr@0.1`, 10 × 100": (Design(10, 100), {"metric": "tpr@0.1"}),
    "`pauc@0.2`, 10 × 100": (Design(10, 100), {"metric": "pauc@0.2"}),
    "`--margin 0.05`, 10 × 60": (EQUAL, {"margin": 0.05}),
    "the same, `equivalent`": (EQUAL, {"margin": 0.05, "require": "equivalent"}),
}


def check(design, options, pilots, workers):
    metric, margin = options.get("metric", "auc"), options.get("margin", 0)
    analysis = DiffSettings(method="crossed-t", resamples=RESAMPLES, metric=metric)
    analysis = settled(Scenario(design), analysis)
    truth = true_values(design, metric, analysis.average)
    target = {} if margin else {"detect": truth["d"] - truth["e"]}
    trials = []
    for seed in range(pilots):
        pilot = as_frame(simulate(design, np.random.default_rng(seed)))
        plans = boot.power(pilot, runs=2, items=1, resamples=1000, **options, **target)
        plan = plans.set_index("plan").loc["fewest-rows" if design.runs > 1 else "more-items"]
        planned = replace(design, runs=int(plan.runs), items=int(plan["items"]))
        trials.append((Scenario(planned, key={"pilot": str(seed)}), [analysis]))
    found = run_trials(trials, STUDIES_PER_PLAN, workers)
    _, low, high = np.array([next(iter(intervals.values())) for (intervals,) in found]).T
    power = ((low > -margin) & ((high < margin) | ("require" not in options))).mean(axis=0)
    runs, items, _ = np.median([world.size for world, _ in trials], axis=0)
    return (
        f"{runs:.0f} × {items:.0f}",
        f"{power.mean():.0%} ± {100 * power.std(ddof=1) / np.sqrt(pilots):.0f}",
    )


def main(pilots):
    heading("Pilot, runs × items", "Median plan", "Power")
    with open_workers(available_cores()) as workers:
        for name, (design, options) in CASES.items():
            line(name, *check(design, options, pilots, workers))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
