"""`boot inspect`, `boot power` and `boot coverage` examine a study's data, size and methods."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from boot_cli.exits import exit_code
from boot_cli.options import Paths
from boot_cli.output import terminal
from boot_cli.output.files import refuse_overwriting_inputs
from boot_config.coverage import CoverageSettings
from boot_config.output import OutputSettings, TableOutputSettings
from boot_config.power import PowerSettings
from boot_config.sampling import InspectSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def inspect(paths: Paths = None, *, settings: InspectSettings, output: TableOutputSettings) -> None:
    """What was read: columns, groups, shared items, and each run's AUC and influence.

    Takes the same options for reading as ci and diff. Writes a file only with --out.

    \b
    Examples:
      boot inspect
      boot inspect scores.csv --run seed --item id --label y --score model
    """
    from boot.tables.read import read_study
    from boot_cli.output.delivery import deliver

    study = read_study(paths or None, settings)
    refuse_overwriting_inputs([output.out], [*(paths or ()), *study.files])

    # These load numba, which a refusal should not wait for.
    from boot.analysis.inspection import inspect_study
    from boot_cli.views.inspection import show_inspection

    with terminal.progress_bar("Scoring runs", output.quiet) as progress:
        inspection = inspect_study(study, settings, progress)
    deliver(
        output, inspection.to_columns(), show=lambda: show_inspection(inspection), notes=study.notes
    )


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
    from boot_cli.views.power import power_notes, show_power

    study = read_study(paths or None, settings)
    refuse_overwriting_inputs([output.out, output.plot], [*(paths or ()), *study.files])
    with terminal.progress_bar("Resampling", output.quiet) as progress:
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


def coverage(*, settings: CoverageSettings, output: OutputSettings) -> None:
    """How often each method's interval holds the truth, in simulated studies.

    With no options, or --runs alone, a study is the mean of standard normal runs, with 1000
    resamples. Design options make it an AUC study, and --like draws it from your own rows.

    \b
    Examples:
      boot coverage
      boot coverage --runs 5,10 --items 100 --labels redrawn
      boot coverage --like outputs/phase05/draws --where n_ref=25
    """
    from boot.simulation.experiment import read_like, run_experiment
    from boot_cli.output.delivery import deliver, refuse_crowded_plot
    from boot_cli.views.coverage import show_coverage

    like = read_like(settings)
    refuse_overwriting_inputs(
        [output.out, output.plot], [*map(Path, settings.like), *like.files] if like else []
    )
    if like:
        refuse_crowded_plot(output, sum(1 for _ in like.groups), "--where")
    else:
        refuse_crowded_plot(output, 2 * max(len(settings.items), 1), "fewer --items")
    with terminal.progress_bar("Simulating studies", output.quiet) as progress:
        report = run_experiment(settings, like, progress)

    def draw() -> "Figure":
        from boot.report.plots.coverage import coverage_plot

        return coverage_plot(report)

    deliver(
        output,
        report.to_columns(),
        show=lambda: show_coverage(report),
        draw=draw,
        notes=report.notes,
    )
