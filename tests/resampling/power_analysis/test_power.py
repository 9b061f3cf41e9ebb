from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot
from boot.simulation.coverage import measure_coverage
from boot.simulation.model import Design, as_frame, simulate
from boot_config.analysis import CiSettings, DiffSettings

SHARES = ["run_share", "item_share", "run_item_share"]


def study(design, seed=0):
    return as_frame(simulate(design, np.random.default_rng(seed)))


def plans(data, **options):
    return boot.power(data, **options).query("plan != 'grid'").set_index("plan")


def test_shares_are_those_of_the_analysis_of_variance():
    rows = study(Design(12, 40, prevalence=1, run_sd=0.3, item_sd=0.5))
    table = rows.d.to_numpy().reshape(12, 40)
    residual = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    both = (residual**2).sum() / (11 * 39) / table.size
    terms = [table.mean(1).var(ddof=1) / 12 - both, table.mean(0).var(ddof=1) / 40 - both, both]
    current = plans(rows, metric="mean", score="d", resamples=50_000).loc["current"]
    assert list(current[SHARES]) == pytest.approx(np.array(terms) / sum(terms), abs=0.015)
    assert current.se == pytest.approx(np.sqrt(sum(terms)), rel=0.015)


@pytest.mark.parametrize("metric", ["auc", "ap", "pauc@0.2", "tpr@0.05", "mean"])
@pytest.mark.parametrize("score", ["d", "d,e"])
def test_the_current_width_is_that_of_the_interval(metric, score):
    rows = study(Design(items=200, run_sd=0.8, run_common=0, levels=2 if metric == "mean" else 0))
    options = {"metric": metric, "score": score}
    interval = (boot.ci if score == "d" else boot.diff)(rows, **options).iloc[0]
    current = plans(rows, **options).loc["current"]
    assert current.width == pytest.approx(interval.high - interval.low)


def test_an_interval_that_is_widened_detects_less():
    current = plans(study(Design(auc=(0.9, 0.7))), metric="tpr@0.01", detect=0.2).loc["current"]
    assert current.detectable > current.width / 2 > 2.5 * current.se
    assert current.power < stats.norm.cdf(0.2 / current.se - 1.96) / 2


def test_more_items_reach_a_threshold_that_none_is_past_yet():
    found = plans(study(Design(1, 100, auc=(0.9, 0.8))), metric="tpr@0.01", detect=0.1)
    assert found.power["more-items"] >= 0.8


@pytest.mark.parametrize("options", [{"detect": 0.5}, {"margin": 0.5, "require": "equivalent"}])
def test_one_value_a_run_has_the_expected_power_of_a_t_test(options):
    rng = np.random.default_rng(0)
    values = rng.normal(size=10)
    rows = pd.DataFrame({"run": range(10), "score": values / values.std(ddof=1)})
    found = plans(rows, metric="mean", resamples=200_000, **options)
    assert list(found.index) == ["current", "more-runs", "cautious"]
    # Each study has a true sd that could have given the pilot's sd of 1.
    runs, sd = found.runs["more-runs"], np.sqrt(9 / rng.chisquare(9, (20_000, 1)))
    low, high = stats.ttest_1samp(
        sd * rng.normal(size=(20_000, runs)), 0, axis=1
    ).confidence_interval()
    passed = (low > -0.5) & ((high < 0.5) | ("detect" in options))
    assert passed.mean() == pytest.approx(0.8, abs=0.015)


@pytest.mark.slow
def test_plans_from_few_runs_that_differ_reach_their_power():
    rng, passed = np.random.default_rng(0), []
    for _ in range(100):
        rows = pd.DataFrame({"run": range(4), "score": rng.normal(size=4)})
        runs = plans(rows, metric="mean", detect=0.3, runs=2, resamples=500).runs["more-runs"]
        passed.append(stats.nct.sf(stats.t.isf(0.025, runs - 1), runs - 1, 0.3 * np.sqrt(runs)))
    # Taking the pilot's variance as known gives 0.66.
    assert np.nan_to_num(passed, nan=1).mean() == pytest.approx(0.8, abs=0.07)


def test_equivalence_takes_more_than_not_worse():
    rows = study(Design(auc=(0.8, 0.8)))
    one, both = (plans(rows, margin=0.03, require=r) for r in (None, "equivalent"))
    assert (one.require.iloc[0], one.margin.iloc[0]) == ("not-worse", 0.03)
    assert both.detectable["current"] > 1.1 * one.detectable["current"]
    assert both.power["fewest-rows"] == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(("fixed", "kept"), [("runs", 10), ("items", 60)])
def test_what_is_fixed_keeps_its_number(fixed, kept):
    rows = boot.power(study(Design(run_sd=0.4)), fixed=fixed, detect=0.03)
    assert set(rows[fixed]) == {kept}
    assert list(rows.query("plan == 'grid'").se) == pytest.approx(
        rows.se[0] / np.sqrt([1, 2, 4, 8])
    )


def unpaired(design, seed):
    """d keeps half of the runs, and e the other half."""
    rows = study(design, seed).melt(["run", "item", "label"], var_name="model", value_name="score")
    return rows[(rows.run % 2 == 0) == (rows.model == "d")]


def with_tasks(design, seed):
    rows = study(design, seed)
    return rows.assign(task=rows.item % 3)


@pytest.mark.parametrize(
    ("table", "options", "runs"),
    [(unpaired, {"model_column": "model", "pair": "d:e"}, 15), (with_tasks, {"macro": "task"}, 30)],
)
def test_other_designs_are_projected_too(table, options, runs):
    options = {"resamples": 200, **options}
    small, large = Design(10, 90, run_sd=0.3), Design(30, 180, run_sd=0.3)
    projected = [
        boot.power(table(small, seed), runs=runs, items=180, **options).se.iloc[-1]
        for seed in range(12)
    ]
    real = [boot.diff(table(large, seed), **options).se[0] for seed in range(12)]
    assert np.mean(projected) == pytest.approx(np.mean(real), rel=0.12)


def test_each_task_can_be_planned_beside_the_mean():
    rows = plans(with_tasks(Design(items=90), 0), macro="task", by="task", resamples=100)
    assert sorted(rows["items"]) == [30, 30, 30, 90]


def test_each_of_several_metrics_is_planned_as_if_alone():
    rows = study(Design(items=100))
    options = {"detect": 0.05, "threshold": 0.6, "resamples": 200}
    both = boot.power(rows, metric="auc,f1", **options)
    alone = boot.power(rows, metric="f1", **options)
    pd.testing.assert_frame_equal(both.query("metric == 'f1'").reset_index(drop=True), alone)


@pytest.mark.parametrize(
    ("design", "settings"),
    [
        (Design(run_sd=0.3), DiffSettings),
        (Design(auc=(0.9,), run_sd=0.3), CiSettings),
        (Design(overlap="ragged", labels="redrawn"), DiffSettings),
        (Design(items=20, overlap="disjoint", run_sd=0.4), DiffSettings),
    ],
    ids=["pair", "one score", "ragged", "disjoint"],
)
def test_projected_widths_are_those_of_larger_studies(design, settings):
    size = {"runs": 20, "items": 3 * design.items}
    pilots = pd.concat(study(design, seed).assign(dataset=seed) for seed in range(100))
    projected = boot.power(pilots, resamples=200, **size).query("plan == 'grid'").width
    analysis = settings(method="crossed-t", resamples=300)
    (simulated,) = measure_coverage([replace(design, **size)], [analysis], 60)
    assert np.mean(projected) == pytest.approx(simulated.width, rel=0.1)


@pytest.mark.slow
def test_the_recommended_size_has_the_power():
    design = Design(auc=(0.8, 0.72), run_sd=0.2)
    # A large pilot, so that it is the projection that is tried, and not the pilot's luck.
    pilot = study(replace(design, runs=100, items=1000))
    grid = boot.power(pilot, detect=0.08, runs=12, items=range(40, 500, 10), resamples=1000)
    size = grid.query("plan == 'grid' and power >= 0.8").iloc[0]
    planned = replace(design, runs=12, items=int(size["items"]))
    (row,) = measure_coverage([planned], [DiffSettings(method="crossed-t", resamples=300)], 500)
    assert row.excludes_zero == pytest.approx(0.8, abs=0.08)


def test_each_plan_is_just_enough_or_says_never():
    rows = study(Design(run_sd=0.15, item_sd=0.9, noise_sd=0.4))
    found = plans(rows, detect=0.03)
    assert pd.isna(found.runs["more-runs"])
    assert found.detectable["more-runs"] > 0.03
    best = found.loc["fewest-rows"]
    runs = sorted({10, best.runs, 2 * best.runs})
    near = boot.power(rows, detect=0.03, runs=runs, items=[best["items"] - 1, best["items"]])
    near = near.query("plan == 'grid'").set_index(["runs", "items"])
    assert near.power[best.runs, best["items"] - 1] < 0.8 <= best.power
    assert best.detectable == pytest.approx(0.03, rel=0.01)
    assert found.runs["cautious"] * found["items"]["cautious"] > best.runs * best["items"]


@pytest.mark.parametrize("detect", [1e-9, 1e-5, 0.9])
def test_extreme_targets(detect):
    found = plans(study(Design()), detect=detect)
    assert found.power.between(0, 1).all()
    assert (found.runs["fewest-rows"] is pd.NA) == (detect == 1e-9)


def test_one_run_varies_items_alone():
    rows = boot.power(study(Design(1, 200)), detect=0.02)
    assert set(rows.runs) == {1}
    assert rows.run_share.isna().all()
    assert "this run alone" in rows.note[0]
    se = rows.query("plan == 'grid'").se
    assert list(se / se.iloc[0]) == pytest.approx([1, 2**-0.5, 0.5, 8**-0.5])


def test_runs_with_their_own_items_can_always_get_there():
    found = plans(study(Design(overlap="disjoint", run_sd=0.5)), detect=0.01)
    assert found["items"]["current"] == found["items"]["more-runs"] == 60
    assert found.power["more-runs"] >= 0.8
    assert found.item_share["current"] == 0


def test_a_group_without_an_interval_gets_a_note_and_the_others_go_on():
    rows = boot.power(boot.example(), where=["platform=alpha", "n_ref=10"], by="attack")
    assert list(rows.query("attack == 'none'").note) == [
        "There is no interval: the rows have one class"
    ]
    assert rows.query("attack != 'none'").detectable.gt(0).all()


def test_identical_scores_are_refused():
    with pytest.raises(boot.InputError, match="nothing to project from"):
        boot.power(study(Design()).assign(e=lambda rows: rows.d))
