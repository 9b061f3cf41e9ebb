"""An `Assignment` records which column has which role, and the questions that are still open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from boot.tables.cells.words import caseless
from boot.tables.needs import Needs
from boot.tables.roles.headers import Headers
from boot.tables.vocabulary import kind_of
from boot_config import columns
from boot_config.questions import Answer, Question
from boot_config.tables import TableSettings

CLASS = "{class}"
# The columns of runs and models that paths give, unless an option calls them `run` and `model`.
FILE_NAME = "file name"
FILE_PATH = "file path"
# The column of what else the names of files differ in. It takes the first name that is free.
FILE_COLUMNS = ("file", "source_file")


@dataclass
class Assignment:
    """The roles of the columns, which are spelled as in the tables."""

    headers: Headers
    settings: TableSettings
    needs: Needs
    # Whether the user gave several paths.
    has_several_roots: bool
    questions: list[Question] = field(default_factory=list)
    run: list[str] = field(default_factory=list)
    item: list[str] = field(default_factory=list)
    label: str | None = None
    weight: str | None = None
    # The columns, or patterns of columns, that hold the scores. With a `model`, there is one.
    scores: list[str] = field(default_factory=list)
    # Each score that the options named -> its spelling in `scores`, or among the `models`.
    spelling: dict[str, str] = field(default_factory=dict)
    # Each pattern such as 'p_{class}' -> its columns, with the class that each one names.
    patterns: dict[str, dict[str, str]] = field(default_factory=dict)
    # Those of `scores` that hold predicted classes.
    predicted: list[str] = field(default_factory=list)
    model: str | None = None
    # The values of `model` that are to be read, in their order.
    models: list[str] = field(default_factory=list)
    # The scores or models in which lower means positive.
    flipped: list[str] = field(default_factory=list)
    # The columns to report apart. The column of `macro` may be among them, but makes no group.
    shown_groups: list[str] = field(default_factory=list)
    macro: str | None = None
    repeats: list[str] = field(default_factory=list)
    clusters: list[str] = field(default_factory=list)
    time: str | None = None
    fold: str | None = None
    # Role -> its column for each of the `scores`, for the further columns that a metric reads.
    inputs: dict[str, list[str]] = field(default_factory=dict)
    # (Column, whether its rows are kept and not left out) -> the values that --where names.
    where: dict[tuple[str, bool], list[str]] = field(default_factory=dict)
    # The rest of --where, which compares or names row numbers: a column, an operator and values.
    row_tests: list[tuple[str, str, Sequence[str]]] = field(default_factory=list)
    control: dict[str, Sequence[str]] = field(default_factory=dict)
    # The name of the column for what the names of files differ in, besides runs and models.
    file: str = FILE_COLUMNS[0]
    # The columns that were made of the names of files.
    from_names: set[str] = field(default_factory=set)
    # The columns on which a file of labels is joined -> their names in that file.
    label_keys: dict[str, str] = field(default_factory=dict)

    @property
    def groups(self) -> list[str]:
        return [name for name in self.shown_groups if name != self.macro]

    @property
    def unasked_dataset(self) -> str | None:
        """The column `dataset`, if it divides the results by its name alone."""
        if "dataset" in map(caseless, self.settings.by):
            return None
        return next((name for name in self.groups if caseless(name) == "dataset"), None)

    @property
    def apart(self) -> list[str]:
        """The columns whose values are never pooled."""
        return [*self.groups, *filter(None, (self.model, self.macro))]

    @property
    def cell(self) -> list[str]:
        """The columns within whose values each item has one row."""
        return [*self.apart, *self.run, *self.repeats]

    @property
    def stored_run(self) -> list[str]:
        """The columns of the run that do not come from the names of files."""
        return [name for name in self.run if name not in self.from_names]

    @property
    def has_models(self) -> bool:
        """Whether a column names the models, or is being asked for."""
        return bool(self.model) or self.asks("model_column", "extract")

    @property
    def is_item_open(self) -> bool:
        return not (self.item or self.settings.no_item)

    @property
    def items_are_tasks(self) -> bool:
        """Whether the item is a column such as `dataset`, or was a row of column names."""
        is_melted = any("{item}" in text or "{" not in text for text in self.settings.melt)
        if is_melted and self.item == [columns.ITEM[0]]:
            return True
        return bool(self.item) and all(kind_of(name) == "task" for name in self.item)

    @property
    def has_numeric_label(self) -> bool:
        """Whether the cells of the label are read as numbers, and not as names of classes."""
        has_several = self.settings.multilabel or self.label in self.patterns
        return self.needs.target == "real" or has_several

    @property
    def compares_columns(self) -> bool:
        """Whether the scores that a comparison names are columns, and not models."""
        return not self.model and any(name in self.spelling for name in self.needs.scores)

    @property
    def unused(self) -> list[str]:
        """The columns that have no role, and that neither a condition nor a join uses."""
        used = set(map(caseless, [*self.settings.where, *self.settings.filtered_columns]))
        used.update(map(caseless, [*self.label_keys.values(), self.fold or ""]))
        return [name for name in self.headers.unused if caseless(name) not in used]

    def ask(
        self, option: str, text: str, *alternatives: Answer, candidates: Sequence[str] = ()
    ) -> None:
        """Note a question. One about a column gets its candidates later, from the cells."""
        self.questions.append(Question(option, text, candidates, alternatives))

    def asks(self, *options: str) -> bool:
        return any(question.option in options for question in self.questions)

    def columns_of(self, name: str) -> list[str]:
        """The columns of a pattern, or else the one of this name."""
        return list(self.patterns.get(name, [name]))


def class_in(name: str, pattern: str) -> str | None:
    """Return the class that a column's name holds under a pattern such as 'p_{class}', if any."""
    before, _, after = map(re.escape, pattern.partition(CLASS))
    match = re.fullmatch(f"(?i){before}(.+){after}", name)
    return match[1] if match else None
