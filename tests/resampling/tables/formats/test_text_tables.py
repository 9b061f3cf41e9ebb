"""Text tables in other shapes than a header and commas."""

import csv
import gzip
import io
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from boot import InputError
from boot.tables.formats import text
from boot.tables.formats.opening import open_file
from boot.tables.formats.source import Hints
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

ROWS = CLEAN.removeprefix(HEADER)
NAMES = HEADER.strip()


@pytest.fixture
def clean(tmp_path):
    return contents(save(tmp_path / "clean.csv", CLEAN))


@pytest.fixture
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 16)
    monkeypatch.setattr(text, "BLOCKS_PER_PIECE", 20)


def as_r_writes(separator, quote='"'):
    header, *rows = (line.split(",") for line in CLEAN.split())
    lines = [[f"{quote}{name}{quote}" for name in header]]
    lines += [[f"{quote}{number}{quote}", *row] for number, row in enumerate(rows, 1)]
    return "".join(separator.join(line) + "\n" for line in lines)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", " "),
        "".join(f"  {line.replace(',', '     ')} \r\n" for line in CLEAN.split()),
        "# " + CLEAN.replace(",", " "),
        "My results of today\n\n" + CLEAN.replace(",", " "),
        CLEAN.replace(",", " ").replace(".", ","),
        as_r_writes(" "),
        as_r_writes(","),
        as_r_writes("\t"),
        as_r_writes("\t").replace("\n", "\t\n"),
        as_r_writes("\t", quote=""),
    ],
)
def test_spaces_and_row_names(tmp_path, clean, saved):
    assert contents(save(tmp_path / "s.txt", saved)) == clean


def test_a_cell_too_many_is_no_row_name(tmp_path):
    assert_refused(save(tmp_path / "s.csv", "item,label,d\n1,1,0,9\n2,0,0,4\n"), "line 2", "has 4")
    assert_refused(save(tmp_path / "s.tsv", "item\tlabel\td\n1\t1\t9\t\n2\t0\t4\t\n"), "line 2")


def test_spaces_in_titles_and_padding_separate_nothing(tmp_path):
    path = save(tmp_path / "s.csv", "My results\nfirst, second\n1, 0.5\n2, 0.25\n")
    assert cells_of(path) == {"first": ["1", "2"], "second": ["0.5", "0.25"]}
    path = save(tmp_path / "s.csv", "first second\n1 0.5\n2 0.25\n")
    assert cells_of(path) == {"first": ["1", "2"], "second": ["0.5", "0.25"]}


def test_a_name_with_a_space_is_one_column(tmp_path):
    assert list(cells_of(save(tmp_path / "s.csv", "my score\n0.5\n2\n"))) == ["my score"]


@pytest.mark.parametrize("separator", ",;\t |")
def test_columns_names_a_file_without_a_header(tmp_path, clean, separator):
    path = save(tmp_path / "s.txt", ROWS.replace(",", separator))
    assert_refused(path, "no header", "--columns")
    assert contents(path, columns=NAMES) == clean
    assert contents(save(path, CLEAN.replace(",", separator)), columns=NAMES) == clean
    assert_refused(path, "5 cells", columns="label,d")
    assert_refused(path, "5 cells", columns="d")
    ending = ROWS.replace("\n", ",\n").replace(",", separator)
    assert contents(save(path, ending), columns=NAMES) == clean


def test_columns_for_one_column_another_suffix_and_a_workbook(tmp_path, clean):
    one = save(tmp_path / "s.dat", "0,5\n1,25\n")
    assert open_file(one, Hints(columns=("score",))).decimal_comma
    pd.read_csv(io.StringIO(CLEAN)).to_excel(book := tmp_path / "s.xlsx", header=False, index=False)
    assert_refused(book, "no header")
    assert contents(book, columns=NAMES) == clean
    assert_refused(frame(), "--columns", "its own", columns="a,a")


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        ("90\n10\n20\n", {"score": "90"}),
        ("1,0.5\n0,0.25\n1,0.75\n", {"label": "1", "score": "0.5"}),
        ("0,1\n1,1\n0,0\n", {"label": "0", "score": "1"}),
        ("u0\ttarget\t0.5\nu1\tnontarget\t0.1\nu2\ttarget\t0.7\n", {"score": "0.5"}),
        ("cat,dog\ndog,dog\ncat,cat\n", {"label": "cat", "score": "dog"}),
    ],
)
def test_a_row_of_data_is_never_the_header(tmp_path, saved, options):
    assert_refused(save(tmp_path / "s.csv", saved), "no header", "--columns", **options)


def test_numbers_as_names_that_are_a_header(tmp_path):
    path = save(tmp_path / "s.csv", pd.DataFrame([[1, 0.5], [0, 0.25]]))
    assert len(only_group(path, label="0", score="1").label) == 2
    save(path, "2019,2020\n1,0.5\n0,0.25\n")
    assert len(only_group(path, columns="2019,2020", label="2019", score="2020").label) == 2


@pytest.mark.parametrize("notes", [['"It begins', "x", 'it ends"', "x"], ["x", '"open', "x", "x"]])
def test_quotes_in_a_tsv_swallow_no_rows(tmp_path, clean, notes):
    lines = zip(CLEAN.replace(",", "\t").split("\n"), ["note", *notes], strict=False)
    saved = "".join(f"{line}\t{note}\n" for line, note in lines)
    assert contents(save(tmp_path / "s.tsv", saved)) == clean
    assert_refused(save(tmp_path / "s.tsv", saved.replace("0.125", "high")), "line 4", "'high'")


def test_a_tsv_may_still_quote_its_cells(tmp_path):
    table = frame(item=["a\nb", "c\td", 'e"f'])
    assert contents(save(tmp_path / "s.tsv", table)) == contents(table)


def test_very_long_headers_and_cells(tmp_path, clean):
    names = "".join(f",feature_with_a_long_name_{number}" for number in range(10_000))
    wide = NAMES + names + "\n" + ROWS.replace("\n", "," * 10_000 + "\n")
    assert contents(save(tmp_path / "wide.csv", wide), item="item") == clean
    long = f"{NAMES},text\n" + ROWS.replace("\n", ",\n").replace(",\n", f',"{"x" * 2**24}"\n', 1)
    assert contents(save(tmp_path / "long.csv", long)) == clean


def test_a_zip_file_with_a_folder(tmp_path, clean):
    with zipfile.ZipFile(path := tmp_path / "s.csv.zip", "w") as archive:
        archive.mkdir("out")
        archive.writestr("out/.DS_Store", "x")
        archive.writestr("out/s.csv", CLEAN)
    assert contents(path) == clean
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("out/t.csv", CLEAN)
    assert_refused(path, "holds 2 files")


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "feather", "csv.gz", "csv.zip", "csv.xz"])
def test_a_misnamed_file_is_told_its_suffix(tmp_path, kind):
    path = save(tmp_path / f"real.{kind}", frame()).rename(tmp_path / "s.csv")
    assert_refused(path, f"Rename it to s.{kind}")


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "feather", "xlsx"])
def test_standard_input(tmp_path, monkeypatch, kind):
    piped = save(tmp_path / f"s.{kind}", frame()).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert contents("-") == contents(tmp_path / f"s.{kind}")
    assert not read("-").files


@pytest.mark.parametrize(
    ("piped", "part"),
    [
        (b"", "standard input is empty"),
        (CLEAN.encode() + b"3\n", "standard input, line 6"),
        (gzip.compress(CLEAN.encode(), mtime=0), "Unpack it"),
    ],
)
def test_faults_in_standard_input(monkeypatch, piped, part):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert_refused("-", part)


@pytest.mark.parametrize("seed", range(40))
def test_what_the_csv_module_writes_is_read_back_however_it_is_cut(tmp_path, tiny_pieces, seed):
    rng = np.random.default_rng(seed)
    rows = [
        [str(row), *("".join(rng.choice(list('ab é"\n,;\t'), rng.integers(6))) for _ in "xy")]
        for row in range(rng.integers(1, 120))
    ]
    written = io.StringIO()
    options = {"delimiter": ",;\t"[seed % 3], "lineterminator": ["\n", "\r\n"][seed % 2]}
    csv.writer(written, **options).writerows([["run", "item", "label"], *rows])
    path = save(tmp_path / "s.csv", written.getvalue().encode(["utf-8", "utf-16"][seed % 5 == 0]))
    source = open_file(path, Hints())
    for table in (source.read(range(3), ()), source.head(range(3))):
        assert [list(row.values()) for row in table.to_pylist()] == rows


def test_any_text_gives_a_table_or_a_refusal(tmp_path, tiny_pieces):
    rng = np.random.default_rng(0)
    parts = [
        "label",
        "d",
        "1",
        "0.5",
        "#",
        "é",
        '"',
        '"',
        " ",
        ",",
        ",",
        ";",
        "\t",
        "\n",
        "\n",
        "\r",
    ]
    tables = 0
    for trial in range(600):
        path = save(tmp_path / "s.csv", "".join(rng.choice(parts, rng.integers(1, 25))))
        try:
            source = open_file(path, Hints(columns=("a", "b")[: trial % 3]))
            rows = len(source.read(range(len(source.columns)), ()))
        except InputError:
            continue
        tables += 1
        assert not rows or source.locate(rows - 1).startswith("line")
    assert tables > 50
