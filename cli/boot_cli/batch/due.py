"""Why a job has to run."""

from pathlib import Path
from typing import Any

from boot_cli.batch.folder import content_of
from boot_cli.batch.inputs import Snapshot, telling_folders
from boot_cli.batch.manifest import (
    FileRecord,
    Manifest,
    ResultRecord,
    boot_version,
    is_same_value,
    sha256,
)
from boot_cli.batch.plan import Job, Plan
from boot_cli.batch.stored import stored_settings
from boot_config.output import SummaryOutputSettings

# The data may overrule these defaults, so spelling one out can change a result.
_OPEN_DEFAULTS = ("metric", "method")


def reason_to_run(
    plan: Plan, job: Job, manifest: Manifest, snapshot: Snapshot, *, whatever_version: bool = False
) -> str:
    """Why the job's stored result does not answer it; empty where it does."""
    result = manifest.result_of(job.name)
    if result is None:
        return "no result is recorded"
    reasons = []
    source = (list(job.data), telling_folders(plan, job), snapshot.digest)
    if (result.data, result.folders, result.inputs) != source:
        reasons.append("the data changed")
    version = result.versions.get("boot")
    if version != boot_version() and not whatever_version:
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
    """What is wrong with each of the job's figures and tables that is not as the plan asks."""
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
    for key, now in job.options.items():
        was_set, is_set = key in result.given, key in job.keys
        is_other = (was_set or is_set) and not is_same_value(result.options.get(key), now)
        if is_other or (key in _OPEN_DEFAULTS and was_set != is_set and not is_upgraded):
            changed.append(key)
    return changed
