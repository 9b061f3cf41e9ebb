"""Find the tables among files and folders, and open each with its format's reader."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from boot.summary import CI_COLUMNS
from boot.tables.columnar import open_feather, open_parquet
from boot.tables.delimited import open_delimited
from boot.tables.json_lines import open_json
from boot.tables.source import Hints, Source, unreadable
from boot.tables.text import UNPACKERS
from boot.tables.words import listed
from boot.tables.workbook import open_workbook
from boot_config import columns, defaults
from boot_config.errors import InputError, suggestion

PathLike = str | os.PathLike[str]
Reader = Callable[[Path, Hints], Source]

_READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), open_delimited),
    **dict.fromkeys((".parquet", ".pq", ".parq"), open_parquet),
    **dict.fromkeys((".feather", ".arrow", ".ipc"), open_feather),
    **dict.fromkeys((".jsonl", ".ndjson"), open_json),
    **dict.fromkeys((".xlsx", ".xlsm"), open_workbook),
}
# In a folder these are mostly notes and settings, so they are read only when they are named.
_NAMED_READERS: dict[str, Reader] = {".json": open_json, ".txt": open_delimited}
_SIGNATURES: dict[bytes, Reader] = {b"PAR1": open_parquet, b"ARRO": open_feather}
# Files that may well hold scores, so passing over them deserves a note.
_UNREAD_DATA = (
    ".txt",
    ".xls",
    ".ods",
    ".pkl",
    ".pickle",
    ".npy",
    ".npz",
    ".h5",
    ".orc",
    ".rds",
    ".dat",
)
_FORMATS = "Parquet, CSV, TSV, Feather, JSON Lines or xlsx"


@dataclass
class Found:
    """The tables under some paths."""

    sources: list[Source] = field(default_factory=list)
    # For each source, how many parts of its path the user typed as folders.
    depths: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_files(paths: PathLike | Iterable[PathLike] | None) -> list[Path]:
    """The files that would be read as score tables; none for an empty folder."""
    files = []
    for path, _, named in _candidates(as_paths(paths), []):
        try:
            wanted = named or not _is_result(open_file(path, Hints(keep=False)))
        except InputError:
            wanted = True  # reading it says what is wrong
        if wanted:
            files.append(path)
    return files


def open_files(paths: list[Path], hints: Hints) -> Found:
    found = Found()
    unread: list[Path] = []
    for path, depth, named in _candidates(paths, unread):
        source = open_file(path, hints)
        if not _is_result(source):
            found.sources.append(source)
            found.depths.append(depth)
        elif named:
            raise InputError(f"{path} is a result that boot wrote. Name the score tables instead.")
    if unread:
        found.notes.append(f"Passed over {listed(unread, 3)}: not {_FORMATS}.")
    if not found.sources:
        raise InputError(
            f"No score tables in {', '.join(map(str, paths))}. Put {_FORMATS} files there, name "
            "another path, or try synthetic data with 'boot example'."
            + "".join(f" {note}" for note in found.notes)
        )
    if titled := [source for source in found.sources if source.title_lines]:
        more = f" and {len(titled) - 1:,} more" if len(titled) > 1 else ""
        found.notes.append(f"Passed over the text above the header of {titled[0].name}{more}.")
    return found


def open_file(path: Path, hints: Hints) -> Source:
    suffix = split_suffix(path.name)[1]
    try:
        reader = _READERS.get(suffix) or _NAMED_READERS.get(suffix)
        if reader is None:
            with path.open("rb") as file:
                reader = _SIGNATURES.get(file.read(4), None if suffix else open_delimited)
        if reader is None:
            raise InputError(f"{path}: boot does not read {suffix} files. Save it as {_FORMATS}.")
        return reader(path, hints)
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise unreadable(path, error) from None


def split_suffix(name: str) -> tuple[str, str]:
    """Split ``r1.CSV.gz`` into ``r1`` and ``.csv``."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122  (much quicker than a Path)
    return split_suffix(stem) if suffix.lower() in UNPACKERS else (stem, suffix.lower())


def as_paths(paths: object) -> list[Path]:
    if paths is None:
        paths = []
    every = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if isinstance(paths, dict) or not all(isinstance(path, str | os.PathLike) for path in every):
        raise InputError(
            f"Cannot read scores from this {type(paths).__name__}. Give a path, a list of paths, "
            "one DataFrame or one Arrow table."
        )
    return [Path(os.path.expanduser(path)) for path in every] or [defaults.DRAWS_FOLDER]  # noqa: PTH111


def _candidates(paths: list[Path], unread: list[Path]) -> list[tuple[Path, int, bool]]:
    """(file, typed folder parts, whether it was named), in an order that ignores that of `paths`."""
    files: dict[str, tuple[Path, int, bool]] = {}
    for path in paths:
        try:
            if path.is_dir():
                depth = len(path.parts)
                inside = [(file, depth, False) for file in _walk(path, unread, frozenset())]
            elif path.is_file():
                inside = [(path, len(path.parts) - 1, True)]
            else:
                raise _not_there(path)
        except OSError as error:
            raise InputError(
                f"{error.filename or path} cannot be opened: {error.strerror}. Check the path, "
                "and who may read it."
            ) from None
        files.update((os.path.abspath(entry[0]), entry) for entry in inside)  # noqa: PTH100
    return [files[name] for name in sorted(files, key=lambda name: (len(name), name))]


def _walk(folder: Path, unread: list[Path], above: frozenset[tuple[int, int]]) -> Iterator[Path]:
    status = folder.stat()
    if (identity := (status.st_dev, status.st_ino)) in above:
        return  # a link to a folder that holds it
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        name = entry.name
        # Hidden files, Spark's markers and scratch folders, and Excel's lock files.
        if name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name):
            continue
        if entry.is_dir():
            yield from _walk(folder / name, unread, above | {identity})
        elif not name.lower().startswith("readme"):
            suffix = split_suffix(name)[1]
            if suffix in _READERS:
                if not entry.is_file():
                    raise _not_there(folder / name)
                yield folder / name
            elif suffix in _UNREAD_DATA:
                unread.append(folder / name)


def _not_there(path: Path) -> InputError:
    if path.exists():
        return InputError(f"{path} is a pipe or a device. Save the table as a file, and name that.")
    if path == defaults.DRAWS_FOLDER:
        return InputError(
            f"No score tables: the default folder {path.as_posix()}/ does not exist. Name a file "
            "or folder, or try synthetic data with 'boot example'."
        )
    neighbours = [each.name for each in path.parent.glob("*") if each.name != path.name]
    return InputError(
        f"{path} does not exist.{suggestion(path.name, neighbours) or ' Check the path.'}"
    )


def _is_result(source: Source) -> bool:
    return source.marked_as_result or _is_result_header(source.columns)


@lru_cache(maxsize=64)
def _is_result_header(header: tuple[str, ...]) -> bool:
    return any(set(header).issuperset(marks) for marks in (CI_COLUMNS, *columns.RESULT_HEADERS))
