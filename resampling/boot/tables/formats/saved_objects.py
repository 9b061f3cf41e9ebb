"""The data files of R, MATLAB and Stata are read by their libraries, none of which runs code."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boot.tables.cells.words import listed, quoted
from boot.tables.formats.arrays import source_of_variables
from boot.tables.formats.arrow_tables import open_pandas
from boot.tables.formats.source import Hints, NoTableError, Source, open_bytes
from boot.tables.formats.text import unpacked_blocks
from boot_config.errors import InputError
from boot_config.questions import OpenQuestions, Question


def open_r(path: Path, hints: Hints) -> Source:
    """Open a data frame or a matrix, which may be one of several objects or lie inside a list."""
    import rdata

    # R compresses its files whatever their names, and this keeps the limit on unpacked bytes.
    content = b"".join(unpacked_blocks(path, is_packed=True))
    with open_bytes(path), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(content)
        saved = rdata.conversion.convert(parsed, default_encoding=hints.encoding or "utf-8")
        frames = dict(_frames_in(saved, ""))
    if not frames:
        raise NoTableError(f"{path} holds no data frame or matrix. Save the scores as one.")
    if hints.records and hints.records not in frames:
        raise InputError(
            f"--records: {path} has no table {quoted(hints.records)}. It has {listed(frames)}."
        )
    if len(frames) > 1 and not hints.records:
        text = "There are several tables. Which is to be read?"
        raise OpenQuestions(str(path), [Question("records", text, list(frames))])
    return _source_of_frame(path, frames[hints.records or next(iter(frames))])


def open_stata(path: Path, _: Hints) -> Source:
    import pandas as pd

    with open_bytes(path) as file:
        return _source_of_frame(path, pd.read_stata(file))


def open_matlab(path: Path, hints: Hints) -> Source:
    """Each variable is an array, as in an .npz file. A struct's fields have dotted names."""
    from scipy.io import loadmat
    from scipy.io.matlab import matfile_version

    with open_bytes(path) as file:
        if matfile_version(file)[0] > 1:
            raise NoTableError(f"{path} has MATLAB's format 7.3. Save it with the option -v7.")
        saved = loadmat(file, simplify_cells=True)
    variables = {name: value for name, value in _named_values(saved, "") if name[:2] != "__"}
    arrays = {
        name: value
        for name, value in variables.items()
        if isinstance(value, np.ndarray)
        # A cell array of texts is a column of ids.
        if value.dtype.kind in "biufU" or all(isinstance(cell, str) for cell in value.flat)
    }
    return source_of_variables(path, arrays, list(variables), hints)


def _named_values(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The values inside nested mappings, each with its dotted name."""
    if not isinstance(value, Mapping):
        yield name, value
        return
    for key, inner in value.items():
        yield from _named_values(inner, f"{name}.{key}" if name else str(key))


def _frames_in(saved: Any, name: str) -> Iterator[tuple[str, Any]]:
    import pandas as pd

    for place, value in _named_values(saved, name):
        if getattr(value, "ndim", 0) == 2:
            # A matrix with names for its rows or columns arrives as an xarray.
            yield place, pd.DataFrame(value.to_pandas() if hasattr(value, "to_pandas") else value)


def _source_of_frame(path: Path, frame: Any) -> Source:
    source = open_pandas(frame)
    return replace(
        source, name=str(path), path=path, is_loaded=True, locate=lambda row: f"row {row + 1:,}"
    )
