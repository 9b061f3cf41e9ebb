"""Each adjustment against its source, and against the studies that need it."""

import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import boot
import populations
from boot.analysis.run import analyse
from boot.intervals.adjustments import ADJUSTMENTS
from boot.intervals.crossed_t import bounds_of
from boot.tables.read import read_study
from boot_config.analysis import DiffSettings
from layouts import Unshared
from oracles import two_classes
from outside import Outside, as_frame, measure
from score_grids import grid_of

ALONE = dict(method="crossed-t")
MEAN = dict(metric="mean", **ALONE)


def ends(result):
    return result.loc[0, ["low", "high"]].tolist()


@pytest.mark.parametrize(("hits", "size"), [(0, 1000), (1, 1000), (3, 1000), (99, 100), (7, 20)])
@pytest.mark.parametrize("shape", [(1, -1), (-1, 1)])
def test_independent_hits_get_clopper_and_pearsons_interval(hits, size, shape):
    ours = boot.ci(grid_of(score=(np.arange(size) < hits).reshape(shape)), **MEAN)
    assert ends(ours) == pytest.approx(list(stats.binomtest(hits, size).proportion_ci()))


def test_leave_one_out_hits_are_not_independent():
    frame = grid_of(score=(np.arange(100) < 70)[:, None])
    plain, folds = (ends(boot.ci(frame, folds=count, **MEAN)) for count in (None, 100))
    assert np.ptp(folds) / np.ptp(plain) == pytest.approx(2**0.5, rel=0.05)


def test_runs_that_all_agree_are_worth_one_run():
    scores = np.tile(np.arange(200) < 194, (5, 1))
    ours = boot.ci(grid_of(score=scores), resamples=20_000, **MEAN)
    assert ends(ours) == pytest.approx(list(stats.binomtest(194, 200).proportion_ci()), abs=0.003)


def tango(wins, losses, size):
    """Tango's (1998) interval, by its definition."""

    def score(difference):
        middle = -wins - losses + (2 * size - wins + losses) * difference
        root = math.sqrt(middle**2 + 8 * size * losses * difference * (1 - difference))
        variance = size * ((root - middle) / (2 * size) + difference * (1 - difference))
        return (wins - losses - size * difference) / math.sqrt(variance)

    return [optimize.brentq(lambda d, z=z: score(d) - z, -0.9, 0.91) for z in (1.96, -1.96)]


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (2, 2), (5, 0), (2, 12), (40, 20)])
def test_paired_hits_get_tangos_interval_or_a_little_more(wins, losses):
    item = np.arange(128)
    frame = grid_of(d=item < wins, e=item >= 128 - losses)
    (low, high), expected = (
        ends(boot.diff(frame, resamples=20_000, **MEAN)),
        tango(wins, losses, 128),
    )
    width = expected[1] - expected[0]
    assert -0.03 < (expected[0] - low) / width < 0.07
    assert -0.03 < (high - expected[1]) / width < 0.07


def test_equal_columns_allow_for_items_that_would_differ():
    hits = np.arange(20) < 15
    unseen = stats.binomtest(0, 20).proportion_ci().high
    assert ends(boot.diff(grid_of(d=hits, e=hits), **MEAN)) == pytest.approx([-unseen, unseen])


@pytest.mark.parametrize("scale", [0.9, 40])
def test_a_model_that_is_better_by_a_constant_on_every_item_is_better(scale):
    old = np.random.default_rng(0).random(100) * scale
    row = boot.diff(grid_of(d=old + 0.05, e=old), **MEAN).iloc[0]
    assert (row.verdict, row.p < 1e-6) == ("higher", True)
    assert row.low == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize(
    ("items", "verdict"), [(2, "inconclusive"), (5, "inconclusive"), (6, "higher")]
)
def test_winning_every_item_counts_as_in_the_sign_test(items, verdict):
    row = boot.diff(grid_of(d=np.ones(items), e=np.zeros(items)), **MEAN).iloc[0]
    assert (row.verdict, row.p) == (verdict, pytest.approx(2 * 0.5**items))


def test_a_large_loss_that_both_models_share_hides_no_difference():
    rng = np.random.default_rng(0)
    old = rng.lognormal(size=100)
    new = old + rng.normal(0.01, 0.03, 100)
    before, after = (
        boot.diff(grid_of(d=np.append(new, loss), e=np.append(old, loss)), **MEAN).p[0]
        for loss in (1, 1000)
    )
    assert after == pytest.approx(before, rel=0.05)


@pytest.mark.parametrize(("value", "nearly"), [(1, 0.999), (0, 0.001)])
def test_changing_one_value_a_little_changes_the_interval_a_little(value, nearly):
    same = np.full(50, float(value))
    changed = np.append(same[1:], nearly)
    for function in (boot.ci, boot.diff):
        before, after = (ends(function(grid_of(d=d, e=same), **MEAN)) for d in (same, changed))
        assert after == pytest.approx(before, abs=0.003)


def test_small_losses_keep_the_power_of_the_t_test():
    study = populations.small_losses(np.random.default_rng(0), 1, 100, gain=0)
    row = boot.diff(grid_of(d=study["a"], e=study["b"]), **MEAN).iloc[0]
    paired = stats.ttest_rel(study["a"][0], study["b"][0]).confidence_interval()
    assert row.high - row.low == pytest.approx(paired.high - paired.low, rel=0.2)


def test_range_sets_or_lifts_the_limits_of_a_mean():
    scores = np.linspace(0.94, 0.96, 50)
    usual, lifted = (boot.ci(grid_of(score=scores), range=r, **MEAN) for r in (None, "none"))
    in_percent = boot.ci(grid_of(score=100 * scores), range=(0, 100), **MEAN)
    assert usual.low[0] == pytest.approx(0.95 * 0.025 ** (1 / 50))
    assert "between 0 and 1." in boot.table(usual).replace("\n ", "")
    assert ends(in_percent) == pytest.approx([100 * bound for bound in ends(usual)])
    student = stats.ttest_1samp(scores, 0).confidence_interval()
    assert ends(lifted) == pytest.approx(list(student), abs=1e-4)
    with pytest.raises(boot.InputError, match="does not hold the scores"):
        boot.ci(grid_of(score=100 * scores), range="0,1", **MEAN)


def test_the_names_of_items_move_no_bound_beyond_its_monte_carlo_error():
    rng = np.random.default_rng(0)
    frame = grid_of(score=rng.lognormal(0, 2, 1000))
    rows = pd.concat(boot.ci(frame.assign(item=rng.permutation(1000)), **MEAN) for _ in range(40))
    assert rows[["low", "high"]].std().max() < 1.5 * rows.mc_error.mean()


def test_the_names_of_unpaired_models_move_no_bound_beyond_its_monte_carlo_error():
    rng = np.random.default_rng(0)
    d, e = rng.lognormal(0, 1.5, (2, 4, 300))
    options = dict(unpaired="runs,items", **MEAN)
    rows = pd.concat(
        boot.diff(grid_of(**{f"a{n}": d, f"b{n}": e}), pair=f"a{n}:b{n}", **options)
        for n in range(40)
    )
    assert rows[["low", "high"]].std().max() < 1.5 * rows.mc_error.mean()


def test_a_small_gain_on_every_item_is_still_found():
    losses = np.random.default_rng(0).exponential(size=500)
    assert boot.diff(grid_of(d=losses, e=losses * 0.98), **MEAN).loc[0, "verdict"] == "higher"


@pytest.mark.parametrize("heavy", ["weight", "rows"])
def test_a_few_heavy_items_are_worth_kishs_size(heavy):
    sizes = np.repeat([30, 1], [5, 95])
    frame = grid_of(score=np.ones(100)).assign(sample_weight=sizes)
    if heavy == "rows":
        frame = frame.loc[frame.index.repeat(sizes)].drop(columns="sample_weight")
        frame["attack"] = frame.groupby("item").cumcount()
    worth = round(sizes.sum() ** 2 / (sizes**2).sum())
    assert ends(boot.ci(frame, **MEAN)) == pytest.approx([0.025 ** (1 / worth), 1])


def test_the_lower_end_of_an_auc_falls_as_one_positive_sinks():
    lows = [
        boot.ci(two_classes([worst, *[300] * 19], np.arange(200.0)), **ALONE)["low"].item()
        for worst in (300, 198.5, 191.5, 180.5, 150.5, 99.5, 10.5)
    ]
    assert (np.diff(lows) < 0).all()


def test_the_lower_end_of_a_true_positive_rate_rises_with_the_false_one(public_data):
    options = dict(label="outcome", positive="Poor", score="ndka", **ALONE)
    rates = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 0.99)
    lows = [boot.ci(public_data("asah"), metric=f"tpr@{f}", **options)["low"].item() for f in rates]
    assert (np.diff(lows) > 0).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_mean_of_losses_keeps_its_sign(sign):
    losses = sign * np.append(np.linspace(0.001, 0.01, 99), 20)
    assert min(sign * end for end in ends(boot.ci(grid_of(score=losses), **MEAN))) > 0


def test_only_the_score_with_an_unseen_threshold_may_fall():
    """The first score can lose 0.9 and the second 0.2, so the ends can't be swapped unnoticed."""
    negatives = np.arange(100.0)
    frame = two_classes([200] * 90 + [-1] * 10, negatives).rename(columns={"score": "d"})
    frame["e"] = two_classes([200] * 20 + [-1] * 80, negatives)["score"]
    low, high = ends(boot.diff(frame, metric="tpr@0.01", **ALONE))
    assert -0.25 < low < -0.2
    assert 0.9 < high < 0.95


ONE, DIFFERENCE = ("one score",), ("difference",)
MEANS = dict(metric="mean")
SHIFTED = partial(populations.detectors, aucs=(0.85, 0.85), shifts=(1, 0))
# Each with the least coverage that it must reach, and the most that is left without it.
NEEDED = {
    "unseen items": (
        Outside(
            "",
            partial(populations.regressions, loss=0.02, flips=0.02),
            10,
            100,
            MEANS,
            DIFFERENCE,
            (0.88 * 0.99, 0.9 * 0.99),
        ),
        0.95,
        0.9,
    ),
    "skewness": (
        Outside("", partial(populations.squared_errors), 1, 100, MEANS, ONE, (1.0036 * 5 / 3, 0)),
        0.91,
        0.9,
    ),
    "bias": (
        Outside(
            "",
            partial(populations.many_classes, classes=100, tail=0),
            1,
            500,
            dict(metric="macro-f1", average="pooled"),
            ONE,
        ),
        0.95,
        0.9,
    ),
    "pooled runs": (
        Outside(
            "",
            SHIFTED,
            3,
            200,
            dict(metric="auc", average="pooled"),
            DIFFERENCE,
            (stats.norm.cdf(stats.norm.ppf(0.85) / 2**0.5), 0.85),
        ),
        0.95,
        0.9,
    ),
}


def leave_out(monkeypatch, name):
    unchanged = ADJUSTMENTS[name]._replace(apply=lambda record, widths, alpha: widths)
    monkeypatch.setitem(ADJUSTMENTS, name, unchanged)


@pytest.mark.slow
@pytest.mark.parametrize("name", NEEDED)
def test_a_design_that_needs_an_adjustment_holds_its_level_only_with_it(name, monkeypatch):
    design, least, most_without = NEEDED[name]
    studies = 400
    (result,) = measure(design, studies, resamples=128)
    held = round(result.tally().coverage / 100 * studies)
    leave_out(monkeypatch, name)
    held_without = round(result.tally().coverage / 100 * studies)
    assert stats.binom.cdf(held, studies, least) > 0.005
    assert stats.binom.sf(held_without - 1, studies, most_without) > 0.005
    assert held > held_without + 5


@pytest.mark.parametrize("pair", ["d:e", "e:d"])
@pytest.mark.parametrize("scale", [1, -1, 100])
@pytest.mark.parametrize("are_hits", [True, False])
def test_a_worse_model_widens_a_difference_away_from_zero(pair, scale, are_hits, monkeypatch):
    rates = np.array([[[30], [45], [80], [35], [60]], [[15], [12], [20], [18], [16]]]) / 1000
    item = np.random.default_rng(0).random(1000)
    d, e = scale * (item < rates if are_hits else item * rates)
    settings = DiffSettings(pair=pair, **MEAN)
    (row,) = analyse(read_study(grid_of(d=d, e=e), settings), settings).rows
    leave_out(monkeypatch, "limits")
    low, high = bounds_of(row.record, 0.05)
    towards, away = (low - row.low, row.high - high)[:: 1 if row.estimate > 0 else -1]
    assert away > 0.05 * abs(row.estimate)
    assert towards == 0
    assert "limits" in row.adjustments


@pytest.mark.slow
@pytest.mark.parametrize(
    ("population", "runs", "items", "truth"),
    [
        (
            partial(populations.right_or_wrong, rates=(0.983, 0.993), of_items=0.3, run_sd=0.2),
            8,
            1000,
            tuple(stats.norm.cdf(stats.norm.ppf([0.983, 0.993]) / math.hypot(1, 0.2))),
        ),
        (partial(populations.partial_credit, zeros=(0.025, 0)), 1, 50, (0.95 * 0.975, 0.95)),
    ],
)
def test_a_gate_with_the_truth_at_its_margin_holds_its_level(population, runs, items, truth):
    (result,) = measure(Outside("", population, runs, items, MEANS, DIFFERENCE, truth), 600, 128)
    assert stats.binom.sf(round(result.tally().too_high * 6) - 1, 600, 0.035) > 0.005


@pytest.mark.parametrize(
    ("population", "items"),
    [
        (partial(populations.attempts, rates=(0.57, 0.5), samples=16, alike=1), 30),
        (partial(populations.near_copy, sigma=2), 100),
    ],
)
def test_it_finds_a_clear_difference_as_often_as_the_paired_t_test(population, items):
    (result,) = measure(Outside("", population, 1, items, MEANS, DIFFERENCE, (1, 0)), 300, 512)
    assert result.tally().power > result.standard().power - 5 > 60


@pytest.mark.parametrize("pair", ["large:small", "small:large"])
def test_two_cohorts_add_their_own_half_widths_as_newcombe_does(pair):
    rng = np.random.default_rng(0)
    sites = {
        site: two_classes(rng.normal(size=size) + 2, rng.normal(size=size))
        for site, size in (("large", 500), ("small", 20))
    }
    first, second = (
        boot.ci(sites[site], resamples=20_000, **ALONE).iloc[0] for site in pair.split(":")
    )
    frame = pd.concat(each.assign(model=site) for site, each in sites.items())
    options = dict(pair=pair, unpaired="items", resamples=20_000)
    row = boot.diff(frame, **options, **ALONE).iloc[0]
    down = math.hypot(first.estimate - first.low, second.high - second.estimate)
    up = math.hypot(first.high - first.estimate, second.estimate - second.low)
    far, expected = max(row.estimate - row.low, row.high - row.estimate), max(down, up)
    assert far == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("metric", "hits", "trials"),
    [
        ("accuracy", 91, 100),
        ("sensitivity", 17, 20),
        ("specificity", 74, 80),
        ("precision", 17, 23),
    ],
)
def test_a_proportion_of_decisions_rests_on_its_own_trials(metric, hits, trials):
    item = np.arange(100)
    frame = grid_of(label=item < 20, score=(item >= 3) & (item < 26))
    exact = stats.binomtest(hits, trials).proportion_ci()
    assert ends(boot.ci(frame, metric=metric, **ALONE)) == pytest.approx(list(exact))


@pytest.mark.parametrize(
    "metric", ["auc", "ap", "balanced-accuracy", "macro-f1", "mcc", "log-loss"]
)
def test_with_several_classes_and_many_items_it_is_nearly_the_t_interval(metric):
    study = populations.class_probabilities(np.random.default_rng(0), 1, 2000, 4, (1, 1), 0.8)
    row = boot.ci(as_frame({0: study}), score="a_{class}", metric=metric, **ALONE).iloc[0]
    assert row["high"] - row["low"] == pytest.approx(3.92 * row["se"], rel=0.06)


def test_a_loss_with_one_limit_gets_poissons_interval_for_rare_errors():
    frame = grid_of(label=np.linspace(0, 1, 2000))
    frame["score"] = frame["label"] + (frame["item"] < 4)
    ours = ends(boot.ci(frame, metric="mae", resamples=20_000, **ALONE))
    exact = stats.gamma.ppf([0.025, 0.975], [4, 5]) / 2000
    assert ours[0] == pytest.approx(exact[0], rel=0.03)
    # The skewness of the errors raises the upper bound further.
    assert exact[1] < ours[1] < 1.5 * exact[1]


def test_item_effects_that_cancel_in_a_crossover_do_not_pass_for_noise():
    complete = partial(populations.detectors, aucs=(0.85, 0.85), of_items=0.9, alike=0.9)
    options = dict(metric="auc", average="runs", unpaired="rows", drop_missing=True)
    design = Outside(
        "", Unshared(complete, is_crossover=True), 10, 100, options, DIFFERENCE, (0, 0)
    )
    (result,) = measure(design, 400, resamples=128)
    assert stats.binom.cdf(round(result.tally().coverage * 4), 400, 0.95) > 0.005
