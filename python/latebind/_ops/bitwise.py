"""Operations on the bits of integers."""

import numpy as np

from .._core.convert import invalid, to_matching, to_tensor
from .._core.emit import emit, op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic


@op("BitwiseAnd")
def bitwise_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("bitwise_and", *to_matching(x, y))


@op("BitwiseOr")
def bitwise_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("bitwise_or", *to_matching(x, y))


@op("BitwiseXor")
def bitwise_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("bitwise_xor", *to_matching(x, y))


@op("Invert")
def invert(x: TensorLike, name: str | None = None) -> Tensor:
    x = to_tensor(x)
    return bitwise_xor(x, np.array(-1).astype(x.dtype.numpy))


def _shift(builder: str, x: TensorLike, y: TensorLike) -> Tensor:
    x, amounts = to_matching(x, y)
    if not x.dtype.is_integer:
        raise invalid(f"a shift needs integers, not {x.dtype.name}")
    return emit(builder, x, arithmetic.clip_by_value(amounts, 0, 8 * x.dtype.size - 1))


@op("LeftShift")
def left_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _shift("shift_left", x, y)


@op("RightShift")
def right_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _shift("shift_right", x, y)
