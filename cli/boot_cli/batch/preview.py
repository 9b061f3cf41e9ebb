"""`boot run --dry-run` checks a plan and its tables, and says what a run would do."""

from pathlib import Path

from boot.report.cells import counted
from boot_cli.batch import folder
from boot_cli.batch.compute import Computer, in_reading_order
from boot_cli.batch.history import amendments
from boot_cli.batch.inputs import AbsentInputError, Sources, find_inputs, take_snapshots
from boot_cli.batch.manifest import Manifest
from boot_cli.batch.plan import Plan
from boot_cli.batch.records import reason_to_run
from boot_cli.exits import ExitCode
from boot_cli.output.terminal import say
from boot_config.errors import InputError
from boot_config.run import RunSettings


def preview(plan: Plan, options: RunSettings) -> ExitCode:
    inputs: dict[Sources, list[Path]] = {}
    absent: dict[Sources, str] = {}
    for sources, job in {job.sources: job for job in plan.jobs}.items():
        try:
            inputs |= find_inputs(plan, [job])
        except AbsentInputError as error:
            absent[sources] = error.cause
    folder.refuse_unsafe_outputs(plan, inputs)
    manifest = folder.load_manifest(plan.out_dir) or Manifest()
    snapshots = take_snapshots(plan, inputs)

    outcomes = []
    with Computer(plan) as computer:
        for job in in_reading_order(plan.jobs):
            what = job.command
            if job.sources in absent:
                outcome, why = "wait", absent[job.sources]
            else:
                snapshot = snapshots[job.sources]
                what += f", {counted(len(snapshot.records), 'file')}"
                why = reason_to_run(plan, job, manifest, snapshot)
                if options.force and not why:
                    why = "--force"
                outcome, why = ("run", why) if why else ("skip", "up to date")
                try:
                    if outcome == "run":
                        computer.check(job, snapshot)
                except InputError as error:
                    outcome, why = "fail", str(error)
            say(f"would {outcome:<4}  {job.name} ({what}): {why}", indent=" " * 12)
            outcomes.append(outcome)

    for change in amendments(plan, manifest):
        say(f"Changed since the last run: {change}", indent="  ")
    others = {"wait": "would wait for data", "fail": "would fail"}
    rest = "".join(f"; {n} {text}" for key, text in others.items() if (n := outcomes.count(key)))
    total = counted(len(plan.jobs), "job")
    say(f"{outcomes.count('run')} of {total} would run{rest}. Nothing was written.")
    return ExitCode.BAD_INPUT if "fail" in outcomes else ExitCode.DONE
