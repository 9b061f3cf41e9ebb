"""This module words what needs a reader's attention: notes, changed verdicts and failures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from boot.report.cells import counted, harmless, joined_with_and
from boot.report.heading import blind_spots
from boot.report.names import dimensions
from boot.results.summary import Row, Summary

MARK = "*"
_NUMBER = re.compile(r"[-+]?\d[\d,.]*")
# A sentence names this many comparisons before it counts the rest.
_NAMED_CHANGES = 40
_NAMED_IN_NOTES = 3


def without_advice(text: str) -> str:
    """Leave out the sentences that name an option, which mean nothing to a paper's reader."""
    sentences = re.split(r"(?<=\.) ", text)
    return " ".join(sentence for sentence in sentences if not re.search(r" --[a-z]", sentence))


def changed_verdicts(summary: Summary) -> list[str]:
    """Return one sentence for each way in which a check changes verdicts."""
    checks: dict[tuple[int, str], list[tuple[Row, Row]]] = defaultdict(list)
    for deciding, check in summary.changed_verdicts:
        checks[id(deciding), check.verdict].append((deciding, check))
    changed: dict[str, list[Row]] = defaultdict(list)
    for agreeing in checks.values():
        deciding, check = agreeing[0]
        methods = ", ".join(check.method for _, check in agreeing)
        verb = "say" if agreeing[1:] else "says"
        instead = f"not {deciding.verdict}".replace("not not", "instead of not")
        changed[f"{methods} {verb} {check.verdict}, {instead}"].append(deciding)
    names = _Names(summary)
    return [f"{MARK} {text}{names.after(rows, _NAMED_CHANGES)}." for text, rows in changed.items()]


def notes(summary: Summary) -> list[str]:
    """List the notes on the analysis and its rows. Those that differ only in numbers come once."""
    alike: dict[str, list[tuple[Row, str]]] = defaultdict(list)
    for row in summary.rows:
        for text in row.notes:
            alike[_NUMBER.sub("0", text)].append((row, text))
    lines = [f"Note: {text}" for text in dict.fromkeys([*summary.notes, *blind_spots(summary)])]
    names = _Names(summary)
    for found in alike.values():
        first, text = found[0]
        if len({text for _, text in found}) > 1:
            more = counted(len(found) - 1, "more row")
            place = f"{names.places([first])}, and the CSV has a similar note in {more}"
        else:
            place = names.places([row for row, _ in found])
        sentence = f"Note: {text.rstrip('.')}."
        lines.append(f"{sentence} This applies to {place}." if place else sentence)
    return lines


def failures(summary: Summary) -> list[str]:
    """Say why the exit code is not 0."""
    names, settings, lines = _Names(summary), summary.settings, []
    if missing := summary.without_interval:
        lines.append(f"No interval from {settings.method[0]}{names.after(missing, 10)}.")
    if unmet := summary.unmet:
        lines.append(f"--require {settings.require} is not met{names.after(unmet, 10)}.")
    if lacking := [row for row in unmet if row.lacking_rows]:
        row = lacking[0]
        lines.append(
            f"{row.score} lacks {counted(row.lacking_rows, 'row')} that {row.against} has, and "
            "they may be the ones on which it fails. Add them, or say with --fill-missing what "
            "they count as."
        )
    return lines


class _Names:
    """Names results by what tells them apart."""

    def __init__(self, summary: Summary) -> None:
        self._dimensions = dimensions(summary)
        self._groups = len(summary.roles.groups)
        self._methods = len(summary.settings.method)
        self._total = len(summary.comparisons)
        self._noun = "comparisons" if summary.settings.hypothesis else "results"

    def after(self, rows: Iterable[Row], limit: int) -> str:
        """Return ``, for a; b and 3 more`` to follow a statement, or nothing for one result."""
        return f", for {self._some(rows, limit)}" if self._total > 1 else ""

    def places(self, rows: Sequence[Row]) -> str:
        """Return words such as ``two-level for a; b, and to crossed for c``, if they are needed."""
        by_method: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            by_method[row.method].append(row)
        with_same_results: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for method, of_method in by_method.items():
            with_same_results[tuple(map(_result_of, of_method))].append(method)
        places = []
        for methods in with_same_results.values():
            parts = []
            if len(methods) < self._methods:
                parts.append(joined_with_and(methods))
            if self._total > 1:
                parts.append(self._some(by_method[methods[0]], _NAMED_IN_NOTES))
            places.append(" for ".join(parts))
        return ", and to ".join(places)

    def _some(self, rows: Iterable[Row], limit: int) -> str:
        distinct = list({_result_of(row): row for row in rows}.values())
        if len(distinct) == self._total:
            return f"{'both' if self._total == 2 else f'all {self._total:,}'} {self._noun}"
        rest = f" and {len(distinct) - limit:,} more" if len(distinct) > limit else ""
        return "; ".join(map(self._name, distinct[:limit])) + rest

    def _name(self, row: Row) -> str:
        groups, others = self._dimensions[: self._groups], self._dimensions[self._groups :]
        parts = [f"{group.header}={group.name(row)}" for group in groups]
        return harmless(" ".join(parts + [dimension.name(row) for dimension in others]))


def _result_of(row: Row) -> object:
    return row.group, row.score, row.against, row.metric
