"""The formulas of --compute are worked out here, for all rows at once.

Python's parser reads a formula, but never runs it: only arithmetic on columns is understood. That
keeps a plan from running code, which `pandas.eval` would not.
"""

import ast
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from boot.tables.cells.ids import ids_of
from boot.tables.cells.numbers import CellError, numbers_of
from boot.tables.cells.words import ColumnNames, quoted
from boot.tables.formats.source import Source
from boot.tables.rows.rows import POSITION, Rows
from boot_config.columns import ROW
from boot_config.errors import InputError

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "round": np.rint,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
}
_LONGEST_FORMULA = 500
_MOST_DIGITS = 17
# Names that Python's parser would not take stand between backticks, as in pandas.
_STRING_OR_NAME = re.compile(r"""'[^']*'|"[^"]*"|`([^`]+)`""")


def computed(source: Source, formula: str) -> pa.Array:
    """The formula's value in each row. It is missing wherever a cell that it uses is."""
    return _Formula(source, formula).values()


class _Formula:
    def __init__(self, source: Source, text: str) -> None:
        self._source, self._text = source, text
        self._in_backticks: dict[str, str] = {}

    def values(self) -> pa.Array:
        if len(self._text) > _LONGEST_FORMULA:
            raise self._error(f"it has more than {_LONGEST_FORMULA} characters")
        try:
            tree = ast.parse(_STRING_OR_NAME.sub(self._as_python, self._text).strip(), mode="eval")
        except (SyntaxError, ValueError):
            raise self._error("it is not a formula") from None
        with np.errstate(all="ignore"):
            values = self._number(tree.body)
        if np.ndim(values) != 1:
            raise self._error("it names no column with one number in each cell")
        return pa.array(values)

    def _as_python(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        stand_in = f"__column{len(self._in_backticks)}"
        self._in_backticks[stand_in] = match[1]
        return stand_in

    def _number(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as value):
                # The sign turns True into 1. As text, a huge integer becomes inf, not an error.
                return np.float64(str(+value))
            case ast.Name():
                return self._read(node, lambda cells: numbers_of(cells, self._source.decimal_comma))
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](self._number(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](self._number(left), self._number(right))
            case ast.Call(ast.Name("round"), [number, ast.Constant(value=int() as digits)], []):
                return np.round(self._number(number), min(digits, _MOST_DIGITS))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                if len(arguments) == _FUNCTIONS[name].nin:
                    return _FUNCTIONS[name](*map(self._number, arguments))
            case ast.Compare(left, [operator], [right]) if type(operator) in _OPERATORS:
                return self._compare(left, _OPERATORS[type(operator)], right)
        raise self._error(f"{quoted(ast.unparse(node))} is not understood")

    def _compare(self, left: ast.expr, compare: np.ufunc, right: ast.expr) -> Any:
        """Give 1 or 0. Only == and != take text."""
        try:
            one, other = self._number(left), self._number(right)
            is_missing = np.isnan(one) | np.isnan(other)
        except InputError:
            if compare not in (np.equal, np.not_equal):
                raise
            one, other = self._text_of(left), self._text_of(right)
            is_missing = (one == "") | (other == "")
        return np.where(is_missing, np.nan, compare(one, other))

    def _text_of(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Constant):
            return np.array(str(node.value), object)
        if not isinstance(node, ast.Name):
            return self._number(node)
        ids = self._read(node, ids_of)
        return np.array(ids.names, object)[ids.codes]

    def _read(self, node: ast.Name, convert: Callable[[pa.ChunkedArray], Any]) -> Any:
        source, name = self._source, self._in_backticks.get(node.id, node.id)
        if name == ROW and not source.has(ROW):
            column = POSITION
        else:
            in_path = [key for key in source.constants if source.position(key) is None]
            names = ColumnNames([*source.columns, *in_path])
            column = names.named_by("--compute", name, source.name)
        if column in source.columns:
            cells = source.cells(column)
        else:
            cells = Rows.read([source], []).cells(column)
        try:
            values = convert(cells)
            if getattr(values, "ndim", 1) == 1:
                return values
        except CellError as error:
            raise InputError(f"{source.place(error.row, column)}: {error}") from None
        except pa.ArrowException:
            pass
        raise self._error(f"{quoted(column)} does not hold one value in each cell")

    def _error(self, cause: str) -> InputError:
        return InputError(
            f"--compute {quoted(self._text)}: {cause}. Use columns, numbers, + - * / **, one "
            f"comparison at a time, and {', '.join(_FUNCTIONS)}. Put a name such as `val loss` "
            "between backticks."
        )
