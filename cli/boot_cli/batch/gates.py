"""What a finished job's summary means for the log and the exit code."""

from collections.abc import Iterable, Sequence

from boot.summary import Row, Summary
from boot_cli.batch.log import Log
from boot_cli.exits import ExitCode, exit_code

_ROWS_NAMED = 5


def subject(summary: Summary, row: Row) -> str:
    """A row's group and its score or pair, in words."""
    group = [
        f"{column}={value}" for column, value in zip(summary.roles.groups, row.group, strict=True)
    ]
    return ", ".join([*group, row.score if row.against is None else f"{row.score} - {row.against}"])


def gate(name: str, summary: Summary, log: Log) -> ExitCode:
    def listed(rows: Sequence[Row]) -> str:
        named = "; ".join(subject(summary, row) for row in rows[:_ROWS_NAMED])
        more = "; ..." if len(rows) > _ROWS_NAMED else ""
        return f"{len(rows)} of {len(summary.comparisons)}: {named}{more}"

    if changed := list({id(row): row for row, _ in summary.changed_verdicts}.values()):
        log.info(f"{name}: a check changes the verdict for {listed(changed)}")
    if summary.without_interval:
        log.warning(f"{name}: no interval for {listed(summary.without_interval)}")
    if summary.unmet:
        required = getattr(summary.settings, "require", None)
        log.error(f'{name}: require = "{required}" is not met by {listed(summary.unmet)}')
    return exit_code(summary)


def gravest(codes: Iterable[ExitCode]) -> ExitCode:
    """A failure before an unmet requirement, and that before a missing interval."""
    return min((code for code in codes if code), default=ExitCode.DONE)
