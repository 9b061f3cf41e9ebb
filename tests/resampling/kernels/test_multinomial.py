import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from boot.kernels.multinomial import draw_counts, key_of, scratch_of
from boot.kernels.vectors import LANES
from boot.resample.draws import new_counts

SURPRISE = 1e-4


def draw(sizes, copies, blocks, seed=0, first_block=0):
    bounds = np.append(0, np.cumsum(sizes))
    copies = np.broadcast_to(copies, (blocks, len(sizes), LANES)).astype(np.uint8, order="C")
    counts = new_counts(blocks, int(bounds[-1]))
    counts[:] = 99
    draw_counts(key_of(seed), first_block, bounds, copies, (0, len(sizes)), counts, scratch_of(0))
    return counts


def fits(observed, expected):
    """A chi-squared test, with the rare outcomes taken together."""
    common = expected > 20
    observed = np.append(observed[common], observed.sum() - observed[common].sum())
    expected = np.append(expected[common], observed.sum() - expected[common].sum())
    kept = expected > 1e-6
    return stats.chisquare(observed[kept], expected[kept]).pvalue > SURPRISE


@given(st.lists(st.integers(1, 700), min_size=1, max_size=5), st.integers(0, 10**6))
def test_every_stratum_gets_exactly_its_draws(sizes, seed):
    copies = np.random.default_rng(seed).choice([0, 0, 1, 1, 2, 3, 7, 14], (2, len(sizes), LANES))
    counts = draw(sizes, copies, 2, seed)
    totals = np.add.reduceat(counts, np.cumsum(sizes) - sizes, axis=1, dtype=int)
    assert (totals == copies * np.array(sizes)[:, None]).all()


@pytest.mark.parametrize("units", [2, 3, 10, 24, 60, 1000, 20_000])
def test_counts_are_binomial_whatever_the_other_lanes_draw(units):
    copies = np.resize([1, 1, 2, 0, 5, 1, 11, 1], LANES)
    counts = draw([units], copies, 200_000 // units)
    for times in (1, 2, 5, 11):
        observed = np.bincount(counts[:, :, copies == times].ravel(), minlength=60)
        law = stats.binom.pmf(np.arange(len(observed)), times * units, 1 / units)
        assert fits(observed, law * observed.sum())


def test_the_far_tail_is_right():
    units = 100_000
    observed = sum(
        np.bincount(draw([units], 1, 1, seed).ravel(), minlength=20) for seed in range(12)
    )
    expected = stats.binom.pmf(np.arange(20), units, 1 / units) * observed.sum()
    assert expected[9] > 20  # a count that 16 bits alone could never give
    assert fits(observed, expected)


@pytest.mark.parametrize("units", [3, 30, 300])
def test_sums_of_units_are_binomial_too(units):
    """Independent Poisson counts would pass a test of single counts, but not this."""
    counts = draw([units], 1, 1000)
    for some in (slice(0, units // 3), slice(0, None, 3)):
        observed = np.bincount(counts[:, some].sum(axis=1, dtype=int).ravel())
        law = stats.binom.pmf(np.arange(len(observed)), units, 1 / 3)
        assert fits(observed, law * observed.sum())
    assert stats.chisquare(counts.sum(axis=(0, 2))).pvalue > SURPRISE


def test_lanes_strata_and_blocks_are_independent():
    counts = draw([40, 40], 1, 400).astype(float)
    series = [counts[:-1, :40], counts[:-1, 40:], counts[1:, :40]]
    columns = np.hstack([each.reshape(-1, LANES) for each in series])
    correlations = np.corrcoef(columns.T)[np.triu_indices(3 * LANES, 1)]
    assert np.abs(correlations).max() < 5.5 / np.sqrt(len(columns))


def test_a_block_does_not_depend_on_its_neighbours():
    assert (draw([50, 7], 1, 6)[4:] == draw([50, 7], 1, 2, first_block=4)).all()
