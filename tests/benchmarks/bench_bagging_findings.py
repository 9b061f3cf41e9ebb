"""How often `boot bagging-demo` shows its lesson, and how often its intervals hold the true gain.

    python tests/benchmarks/bench_bagging_findings.py [SEEDS]

The lesson is counted on consecutive seeds. Coverage needs more studies than that, so each draws
its training sets and test points from one large pool, whose mean gain is the truth.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import boot
from boot.bagging.experiment import Experiment
from boot.bagging.problem import Synthetic
from boot.bagging.results import Model, paired_gains
from boot_config import bagging as defaults
from boot_config.bagging import BaggingSettings

# The default problem was chosen on lower seeds.
FIRST_SEED = 100
POOL_SETS, POOL_POINTS, STUDIES, TABLES = 1500, 6000, 600, 150
TABLE_ROWS, TABLE_TREES = 160, 10


def pairs(trees):
    bagged = [(Model(name, trees), Model(name, 1)) for name in ("deep", "stump")]
    return [*bagged, (Model("forest", trees), Model("deep", trees))]


def lesson(seeds):
    shown, tables = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        report = boot.bagging_demo(seed=seed, threads=1)
        deep, stump, *moral = report.findings["gains"]
        shown.append(
            {
                "The stump is stable but biased": "but biased" in report.findings["stability"][0],
                "Bagging lifts the deep tree": "lifts" in deep,
                "It steadies the deep tree": "steadies" in deep,
                "It does neither for the stump": "to nothing" in stump and "steadies" not in stump,
                "It removes variance, not bias": bool(moral),
            }
        )
        tables.append(report.stability)
    said = pd.DataFrame(shown)
    said["All of these"] = said.all(axis=1)
    print(f"| The output says | Of {seeds} seeds |\n|---|---:|")
    for finding, count in said.sum().items():
        print(f"| {finding} | {count} |")
    print(pd.concat(tables).groupby(["learner", "trees"])[["mean", "sd"]].mean().round(2), "\n")


def pool(slope, trees, sets):
    """Each training set's outcome, without the votes that no gain needs."""
    problem = Synthetic(defaults.TRAIN_SIZE, POOL_POINTS, slope, defaults.NOISE, seed=0)
    experiment = Experiment(problem, BaggingSettings(trees=trees))
    return [
        replace(
            trial,
            scores={
                name: replace(score, mean_vote=None, vote_variance=None)
                for name, score in trial.scores.items()
            },
        )
        for trial in map(experiment.trial, range(sets))
    ]


def drawn_gains(trials, seed):
    generator = np.random.default_rng(seed)
    points = generator.integers(POOL_POINTS, size=defaults.TEST_SIZE)

    def tested_on_points(trial):
        scores = {
            name: replace(score, correct={n: right[points] for n, right in score.correct.items()})
            for name, score in trial.scores.items()
        }
        return replace(trial, items=np.arange(len(points)), scores=scores)

    drawn = [
        tested_on_points(trials[n]) for n in generator.integers(len(trials), size=defaults.SETS)
    ]
    return paired_gains(drawn, pairs(50), BaggingSettings(seed=seed, resamples=500, threads=1))


def table_gains(seed, splits):
    points = Synthetic(TABLE_ROWS, 10, None, defaults.NOISE, seed + 1).split(0).train
    table = pd.DataFrame(points.features).assign(y=points.labels)
    report = boot.bagging_demo(data=table, label="y", sets=splits, trees=TABLE_TREES, seed=seed)
    return [report.results.gain(*pair) for pair in pairs(TABLE_TREES)]


def show_coverage(name, studies, trials):
    cells = []
    for gains in zip(*studies, strict=True):
        model, against = gains[0].model, gains[0].against
        truth = np.mean([each.accuracy(*model) - each.accuracy(*against) for each in trials])
        low, high = np.array([(gain.low, gain.high) for gain in gains]).T
        cells.append(f"{np.mean((low <= truth) & (truth <= high)):.1%} ({np.mean(high - low):.2f})")
    print(f"| {name} | {len(studies)} | {' | '.join(cells)} |", flush=True)


def coverage():
    print("| Data | Studies | Deep | Stump | Forest over deep |\n|---|---:|---:|---:|---:|")
    for name, slope in {"The default": None, "`--slope 0.5`": 0.5}.items():
        trials = pool(slope, 50, POOL_SETS)
        show_coverage(name, [drawn_gains(trials, seed) for seed in range(STUDIES)], trials)
    trials = pool(None, TABLE_TREES, POOL_SETS)
    for splits in (defaults.SPLITS, 100):
        studies = [table_gains(seed, splits) for seed in range(TABLES)]
        show_coverage(f"A table of {TABLE_ROWS} rows, {splits} splits", studies, trials)


if __name__ == "__main__":
    lesson(int(sys.argv[1]) if sys.argv[1:] else 60)
    coverage()
