import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot
from boot.simulation.example import TRUE_AUC, example_draws


@pytest.mark.slow
def test_the_stated_aucs_are_the_true_ones():
    def errors(seed):
        return [
            roc_auc_score(rows.label, rows[score]) - truth
            for (platform, n_ref), rows in example_draws(seed).groupby(["platform", "n_ref"])
            for score, truth in TRUE_AUC[platform][n_ref].items()
        ]

    found = np.array([errors(seed) for seed in range(40)])
    assert np.all(np.abs(found.mean(axis=0)) < 4 * found.std(axis=0) / np.sqrt(40))


def test_shape():
    draws = boot.example()
    assert draws.groupby("platform").run.nunique().to_dict() == {"alpha": 10, "beta": 12}
    assert not draws.query("attack == 'none'").label.any()
    assert draws.groupby(["platform", "item", "attack"]).label.nunique().max() == 2
    assert draws.groupby(["platform", "run", "item", "attack"]).label.nunique().max() == 1
    assert draws.attrs["true_auc"] == TRUE_AUC


def test_the_committed_tables_are_the_example(project):
    files = sorted((project / "outputs/phase05/draws").glob("synthetic_*.csv"))
    assert sum(file.stat().st_size for file in files) < 1_000_000
    key = ["platform", "n_ref", "run", "item", "attack"]
    stored = pd.concat(pd.read_csv(file, dtype={"n_ref": str}) for file in files)
    pd.testing.assert_frame_equal(
        stored.set_index(key).sort_index(),
        boot.example().set_index(key).sort_index(),
        check_index_type=False,
    )
