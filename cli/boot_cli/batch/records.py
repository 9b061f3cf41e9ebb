"""This module records a job's result, reads it back, and says whether it is still up to date."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from boot.checks import check_options
from boot.design.study import Roles
from boot.report.csv_text import unguarded
from boot.results.summary import Summary, rows_from_columns
from boot_cli.batch.compute import Computed
from boot_cli.batch.folder import content_of, intact_content
from boot_cli.batch.history import verdicts_of
from boot_cli.batch.inputs import Snapshot, column_folders
from boot_cli.batch.log import now
from boot_cli.batch.manifest import (
    DocumentRecord,
    FileRecord,
    Manifest,
    ResultRecord,
    is_same_value,
    sha256,
    storable,
    versions,
)
from boot_cli.batch.plan import COMMANDS, PLACEMENT, Job, Plan
from boot_config.analysis import CiSettings
from boot_config.options import as_list
from boot_config.output import SummaryOutputSettings
from boot_config.version import boot_version

# The data may overrule these defaults, so spelling one out can change a result.
_OPEN_DEFAULTS = ("metric", "method")


def result_record(
    plan: Plan, job: Job, computed: Computed, files: Mapping[str, FileRecord]
) -> ResultRecord:
    summary, options = computed.summary, job.options
    used = summary.settings.model_dump(mode="json", exclude={*PLACEMENT, *job.paths})
    roles = asdict(summary.roles)
    return ResultRecord(
        output=files[job.file_name],
        computed_at=now(),
        command=job.command,
        data=list(job.data),
        folders=column_folders(plan, job),
        inputs=computed.snapshot.digest,
        seed=job.settings.seed,
        options=options,
        resolved={key: value for key, value in used.items() if value != options[key]},
        given=[key for key in options if key in job.keys],
        documents=[
            DocumentRecord(path=name, sha256=files[name].sha256, options=document_options(output))
            for name, output in job.documents.items()
        ],
        versions=versions(),
        columns={role: [*map(storable, as_list(names))] for role, names in roles.items() if names},
        notes=[portable(plan, job, note) for note in summary.notes],
        shares_items=summary.shares_items,
        verdicts=verdicts_of(summary),
    )


def portable(plan: Plan, job: Job, message: str) -> str:
    """Spell paths as the plan does, since manifests and reports are passed on."""
    for entry in job.sources:
        message = message.replace(str(plan.locate(entry)), str(Path(entry)))
    return storable(message)


def stored_summaries(folder: Path, manifest: Manifest, names: Iterable[str]) -> dict[str, Summary]:
    """Read back the summary of each named job whose CSV is intact."""
    summaries = {}
    for name in names:
        result = manifest.result_of(name)
        settings = result and stored_settings(result)
        if result and settings and (content := intact_content(folder, result.output)):
            summaries[name] = _summary(content, result, settings)
    return summaries


def recover_verdicts(folder: Path, manifest: Manifest) -> None:
    """Manifests of formats 1 and 2 hold no verdicts, so read them from the CSV files."""
    for name, job in manifest.jobs.items():
        if job.result and job.result.verdicts is None:
            for summary in stored_summaries(folder, manifest, [name]).values():
                result = job.result.model_copy(update={"verdicts": verdicts_of(summary)})
                manifest.jobs[name] = job.model_copy(update={"result": result})


def stored_settings(result: ResultRecord) -> CiSettings | None:
    """Return a result's settings, or None if this release lacks its command or an option."""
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


def reason_to_run(
    plan: Plan, job: Job, manifest: Manifest, snapshot: Snapshot, *, ignore_version: bool = False
) -> str:
    """Say why the job's stored result is out of date. The text is empty if it is up to date."""
    result = manifest.result_of(job.name)
    if result is None:
        return "no result is recorded"
    reasons = []
    source = (list(job.data), column_folders(plan, job), snapshot.digest)
    if (result.data, result.folders, result.inputs) != source:
        reasons.append("the data changed")
    version = result.versions.get("boot")
    if version != boot_version() and not ignore_version:
        reasons.append(f"boot changed from {version} to {boot_version()}")
    if result.command != job.command:
        reasons.append("the command changed")
    elif changed := _changed_options(job, result, is_upgraded=version != boot_version()):
        reasons.append(f"options changed ({', '.join(changed)})")
    elif stored_settings(result) is None or result.output.path != job.file_name:
        reasons.append("its record in the manifest is damaged")
    reasons += _damage(plan.out_dir, result.output)
    return "; ".join([*reasons, *outdated_documents(plan, job, result)])


def outdated_documents(plan: Plan, job: Job, result: ResultRecord | None) -> list[str]:
    """Say what is wrong with each figure or table that is not as the plan asks."""
    records = {record.path: record for record in result.documents} if result else {}
    faults = []
    for name, output in job.documents.items():
        if name not in records:
            faults.append(f"{name} is new")
        elif records[name].options != document_options(output):
            faults.append(f"the options of {name} changed")
        else:
            faults += _damage(plan.out_dir, records[name])
    return faults


def document_options(output: SummaryOutputSettings) -> dict[str, Any]:
    return output.model_dump(mode="json", exclude_defaults=True)


def _damage(folder: Path, record: FileRecord) -> list[str]:
    content = content_of(folder / record.path)
    if content is None:
        return [f"{record.path} is missing"]
    return [] if sha256(content) == record.sha256 else [f"{record.path} was altered"]


def _changed_options(job: Job, result: ResultRecord, *, is_upgraded: bool) -> list[str]:
    """Only what the plan sets, or did set, is compared: defaults change with releases alone."""
    changed = []
    for key, value in job.options.items():
        was_set, is_set = key in result.given, key in job.keys
        is_other = (was_set or is_set) and not is_same_value(result.options.get(key), value)
        if is_other or (key in _OPEN_DEFAULTS and was_set != is_set and not is_upgraded):
            changed.append(key)
    return changed
