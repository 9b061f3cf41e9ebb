"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from boot import InputError
from boot_config import columns
from score_tables import (
    CLEAN,
    HEADER,
    assert_refused,
    cells_of,
    contents,
    frame,
    only_group,
    read,
    save,
)

GERMAN = CLEAN.replace(",", ";").replace(".", ",")
AS_SAVED = {
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join(f'"{line}"\n' for line in GERMAN.split()).replace(";", '","'),
    "sep line": "sep=;\n" + GERMAN,
    "title": "结果, final\n\n" + CLEAN,
    "export details": "seed,42,,,\nExported,2024-01-01,,,\n,,,,\n" + CLEAN,
    "two header rows": "ids,,,scores,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2,a", "\n\n,,,,\n  \n2,a") + ",,,,\n,,\n\n",
    "header case and padding": CLEAN.replace(HEADER, " RUN,Item ,LABEL,D,\u00a0E\n"),
    "padded cells": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "whole numbers with a point": CLEAN.replace("\n1,a,1", "\n1.0,a,1.0"),
    "typographic minus": CLEAN.replace("-", "−"),
    "other spellings of a number": CLEAN.replace("0.9", "+9E-1").replace("0.5", ".50"),
    "words as labels": CLEAN.replace("a,1", "a,是").replace("b,0", "b,No").replace("b,1", "b,TRUE"),
}


@pytest.fixture
def clean(tmp_path):
    return contents(save(tmp_path / "clean.csv", CLEAN))


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_csv_as_saved_gives_the_clean_result(tmp_path, clean, form):
    path = save(tmp_path / "saved.CSV", AS_SAVED[form])
    before = path.read_bytes()
    assert contents(path) == clean
    assert contents(path, cache={}) == clean
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "suffix",
    [
        "parquet",
        "feather",
        "jsonl",
        "xlsx",
        "tsv",
        *(f"csv.{x}" for x in ("gz", "bz2", "xz", "zip")),
    ],
)
def test_each_format_gives_the_same_result(tmp_path, clean, suffix):
    assert contents(save(tmp_path / f"s.{suffix}", pd.read_csv(tmp_path / "clean.csv"))) == clean


def test_zstd_json_arrays_and_files_without_a_suffix(tmp_path, clean):
    table = pd.read_csv(tmp_path / "clean.csv")
    assert (
        contents(save(tmp_path / "s.csv.zst", pa.compress(CLEAN.encode(), "zstd", True))) == clean
    )
    assert contents(save(tmp_path / "s.json", table.to_json(orient="records", indent=1))) == clean
    assert contents(save(tmp_path / "plain", table.to_parquet())) == clean


@pytest.mark.parametrize("start", [b"", "\ufeffÜbersicht\n".encode()])
def test_a_large_file_is_read_like_a_small_one(tmp_path, start):
    table = frame(item=[f"é\n{number}" for number in range(15_000)])
    text = start + table.to_csv(index=False).encode()
    assert len(text) > 2**20
    assert contents(save(tmp_path / "s.csv", text)) == contents(table)
    line = text.count(b"\n") + 1
    assert_refused(
        save(tmp_path / "s.csv", text + b"3,\xe9,1,0,0\n"), f"line {line:,}", "--encoding"
    )


def test_floats_are_parsed_exactly(tmp_path):
    scores = np.random.default_rng(0).random(2000) * 1e-3
    table = pd.DataFrame({"label": 1, "d": scores})
    for suffix in ("csv", "jsonl"):
        assert (only_group(save(tmp_path / f"s.{suffix}", table)).scores["d"] == scores).all()
    german = table.to_csv(index=False, sep="\t", decimal=",")
    assert (only_group(save(tmp_path / "s.tsv", german)).scores["d"] == scores).all()


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Müller"), ("gb18030", "模型甲")])
def test_other_encodings_have_to_be_named(tmp_path, encoding, name):
    path = save(tmp_path / "s.csv", CLEAN.replace("\n2,", f"\n{name},").encode(encoding))
    assert_refused(path, "s.csv, line 4", "--encoding")
    assert only_group(path, encoding=encoding).run_names == ["1", name]


def test_a_byte_order_mark_outranks_the_option(tmp_path, clean):
    assert contents(save(tmp_path / "s.csv", CLEAN.encode("utf-16")), encoding="cp1252") == clean


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    assert_refused(frame(), "--encoding", "cp1252", encoding=name)


def test_known_names_in_a_row_do_not_make_it_the_header(tmp_path):
    path = save(tmp_path / "s.csv", "first,second,won,margin\nd,e,1,0.5\ne,d,0,0.1\n")
    assert list(cells_of(path)) == ["first", "second", "won", "margin"]
    numbered = save(tmp_path / "s.csv", "Results\nitem,label,10,25\na,1,0.5,0.1\n")
    assert only_group(numbered, score="25").scores["25"].tolist() == [0.1]


def test_chinese_names_and_labels(tmp_path):
    path = save(tmp_path / "结果.csv", "实验结果\n题目,结论,分数\n甲,阳性,0.9\n乙,阴性,0.1\n")
    group = only_group(path, item="题目", label="结论", positive="阳性", score="分数")
    assert dict(zip(group.scores["分数"], group.label, strict=True)) == {0.9: True, 0.1: False}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", ["is empty"]),
        (HEADER, ["no rows"]),
        (HEADER.strip(), ["no rows"]),
        (CLEAN + "3,a,1", ["line 6", "cut off"]),
        (CLEAN + "3,a,1,0,5,0,7\n", ["line 6", "has 7", "quotes"]),
        (CLEAN.replace("5\n", "5,x\n"), ["line 2", "has 6"]),
        ('label,d,note\n1,0.5,ok\n1,0.6,"oops\n0,0.1,ok\n', ["line 3", "quotation mark"]),
        ('label,d,note\n1,0.6,"oops\n0,0.1,ok\n0,0.2,"again\n', ["line 2", "quotation mark"]),
        ('Title\n\nitem,label,d\n"a\nb",1,1\n\n \n,,\nc,0,high\n', ["line 9", "'d'", "'high'"]),
        (CLEAN.replace("0.9", "10²"), ["line 2", "not a number"]),
        ("label\td\n1\t1,234\n0\t987\n", ["line 2", "'1,234'", "thousands"]),
        ("label;d;e\n1;1.234;0,5\n0;987;0,25\n", ["line 2", "'1.234'", "thousands"]),
        ("label,d,d\n1,1,2\n", ["2 columns named 'd'"]),
        ("patient,label,d\np1,1,0.5\np2,,\n", ["line 3", "'label'", "empty"]),
    ],
)
def test_a_broken_csv_is_refused_with_its_line(tmp_path, text, parts):
    assert_refused(save(tmp_path / "bad.csv", text), "bad.csv", *parts)


def test_a_fault_among_many_small_files_names_its_own(tmp_path):
    for run in range(300):
        score = "" if run == 280 else run
        save(tmp_path / f"r{run}.csv", f"item,label,d\na,1,1\nb,0,{score}" + "\n" * (run % 3))
    assert_refused(tmp_path, "r280.csv, line 3")
    group = only_group(tmp_path, drop_missing=True)
    assert np.array_equal(group.scores["d"][1::2], [*range(280), np.nan, *range(281, 300)], True)


@pytest.mark.parametrize(
    "suffix", ["parquet", "feather", "xlsx", "csv.gz", "csv.xz", "csv.zip", "jsonl"]
)
@pytest.mark.parametrize("kept", [0, 0.6, 0.97])
def test_a_cut_off_file_is_refused(tmp_path, suffix, kept):
    path = save(tmp_path / f"cut.{suffix}", frame())
    save(path, path.read_bytes()[: int(path.stat().st_size * kept)])
    assert_refused(path, f"cut.{suffix}")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx", "csv.gz"])
def test_damage_never_raises_another_error(tmp_path, suffix):
    whole = save(tmp_path / f"s.{suffix}", frame()).read_bytes()
    rng, refusals = np.random.default_rng(0), 0
    for _ in range(60):
        damaged = bytearray(whole)
        for position in rng.integers(len(whole), size=2):
            damaged[position] = rng.choice(list(b'\0\n\r",;a1\xff'))
        try:
            read(save(tmp_path / f"s.{suffix}", bytes(damaged)))
        except InputError:
            refusals += 1
    assert refusals > 10


def test_json_ids_stay_as_written(tmp_path):
    def runs(*names):
        lines = [json.dumps({"run": name, "label": 1, "d": 0.5}) for name in names]
        return only_group(save(tmp_path / "s.jsonl", "\n".join(lines))).run_names

    assert runs(10, "any") == ["10", "any"]
    assert runs("2024-01-02T03:04", "2024-01-02") == ["2024-01-02", "2024-01-02T03:04"]
    assert runs(2**64, 2**64 + 1) == [str(2**64), str(2**64 + 1)]


def test_json_faults_name_the_line(tmp_path):
    good = '{"label": 1, "d": 0.5}\n\n'
    assert_refused(save(tmp_path / "s.jsonl", good + '{"label": 0}'), "line 3", "'d'")
    assert_refused(save(tmp_path / "s.jsonl", good + '{"label": 0,}'), "line 3", "not valid JSON")
    assert_refused(save(tmp_path / "s.jsonl", good + '{"label": 0, "d": [[1]]}'), "line 3", "'d'")


def test_a_workbook_with_notes_a_title_and_an_offset(tmp_path, clean):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("scores")
    table = pd.read_csv(tmp_path / "clean.csv")
    for row in (["Results"], [], list(table.columns), *table.itertuples(index=False)):
        sheet.append([None, *row])
    book.save(path := tmp_path / "s.xlsx")
    assert contents(path) == clean
    sheet["E6"] = "#DIV/0!"
    book.save(path)
    assert_refused(path, "sheet 'scores', row 6, column 'd'")
    book.copy_worksheet(sheet)
    book.save(path)
    assert_refused(path, "several sheets")
    sheet["XFD1000000"] = 1
    book.save(path)
    assert_refused(path, "XFD1000000")


def test_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "FREE_UNPACKED_BYTES", 10**6)
    bomb = gzip.compress(CLEAN.encode() + b"\n" * 3_000_000)
    assert_refused(save(tmp_path / "s.csv.gz", bomb), "unpacks to more than")
    monkeypatch.setattr(columns, "MAX_GROUPS", 3)
    assert_refused(frame(n_ref=[1, 2], platform=[1, 2]), "more than 3 groups")
    monkeypatch.setattr(columns, "MAX_ROWS", 7)
    for suffix in ("csv", "parquet", "feather", "jsonl", "xlsx"):
        assert_refused(save(tmp_path / f"s.{suffix}", frame()), "more than 7 rows")
    monkeypatch.setattr(columns, "MAX_TEXT_BYTES", 10)
    assert_refused(tmp_path / "s.csv", "limit for a text file")


def test_read_table_gives_all_columns_without_empty_rows(tmp_path):
    path = save(tmp_path / "s.csv", "Titel\n\nname;größe;\nx;1,5;\n;;\ny;-2;\n")
    assert cells_of(path) == {"name": ["x", "y"], "größe": ["1,5", "-2"]}
    with pytest.raises(InputError, match="folder"):
        cells_of(tmp_path)


def test_finding_files_loads_no_numerical_library(tmp_path):
    for run, suffix in enumerate(["csv", "parquet", "feather", "jsonl", "xlsx"]):
        save(tmp_path / f"r{run}.{suffix}", frame(run=[run], attack=["x", None], n_ref=[0.5, 2]))
    script = f"""
import sys
from boot.tables.files.finding import find_files
assert len(find_files({str(tmp_path)!r})) == 5 and not {{"numpy", "pyarrow"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_wide_encodings_without_a_known_mark_are_named(tmp_path, clean, encoding):
    path = save(tmp_path / "s.csv", CLEAN.encode(encoding))
    assert_refused(path, "--encoding utf-16-le or --encoding utf-32")
    assert contents(path, encoding=encoding) == clean
