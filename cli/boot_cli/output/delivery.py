"""This module writes and shows the results of `inspect`, `power` and `coverage`."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from boot.report.csv_text import csv_bytes
from boot.report.formats import render
from boot.report.grid import Column
from boot.report.limits import MOST_PANELS
from boot_cli.output import terminal
from boot_cli.output.files import prepare_matplotlib, write_together
from boot_config.errors import InputError
from boot_config.output import OutputSettings, TableOutputSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def refuse_crowded_plot(output: OutputSettings, parts: int, remedy: str) -> None:
    if output.plot and parts > MOST_PANELS:
        raise InputError(
            f"The plot is legible with up to {MOST_PANELS} parts, and this one needs {parts:,}. "
            f"Use {remedy}, or drop --plot."
        )


def deliver(
    output: TableOutputSettings,
    columns: Mapping[str, Sequence[Any]],
    *,
    show: Callable[[], None],
    draw: Callable[[], "Figure"] | None = None,
    notes: Sequence[str],
) -> None:
    """Write `columns` and the figure that `draw` makes, if asked to, and print the result."""
    files = {output.out: csv_bytes(columns)} if output.out else {}
    try:
        if draw and isinstance(output, OutputSettings) and output.plot:
            prepare_matplotlib(output.plot)
            from boot.report.plots.style import figure_bytes

            files[output.plot] = figure_bytes(draw(), output.plot.suffix, terminal.note)
        write_together(files)
    finally:
        # A full disk should not cost the user the sight of a long simulation's result as well.
        if output.format == "table":
            show()
        else:
            terminal.emit(render(columns, output.format))
    if not output.quiet:
        for line in [*(f"Note: {note}" for note in notes), *(f"Wrote {path}" for path in files)]:
            terminal.note(line)


def show_grid(
    title: str, names: Sequence[tuple[str, Sequence[str]]], numbers: Mapping[str, Sequence[str]]
) -> None:
    """Print a table: first the columns that name the rows, then the right-aligned `numbers`."""

    def column(header: str, cells: Sequence[str], right: bool) -> Column:
        shown = list(map(terminal.showable, cells))
        return Column(terminal.showable(header), shown, right=right, wraps=not right)

    terminal.say()
    terminal.say(title, style="bold")
    columns = [column(header, cells, False) for header, cells in names]
    columns += [column(header, cells, True) for header, cells in numbers.items()]
    terminal.show_columns(columns, keys=len(names))
