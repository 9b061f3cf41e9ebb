"""This module finds and hashes a plan's input files, to notice when they change."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from boot.tables.files.finding import find_files
from boot_cli.batch.manifest import FileRecord, sha256, storable
from boot_cli.batch.plan import Job, Plan
from boot_config.errors import InputError

# The files and folders that a job reads, as the plan spells them.
Sources = tuple[str, ...]


@dataclass(frozen=True)
class Snapshot:
    """The state of some input files at one moment."""

    files: Sequence[Path]
    # The content alone says whether a job is up to date. These also betray a file that was
    # changed and changed back while it was being read.
    stamps: list[tuple[int, ...]]
    records: list[FileRecord]

    @cached_property
    def digest(self) -> str:
        """Names count too, since they can give the runs and the groups."""
        return sha256("".join(f"{file.sha256}  {file.path}\n" for file in self.records).encode())

    def is_untouched(self) -> bool:
        """Say whether the files seem unchanged, without reading their content."""
        return _stamps(self.files) == self.stamps

    def has_same_content(self) -> bool:
        return [_hash(path) for path in self.files] == [file.sha256 for file in self.records]


class AbsentInputError(InputError):
    """An input that does not exist, or not yet."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"{place}: {cause}")
        self.cause = cause


def find_inputs(plan: Plan, jobs: Iterable[Job]) -> dict[Sources, list[Path]]:
    """Return the files that these jobs read, and refuse a missing one."""
    found: dict[Sources, list[Path]] = {}
    for job in jobs:
        if job.sources not in found:
            entries = {"data": job.data, **{key: [path] for key, path in job.paths.items()}}
            files = [_files(plan, paths, plan.place(job, key)) for key, paths in entries.items()]
            found[job.sources] = list(dict.fromkeys(chain(*files)))
    return found


def _files(plan: Plan, entries: Sequence[str], place: str) -> list[Path]:
    paths = [plan.locate(entry) for entry in entries]
    try:
        files = find_files(paths)
    except InputError as error:
        if all(map(os.path.lexists, paths)):
            raise InputError(f"{place}: {error}") from None
        raise AbsentInputError(place, str(error)) from None
    if not files:
        listed = ", ".join(map(str, paths))
        raise AbsentInputError(place, f"no score tables in {listed}. Check the path.")
    if barred := [file for file in files if not os.access(file, os.R_OK)]:
        raise InputError(f"{place}: {barred[0]} cannot be read. Check who may read it.")
    return files


def take_snapshot(plan: Plan, sources: Sources, files: Sequence[Path]) -> Snapshot:
    roots = {plan.locate(entry): Path(entry) for entry in sources}

    def as_written(path: Path) -> str:
        """Spell a path as the plan does, so that moving a project changes no record."""
        root = next(place for place in (path, *path.parents) if place in roots)
        return storable((roots[root] / path.relative_to(root)).as_posix())

    stamps = _stamps(files)
    return Snapshot(files, stamps, [FileRecord(path=as_written(f), sha256=_hash(f)) for f in files])


def take_snapshots(plan: Plan, inputs: Mapping[Sources, Sequence[Path]]) -> dict[Sources, Snapshot]:
    return {sources: take_snapshot(plan, sources, files) for sources, files in inputs.items()}


def column_folders(plan: Plan, job: Job) -> list[str]:
    """List the folders at or above the data that may give it a column, as `platform=x/` does."""
    pattern_depth = (job.settings.name_pattern or "").count("/")
    names = []
    for root in map(plan.locate, job.data):
        upwards = reversed((root if root.is_dir() else root.parent).parts)
        names += [name for up, name in enumerate(upwards) if up < pattern_depth or "=" in name]
    return [storable(name) for name in dict.fromkeys(names)]


def _stamps(files: Sequence[Path]) -> list[tuple[int, ...]]:
    return [
        (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for status in map(os.stat, files)
    ]


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
