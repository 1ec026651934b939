"""Ops that read a shape, or move elements into another."""

import builtins
import itertools
import operator
from collections.abc import Sequence
from typing import Any

from .._core import dtypes
from .._core.convert import (
    invalid,
    normalize_axis,
    rank_of,
    static_int,
    static_ints,
    static_value,
    to_integers,
    to_matching,
    to_tensor,
)
from .._core.emit import emit, emit_all, op, result_dims
from .._core.graph import Graph, Input, state
from .._core.recording import Step, record
from .._core.shapes import TensorShape, as_dims
from .._core.tensor import EagerTensor, Tensor, TensorLike, add_node


def to_shape(value: TensorLike) -> Tensor:
    """Returns a vector of sizes. One size is taken for a vector of one."""
    sizes = to_integers(value)
    return expand_dims(sizes, 0) if sizes.ndim == 0 else sizes


def size_of(x: Tensor, axis: int) -> Any:
    """Returns the size of a dim: an int if it is static, else an int32 scalar."""
    if x.dims is not None:
        size = x.dims[normalize_axis(axis, len(x.dims))]
        if isinstance(size, int):
            return size
    return shape(x)[axis]


def sizes_of(x: Tensor) -> list[Any]:
    return [size_of(x, axis) for axis in range(rank_of(x))]


def items_of(vector: TensorLike, count: int) -> list[Any]:
    """Returns `count` sizes: each an int if it is known while building, else an int32 scalar."""
    sizes = to_integers(vector)
    if not sizes.shape.is_compatible_with([count]):
        raise invalid(f"expected {count} sizes, but got a tensor of shape {sizes.shape}")
    if (known := static_value(sizes)) is not None:
        return known.tolist()  # type: ignore[no-any-return]
    items = unstack(emit("convert", sizes, dtypes.int32), count)
    return [item if (size := static_value(item)) is None else int(size) for item in items]


def with_rank(x: Tensor, rank: int) -> Tensor:
    return x if x.ndim == rank else ensure_shape(x, [None] * rank)


def along(axis: int, subscript: Any) -> tuple[Any, ...]:
    """Returns the subscripts that apply one to `axis`, which may count from the end."""
    whole = builtins.slice(None)
    return (..., subscript, *[whole] * (-1 - axis)) if axis < 0 else (*[whole] * axis, subscript)


@op("Shape")
def shape(input: TensorLike, out_type: Any = None, name: str | None = None) -> Tensor:
    return emit("shape", to_tensor(input), dtypes.as_dtype(out_type or dtypes.int32))


@op("Size")
def size(input: TensorLike, out_type: Any = None, name: str | None = None) -> Tensor:
    return emit("count_elements", to_tensor(input), dtypes.as_dtype(out_type or dtypes.int32))


@op("Rank")
def rank(input: TensorLike, name: str | None = None) -> Tensor:
    return shape(shape(input))[0]


@op("Identity")
def identity(input: TensorLike, name: str | None = None) -> Tensor:
    x = to_tensor(input)
    if isinstance(x, EagerTensor) and not state.graph:
        copy = EagerTensor(x.array)
        record(Step([x], [copy]))
        return copy
    return emit("set_shape", x)


@op("EnsureShape")
def ensure_shape(x: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    tensor = to_tensor(x)
    if state.graph:
        return emit("set_shape", tensor, as_dims(shape))
    if not tensor.shape.is_compatible_with(shape):
        raise invalid(f"a tensor of shape {tensor.shape} cannot have shape {TensorShape(shape)}")
    return tensor


@op("Reshape")
def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    return emit("reshape", to_tensor(tensor), to_shape(shape), static=[1])


@op("BroadcastTo")
def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    return emit("broadcast_to", to_tensor(input), to_shape(shape), static=[1])


@op("ExpandDims")
def expand_dims(input: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    return emit("expand_dims", to_tensor(input), static_int(axis, "axis"))


@op("Squeeze")
def squeeze(input: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    x = to_tensor(input)
    axes = [] if axis is None else static_ints(axis, "axis")
    if not axes and not x.shape.is_fully_defined():
        return emit("squeeze", x)
    axes = axes or [axis for axis, size in enumerate(x.shape) if size == 1]
    return emit("squeeze", x, axes) if axes else x


@op("transpose")
def transpose(
    a: TensorLike, perm: TensorLike = None, conjugate: bool = False, name: str | None = None
) -> Tensor:
    axes = None if perm is None else static_ints(perm, "perm")
    return emit("transpose", to_tensor(a), axes)


def _as_list(values: TensorLike) -> list[Tensor]:
    tensors = to_matching(*values)
    if not tensors:
        raise invalid("expected at least one tensor")
    return tensors


@op("concat")
def concat(values: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    tensors = _as_list(values if isinstance(values, list | tuple) else [values])
    if len(tensors) == 1:
        return tensors[0]
    return emit("concat", tensors, static_int(axis, "axis"))


@op("stack")
def stack(values: TensorLike, axis: TensorLike = 0, name: str | None = None) -> Tensor:
    return emit("stack", _as_list(values), static_int(axis, "axis"))


@op("unstack")
def unstack(
    value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = None
) -> list[Tensor]:
    x, axis = to_tensor(value), static_int(axis, "axis")
    count = size_of(x, axis) if num is None else operator.index(num)
    if not isinstance(count, int):
        raise invalid(f"cannot tell how many tensors shape {x.shape} holds; give `num`")
    if state.graph:
        return list(emit_all("unstack", x, axis, count))
    # A direct call takes the parts one by one, so that it compiles once for any number of them.
    return [x[along(axis, i)] for i, _ in enumerate(result_dims("unstack", x, axis, count))]


@op("split")
def split(
    value: TensorLike,
    num_or_size_splits: TensorLike,
    axis: TensorLike = 0,
    num: int | None = None,
    name: str | None = None,
) -> list[Tensor]:
    x, axis, given = to_tensor(value), static_int(axis, "axis"), to_integers(num_or_size_splits)
    if given.ndim not in (None, 0, 1) or given.shape.num_elements() == 0:
        raise invalid(f"a split takes a count or a list of sizes, not shape {given.shape}")
    parts: Any
    if given.ndim == 0:
        function, parts = "split_evenly", static_int(given, "num_or_size_splits")
    else:
        known = static_value(given)
        function, parts = "split", unstack(given, num) if known is None else known
    if state.graph:
        return list(emit_all(function, x, axis, parts))
    ends = itertools.accumulate(dims[axis] for dims in result_dims(function, x, axis, parts))
    return [x[along(axis, slice(*bounds))] for bounds in itertools.pairwise([0, *ends])]


@op("Tile")
def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    return emit("tile", to_tensor(input), to_integers(multiples), static=[1])


@op("Pad")
def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> Tensor:
    x, amounts, mode = to_tensor(tensor), to_integers(paddings), str(mode).upper()
    if x.ndim == 0 and amounts.shape.num_elements() == 0:
        return x
    if not amounts.shape.is_compatible_with([x.ndim, 2]):
        raise invalid(f"padding shape {x.shape} takes a pair for each dim, not {amounts.shape}")
    if mode in ("REFLECT", "SYMMETRIC"):
        return emit("mirror_pad", x, amounts, mode == "SYMMETRIC", static=[1])
    if mode != "CONSTANT":
        raise ValueError(f"the mode must be CONSTANT, REFLECT or SYMMETRIC, not {mode!r}")
    if x.dtype.is_bool and isinstance(constant_values, int):
        constant_values = bool(constant_values)
    value = to_tensor(constant_values, x.dtype)
    return emit("pad", x, amounts, value, static=[1])


@op("ReverseV2")
def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    return emit("reverse", to_tensor(tensor), static_ints(axis, "axis"))


@op("Roll")
def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    return emit("roll", to_tensor(input), to_shape(shift), static_ints(axis, "axis"), static=[1])


@op("StopGradient")
def stop_gradient(input: TensorLike, name: str | None = None) -> Tensor:
    x = to_tensor(input)
    if isinstance(x, EagerTensor) and not state.graph:
        return EagerTensor(x.array)
    return emit("stop_gradient", x)


@op("shape_n")
def shape_n(
    input: Sequence[TensorLike], out_type: Any = dtypes.int32, name: str | None = None
) -> list[Tensor]:
    return [shape(x, out_type) for x in input]


@op("IdentityN")
def identity_n(input: Sequence[TensorLike], name: str | None = None) -> list[Tensor]:
    return [identity(x) for x in input]


@op("BroadcastArgs")
def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    return emit("broadcast_shapes", to_shape(shape_x), to_shape(shape_y), static=[0, 1])


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    graph = Graph()
    with graph.as_default():
        lhs, rhs = (
            add_node(graph, Input(), (dtypes.bool, as_dims(x)))[0] for x in (shape_x, shape_y)
        )
        kind = type(shape_x) if isinstance(shape_x, TensorShape) else TensorShape
        return kind(emit("logical_or", lhs, rhs).shape)
