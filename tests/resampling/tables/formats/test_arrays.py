"""NumPy's files, dicts of arrays, and the less usual columns of frames."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from boot.tables.formats.arrays import open_mapping
from boot.tables.formats.arrow_tables import open_frame
from boot.tables.formats.opening import open_file
from boot.tables.formats.source import HEAD_ROWS, Hints
from score_tables import assert_refused, contents, frame, only_group, read, save

TABLE = frame()
ARRAYS = {name: np.array(cells.tolist()) for name, cells in TABLE.items()}
PROBABILITIES = np.random.default_rng(0).dirichlet([1, 1, 1], 300)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_each_array_of_the_table_s_length_is_a_column(tmp_path, write):
    odd = {"item": ARRAYS["item"].astype("S"), "d": ARRAYS["d"].astype(">f8")[:, None]}
    write(path := tmp_path / "s.npz", **ARRAYS | odd, classes=np.arange(3), model=Trap())
    assert contents(path) == contents(TABLE)
    assert "'classes', 'model'" in read(path).notes[0]


def test_arrays_that_are_pickled_or_of_another_length_are_refused(tmp_path):
    np.savez(path := tmp_path / "s.npz", **ARRAYS | {"item": np.array([Trap()] * 8)})
    assert_refused(path, "'item'", "pickled")
    np.savez(path, **ARRAYS | {"e": np.zeros(7)})
    assert_refused(path, "don't fit together", "'e' (7,)")
    np.save(path := tmp_path / "s.npy", np.array([Trap()]))
    assert_refused(path, "pickled")


def test_an_npy_file_is_one_score_or_named_columns(tmp_path):
    np.save(path := tmp_path / "s.npy", ARRAYS["d"])
    assert only_group(path, metric="mean").scores["score"].tolist() == TABLE.d.tolist()
    np.save(path, TABLE[["label", "d"]].to_numpy())
    assert contents(path, columns="label,d") == contents(TABLE[["label", "d"]])
    assert_refused(path, "(8, 2)", columns="item,label,d")
    np.save(path, np.rec.fromarrays(ARRAYS.values(), names=list(ARRAYS)))
    assert contents(path) == contents(TABLE)


@pytest.mark.parametrize("suffix", ["npy", "npz"])
def test_a_damaged_numpy_file_raises_nothing_but_a_refusal(tmp_path, suffix):
    path = tmp_path / f"s.{suffix}"
    np.save(path, ARRAYS["d"]) if suffix == "npy" else np.savez(path, score=ARRAYS["d"])
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        assert_refused(save(path, whole[:length]), path.name, metric="mean")


@pytest.mark.parametrize("order", "CF")
def test_probabilities_of_classes_are_lists(tmp_path, order):
    scores, label = np.asarray(PROBABILITIES, order=order), np.arange(300) % 3
    np.savez(tmp_path / "s.npz", score=scores, label=label)
    np.save(tmp_path / "s.npy", scores)
    for source in (
        *(open_file(tmp_path / name, Hints()) for name in ("s.npz", "s.npy")),
        open_mapping({"score": scores, "label": label}, Hints()),
        open_frame(pd.DataFrame({"score": list(scores)})),
    ):
        assert source.read([0], [0]).column(0).to_pylist() == scores.tolist()
        assert source.head([0]).column(0).to_pylist() == scores[:HEAD_ROWS].tolist()


def test_a_dict_of_arrays_lists_or_series():
    for data in (ARRAYS, TABLE.to_dict("list"), TABLE.to_dict("series")):
        assert contents(data) == contents(TABLE)
    masked = np.ma.masked_greater(ARRAYS["d"], 1)
    assert_refused(ARRAYS | {"d": masked}, "'d'", "missing")


def test_a_score_may_be_runs_by_items():
    label, d, e = TABLE.label[:4], TABLE.d.to_numpy().reshape(2, 4), TABLE.e[:4].to_numpy()
    long = TABLE.assign(e=np.tile(e, 2))
    named = {"run": [1, 2], "item": list("abcd"), "label": label, "d": d, "e": e}
    assert contents(named) == contents(long)
    numbered = long.assign(run=long.run - 1, item=[0, 1, 2, 3] * 2)
    assert contents({"label": label, "d": d, "e": e}) == contents(numbered)
    assert contents({"d": d}, metric="mean") == contents(numbered, metric="mean", score="d")


def test_a_dict_s_other_numbers_are_its_scores():
    data = {"y": [0, 1], "new": [0.1, 0.2], "old": [1, 2], "site": ["a", "b"], "id": [7, 8]}
    assert read(data).roles.scores == ("new", "old")


@pytest.mark.parametrize(
    ("data", "part"),
    [
        ({}, "empty"),
        ({"label": [0, 1], "d": 0.5}, "one value"),
        ({"label": [0, 1], "d": [1, 2, 3]}, "'d' (3,)"),
        ({"label": [0, 1], "d": [[1], [1, 2]]}, "no array"),
        ({"label": [0, 1], "d": np.ones((3, 2)), "e": np.ones((4, 2))}, "same number of runs"),
        ({"label": [0, 1], "d": np.ones((2, 2))}, "--array-columns items"),
    ],
)
def test_a_dict_that_is_no_table_is_refused(data, part):
    assert_refused(data, part)


def test_sparse_columns():
    sparse = TABLE.astype({"d": pd.SparseDtype(float), "label": pd.SparseDtype(int, 0)})
    assert contents(sparse) == contents(TABLE)


def test_polars_integers_of_128_bits():
    polars = pytest.importorskip("polars")
    table = polars.from_arrow(pa.table(TABLE))
    assert contents(table.cast({"run": polars.Int128, "label": polars.Int128})) == contents(TABLE)


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_what_pandas_keeps_beside_the_columns(tmp_path, kind):
    table = TABLE.drop(columns="item").set_index(pd.RangeIndex(10, 26, 2, name="item"))
    table["run"] = pd.PeriodIndex(["2024-01"] * 4 + ["2024-02"] * 4, freq="M")
    table["n_ref"] = pd.IntervalIndex.from_tuples([(0, 1)] * 8)
    getattr(table, f"to_{kind}")(path := tmp_path / f"s.{kind}")
    assert contents(path) == contents(table)
    assert list(only_group(path).run_names) == ["2024-01", "2024-02"]
    assert read(path).roles.item == "item"


def test_fields_of_any_name_in_either_kind_of_file(tmp_path):
    records = np.rec.fromarrays([*ARRAYS.values(), ARRAYS["d"]], names=[*ARRAYS, "größe測"])
    with pytest.warns(UserWarning, match="format 3.0"):
        np.save(tmp_path / "s.npy", records)
    with pytest.warns(UserWarning, match="format 3.0"):
        np.savez(tmp_path / "s.npz", data=records)
    assert contents(tmp_path / "s.npy") == contents(tmp_path / "s.npz") == contents(TABLE)


def test_an_npz_file_may_hold_runs_by_items(tmp_path):
    data = {"label": ARRAYS["label"][:4], "d": ARRAYS["d"].reshape(2, 4)}
    np.savez(tmp_path / "s.npz", **data)
    assert contents(tmp_path / "s.npz") == contents(data)


def test_a_lazy_frame_of_polars():
    polars = pytest.importorskip("polars")
    assert contents(polars.from_arrow(pa.table(TABLE)).lazy()) == contents(TABLE)


def test_a_dataset_of_hugging_face_keeps_its_selection_of_rows():
    datasets = pytest.importorskip("datasets")
    assert contents(datasets.Dataset.from_pandas(TABLE).select(range(4))) == contents(TABLE[:4])


def test_tensors_that_record_gradients():
    torch = pytest.importorskip("torch")
    data = {
        "label": torch.tensor(ARRAYS["label"]),
        "d": torch.tensor(ARRAYS["d"], requires_grad=True),
    }
    assert contents(data) == contents(TABLE[["label", "d"]])
