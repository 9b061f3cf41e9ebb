"""This module rounds a summary's numbers to text, so that nothing that matters is hidden."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Literal

from boot.report.cells import decimals_to_show, number_text, p_text
from boot.report.names import has_one_metric, method_name, metric_name
from boot.report.notes import MARK
from boot.results.summary import Row, Summary

NO_INTERVAL = "none"
# For each method, a text for each result.
ByMethod = list[list[str]]


class ResultTexts:
    """Each list has a text for each of `summary.comparisons`."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._by_method: list[Sequence[Row]] = list(zip(*summary.comparisons, strict=True))
        self._needed_digits = list(map(_needed_digits, summary.comparisons))
        # Several layouts are tried, and rounding is most of their cost.
        self.numbers = cache(self._numbers)
        self.methods = [method_name(rows[0]) for rows in self._by_method]

    def _numbers(self, field: str, digits: int, method: int = 0) -> list[str]:
        values = [getattr(row, field) for row in self._by_method[method]]
        # A bound must not be rounded onto a value that its verdict turns on.
        apart_from = thresholds(self._summary) if field in ("low", "high") else []
        return self._rounded(values, digits, apart_from)

    def intervals(self, digits: int, align: Literal["method", "all"] | None = None) -> ByMethod:
        """`align` pads the bounds to one width, within each method's column or over all."""
        bounds = []
        for field in ("low", "high"):
            columns = [self.numbers(field, digits, place) for place in range(len(self.methods))]
            if align:
                sizes = [max(map(len, column)) for column in columns]
                for place, column in enumerate(columns):
                    size = max(sizes) if align == "all" else sizes[place]
                    columns[place] = [text.rjust(size) for text in column]
            bounds.append(columns)
        return [
            list(map(_interval_text, rows, lows, highs))
            for rows, lows, highs in zip(self._by_method, *bounds, strict=True)
        ]

    def widths(self, digits: int) -> ByMethod:
        return [
            self._rounded([row.high - row.low for row in rows], digits) for rows in self._by_method
        ]

    @cached_property
    def width_sentences(self) -> list[str]:
        """The methods' widths side by side, over the results for which all have an interval."""
        widths = defaultdict(list)
        for rows in self._summary.comparisons:
            if rows[1:] and all(row.has_interval for row in rows):
                widths[metric_name(rows[0])].append([row.high - row.low for row in rows])
        sentences = []
        for metric, found in widths.items():
            medians = list(map(statistics.median, zip(*found, strict=True)))
            digits = (
                max(decimals_to_show(max(medians)) + 1, 0) if 0 < max(medians) < math.inf else 0
            )
            texts = [number_text(median, _digits(3, digits)) for median in medians]
            listed = map(" ".join, zip(self.methods, texts, strict=True))
            subject = "Median width" if found[1:] else "Width"
            subject += "" if has_one_metric(self._summary) else f" for {metric}"
            sentences.append(f"{subject}: {', '.join(listed)}.")
        return sentences

    def ranks(self) -> ByMethod:
        """Return the deciding method's ranks, if any, for a place that has no header."""
        return [[x and f"rank {x}" for x in ranks] for ranks in self.findings.get("rank", [])[:1]]

    @cached_property
    def cutoffs(self) -> list[str]:
        """The cut-offs that the metric chose, for both scores of a pair."""
        return [
            ", ".join(f"{x:.4g}" for x in (row.cutoff, row.against_cutoff) if not math.isnan(x))
            for row in self._by_method[0]
        ]

    @cached_property
    def findings(self) -> dict[str, ByMethod]:
        """What the rows hold beside their intervals, by the header of its column."""
        summary = self._summary
        changed = {id(deciding) for deciding, _ in summary.changed_verdicts}
        texts: dict[str, Callable[[Row], str]] = {
            _p_column(summary): partial(shown_p, summary),
            "p margin": lambda row: p_text(row.p_margin, summary.settings.alpha / 2),
            "verdict": lambda row: row.verdict + MARK if id(row) in changed else row.verdict,
            "rank": _rank_text,
        }
        found = {
            header: [list(map(text, rows)) for rows in self._by_method]
            for header, text in texts.items()
        }
        return {header: cells for header, cells in found.items() if any(map(any, cells))}

    def _rounded(
        self, values: Sequence[float], digits: int, apart_from: Sequence[float] = ()
    ) -> list[str]:
        return [
            "" if math.isnan(value) else number_text(value, _digits(digits, needed), apart_from)
            for value, needed in zip(values, self._needed_digits, strict=True)
        ]


def thresholds(summary: Summary) -> list[float]:
    """Return the values that verdicts turn on: the reference, and then the margin's two edges."""
    if (hypothesis := summary.settings.hypothesis) is None:
        return []
    centre, margin = hypothesis.reference, hypothesis.margin
    return [centre, centre - margin, centre + margin] if margin else [centre]


def shown_p(summary: Summary, row: Row) -> str:
    return p_text(getattr(row, _p_column(summary)), summary.settings.alpha)


def _p_column(summary: Summary) -> str:
    # Beside simultaneous intervals, a p-value for one comparison alone would mislead.
    return "p_holm" if summary.is_simultaneous else "p"


def _interval_text(row: Row, low: str, high: str) -> str:
    if row.has_interval:
        return f"[{low}, {high}]"
    # A row without an interval rule stands in for one that the user has filtered out.
    return NO_INTERVAL if row.interval else ""


def _rank_text(row: Row) -> str:
    if not (row.rank and row.rank_low and row.rank_high):
        return ""
    # A DataFrame turns whole numbers into floats where one is missing.
    span = "–".join(dict.fromkeys(f"{rank:.0f}" for rank in (row.rank_low, row.rank_high)))
    return f"{row.rank:.0f} ({span})"


def _needed_digits(rows: Sequence[Row]) -> int | None:
    """Return the decimals that show two digits of the widest interval's width."""
    widths = [row.high - row.low for row in rows]
    # Below this share of the estimate, a width is the rounding error of a sum.
    widths = [width for width in widths if abs(rows[0].estimate) * 1e-12 < width < math.inf]
    return min(decimals_to_show(max(widths)) + 1, 15) if widths else None


def _digits(usual: int, needed: int | None) -> int:
    """Use more decimals for a narrow interval, and fewer for one that is hundreds wide."""
    return usual if needed is None else max(needed, min(usual, needed + 2), 0)
