"""An exponential and a logarithm that LLVM can vectorise, which the C library's cannot be.

Both are single precision, with a relative error below 3e-7. Use them inside loops compiled with
``fastmath=VECTORISE``.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from .jit import helper

f32 = np.float32


@intrinsic
def _as_float(context: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(types.float32))

    return types.float32(types.int32), build


@intrinsic
def _as_bits(context: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(types.int32))

    return types.int32(types.float32), build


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
    return series * _as_float(np.int32((np.int32(k) + 127) << 23))


@helper(fastmath={"contract"}, forceinline=True)
def log32(x: np.float32) -> np.float32:
    """log(x) for a positive, finite x, as k log 2 + 2 artanh((m − 1)/(m + 1)) with x = 2^k m."""
    k = np.int32(np.int32(_as_bits(x) - 0x3F3504F3) >> 23)  # puts m in [√½, √2)
    m = _as_float(np.int32(_as_bits(x) - (k << 23)))
    s = (m - f32(1)) / (m + f32(1))
    t = s * s
    series = f32(2) + t * (f32(2 / 3) + t * (f32(2 / 5) + t * f32(2 / 7)))
    return f32(k) * f32(0.6931471805599453) + s * series
