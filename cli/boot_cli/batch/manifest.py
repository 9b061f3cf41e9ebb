"""This module defines manifest.json, which records what each stored result was made from.

Every later release must open this format; docs/maintainers/manifest.md says how it may change.
"""

import hashlib
import json
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from boot_config.errors import InputError
from boot_config.version import boot_version

FORMAT = "boot-manifest"
FORMAT_VERSION = 3
_LIBRARIES = ("numba", "numpy", "pandas", "pyarrow", "scipy")
# Format 1 kept each result's options with these filled in. The other defaults are empty.
_DEFAULTS_OF_FORMAT_1 = {
    "metric": "auc",
    "average": "pooled",
    "method": ["crossed-t", "two-level"],
    "resamples": 2000,
    "level": 0.95,
}

# done: the result answers the plan and the data. stale: it is an earlier one that no longer does,
# or whose job has failed since. failed, pending: there is none. removed: the job left the plan.
Status = Literal["done", "stale", "failed", "pending", "removed"]


class FileRecord(BaseModel, frozen=True):
    path: str
    sha256: str


class DocumentRecord(FileRecord, frozen=True):
    """A figure or a paper table."""

    options: dict[str, Any]


class VerdictRecord(BaseModel, frozen=True):
    """What the deciding method said of one comparison."""

    verdict: str
    # It is None if the job has no requirement.
    requirement_met: bool | None = None
    # The estimate and its confidence interval, rounded for a reader.
    numbers: str

    def __str__(self) -> str:
        gate = {None: "", True: ", requirement met", False: ", requirement not met"}
        return f"{self.verdict} ({self.numbers}{gate[self.requirement_met]})"


class VerdictChange(BaseModel, frozen=True):
    """The verdicts of one job that a new result replaced, and what had changed."""

    job: str
    changed_at: str
    earlier_computed_at: str
    cause: str
    # Each input file that differs, and whether it was added, removed or edited.
    inputs: dict[str, str]
    # For each comparison, the earlier verdict and the new one, or None if it is gone.
    verdicts: dict[str, tuple[VerdictRecord, VerdictRecord | None]]


class ResultRecord(BaseModel, frozen=True):
    """One stored CSV and its origin."""

    output: FileRecord
    computed_at: str
    command: str
    data: list[str]
    # The names of folders at or above `data` that may have given a column.
    folders: list[str] = []
    # A key of `Manifest.inputs`.
    inputs: str
    seed: int
    options: dict[str, Any]
    # The options that the data decided, such as how runs are averaged.
    resolved: dict[str, Any] = {}
    # The options that the plan set.
    given: list[str] = []
    documents: list[DocumentRecord] = []
    versions: dict[str, str]
    # Role -> the columns that had it.
    columns: dict[str, list[str]] = {}
    notes: list[str] = []
    # Whether some item is in two runs.
    shares_items: bool = False
    # Each comparison's verdict, which must outlive a deleted CSV. Formats 1 and 2 have none.
    verdicts: dict[str, VerdictRecord] | None = None


class JobRecord(BaseModel, frozen=True):
    status: Status
    # Why the status is not "done".
    reason: str = ""
    result: ResultRecord | None = None


class PlanVersion(BaseModel):
    """One text of the plan that was run. A version from format 1 has neither a time nor jobs."""

    sha256: str
    first_run_at: str | None = None
    # How it differs from the version before.
    changes: list[str] = []
    # The jobs whose requirement was not met in some run of this version.
    unmet: list[str] = []
    verdict_changes: list[VerdictChange] = []
    description: str = ""
    # Job's name -> its keys.
    jobs: dict[str, dict[str, Any]] | None = None


class Manifest(BaseModel):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    plan: FileRecord | None = None
    report: FileRecord | None = None
    # A digest of all that the report was made from.
    report_source: str = ""
    history: list[PlanVersion] = []
    # The names of figures and tables, which bear no mark of ours. Noted before they are written.
    documents: list[str] = []
    jobs: dict[str, JobRecord] = {}
    # Each set of input files stands once, under its digest, however many jobs read it.
    inputs: dict[str, list[FileRecord]] = {}

    def result_of(self, name: str) -> ResultRecord | None:
        return self.jobs[name].result if name in self.jobs else None

    def to_bytes(self) -> bytes:
        used = {job.result.inputs for job in self.jobs.values() if job.result}
        inputs = {digest: self.inputs[digest] for digest in sorted(used & self.inputs.keys())}
        return self.model_copy(update={"inputs": inputs}).model_dump_json(indent=1).encode() + b"\n"


def parse_manifest(content: bytes, path: Path) -> Manifest | None:
    """Return the manifest in the current format, or None if the content is damaged."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} was not written by boot run. Move it, or change out_dir.")
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and boot {boot_version()} reads up to "
            f"{FORMAT_VERSION}. Upgrade boot, or change out_dir."
        )
    try:
        manifest = Manifest.model_validate(document)
        manifest.to_bytes()  # JSON can spell what is no text, and could not be written again.
    except ValueError:
        return None
    if manifest.format_version < 2:
        _convert_format_1(manifest)
    manifest.format_version = FORMAT_VERSION
    return manifest


def _convert_format_1(manifest: Manifest) -> None:
    """Infer which options the plan set, and begin the history with the one plan that is known."""
    for result in filter(None, map(manifest.result_of, manifest.jobs)):
        result.given.extend(
            key
            for key, value in result.options.items()
            if value and value != _DEFAULTS_OF_FORMAT_1.get(key)
        )
        if result.options.get("require") == "not-worse":
            result.options["better"] = "higher"  # as it was for every metric
    manifest.history = [PlanVersion(sha256=manifest.plan.sha256)] if manifest.plan else []


def is_same_value(recorded: object, now: object) -> bool:
    """Compare an option's values. One that took a single value may now take a list."""
    return recorded == now or [recorded] == now or (recorded is None and now == [])


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def storable(text: str) -> str:
    """Spell out the bytes of a file's name that are not text, which JSON cannot hold."""
    return text.encode("utf-8", "backslashreplace").decode()


@cache
def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    system = f"{platform.system()} {platform.machine()}"
    return {
        "boot": boot_version(),
        "python": platform.python_version(),
        **libraries,
        "system": system,
    }
