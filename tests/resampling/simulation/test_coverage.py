import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import boot
from boot.simulation.coverage import measure_coverage
from boot.simulation.findings import findings
from boot.simulation.model import Design, as_frame, simulate
from boot.simulation.trials import Scenario, run_trials, study_of
from boot_config.analysis import CiSettings, DiffSettings
from local_cluster import local_cluster

QUICK = {"studies": 6, "resamples": 50}


def assert_share(row, expected, their_studies):
    """Two simulations of one probability agree to 3.5 standard errors."""
    variance = max(expected * (1 - expected), 0.01) * (1 / row.studies + 1 / their_studies)
    assert abs(row.coverage - expected) < 3.5 * np.sqrt(variance), row.method


@pytest.mark.slow
def test_normal_mean_table():
    rows = boot.coverage(runs=10, studies=1000, threads=1).set_index("interval")
    # 60,000 studies of the percentile interval; the expanded one is nearly Student's.
    assert_share(rows.loc["percentile"], 0.900, 60_000)
    assert_share(rows.loc["expanded"], 0.95, np.inf)
    assert rows.width["percentile"] == pytest.approx(1.129, rel=0.03)
    assert rows.estimate_sd["percentile"] == pytest.approx(10**-0.5, rel=0.08)
    assert list(rows.resamples) == [1000, 1000]
    assert list(boot.coverage(**QUICK).runs) == [10, 10, 12, 12, 25, 25, 99, 99]


@pytest.mark.slow
# Coverage of d − e under sampling-level, two-level, crossed and crossed-t, as a separate
# implementation found it in 500 studies of designs like these.
@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (
            Design(5, 100, run_sd=0.5, item_sd=0.4, noise_sd=0.9, run_common=0.3),
            (0.83, 0.90, 0.94, 0.96),
        ),
        (Design(run_sd=0, item_sd=0), (0.89, 0.99, 1.00, 0.95)),
        (
            Design(run_sd=0.05, item_sd=0.8, noise_sd=0.6, item_common=0.3, labels="redrawn"),
            (0.57, 0.80, 0.97, 0.95),
        ),
        (
            Design(run_sd=0.05, item_sd=0.9, noise_sd=0.45, item_common=0.3),
            (0.23, 0.55, 0.94, 0.94),
        ),
    ],
    ids=["runs differ", "noise only", "items differ", "seeds on one test set"],
)
def test_each_method_fails_where_it_is_known_to(design, expected):
    analysis = DiffSettings(method="sampling-level,two-level,crossed,crossed-t", resamples=300)
    for row, share in zip(measure_coverage([design], [analysis], 200), expected, strict=True):
        assert_share(row, share, 500)
        assert row.coverage + row.too_low + row.too_high == pytest.approx(1)


@pytest.mark.parametrize("metric", ["ap", "mean"])
def test_a_trial_is_what_diff_gives_on_that_study(metric):
    scenario = Scenario(Design(overlap="ragged", rows_per_item=2, weight_sd=0.5))
    options = {"method": "stratified", "metric": metric, "resamples": 100, "seed": 4}
    analysis = DiffSettings(**options)
    (((_, intervals),),) = map(dict.items, next(run_trials([(scenario, [analysis])], 3)))
    row = boot.diff(as_frame(study_of(scenario, 4, 2)), by="study", **options).iloc[0]
    assert intervals[2] == (row.estimate, row.low, row.high)


def test_a_result_depends_on_its_own_design_and_the_seed_alone():
    def rows(**options):
        frame = boot.coverage(items=20, average="pooled", **QUICK, **options)
        return frame.query("runs == 5 and method == 'two-level'").reset_index(drop=True)

    alone = rows(runs=5, method="two-level")
    assert alone.equals(rows(runs=[3, 5]))
    assert not alone.width.equals(rows(runs=5, method="two-level", seed=1).width)


def test_processes_change_nothing_and_need_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from boot.simulation.coverage import measure_coverage\n"
        "from boot.simulation.model import Design\n"
        "from boot.parallel.workers import open_workers\n"
        "from boot_config.analysis import CiSettings\n"
        "with open_workers(2) as workers:\n"
        "    rows = measure_coverage([Design()], [CiSettings(resamples=50)], 100, workers)\n"
        "print([row.width for row in rows])\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    rows = measure_coverage([Design()], [CiSettings(resamples=50)], 100)
    assert (done.stdout, done.stderr) == (f"{[row.width for row in rows]}\n", "")


def test_a_cluster_changes_nothing(tmp_path):
    like = as_frame(simulate(Design(4, 20), np.random.default_rng(0)))
    with local_cluster(tmp_path, workers=1) as cluster:
        remote = boot.coverage(like=like, cluster=cluster.address, **QUICK)
    assert remote.equals(boot.coverage(like=like, threads=1, **QUICK))


def test_studies_with_one_class_are_counted_and_left_out():
    design = Design(items=10, prevalence=0.1)
    (row,) = measure_coverage([design], [DiffSettings(method="two-level", resamples=50)], 200)
    assert stats.binomtest(row.without_interval, 200, 0.9**10).pvalue > 0.001
    assert row.coverage_se == np.sqrt(row.coverage * (1 - row.coverage) / row.judged)


def test_a_score_and_a_pair_share_their_draws_and_keep_their_results():
    together = boot.coverage(items=20, method="two-level,crossed-t", **QUICK)
    options = {"method": "two-level,crossed-t", "resamples": 50}
    analyses = [CiSettings(score="d", **options), DiffSettings(**options)]
    apart = measure_coverage([Design(items=20)], analyses, 6)
    assert list(together.width) == [row.width for row in apart]


@pytest.mark.parametrize(
    ("options", "average"),
    [({}, "runs"), ({"labels": "redrawn"}, "pooled"), ({"method": "two-level"}, "pooled")],
)
def test_the_average_follows_the_design_and_the_truth_follows_it(options, average):
    rows = boot.coverage(items=40, shift_sd=1, **options, **QUICK)
    assert set(rows.average) == {average}
    assert (rows.truth[0] == 0.8) == (average == "pooled")


@pytest.mark.slow
def test_each_metric_has_its_own_truth_or_is_refused():
    options = {"items": 300, "method": "crossed-t", "studies": 40, "resamples": 64}
    rows = boot.coverage(metric="ap,eer,fpr@0.9,f1,mcc", threshold=0.6, **options)
    assert rows.truth.nunique() == len(rows) == 10
    assert rows.coverage.min() > 0.8
    for metric in ("brier", "rmse", "pass@1", "accuracy"):
        with pytest.raises(boot.InputError, match="no true value"):
            boot.coverage(metric=metric, **options)


def test_several_interval_rules_leave_crossed_t_alone():
    rows = boot.coverage(method="crossed-t,crossed", interval="basic,bca", **QUICK)
    assert list(rows.interval) == ["t", "basic", "bca"] * 2


@pytest.mark.parametrize(
    ("coverage", "studies", "words"),
    [
        (0.90, 2000, "falls short of 95%, at 90.0%"),
        (0.99, 2000, "is wider than 95% needs, at 99.0%"),
        (0.94, 2000, "is within chance of 95%, at 94.0%"),
        (0.94, 20_000, "falls short"),
        (0.90, 50, "too few studies"),
        (np.nan, 0, "gave no interval"),
    ],
)
def test_findings_follow_from_the_numbers(coverage, studies, words):
    (row,) = measure_coverage([Design()], [DiffSettings(method="crossed", resamples=20)], 1)
    (sentence,) = findings([replace(row, coverage=coverage, studies=studies)])
    assert words in sentence
