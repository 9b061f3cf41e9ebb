import itertools
import math

import numpy as np
import pytest
from scipy import stats

from boot.bagging.variance import (
    correlation_change_p,
    distinct_share,
    measure_formula,
    solved_correlation,
    spread_change_p,
)


def law_of(votes, rows=None):
    """`votes` is [set, tree, point], each from -1 to +1."""
    rows = rows or [np.arange(votes.shape[2])] * len(votes)
    shares = np.stack([(1 - votes) / 2, (1 + votes) / 2], axis=-1)
    shares = [own[:, tested] for own, tested in zip(shares, rows, strict=True)]
    means = [own.mean(axis=0) for own in shares]
    variances = [own.var(axis=0, ddof=1).sum(axis=1) for own in shares]
    return measure_formula(rows, means, variances, votes.shape[1])


def correlated_votes(generator, rho, sets, trees, points):
    """Each tree repeats its set's vote with probability √ρ, and otherwise tosses a coin."""
    shared = generator.choice([-1, 1], (sets, 1, points))
    own = generator.choice([-1, 1], (sets, trees, points))
    return np.where(generator.random(own.shape) < math.sqrt(rho), shared, own)


def test_published_standard_deviations_give_their_rho():
    assert solved_correlation(2.6213, 1.7713, 50) == pytest.approx(0.45, abs=0.005)
    assert math.isnan(solved_correlation(0, 1, 50))


def test_distinct_share_by_enumeration():
    shares = [len(set(drawn)) / 4 for drawn in itertools.product(range(4), repeat=4)]
    assert distinct_share(4) == pytest.approx(np.mean(shares))


def test_the_floor_is_the_mean_covariance_of_pairs_of_trees():
    votes = correlated_votes(np.random.default_rng(0), 0.4, sets=8, trees=5, points=6)
    covariances = np.mean([np.cov(votes[:, :, point].T) for point in range(6)], axis=0)
    # Trees are exchangeable, so both estimate ρσ²; they differ by the trees' own means.
    offsets = votes.mean(axis=0).var(axis=0, ddof=1).mean()
    within = votes.var(axis=1, ddof=1).mean()
    pairs = covariances[np.triu_indices(5, 1)].mean()
    assert law_of(votes).floor == pytest.approx(pairs + (within - 8 * offsets) / (7 * 5))


@pytest.mark.parametrize("rho", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("tested", [2000, 500])
def test_a_known_rho_is_recovered_and_predicts_another_size(rho, tested):
    generator = np.random.default_rng(1)
    rows = [generator.permutation(2000)[:tested] for _ in range(20)]
    formula = law_of(correlated_votes(generator, rho, 20, 4, 2000), rows)
    assert (formula.correlation, formula.variance) == pytest.approx((rho, 1), abs=0.02)
    larger = correlated_votes(generator, rho, 20, 25, 1000).mean(axis=1)
    assert formula.at(25) == pytest.approx(larger.var(axis=0, ddof=1).mean(), abs=0.025)


def test_the_jackknife_leaves_each_set_out():
    generator = np.random.default_rng(2)
    votes = correlated_votes(generator, 0.5, 5, 6, 30)
    rows = [generator.permutation(30)[:15] for _ in range(5)]
    literal = [law_of(np.delete(votes, n, 0), rows[:n] + rows[n + 1 :]) for n in range(5)]
    assert law_of(votes, rows).jackknife == pytest.approx(
        [formula.correlation for formula in literal]
    )


def test_rho_is_undefined_without_variance_or_a_point_tested_twice():
    assert math.isnan(law_of(np.ones((3, 4, 5))).correlation)
    assert math.isnan(law_of(np.ones((2, 4, 2)), [np.array([0]), np.array([1])]).variance)


def test_equal_rho_is_seldom_called_a_change():
    generator = np.random.default_rng(3)

    def p(second):
        formulas = (law_of(correlated_votes(generator, rho, 12, 6, 40)) for rho in (0.3, second))
        return correlation_change_p(*formulas)

    alarms = sum(p(0.3) < 0.05 for _ in range(150))
    assert stats.binomtest(alarms, 150, 0.05, alternative="greater").pvalue > 0.01
    assert p(0.6) < 0.01


def test_a_change_of_spread_is_found_and_one_outlier_is_none():
    generator = np.random.default_rng(4)

    def alarms(scale):
        shared, own, other = generator.standard_t(5, (3, 400, 100))
        p = map(spread_change_p, shared + own, scale * (shared + other))
        return sum(each < 0.05 for each in p)

    assert stats.binomtest(alarms(1), 400, 0.05, alternative="greater").pvalue > 0.01
    assert alarms(0.6) > 360
    steady = generator.normal(size=100)
    assert spread_change_p(np.append(steady[:-1], 15), steady) > 0.2
    assert math.isnan(spread_change_p(steady[:2], steady[2:4]))
