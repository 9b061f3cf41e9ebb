"""A summary in words: what was computed from which columns, and what needs attention."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from boot.report.cells import counted, harmless, listed
from boot.report.design_words import blind_spots, design_clauses
from boot.report.names import common_baseline, dimensions, has_one_score, metric_name, score_name
from boot.results.summary import Row, Summary

MARK = "*"
_NUMBER = re.compile(r"[-+]?\d[\d,.]*")
# How many comparisons a sentence names before it counts the rest.
_NAMED_CHANGES = 40
_NAMED_IN_NOTES = 3
_NAMED_UNUSED = 10


def statistic_name(summary: Summary, row: Row | None = None) -> str:
    """As in ``AUC`` or ``difference in TPR at FPR 0.01, averaged over runs``; of one row or all."""
    name = metric_names([row] if row else summary.rows)
    name += ", averaged over runs" * is_averaged(summary)
    return "difference in " * summary.has_pairs + name


def metric_names(rows: Iterable[Row]) -> str:
    return listed([metric_name(row) for row in {row.metric: row for row in rows}.values()])


def is_averaged(summary: Summary) -> bool:
    return any(row.average == "runs" for row in summary.rows)


def could_be_averaged(summary: Summary) -> bool:
    """Whether there are several runs of several rows, so that pooling is a choice."""
    return any(1 < row.runs < row.rows for row in summary.rows)


def capitalised(text: str) -> str:
    """A name such as ``pass@5`` or ``my_metric`` stays as it is."""
    return text[:1].upper() + text[1:] if re.match(r"[a-z-]+([ ,]|$)", text) else text


def level_name(level: float) -> str:
    return f"{level * 100:.10g}%"


def interval_name(summary: Summary) -> str:
    level = level_name(summary.settings.level)
    return f"{'simultaneous ' * summary.is_simultaneous}{level} intervals"


def title(summary: Summary) -> str:
    statistic = statistic_name(summary)
    if has_one_score(summary):
        statistic = f"{score_name(summary.rows[0])}: {statistic}"
    elif baseline := common_baseline(summary):
        statistic = f"Each score − {baseline}: {statistic}"
    else:
        statistic = capitalised(statistic)
    if summary.settings.against is not None:
        statistic += f", against {summary.settings.against:g}"
    ranks = " and ranges of ranks" * any(row.rank for row in summary.rows)
    return f"{statistic}, with {interval_name(summary)}{ranks}"


def columns_line(summary: Summary) -> str:
    """Which column got which role."""
    roles = summary.roles
    scores = dict.fromkeys(
        name for row in summary.rows for name in (row.score, row.against) if name
    )
    has_positive = roles.positive is not None
    used = {
        "run": roles.run,
        "item": roles.item,
        "fold": None if roles.fold in (roles.run or "").split(",") else roles.fold,
        "label": roles.label and roles.label + f" (positive: {roles.positive})" * has_positive,
        "weight": roles.weight,
        "model": roles.model_column,
        "scores" if len(scores) > 1 else "score": ",".join(scores),
        "flipped": ",".join(roles.flipped),
        "groups": ",".join(roles.groups),
        "repeats": ",".join(roles.repeats_over),
        "clusters": ",".join(roles.cluster_by),
        "time": roles.time,
        **{role: ",".join(names) for role, names in roles.inputs.items()},
    }
    line = "Columns: " + ", ".join(f"{role}={name}" for role, name in used.items() if name)
    if roles.unused:
        line += f"; not used: {', '.join(roles.unused[:_NAMED_UNUSED])}"
    if len(roles.unused) > _NAMED_UNUSED:
        line += f" and {len(roles.unused) - _NAMED_UNUSED:,} more"
    return line


def sizes(summary: Summary) -> str:
    """As in ``6 groups of 10 to 12 runs, 60 items, 2,400 rows``."""
    # A mean over groups has their rows again.
    rows = [row for row in summary.rows if all(row.group)] or summary.rows
    counts = [_range([getattr(row, f"{x}s") for row in rows], x) for x in ("run", "item", "row")]
    groups = len({row.group for row in rows})
    return f"{groups:,} groups of " * (groups > 1) + ", ".join(counts)


def draws_at_random(summary: Summary) -> bool:
    enumerated = "sampling-level" if summary.settings.exact else None
    return any(row.resamples and row.method != enumerated for row in summary.rows)


def caption(summary: Summary) -> str:
    """The title and the heading as one paragraph."""
    return ". ".join([title(summary), *heading(summary)]) + "."


def heading(summary: Summary) -> list[str]:
    """The lines under the title: the size of the data, the design and the method."""
    settings = summary.settings
    kept = [f"; only {column}={','.join(values)}" for column, values in settings.where.items()]
    design = design_clauses(summary)
    if not is_averaged(summary) and could_be_averaged(summary):
        design.append("all runs' rows are pooled")
    lines = [f"Data: {sizes(summary)}{''.join(kept)}", f"Design: {'; '.join(design)}"]

    how = []
    if draws_at_random(summary):
        how.append(f"{counted(settings.resamples, 'resample')}, seed {settings.seed}")
    if settings.exact:
        how.append("sampling-level is exact")
    if settings.threshold is not None:
        how.append(f"positive from a score of {settings.threshold:g}")
    if settings.better:
        how.append(f"{settings.better} is better")
    if settings.hypothesis:
        how += [f"margin {summary.margin:g}"] if summary.margin else []
        how += [f"{settings.method[0]} gives p and the verdict"] if settings.method[1:] else []
    return [*lines, f"Method: {'; '.join(how)}"] if how else lines


def changed_verdicts(summary: Summary) -> list[str]:
    """One sentence for each way in which a check changes verdicts."""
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
    """The notes on the analysis and on its rows. Those that differ only in numbers come once."""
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
            place = f"{names.places([first])}, and the CSV has a like note in {more}"
        else:
            place = names.places([row for row, _ in found])
        lines.append(f"Note: {text.rstrip('.')}." + f" This applies to {place}." * bool(place))
    return lines


def failures(summary: Summary) -> list[str]:
    """Why the exit code is not 0."""
    names, settings, lines = _Names(summary), summary.settings, []
    if missing := summary.without_interval:
        lines.append(f"No interval from {settings.method[0]}{names.after(missing, 10)}.")
    if settings.hypothesis and (unmet := summary.unmet):
        lines.append(f"--require {settings.hypothesis.require} is not met{names.after(unmet, 10)}.")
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
        """``, for a; b and 3 more``, to follow a statement; nothing if there is only one."""
        return f", for {self._some(rows, limit)}" if self._total > 1 else ""

    def places(self, rows: Sequence[Row]) -> str:
        """As in ``two-level for a; b, and to crossed for c``; nothing if that says nothing."""
        by_method: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            by_method[row.method].append(row)
        sharing: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for method, own in by_method.items():
            sharing[tuple(map(_result_of, own))].append(method)
        places = []
        for methods in sharing.values():
            results = self._some(by_method[methods[0]], _NAMED_IN_NOTES) * (self._total > 1)
            some_methods = listed(methods) * (len(methods) < self._methods)
            places.append(" for ".join(filter(None, [some_methods, results])))
        return ", and to ".join(places)

    def _some(self, rows: Iterable[Row], limit: int) -> str:
        distinct = list({_result_of(row): row for row in rows}.values())
        if len(distinct) == self._total:
            return f"{'both' if self._total == 2 else f'all {self._total:,}'} {self._noun}"
        rest = f" and {len(distinct) - limit:,} more" if len(distinct) > limit else ""
        return "; ".join(map(self._name, distinct[:limit])) + rest

    def _name(self, row: Row) -> str:
        parts = [
            f"{each.header}=" * (place < self._groups) + each.name(row)
            for place, each in enumerate(self._dimensions)
        ]
        return harmless(" ".join(parts))


def _result_of(row: Row) -> object:
    return row.group, row.score, row.against, row.metric


def _range(counts: Sequence[int], noun: str) -> str:
    least, most = min(counts), max(counts)
    return counted(most, noun) if least == most else f"{least:,} to {most:,} {noun}s"
