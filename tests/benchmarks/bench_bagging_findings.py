"""How often the findings of `boot bagging-demo` hold, and how often its intervals hold the truth.

Seeds run from 0 upwards, and none is left out. The truth is the mean gain over all the synthetic
studies of that size.

    python tests/benchmarks/bench_bagging_findings.py [SEEDS]
"""

import sys

import numpy as np
import pandas as pd

import boot
from boot.bagging.problem import Synthetic

GAINS = {"deep": 0, "stump": 1, "forest": 3}  # rows of the table of gains
TABLE_CASES = [(40, 20), (160, 20), (160, 100)]  # rows, splits


def summary(seed, **options):
    report = boot.bagging_demo(seed=seed, threads=1, **options)
    sd = report.stability.set_index(["learner", "trees"])["sd"]
    rho = report.variance.set_index("learner")["rho_measured"]
    values = {"steadier": sd["deep", 50] < sd["deep", 1], "rho_falls": rho["forest"] < rho["deep"]}
    for name, row in GAINS.items():
        values |= {f"{name}_{end}": report.gains[end][row] for end in ("gain", "low", "high")}
    return values


def fresh(seeds, **options):
    return pd.DataFrame(summary(seed, **options) for seed in range(seeds))


def resplit(seeds, rows, splits):
    def table(seed):
        points = Synthetic(rows, 10, slope=0.5, noise=0.08, seed=seed).split(0).train
        return pd.DataFrame(points.features).assign(y=points.labels)

    return pd.DataFrame(summary(s, data=table(s), label="y", sets=splits) for s in range(seeds))


def coverage(studies, truth, shrink=1.0):
    shares = []
    for name in GAINS:
        error = (studies[f"{name}_gain"] - truth[f"{name}_gain"].mean()).abs()
        half_width = (studies[f"{name}_high"] - studies[f"{name}_low"]) / 2
        shares.append(f"{(error <= half_width / shrink).mean():.1%}")
    return " | ".join(shares)


def main(seeds):
    usual, diagonal = fresh(seeds), fresh(seeds // 4, slope=1)
    print(f"| Finding | Share of {seeds} seeds |\n|---|---|")
    for finding, holds in {
        "Deep trees gain 2.5 points or more": usual.deep_gain >= 2.5,
        "That gain's interval is above 0": usual.deep_low > 0,
        "Their sd falls": usual.steadier,
        "Stumps move by less than 1.5 points": usual.stump_gain.abs() < 1.5,
        "The forest has a lower measured ρ": usual.rho_falls,
    }.items():
        print(f"| {finding} | {holds.mean():.1%} |")
    print("\n| Slope | Seeds | Mean gain, deep | Stump | Forest over deep |\n|---|---|---|---|---|")
    for slope, studies in [(0.5, usual), (1, diagonal)]:
        means = " | ".join(f"{studies[f'{name}_gain'].mean():.2f}" for name in GAINS)
        print(f"| {slope} | {len(studies)} | {means} |")

    print("\n| Coverage of 95% intervals | Studies | Deep | Stump | Forest over deep |")
    print("|---|---|---|---|---|")
    print(f"| 20 fresh training sets | {seeds} | {coverage(usual, usual)} |", flush=True)
    more = fresh(seeds // 2, sets=80)
    print(f"| 80 fresh training sets | {len(more)} | {coverage(more, more)} |", flush=True)
    for rows, splits in TABLE_CASES:
        truth = usual if rows == 160 else fresh(seeds // 4, train_size=rows * 3 // 4)
        studies = resplit(seeds // 2, rows, splits)
        case = f"{rows} rows, {splits} splits"
        print(f"| {case} | {len(studies)} | {coverage(studies, truth)} |")
        print(f"| the same, not widened | | {coverage(studies, truth, np.sqrt(2))} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
