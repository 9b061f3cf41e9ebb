"""These are the options, defaults and limits of `bagging-demo`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from boot_config import defaults
from boot_config.analysis import RandomSettings
from boot_config.errors import InputError
from boot_config.options import COMMA_LIST, Real, Settings, Text, Whole, between, checked, flag
from boot_config.output import FigurePath
from boot_config.tables import Names

OUT_FOLDER = defaults.OUTPUT_FOLDER / "bagging"

TRAIN_SIZE = 120
TEST_SIZE = 600
NOISE = 0.08
# Fewer training sets often can't tell the fall in the deep tree's sd from chance.
SETS = 100
# Splits reuse a table's rows, so more of them add little.
SPLITS = 20
DEEP_DEPTH = 12
# The first training set shows these ensemble sizes, whatever --trees says.
SHOWN_TREES = (10, 50, 100)
# The part of a table that a split holds out, unless a size is given.
TEST_SHARE = 0.25

MIN_POINTS = 10
MAX_POINTS = 1_000_000
MAX_TREES = 10_000
MAX_SIZES = 10
MAX_SETS = 1_000
MAX_CLASSES = 20
MAX_CATEGORIES = 50
MAX_CELLS = 50_000_000  # rows × features of a table
MAX_KEPT_VOTES = 10_000_000  # sets × test points × classes, which are held in memory
MAX_WORK = 2_000_000_000  # trees grown × (training points × features + test points)

Vote = Literal["hard", "soft"]
Points = Annotated[Whole | None, between(MIN_POINTS, MAX_POINTS)]
_BELOW_HALF = checked(
    lambda p: 0 <= p < 0.5, f"give a fraction from 0 to below 0.5, such as {NOISE}"
)


def _ascending(sizes: Sequence[int]) -> tuple[int, ...]:
    if not 1 <= len(set(sizes)) <= MAX_SIZES:
        raise ValueError(f"give from 1 to {MAX_SIZES} sizes")
    return tuple(sorted(set(sizes)))


class BaggingSettings(RandomSettings):
    """Options of `bagging-demo`."""

    train_size: Points = Field(
        default=None,
        title="N",
        description=f"Training points: {TRAIN_SIZE}, or {1 - TEST_SHARE:.0%} of --data.",
    )
    test_size: Points = Field(
        default=None,
        title="N",
        description=f"Test points: {TEST_SIZE}, or {TEST_SHARE:.0%} of --data.",
    )
    trees: Annotated[
        Sequence[Annotated[Whole, between(2, MAX_TREES)]], COMMA_LIST, AfterValidator(_ascending)
    ] = Field(
        default=(50,),
        title="B",
        description="Bagged trees to compare with a single tree. Takes several sizes.",
    )
    sets: Annotated[Whole | None, between(2, MAX_SETS)] = Field(
        default=None,
        title="N",
        description=f"Fresh training sets: {SETS}. Or random splits of --data: {SPLITS}.",
    )
    noise: Annotated[Real | None, _BELOW_HALF] = Field(
        default=None, title="P", description=f"Chance that a label is flipped; {NOISE} by default."
    )
    slope: Real | None = Field(
        default=None, title="A", description="Make the boundary the line x2 = A * x1."
    )
    max_features: Annotated[Whole | None, between(1, MAX_POINTS)] = Field(
        default=None,
        title="N",
        description="Features the forest tries per split; by default the square root of all.",
    )
    vote: Vote = Field(
        default="hard", description="Sum the trees' classes, or their class probabilities."
    )
    # A path, or in Python a DataFrame, which this package must not import.
    data: Any = Field(
        default=None, title="FILE", description="Your own table, in place of synthetic points."
    )
    label: Text | None = Field(
        default=None, title="COL", description="Column of --data that holds the class."
    )
    features: Names = Field(
        default=(), title="COLS", description="Columns to learn from. By default all but ids."
    )
    ignore: Names = Field(default=(), title="COLS", description="Columns not to learn from.")
    item: Text | None = Field(
        default=None,
        title="COL",
        description="Rows with one value here, such as a patient, stay on one side of a split.",
    )
    drop_missing: bool = Field(
        default=False, description="Drop rows whose label is missing, and report how many."
    )
    encoding: str | None = Field(
        default=None, title="NAME", description="Encoding of a text file that is not Unicode."
    )

    @model_validator(mode="after")
    def _refuse_misfits(self) -> Self:
        if self.data is None:
            for name in ("label", "features", "ignore", "item", "drop_missing", "encoding"):
                if getattr(self, name):
                    raise ValueError(f"{flag(name)} applies to your own table. Add --data FILE.")
            self.check_size(self.train_size or TRAIN_SIZE, self.test_size or TEST_SIZE, 2, 2)
            return self
        for name in ("noise", "slope"):
            if getattr(self, name) is not None:
                raise ValueError(f"{flag(name)} shapes synthetic points only. Drop it, or --data.")
        if not self.label:
            raise ValueError("--data needs the column that holds the class. Add --label COL.")
        if self.features and self.ignore:
            raise ValueError("--features and --ignore both choose columns. Give one of them.")
        return self

    @property
    def source(self) -> str | None:
        """The table as messages name it."""
        if self.data is None:
            return None
        return str(self.data) if isinstance(self.data, str | PathLike) else "the table"

    @property
    def set_count(self) -> int:
        return self.sets or (SETS if self.data is None else SPLITS)

    @property
    def shown_trees(self) -> tuple[int, ...]:
        """The ensemble sizes of the first training set."""
        return tuple(sorted({*SHOWN_TREES, *self.trees}))

    def check_size(self, train: int, test: int, features: int, classes: int) -> None:
        """Refuse an experiment that these data cannot carry, or that is past the limits."""
        if (self.max_features or 1) > features:
            raise InputError(
                f"--max-features {self.max_features}: give a whole number from 1 to {features}, "
                "the number of features."
            )
        if (votes := self.set_count * test * classes) > MAX_KEPT_VOTES:
            raise InputError(
                f"{self.set_count:,} sets × {test:,} test points × {classes} classes is "
                f"{votes:,}, past the limit of {MAX_KEPT_VOTES:,}. Lower --sets or --test-size."
            )
        trees = self.shown_trees[-1] + (self.set_count - 1) * self.trees[-1]
        if (work := trees * (train * features + test)) > MAX_WORK:
            raise InputError(
                f"{trees:,} trees × ({train:,} training points × {features:,} features + {test:,} "
                f"test points) is {work:,}, past the limit of {MAX_WORK:,}. "
                "Lower --trees, --sets or --train-size."
            )


class BaggingOutputSettings(Settings):
    """Where `bagging-demo` writes."""

    out: Path = Field(default=OUT_FOLDER, title="DIR", description="Folder for the CSV files.")
    plot: FigurePath | None = Field(
        default=None,
        title="FILE",
        description="Draw the boundaries and accuracy by trees: .png, .svg or .pdf.",
    )
    quiet: bool = Field(default=False, description="Show no progress and no notes.")
