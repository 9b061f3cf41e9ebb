"""Designs from outside the package's simulator, by family.

`tuning` has settings like those on which crossed-t's corrections were chosen. `fresh` draws others.
"""

from functools import partial
from itertools import product

import populations as synthetic
import real_populations as real
from layouts import Unshared
from outside import Outside
from real_populations import Finite

MEAN = dict(metric="mean", average="pooled")
AUC = dict(metric="auc", average="runs")
POOLED = dict(metric="auc", average="pooled")
ONE, DIFFERENCE = dict(subjects=("one score",)), dict(subjects=("difference",))


def sized(name, population, sizes, options, subjects=None, truth=None, **settings):
    population = partial(population, **settings) if settings else population
    more = dict(subjects or {}, truth=truth)
    return [Outside(name, population, runs, items, options, **more) for runs, items in sizes]


def rates(name, sizes, subjects, rates, **effects):
    truth = None if effects.get("run_sd") else rates
    return sized(
        name, synthetic.right_or_wrong, sizes, MEAN, subjects, truth, rates=rates, **effects
    )


def regressions(sizes, loss, flips):
    truth = (0.9 - loss) * (1 - flips / 2), 0.9 * (1 - flips / 2)
    name = f"{loss:.1%} of items lost, {flips:.0%} flips"
    return sized(
        name, synthetic.regressions, sizes, MEAN, DIFFERENCE, truth, loss=loss, flips=flips
    )


def public(name, table, sizes, options):
    if not real.PUBLIC_DATA.exists():
        return []
    return sized(name, Finite(table), sizes, options)


def roe_metz(sizes):
    return [
        Outside(
            f"{structure}, μ {separation}, {prevalence:.0%} diseased",
            partial(
                synthetic.roe_metz,
                structure=structure,
                separation=separation,
                prevalence=prevalence,
            ),
            readers,
            cases,
            AUC,
            truth=(synthetic.roe_metz_auc(structure, separation),) * 2,
        )
        for structure, separation, (readers, cases, prevalence) in product(
            ("HL", "LL", "HH", "LH"), (0.75, 1.5, 2.5), sizes
        )
    ]


def tuning():
    shifted = partial(sized, population=synthetic.detectors, options=POOLED, run_sd=0.05)
    losses = partial(sized, population=synthetic.log_losses, options=MEAN, of_items=0.9, alike=0.8)
    weights = partial(sized, population=synthetic.importance_weights, options=MEAN)
    return {
        "Rare disagreements": [
            *rates(
                "0.99 against 0.97",
                [(1, 30), (3, 30)],
                DIFFERENCE,
                (0.99, 0.97),
                of_items=0,
                alike=0,
            ),
            *regressions([(3, 100)], 0.01, 0),
            *regressions([(10, 100), (1, 200)], 0.02, 0.02),
        ],
        "0/1 scores near a bound": [
            *rates("0.002", [(1, 123)], ONE, (0.002, 0.01)),
            *rates("0.99", [(3, 100), (5, 500)], ONE, (0.99, 0.97), of_items=0.9),
            *rates("0.97, runs differ", [(3, 500), (5, 2000)], ONE, (0.97, 0.93), run_sd=0.25),
        ],
        "A worse model": rates(
            "0.993 against 0.983",
            [(8, 1000)],
            DIFFERENCE,
            (0.993, 0.983),
            of_items=0.3,
            alike=0.6,
            run_sd=0.2,
        ),
        "Pooled AUC of shifted runs": [
            *shifted(
                "shifts of sd 1",
                sizes=[(3, 500), (5, 500), (10, 200)],
                aucs=(0.85, 0.85),
                shifts=(1, 0),
            ),
            *shifted("no shifts", sizes=[(3, 500)], aucs=(0.8, 0.8)),
            *sized(
                "SGD against averaged SGD", Finite(real.sgd_and_averaged_sgd), [(5, 1000)], POOLED
            ),
        ],
        "Skewed losses": [
            *losses("log loss", sizes=[(5, 100), (5, 500)]),
            *losses("log loss, runs differ", sizes=[(5, 100), (5, 500)], run_sd=0.15),
            *sized("squared t₅ errors", synthetic.squared_errors, [(5, 100), (5, 500)], MEAN),
            *sized(
                "logistic models' log loss",
                Finite(real.logistic_log_losses),
                [(5, 100), (5, 500)],
                MEAN,
            ),
        ],
        "Unequal items": [
            *sized(
                "lognormal rows", synthetic.unequal_rows, [(3, 30), (3, 100)], MEAN, truth=(0, 0)
            ),
            *sized(
                "lognormal rows, runs differ",
                synthetic.unequal_rows,
                [(3, 100)],
                MEAN,
                truth=(0, 0),
                run_sd=0.2,
            ),
            *weights("importance weights", sizes=[(3, 200)]),
            *weights("importance weights, runs differ", sizes=[(3, 200)], run_sd=0.15),
        ],
        "Trained models and real tables": [
            *sized("forest against tree", Finite(real.forest_and_tree), [(10, 285), (3, 100)], AUC),
            *public("ecg_seeds", real.ecg_seeds, [(3, 200), (5, 400)], AUC),
            *public("viper", real.viper, [(5, 150)], AUC),
            *public("vandyke", real.vandyke, [(5, 114)], AUC),
            *public("mitotic", real.mitotic, [(3, 50)], AUC),
            *public("rocr_hiv", real.rocr_hiv, [(1, 60), (1, 345)], AUC),
        ],
        "Thresholds": [
            design
            for metric in ("tpr@0.01", "tpr@0.1")
            for design in sized(
                metric,
                synthetic.detectors,
                [(5, 100)],
                dict(AUC, metric=metric),
                aucs=(0.88, 0.85),
                prevalence=0.3,
                run_sd=0.1,
            )
        ],
        "A metric with one limit": sized(
            "RMSE of t₈ errors",
            synthetic.predictions,
            [(1, 30), (5, 100)],
            dict(AUC, metric="rmse"),
            ONE,
            df=8,
        ),
        "A rare class": sized(
            "average precision, 8% positives",
            synthetic.detectors,
            [(10, 150)],
            dict(AUC, metric="ap"),
            DIFFERENCE,
            aucs=(0.88, 0.8),
            prevalence=0.08,
            of_items=0.3,
        ),
        "A small cohort": [
            Outside(
                "a cohort of 40",
                Unshared(
                    partial(synthetic.detectors, aucs=(0.88, 0.85), of_items=0.85, run_sd=0.1),
                    share_of_b=0.2,
                ),
                10,
                200,
                dict(AUC, metric="ap", unpaired="items", drop_missing=True),
                **DIFFERENCE,
            )
        ],
        "Roe–Metz": roe_metz([(3, 100, 0.1), (5, 50, 0.5), (10, 200, 0.5)]),
        "One seed in ten diverges": sized(
            "0.9 or 0.5", synthetic.diverging, [(3, 500), (10, 500)], MEAN, ONE, (0.86, 0.86)
        ),
    }


def clear_differences():
    """Differences that the standard method finds, and that a cautious interval may hide."""
    answers = partial(sized, population=synthetic.attempts, options=MEAN, subjects=DIFFERENCE)
    copies = partial(sized, population=synthetic.near_copy, options=MEAN, subjects=DIFFERENCE)
    cohorts = Unshared(partial(synthetic.right_or_wrong, rates=(0.9, 0.75)), share_of_b=50 / 2050)
    return [
        *answers("16 samples, +8 points", sizes=[(1, 30)], rates=(0.58, 0.5), samples=16, alike=1),
        *answers("clusters of 20 rows", sizes=[(1, 50)], rates=(0.85, 0.81), samples=20, alike=1),
        *rates("similar models", [(10, 100)], DIFFERENCE, (0.82, 0.8), of_items=0.9, alike=0.98),
        *copies("a near copy", sizes=[(1, 100)], truth=(0.01, 0), sigma=1),
        *copies("a near copy, heavier tail", sizes=[(1, 100)], truth=(0.01, 0), sigma=2),
        *sized(
            "small losses", synthetic.small_losses, [(1, 100), (5, 50)], MEAN, DIFFERENCE, gain=0.08
        ),
        *sized(
            "tpr@0.01",
            synthetic.detectors,
            [(1, 600), (5, 600)],
            dict(AUC, metric="tpr@0.01"),
            aucs=(0.96, 0.87),
        ),
        Outside(
            "accuracy in cohorts of 2,000 and 50",
            cohorts,
            1,
            2050,
            dict(MEAN, unpaired="items", drop_missing=True),
            **DIFFERENCE,
            truth=(0.9, 0.75),
        ),
    ]


def hard_to_cover():
    """Samples that often lack what matters: a rare zero, a rare class or a huge error."""
    designs = []
    for zeros in ((0.02, 0.0), (0.03, 0.0), (0.03, 0.01)):
        truth = tuple(0.95 * (1 - share) for share in zeros)
        name, sizes = (
            f"partial credit, {zeros[0]:.0%} and {zeros[1]:.0%} zeros",
            [(1, 50), (3, 100)],
        )
        designs += sized(name, synthetic.partial_credit, sizes, MEAN, truth=truth, zeros=zeros)
    for name, sizes, tail in (
        ("long-tailed", [(1, 1000), (5, 1000)], 1),
        ("balanced", [(1, 500)], 0),
    ):
        options = dict(metric="macro-f1", average="pooled")
        population = partial(synthetic.many_classes, classes=100, tail=tail)
        designs += sized(f"macro-f1, 100 {name} classes", population, sizes, options)
    options = dict(AUC, metric="rmse")
    truth = 0.5 * 2**0.5, 0.55 * 2**0.5
    sizes = [(1, 100), (5, 100), (1, 500)]
    return designs + sized(
        "RMSE of t₄ errors", synthetic.predictions, sizes, options, None, truth, df=4
    )
