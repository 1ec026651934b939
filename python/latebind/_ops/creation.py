"""Ops that make tensors."""

import functools
import math
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.arrays import to_array
from .._core.convert import (
    from_array,
    invalid,
    literal_value,
    own_dtype,
    static_int,
    static_value,
    to_graph,
    to_index,
    to_integers,
    to_matching,
    to_tensor,
    to_tensor_as,
)
from .._core.dtypes import DType
from .._core.emit import emit, emit_all, op
from .._core.errors import refuse
from .._core.graph import state
from .._core.recipes import Recipe
from .._core.shapes import NamedDim, TensorShape
from .._core.tensor import GraphTensor, Tensor, TensorLike
from . import arithmetic, shaping


def _traced_dims(sizes: GraphTensor) -> tuple[int | NamedDim, ...] | None:
    dims: list[int | NamedDim] = []
    elements = sizes.graph.shapes.elements(sizes.facts)
    for axis, size in enumerate(elements or ()):
        if size is None or (isinstance(size, int) and size < 0):
            return None
        build = functools.partial(_build_size, sizes, axis)
        dims.append(size if isinstance(size, int) else NamedDim(size, build))
    return None if elements is None else tuple(dims)


def _build_size(sizes: GraphTensor, axis: int) -> Tensor | None:
    return to_index(sizes[axis]) if state.graph is sizes.graph and sizes.block.is_open else None


def recipe_dims(shape: Any) -> tuple[int | NamedDim, ...] | None:
    """Returns the sizes in `shape`, if each is static or has a name, and no feed can change it."""
    items = shape.as_list() if isinstance(shape, TensorShape) else shape
    if own_dtype(items) and (graph := state.graph):
        return _traced_dims(to_graph(graph, shaping.to_shape(items))) if graph.is_trace else None
    if isinstance(items, list | tuple) and any(isinstance(item, NamedDim) for item in items):
        return None if any(item is None for item in items) else tuple(TensorShape(items).as_list())
    sizes = static_value(items)
    if sizes is None or sizes.ndim > 1 or (sizes.size and sizes.dtype.kind != "i"):
        return None
    return None if (sizes < 0).any() else tuple(map(int, sizes.flat))


@op("Const")
def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Tensor:
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    if own_dtype(value):
        array = literal_value(to_tensor(value, dtype))
        if array is None:
            raise TypeError("a constant cannot hold a tensor of a graph; use convert_to_tensor")
    elif isinstance(value, np.ndarray | np.generic):
        array = to_array(value, dtype, truncate=True).copy()
    else:
        array = literal_value(to_tensor(value, dtype))
        if array is None:
            raise TypeError("a constant cannot hold a named dim; use convert_to_tensor")
    if shape is None:
        return from_array(array)
    if array.size == 1 and TensorShape(shape).num_elements() != 1:
        return fill(shape, array.reshape(()))
    sizes = TensorShape(shape).as_list()
    if array.size != TensorShape(shape).num_elements():
        raise TypeError(f"{array.size} values do not make a constant of shape {sizes}")
    return from_array(array.reshape(sizes))


@op("Const")
def convert_to_tensor(
    value: TensorLike, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> Tensor:
    if dtype is None and dtype_hint is not None and not own_dtype(value):
        try:
            return to_tensor(value, dtypes.as_dtype(dtype_hint))
        except TypeError:
            pass
    return to_tensor_as(value, dtype)


@op("Fill")
def fill(
    dims: TensorLike, value: TensorLike, name: str | None = None, layout: None = None
) -> Tensor:
    refuse(layout=layout)
    scalar = to_tensor(value)
    result = emit("fill", scalar, shaping.to_shape(dims), static=[1])
    number, sizes = literal_value(scalar), recipe_dims(dims)
    if number is not None and sizes is not None and math.isfinite(number):
        result.recipe = Recipe("constant", (number.item(),), scalar.dtype, sizes)
    return result


def _filled(shape: TensorLike, number: int, dtype: Any) -> Tensor:
    return fill(shape, np.array(number, dtypes.as_dtype(dtype).numpy))


def _filled_like(input: TensorLike, number: int, dtype: Any) -> Tensor:
    x = to_tensor(input)
    is_spelled = x.dims is not None and None not in x.dims
    return _filled(x.shape if is_spelled else shaping.shape(x), number, dtype or x.dtype)


@op("zeros")
def zeros(shape: TensorLike, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    return _filled(shape, 0, dtype)


@op("ones")
def ones(shape: TensorLike, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    return _filled(shape, 1, dtype)


@op("zeros_like")
def zeros_like(input: TensorLike, dtype: Any = None, name: str | None = None) -> Tensor:
    return _filled_like(input, 0, dtype)


@op("ones_like")
def ones_like(input: TensorLike, dtype: Any = None, name: str | None = None) -> Tensor:
    return _filled_like(input, 1, dtype)


def _widest(tensors: list[Tensor]) -> DType:
    order = [dtypes.int32, dtypes.int64, dtypes.bfloat16, dtypes.float16]
    order += [dtypes.float32, dtypes.float64]
    if all(tensor.dtype not in order for tensor in tensors):
        raise invalid("a range takes floats, int32 or int64", TypeError)
    return max((tensor.dtype for tensor in tensors if tensor.dtype in order), key=order.index)


@op("range")
def range(
    start: TensorLike,
    limit: TensorLike = None,
    delta: TensorLike = 1,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    given = [0, start, delta] if limit is None else [start, limit, delta]
    kind = _widest([to_tensor(x) for x in given]) if dtype is None else dtypes.as_dtype(dtype)
    first, last, step = (
        arithmetic.cast(x, kind) if own_dtype(x) else to_tensor(x, kind) for x in given
    )
    known: list[Any] = [static_value(x) for x in (first, last, step) if kind.is_floating]
    if not known or any(x is None for x in known):
        return emit("arange", first, last, step)
    # The shape rules follow no floats, so only this can give the result a static size.
    if known[2] == 0 or (count := (known[1] - known[0]) / known[2]) < 0:
        raise invalid(f"cannot count from {known[0]} to {known[1]} in steps of {known[2]}")
    return emit("progression", first, step, to_tensor(math.ceil(count)))


@op("linspace")
def linspace(
    start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None, axis: int = 0
) -> Tensor:
    first, last = to_matching(start, stop)
    if not first.dtype.is_floating:
        first, last = (arithmetic.truediv(x, 1) for x in (first, last))
    return emit("linspace", first, last, to_integers(num), static_int(axis, "axis"))


@op("eye")
def eye(
    num_rows: TensorLike,
    num_columns: TensorLike = None,
    batch_shape: TensorLike = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    sizes = to_tensor(num_rows), to_tensor(num_rows if num_columns is None else num_columns)
    batch = None if batch_shape is None else shaping.to_shape(batch_shape)
    return emit("eye", *sizes, dtypes.as_dtype(dtype), batch, static=[2])


@op("one_hot")
def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike = None,
    off_value: TensorLike = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    given = [value for value in (on_value, off_value) if value is not None]
    kind = dtypes.as_dtype(dtype or (to_matching(*given)[0].dtype if given else dtypes.float32))
    on, off = (
        to_tensor(np.array(default, kind.numpy) if value is None else value, kind)
        for value, default in ((on_value, 1), (off_value, 0))
    )
    ids = to_tensor(indices)
    is_byte = ids.dtype in (dtypes.uint8, dtypes.int8)
    ids = to_integers(arithmetic.cast(ids, dtypes.int32) if is_byte else ids)
    axis = -1 if axis is None else static_int(axis, "axis")
    return emit("one_hot", ids, to_integers(depth), on, off, axis)


@op("SequenceMask")
def sequence_mask(
    lengths: TensorLike,
    maxlen: TensorLike = None,
    dtype: Any = dtypes.bool,
    name: str | None = None,
) -> Tensor:
    width = None if maxlen is None else to_tensor(maxlen)
    return arithmetic.cast(emit("sequence_mask", to_tensor(lengths), width), dtype)


@op("meshgrid")
def meshgrid(*args: TensorLike, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    if indexing not in ("xy", "ij"):
        raise ValueError("indexing must be 'xy' or 'ij'")
    return list(emit_all("meshgrid", [*map(to_tensor, args)], indexing == "xy")) if args else []
