"""Comparisons, booleans, selection and assertions."""

import math
from typing import Any, Protocol

from .._core import dtypes
from .._core.calls import separate
from .._core.convert import invalid, rank_of, static_value, to_graph, to_matching, to_tensor
from .._core.emit import emit, op
from .._core.errors import InvalidArgumentError
from .._core.function import Function
from .._core.graph import Node, Op, state
from .._core.tensor import Tensor, TensorLike


class Binary(Protocol):
    def __call__(self, x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor: ...


def _comparison(predicate: str, called: str) -> Binary:
    def compare(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
        return emit("compare", predicate, *to_matching(x, y))

    return op(called.title().replace("_", ""), called)(compare)


equal = _comparison("eq", "equal")
not_equal = _comparison("ne", "not_equal")
less = _comparison("lt", "less")
less_equal = _comparison("le", "less_equal")
greater = _comparison("gt", "greater")
greater_equal = _comparison("ge", "greater_equal")


def _flags(*values: TensorLike) -> list[Tensor]:
    return [to_tensor(value, dtypes.bool) for value in values]


@op("LogicalAnd")
def logical_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("logical_and", *_flags(x, y))


@op("LogicalOr")
def logical_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("logical_or", *_flags(x, y))


@op("LogicalXor")
def logical_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return not_equal(*_flags(x, y))  # type: ignore[arg-type]


@op("LogicalNot")
def logical_not(x: TensorLike, name: str | None = None) -> Tensor:
    return emit("logical_not", *_flags(x))


@op("IsNan")
def is_nan(x: TensorLike, name: str | None = None) -> Tensor:
    return not_equal(x, x)


@op("IsInf")
def is_inf(x: TensorLike, name: str | None = None) -> Tensor:
    return equal(abs(to_tensor(x)), math.inf)


@op("IsFinite")
def is_finite(x: TensorLike, name: str | None = None) -> Tensor:
    return emit("is_finite", to_tensor(x))


@op("SelectV2")
def where(
    condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None
) -> Tensor:
    if x is None and y is None:
        return emit("true_indices", emit("convert", to_tensor(condition), dtypes.bool))
    if x is None or y is None:
        raise ValueError("x and y must both be given")
    on_true, on_false = to_matching(x, y)
    return emit("select", *_flags(condition), on_true, on_false)


@op("Select")
def where_v1(
    condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None
) -> Tensor:
    """Does not broadcast, but a vector of conditions picks whole rows."""
    if x is None or y is None:
        return where(condition, x, y)
    (flags,), (on_true, on_false) = _flags(condition), to_matching(x, y)
    on_false = shaped_like(on_false, on_true)
    wanted = on_true.shape[:1] if flags.ndim == 1 else on_true.shape
    if flags.ndim and not flags.shape.is_compatible_with(wanted):
        raise invalid(f"a condition of shape {flags.shape} does not fit shape {on_true.shape}")
    if flags.ndim == 1:
        flags = flags[(..., *[None] * (rank_of(on_true) - 1))]
    return where(flags, on_true, on_false)


def require(
    condition: TensorLike, *message: str | Tensor, summarize: int | None = None
) -> Node | None:
    """Fails the call unless every element of `condition` is true.

    In a TensorFlow 1 graph, that happens only if the node returned is run. The message shows the
    first `summarize` elements of each tensor in it.
    """
    holds = emit("reduce", "all", *_flags(condition), keep_dims=False)
    texts, values = [""], []
    for part in message:
        if isinstance(part, str):
            texts[-1] += part
        else:
            values.append(part)
            texts.append("")

    if state.graph is None and not values and not holds:
        raise InvalidArgumentError(None, None, texts[0])
    limit = None if summarize is None else int(summarize)
    return add_assertion("assert_that", holds, texts, values, limit)


def add_assertion(function: str, holds: Tensor, *arguments: Any) -> Node | None:
    """Calls a builder function that has no result, and fails unless all of `holds` is true."""
    graph = state.graph
    if graph is None:
        if not holds.numpy().all():
            # Compiled code is what knows how to show the values.
            Function(lambda: add_assertion(function, holds, *arguments))()
        return None
    call, operands = separate(function, (holds, *arguments), {}, Tensor)
    node = Op(call, [to_graph(graph, x) for x in operands])
    graph.add(node, is_effect=graph.keeps_effects)
    return node


def checked(x: Tensor, condition: TensorLike, message: str) -> Tensor:
    """Returns `x`, whose use fails unless `condition` holds. That may be a Python bool."""
    if isinstance(condition, bool):
        if not condition:
            raise invalid(message)
        return x
    node, graph = require(condition, message), state.graph
    if graph is None or graph.keeps_effects:
        return x
    with graph.control_dependencies([node]):
        return emit("set_shape", x)


def same_size(lhs: Any, rhs: Any) -> Any:
    """Compares two sizes, or shapes: as a Python bool, if their difference is known already."""
    if isinstance(lhs, int) and isinstance(rhs, int):
        return lhs == rhs
    difference = static_value(emit("sub", *to_matching(lhs, rhs)))
    return equal(lhs, rhs) if difference is None else not difference.any()


def shaped_like(x: Tensor, other: Tensor) -> Tensor:
    """Returns `x`, whose use fails unless it has the shape of `other`, with no broadcasting."""
    if not x.shape.is_compatible_with(other.shape):
        raise invalid(f"expected one shape, but got {other.shape} and {x.shape}")
    if x.shape.is_fully_defined() and other.shape.is_fully_defined():
        return x
    shapes = [emit("shape", tensor, dtypes.int32) for tensor in (x, other)]
    return checked(x, same_size(*shapes), "the shapes of the operands differ")
