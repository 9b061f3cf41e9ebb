"""A heading says what was computed, from which data, and what the intervals allow for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from boot.methods.registry import known_methods
from boot.report.cells import counted, joined_with_and
from boot.report.names import common_baseline, has_one_score, metric_name, score_name
from boot.results.summary import Row, Summary
from boot_config.tables import split_condition

# A column that is named after one of these lends the heading its noun.
_PEOPLE = ("reader", "observer", "rater")
_RUN_NOUNS = (*_PEOPLE, "seed", "fold", "split", "trial", "experiment")
_ITEM_NOUNS = (
    *("question", "case", "patient", "subject", "user", "exam", "image", "query", "document"),
    *("sentence", "utterance", "sample", "example", "prompt", "problem", "task", "proposal"),
)
_MOST_NAMED = 8
_OPERATORS = {
    "": "",
    "!": " not",
    "<": " below",
    "<=": " at most",
    ">": " above",
    ">=": " at least",
}


class Nouns(NamedTuple):
    """What the table itself calls its runs and its items."""

    run: str
    item: str

    @property
    def plurals(self) -> dict[str, str]:
        return {"runs": f"{self.run}s", "items": re.sub("y$", "ie", self.item) + "s"}


def nouns_of(summary: Summary) -> Nouns:
    def noun(column: str | None, known: Sequence[str], otherwise: str) -> str:
        name = re.sub(r"s?[ _.-]?(id|idx|index)?$", "", (column or "").casefold(), count=1)
        return name if name in known else otherwise

    roles = summary.roles
    return Nouns(noun(roles.run, _RUN_NOUNS, "run"), noun(roles.item, _ITEM_NOUNS, "item"))


def statistic_name(summary: Summary, row: Row | None = None) -> str:
    """Name the statistic of one row or of all, as in ``difference in AUC, averaged over runs``."""
    name = metric_names([row] if row else summary.rows)
    if summary.has_pairs:
        name = f"difference in {name}"
    if is_averaged(summary):
        name += f", averaged over {nouns_of(summary).plurals['runs']}"
    return name


def metric_names(rows: Iterable[Row]) -> str:
    return joined_with_and([metric_name(row) for row in {row.metric: row for row in rows}.values()])


def is_averaged(summary: Summary) -> bool:
    return any(row.average == "runs" for row in summary.rows)


def could_be_averaged(summary: Summary) -> bool:
    """Say whether there are several runs of several rows, so that pooling is a choice."""
    return any(1 < row.runs < row.rows for row in summary.rows)


def capitalised(text: str) -> str:
    """Capitalise a word. A name such as ``pass@5`` or ``my_metric`` stays as it is."""
    return text[:1].upper() + text[1:] if re.match(r"[a-z-]+([ ,]|$)", text) else text


def level_name(level: float) -> str:
    return f"{level * 100:.10g}%"


def interval_name(summary: Summary) -> str:
    name = f"{level_name(summary.settings.level)} confidence intervals"
    return f"simultaneous {name}" if summary.is_simultaneous else name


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
    shown = interval_name(summary)
    if any(row.rank for row in summary.rows):
        shown += " and ranges of ranks"
    return f"{statistic}, with {shown}"


def columns_line(summary: Summary) -> str:
    """Say which column got which role, and which got none."""
    roles, label = summary.roles, summary.roles.label
    scores = {name: None for row in summary.rows for name in (row.score, row.against) if name}
    if label and roles.positive is not None:
        label += f" (positive: {roles.positive})"
    used = {
        "run": roles.run,
        "item": roles.item,
        "fold": None if roles.fold in (roles.run or "").split(",") else roles.fold,
        "clusters": ",".join(roles.cluster_by),
        "time": roles.time,
        "label": label,
        "weight": roles.weight,
        **{role: ",".join(columns) for role, columns in roles.inputs.items()},
        "model": roles.model_column,
        "scores" if len(scores) > 1 else "score": _first_few(list(scores)),
        "flipped": ",".join(roles.flipped),
        "groups": ",".join(roles.groups),
        "repeats": ",".join(roles.repeats_over),
    }
    line = "Columns: " + ", ".join(f"{role}={name}" for role, name in used.items() if name)
    return f"{line}. Not used: {_first_few(roles.unused, ', ')}" if roles.unused else line


def heading(summary: Summary) -> list[str]:
    """Return the lines under the title: the size of the data, the design and the method."""
    data = f"Data: {sizes(summary)}."
    if summary.settings.where:
        data += f" Only rows where {conditions(summary, 'is')}."
    if tool := summary.roles.agrees_with:
        data += f" The mean of each log agrees with the result that {tool} reports."
    lines = [data]
    if design := " ".join(design_sentences(summary)):
        lines.append(f"Design: {design}")
    return [*lines, f"Method: {' '.join(_method_sentences(summary))}"]


def conditions(summary: Summary, verb: str) -> str:
    """Put --where into words, as in ``split is test and label is not -100``."""
    clauses = []
    for key, values in summary.settings.where.items():
        column, operator = split_condition(key)
        shown = " or ".join(value or "empty" for value in values)
        clauses.append(f"{column} {verb}{_OPERATORS[operator]} {shown}")
    return joined_with_and(clauses)


def sizes(summary: Summary) -> str:
    """Count the data, as in ``6 groups of 10 to 12 runs, 60 items and 2,400 rows``."""
    # A mean over groups has their rows again.
    rows, nouns = [r for r in summary.rows if all(r.group)] or summary.rows, nouns_of(summary)
    runs, items = ([getattr(row, name) for row in rows] for name in ("runs", "items"))
    counts = []
    if max(runs) > 1:
        counts.append(_span(runs, nouns.run, nouns.plurals["runs"]))
    if any(row.items > 1 and row.rows > row.runs for row in rows):
        counts.append(_span(items, nouns.item, nouns.plurals["items"]))
    if not counts or any(row.rows > max(row.runs, row.items) for row in rows):
        counts.append(_span([row.rows for row in rows], "row", "rows"))
    text = joined_with_and(counts)
    if positives := [row.positives for row in rows if row.positives is not None]:
        text += f" ({_span(positives, 'positive', 'positives')})"
    groups = len({row.group for row in rows})
    return f"{groups:,} groups of {text}" if groups > 1 else text


def design_sentences(summary: Summary) -> Iterator[str]:
    """Say what was taken as paired, as fixed and as random, by the deciding method."""
    settings, nouns = summary.settings, nouns_of(summary)
    rows, plurals = [rows[0] for rows in summary.comparisons], nouns.plurals
    units = []
    if any(row.runs > 1 for row in rows):
        units.append("runs")
    if any(row.items > 1 and row.rows > row.runs for row in rows):
        units.append("items")
    if settings.compares_scores:
        yield from _pairing(summary, units)
    random = [f"new {plurals[unit]}" for unit in units if unit not in settings.fixed]
    if len(random) == 2:
        allows_for = known_methods()[rows[0].method].allows_for.format(**plurals)
        yield f"The interval allows for {allows_for}."
    elif "runs" not in units and random:
        yield f"The interval allows for {random[0]}, but not for another run of the experiment."
    elif random:
        same = f", with these very {plurals[settings.fixed[0]]}" if settings.fixed else ""
        yield f"The interval allows for {random[0]}{same}."
    if clusters := [row.clusters for row in rows if row.clusters]:
        yield _clusters(summary, clusters)
    if "runs" in units and "runs" not in settings.fixed:
        yield from _training_data(summary, rows)
    if settings.macro:
        yield f"Each value of {settings.macro} counts equally in the mean, and they are fixed."
    if could_be_averaged(summary) and not is_averaged(summary):
        yield f"The rows of all {plurals['runs']} are pooled."
    ranges = {row.range for row in rows if row.has_interval}
    if len(ranges) > 1:
        yield "The limits that each score is taken to have are in the CSV's column `range`."
    elif any(ranges):
        low, high = ranges.pop().split(",")
        if high == "inf":
            yield f"Scores are taken to be {low} or more."
        elif low == "-inf":
            yield f"Scores are taken to be {high} or less."
        else:
            yield f"Scores are taken to lie between {low} and {high}."


def blind_spots(summary: Summary) -> list[str]:
    """Say what the methods leave out, where none beside them accounts for it."""
    methods = [known_methods()[name] for name in summary.settings.method]
    if not summary.shares_items or summary.settings.fixed:
        return []
    if not all(method.blind_spot for method in methods):
        return []
    said = " ".join(f"{method.name} {method.blind_spot}." for method in methods)
    text = f"{said} crossed-t allows for new {{runs}} and new {{items}}."
    return [text.format(**nouns_of(summary).plurals)]


def draws_at_random(summary: Summary) -> bool:
    """Say whether any interval rests on random resamples."""
    enumerated = "sampling-level" if summary.settings.exact else None
    return any(
        row.resamples and row.method != enumerated and row.interval != "exact"
        for row in summary.rows
    )


def _pairing(summary: Summary, units: Sequence[str]) -> Iterator[str]:
    unpaired, plurals = summary.settings.unpaired, nouns_of(summary).plurals
    subject = "Both models" if summary.has_pairs and has_one_score(summary) else "The models"
    if shared := [plurals[unit] for unit in units if unit not in unpaired]:
        rows = ", but each has its own rows" if "rows" in unpaired else ""
        yield f"{subject} were scored on the same {joined_with_and(shared)}{rows}."
    if separate := [plurals[unit] for unit in units if unit in unpaired]:
        yield f"Each model has its own {joined_with_and(separate)}."


def _clusters(summary: Summary, counts: Sequence[int]) -> str:
    roles, items = summary.roles, nouns_of(summary).plurals["items"].capitalize()
    if roles.cluster_by:
        clusters = _span(counts, "cluster", "clusters")
        text = f"{items} with the same {joined_with_and(roles.cluster_by)} are drawn together"
        if roles.time:
            text += ", as are neighbours in time that look alike"
        return f"{text}, in {clusters}."
    blocks = _span(counts, "block", "blocks")
    return f"{items} that are close in time are drawn together, in {blocks}."


def _training_data(summary: Summary, rows: Sequence[Row]) -> Iterator[str]:
    settings, plurals = summary.settings, nouns_of(summary).plurals
    if rows[0].method != "crossed-t":
        return
    if settings.cross_validation:
        kind = f"{settings.folds}-fold cross-validation" if settings.folds else "cross-validation"
        yield f"It also allows for the training data that they share in {kind}."
    elif not (settings.no_cross_validation or nouns_of(summary).run in _PEOPLE) and any(
        row.rows > row.runs > 1
        and (not summary.shares_items or row.items * row.runs > 1.5 * row.rows)
        and not (settings.unpaired or settings.macro)
        for row in rows
    ):
        yield (
            f"The {plurals['runs']} do not all test the same {plurals['items']}, and are taken as "
            "independent experiments. If they are splits of one data set, add --cross-validation."
        )


def _method_sentences(summary: Summary) -> Iterator[str]:
    settings = summary.settings
    deciding, *checks = settings.method
    how = deciding
    if all(rows[0].interval == "exact" for rows in summary.comparisons):
        how += ", which here is the exact binomial interval"
    if checks:
        how += f", with {joined_with_and(checks)} as a check"
    if draws_at_random(summary):
        how += f"; {counted(settings.resamples, 'resample')}, seed {settings.seed}"
    yield f"{how}."
    if settings.exact:
        yield "sampling-level takes every possible draw."
    if settings.threshold is not None:
        yield f"A score of {settings.threshold:g} or more is positive."
    if settings.better:
        yield f"{settings.better.capitalize()} is better."
    if summary.margin:
        yield f"The margin is {summary.margin:g}."


def _first_few(names: Sequence[str], separator: str = ",") -> str:
    text = separator.join(names[:_MOST_NAMED])
    return f"{text} and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else text


def _span(counts: Sequence[int], singular: str, plural: str) -> str:
    least, most = min(counts), max(counts)
    number = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    return f"{number} {singular if most == 1 else plural}"
