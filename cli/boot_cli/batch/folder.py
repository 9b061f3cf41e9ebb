"""This module guards a plan's output folder: one run at a time, and nobody's file is lost."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from boot.tables.files.finding import is_result
from boot_cli.batch.log import log
from boot_cli.batch.manifest import FileRecord, Manifest, parse_manifest, sha256
from boot_cli.batch.plan import Plan
from boot_cli.output.files import refuse_overwriting_inputs, write_together, write_whole
from boot_config.errors import InputError

MANIFEST = "manifest.json"
REPORT = "report.html"
LOCK = ".boot-lock"
REPORT_MARK = b'<meta name="generator" content="boot run">'
_DRAFT = re.compile(r"\.boot-[0-9a-f]{16}\.tmp")  # as `write_together` names them


class FolderBusyError(Exception):
    """Another run holds the output folder."""


@contextmanager
def locked(folder: Path, *, writing: bool) -> Iterator[None]:
    """Hold the folder. The system holds the lock, so it ends with the process, however that ends.

    Unless `writing`, nothing is created: a folder with no usable lock file is read without one.
    """
    from filelock import FileLock, Timeout

    if writing:
        folder.mkdir(parents=True, exist_ok=True)
    elif not os.access(folder / LOCK, os.W_OK):
        yield
        return
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise FolderBusyError(f"Another boot run holds {folder}. Try again later.") from None
    except OSError as error:
        raise InputError(
            f"{folder} cannot be locked ({error.strerror}). Choose another out_dir, on a file "
            "system that has locks."
        ) from None
    with held:
        yield


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if os.path.isfile(path) else None  # noqa: PTH113  (never raises)


def intact_content(folder: Path, record: FileRecord) -> bytes | None:
    """Return the file's content, if it still is what was recorded."""
    content = content_of(folder / record.path)
    return content if content is not None and sha256(content) == record.sha256 else None


def load_manifest(folder: Path) -> Manifest | None:
    """Return the folder's manifest, an empty one if it has none, or None if it is damaged."""
    content = content_of(folder / MANIFEST)
    return Manifest() if content is None else parse_manifest(content, folder / MANIFEST)


def refuse_unsafe_outputs(plan: Plan, inputs: Mapping[Any, Sequence[Path]]) -> None:
    """Refuse a plan whose outputs can't be written, or would replace somebody's file."""
    places = dict.fromkeys((MANIFEST, REPORT), f"{plan.path}: key 'out_dir'")
    for job in plan.jobs:
        places |= {name: plan.place(job, key) for name, key in job.outputs.items()}
    # Each output is held against the inputs that could be the same file, not against them all.
    by_inode = defaultdict(list)
    for source in chain([plan.path], *inputs.values()):
        by_inode[source.stat().st_ino].append(source)
    for name, place in places.items():
        path = plan.out_dir / name
        suspects = by_inode[path.stat().st_ino] if os.access(path, os.F_OK) else []
        try:
            refuse_overwriting_inputs([path], suspects)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    manifest = load_manifest(plan.out_dir) or Manifest()
    recorded = {job.result.output.path for job in manifest.jobs.values() if job.result}
    recorded.update([MANIFEST, REPORT] if manifest.report else [MANIFEST], manifest.documents)
    for job in () if manifest.history else plan.jobs:
        # With the manifest lost, a job's summary vouches for its figures and tables.
        if job.documents and is_result(plan.out_dir / job.file_name):
            recorded.update(job.documents)
    for name, place in places.items():
        path = plan.out_dir / name
        if path.exists() and not (path.is_file() and (name in recorded or _looks_like_ours(path))):
            raise InputError(
                f"{place}: {path} exists and was not written by boot. Move it, or change the key."
            )


def _looks_like_ours(path: Path) -> bool:
    """Whether a file that the manifest misses may be from a run that died before recording it."""
    return REPORT_MARK in path.read_bytes() if path.name == REPORT else is_result(path)


def remove_drafts(folder: Path) -> None:
    """Clear away the half-written files of a run that was killed."""
    for path in folder.iterdir():
        if _DRAFT.fullmatch(path.name):
            path.unlink(missing_ok=True)


def store(path: Path, content: bytes, recorded: FileRecord | None) -> FileRecord:
    """Put `content` at `path`. What was there is kept under another name, unless we wrote it."""
    old = content_of(path)
    if old != content:
        if old and (recorded is None or sha256(old) != recorded.sha256):
            kept = path.with_name(f"{path.name}.{sha256(old)[:12]}.kept")
            write_together({kept: old, path: content})
            log.warning(f"{path} was not as boot run had left it; it is kept as {kept.name}")
        else:
            write_whole(path, content)
    return FileRecord(path=path.name, sha256=sha256(content))
