"""The unused columns are read and coded here when the check for dependence asks for them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from boot.arrays import Integers, renumber
from boot.design.study import UnusedColumn
from boot.tables.cells.numbers import CellError
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.headers import DISCRETE
from boot.tables.rows.rows import Rows
from boot.tables.rows.values import ranks_of
from boot_config.errors import InputError


class UnusedColumns:
    """The unused columns of the sorted rows of a part. Each file is read once for all groups."""

    def __init__(self, rows: Rows, roles: Assignment) -> None:
        self._rows, self._roles = rows.copy(converted=False), roles

    @cached_property
    def coded(self) -> list[UnusedColumn]:
        unused = set(self._roles.unused)
        # The first cells show most columns of fractions, which are then never read.
        discrete = self._roles.headers.holding("nothing", *DISCRETE)
        names = [name for name in discrete if name in unused]
        self._rows.fetch(names)
        found = []
        for name in names:
            # A column that cannot even be read as text holds no ids.
            with suppress(InputError):
                found.append(self._code(name))
            self._rows.forget(name)
        return [column for column in found if column and column.codes.max() >= 0]

    def _code(self, name: str) -> UnusedColumn | None:
        """Code a column by its numbers or times, or else as text. One with fractions gives None."""
        rows, contents = self._rows, self._roles.headers.contents(name)
        # A cell below the first rows may be neither a number nor a time.
        with suppress(InputError, CellError, pa.ArrowException):
            if contents in ("whole numbers", "nothing"):
                values = rows.numbers(name)
                whole = np.rint(values)
                if (whole < values).any() or (whole > values).any():
                    return None
                if np.abs(values).max() < 2**53:
                    return UnusedColumn(name, renumber(whole.astype(np.int64))[0], is_numeric=True)
            if contents in ("whole numbers", "timestamps"):
                ranks = ranks_of(rows, self._roles, name)
                return UnusedColumn(name, ranks, is_numeric=True, is_time=contents == "timestamps")
        ids = rows.ids(name)
        return UnusedColumn(name, ids.codes - np.int32(ids.has_empty), is_numeric=False)


@dataclass(frozen=True)
class UnusedColumnsOfGroup:
    """This is what `Group.unused_columns` holds."""

    columns: UnusedColumns
    rows: slice | Integers

    def __call__(self) -> Iterator[UnusedColumn]:
        for column in self.columns.coded:
            codes, distinct = renumber(column.codes[self.rows])
            yield column._replace(codes=codes - np.int32(distinct[0] < 0))

    def __reduce__(self) -> tuple[Any, ...]:
        # A group that is sent to a worker arrives with None here, and so without the tables.
        return type(None), ()
