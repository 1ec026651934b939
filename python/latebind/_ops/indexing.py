"""Slices and gathers."""

import builtins
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.convert import (
    clamp_index,
    invalid,
    normalize_axis,
    rank_of,
    static_int,
    static_value,
    to_index,
    to_integers,
    to_tensor,
)
from .._core.emit import emit, op
from .._core.errors import refuse
from .._core.graph import state
from .._core.shapes import Dimension
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, shaping
from .masking import boolean_mask


def _is_mask(value: Any) -> bool:
    return isinstance(value, bool) or getattr(value, "dtype", None) == dtypes.bool


@op("strided_slice")
def subscript(tensor: TensorLike, key: Any) -> Tensor:
    """Python's `tensor[key]`."""
    if _is_mask(key) and not isinstance(key, bool):
        return boolean_mask(tensor, key)

    def to_bound(bound: Any) -> Tensor | int | None:
        if bound is None:
            return None
        if isinstance(bound, np.integer | Dimension):
            bound = int(bound)
        if isinstance(bound, float) or _is_mask(bound):
            raise TypeError(
                f"a subscript must be an integer, a slice, ... or tf.newaxis, not {bound!r}"
            )
        # A direct call takes its bounds at run time, so that a loop compiles once.
        if isinstance(bound, int) and state.graph:
            return clamp_index(bound)
        return to_index(bound)

    x = to_tensor(tensor)
    items: list[Any] = []
    for item in key if isinstance(key, tuple | list) else [key]:
        if item is None or item is ...:
            items.append(item)
        elif isinstance(item, builtins.slice):
            step = 1 if item.step is None else static_int(item.step, "step")
            if step == 0:
                raise invalid("the step of a slice cannot be 0")
            items.append(
                builtins.slice(to_bound(item.start), to_bound(item.stop), clamp_index(step))
            )
        else:
            items.append(to_bound(item))
    return emit("slice", x, items) if items else x


def _items(vector: TensorLike) -> list[Any]:
    """Returns the elements of a vector of integers, as ints where they are known."""
    if isinstance(vector, list | tuple):
        return [_item(item) for item in vector]
    return [_item(item) for item in shaping.unstack(to_integers(vector))]


def _item(scalar: TensorLike) -> Any:
    known = static_value(scalar)
    return arithmetic.cast(to_integers(scalar), dtypes.int32) if known is None else int(known)


@op("Slice")
def slice(
    input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None
) -> Tensor:
    box = to_integers(begin), to_integers(size)
    return emit("slice_box", to_tensor(input_), *box, static=[1, 2])


@op("StridedSlice")
def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: None = None,
    name: str | None = None,
) -> Tensor:
    refuse(var=var)
    starts, stops = _items(begin), _items(end)
    steps = [1] * len(starts) if strides is None else _items(strides)
    key: list[Any] = []
    for i, (start, stop, step) in enumerate(zip(starts, stops, steps, strict=True)):
        if ellipsis_mask >> i & 1:
            key.append(...)
        elif new_axis_mask >> i & 1:
            key.append(None)
        elif shrink_axis_mask >> i & 1:
            key.append(start)
        else:
            start, stop = (
                None if begin_mask >> i & 1 else start,
                None if end_mask >> i & 1 else stop,
            )
            key.append(builtins.slice(start, stop, step))
    return subscript(input_, tuple(key))


@op("GatherV2")
def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: bool | None = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Indices are always checked, whatever `validate_indices` says."""
    table, ids = to_tensor(params), to_integers(indices)
    if batch_dims < 0:
        batch_dims = normalize_axis(batch_dims, rank_of(ids))
    axis = batch_dims if axis is None else static_int(axis, "axis")
    return emit("gather", table, ids, axis, int(batch_dims))


def flatten_indices(ids: Tensor, sizes: list[Any]) -> Tensor:
    """Returns the row-major position of each index in `ids`, or -1 for one outside `sizes`."""
    return emit("flatten_indices", ids, [to_integers(size) for size in sizes])


def depth_of(ids: Tensor) -> int:
    """Returns how many dims each index in `ids` is for."""
    depth = shaping.size_of(ids, -1)
    if not isinstance(depth, int):
        raise invalid(f"the last size of indices of shape {ids.shape} must be known")
    return depth


@op("GatherNd")
def gather_nd(
    params: TensorLike, indices: TensorLike, batch_dims: int = 0, name: str | None = None
) -> Tensor:
    ids = to_integers(indices)
    return emit("gather_nd", to_tensor(params), ids, depth_of(ids), int(batch_dims))
