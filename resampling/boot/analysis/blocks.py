"""This module cuts items in time order into blocks that are long enough to be nearly independent.

The blocks are then drawn as clusters are, which gives the batch means interval of time series.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boot.analysis.dependence import FEWEST_VALUES, design_effect, influence_by_time
from boot.analysis.options import Options
from boot.arrays import Floats, sum_by
from boot.design.study import Group
from boot.design.subsets import with_clusters

# A block is this many integrated autocorrelation times long, and there are at least so many.
_TIMES_PER_BLOCK = 10
_FEWEST_BLOCKS = 5
# Autocorrelation counts from this many standard errors on.
_CLEARLY = 2.0
# Fewer points in time than this can hide a dependence that matters.
_FEW_TIMES = 30


class Blocks(NamedTuple):
    # The group with blocks in the place of its items, or None if the order makes no difference.
    group: Group | None
    notes: Sequence[str] = ()


def time_blocks(group: Group, options: Options) -> Blocks:
    """Choose the blocks from the autocorrelation of the rows' influence on the estimates."""
    if group.time is None or group.rows == group.runs:
        return Blocks(None)
    # An item stays whole, at the time of its first row.
    first_times = np.full(group.items, group.time.max())
    np.minimum.at(first_times, group.item, group.time)
    times, inverse = np.unique(first_times, return_inverse=True)
    time_of_item = inverse.astype(np.int32)
    if len(times) < FEWEST_VALUES:
        note = f"The items begin at fewer than {FEWEST_VALUES} times, so their order is not used."
        return Blocks(None, [note] if options.settings.time else [])
    time = time_of_item[group.item]
    by_item = influence_by_time(replace(group, time=group.item), options)
    correlation_time = max(
        autocorrelation_time(sum_by(time_of_item, influence)) for influence in by_item
    )
    notes = []
    if correlation_time > 1:
        count = int(len(times) / (_TIMES_PER_BLOCK * correlation_time))
        is_short, count = count < _FEWEST_BLOCKS, max(count, _FEWEST_BLOCKS)
    else:
        is_short, count = len(times) < _FEW_TIMES, len(times)
    if is_short:
        notes.append(
            "The series is too short to tell how long its errors stay alike, so the interval may "
            "be too narrow."
        )
    if count == group.items or (
        correlation_time == 1
        and is_short
        and all(design_effect(influence, time_of_item)[1] > 0.05 for influence in by_item)
    ):
        return Blocks(None, notes)
    blocks = (time * np.int64(count) // len(times)).astype(np.int32)
    independent = min(len(times) / count, _TIMES_PER_BLOCK)
    return Blocks(replace(with_clusters(group, blocks), independent_per_item=independent), notes)


def autocorrelation_time(series: Floats) -> float:
    """Return how many neighbouring values are worth one independent one, or 1 if that is unclear.

    It is the largest of Bartlett's estimates over windows of many lengths, since a cycle in the
    series hides a slower dependence from any single window.
    """
    length = len(series)
    series = (series - series.mean()) / (np.abs(series).max() or 1)
    size = 1 << (2 * length).bit_length()
    covariance = np.fft.irfft(np.abs(np.fft.rfft(series, size)) ** 2, size)[:length]
    if covariance[0] < 1e-20:
        return 1.0
    correlation, largest, window = covariance[1:] / covariance[0], 1.0, 2
    while window <= length / 4:
        weights = 1 - np.arange(1, window) / window
        estimate = 1 + 2 * float((weights * correlation[: window - 1]).sum())
        if estimate > 1 + _CLEARLY * 2 * np.sqrt((weights * weights).sum() / length):
            largest = max(largest, estimate)
        window *= 2
    # Rounding keeps the last bits of the transform, which vary by processor, out of the result.
    return round(largest, 3)
