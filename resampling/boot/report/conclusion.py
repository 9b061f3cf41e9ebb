"""A conclusion says in a plain sentence what a single comparison, or a leaderboard, has shown."""

import math
from collections.abc import Iterator

from boot.report.heading import level_name
from boot.report.names import metric_name
from boot.report.result_texts import ResultTexts
from boot.results.summary import Row, Summary

_MORE_DATA = "To see how much more data would settle it, run boot power."
# A leaderboard of more groups and metrics leaves its bounds to the CSV summary.
_MOST_WINNERS = 6


def conclusions(summary: Summary) -> list[str]:
    if summary.settings.ranks_scores:
        return list(_winners(summary))
    if len(summary.comparisons) == 1 and summary.rows[0].verdict:
        return [_verdict(summary, summary.comparisons[0][0])]
    return []


def _verdict(summary: Summary, row: Row) -> str:
    texts, metric = ResultTexts(summary), metric_name(row)
    estimate, low, high = (texts.numbers(name, 3)[0] for name in ("estimate", "low", "high"))
    interval = f"{level_name(row.level)} confidence interval"
    numbers = f"{estimate} ({interval} {low} to {high})"
    if summary.settings.against is not None:
        subject = f"The {metric} of {row.score}"
        if row.against:
            subject = f"The difference in {metric} between {row.score} and {row.against}"
        reference, margin = f"{row.reference:g}", f"{summary.margin or 0:g}"
        finding = {
            "higher": f"which is clearly above {reference}.",
            "lower": f"which is clearly below {reference}.",
            "equivalent": f"which is clearly within {margin} of {reference}.",
            "not-worse": f"which is at most {margin} worse than {reference}.",
            "inconclusive": f"so it could be above or below {reference}. {_MORE_DATA}",
        }
        return f"{subject} is {numbers}, {finding[row.verdict]}"
    first, second, better = row.score, row.against, summary.better(row)
    difference = f"the difference in {metric} is {numbers}"
    if row.verdict == "equivalent":
        return f"{first} and {second} are equivalent within {summary.margin:g}: {difference}."
    if row.verdict == "not-worse":
        return f"{first} is at most {summary.margin:g} worse than {second}: {difference}."
    if row.verdict == "inconclusive":
        if row.low == row.high:
            return "The data show no variation, so they can't say how certain the difference is."
        below, above = low.lstrip("-"), high.lstrip("-")
        return (
            f"The data do not show which is {'better' if better else 'higher'}. The {metric} of "
            f"{first} could be anything from {below} lower to {above} higher than that of {second} "
            f"({interval}). {_MORE_DATA}"
        )
    nearest, furthest = (low, high) if row.verdict == "higher" else (high, low)
    by = f"by {estimate.lstrip('-')} ({interval} {nearest.lstrip('-')} to {furthest.lstrip('-')})"
    if better is None:
        return f"The {metric} of {first} is {row.verdict} than that of {second}, {by}."
    winner, loser = (first, second) if row.verdict == better else (second, first)
    return f"{winner} is better than {loser}: its {metric} is {better} {by}."


def _winners(summary: Summary) -> Iterator[str]:
    deciding = [rows[0] for rows in summary.comparisons]
    numbers = [n for n, row in enumerate(deciding) if not math.isnan(row.selection_bound)]
    if len(numbers) > _MOST_WINNERS:
        return
    bounds = ResultTexts(summary).numbers("selection_bound", 3)
    for number in numbers:
        row = deciding[number]
        place = " ".join(map("=".join, zip(summary.roles.groups, row.group, strict=True)))
        side = "at least" if summary.better(row) == "higher" else "at most"
        yield (
            f"{row.score} comes first{f' for {place}' if place else ''}, which may partly be luck. "
            f"Allowing for that, its true {metric_name(row)} is {side} {bounds[number]} "
            f"({level_name((1 + row.level) / 2)} confidence)."
        )
