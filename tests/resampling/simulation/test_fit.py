"""`--like`: studies from a known design must lead back to it."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from boot.simulation.fit import fit_design
from boot.simulation.model import Design, simulate
from boot_config.errors import InputError


def fitted(design, metric="auc", average="pooled", seed=3):
    group = simulate(design, np.random.default_rng(seed))
    return fit_design(group, metric, average)[0], group


def test_variance_parts_are_recovered_despite_ties_and_ragged_runs():
    true = Design(
        runs=30,
        items=150,
        overlap="ragged",
        labels="redrawn",
        run_sd=(0.6, 0.3),
        shift_sd=0.4,
        item_sd=(0.8, 0.6),
        noise_sd=(0.6, 0.8),
        item_common=0.7,
        levels=(0, 5),
    )
    fits = [fitted(true, seed=seed)[0] for seed in range(4)]
    # Each is about three standard errors of the mean of four fits.
    tolerances = {"run_sd": 0.18, "shift_sd": 0.15, "item_sd": 0.075, "noise_sd": 0.1}
    for name, tolerance in (tolerances | {"item_common": 0.12}).items():
        found = np.mean([getattr(design, name) for design in fits], axis=0)
        assert np.all(np.abs(found - getattr(true, name)) < tolerance), name
    assert {(d.overlap, d.labels, d.levels) for d in fits} == {("ragged", "redrawn", (0, 5))}


def test_rows_labels_weights_and_aucs_are_read_off():
    true = Design(4, 200, rows_per_item=3, label_per_row=True, weight_sd=0.5)
    design, group = fitted(true)
    shape = design.runs, design.items, design.rows_per_item, design.overlap
    assert shape == (4, 200, 3, "shared")
    assert (design.labels, design.label_per_row) == ("fixed", True)
    assert design.prevalence == pytest.approx(group.label.mean(), abs=1e-6)
    assert design.weight_sd == pytest.approx(0.5, abs=0.12)
    aucs = [
        roc_auc_score(group.label, s, sample_weight=group.weight) for s in group.scores.values()
    ]
    assert design.auc == pytest.approx(aucs, abs=1e-6)


def test_what_an_items_rows_share_in_one_run_is_recovered():
    design, _ = fitted(Design(6, 150, 3, item_sd=0, cell_sd=0.8, noise_sd=0.6, noise_common=0.6))
    assert design.cell_sd == pytest.approx((0.8, 0.8), abs=0.1)
    assert design.noise_common == pytest.approx(0.6, abs=0.12)


def test_averaging_over_runs_fits_the_mean_of_the_runs_own_aucs():
    design, group = fitted(Design(auc=(0.7,), shift_sd=2), average="runs")
    own = [
        roc_auc_score(group.label[group.run == r], group.scores["d"][group.run == r])
        for r in range(10)
    ]
    assert design.auc == pytest.approx((np.mean(own),), abs=1e-6)
    assert design.shift_sd == (0,)


def test_a_mean_is_fitted_in_the_units_of_its_score():
    true = Design(30, 300, auc=(0.5,), prevalence=1, run_sd=20, item_sd=40, noise_sd=30)
    design, _ = fitted(true, metric="mean")
    assert design.run_sd == pytest.approx((20,), rel=0.4)
    assert design.item_sd + design.noise_sd == pytest.approx((40, 30), rel=0.15)


def test_parts_that_the_rows_cannot_show_stay_at_zero():
    assert fitted(Design(overlap="disjoint", items=20))[0].item_sd == (0, 0)
    one_run = fitted(Design(runs=1))[0]
    assert one_run.run_sd == one_run.shift_sd == one_run.cell_sd == (0, 0)


def test_groups_without_variance_are_refused():
    group = simulate(Design(), np.random.default_rng(0))
    for scores in (np.ones(600), group.label + group.scores["d"] / 100):
        with pytest.raises(InputError, match="shows no variance"):
            fit_design(replace(group, scores={"d": scores}), "auc", "pooled")
    with pytest.raises(InputError, match="one class"):
        fit_design(replace(group, label=np.zeros(600, bool)), "auc", "pooled")
