"""This module says what a metric is, and what it gives when it is bound to a score."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from boot.arrays import Floats
from boot.design.sample import Draws
from boot.metrics.inputs import MetricInput

Formula = TypeVar("Formula")

UNLIMITED = -math.inf, math.inf
ONE_CLASS = "one class"


class TrueCurve(NamedTuple):
    """This is a simulated score's true ROC curve from (0, 0) to (1, 1), and its true mean."""

    fpr: Floats
    tpr: Floats
    prevalence: float
    # Whether the curve's points are a few ratings, not a fine grid.
    has_ties: bool
    mean: float
    # At each point of the curve, the lowest score that counts as positive: from inf down to -inf.
    cutoffs: Floats


class Scan(ABC, Generic[Formula]):
    """A scan is one pass over a sample's rows, which several statistics may share."""

    # How many values it holds at once for each resample and segment, beside the results.
    width = 0
    # The working space that it takes beside those values, however many resamples there are.
    working_bytes = 0

    @abstractmethod
    def fill(
        self, formulas: Mapping[int, Formula], draws: Draws, out: Floats, *, by_run: bool
    ) -> None:
        """Fill `out[column, block, segment, resample]` for each column that has a formula.

        There is one segment of all rows or, with `by_run`, one for each run. NaN means undefined.
        """

    def fill_marginals(self, formulas: Mapping[int, Formula], draws: Draws, out: Floats) -> None:
        """Fill `out` three times, for pooled rows: with all counts, the runs' and the items'."""
        for number, some in enumerate((draws, Draws(runs=draws.runs), Draws(units=draws.units))):
            self.fill(formulas, some, out[number], by_run=False)


@dataclass(frozen=True, eq=False)
class Statistic:
    """A statistic is a metric that is bound to one score of one sample. The adapters make these."""

    scan: Scan[Any]
    # What the scan has to know to give this statistic.
    formula: Any
    # Given `by_run`, it returns each row's influence on its segment's value, up to a common factor.
    influence: Callable[[bool], Floats]
    # The limits of its true value, if these rows narrow those of the metric.
    limits: tuple[float, float] | None = None
    # The limits of its value on any resample, if these rows narrow them further.
    attainable: tuple[float, float] | None = None
    # It returns the share of the weight that the metric rests on, such as the predicted positives'
    # for precision. None stands for the rarer class.
    informative_share: Callable[[], float | None] = lambda: 1.0
    # For a function of counts: it returns how far one event of a kind not yet seen would move it.
    unseen_event: Callable[[], float] = lambda: 0.0
    # It returns the lowest score that counts as positive, if the metric sets one.
    cutoff: Callable[[], float | None] = lambda: None


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric:
    """This holds a metric's declaration and its computation."""

    # As --metric takes it. A name such as ``tpr@F`` stands for a family, and needs `at`.
    name: str
    # As a sentence names it.
    title: str
    # It raises `InputError` for a score that the metric can't read.
    compute: Callable[["Metric", MetricInput], Statistic]
    # What it takes a score column for. Of "scores" it sees only the order.
    reads: Literal["scores", "decisions", "probabilities", "numbers", "counts", "anything"]
    # What the label column must hold. With a score per class, "binary" may have more classes.
    target: Literal["none", "binary", "class", "ordered", "real", "any"]
    # The roles of the further columns that it reads. Each is named by the option of that name.
    inputs: tuple[str, ...] = ()
    limits: tuple[float, float] = (0.0, 1.0)
    better: Literal["higher", "lower"] | None = "higher"
    # Why a set of rows may have no value, in words that follow "runs that have".
    undefined_with: str = "no weight"
    # What other libraries call the very same metric. --metric takes these names too.
    aliases: tuple[str, ...] = ()

    # For a family: it returns the member for the number after the @, or raises `ValueError`.
    at: Callable[["Metric", float], "Metric"] | None = None
    parameter: float = 0.0
    # For decisions from scores: this or more is positive.
    threshold: float | None = None
    # For `boot coverage`: its value on a simulated score, or NaN if that does not define it.
    true_value: Callable[["Metric", TrueCurve], float] = lambda metric, curve: math.nan

    # For a metric that compares rows with each other: its value when all scores tie, or a bound.
    chance: float | None = None
    # For a metric at a cut-off: the label of the rows that set it, and their share past it.
    threshold_tail: tuple[bool, float] | None = None
    # How far towards a limit, as a share of the way, items of a kind not yet seen would take it.
    unseen_effect: float = 1.0
    # Whether its value is one of the scores, and so jumps from one to the next.
    is_order_statistic: bool = False
    # Whether it is the share of hits among some rows, and so binomial where they are independent.
    is_proportion: bool = False
    # Whether it is a mean of placements, for which DeLong's variance holds.
    has_placements: bool = False
    # Whether it needs all the rows of an item together.
    needs_whole_items: bool = False
    # Whether it is defined on the rows of all runs together, and so is not averaged by default.
    is_pooled: bool = False
    # Whether it is defined on the values of all tasks together, which are then its items.
    pools_tasks: bool = False
    # Whether it takes several labels for each row, by their mean.
    takes_multilabel: bool = False
    # The user's own function behind it, if there is one.
    function: Callable[..., Any] | None = None

    def member(self, number: float, **changes: Any) -> "Metric":
        """Return the member of this family that has this number after its @."""
        name = f"{self.name.partition('@')[0]}@{number}"
        title = self.title.format(number)
        return replace(self, name=name, title=title, at=None, parameter=number, **changes)

    @property
    def short_title(self) -> str:
        """The name for the head of a column."""
        if self.reads == "scores" and self.target == "binary":
            return self.name.upper().replace("PAUC", "pAUC")
        return self.name

    @property
    def reads_label(self) -> bool:
        return self.target != "none"

    @property
    def needs_both_classes(self) -> bool:
        return self.undefined_with == ONE_CLASS
