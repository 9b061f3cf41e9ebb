"""The files that an analysis leaves: the CSV summary, the resampled values and a figure."""

from pathlib import Path

import numpy as np

from boot.design.study import Study
from boot.parallel.workers import SERIAL, Progress, Workers
from boot.report.csv_text import csv_bytes
from boot.report.documents import document_bytes
from boot.results.summary import DIFF_COLUMNS, Summary, group_headers
from boot_cli.output.terminal import note
from boot_config.output import SummaryOutputSettings

_REPLICATE_COLUMNS = ("resample", "value", "probability")


def result_files(
    summary: Summary,
    study: Study,
    output: SummaryOutputSettings,
    csv_path: Path,
    workers: Workers = SERIAL,
    progress: Progress | None = None,
) -> dict[Path, bytes]:
    """The contents of each file, all made before any is written. ROC bands use the workers."""
    files = {csv_path: csv_bytes(summary.to_columns())}
    if output.plot:
        files[output.plot] = document_bytes(summary, study, output, workers, progress, note)
    if output.save_replicates:
        files[output.save_replicates] = replicates_parquet(summary)
    return files


def replicates_parquet(summary: Summary) -> bytes:
    """A row for each resampled value. Its metadata key `boot` tells readers that it is no input."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    headers = group_headers(summary.roles.groups, (*DIFF_COLUMNS, *_REPLICATE_COLUMNS))
    named = ["score", *["against"] * summary.has_pairs, "metric", "method"]
    fields = [*((name, pa.string()) for name in (*headers, *named)), ("resample", pa.int32())]
    fields += [("value", pa.float64()), *[("probability", pa.float64())] * summary.settings.exact]
    schema = pa.schema(fields, metadata={b"boot": b"replicates"})
    file = pa.BufferOutputStream()
    counting = {"resample": "DELTA_BINARY_PACKED"}
    packing = {"use_dictionary": headers + named, "column_encoding": counting}
    with pq.ParquetWriter(file, schema, compression="zstd", **packing) as out:
        for row in summary.rows:
            if row.replicates is None or not (size := len(row.replicates)):
                continue
            names = (*row.group, *(getattr(row, name) for name in named))
            columns = [pa.repeat(pa.scalar(name, pa.string()), size) for name in names]
            columns += [np.arange(size, dtype=np.int32), pa.array(row.replicates, from_pandas=True)]
            shares = np.full(size, 1 / size) if row.probabilities is None else row.probabilities
            out.write_table(pa.table(columns + [shares] * summary.settings.exact, schema=schema))
    return bytes(file.getvalue())
