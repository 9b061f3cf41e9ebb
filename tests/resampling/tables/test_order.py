"""The arrays of a group, against a literal sort of the same rows."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boot.tables.cells import keys
from score_tables import contents, frame, only_group, read, save

TEXT_IDS = st.text('ab7 0,;"\n-é中😀', min_size=1, max_size=4).map(str.strip).filter(bool)
IDS = st.sampled_from([TEXT_IDS, st.integers(0, 12), st.integers(-5, 10**12)])


def id_order(values):
    return sorted({str(value) for value in values}, key=lambda text: (len(text), text))


@st.composite
def studies(draw):
    key = st.tuples(st.sampled_from(["x", "y"]), draw(IDS), draw(IDS), st.sampled_from("pq"))
    keys = draw(st.lists(key, min_size=1, max_size=25, unique=True))
    scores = st.floats(allow_nan=False)
    return [(*key, draw(st.integers(0, 1)), draw(scores)) for key in keys]


def literal(rows):
    expected = []
    for platform in sorted({row[0] for row in rows}):
        own = [row for row in rows if row[0] == platform]
        runs, items = id_order(row[1] for row in own), id_order(row[2] for row in own)
        coded = sorted((runs.index(str(r)), items.index(str(q)), *rest) for _, r, q, *rest in own)
        run, item, _, label, score = map(list, zip(*coded, strict=True))
        expected.append(([platform], runs, len(items), run, item, label, None, score))
    return expected


@given(
    studies(),
    st.lists(
        st.sampled_from(["csv", "tsv", "parquet", "feather", "jsonl"]), min_size=1, max_size=3
    ),
)
def test_any_split_into_files_of_any_format_gives_the_literal_order(rows, formats):
    table = pd.DataFrame(rows, columns=["platform", "run", "item", "attack", "label", "score"])
    assert contents(table) == literal(rows)
    with tempfile.TemporaryDirectory() as folder:
        for index, suffix in enumerate(formats[: len(rows)]):
            part = table.iloc[index :: len(formats), :: (-1) ** index]
            save(Path(folder, f"{index}.{suffix}"), part)
        assert contents(folder) == literal(rows)


@pytest.mark.parametrize("spell", ["q{}", "{:x}-é", "same-start-{:020d}", "{0:b}{0}"])
def test_many_text_ids_are_in_the_literal_order(spell):
    ids = [
        spell.format(number) for number in np.random.default_rng(0).permutation(50_000) * 10007**2
    ]
    group = only_group(pd.DataFrame({"item": ids, "label": 1, "d": range(len(ids))}))
    assert [ids[int(row)] for row in group.scores["d"]] == id_order(ids)


@pytest.mark.parametrize("bound", [5, 2**40, 2**62])
def test_keys_too_wide_for_one_integer_still_sort(bound):
    columns = np.random.default_rng(0).integers(0, 5, (3, 200)) * (min(bound, 2**40) // 5)
    key, most = keys.combine([(column, min(bound, 2**40)) for column in columns], 200)
    order, _ = keys.sort(key, max(most, bound))
    assert order.tolist() == np.lexsort(columns[::-1]).tolist()


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("platforms", [["x"], ["x", "y"]])
def test_arrays_are_contiguous_and_of_the_stated_types(shuffled, platforms):
    table = frame(platform=platforms, item=range(4)).assign(sample_weight=lambda t: 1 + t.item)
    matrix = pd.DataFrame(table[["d", "e"]].to_numpy().copy("C"), columns=["d", "e"], copy=False)
    table = pd.concat([table.drop(columns=["d", "e"]), matrix], axis=1)
    for group in read(table[::-1] if shuffled else table).groups:
        arrays = (group.run, group.item, group.label, group.weight, *group.scores.values())
        assert [str(array.dtype) for array in arrays] == ["int32"] * 2 + ["bool"] + ["float64"] * 3
        assert all(array.flags.c_contiguous for array in arrays)


@pytest.mark.parametrize("kind", ["int8", "uint64", "float32", "Int64", "category", "str", object])
def test_the_type_of_an_id_column_changes_nothing(kind):
    table = frame(run=[2, 10, 1], item=[0, 127, 9, 10])
    typed = table.astype(dict.fromkeys(["run", "item", "label"], kind))
    assert contents(typed) == contents(table)
    assert contents(pa.table(typed)) == contents(table)


def test_frames_are_taken_as_they_come_and_left_unchanged():
    table = frame(n_ref=[10, "all", 25]).sample(frac=1, random_state=0)
    before, expected = table.copy(), contents(table.astype({"n_ref": str}))
    assert contents(table) == expected
    assert contents(table.set_index(["run", "item"])) == expected
    pd.testing.assert_frame_equal(table, before)


def test_arrow_views_slices_and_chunks():
    table = pa.table(frame(run=[0, 1, 2], platform=["x", "y"]))
    expected = contents(table[3:].to_pandas(), where="platform=x")
    views = table.set_column(1, "item", table["item"].cast(pa.string_view()))
    assert contents(pa.concat_tables([views[3:9], views[9:]]), where="platform=x") == expected


def test_groups_sort_as_people_expect():
    values = ["-1", "0.05", "0.1", "10", "25", "100", "all", "r2", "R3", "r10"]
    groups = read(frame(n_ref=values[::-1], platform=["b", "a"])).groups
    assert [tuple(group.key.values()) for group in groups] == [(p, v) for p in "ab" for v in values]


def test_intervals_of_pandas_are_groups():
    table = frame(age=[20, 70])
    groups = read(table.assign(age=pd.cut(table.age, [0, 50, 100])), by="age").groups
    assert [group.key["age"] for group in groups] == ["(0, 50]", "(50, 100]"]


def test_rows_without_an_item_keep_their_position():
    table = pd.DataFrame({"run": [2, 1, 2, 1], "label": [1, 0, 0, 1], "d": [4.0, 3, 2, 1]})
    group = only_group(table, no_item=True)
    assert (group.item.tolist(), group.scores["d"].tolist()) == ([0, 1, 2, 3], [3, 1, 4, 2])
