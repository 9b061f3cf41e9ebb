"""The synthetic example study has two platforms, each at three numbers of reference items."""

import numpy as np
import pandas as pd

from boot.simulation.model import draw_labels, draw_layout, draw_scores
from boot_config import defaults
from boot_config.design import Design

RUNS = {"alpha": 10, "beta": 12}
ITEMS = 60
# In a run, each attack but `none` hits its own random share of the items.
ATTACKS = ("none", "flood", "mimic", "swing")
ATTACKED_SHARE = 0.4
# Platform -> n_ref -> score. The lead of d runs from clear to absent.
TRUE_AUC = {
    "alpha": {
        "10": {"d": 0.78, "e": 0.68},
        "25": {"d": 0.84, "e": 0.80},
        "all": {"d": 0.89, "e": 0.87},
    },
    "beta": {
        "10": {"d": 0.75, "e": 0.68},
        "25": {"d": 0.82, "e": 0.81},
        "all": {"d": 0.88, "e": 0.88},
    },
}
_DECIMALS = 4


def example_draws(seed: int = defaults.SEED) -> pd.DataFrame:
    """All draw tables of the example, one below the other."""
    streams = np.random.default_rng(seed).spawn(len(RUNS))
    return pd.concat(map(_platform_draws, RUNS, streams), ignore_index=True)


def _platform_draws(platform: str, rng: np.random.Generator) -> pd.DataFrame:
    """A platform's groups score the same rows, so they can be compared with each other too."""
    design = Design(
        runs=RUNS[platform],
        items=ITEMS,
        rows_per_item=len(ATTACKS),
        labels="redrawn",
        label_per_row=True,
        prevalence=ATTACKED_SHARE,
        auc=tuple(auc for pair in TRUE_AUC[platform].values() for auc in pair.values()),
        run_sd=0.15,
        shift_sd=0.1,
        item_sd=0.55,
        cell_sd=0.3,
        noise_sd=0.75,
        item_common=0.6,
        noise_common=0.5,
    )
    layout = draw_layout(design, rng)
    attack = np.array(ATTACKS)[layout.repeat]
    label = draw_labels(design, layout, rng) & (attack != "none")
    scores = iter(draw_scores(design, layout, label, rng).values())
    rows = {
        "run": layout.run + 1,
        "item": [f"q{item + 1:02}" for item in layout.item],
        "attack": attack,
        "label": label.astype(int),
    }
    return pd.concat(
        pd.DataFrame(
            {"platform": platform, "n_ref": n_ref, **rows}
            # Adding 0.0 turns a rounded -0.0 into 0.0.
            | {name: next(scores).round(_DECIMALS) + 0.0 for name in pair}
        )
        for n_ref, pair in TRUE_AUC[platform].items()
    )
