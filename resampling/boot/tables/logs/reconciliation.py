"""The mean of each log is compared here with the result that its own tool reports.

One comparison catches custom aggregations, custom grades and logs that were cut short alike.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boot.arrays import Floats
from boot.tables.cells.words import quoted
from boot.tables.formats.source import Source, column_of, rows_chosen, with_columns, with_rows
from boot.tables.logs.declarations import Log, ToolResult
from boot.tables.rows.rows import Rows
from boot_config.errors import InputError
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import with_commas

# Tasks such as RULER give this score to a question that a metric does not apply to.
_PLACEHOLDER = -1
# Some aggregations round their result to this many decimals.
_DECIMALS = 4
_MOST_SHOWN = 5


class Comparison(NamedTuple):
    """A tool's result, and the mean of the rows that it is about."""

    source: Source
    log: Log
    result: ToolResult
    mean: float

    @property
    def is_known(self) -> bool:
        return not (math.isnan(self.result.value) or math.isnan(self.mean))

    @property
    def agrees(self) -> bool:
        stated = self.result.value
        if not self.is_known:
            # There is no number to contradict, and missing scores are asked about later.
            return True
        return (
            math.isclose(self.mean, stated, rel_tol=1e-6) or round(self.mean, _DECIMALS) == stated
        )

    def __str__(self) -> str:
        result = self.result
        rows = "".join(f" for {key}={quoted(*values)}" for key, values in result.rows.items())
        return (
            f"{self.source.name}: {self.log.tool} reports {result.value:.6g} as "
            f"{quoted(result.name)}{rows}, but the mean of the scores is {self.mean:.6g}"
        )

    @property
    def cause(self) -> str:
        log, result = self.log, self.result
        if log.departure:
            return f"The cause is that {log.departure}."
        questions = len(self.source.cells(log.id_column).unique())
        if log.size and log.size != questions:
            return f"The file holds {questions:,} questions, but {log.size:,} were evaluated."
        if math.isclose(100 * self.mean, result.value, rel_tol=1e-3):
            return "The task seems to report a percentage."
        if not result.is_mean:
            return "The task computes that result in a way of its own, which is not a mean."
        if log.reducer != "mean" and not log.reduced:
            return f"The log lacks the outcomes of its reducer of epochs, {quoted(log.reducer)}."
        return "The task may turn grades into numbers in its own way, or scores were edited later."


def compare(
    source: Source, log: Log, scores: Sequence[str], fill: float | None = None
) -> list[Comparison]:
    """Compare each result of these score columns. Missing scores count as `fill`, if given."""
    comparisons = []
    for column in scores:
        if results := [result for result in log.results if result.column == column]:
            values = _numbers(source, column)
            if fill is not None:
                values = np.where(np.isnan(values), fill, values)
            for result in results:
                chosen = values[rows_chosen(source, result.rows) & ~np.isnan(values)]
                mean = float(chosen.mean()) if len(chosen) else math.nan
                comparisons.append(Comparison(source, log, result, mean))
    return comparisons


def without_placeholders(source: Source, log: Log, scores: Sequence[str]) -> Source:
    """Leave out the questions that no chosen score applies to, as the tool's result shows."""
    is_idle = []
    for column in scores if log.may_omit_scores else ():
        if not (comparisons := compare(source, log, [column])):
            return source
        is_idle.append(np.asarray(source.cells(column).is_null()))
        if all(comparison.agrees for comparison in comparisons):
            continue
        values = _numbers(source, column)
        cells = column_of(np.where(values == _PLACEHOLDER, np.nan, values))
        blanked = with_columns(source, {column: cells})
        if all(comparison.agrees for comparison in compare(blanked, log, [column])):
            source = blanked
            is_idle[-1] = is_idle[-1] | (values == _PLACEHOLDER)
    if not is_idle or not (is_left_out := np.logical_and.reduce(is_idle)).any():
        return source
    note = f"Questions whose score is absent or -1 were left out, as in {log.tool}'s result"
    return replace(with_rows(source, np.flatnonzero(~is_left_out)), notes=[*source.notes, note])


def disagreement(differing: Sequence[Comparison], logs: Mapping[Source, Log]) -> InputError:
    """The error that shows both numbers, the likely cause and the ways to go on."""
    first = differing[0]
    lines = [f"  {comparison}. {comparison.cause}" for comparison in differing[:_MOST_SHOWN]]
    if len(differing) > _MOST_SHOWN:
        lines.append(f"  {len(differing) - _MOST_SHOWN:,} more results differ.")
    answers = [Answer({"metric": "mean"}, "take the mean of the scores all the same")]
    for name in first.log.metrics[:_MOST_SHOWN]:
        if _agrees_everywhere(logs, name):
            answers.append(Answer({"score": with_commas([name])}, "its mean is the tool's result"))
    tasks = dict.fromkeys(comparison.log.task for comparison in differing)
    if any(log.task not in tasks for log in logs.values()):
        answers.append(Answer({"where": f"task!={with_commas(list(tasks))}"}, "leave that out"))
    text = f"The interval would not be for the number that {first.log.tool} reports. What is meant?"
    question = Question("metric", text, (), answers)
    return OpenQuestions(first.source.name, [question], "\n".join(lines))


def _agrees_everywhere(logs: Mapping[Source, Log], column: str) -> bool:
    try:
        found = [compare(source, log, [column]) for source, log in logs.items()]
    except InputError:
        return False
    return all(found) and all(comparison.agrees for of_log in found for comparison in of_log)


def _numbers(source: Source, column: str) -> Floats:
    rows = Rows.read([source], [column], [column])
    values = rows.numbers(column)
    if values.ndim > 1:
        raise InputError(f"{rows.place(0, column)}: this is a list. Name another with --score.")
    return values
