"""`boot power` says how many runs and items a study needs."""

from typing import TYPE_CHECKING

import typer

from boot_cli.exits import exit_code
from boot_cli.options import Paths
from boot_config.output import OutputSettings
from boot_config.power import PowerSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def power(paths: Paths = None, *, settings: PowerSettings, output: OutputSettings) -> None:
    """Where the variance comes from, and what more runs or items would buy.

    Plans for the crossed-t interval of d − e, of another pair, or of single scores.

    \b
    Examples:
      boot power --detect 0.02
      boot power --margin 0.02 --require equivalent
      boot power scores.csv --score new --runs 5,10,20 --items 500,1000
    """
    from boot.power_analysis.report import power_report
    from boot.tables.read import read_study
    from boot_cli.output.delivery import deliver, refuse_crowded_plot
    from boot_cli.output.files import refuse_overwriting_inputs
    from boot_cli.output.terminal import progress_bar
    from boot_cli.views.power import power_notes, show_power

    study = read_study(paths or None, settings)
    refuse_overwriting_inputs([output.out, output.plot], [*(paths or ()), *study.files])
    with progress_bar("Resampling", output.quiet) as progress:
        report = power_report(study, settings, progress)
    refuse_crowded_plot(output, len(report.outlooks), "--where")

    def draw() -> "Figure":
        from boot.report.plots.power import power_plot

        return power_plot(report)

    deliver(
        output,
        report.to_columns(),
        show=lambda: show_power(report),
        draw=draw,
        notes=power_notes(report),
    )
    raise typer.Exit(exit_code(report.summary))
