"""Synthetic populations that share no code with the package's simulator.

A population is called with a generator and the numbers of runs and items. It gives the columns of
one study, as arrays that broadcast to `[run, row]`: the scores `a` and `b` and, where it has them,
`label`, `weight` and `item`. Without `item`, each row of a run is an item.
"""

import numpy as np
from scipy.special import expit, ndtr, ndtri, softmax


def latent(rng, runs, items, of_items=0.7, run_sd=0.0, alike=0.5):
    """`[model, run, item]`: a unit normal, of which items make a share, plus a run's effect."""

    def effects(*shape):
        own = rng.normal(size=(2, *shape))
        return alike**0.5 * rng.normal(size=shape) + (1 - alike) ** 0.5 * own

    within = of_items**0.5 * effects(1, items) + (1 - of_items) ** 0.5 * effects(runs, items)
    return within + run_sd * rng.normal(size=(2, runs, 1))


def right_or_wrong(rng, runs, items, rates, **effects):
    """0/1 scores of two models."""
    a, b = latent(rng, runs, items, **effects) < ndtri(rates)[:, None, None]
    return dict(a=a * 1.0, b=b * 1.0)


def regressions(rng, runs, items, loss, flips=0.0):
    """`a` is `b`, but fails a share of the items in every run. Both also fail at random."""
    hard = rng.random(items)
    a, b = rng.random((2, runs, items)) >= flips / 2
    return dict(a=(a & (hard > 0.1 + loss)) * 1.0, b=(b & (hard > 0.1)) * 1.0)


def log_losses(rng, runs, items, slope=4.5, margins=(1.65, 1.5), **effects):
    """Confident models: nearly every loss is tiny, and a few are large."""
    margin = latent(rng, runs, items, **effects) + np.reshape(margins, (2, 1, 1))
    a, b = np.logaddexp(0, -slope * margin)
    return dict(a=a, b=b)


def squared_errors(rng, runs, items, df=5, run_sd=0.0):
    """Errors with Student's tails, mostly the item's."""
    errors = 0.9 * rng.standard_t(df, items) + 0.44 * rng.standard_t(df, (2, runs, items))
    a, b = errors**2 * rng.lognormal(0, run_sd, (2, runs, 1))
    return dict(a=a, b=1.1 * b)


def unequal_rows(rng, runs, items, sigma=1.5, run_sd=0.0, binary=False):
    """Items with lognormal numbers of rows, which share their item's effect."""
    sizes = np.ceil(rng.lognormal(0, sigma, items)).astype(int)
    item = np.repeat(np.arange(items), sizes)
    values = latent(rng, runs, items, run_sd=run_sd)[..., item]
    a, b = values + 0.5 * rng.normal(size=values.shape)
    return (
        dict(a=(a < 1) * 1.0, b=(b < 0.8) * 1.0, item=item) if binary else dict(a=a, b=b, item=item)
    )


def importance_weights(rng, runs, items, sigma=1.5, tie=0.5, run_sd=0.0, binary=True):
    """Lognormal weights, which are larger on the harder items."""
    hard = rng.normal(size=items)
    values = tie * hard + (1 - tie**2) ** 0.5 * latent(rng, runs, items, run_sd=run_sd)
    a, b = (values < np.reshape((1.2, 1.0), (2, 1, 1))) * 1.0 if binary else values
    return dict(a=a, b=b, weight=np.exp(sigma * hard))


def detectors(rng, runs, items, aucs, prevalence=0.5, shifts=(0, 0), run_sd=0.0, **effects):
    """Binormal scores. Each run has its own skill, and a shift of all its scores."""
    label = rng.random(items) < prevalence
    skill = 2**0.5 * ndtri(aucs)[:, None, None] + np.reshape(run_sd, (-1, 1, 1)) * rng.normal(
        size=(2, runs, 1)
    )
    shift = np.reshape(shifts, (2, 1, 1)) * rng.normal(size=(2, runs, 1))
    a, b = latent(rng, runs, items, **effects) + skill * label + shift
    return dict(a=a, b=b, label=label)


def probabilities(rng, runs, items, sharpness=1.0, **options):
    """Those detectors' chances of a positive: calibrated, or too sure above a sharpness of 1."""
    study = detectors(rng, runs, items, **options)
    prevalence = options.get("prevalence", 0.5)
    for name, auc in zip("ab", options["aucs"], strict=True):
        skill = 2**0.5 * ndtri(auc)
        odds = skill * (study[name] - skill / 2) + np.log(prevalence / (1 - prevalence))
        study[name] = expit(sharpness * odds)
    return study


def class_probabilities(rng, runs, items, classes, skills, balance, run_sd=0.0, **effects):
    """Scores `[run, item, class]`. Each class is `balance` times as common as the last."""
    shares = balance ** np.arange(classes, dtype=float)
    label = rng.choice(classes, items, p=shares / shares.sum())
    skill = np.reshape(skills, (2, 1, 1, 1)) + run_sd * rng.normal(size=(2, runs, 1, 1))
    logits = latent(rng, runs, items * classes, **effects).reshape(2, runs, items, classes)
    a, b = softmax(skill * (logits + skill * (label[:, None] == np.arange(classes))), axis=3)
    return dict(a=a, b=b, label=label)


def attempts(rng, runs, items, rates, samples, run_sd=0.0, alike=0.8):
    """Several 0/1 answers to each item, which has its own chance of a right one."""
    item = np.repeat(np.arange(items), samples)
    ease = latent(rng, runs, items, of_items=0.9, run_sd=run_sd, alike=alike)[..., item]
    a, b = 0.8 * ease + 0.6 * rng.normal(size=ease.shape) < ndtri(rates)[:, None, None]
    return dict(a=a * 1.0, b=b * 1.0, item=item)


def predictions(rng, runs, items, errors=(0.5, 0.55), df=30, run_sd=0.0, **effects):
    """A regression's true values and predictions, with errors as heavy-tailed as Student's."""
    label = rng.normal(size=items)
    size = np.reshape(errors, (2, 1, 1)) * rng.lognormal(0, run_sd, (2, runs, 1))
    tails = np.sqrt(df / rng.chisquare(df, items))
    a, b = label + size * tails * latent(rng, runs, items, **effects)
    return dict(a=a, b=b, label=label)


def near_copy(rng, runs, items, sigma, scale=1.0):
    """Lognormal losses, and the same losses plus 0.01 ± 0.03."""
    b = rng.lognormal(0, sigma, (runs, items))
    return dict(a=scale * (b + rng.normal(0.01, 0.03, b.shape)), b=scale * b)


def small_losses(rng, runs, items, gain):
    """Losses near 0.002, all far below the limit of 1 that their range suggests."""
    a, b = 0.002 * np.exp(0.5 * latent(rng, runs, items, alike=0.8))
    return dict(a=a, b=b * (1 - gain))


def partial_credit(rng, runs, items, zeros):
    """Scores of about 0.95, but 0 on a few items. Each model has its own share of those."""
    credit = rng.beta(38, 2, (2, runs, items))
    a, b = credit * (rng.random((2, 1, items)) >= np.reshape(zeros, (2, 1, 1)))
    return dict(a=a, b=b)


def many_classes(rng, runs, items, classes, tail, accuracies=(0.75, 0.7)):
    """Predicted classes. Class k is as common as 1 / k^tail, and rare classes are harder."""
    shares = np.arange(1.0, classes + 1) ** -tail
    shares /= shares.sum()
    label = rng.choice(classes, items, p=shares)
    ease = latent(rng, runs, items, alike=0.7) - 0.2 * np.log(shares * classes)[label]
    guesses = rng.choice(classes, (2, runs, items), p=shares)
    a, b = np.where(ease < ndtri(accuracies)[:, None, None], label, guesses)
    return dict(a=a, b=b, label=label)


def diverging(rng, runs, items, chance=0.1):
    """0/1 scores, where a run may fail to train and then guesses."""
    rates = np.where(rng.random((2, runs, 1)) < chance, 0.5, 0.9)
    a, b = latent(rng, runs, items) < ndtri(rates)
    return dict(a=a * 1.0, b=b * 1.0)


def roe_metz(rng, runs, items, structure, separation, prevalence):
    """Roe and Metz's reader study with two equal modalities, as in iMRMC's iRoeMetz.

    The structure's letters say whether the data's correlation and the readers' variance are high or
    low.
    """
    case, reader_case, error = (0.3, 0.2, 0.2) if structure[0] == "H" else (0.1, 0.2, 0.6)
    reader = _reader_variance(structure, separation)
    label = rng.permutation(items) < round(prevalence * items)

    def effect(variance, *shape):
        return rng.normal(0, variance**0.5, shape)

    readers = effect(reader, runs, 2) + effect(reader, 2, runs, 2)
    cases = effect(case, items) + effect(case, 2, 1, items) + effect(reader_case, runs, items)
    a, b = separation * label + readers[..., label * 1] + cases + effect(error, 2, runs, items)
    return dict(a=a, b=b, label=label)


def roe_metz_auc(structure, separation):
    return ndtr(separation / np.sqrt(2 + 4 * _reader_variance(structure, separation)))


def _reader_variance(structure, separation):
    return {0.75: 0.011, 1.5: 0.03, 2.5: 0.056}[separation] if structure[1] == "H" else 0.0055
