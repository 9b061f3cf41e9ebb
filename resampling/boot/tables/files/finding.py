"""The tables are found among files and folders here, without importing any array library."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from boot_config import columns, defaults
from boot_config.errors import InputError, suggestion

PathLike = str | os.PathLike[str]
Format = Literal[
    "delimited",
    "parquet",
    "feather",
    "json",
    "workbook",
    "npy",
    "npz",
    "inspect",
    "r",
    "stata",
    "matlab",
]

FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "delimited"),
    **dict.fromkeys((".parquet", ".pq", ".parq"), "parquet"),
    **dict.fromkeys((".feather", ".arrow", ".ipc"), "feather"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "r"),
    ".dta": "stata",
    ".mat": "matlab",
    ".npy": "npy",
    ".npz": "npz",
    ".eval": "inspect",
}
PACKED = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd", ".zip")
# Stands for the path "-". It is told from a file of this name by its identity.
STANDARD_INPUT = Path("standard input")
# In the metadata of the Parquet files that boot writes.
RESULT_KEY = b"boot"

# Parquet packs its own columns, and some writers add the codec to the name.
_AFTER_SUFFIX = (*PACKED, ".snappy", ".lz4", ".br", ".brotli")
# Beside other tables these are mostly notes, weights, fitted models and raw data.
_LAST_RESORT = (".txt", ".npy", ".npz", ".xls", ".ods", ".rds", ".rda", ".rdata", ".dta", ".mat")
# Files that hold no scores, so that passing over them needs no note.
_NO_DATA = re.compile(
    r"\..*|~\$.*|readme(\.\w+)?|licen[cs]e.*|makefile|manifest\.json"
    r"|_(success|(common_)?metadata|temporary|delta_log|(started|committed)_\d+|_pycache__)"
    r"|.*\.(md|rst|tex|html?|pdf|png|jpe?g|gif|svg|py|ipynb|r|sh|toml|ya?ml|ini|cfg|log|lock|crc|kept)",
    re.IGNORECASE | re.DOTALL,
)
# lm-evaluation-harness and Inspect write totals beside their logs.
_LOGS = re.compile(r"samples_.*\.jsonl.*|eval-set\.json")
_TOTALS = re.compile(r"(?!samples_).*_\d{4}-\d\d-\d\dT[\d.-]+\.json|logs\.json|eval-set\.json")
_LONGEST_RESULT_HEADER = 1 << 14


class Candidate(NamedTuple):
    """A file that may be a table."""

    path: Path
    # Which of the user's paths led to it, from 0.
    root: int
    # How many leading parts of the path the user typed as folders.
    depth: int
    is_named: bool


def find_files(paths: PathLike | Iterable[PathLike] | None) -> list[Path]:
    """The files that would be read as score tables; none for an empty folder."""
    found = candidates([path for path in as_paths(paths) if path is not STANDARD_INPUT], [])
    return [file.path for file in found if file.is_named or not is_result(file.path)]


# Each step asks again, for what may be thousands of files.
@lru_cache(maxsize=1 << 16)
def split_suffix(name: str) -> tuple[str, str]:
    """Split ``r1.CSV.gz`` into ``r1`` and ``.csv``."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122  (much quicker than a Path)
    return split_suffix(stem) if suffix.lower() in _AFTER_SUFFIX else (stem, suffix.lower())


def as_paths(paths: object) -> list[Path]:
    if paths is None:
        return [defaults.DRAWS_FOLDER]
    every: list[Any] = (
        list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    )
    if not all(isinstance(path, str | os.PathLike) for path in every):
        raise InputError(
            f"Cannot read scores from this {type(paths).__name__}. Give a path, a list of paths, "
            "one DataFrame, one Arrow table or a dict of arrays."
        )
    if not every or "" in every:
        raise InputError("A path, or the list of paths, is empty. Name a file or a folder.")
    return [STANDARD_INPUT if str(path) == "-" else _expanded(path) for path in every]


def _expanded(path: PathLike) -> Path:
    # `Path.expanduser` raises for a file named ~x.csv.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def candidates(paths: list[Path], unread: list[Path]) -> list[Candidate]:
    """Each file once, in an order that ignores that of `paths`. Other data goes into `unread`."""
    files: dict[str, Candidate] = {}
    for root, path in enumerate(paths):
        try:
            if path is STANDARD_INPUT or path.is_file():
                inside = [Candidate(path, root, len(path.parts) - 1, True)]
            elif path.is_dir():
                found = _search(path, unread)
                inside = [Candidate(file, root, len(path.parts), False) for file in found]
            else:
                raise _not_there(path)
        except OSError as error:
            raise InputError(
                f"{error.filename or path} cannot be opened: {error.strerror}. Check the path, "
                "and who may read it."
            ) from None
        files.update((os.path.abspath(entry.path), entry) for entry in inside)  # noqa: PTH100
    unread[:] = [path for path in unread if os.path.abspath(path) not in files]  # noqa: PTH100
    return [files[name] for name in sorted(files, key=lambda name: (len(name), name))]


def _search(folder: Path, unread: list[Path]) -> list[Path]:
    files = list(_walk(folder, unread, frozenset()))
    suffixes = [split_suffix(file.name)[1] for file in files]
    if {*suffixes} <= {*_LAST_RESORT, ".json"}:
        return files
    unread += compress(files, (suffix in _LAST_RESORT for suffix in suffixes))
    return list(compress(files, (suffix not in _LAST_RESORT for suffix in suffixes)))


def _walk(folder: Path, unread: list[Path], above: frozenset[tuple[int, int]]) -> Iterator[Path]:
    status = folder.stat()
    if (identity := (status.st_dev, status.st_ino)) in above:
        return  # a link to a folder that holds it
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    has_logs = any(_LOGS.fullmatch(entry.name) for entry in entries)
    for entry in entries:
        name, is_folder = entry.name, entry.is_dir()
        # Hadoop's way to set a file or folder aside.
        is_aside = name.startswith("_") and "=" not in name
        if is_folder and not (is_aside or name.startswith(".")):
            yield from _walk(folder / name, unread, above | {identity})
        elif _NO_DATA.fullmatch(name) or (has_logs and _TOTALS.fullmatch(name)):
            continue
        elif is_aside or name.lower().startswith("readme") or split_suffix(name)[1] not in FORMATS:
            unread.append(folder / name)
        elif entry.is_file():
            yield folder / name
        else:
            raise _not_there(folder / name)


def _not_there(path: Path) -> InputError:
    if path.exists():
        return InputError(f"{path} is a pipe or a device. Pipe the table in, and name it as '-'.")
    if path == defaults.DRAWS_FOLDER:
        return InputError(
            f"No score tables: the default folder {path.as_posix()}/ does not exist. Name a file "
            "or folder, or try synthetic data with 'boot example'."
        )
    neighbours = [entry.name for entry in path.parent.glob("*") if entry.name != path.name]
    return InputError(
        f"{path} does not exist.{suggestion(path.name, neighbours) or ' Check the path.'}"
    )


def is_result(path: Path, header: tuple[str, ...] | None = None) -> bool:
    """Whether boot wrote the file. One that can't be read is a table, whose reader says why."""
    kind = FORMATS.get(split_suffix(path.name)[1])
    is_parquet = kind == "parquet"
    if header is not None and (_is_result_header(header) or not is_parquet):
        return _is_result_header(header)
    try:
        with path.open("rb", buffering=0 if is_parquet else -1) as file:
            if kind == "json":
                start = file.read(_LONGEST_RESULT_HEADER).decode(errors="replace")
                return _is_result_header(tuple(re.findall(r'"(\w+)":', start)))
            if not is_parquet:
                line = file.readline(_LONGEST_RESULT_HEADER).decode("utf-8-sig", "replace")
                return _is_result_header(tuple(next(csv.reader(line.splitlines()), [])))
            # A Parquet file ends with its metadata, their length and four more bytes. A look at
            # them spares a plan that has nothing to do the import of Arrow.
            file.seek(-8, os.SEEK_END)
            file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
            if RESULT_KEY not in file.read():
                return False
            import pyarrow.parquet as pq

            return RESULT_KEY in (pq.read_metadata(file).metadata or {})
    except (OSError, ValueError, csv.Error):
        return False


@lru_cache
def _is_result_header(header: tuple[str, ...]) -> bool:
    return any(map(set(header).issuperset, columns.RESULT_HEADERS))
