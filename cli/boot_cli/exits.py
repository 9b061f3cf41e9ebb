"""This module defines the exit codes, which users script against, and words each failure."""

import signal
from enum import IntEnum
from typing import TYPE_CHECKING

from boot.parallel.machine import address_space_limit
from boot_config.errors import InputError
from boot_config.version import boot_version

if TYPE_CHECKING:
    from boot.results.summary import Summary


class ExitCode(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    REQUIREMENT_UNMET = 3
    NO_INTERVAL = 4
    FOLDER_BUSY = 5


class Stopped(BaseException):
    """Raised on Ctrl-C or SIGTERM, so that drafts of files, locks and workers are cleaned up."""

    def __init__(self, number: int) -> None:
        self.signal = signal.Signals(number)


def exit_code(summary: "Summary") -> ExitCode:
    """Return the exit code of an analysis that ran to its end."""
    if summary.unmet:
        return ExitCode.REQUIREMENT_UNMET
    return ExitCode.NO_INTERVAL if summary.without_interval else ExitCode.DONE


def failure_code(error: Exception) -> ExitCode:
    is_bad_input = isinstance(error, InputError) and not _is_lack_of_memory(error)
    return ExitCode.BAD_INPUT if is_bad_input else ExitCode.FAILED


def failure_text(error: Exception) -> str | None:
    """Say what went wrong, or return None if the error is a bug in boot."""
    if _is_lack_of_memory(error):
        limit = address_space_limit()
        more = f"Raise the limit of {limit >> 20:,} MB (ulimit -v), keep" if limit else "Keep"
        return f"out of memory. {more} fewer rows with --where, or lower --resamples or --threads."
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}"
    return str(error) if isinstance(error, InputError) else None


def version_text() -> str:
    return f"boot {boot_version()}"


def _is_lack_of_memory(error: BaseException) -> bool:
    """Loading a library and starting a thread take memory too, and say so only in words."""
    signs = ("failed to map segment", "can't start new thread", "Failed to launch worker thread")
    cause = error.__cause__ or error.__context__
    return (
        isinstance(error, MemoryError)
        or any(sign in str(error) for sign in signs)
        or (cause is not None and _is_lack_of_memory(cause))
    )
