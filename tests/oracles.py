"""Slow, literal statistics that share no code with the package."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from sklearn import metrics

METRICS = ["auc", "ap", "pauc@0.1", "pauc@0.5", "tpr@0.1", "tpr@0.25", "mean"]


def _correlation(covariance):
    return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])


_SCIKIT_LEARN = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "sensitivity": partial(metrics.recall_score, zero_division=np.nan),
    "specificity": partial(metrics.recall_score, pos_label=0, zero_division=np.nan),
    "precision": partial(metrics.precision_score, zero_division=np.nan),
    "npv": partial(metrics.precision_score, pos_label=0, zero_division=np.nan),
    "f1": partial(metrics.f1_score, zero_division=np.nan),
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
    "brier": partial(metrics.brier_score_loss, pos_label=1),
    "log-loss": partial(metrics.log_loss, labels=[0, 1]),
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "r2": metrics.r2_score,
    "pearson": lambda y, x, sample_weight: _correlation(np.cov(x, y, aweights=sample_weight)),
    "quadratic-kappa": partial(metrics.cohen_kappa_score, weights="quadratic", labels=range(4)),
}


def metric_value(metric, label, score, weight):
    """scikit-learn's value; NaN where it is undefined. Classes are numbers from 0."""
    label, score, weight = (np.asarray(each)[weight > 0] for each in (label, score, weight))
    if not len(score):
        return np.nan
    if metric == "mean":
        return np.average(score, weights=weight)
    needs_two = metric not in _SCIKIT_LEARN or metric in (
        "balanced-accuracy",
        "mcc",
        "kappa",
        "r2",
        "pearson",
    )
    if needs_two and len(set(label)) < 2:
        return np.nan
    if score.ndim == 2:
        return _of_a_score_per_class(metric, label, score, weight)
    if metric in _SCIKIT_LEARN:
        with warnings.catch_warnings(action="ignore"):
            return _SCIKIT_LEARN[metric](label * 1, score * 1, sample_weight=weight)
    family, _, rate = metric.partition("@")
    if family == "ap":
        return metrics.average_precision_score(label, score, sample_weight=weight)
    if family in ("auc", "pauc"):
        most = float(rate) if rate else None
        return metrics.roc_auc_score(label, score, sample_weight=weight, max_fpr=most)
    fpr, tpr, _ = metrics.roc_curve(label, score, sample_weight=weight, drop_intermediate=False)
    if family == "tpr":
        return np.interp(float(rate) * (1 + 1e-14), fpr, tpr)
    if family == "fpr":
        return np.interp(float(rate) * (1 - 1e-14), tpr, fpr)
    return brentq(lambda x: 1 - x - np.interp(x, fpr, tpr) if x >= 0 else 1, -1, 1, xtol=1e-14)


def _of_a_score_per_class(metric, label, score, weight):
    classes = range(score.shape[1])
    if metric in ("auc", "ap"):
        return np.mean([metric_value(metric, label == k, score[:, k], weight) for k in set(label)])
    if metric == "brier":
        return sum(metric_value(metric, label == k, score[:, k], weight) for k in classes)
    if metric == "log-loss":
        return metrics.log_loss(label, score, sample_weight=weight, labels=classes)
    return metric_value(metric, label, score.argmax(axis=1), weight)


def pairwise_auc(label, score):
    """The definition itself, for rows that were literally repeated."""
    positives, negatives = score[label, None], score[~label]
    if not positives.size or not negatives.size:
        return np.nan
    return ((positives > negatives) + (positives == negatives) / 2).mean()


def literal_resamples(frame, method, count, rng):
    """Yield each resample as a list with the row numbers of each drawn copy of a run."""
    runs = [
        {item: rows.index.to_numpy() for item, rows in own.groupby("item")}
        for _, own in frame.groupby("run")
    ]
    items = frame["item"].unique()
    classes = [rows.index.to_numpy() for _, rows in frame.groupby("label")]
    run_of_row = frame["run"].to_numpy()

    def draw(things):
        things = list(things)
        return [things[i] for i in rng.integers(len(things), size=len(things))]

    def rows_of(run, chosen):
        return np.array([row for item in chosen for row in run.get(item, [])], int)

    for _ in range(count):
        if method == "stratified":
            rows = np.concatenate([draw(rows) for rows in classes])
            yield [rows[run_of_row[rows] == run] for run in np.unique(run_of_row)]
        elif method == "sampling-level":
            yield [rows_of(run, run) for run in draw(runs)]
        elif method == "two-level":
            yield [rows_of(run, draw(run)) for run in draw(runs)]
        else:
            shared = draw(items)
            yield [rows_of(run, shared) for run in draw(runs)]


def messy_table(seed, runs=5, items=14, *, weights=False, ties=True):
    """A synthetic table with ragged runs, one to three rows an item, and run and item effects."""
    rng = np.random.default_rng(seed)
    run_effect, item_effect = rng.normal(0, 0.6, runs), rng.normal(0, 1, items)
    rows = [
        (run, item, attack, label)
        for run in range(runs)
        for item in range(items)
        if item < 2 or rng.random() < 0.8
        for label in [item == 0 or (item > 1 and rng.random() < 0.4)]
        for attack in range(rng.integers(1, 4))
    ]
    frame = pd.DataFrame(rows, columns=["run", "item", "attack", "label"])
    signal = frame["label"] * (1 + run_effect[frame["run"]]) + item_effect[frame["item"]]
    for name, strength in (("d", 1.0), ("e", 0.6)):
        frame[name] = (strength * signal + rng.normal(size=len(frame))).round(1 if ties else 15)
    if weights:
        frame["sample_weight"] = rng.lognormal(size=len(frame)) * (rng.random(len(frame)) < 0.95)
    return frame


def two_classes(positives, negatives, **columns):
    label = [1] * len(positives) + [0] * len(negatives)
    return pd.DataFrame({"label": label, "score": [*positives, *negatives], **columns})
