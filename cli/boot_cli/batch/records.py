"""What the manifest says of a job that has just been computed."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from boot_cli.batch.compute import Computed
from boot_cli.batch.due import document_options
from boot_cli.batch.inputs import telling_folders
from boot_cli.batch.log import now
from boot_cli.batch.manifest import DocumentRecord, FileRecord, ResultRecord, storable, versions
from boot_cli.batch.plan import PLACEMENT, Job, Plan
from boot_config.options import as_list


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
        folders=telling_folders(plan, job),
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
    )


def portable(plan: Plan, job: Job, message: str) -> str:
    """Spell paths as the plan does, since manifests and reports are passed on."""
    for entry in job.sources:
        message = message.replace(str(plan.locate(entry)), str(Path(entry)))
    return storable(message)
