"""JSON objects become columns here. A field inside another has a dotted name, as in `doc.id`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.words import caseless, listed
from boot.tables.formats.source import column_of, table_of_columns
from boot_config.columns import SAVED_INDEX
from boot_config.errors import InputError

Record = dict[str, Any]
# The keys that lead to a value.
Field = tuple[str, ...]

_DEEPEST = 8
# An object with more keys than this is a mapping, such as tokens to probabilities.
MOST_KEYS = 50


def fields_of(
    records: Iterable[Record], expected: frozenset[str], most_keys: float = MOST_KEYS
) -> dict[Field, set[type]]:
    """The fields that are columns, with the types of their values."""
    types: dict[Field, set[type]] = defaultdict(set)

    def walk(record: Record, above: Field) -> None:
        for key, value in record.items():
            if type(value) is dict and len(above) < _DEEPEST:
                walk(value, (*above, key))
            else:
                types[(*above, key)].add(type(value))

    for record in records:
        walk(record, ())
    sizes = Counter(field[0] for field in types)
    parents = {field[:depth] for field in types for depth in range(1, len(field))}
    return {
        field: found - {type(None)}
        for field, found in types.items()
        if (field not in parents or found != {type(None)})
        and (len(field) == 1 or (".".join(field),) not in types)
        and (sizes[field[0]] <= most_keys or caseless(".".join(field)) in expected)
    }


def table_of(records: Iterable[Record], fields: Sequence[Field], name: object) -> pa.Table:
    columns: list[list[Any]] = [[] for _ in fields]
    for record in records:
        for cells, field in zip(columns, fields, strict=True):
            cells.append(record.get(field[0]) if len(field) == 1 else value_at(record, field))
    refuse_too_many_rows(max(map(len, columns), default=0), name)
    return table_of_columns(list(map(column_of, columns)))


def value_at(value: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def records_in(value: Any, expected: frozenset[str], path: Path) -> list[Any]:
    """The rows of a list, of an object of columns or of an object of rows; else the one object."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    named = {key: cells for key, cells in value.items() if caseless(key) in expected}
    heads = {name.partition(".")[0] for name in expected if "." in name}
    is_dotted = not heads.isdisjoint(map(caseless, value))
    if value and all(isinstance(inner, dict) for inner in value.values()) and not is_dotted:
        first = next(iter(value.values()))
        known = {key for key in first if caseless(key) in expected}
        if known and all(inner.keys() >= known for inner in value.values()):
            return [{"key": key} | record for key, record in value.items()]
        if named and all(inner.keys() == first.keys() for inner in value.values()):
            # This is how pandas writes a frame by default.
            rows = ({key: cells[row] for key, cells in value.items()} for row in first)
            return [{SAVED_INDEX: key} | row for key, row in zip(first, rows, strict=True)]
    # Whatever their names, lists of one length are the columns of a table.
    has_only_lists = all(_is_column(cells) and len(cells) > 1 for cells in value.values())
    if not named and has_only_lists and len(set(map(len, value.values()))) == 1:
        named = value
    lengths = {key: len(cells) for key, cells in named.items() if _is_column(cells)}
    if len(set(lengths.values())) > 1:
        raise InputError(f"{path}: the lists {listed(lengths)} differ in length. Make them equal.")
    if not lengths:
        return [value]
    count = max(lengths.values())
    columns = {
        key: cells if isinstance(cells, list) else [cells] * count
        for key, cells in value.items()
        if not isinstance(cells, list) or len(cells) == count
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def records_below(value: Any, keys: Sequence[str]) -> list[Any]:
    """The rows at the end of a path that leads through lists. They get their parents' fields."""
    if not keys:
        return value if isinstance(value, list) else []
    if not isinstance(value, list):
        return records_below(value.get(keys[0]), keys[1:]) if isinstance(value, dict) else []
    rows = []
    for parent in (entry for entry in value if isinstance(entry, dict)):
        shared = {key: cell for key, cell in parent.items() if key != keys[0]}
        shared = {key: cell for key, cell in shared.items() if not isinstance(cell, list)}
        for row in records_below(parent, keys):
            rows.append(_with_parent(row, shared) if isinstance(row, dict) else row)
    return rows


def _with_parent(row: Record, parent: Record) -> Record:
    """A field that both have keeps its name in the row, and the parent's is `parent.NAME`."""
    return {f"parent.{key}" if key in row else key: cell for key, cell in parent.items()} | row


def lists_of_records(document: Any) -> list[str]:
    """The dotted names of the document's lists of objects, the longest first."""
    fields = fields_of([document], frozenset()) if isinstance(document, dict) else {}
    values = {".".join(field): value_at(document, field) for field in fields}
    lists = [name for name, value in values.items() if name and isinstance(value, list)]
    return sorted(
        (name for name in lists if not _is_column(values[name])), key=lambda n: -len(values[n])
    )


def _is_column(cells: Any) -> bool:
    return isinstance(cells, list) and not (cells and isinstance(cells[0], dict))
