"""Designs whose settings are drawn at random, to confirm crossed-t on settings it has not met."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtri

import learners
import populations as synthetic
import real_populations as real
from layouts import Fixed, Unshared, in_tasks
from outside import SUBJECTS, Outside
from outside_designs import AUC, DIFFERENCE, MEAN, POOLED, regressions, roe_metz
from real_populations import Finite


class Chooser:
    def __init__(self, seed):
        self._rng = np.random.default_rng(seed)

    def __call__(self, *choices):
        return choices[self._rng.integers(len(choices))]

    def effects(self, runs):
        """With one run there is no new run to speak of."""
        return dict(
            of_items=self(0.3, 0.6, 0.85),
            alike=self(0.3, 0.6, 0.9),
            run_sd=self(0.0, 0.08, 0.2) * (runs > 1),
        )


def drawn(population, runs, items, options, **settings):
    name = ", ".join(f"{key} {value}" for key, value in settings.items())
    return Outside(
        f"{population.__name__}: {name}", partial(population, **settings), runs, items, options
    )


def hits(pick):
    runs, rate = pick(1, 3, 4, 8), pick(0.7, 0.88, 0.96, 0.993)
    rates = rate, round(rate - pick(0, 0.01, 0.04), 3)
    return drawn(
        synthetic.right_or_wrong,
        runs,
        pick(50, 150, 400, 1000),
        MEAN,
        rates=rates,
        **pick.effects(runs),
    )


def gates(pick):
    size = pick(1, 2, 4, 8), pick(40, 150, 300, 700)
    return regressions([size], pick(0.004, 0.015, 0.03, 0.06), pick(0, 0.01, 0.05, 0.1))[0]


def worse_models(pick):
    """The first model errs 1.25 to 2 times as much, as at the margin of a gate."""
    runs, items, times = pick(1, 3, 5, 10), pick(200, 500, 1500), pick(1.25, 1.5, 2)
    gap = pick(0.015, 0.04, 0.1)
    pair = round(1 - times * gap, 4), 1 - gap
    population, options, settings = pick(
        (synthetic.right_or_wrong, MEAN, dict(rates=pair)),
        (synthetic.detectors, AUC, dict(aucs=pair, prevalence=pick(0.25, 0.5))),
        (synthetic.log_losses, MEAN, dict(margins=tuple(ndtri(pair).round(2).tolist()))),
    )
    design = drawn(population, runs, items, options, **settings, **pick.effects(runs))
    return replace(design, **DIFFERENCE)


def shifted_runs(pick):
    shift, auc = pick(0.3, 0.6, 1.5), pick(0.7, 0.8, 0.93)
    settings = dict(
        aucs=(auc, auc), shifts=(shift, pick(0, 0, shift / 2)), prevalence=pick(0.2, 0.5)
    )
    runs = pick(3, 4, 6, 12)
    return drawn(
        synthetic.detectors, runs, pick(100, 300), POOLED, **settings, **pick.effects(runs)
    )


def skewed_losses(pick, sizes):
    runs, items = pick(1, 3, 4, 8), pick(*sizes)
    if pick(True, False):
        settings = dict(slope=pick(2.5, 4, 6), margins=pick((1.2, 1.1), (1.7, 1.7)))
        return drawn(synthetic.log_losses, runs, items, MEAN, **settings, **pick.effects(runs))
    settings = dict(df=pick(5, 7, 12), run_sd=pick(0, 0.15) * (runs > 1))
    return drawn(synthetic.squared_errors, runs, items, MEAN, **settings)


def unequal_items(pick):
    runs = pick(1, 3, 6)
    settings = dict(
        sigma=pick(0.8, 1.2, 1.5), run_sd=pick(0, 0.1) * (runs > 1), binary=pick(True, False)
    )
    if pick(True, False):
        return drawn(synthetic.unequal_rows, runs, pick(40, 80, 150), MEAN, **settings)
    return drawn(
        synthetic.importance_weights, runs, pick(150, 400), MEAN, tie=pick(0.2, 0.5), **settings
    )


def real_scores():
    designs = [
        (real.forest_and_tree, AUC, [(5, 150), (6, 500)]),
        (real.sgd_and_averaged_sgd, AUC, [(5, 300)]),
        (real.sgd_and_averaged_sgd, POOLED, [(6, 500)]),
        (real.logistic_log_losses, MEAN, [(4, 300)]),
    ]
    if real.PUBLIC_DATA.exists():
        designs += [
            (real.ecg_seeds, AUC, [(5, 250)]),
            (real.ecg_log_losses, MEAN, [(4, 400)]),
            (real.viper, AUC, [(3, 250), (6, 120)]),
            (real.mitotic, AUC, [(5, 80), (7, 120)]),
            (real.vandyke, AUC, [(8, 200)]),
            (real.rocr_hiv, AUC, [(1, 200), (1, 800)]),
            (real.polis, POOLED, [(5, 50), (10, 60)]),
        ]
    return [
        Outside(f"{table.__name__}, {options['average']}", Finite(table), *size, options)
        for table, options, sizes in designs
        for size in sizes
    ]


def cross_validation():
    options = dict(metric="auc,accuracy", threshold=0.5, average="runs", cross_validation=True)
    splits = (learners.folds, 10), (learners.folds, 30), (learners.random_splits, 10)

    def designs(learner, signal):
        population = partial(learners.cross_validated, learner=learner, signal=signal)
        return [
            Outside(
                f"{learner.__name__}, signal {signal}, {split.__name__}",
                partial(population, splits=split),
                runs,
                200,
                options,
                **DIFFERENCE,
                truth=(0, 0),
            )
            for split, runs in splits
        ]

    return {
        "5 nearest neighbours": designs(learners.nearest_neighbours, 0.5),
        "Nearest mean, no signal": designs(learners.nearest_mean, 0),
        "Nearest mean, weak signal": designs(learners.nearest_mean, 0.25),
        "Tree": designs(learners.tree, 0.5),
    }


def fresh(seed):
    pick = Chooser(seed)

    def some(count, draw, *more):
        return [draw(pick, *more) for _ in range(count)]

    return {
        "0/1 scores": some(16, hits),
        "A model that loses a few items": some(12, gates),
        "Pooled AUC of shifted runs": some(10, shifted_runs),
        "Skewed losses, 100 to 200 items": some(8, skewed_losses, (100, 200)),
        "Skewed losses, 500 to 1,000 items": some(8, skewed_losses, (500, 1000)),
        "Unequal rows or weights": some(12, unequal_items),
        "Trained models and real tables": real_scores(),
        "Roe–Metz reader studies": roe_metz([(3, 150, 0.5), (5, 200, 0.25), (10, 100, 0.5)]),
        "A worse model": some(24, worse_models),
    }


def binary_models(pick, metrics):
    runs, auc = pick(1, 3, 5, 10), pick(0.75, 0.85, 0.92)
    settings = dict(
        aucs=(auc, round(auc - pick(0, 0.03), 2)),
        prevalence=pick(0.25, 0.5),
        sharpness=pick(1, 1.5),
    )
    options = dict(metric=metrics, average="runs")
    if "accuracy" in metrics:
        options["threshold"] = 0.5
    return drawn(
        synthetic.probabilities,
        runs,
        pick(200, 400, 800),
        options,
        **settings,
        **pick.effects(runs),
    )


def several_classes(pick):
    runs, skill = pick(1, 3, 5, 10), pick(1.2, 2.2)
    settings = dict(
        classes=pick(3, 5, 8), skills=(skill, skill - pick(0, 0.2)), balance=pick(1, 0.8)
    )
    options = dict(
        metric="accuracy,balanced-accuracy,macro-f1,mcc,kappa,log-loss,brier,auc,ap", average="runs"
    )
    return drawn(
        synthetic.class_probabilities,
        runs,
        pick(250, 500),
        options,
        **settings,
        **pick.effects(runs),
    )


def regression_models(pick):
    runs, error = pick(1, 3, 5, 10), pick(0.3, 0.6, 0.9)
    settings = dict(errors=(error, round(error * pick(1, 1.1), 2)), df=pick(8, 30, 1000))
    options = dict(metric="mae,rmse,r2", average="runs")
    return drawn(
        synthetic.predictions, runs, pick(100, 250, 600), options, **settings, **pick.effects(runs)
    )


def sampled_answers(pick):
    runs, rate = pick(1, 3, 5), pick(0.15, 0.4, 0.6)
    settings = dict(
        rates=(rate, round(rate - pick(0, 0.05), 2)),
        samples=pick(5, 10),
        run_sd=pick(0, 0.1) * (runs > 1),
    )
    return drawn(
        synthetic.attempts,
        runs,
        pick(80, 160, 400),
        dict(metric="pass@1,pass@3", average="runs"),
        **settings,
    )


def by_metric(seed, count=6):
    pick = Chooser(seed)
    ranking = "auc,ap,pauc@0.2,tpr@0.1,fpr@0.8,eer"
    decisions = "accuracy,balanced-accuracy,sensitivity,specificity,precision,npv,f1,mcc,kappa"
    decisions += ",brier,log-loss"
    return {
        "Two classes": [
            binary_models(pick, each) for each in (ranking, decisions) for _ in range(count)
        ],
        "Several classes": [several_classes(pick) for _ in range(count)],
        "Regression": [regression_models(pick) for _ in range(count)],
        "Sampled answers": [sampled_answers(pick) for _ in range(count)],
    }


def by_comparison(seed, count=4):
    pick = Chooser(seed)

    def design(layout, subjects=("difference",), **options):
        runs, items, auc = pick(3, 5, 10), pick(200, 400), pick(0.75, 0.88)
        settings = dict(pick.effects(runs), aucs=(auc, round(auc - pick(0, 0.03), 2)))
        settings["run_sd"] = pick(0.0, 0.1, 0.25), pick(0.0, 0.1, 0.25)
        if layout is one_baseline:
            settings["run_sd"] = settings["run_sd"][0], 0.0
        plain = drawn(synthetic.probabilities, runs, items, {}, **settings)
        options.update(metric="auc,ap,accuracy,log-loss", threshold=0.5, average="runs")
        return Outside(
            f"{layout.__name__}, {plain.name}", layout(plain), runs, items, options, subjects
        )

    def own_runs(plain):
        return Unshared(plain.population, runs_of_b=pick(3, plain.runs))

    def one_baseline(plain):
        return Unshared(plain.population, runs_of_b=1)

    def cohorts(plain):
        return Unshared(plain.population, share_of_b=pick(0.2, 0.5))

    def crossover(plain):
        return Unshared(plain.population, is_crossover=True)

    def fixed_runs(plain):
        return Fixed(plain.population, "runs", plain.runs)

    def fixed_items(plain):
        return Fixed(plain.population, "items", plain.items)

    def tasks(plain):
        return partial(in_tasks, population=plain.population)

    kinds = {
        "Unpaired runs": partial(design, own_runs, unpaired="runs", drop_missing=True),
        "Against one run": partial(design, one_baseline, unpaired="runs", drop_missing=True),
        "Two cohorts": partial(design, cohorts, unpaired="items", drop_missing=True),
        "Crossover": partial(design, crossover, unpaired="rows", drop_missing=True),
        "Fixed runs": partial(design, fixed_runs, SUBJECTS, fixed="runs"),
        "Fixed items": partial(design, fixed_items, SUBJECTS, fixed="items"),
        "Mean over three tasks": partial(design, tasks, SUBJECTS, macro="task"),
    }
    return {name: [draw() for _ in range(count)] for name, draw in kinds.items()}
