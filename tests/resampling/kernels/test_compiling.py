import os
import subprocess
import sys

import pytest

from oracles import messy_table

PROGRAM = """
import numpy as np
from boot.kernels.listeners import on_compile
from boot.kernels.run_pairs import RunPairs, score_run_counts

out = np.empty((1, 64))
with on_compile(lambda: print("compiling")):
    pairs = RunPairs(np.full((1, 1), 0.5), np.full(1, 2.0), np.full(1, 2.0))
    score_run_counts(pairs, np.ones((1, 1, 64), np.uint8), out)
print(out[0, 0])
"""


def run(cache, prelude=""):
    done = subprocess.run(
        [sys.executable, "-c", prelude + PROGRAM],
        env={**os.environ, "NUMBA_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not done.stderr
    return done.stdout.split()


def cut_short(data):
    return data[: len(data) // 2]


def overwrite_the_middle(data):
    middle = len(data) // 3
    return data[:middle] + bytes(500) + data[middle + 500 :]


@pytest.mark.parametrize(
    ("files", "damage"), [("*.nbi", cut_short), ("*.nbc", overwrite_the_middle)]
)
def test_a_damaged_cache_is_rebuilt(tmp_path, files, damage):
    assert run(tmp_path) == ["compiling", "0.875"]
    (file,) = tmp_path.rglob(files)
    file.write_bytes(damage(file.read_bytes()))
    assert run(tmp_path) == ["compiling", "0.875"]
    assert run(tmp_path) == ["0.875"]


def test_no_writable_folder_only_means_compiling(tmp_path):
    nowhere = "import numba.core.caching as c; c.CacheImpl._locator_classes = []\n"
    assert run(tmp_path, nowhere) == ["compiling", "0.875"]
    assert not list(tmp_path.iterdir())


def test_a_first_run_says_so_and_a_plain_processor_gives_the_same_bytes(run_boot, tmp_path):
    messy_table(0, items=60, weights=True).to_csv(tmp_path / "rows.csv", index=False)
    command = ("diff", "rows.csv", "--format", "csv")
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first = run_boot(*command, env=plain)
    assert first.stdout == run_boot(*command).stdout != ""
    assert first.stderr.count("Compiling") == 1
    compiled = {path.name.split("-")[0] for path in (tmp_path / "cache").rglob("*.nbi")}
    assert {name for name in compiled if "scan" in name} == {"areas._scan_auc"}
    assert "Compiling" not in run_boot(*command, env=plain).stderr


def test_the_kernel_that_is_compiled_aside_is_the_one_that_a_run_needs(run_boot, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-m", "boot.kernels.aside"], env=os.environ | cache, check=True)
    before = list((tmp_path / "cache").rglob("*draw_counts*.nbc"))
    (tmp_path / "rows.csv").write_text("score\n1\n2\n4\n")
    assert run_boot("ci", "rows.csv", "--metric", "mean", env=cache).returncode == 0
    assert len(before) == 1
    assert list((tmp_path / "cache").rglob("*draw_counts*.nbc")) == before


def test_code_that_changes_after_import_is_not_cached(tmp_path):
    edited = "import boot.kernels.compiling as c; c._source_digest = lambda: b'edited'\n"
    assert run(tmp_path, edited) == ["compiling", "0.875"]
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_change_in_numbas_internals_does_not_pass_for_an_empty_cache(tmp_path):
    changed = "import numba.core.caching as c; del c.Cache._load_overload\n"
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(tmp_path, changed)
    assert "AttributeError" in failure.value.stderr
