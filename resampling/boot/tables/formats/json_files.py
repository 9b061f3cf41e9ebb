"""JSON documents are parsed by `json`, and long JSON Lines files by Arrow where they allow it."""

import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json as arrow_json

from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.numbers import may_be_rounded
from boot.tables.cells.words import caseless, quoted, tidy
from boot.tables.formats import harness_log, inspect_log
from boot.tables.formats.json_records import (
    MOST_KEYS,
    Field,
    Record,
    fields_of,
    lists_of_records,
    records_below,
    records_in,
    table_of,
    value_at,
)
from boot.tables.formats.source import (
    HEAD_ROWS,
    Hints,
    NoTableError,
    Source,
    empty,
    loaded_source,
    size_of,
    table_of_columns,
    use_threads,
)
from boot.tables.formats.text import read_pieces, search
from boot_config import columns
from boot_config.errors import InputError
from boot_config.questions import Question

_SURVEYED_RECORDS = 50
_THREADED_BYTES = 1 << 20
_DECODER = json.JSONDecoder()
_NEXT_VALUE = re.compile(r"[^\s,]")
_ARROW_TYPES = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({list}): pa.list_(pa.float64()),
}


def open_json(path: Path, hints: Hints) -> Source:
    first = list(islice(_values(path, hints.encoding), _SURVEYED_RECORDS))
    if not first and size_of(path) <= 1:
        raise empty(path)
    opening: Any = first[0][1] if first else []
    if len(first) == 1 and inspect_log.is_log(opening):
        # The oldest logs keep the reductions among the results.
        reductions = opening.get("reductions") or value_at(
            opening, ("results", "sample_reductions")
        )
        return inspect_log.source_of(path, opening, opening.get("samples"), lambda: reductions)
    if harness_log.is_record(opening):
        return harness_log.open_log(path, opening, partial(_open_lines, path, hints, first))
    if isinstance(opening, list) and opening and harness_log.is_record(opening[0]):
        # Up to version 0.4.2, the harness wrote one list.
        return harness_log.open_log(path, opening[0], partial(_open_old_log, path, opening))
    if len(first) > 1:
        return _open_lines(path, hints, first)
    return _open_document(path, hints, opening)


def _open_document(path: Path, hints: Hints, document: Any) -> Source:
    records = _records_of(document, hints, path)
    if hints.columns:
        records = [_with_names(record, hints.columns, path) for record in records]
    _refuse_other_values(records, path, "record", range(1, len(records) + 1))
    fields = _fields(path, hints, records[:_SURVEYED_RECORDS], records[_SURVEYED_RECORDS:])
    is_one_object = records[0] is document
    numeric = {caseless(".".join(field)) for field in fields if fields[field] <= {int, float}}
    has_a_score = not (numeric & hints.expected) <= {*columns.RUN, *columns.GROUPS}
    if is_one_object and not (has_a_score or hints.melts) and (lists := lists_of_records(document)):
        if len(lists) > 1:
            raise _no_list(f"{path} is one object, not a list of rows.", document)
        source = _open_document(path, replace(hints, records=lists[0]), document)
        return replace(source, is_one_object=True, notes=[f"Read the list {quoted(lists[0])}"])
    return loaded_source(
        path,
        table_of(records, list(fields), path).rename_columns(_names(fields)),
        locate=lambda row: f"record {row + 1:,}",
        path=path,
        is_one_object=is_one_object,
    )


def _with_names(record: Any, names: Sequence[str], path: Path) -> Any:
    """A bare value or list is a row without a header, whose cells --columns names."""
    if isinstance(record, dict):
        return record
    cells = record if isinstance(record, list) and len(names) > 1 else [record]
    if len(cells) != len(names):
        raise InputError(
            f"--columns names {len(names)} columns, but {path} has the row {quoted(record)}. Name "
            "them all, in order."
        )
    return dict(zip(names, cells, strict=True))


def _open_old_log(path: Path, records: list[Any], metrics: Sequence[str]) -> Source:
    _refuse_other_values(records, path, "record", range(1, len(records) + 1))
    fields = list(fields_of([*records[:_SURVEYED_RECORDS], dict.fromkeys(metrics)], frozenset()))
    table = table_of(records, fields, path).rename_columns(_names(fields))
    return loaded_source(path, table, locate=lambda row: f"record {row + 1:,}", path=path)


def _open_lines(
    path: Path, hints: Hints, first: list[tuple[int, Any]], metrics: Sequence[str] = ()
) -> Source:
    """A log names its `metrics`, which spares the search for fields that begin in later lines."""

    def numbered(values: Any = None) -> Iterator[tuple[int, Record]]:
        for count, (line, value) in enumerate(values or _values(path, hints.encoding)):
            found = _records_of(value, hints, path) if hints.records else [value]
            _refuse_other_values(found, path, "line", [line] * len(found), is_table=count > 0)
            yield from ((line, record) for record in found)

    def records() -> Iterator[Record]:
        return (record for _, record in numbered())

    surveyed = [record for _, record in numbered(first)]
    has_more = len(first) == _SURVEYED_RECORDS and not metrics
    fields = _fields(path, hints, surveyed, records() if has_more else None)
    fields |= {(name,): {float} for name in metrics if (name,) not in fields}
    order = list(fields)

    def read(positions: Sequence[int], numeric: Collection[int]) -> pa.Table:
        types = {order[p]: _arrow_type(fields[order[p]], p in numeric) for p in positions}
        wanted = [order[position] for position in positions]
        table = None if hints.records else _parse_with_arrow(path, hints.encoding, wanted, types)
        return table or table_of(records(), wanted, path)

    def read_head(positions: Sequence[int]) -> pa.Table:
        return table_of(islice(records(), HEAD_ROWS), [order[p] for p in positions], path)

    def locate(row: int) -> str:
        return f"line {next(islice(numbered(), row, None))[0]:,}"

    return Source(str(path), tuple(_names(fields)), read, locate, path=path, read_head=read_head)


def _values(path: Path, encoding: str | None) -> Iterator[tuple[int, Any]]:
    """Each value of the file, with the line on which it begins."""
    pieces = read_pieces(path, encoding, blocks=1)
    line = 1
    for piece in pieces:
        text, end = piece.decode(), 0
        while found := _NEXT_VALUE.search(text, end):
            start = found.start()
            try:
                value, stop = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                # A value that spans several lines may go on in the pieces that follow.
                is_cut = not text[getattr(error, "pos", 0) :].strip()
                if is_cut and (rest := b"".join(pieces)):
                    text += rest.decode()
                    continue
                raise _invalid(
                    path, line + text.count("\n", end, start), text, start, error
                ) from None
            line += text.count("\n", end, start)
            yield line, value
            line, end = line + text.count("\n", start, stop), stop
        line += text.count("\n", end)


def _invalid(path: Path, line: int, text: str, start: int, error: Exception) -> InputError:
    # A line that lacks its end is noticed only on the next.
    last = max(len(text[: getattr(error, "pos", start)].rstrip()) - 1, start)
    line += text.count("\n", start, last)
    shown = text[max(text.rfind("\n", 0, last) + 1, last - 40) : last + 20].partition("\n")[0]
    cause = getattr(error, "msg", "nested too deeply, or a number is too long")
    return InputError(
        f"{path}, line {line:,}: {quoted(shown.strip())} is not valid JSON ({cause}). Correct it; "
        "if the file was cut off, write it again."
    )


def _records_of(value: Any, hints: Hints, path: Path) -> list[Any]:
    """The rows that a value holds, under the name that --records gives, if any."""
    if hints.records:
        inner = value_at(value, [hints.records]) or value_at(value, hints.records.split("."))
        if inner is None:
            inner = records_below(value, hints.records.split(".")) or None
        if not isinstance(inner, list | dict):
            raise _no_list(f"--records: {path} has no list {quoted(hints.records)}.", value)
        value = inner
    return records_in(value, hints.expected, path)


def _no_list(cause: str, document: Any) -> NoTableError:
    error = NoTableError(cause)
    if places := lists_of_records(document):
        error.question = Question("records", f"{cause} Which list holds the rows?", places)
    return error


def _refuse_other_values(
    records: list[Any], path: Path, unit: str, numbers: Sequence[int], is_table: bool = False
) -> None:
    """A file that began as a table is a damaged one. Otherwise it holds something else."""
    for place, record in enumerate(records):
        if not isinstance(record, dict):
            raise (InputError if is_table or place else NoTableError)(
                f"{path}, {unit} {numbers[place]:,}: {quoted(record)} is not a JSON object. Write "
                'one object a row, as in {"label": 1, "score": 0.5}, or name the values of a '
                "list with --columns."
            )


def _fields(path: Path, hints: Hints, first: list[Record], every: Any) -> dict[Field, set[type]]:
    """The fields of the `first` records, or of `every` one if an expected column begins later."""
    seen = json.dumps(first, ensure_ascii=False).casefold() if every else ""
    keys = {key for name in hints.expected for key in (name, name.rpartition(".")[2])}
    absent = [key for key in keys if every and f'"{key}":' not in seen]
    pattern = rf'(?i)"({"|".join(map(re.escape, absent))})"\s*:'
    # Escapes and accents spell other names than ASCII ones in too many ways for a search.
    has_later_fields = absent and (
        not all(map(str.isascii, absent))
        or any(search(text, pattern) for text in read_pieces(path, hints.encoding))
    )
    records = chain(first, every) if has_later_fields else first
    has_patterns = hints.melts or any("*" in name and "." in name for name in hints.expected)
    fields = fields_of(records, hints.expected, math.inf if has_patterns else MOST_KEYS)
    if len(first) == 1 and not fields:
        fields = fields_of(first, hints.expected, math.inf)
    if not fields:
        raise NoTableError(f"{path} is empty of rows. Write it again, or remove it.")
    return fields


def _names(fields: Collection[Field]) -> list[str]:
    return [tidy(".".join(field).encode(errors="replace").decode()) for field in fields]


def _parse_with_arrow(
    path: Path, encoding: str | None, fields: Sequence[Field], types: dict[Field, pa.DataType]
) -> pa.Table | None:
    """Arrow's reading, which is several times as quick as that of `json`.

    Returns None unless each line is an object whose fields have these types. The schema is given,
    since inferring the unused fields can take quadratic memory.
    """
    if any(field[:depth] in types for field in fields for depth in range(1, len(field))):
        return None
    tables, rows = [], 0
    try:
        schema = pa.schema(_nested(types))
        options = arrow_json.ParseOptions(schema, unexpected_field_behavior="ignore")
        for piece in filter(None, read_pieces(path, encoding)):
            # Arrow can crash where one of its blocks begins with such a line.
            if piece.startswith(b"null") or search(piece, "\nnull"):
                return None
            reading = arrow_json.ReadOptions(use_threads(len(piece) > _THREADED_BYTES))
            tables.append(arrow_json.read_json(pa.BufferReader(piece), reading, options))
            refuse_too_many_rows(rows := rows + len(tables[-1]), path)
        whole = pa.concat_tables(tables)
        table = table_of_columns([_column_at(whole, field) for field in fields])
        table.validate(full=True)
    except (pa.ArrowInvalid, UnicodeError):
        return None
    floats = (column for column in table.columns if pa.types.is_floating(column.type))
    return None if any(may_be_rounded(column.to_numpy()) for column in floats) else table


def _arrow_type(types: set[type], is_numeric: bool) -> pa.DataType:
    if is_numeric and types <= {int}:
        return pa.float64()
    return _ARROW_TYPES.get(frozenset(types), pa.string())


def _nested(types: dict[Field, pa.DataType]) -> list[tuple[str, pa.DataType]]:
    by_key: dict[str, dict[Field, pa.DataType]] = {}
    for field, kind in types.items():
        by_key.setdefault(field[0], {})[field[1:]] = kind
    return [(key, inner.get(()) or pa.struct(_nested(inner))) for key, inner in by_key.items()]


def _column_at(table: pa.Table, field: Field) -> pa.ChunkedArray:
    column = table.column(field[0])
    for key in field[1:]:
        column = column.flatten()[column.type.get_field_index(key)]
    return column
