"""These types hold what an evaluation log declares besides its rows, whichever tool wrote it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from boot_config.verdicts import Direction

# Whether each question of a result counts equally, or each of its parts.
Weighting = Literal["questions", "parts"]
# Column -> the values, as text, of the rows that are meant.
RowChoice = Mapping[str, Collection[str]]


class ToolResult(NamedTuple):
    """A number that the tool computed from a score column, and the rows that it is about."""

    column: str
    name: str
    value: float
    rows: RowChoice
    # Whether the log says that it is a mean.
    is_mean: bool


class Contribution(NamedTuple):
    """Some rows of a log, as one part of a result that the tool reports, such as MMLU's total."""

    result: str
    column: str
    rows: RowChoice
    part: str
    # How many parts the result has, and the weightings of them that give the tool's number.
    parts: int = 1
    weightings: frozenset[Weighting] = frozenset({"questions"})


@dataclass(frozen=True)
class Log:
    """What a log declares. Its column `score` repeats the first of the `metrics`."""

    tool: str
    task: str
    # When the evaluation ran.
    date: str
    id_column: str
    metrics: Sequence[str]
    # Returns each id's question, as hashes of more and more of its content.
    questions: Callable[[], Mapping[Any, tuple[str, ...]]]
    # Whether an id is only a question's position in its data set.
    ids_are_positions: bool = True
    # The columns that describe a question with one value, and so may show clusters of questions.
    traits: Sequence[str] = ()
    # Whether a question that a metric does not apply to has no score, or a placeholder.
    may_omit_scores: bool = False
    results: Sequence[ToolResult] = ()
    contributions: Sequence[Contribution] = ()
    # Score column -> which way is good.
    better: Mapping[str, Direction] = field(default_factory=dict)
    # How many questions the tool says it scored.
    size: int | None = None
    # The column by which the tool clusters its standard error.
    cluster: str | None = None
    # How a question's epochs become one score. Unless that is the mean, the tool's own outcomes
    # are in `reduced`, by score column and id.
    reducer: str = "mean"
    reduced: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    # Why the mean of the rows is not meant to equal the tool's result, if so.
    departure: str = ""
