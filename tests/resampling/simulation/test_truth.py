"""The quadrature against closed forms, and against scikit-learn on huge simulated studies."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score, roc_curve

from boot.metrics.registry import metric_named
from boot.simulation.model import Design, simulate, true_values
from boot.simulation.truth import scale_of

ORACLES = {
    "auc": roc_auc_score,
    "ap": average_precision_score,
    "pauc@0.1": lambda label, score: roc_auc_score(label, score, max_fpr=0.1),
    "tpr@0.05": lambda label, score: np.interp(0.05, *roc_curve(label, score)[:2]),
    "mean": lambda label, score: score.mean(),
}
# d is continuous and e is rated, so one design tries both.
AWKWARD = Design(
    auc=(0.85, 0.7), run_sd=0.8, shift_sd=0.6, cell_sd=0.4, skew=2, levels=(0, 4), prevalence=0.2
)


def assert_mean_is(values, truth):
    assert abs(np.mean(values) - truth) < 4 * np.std(values, ddof=1) / np.sqrt(len(values))


@pytest.mark.parametrize("auc", [0.3, 0.5, 0.6, 0.96, 0.999])
def test_normal_effects_match_the_binormal_formulas(auc):
    design = Design(auc=(auc,), run_sd=0.9, shift_sd=0.5, item_sd=0.6, noise_sd=0.8)
    separation = ndtri(auc) * np.sqrt(2 * 1.25 + 0.81)
    assert scale_of(design.detectors["d"]).separation == pytest.approx(separation, abs=1e-4)
    expected = {
        ("auc", "pooled"): auc,
        ("pauc@1.0", "pooled"): auc,
        ("auc", "runs"): ndtr(separation / np.sqrt(2.81)),
        ("tpr@0.01", "pooled"): ndtr((separation + ndtri(0.01) * 1.25**0.5) / np.sqrt(2.06)),
        ("tpr@0.01", "runs"): ndtr((separation + ndtri(0.01)) / np.sqrt(1.81)),
    }
    for (metric, average), value in expected.items():
        assert true_values(design, metric, average)["d"] == pytest.approx(value, abs=1e-5)


def test_a_useless_score_has_the_prevalence_as_its_average_precision():
    design = Design(auc=(0.5, 0.5), run_sd=0, levels=(0, 5), prevalence=0.08)
    assert true_values(design, "ap") == pytest.approx({"d": 0.08, "e": 0.08}, abs=1e-5)


@pytest.mark.parametrize("metric", ORACLES)
def test_pooled_truth_is_the_metric_of_a_huge_study(metric):
    design = replace(AWKWARD, runs=20_000, items=1, overlap="disjoint")
    rng = np.random.default_rng(1)
    studies = [simulate(design, rng) for _ in range(20)]
    for name, truth in true_values(design, metric).items():
        assert_mean_is([ORACLES[metric](s.label, s.scores[name]) for s in studies], truth)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["auc", "ap", "tpr@0.05"])
def test_truth_over_runs_is_the_mean_metric_of_large_runs(metric):
    design = replace(AWKWARD, runs=1, items=2000, run_sd=1.5, shift_sd=1.5)
    rng = np.random.default_rng(2)
    runs = [simulate(design, rng) for _ in range(150)]
    for name, truth in true_values(design, metric, "runs").items():
        assert_mean_is([ORACLES[metric](run.label, run.scores[name]) for run in runs], truth)


@pytest.mark.slow
@pytest.mark.parametrize("average", ["pooled", "runs"])
def test_decisions_at_a_threshold_match_scikit_learn(average):
    design = replace(AWKWARD, runs=300, items=1500, overlap="disjoint")
    f1 = metric_named("f1", 2)
    group = simulate(design, np.random.default_rng(0))
    parts = design.runs if average == "runs" else 10
    for name, truth in true_values(design, f1, average).items():
        pairs = zip(
            *(np.split(a, parts) for a in (group.label, group.scores[name] >= 2)), strict=True
        )
        assert_mean_is([f1_score(*pair) for pair in pairs], truth)
