"""This module makes report.html, one self-contained page, from the manifest and the stored CSVs.

So a skipped job is shown as fully as one that just ran, and an unchanged folder gives the same
page. The forest plots are inline SVG, so a plan without figures never loads matplotlib.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from boot.report import heading, names
from boot.report.cells import counted, harmless, number_text
from boot.report.result_texts import shown_p, thresholds
from boot.results.summary import Row, Summary
from boot_cli.batch.history import literal
from boot_cli.batch.manifest import JobRecord, Manifest
from boot_cli.batch.plan import Job, Plan

_MOST_TICKS = 6
_PADDING = 0.06
# A browser crawls beyond this; the CSV has every row.
MAX_ROWS = 2000
# Characters that fit beside the numbers on a laptop. Longer names get a line of their own.
_NAME_WIDTH = 26


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    # (value, label)
    ticks: list[tuple[float, str]]

    def at(self, value: float) -> str:
        """A value's place as an SVG length; infinite values lie on the edge."""
        share = (value - self.low) / (self.high - self.low)
        return f"{100 * min(max(share, 0), 1):.1f}%"


def axis_over(values: Iterable[float]) -> Axis:
    """An axis that spans the finite values, with ticks at round numbers."""
    finite = [value for value in values if abs(value) < 1e300] or [0.0]
    low, high = min(finite), max(finite)
    size = max(abs(low), abs(high))
    is_point = high - low <= max(size * 1e-12, 1e-300)
    padding = (size if size > 1e-300 else 1) / 20 if is_point else _PADDING * (high - low)
    low, high = low - padding, high + padding

    exponent = math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(
        step
        for factor in (1, 2, 5, 10, 20)
        if (high - low) / (step := factor * 10.0**exponent) <= _MOST_TICKS
    )
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    shape = f".{decimals}f" if decimals <= 6 and size < 1e7 else ".12g"
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return Axis(low, high, [(k * step, format(k * step, shape)) for k in multiples])


class Forest(NamedTuple):
    """One metric's results, which share an axis."""

    comparisons: list[Sequence[Row]]
    axis: Axis


@dataclass(frozen=True)
class Findings:
    """A job's summary, as the template sees it."""

    summary: Summary

    @cached_property
    def shown(self) -> list[Sequence[Row]]:
        return self.summary.comparisons[: MAX_ROWS // len(self.summary.settings.method)]

    @cached_property
    def changed(self) -> list[tuple[Row, Row]]:
        return self.summary.changed_verdicts

    @property
    def contested(self) -> int:
        """How many comparisons have a changed verdict."""
        return len({id(deciding) for deciding, _ in self.changed})

    @cached_property
    def unmet(self) -> set[int]:
        """The `id` of each row that fails the requirement."""
        return {id(row) for row in self.summary.unmet}

    @property
    def verdicts(self) -> list[tuple[str, int]]:
        found = (rows[0].verdict for rows in self.summary.comparisons)
        return Counter(filter(None, found)).most_common()

    @cached_property
    def dimensions(self) -> list[names.Dimension]:
        """What names a result. One score alone is in the title, but not which column holds it."""
        groups, column = names.group_dimensions(self.summary), self.summary.roles.model_column
        if groups and not column and names.has_one_score(self.summary):
            return groups
        score = names.score_dimension(self.summary)
        return [*groups, names.Dimension(column or score.header, score.name)]

    @property
    def has_long_names(self) -> bool:
        widths = (
            max(len(column.header), *(len(column.name(rows[0])) for rows in self.shown)) + 2
            for column in self.dimensions
        )
        return sum(widths) > _NAME_WIDTH

    def place(self, row: Row) -> str:
        return ", ".join(f"{column.header}={column.name(row)}" for column in self.dimensions)

    @cached_property
    def footnotes(self) -> dict[str, int]:
        notes = dict.fromkeys(row.note for row in chain(*self.shown) if row.note)
        return {note: number for number, note in enumerate(notes, start=1)}

    @cached_property
    def references(self) -> list[float]:
        return thresholds(self.summary)

    @property
    def forests(self) -> list[Forest]:
        by_metric: dict[str, list[Sequence[Row]]] = {}
        for rows in self.shown:
            by_metric.setdefault(rows[0].metric, []).append(rows)
        return [Forest(rows, self._axis(chain(*rows))) for rows in by_metric.values()]

    def p(self, row: Row) -> str:
        return shown_p(self.summary, row)

    def _axis(self, rows: Iterable[Row]) -> Axis:
        values = [(row.low, row.high, row.estimate) for row in rows]
        return axis_over(chain(self.references, *values))


class Section(NamedTuple):
    job: Job
    record: JobRecord
    # None where there is no result, or its file is no longer intact.
    findings: Findings | None


def render_report(plan: Plan, manifest: Manifest, summaries: Mapping[str, Summary]) -> bytes:
    findings = {name: Findings(summary) for name, summary in summaries.items()}
    sections = [Section(job, manifest.jobs[job.name], findings.get(job.name)) for job in plan.jobs]
    results = [section.record.result for section in sections if section.record.result]
    removed = [job.result for job in manifest.jobs.values() if job.status == "removed"]
    current = {name for job in plan.jobs for name in job.documents}
    page = _template().render(
        plan=plan,
        sections=sections,
        history=manifest.history,
        verdict_changes=[c for version in manifest.history for c in version.verdict_changes],
        left=[
            *(result.output.path for result in removed if result),
            *(name for name in manifest.documents if name not in current),
        ],
        latest=max((result.computed_at for result in results), default=None),
        inputs={result.inputs: manifest.inputs.get(result.inputs, []) for result in results},
        max_rows=MAX_ROWS,
    )
    return page.encode()


def _number(value: float) -> str:
    return "" if math.isnan(value) else number_text(value, 4).replace("-", "−")


def _shown(value: Any) -> Any:
    """Escaping leaves alone the characters that reorder or hide a line's text."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(harmless(line) for line in value.split("\n"))
    return value


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        number=_number,
        counted=counted,
        literal=literal,
        moment=lambda stamp: stamp.replace("T", " ").replace("Z", " UTC"),
    )
    environment.tests.update(known=lambda value: not math.isnan(value))
    environment.globals.update(id=id, heading=heading, names=names)
    return environment.get_template("report.html.jinja")
