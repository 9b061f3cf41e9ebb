"""This module records each amendment of a plan, and each verdict that a later run changed."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from boot.report.cells import counted, number_text
from boot.report.names import score_name
from boot.results.summary import Summary, group_headers
from boot_cli.batch.log import log, now
from boot_cli.batch.manifest import (
    Manifest,
    PlanVersion,
    ResultRecord,
    VerdictChange,
    VerdictRecord,
    is_same_value,
    storable,
)
from boot_cli.batch.plan import Plan

# The log names this many verdicts and files. The manifest and the report have them all.
_MOST_LOGGED = 10


def amendments(plan: Plan, manifest: Manifest) -> list[str]:
    """List how the plan differs from the version that was run last."""
    if not manifest.history or manifest.history[-1].sha256 == plan.sha256:
        return []
    last = manifest.history[-1]
    if last.jobs is None:
        return [*_from_results(plan, manifest)] or ["no option of a finished job"]
    changes = _changed_keys({"description": last.description}, {"description": plan.description})
    return [*changes, *_changed_jobs(last.jobs, _jobs_of(plan))] or ["no key of any job"]


def record_version(plan: Plan, manifest: Manifest) -> None:
    if not manifest.history or manifest.history[-1].sha256 != plan.sha256:
        changes = amendments(plan, manifest)
        manifest.history.append(
            PlanVersion(sha256=plan.sha256, first_run_at=now(), changes=changes)
        )
    manifest.history[-1].description = plan.description
    manifest.history[-1].jobs = _jobs_of(plan)


def record_unmet(manifest: Manifest, summaries: Mapping[str, Summary]) -> None:
    """Note the gates that fail under the last version. One that passes later stays noted."""
    for version in manifest.history[-1:]:
        version.unmet += [
            name
            for name, summary in summaries.items()
            if manifest.jobs[name].status == "done" and summary.unmet and name not in version.unmet
        ]


def verdicts_of(summary: Summary) -> dict[str, VerdictRecord]:
    """Return the deciding method's verdict on each comparison, by the comparison's name."""
    hypothesis = summary.settings.hypothesis
    if hypothesis is None:
        return {}
    unmet = {id(row) for row in summary.unmet}
    # These are the CSV's headers, so that a summary that was read back gives the same names.
    headers = group_headers(summary.roles.groups, summary.columns)
    verdicts = {}
    for row, *_ in summary.comparisons:
        groups = [f"{header}={value}" for header, value in zip(headers, row.group, strict=True)]
        name = storable(", ".join([*groups, f"{row.metric} of {score_name(row)}"]))
        estimate, low, high = (number_text(x, 4) for x in (row.estimate, row.low, row.high))
        verdicts[name] = VerdictRecord(
            verdict=row.verdict or "no interval",
            requirement_met=id(row) not in unmet if hypothesis.require else None,
            numbers=f"{estimate} [{low}, {high}]" if row.has_interval else estimate,
        )
    return verdicts


def verdict_change(
    job: str, earlier: ResultRecord, later: ResultRecord, manifest: Manifest, cause: str
) -> VerdictChange | None:
    """Compare two results of a job. Return None if every earlier verdict still stands."""
    changed = {}
    for name, before in (earlier.verdicts or {}).items():
        after = (later.verdicts or {}).get(name)
        if (
            after is None
            or before.verdict != after.verdict
            or {before.requirement_met, after.requirement_met} == {True, False}
        ):
            changed[name] = (before, after)
    if not changed:
        return None
    old_files, new_files = (
        {file.path: file.sha256 for file in manifest.inputs.get(result.inputs, [])}
        for result in (earlier, later)
    )
    inputs = {}
    for path in old_files | new_files:
        if path not in old_files:
            inputs[path] = "added"
        elif path not in new_files:
            inputs[path] = "removed"
        elif old_files[path] != new_files[path]:
            inputs[path] = "edited"
    return VerdictChange(
        job=job,
        changed_at=later.computed_at,
        earlier_computed_at=earlier.computed_at,
        cause=cause,
        inputs=inputs,
        verdicts=changed,
    )


def log_verdict_change(change: VerdictChange) -> None:
    for name, (before, after) in list(change.verdicts.items())[:_MOST_LOGGED]:
        log.warning(
            f"{change.job}: a verdict changed, for {name}: "
            f"it was {before}, and is now {after or 'absent'}"
        )
    files = [f"{path} was {how}" for path, how in change.inputs.items()]
    if len(files) > _MOST_LOGGED:
        files[_MOST_LOGGED:] = [f"and {len(files) - _MOST_LOGGED:,} more"]
    cause = f"{change.cause} ({', '.join(files)})" if files else change.cause
    log.warning(
        f"{change.job}: {counted(len(change.verdicts), 'verdict')} changed since "
        f"{change.earlier_computed_at}, because {cause}. The report keeps the earlier result."
    )


def literal(value: object) -> str:
    """Spell a key's value much as TOML does."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _jobs_of(plan: Plan) -> dict[str, dict[str, Any]]:
    return {job.name: json.loads(literal(job.keys)) for job in plan.jobs}


def _changed_jobs(
    before: Mapping[str, Mapping[str, Any]], after: Mapping[str, Mapping[str, Any]]
) -> Iterator[str]:
    """A change that several jobs share, as they do one above the first [[job]], comes once."""
    jobs_by_change: dict[str, list[str]] = {}
    for name in {**before, **after}:
        if name in before and name in after:
            changes = _changed_keys(before[name], after[name])
        else:
            changes = ["added" if name in after else "removed"]
        for change in changes:
            jobs_by_change.setdefault(change, []).append(name)
    return (f"{', '.join(names)}: {change}" for change, names in jobs_by_change.items())


def _changed_keys(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    changes = []
    for key in {**before, **after}:
        was, now = (literal(keys[key]) if key in keys else "unset" for keys in (before, after))
        if was != now:
            changes.append(f"{key} was {was}, now {now}")
    return changes


def _from_results(plan: Plan, manifest: Manifest) -> Iterator[str]:
    """Format 1 kept only the hash of a plan, but its finished jobs tell what it asked of them."""
    before: dict[str, Any] = {n: {} for n, job in manifest.jobs.items() if job.status != "removed"}
    after: dict[str, Any] = {job.name: {} for job in plan.jobs}
    for job in plan.jobs:
        result = manifest.result_of(job.name)
        if result is None or manifest.jobs[job.name].status != "done":
            continue
        recorded = {"command": result.command, "data": result.data, **result.options}
        asked = {"command": job.command, "data": list(job.data), **job.options}
        for key, value in asked.items():
            was = recorded.get(key)
            if key in job.keys and is_same_value(was, value):
                continue
            if key in ("command", "data", *result.given):
                before[job.name][key] = was
            if key in job.keys:
                after[job.name][key] = job.keys[key]
    return _changed_jobs(before, after)
