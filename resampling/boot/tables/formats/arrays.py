"""NumPy's files and dicts of arrays become tables by their shapes. Nothing is ever unpickled."""

import zipfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from boot.tables.cells.keys import refuse_too_many_rows
from boot.tables.cells.words import caseless, listed, quoted, tidy
from boot.tables.formats.arrow_tables import locate_index
from boot.tables.formats.source import (
    Hints,
    NoTableError,
    Source,
    column_of,
    loaded_source,
    open_bytes,
    refuse_too_many_bytes,
)
from boot.tables.vocabulary import kind_of
from boot_config import columns
from boot_config.errors import InputError
from boot_config.questions import Answer, OpenQuestions, Question

Arrays = Mapping[str, NDArray[Any]]


def open_mapping(data: Mapping[Any, Any], hints: Hints) -> Source:
    """Without a usual score, each array of numbers that has no other role is a score."""
    arrays = {tidy(str(key)): _as_array(key, values) for key, values in data.items()}
    if not arrays:
        raise InputError('The dict is empty. Give arrays, as in {"label": y, "score": p}.')
    if empty := [name for name, array in arrays.items() if array.ndim > 1 and not array.size]:
        raise InputError(f"The dict's {listed(empty)} holds no values. Fill it, or leave it out.")
    source = _source_of("<dict>", arrays, hints, required=set(arrays))
    roles = (*columns.KNOWN, columns.DOUBTFUL_WEIGHT)
    numeric = [name for name, array in arrays.items() if array.dtype.kind in "biuf"]
    scores = tuple(name for name in numeric if caseless(name) not in roles and not kind_of(name))
    if scores and {*columns.SCORES, columns.LONE_SCORE}.isdisjoint(map(caseless, arrays)):
        source.implied = {"score": scores}
    return source


def open_npy(path: Path, hints: Hints) -> Source:
    """The array is one score, unless it has fields, or --columns names its columns."""
    with open_bytes(path) as file:
        array = _load(file, str(path))
    if not 0 < array.ndim <= (3 if hints.array_columns else 2):
        raise NoTableError(
            f"{path} has the shape {array.shape}. Save a value or list for each row."
        )
    arrays = _fields(hints.columns[0] if hints.columns else columns.LONE_SCORE, array)
    if len(hints.columns) > 1 and not array.dtype.names:
        if array.shape[1:] != (len(hints.columns),):
            raise InputError(
                f"--columns names {len(hints.columns)} columns, but {path} has the shape "
                f"{array.shape}."
            )
        arrays = dict(zip(hints.columns, array.T, strict=True))
    return _source_of(path, arrays, hints, required=set(arrays), usual_columns="classes")


def open_npz(path: Path, hints: Hints) -> Source:
    arrays: dict[str, NDArray[Any]] = {}
    names = []
    with open_bytes(path) as file, zipfile.ZipFile(file) as archive:
        refuse_too_many_bytes(sum(member.file_size for member in archive.infolist()), path)
        for member in archive.namelist():
            name = tidy(member.removesuffix(".npy"))
            try:
                fields = _fields(name, _load(archive.open(member), f"{path}: {quoted(name)}"))
            except NoTableError as error:
                if caseless(name) in hints.expected:
                    raise InputError(str(error)) from None
                names.append(name)
            else:
                arrays |= fields
                names += fields
    return source_of_variables(path, arrays, names, hints)


def source_of_variables(path: Path, arrays: Arrays, names: Sequence[str], hints: Hints) -> Source:
    """Each array that fits the table is a column, and a note has the other `names` in the file."""
    arrays = {name: array for name, array in arrays.items() if array.size > 1}
    if not arrays:
        raise NoTableError(f"{path} holds no array of numbers or text with a value for each row.")
    rows = max(map(len, arrays.values()))
    # Sequences that are stored end to end come with their lengths. Each row gets its sequence.
    for name, array in arrays.items():
        if _are_lengths(array, rows):
            arrays[name] = np.arange(len(array)).repeat(array.astype(np.intp))
    required = {name for name in arrays if caseless(name) in hints.expected}
    source = _source_of(path, arrays, hints, required)
    if others := [name for name in names if name not in source.columns]:
        source.notes = [
            f"Passed over the arrays {listed(others)}, which are objects or not one value a row"
        ]
    return source


def _are_lengths(array: NDArray[Any], rows: int) -> bool:
    """Whether an array of fewer counts than there are rows adds up to their number."""
    if array.ndim != 1 or array.dtype.kind not in "iu" or len(array) >= rows:
        return False
    return bool(array.min() >= 0 and array.max() <= rows and array.sum() == rows)


def _source_of(
    origin: str | Path,
    arrays: Arrays,
    hints: Hints,
    required: set[str],
    usual_columns: str | None = None,
) -> Source:
    """The table of arrays that hold a value or a list for each item, or for each run and item.

    An array that does not fit is refused if it is `required`, and is left out otherwise.
    """
    meaning = hints.array_columns or usual_columns
    if meaning == "runs":
        arrays = {name: a.swapaxes(0, 1) if a.ndim > 1 else a for name, a in arrays.items()}
    has_matrix = any(array.ndim > 1 for array in arrays.values())
    run = next((name for name in arrays if has_matrix and caseless(name) in columns.RUN), None)
    telling = [arrays[name] for name in arrays if name != run and name in required]
    items = _count_items(telling or list(arrays.values()), meaning)
    # These are the arrays of runs × items.
    by_run = {
        name: array
        for name, array in arrays.items()
        if array.shape[1:2] == (items,)
        and not (meaning == "classes" and array.shape == (items,) * 2)
    }
    if any(caseless(name) not in (*columns.LABEL, *columns.ITEM) for name in required - {run}):
        # The table is known, so other matrices in its file are not a further dimension of it.
        by_run = by_run if required & by_run.keys() else {}
    runs = len(next(iter(by_run.values()))) if by_run else 1

    def fits(name: str) -> bool:
        if name in by_run:
            return len(arrays[name]) == runs and arrays[name].ndim <= 3
        length = runs if by_run and name == run else items
        return len(arrays[name]) == length and arrays[name].ndim <= 2

    if not all(map(fits, required)):
        shapes = ", ".join(f"{quoted(name)} {array.shape}" for name, array in arrays.items())
        raise InputError(
            f"{origin}: the arrays' shapes don't fit together: {shapes}. Give each one value per "
            "item, or runs × items with the same number of runs. Models with different runs need "
            "a table with the columns model, run, item and score."
        )
    kept = {name: array for name, array in arrays.items() if fits(name)}
    if by_run and not (meaning or run):
        _ask_unless_plainly_by_run(str(origin), kept, by_run, hints)
    refuse_too_many_rows(runs * items, origin)
    if by_run:
        kept = _one_row_per_run_and_item(kept, by_run, run or columns.RUN[0], runs, items)

    def locate(row: int) -> str:
        return f"run {row // items}, item {row % items} (counted from 0)"

    return loaded_source(
        origin,
        pa.table({name: _as_column(array) for name, array in kept.items()}),
        locate=locate if by_run else locate_index,
        holds_arrays=True,
        path=origin if isinstance(origin, Path) else None,
    )


def _one_row_per_run_and_item(
    arrays: Arrays, by_run: Collection[str], run: str, runs: int, items: int
) -> dict[str, NDArray[Any]]:
    """Flatten the arrays of runs × items, and repeat the others. Ids that are absent are added."""
    flat = {run: np.arange(runs), **arrays}
    if not any(caseless(name) in columns.ITEM for name in flat):
        flat[columns.ITEM[0]] = np.arange(items)
    for name, array in flat.items():
        if name in by_run:
            flat[name] = array.reshape(runs * items, *array.shape[2:])
        elif name == run:
            flat[name] = array.repeat(items, 0)
        else:
            flat[name] = np.concatenate([array] * runs)
    return flat


def _count_items(arrays: list[NDArray[Any]], meaning: str | None) -> int:
    """The usual length of the plain arrays. Without any, the first array says it."""
    lengths = Counter(len(array) for array in arrays if array.shape[1:] in ((), (1,)))
    if lengths:
        return max(lengths, key=lambda length: (lengths[length], length))
    deepest = max(arrays, key=lambda array: array.ndim)
    return int(deepest.shape[0 if deepest.ndim == 2 and meaning == "classes" else 1])


def _ask_unless_plainly_by_run(name: str, arrays: Arrays, by_run: Arrays, hints: Hints) -> None:
    """Ask where a square array, or a matrix of labels, may be something else than runs × items."""
    has_plain_array = any(array.ndim == 1 for array in arrays.values())
    for key, array in by_run.items():
        is_label = caseless(key) in (hints.label, *columns.LABEL)
        has_fixed_labels = is_label and (array == array[0]).all()
        is_square = len(array) == array.shape[1] > 1
        if is_square or (is_label and not has_fixed_labels and not has_plain_array):
            answers = [
                Answer({"array_columns": "items"}, "it is runs × items"),
                Answer({"array_columns": "runs"}, "it is items × runs"),
                Answer({"multilabel": True}, "it is items × labels, and an item may have several")
                if is_label
                else Answer({"array_columns": "classes"}, "it is items × classes"),
            ]
            text = f"{quoted(key)} has the shape {array.shape}. What do its columns stand for?"
            raise OpenQuestions(name, [Question("array_columns", text, (), answers)])


def _load(file: Any, name: str) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
    raise NoTableError(
        f"{name} holds pickled objects, which boot never loads, since they can run code. Save it "
        "with .astype(str) or .astype(float)."
    )


def _fields(name: str, array: NDArray[Any]) -> Arrays:
    """The fields of a structured array, or else the array itself."""
    if array.dtype.names:
        return {tidy(field): array[field] for field in array.dtype.names}
    return {name: array}


def _as_array(key: object, values: Any) -> NDArray[Any]:
    try:
        # A tensor that records gradients refuses to become an array.
        array = np.asanyarray(values.detach() if hasattr(values, "detach") else values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"The dict's {quoted(key)} is no array ({error}).") from None
    if not array.ndim:
        raise InputError(f"The dict's {quoted(key)} is one value. Give one for each item.")
    if isinstance(array, np.ma.MaskedArray):
        return np.where(array.mask, None, array.data)  # type: ignore[call-overload,no-any-return]
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        # NumPy would spell NaN beside texts as "nan".
        return np.asarray(values, object)
    return np.asarray(array)


def _as_column(array: NDArray[Any]) -> pa.Array:
    """Each row of a 2-D array is a list, unless it has just one value."""
    if array.ndim > 1:
        cells, width = _as_column(array.reshape(-1)), array.shape[1]
        return cells if width <= 1 else pa.FixedSizeListArray.from_arrays(cells, width)
    if array.dtype.kind == "S":
        return column_of(np.char.decode(array, errors="backslashreplace"))
    if array.dtype.kind == "f" and array.itemsize > 8:
        return pa.array(array.astype(np.float64))
    return column_of(array.astype(array.dtype.newbyteorder("="), copy=False))
