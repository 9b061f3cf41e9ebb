"""A run's log is plain lines on standard error, each with the time."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from boot.report import notes
from boot.results.summary import Summary
from boot_cli.exits import ExitCode, exit_code, failure_text
from boot_cli.output.terminal import note


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        lines = self.format(record).split("\n")
        # A log on a full disk is no reason to give up results that go elsewhere.
        with suppress(OSError):
            note("\n".join(f"{now()} {record.levelname:<7} {line}" for line in lines))


log = logging.getLogger("boot_cli.batch")
log.addHandler(_Lines())
log.propagate = False


def log_failure(error: Exception, job: str | None = None) -> str:
    """Log what went wrong, with the traceback of a bug, and return it in one line."""
    known = failure_text(error)
    text = known or f"a bug in boot: {type(error).__name__}: {error}"
    log.error(f"{job}: failed: {text}" if job else text, exc_info=None if known else error)
    return text


def log_gate(name: str, summary: Summary) -> ExitCode:
    """Log what a finished job's summary means, and return its exit code."""
    for change in notes.changed_verdicts(summary):
        log.info(f"{name}: {change.removeprefix(notes.MARK).lstrip()}")
    for failure in notes.failures(summary):
        log.error(f"{name}: {failure}")
    return exit_code(summary)


def log_finish(codes: Iterable[ExitCode], tally: str) -> ExitCode:
    """Log and return the run's exit code, which is the lowest one that is not 0."""
    code = min(filter(None, codes), default=ExitCode.DONE)
    (log.error if code else log.info)(f"finished with exit code {code:d}: {tally}")
    return code
