"""From a plan's path to an exit code. However the run ends, the log says so in its own form."""

import warnings
from pathlib import Path

from boot.kernels.listeners import on_compile
from boot.report.plots.limits import refuse_unfit_output
from boot_cli.batch.folder import FolderBusyError
from boot_cli.batch.log import log, log_failure
from boot_cli.batch.plan import PLACEMENT, Plan, as_keys, load_plan
from boot_cli.batch.preview import preview
from boot_cli.batch.runner import run_plan
from boot_cli.batch.verify import verify_plan
from boot_cli.exits import ExitCode, Stopped, failure_code
from boot_cli.output.terminal import COMPILING
from boot_config.errors import InputError
from boot_config.run import RunSettings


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
