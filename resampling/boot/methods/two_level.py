"""The two-level bootstrap draws runs, and then each drawn copy of a run draws its own items."""

import numpy as np

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.kernels.vectors import LANES
from boot.methods.base import (
    FIXED_ITEMS,
    FIXED_RUNS,
    SOME_SHARED_RUNS,
    UNPAIRED_ROWS,
    quantile_method,
)
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler, blocks_for


def _scheme(sampler: Sampler, scorer: Scorer, blocks: range) -> list[Floats]:
    copies = sampler.draw("run", blocks)
    if not scorer.by_run:
        # When rows are pooled, c copies that each draw n items are one run that draws c × n.
        return [scorer.evaluate(Draws(units=sampler.draw("cell", blocks, copies), unit="cell"))]
    # A run has about as many copies in a block as there are lanes. Each copy gets a lane of its
    # own, in as many turns as that takes, and its value is then handed to its resample.
    in_block = copies.sum(axis=2, keepdims=True, dtype=np.int64)

    def draw(turn: int) -> Draws:
        is_taken = np.arange(turn * LANES, (turn + 1) * LANES) < in_block
        return Draws(units=sampler.draw("cell", blocks, is_taken.view(np.uint8), turn), unit="cell")

    return [scorer.mean_of_copies(draw, blocks_for(int(in_block.max())), copies)]


METHOD = quantile_method(
    "two-level",
    _scheme,
    ("run", "cell"),
    lambda rows: (
        "a two-stage cluster bootstrap of the study's own design, which draws runs and then items "
        "within each drawn run"
    ),
    unfit_for=[FIXED_RUNS, FIXED_ITEMS, UNPAIRED_ROWS, SOME_SHARED_RUNS],
    summary="Draws runs, then items within each run. It suits runs with items of their own.",
    allows_for="new {runs}, each with new {items} of its own",
    blind_spot="leaves out that the {runs} share their {items}, so it can be too narrow",
)
