"""StableHLO's general ops, which PyTorch's converter leaves where LiteRT has no op of its own."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

from ...._core import dtypes
from ...._core.tensor import Tensor
from ...._ops import arithmetic, creation, indexing, logic, pooling, scatter, shaping
from ...nodes import Node, Unsupported
from ...ops.table import translates


def _pad(x: Tensor, value: Tensor, edges: Sequence[Sequence[int]], gaps: Sequence[int]) -> Tensor:
    """Puts `gaps` between the elements, and then `edges` around them. A negative edge crops."""
    for axis, ((low, high), gap) in enumerate(zip(edges, gaps, strict=True)):
        before, after = [[0, 0]] * axis, [[0, 0]] * (len(gaps) - 1 - axis)
        if gap:
            sizes = shaping.sizes_of(x)
            sizes[axis] *= gap + 1
            amounts = [*before, [0, 0], [0, gap], *after]
            spaced = shaping.pad(shaping.expand_dims(x, axis + 1), amounts, constant_values=value)
            x, high = shaping.reshape(spaced, sizes), high - gap
        if max(low, high) > 0:
            amounts = [*before, [max(low, 0), max(high, 0)], *after]
            x = shaping.pad(x, amounts, constant_values=value)
        if min(low, high) < 0:
            x = x[shaping.along(axis, slice(max(-low, 0), high if high < 0 else None))]
    return x


@translates("STABLEHLO_PAD")
def _pad_edges(node: Node, x: Tensor, value: Tensor) -> Tensor:
    edges = list(zip(node["edge_padding_low"], node["edge_padding_high"], strict=True))
    return _pad(x, shaping.reshape(value, []), edges, node["interior_padding"])


@translates("STABLEHLO_REDUCE_WINDOW")
def _reduce_window(node: Node, x: Tensor, start: Tensor) -> Any:
    """Pools one axis at a time."""
    kind, rank, start = node["kind"], len(x.shape), shaping.reshape(start, [])
    if kind not in ("max", "sum") or not x.dtype.is_floating:
        raise Unsupported("only the sum or the maximum of floats is supported")
    names = ("window_dimensions", "window_strides", "window_dilations", "base_dilations")
    windows, strides, dilations, spacings = (node.get(name, None) or [1] * rank for name in names)
    amounts = node.get("padding", None) or [0, 0] * rank
    edges = [amounts[i : i + 2] for i in range(0, len(amounts), 2)]
    x = _pad(x, start, edges, [spacing - 1 for spacing in spacings])
    for axis, (window, stride, dilation) in enumerate(
        zip(windows, strides, dilations, strict=True)
    ):
        if window > 1:
            sizes = shaping.sizes_of(x)
            rows = [math.prod(sizes[:axis]), sizes[axis], math.prod(sizes[axis + 1 :])]
            how = "MAX" if kind == "max" else "AVG"
            pooled = pooling.pool(shaping.reshape(x, rows), [window], how, dilations=dilation)
            sizes[axis] = shaping.size_of(pooled, 1)
            x = shaping.reshape(pooled, sizes)
        x = x[shaping.along(axis, slice(None, None, stride))]
    return arithmetic.maximum(x, start) if kind == "max" else x * math.prod(windows) + start


def _starts(
    node: Node, indices: Tensor, axes: Sequence[int], window_dims: Sequence[int]
) -> dict[int, Tensor]:
    """Returns where the windows begin along each of `axes`, with a dim of 1 for each window dim."""
    vectors, axis = arithmetic.cast(indices, dtypes.int32), node["index_vector_dim"]
    parts = [vectors] if axis == vectors.ndim else shaping.unstack(vectors, len(axes), axis)
    spread = (functools.reduce(shaping.expand_dims, window_dims, part) for part in parts)
    return dict(zip(axes, spread, strict=True))


def _places(
    starts: dict[int, Tensor], lengths: dict[int, Any], dropped: Sequence[int], rank: int
) -> list[Any]:
    """Returns each element's index along each axis. `lengths` are by the dims of the windows."""
    count = len(lengths) + len(dropped)
    places: list[Any] = [starts.get(axis, 0) for axis in range(count)]
    kept = [axis for axis in range(count) if axis not in dropped]
    for axis, (dim, length) in zip(kept, lengths.items(), strict=True):
        places[axis] += shaping.reshape(creation.range(length), [-1] + [1] * (rank - 1 - dim))
    return places


def _flatten(places: Sequence[Any], sizes: Sequence[Any]) -> Any:
    position = 0
    for place, size in zip(places, sizes, strict=True):
        position = position * size + place
    return position


@translates("STABLEHLO_GATHER", ignoring=["indices_are_sorted"])
def _gather(node: Node, x: Tensor, indices: Tensor) -> Tensor:
    """A window is moved so that it fits."""
    sizes, window = shaping.sizes_of(x), node["slice_sizes"]
    dims, dropped = node.get("offset_dims", []), node.get("collapsed_slice_dims", [])
    starts = {
        axis: arithmetic.clip_by_value(start, 0, sizes[axis] - window[axis])
        for axis, start in _starts(node, indices, node["start_index_map"], dims).items()
    }
    kept = [length for axis, length in enumerate(window) if axis not in dropped]
    rank = len(next(iter(starts.values())).shape)
    places = _places(starts, dict(zip(dims, kept, strict=True)), dropped, rank)
    return indexing.gather(shaping.reshape(x, [-1]), _flatten(places, sizes))


@translates("STABLEHLO_SCATTER", ignoring=["indices_are_sorted", "unique_indices"])
def _scatter(node: Node, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """An update that is out of range goes to a spare element, and so is lost."""
    sizes, dims = shaping.sizes_of(x), node.get("update_window_dims", [])
    starts = _starts(node, indices, node["scatter_dims_to_operand_dims"], dims)
    lengths = {dim: shaping.size_of(updates, dim) for dim in dims}
    places = _places(starts, lengths, node.get("inserted_window_dims", []), len(updates.shape))
    fits = functools.reduce(
        operator.and_, ((places[i] >= 0) & (places[i] < sizes[i]) for i in starts)
    )
    positions = logic.where(fits, _flatten(places, sizes), math.prod(sizes))
    elements = shaping.pad(shaping.reshape(x, [-1]), [[0, 1]])
    return shaping.reshape(
        scatter.scatter_rows(elements, positions, updates, node["kind"])[:-1], sizes
    )
