"""This module gives kernels vectors, so that one expression computes a whole block of resamples.

They are LLVM's own vector type, so they stay in registers and compile to whatever instructions the
processor has, with the same results everywhere. Operators work lane by lane; a scalar on the
right is converted to the vector's type. Loads and stores are not bounds-checked.
"""

import math
import operator
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

# A block has this many resamples. The number is part of the definition of the random streams.
LANES = 64
# This is the length of a short vector. So many 64-bit words hold 16 random bits for each lane.
QUARTER = LANES // 4

_CACHE_LINE = 64

Vector = Any
Scalar = TypeVar("Scalar", bound=np.generic)


def aligned_empty(shape: tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    """Return an unfilled array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, space, -space.__array_interface__["data"][0] % _CACHE_LINE)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(name=f"Vector({dtype}, {count})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _as_vector(context: Any, builder: Any, value: Any, source: Any, target: _VectorType) -> Any:
    if isinstance(source, _VectorType):
        return value
    blank = ir.Constant(context.get_value_type(target), ir.Undefined)
    scalar = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), target.count)(None))


def _define(symbol: Any, for_integers: str, for_floats: str = "", compare: str = "") -> None:
    def typer(left: Any, right: Any) -> _VectorType | None:
        if isinstance(left, _VectorType) and (right == left or isinstance(right, types.Number)):
            return _VectorType(types.boolean, left.count) if compare else left
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, other = signature.args
        emit = getattr(builder, for_floats if vector.dtype == types.float64 else for_integers)
        operands = values[0], _as_vector(context, builder, values[1], other, vector)
        return emit(compare, *operands) if compare else emit(*operands)

    type_callable(symbol)(lambda _context: typer)
    lower_builtin(symbol, _VectorType, types.Any)(lower)


# Integer lanes are unsigned.
for _name, *_instructions in (
    ("add", "add", "fadd"),
    ("sub", "sub", "fsub"),
    ("mul", "mul", "fmul"),
    ("truediv", "", "fdiv"),
    ("and_", "and_"),
    ("or_", "or_"),
    ("xor", "xor"),
    ("lshift", "shl"),
    ("rshift", "lshr"),
):
    _define(getattr(operator, _name), *_instructions)
    _define(getattr(operator, f"i{_name.rstrip('_')}"), *_instructions)
for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("eq", "==")):
    _define(getattr(operator, _name), "icmp_unsigned", "fcmp_ordered", _sign)


def _row_address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    """Return the address of a vector in an array that is taken as a flat list of such vectors."""
    array, row = signature.args[:2]
    data = context.make_array(array)(context, builder, values[0]).data
    index = context.cast(builder, values[1], row, types.intp)
    first = builder.gep(data, [builder.mul(index, index.type(vector.count))])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _loader(count: int) -> Any:
    def load(_typing: Any, array: Any, row: Any) -> Any:
        vector = _VectorType(array.dtype, count)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _row_address(context, builder, signature, values, vector)
            return builder.load(address, align=1, typ=context.get_value_type(vector))

        return vector(array, row), emit

    return intrinsic(load)


# load(array, row): row number `row` of a C-contiguous array whose last axis is the lanes.
load = _loader(LANES)
load_half = _loader(LANES // 2)
load_quarter = _loader(QUARTER)


def _store(_typing: Any, array: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row_address(context, builder, signature, values, vector), align=1)

    return (types.void(array, row, vector), emit) if array.dtype == vector.dtype else None


def _prefetch(_typing: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _row_address(context, builder, signature, values, _VectorType(array.dtype, LANES))
        number = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = number(0), number(3), number(1)
        pointer = builder.bitcast(address, cgutils.voidptr_t)
        builder.call(function, [pointer, for_reading, keep_close, is_data])

    return types.void(array, row), emit


def _broadcaster(count: int) -> Any:
    def broadcast(_typing: Any, scalar: Any) -> Any:
        vector = _VectorType(scalar, count)

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return _as_vector(context, builder, values[0], scalar, vector)

        return vector(scalar), emit

    return intrinsic(broadcast)


def _float_function(name: str) -> Any:
    def apply(_typing: Any, vector: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            shape = ir.FunctionType(values[0].type, [values[0].type])
            symbol = f"llvm.{name}.v{vector.count}f64"
            function = cgutils.get_or_insert_function(builder.module, shape, symbol)
            return builder.call(function, values)

        return vector(vector), emit

    return intrinsic(apply)


def _convert(_typing: Any, vector: Any, dtype: Any) -> Any:
    result = _VectorType(dtype.instance_type, vector.count)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        target = context.get_value_type(result)
        if result == vector:
            return values[0]
        if result.dtype == types.float64:
            # Most processors convert only signed integers in one step, and weights stay below 2³¹.
            whole = ir.VectorType(ir.IntType(32), vector.count)
            return builder.sitofp(builder.zext(values[0], whole), target)
        widens = target.element.width > values[0].type.element.width
        return (builder.zext if widens else builder.trunc)(values[0], target)

    return result(vector, dtype), emit


def _reinterpret(_typing: Any, vector: Any, dtype: Any) -> Any:
    bits = vector.count * vector.dtype.bitwidth
    result = _VectorType(dtype.instance_type, bits // dtype.instance_type.bitwidth)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(result))

    return result(vector, dtype), emit


def _where(_typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if_set = _as_vector(context, builder, values[1], chosen, otherwise)
        return builder.select(values[0], if_set, values[2])

    return otherwise(mask, chosen, otherwise), emit


def _bits_of(_typing: Any, mask: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.uint64(mask), emit


def _first_lane(_typing: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.extract_element(values[0], ir.IntType(32)(0))

    return vector.dtype(vector), emit


store = intrinsic(_store)  # store(array, row, vector)
prefetch = intrinsic(_prefetch)  # prefetch(array, row): start to fetch what `load` will read
broadcast = _broadcaster(LANES)  # broadcast(scalar): that value in every lane
broadcast_quarter = _broadcaster(QUARTER)
sqrt = _float_function("sqrt")
floor = _float_function("floor")
convert = intrinsic(_convert)  # convert(vector, dtype): the same values
reinterpret = intrinsic(_reinterpret)  # reinterpret(vector, dtype): the same bits
where = intrinsic(_where)  # where(mask, vector or scalar, vector)
bits_of = intrinsic(_bits_of)  # bits_of(mask): an integer whose bit i is lane i
first_lane = intrinsic(_first_lane)
