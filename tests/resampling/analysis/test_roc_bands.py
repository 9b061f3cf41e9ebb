from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from boot.analysis.roc_bands import BAND_RATES, Curve, roc_curve, roc_panels
from boot.analysis.run import analyse
from boot.design.study import Group, Roles, Study
from boot.tables.read import read_study
from boot_config.analysis import CiSettings, DiffSettings
from oracles import messy_table


def make_group(seed, name="a", runs=4, items=30, decimals=1):
    """Weights of which some are 0, and rounded scores that tie."""
    random = np.random.default_rng(seed)
    label = random.random(runs * items) < 0.4
    return Group(
        key={"site": name},
        run=np.repeat(np.arange(runs, dtype=np.int32), items),
        item=np.tile(np.arange(items, dtype=np.int32), runs),
        label=label,
        weight=random.integers(0, 4, runs * items).astype(float),
        scores={score: random.normal(label).round(decimals) for score in "def"},
        run_names=[str(run) for run in range(runs)],
        items=items,
    )


def study_of(*groups):
    return Study(Roles(("d", "e", "f"), label="label", groups=("site",)), list(groups), {})


def auc(group, rows=slice(None)):
    scores = group.scores["d"][rows]
    return metrics.roc_auc_score(group.label[rows], scores, sample_weight=group.weight[rows])


@pytest.mark.parametrize("seed", range(5))
def test_the_pooled_curve_is_scikit_learns(seed):
    group = make_group(seed)
    fpr, tpr = roc_curve(group, "d", "pooled")
    theirs = metrics.roc_curve(group.label, group.scores["d"], sample_weight=group.weight)
    rates = np.random.default_rng(seed).random(200)
    assert np.interp(rates, fpr, tpr) == pytest.approx(np.interp(rates, *theirs[:2]))
    assert np.trapezoid(tpr, fpr) == pytest.approx(auc(group))
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_mean_curve_has_the_mean_area_of_the_runs_with_both_classes(seed):
    group = make_group(seed)
    group = replace(group, label=group.label & (group.run != 2))
    fpr, tpr = roc_curve(group, "d", "runs")
    expected = np.mean([auc(group, group.run == run) for run in (0, 1, 3)])
    assert np.trapezoid(tpr, fpr) == pytest.approx(expected)


def test_a_long_curve_is_thinned_and_keeps_its_area():
    group = make_group(0, items=10_000, decimals=9)
    fpr, tpr = roc_curve(group, "d", "pooled")
    assert len(fpr) <= 8000
    assert np.trapezoid(tpr, fpr) == pytest.approx(auc(group), abs=1e-4)


def test_one_class_has_no_curve():
    group = make_group(0)
    assert roc_curve(replace(group, label=group.label & False), "d", "pooled")[0].size == 0


@pytest.mark.parametrize("average", ["pooled", "runs"])
def test_a_band_is_the_deciding_methods_interval_around_the_curve(average):
    study = study_of(make_group(0, "a"), make_group(1, "b"))
    options = {"average": average, "resamples": 64, "level": 0.8, "seed": 3}
    summary = analyse(study, CiSettings(method="two-level,crossed", **options))
    curves = [curve for panel in roc_panels(study, summary) for curve in panel.curves]
    rate = BAND_RATES[8]
    rows = analyse(study, CiSettings(method="two-level", metric=f"tpr@{rate}", **options)).rows
    assert len(rows) == 6
    for curve, row in zip(curves, rows, strict=True):
        assert (curve.score, curve.low[8], curve.high[8]) == (row.score, row.low, row.high)
        assert np.interp(rate, curve.fpr, curve.tpr) == pytest.approx(row.estimate)


def test_a_pairs_curves_use_the_rows_that_the_pair_is_compared_on():
    groups = [make_group(0, "a"), make_group(1, "b")]
    groups[0].scores["e"][::3] = np.nan
    study = study_of(*groups)
    summary = analyse(study, DiffSettings(pair="d:e,d:f", method="two-level", resamples=16))
    for panel, row in zip(roc_panels(study, summary), summary.rows, strict=True):
        areas = [np.trapezoid(curve.tpr, curve.fpr) for curve in panel.curves]
        assert panel.group == row.group
        assert areas == pytest.approx([row.score_estimate, row.against_estimate])


@pytest.mark.parametrize(
    ("options", "long"),
    [
        ({"macro": "task", "by": "task"}, False),
        ({"margin": 0.1}, True),
        ({"unpaired": "runs"}, True),
    ],
)
def test_the_curves_have_the_areas_of_any_design(options, long):
    frame = messy_table(0, runs=3, items=40).assign(task=lambda own: own["item"] % 2)
    if long:
        frame = frame.melt(["run", "item", "attack", "label"], ["d", "e"], "model", "score")
        frame = frame.query("model == 'd' or run > 0") if "unpaired" in options else frame
    settings = DiffSettings(pair="d:e", method="crossed-t", resamples=64, **options)
    study = read_study(frame, settings)
    summary = analyse(study, settings)
    for panel, row in zip(roc_panels(study, summary), summary.rows, strict=True):
        areas = [np.trapezoid(curve.tpr, curve.fpr) for curve in panel.curves]
        assert areas == pytest.approx([row.score_estimate, row.against_estimate])
        for curve in panel.curves:
            height = np.interp(BAND_RATES[12], curve.fpr, curve.tpr)
            assert curve.low[12] < height < curve.high[12]


@pytest.mark.parametrize("seed", range(4))
def test_a_drawn_band_rises_from_the_origin_to_the_corner_around_its_curve(seed):
    study = study_of(make_group(seed, runs=1, decimals=9))
    summary = analyse(study, CiSettings(method="crossed-t", resamples=200))
    for curve in roc_panels(study, summary)[0].curves:
        rates, low, high = curve.band()
        assert (rates[0], low[0], rates[-1], low[-1], high[-1]) == (0, 0, 1, 1, 1)
        assert (np.diff([low, high]) >= 0).all()
        heights = np.interp(rates, curve.fpr, curve.tpr)
        assert ((low <= heights + 1e-9) & (heights <= high + 1e-9)).all()


def test_one_wild_bound_near_an_end_does_not_spread_along_the_band():
    rates = np.array(BAND_RATES)
    low, high = rates**2, rates**0.5
    curve = Curve("d", rates, rates, np.r_[low[:-1], 0], np.r_[1, high[1:]])
    _, drawn_low, drawn_high = curve.band()
    assert drawn_low[1:-1].tolist() == [*low[:-1], low[-2]]
    assert drawn_high[1:-1].tolist() == [high[1], *high[1:]]
