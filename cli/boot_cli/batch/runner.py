"""This module brings a plan's output folder up to date, and logs however the run ends."""

import os
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from boot.kernels.listeners import on_compile
from boot.report import notes
from boot.report.cells import counted
from boot.report.limits import refuse_unfit_output
from boot.results.summary import Summary
from boot_cli.batch import folder
from boot_cli.batch.compute import Computer, in_reading_order
from boot_cli.batch.folder import FolderBusyError
from boot_cli.batch.history import (
    amendments,
    log_verdict_change,
    record_unmet,
    record_version,
    verdict_change,
)
from boot_cli.batch.inputs import Snapshot, Sources, find_inputs, take_snapshots
from boot_cli.batch.log import log, log_failure, log_finish, log_gate
from boot_cli.batch.manifest import FileRecord, JobRecord, Manifest, sha256, storable
from boot_cli.batch.plan import PLACEMENT, Job, Plan, as_keys, load_plan
from boot_cli.batch.preview import preview
from boot_cli.batch.records import (
    portable,
    reason_to_run,
    recover_verdicts,
    result_record,
    stored_summaries,
)
from boot_cli.batch.verify import verify_plan
from boot_cli.exits import ExitCode, Stopped, failure_code
from boot_cli.output.files import prepare_matplotlib, write_whole
from boot_cli.output.terminal import COMPILING
from boot_config.errors import InputError
from boot_config.run import RunSettings
from boot_config.version import boot_version


def carry_out(path: Path, options: RunSettings) -> int:
    log.setLevel("WARNING" if options.quiet else "INFO")
    overrides = options.model_dump(include=PLACEMENT, exclude_none=True)
    try:
        with warnings.catch_warnings(), on_compile(lambda: log.info(COMPILING)):
            warnings.showwarning = lambda message, *_, **__: log.warning(str(message))
            plan = load_plan(path, overrides)
            _refuse_unfit_documents(plan)
            if options.dry_run:
                return preview(plan, options)
            return verify_plan(plan) if options.verify else run_plan(plan, options)
    except FolderBusyError as error:
        log.error(str(error))
        return ExitCode.FOLDER_BUSY
    except Exception as error:
        log_failure(error)
        return failure_code(error)
    except Stopped as stop:
        log.error(f"stopped by {stop.signal.name}; the next run finishes the rest")
        return 128 + stop.signal


def _refuse_unfit_documents(plan: Plan) -> None:
    for job in plan.jobs:
        for name, output in job.documents.items():
            try:
                refuse_unfit_output(output, job.settings)
            except InputError as error:
                raise InputError(
                    f"{plan.path}: job {job.name!r}: {name}: {as_keys(error)}"
                ) from None


def run_plan(plan: Plan, options: RunSettings) -> ExitCode:
    inputs = find_inputs(plan, plan.jobs)
    folder.refuse_unsafe_outputs(plan, inputs)
    with Computer(plan) as computer:
        if not plan.out_dir.exists():
            # Every job is due, and a bad cluster should not leave even an empty folder.
            computer.connect(plan.jobs)
        with folder.locked(plan.out_dir, writing=True):
            loaded, snapshots = folder.load_manifest(plan.out_dir), take_snapshots(plan, inputs)
            manifest = loaded or Manifest()
            reasons = {
                job.name: reason_to_run(plan, job, manifest, snapshots[job.sources])
                for job in plan.jobs
            }
            due = in_reading_order(job for job in plan.jobs if options.force or reasons[job.name])
            computer.connect(due)

            log.info(f"{plan.path}: {len(due)} of {counted(len(plan.jobs), 'job')} to run")
            folder.remove_drafts(plan.out_dir)
            if loaded is None:
                folder.store(plan.out_dir / folder.MANIFEST, manifest.to_bytes(), None)
            return _Run(plan, manifest, snapshots, reasons).carry_out(due, computer)


@dataclass(frozen=True)
class _Run:
    """One run in a locked folder. Each file is in place before the manifest calls it done."""

    plan: Plan
    manifest: Manifest
    snapshots: Mapping[Sources, Snapshot]
    reasons: Mapping[str, str]

    def carry_out(self, due: Sequence[Job], computer: Computer) -> ExitCode:
        recover_verdicts(self.plan.out_dir, self.manifest)
        self._record_plan()
        self._mark_jobs()
        names = {job.name for job in due}
        for job in self.plan.jobs:
            if job.name not in names:
                log.info(f"{job.name}: skipped, up to date")
        if any(record.status == "stale" for record in self.manifest.jobs.values()):
            # Should this run be killed, no earlier result may go on looking current.
            self._publish()
        elif due:
            self._save_manifest()
        try:
            failed = sum(not self._attempt(job, computer) for job in due)
        finally:
            summaries = self._publish()

        codes = [
            log_gate(job.name, summaries[job.name])
            if job.name in summaries and self.manifest.jobs[job.name].status == "done"
            else ExitCode.FAILED
            for job in self.plan.jobs
        ]
        tally = f"{len(due) - failed} computed, {len(codes) - len(due)} skipped, {failed} failed"
        return log_finish(codes, f"{tally}. Report: {self.plan.out_dir / folder.REPORT}")

    def _record_plan(self) -> None:
        plan, manifest = self.plan, self.manifest
        if changes := amendments(plan, manifest):
            # The last run may have been killed, or be of format 1, and so have noted no gate.
            record_unmet(manifest, stored_summaries(plan.out_dir, manifest, manifest.jobs))
            unmet = ", ".join(manifest.history[-1].unmet)
            for change in changes:
                log.info(f"the plan has changed: {change}")
            if unmet:
                log.warning(f"the plan was amended after {unmet} did not meet its requirement")
        record_version(plan, manifest)
        manifest.plan = FileRecord(path=storable(plan.path.name), sha256=plan.sha256)
        left = [name for name in manifest.documents if os.path.lexists(plan.out_dir / name)]
        manifest.documents = sorted({*left, *(name for job in plan.jobs for name in job.documents)})

    def _mark_jobs(self) -> None:
        records = {}
        for job in self.plan.jobs:
            result, reason = self.manifest.result_of(job.name), self.reasons[job.name]
            if not reason:
                records[job.name] = JobRecord(status="done", result=result)
            elif result:
                reason = f"{reason}, and no run has finished this job since"
                records[job.name] = JobRecord(status="stale", reason=reason, result=result)
            else:
                records[job.name] = JobRecord(status="pending", reason="no run has finished it yet")
        for name, record in self.manifest.jobs.items():
            result = record.result
            is_left = result and os.path.lexists(self.plan.out_dir / result.output.path)
            if is_left and name not in records:
                reason = "the job is no longer in the plan"
                records[name] = JobRecord(status="removed", reason=reason, result=result)
        self.manifest.jobs = records

    def _attempt(self, job: Job, computer: Computer) -> bool:
        log.info(f"{job.name}: started ({self.reasons[job.name] or '--force'})")
        started = time.monotonic()
        earlier = self.manifest.result_of(job.name)
        try:
            if job.documents:
                prepare_matplotlib(self.plan.out_dir / job.file_name)
            computed = computer.compute(job, self.snapshots[job.sources])
            recorded = {f.path: f for f in (earlier.output, *earlier.documents)} if earlier else {}
            files = {
                name: folder.store(self.plan.out_dir / name, content, recorded.get(name))
                for name, content in {job.file_name: computed.content, **computed.documents}.items()
            }
        except Exception as error:
            failure = log_failure(error, job.name)
            self.manifest.jobs[job.name] = JobRecord(
                status="stale" if earlier else "failed",
                reason=f"the job failed: {portable(self.plan, job, failure)}",
                result=earlier,
            )
            self._save_manifest()
            return False
        self.manifest.inputs[computed.snapshot.digest] = computed.snapshot.records
        result = result_record(self.plan, job, computed, files)
        cause = self.reasons[job.name] or "the job was recomputed with --force"
        if earlier and (change := verdict_change(job.name, earlier, result, self.manifest, cause)):
            self.manifest.history[-1].verdict_changes.append(change)
            log_verdict_change(change)
        self.manifest.jobs[job.name] = JobRecord(status="done", result=result)
        self._save_manifest()
        for note in notes.notes(computed.summary):
            log.info(f"{job.name}: {note}")
        log.info(f"{job.name}: done in {time.monotonic() - started:.2f} s, {', '.join(files)}")
        return True

    def _publish(self) -> dict[str, Summary]:
        """Write the report and the manifest, and return the summaries that are intact."""
        try:
            names = [job.name for job in self.plan.jobs]
            summaries = stored_summaries(self.plan.out_dir, self.manifest, names)
            record_unmet(self.manifest, summaries)
            self._write_report(summaries)
        finally:
            self._save_manifest()
        return summaries

    def _write_report(self, summaries: Mapping[str, Summary]) -> None:
        """Write the report unless it is current. It takes a quarter of a run that skips all."""
        manifest, out_dir = self.manifest, self.plan.out_dir
        shown = manifest.model_copy(update={"report": None, "report_source": ""}).to_bytes()
        source = sha256(shown + repr([boot_version(), *summaries]).encode())
        is_intact = manifest.report and folder.intact_content(out_dir, manifest.report)
        if source != manifest.report_source or not is_intact:
            from boot_cli.batch.report import render_report

            page = render_report(self.plan, manifest, summaries)
            manifest.report = folder.store(out_dir / folder.REPORT, page, manifest.report)
            manifest.report_source = source

    def _save_manifest(self) -> None:
        path, content = self.plan.out_dir / folder.MANIFEST, self.manifest.to_bytes()
        if folder.content_of(path) != content:
            write_whole(path, content)
