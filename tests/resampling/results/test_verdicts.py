import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot
from boot.analysis.run import analyse
from boot.results.multiplicity import holm, max_t_alpha
from boot.results.verdicts import could_change, meets, verdict_of
from boot.simulation.model import Design, as_study, simulate, true_values
from boot_config.analysis import DiffSettings
from boot_config.verdicts import Hypothesis
from oracles import messy_table


@pytest.mark.parametrize(
    ("low", "high", "margin", "shown", "also_met"),
    [
        (0.01, 0.05, None, "higher", []),
        (-0.05, -0.01, None, "lower", []),
        (0.0, 0.05, None, "inconclusive", []),
        (-0.01, 0.01, 0.02, "equivalent", ["not-worse"]),
        (0.005, 0.01, 0.02, "equivalent", ["higher", "not-worse"]),
        (-0.01, -0.005, 0.02, "equivalent", ["lower", "not-worse"]),
        (0.01, 0.05, 0.02, "higher", ["not-worse"]),
        (-0.01, 0.02, 0.02, "not-worse", []),
        (-0.02, 0.01, 0.02, "inconclusive", []),
        (0.0, 0.0, 0.02, "inconclusive", []),
        (0.1, 0.1 + 1e-16, 0.02, "inconclusive", []),
        (np.nan, np.nan, 0.02, "", []),
    ],
)
def test_verdicts_and_requirements(low, high, margin, shown, also_met):
    assert verdict_of(low, high, margin, "higher") == shown
    met = {shown, *also_met}
    met |= {"better"} if "higher" in met else set()
    for verdict in ("higher", "lower", "equivalent", "not-worse", "better"):
        assert meets(verdict, low, high, margin, "higher") == (verdict in met)
    for verdict in ("equivalent", "not-worse", "better"):
        assert meets(verdict, -high, -low, margin, "lower") == (verdict in met)
    assert not any(meets(verdict, low, high, margin) for verdict in ("not-worse", "better"))


def test_an_end_near_a_deciding_value_could_change():
    errors = (0.001, 0.001)
    assert could_change(0.001, 0.1, errors, Hypothesis())
    assert could_change(-0.021, 0.1, errors, Hypothesis(margin=0.02, better="higher"))
    assert not could_change(0.01, 0.1, errors, Hypothesis())
    assert not could_change(0.001, 0.01, errors, Hypothesis(margin=0.02, better="higher"))
    assert could_change(0.001, 0.01, errors, Hypothesis(margin=0.02, require="higher"))


def losses(shift, items=200):
    rng = np.random.default_rng(0)
    old = rng.normal(size=items)
    new = old + shift + rng.normal(0, 0.1, items)
    return pd.DataFrame({"item": range(items), "new": new, "old": old})


def is_met(frame, **options):
    return boot.diff(frame, pair="new:old", **options).attrs["requirement_met"]


@pytest.mark.parametrize("method", ["crossed-t", "two-level", "crossed", "stratified"])
@pytest.mark.parametrize("require", ["equivalent", "not-worse"])
def test_agreeing_on_a_few_items_passes_no_gate(method, require):
    frame = pd.DataFrame({"item": range(5), "new": [1, 1, 0, 1, 1], "old": [1, 1, 0, 1, 1]})
    options = dict(metric="mean", better="higher", margin=0.001)
    assert not is_met(frame, method=method, require=require, **options)


def test_a_gate_follows_the_direction_and_a_mean_must_be_given_one():
    options = dict(metric="mean", margin=0.01)
    for require in ("not-worse", "better"):
        assert is_met(losses(-0.1), require=require, better="lower", **options)
        assert not is_met(losses(0.1), require=require, better="lower", **options)
        with pytest.raises(boot.InputError, match="which way is good"):
            is_met(losses(0.1), require=require, **options)
    assert is_met(losses(0.1).assign(label=0.0).abs(), require="not-worse", metric="mae", margin=1)
    assert not is_met(losses(3).assign(label=0.0), require="not-worse", metric="mae", margin=1)


def test_the_margins_p_is_that_of_the_one_sided_t_tests():
    frame = losses(0.01)
    options = dict(
        pair="new:old", metric="mean", margin=0.022, method="crossed-t", resamples=50_000
    )
    above, below = (
        stats.ttest_1samp(frame["new"] - frame["old"], limit, alternative=side).pvalue
        for limit, side in ((-0.022, "greater"), (0.022, "less"))
    )
    for more, expected in [
        (dict(better="higher", require="not-worse"), above),
        (dict(better="lower", require="not-worse"), below),
        (dict(better="higher", require="equivalent"), max(above, below)),
        ({}, max(above, below)),
    ]:
        found = boot.diff(frame, **options, **more)["p_margin"].item()
        assert stats.norm.isf(found) == pytest.approx(stats.norm.isf(expected), rel=0.1)


@pytest.mark.parametrize("margin", [0.01, 0.05, 0.1, 0.2, 0.4])
@pytest.mark.parametrize("require", ["equivalent", "not-worse"])
@pytest.mark.parametrize("method", ["crossed-t", "two-level"])
def test_the_margins_p_agrees_with_the_gate(margin, require, method):
    result = boot.diff(
        messy_table(1, items=40), pair="e:d", margin=margin, require=require, method=method
    )
    assert (result["p_margin"].item() < 0.025) == result.attrs["requirement_met"]


def test_a_score_against_a_number():
    frame = messy_table(0, items=60)
    plain = boot.ci(frame, score="d").iloc[0]
    for against, verdict in ((plain["low"] - 0.001, "higher"), (plain["high"] + 0.001, "lower")):
        result = boot.ci(frame, score="d", against=against, require="better")
        row = result.iloc[0]
        assert (row["low"], row["reference"], row["verdict"]) == (plain["low"], against, verdict)
        assert 0.04 < row["p"] < 0.05
        assert result.attrs["requirement_met"] == (verdict == "higher")
    with pytest.raises(boot.InputError, match="against="):
        boot.ci(frame, require="higher")


def test_a_score_that_ranks_backwards_is_named_and_can_be_flipped():
    frame = messy_table(0, items=200)
    backwards = frame.assign(d=-frame["d"])
    assert "flip d" in boot.diff(backwards)["note"][0]
    assert "flip" not in boot.diff(frame)["note"][0]
    pd.testing.assert_frame_equal(boot.diff(backwards, flip="d"), boot.diff(frame))
    with pytest.raises(boot.InputError, match="better='lower'"):
        boot.diff(backwards, flip="d", metric="mean")


def test_a_verdict_that_another_seed_could_change_is_noted():
    frame = messy_table(0, items=60)
    low = boot.ci(frame, score="d", resamples=200)["low"][0]
    for distance, is_noted in ((1e-4, True), (0.2, False)):
        note = boot.ci(frame, score="d", resamples=200, against=low - distance)["note"][0]
        assert ("borderline" in note) == is_noted


def test_holm_by_hand():
    adjusted = holm([0.01, 0.04, np.nan, 0.03, 0.005, 0.9])
    np.testing.assert_allclose(adjusted, [0.04, 0.09, np.nan, 0.09, 0.025, 0.9])


def test_max_t_is_sidak_for_independent_pairs_and_nothing_for_equal_ones():
    values = np.random.default_rng(0).normal(size=(4, 200_000))
    assert max_t_alpha(0.2, list(values)) == pytest.approx(1 - 0.8**0.25, rel=0.03)
    assert max_t_alpha(0.2, [values[0]] * 4) == pytest.approx(0.2, rel=0.03)
    assert max_t_alpha(0.2, list(values[:, :20])) == 0.05


@pytest.fixture
def three_scores():
    groups = [messy_table(seed, runs=8, items=40).assign(platform=seed) for seed in (0, 1)]
    return pd.concat(groups).assign(f=lambda frame: frame["d"] + frame["e"])


def test_baseline_and_pairs_name_the_same_comparisons(three_scores):
    by_baseline = boot.diff(three_scores, score="d,f", baseline="e")
    pd.testing.assert_frame_equal(by_baseline, boot.diff(three_scores, pair=["d:e", "f:e"]))
    assert (by_baseline["estimate"] == by_baseline.eval("score_estimate - against_estimate")).all()
    for _, rows in by_baseline.groupby("method"):
        assert (rows["p_holm"] == holm(rows["p"])).all()


def test_simultaneous_lies_between_bonferroni_over_groups_and_over_everything(three_scores):
    def widths(**options):
        return boot.diff(three_scores, pair="d:e,f:e", **options).eval("high - low")

    joint = widths(simultaneous=True)
    assert (widths(level=1 - 0.05 / 2) < joint).all()
    assert (joint <= widths(level=1 - 0.05 / 4)).all()
    assert (joint < widths(level=1 - 0.05 / 4)).any()


def test_python_reports_whether_the_requirement_is_met(three_scores):
    assert boot.diff(three_scores, require="not-worse", margin=0.9).attrs["requirement_met"]
    assert not boot.diff(three_scores, require="lower").attrs["requirement_met"]


@pytest.mark.slow
def test_simultaneous_intervals_hold_together_where_plain_ones_do_not():
    design = Design(runs=6, items=50, auc=(0.8, 0.78, 0.75, 0.75))
    truth, studies = true_values(design, "auc", "pooled"), 300
    held = {False: 0, True: 0}
    for number in range(studies):
        study = as_study([simulate(design, np.random.default_rng(number), key={"n": str(number)})])
        for together in held:
            options = dict(baseline="g", method="crossed-t", resamples=512, simultaneous=together)
            rows = analyse(study, DiffSettings(**options)).rows
            held[together] += all(r.low <= truth[r.score] - truth["g"] <= r.high for r in rows)
    assert stats.binomtest(held[True], studies, 0.95).pvalue > 0.01
    assert stats.binomtest(held[False], studies, 0.95).pvalue < 0.01


def test_a_flipped_scores_cutoff_is_in_its_own_units():
    frame = messy_table(0, ties=False)
    plain = boot.diff(frame, metric="tpr@0.1")
    flipped = boot.diff(frame.assign(e=-frame["e"]), metric="tpr@0.1", flip="e")
    assert flipped["cutoff"].equals(plain["cutoff"])
    assert flipped["against_cutoff"].equals(-plain["against_cutoff"])


@pytest.mark.parametrize("metric", ["auc", "mean"])
def test_a_margin_in_percentage_points_is_refused(metric):
    table = {"label": [0, 1] * 10, "a": [0, 1, 1, 0] * 5, "b": [0, 1] * 10}
    with pytest.raises(boot.InputError, match="could never be missed"):
        boot.diff(table, pair="a:b", metric=metric, margin=3, better="higher", require="not-worse")
