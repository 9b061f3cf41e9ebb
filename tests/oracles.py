"""Slow, literal statistics that share no code with the package."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

METRICS = ["auc", "ap", "pauc@0.1", "pauc@0.5", "tpr@0.1", "tpr@0.25", "mean"]


def metric_value(metric, label, score, weight):
    """scikit-learn's value; NaN where it is undefined."""
    label, score, weight = (np.asarray(each)[weight > 0] for each in (label, score, weight))
    if metric == "mean":
        return np.average(score, weights=weight) if len(score) else np.nan
    if len(set(label)) < 2:
        return np.nan
    family, _, rate = metric.partition("@")
    if family == "ap":
        return average_precision_score(label, score, sample_weight=weight)
    if family == "tpr":
        fpr, tpr, _ = roc_curve(label, score, sample_weight=weight, drop_intermediate=False)
        return np.interp(float(rate) * (1 + 1e-14), fpr, tpr)
    return roc_auc_score(label, score, sample_weight=weight, max_fpr=float(rate) if rate else None)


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
