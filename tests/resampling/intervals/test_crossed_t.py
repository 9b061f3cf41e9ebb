import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import boot
from boot.analysis.run import analyse
from boot.intervals.crossed_t import CrossedT
from boot.intervals.variance import Component, Growth, RandomFactor, Variance
from boot.simulation.coverage import measure_coverage
from boot.simulation.model import Design, as_frame, simulate
from boot.tables.read import read_study
from boot_config.analysis import CiSettings, DiffSettings
from oracles import METRICS, messy_table, two_classes
from score_grids import grid_of

ALONE = dict(method="crossed-t")


def test_for_a_mean_the_variance_is_that_of_two_way_anova():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6, 1)) / 3 + rng.normal(size=25) + rng.normal(size=(6, 25))
    of_runs, of_items = values.mean(axis=1, keepdims=True), values.mean(axis=0)
    residual = ((values - of_runs - of_items + values.mean()) ** 2).sum() / (5 * 24)
    variance = of_runs.var(ddof=1) / 6 + of_items.var(ddof=1) / 25 - residual / 150
    row = boot.ci(grid_of(score=values), metric="mean", resamples=100_000, **ALONE).iloc[0]
    assert row["se"] == pytest.approx(math.sqrt(variance), rel=0.01)


@pytest.mark.parametrize("shape", [(8, 1), (1, 8)])
def test_with_one_item_or_one_run_it_is_students_interval(shape):
    values = stats.norm.ppf((np.arange(8) + 0.5) / 8)
    frame = grid_of(score=values.reshape(shape))
    row = boot.ci(frame, metric="mean", resamples=100_000, **ALONE).iloc[0]
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert [row["low"], row["high"]] == pytest.approx(list(student), abs=0.01)
    assert row["df"] == 7


@pytest.mark.parametrize("runs", [2, 3, 4, 5, 10])
def test_normal_theory_coverage_for_any_mix_of_runs_and_items(runs):
    run_variances = stats.chi2.ppf((np.arange(400) + 0.5) / 400, runs - 1) / (runs - 1)
    for share in (0.02, 0.2, 0.5, 0.8, 0.9, 0.97, 1.0):
        of_runs = RandomFactor("run", runs, runs - 1, 1)
        items = Component(RandomFactor("item", 10**6, 10**6, 1), 1 - share, 0)
        parts = [Variance((Component(of_runs, share * each, 0), items)) for each in run_variances]
        coverage = np.mean([2 * special.ndtr(each.t(0.05) * each.se) - 1 for each in parts])
        assert 0.94 < coverage < 0.985


def test_a_perfect_sample_is_no_certainty():
    perfect = two_classes([0.7, 0.8, 0.9], [0.1, 0.2, 0.3])
    row = boot.ci(perfect, **ALONE).iloc[0]
    # A coin gives such a sample once in 20 times.
    assert row["low"] < 0.5
    assert row["high"] == 1
    assert "fewer than 10 independent items" in row["note"]
    mirrored = boot.ci(perfect.assign(score=-perfect["score"]), **ALONE).iloc[0]
    assert [mirrored["low"], mirrored["high"]] == pytest.approx([0, 1 - row["low"]])
    weighted = boot.ci(perfect.assign(sample_weight=[0.3, 0.31, 0.29] * 2), **ALONE).iloc[0]
    assert weighted["low"] == row["low"]


@pytest.mark.parametrize("other", [lambda d: d + 5, lambda d: d * 0 + d.rank()])
@pytest.mark.parametrize("noise", [0, 1])
def test_different_columns_that_agree_in_a_small_sample_are_not_equivalent(other, noise):
    frame = two_classes([0.7, 0.8, 0.9 - noise], [0.1, 0.2, 0.3]).rename(columns={"score": "d"})
    row = boot.diff(frame.assign(e=other(frame["d"])), margin=0.1, **ALONE).iloc[0]
    assert (row["estimate"], row["p"], row["verdict"]) == (0, 1, "inconclusive")


def test_one_item_in_a_class_says_next_to_nothing():
    row = boot.ci(two_classes([800.5], range(1000)), **ALONE).iloc[0]
    assert row["high"] - row["low"] > 0.9


def test_a_threshold_that_no_negative_lies_past_gives_no_lower_bound():
    frame = as_frame(simulate(Design(runs=1, items=100), np.random.default_rng(0)))
    row = boot.ci(frame, score="d", metric="tpr@0.01", **ALONE).iloc[0]
    assert row["estimate"] > 0 == row["low"]
    assert "past the cut-off" in row["note"]


@pytest.mark.slow
@given(st.integers(0, 10**6), st.sampled_from(METRICS), st.integers(1, 4), st.integers(2, 40))
def test_intervals_hold_the_estimate_nest_and_agree_with_p(seed, metric, runs, items):
    frame = messy_table(seed, runs, items, weights=seed % 2)
    frame["d"] += frame["label"] * (seed % 5)
    for function in (boot.ci, boot.diff):
        rows = pd.concat(
            function(frame, score="d,e", metric=metric, level=level, resamples=128, **ALONE)[:1]
            for level in (0.5, 0.8, 0.95, 0.999)
        ).dropna(subset="low")
        assert (rows["low"] <= rows["estimate"] + 1e-15).all()
        assert (rows["estimate"] <= rows["high"] + 1e-15).all()
        assert rows["low"].is_monotonic_decreasing
        assert rows["high"].is_monotonic_increasing
        assert np.isfinite(rows[["se", "mc_error"]]).all().all()
    assert ((rows["p"] < 1 - rows["level"]) == (rows["verdict"] != "inconclusive")).all()


def rule_of(frame, kind, **options):
    settings = kind(resamples=128, **ALONE, **options)
    record = analyse(read_study(frame, settings), settings).rows[0].record
    return record and CrossedT(record)


@given(st.integers(0, 10**6), st.sampled_from(METRICS), st.integers(1, 4), st.integers(4, 40))
def test_the_p_value_of_an_end_is_that_ends_alpha(seed, metric, runs, items):
    frame = messy_table(seed, runs, items, weights=seed % 2)
    for kind in (CiSettings, DiffSettings):
        rule = rule_of(frame, kind, score="d,e", metric=metric)
        for alpha in (0.001, 0.05, 0.4) if rule else ():
            for end, wider in zip(rule.bounds(alpha), rule.bounds(alpha * 0.99), strict=True):
                assert rule.record.limits[0] <= end <= rule.record.limits[1]
                if abs(end - wider) > 1e-6:
                    assert rule.p_value(end) == pytest.approx(alpha, rel=0.011)


@given(
    st.integers(0, 10**6),
    st.sampled_from([0.5, 0.97, 1.0, None]),
    st.integers(1, 5),
    st.sampled_from([100, 1e9, -3]),
)
def test_ends_do_not_depend_on_the_unit(seed, rate, runs, unit):
    rng = np.random.default_rng(seed)
    d, e = rng.lognormal(size=(2, runs, 40)) if rate is None else rng.random((2, runs, 40)) < rate
    for kind in (CiSettings, DiffSettings):
        plain, scaled = (
            rule_of(grid_of(d=d * each, e=e * each), kind, score="d,e", metric="mean").bounds(0.05)
            for each in (1, unit)
        )
        assert sorted(np.divide(scaled, unit)) == pytest.approx(plain, abs=1e-9)


@given(st.integers(0, 10**6), st.sampled_from([5, 30, 400]), st.sampled_from([0.6, 0.98, 1.0]))
def test_one_more_failure_raises_no_bound(seed, items, rate):
    rng = np.random.default_rng(seed)
    d, e = rng.random((2, items)) < rate
    d[0] = True
    worse = np.append(False, d[1:])
    for function in (boot.ci, boot.diff):
        before, after = (
            function(grid_of(d=own, e=e), score="d,e", metric="mean", **ALONE).iloc[0]
            for own in (d, worse)
        )
        # Among very few items, one more disagreement widens a t interval by more than it moves it.
        slack = 0.7 / items if function is boot.diff and items < 30 else 0
        assert after["low"] <= before["low"] + slack
        assert after["high"] <= before["high"] + slack


@given(st.integers(0, 10**6), st.sampled_from(METRICS), st.sampled_from(["pooled", "runs"]))
def test_swapping_a_pair_mirrors_its_interval(seed, metric, average):
    frame = messy_table(seed, 3, 30, weights=seed % 2)
    forward, backward = (
        rule_of(frame, DiffSettings, pair=pair, metric=metric, average=average).bounds(0.05)
        for pair in ("d:e", "e:d")
    )
    assert forward == pytest.approx((-backward[1], -backward[0]), abs=1e-12)


def test_a_resized_rule_is_what_that_study_would_give():
    rng = np.random.default_rng(2)
    values = rng.normal(size=(40, 1)) / 8 + rng.normal(size=400) + rng.normal(size=(40, 400))
    rule = rule_of(grid_of(score=values), CiSettings, metric="mean")

    def resized(rule, runs, items):
        return CrossedT(rule.record.resized(Growth(runs, items, items), 1))

    assert resized(rule, 1, 1).bounds(0.05) == pytest.approx(rule.bounds(0.05))
    of_runs, of_items, of_noise = np.multiply(rule.record.variance.shares, rule.se**2)
    assert resized(rule, 2, 3).se ** 2 == pytest.approx(of_runs / 2 + of_items / 3 + of_noise / 6)
    perfect = rule_of(grid_of(score=np.ones(20)), CiSettings, metric="mean")
    assert resized(perfect, 1, 5).bounds(0.05) == pytest.approx((0.025 ** (1 / 100), 1))


ONE_TEST_SET = Design(runs=10, items=60, run_sd=0.03, item_sd=0.95, noise_sd=0.3)
THREE_RUNS = Design(runs=3, items=100, run_sd=0.4, item_sd=0.5)
RARE_AND_GOOD = Design(runs=5, items=150, prevalence=0.08, auc=(0.96, 0.94))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "options", "most"),
    [
        (ONE_TEST_SET, {}, 0.975),
        (THREE_RUNS, {}, 0.975),
        (RARE_AND_GOOD, {}, 0.99),
        (
            Design(runs=5, items=40, run_sd=0, item_sd=0, labels="redrawn", overlap="ragged"),
            {},
            0.975,
        ),
        (THREE_RUNS, dict(average="runs"), 0.975),
        (replace(ONE_TEST_SET, runs=3, items=100), dict(metric="tpr@0.01"), 1),
    ],
)
def test_coverage(design, options, most):
    options = dict(resamples=256, **ALONE, **options)
    analyses = [CiSettings(score="d", **options), DiffSettings(**options)]
    for result in measure_coverage([design], analyses, 600):
        held = round(result.coverage * result.judged)
        assert stats.binom.cdf(held, result.judged, 0.935) > 0.005
        assert stats.binom.sf(held - 1, result.judged, most) > 0.005


def two_cohorts():
    """One is a sixth of the other, so their variances move the ends at other rates."""
    frame = as_frame(simulate(Design(runs=5, items=240), np.random.default_rng(1)))
    long = frame.melt(["run", "item", "label"], var_name="model", value_name="score")
    return long.query("model == 'd' or item < 40")


def with_tasks(tasks):
    frame = as_frame(simulate(Design(runs=3, items=40 * tasks), np.random.default_rng(1)))
    return frame.assign(task=frame["item"] % tasks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "options"),
    [(two_cohorts, dict(unpaired="items")), (lambda: with_tasks(8), dict(macro="task"))],
)
def test_mc_error_is_the_spread_over_seeds_with_several_sets_of_items(table, options):
    frame, options = table(), dict(method="crossed-t", resamples=640, **options)
    rows = pd.concat([boot.diff(frame, seed=seed, **options) for seed in range(300)])
    # Three standard errors of a standard deviation of 300 values.
    assert rows["mc_error"].mean() == pytest.approx(rows[["low", "high"]].std().max(), rel=0.125)


def test_the_memory_of_a_mean_over_tasks_grows_only_as_they_do():
    def peak(tasks):
        frame = with_tasks(tasks)
        tracemalloc.start()
        try:
            boot.diff(frame, macro="task", threads=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # Loading modules and kernels takes memory too.
    boot.diff(with_tasks(2), macro="task")
    assert peak(160) < 5 * peak(40)


def test_the_scores_of_whole_tasks_get_no_allowance_for_total_failures():
    rng = np.random.default_rng(0)
    old = rng.uniform(0.7, 0.95, 15)
    table = pd.DataFrame({"dataset": range(15), "d": old + rng.normal(0, 0.002, 15), "e": old})

    def width(data, **options):
        row = boot.diff(data, metric="mean", **options).iloc[0]
        return row.high - row.low

    by_t = np.ptp(stats.ttest_rel(table.d, table.e).confidence_interval())
    assert 0.95 < width(table, item="dataset") / by_t < 1.3
    assert width(table, item="dataset", range="0,1") > 0.2
    assert width(table.rename(columns={"dataset": "case"})) > 0.2
    # Tasks that are solved or not keep the rule of three.
    assert width(table.assign(d=1, e=1), item="dataset") > 0.2


def test_unequal_folds_get_the_pooled_value_in_a_note():
    table = pd.DataFrame({"fold": [1] * 4 + [2] * 12, "item": range(16), "score": range(16)})
    row = boot.ci(table, metric="mean").iloc[0]
    assert row.estimate == (1.5 + 9.5) / 2
    assert "With --average pooled, the estimate is 7.5." in row.note
