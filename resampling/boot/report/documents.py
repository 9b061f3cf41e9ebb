"""This module turns a summary into a whole table, paragraph, figure or file of replicates."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from boot.design.study import Study
from boot.parallel.workers import SERIAL, Progress, Workers
from boot.report import formats, heading, latex, notes
from boot.report.conclusion import conclusions
from boot.report.grid import Painter, grid_lines, wrap
from boot.report.names import renamed
from boot.report.summary_table import Page, Table, summary_table
from boot.results.summary import DIFF_COLUMNS, Summary, group_headers
from boot_config.output import DisplaySettings, SummaryOutputSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from boot.analysis.roc_bands import Panel

_PAGES = {
    "markdown": Page(sys.maxsize, is_paper=True),
    "latex": Page(latex.PAGE_WIDTH, measure=latex.printed_width, is_paper=True),
}


def document_bytes(
    summary: Summary,
    study: Study | None,
    output: SummaryOutputSettings,
    workers: Workers = SERIAL,
    progress: Progress | None = None,
    note: Callable[[str], None] = warnings.warn,
) -> bytes:
    """Return the figure for `output.plot` if that is set, and else the text of `output.format`.

    Only ROC curves need the study, and their bands use the workers.
    """
    if not output.plot:
        return summary_text(summary, output.format, output).encode("utf-8", "backslashreplace")
    from boot.report.plots.style import figure_bytes

    panels: Sequence[Panel] = ()
    if output.plot_kind == "roc" and study:
        from boot.analysis.roc_bands import roc_panels

        panels = roc_panels(study, summary, workers, progress)
    figure = summary_figure(summary, output.plot_kind or "forest", output, panels)
    return figure_bytes(figure, output.plot.suffix, note)


def summary_text(summary: Summary, format: str, display: DisplaySettings) -> str:
    """CSV and JSON hold every column as it is; the others are laid out for a reader."""
    if format in ("csv", "json"):
        return formats.render(summary.to_columns(), format)
    if format == "table":
        return "\n".join([*terminal_lines(summary, display, Page(80)), ""])
    summary = renamed(summary, display.rename)
    if format == "methods":
        from boot.report.methods_paragraph import methods_paragraph

        return methods_paragraph(summary)
    table = _table(summary, display, _PAGES[format])
    about = map(notes.without_advice, heading.heading(summary))
    caption = " ".join([f"{heading.title(summary)}.", *about, *table.footnotes])
    below = [caption, *notes.changed_verdicts(summary), *notes.notes(_without_advice(summary))]
    return formats.typeset(table.columns, format, keys=table.keys, notes=below)


def _without_advice(summary: Summary) -> Summary:
    """Remove the advice about options from the summary's notes, since a paper has no use for it."""

    def facts(texts: Sequence[str]) -> list[str]:
        return list(filter(None, map(notes.without_advice, texts)))

    rows = [replace(row, notes=facts(row.notes)) for row in summary.rows]
    return replace(summary, rows=rows, notes=facts(summary.notes))


def terminal_lines(
    summary: Summary,
    display: DisplaySettings,
    page: Page,
    paint: Painter = lambda text, style: text,
) -> Iterator[str]:
    """Yield the lines of the title, the heading, the table and its conclusion."""

    def filled(*texts: str) -> list[str]:
        return [line for text in texts for line in wrap(page.showable(text), page.width, "  ")]

    shown = renamed(summary, display.rename)
    table = _table(shown, display, page)
    yield from (paint(line, "bold") for line in filled(heading.title(shown)))
    yield from filled(heading.columns_line(summary), *heading.heading(shown), "")
    rule = page.showable("─")
    yield from grid_lines(table.columns, page.width, keys=table.keys, paint=paint, rule=rule)
    if below := [*table.footnotes, *notes.changed_verdicts(shown)]:
        yield from filled("", *below)
    for sentence in conclusions(shown):
        yield from ("", *wrap(page.showable(sentence), page.width))


def summary_figure(
    summary: Summary, kind: str, display: DisplaySettings, panels: Sequence["Panel"] = ()
) -> "Figure":
    """Draw a summary. `panels` holds the curves that ``kind="roc"`` needs."""
    from boot.report.plots import forest, replicates, roc, trend

    summary, new = renamed(summary, display.rename), display.printed_name
    if kind == "roc":
        panels = [
            replace(
                panel,
                group=tuple(map(new, panel.group)),
                curves=[replace(curve, score=new(curve.score)) for curve in panel.curves],
            )
            for panel in panels
        ]
        return roc.roc_plot(summary, panels)
    if kind == "trend":
        return trend.trend_plot(summary, _pivot(summary, display))
    return (replicates.replicates_plot if kind == "replicates" else forest.forest_plot)(summary)


def _table(shown: Summary, display: DisplaySettings, page: Page) -> Table:
    return summary_table(shown, page, _pivot(shown, display), display.rename)


def _pivot(shown: Summary, display: DisplaySettings) -> str | None:
    """A renamed group column goes by either name."""
    printed = display.pivot and display.printed_name(display.pivot)
    return printed if printed in shown.roles.groups else display.pivot


def replicates_parquet(summary: Summary) -> bytes:
    """Return a Parquet file with a row for each resampled value."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    reserved = (*DIFF_COLUMNS, "resample", "value", "probability")
    groups = group_headers(summary.roles.groups, reserved)
    keys = ["score", "metric", "method"]
    if summary.has_pairs:
        keys.insert(1, "against")
    fields = [(name, pa.string()) for name in (*groups, *keys)]
    fields += [("resample", pa.int32()), ("value", pa.float64())]
    if summary.settings.exact:
        fields.append(("probability", pa.float64()))
    # The metadata tell the reader that this file is a result, and not a table of scores.
    schema = pa.schema(fields, metadata={b"boot": b"replicates"})
    file = pa.BufferOutputStream()
    with pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        use_dictionary=groups + keys,
        column_encoding={"resample": "DELTA_BINARY_PACKED"},
    ) as writer:
        for row in summary.rows:
            if row.replicates is None or not (size := len(row.replicates)):
                continue
            names = (*row.group, *(getattr(row, key) for key in keys))
            columns = [pa.repeat(pa.scalar(name, pa.string()), size) for name in names]
            columns += [np.arange(size, dtype=np.int32), pa.array(row.replicates, from_pandas=True)]
            if summary.settings.exact:
                is_uniform = row.probabilities is None
                columns.append(np.full(size, 1 / size) if is_uniform else row.probabilities)
            writer.write_table(pa.table(columns, schema=schema))
    return bytes(file.getvalue())
