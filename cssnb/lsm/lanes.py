"""Eight single-precision numbers that a kernel treats as one, in one processor register.

LLVM vectorises long loops well, but the loops over a classroom's actors are too short for it.
``load(array, index)`` reads the eight numbers that start at ``index``; arithmetic works on them as
on a NumPy array; ``store`` and ``add`` write them back. Nothing checks bounds.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ..jit import VECTORISE, helper, intrinsic

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _Lanes()


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    # An empty instruction stops LLVM from unrolling the loop, which slows a short one down.
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    index = cgutils.unpack_tuple(builder, args[1])
    first = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(first, _VECTOR.as_pointer())


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A value as lanes: a number is copied to each."""
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    one = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def load(typer: Any, array: Any, index: Any) -> Any:
    """The lanes of a contiguous float32 array that start at a tuple of indices."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _lanes(array, types.UniTuple(types.intp, array.ndim)), build


@intrinsic
def store(typer: Any, array: Any, index: Any, value: Any) -> Any:
    """Write lanes, or one number to each of them."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = _spread(context, builder, value, args[2])
        builder.store(lanes, _address(context, builder, signature, args), align=4)

    return types.void(array, types.UniTuple(types.intp, array.ndim), value), build


@intrinsic
def add(typer: Any, array: Any, index: Any, value: Any) -> Any:
    """Add lanes to those in an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        total = builder.fadd(builder.load(address, align=4), args[2], flags=["contract"])
        builder.store(total, address, align=4)

    return types.void(array, types.UniTuple(types.intp, array.ndim), _lanes), build


@intrinsic
def spread(typer: Any, number: Any) -> Any:
    """One number in every lane."""
    return _lanes(number), lambda context, builder, _, args: _spread(
        context, builder, number, *args
    )


@intrinsic
def sqrt(typer: Any, value: Any) -> Any:
    """The square root of each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return _lanes(_lanes), build


@intrinsic
def total(typer: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [builder.extract_element(args[0], ir.IntType(32)(i)) for i in range(LANES)]
        while len(parts) > 1:
            parts = [builder.fadd(a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return types.float32(_lanes), build


def _arithmetic(function: Any, instruction: str) -> None:
    @type_callable(function)
    def accepts(typer: Any) -> Any:
        return lambda a, b: _lanes if a == b == _lanes else None

    @lower_builtin(function, _Lanes, _Lanes)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


@helper(fastmath=VECTORISE)
def dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    """The dot product of two long rows, which LLVM vectorises unaided."""
    result = np.float32(0)
    for i in range(len(a)):
        result += a[i] * b[i]
    return result
