"""Clusters, time, folds and the winner's bound: what the data show, and what is done about it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot
from boot_cli import app
from boot_config.errors import InputError
from boot_config.questions import OpenQuestions
from dependent_data import clustered, forecasts, leaderboard, with_covariates

MEAN = dict(metric="mean", pair="a:b")
MAE = dict(metric="mae", pair="a:b")


def rng(seed=0):
    return np.random.default_rng(seed)


def width(result):
    return result.high[0] - result.low[0]


def assert_holds(hits, level):
    assert stats.binomtest(sum(hits), len(hits), level, alternative="less").pvalue > 0.002


def test_clusters_get_the_cluster_robust_standard_error():
    table = clustered(rng())
    gap = table.a - table.b
    sums = (gap - gap.mean()).groupby(table.who).sum() / len(gap)
    row = boot.diff(table, cluster_by="who", resamples=20_000, **MEAN).iloc[0]
    assert row.estimate == pytest.approx(gap.mean())
    assert row.se == pytest.approx(np.sqrt((sums**2).sum() * 40 / 39), rel=0.03)
    assert row.clusters == 40


@pytest.mark.parametrize("method", ["crossed-t", "crossed", "two-level"])
def test_a_cluster_of_copies_is_worth_one_item(method):
    table = with_covariates(rng(), 150)[["label", "a", "b"]].assign(who=range(150))
    options = dict(pair="a:b", method=method, resamples=4000)
    once = boot.diff(table, item="who", **options)
    copies = pd.concat([table] * 4).assign(item=range(600))
    assert boot.diff(copies, cluster_by="who", **options).se[0] == pytest.approx(once.se[0], 0.05)


@pytest.mark.parametrize("name", ["who", "x7", "用户"])
@pytest.mark.parametrize("as_numbers", [False, True])
def test_an_unnamed_cluster_is_asked_about_and_every_answer_runs(name, as_numbers):
    table = clustered(rng(1))
    if as_numbers:
        table["who"] = table.who.str[1:].astype(int)
    table = table.rename(columns={"who": name})
    with pytest.raises(OpenQuestions, match=name) as asked:
        boot.diff(table, **MEAN)
    clusters, *_, independent = (answer.options for answer in asked.value.questions[0].answers)
    assert width(boot.diff(table, **MEAN, **clusters)) > 1.5 * width(
        result := boot.diff(table, **MEAN, **independent)
    )
    assert "times as wide" in result.attrs["notes"][0]


def test_a_named_item_stands_and_gets_a_note():
    result = boot.diff(clustered(rng()).reset_index(names="item"), **MEAN)
    assert "cluster" in result.attrs["notes"][0]


def test_a_column_that_crosses_the_clusters_is_still_found():
    table = clustered(rng(), clusters=100, alike=0.1)
    table["judge"] = rng(1).choice(list("ABCDEFGHIJKL"), len(table))
    table["a"] += table.judge.map(dict(zip("ABCDEFGHIJKL", rng(2).normal(size=12), strict=True)))
    with pytest.raises(OpenQuestions, match="judge"):
        boot.diff(table, cluster_by="who", **MEAN)


def test_covariates_and_copies_of_a_score_raise_no_alarm():
    for seed in range(25):
        result = boot.diff(with_covariates(rng(seed)), pair="a:b", resamples=2)
        assert not result.attrs.get("notes")


def test_a_predicted_class_raises_no_alarm():
    truth = rng().integers(10, size=3000)
    guess = np.where(rng(1).random(3000) < 0.5 + truth / 25, truth, rng(2).integers(10, size=3000))
    table = pd.DataFrame({"gold": truth, "answer": guess, "score": 1.0 * (truth == guess)})
    assert not boot.ci(table, metric="mean", resamples=2).attrs.get("notes")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("asah", dict(label="outcome", positive="Poor", score="wfns,s100b,ndka")),
        ("asah", dict(label="outcome", positive="Poor", score="s100b", item="patient")),
        ("mitotic", dict(run="observer", item="targetID", label="truth", score="microscope")),
        ("rocr_hiv", dict(score="svm,nn", no_item=True)),
        (
            "viper",
            dict(run="readerID", item="caseID", label="cancerStatus455", score="FFDM,SFM")
            | dict(by="subStudyLabel", drop_missing=True),
        ),
    ],
)
def test_public_tables_raise_no_alarm(public_data, name, options):
    result = boot.ci(public_data(name), resamples=2, **options)
    assert "as wide" not in str(result.attrs.get("notes"))


def test_inspect_gives_the_square_root_of_the_design_effect():
    table = clustered(rng())
    z = table.a - table.a.mean()
    expected = np.sqrt((z.groupby(table.who).sum() ** 2).sum() / (z**2).sum())
    shown = boot.inspect(table.drop(columns="b"), metric="mean", score="a").attrs["widening"]
    assert shown == {"who": pytest.approx(expected)}


def test_a_column_given_as_the_dask_cluster_points_to_the_other_option():
    with pytest.raises(InputError, match="cluster_by"):
        boot.diff(clustered(rng()), cluster="who", **MEAN)


@pytest.mark.slow
@pytest.mark.parametrize("design", [dict(correlation=0.9), dict(correlation=0.8, series=3)])
def test_series_are_covered(design):
    tables = [forecasts(rng(seed), **design).assign(dataset=seed) for seed in range(200)]
    result = boot.diff(pd.concat(tables), resamples=200, **MAE)
    assert_holds(list((result.low <= 0) & (result.high >= 0)), 0.93)


def test_blocks_follow_the_time_and_not_the_rows_or_the_spelling():
    table = forecasts(rng(), correlation=0.8)
    clean = boot.diff(table, **MAE)
    assert 5 <= clean.clusters[0] < 50
    shuffled = table.sample(frac=1, random_state=0)
    spelled = shuffled.assign(timestamp=shuffled.timestamp.dt.strftime("%d %b %Y %H:%M"))
    numbered = shuffled.drop(columns="timestamp").assign(n=shuffled.index)
    for result in (boot.diff(spelled, **MAE), boot.diff(numbered, time="n", **MAE)):
        assert [result.low[0], result.high[0]] == pytest.approx([clean.low[0], clean.high[0]])


def test_columns_that_follow_from_the_time_raise_no_alarm():
    table = forecasts(rng(), rows=3000, correlation=0.8)
    table = table.assign(day=table.index // 24, hour=table.index % 24)
    assert not boot.diff(table, resamples=2, **MAE).attrs.get("notes")


def test_timestamps_beside_a_named_item_get_a_note_if_they_matter():
    for correlation, is_noted in [(0.9, True), (0.0, False)]:
        table = forecasts(rng(), 2000, correlation).assign(item=rng().permutation(2000))
        assert (
            "close in 'timestamp'" in str(boot.diff(table, **MAE).attrs.get("notes"))
        ) == is_noted


def test_items_that_are_numbered_anew_in_each_cluster_are_offered_as_such():
    table = clustered(rng())
    numbered = table.assign(question=table.groupby("who").cumcount()).rename(
        columns={"who": "text"}
    )
    with pytest.raises(OpenQuestions) as asked:
        boot.diff(numbered, **MEAN)
    result = boot.diff(numbered, **MEAN, **asked.value.questions[0].answers[-1].options)
    assert width(result) == pytest.approx(width(boot.diff(table, cluster_by="who", **MEAN)))


def test_one_cluster_is_refused():
    with pytest.raises(InputError, match="only one cluster"):
        boot.diff(clustered(rng()).assign(who="me"), cluster_by="who", **MEAN)


def test_clusters_work_in_a_plan_and_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (table := clustered(rng())).to_csv("t.csv", index=False)
    job = 'name = "j"\ncommand = "diff"\ndata = "t.csv"\nmetric = "mean"\ncluster_by = "who"'
    (tmp_path / "plan.toml").write_text(f'out_dir = "results"\n[[job]]\n{job}\n')
    assert app.run(["run", "plan.toml"]) == 0
    assert app.run(["diff", "t.csv", "--metric=mean", "--out=o.csv"]) == 2
    assert app.run(["diff", "t.csv", "--metric=mean", "--out=o.csv", "--cluster-by=who"]) == 0
    expected = boot.diff(table, cluster_by="who", **MEAN).low[0]
    for path in ("o.csv", "results/j.csv"):
        assert pd.read_csv(path).low[0] == pytest.approx(expected)


def test_independent_rows_keep_their_interval():
    table = forecasts(rng(), rows=2000)
    assert width(boot.diff(table, **MAE)) == width(boot.diff(table, no_time=True, **MAE))


def test_a_slow_drift_does_not_make_many_rows_count_as_few():
    drift = np.linspace(0.48, 0.52, 20_000)
    table = forecasts(rng(), 20_000)[["timestamp"]].assign(score=rng().beta(20 * drift, 10))
    row = boot.ci(table, metric="mean").iloc[0]
    means = table.score.groupby(table.index * int(row.clusters) // len(table)).mean()
    batch_means = stats.ttest_1samp(means, 0).confidence_interval()
    assert row.high - row.low == pytest.approx(np.ptp(batch_means), rel=0.3)


def test_a_short_series_gets_a_note():
    assert "too short" in boot.diff(forecasts(rng(), 100, 0.95), **MAE).note[0]


def test_the_studys_methods_use_blocks_only_when_asked():
    table, options = forecasts(rng(), correlation=0.9), dict(MAE, method="crossed")
    unasked = boot.diff(table, **options)
    assert width(unasked) == width(boot.diff(table, no_time=True, **options))
    assert "close in time" in unasked.note[0]
    assert width(boot.diff(table, time="timestamp", **options)) > 2 * width(unasked)


def fold_table(values):
    scores = 3 + rng().normal(size=(2, values))
    return pd.DataFrame({"fold": range(values), "a": scores[0], "b": scores[1]})


@pytest.mark.parametrize(
    ("table", "options", "folds"),
    [
        (fold_table(10), {}, 10),
        (fold_table(30), dict(folds=5), 5),
        (fold_table(15).assign(repeat=np.arange(15) // 5, fold=np.arange(15) % 5), {}, 5),
        (fold_table(20).rename(columns={"fold": "run"}), dict(folds=4), 4),
    ],
)
def test_values_of_folds_get_nadeau_and_bengios_variance(table, options, folds):
    if "repeat" in table:
        options = dict(run="repeat,fold")
    variance = (table.a - table.b).var() * (1 / len(table) + 1 / (folds - 1))
    result = boot.diff(table, resamples=20_000, **MEAN, **options)
    assert result.se[0] == pytest.approx(np.sqrt(variance), rel=0.02)


def test_many_folds_are_asked_about():
    with pytest.raises(OpenQuestions, match="3 × 5-fold"):
        boot.diff(fold_table(15), **MEAN)
    assert len(boot.inspect(fold_table(15), metric="mean", score="a")) == 15


@pytest.mark.slow
def test_the_winners_bound_holds_where_the_plain_one_does_not():
    boards = [leaderboard(rng(seed), 15, items=150) for seed in range(100)]
    options = dict(score="m*", metric="mean", better="higher", resamples=300)
    firsts = [boot.rank(table, **options).iloc[0] for table, _ in boards]
    truth = boards[0][1]["m0"]
    assert_holds([row.selection_bound <= truth for row in firsts], 0.975)
    assert sum(row.low > truth for row in firsts) > 5
