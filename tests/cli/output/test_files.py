import csv
import errno
import io
import math
import os
import stat
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boot import InputError
from boot.report.csv_text import csv_bytes, unguarded
from boot_cli.app import run
from boot_cli.output.files import refuse_overwriting_inputs, write_together, write_whole

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


def read_back(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "-x"])
def test_formulas_are_disarmed_in_cells_and_headers(text):
    assert read_back({text: [text]}) == [[f"'{text}"], [f"'{text}"]]
    assert unguarded(f"'{text}") == text
    assert unguarded(f"'a{text}") == f"'a{text}"


def test_numbers_stay_numbers_and_missing_values_are_empty():
    frame = pd.DataFrame(
        {
            "group": ["-5", "-0.5", "007"],
            "low": [-0.25, math.nan, -math.inf],
            "count": pd.array([-1, None, 3], dtype="Int64"),
        }
    )
    assert csv_bytes(frame) == b"group,low,count\n-5,-0.25,-1\n-0.5,,\n007,-inf,3\n"


@given(st.floats(allow_nan=False), st.text('a,"\n\r\x1b平 ').map("x".__add__))
def test_cells_come_back_exactly(number, text):
    for frame in ({"n": [number], "t": [text]}, pd.DataFrame({"n": [number], "t": [text]})):
        _, (read_number, read_text) = read_back(frame)
        assert (float(read_number), read_text) == (number, text)


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_changes_no_file(fault, tmp_path, monkeypatch):
    old = tmp_path / "old.csv"
    old.write_bytes(b"old")
    outcomes = iter([None, fault])

    def fail_the_second_time(descriptor):
        if outcome := next(outcomes):
            raise outcome

    monkeypatch.setattr(os, "fsync", fail_the_second_time)
    with pytest.raises(type(fault)) as caught:
        write_together({old: b"new", tmp_path / "plot.png": b"new"})
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_bytes() == b"old"
    assert getattr(caught.value, "filename", "plot.png").endswith("plot.png")


@posix_only
def test_permissions_are_ordinary_or_kept(tmp_path):
    ordinary, written = tmp_path / "ordinary", tmp_path / "new" / "folder" / ("x" * 250)
    ordinary.touch()
    write_whole(written, b"1")
    assert written.stat().st_mode == ordinary.stat().st_mode
    written.chmod(0o640)
    write_whole(written, b"2")
    assert stat.S_IMODE(written.stat().st_mode) == 0o640


@posix_only
def test_links_and_pipes_are_written_through(tmp_path):
    link, pipe = tmp_path / "link.csv", tmp_path / "pipe"
    link.symlink_to("real.csv")
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_together({link: b"1", pipe: b"2"})
    assert os.read(reader, 9) == b"2"
    os.close(reader)
    assert link.is_symlink()
    assert pipe.is_fifo()
    assert (tmp_path / "real.csv").read_bytes() == b"1"


@posix_only
@pytest.mark.parametrize("name", ["in.csv", "sub/../in.csv", "absent/../in.csv", "soft", "hard"])
def test_an_input_is_refused_under_any_name(name, tmp_path):
    source = tmp_path / "in.csv"
    source.touch()
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    with pytest.raises(InputError, match="would overwrite the input"):
        refuse_overwriting_inputs([None, tmp_path / name], [source])


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.csv", "b/../a.csv"], "are one file"),
        (["a", "a/plot.png"], "a file and a folder"),
        (["."], "it is a folder"),
        (["file/a.csv"], "is not a folder"),
        (["x" * 300], "too long"),
    ],
)
def test_outputs_that_cannot_be_written_are_refused(names, cause, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        refuse_overwriting_inputs([tmp_path / name for name in names], [])
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@posix_only
def test_an_open_stream_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"earlier ")
    with log.open("ab") as stream:
        write_whole(Path(f"/dev/fd/{stream.fileno()}"), b"later")
    assert log.read_bytes() == b"earlier later"


SCORES = "label,d,e\n" + "".join(f"{n % 2},{n % 7},{n % 5}\n" for n in range(20))


@pytest.mark.parametrize("command", ["ci", "diff", "inspect", "power"])
def test_a_file_that_is_redirected_in_is_not_overwritten(command, tmp_path, monkeypatch, capsys):
    table = tmp_path / "x.csv"
    table.write_text(SCORES)
    with table.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert run([command, "-", "--out", str(table)]) == 2
    assert "would overwrite the input" in capsys.readouterr().err
    assert table.read_text() == SCORES


def test_piped_input_replaces_a_result_but_not_a_table(tmp_path, monkeypatch):
    (tmp_path / "x.csv").write_text(SCORES)
    for name, code in (("x.csv", 2), ("result.csv", 0), ("result.csv", 0)):
        reading, writing = os.pipe()
        os.write(writing, SCORES.encode())
        os.close(writing)
        with os.fdopen(reading) as pipe:
            monkeypatch.setattr(sys, "stdin", pipe)
            assert run(["ci", "-", "--out", str(tmp_path / name)]) == code
    assert (tmp_path / "x.csv").read_text() == SCORES
