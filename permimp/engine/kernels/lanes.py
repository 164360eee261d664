"""A numba type for all the lanes of one value, which LLVM maps to the machine's vectors.

Left to itself, LLVM keeps short loops over lanes in memory and cannot turn a comparison into
a bit mask. Positions are flat, in C-contiguous arrays, and are not checked.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.cgutils import get_or_insert_function, int32_t, ir, voidptr_t
from numba.extending import models, register_model

from permimp.engine.kernels.loading import source_stamp
from permimp.engine.shuffles import LANES
from permimp.engine.workload import Array, Indices

intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic
ALL_LANES = 2**LANES - 1
u: Any = np.uint64
"""An unsigned position skips numba's test for a negative one."""
# Kernels allocate nothing, and so need no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile without the GIL, and cache the code if any folder can be written to."""
    function.__qualname__ += f"_{source_stamp()}"
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:
        return numba.njit(function, nogil=True, **_OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile into the kernels that call it."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def all_lanes(donors: Indices) -> Indices:
    """Widen donors to the shape (rows, LANES), with the row itself in the unused lanes."""
    filled = np.repeat(donors[:, :1], LANES, axis=1)
    filled[:, : donors.shape[1]] = donors
    return filled


def aligned(shape: tuple[int, ...], dtype: type = np.float64) -> Array:
    """An empty array that starts on a cache line; a vector across two lines costs double."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


_DOUBLES = Lanes(types.float64)
_MASK = ir.IntType(LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, position: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = context.get_value_type(Lanes(kind.dtype))
    return builder.bitcast(builder.gep(data, [position]), vector.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), LANES)(None))


def _call(builder: Any, name: str, result: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    element = arguments[0].type.element.intrinsic_name
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}{element}")
    return builder.call(function, arguments)


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    """The lanes that start at a position."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return Lanes(array.dtype)(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, position: Any, value: Any) -> Any:
    """Write lanes from a position on."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.intp, value), build


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to bring a position into the cache. One outside the array does no harm."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into every level of the cache, as data.
        builder.call(function, [address, int32_t(0), int32_t(3), int32_t(1)])

    return types.void(array, types.intp), build


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return Lanes(value)(value), lambda _, builder, __, values: _spread(builder, values[0])


@intrinsic
def at_most(_: Any, left: Any, right: Any) -> Any:
    """A bit mask of the lanes in which left <= right."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<=", *values), _MASK)

    return types.uint32(left, right), build


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the lanes whose bit is set, and `other` in the rest."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        flags = builder.bitcast(values[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(flags, *values[1:])

    return chosen(types.uint32, chosen, other), build


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """With one rounding, on machines that can."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", values[0].type, values)

    return left(left, right, addend), build


@intrinsic
def magnitude(_: Any, value: Any) -> Any:
    """Each lane's absolute value."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _call(builder, "fabs", values[0].type, values)

    return _DOUBLES(value), build


@intrinsic
def largest(_: Any, value: Any) -> Any:
    """The largest of the lanes, none of which may be NaN."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        call = _call(builder, "vector.reduce.fmax", ir.DoubleType(), values)
        call.fastmath.add("nnan")
        return call

    return types.float64(value), build


@intrinsic
def tagged(_: Any, value: Any, room: Any, tag: Any) -> Any:
    """Put an integer into the low bits that `room` marks, so that it is sorted along."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.VectorType(ir.IntType(64), LANES))
        kept = builder.and_(bits, _spread(builder, builder.not_(values[1])))
        return builder.bitcast(builder.or_(kept, _spread(builder, values[2])), values[0].type)

    return _DOUBLES(value, types.int64, types.int64), build


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest bit that is set."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


def _binary(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        return left(left, right), lambda _, builder, __, values: emit(builder, *values)

    return operation


lesser = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
plus = _binary(lambda builder, a, b: builder.fadd(a, b))
minus = _binary(lambda builder, a, b: builder.fsub(a, b))
