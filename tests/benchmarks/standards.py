"""The field's standard interval for a study, written apart from the package.

With several runs it is Obuchowski and Rockette's, with Hillis's degrees of freedom. With one run it
is the t interval over items, which for an AUC is DeLong's and for a difference is paired.
"""

import numpy as np
from scipy import stats


def standard_interval(study, options, subject):
    """The 95% bounds, or NaN for a metric or a design that it does not apply to."""
    runs = len(study["a"])
    is_auc = options["metric"] == "auc" and (options["average"] == "runs" or runs == 1)
    is_plain = options.keys() <= {"metric", "average"} and not np.isnan(study["a"]).any()
    if not (is_plain and (is_auc or options["metric"] == "mean")):
        return np.nan, np.nan
    linearise = _auc if is_auc else _mean
    values, influences = linearise(study, "a")
    if subject == "difference":
        others = linearise(study, "b")
        values, influences = values - others[0], influences - others[1]
    items = influences.shape[1]
    covariance = influences @ influences.T * items / (items - 1)
    variance, df = covariance[0, 0], items - 1
    if runs > 1:
        between_runs = values.var(ddof=1) / runs
        variance = between_runs + max(covariance[np.triu_indices(runs, 1)].mean(), 0)
        df = (runs - 1) * (variance / between_runs) ** 2 if between_runs > 1e-20 else items - 1
    half = stats.t.ppf(0.975, df) * np.sqrt(variance)
    return values.mean() - half, values.mean() + half


def _by_item(study, influences):
    item = study.get("item", np.arange(influences.shape[1]))
    return np.array([np.bincount(item, run) for run in influences])


def _mean(study, name):
    scores = study[name]
    weight = np.broadcast_to(study.get("weight", 1.0), scores.shape)
    shares = weight / weight.sum(axis=1, keepdims=True)
    values = (shares * scores).sum(axis=1)
    return values, _by_item(study, shares * (scores - values[:, None]))


def _auc(study, name):
    scores = study[name]
    values, influences = np.full(len(scores), np.nan), np.zeros(scores.shape)
    for run, label in enumerate(np.broadcast_to(study["label"], scores.shape)):
        positives, negatives = scores[run, label], scores[run, ~label]
        if len(positives) and len(negatives):
            ranks = stats.rankdata(scores[run])
            of_positives = (ranks[label] - stats.rankdata(positives)) / len(negatives)
            of_negatives = 1 - (ranks[~label] - stats.rankdata(negatives)) / len(positives)
            values[run] = of_positives.mean()
            influences[run, label] = (of_positives - values[run]) / len(positives)
            influences[run, ~label] = (of_negatives - values[run]) / len(negatives)
    return values, _by_item(study, influences)
