"""`boot bagging-demo` runs the bagging experiment, writes its tables and explains them."""

from pathlib import Path

from boot.report.csv_text import csv_bytes
from boot_cli.output import terminal
from boot_cli.output.files import prepare_matplotlib, refuse_overwriting_inputs, write_together
from boot_config.bagging import BaggingOutputSettings, BaggingSettings

_TABLES = (
    "accuracy",
    "stability",
    "sets",
    "distinct",
    "variance",
    "gains",
    "curve",
    "time",
    "settings",
)


def bagging_demo(settings: BaggingSettings, output: BaggingOutputSettings) -> None:
    """Show what bootstrap aggregation fixes, and what it does not.

    Bags deep trees, stumps and a random forest on synthetic points, or on your own table.

    \b
    Examples:
      boot bagging-demo --plot bagging.png
      boot bagging-demo --data patients.csv --label outcome
    """
    paths = {name: output.out / f"{name}.csv" for name in _TABLES}
    refuse_overwriting_inputs(
        [*paths.values(), output.plot], [settings.data and Path(settings.data)]
    )

    from boot.bagging.api import report_on
    from boot_cli.views.bagging import show_report

    with terminal.progress_bar("Growing trees", output.quiet) as progress:
        report = report_on(settings, progress)
    files = {path: csv_bytes(getattr(report, name)) for name, path in paths.items()}
    if output.plot:
        prepare_matplotlib(output.plot)
        from boot.report.plots.bagging import bagging_plot
        from boot.report.plots.style import figure_bytes

        files[output.plot] = figure_bytes(bagging_plot(report), output.plot.suffix, terminal.note)
    write_together(files)

    show_report(report)
    if not output.quiet:
        plot = f" and {output.plot}" if output.plot else ""
        terminal.note(f"Wrote {len(paths)} CSV files in {output.out}{plot}")
