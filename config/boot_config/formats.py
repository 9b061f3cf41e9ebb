"""These options describe files that don't say everything about themselves."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from boot_config.options import COMMA_LIST, Settings, Text


def _known_encoding(name: str | None) -> str | None:
    try:
        if name is not None:
            "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("name a text encoding, such as cp1252, gb18030 or shift_jis") from None
    return name


def _distinct(names: Sequence[str]) -> Sequence[str]:
    if len(set(names)) < len(names):
        raise ValueError("give each column a name of its own")
    return names


class FormatSettings(Settings):
    """How a file becomes a table."""

    columns: Annotated[Sequence[Text], COMMA_LIST, AfterValidator(_distinct)] = Field(
        default=(), title="NAMES", description="Name all the columns of files without a header."
    )
    label_columns: Annotated[Sequence[Text], COMMA_LIST, AfterValidator(_distinct)] = Field(
        default=(), title="NAMES", description="Name all the columns of the file of --labels."
    )
    records: Text | None = Field(
        default=None,
        title="PATH",
        description="Where the rows are: lines (1:14), a JSON list, a sheet or an R object.",
    )
    array_columns: Literal["items", "runs", "classes"] | None = Field(
        default=None, description="What the columns of 2-D arrays stand for."
    )
    encoding: Annotated[str | None, AfterValidator(_known_encoding)] = Field(
        default=None, title="NAME", description="Encoding of text files that are not Unicode."
    )
