"""This module names results, for tables, figures and sentences."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from boot.metrics.registry import known_metric
from boot.results.summary import Row, Summary
from boot_config.errors import InputError, suggestion


class Dimension(NamedTuple):
    """A way in which results differ: a group column, the score or the metric."""

    header: str
    name: Callable[[Row], str]

    def label(self, row: Row) -> str:
        """Name a row where no header stands over it, so that a number is not left bare."""
        name = self.name(row)
        return f"{self.header} {name}" if name[:1].isdigit() or name == "all" else name


def score_name(row: Row) -> str:
    return row.score if row.against is None else f"{row.score} − {row.against}"


def metric_name(row: Row) -> str:
    """The metric's title. A user's own function, or a renamed metric, has only its name."""
    metric = known_metric(row.metric)
    return metric.title if metric else row.metric


def method_name(row: Row) -> str:
    """Name the method, with its interval rule where that is not the method's usual one."""
    is_unusual = row.interval in ("basic", "bca", "expanded")
    return f"{row.method} ({row.interval})" if is_unusual else row.method


def has_one_score(summary: Summary) -> bool:
    return len({(row.score, row.against) for row in summary.rows}) == 1


def has_one_metric(summary: Summary) -> bool:
    return len({row.metric for row in summary.rows}) == 1


def common_baseline(summary: Summary) -> str | None:
    """Return the score that every pair is compared against, if there is one."""
    first, *others = {row.against for row in summary.rows}
    return None if others else first


def group_dimensions(summary: Summary) -> list[Dimension]:
    def of(place: int) -> Callable[[Row], str]:
        # Only the mean over a column's values has no value of its own there.
        return lambda row: row.group[place] or "mean"

    return [Dimension(header, of(place)) for place, header in enumerate(summary.roles.groups)]


def score_dimension(summary: Summary) -> Dimension:
    return Dimension("pair" if summary.has_pairs else "score", score_name)


METRIC = Dimension("metric", metric_name)


def dimensions(summary: Summary) -> list[Dimension]:
    """List what tells the results apart: the groups, and the score and metric if they vary."""
    found = group_dimensions(summary)
    if not has_one_score(summary):
        found.append(score_dimension(summary))
    if not has_one_metric(summary):
        found.append(METRIC)
    return found


def renamed(summary: Summary, new_names: Mapping[str, str]) -> Summary:
    """Give a summary's scores, metrics, groups and group columns their printed names."""
    if not new_names:
        return summary

    def new(name: str) -> str:
        return new_names.get(name, name)

    rows = [
        replace(
            row,
            group=tuple(map(new, row.group)),
            score=new(row.score),
            against=row.against and new(row.against),
            metric=new(row.metric),
        )
        for row in summary.rows
    ]
    roles = replace(summary.roles, groups=tuple(map(new, summary.roles.groups)))
    shown = replace(summary, rows=rows, roles=roles)
    if len(shown.comparisons) < len(summary.comparisons):
        raise InputError("--rename gives two results the same name. Give each its own.")
    return shown


def unused_names(summary: Summary, new_names: Mapping[str, str]) -> list[str]:
    """Return a sentence for each name that --rename gives and the summary lacks."""
    known = {"score", "pair", "metric", *summary.roles.groups}
    for row in summary.rows if new_names else ():
        known.update(row.group, (row.score, row.against or row.score, row.metric))
    return [
        f"--rename found nothing named {name!r}.{suggestion(name, known)}"
        for name in new_names
        if name not in known
    ]
