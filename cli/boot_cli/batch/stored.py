"""Read a job's CSV back, so that a skipped job is reported and gated like one that just ran."""

import csv
import io
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from boot.checks import check_options
from boot.design.study import Roles
from boot.report.csv_text import unguarded
from boot.results.summary import Summary, rows_from_columns
from boot_cli.batch.folder import intact_content
from boot_cli.batch.manifest import Manifest, ResultRecord
from boot_cli.batch.plan_keys import COMMANDS
from boot_config.analysis import CiSettings


def stored_summaries(folder: Path, manifest: Manifest, names: Iterable[str]) -> dict[str, Summary]:
    """Of these jobs, those whose CSV is intact. Of its roles a summary has those that name rows."""
    summaries = {}
    for name in names:
        result = manifest.result_of(name)
        settings = result and stored_settings(result)
        if result and settings and (content := intact_content(folder, result.output)):
            summaries[name] = _summary(content, result, settings)
    return summaries


def stored_settings(result: ResultRecord) -> CiSettings | None:
    """None for a command or an option that this release does not have."""
    try:
        kind = COMMANDS[result.command]
        # Each is checked alone, since the data may decide what a user could not ask for.
        resolved = {
            key: _parser(kind.model_fields[key].rebuild_annotation())(value)
            for key, value in result.resolved.items()
        }
        settings = kind(**result.options)
        check_options(settings)
        return settings.model_copy(update=resolved)
    except (KeyError, ValueError):
        return None


def csv_rows(content: bytes) -> list[list[str]]:
    # The csv module's own limit would refuse a long group name.
    csv.field_size_limit(max(len(content), csv.field_size_limit()))
    lines = csv.reader(io.StringIO(content.decode(), newline=""))
    return [[unguarded(cell) for cell in line] for line in lines]


def _summary(content: bytes, result: ResultRecord, settings: CiSettings) -> Summary:
    header, *lines = csv_rows(content)
    rows = rows_from_columns(dict(zip(header, zip(*lines, strict=True), strict=True)))
    groups = tuple(header[: len(rows[0].group)])
    run, item, model_column = (
        next(iter(result.columns.get(role, ())), None) for role in ("run", "item", "model_column")
    )
    cluster_by = tuple(result.columns.get("cluster_by", ()))
    roles = Roles((), run, item, groups=groups, model_column=model_column, cluster_by=cluster_by)
    return Summary(settings, roles, rows, result.notes, result.shares_items)


@cache
def _parser(kind: Any) -> Callable[[object], Any]:
    return TypeAdapter(kind).validator.validate_python
