"""Exponentials and logarithms that LLVM can vectorise, which the C library's cannot be.

The relative error is below 3e-7 in single precision and 1e-14 in double. Use them inside loops
compiled with ``fastmath=VECTORISE``.
"""

from typing import Any

import numpy as np
from numba import types

from .jit import helper, intrinsic

f32 = np.float32


@intrinsic
def _recast(context: Any, value: Any) -> Any:
    """The bits of a float as an integer of the same width, or the reverse."""
    kinds: dict[Any, Any] = {types.int32: types.float32, types.int64: types.float64}
    other = (kinds | {v: k for k, v in kinds.items()})[value]

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(other))

    return other(value), build


@helper(fastmath={"contract"}, forceinline=True)
def exp32(x: np.float32) -> np.float32:
    """exp(x) as 2^k · exp(r), with a Taylor series in r. x is clipped to ±87."""
    x = x if x > f32(-87) else f32(-87)
    x = x if x < f32(87) else f32(87)
    k = np.floor(x * f32(1.4426950408889634) + f32(0.5))
    r = x - k * f32(0.693359375) + k * f32(2.1219444e-4)  # log 2 in two parts
    series = f32(1 / 120) + r * f32(1 / 720)
    series = f32(1 / 6) + r * (f32(1 / 24) + r * series)
    series = f32(1) + r * (f32(1) + r * (f32(0.5) + r * series))
    return series * _recast(np.int32((np.int32(k) + 127) << 23))


@helper(fastmath={"contract"}, forceinline=True)
def log32(x: np.float32) -> np.float32:
    """log(x) for a positive, finite x, as k log 2 + 2 artanh((m − 1)/(m + 1)) with x = 2^k m."""
    k = np.int32(np.int32(_recast(x) - 0x3F3504F3) >> 23)  # puts m in [√½, √2)
    m = _recast(np.int32(_recast(x) - (k << 23)))
    s = (m - f32(1)) / (m + f32(1))
    t = s * s
    series = f32(2) + t * (f32(2 / 3) + t * (f32(2 / 5) + t * f32(2 / 7)))
    return f32(k) * f32(0.6931471805599453) + s * series


@helper(fastmath={"contract"}, forceinline=True)
def exp64(x: float) -> float:
    """:func:`exp32` in double precision, for x within ±700."""
    k = np.floor(x * 1.4426950408889634 + 0.5)
    r = x - k * 0.6931471803691238 - k * 1.9082149292705877e-10
    series = 1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800)))
    series = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * series)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * series)))
    return series * _recast(_recast(k + (2.0**52 + 1023)) << 52)


@helper(fastmath={"contract"}, forceinline=True)
def log64(x: float) -> float:
    """:func:`log32` in double precision."""
    k = (_recast(x) - 0x3FE6A09E667F3BCD) >> 52
    m = _recast(_recast(x) - (k << 52))
    s = (m - 1) / (m + 1)
    t = s * s
    series = 2 / 9 + t * (2 / 11 + t * (2 / 13 + t * (2 / 15 + t * (2 / 17))))
    series = 2 + t * (2 / 3 + t * (2 / 5 + t * (2 / 7 + t * series)))
    return np.int32(k) * 0.6931471805599453 + s * series
