"""Fixed costs, threads, and how time and memory grow with rows and resamples.

python tests/benchmarks/bench_scaling.py
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import boot
from timing import BOOT, heading, line, process, seconds, synthetic

WRITERS = {"parquet": pyarrow.parquet.write_table, "csv": pyarrow.csv.write_csv}


def ratios(folder):
    heading("This", "Takes", "Against", "Ratio")

    def compare(name, first, other, second):
        line(name, f"{first:.3f} s", f"{other}: {second:.3f} s", f"{first / second:.2f}")

    frame = synthetic(5, 40_000, prevalence=0.5)
    apart = seconds(partial(boot.diff, frame.assign(dataset=frame["item"] // 20)))
    compare(
        "`diff`, 2,000 groups of 100 rows", apart, "one group", seconds(partial(boot.diff, frame))
    )
    one, two = (seconds(partial(boot.diff, synthetic(10, 10_000), threads=n), 21) for n in (1, 2))
    compare("`diff`, 100,000 rows, one thread", one, "two", two)
    process(*BOOT, "example", cwd=folder)
    figure = *BOOT, "diff", "--plot", "figure.png"
    commands = [
        (*BOOT, "diff"),
        (sys.executable, "-c", "import pandas, sklearn.metrics"),
        (*figure, "--plot-kind", "roc"),
        figure,
    ]
    # They take turns, so that a change in the machine's load meets them all.
    turns = [[process(*command, cwd=folder)[0] for command in commands] for _ in range(11)]
    plain, imports, roc, forest = np.median(turns, axis=0)
    compare("`boot diff` on the example", plain, "importing pandas and sklearn.metrics", imports)
    compare("The same with a ROC figure", roc, "a forest plot", forest)


def whole_process(folder):
    heading("Whole-process `boot diff`", "Time", "Peak memory")

    def measure(name, *arguments):
        wall, megabytes = min(process(*BOOT, "diff", *arguments, cwd=folder) for _ in range(2))
        line(name, f"{wall:.2f} s", f"{megabytes:,.0f} MB")

    for items in (100_000, 1_000_000):
        table = pa.Table.from_pandas(synthetic(10, items), preserve_index=False)
        for suffix, write in WRITERS.items():
            write(table, folder / f"rows.{suffix}")
            measure(f"{len(table):,} rows, {suffix}", f"rows.{suffix}")
    measure("The same, pooled", "rows.csv", "--average=pooled")
    synthetic(10, 1_000).to_parquet(folder / "small.parquet")
    measure("10,000 rows, 200,000 resamples", "small.parquet", "--resamples=200000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ratios(Path(scratch))
        whole_process(Path(scratch))
