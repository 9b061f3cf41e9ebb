"""Paths give columns: Hive folders, --name-pattern, and the runs and models in the files' names."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from boot.tables.cells.patterns import NamePattern
from boot.tables.cells.words import quoted, tidy
from boot.tables.files.finding import Candidate, split_suffix
from boot.tables.formats.source import Source, column_of
from boot_config.errors import InputError

# A name for each table.
Names = Mapping[Source, str]

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_HIVE_FOLDER = re.compile(r"[^/=]+=[^/]*")
_RUN = re.compile(
    r"(?i)(?:k?fold|seed|(?<![a-z])(?:r|run|draw|rep|repeat|repetition|replicate|trial|reader|"
    r"split|cv))[-_ .]?\d+(?![a-z\d])|(?<![^/])\d+(?![^/])|(?:k?fold|seed|run|rep)\d+(?=[a-z]+\d)"
    r"|version_\d+(?=/metrics$)"  # PyTorch Lightning
)
_SHARD_NAMES = (
    r"part[-.]\d+([-.][^/]*)?",  # Spark, Dask, Arrow
    r"(data_)?[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}([-_]\d+)*",  # Arrow, DuckDB
    r"data_\d+",  # DuckDB
    r"0[\da-f]{7}",  # Polars
    r"\d{6}_\d+(_copy_\d+)?",  # Hive
)
_SHARD = re.compile(
    rf"(?<![^/])({'|'.join(_SHARD_NAMES)})$|-\d+-of-\d+(-[\da-f]+)?$"  # Hugging Face
    r"|(?<![a-z])(shard|chunk|part)[-_.]?\d+$"
)


def add_path_columns(tables: Mapping[Source, Candidate], pattern: str | None) -> None:
    """Give each table the columns of its Hive folders, and those of --name-pattern."""
    if any("=" in source.name for source in tables):
        shared = _shared_depth([file.path.parts[:-1] for file in tables.values()])
        for source, file in tables.items():
            folders = file.path.parts[:-1]
            # A folder far above the tables (lr=0.1/results/) is not part of the study.
            start = min(shared, file.depth)
            while start and _HIVE_FOLDER.fullmatch(folders[start - 1]):
                start -= 1
            for folder in filter(_HIVE_FOLDER.fullmatch, folders[start:]):
                key, _, value = folder.partition("=")
                source.constants[tidy(unquote(key))] = "" if value == _HIVE_NULL else unquote(value)
    if pattern:
        _match_pattern(tables, pattern)


def model_names(roots: Mapping[Source, Path], compares: bool) -> dict[Source, str]:
    """Each path that the user gave is a model, or else each entry of the one folder is.

    `roots` has the path that led to each table. Differences that count runs or shards, or that gave
    columns, make no models. The result is empty unless there are several.
    """
    if not compares and not file_names(roots, {}):
        return {}
    stems = {path: _stem(path, path.is_dir()) for path in set(roots.values())}
    owners = [stems[path] for path in roots.values()]
    if len(set(map(_rest, stems.values()))) < 2:
        names = list(_names_below_shared_folder(roots).values())
        rests = [tuple(map(_rest, _RUN.sub("", name).split("/"))) for name in names]
        depth = 1 + _shared_depth(rests)
        if len(set(rests)) < 2:
            return {}
        owners = ["/".join(name.split("/")[:depth]) for name in names]
    rests_of_owners = list(map(_rest, owners))
    if len(set(rests_of_owners)) < 2:
        return {}
    # What looks like a run is part of the name where it tells no two files apart: deepseek-r1.
    if len(set(owners)) > len(set(rests_of_owners)):
        owners = rests_of_owners
    short = _differing_words(set(owners))
    return {source: short[owner] for source, owner in zip(roots, owners, strict=True)}


def run_names(sources: Collection[Source], models: Names, has_models: bool) -> dict[Source, str]:
    """Files are runs where their names say so. The result is empty unless there are several."""
    runs: dict[Source, str] = {}
    has_several = False
    for names in _names_of_like_files(sources, models):
        runs_by_rest: dict[str, set[str]] = defaultdict(set)
        rests = {source: _rest(name) for source, name in names.items()}
        is_alike = len(set(rests.values())) == 1
        seen: dict[str, Source] = {}
        for source, name in names.items():
            if seen.setdefault(name, source) is not source:
                raise InputError(
                    f"{seen[name].name} and {source.name} are both the run {quoted(name)}. "
                    "Remove one."
                )
            run = _SHARD.sub("", name).strip("/") or "1"
            if has_models or not is_alike:
                # A run is known by its number, whatever else the files are called.
                run = "_".join(_RUN.findall(run)) or (run if is_alike else "1")
            runs[source] = run
            runs_by_rest[rests[source]].add(run)
        has_several |= any(len(found) > 1 for found in runs_by_rest.values())
    return runs if has_several else {}


def run_number(name: str) -> str:
    """The number by which an option may name a run: 3 for `seed03`."""
    numbers = re.findall(r"\d+", " ".join(_RUN.findall(name)))
    return "_".join(str(int(number)) for number in numbers)


def file_names(sources: Collection[Source], models: Names) -> dict[Source, str]:
    """What else the names of files differ in, such as a task. It is empty if there is nothing."""
    found: dict[Source, str] = {}
    differs = False
    for names in _names_of_like_files(sources, models):
        rests = {source: _rest(name) for source, name in names.items()}
        distinct = set(rests.values())
        differs |= len(distinct) > 1
        short = _differing_words(distinct) if len(distinct) > 1 else {}
        found |= {source: short.get(rest, rest) for source, rest in rests.items()}
    return found if differs else {}


def name_lone_runs(sources: Collection[Source], model: str, run: Sequence[str]) -> None:
    """A model whose only file has no run column is one run, which it shares with no other."""
    files = Counter(source.constant(model) for source in sources)
    for source in sources:
        name = source.constant(model)
        if run and name and files[name] == 1 and not any(map(source.has, run)):
            source.constants.update(dict.fromkeys(run, f"{name} alone"))


def _match_pattern(sources: Collection[Source], text: str) -> None:
    pattern, depth = NamePattern("--name-pattern", text), 1 + text.count("/")
    wholes = ["/".join(Path(source.name).absolute().parts[-depth:]) for source in sources]
    found = pattern.split(column_of([split_suffix(name)[0] for name in wholes])).to_pylist()
    if re.search(r"\.[a-zA-Z]\w*$", text):
        with_suffix = pattern.split(column_of(wholes)).to_pylist()
        found = [whole or stem for whole, stem in zip(with_suffix, found, strict=True)]
    for source, values in zip(sources, found, strict=True):
        if values is None:
            raise InputError(
                f"{source.name} does not match --name-pattern {quoted(text)}. Change the pattern "
                f"({pattern.rules}), or name only the files that match. For a pattern in the "
                "cells of a column, use --extract."
            )
        source.constants.update(zip(pattern.fields, values.values(), strict=True))


def _names_of_like_files(sources: Collection[Source], models: Names) -> list[dict[Source, str]]:
    """The names of each set of files that neither a model nor a column of the path tells apart."""
    alike: dict[object, list[Source]] = defaultdict(list)
    for source in sources:
        alike[models.get(source), frozenset(source.constants.items())].append(source)
    return [_names_below_shared_folder(files) for files in alike.values()]


def _names_below_shared_folder(sources: Collection[Source]) -> dict[Source, str]:
    parts = {source: _stem(source.name).split("/") for source in sources}
    shared = _shared_depth([tuple(path[:-1]) for path in parts.values()])
    return {source: "/".join(path[shared:]) for source, path in parts.items()}


def _stem(path: str | Path, is_folder: bool = False) -> str:
    name = os.path.abspath(path).replace(os.sep, "/")  # noqa: PTH100  (it also resolves `..`)
    return name if is_folder else split_suffix(name)[0]


def _rest(name: str) -> str:
    """What is left of a name without its Hive folders, its shard and its runs."""
    rest = _RUN.sub("", _SHARD.sub("", _HIVE_FOLDER.sub("", name)))
    return re.sub(r"[-_ .]*([-_ ./])[-_ ./]*", r"\1", rest).strip("-_ ./")


def _shared_depth(paths: Sequence[tuple[str, ...]]) -> int:
    """How many leading parts all these paths have in common."""
    pairs = zip(min(paths), max(paths), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _differing_words(names: set[str]) -> dict[str, str]:
    """Each name without the words that all of them begin or end with."""
    words = [tuple(re.split("([/_])", name)) for name in names]
    spare = min(map(len, words)) - 1
    start = min(_shared_depth(words), spare) // 2 * 2
    end = min(_shared_depth([name[::-1] for name in words]), spare - start) // 2 * 2
    return {"".join(name): "".join(name[start : len(name) - end]) or "-" for name in words}
