"""These options say where results go. None of them changes a result."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from boot_config.options import Settings, Text, as_list, checked, split_at

Format = Literal["table", "csv", "json", "markdown", "latex"]
SummaryFormat = Literal[Format, "methods"]
PlotKind = Literal["forest", "trend", "roc", "replicates"]

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
# A CSV file under one of these names would mislead whoever opens it.
_OTHER_SUFFIXES = (
    *FIGURE_SUFFIXES,
    *(".json", ".jsonl", ".md", ".tex", ".html", ".tsv", ".toml", ".py"),
    *(".xls", ".xlsx", ".parquet", ".feather", ".gz", ".zip"),
)


def _file_name(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value or value.endswith(("/", os.sep)):
        raise ValueError("name a file, not a folder")
    # A shell leaves the ~ in --out=~/a.csv as it is.
    return os.path.expanduser(value)  # noqa: PTH111  (a Path raises for an unknown user)


def _csv_name(path: Path) -> Path:
    if str(path) == "-":
        raise ValueError("give a file name; --format csv prints the CSV on standard output")
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise ValueError(
            "this file is written as CSV, so end its name with .csv. "
            "--format prints JSON, Markdown or LaTeX, and --plot draws a figure"
        )
    return path


def _ending_with(*suffixes: str) -> AfterValidator:
    remedy = f"end the file's name with {' or '.join(suffixes)}"
    return checked(lambda path: path.suffix.lower() in suffixes, remedy)


def _new_names(value: object) -> dict[str, str]:
    """Turn ``OLD=NEW`` texts, or a mapping, into each old name's new one."""
    if isinstance(value, Mapping):
        return {str(old): str(new) for old, new in value.items()}
    pairs = [split_at("=", str(entry)) for entry in as_list(value)]
    if not all(pair[0] and pair[1:] and pair[-1] for pair in pairs):
        raise ValueError("write OLD=NEW, such as d=Ours")
    return {old: "=".join(new) for old, *new in pairs}


_FilePath = Annotated[Path, BeforeValidator(_file_name)]
CsvPath = Annotated[_FilePath, AfterValidator(_csv_name)]
FigurePath = Annotated[_FilePath, _ending_with(*FIGURE_SUFFIXES)]
ParquetPath = Annotated[_FilePath, _ending_with(".parquet", ".pq")]


class TableOutputSettings(Settings):
    """What a command shows and writes."""

    out: CsvPath | None = Field(default=None, title="FILE", description="Where the CSV goes.")
    format: Format = Field(default="table", description="What standard output shows.")
    quiet: bool = Field(default=False, description="Show no progress and no notes.")


class OutputSettings(TableOutputSettings):
    plot: FigurePath | None = Field(
        default=None, title="FILE", description="Draw a figure: .png, .svg or .pdf."
    )


class DisplaySettings(Settings):
    """How tables and figures arrange and name the results. CSV and JSON stay as they are."""

    pivot: Text | None = Field(
        default=None,
        title="COL",
        description="Spread a group column, score or metric across the table, or along a trend.",
    )
    rename: Annotated[Mapping[str, str], BeforeValidator(_new_names)] = Field(
        default={},
        title="OLD=NEW",
        description="Print a score, metric, group or column under another name. Repeat for more.",
    )

    def printed_name(self, name: str) -> str:
        return self.rename.get(name, name)


class FigureSettings(DisplaySettings):
    """Options of `boot.plot`."""

    kind: PlotKind = Field(default="forest", description="What to draw.")


class TextSettings(DisplaySettings):
    """Options of `boot.table`."""

    format: SummaryFormat = Field(
        default="table", description="As in the terminal; methods is a paragraph for a paper."
    )


class SummaryOutputSettings(DisplaySettings, OutputSettings):
    """What `ci`, `diff` and `rank` show and write."""

    format: SummaryFormat = Field(  # type: ignore[assignment]
        default="table",
        description="What standard output shows; methods is a paragraph for a paper.",
    )
    plot_kind: PlotKind | None = Field(
        default=None, description="What --plot draws; forest by default."
    )
    save_replicates: ParquetPath | None = Field(
        default=None, title="FILE", description="Write the resampled values as Parquet."
    )

    @model_validator(mode="after")
    def _refuse_kind_without_file(self) -> Self:
        if self.plot_kind and not self.plot:
            raise ValueError(
                f"--plot-kind {self.plot_kind} needs a file. Add --plot {self.plot_kind}.png."
            )
        return self

    @property
    def needs_replicates(self) -> bool:
        return self.save_replicates is not None or self.plot_kind == "replicates"
