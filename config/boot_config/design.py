"""A `Design` says what a simulated study looks like.

A row's score is a sum of independent random effects, as in Roe and Metz's model of reader studies:

    negative:  shift[run]                             + item + cell + noise
    positive:  shift[run] + separation − run_effect   − item − cell − noise

An item has one effect as a positive and another as a negative, and keeps both in every run. So
items still matter when labels are redrawn, where a plain offset would cancel between the classes.
"""

from dataclasses import dataclass, fields
from typing import Literal

# One value for all scores, or one per score.
PerScore = float | tuple[float, ...]

SCORE_NAMES = "defghijklm"


@dataclass(frozen=True)
class Detector:
    """One score's part of a `Design`, which explains the fields."""

    auc: float
    run_sd: float
    shift_sd: float
    item_sd: float
    cell_sd: float
    noise_sd: float
    skew: float
    levels: int


@dataclass(frozen=True)
class Design:
    """A population of runs and items, and how many of each a study draws."""

    runs: int = 10
    items: int = 60
    rows_per_item: int = 1
    # shared: every run sees all `items`. ragged: each sees its own 30% to 90% of them.
    # disjoint: each has `items` of its own.
    overlap: Literal["shared", "ragged", "disjoint"] = "shared"

    # Whether an item keeps its label in every run.
    labels: Literal["fixed", "redrawn"] = "fixed"
    # Whether the rows of one item are labelled apart, as one exam is for several diagnoses.
    label_per_row: bool = False
    prevalence: float = 0.3

    # The true pooled AUC of each score, ties included. The scores are named d, e, f and so on.
    auc: tuple[float, ...] = (0.8, 0.75)
    # Standard deviations of the effects; only their ratios matter to a rank metric.
    run_sd: PerScore = 0.15  # moves a run's positives, and so its AUC
    shift_sd: PerScore = 0.0  # moves all of a run's scores
    item_sd: PerScore = 0.7
    cell_sd: PerScore = 0.0  # run × item, shared by that item's rows in that run
    noise_sd: PerScore = 0.7
    # Correlation between the scores' effects. What they have in common cancels in a difference.
    run_common: float = 0.5
    item_common: float = 0.5
    noise_common: float = 0.3

    # Skewness of every effect but the shift. The long tail holds bad runs and misleading items.
    skew: PerScore = 0.0
    # Scores are rounded to this many ratings, 0 to levels − 1. With 0 they stay continuous.
    levels: int | tuple[int, ...] = 0
    # Standard deviation of the logarithm of an item's weight. With 0 there are no weights.
    weight_sd: float = 0.0

    @property
    def detectors(self) -> dict[str, Detector]:
        """Each score's own parameters, by its name."""
        given = [getattr(self, field.name) for field in fields(Detector)]
        per_score = [
            value if isinstance(value, tuple) else (value,) * len(self.auc) for value in given
        ]
        return {
            SCORE_NAMES[position]: Detector(*values)
            for position, values in enumerate(zip(*per_score, strict=True))
        }
