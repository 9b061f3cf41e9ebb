"""This module cuts items in time order into blocks that are long enough to be nearly independent.

The blocks are then drawn as clusters are, which gives the batch means interval of time series.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from boot.analysis.influence import design_effect
from boot.arrays import Codes, Floats, sum_by
from boot.design.study import Group

# Fewer clusters or blocks than this say too little about the variance.
FEWEST_UNITS = 5
# A block is this many integrated autocorrelation times long.
_TIMES_PER_BLOCK = 10
# Autocorrelation counts where chance would show as much less often than this.
_P_VALUE = 0.05
# These are the lags of a week in daily data, a year in monthly data and a day in hourly data.
_CYCLES = 7, 12, 24
# Fewer points in time than this can hide a dependence that matters.
_FEW_TIMES = 30


class Blocks(NamedTuple):
    # Each item's block, or None if the order of the items makes no difference.
    block_of_item: Codes | None = None
    # How many independent items a block is worth.
    independent_items: float = 1.0
    is_series_short: bool = False


def choose_blocks(group: Group, influences: Sequence[Floats]) -> Blocks:
    """Choose the blocks from the autocorrelation of the items' influences on the estimates."""
    if group.time is None:
        return Blocks()
    # An item stays whole, at the time of its first row.
    first_times = np.full(group.items, group.time.max())
    np.minimum.at(first_times, group.item, group.time)
    is_used = np.bincount(first_times) > 0
    time_of_item, times = (is_used.cumsum(dtype=np.int32) - 1)[first_times], int(is_used.sum())
    if times < FEWEST_UNITS:
        return Blocks(is_series_short=True)
    length = max(block_length(sum_by(time_of_item, influence)) for influence in influences)
    if length > 1:
        count = min(max(int(times / length), FEWEST_UNITS), most_blocks(times))
        is_short = times < FEWEST_UNITS * length
    else:
        # Without serial dependence, only the items of one time stay together.
        count, is_short = times, times < _FEW_TIMES
    blocks = (time_of_item * np.int64(count) // times).astype(np.int32)
    effect, p_value = max(design_effect(influence, blocks) for influence in influences)
    # A few dates, such as the days on which a table was filled, may be mere labels.
    if count == group.items or (length == 1 and is_short and p_value > _P_VALUE):
        return Blocks(is_series_short=is_short)
    return Blocks(blocks, max(group.items / count / max(effect, 1), 1), is_short)


def most_blocks(times: int) -> int:
    """Limit the blocks, since a dependence that shows often comes with a slower one that does not.

    Beyond a few dozen blocks, more of them gain little (Schmeiser 1982).
    """
    return max(int(times**0.5 / 2), FEWEST_UNITS)


def block_length(series: Floats) -> float:
    """Return how many neighbouring values make a block, or 1 if they are not clearly alike.

    Bartlett's estimate of the autocorrelation time, with a window of some length, is what blocks of
    that length would allow for. Many are tried, since a daily cycle shows only in long ones.
    """
    length = len(series)
    series = (series - series.mean()) / (np.abs(series).max() or 1)
    size = 1 << (2 * length).bit_length()
    covariance = np.fft.irfft(np.abs(np.fft.rfft(series, size)) ** 2, size)[:length]
    if covariance[0] < 1e-20:
        return 1.0
    correlation, window = covariance[1:] / covariance[0], 2
    estimates = {}
    while window <= length / 4:
        weights = 1 - np.arange(1, window) / window
        estimate = 1 + 2 * float((weights * correlation[: window - 1]).sum())
        # Among independent values, the estimate is close to a χ² over its degrees of freedom.
        df = length / (2 * float((weights * weights).sum()))
        if special.chdtrc(df, df * estimate) < _P_VALUE:
            # Rounding keeps the transform's last bits, which vary by processor, out of the result.
            estimates[window] = round(estimate, 3)
        window *= 2
    # A window spreads its weight over all its lags, and so can miss the one lag of a cycle.
    for lag in _CYCLES:
        if lag <= length / 8 and special.ndtr(-correlation[lag - 1] * length**0.5) < _P_VALUE / 4:
            estimates[4 * lag] = round(1 + 2 * float(correlation[lag - 1]), 3)
    if not estimates:
        return 1.0
    largest = max(estimates.values())
    enough = min(window for window, estimate in estimates.items() if estimate >= 0.9 * largest)
    return max(_TIMES_PER_BLOCK * largest, enough)
