"""The versions of a plan that were run, so that no amendment goes without a trace."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from boot.results.summary import Summary
from boot_cli.batch.log import now
from boot_cli.batch.manifest import Manifest, PlanVersion, is_same_value
from boot_cli.batch.plan import Plan


def amendments(plan: Plan, manifest: Manifest) -> list[str]:
    """How the plan departs from the version that was run last; nothing if it is that one."""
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


def literal(value: object) -> str:
    """A key's value much as TOML spells it."""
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
        was, now = (literal(each[key]) if key in each else "unset" for each in (before, after))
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
