"""This module lays a summary out as a table, in the fullest form that fits the page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len

from boot.report.cells import harmless
from boot.report.grid import Column, Measure, span
from boot.report.heading import interval_name, level_name
from boot.report.limits import pivot_place
from boot.report.names import (
    Dimension,
    common_baseline,
    dimensions,
    has_one_metric,
    has_one_score,
    method_name,
    metric_name,
    score_name,
)
from boot.report.result_texts import ResultTexts
from boot.results.summary import Summary

_VERDICT_STYLES = {"higher": "bold blue", "lower": "bold magenta", "inconclusive": "", "": ""}
# A longer name stays in the title, and its column gets a plain header.
_LONGEST_HEADER = 12


@dataclass(frozen=True)
class Page:
    """Where a table is shown."""

    width: int
    showable: Callable[[str], str] = harmless
    measure: Measure = cell_len
    is_paper: bool = False


class Table(NamedTuple):
    columns: list[Column]
    # How many of the columns name the rows.
    keys: int
    # What the columns leave unsaid.
    footnotes: list[str]


@dataclass(frozen=True)
class _Layout:
    # A line for each method, instead of the methods side by side.
    stacked: bool = False
    digits: int = 4
    counts: bool = True
    widths: bool = True
    score_estimates: bool = True
    brackets: bool = True
    # With a margin there are two: against the reference, and against the margin.
    p_values: int = 2
    merged_names: bool = False


def summary_table(
    summary: Summary, page: Page, pivot: str | None = None, headers: Mapping[str, str] = {}
) -> Table:
    """Choose the fullest layout that fits. `headers` renames the columns that name the rows."""
    builder = _Builder(summary, page, headers)
    if pivot:
        return builder.pivoted(pivot)
    methods = len(builder.texts.methods)
    side_by_side, stacked = [], []
    if methods <= 2 or not page.is_paper:
        side_by_side = list(_layouts(_Layout(), page))
    if methods > 1:
        stacked = [layout for layout in _layouts(_Layout(stacked=True), page) if layout.brackets]
    # If none of those fits, the leanest are tried again with the names wrapped.
    wrapped = side_by_side[-2:] + stacked[-1:] if methods <= 2 else stacked[-1:]
    merged = replace(wrapped[-1], merged_names=True)
    # Better no p-value than a verdict in a second block, far from its interval.
    wrapped += [merged, *(replace(layout, p_values=0) for layout in (*wrapped, merged))]
    for measure, layouts in (("snug", [*side_by_side, *stacked]), ("narrowest", wrapped)):
        for layout in layouts:
            table = builder.table(layout)
            if span([getattr(column, measure) for column in table.columns]) <= page.width:
                return table
    return builder.table(merged)


def _layouts(layout: _Layout, page: Page) -> Iterator[_Layout]:
    """Yield ever narrower layouts, dropping what matters least first. The CSV has it all."""
    if page.is_paper:
        yield (layout := replace(layout, counts=False, digits=3, widths=False))
        yield (layout := replace(layout, score_estimates=False))
        yield replace(layout, p_values=1)
        return
    yield layout
    yield (layout := replace(layout, counts=False))
    yield (layout := replace(layout, digits=3))
    yield (layout := replace(layout, widths=False))
    yield replace(layout, brackets=False)
    yield (layout := replace(layout, score_estimates=False))
    yield replace(layout, brackets=False)
    yield (layout := replace(layout, p_values=1))
    yield replace(layout, brackets=False)


class _Builder:
    """Builds each column once, however many layouts are tried."""

    def __init__(self, summary: Summary, page: Page, headers: Mapping[str, str]) -> None:
        self.texts = ResultTexts(summary)
        self._summary, self._page, self._headers = summary, page, headers
        self._deciding = [rows[0] for rows in summary.comparisons]
        self._dimensions = dimensions(summary)
        if common_baseline(summary) and not has_one_score(summary):
            # The title names the baseline.
            self._dimensions[len(summary.roles.groups)] = Dimension("score", lambda row: row.score)
        if not (page.is_paper or has_one_metric(summary)):
            # The title spells the metrics out.
            self._dimensions[-1] = Dimension("metric", lambda row: row.metric)
        self._p_headers = [name for name in self.texts.findings if name.startswith("p")]
        if summary.settings.require in ("equivalent", "not-worse"):
            self._p_headers.reverse()
        self._names = cache(self._build_names)
        self._estimates = cache(self._build_estimates)
        self._intervals = cache(self._build_intervals)
        self._findings = cache(self._build_findings)

    def table(self, layout: _Layout) -> Table:
        names = self._names(layout.merged_names)
        estimates = self._estimates(layout.digits)
        has_widths = layout.widths and len(self.texts.methods) > 1
        columns = self._counts() if layout.counts else []
        columns += estimates if layout.score_estimates else estimates[-1:]
        columns += self._intervals(layout.digits, layout.stacked, layout.brackets, has_widths)
        columns += self._findings(layout.stacked)
        if layout.score_estimates and any(self.texts.cutoffs):
            columns.append(self._column("cutoff", self.texts.cutoffs))
        spare = self._p_headers[layout.p_values :]
        columns = [column for column in columns if column.header not in spare]
        footnotes = [] if has_widths or self._page.is_paper else self.texts.width_sentences
        return Table(names + columns, len(names), footnotes)

    def pivoted(self, pivot: str) -> Table:
        """Make a column for each value of one dimension, with the deciding method's results."""
        others = list(self._dimensions)
        across = others.pop(pivot_place([dim.header for dim in others], pivot))
        texts = self.texts
        parts = [texts.numbers("estimate", 3), texts.intervals(3)[0]]
        parts += texts.findings.get("verdict", [])[:1] + texts.ranks()
        found: dict[str, dict[tuple[str, ...], list[str]]] = {}
        for row, *cell in zip(self._deciding, *parts, strict=True):
            line = tuple(dim.name(row) for dim in others)
            found.setdefault(across.label(row), {})[line] = list(filter(None, cell))
        lines = list(
            dict.fromkeys(tuple(dim.name(row) for dim in others) for row in self._deciding)
        )
        names = self._name_columns([dim.header for dim in others], lines)
        for gap in " \n":
            columns = names + [
                self._column(header, [gap.join(cells.get(line, ())) for line in lines])
                for header, cells in found.items()
            ]
            if span([column.snug for column in columns]) <= self._page.width:
                break
        how = f"{interval_name(self._summary)} from {method_name(self._deciding[0])}"
        return Table(columns, len(names), [f"Brackets hold the {how}."])

    def _column(self, header: str, cells: Sequence[str], *, right: bool = True) -> Column:
        return Column(self._page.showable(header), cells, right=right, measure=self._page.measure)

    def _build_names(self, merged: bool) -> list[Column]:
        lines = [tuple(dim.name(row) for dim in self._dimensions) for row in self._deciding]
        headers = [dim.header for dim in self._dimensions]
        if merged and headers:
            headers, lines = [", ".join(headers)], [(", ".join(line),) for line in lines]
        return self._name_columns(headers, lines)

    def _name_columns(self, headers: list[str], lines: list[tuple[str, ...]]) -> list[Column]:
        show, measure = self._page.showable, self._page.measure
        return [
            Column(
                show(self._headers.get(name, name)),
                [*map(show, cells)],
                wraps=True,
                measure=measure,
            )
            for name, cells in zip(headers, zip(*lines, strict=True), strict=True)
        ]

    def _counts(self) -> list[Column]:
        """Counts that all rows share are in the heading."""
        counts = {x: [str(getattr(row, x)) for row in self._deciding] for x in ("runs", "items")}
        return [self._column(name, cells) for name, cells in counts.items() if len(set(cells)) > 1]

    def _build_estimates(self, digits: int) -> list[Column]:
        summary, first = self._summary, self._deciding[0]
        metric = metric_name(first) if has_one_metric(summary) else ""
        if not self._page.is_paper or len(metric) > 2 * _LONGEST_HEADER:
            metric = ""
        headers = {"estimate": metric or "estimate"}
        if summary.has_pairs:
            pair = score_name(first)
            if self._page.is_paper:
                pair = f"{metric} difference".strip()
            elif not has_one_score(summary) or len(pair) > _LONGEST_HEADER:
                pair = "diff."
            baseline = common_baseline(summary)
            each_score = (metric or "estimate") if baseline else "first"
            headers = {
                "score_estimate": first.score if has_one_score(summary) else each_score,
                "against_estimate": baseline or "second",
                "estimate": pair,
            }
        return [
            self._column(header, self.texts.numbers(name, digits))
            for name, header in headers.items()
        ]

    def _build_intervals(
        self, digits: int, stacked: bool, brackets: bool, has_widths: bool
    ) -> list[Column]:
        methods, is_paper = self.texts.methods, self._page.is_paper
        if is_paper:
            intervals = self.texts.intervals(digits)
        else:
            intervals = self.texts.intervals(digits, "all" if stacked else "method")
        if not brackets:
            intervals = [[cell.strip("[]") for cell in cells] for cells in intervals]
        widths = self.texts.widths(digits) if has_widths else []
        level = f"{level_name(self._summary.settings.level)} {'CI' if is_paper else 'interval'}"
        if stacked:
            names = self._column("method", ["\n".join(methods)] * len(self._deciding), right=False)
            columns = [names, self._column(level, _stack(intervals))]
            return [*columns, self._column("width", _stack(widths))] if has_widths else columns
        columns = []
        for place, method in enumerate(methods):
            column = self._column(method, intervals[place])
            columns.append(replace(column, header=f"{level}\n{method}") if is_paper else column)
            columns += [self._column("width", cells) for cells in widths[place : place + 1]]
        return columns

    def _build_findings(self, stacked: bool) -> list[Column]:
        columns = []
        for header, by_method in self.texts.findings.items():
            cells = _stack(by_method) if stacked else by_method[0]
            column = self._column(header, cells, right=header not in ("verdict", "rank"))
            if header == "verdict" and not stacked:
                styles = [
                    _VERDICT_STYLES.get(cell, "bold") if cell == row.verdict else "yellow"
                    for cell, row in zip(cells, self._deciding, strict=True)
                ]
                column = replace(column, styles=styles)
            columns.append(column)
        return columns


def _stack(by_method: Sequence[Sequence[str]]) -> list[str]:
    return ["\n".join(cells).rstrip("\n") for cells in zip(*by_method, strict=True)]
