"""The quick way to a DataFrame gives what pandas' constructor does."""

import math

import pandas as pd
import pytest

from boot.results.data_frames import data_frame

COLUMNS = {
    "text": ["é", ""],
    "low": [0.25, math.nan],
    "runs": [3, 2**63 - 1],
    "nothing": [None, None],
    "high": [math.inf, -0.0],
    "some counts": [1, None],
    "some text": [None, "a"],
    "mixed numbers": [1, 0.5],
    "flags": [True, False],
    "rows": [0, 7],
}


@pytest.mark.filterwarnings("ignore:The .future.infer_string. option is deprecated")
@pytest.mark.parametrize("rows", [slice(0, 1), slice(1, 2), slice(None)])
@pytest.mark.parametrize(
    "option",
    [("mode.string_storage", "python"), *(("future.infer_string", on) for on in (True, False))],
)
def test_it_equals_the_constructors_frame(rows, option):
    columns = {name: cells[rows] for name, cells in COLUMNS.items()}
    with pd.option_context(*option):
        pd.testing.assert_frame_equal(data_frame(columns), pd.DataFrame(columns))


def test_it_can_be_changed_like_any_other():
    frames = data_frame(COLUMNS), pd.DataFrame(COLUMNS)
    for frame in frames:
        frame.loc[0, ["text", "low", "rows"]] = "b", 1.0, 5
        frame["new"] = frame.pop("high") + frame["low"]
    pd.testing.assert_frame_equal(*frames)
