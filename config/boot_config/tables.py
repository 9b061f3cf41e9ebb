"""These options say how to read score tables."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from boot_config.formats import FormatSettings
from boot_config.options import (
    COMMA_LIST,
    WITHOUT_REPEATS,
    Text,
    Whole,
    as_list,
    between,
    flag,
    split_at,
)

MAX_FOLDS = 1_000_000
_CONTRADICTIONS = (
    ("item", "no_item"),
    ("weight", "no_weight"),
    ("time", "no_time"),
    ("drop_missing", "fill_missing"),
)

Names = Annotated[Sequence[Text], COMMA_LIST, WITHOUT_REPEATS]


def _conditions(value: object) -> dict[str, tuple[str, ...]]:
    """Turn ``COL=V1,V2`` texts, or a mapping, into the values allowed per column.

    ``COL!=V`` gives the key ``COL!``, whose values are those to leave out. A comparison with a
    number or a date, such as ``COL>=5``, gives the key ``COL>=``.
    """
    if isinstance(value, Mapping):
        return {str(column): tuple(map(str, as_list(kept))) for column, kept in value.items()}
    allowed: dict[str, tuple[str, ...]] = {}
    for condition in as_list(value):
        column, equals, values = str(condition).partition("=")
        if bound := re.fullmatch(r"([^=]+?) *([<>]=?) *(-?[.\d][^=]*)", str(condition)):
            allowed[bound[1].strip() + bound[2]] = (bound[3],)
            continue
        if not equals or not column.strip():
            raise ValueError("write COLUMN=VALUE, such as attack=none")
        allowed[column.strip()] = (*allowed.get(column.strip(), ()), *split_at(",", values))
    return allowed


def split_condition(key: str) -> tuple[str, str]:
    """The column of a key of --where, and its operator: "", "!", "<", "<=", ">" or ">="."""
    found = re.search(r"(!|[<>]=?)$", key)
    if found is None:
        return key.strip(), ""
    return key[: found.start()].strip(), found[0]


Conditions = Annotated[Mapping[str, Sequence[str]], BeforeValidator(_conditions)]


def _by_column(value: object) -> dict[str, str]:
    """Turn ``COL=TEXT`` texts, or a mapping, into the pattern or formula for each column."""
    if isinstance(value, Mapping):
        return {str(column): str(pattern) for column, pattern in value.items()}
    patterns: dict[str, str] = {}
    for entry in as_list(value):
        column, equals, pattern = str(entry).partition("=")
        if not equals or not column.strip() or column.strip() in patterns:
            raise ValueError("begin with a column's name and =, and name each column once")
        patterns[column.strip()] = pattern
    return patterns


ByColumn = Annotated[Mapping[str, str], BeforeValidator(_by_column)]


def with_commas(names: Sequence[object]) -> str:
    """Several names as the value of one option."""
    return ",".join(str(name).replace(",", r"\,") for name in names)


def _joined(value: object) -> object:
    return with_commas(value) if isinstance(value, list | tuple) else value


# One column, or several with commas between them.
IdColumns = Annotated[Text | None, BeforeValidator(_joined)]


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
        default=None,
        title="FILE",
        description="Table of the labels or clusters, joined on the item.",
    )
    positive: Text | None = Field(
        default=None, title="VALUE", description="The label that means positive."
    )
    score: Names = Field(
        default=(),
        title="COLS",
        description="Score columns, also as 'c*' or 'p_{class}'; higher means positive.",
    )
    flip: Names = Field(default=(), title="COLS", description="Scores where lower means positive.")
    multilabel: bool = Field(
        default=False, description="An item may have several labels, each with its own score."
    )
    denominator: Annotated[Sequence[Text], COMMA_LIST] = Field(
        default=(), title="COLS", description="Column that a ratio divides by, or one per score."
    )
    event: Text | None = Field(
        default=None, title="COL", description="Column that says whether the event was observed."
    )
    weight: Text | None = Field(default=None, title="COL", description="Column of row weights.")
    no_weight: bool = Field(default=False, description="Give every row the weight 1.")
    no_item: bool = Field(default=False, description="Runs share no items: each row is its own.")
    cluster_by: Names = Field(
        default=(), title="COLS", description="Items that share these values are drawn together."
    )
    time: Text | None = Field(
        default=None, title="COL", description="Column that puts the items in order of time."
    )
    no_time: bool = Field(default=False, description="The order in time does not matter.")
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, description="How to read dates such as 01/02/2024."
    )
    folds: Annotated[Whole | None, between(2, MAX_FOLDS)] = Field(
        default=None, title="K", description="Each run was tested on 1/K of the data."
    )
    by: Names = Field(default=(), title="COLS", description="Further columns to report apart.")
    repeats_over: Names = Field(
        default=(), title="COLS", description="Columns in which the rows of one item differ."
    )
    keep_repeats: bool = Field(
        default=False, description="Take rows with the same key as further rows of that item."
    )
    where: Conditions = Field(
        default={},
        title="COL=V1,V2",
        description="Keep only these rows; also !=, < or >=. Repeat for more columns.",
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
    alias: Conditions = Field(
        default={},
        title="COL=NAMES",
        description="Other names of one column, in other files or sheets, as in id=image_name.",
    )
    melt: Names = Field(
        default=(),
        title="PATTERNS",
        description="Make rows of columns, whose names say what each is: '{item}', 'fold{run}'.",
    )
    explode: Names = Field(
        default=(), title="COLS", description="Make a row of each entry of these columns' lists."
    )
    extract: ByColumn = Field(
        default={},
        title="COL=PATTERN",
        description="Take columns from the cells of COL, as in 'name={model}_seed{run}'.",
    )
    compute: ByColumn = Field(
        default={},
        title="COL=FORMULA",
        description="Make a column by arithmetic, as in 'score=abs(forecast - y) / y'.",
    )
    ignore: Names = Field(default=(), title="COLS", description="Columns to leave out altogether.")
    drop_missing: bool = Field(
        default=False, description="Drop rows whose score is missing, and report how many."
    )
    fill_missing: Text | None = Field(
        default=None,
        title="X",
        description="A missing score, or a row that one model lacks, counts as X.",
    )
    keep_summary_rows: bool = Field(
        default=False, description="Rows with names such as mean or total are data."
    )
    case_sensitive: bool = Field(
        default=False, description="Ids that differ only in case are different ids."
    )

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        for one, other in _CONTRADICTIONS:
            if getattr(self, one) and getattr(self, other):
                raise ValueError(
                    f"{flag(one)} and {flag(other)} contradict each other. Give one of them."
                )
        return self

    @property
    def filtered_columns(self) -> list[str]:
        return [split_condition(key)[0] for key in self.where]

    @property
    def label_file(self) -> Path | None:
        return self.labels
