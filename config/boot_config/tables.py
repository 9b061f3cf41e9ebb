"""Options that say how to read score tables."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from boot_config.errors import InputError
from boot_config.formats import FormatSettings
from boot_config.options import COMMA_LIST, WITHOUT_REPEATS, Text, as_list, derived, flag, split_at

Names = Annotated[Sequence[Text], COMMA_LIST, WITHOUT_REPEATS]


def _conditions(value: object) -> dict[str, tuple[str, ...]]:
    """Turn ``COL=V1,V2`` texts, or a mapping, into the values allowed per column."""
    if isinstance(value, Mapping):
        return {str(column): tuple(map(str, as_list(kept))) for column, kept in value.items()}
    allowed: dict[str, tuple[str, ...]] = {}
    for condition in as_list(value):
        column, equals, values = str(condition).partition("=")
        if not equals or not column.strip():
            raise ValueError("write COLUMN=VALUE, such as attack=none")
        allowed[column.strip()] = (*allowed.get(column.strip(), ()), *split_at(",", values))
    return allowed


Conditions = Annotated[Mapping[str, Sequence[str]], BeforeValidator(_conditions)]


def with_commas(names: Sequence[object]) -> str:
    """Several names as the value of one option."""
    return ",".join(str(name).replace(",", r"\,") for name in names)


def _joined(value: object) -> object:
    return with_commas(value) if isinstance(value, list | tuple) else value


# One column, or several with commas between them.
IdColumns = Annotated[Text | None, BeforeValidator(_joined)]


class OptionsNeeded(InputError):  # noqa: N818
    """A refusal that further `options` are likely to mend. A switch has the value True."""

    def __init__(self, cause: str, options: Mapping[str, str | bool] | None = None) -> None:
        self.cause, self.options = cause, options or {}
        pairs = ((flag(name), value) for name, value in self.options.items())
        # The options as a command line has them.
        self.words = [word for pair in pairs for word in pair if isinstance(word, str)]
        super().__init__(cause + f"\nLikely options: {shlex.join(self.words)}" * bool(options))


@dataclass(frozen=True)
class Needs:
    """What a command needs from the tables, beyond the options for reading them."""

    # Scores that must exist: columns, or values of --model-column.
    scores: tuple[str, ...] = ()
    # Whether the usual scores (--score, the default columns, or every model) are read as well.
    usual_scores: bool = True
    # What the label column holds: two classes and a known positive, any classes, or numbers.
    # "any" takes what there is, and columns of text as predicted classes.
    target: Literal["none", "binary", "class", "real", "any"] = "binary"
    # Whether a plain score column holds class names.
    predicted_classes: bool = False
    # Those of "runs", "items" and "rows" that the models do not share.
    unpaired: tuple[str, ...] = ()
    # Whether two scores are needed and none was named: d and e, or else the only two.
    pair: bool = False
    # Whether all of --score, or all models, are compared with each other.
    every_score: bool = False
    # The column of tasks to average over.
    macro: str | None = None

    @property
    def compares(self) -> bool:
        return self.pair or self.every_score or bool(self.scores)


class TableSettings(FormatSettings):
    """Which columns play which role, and which rows to keep."""

    run: IdColumns = Field(
        default=None, title="COLS", description="Column of the run: a seed, fold or reader."
    )
    item: IdColumns = Field(
        default=None, title="COLS", description="Column of the item: a question or case."
    )
    label: Text | None = Field(default=None, title="COL", description="Column of the true class.")
    labels: Path | None = Field(
        default=None, title="FILE", description="Table of the labels, joined on the item."
    )
    positive: Text | None = Field(
        default=None, title="VALUE", description="The label that means positive."
    )
    score: Names = Field(
        default=(),
        title="COLS",
        description="Score columns, or 'p_{class}'; higher means positive.",
    )
    flip: Names = Field(default=(), title="COLS", description="Scores where lower means positive.")
    weight: Text | None = Field(default=None, title="COL", description="Column of row weights.")
    no_weight: bool = Field(default=False, description="Give every row the weight 1.")
    no_item: bool = Field(default=False, description="Runs share no items: each row is its own.")
    by: Names = Field(default=(), title="COLS", description="Further columns to report apart.")
    repeats_over: Names = Field(
        default=(), title="COLS", description="Columns in which the rows of one item differ."
    )
    keep_repeats: bool = Field(
        default=False, description="Take rows with the same key as further rows of that item."
    )
    where: Conditions = Field(
        default={}, title="COL=V1,V2", description="Keep only these rows. Repeat for more columns."
    )
    control: Conditions = Field(
        default={}, title="COL=V", description="Rows with V join every group of --by COL."
    )
    model_column: Text | None = Field(
        default=None, title="COL", description="Long layout: each value of COL becomes a score."
    )
    name_pattern: str | None = Field(
        default=None,
        title="PATTERN",
        description="Take columns from file names, as in '{platform}_r{run}'.",
    )
    drop_missing: bool = Field(
        default=False, description="Drop rows whose score is missing, and report how many."
    )
    case_sensitive: bool = Field(
        default=False, description="Ids that differ only in case are different ids."
    )

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.item and self.no_item:
            raise ValueError("--item and --no-item contradict each other. Give one of them.")
        if self.weight and self.no_weight:
            raise ValueError("--weight and --no-weight contradict each other. Give one of them.")
        return self

    @property
    def label_file(self) -> Path | None:
        return self.labels

    @derived
    def needs(self) -> Needs:
        return Needs()
