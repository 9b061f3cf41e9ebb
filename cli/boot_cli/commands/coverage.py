"""`boot coverage` simulates studies, and counts how often each interval holds the truth."""

from pathlib import Path
from typing import TYPE_CHECKING

from boot_config.coverage import CoverageSettings
from boot_config.output import OutputSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
    from boot_cli.output.files import refuse_overwriting_inputs
    from boot_cli.output.terminal import progress_bar
    from boot_cli.views.coverage import show_coverage

    like = read_like(settings)
    refuse_overwriting_inputs(
        [output.out, output.plot], [*map(Path, settings.like), *like.files] if like else []
    )
    if like:
        refuse_crowded_plot(output, sum(1 for _ in like.groups), "--where")
    else:
        refuse_crowded_plot(output, 2 * max(len(settings.items), 1), "fewer --items")
    with progress_bar("Simulating studies", output.quiet) as progress:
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
