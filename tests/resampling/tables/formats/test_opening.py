"""Nothing that could hold scores is passed over without a word, and nothing unused is read."""

import pandas as pd
import pytest

import boot
from boot.tables.files.finding import find_files
from boot.tables.formats.opening import open_files
from boot.tables.formats.source import Hints
from score_tables import CLEAN, assert_refused, contents, frame, read, save


@pytest.mark.parametrize(
    "name", ["b.txt", "b.npz", "b.mat", "b.csv.bak", "000000_0", "_b.csv", "_old/b.csv", "b.zip"]
)
def test_a_file_that_is_passed_over_is_named(tmp_path, name):
    save(tmp_path / "a.csv", CLEAN)
    save(tmp_path / name, CLEAN)
    (note,) = read(tmp_path).notes
    assert name.partition("/")[0] in note


def test_files_that_hold_no_data_get_no_note(tmp_path):
    for name in ("a.csv", "plot.png", "train.py", "run.yaml", "_SUCCESS", "README.md", ".DS_Store"):
        save(tmp_path / name, CLEAN)
    assert not read(tmp_path).notes


def test_text_files_are_read_where_there_is_nothing_else(tmp_path):
    for run in (1, 2):
        save(tmp_path / f"seed{run}.txt", frame(run=[run]))
    assert [path.name for path in find_files(tmp_path)] == ["seed1.txt", "seed2.txt"]
    assert not read(tmp_path).notes


@pytest.mark.parametrize("name", ["b.parquet.gzip", "b.parquet.gz", "b.parquet.snappy"])
def test_a_codec_in_a_parquet_file_s_name(tmp_path, name):
    table = frame()
    save(tmp_path / "a.parquet", table[:4])
    save(tmp_path / name, table[4:])
    assert contents(tmp_path) == contents(table)


def test_the_files_that_are_opened_are_those_that_are_found(tmp_path):
    table = save(tmp_path / "a.csv", frame())
    summary = boot.ci(table, resamples=10)
    summary.to_json(tmp_path / "summary.json", orient="records")
    save(tmp_path / "summary.xlsx", summary)
    save(tmp_path / "config.json", '{"seed": 1}')
    save(tmp_path / "classes.json", "[1, 2]")
    found = open_files([tmp_path], Hints(), None)
    assert found.files == find_files(tmp_path)
    assert [source.path for source in found.tables] == [table]
    assert tmp_path / "summary.json" not in found.files


def test_a_second_sheet_of_scores_is_refused_and_other_sheets_are_named(tmp_path):
    def book(**sheets):
        with pd.ExcelWriter(path := tmp_path / "s.xlsx") as writer:
            for name, sheet in sheets.items():
                sheet.to_excel(writer, sheet_name=name, index=False)
        return path

    table = frame().round(6)
    path = book(first=table[:4], second=table[4:].assign(question="why?"))
    assert_refused(path, "--records first", "--records second")
    assert contents(path, records="first") == contents(table[:4])
    assert_refused(path, "no sheet 'third'", records="third")
    path = book(scores=table, items=table[["item", "label"]][:4])
    assert contents(path) == contents(table)
    assert "passed over 'items'" in read(path).notes[0]


def test_a_cache_holds_only_the_columns_that_were_asked_for(tmp_path):
    table, cache = frame(), {}
    path = save(tmp_path / "s.parquet", table.assign(embedding=[[0.5] * 10] * 8))

    def column(position):
        (source,) = open_files([path], Hints(), cache).tables
        return source.read([position], [position]).column(0).to_pylist()

    assert column(3) == table.d.tolist()
    assert column(4) == table.e.tolist()
    path.write_bytes(b"PAR1")
    assert column(3) == table.d.tolist()
    with pytest.raises(boot.InputError, match="cannot be read"):
        column(5)
