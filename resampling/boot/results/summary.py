"""A `Summary` is the one form of a result. The CSV, the DataFrame and all tables are its views.

`Summary.to_columns` gives the columns of those views, and `rows_from_columns` reads them back.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from pydantic import TypeAdapter

from boot.arrays import Floats
from boot.design.study import Roles
from boot.intervals.record import Record
from boot.metrics.registry import known_metric
from boot.results.verdicts import meets
from boot_config.analysis import CiSettings

CI_COLUMNS = (
    *("score", "metric", "method", "interval", "estimate", "low", "high", "se", "level"),
    *("runs", "items", "rows", "positives", "resamples", "undefined", "seed", "mc_error", "note"),
)
_PAIR_COLUMNS = ("against", "score_estimate", "against_estimate")
_TEST_COLUMNS = ("p", "p_holm", "verdict")
DIFF_COLUMNS = (*CI_COLUMNS, *_PAIR_COLUMNS, *_TEST_COLUMNS)
# The column `note` joins a row's notes with this, so no note may hold it.
_BETWEEN_NOTES = " | "


@dataclass(slots=True, kw_only=True)
class Row:
    """The result of one group, score or pair, metric and method. A missing number is NaN.

    docs/output.md describes the fields that are columns of the CSV summary.
    """

    group: tuple[str, ...]
    score: str
    metric: str
    method: str
    interval: str
    estimate: float
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    level: float
    runs: int
    items: int
    rows: int
    positives: int | None
    resamples: int
    undefined: int
    seed: int
    mc_error: float = math.nan
    notes: list[str]
    against: str | None = None
    score_estimate: float = math.nan
    against_estimate: float = math.nan
    p: float = math.nan
    p_holm: float = math.nan
    verdict: str = ""
    average: str = "pooled"
    reference: float = math.nan
    p_margin: float = math.nan
    cutoff: float = math.nan
    against_cutoff: float = math.nan
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    selection_bound: float = math.nan
    df: float = math.nan
    adjustments: str = ""
    range: str = ""
    clusters: int | None = None
    lacking_rows: int = 0

    # The rest are no columns of the CSV summary.
    unpaired: tuple[str, ...] = ()
    shares_items: bool = False
    # Under crossed-t, what the interval was computed from.
    record: Record | None = field(default=None, repr=False)
    # The resampled values, with NaN where undefined. They are kept only on request.
    replicates: Floats | None = field(default=None, repr=False)
    # Under --exact, the probability of each value in `replicates`.
    probabilities: Floats | None = field(default=None, repr=False)

    @property
    def note(self) -> str:
        return _BETWEEN_NOTES.join(self.notes)

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)


@dataclass(frozen=True, eq=False)
class Summary:
    """A row for each group, score or pair, metric and method, and how they were computed."""

    # With all that was chosen from the design filled in.
    settings: CiSettings
    roles: Roles
    rows: Sequence[Row]
    # Notes on the whole analysis. Each row has its own too.
    notes: Sequence[str] = ()
    # Whether some item is in two runs.
    shares_items: bool = False

    def better(self, row: Row) -> str | None:
        """Say which way is good for this row's metric, if that is known."""
        metric = known_metric(row.metric)
        return self.settings.better or (metric.better if metric else None)

    @property
    def margin(self) -> float | None:
        return self.settings.hypothesis.margin if self.settings.hypothesis else None

    @property
    def is_simultaneous(self) -> bool:
        return bool(self.settings.hypothesis and self.settings.hypothesis.simultaneous)

    @property
    def has_pairs(self) -> bool:
        return self.rows[0].against is not None

    @cached_property
    def comparisons(self) -> list[Sequence[Row]]:
        """For each group, score or pair, and metric: the deciding row, and then the checks."""
        together: dict[object, dict[str, Row]] = {}
        for row in self.rows:
            key = row.group, row.score, row.against, row.metric
            together.setdefault(key, {})[row.method] = row
        methods = self.settings.method
        return [[rows[name] for name in methods if name in rows] for rows in together.values()]

    @property
    def changed_verdicts(self) -> list[tuple[Row, Row]]:
        """The deciding row and the check, wherever a check has an interval and another verdict."""
        return [
            (deciding, check)
            for deciding, *checks in self.comparisons
            for check in checks
            if check.verdict and deciding.verdict and check.verdict != deciding.verdict
        ]

    @property
    def without_interval(self) -> list[Row]:
        """The deciding rows that got no interval."""
        return [rows[0] for rows in self.comparisons if not rows[0].has_interval]

    @property
    def unmet(self) -> list[Row]:
        """The deciding rows that fail --require. A model that lacks rows may lack its worst."""
        hypothesis = self.settings.hypothesis
        if hypothesis is None or hypothesis.require is None:
            return []
        require, shift = hypothesis.require, hypothesis.reference
        return [
            row
            for row, *_ in self.comparisons
            if row.lacking_rows
            or not meets(require, row.low - shift, row.high - shift, self.margin, self.better(row))
        ]

    @property
    def columns(self) -> list[str]:
        """The CSV summary's columns, after those of the groups."""
        settings, rows = self.settings, self.rows
        has_cutoff = any(not math.isnan(row.cutoff) for row in rows)
        optional = {
            _PAIR_COLUMNS: self.has_pairs,
            _TEST_COLUMNS: settings.hypothesis,
            ("average",): True,
            ("reference",): settings.against is not None,
            ("p_margin",): self.margin,
            ("cutoff",): has_cutoff,
            ("against_cutoff",): has_cutoff and self.has_pairs,
            ("rank", "rank_low", "rank_high", "selection_bound"): settings.ranks_scores,
            ("df", "adjustments"): True,
            ("range",): any(row.range for row in rows),
            ("clusters",): any(row.clusters for row in rows),
            ("lacking_rows",): any(row.lacking_rows for row in rows),
        }
        return [*CI_COLUMNS, *(name for names, used in optional.items() if used for name in names)]

    def to_columns(self) -> dict[str, list[Any]]:
        """Return the CSV summary's columns, at full precision."""
        names = self.columns
        groups = {
            header: [row.group[position] for row in self.rows]
            for position, header in enumerate(group_headers(self.roles.groups, names))
        }
        return groups | {name: [getattr(row, name) for row in self.rows] for name in names}


def rows_from_columns(columns: Mapping[str, Sequence[Any]]) -> list[Row]:
    """Undo `Summary.to_columns`. A cell may be a value, its text, or None if it is missing."""
    names = list(columns)
    groups = names.index(CI_COLUMNS[0])
    rows = []
    for cells in zip(*columns.values(), strict=True):
        fields = dict(zip(names[groups:], cells[groups:], strict=True))
        note = fields.pop("note")
        rows.append(
            Row(
                group=tuple("" if cell is None else str(cell) for cell in cells[:groups]),
                notes=note.split(_BETWEEN_NOTES) if note else [],
                **{name: _parser(name)(cell) for name, cell in fields.items()},
            )
        )
    return rows


def group_headers(groups: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Name the group columns of a result. One named like a result column gets ``group_`` first."""
    results = {name.casefold() for name in taken}
    used = results | {name.casefold() for name in groups}
    headers = []
    for name in groups:
        if name.casefold() in results:
            while name.casefold() in used:
                name = f"group_{name}"
            used.add(name.casefold())
        headers.append(name)
    return headers


@cache
def _parser(name: str) -> Callable[[Any], Any]:
    """Return a function that gives a cell the type that `Row` declares for its column."""
    kind = Row.__annotations__[name]
    missing = {float: math.nan, str: ""}.get(kind)
    validate = TypeAdapter(kind).validate_python
    return lambda cell: missing if cell is None or cell == "" else validate(cell)
