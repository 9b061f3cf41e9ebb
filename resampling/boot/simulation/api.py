"""`boot.example` and `boot.coverage`."""

from copy import deepcopy

import pandas as pd

from boot.simulation.example import TRUE_AUC, example_draws


def example() -> pd.DataFrame:
    """The rows of the synthetic example study, ready for `ci` and `diff`. Writes nothing.

    The true AUCs are in ``attrs["true_auc"][platform][n_ref][score]``.
    """
    draws = example_draws()
    draws.attrs["true_auc"] = deepcopy(TRUE_AUC)
    return draws
