"""The resampling schemes: what each draws, for a range of blocks, and how that is scored."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from boot.arrays import Floats
from boot.design.factors import Draws, Unit
from boot.kernels.vectors import LANES
from boot.metrics.scorer import Scorer
from boot.resample.draws import Sampler, blocks_for
from boot.resample.enumeration import enumerate_runs, multisets


@dataclass(frozen=True)
class Scheme:
    # Gives `[way, column, resample]`. The first way is the resampled statistic itself.
    resample: Callable[[Sampler, Scorer, str, range], list[Floats]]
    # What it draws, outermost first.
    units: tuple[Unit, ...]
    ways: int = 1
    # Whether it goes through every possible draw of the runs.
    is_enumerated: bool = False

    def resamples(self, runs: int, asked: int) -> int:
        return multisets(runs) if self.is_enumerated else asked


def _every_draw_of_runs(_: Sampler, scorer: Scorer, average: str, blocks: range) -> list[Floats]:
    counts = enumerate_runs(scorer.sample.group.runs).counts
    return [scorer.score(Draws(runs=counts[blocks.start : blocks.stop]), average)]


def _sampling_level(sampler: Sampler, scorer: Scorer, average: str, blocks: range) -> list[Floats]:
    return [scorer.score(Draws(runs=sampler.draw("run", blocks)), average)]


def _two_level(sampler: Sampler, scorer: Scorer, average: str, blocks: range) -> list[Floats]:
    copies = sampler.draw("run", blocks)
    if average == "pooled":
        # Pooled, c copies that each draw n items are one run that draws c * n.
        return [scorer.pooled(Draws(units=sampler.draw("cell", blocks, copies), unit="cell"))]
    # A run has about as many copies in a block as there are lanes. Each copy gets a lane of its
    # own, in as many turns as that takes, and its value is then handed to its resample.
    in_block = copies.sum(axis=2, keepdims=True, dtype=np.int64)

    def draw(turn: int) -> Draws:
        is_taken = np.arange(turn * LANES, (turn + 1) * LANES) < in_block
        return Draws(units=sampler.draw("cell", blocks, is_taken.view(np.uint8), turn), unit="cell")

    return [scorer.mean_of_copies(draw, blocks_for(int(in_block.max())), copies)]


def _crossed_draws(sampler: Sampler, blocks: range) -> Draws:
    return Draws(sampler.draw("run", blocks), sampler.draw("item", blocks), "item")


def _crossed(sampler: Sampler, scorer: Scorer, average: str, blocks: range) -> list[Floats]:
    return [scorer.score(_crossed_draws(sampler, blocks), average)]


def _crossed_three_ways(
    sampler: Sampler, scorer: Scorer, average: str, blocks: range
) -> list[Floats]:
    """Scored with both kinds of count, with run counts only, and with item counts only."""
    both = _crossed_draws(sampler, blocks)
    if average == "pooled":
        return scorer.pooled_three_ways(both)
    runs_only = scorer.score(Draws(runs=both.runs), average)
    values = scorer.by_run(both)
    return [scorer.mean_of_runs(values, both.runs), runs_only, scorer.mean_of_runs(values, None)]


def _stratified(sampler: Sampler, scorer: Scorer, average: str, blocks: range) -> list[Floats]:
    return [scorer.score(Draws(units=sampler.draw("row", blocks), unit="row"), average)]


SAMPLING_LEVEL = Scheme(_sampling_level, ("run",))
ENUMERATED = Scheme(_every_draw_of_runs, ("run",), is_enumerated=True)
TWO_LEVEL = Scheme(_two_level, ("run", "cell"))
CROSSED = Scheme(_crossed, ("run", "item"))
CROSSED_THREE_WAYS = Scheme(_crossed_three_ways, ("run", "item"), ways=3)
STRATIFIED = Scheme(_stratified, ("row",))
