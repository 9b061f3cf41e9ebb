"""The jackknife gives the statistic with each run, item or row left out."""

import numpy as np

from boot.arrays import Floats
from boot.design.sample import Draws, Unit
from boot.kernels.vectors import LANES
from boot.metrics.scorer import Scorer
from boot.resample.draws import blocks_for, new_counts, steps_through
from boot_config.defaults import MAX_RUNS_LEFT_OUT

# Past this many units in a stratum, the jackknife leaves out this many random groups instead. That
# keeps its time linear, and moves BCa's acceleration by less than 0.002.
_MOST_DELETIONS = 512


def without_each_run(scorer: Scorer) -> Floats:
    """Return the statistic `[column, run]` with each run left out; NaN past a limit on runs."""
    runs = scorer.sample.group.runs
    if runs > MAX_RUNS_LEFT_OUT:
        return np.full((len(scorer.columns), runs), np.nan)
    return _leave_out(scorer, "run", np.arange(runs, dtype=np.int32), runs)


def jackknife(scorer: Scorer, unit: Unit) -> list[Floats]:
    """Return, for each stratum of `unit`, the statistic `[column, deletion]` without each unit."""
    sizes = np.diff(scorer.sample.factor(unit).strata)
    deletions = np.minimum(sizes, _MOST_DELETIONS)
    starts = np.cumsum(deletions) - deletions
    # The grouping only has to be unrelated to the data, so it does not follow --seed.
    shuffle = np.random.default_rng(0).permutation
    deletion_of_unit = np.concatenate(
        [
            start + (np.arange(size) if size == count else shuffle(size) % count)
            for size, count, start in zip(sizes, deletions, starts, strict=True)
        ]
    )
    values = _leave_out(scorer, unit, deletion_of_unit.astype(np.int16), deletions.sum())
    return np.split(values, starts[1:], axis=1)


def _leave_out(scorer: Scorer, unit: Unit, deletion_of_unit: np.ndarray, deletions: int) -> Floats:
    """Each deletion is a resample whose counts are 1, but 0 for the units that it leaves out."""
    steps = steps_through(range(blocks_for(deletions)), scorer.block_bytes((unit,)))
    space = new_counts(len(steps[0]), len(deletion_of_unit))
    values = []
    for blocks in steps:
        lanes = np.arange(blocks.start * LANES, blocks.stop * LANES, dtype=deletion_of_unit.dtype)
        counts = space[: len(blocks)]
        np.not_equal(deletion_of_unit[:, None], lanes.reshape(-1, 1, LANES), counts.view(np.bool_))
        draws = Draws(runs=counts) if unit == "run" else Draws(units=counts, unit=unit)
        values.append(scorer.evaluate(draws))
    return np.concatenate(values, axis=1)[:, :deletions]
