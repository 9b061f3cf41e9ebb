"""How often the default interval holds the truth for each field's metric, beside its own method.

python tests/benchmarks/bench_field_coverage.py [--studies N] [--seed N] [WORD ...]

The designs are synthetic. A true value is that of one very large study, by the code in this file.
Words choose the designs whose titles have them. "Width" is the median of boot's width over that of
the standard interval.

The standard interval is Fisher's z for a correlation, rliable's bootstrap of runs within each task
for the IQM with fixed tasks, and a t interval over queries for retrieval. For the rest it is the
percentile bootstrap of items, which is what sacrebleu, Kaldi and users of lifelines draw. It comes
from boot's method `crossed` on a table without runs, since a plain loop would take hours.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import boot
from timing import heading, line

RESAMPLES = 512


def utterances(rng, items, runs, rate=0.1, spread=1.0):
    words = rng.geometric(1 / 12, items) - 1
    logit = stats.logistic.ppf(rate) + rng.normal(0, spread, items) + run_effects(rng, runs, 0.15)

    def errors(shift):
        chance = expit(logit + shift + rng.normal(0, 0.4, logit.shape))
        return rng.binomial(words, chance) + rng.poisson(rate / 3, logit.shape)

    return {"denominator": words, "d": errors(0), "e": errors(0.2)}


def costs(rng, items, runs):
    difficulty = rng.normal(size=items) + run_effects(rng, runs, 0.2)
    solved = rng.random(difficulty.shape) < expit(-difficulty)
    cost = {name: rng.lognormal(0.5 * difficulty + shift) for name, shift in (("d", 0), ("e", 0.2))}
    return {"denominator": solved * 1, **cost}


def translations(rng, items, runs):
    reference = rng.poisson(rng.gamma(3, 7, items)) + 4
    quality = rng.normal(0.6, 0.8, items) + run_effects(rng, runs, 0.08)

    def counts(shift):
        length = np.maximum(reference + rng.integers(-3, 3, quality.shape), 4)
        chance = expit(quality + shift + rng.normal(0, 0.3, quality.shape))
        ngrams = [length - order for order in range(4)]
        matches = [rng.binomial(n, chance ** (1 + 0.8 * order)) for order, n in enumerate(ngrams)]
        return np.stack(np.broadcast_arrays(length, reference, *matches, *ngrams), axis=-1)

    return {"d": counts(0.1), "e": counts(0)}


def measurements(rng, items, runs, noise=1.0, tails=None, grades=None):
    draw = rng.standard_normal if tails is None else partial(rng.standard_t, tails)
    truth, shared = draw(items), draw(items)
    scale = noise * np.exp(run_effects(rng, runs, 0.1))
    columns = {"label": truth}
    for name, size in (("d", 1), ("e", 1.3)):
        columns[name] = truth + size * scale * (shared + draw((runs, items))) / np.sqrt(2)
    if grades:
        return {name: np.digitize(values, grades) for name, values in columns.items()}
    return columns


def patients(rng, items, runs, effect=1.0, follow_up=2.0):
    cohort = measurements(rng, items, runs, noise=0.6)
    time = rng.exponential(np.exp(-effect * cohort["label"]))
    censoring = rng.uniform(0, follow_up, items)
    return cohort | {"label": np.ceil(50 * np.minimum(time, censoring)), "event": time < censoring}


def returns(rng, items, runs, are_tasks_fixed=False, failures=0.0):
    # A fixed suite has the same 26 tasks in every study.
    suite = np.resize(stats.norm.ppf((np.arange(26) + 0.5) / 26), items)
    task = suite if are_tasks_fixed else rng.normal(size=items)
    return {
        name: rng.lognormal(task + shift, 0.5, (runs, items))
        * (rng.random((runs, items)) > failures)
        for name, shift in (("d", 0.2), ("e", 0))
    }


def queries(rng, items, runs, skill=1.0):
    label = rng.choice(3, (items, 12), p=[0.8, 0.14, 0.06])
    ease = (
        skill * rng.lognormal(0, 0.5, (items, 1)) * np.exp(run_effects(rng, runs, 0.1))[..., None]
    )
    shared = rng.normal(size=label.shape)
    scores = {
        name: rng.normal(gain * ease * label + shared) for name, gain in (("d", 1.2), ("e", 1))
    }
    return {"label": label[None], **scores}


def findings(rng, items, runs, rarest=0.1):
    label = rng.random((items, 6)) < np.geomspace(0.5, rarest, 6)
    signal = (1.5 + run_effects(rng, runs, 0.1))[..., None] * label + rng.normal(
        0, 0.7, label.shape
    )
    scores = {name: rng.normal(gain * signal, 0.7) for name, gain in (("d", 1), ("e", 0.8))}
    return {"label": label[None] * 1, **scores}


def run_effects(rng, runs, size):
    """A study of one run is about that run, so it has no effect of its own."""
    return rng.normal(0, size if runs > 1 else 0, (runs, 1))


# These take one run's columns with the items on the second axis, and resamples on the first.


def ratio(x, name):
    return x[name].sum(axis=1) / x["denominator"].sum(axis=1)


def bleu_of_sums(sums):
    brevity_penalty = np.exp(np.minimum(1 - sums[:, 1] / sums[:, 0], 0))
    return 100 * brevity_penalty * (sums[:, 2:6] / sums[:, 6:]).prod(axis=1) ** 0.25


def bleu(x, name):
    return bleu_of_sums(x[name].sum(axis=1))


def pearson(x, name):
    first, second = (stats.zscore(x[column], axis=1) for column in (name, "label"))
    return (first * second).mean(axis=1)


def spearman(x, name):
    return pearson({key: stats.rankdata(x[key], axis=1) for key in (name, "label")}, name)


def quadratic_kappa(x, name):
    given, truth = x[name], x["label"]
    by_chance = given.var(axis=1) + truth.var(axis=1) + (given - truth).mean(axis=1) ** 2
    return 1 - ((given - truth) ** 2).mean(axis=1) / by_chance


def concordance(x, name):
    """In a very large study each row is compared with a few others, which are as good as random."""
    time, event, risk = x["label"], x["event"], x[name]
    right = pairs = 0
    for shift in range(1, time.shape[1] if time.shape[1] < 1000 else 10):
        later, later_event, later_risk = (np.roll(v, shift, axis=1) for v in (time, event, risk))
        comparable = event & ((time < later) | ((time == later) & ~later_event))
        right += (comparable & (risk > later_risk)).sum(axis=1)
        pairs += comparable.sum(axis=1)
    return right / pairs


def iqm(x, name):
    return stats.trim_mean(x[name], 0.25, axis=1)


def median(x, name):
    return np.median(x[name], axis=1)


def in_order_of(scores, label, axis):
    return np.take_along_axis(label, np.argsort(-scores, axis=axis), axis=axis)


def ndcg_of_queries(x, name):
    discounts = 1 / np.log2(np.arange(2, 7))
    found, ideal = (
        in_order_of(x[key], x["label"], 2)[..., :5] @ discounts for key in (name, "label")
    )
    return found / np.where(ideal > 0, ideal, 1)


def reciprocal_ranks(x, name):
    hits = in_order_of(x[name], x["label"], 2) > 0
    return hits.any(axis=2) / (hits.argmax(axis=2) + 1)


def mean_of(of_queries):
    return lambda x, name: of_queries(x, name).mean(axis=1)


def macro_auc(x, name):
    label, positives = x["label"], x["label"].sum(axis=1)
    pairs = (stats.rankdata(x[name], axis=1) * label).sum(axis=1) - positives * (positives + 1) / 2
    return np.nanmean(pairs / (positives * (label.shape[1] - positives)), axis=1)


def macro_ap(x, name):
    hits = in_order_of(x[name], x["label"], 1)
    precision = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)[:, None]
    return ((precision * hits).sum(axis=1) / np.maximum(hits.sum(axis=1), 1)).mean(axis=1)


def macro_f1(x, name):
    given, label = x[name] >= 0.9, x["label"]
    return (2 * (given * label).sum(axis=1) / np.maximum((given + label).sum(axis=1), 1)).mean(1)


# These return the standard intervals of "d" and of its difference from "e", as
# `[study, score or difference, bound]`.


def percentile_bootstrap(design, studies, rng):
    """With several runs it resamples their pooled rows, as a tool without runs would."""
    rows = design.table(studies).drop(columns=["run", "item"])
    return design.intervals(rows, method="crossed", no_item=True)


def fishers_z(design, studies, rng):
    """It has no form for a difference of correlations that share a variable."""
    values = np.array([design.value(study, "d").mean() for study in studies])
    centre = np.arctanh(np.clip(values, -1 + 1e-12, 1 - 1e-12))
    half = stats.norm.ppf(0.975) / np.sqrt(design.items - 3)
    bounds = percentile_bootstrap(design, studies, rng)
    bounds[:, 0] = np.tanh(centre[:, None] + [-half, half])
    return bounds


def study_by_study(interval):
    return lambda design, studies, rng: np.array([interval(design, x, rng) for x in studies])


@study_by_study
def runs_within_tasks(design, study, rng):
    def resampled(name):
        drawn = rng.integers(design.runs, size=(RESAMPLES, design.runs, design.items))
        return iqm({name: study[name][drawn, np.arange(design.items)].reshape(RESAMPLES, -1)}, name)

    first, second = map(resampled, "de")
    return [np.percentile(values, [2.5, 97.5]) for values in (first, first - second)]


def t_over(of_queries):
    @study_by_study
    def interval(design, study, rng):
        first, second = (of_queries(study, name).mean(axis=0) for name in "de")
        return [stats.ttest_1samp(x, 0).confidence_interval() for x in (first, first - second)]

    return interval


@dataclass
class Design:
    title: str
    options: dict
    # draw(rng, items, runs) returns columns that broadcast to `[run, item, ...]`.
    draw: Callable
    value: Callable
    items: int
    runs: int = 1
    standard: Callable = percentile_bootstrap
    of_draw: dict = field(default_factory=dict)

    def study(self, rng, items, runs):
        columns = self.draw(rng, items, runs, **self.of_draw)
        return {key: np.broadcast_to(values, columns["d"].shape) for key, values in columns.items()}

    def truths(self):
        """A large study of one run, or the mean over many runs that have items of their own."""
        rng = np.random.default_rng(0)
        repeats, items, runs = (10, 39_000, 1) if self.runs == 1 else (200, 1300, 4)
        studies = (self.study(rng, items, runs) for _ in range(repeats))
        if self.value is ratio:
            # A ratio pools the rows of all runs.
            parts = pd.DataFrame(studies)
            studies = [{key: np.hstack(list(parts[key])).reshape(1, -1) for key in parts}]
        first, second = np.mean([[self.value(x, name).mean() for name in "de"] for x in studies], 0)
        return first, first - second

    def table(self, studies):
        columns = {key: np.stack([study[key] for study in studies]) for key in studies[0]}
        places = np.indices(columns["d"].shape[: 4 if self.draw is queries else 3])
        keys = dict(zip(("study", "run", "item", "doc"), map(np.ravel, places), strict=False))
        rows = len(keys["run"])
        cells = {key: x.reshape(rows, *x.shape[len(places) :]) for key, x in columns.items()}
        return pd.DataFrame(keys | {key: list(x) if x.ndim > 1 else x for key, x in cells.items()})

    def intervals(self, table, **options):
        options |= self.options | {"resamples": RESAMPLES, "threads": 1, "by": "study"}
        results = boot.ci(table, score="d", **options), boot.diff(table, **options)
        return np.stack([result[["low", "high"]].to_numpy(float) for result in results], axis=1)


def designs():
    def family(title, options, draw, value, sizes, standard=percentile_bootstrap):
        for remark, runs, items, of_draw in sizes:
            size = f"{runs} runs × {items}" if runs > 1 else f"{items} items"
            name = ", ".join(filter(None, [title, size, remark]))
            yield Design(name, options, draw, value, items, runs, standard, of_draw)

    def usual(small, large):
        return [("", 1, small, {}), ("", 5, large, {})]

    rare = [
        ("rare errors", 1, 100, {"rate": 0.003}),
        ("bursts", 1, 200, {"spread": 2.5, "rate": 0.02}),
    ]
    yield from family(
        "word error rate", {"metric": "ratio"}, utterances, ratio, usual(40, 200) + rare
    )
    yield from family("cost per success", {"metric": "ratio"}, costs, ratio, usual(60, 100))
    options = {"metric": boot.of_sums(bleu_of_sums)}
    yield from family("BLEU", options, translations, bleu, usual(40, 150))
    harder = [("close", 1, 40, {"noise": 0.25}), ("t₅ tails", 1, 100, {"tails": 5})]
    for value in (pearson, spearman):
        name, sizes = value.__name__, usual(25, 80) + harder
        yield from family(name, {"metric": name}, measurements, value, sizes, fishers_z)
    even, skewed = {"grades": [-1, -0.3, 0.3, 1]}, {"grades": [0.6, 1, 1.6, 2], "noise": 0.5}
    sizes = [("", 1, 40, even), ("", 5, 100, even), ("skewed", 1, 100, skewed)]
    options = {"metric": "quadratic-kappa"}
    yield from family("quadratic-kappa", options, measurements, quadratic_kappa, sizes)
    harder = [("few events", 1, 100, {"follow_up": 0.2}), ("strong", 1, 60, {"effect": 3})]
    yield from family(
        "c-index", {"metric": "c-index"}, patients, concordance, usual(50, 40) + harder
    )
    fixed, options = {"are_tasks_fixed": True}, {"metric": "iqm", "fixed": "items"}
    sizes = [
        ("", 3, 26, fixed),
        ("", 10, 26, fixed),
        ("failures", 5, 26, fixed | {"failures": 0.2}),
    ]
    yield from family("iqm, fixed tasks", options, returns, iqm, sizes, runs_within_tasks)
    yield from family("iqm, new tasks", {"metric": "iqm"}, returns, iqm, usual(15, 20))
    sizes = [*usual(15, 20), ("", 1, 200, {}), ("failures", 1, 60, {"failures": 0.2})]
    yield from family("median", {"metric": "median"}, returns, median, sizes)
    for name, of_queries in (("ndcg@5", ndcg_of_queries), ("mrr", reciprocal_ranks)):
        sizes, standard = usual(25, 50), t_over(of_queries)
        yield from family(name, {"metric": name}, queries, mean_of(of_queries), sizes, standard)
    for name, value in (("auc", macro_auc), ("ap", macro_ap), ("macro-f1", macro_f1)):
        options = {"metric": name, "multilabel": True, "threshold": 0.9 if "f1" in name else None}
        sizes = [("", 3, 100, {}), ("rare labels", 1, 150, {"rarest": 0.015})]
        yield from family(f"multilabel {name}", options, findings, value, sizes)


def measure(design, studies, seed):
    rng, truths = np.random.default_rng([seed, 1]), np.array(design.truths())
    drawn = [design.study(rng, design.items, design.runs) for _ in range(studies)]
    ours, theirs = design.intervals(design.table(drawn)), design.standard(design, drawn, rng)
    for subject, truth in enumerate(truths):
        (low, high), (their_low, their_high) = ours[:, subject].T, theirs[:, subject].T
        yield f"{100 * np.mean((low <= truth) & (truth <= high)):.1f}"
        yield f"{100 * np.mean(low > truth):.1f}, {100 * np.mean(high < truth):.1f}"
        yield f"{100 * np.mean((their_low <= truth) & (truth <= their_high)):.1f}"
        yield f"{np.nanmedian((high - low) / np.maximum(their_high - their_low, 1e-12)):.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*")
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    columns = "Too high, too low", "Standard", "Width"
    heading("Design", "One score, %", *columns, "Difference, %", *columns)
    for design in designs():
        if not arguments.words or any(word in design.title for word in arguments.words):
            line(design.title, *measure(design, arguments.studies, arguments.seed))
