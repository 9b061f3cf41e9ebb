"""`boot inspect` shows how the tables were read."""

from boot_cli.options import Paths
from boot_config.output import TableOutputSettings
from boot_config.sampling import InspectSettings


def inspect(paths: Paths = None, *, settings: InspectSettings, output: TableOutputSettings) -> None:
    """What was read: columns, groups, shared items, and each run's AUC and influence.

    Takes the same options for reading as ci and diff. Writes a file only with --out.

    \b
    Examples:
      boot inspect
      boot inspect scores.csv --run seed --item id --label y --score model
    """
    from boot.tables.read import read_study
    from boot_cli.output import terminal
    from boot_cli.output.delivery import deliver
    from boot_cli.output.files import refuse_overwriting_inputs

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
