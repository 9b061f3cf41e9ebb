"""The result of `ci` and `diff`. Terminal tables and files are views of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from boot.arrays import Floats
from boot.design.study import Roles
from boot.results.verdicts import meets
from boot_config.analysis import CiSettings

if TYPE_CHECKING:
    from boot.intervals.crossed_t import CrossedT

CI_COLUMNS = (
    *("score", "metric", "method", "interval", "estimate", "low", "high", "se", "level"),
    *("runs", "items", "rows", "positives", "resamples", "undefined", "seed", "mc_error", "note"),
)
_PAIR_COLUMNS = ("against", "score_estimate", "against_estimate")
_TEST_COLUMNS = ("p", "p_holm", "verdict")
_RANK_COLUMNS = ("rank", "rank_low", "rank_high")
DIFF_COLUMNS = (*CI_COLUMNS, *_PAIR_COLUMNS, *_TEST_COLUMNS)


@dataclass(slots=True, kw_only=True)
class Row:
    """One group, score (or pair) and method. A number that does not exist is NaN."""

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
    # Empty where there is no interval.
    verdict: str = ""
    # With one run, or in a summary of format 1 that does not say, it is pooled.
    average: str = "pooled"
    # The number of --against.
    reference: float = math.nan
    p_margin: float = math.nan
    # For a metric at a rate of the ROC curve: the score at which the observed data reach it.
    cutoff: float = math.nan
    against_cutoff: float = math.nan
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    # Under crossed-t, the rule with its variance parts.
    rule: "CrossedT | None" = field(default=None, repr=False)
    # The resampled values, NaN where undefined; kept only on request.
    replicates: Floats | None = field(default=None, repr=False)
    # Under --exact, the probability of each value in `replicates`.
    probabilities: Floats | None = field(default=None, repr=False)

    @property
    def note(self) -> str:
        return "; ".join(self.notes)

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)


def group_headers(groups: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Name the group columns of a result; one named like a result column gets ``group_`` first."""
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


@dataclass(frozen=True)
class StudyDesign:
    """What was taken as paired, as fixed and as random."""

    unpaired: tuple[str, ...] = ()
    fixed: str | None = None
    macro: str | None = None
    cross_validation: bool = False
    # Whether some item is in two runs.
    shares_items: bool = False


@dataclass(frozen=True, eq=False)
class Summary:
    """A row for each group, score (or pair), metric and method."""

    # With all that was chosen from the design filled in.
    settings: CiSettings
    roles: Roles
    rows: Sequence[Row]
    # Notes on the whole analysis; each row has its own too.
    notes: Sequence[str] = ()
    shares_items: bool = False

    @property
    def design(self) -> StudyDesign:
        settings = self.settings
        fixed = next(iter(settings.fixed), None)
        return StudyDesign(
            tuple(settings.unpaired),
            fixed,
            settings.macro,
            settings.cross_validation,
            self.shares_items,
        )

    def better(self, row: Row) -> str | None:
        """Which way is good for this row's metric, if that is known."""
        return self._directions.get(row.metric)

    @cached_property
    def _directions(self) -> dict[str, str | None]:
        return {metric.name: self.settings.direction(metric) for metric in self.settings.metrics}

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
        """For each group, score (or pair) and metric: the deciding row, then the checks."""
        together: dict[object, dict[str, Row]] = {}
        for row in self.rows:
            together.setdefault((row.group, row.score, row.against, row.metric), {})[row.method] = (
                row
            )
        methods = self.settings.method
        return [[own[name] for name in methods if name in own] for own in together.values()]

    @property
    def changed_verdicts(self) -> list[tuple[Row, Row]]:
        """(deciding row, check) wherever a check has an interval and another verdict."""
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
        """The deciding rows that fail --require."""
        hypothesis = self.settings.hypothesis
        if hypothesis is None or hypothesis.require is None:
            return []
        require, shift = hypothesis.require, hypothesis.reference
        return [
            row
            for row, *_ in self.comparisons
            if not meets(require, row.low - shift, row.high - shift, self.margin, self.better(row))
        ]

    @property
    def columns(self) -> list[str]:
        """The CSV summary's columns, after those of the groups."""
        settings = self.settings
        has_cutoff = any(not math.isnan(row.cutoff) for row in self.rows)
        optional = {
            _PAIR_COLUMNS: self.has_pairs,
            _TEST_COLUMNS: settings.hypothesis,
            ("average",): True,
            ("reference",): settings.against is not None,
            ("p_margin",): self.margin,
            ("cutoff",): has_cutoff,
            ("against_cutoff",): has_cutoff and self.has_pairs,
            _RANK_COLUMNS: settings.ranks_scores,
        }
        return [*CI_COLUMNS, *(name for names, used in optional.items() if used for name in names)]

    def to_columns(self) -> dict[str, list[Any]]:
        """The CSV summary's columns, at full precision."""
        columns = self.columns
        cells = {
            header: [row.group[position] for row in self.rows]
            for position, header in enumerate(group_headers(self.roles.groups, columns))
        }
        by_column = zip(*map(attrgetter(*columns), self.rows), strict=True)
        return cells | dict(zip(columns, map(list, by_column), strict=True))
