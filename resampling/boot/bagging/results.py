"""This module summarises an experiment: gains with confidence intervals, and the CSV tables."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from boot.analysis.run import analyse
from boot.arrays import Floats
from boot.bagging.experiment import SINGLE, Experiment, SplitOutcome
from boot.bagging.problem import Synthetic
from boot.bagging.variance import (
    VarianceFormula,
    distinct_share,
    measure_formula,
    solved_correlation,
)
from boot.design.study import Group, Roles, Study
from boot.parallel.workers import Progress
from boot.results.verdicts import verdict_of
from boot_config.analysis import DiffSettings
from boot_config.bagging import BaggingSettings
from boot_config.options import as_list


class Model(NamedTuple):
    """A learner at one size; 1 is the single tree."""

    learner: str
    trees: int

    @property
    def column(self) -> str:
        return f"{self.learner}_{self.trees}"


@dataclass(frozen=True)
class Gain:
    """One model's test accuracy minus another's, in percentage points."""

    model: Model
    against: Model
    sets: int
    gain: float
    low: float
    high: float
    verdict: str
    note: str


def paired_gains(
    trials: Sequence[SplitOutcome],
    pairs: Sequence[tuple[Model, Model]],
    settings: BaggingSettings,
    identical: Collection[tuple[Model, Model]] = (),
) -> list[Gain]:
    """Return each pair's gain, by crossed-t with training sets as runs and test points as items.

    Only the `identical` pairs, whose two sides are the same trees, get an interval without width.
    """
    is_resplit = settings.data is not None and len(trials) > 1
    options = DiffSettings(
        metric="mean",
        average="runs",
        method=("crossed-t",),
        pair=[f"{model.column}:{against.column}" for model, against in pairs],
        # A table's row sways the result when tested and when trained on, as it does with folds.
        cross_validation=is_resplit,
        no_cross_validation=not is_resplit,
        resamples=settings.resamples,
        level=settings.level,
        seed=settings.seed,
        threads=settings.threads,
    )
    group = _as_group(trials, list(dict.fromkeys(model for pair in pairs for model in pair)))
    names = tuple(group.scores)
    study = Study(Roles(names, run="set", item="point"), [group], {name: name for name in names})
    gains = []
    for (model, against), row in zip(pairs, analyse(study, options).rows, strict=True):
        low, high, notes = row.low, row.high, list(row.notes)
        if (model, against) in identical:
            low, high, notes = 0.0, 0.0, ["the same trees"]
        verdict = verdict_of(low, high, None)
        gain, low, high = (100 * value for value in (row.estimate, low, high))
        gains.append(Gain(model, against, len(trials), gain, low, high, verdict, "; ".join(notes)))
    return gains


def _as_group(trials: Sequence[SplitOutcome], models: Sequence[Model]) -> Group:
    run = np.repeat(np.arange(len(trials), dtype=np.int32), [len(t.items) for t in trials])
    seen, item = np.unique(np.concatenate([t.items for t in trials]), return_inverse=True)
    order = np.lexsort((item, run))
    scores = {
        model.column: np.concatenate(
            [trial.scores[model.learner].correct[model.trees] for trial in trials]
        )[order].astype(np.float64)
        for model in models
    }
    return Group(
        key={},
        run=run,
        item=item[order].astype(np.int32),
        label=None,
        weight=None,
        scores=scores,
        run_names=[str(number + 1) for number in range(len(trials))],
        items=len(seen),
    )


@dataclass(frozen=True, eq=False)
class Results:
    """Accuracies are in percent, and gains in percentage points."""

    experiment: Experiment
    trials: Sequence[SplitOutcome]
    formulas: Mapping[str, VarianceFormula]
    # Over all training sets: bagged against single, each size against the one before, and the
    # forest against bagged deep trees.
    gains: Sequence[Gain]
    # On the first training set alone: each learner's largest ensemble against the one before.
    last_steps: Sequence[Gain]

    @property
    def is_synthetic(self) -> bool:
        return isinstance(self.experiment.problem, Synthetic)

    @property
    def set_noun(self) -> str:
        return "training set" if self.is_synthetic else "split"

    def accuracies(self, learner: str, trees: int) -> Floats:
        return np.array([trial.accuracy(learner, trees) for trial in self.trials])

    def sd(self, learner: str, trees: int) -> float:
        # Rounding keeps equal accuracies from showing a spread.
        return round(float(self.accuracies(learner, trees).std(ddof=1)), 12)

    def solved_correlation(self, learner: str) -> float:
        trees = self.experiment.trees
        return solved_correlation(self.sd(learner, SINGLE), self.sd(learner, trees), trees)

    def gain(self, model: Model, against: Model) -> Gain:
        return next(gain for gain in self.gains if (gain.model, gain.against) == (model, against))


def measure(experiment: Experiment, progress: Progress | None = None) -> Results:
    settings, trials = experiment.settings, experiment.run(progress)
    names = [learner.name for learner in experiment.learners]
    formulas = {
        name: measure_formula(
            [trial.rows for trial in trials],
            [trial.scores[name].mean_vote for trial in trials],
            [trial.scores[name].vote_variance for trial in trials],
            experiment.trees,
        )
        for name in names
    }
    pairs = [(Model(name, size), Model(name, SINGLE)) for name in names for size in settings.trees]
    steps = list(pairwise(settings.trees))
    pairs += [(Model(name, more), Model(name, fewer)) for name in names for fewer, more in steps]
    pairs.append((Model("forest", experiment.trees), Model("deep", experiment.trees)))
    deep, _, forest = experiment.learners
    identical = pairs[-1:] if forest.features_per_split == deep.features_per_split else []
    *_, before, last = settings.shown_trees
    last_steps = [(Model(name, last), Model(name, before)) for name in names]
    return Results(
        experiment,
        trials,
        formulas,
        paired_gains(trials, pairs, settings, identical),
        paired_gains(trials[:1], last_steps, settings),
    )


def accuracy_table(results: Results) -> pd.DataFrame:
    first = results.trials[0]
    rows = [
        (name, size, first.accuracy(name, size), training, score.leaves if size == SINGLE else None)
        for name, score in first.scores.items()
        for size, training in score.training_accuracy.items()
    ]
    frame = pd.DataFrame(rows, columns=["learner", "trees", "test", "train", "leaves"])
    return frame.astype({"leaves": "Int64"})


def _accuracies_by_model(results: Results) -> list[tuple[str, int, Floats]]:
    sizes = (SINGLE, *results.experiment.settings.trees)
    return [
        (name, size, results.accuracies(name, size)) for name in results.formulas for size in sizes
    ]


def stability_table(results: Results) -> pd.DataFrame:
    rows = [
        (name, size, values.mean(), results.sd(name, size), values.min(), values.max())
        for name, size, values in _accuracies_by_model(results)
    ]
    return pd.DataFrame(rows, columns=["learner", "trees", "mean", "sd", "min", "max"])


def sets_table(results: Results) -> pd.DataFrame:
    rows = [
        (name, size, number, accuracy)
        for name, size, values in _accuracies_by_model(results)
        for number, accuracy in enumerate(values, start=1)
    ]
    return pd.DataFrame(rows, columns=["learner", "trees", "set", "test"])


def distinct_table(results: Results) -> pd.DataFrame:
    shares = np.concatenate([trial.distinct for trial in results.trials])
    sizes = [trial.train_size for trial in results.trials]
    row = {
        "points": round(sum(sizes) / len(sizes)),
        "resamples": len(shares),
        "measured": 100 * shares.mean(),
        "expected": 100 * np.mean([distinct_share(size) for size in sizes]),
        "limit": 100 * (1 - np.exp(-1)),
    }
    return pd.DataFrame([row])


def variance_table(results: Results) -> pd.DataFrame:
    trees = results.experiment.trees
    return pd.DataFrame(
        {
            "learner": name,
            "trees": trees,
            "rho_solved": results.solved_correlation(name),
            "rho_measured": formula.correlation,
            "tree_variance": formula.variance,
            "bagged_variance": formula.at(trees),
            "floor": formula.floor,
        }
        for name, formula in results.formulas.items()
    )


def gains_table(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "learner": gain.model.learner,
            "trees": gain.model.trees,
            "against": gain.against.learner,
            "against_trees": gain.against.trees,
            "sets": gain.sets,
            "gain": gain.gain,
            "low": gain.low,
            "high": gain.high,
            "level": results.experiment.settings.level,
            "verdict": gain.verdict,
            "note": gain.note,
        }
        for gain in (*results.gains, *results.last_steps)
    )


def curve_table(results: Results) -> pd.DataFrame:
    rows = []
    for name in results.formulas:
        curves = np.array([trial.scores[name].curve for trial in results.trials])
        for size, values in zip(results.experiment.curve_sizes, curves.T, strict=True):
            percentiles = np.percentile(values, [50, 10, 90])
            rows.append((name, size, values.mean(), values.std(ddof=1), *percentiles))
    columns = ["learner", "bagged_trees", "mean", "sd", "median", "p10", "p90"]
    return pd.DataFrame(rows, columns=columns)


def time_table(results: Results) -> pd.DataFrame:
    """Each mean is over the training sets that grew so many trees."""
    rows = [
        (name, size, seconds)
        for trial in results.trials
        for name, score in trial.scores.items()
        for size, seconds in score.seconds.items()
    ]
    frame = pd.DataFrame(rows, columns=["learner", "trees", "seconds"])
    return frame.groupby(["learner", "trees"], sort=False, as_index=False).mean()


def settings_table(results: Results) -> pd.DataFrame:
    """List the options that produce these results again, with every default filled in."""
    experiment = results.experiment
    problem, settings = experiment.problem, experiment.settings
    used = dict(settings) | {
        "train_size": problem.train_size,
        "test_size": problem.test_size,
        "max_features": experiment.learners[-1].features_per_split,
        "data": settings.source,
        "sets": settings.set_count,
        "threads": None,
    }
    if isinstance(problem, Synthetic):
        used |= {"slope": problem.slope, "noise": problem.noise}
    texts = {name: ",".join(map(str, as_list(value))) for name, value in used.items()}
    given = [(name, text) for name, text in texts.items() if text and used[name] is not False]
    return pd.DataFrame(given, columns=["option", "value"])
