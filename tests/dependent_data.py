"""Synthetic tables whose rows are not independent. Two models in a table are equally good."""

import numpy as np
import pandas as pd
from scipy import signal


def clustered(rng, clusters=40, size=15, alike=0.3):
    """Losses of users with ragged numbers of rows. Each user suits one model better."""
    user = np.repeat(np.arange(clusters), rng.poisson(size, clusters) + 1)
    table = pd.DataFrame({"who": [f"u{number}" for number in user]})
    for name in "ab":
        shared = np.sqrt(alike) * rng.normal(size=clusters)[user]
        table[name] = 5 + shared + np.sqrt(1 - alike) * rng.normal(size=len(user))
    return table.sample(frac=1, random_state=rng).reset_index(drop=True)


def with_covariates(rng, rows=600):
    """Independent patients, with covariates that matter, predicted classes and a rounded score."""
    age, grade = rng.integers(20, 90, rows), rng.integers(1, 8, rows)
    label = rng.random(rows) < 1 / (1 + np.exp((55 - age) / 15 + (4 - grade) / 3))
    a = label + (age - 55) / 25 + rng.normal(size=rows)
    b = label + (grade - 4) / 2 + rng.normal(size=rows)
    columns = dict(label=label.astype(int), a=a, b=b, age=age, grade=grade)
    columns["region"] = rng.choice(list("ABCDEFGH"), rows)
    columns["stars"] = np.round(3 * a).astype(int)
    columns["decided"] = (a > 0.5).astype(int)
    columns["length"] = rng.poisson(30, rows)
    return pd.DataFrame(columns)


def autoregressive(rng, shape, correlation):
    """Stationary series with variance 1, along the last axis."""
    noise = rng.normal(size=shape)
    noise[..., 1:] *= np.sqrt(1 - correlation**2)
    return signal.lfilter([1], [1, -correlation], noise)


def forecasts(rng, rows=500, correlation=0.0, cycle=0.0, series=1):
    """Hourly forecasts. With a `cycle`, errors are larger by day and recur at the same hour."""
    table = pd.DataFrame(
        {"timestamp": np.tile(pd.date_range("2025-01-01", periods=rows, freq="h"), series)}
    )
    table["y"] = 50 + rng.normal(size=rows * series)
    for name in "ab":
        errors = autoregressive(rng, (series, rows), correlation)
        if series > 1:
            errors = np.sqrt(0.5) * (errors + autoregressive(rng, rows, correlation))
        if cycle:
            by_hour = autoregressive(rng, (24, rows // 24 + 1), cycle).T.ravel()[:rows]
            errors = (errors + by_hour) * (1 + 0.6 * np.sin(np.arange(rows) * np.pi / 12))
        table[name] = table.y + errors.ravel()
    return table


def leaderboard(rng, models, items=300, spread=0.0):
    """Return hits of models that share the items' difficulty, and each one's true accuracy."""
    from scipy.stats import norm

    skill = 0.6 + spread * rng.normal(size=models)
    latent = np.sqrt(0.4) * rng.normal(size=(items, 1))
    latent = latent + np.sqrt(0.6) * rng.normal(size=(items, models))
    names = [f"m{number}" for number in range(models)]
    table = pd.DataFrame((latent < skill).astype(float), columns=names)
    return table.assign(item=range(items)), dict(zip(names, norm.cdf(skill), strict=True))
