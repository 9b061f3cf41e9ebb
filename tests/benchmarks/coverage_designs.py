"""Random designs over the range for which crossed-t's coverage is claimed."""

import numpy as np

from boot.simulation.model import Design

VARIANCES = {
    "run": dict(run_sd=0.5, item_sd=0.4, noise_sd=0.8),
    "item": dict(run_sd=0.03, item_sd=0.95, noise_sd=0.3),
    "noise": dict(run_sd=0.0, item_sd=0.0, noise_sd=1.0),
    "mixed": dict(run_sd=0.2, item_sd=0.7, noise_sd=0.7),
}
FEWEST_RARE_ITEMS = 10


def random_designs(count, seed):
    """Yield (dominant variance, design). Every factor is drawn apart from the others."""
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    while count:
        dominant, auc = pick(*VARIANCES), pick(0.6, 0.75, 0.85, 0.96)
        design = Design(
            runs=pick(3, 5, 10, 25),
            items=pick(30, 60, 125, 250, 500),
            rows_per_item=pick(1, 1, 1, 3),
            overlap=pick("shared", "shared", "ragged", "disjoint"),
            labels=pick("fixed", "redrawn"),
            prevalence=pick(0.08, 0.15, 0.3, 0.5),
            auc=(auc, round(auc - pick(0, 0.02, 0.05), 2)),
            shift_sd=pick(0.0, 0.0, 0.3),
            skew=pick(0.0, 0.0, 1.0),
            levels=pick(0, 0, 5),
            weight_sd=pick(0.0, 0.0, 0.6),
            **VARIANCES[dominant],
        )
        if design.items * design.prevalence >= FEWEST_RARE_ITEMS:
            count -= 1
            yield dominant, design
