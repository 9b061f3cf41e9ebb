"""This module writes files whole or not at all, and never over an input."""

import atexit
import logging
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path

from boot.tables.files.finding import is_result
from boot_config.errors import InputError
from boot_config.output import FIGURE_SUFFIXES


def write_whole(path: Path, data: bytes) -> None:
    """Write a file so that a reader, or a crash, finds either the old one or all of the new."""
    write_together({path: data})


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write each file whole, and put none in place until all are on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            with _blaming(path):
                if _is_device(path):
                    continue
                target = path.resolve()
                target.parent.mkdir(parents=True, exist_ok=True)
                # Hidden, so that it is never read as a table; not `tempfile`, whose mode is 600.
                drafts[path] = target.with_name(f".boot-{os.urandom(8).hex()}.tmp")
                with drafts[path].open("xb") as draft:
                    draft.write(data)
                    draft.flush()
                    os.fsync(draft.fileno())
                if target.exists():
                    shutil.copymode(target, drafts[path])
        for path, data in files.items():
            with _blaming(path):
                if path in drafts:
                    drafts[path].replace(path.resolve())
                else:
                    with path.open("ab") as device:
                        device.write(data)
    finally:
        for leftover in drafts.values():
            leftover.unlink(missing_ok=True)


def prepare_matplotlib(output: Path) -> None:
    """Make sure that matplotlib can be imported, which takes a folder that it may write to.

    It tries the home folder and then the temporary one. A service may be barred from both, and
    then gets a hidden temporary folder beside its output.
    """
    # Otherwise it logs each folder that it tried, and cron would send that as mail.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        folder = next(parent for parent in output.resolve().parents if parent.is_dir())
        tempfile.tempdir = tempfile.mkdtemp(prefix=".boot-", dir=folder)
        atexit.register(shutil.rmtree, tempfile.tempdir, ignore_errors=True)


def refuse_overwriting_inputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None]
) -> None:
    """Refuse outputs that are an input, are one another, or can't be written. None is skipped.

    Call it before the work, so that a refusal comes at once and nothing has been written.
    """
    files = []
    for path in filter(None, outputs):
        try:
            if not _is_device(path):
                _refuse_unwritable(path)
                files.append(path)
        except OSError as error:
            remedy = "Choose another name."
            raise InputError(f"Cannot write {path}: {error.strerror}. {remedy}") from None
    for first, second in combinations(files, 2):
        one, other = first.resolve(), second.resolve()
        is_same = _identity(one) == _identity(other)
        if is_same or one in other.parents or other in one.parents:
            cause = "are one file" if is_same else "use one name for a file and a folder"
            raise InputError(f"The outputs {first} and {second} {cause}. Give each its own name.")
    existing = {_identity(path.resolve()): path for path in files if path.resolve().exists()}
    if not existing:
        return
    for source in filter(None, inputs):
        if str(source) == "-":
            _refuse_overwriting_standard_input(existing)
        elif clash := existing.get(_identity(source)):
            raise InputError(
                f"The output {clash} would overwrite the input {source}. Choose another name."
            )


def _refuse_overwriting_standard_input(outputs: Mapping[object, Path]) -> None:
    """A redirected file is known by its identity. A pipe may be fed by any table but a result."""
    try:
        status = os.fstat(sys.stdin.fileno())
    except (AttributeError, OSError):
        return
    if clash := outputs.get((status.st_dev, status.st_ino)):
        raise InputError(
            f"The output {clash} would overwrite the input, which is redirected from that file. "
            "Choose another name."
        )
    if stat.S_ISREG(status.st_mode):
        return
    for path in outputs.values():
        is_figure = path.suffix.lower() in FIGURE_SUFFIXES
        if not is_figure and path.stat().st_size and not is_result(path):
            raise InputError(
                f"The output {path} exists, is not a result of boot, and may be the input that is "
                "piped in. Choose another name, or remove the file."
            )


def _refuse_unwritable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    # Raises for a name that is too long and for a loop of links.
    with suppress(FileNotFoundError, NotADirectoryError):
        target.stat()
    folder = next((parent for parent in target.parents if parent.exists()), target)
    if target.is_dir():
        fault = "it is a folder. Give a file's name"
    elif not folder.is_dir():
        fault = f"{folder} is not a folder. Choose another name"
    elif target.exists() and not os.access(target, os.W_OK):
        fault = "it is read-only. Choose another name"
    elif not os.access(folder, os.W_OK | os.X_OK):
        fault = f"the folder {folder} is read-only. Name a file somewhere else"
    else:
        return
    raise InputError(f"Cannot write {path}: {fault}.")


def _is_device(path: Path) -> bool:
    """Whether it is something like /dev/null or a named pipe: written to, never replaced."""
    # These look like the file that the shell has opened for us, perhaps a log to append to.
    is_stream = path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return path.exists() and (is_stream or not (path.is_file() or path.is_dir()))


def _identity(path: Path) -> object:
    """The same for all names of one file: links, relative paths, other letter case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Have an I/O error name the user's file, not the draft or none at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
