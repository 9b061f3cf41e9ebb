import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import boot
from boot.analysis.run import analyse
from boot.intervals.quantiles import QuantileRule
from boot.intervals.rule import Estimate, Sizes
from boot.resample import jackknife
from boot.tables.read import read_study
from boot_config.analysis import CiSettings
from oracles import messy_table, pairwise_auc, two_classes

RULES = ["percentile", "basic", "bca", "expanded"]


def our_row(frame, **options):
    settings = CiSettings(**options)
    return analyse(read_study(frame, settings), settings, keep_replicates=True).rows[0]


def scipy_on_our_resamples(row, data, statistic, rule):
    earlier = type("Earlier", (), {"bootstrap_distribution": row.replicates})
    result = stats.bootstrap(
        data, statistic, n_resamples=0, bootstrap_result=earlier, method=rule, vectorized=False
    )
    return [*result.confidence_interval, result.standard_error]


@pytest.mark.parametrize("rule", ["percentile", "basic", "bca"])
def test_rules_match_scipy_for_the_mean_of_runs(rule):
    values = np.random.default_rng(0).exponential(size=30)
    frame = pd.DataFrame({"run": range(30), "score": values})
    row = our_row(frame, metric="mean", method="sampling-level", interval=rule)
    expected = scipy_on_our_resamples(row, (values,), np.mean, rule)
    assert [row.low, row.high, row.se] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("rule", ["percentile", "basic", "bca"])
def test_rules_match_scipy_for_a_stratified_auc(rule):
    rng = np.random.default_rng(1)
    positives, negatives = rng.normal(1, 1, 25), rng.normal(0, 1, 60)
    row = our_row(two_classes(positives, negatives), method="stratified", interval=rule)
    expected = scipy_on_our_resamples(
        row, (positives, negatives), lambda p, n: (p[:, None] > n).mean(), rule
    )
    assert [row.low, row.high, row.se] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("method", ["two-level", "crossed"])
@pytest.mark.parametrize(("runs", "unit"), [(8, "run"), (1, "item")])
def test_bca_jackknifes_the_outermost_unit(method, runs, unit):
    frame = messy_table(2, runs=runs, items=30)
    row = our_row(frame, score="d", method=method, interval="bca")
    label, score = frame["label"].to_numpy(), frame["d"].to_numpy()

    def auc_of(units):
        rows = frame[unit].isin(units).to_numpy()
        return pairwise_auc(label[rows], score[rows])

    expected = scipy_on_our_resamples(row, (frame[unit].unique(),), auc_of, "bca")
    assert [row.low, row.high, row.se] == pytest.approx(expected, rel=1e-9)


def test_the_grouped_jackknife_moves_the_ends_far_less_than_the_seed(monkeypatch):
    rng = np.random.default_rng(3)
    frame = two_classes(rng.normal(2.5, 1, 700), rng.normal(0, 1, 3000))
    grouped = our_row(frame, method="stratified", interval="bca")
    monkeypatch.setattr(jackknife, "_MOST_DELETIONS", 3000)
    whole = our_row(frame, method="stratified", interval="bca")
    assert [grouped.low, grouped.high] == pytest.approx(
        [whole.low, whole.high], abs=whole.mc_error / 3
    )


def test_expanded_is_hesterbergs_percentile():
    row = our_row(messy_table(4, runs=10), score="d", method="two-level", interval="expanded")
    tail = stats.norm.cdf(-np.sqrt(10 / 9) * stats.t.ppf(0.975, 9))
    assert [row.low, row.high] == pytest.approx(np.quantile(row.replicates, [tail, 1 - tail]))


@pytest.mark.parametrize("rule", RULES)
def test_perfect_separation_gives_a_note_and_no_nan(rule):
    frame = two_classes([0.7, 0.8, 0.9], [0.1, 0.2, 0.3])
    result = boot.ci(frame, method="stratified,two-level", interval=rule)
    assert (result[["low", "high"]] == 1).all().all()
    assert result["note"].str.contains("no width").all()


@pytest.mark.parametrize("rule", RULES)
def test_identical_columns(rule):
    frame = messy_table(0).assign(e=lambda frame: frame["d"])
    result = boot.diff(frame, method="two-level,sampling-level,crossed,stratified", interval=rule)
    assert (result[["estimate", "low", "high", "se", "mc_error"]] == 0).all().all()
    assert (result["p"] == 1).all()
    assert (result["verdict"] == "inconclusive").all()


@given(st.integers(0, 10**6), st.sampled_from(RULES), st.booleans(), st.booleans())
def test_p_is_below_alpha_just_when_the_interval_leaves_out_zero(seed, name, ties, enumerated):
    rng = np.random.default_rng(seed)
    shift = rng.uniform(-3, 3)
    values = (rng.gamma(9, size=999) / 3 - 3 + shift).round(1 if ties else 15)
    ways = rng.integers(1, 9, 999).astype(float) if enumerated else None
    acceleration, units = rng.normal(0, 0.05) * (name == "bca"), 6 * (name == "expanded")
    estimate = Estimate(None, shift, (shift,), (-np.inf, np.inf), Sizes(), (), [], [values[None]])
    rule = QuantileRule(name, estimate, ways, acceleration, units)
    assert 0 < rule.p_value() <= 1
    for alpha in (0.01, 0.05, 0.1, 0.3, 0.7):
        low, high = rule.bounds(alpha)
        assert (rule.p_value() < alpha) == (low > 0 or high < 0)


@pytest.mark.parametrize(
    "options",
    [dict(method="crossed-t"), *(dict(method="crossed", interval=rule) for rule in RULES)],
)
def test_mc_error_is_the_spread_over_seeds(options):
    frame = messy_table(5, runs=10, items=40)
    rows = pd.concat([boot.diff(frame, seed=seed, **options) for seed in range(80)])
    assert rows["mc_error"].mean() == pytest.approx(rows[["low", "high"]].std().max(), rel=0.3)


def test_too_few_resamples_for_the_level_are_noted():
    assert (
        "Raise --resamples" in boot.ci(messy_table(0), method="crossed", level=0.999).loc[0, "note"]
    )
    assert boot.ci(messy_table(0), method="crossed").loc[0, "note"] == ""
