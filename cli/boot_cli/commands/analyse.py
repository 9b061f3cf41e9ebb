"""What `ci`, `diff` and `rank` all do: check, read, analyse, write and show."""

from collections.abc import Sequence
from pathlib import Path

from boot.parallel.workers import open_workers
from boot.report.plots.limits import refuse_unfit_output, refuse_unfit_study
from boot.tables.read import read_study
from boot_cli.exits import ExitCode, exit_code
from boot_cli.output import terminal
from boot_cli.output.files import refuse_overwriting_inputs, write_together
from boot_cli.output.naming import default_csv_path
from boot_config.analysis import CiSettings
from boot_config.output import SummaryOutputSettings


def report(
    paths: Sequence[Path] | None, settings: CiSettings, output: SummaryOutputSettings
) -> ExitCode:
    """Run one analysis for the command line."""
    refuse_unfit_output(output, settings)
    csv_path = output.out or default_csv_path(paths, settings)
    outputs = [csv_path, output.plot, output.save_replicates]
    refuse_overwriting_inputs(outputs, filter(None, [*(paths or ()), settings.label_file]))

    with open_workers(settings.threads, settings.cluster) as workers:
        with terminal.progress_bar("Reading", output.quiet):
            # ROC bands go over the groups many times.
            lazy = settings.cluster is not None and output.plot_kind != "roc"
            study = read_study(paths or None, settings, lazy=lazy)
        refuse_overwriting_inputs(outputs, study.files)
        refuse_unfit_study(output, study)

        # These load numba, which a refusal should not wait for.
        from boot.analysis.run import analyse
        from boot.report import notes
        from boot.report.names import renamed, unused_names
        from boot_cli.output.results import result_files
        from boot_cli.views.summary import prepare_summary

        with terminal.progress_bar("Resampling", output.quiet) as progress:
            summary = analyse(
                study,
                settings,
                workers=workers,
                progress=progress,
                keep_replicates=output.needs_replicates,
            )
        last_step = "Resampling ROC bands" if output.plot_kind == "roc" else "Writing"
        with terminal.progress_bar(last_step, output.quiet) as progress:
            files = result_files(summary, study, output, csv_path, workers, progress)
    shown = renamed(summary, output.rename)
    # Made first, so that a refusal of --pivot leaves nothing written.
    show = prepare_summary(summary, output)
    try:
        write_together(files)
    finally:
        # A full disk should not cost the user the sight of the result as well.
        show()
    if not output.quiet:
        unused = [f"Note: {text}" for text in unused_names(summary, output.rename)]
        written = [f"Wrote {path}" for path in files]
        terminal.note("\n".join([*notes.notes(shown), *unused, *written]))
    for failure in notes.failures(shown):
        terminal.note(failure)
    return exit_code(summary)
