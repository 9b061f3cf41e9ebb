"""Each method's distribution against a literal resampler, and the cases at its edges."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot
from boot.analysis.run import analyse
from boot.resample.draws import count_multisets, enumerate_runs
from boot.tables.read import read_study
from boot_config.analysis import CiSettings, DiffSettings
from boot_config.defaults import STUDY_METHODS
from oracles import literal_resamples, messy_table, pairwise_auc, two_classes


def first_row(frame, settings):
    return analyse(read_study(frame, settings), settings, keep_replicates=True).rows[0]


def run_values(*values):
    return pd.DataFrame({"run": range(len(values)), "score": values})


@pytest.mark.slow
@pytest.mark.parametrize("average", ["pooled", "runs"])
@pytest.mark.parametrize("method", STUDY_METHODS)
def test_the_distribution_is_the_literal_resamplers(method, average):
    frame = messy_table(0)
    label, d, e = (frame[name].to_numpy() for name in ("label", "d", "e"))
    literal = []
    for copies in literal_resamples(frame, method, 3000, np.random.default_rng(0)):
        parts = copies if average == "runs" else [np.concatenate(copies)]
        values = [[pairwise_auc(label[rows], score[rows]) for score in (d, e)] for rows in parts]
        defined = [each for each in values if not np.isnan(each[0])]
        if defined:
            literal.append(np.mean(defined, axis=0))
    literal = np.array(literal)
    options = dict(method=method, average=average, resamples=20_000)
    for settings, expected in (
        (CiSettings(**options), literal[:, 0]),
        (DiffSettings(**options), literal[:, 0] - literal[:, 1]),
    ):
        ours = first_row(frame, settings).replicates
        ours = ours[~np.isnan(ours)]
        assert stats.ks_2samp(ours.round(10), expected.round(10)).pvalue > 1e-3
        assert ours.std() == pytest.approx(expected.std(), rel=0.06)


def test_two_level_lets_each_copy_draw_its_own_items():
    """With equal runs a mean has variance σ²/(Rn); copies sharing one draw would add half."""
    values = np.arange(40.0)
    frame = pd.DataFrame(
        {"run": np.repeat([1, 2], 40), "item": [*values] * 2, "score": [*values] * 2}
    )
    for average in ("pooled", "runs"):
        row = boot.ci(frame, metric="mean", method="two-level", average=average, resamples=20_000)
        assert row["se"].item() == pytest.approx(values.std() / np.sqrt(80), rel=0.02)


@pytest.mark.parametrize("exact", [False, True])
def test_the_four_run_example(exact):
    def interval(*values):
        result = boot.ci(run_values(*values), metric="mean", method="sampling-level", exact=exact)
        return result.loc[0, ["estimate", "low", "high"]].tolist()

    assert interval(0.10, 0.14, 0.08, 0.12) == pytest.approx([0.11, 0.09, 0.13])
    assert interval(0.10, 0.10, 0.10, 0.10) == [0.10, 0.10, 0.10]
    _, low, high = interval(0.06, 0.10, 0.14)
    assert 0.06 <= low < high <= 0.14


@pytest.mark.parametrize("metric", ["auc", "mean"])
def test_exact_is_the_distribution_of_all_draws(metric):
    frame = messy_table(4, runs=4)
    label, score = frame["label"].to_numpy(), frame["d"].to_numpy()
    runs = [rows.index for _, rows in frame.groupby("run")]
    every = [np.concatenate(drawn) for drawn in itertools.product(runs, repeat=4)]
    values = [
        pairwise_auc(label[r], score[r]) if metric == "auc" else score[r].mean() for r in every
    ]
    row = boot.ci(frame, score="d", metric=metric, method="sampling-level", exact=True).iloc[0]
    ends = np.quantile(values, [0.025, 0.975], method="inverted_cdf")
    assert [row["low"], row["high"], row["se"]] == pytest.approx([*ends, np.std(values)])
    assert (row["resamples"], row["mc_error"]) == (35, 0)


def test_exact_takes_twelve_runs_and_refuses_thirteen():
    counts, ways = enumerate_runs(12)
    assert len(ways) == count_multisets(12) == 1_352_078
    assert ways.sum() == 12**12
    assert (counts.sum(axis=1).ravel()[: len(ways)] == 12).all()
    with pytest.raises(boot.InputError, match=r"up to 12 runs.*has 13"):
        boot.ci(run_values(*range(13)), metric="mean", method="sampling-level", exact=True)


def test_resamples_with_one_class_are_counted_not_scored():
    frame = two_classes([0.9, 0.8], [0.1, 0.2, 0.3])
    row = boot.ci(frame, method="two-level", resamples=20_000).iloc[0]
    assert stats.binomtest(row["undefined"], 20_000, 0.4**5 + 0.6**5).pvalue > 1e-3
    assert (row["low"], row["high"]) == (1, 1)


def test_a_group_without_an_interval_does_not_stop_the_others():
    good = messy_table(0).assign(platform="good")
    one_class = good.assign(platform="one class", label=False)
    one_run = good[good["run"] == 0].assign(platform="one run")
    result = boot.diff(pd.concat([good, one_class, one_run]), method="sampling-level")
    result = result.set_index("platform")
    assert result["low"].isna().tolist() == [False, True, True]
    assert "the rows have one class" in result.loc["one class", "note"]
    assert "more than one run" in result.loc["one run", "note"]
    assert result.loc["good", "p_holm"] == result.loc["good", "p"]
    assert result.loc["one run", "verdict"] == ""


def test_no_interval_where_most_resamples_are_undefined():
    rows = [(0, 0, 1, 0.9), (0, 1, 0, 0.1), *((run, run + 1, 0, 0.5) for run in range(1, 9))]
    frame = pd.DataFrame(rows, columns=["run", "item", "label", "score"])
    row = boot.ci(frame, method="crossed").iloc[0]
    assert row["undefined"] > 1000
    assert np.isnan([row["low"], row["high"]]).all()
    assert "most resamples" in row["note"]


def test_a_run_with_one_class_is_left_out_of_the_mean_and_counted():
    frame = messy_table(5)
    frame.loc[frame["run"] == 2, "label"] = False
    row = boot.ci(frame, score="d", average="runs").iloc[0]
    each = [
        pairwise_auc(rows["label"].to_numpy(), rows["d"].to_numpy())
        for _, rows in frame.groupby("run")
    ]
    assert row["estimate"] == pytest.approx(np.nanmean(each))
    assert "1 of 5 runs" in row["note"]


@pytest.mark.parametrize("average", ["pooled", "runs"])
def test_diff_says_when_pooling_reverses_the_sign(average):
    frame = messy_table(6, items=40)
    noise = np.random.default_rng(0).normal(size=len(frame))
    frame["d"] = frame["label"] + 10.0 * frame["run"]  # perfect in each run, on its own scale
    frame["e"] = frame["label"] * 2 + noise
    row = boot.diff(frame, average=average).iloc[0]
    assert (row["estimate"] > 0) == (average == "runs")
    assert "opposite sign" in row["note"]
    frame["d"] = frame["label"] * 1.0
    assert "opposite sign" not in boot.diff(frame, average=average).loc[0, "note"]


def test_a_missing_score_leaves_both_scores_of_a_pair():
    frame = messy_table(7)
    gaps = (frame["run"] == 1) | (frame["item"] == 3)
    holed = frame.assign(e=frame["e"].mask(gaps))
    dropped = boot.diff(holed, method="all", drop_missing=True)
    pd.testing.assert_frame_equal(
        dropped.drop(columns="note"), boot.diff(frame[~gaps], method="all").drop(columns="note")
    )
    assert (
        dropped["note"].str.contains(f"{gaps.sum()} rows were left out for a missing score").all()
    )
    each = boot.ci(holed, method="crossed", drop_missing=True)
    assert each["rows"].tolist() == [len(frame), (~gaps).sum()]


def test_a_score_that_is_missing_in_a_whole_group():
    frame = pd.concat(
        [messy_table(0).assign(platform="a"), messy_table(1).assign(platform="b", e=np.nan)]
    )
    result = boot.diff(frame, method="all", exact=True, drop_missing=True, simultaneous=True)
    assert result["low"].notna().tolist() == [True] * 5 + [False] * 5
    assert "no rows are left" in result["note"].iloc[-1]


def test_the_mean_of_an_infinite_score_is_refused():
    with pytest.raises(boot.InputError, match="'score' holds inf in run '1'"):
        boot.ci(run_values(1, np.inf, 2), metric="mean")


def test_a_mean_far_from_zero_keeps_its_precision():
    near, far = (
        boot.ci(run_values(*(np.arange(9) / 8 + offset)), metric="mean")["se"]
        for offset in (0, 2**30)
    )
    assert far.tolist() == pytest.approx(near.tolist(), rel=1e-5)
