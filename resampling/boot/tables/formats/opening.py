"""A study's files are opened here, each with its format's reader, and all are accounted for."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from boot.tables.cells.words import caseless, listed, listed_files, merged_notes
from boot.tables.files.finding import (
    FORMATS,
    PACKED,
    STANDARD_INPUT,
    Candidate,
    Format,
    candidates,
    is_result,
    split_suffix,
)
from boot.tables.formats.arrays import open_npy, open_npz
from boot.tables.formats.arrow_tables import open_feather, open_parquet
from boot.tables.formats.delimited import open_delimited
from boot.tables.formats.inspect_log import open_eval
from boot.tables.formats.json_files import open_json
from boot.tables.formats.saved_objects import open_matlab, open_r, open_stata
from boot.tables.formats.sklearn_results import as_score_table
from boot.tables.formats.source import Hints, NoTableError, Source, open_bytes, table_of_columns
from boot.tables.formats.workbook import open_workbook
from boot_config.errors import InputError
from boot_config.questions import OpenQuestions

# A cache is at first empty. Its owner drops it when the files may have changed.
Cache = dict[object, Any]

_READERS: dict[Format, Callable[[Path, Hints], Source]] = {
    "delimited": open_delimited,
    "parquet": open_parquet,
    "feather": open_feather,
    "json": open_json,
    "workbook": open_workbook,
    "npy": open_npy,
    "npz": open_npz,
    "inspect": open_eval,
    "r": open_r,
    "stata": open_stata,
    "matlab": open_matlab,
}
# How files begin, and the suffix that they should have.
_SIGNATURES = {
    rb"PAR1": ".parquet",
    rb"ARROW1|\xff\xff\xff\xff": ".feather",
    rb"\x93NUMPY": ".npy",
    rb"PK\x03\x04.*?(\[Content_Types\]\.xml|_rels/|docProps/|xl/)": ".xlsx",
    rb"PK\x03\x04.*?\.npy": ".npz",
    rb"PK\x03\x04.*?_journal/": ".eval",
    rb"PK\x03\x04": ".zip",
    rb"\x1f\x8b": ".gz",
    rb"BZh\d1AY": ".bz2",
    rb"\xfd7zXZ": ".xz",
    rb"\x28\xb5\x2f\xfd": ".zst",
    rb"\x80[\x02-\x05]": ".pkl",
    rb"\xd0\xcf\x11\xe0": ".xls",
    rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"': ".jsonl",
}
_ZIPPED = (".zip", ".xlsx", ".xlsm", ".ods", ".npz", ".eval")
# These are text, but a line of them is no row.
_NO_TABLES = (".yaml", ".yml", ".toml", ".xml", ".html")
_FORMAT_NAMES = "Parquet, CSV, TSV, Feather, JSON, xlsx or NumPy"


@dataclass
class Found:
    """The tables under some paths."""

    # Each table, and how the paths led to it.
    tables: dict[Source, Candidate] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Every file that was opened, table or not. These are the files that `find_files` lists.
    files: list[Path] = field(default_factory=list)

    def pass_over(self, files: Sequence[object], reason: str) -> None:
        if files:
            self.notes.append(f"Passed over {listed(files, 10, str)}: {reason}")


def open_files(paths: list[Path], hints: Hints, cache: Cache | None) -> Found:
    found = Found()
    unread: list[Path] = []
    faults: dict[Path, NoTableError] = {}
    for candidate in candidates(paths, unread):
        path = candidate.path
        try:
            source = open_file(path, hints) if cache is None else open_once(path, hints, cache)
        except NoTableError as fault:
            if candidate.is_named:
                raise _as_question(path, fault) from None
            if not is_result(path):
                faults[path] = fault
                found.files.append(path)
            continue
        if not is_result(path, source.columns):
            found.tables[as_score_table(source, hints)] = candidate
        elif candidate.is_named:
            raise InputError(f"{path} is a result that boot wrote. Name the score tables instead.")
        elif is_result(path):
            continue
        if path is not STANDARD_INPUT:
            found.files.append(path)
    # An empty file, such as the marker of a finished job, needs no note.
    unread = [path for path in unread if path.is_dir() or (path.exists() and path.stat().st_size)]
    found.pass_over(unread, "name a file to have it read.")
    # Beside tables, a file of one object holds settings. Otherwise it holds the results of a run.
    objects = [
        source
        for source, candidate in found.tables.items()
        if source.is_one_object and not candidate.is_named and source.name.lower().endswith(".json")
    ]
    if len(objects) < len(found.tables):
        settings = [found.tables.pop(source).path for source in objects]
        found.pass_over(settings, "one object, not a list of rows.")
    found.pass_over(list(faults), f"no table. {next(iter(faults.values()), '')}")
    if not found.tables:
        for path, error in faults.items():
            if error.question:
                raise _as_question(path, error)
        remedy = (
            f"No score tables in {listed_files(paths)}. Put {_FORMAT_NAMES} files there, "
            "name another path, or try synthetic data with 'boot example'."
        )
        raise InputError(" ".join([remedy, *found.notes]))
    with_tables = {candidate.root for candidate in found.tables.values()}
    idle = [path for root, path in enumerate(paths) if root not in with_tables and path.is_dir()]
    if idle and not any(path in other.parents for path in idle for other in paths):
        found.notes.append(f"No score tables in {listed_files(idle)}.")
    found.notes += merged_notes((note, s.name) for s in found.tables for note in s.notes)
    return found


def leave_out_side_tables(found: Found, scores: set[str], labels: set[str]) -> None:
    """Leave out the tables in a folder that lack the score or the label, such as summaries.

    `scores` and `labels` are the names that these may have. A file that is named like the score
    files, or has half of their columns, is one of them with a fault, and is refused later.
    """
    counts = Counter(source.columns for source in found.tables)
    if len(counts) == 1:
        return
    names = {header: set(map(caseless, header)) for header in counts}
    fitness = {
        header: (bool(scores & names[header]), bool(labels & names[header])) for header in counts
    }
    main = max(counts, key=lambda header: (fitness[header], counts[header]))
    unlike = {
        header
        for header in counts
        if (fitness[header] < fitness[main] or not fitness[main][0])
        and 2 * len(names[header] & names[main]) < len(names[main])
    }

    def family(source: Source) -> str:
        return re.sub(r"\d+", "", split_suffix(Path(source.name).name)[0])

    kept = [source for source in found.tables if source.columns not in unlike]
    families, roots = set(map(family, kept)), {found.tables[source].root for source in kept}
    others = [
        source
        for source, candidate in found.tables.items()
        if source.columns in unlike and candidate.root in roots and family(source) not in families
    ]
    files = [found.tables.pop(source).path for source in others]
    found.pass_over(files, "the columns are not those of the score tables.")


def refuse_copied_files(sources: Sequence[Source], ignored_column: str) -> None:
    """Refuse files with the same content, unless another column of their paths tells them apart."""
    seen: dict[tuple[object, ...], Source] = {}
    for source in sources:
        if source.path is None:
            continue
        with source.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha1").digest()
        mark = (digest, *(pair for pair in source.constants.items() if pair[0] != ignored_column))
        if seen.setdefault(mark, source) is not source and len(source.read([0], ())):
            raise InputError(
                f"{seen[mark].name} and {source.name} are identical, so every row would count "
                "twice. Remove one, or add --keep-repeats."
            )


def open_file(path: Path, hints: Hints) -> Source:
    suffix = split_suffix(path.name)[1]
    if suffix not in FORMATS:
        if (by_content := _suffix_by_content(path)) in FORMATS:
            suffix = str(by_content)
        elif suffix not in _NO_TABLES and (not suffix or hints.columns or _is_plain_text(path)):
            suffix = ".txt"
        else:
            remedy = "Unpack it" if suffix in (".tar", ".tgz") else f"Save it as {_FORMAT_NAMES}"
            raise InputError(f"{path}: boot does not read {suffix} files. {remedy}.")
    try:
        reader = _READERS[FORMATS[suffix]]
        source = reader(path, hints)
    except InputError as error:
        raise _misnamed(path, suffix) or error from None
    if path is STANDARD_INPUT:
        source.path = None
    if source.is_loaded and not hints.keep:
        source.read = lambda positions, numeric: reader(path, hints).read(positions, numeric)
        source.read_head = None
    return source


def open_once(path: Path, hints: Hints, cache: Cache) -> Source:
    """Open a file so that all who share the cache parse each of its columns at most once."""
    # Other options may know another row as the header, so the cells are kept by the header.
    if (path, hints) not in cache:
        source = open_file(path, hints)
        options = (
            hints.encoding,
            hints.columns,
            hints.records,
            hints.array_columns,
            hints.has_whole_lines,
        )
        held = cache.setdefault((path, options, source.columns), {})

        def read(positions: Sequence[int], numeric: Collection[int]) -> pa.Table:
            keys = [(position, position in numeric) for position in positions]
            if missing := [key for key in dict.fromkeys(keys) if key not in held]:
                numbers = [position for position, is_number in missing if is_number]
                table = source.read([position for position, _ in missing], numbers)
                held.update(zip(missing, table.columns, strict=True))
            return table_of_columns([held[key] for key in keys])

        cache[path, hints] = replace(source, read=read)
    shared: Source = cache[path, hints]
    return replace(shared, constants=dict(shared.constants))


def _as_question(path: Path, fault: NoTableError) -> InputError:
    return OpenQuestions(str(path), [fault.question]) if fault.question else fault


def _suffix_by_content(path: Path) -> str | None:
    with open_bytes(path) as file:
        start = file.read(256)
    return next((name for mark, name in _SIGNATURES.items() if re.match(mark, start, re.S)), None)


def _is_plain_text(path: Path) -> bool:
    """Whether a file begins without control characters, and without the mark of a pickle."""
    with open_bytes(path) as file:
        return not re.search(rb"^\x80|[\0-\x08]", file.read(1024))


def _misnamed(path: Path, suffix: str) -> InputError | None:
    """The cause, if a file could not be read because it is not what its name says."""
    real = _suffix_by_content(path)
    if real is None or FORMATS.get(real, real) == FORMATS.get(suffix):
        return None
    is_packed = real in PACKED and (path.name.lower().endswith(PACKED) or FORMATS[suffix] == "r")
    # What a zip file holds can't always be told from its first bytes.
    if is_packed or (real in _ZIPPED and suffix in _ZIPPED):
        return None
    if real == ".pkl":
        return InputError(f"{path} is a pickle, which could run code. Save it with numpy.save.")
    stem = path.name if real in PACKED else split_suffix(path.name)[0]
    remedy = "Unpack it first" if path is STANDARD_INPUT else f"Rename it to {stem}{real}"
    return InputError(f"{path} has the content of a {real} file. {remedy}.")
