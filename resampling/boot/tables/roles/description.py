"""What each column holds is described here, for the user who has to answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boot.tables.cells.labels import class_of
from boot.tables.cells.numbers import MISSING, is_text, matches
from boot.tables.cells.words import natural_key
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.headers import NUMERIC, Contents, contents_of
from boot.tables.rows.rows import Rows
from boot_config.errors import InputError

_MOST_DESCRIBED = 200
_MOST_SHOWN = 30
_MOST_ROWS = 100_000
_MOST_CLASSES = 50
_LONGEST_EXAMPLE = 30
# Five cells, and then their widths.
_LAYOUT = "  {0:{5}}  {1:{6}}  {2:>{7}}  {3:{8}}  {4:{9}}"


@dataclass(frozen=True)
class Description:
    """What a column holds."""

    name: str
    contents: Contents
    distinct: int = 0
    has_gaps: bool = False
    example: str = ""
    # Its values, if they are few enough to be classes.
    values: Sequence[str] = ()
    holds_probabilities: bool = False

    @property
    def classes(self) -> set[str]:
        return set(map(class_of, self.values))


def describe_columns(rows: Rows, roles: Assignment) -> tuple[list[Description], str]:
    """Describe the first columns and all that have a role. Return them as a table of text too."""
    headers, sample = roles.headers, rows
    if len(rows) > _MOST_ROWS:
        sample = rows.subset(np.sort(np.random.default_rng(0).choice(len(rows), _MOST_ROWS, False)))
    names = [name for name in headers.names if name and name not in roles.from_names]
    described = {*names[:_MOST_DESCRIBED], *headers.taken}
    wanted = [name for name in names if name in described and headers.is_everywhere(name)]
    sample.fetch(wanted)
    columns = [_describe(sample, name) for name in wanted]

    cells = [("column", "holds", "distinct", "for example", "role")]
    for column in columns[:_MOST_SHOWN]:
        example = " ".join(column.example.split())
        if len(example) > _LONGEST_EXAMPLE:
            example = example[:_LONGEST_EXAMPLE] + "..."
        role = headers.taken.get(column.name, "").removeprefix("--")
        cells.append((column.name, column.contents, f"{column.distinct:,}", example, role))
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [_LAYOUT.format(*line, *widths).rstrip() for line in cells]
    if len(names) > _MOST_SHOWN:
        lines.append(f"  There are {len(names):,} columns in all.")
    if len(rows) > _MOST_ROWS:
        lines.append(f"  The counts are those of {_MOST_ROWS:,} of the {len(rows):,} rows.")
    return columns, "\n".join(lines)


def _describe(rows: Rows, name: str) -> Description:
    try:
        contents = contents_of(rows.cells(name), rows.sources[0].decimal_comma)
        if contents in ("nothing", "lists", "objects"):
            return Description(name, contents, holds_probabilities=contents == "lists")
        ids = rows.ids(name)
        numbers = rows.numbers(name) if contents in NUMERIC else np.array([np.inf])
    except InputError:
        return Description(name, "objects")
    is_gap = matches(ids.values, MISSING) if is_text(ids.values) else np.zeros(ids.count, bool)
    distinct, values = int(np.count_nonzero(~is_gap)), []
    if distinct <= _MOST_CLASSES and contents != "numbers":
        values = sorted((ids.names[code] for code in np.flatnonzero(~is_gap)), key=natural_key)
    example = ids.name_at(int(is_gap[ids.codes].argmin()))
    is_in_range = bool(np.nanmin(numbers) >= 0 and np.nanmax(numbers) <= 1)
    return Description(name, contents, distinct, bool(is_gap.any()), example, values, is_in_range)
