"""`boot ci`, `boot diff` and `boot rank` all check the options, read, analyse, write and show."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from boot_cli.exits import ExitCode, exit_code
from boot_cli.options import Paths
from boot_cli.output import terminal
from boot_config.analysis import CiSettings, DiffSettings, RankSettings
from boot_config.output import SummaryOutputSettings

if TYPE_CHECKING:
    from boot.results.summary import Summary


def ci(paths: Paths = None, *, settings: CiSettings, output: SummaryOutputSettings) -> None:
    """How good is a model? A confidence interval for its metric.

    Prints a table, and writes every number to a CSV file under outputs/ or at --out.

    \b
    Examples:
      boot ci scores.csv
      boot ci scores.csv --run seed --item id --label y --score model
      boot ci scores.csv --metric auc,ap --plot forest.png
    """
    raise typer.Exit(_run_analysis(paths, settings, output))


def diff(paths: Paths = None, *, settings: DiffSettings, output: SummaryOutputSettings) -> None:
    """Is one model better than another? A confidence interval and a verdict.

    Prints a table, and writes every number to a CSV file under outputs/ or at --out.

    \b
    Examples:
      boot diff scores.csv --pair new:old
      boot diff new.csv old.csv --metric accuracy
      boot diff scores.csv --pair new:old --margin 0.01 --require not-worse
    """
    raise typer.Exit(_run_analysis(paths, settings, output))


def rank(paths: Paths = None, *, settings: RankSettings, output: SummaryOutputSettings) -> None:
    """Which model is best? A leaderboard, with the ranks that each could hold.

    The ranges of ranks all hold together. Prints a table, and writes every number to a CSV file
    under outputs/ or at --out.

    \b
    Examples:
      boot rank scores.csv --score a,b,c --plot ranks.pdf
      boot rank models/*/ --metric mean --better higher
    """
    raise typer.Exit(_run_analysis(paths, settings, output))


def _run_analysis(
    paths: Sequence[Path] | None, settings: CiSettings, output: SummaryOutputSettings
) -> ExitCode:
    from boot.parallel.workers import open_workers
    from boot.report.limits import refuse_unfit_output, refuse_unfit_study
    from boot.tables.read import read_study
    from boot_cli.output import files
    from boot_cli.output.naming import default_csv_path

    refuse_unfit_output(output, settings)
    csv_path = output.out or default_csv_path(paths, settings)
    outputs = [csv_path, output.plot, output.save_replicates]
    files.refuse_overwriting_inputs(outputs, [*(paths or ()), settings.label_file])

    with open_workers(settings.threads, settings.cluster) as workers:
        with terminal.progress_bar("Reading", output.quiet):
            # ROC bands go over the groups many times.
            lazy = settings.cluster is not None and output.plot_kind != "roc"
            study = read_study(paths or None, settings, lazy=lazy)
        files.refuse_overwriting_inputs(outputs, study.files)
        refuse_unfit_study(output, study)

        # These load numba, which a refusal should not wait for.
        from boot.analysis.run import analyse
        from boot.report.csv_text import csv_bytes
        from boot.report.documents import document_bytes, replicates_parquet

        with terminal.progress_bar("Resampling", output.quiet) as progress:
            summary = analyse(
                study,
                settings,
                workers=workers,
                progress=progress,
                keep_replicates=output.needs_replicates,
            )
        contents = {csv_path: csv_bytes(summary.to_columns())}
        if output.plot:
            files.prepare_matplotlib(output.plot)
            with terminal.progress_bar("Drawing", output.quiet) as progress:
                contents[output.plot] = document_bytes(
                    summary, study, output, workers, progress, terminal.note
                )
    if output.save_replicates:
        contents[output.save_replicates] = replicates_parquet(summary)
    # The table is laid out first, so that a refusal of --pivot leaves nothing written.
    print_summary = _lay_out(summary, output)
    try:
        files.write_together(contents)
    finally:
        # A full disk should not cost the user the sight of the result as well.
        print_summary()
    _print_notes(summary, output, list(contents))
    return exit_code(summary)


def _lay_out(summary: "Summary", output: SummaryOutputSettings) -> Callable[[], None]:
    """Lay the summary out in the chosen format, and return the function that prints it."""
    from boot.report.documents import summary_text, terminal_lines
    from boot.report.summary_table import Page

    if output.format != "table":
        return partial(terminal.emit, summary_text(summary, output.format, output))
    page = Page(terminal.width(), terminal.showable)
    lines = list(terminal_lines(summary, output, page, terminal.painter()))
    return partial(terminal.show_lines, lines)


def _print_notes(summary: "Summary", output: SummaryOutputSettings, written: list[Path]) -> None:
    from boot.report import notes
    from boot.report.names import renamed, unused_names

    shown = renamed(summary, output.rename)
    if not output.quiet:
        unused = [f"Note: {text}" for text in unused_names(summary, output.rename)]
        terminal.note("\n".join([*notes.notes(shown), *unused, *(f"Wrote {p}" for p in written)]))
    for failure in notes.failures(shown):
        terminal.note(failure)
