"""The weighted mean of the scores: an accuracy, a loss, or one value per run. It needs no label."""

from boot.arrays import Counts, Floats
from boot.kernels.compiling import inlined, kernel
from boot.kernels.scan import Block, Rows, real, score_segments, weight_of
from boot.kernels.vectors import Vector, spread


@inlined
def _mean(rows: Rows, block: Block, start: int, stop: int, _rate: float) -> Vector:
    # Summing distances from one of the values gives equal values back exactly, and keeps the
    # precision of values that are far from 0.
    origin = rows.value[start]
    total = weight = spread(0.0)
    for row in range(start, stop):
        own = real(weight_of(rows, block, row))
        total += own * (rows.value[row] - origin)
        weight += own
    return total / weight + origin


@kernel
def scan(rows: Rows, first: Counts, second: Counts, rate: float, out: Floats) -> None:
    score_segments(_mean, rows, first, second, rate, out)
