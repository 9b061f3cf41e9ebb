import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from boot.simulation.model import Design, as_frame, simulate

designs = st.builds(
    Design,
    runs=st.integers(1, 12),
    items=st.integers(1, 30),
    rows_per_item=st.integers(1, 3),
    overlap=st.sampled_from(["shared", "ragged", "disjoint"]),
    labels=st.sampled_from(["fixed", "redrawn"]),
    label_per_row=st.booleans(),
    levels=st.sampled_from([0, 2, 5]),
    weight_sd=st.sampled_from([0, 1]),
)


def draw(**fields):
    return simulate(Design(**fields), np.random.default_rng(0))


@given(designs, st.integers(0, 99))
def test_a_study_is_in_canonical_order_and_follows_from_its_seed(design, seed):
    group = simulate(design, np.random.default_rng(seed))
    assert np.all(np.diff(group.run.astype(int) * group.items + group.item) >= 0)
    assert set(group.run) == set(range(design.runs))
    assert set(group.item) == set(range(group.items))
    assert group.run.dtype == group.item.dtype == np.int32
    assert as_frame(group).equals(as_frame(simulate(design, np.random.default_rng(seed))))


@pytest.mark.parametrize("labels", ["fixed", "redrawn"])
@pytest.mark.parametrize("per_row", [False, True])
def test_labels_vary_only_where_the_design_says(labels, per_row):
    rows = as_frame(draw(items=500, rows_per_item=3, labels=labels, label_per_row=per_row))
    assert (rows.groupby(["item", "attack"]).label.nunique().max() > 1) == (labels == "redrawn")
    assert (rows.groupby(["run", "item"]).label.nunique().max() > 1) == per_row
    assert rows.label.mean() == pytest.approx(0.3, abs=0.06)


def test_overlap():
    assert set(np.bincount(draw(overlap="shared").item)) == {10}
    assert set(np.bincount(draw(overlap="disjoint").item)) == {1}
    sizes = np.bincount(draw(overlap="ragged").run)
    assert 18 <= sizes.min() < sizes.max() <= 54


@pytest.mark.parametrize("common", [0.7, -0.4])
def test_item_effects_persist_and_are_partly_common(common):
    group = draw(
        runs=2, items=40_000, prevalence=0, item_sd=2, noise_sd=1, item_common=common, run_sd=0
    )
    d, e = (group.scores[name].reshape(2, -1) for name in "de")
    assert np.cov(d)[0] == pytest.approx([5, 4], rel=0.03)
    assert np.cov(d[0], e[1])[0, 1] == pytest.approx(4 * common, abs=0.1)


def test_skew_puts_the_long_tail_towards_the_other_class():
    group = draw(runs=1, items=400_000, item_sd=0, skew=1.5)
    assert stats.skew(group.scores["d"][~group.label]) == pytest.approx(1.5, abs=0.1)
    assert stats.skew(group.scores["d"][group.label]) == pytest.approx(-1.5, abs=0.1)
