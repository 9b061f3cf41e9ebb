"""The metrics of speech, translation, retrieval, survival and control, on synthetic tables.

The oracles are SciPy, scikit-learn and literal definitions, given literally repeated rows.
tests/benchmarks/bench_field_tools.py makes the same comparison with each field's own tool.
"""

import itertools
import tracemalloc
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import boot
from boot.design.sample import Draws, Sample
from boot.kernels.vectors import LANES
from boot.metrics.registry import metrics_of
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler
from boot.tables.read import read_study
from boot_cli import app
from boot_config.analysis import CiSettings
from score_tables import offered

BOUNDS = ["estimate", "low", "high"]
LABELS = "abcd"


@cache
def table(runs=3, items=24):
    """Ragged runs with many ties, and columns for every metric."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(itertools.product(range(runs), range(items)), columns=["run", "item"])
    frame = frame[rng.random(len(frame)) < 0.9].reset_index(drop=True)
    item, rows = frame["item"].to_numpy(), len(frame)
    frame["label"] = rng.integers(0, 5, items)[item]
    frame["event"] = (rng.random(items) < 0.7)[item] * 1
    frame["words"] = rng.integers(0, 9, items)[item]
    frame["copies"] = rng.integers(0, 4, rows)
    for score in "de":
        frame[score] = np.clip(frame["label"] + rng.integers(-2, 3, rows), 0, 4)
    # The last label never occurs, and the one before it is absent from many resamples.
    for label, share in zip(LABELS, (0.5, 0.3, 0.06, 0), strict=True):
        frame[f"y_{label}"] = (rng.random(items) < share)[item] * 1
        frame[f"p_{label}"] = (0.3 * frame[f"y_{label}"] + 0.6 * rng.random(rows)).round(1)
    return frame.assign(p_d=0.1, pair=item // 2, half=item % 2, day=item)


def concordance(time, event, risk):
    time, event, risk = np.asarray(time), np.asarray(event, bool), np.asarray(risk)
    outlived = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    comparable = event[:, None] & outlived
    return np.mean((np.sign(risk[:, None] - risk)[comparable] + 1) / 2)


def rates(sums):
    return sums[:, 0] / sums[:, 1]


def macro(function, rows, labels=LABELS):
    truth, scores = (rows[[f"{kind}_{label}" for label in labels]] for kind in "yp")
    return function(truth, scores, average="macro")


def macro_auc(rows):
    """scikit-learn gives NaN for a label of one class, and such a label is left out here."""
    return macro(metrics.roc_auc_score, rows, [x for x in LABELS if rows[f"y_{x}"].nunique() > 1])


def f1_at_one_half(truth, scores, average):
    return metrics.f1_score(truth, scores >= 0.5, average=average)


MULTILABEL = {"multilabel": True, "label": "y_{class}", "score": "p_{class}"}
# Each metric's further options, and its value on some rows.
ORACLES = {
    "pearson": ({}, lambda rows: stats.pearsonr(rows.d, rows.label)[0]),
    "spearman": ({}, lambda rows: stats.spearmanr(rows.d, rows.label)[0]),
    "c-index": ({}, lambda rows: concordance(rows.label, rows.event, rows.d)),
    "iqm": ({}, lambda rows: stats.trim_mean(rows.d, 0.25)),
    "median": ({}, lambda rows: np.median(rows.d)),
    "mse": ({}, lambda rows: metrics.mean_squared_error(rows.label, rows.d)),
    "mape": (
        {"compute": "label=label + 1"},
        lambda rows: metrics.mean_absolute_percentage_error(rows.label + 1, rows.d),
    ),
    "ratio": ({"denominator": "words"}, lambda rows: rows.d.sum() / rows.words.sum()),
    "quadratic-kappa": (
        {},
        lambda rows: metrics.cohen_kappa_score(
            rows.label, rows.d, weights="quadratic", labels=range(5)
        ),
    ),
    "auc": (MULTILABEL, macro_auc),
    "ap": (MULTILABEL, lambda rows: macro(metrics.average_precision_score, rows)),
    "macro-f1": (MULTILABEL | {"threshold": 0.5}, lambda rows: macro(f1_at_one_half, rows)),
}


def options_of(metric):
    return {"metric": metric, "score": "d"} | ORACLES[metric][0]


def oracle(metric, rows):
    with warnings.catch_warnings(action="ignore"):
        return pytest.approx(ORACLES[metric][1](rows), abs=1e-12)


@pytest.mark.parametrize("weight", [None, "copies"])
@pytest.mark.parametrize("metric", ORACLES)
def test_the_observed_value_and_the_same_draws(metric, weight):
    frame, settings = table(), CiSettings(weight=weight, **options_of(metric))
    study = read_study(frame, settings)
    sample = Sample.of(study.groups[0], study.roles.scores)
    sampler = Sampler(sample, 0)
    runs, items = sampler.draw("run", range(2)), sampler.draw("item", range(2))
    pooled, by_run = (Scorer(sample, metrics_of(settings), by_run=flag) for flag in (False, True))
    copies = frame[weight] if weight else 1
    assert pooled.observed()[0] == oracle(metric, frame.loc[frame.index.repeat(copies)])
    only_last_run = np.zeros((1, 3, LANES), np.uint8)
    only_last_run[0, -1] = 1
    for scorer, counts, resamples in ((pooled, runs, (3, 20, 101)), (by_run, only_last_run, [127])):
        values = scorer.evaluate(Draws(counts, items))[0]
        for resample in resamples:
            block, lane = divmod(resample, LANES)
            times = counts[block % len(counts), frame.run, lane] * items[block, frame.item, lane]
            assert values[resample] == oracle(metric, frame.loc[frame.index.repeat(times * copies)])


@pytest.mark.parametrize("metric", ORACLES)
def test_weights_need_not_be_whole(metric):
    # Four copies of each row leave no quarter to round.
    frame, options = table(), options_of(metric) | {"average": "pooled", "resamples": 64}
    result = boot.ci(frame.assign(sample_weight=frame.copies * 0.37), **options)
    assert result["estimate"][0] == oracle(metric, frame.loc[frame.index.repeat(4 * frame.copies)])


def test_only_equal_risks_tie():
    frame = table().assign(d=table().d * 1e-12)
    result = boot.ci(frame, **options_of("c-index"), average="pooled", resamples=64)
    assert result["estimate"][0] == oracle("c-index", table())


DESIGNS = [
    {"method": "all"},
    {"average": "pooled", "weight": "copies"},
    {"unpaired": "runs"},
    {"unpaired": "items"},
    {"fixed": "items"},
    {"macro": "half"},
    {"cluster_by": "pair"},
    {"time": "day"},
]


def has_its_own_draws(design):
    """Unpaired runs are put in the order of their contents, which differ between two tables."""
    return design.get("unpaired") == "runs"


def signed_concordance(signed_time, risk):
    return concordance(abs(signed_time), signed_time > 0, risk)


def middle_half(_, values):
    return np.sort(values)[len(values) // 4 : len(values) - len(values) // 4].mean()


@pytest.mark.parametrize(
    "design", [design for design in DESIGNS if "weight" not in design], ids=str
)
@pytest.mark.parametrize(
    ("name", "function"), [("c-index", signed_concordance), ("iqm", middle_half)]
)
def test_a_sorted_scan_resamples_as_a_plain_function_does_in_every_design(name, function, design):
    frame, options = table().assign(label=table().label + 1), {"resamples": 64} | design
    options |= {"average": "pooled", "threads": 1}
    signed = frame.assign(label=frame.label.where(frame.event == 1, -frame.label))
    with warnings.catch_warnings(action="ignore"):
        expected = boot.diff(signed, metric=function, **options)
    result = boot.diff(frame, metric=name, **options)
    np.testing.assert_allclose(result[["estimate", "se"]], expected[["estimate", "se"]], atol=1e-9)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_a_function_of_sums_resamples_as_a_ratio_does_in_every_design(design):
    frame, options = table(), {"resamples": 64, "average": "pooled"} | design
    counts = frame.assign(**{x: frame[[x, "words"]].to_numpy().tolist() for x in "de"})
    columns = ["estimate"] if has_its_own_draws(design) else BOUNDS
    pd.testing.assert_frame_equal(
        boot.diff(counts, metric=boot.of_sums(rates, limits=(0, np.inf)), **options)[columns],
        boot.diff(frame, metric="ratio", denominator="words", **options)[columns],
    )


@cache
def candidates():
    """Queries with one to five candidates. Some have none that is relevant, and scores tie."""
    rng, frame = np.random.default_rng(1), table()[["run", "item", "pair", "half", "day", "copies"]]
    frame = frame.loc[frame.index.repeat(frame.item % 5 + 1)]
    frame["doc"] = frame.groupby(["run", "item"]).cumcount()
    frame["label"] = rng.choice([0, 0, 1, 3], (24, 5))[frame.item, frame.doc]
    return frame.assign(**{x: frame.label // 2 + rng.integers(3, size=len(frame)) for x in "de"})


def reciprocal_rank(relevance, scores):
    """The mean over every order of the candidates in which the scores never rise."""
    orders = map(list, itertools.permutations(range(len(scores))))
    found = [relevance[order] > 0 for order in orders if (np.diff(scores[order]) <= 0).all()]
    return np.mean([hits.any() / (hits.argmax() + 1) for hits in found])


def ndcg_at_3(relevance, scores):
    # scikit-learn wants two candidates, and an irrelevant one at the bottom changes nothing.
    return metrics.ndcg_score([[*relevance, 0]], [[*scores, -1]], k=3)


@cache
def value_of_each_query(function):
    keys = ["run", "item", "pair", "half", "day", "copies"]
    values = [
        (*key, *(function(rows.label.to_numpy(), rows[x].to_numpy()) for x in "de"))
        for key, rows in candidates().groupby(keys)
    ]
    return pd.DataFrame(values, columns=[*keys, "d", "e"])


@pytest.mark.parametrize("design", [{"method": "two-level,crossed"}, *DESIGNS[1:]], ids=str)
@pytest.mark.parametrize(("name", "function"), [("ndcg@3", ndcg_at_3), ("mrr", reciprocal_rank)])
def test_a_ranking_metric_is_the_mean_of_its_queries_in_every_design(name, function, design):
    columns = ["estimate"] if has_its_own_draws(design) else ["estimate", "se"]
    options = {"average": "runs", "resamples": 64} | design
    result = boot.diff(candidates(), metric=name, repeats_over="doc", **options)
    expected = boot.diff(value_of_each_query(function), metric="mean", **options)
    np.testing.assert_allclose(result[columns], expected[columns], atol=1e-9)


def test_a_querys_candidates_need_no_option():
    frame = candidates().query("run == 0").rename(columns={"item": "query"})
    wide = frame[["query", "doc", "label", "d", "e"]]
    long = wide.melt(["query", "doc", "label"], var_name="model", value_name="score")
    values = value_of_each_query(ndcg_at_3).query("run == 0")
    for rows in (wide, wide.drop(columns="doc"), long.sample(frac=1, random_state=0)):
        result = boot.diff(rows, metric="ndcg@3", item="query", pair="d:e", resamples=64)
        assert result["estimate"][0] == pytest.approx((values.d - values.e).mean())
        assert result["items"][0] == len(values)


def test_candidates_of_several_settings_are_not_ranked_together_unasked():
    frame = candidates()[["run", "item", "doc", "label", "d"]].rename(columns={"run": "depth"})
    for rows in (frame, frame.drop(columns="doc")):
        assert {"by": "depth"} in offered(rows, metric="mrr")


def test_the_questions_offer_what_suits_the_columns():
    queries = candidates().query("run == 0")[["item", "label", "d"]]
    queries = queries.set_axis(["query", "grade", "new"], axis=1)
    assert {"metric": "ndcg@K"} in offered(queries)
    assert {"no_item": True} not in offered(queries, metric="mrr", label="grade")
    single = table().query("run == 0")
    grades = offered(single[["label", "d"]].set_axis(["grade", "given"], axis=1))
    assert {"metric": "quadratic-kappa"} in grades
    assert {"metric": "mrr"} not in grades
    assert {"metric": "c-index"} not in grades
    survival = pd.DataFrame({"months": single.label + 0.5, "event": single.event, "risk": single.d})
    assert {"metric": "c-index"} in offered(survival)
    returns = table()[["run", "item", "d"]].rename(columns={"item": "task"})
    answers = offered(returns, metric="iqm")
    assert answers[0] == {"item": "task"}
    assert {"macro": "task"} not in answers


@pytest.mark.parametrize("metric", [*ORACLES, "mrr"])
def test_every_command_and_a_plan_agree(metric, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame, options = candidates(), {"metric": metric, "score": "d", "repeats_over": "doc"}
    if metric in ORACLES:
        frame, options = table(), options_of(metric)
    scores = frame.filter(regex="^(d$|p_)")
    for model, rows in (("new", frame), ("old", frame.assign(**scores.iloc[::-1].to_dict("list")))):
        rows.to_csv(f"{model}.csv", index=False)
    files, options = ["new.csv", "old.csv"], options | {"resamples": 64, "model_column": "model"}
    pd.concat(pd.read_csv(name).assign(model=name[:3]) for name in files).to_csv(
        "all.csv", index=False
    )
    alone = boot.ci("all.csv", **options).set_index("score")["estimate"]
    ranked = boot.rank("all.csv", better="higher", **options)
    assert ranked["estimate"].tolist() == sorted(alone, reverse=True)
    assert (
        len(boot.inspect("all.csv", **{k: v for k, v in options.items() if k != "resamples"})) == 6
    )
    assert len(boot.power("all.csv", pair="new:old", **options))
    keys = "\n".join(f"{key} = {value!r}".replace("True", "true") for key, value in options.items())
    plan = f'data = "all.csv"\nout_dir = "out"\n[[job]]\nname = "gap"\ncommand = "diff"\n{keys}'
    (tmp_path / "plan.toml").write_text(plan)
    assert app.run(["run", "plan.toml"]) == 0, capsys.readouterr().err
    assert pd.read_csv("out/gap.csv")["estimate"][0] == pytest.approx(alone["new"] - alone["old"])


PERFECT = pd.DataFrame({"label": np.arange(40), "score": np.arange(40), "event": 1})


@pytest.mark.parametrize(
    ("frame", "options", "value"),
    [
        (PERFECT, {"metric": "pearson,spearman"}, 1),
        (PERFECT % 4, {"metric": "quadratic-kappa"}, 1),
        (PERFECT, {"metric": "c-index", "flip": "score"}, 1),
        (PERFECT.assign(item=np.arange(40) // 2), {"metric": "ndcg@2", "keep_repeats": True}, 1),
        (PERFECT.assign(score=0), {"metric": "ratio", "denominator": "label"}, 0),
        ({"score": [[0, 7]] * 40}, {"metric": boot.of_sums(rates)}, 0),
    ],
)
def test_a_sample_without_errors_still_has_an_interval(frame, options, value):
    result = boot.ci(frame, resamples=200, **options)
    assert result["estimate"].tolist() == pytest.approx([value] * len(result))
    assert (result["high"] - result["low"] > 0.001).all()


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_a_perfect_correlation_allows_for_unseen_items_that_are_unrelated_to_the_label(metric):
    """A share s of such items leaves a correlation of 1 − s. The sample bounds s as a binomial."""
    rng = np.random.default_rng(0)
    label = rng.normal(size=200)
    frame = {"label": label, "score": label + rng.normal(0, 0.02, 200)}
    row = boot.ci(frame, metric=metric, resamples=200).iloc[0]
    unseen = stats.binomtest(0, 200).proportion_ci().high
    assert row["low"] == pytest.approx(row["estimate"] * (1 - unseen), abs=1e-4)


def test_each_model_counts_its_own_words():
    frame = table(runs=1)[["item", "d", "e", "words", "copies"]]
    result = boot.diff(frame, metric="ratio", denominator="words,copies").iloc[0]

    def gap(d, e, words, copies, axis=-1):
        return d.sum(axis) / words.sum(axis) - e.sum(axis) / copies.sum(axis)

    columns = frame[["d", "e", "words", "copies"]].to_numpy().T
    assert result["estimate"] == pytest.approx(gap(*columns))
    expected = stats.bootstrap(columns, gap, paired=True, method="basic", random_state=0)
    assert result["se"] == pytest.approx(expected.standard_error, rel=0.1)


def test_a_ratio_keeps_a_run_whose_denominator_is_0():
    frame = table().assign(words=table().words * (table().run > 0))
    result = boot.ci(frame, **options_of("ratio"), resamples=64)
    assert result["estimate"][0] == oracle("ratio", frame)


def test_no_errors_give_the_poisson_bound_on_their_rate():
    frame = pd.DataFrame({"score": 0, "denominator": np.arange(100)})
    row = boot.ci(frame, metric="ratio").iloc[0]
    assert (row["low"], row["high"]) == (0, pytest.approx(stats.gamma.ppf(0.975, 1) / 4950))


RATES = pd.DataFrame({"denominator": np.arange(3, 33), "score": (2 / np.arange(3, 33)).round(4)})
RATIO = {"metric": "ratio", "score": "d", "denominator": "words"}
RANKING = {"metric": "mrr", "repeats_over": "doc"}


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table().assign(words=0), RATIO, "sums to 0 .* Check the column of denominator="),
        (table().assign(sample_weight=1 * (table().words == 0)), RATIO, "sums to 0"),
        (table().assign(words=-1), RATIO, "denominator is -1 .* needs 0 or more"),
        (RATES, {"metric": "ratio"}, "holds rates.* Give the counts .* or use metric='mean'"),
        (RATES.shift(fill_value=0), {"metric": "ratio"}, r"Give the counts as the score\.$"),
        (table().assign(event=0), {"metric": "c-index"}, "no row .* has an event.* event="),
        (table().drop(columns="event"), {"metric": "c-index"}, "Which column holds the event"),
        (
            pd.DataFrame({"label": ["low", "mid", "high"], "score": "low"}),
            {"metric": "quadratic-kappa"},
            "Number the classes",
        ),
        (table(), {"metric": "mrr"}, "each item has one row. Name the column of the query"),
        (candidates().assign(label=-1), RANKING, "relevance of 0 or more"),
        (candidates(), RANKING | {"metric": "ndcg"}, "as in ndcg@10"),
        (candidates(), RANKING | {"method": "stratified"}, "draws single rows"),
        (table(), MULTILABEL | {"metric": "brier"}, "no form for multilabel=True. Choose from auc"),
        (table(), MULTILABEL | {"metric": "macro-f1"}, "Add threshold"),
        (table(runs=1), MULTILABEL | {"method": "delong"}, "needs two classes"),
        ({"score": [[1, 2]] * 9}, {"metric": boot.of_sums(np.sum)}, "one value for each row"),
        ({"score": [1, 2] * 9}, {"metric": boot.of_sums(rates)}, "needs a row of counts"),
        (
            {"score": [[3, 2]] * 9},
            {"metric": boot.of_sums(rates, limits=(0, 1))},
            "is 1.5 .* outside its limits",
        ),
        (candidates(), RANKING | {"labels": "a.csv", "metric": "mrr,mae"}, "in two calls"),
    ],
)
def test_what_does_not_fit_is_refused_with_its_remedy(frame, options, message):
    with pytest.raises(boot.InputError, match=message):
        boot.ci(frame, resamples=64, **options)


@pytest.mark.parametrize("prices", [[0.25, 1.75, 0.01], [1e-5, 3e-5, 2e-6]])
def test_costs_are_not_taken_for_rates(prices):
    tokens = [100, 200, 400] if prices[0] > 0.1 else [101, 203, 400]
    frame = pd.DataFrame({"score": prices * 10, "denominator": tokens * 10})
    result = boot.ci(frame, metric="ratio", resamples=64)
    assert result["estimate"][0] == pytest.approx(sum(prices) / sum(tokens))


def test_equal_middle_values_come_back_exactly_whatever_the_tails_hold():
    values = [-1e30, *[0.1] * 30, 1e30]
    row = boot.ci({"score": values}, metric="iqm", method="stratified").iloc[0]
    assert row[BOUNDS].tolist() == [0.1] * 3


@pytest.mark.parametrize("metric", ["spearman", "c-index"])
def test_a_rank_for_every_row_takes_little_memory(metric):
    rows = 30_000
    label, score = np.random.default_rng(0).normal(size=(2, rows))
    frame = pd.DataFrame({"label": label, "score": score, "event": 1})
    boot.ci(frame[:100], metric=metric, resamples=64)
    tracemalloc.start()
    boot.ci(frame, metric=metric, resamples=64, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * rows


def test_a_median_of_ratings_gets_no_t_interval():
    ratings = {"score": np.repeat([1, 2, 3, 4, 5], [10, 15, 20, 35, 20])}
    by_t, by_percentiles = boot.ci(
        ratings, metric="median", method="crossed-t,crossed"
    ).itertuples()
    assert (by_t.estimate, np.isnan(by_t.low)) == (4, True)
    assert "--method crossed" in by_t.note
    assert (by_percentiles.low, by_percentiles.high) == (3, 4)


def test_a_percentage_error_of_a_true_zero_is_refused():
    with pytest.raises(boot.InputError, match="which is 0 in 1 of the rows"):
        boot.ci({"label": [0, 1.5, 2], "score": [1, 1.2, 3]}, metric="mape")


@pytest.mark.parametrize(("spelling", "name"), [("ROC-AUC", "auc"), ("logloss", "log-loss")])
def test_other_spellings_of_a_metric(spelling, name):
    assert [metric.name for metric in metrics_of(CiSettings(metric=spelling))] == [name]


def test_seeds_that_cover_different_tasks_are_pooled():
    """Equal shares for the seeds would count the last task five times as much as the others."""
    tasks = pd.DataFrame(itertools.product(range(6), range(4)), columns=["item", "part"])
    tasks["seed"] = np.where(tasks["item"] < 5, tasks.part, 4 + tasks.part)
    tasks["score"] = tasks["item"] + 0.1 * tasks.part
    result = boot.ci(tasks.drop(columns="part"), metric="mean").iloc[0]
    assert (result.average, result.estimate) == ("pooled", pytest.approx(tasks.score.mean()))
    one_gap = boot.ci(tasks[1:20].drop(columns="part"), metric="mean").iloc[0]
    assert one_gap.average == "runs"
    cut_short = {"run": [1, 1, 1, 1, 2, 2], "item": [1, 2, 3, 4, 1, 2], "score": [1, 1, 1, 1, 0, 1]}
    assert boot.ci(cut_short, metric="mean").estimate[0] == 0.75
