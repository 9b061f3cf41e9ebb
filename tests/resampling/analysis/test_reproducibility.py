"""A result depends on its group's data, the options and the seed alone."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import boot
from boot.design import sample
from boot.parallel import memory
from boot.resample import draws
from oracles import messy_table

assert_same = partial(pd.testing.assert_frame_equal, check_exact=True)


@pytest.fixture(params=["pooled", "runs"])
def options(request):
    return dict(method="all", resamples=300, average=request.param)


@pytest.fixture
def frame():
    return messy_table(0, runs=12, items=40, weights=True).assign(platform="polis")


def rows_where(result, **conditions):
    for column, value in conditions.items():
        result = result[result[column] == value]
    return result.reset_index(drop=True)


@pytest.mark.parametrize("metric", ["auc", "ap", "mean"])
def test_not_on_row_order(frame, options, metric):
    shuffled = frame.sample(frac=1, random_state=0)
    assert_same(*(boot.diff(each, metric=metric, **options) for each in (frame, shuffled)))


def test_not_on_row_order_or_other_scores_where_keys_repeat(frame, options):
    frame = frame.drop(columns=["attack", "sample_weight"])
    shuffled = frame.sample(frac=1, random_state=0)
    both = boot.ci(shuffled, keep_repeats=True, **options)
    assert_same(
        boot.ci(frame, score="e", keep_repeats=True, **options), rows_where(both, score="e")
    )


def test_not_on_file_order_or_format(frame, options, tmp_path):
    files = []
    for run, rows in frame.groupby("run"):
        files.append(tmp_path / f"part{run}.{'csv' if run % 2 else 'parquet'}")
        (rows.to_csv if run % 2 else rows.to_parquet)(files[-1], index=False)
    assert_same(boot.diff(files[::-1], **options), boot.diff(frame, **options))


def test_not_on_other_groups_scores_or_methods(frame, options):
    other = messy_table(1, runs=20, items=50, weights=True).assign(platform="dao")
    everything = boot.ci(pd.concat([other, frame]), **options)
    for method in everything["method"].unique():
        alone = boot.ci(frame, score="e", **{**options, "method": method})
        assert_same(alone, rows_where(everything, platform="polis", score="e", method=method))


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_not_on_threads_or_on_how_the_work_is_cut(frame, options, threads, monkeypatch):
    options["resamples"] = 6000
    expected = boot.diff(frame, threads=1, **options)
    assert_same(boot.diff(frame, threads=threads, **options), expected)
    # As for a huge group: a block at a time, its strata and scores shared among the threads.
    monkeypatch.setattr(memory, "BUDGET_BYTES", 1)
    monkeypatch.setattr(sample, "_MANY_ROWS", 1)
    monkeypatch.setattr(draws, "_UNITS_PER_PART", 50)
    monkeypatch.setattr(draws, "_BYTES_PER_STEP", 1)
    assert_same(boot.diff(frame, threads=threads, **options), expected)


def test_seeds_and_groups_have_draws_of_their_own(frame, options):
    twins = pd.concat([frame, frame.assign(platform="dao")])
    errors = [boot.diff(twins, seed=seed, **options)["se"] for seed in (0, 1)]
    assert len(np.unique(errors)) == 20


@pytest.mark.parametrize("interval", ["percentile", "basic", "bca", "expanded"])
def test_the_swapped_pair_is_the_mirror_image(frame, interval):
    options = dict(method="two-level,all", interval=interval)
    forward, backward = boot.diff(frame, **options), boot.diff(frame, pair="e:d", **options)
    assert (forward[["estimate", "low"]].to_numpy() == -backward[["estimate", "high"]]).all().all()
    assert (forward["p"] == backward["p"]).all()


def test_the_callers_table_is_left_alone(frame, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = frame.copy()
    boot.diff(frame, method="all")
    assert_same(frame, before)
    assert capsys.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())
