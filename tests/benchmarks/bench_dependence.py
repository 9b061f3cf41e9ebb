"""What `boot` does with rows that are not independent, beside each field's standard method.

python tests/benchmarks/bench_dependence.py [alarms] [clusters] [series] [folds] [winner] [cost]

All parts take about a quarter of an hour. The data are synthetic, and the learners are trained.
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy import stats

import boot
import learners
from boot_config.questions import OpenQuestions
from timing import heading, line

sys.path.append(f"{sys.path[0]}/..")
from dependent_data import clustered, forecasts, leaderboard, with_covariates

STUDIES = 1000
# For series and winners this seed was looked at while the rules were chosen, so they take the next.
SEED = 11
QUICK = dict(resamples=512, threads=1)


def tally(bounds, truth=0.0):
    """Return the coverage and the mean width."""
    low, high = np.array(bounds).T
    return 100 * np.mean((low <= truth) & (truth <= high)), np.mean(high - low)


def bounds_of(table, **options):
    row = boot.diff(table, pair="a:b", **QUICK, **options).iloc[0]
    return row.low, row.high


def t_bounds(mean, variance, df):
    half = stats.t.ppf(0.975, df) * np.sqrt(variance)
    return mean - half, mean + half


def is_asked(table, **options):
    try:
        boot.diff(table, pair="a:b", resamples=2, **options)
    except OpenQuestions:
        return True
    return False


def alarms():
    rng = np.random.default_rng(SEED)
    heading("Table", "Asked about")
    for rows in (100, 600, 5000):
        for metric in ("auc", "ap"):
            asked = [is_asked(with_covariates(rng, rows), metric=metric) for _ in range(STUDIES)]
            line(f"{rows:,} independent rows with covariates, {metric}", f"{np.mean(asked):.1%}")
    for count, size, alike in [(40, 15, 0.3), (40, 15, 0.1), (200, 3, 0.5), (10, 60, 0.1)]:
        asked = [is_asked(clustered(rng, count, size, alike), metric="mean") for _ in range(300)]
        line(f"{count} clusters of {size + 1}, correlation {alike}", f"{np.mean(asked):.1%}")


def clusters():
    rng = np.random.default_rng(SEED)
    heading("Clusters", "Coverage", "Cluster-robust t", "Width against it")
    for count, size in [(8, 30), (40, 15), (300, 2)]:
        ours, standard = [], []
        for _ in range(STUDIES):
            table = clustered(rng, count, size)
            ours.append(bounds_of(table, metric="mean", cluster_by="who"))
            gap = table.a - table.b
            sums = (gap - gap.mean()).groupby(table.who).sum() / len(gap)
            standard.append(t_bounds(gap.mean(), (sums**2).sum() * count / (count - 1), count - 1))
        (covered, width), (theirs, their_width) = tally(ours), tally(standard)
        line(
            f"{count} of {size + 1}",
            f"{covered:.1f}",
            f"{theirs:.1f}",
            f"{width / their_width:.2f}",
        )


def newey_west(gap):
    """Diebold and Mariano's interval, with Bartlett weights and the usual number of lags."""
    lags, centred = int(4 * (len(gap) / 100) ** (2 / 9)), gap - gap.mean()
    variance = centred @ centred + 2 * sum(
        (1 - lag / (lags + 1)) * centred[lag:] @ centred[:-lag] for lag in range(1, lags + 1)
    )
    return t_bounds(gap.mean(), variance / len(gap) ** 2, len(gap) - 1)


def series():
    rng = np.random.default_rng(SEED + 1)
    heading("Series", "Coverage", "Without blocks", "Newey–West", "Width against no blocks")
    designs = [dict(rows=n, correlation=r) for n in (500, 3000) for r in (0, 0.3, 0.6, 0.8, 0.9)]
    designs += [dict(rows=100), dict(rows=200, correlation=0.98), dict(rows=500, correlation=0.97)]
    designs += [dict(rows=n, correlation=0.6, cycle=0.7) for n in (720, 4000)]
    designs.append(dict(rows=500, correlation=0.9, series=5))
    for design in designs:
        ours, plain, standard = [], [], []
        for _ in range(STUDIES):
            table = forecasts(rng, **design)
            ours.append(bounds_of(table, metric="mae"))
            plain.append(bounds_of(table.drop(columns="timestamp"), metric="mae"))
            gap = (table.a - table.y).abs() - (table.b - table.y).abs()
            standard.append(newey_west(gap.groupby(table.timestamp).mean().to_numpy()))
        coverages = (f"{tally(bounds)[0]:.1f}" for bounds in (ours, plain, standard))
        name = ", ".join(f"{key} {value}" for key, value in design.items())
        line(name, *coverages, f"{tally(ours)[1] / tally(plain)[1]:.2f}")


def fold_scores(rng, learner, signal, folds, rounds, items=200):
    label = rng.random(items) < 0.5
    tests = [
        fold == number
        for fold in (rng.permutation(items) % folds for _ in range(rounds))
        for number in range(folds)
    ]
    table = pd.DataFrame({"fold": range(len(tests))})
    for name in "ab":
        features = rng.normal(size=(items, 5)) + signal * label[:, None]
        table[name] = [
            np.mean((learner(features[~test], label[~test], features[test]) >= 0.5) == label[test])
            for test in tests
        ]
    return table


def folds():
    rng = np.random.default_rng(SEED)
    heading("Learner, folds × rounds", "False winners", "Nadeau–Bengio", "Plain t")
    for learner, signal in [(learners.nearest_neighbours, 0.5), (learners.nearest_mean, 0.25)]:
        for count, rounds in [(10, 1), (5, 3), (10, 10)]:
            found = []
            for _ in range(STUDIES):
                table = fold_scores(rng, learner, signal, count, rounds)
                gap, values = table.a - table.b, len(table)
                found.append(
                    [
                        bounds_of(table, metric="mean", folds=count),
                        t_bounds(
                            gap.mean(), gap.var() * (1 / values + 1 / (count - 1)), values - 1
                        ),
                        t_bounds(gap.mean(), gap.var() / values, values - 1),
                    ]
                )
            shares = (f"{100 - tally(bounds)[0]:.1f}" for bounds in zip(*found, strict=True))
            line(f"{learner.__name__}, {count} × {rounds}", *shares)


def winner():
    rng = np.random.default_rng(SEED + 1)
    heading("Models", "The winner's bound holds", "Its plain lower bound")
    for models, spread in [(2, 0), (10, 0), (10, 0.1), (100, 0), (100, 0.1)]:
        holds = []
        for _ in range(STUDIES if models < 100 else STUDIES // 2):
            table, truth = leaderboard(rng, models, spread=spread)
            row = boot.rank(table, score="m*", metric="mean", better="higher", **QUICK).iloc[0]
            holds.append([row.selection_bound <= truth[row.score], row.low <= truth[row.score]])
        name = f"{models}, {'unequal' if spread else 'equal'}"
        line(name, *(f"{share:.1%}" for share in np.mean(holds, axis=0)))


def cost():
    def seconds(table):
        times = []
        for _ in range(7):
            began = time.process_time()
            boot.diff(table, pair="a:b", threads=1)
            times.append(time.process_time() - began)
        return min(times)

    rng = np.random.default_rng(SEED)
    heading("Rows and unused columns", "Without them, ms", "With them, times as long")
    for rows in (5000, 200_000):
        table = with_covariates(rng, rows)
        plain = table[["label", "a", "b"]]
        tables = {"6 covariates": table}
        for name, values in [
            ("fractions", rng.random),
            ("codes", lambda n: rng.integers(50, size=n)),
        ]:
            many = pd.DataFrame(values((rows, 1000))).add_prefix("x")
            tables[f"1,000 of {name}"] = pd.concat([plain, many], axis=1)
        alone = seconds(plain)
        for name, wide in tables.items():
            line(f"{rows:,}, {name}", f"{1000 * alone:.0f}", f"{seconds(wide) / alone:.2f}")


if __name__ == "__main__":
    for part in (alarms, clusters, series, folds, winner, cost):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
