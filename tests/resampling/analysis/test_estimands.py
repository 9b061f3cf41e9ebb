"""Unpaired, fixed and macro designs, against formulas written out from their sources."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import boot
from boot import InputError
from oracles import messy_table

assert_same = partial(pd.testing.assert_frame_equal, check_exact=True)
NUMBERS = ["estimate", "low", "high", "se"]
# Enough resamples for a variance to within about 1%.
MEAN = dict(metric="mean", method="crossed-t", resamples=40_000)


def grid(values, runs=0, items=0, **columns):
    """A long table of `values[run, item]`, whose ids start at `runs` and `items`."""
    run, item = np.indices(values.shape).reshape(2, -1)
    return pd.DataFrame(
        {**columns, "run": run + runs, "item": item + items, "score": values.ravel()}
    )


def effects(rng, runs, item_effects):
    return rng.normal(0, 0.4, (runs, 1)) + item_effects + rng.normal(size=(runs, len(item_effects)))


def between_runs(first, second=None):
    """The mean covariance, over items, of two distinct runs' means."""
    both = np.cov(first, first if second is None else second)[: len(first), len(first) :]
    kept = both[~np.eye(len(first), dtype=bool)] if second is None else both
    return kept.mean() / first.shape[1]


def run_term(values):
    return values.mean(axis=1).var(ddof=1) / len(values)


def two_models(seed, runs=(5, 3), items=60):
    rng = np.random.default_rng(seed)
    label, shared = np.arange(items) % 2, rng.normal(size=items)
    frames = [
        grid(label + effects(rng, n, shared), model=m) for m, n in zip("ab", runs, strict=True)
    ]
    return pd.concat(frames, ignore_index=True).assign(label=lambda rows: rows["item"] % 2)


def test_unpaired_runs_have_a_run_term_each_and_share_the_item_term():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=40)
    a, b = effects(rng, 5, 2 * shared), effects(rng, 3, shared)
    row = boot.diff(pd.concat([grid(a, model="a"), grid(b, model="b")]), **MEAN).iloc[0]
    items = between_runs(a) + between_runs(b) - 2 * between_runs(a, b)
    assert row["estimate"] == pytest.approx(a.mean() - b.mean())
    assert row["se"] ** 2 == pytest.approx(run_term(a) + run_term(b) + items, rel=0.03)
    assert (row["runs"], row["items"], row["rows"]) == (8, 40, 320)


def test_a_baseline_of_one_run_is_fixed():
    rng = np.random.default_rng(1)
    shared = rng.normal(size=40)
    a, b = effects(rng, 5, shared), effects(rng, 1, shared)
    unpaired = boot.diff(pd.concat([grid(a, model="a"), grid(b, model="b")]), **MEAN)
    repeated = boot.diff(grid(a).assign(old=np.tile(b[0], 5)), pair="score:old", **MEAN)
    assert unpaired[NUMBERS].to_numpy() == pytest.approx(repeated[NUMBERS].to_numpy(), abs=0.01)


def test_one_value_a_run_gives_welchs_interval():
    rng = np.random.default_rng(2)
    a, b = rng.normal(0, 1, (12, 1)), rng.normal(0, 3, (8, 1))
    row = boot.diff(pd.concat([grid(a, model="a"), grid(b, model="b")]), **MEAN).iloc[0]
    welch = stats.ttest_ind(a[:, 0], b[:, 0], equal_var=False).confidence_interval()
    assert [row["low"], row["high"]] == pytest.approx(list(welch), abs=0.03 * np.ptp(welch))


@pytest.mark.parametrize("average", ["runs", "pooled"])
def test_how_unpaired_runs_are_numbered_plays_no_part(average):
    frame = two_models(3)
    renamed = frame.assign(run=np.where(frame["model"] == "a", 9 - frame["run"], frame["run"] + 7))
    options = dict(method="all", average=average, resamples=256)
    assert_same(boot.diff(renamed, **options), boot.diff(frame, **options))


def test_runs_whose_numbers_only_happen_to_agree():
    frame = two_models(4, runs=(4, 4))
    apart = frame.assign(run=frame["run"] + 10 * (frame["model"] == "b"))
    wide = frame.pivot(
        index=["run", "item", "label"], columns="model", values="score"
    ).reset_index()
    expected = boot.diff(apart, pair="a:b")
    assert_same(boot.diff(frame, pair="a:b", unpaired="runs"), expected)
    assert_same(boot.diff(wide, pair="a:b", unpaired="runs"), expected)
    assert not boot.diff(frame, pair="a:b")["se"].equals(expected["se"])


def test_swapping_unpaired_sides_mirrors_the_interval():
    forth, back = (boot.diff(two_models(5), pair=pair, method="all") for pair in ("a:b", "b:a"))
    assert forth["low"].to_numpy() == pytest.approx(-back["high"].to_numpy(), abs=1e-12)


def test_a_third_model_with_other_runs_changes_nothing_for_the_first_two():
    frame = two_models(6, runs=(4, 4))
    third = two_models(7, runs=(2, 1)).query("model == 'a'").assign(model="c")
    with_third = boot.diff(pd.concat([frame, third]), all_pairs=True, average="runs")
    assert_same(with_third[:1][NUMBERS], boot.diff(frame, average="runs")[NUMBERS])
    alone = boot.ci(third, average="runs")[NUMBERS].to_numpy()
    assert (boot.ci(pd.concat([frame, third]), average="runs")[2:][NUMBERS] == alone).all().all()


def test_two_cohorts_share_the_run_term_and_have_an_item_term_each():
    rng = np.random.default_rng(8)
    a, b = effects(rng, 4, rng.normal(size=50)), effects(rng, 4, rng.normal(size=20))
    frame = pd.concat([grid(a, site="a"), grid(b, site="b")])
    row = boot.diff(frame, model_column="site", unpaired="items", **MEAN).iloc[0]
    of_runs = (a.mean(axis=1) - b.mean(axis=1)).var(ddof=1) / 4
    assert row["se"] ** 2 == pytest.approx(of_runs + between_runs(a) + between_runs(b), rel=0.03)
    assert row["items"] == 70


def test_delong_adds_the_cohorts_variances():
    frame = two_models(9, runs=(1, 1)).query("model == 'a' or item < 25")
    each = boot.ci(frame, by="model", method="delong")
    row = boot.diff(frame, unpaired="items", method="delong").iloc[0]
    assert row["se"] == pytest.approx(np.hypot(*each["se"]), abs=1e-15)


def test_a_crossover_keeps_each_sides_rows_and_agrees_with_a_literal_resampler():
    rng = np.random.default_rng(10)
    values = effects(rng, 6, rng.normal(size=30))
    frame = grid(values).assign(
        model=lambda rows: np.where((rows["run"] + rows["item"]) % 2, "a", "b")
    )
    frame = frame.query("not (model == 'a' and item == 0)")
    row = boot.diff(frame, unpaired="rows", **MEAN | dict(method="crossed")).iloc[0]
    weight = rng.multinomial(6, [1 / 6] * 6, 20_000)[:, frame["run"]]
    weight = weight * rng.multinomial(30, [1 / 30] * 30, 20_000)[:, frame["item"]]
    sides = [weight * (frame["model"] == name).to_numpy() for name in "ab"]
    with np.errstate(invalid="ignore"):
        first, second = (own @ frame["score"].to_numpy() / own.sum(axis=1) for own in sides)
    assert row["estimate"] == pytest.approx(-frame.groupby("model")["score"].mean().diff().iloc[1])
    assert row["se"] == pytest.approx(np.nanstd(first - second), rel=0.03)


def test_fixed_runs_or_items_leave_one_term():
    rng = np.random.default_rng(11)
    values = effects(rng, 5, rng.normal(size=40))
    for fixed, units in (("runs", values.mean(axis=0)), ("items", values.mean(axis=1))):
        row = boot.ci(grid(values), fixed=fixed, **MEAN).iloc[0]
        student = stats.ttest_1samp(units, 0).confidence_interval()
        assert row["se"] == pytest.approx(stats.sem(units), rel=0.015)
        assert row["high"] - row["low"] == pytest.approx(np.ptp(student), rel=0.1)


def tasks(rng, shared_items):
    common = rng.normal(size=30)
    sizes = (30, 30, 30) if shared_items else (60, 25, 15)
    values = [effects(rng, 4, 2 * (common if shared_items else rng.normal(size=n))) for n in sizes]
    frames = [
        grid(own, items=0 if shared_items else 100 * t, task=f"t{t}")
        for t, own in enumerate(values)
    ]
    return values, pd.concat(frames, ignore_index=True)


def test_tasks_share_their_runs_and_count_equally():
    values, frame = tasks(np.random.default_rng(12), shared_items=False)
    row = boot.ci(frame, macro="task", **MEAN).iloc[0]
    of_runs = np.mean([own.mean(axis=1) for own in values], axis=0).var(ddof=1) / 4
    assert row["estimate"] == pytest.approx(np.mean([own.mean() for own in values]))
    assert row["se"] ** 2 == pytest.approx(of_runs + sum(map(between_runs, values)) / 9, rel=0.03)
    assert (row["runs"], row["items"]) == (4, 100)


def test_tasks_on_the_same_items_draw_each_item_once():
    values, frame = tasks(np.random.default_rng(13), shared_items=True)
    mean = np.mean(values, axis=0)
    row = boot.ci(frame, macro="task", **MEAN).iloc[0]
    assert row["se"] ** 2 == pytest.approx(run_term(mean) + between_runs(mean), rel=0.03)


def test_by_task_adds_each_tasks_own_row():
    frame = pd.concat(messy_table(seed).assign(task=name) for seed, name in enumerate("xyz"))
    both = boot.diff(frame, macro="task", by="task")
    assert both["task"].tolist() == ["x", "y", "z", ""]
    assert_same(both[:3][NUMBERS], boot.diff(frame, by="task", method="crossed-t")[NUMBERS])
    gains = [
        roc_auc_score(t.label, t.d) - roc_auc_score(t.label, t.e) for _, t in frame.groupby("task")
    ]
    assert both["estimate"][3] == pytest.approx(np.mean(gains))


def test_own_seeds_over_several_tasks():
    frame = pd.concat(two_models(seed).assign(task=seed) for seed in (14, 15))
    each = boot.diff(frame, by="task", method="crossed-t")
    row = boot.diff(frame, macro="task").iloc[0]
    assert row["estimate"] == pytest.approx(each["estimate"].mean())
    assert row["low"] < row["estimate"] < row["high"]
    assert row["runs"] == 8
    with pytest.raises(InputError, match="'b' lacks 180 of 360 rows"):
        boot.diff(frame.query("task == 14 or model == 'a'"), macro="task", unpaired="runs")


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        (dict(fixed="runs,items"), "nothing random"),
        (dict(fixed="runs", method="two-level"), "fixed runs.*crossed-t"),
        (dict(fixed="items", method="crossed"), "fixed items.*crossed-t"),
        (dict(unpaired="rows", method="two-level"), "unpaired rows.*crossed-t"),
        (dict(unpaired="runs", method="crossed", interval="bca"), "bca.*unpaired runs"),
        (dict(unpaired="runs", method="sampling-level", exact=True), "exact.*unpaired runs"),
        (dict(fixed="runs", cross_validation=True), "Give one of them"),
    ],
)
def test_a_design_that_a_method_has_no_form_for_is_refused(options, parts):
    with pytest.raises(InputError, match=parts):
        boot.diff(messy_table(0), **options)


@pytest.mark.parametrize(
    "options", [dict(unpaired="runs"), dict(unpaired="rows"), dict(macro="task")]
)
def test_no_design_depends_on_threads_or_row_order(options):
    frame = pd.concat(two_models(seed, runs=(4, 4)).assign(task=seed) for seed in (16, 17))
    options = {"by": "task", **options}
    expected = boot.diff(frame, threads=1, **options)
    assert_same(boot.diff(frame.sample(frac=1, random_state=0), threads=3, **options), expected)


def test_too_many_values_to_hold_are_refused_at_once():
    frame = pd.DataFrame(np.eye(200)).add_prefix("s")
    with pytest.raises(InputError, match=r"Lower resamples=.* to 333,333"):
        boot.ci(frame, metric="mean", score=list(frame), resamples=10**6)
