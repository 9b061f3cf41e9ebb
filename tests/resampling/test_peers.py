"""Published methods, written out literally, on synthetic data: these run in any clone."""

import numpy as np
import pytest
from scipy import stats

import boot


def pair_scores(label, score):
    """`[positive, negative]`: 1 where the pair is in the right order, and a half for a tie."""
    positives, negatives = score[label, None], score[~label]
    return (positives > negatives) + (positives == negatives) / 2


@pytest.mark.parametrize("seed", range(3))
def test_delong_and_others_1988(seed):
    rng = np.random.default_rng(seed)
    label = rng.random(90) < 0.4
    d, e = (label * [[1.2], [0.6]] + rng.normal(size=90) + rng.normal(size=(2, 90))).round()
    gaps = pair_scores(label, d) - pair_scores(label, e)
    variance = sum(gaps.mean(axis=1 - axis).var(ddof=1) / gaps.shape[axis] for axis in (0, 1))
    row = boot.diff({"label": label, "d": d, "e": e}, method="delong").iloc[0]
    expected = stats.norm.interval(0.95, gaps.mean(), variance**0.5)
    assert [row["low"], row["high"]] == pytest.approx(expected, abs=1e-12)


def reader_study(seed, readers=6, cases=160):
    """Five ratings, `[modality, reader, case]`."""
    rng = np.random.default_rng(seed)
    label = np.arange(cases) % 2 == 0
    skill = 1.2 + rng.normal(0, 0.25, (2, readers, 1))
    latent = label * skill + rng.normal(0, 0.6, (2, 1, cases)) + rng.normal(0, 0.6, cases)
    return label, (latent + rng.normal(0, 0.6, latent.shape)).round().clip(-1, 3)


def obuchowski_rockette(label, ratings, fixed):
    """The difference's standard error and degrees of freedom, with jackknife covariances."""
    _, readers, cases = ratings.shape

    def gaps(kept):
        first, second = ([pair_scores(label[kept], own[kept]).mean() for own in m] for m in ratings)
        return np.subtract(first, second)

    left_out = np.array([gaps(np.arange(cases) != case) for case in range(cases)])
    covariances = np.cov(left_out.T, bias=True) * (cases - 1)
    of_readers = gaps(np.ones(cases, bool)).var(ddof=1) / readers
    if fixed:
        return {
            "runs": (covariances.mean() ** 0.5, np.inf),
            "items": (of_readers**0.5, readers - 1),
        }[fixed]
    variance = of_readers + max(covariances[~np.eye(readers, dtype=bool)].mean(), 0)
    return variance**0.5, (variance / of_readers) ** 2 * (readers - 1)  # Hillis (2007)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fixed", [None, "runs", "items"])
def test_obuchowski_and_rockette_1995(seed, fixed):
    label, ratings = reader_study(seed)
    se, df = obuchowski_rockette(label, ratings, fixed)
    data = {"label": label, "d": ratings[0], "e": ratings[1]}
    row = boot.diff(data, method="crossed-t", fixed=fixed, resamples=20_000).iloc[0]
    assert row["se"] == pytest.approx(se, rel=0.03)
    facing_zero = row["low"] if row["estimate"] > 0 else row["high"]
    assert 0.97 < abs(row["estimate"] - facing_zero) / (stats.t.ppf(0.975, df) * se) < 1.12
    assert 0.97 < (row["high"] - row["low"]) / (2 * stats.t.ppf(0.975, df) * se) < 1.2
