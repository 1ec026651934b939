"""Narrow constants and the ops on levels, for the late harness and in NumPy."""

import ml_dtypes
import numpy as np
from late_harness import emit, op, random, tensor_type

NAMES = {"int8": "i8", "uint8": "ui8", "int16": "i16", "int32": "i32"}
NAMES |= {"float16": "f16", "bfloat16": "bf16", "float32": "f32"}
BF16 = ml_dtypes.bfloat16


def stored(values, dtype=None):
    array = np.asarray(values, dtype)
    kind = tensor_type(array.shape, NAMES[array.dtype.name])
    return emit(f'late.constant dense<"0x{array.tobytes().hex()}"> : {kind}', kind)


def levels(*shape, dtype="i1", most=None):
    """Returns integers of which many are at the ends of their range, where sums would saturate."""
    info = np.iinfo(dtype)
    low, high = (info.min, info.max) if most is None else (-most, most)
    ends = random.choice([low, high], shape)
    return np.where(random.random(shape) < 0.5, ends, random.integers(low, high, shape)).astype(
        dtype
    )


def quantize(x, scale, zero):
    zero = stored(zero)
    return op("quantize", x, stored(scale, "f4"), zero, to=zero.element)


def dequantize(x, scale, zero):
    return op("dequantize", x, stored(scale, "f4"), stored(zero), to="f32")


def center(x, zero):
    return op("sub", op("cast", x, to="i32"), op("cast", stored(zero), to="i32"))
