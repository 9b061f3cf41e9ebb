"""Recompute a plan's jobs and compare them with the stored results, writing nothing."""

from boot.report.cells import counted
from boot_cli.batch import folder
from boot_cli.batch.compute import Computer, in_reading_order
from boot_cli.batch.differences import TOLERANCE, differences
from boot_cli.batch.due import outdated_documents, reason_to_run
from boot_cli.batch.history import amendments
from boot_cli.batch.inputs import Snapshot, find_inputs, take_snapshots
from boot_cli.batch.log import log, log_failure, log_finish, log_gate
from boot_cli.batch.manifest import Manifest, versions
from boot_cli.batch.plan import Job, Plan
from boot_cli.exits import ExitCode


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
        cause = reason_to_run(plan, job, manifest, snapshot, whatever_version=True) or (
            "its data and options are as recorded" + ", so the new boot is the cause" * is_upgraded
        )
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
