"""tf.debugging. A failure names the user's line, and shows the values."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import ml_dtypes

from .._core.composite import Composite
from .._core.convert import invalid, to_matching, to_tensor
from .._core.emit import op
from .._core.graph import Node
from .._core.tensor import Tensor, TensorLike
from . import logic, shaping

# How many elements of a tensor TensorFlow shows by default.
_SUMMARIZE = 3


class Data(NamedTuple):
    """What an assertion of TensorFlow 1 is to show. It is passed in place of the message."""

    items: Sequence[Any]
    summarize: int | None


def _is_false(claim: str, message: str | None) -> str:
    return f"{message + ': ' if message else ''}{claim} is false: "


def _require_showing(holds: TensorLike, data: Data) -> Node | None:
    shown = show_data(map(_to_shown, data.items))
    return logic.require(holds, "assertion failed:", *shown, summarize=data.summarize)


def _require(
    test: Callable[..., Tensor],
    operands: list[TensorLike],
    claim: str,
    message: str | Data | None,
    summarize: int | None,
) -> Node | None:
    if isinstance(message, Data):
        return _require_showing(test(*operands), message)
    if any(isinstance(x, Composite) for x in operands):
        return logic.require(test(*operands), _is_false(claim, message), "the values are complex")
    values, limit = to_matching(*operands), _SUMMARIZE if summarize is None else int(summarize)
    lead = _is_false(claim, message)
    return logic.add_assertion("assert_each", test(*values), lead, values, limit)


def show_data(data: Iterable[str | Tensor]) -> list[str | Tensor]:
    """Returns the data of an Assert as the parts of a message."""
    items = [x.strip() if isinstance(x, str) else x for x in data]
    return [part for x in items if not isinstance(x, str) or x for part in (" ", x)]


def _relation(compare: logic.Binary, symbol: str) -> Callable[..., Node | None]:
    def check(
        x: TensorLike,
        y: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Node | None:
        return _require(compare, [x, y], f"x {symbol} y", message, summarize)

    return op("assert")(check)


def _sign(compare: logic.Binary, symbol: str) -> Callable[..., Node | None]:
    def check(
        x: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Node | None:
        return _require(lambda x: compare(x, 0), [x], f"x {symbol} 0", message, summarize)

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
    return _require(logic.not_equal, [x, y], "x != y", message, summarize)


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
    default = 10 * float(ml_dtypes.finfo(lhs.dtype.numpy).eps)
    rtol, atol = (default if given is None else given for given in (rtol, atol))

    def is_near(x: Tensor, y: Tensor) -> Tensor:
        return logic.less(abs(x - y), abs(y) * rtol + atol)

    return _require(is_near, [lhs, rhs], "x near y", message, summarize)


@op("assert_rank")
def assert_rank(
    x: TensorLike, rank: TensorLike, message: str | Data | None = None, name: str | None = None
) -> Node | None:
    tensor = to_tensor(x)
    if isinstance(rank, int) and tensor.ndim not in (None, rank):
        subject = message.items[0] if isinstance(message, Data) else message
        raise ValueError(f"{subject or 'x'} must have rank {rank}, but has shape {tensor.shape}")
    holds = logic.equal(shaping.rank(tensor), rank)
    if isinstance(message, Data):
        return _require_showing(holds, message)
    values = "x has shape ", shaping.shape(tensor), ", rank = ", to_tensor(rank)
    return logic.require(holds, _is_false("rank(x) == rank", message), *values, summarize=8)


def _to_shown(item: Any) -> str | Tensor:
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    try:
        return to_tensor(item)
    except (TypeError, ValueError):
        return str(item)


@op("Assert")
def Assert(
    condition: TensorLike, data: Any, summarize: int | None = None, name: str | None = None
) -> Node | None:
    if to_tensor(condition).ndim not in (None, 0):
        raise invalid("the condition of an assertion must be a scalar")
    return _require_showing(condition, Data(data, summarize))


@op("CheckNumerics")
def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    x = to_tensor(tensor)
    return logic.checked(x, logic.is_finite(x), f"{message}: the tensor has NaN or Inf values")
