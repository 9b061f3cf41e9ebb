"""Parquet files, Feather files and data frames are handed to Arrow, one column at a time."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.words import tidy
from boot.tables.formats.source import (
    HEAD_ROWS,
    Hints,
    Source,
    column_of,
    loaded_source,
    open_bytes,
    table_of_columns,
    use_threads,
)
from boot_config.columns import SAVED_INDEX
from boot_config.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Below this, starting threads costs more than it saves.
_THREADED_ROWS = 20_000
# What only pandas can restore from its metadata: a named range index, periods and intervals.
_NEEDS_PANDAS = (b'"kind": "range", "name": "', b'"period[', b'"interval[')
_PANDAS_INDEX = "__index_level_0__"


def open_parquet(path: Path, _: Hints) -> Source:
    import pyarrow.parquet as pq

    with open_bytes(path, for_arrow=True) as stream:
        reader = pq.ParquetReader()
        reader.open(stream)
        metadata, schema = reader.metadata, reader.schema_arrow
    refuse_too_many_rows(metadata.num_rows, path)
    names = schema.names

    def read(positions: Sequence[int], _: Collection[int] = (), head: bool = False) -> pa.Table:
        wanted = [names[position] for position in positions]
        threads = use_threads(metadata.num_rows > _THREADED_ROWS and not head)
        with open_bytes(path, for_arrow=True) as stream:
            # With a buffer, Arrow reads a page of each column, and not all of it.
            buffer = 1 << 16 if head else 0
            file = pq.ParquetFile(stream, metadata=metadata, pre_buffer=False, buffer_size=buffer)
            # Columns that share a name can only be told apart in the whole table.
            if len(set(wanted)) < len(wanted):
                return file.read(use_threads=threads).select(list(positions))
            if head and metadata.num_rows > HEAD_ROWS:
                batch = next(file.iter_batches(HEAD_ROWS, columns=wanted, use_threads=False))
                return pa.Table.from_batches([batch]).select(wanted)
            return file.read(wanted, use_threads=threads).select(wanted)

    return _source_of_file(path, schema, read)


def open_feather(path: Path, _: Hints) -> Source:
    """Open a Feather file, or Arrow's streaming form, which Hugging Face keeps as `.arrow`."""
    with open_bytes(path, for_arrow=True) as stream:
        opener = pa.ipc.open_file if stream.read(6) == b"ARROW1" else pa.ipc.open_stream
        stream.seek(0)
        schema = opener(stream).schema

    def read(positions: Sequence[int], _: Collection[int] = (), head: bool = False) -> pa.Table:
        stored = sorted(positions)
        with open_bytes(path, for_arrow=True) as stream:
            reader = opener(stream, options=pa.ipc.IpcReadOptions(included_fields=stored))
            batches, rows = [], 0
            count = getattr(reader, "num_record_batches", None)
            stored_batches = reader if count is None else map(reader.get_batch, range(count))
            for batch in stored_batches:
                refuse_too_many_rows(rows := rows + len(batch), path)
                batch.validate(full=True)
                batches.append(batch)
                if head and rows >= HEAD_ROWS:
                    break
        table = pa.Table.from_batches(batches, reader.schema)
        return table.select([stored.index(position) for position in positions])

    return _source_of_file(path, schema, read)


def open_frame(data: Any) -> Source | None:
    """Open a table of pandas, Polars, Hugging Face or Arrow. Return None for anything else."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(data, pandas.DataFrame):
        return open_pandas(data)
    if polars and isinstance(data, polars.DataFrame | polars.LazyFrame):
        return _open_polars(data.lazy().collect())
    if hasattr(data, "with_format") and hasattr(data, "features"):
        # Slicing applies a Hugging Face dataset's selection of rows, which its `data` lacks.
        data = data.with_format("arrow")[:]
    if not hasattr(data, "__arrow_c_stream__") or (pandas and isinstance(data, pandas.Series)):
        return None
    try:
        return loaded_source("<table>", data if isinstance(data, pa.Table) else pa.table(data))
    except pa.ArrowException as error:
        raise InputError(
            f"This {type(data).__name__} is no table that Arrow can take ({error}). Give a table "
            "whose columns are numbers or text."
        ) from None


def locate_index(row: int) -> str:
    return f"row {row} (counted from 0)"


def _source_of_file(path: Path, schema: pa.Schema, read: Any) -> Source:
    if any(mark in (schema.metadata or {}).get(b"pandas", b"") for mark in _NEEDS_PANDAS):
        table = read(range(len(schema.names)))
        with open_bytes(path):
            frame = table.to_pandas(integer_object_nulls=True)
        return replace(open_pandas(frame), name=str(path), path=path, is_loaded=True)
    names = tuple(SAVED_INDEX if name == _PANDAS_INDEX else tidy(name) for name in schema.names)
    return Source(str(path), names, read, path=path, read_head=partial(read, head=True))


def _open_polars(frame: Any) -> Source:
    def column(series: Any) -> pa.Array:
        if series.dtype.is_object():
            return column_of(series.to_list())
        # Arrow has no 128-bit integers.
        return (series.cast(str) if str(series.dtype).endswith("Int128") else series).to_arrow()

    def read(positions: Sequence[int], _: Collection[int] = (), rows: Any = None) -> pa.Table:
        return table_of_columns([column(frame.to_series(place)[:rows]) for place in positions])

    names = tuple(map(tidy, frame.columns))
    return Source("<table>", names, read, read_head=partial(read, rows=HEAD_ROWS))


def open_pandas(frame: "pd.DataFrame") -> Source:
    headers = frame.columns.tolist()
    # `set_index` and `groupby` move ids into the index. Unnamed integers are left by any filter.
    levels = {name: name for name in frame.index.names if name is not None and name not in headers}
    if frame.index.names == [None] and frame.index.dtype.kind not in "iu":
        levels[SAVED_INDEX] = 0

    def column(position: int, rows: int | None) -> pa.Array | pa.ChunkedArray:
        cells: Any
        if position >= len(headers):
            level = list(levels.values())[position - len(headers)]
            named = level in frame.index.names
            cells = frame.index.get_level_values(frame.index.names.index(level) if named else 0)
        else:
            cells = frame.iloc[:, position]
        values = (cells.values if isinstance(cells.dtype, np.dtype) else cells.array)[:rows]
        return column_of(values.to_dense() if hasattr(values, "to_dense") else values)

    def read(positions: Sequence[int], _: Collection[int] = (), rows: Any = None) -> pa.Table:
        return table_of_columns([column(position, rows) for position in positions])

    names = tuple(tidy(str(name)) for name in (*headers, *levels))
    head = partial(read, rows=HEAD_ROWS)
    return Source("<DataFrame>", names, read, locate_index, read_head=head)
