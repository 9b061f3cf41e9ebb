"""Every metric against scikit-learn, on the same draws."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from boot.design.sample import Draws, Sample
from boot.kernels.vectors import LANES
from boot.metrics.registry import metrics_of
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot.tables.read import read_study
from boot_config.analysis import CiSettings
from oracles import messy_table, metric_value

OF_CLASSES = "accuracy,balanced-accuracy,macro-f1,mcc,kappa"
OF_TWO = f"{OF_CLASSES},sensitivity,specificity,precision,npv,f1"
RANKING = "auc,ap,pauc@0.5,pauc@0.1,tpr@0.25,tpr@0.1,tpr@0.9,fpr@0.95,fpr@0.5,fpr@1,eer"
# The rarest class is missing from many runs and resamples.
CLASS_SHARES = [0.45, 0.3, 0.2, 0.05]


def scores(frame, _rng):
    return frame.assign(score=frame["d"]), {"metric": f"{RANKING},mean"}


def probabilities(frame, _rng):
    options = {"metric": f"{OF_TWO},brier,log-loss", "threshold": 0.5}
    return frame.assign(score=expit(3 * frame["d"]).round(2)), options


def numbers(frame, _rng):
    truth = 1000 + np.sin(frame["item"])
    options = {"metric": "mae,rmse,r2,mean,pearson"}
    return frame.assign(label=truth, score=truth + frame["d"]), options


def class_scores(frame, rng):
    label = rng.choice(4, frame["item"].max() + 1, p=CLASS_SHARES)[frame["item"]]
    chances = softmax(rng.normal(np.eye(4)[label]), axis=1)
    options = {"metric": f"{OF_CLASSES},auc,ap,brier,log-loss", "score": "p_{class}"}
    return frame.assign(label=label, **{f"p_{k}": chances[:, k] for k in range(4)}), options


def predicted_classes(frame, rng):
    frame, _ = class_scores(frame, rng)
    given = frame.filter(like="p_").to_numpy().argmax(axis=1)
    return frame.assign(score=given), {"metric": f"{OF_CLASSES},quadratic-kappa"}


def complete_table(weights):
    """Long enough for the shortcuts: runs that share weights, and rows that are skipped."""
    rng, items = np.random.default_rng(0), 300
    frame = pd.DataFrame({"run": np.repeat([0, 1], items), "item": np.tile(range(items), 2)})
    frame["label"] = frame["item"] % 3 == 0
    frame["d"] = rng.normal(frame["label"]).round(2)
    if weights:
        frame["sample_weight"] = np.tile(rng.lognormal(size=items) * (rng.random(items) < 0.9), 2)
    return frame


TABLES = {
    "ties": lambda: messy_table(1, runs=3),
    "weights, no ties": lambda: messy_table(2, runs=3, items=8, weights=True, ties=False),
    "complete": lambda: complete_table(weights=False),
    "complete, weights": lambda: complete_table(weights=True),
}


@pytest.fixture(params=[scores, probabilities, numbers, class_scores, predicted_classes])
def kind(request):
    return request.param


@pytest.fixture(params=TABLES)
def scorer(request, kind):
    frame, options = kind(TABLES[request.param](), np.random.default_rng(3))
    settings = CiSettings(**{"score": "score"} | options)
    study = read_study(frame, settings)
    (group,) = study.groups
    return Scorer(Sample.of(group, study.roles.scores), metrics_of(settings), by_run=False)


def averaged(scorer):
    return Scorer(scorer.sample, scorer.metrics, by_run=True)


def weights_in(sample, draws, resample):
    block, lane = divmod(resample, LANES)
    group = sample.group
    weight = np.ones(group.rows) if group.weight is None else group.weight.copy()
    for counts, unit in ((draws.runs, "run"), (draws.units, draws.unit)):
        if counts is not None:
            codes = sample.factor(unit).codes
            weight *= counts[block, slice(None) if codes is None else codes, lane]
    return weight


def expected(scorer, weight):
    group = scorer.sample.group
    (score,) = group.scores.values()
    truth = group.target if group.label is None else group.label
    values = [
        metric_value(s.name, truth, score if s.threshold is None else score >= s.threshold, weight)
        for s in scorer.metrics
    ]
    return pytest.approx(values, abs=1e-11, rel=1e-10, nan_ok=True)


def test_every_kind_of_draw(scorer):
    sampler, blocks = Sampler(scorer.sample, 0), range(2)
    runs, items = sampler.draw("run", blocks), sampler.draw("item", blocks)
    for resample, draws in {
        0: Draws(),
        17: Draws(runs=runs),
        63: Draws(units=items),
        64: Draws(runs, items),
        100: Draws(units=sampler.draw("cell", blocks, runs), unit="cell"),
        127: Draws(units=sampler.draw("row", blocks), unit="row"),
    }.items():
        weight = weights_in(scorer.sample, draws, resample)
        assert scorer.evaluate(draws)[:, resample] == expected(scorer, weight)


def test_each_runs_own_value(scorer):
    sample, sampler = scorer.sample, Sampler(scorer.sample, 0)
    for run, draws in (
        (0, Draws()),
        (1, Draws(units=sampler.draw("item", range(1)))),
        (1, Draws(units=sampler.draw("cell", range(1)), unit="cell")),
    ):
        weight = weights_in(sample, draws, 63) * (sample.group.run == run)
        only_this_run = np.zeros((1, sample.group.runs, LANES), np.uint8)
        only_this_run[0, run] = 1
        values = averaged(scorer).evaluate(draws._replace(runs=only_this_run))
        assert values[:, -1] == expected(scorer, weight)


def test_marginals_at_once_are_the_marginals_one_by_one(scorer):
    sampler = Sampler(scorer.sample, 0)
    runs, items = sampler.draw("run", range(2)), sampler.draw("item", range(2))
    apart = [scorer.evaluate(d) for d in (Draws(runs, items), Draws(runs), Draws(units=items))]
    np.testing.assert_allclose(scorer.evaluate_marginals(Draws(runs, items)), apart, atol=1e-11)


def test_a_metric_has_the_same_bits_alone_as_among_others(scorer):
    sampler = Sampler(scorer.sample, 0)
    draws = Draws(sampler.draw("run", range(1)), sampler.draw("item", range(1)))

    def values(scorer):
        return np.hstack([*scorer.evaluate_marginals(draws), averaged(scorer).evaluate(draws)])

    alone = [values(Scorer(scorer.sample, [m], by_run=False))[0] for m in scorer.metrics]
    np.testing.assert_array_equal(values(scorer), alone)


def test_a_scorers_arrays_go_without_the_garbage_collector(scorer):
    gc.disable()
    try:
        copy = scorer.renewed()
        copy.run_values(), copy.evaluate(Draws())
        scans = [weakref.ref(statistic.scan) for statistic in copy.statistics]
        del copy
        assert not any(scan() for scan in scans)
    finally:
        gc.enable()
