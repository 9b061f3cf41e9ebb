"""Whatever a table holds, it is read or refused, and the order of its rows does not matter.

For a longer search, set BOOT_FUZZ_EXAMPLES.
"""

import os

import numpy as np
import pandas as pd
import pytest

from boot import InputError
from score_tables import read, save

CELLS = {
    "run": [1, 2],
    "fold": [0, 1],
    "item": [*"abc"],
    "id": [7, 8, 9],
    "model": ["new", "old"],
    "task": ["x", "y"],
    "dataset": ["p", "q"],
    "epoch": [1, 2],
}
VALUES = {
    "label": [[0, 1], [0, 1, 2], ["a", "b"], [0.5, 2.5], [1, None]],
    "score": [[0.1, 0.7, 0.4], [0, 1], ["a", "b"], [0.2, None], [[0.2, 0.8], [0.6, 0.4], None]],
    "p_0": [[0.3, 0.5]],
    "p_1": [[0.7, 0.5, None]],
    "sample_weight": [[1], [0, 2]],
}
OPTIONS = {
    "item": ["id", "task,item", "row"],
    "run": ["fold,run", "epoch"],
    "by": ["task", "model"],
    "repeats_over": ["epoch", "task"],
    "where": ["task=x", "dataset=p"],
    "control": ["task=x"],
    "model_column": ["task"],
    "score": ["p_{class}", "p_1", "score,p_0"],
    "flip": ["old", "score"],
    "positive": ["a"],
    "fill_missing": [0],
    "cluster_by": ["task", "id"],
    "time": ["epoch"],
    **dict.fromkeys(["drop_missing", "keep_repeats", "no_item"], (True,)),
}
COMMANDS = {
    "metric": ["mean", "accuracy", "mae", lambda y, p, sample_weight: 0],
    "unpaired": ["runs", "items", "rows"],
    "command": ["diff", "diff", "rank"],
    "macro": ["task"],
}


def case(rng):
    def some(choices, share):
        return {
            name: values[rng.integers(len(values))]
            for name, values in choices.items()
            if rng.random() < share
        }

    levels = {name: values for name, values in CELLS.items() if rng.random() < 0.45} or {"n": [1]}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    table = table.sample(frac=rng.choice([1, 1, 0.7]), random_state=rng)
    unit = table.groupby(list(levels.keys() & {"item", "id"}) or list(levels)).ngroup()
    for name, values in some(VALUES, 0.85).items():
        picks = unit if name in ("label", "sample_weight") else rng.integers(9, size=len(table))
        table[name] = [values[pick % len(values)] for pick in picks]
    return table, {**some(OPTIONS, 0.1), **some(COMMANDS, 0.3), "better": "higher"}


def outcome(data, **options):
    """All the arrays of a study; None if it is refused."""
    try:
        study = read(data, **options)
        groups = list(study.groups)
    except InputError:
        return None
    assert all(len(values) == group.rows for group in groups for values in group.scores.values())
    # Without ids, and among repeats, rows keep their places.
    if study.roles.item in (None, "row number") or any(group.has_repeats for group in groups):
        return [group.rows for group in groups]
    return repr([vars(group) | {"unused_columns": None} for group in groups])


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOOT_FUZZ_EXAMPLES", 120)) // 40))
def test_random_tables(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for number in range(40):
        table, options = case(rng)
        path = save(tmp_path / f"{number}.parquet", table)
        expected = outcome(path, **options)
        if options.get("item") == "row":
            continue
        assert outcome(save(path, table[::-1]), **options) == expected, (table, options)
        if "dataset" in table:
            for value, part in table.groupby("dataset"):
                save(tmp_path / str(number) / f"dataset={value}" / "s.parquet", part)
            folder = tmp_path / str(number)
            assert outcome(folder, lazy=True, **options) == outcome(folder, **options), options
