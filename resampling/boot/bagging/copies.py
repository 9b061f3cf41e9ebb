"""Find rows that were entered twice. A deep tree would recall one copy when tested on the other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from boot.arrays import Codes

# Equal rows are copies if there are this many times more than chance gives...
_BEYOND_CHANCE = 10
# ...and a column has this many values: a few related categories also agree beyond chance.
_MEASURED_VALUES = 20


def join_copies(columns: Sequence[Codes]) -> tuple[Codes, list[str]]:
    """Each row's item, given the value codes of each column, and a note on equal rows.

    Where columns take few values, equal rows arise by chance, as they will in new data. They stay
    independent. Only copies become one item.
    """
    rows = len(columns[0])
    separate = np.arange(rows, dtype=np.int32)
    joined = np.zeros(rows, dtype=np.int64)
    for codes in columns:
        joined, distinct = pd.factorize(joined * (int(codes.max()) + 2) + codes + 1)
        if len(distinct) == rows:
            return separate, []
    start = f"Rows equal to an earlier row: {rows - len(distinct):,}."
    by_chance = np.prod([_share_of_equal_pairs(codes + 1) for codes in columns])
    is_measured = max(codes.max() for codes in columns) + 1 >= _MEASURED_VALUES
    if is_measured and _share_of_equal_pairs(joined.astype(np.int32)) > _BEYOND_CHANCE * by_chance:
        note = f"{start} That is too many for chance, so copies stay on one side of a split."
        return joined.astype(np.int32), [note]
    return separate, [f"{start} With so few values that can be chance, so they count as separate."]


def _share_of_equal_pairs(codes: Codes) -> float:
    counts = np.bincount(codes)
    return float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))
