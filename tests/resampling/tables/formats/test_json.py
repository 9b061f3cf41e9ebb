import json
import subprocess
import sys

import numpy as np
import pytest

from boot.tables.formats import text
from boot.tables.formats.opening import open_file
from boot.tables.formats.source import Hints
from boot_config.errors import InputError
from score_tables import assert_refused, contents, frame, only_group, read, save

TABLE = frame(item=[f"q{number}" for number in range(40)]).round(6)
RECORDS = TABLE.to_dict("records")


def lines(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


@pytest.mark.parametrize(
    "saved",
    [
        lines(RECORDS),
        lines(RECORDS, indent=2),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps(TABLE.to_dict("list") | {"version": 3}, indent=2),
        TABLE.to_json(),
        TABLE.to_json(orient="index"),
    ],
    ids=range(7),
)
def test_the_shapes_of_a_table(tmp_path, saved):
    assert contents(save(tmp_path / "s.json", saved)) == contents(TABLE)


@pytest.mark.parametrize("indent", [None, 2])
def test_records_names_the_list_in_a_document(tmp_path, indent):
    document = {"seed": 1, "out": {"steps": [{"loss": 1}], "rows": RECORDS}}
    path = save(tmp_path / "s.json", json.dumps(document, indent=indent))
    assert_refused(path, "one object", "out.rows or out.steps")
    assert_refused(path, "no list 'rows'", "out.rows", records="rows")
    assert contents(path, records="out.rows") == contents(TABLE)


def test_the_only_list_in_a_document_is_the_table(tmp_path):
    path = save(tmp_path / "s.json", json.dumps({"version": 2, "results": RECORDS}))
    assert contents(path) == contents(TABLE)
    assert "Read the list 'results'" in read(path).notes[0]


def test_lists_of_different_lengths_are_refused(tmp_path):
    assert_refused(save(tmp_path / "s.json", '{"label": [1, 0], "d": [1]}'), "differ in length")


@pytest.mark.parametrize("write", [lines, json.dumps])
def test_nested_fields_have_dotted_names(tmp_path, write):
    nested = [
        {"run": r["run"], "doc": {"id": r["item"], "gold": r["label"]}, "m": {"x": {"d": r["d"]}}}
        for r in RECORDS
    ]
    path = save(tmp_path / "s.json", write(nested))
    options = {"item": "doc.id", "label": "doc.gold", "score": "m.x.d"}
    assert contents(path, **options) == contents(TABLE, score="d")
    assert_refused(
        save(path, write([*nested, nested[0] | {"run": 3, "m": 1}])), "'m.x.d'", **options
    )


def test_a_field_that_begins_late_is_a_column(tmp_path):
    late = [*RECORDS[:-1], RECORDS[-1] | {"Größe": 0.5}]
    path = save(tmp_path / "s.jsonl", lines(late))
    assert np.nansum(only_group(path, score="Größe", drop_missing=True).scores["Größe"]) == 0.5
    weighted = save(path, lines([*RECORDS[:-1], RECORDS[-1] | {"Sample_Weight": 2}]))
    assert_refused(weighted, "line 1", "'Sample_Weight'")


@pytest.mark.parametrize("last", ["any", 2.5, 2**64 + 1, "2024-01-02T03:04"])
def test_a_late_value_of_another_type_stays_as_written(tmp_path, last):
    path = save(tmp_path / "s.jsonl", lines([*RECORDS, RECORDS[0] | {"run": last}]))
    assert list(only_group(path).run_names) == ["1", "2", str(last)]


@pytest.mark.parametrize("write", [lines, json.dumps])
def test_lists_of_numbers_stay_lists(tmp_path, write):
    cells = [[0.25, 0.75], None, [1, 0]] * 30
    source = open_file(save(tmp_path / "s.json", write([{"p": p} for p in cells])), Hints())
    assert source.read([0], [0]).column(0).to_pylist() == cells


def test_a_folder_s_json_files(tmp_path):
    save(tmp_path / "seed1.csv", TABLE[TABLE.run == 1])
    save(tmp_path / "seed2.json", lines(RECORDS[40:]))
    save(tmp_path / "config.json", '{"seed": 1, "d": 128}')
    save(tmp_path / "classes.json", '["cat", "dog"]')
    save(tmp_path / "train.json", '{"dataset": {"seed": 1, "label": "y"}, "net": {"d": 128}}')
    save(tmp_path / "errors.json", "[]")
    assert contents(tmp_path) == contents(TABLE)
    notes = " ".join(read(tmp_path).notes)
    assert all(f"{name}.json" in notes for name in ("config", "classes", "train", "errors"))
    assert_refused(save(tmp_path / "seed2.json", lines([RECORDS[40], None])).parent, "line 2")
    assert_refused(save(tmp_path / "seed2.json", json.dumps(RECORDS)[:-1]).parent, "cut off")


def test_one_object_a_file_gives_one_row_a_run(tmp_path):
    for seed in range(3):
        save(tmp_path / f"seed{seed}.json", json.dumps({"test": {"score": seed}}, indent=1))
    scores = only_group(tmp_path, metric="mean", score="test.score").scores
    assert scores["test.score"].tolist() == [0, 1, 2]


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of memory")
def test_unused_mappings_cost_no_memory(tmp_path):
    rng = np.random.default_rng(0)
    records = (
        {"item": row, "label": row % 2, "d": row, "top": dict.fromkeys(map(str, keys), 0.5)}
        for row, keys in enumerate(rng.integers(50_000, size=(6000, 5)))
    )
    script = f"""
import pyarrow
from boot.tables.read import read_study
from boot_config.tables import TableSettings
read_study({str(save(tmp_path / "s.jsonl", lines(records)))!r}, TableSettings())
print(pyarrow.default_memory_pool().max_memory())
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 20e6


@pytest.mark.parametrize("indent", [None, 1, 2])
@pytest.mark.parametrize("write", [lines, json.dumps])
def test_a_value_may_span_the_blocks_of_its_file(tmp_path, monkeypatch, write, indent):
    monkeypatch.setattr(text, "BLOCK_BYTES", 8)
    saved = write([r | {"note": ['],\n"é😀{', {"x": None}]} for r in RECORDS], indent=indent)
    assert contents(save(tmp_path / "s.json", saved)) == contents(TABLE)
    assert_refused(save(tmp_path / "s.json", saved.rstrip()[:-1]), "cut off")


def test_any_json_gives_a_study_or_a_refusal(tmp_path):
    rng = np.random.default_rng(0)
    odd = [
        None,
        True,
        1,
        0.5,
        10**400,
        "x",
        "\ud800",
        [],
        [1],
        [[1]],
        [{}],
        {},
        {"d": 1},
        {"d": []},
    ]
    refusals = 0
    for trial in range(300):
        key, cell = rng.choice(["run", "label", "d", "x", "\ud800"]), odd[rng.integers(len(odd))]
        records = [dict(record) for record in RECORDS[: rng.choice([1, 2, 80])]]
        row = rng.integers(len(records))
        records[row] = records[row] | {key: cell} if trial % 5 else cell
        try:
            read(save(tmp_path / "s.json", [lines, json.dumps][trial % 2](records)))
        except InputError:
            refusals += 1
    assert 50 < refusals < 290


def test_a_null_line_where_arrow_begins_a_block(tmp_path):
    rows = '{"d":0.5,"y":1}\n' * 2**16
    assert_refused(save(tmp_path / "s.jsonl", f"{rows}null\n{rows}"), "line 65,537", no_item=True)
