"""tf.debugging. A failure names the user's line, but shows no values, so `summarize` is moot."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.convert import invalid, to_matching, to_tensor
from .._core.emit import op
from .._core.graph import Node
from .._core.tensor import Tensor, TensorLike
from . import logic, shaping


def _require(condition: TensorLike, claim: str, message: str | None) -> Node | None:
    return logic.require(condition, f"{message + ': ' if message else ''}{claim} is false")


def _relation(compare: logic.Binary, symbol: str) -> Callable[..., Node | None]:
    def check(
        x: TensorLike,
        y: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Node | None:
        return _require(compare(x, y), f"x {symbol} y", message)

    return op("assert")(check)


def _sign(compare: logic.Binary, symbol: str) -> Callable[..., Node | None]:
    def check(
        x: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Node | None:
        return _require(compare(x, 0), f"x {symbol} 0", message)

    return op("assert")(check)


assert_equal = _relation(logic.equal, "==")
assert_less = _relation(logic.less, "<")
assert_less_equal = _relation(logic.less_equal, "<=")
assert_greater = _relation(logic.greater, ">")
assert_greater_equal = _relation(logic.greater_equal, ">=")
assert_positive = _sign(logic.greater, ">")
assert_negative = _sign(logic.less, "<")
assert_non_negative = _sign(logic.greater_equal, ">=")
assert_non_positive = _sign(logic.less_equal, "<=")


@op("assert")
def assert_none_equal(
    x: TensorLike,
    y: TensorLike,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Node | None:
    return _require(logic.not_equal(x, y), "x != y", message)


@op("assert_near")
def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike = None,
    atol: TensorLike = None,
    message: str | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Node | None:
    lhs, rhs = to_matching(x, y)
    default = 10 * np.finfo(lhs.dtype.numpy).eps
    rtol, atol = (default if given is None else given for given in (rtol, atol))
    return _require(abs(lhs - rhs) < abs(rhs) * rtol + atol, "x near y", message)


@op("assert_rank")
def assert_rank(
    x: TensorLike, rank: TensorLike, message: str | None = None, name: str | None = None
) -> Node | None:
    tensor = to_tensor(x)
    if isinstance(rank, int) and tensor.ndim not in (None, rank):
        raise ValueError(f"{message or 'x'} must have rank {rank}, but has shape {tensor.shape}")
    return _require(logic.equal(shaping.rank(tensor), rank), "rank(x) == rank", message)


@op("Assert")
def Assert(
    condition: TensorLike, data: Any, summarize: int | None = None, name: str | None = None
) -> Node | None:
    if to_tensor(condition).ndim not in (None, 0):
        raise invalid("the condition of an assertion must be a scalar")
    return _require(condition, "the condition", " ".join(x for x in data if isinstance(x, str)))


@op("CheckNumerics")
def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    x = to_tensor(tensor)
    return logic.checked(x, logic.is_finite(x), f"{message}: the tensor has NaN or Inf values")
