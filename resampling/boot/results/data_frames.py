"""Make a DataFrame of plain columns."""

from collections import defaultdict
from collections.abc import Mapping
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd


def data_frame(columns: Mapping[str, list[Any]]) -> "pd.DataFrame":
    """Equal to ``pd.DataFrame(columns)``, which takes as long as resampling 1,000 rows.

    From pandas 3 on, it is put together from blocks whose types need no finding out.
    """
    import pandas as pd

    text: Any = pd.api.types.pandas_dtype(str)
    if not (hasattr(pd.api, "internals") and hasattr(text, "__from_arrow__")):
        return pd.DataFrame(columns)

    def texts(cells: list[str]) -> Any:
        return text.__from_arrow__(pa.chunked_array([cells], pa.large_string()))

    cells, blocks = list(columns.values()), []
    alike: dict[type, list[int]] = defaultdict(list)
    for place, own in enumerate(cells):
        kind, *others = set(map(type, own))
        if others or kind not in (str, float, int, NoneType):
            found = pd.Series(own).values
            block = found[None] if isinstance(found, np.ndarray) else found
            blocks.append((block, np.array([place])))
        elif kind is str:
            blocks.append((texts(own), np.array([place])))
        else:
            alike[kind].append(place)
    for kind, places in alike.items():
        blocks.append((np.array([cells[place] for place in places], kind), np.array(places)))
    rows, names = pd.RangeIndex(len(cells[0])), pd.Index(texts(list(columns)), copy=False)
    frame: pd.DataFrame = pd.api.internals.create_dataframe_from_blocks(blocks, rows, names)
    return frame
