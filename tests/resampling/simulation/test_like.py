import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot
from boot.metrics.registry import metric_named
from boot.simulation.coverage import measure_coverage
from boot.simulation.like import Imitation
from boot.simulation.model import Design, as_frame, simulate
from boot_config.analysis import CiSettings, DiffSettings

QUICK = {"studies": 6, "resamples": 50}
SOME = {"studies": 80, "resamples": 128, "threads": 1}
LAYOUTS = {
    "shared": Design(4, 30, weight_sd=0.5),
    "ragged": Design(4, 30, overlap="ragged", rows_per_item=2, labels="redrawn"),
    "disjoint": Design(4, 15, overlap="disjoint"),
}


def group_of(design, seed=0):
    return simulate(design, np.random.default_rng(seed))


@pytest.mark.parametrize("design", LAYOUTS.values(), ids=LAYOUTS)
def test_a_study_is_made_of_real_rows_and_each_is_as_likely(design):
    group, rng = group_of(design), np.random.default_rng(1)
    world = Imitation(group, metric_named("auc"), keeps_run=0.5, keeps_item=0.6)
    order = np.argsort(group.scores["d"])
    counts = np.zeros(group.rows)
    for _ in range(1500):
        drawn = world.draw(rng)
        rows = order[np.searchsorted(group.scores["d"][order], drawn.scores["d"])]
        assert (drawn.scores["e"] == group.scores["e"][rows]).all()
        assert (drawn.label == group.label[rows]).all()
        assert (np.diff(drawn.run * 1000 + drawn.item) >= 0).all()
        assert (len(set(drawn.run)), len(set(drawn.item))) == (drawn.runs, drawn.items)
        np.add.at(counts, rows, 1 / 1500)
    assert counts == pytest.approx(1, abs=0.15)


def test_an_item_keeps_the_label_that_it_has_in_every_run():
    world = Imitation(group_of(Design(5, 30)), metric_named("auc"), keeps_run=0, keeps_item=0)
    labels = world.draw(np.random.default_rng(0)).label.reshape(5, 30)
    assert (labels == labels[0]).all()


@pytest.mark.slow
@pytest.mark.parametrize("overlap", ["shared", "ragged", "disjoint"])
def test_the_true_mean_over_runs_is_that_of_many_drawn_runs(overlap):
    group = group_of(Design(3, 200, overlap=overlap, run_sd=0.8, shift_sd=1.5))
    world = Imitation(group, metric_named("auc"), keeps_run=0.5, keeps_item=0.7)
    rng = np.random.default_rng(0)
    values = [
        roc_auc_score(each.label[each.run == 0], each.scores["d"][each.run == 0])
        for each in (world.draw(rng) for _ in range(500))
    ]
    truth = world.truths(CiSettings(average="runs"))["d", "auc"]
    assert truth == pytest.approx(np.mean(values), abs=3.5 * np.std(values) / 500**0.5)


@pytest.mark.parametrize(
    "design",
    [
        Design(run_sd=0, item_sd=0),
        Design(5, 100, shift_sd=1.5, run_sd=0.3),
        Design(10, 40, overlap="disjoint", run_sd=0.5),
        Design(overlap="ragged", labels="redrawn", levels=5, weight_sd=0.5),
    ],
    ids=["noise only", "runs on other scales", "disjoint", "ragged ratings"],
)
def test_the_widths_are_the_real_ones(design):
    rows = boot.coverage(like=as_frame(group_of(design)), method="crossed,two-level", **SOME)
    assert list(rows.width) == pytest.approx(list(rows.real_width), rel=0.2)


@pytest.mark.slow
def test_the_coverage_is_that_of_the_design_behind_the_rows():
    design = Design(run_sd=0.05, item_sd=0.9, noise_sd=0.45, item_common=0.3)
    options = {"method": "sampling-level,two-level,crossed", "resamples": 128}
    known = measure_coverage([design], [DiffSettings(**options)], 300)
    pilots = pd.concat(as_frame(group_of(design, seed)).assign(dataset=seed) for seed in range(4))
    found = boot.coverage(like=pilots, studies=75, threads=1, **options).dropna(subset="against")
    found = found.groupby("method", sort=False).coverage.mean()
    assert list(found) == pytest.approx([row.coverage for row in known], abs=0.1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("polis_injection", {}),
        ("vandyke", {"score": "treatment1,treatment2"}),
        ("asah", {"score": "wfns,s100b", "label": "outcome", "positive": "Poor"}),
        ("mitotic", {"score": "microscope,scanner.D", "run": "observer", "item": "targetID"}),
    ],
)
def test_public_tables_get_their_real_widths(public_data, name, options):
    options = {**options, "method": "crossed-t,two-level"}
    rows = boot.coverage(like=public_data(name), **options, **SOME)
    real = pd.concat(f(public_data(name), resamples=128, **options) for f in (boot.ci, boot.diff))
    assert list(rows.real_width) == pytest.approx(list(real.high - real.low))
    assert list(rows.width) == pytest.approx(list(rows.real_width), rel=0.25)
    assert rows.coverage.notna().all()


def test_no_advice_where_the_widths_do_not_match():
    run = as_frame(group_of(Design(1, 60))).drop(columns="e")
    # The runs hold nearly the same scores, on other items: no independent runs agree so well.
    shuffled = (run.groupby("label").d.transform(np.roll, n) for n in range(5))
    table = pd.concat(run.assign(run=n, d=d) for n, d in enumerate(shuffled))
    table["d"] += np.random.default_rng(0).normal(0, 0.05, len(table))
    rows = boot.coverage(like=table, method="sampling-level,stratified", **SOME)
    assert list(rows.coverage.isna()) == list(rows.too_low.isna()) == [True, False]
    first, second = rows.attrs["findings"]
    assert first.startswith("stratified")
    assert "In 1 of 2 cases the coverage is unknown" in second


def test_names_are_kept_and_groups_without_an_interval_left_out():
    draws = boot.example().query("platform == 'alpha' and n_ref == '10' and run <= 3")
    draws = draws.rename(columns={"d": "new", "e": "old"})
    rows = boot.coverage(like=draws, by="attack", pair="new:old", method="crossed", **QUICK)
    assert set(rows.attack) == {"flood", "mimic", "swing"}
    assert list(rows.score[:3]) == ["new", "old", "new"]
    assert rows.against[2] == "old"
    assert "attack=none (There is no interval: the rows have one class)" in rows.attrs["notes"][-1]


def test_folds_are_refused():
    folds = as_frame(group_of(LAYOUTS["disjoint"])).rename(columns={"run": "fold"})
    with pytest.raises(boot.InputError, match="imitate cross-validation"):
        boot.coverage(like=folds, **QUICK)
    assert len(boot.coverage(like=folds, no_cross_validation=True, **QUICK)) == 15


@pytest.mark.parametrize("average", ["pooled", "runs"])
@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("eer,tpr@0.2", {}),
        ("f1,kappa,brier", {"threshold": 0.5}),
        ("rmse,r2", {"label": "value"}),
        ("pass@2", {"score": "solved"}),
        ("auc,macro-f1,log-loss", {"score": "p_{class}", "label": "kind"}),
        (lambda y, p, sample_weight: np.average(y * p, weights=sample_weight), {}),
    ],
)
def test_every_kind_of_metric_has_its_truth(metric, options, average):
    rows = as_frame(group_of(Design(4, 60, rows_per_item=3, run_sd=0.1)))
    rows = rows.assign(value=rows.item % 7 / 7 + rows.label, solved=1 * (rows.d > 0.5))
    rows = rows.assign(d=1 / (1 + np.exp(-rows.d)), kind=np.where(rows.label, 2, rows.item % 2))
    rows = rows.assign(p_2=rows.d, p_0=(1 - rows.d) * 0.4, p_1=(1 - rows.d) * 0.6)
    options = {"score": "d", "metric": metric, "average": average, "method": "crossed", **options}
    real = boot.ci(rows, resamples=64, **options)
    found = boot.coverage(like=rows, studies=25, resamples=64, threads=1, **options)
    assert list(found.metric) == list(real.metric)
    assert (abs(found.truth - real.estimate) <= real.se / 2).all()
    assert found.coverage.min() > 0.7


def test_a_perfect_score_gets_no_coverage():
    rows = as_frame(group_of(Design(4, 30)))
    found = boot.coverage(like=rows.assign(d=rows.label), method="two-level", **QUICK)
    assert list(zip(found.score, found.against.notna(), strict=True)) == [("e", False), ("d", True)]
    assert "standard error is 0" in found.attrs["notes"][-1]


def test_three_values_are_no_population():
    with pytest.raises(boot.InputError, match="too few to draw from"):
        boot.coverage(
            like=pd.DataFrame({"run": [1, 2, 3], "score": [0.1, 0.4, 0.2]}), metric="mean"
        )
