"""The files of R, MATLAB, Stata and Weka give what the same table gives in memory."""

import gzip

import numpy as np
import pytest
import rdata
from scipy.io import savemat

from boot_config import columns
from score_tables import assert_refused, contents, frame, questions, read, save


def r_frame():
    return frame().astype({"item": "category", "run": np.int32, "label": np.int32})


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_an_r_data_frame(tmp_path, compression):
    rdata.write_rds(tmp_path / "a.rds", r_frame(), compression=compression)
    assert contents(tmp_path / "a.rds") == contents(frame())


def test_several_r_objects_are_a_question(tmp_path):
    objects = {"fit": {"held_out": r_frame()}, "train": r_frame()[:4], "seed": 1.0}
    rdata.write_rda(path := tmp_path / "a.RData", objects)
    assert questions(path)["records"].candidates == ["fit.held_out", "train"]
    assert contents(path, records="fit.held_out") == contents(frame())
    assert_refused(path, "no table 'test'", "'train'", records="test")


def test_an_r_file_keeps_the_limit_on_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "FREE_UNPACKED_BYTES", 10**6)
    assert_refused(save(tmp_path / "a.rds", gzip.compress(bytes(10**7))), "unpacks to more than")


def test_stata(tmp_path):
    r_frame().to_stata(tmp_path / "a.dta", write_index=False)
    assert contents(tmp_path / "a.dta") == contents(frame())


@pytest.mark.parametrize("oned_as", ["row", "column"])
def test_matlab(tmp_path, oned_as):
    table = frame()
    variables = {name: table[name].to_numpy() for name in ("run", "label", "d")}
    variables |= {"item": table["item"].to_numpy(object), "old": {"p": table.e.to_numpy()}}
    savemat(tmp_path / "a.mat", variables | {"rate": 0.1}, oned_as=oned_as)
    assert contents(tmp_path / "a.mat", score="d,old.p") == contents(table)
    assert "'rate'" in read(tmp_path / "a.mat", score="d").notes[0]


def test_arff_declares_its_columns(tmp_path):
    declarations = "% a, b, c\n" * 70 + "@RELATION r\n@ATTRIBUTE run NUMERIC\n"
    declarations += "@attribute 'item' STRING\n@ATTRIBUTE label {0, 1}\n"
    declarations += "@ATTRIBUTE d NUMERIC\n@ATTRIBUTE e NUMERIC\n\n@DATA\n"
    text = declarations + frame().to_csv(index=False, header=False)
    assert contents(save(tmp_path / "a.arff", text)) == contents(frame())
    assert_refused(save(tmp_path / "a.arff", text + "3,a,1,x,1\n"), "line 87, column 'd'")


@pytest.mark.parametrize("suffix", ["rds", "RData", "dta", "mat", "xls"])
@pytest.mark.parametrize("content", [b"", b"\0\1\2" * 99, gzip.compress(b"X\n\0\0", mtime=0)])
def test_a_damaged_file_is_refused(tmp_path, suffix, content):
    assert_refused(save(tmp_path / f"a.{suffix}", content), f"a.{suffix}")
