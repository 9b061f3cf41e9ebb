"""`boot run --verify` recomputes a plan's jobs and compares them with the stored results."""

import csv
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from boot.report.cells import counted
from boot.results.summary import Row
from boot_cli.batch import folder
from boot_cli.batch.compute import Computer, in_reading_order
from boot_cli.batch.history import amendments
from boot_cli.batch.inputs import Snapshot, find_inputs, take_snapshots
from boot_cli.batch.log import log, log_failure, log_finish, log_gate
from boot_cli.batch.manifest import Manifest, versions
from boot_cli.batch.plan import Job, Plan
from boot_cli.batch.records import csv_rows, outdated_documents, reason_to_run
from boot_cli.exits import ExitCode

# Processors, systems and releases of SciPy round differently, by up to 2e-12 where it was measured.
TOLERANCE = 1e-9
_NUMBERS = {name for name, kind in Row.__annotations__.items() if kind is float}
# These set the scale of a row's numbers: a bound near 0 has the rounding error of its row.
_IN_METRIC_UNITS = ("estimate", "low", "high", "score_estimate", "against_estimate")
_PROBABILITIES = ("level", "p", "p_holm", "p_margin")


def verify_plan(plan: Plan) -> ExitCode:
    with folder.locked(plan.out_dir, writing=False), Computer(plan) as computer:
        snapshots = take_snapshots(plan, find_inputs(plan, plan.jobs))
        manifest = folder.load_manifest(plan.out_dir) or Manifest()
        computer.connect(plan.jobs)
        log.info(f"{plan.path}: verifying {counted(len(plan.jobs), 'job')}")
        for change in amendments(plan, manifest):
            log.warning(f"the plan has changed since its last run: {change}")
        codes = [
            _verify(plan, job, manifest, snapshots[job.sources], computer)
            for job in in_reading_order(plan.jobs)
        ]
    verified = len(codes) - codes.count(ExitCode.FAILED)
    return log_finish(codes, f"{verified} of {counted(len(codes), 'job')} verified")


def _verify(
    plan: Plan, job: Job, manifest: Manifest, snapshot: Snapshot, computer: Computer
) -> ExitCode:
    path = plan.out_dir / job.file_name
    try:
        stored = folder.content_of(path)
        if stored is None:
            log.error(f"{job.name}: {path} is missing. Run the plan without --verify first.")
            return ExitCode.FAILED
        computed = computer.compute(job, snapshot, with_documents=False)
    except Exception as error:
        log_failure(error, job.name)
        return ExitCode.FAILED

    result = manifest.result_of(job.name)
    then = result.versions if result else {}
    changed = {name: now for name, now in versions().items() if then.get(name, now) != now}
    origin = ", ".join(f"{name} {then[name]} (now {now})" for name, now in changed.items())
    origin = origin and f". It was computed with {origin}"
    is_upgraded = "boot" in changed

    reworded = False
    for column, text in differences(stored, computed.content, shared_columns=is_upgraded):
        if is_upgraded and column == "note":
            reworded = True
            continue
        cause = reason_to_run(plan, job, manifest, snapshot, ignore_version=True)
        if not cause:
            cause = "its data and options are as recorded"
            if is_upgraded:
                cause += ", so the new boot is the cause"
        log.error(f"{job.name}: {path} differs: {text} ({cause}){origin}")
        return ExitCode.FAILED
    # A figure's bytes depend on the machine's fonts, so it is checked against the manifest.
    if outdated := outdated_documents(plan, job, result):
        log.error(f"{job.name}: {'; '.join(outdated)}. Run the plan without --verify first.")
        return ExitCode.FAILED

    how = "byte for byte" if stored == computed.content else f"to within {TOLERANCE:g}"
    if is_upgraded and stored != computed.content:
        how += ", in the columns that both versions of boot have"
    log.info(f"{job.name}: verified, {job.file_name} is reproduced {how}{origin}")
    if reworded:
        log.warning(f"{job.name}: this version of boot has other notes on the same numbers")
    return log_gate(job.name, computed.summary)


class Difference(NamedTuple):
    # None where it is not one cell that differs.
    column: str | None
    text: str


def differences(stored: bytes, fresh: bytes, *, shared_columns: bool) -> Iterator[Difference]:
    """Yield each place where a stored file, which may hold anything, differs from a new summary.

    With `shared_columns`, a column of results that only one of them has is no difference.
    """
    header, *lines = csv_rows(fresh)
    try:
        old_header, *old_lines = csv_rows(stored)
    except (ValueError, csv.Error):
        yield Difference(None, "it is not a CSV file in UTF-8")
        return
    # Every release has the groups, and then these.
    needed = {*header[: header.index("score")], "score", "method", "estimate", "low", "high"}
    if old_header != header and not (shared_columns and needed.issubset(old_header)):
        yield Difference(None, f"its columns are {','.join(old_header)}, not {','.join(header)}")
    elif len(old_lines) != len(lines):
        yield Difference(None, f"it has {len(old_lines)} rows, and the new result {len(lines)}")
    else:
        for number, (before, after) in enumerate(zip(old_lines, lines, strict=True), start=2):
            if len(before) != len(old_header):
                yield Difference(None, f"line {number} has {len(before)} cells")
                continue
            old = dict(zip(old_header, before, strict=True))
            new = dict(zip(header, after, strict=True))
            for column, now in new.items():
                was = old.get(column, now)
                if was != now and not _is_rounding(column, was, new):
                    text = f"line {number}, column {column!r} is {was!r}, recomputed {now!r}"
                    yield Difference(column, text)


def _is_rounding(column: str, stored: str, row: Mapping[str, str]) -> bool:
    if column not in _NUMBERS:
        return False
    sizes = [abs(float(row.get(name) or 0)) for name in _IN_METRIC_UNITS]
    scale = 1 if column in _PROBABILITIES else max(filter(math.isfinite, sizes), default=0)
    try:
        was, now = float(stored), float(row[column])
    except ValueError:
        return False
    return math.isclose(was, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE * scale)
