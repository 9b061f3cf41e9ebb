"""Each field's metric beside that field's own tool: first its values, and then its speed.

python tests/benchmarks/bench_field_tools.py [values] [speed]

The inputs are synthetic. The values are compared on the observed data, with whole weights as
repeated rows, and on resamples. The times are the least processor time of several tries, with one
thread and 2,000 resamples. boot is timed from its table to its finished result.
"""

import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

os.environ["NUMBA_NUM_THREADS"] = "1"

import _kaldialign
import jiwer
import numpy as np
import pandas as pd
import ranx
from lifelines.utils import concordance_index
from rliable import library as rliable
from rliable.metrics import aggregate_iqm
from sacrebleu.metrics import BLEU, CHRF
from scipy import stats
from sksurv.metrics import concordance_index_censored

import boot
from boot.design.sample import Draws, Sample
from boot.metrics.registry import metrics_of
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot.tables.read import read_study
from boot_config.analysis import CiSettings
from boot_config.defaults import RESAMPLES
from timing import heading, least_seconds, line


def sentences(count, rng, error_rates=(0.15, 0.2)):
    """References, and the outputs of two systems that replace or drop some of their words."""
    references = [rng.integers(500, size=rng.integers(3, 30)) for _ in range(count)]
    texts = {"reference": references}
    for name, rate in zip("de", error_rates, strict=True):
        outputs = [np.where(rng.random(len(x)) < rate, x + 500, x) for x in references]
        texts[name] = [x[rng.random(len(x)) > rate / 3] for x in outputs]
    return pd.DataFrame(texts).map(lambda words: " ".join(f"w{word}" for word in words))


def with_word_errors(texts):
    def errors(reference, output):
        found = jiwer.process_words(reference, output)
        return found.substitutions + found.deletions + found.insertions

    counts = {name: list(map(errors, texts["reference"], texts[name])) for name in "de"}
    words = texts["reference"].str.split().str.len()
    return pd.DataFrame(counts).assign(denominator=words)


def with_statistics(texts, metric):
    references = [texts["reference"].tolist()]
    return {
        name: np.array(metric._extract_corpus_statistics(texts[name].tolist(), references))
        for name in "de"
    }


def bleu(sums):
    """The columns are sacrebleu's: the two lengths, four counts of matches and four of n-grams."""
    length, reference_length, matches, ngrams = sums[:, 0], sums[:, 1], sums[:, 2:6], sums[:, 6:]
    brevity_penalty = np.exp(np.minimum(1 - reference_length / length, 0))
    return 100 * brevity_penalty * (matches / ngrams).prod(axis=1) ** 0.25


def chrf(sums):
    """For each order of n-gram, the columns count the output's, the reference's and the matches."""
    precision, recall = ((sums[:, 2::3] / sums[:, first::3]).mean(axis=1) for first in (0, 1))
    return 100 * 5 * precision * recall / (4 * precision + recall)


def patients(count, rng, decimals=1):
    risk = rng.normal(size=count)
    time, censoring = rng.exponential(np.exp(-risk)), rng.exponential(2, count)
    observed = np.minimum(time, censoring).round(decimals)
    return pd.DataFrame({"label": observed, "event": time < censoring, "d": risk.round(decimals)})


def returns(runs, tasks, rng):
    run, item = np.indices((runs, tasks)).reshape(2, -1)
    scores = rng.lognormal(rng.normal(size=tasks)[item], 0.5).round(1)
    return pd.DataFrame({"run": run, "item": item, "d": scores})


def rankings(queries, candidates, rng):
    """The scores have no ties, which ranx would break by the order of its input."""
    item, doc = np.indices((queries, candidates)).reshape(2, -1)
    label = rng.choice(4, len(item), p=[0.9, 0.05, 0.03, 0.02])
    scores = {name: rng.normal(gain * label) for name, gain in (("d", 0.7), ("e", 0.6))}
    return pd.DataFrame({"item": item, "doc": doc, "label": label, **scores})


def for_ranx(rows, column):
    """A query that was drawn twice becomes two queries."""
    copy = rows.groupby(["item", "doc"]).cumcount()
    return {
        f"q{query}_{number}": dict(zip(map(str, part["doc"]), part[column].tolist(), strict=True))
        for (query, number), part in rows.groupby([rows["item"].to_numpy(), copy.to_numpy()])
    }


def ranx_value(name, rows):
    return ranx.evaluate(ranx.Qrels(for_ranx(rows, "label")), ranx.Run(for_ranx(rows, "d")), name)


@dataclass
class Comparison:
    title: str
    tool: str
    frame: pd.DataFrame
    options: dict
    # It returns the tool's value of some of the frame's rows.
    value: Callable[[pd.DataFrame], float]

    def largest_error(self, weights):
        frame = self.frame if "item" in self.frame else self.frame.assign(item=self.frame.index)
        copies = frame["item"].to_numpy() % 3 + 1 if weights else np.ones(len(frame), int)
        settings = CiSettings(score="d", **self.options)
        study = read_study(frame.assign(sample_weight=copies) if weights else frame, settings)
        sample = Sample.of(study.groups[0], study.roles.scores)
        scorer = Scorer(sample, metrics_of(settings), by_run=False)
        counts = Sampler(sample, 0).draw("item", range(1))
        found = [scorer.observed()[0], *scorer.evaluate(Draws(units=counts))[0, :10]]
        drawn = [1, *counts[0, frame["item"], :10].T]
        expected = [self.value(frame.loc[frame.index.repeat(copies * times)]) for times in drawn]
        return np.abs(np.subtract(found, expected)).max()


def comparisons(rng):
    texts = sentences(100, rng)
    outputs = {"reference": texts["reference"], "output": texts["d"]}
    yield Comparison(
        "Word error rate",
        "jiwer",
        with_word_errors(texts).assign(**outputs),
        {"metric": "ratio"},
        lambda rows: jiwer.wer(rows["reference"].tolist(), rows["output"].tolist()),
    )
    for function, tool in ((bleu, BLEU()), (chrf, CHRF())):
        yield Comparison(
            type(tool).__name__,
            "sacrebleu",
            pd.DataFrame({"d": with_statistics(texts, tool)["d"].tolist(), **outputs}),
            {"metric": boot.of_sums(function)},
            lambda rows, tool=tool: (
                tool.corpus_score(rows["output"].tolist(), [rows["reference"].tolist()]).score
            ),
        )
    cohort = patients(300, rng)
    for tool, value in {
        "scikit-survival": lambda x: concordance_index_censored(x["event"], x["label"], x["d"])[0],
        "lifelines": lambda x: concordance_index(x["label"], -x["d"], x["event"]),
    }.items():
        yield Comparison("C-index", tool, cohort, {"metric": "c-index"}, value)
    yield Comparison(
        "IQM", "rliable", returns(5, 27, rng), {"metric": "iqm"}, lambda x: aggregate_iqm(x["d"])
    )
    for name in ("ndcg@10", "mrr"):
        options = {"metric": name}
        yield Comparison(name, "ranx", rankings(40, 30, rng), options, partial(ranx_value, name))


def values():
    heading("Largest difference", "Tool", "Without weights", "With weights")
    for comparison in comparisons(np.random.default_rng(0)):
        errors = [comparison.largest_error(weights) for weights in (False, True)]
        line(comparison.title, comparison.tool, *(f"{error:.0e}" for error in errors))
        assert max(errors) < 1e-9


def races(rng):
    """Yield a title, the peer, its work, the share of the resamples in it, and boot's work."""
    ci, diff = partial(boot.ci, threads=1), partial(boot.diff, threads=1)
    cohort = patients(5000, rng, decimals=6)

    def lifelines_in_a_loop():
        for rows in rng.integers(len(cohort), size=(RESAMPLES // 100, len(cohort))):
            drawn = cohort.iloc[rows]
            concordance_index(drawn["label"], -drawn["d"], drawn["event"])

    ours = partial(ci, cohort, metric="c-index")
    yield "C-index, 5,000 patients", "lifelines in a loop", lifelines_in_a_loop, 0.01, ours

    def spearman(x, y, axis):
        return stats.pearsonr(
            stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis
        )[0]

    columns = cohort["d"].to_numpy(), cohort["label"].to_numpy()
    options = {"paired": True, "n_resamples": RESAMPLES, "method": "percentile", "batch": 50}
    ours = partial(ci, cohort[["label", "d"]], metric="spearman")
    peer = partial(stats.bootstrap, columns, spearman, **options)
    yield "Spearman, 5,000 rows", "`scipy.stats.bootstrap`", peer, 1, ours

    scorer = BLEU()
    counts = with_statistics(sentences(2000, rng), scorer)

    def sacrebleu_resampling():
        """This is the part of its paired test that follows the counting."""
        drawn = rng.choice(2000, size=(RESAMPLES, 2000))
        for statistics in counts.values():
            for resample in statistics.astype(np.float32)[drawn]:
                scorer._compute_score_from_stats(resample.sum(0))

    ours = partial(diff, counts, metric=boot.of_sums(bleu))
    yield "BLEU of two systems, 2,000 sentences", "sacrebleu", sacrebleu_resampling, 1, ours

    agent = returns(10, 57, rng)
    grid = {"d": agent["d"].to_numpy().reshape(10, 57)}
    peer = partial(
        rliable.get_interval_estimates, grid, lambda x: np.array([aggregate_iqm(x)]), reps=RESAMPLES
    )
    yield "IQM, 10 runs × 57 tasks", "rliable", peer, 1, partial(ci, agent, metric="iqm")

    errors = with_word_errors(sentences(3000, rng))
    edits = [list(zip(errors[name], errors["denominator"], strict=True)) for name in "de"]

    def kaldialign_resampling():
        """This is the part of its `bootstrap_wer_ci` that follows the alignment."""
        for system in edits:
            _kaldialign._get_boostrap_wer_interval(system, replications=RESAMPLES, seed=0)
        _kaldialign._get_p_improv(*edits, replications=RESAMPLES, seed=0)

    ours = partial(diff, errors, metric="ratio")
    yield (
        "Word error rate of two systems, 3,000 utterances",
        "kaldialign",
        kaldialign_resampling,
        1,
        ours,
    )

    ranked = rankings(2000, 100, rng)
    judged = ranx.Qrels(for_ranx(ranked[ranked["label"] > 0], "label"))
    ranked = ranked[ranked.groupby("item")["label"].transform("max") > 0]
    runs = [ranx.Run(for_ranx(ranked, name), name=name) for name in "de"]
    peer = partial(ranx.compare, judged, runs, "ndcg@10", "fisher", n_permutations=RESAMPLES)
    ours = partial(diff, ranked, metric="ndcg@10")
    yield "nDCG@10 of two systems, 2,000 queries × 100", "ranx", peer, 1, ours


def speed():
    heading("Work", "Peer", "Its time", "boot", "Ratio")
    for title, tool, peer, share, ours in races(np.random.default_rng(1)):
        theirs, our_time = least_seconds([peer], 3)[0] / share, least_seconds([ours])[0]
        line(
            title, tool, f"{theirs:.2f} s", f"{our_time * 1e3:.1f} ms", f"{theirs / our_time:,.0f}×"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (values, speed):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
