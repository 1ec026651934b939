"""Shapes, slices and rearrangements"""

from typing import Any

import numpy as np

from ..._core.convert import static_ints, static_value, to_tensor
from ..._core.emit import emit
from ..._core.tensor import Tensor
from ..._ops import (
    arithmetic,
    complex as complex_ops,
    creation,
    indexing,
    logic,
    masking,
    reductions,
    scatter,
    shaping,
    sorting,
)
from ..nodes import Node
from ..values import Value, to_dtype
from .table import same_as, translates

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")

same_as(
    __name__,
    {
        "BroadcastTo": shaping.broadcast_to,
        "ExpandDims": shaping.expand_dims,
        "Fill": creation.fill,
        "GatherNd": indexing.gather_nd,
        "LinSpace": creation.linspace,
        "OnesLike": creation.ones_like,
        "Pad": shaping.pad,
        "PadV2": lambda x, amounts, value: shaping.pad(x, amounts, constant_values=value),
        "Range": creation.range,
        "Rank": shaping.rank,
        "Reshape": shaping.reshape,
        "ReverseV2": shaping.reverse,
        "Roll": shaping.roll,
        "Slice": indexing.slice,
        "Tile": shaping.tile,
        "Transpose": shaping.transpose,
        "ConjugateTranspose": lambda x, axes: complex_ops.conj(shaping.transpose(x, axes)),
        "Where": logic.where,
        "ZerosLike": creation.zeros_like,
        "Concat": lambda axis, *values: shaping.concat(values, axis),
        "ConcatV2": lambda *values: shaping.concat(values[:-1], values[-1]),
    },
)
same_as(__name__, {"MirrorPad": shaping.pad}, "mode")
same_as(__name__, {"OneHot": creation.one_hot}, "axis")
same_as(__name__, {"StridedSlice": indexing.strided_slice}, *_MASKS)
same_as(__name__, {"Unpack": shaping.unstack}, "num", "axis")
same_as(__name__, {"DynamicPartition": masking.dynamic_partition}, "num_partitions")


@translates("Shape", "ShapeN")
def _shape(node: Node, *values: Value) -> list[Tensor]:
    return [shaping.shape(x, to_dtype(node["out_type"])) for x in values]


@translates("Size")
def _size(node: Node, x: Value) -> Tensor:
    return shaping.size(x, to_dtype(node["out_type"]))


@translates("BroadcastArgs")
def _broadcast_shapes(node: Node, *shapes: Tensor) -> Tensor:
    length = max(len(shape) for shape in shapes)
    x, y = (shaping.pad(s, [[length - len(s), 0]], constant_values=1) for s in shapes)
    return logic.where(logic.equal(x, 1), y, x)


@translates("Empty", ignoring=["init"])
def _empty(node: Node, shape: Tensor) -> Tensor:
    return creation.zeros(shape, to_dtype(node["dtype"]))


@translates("Pack", "ParallelConcat", ignoring=["shape"])
def _pack(node: Node, *values: Value) -> Value:
    return shaping.stack(values, node["axis"]) if node.op == "Pack" else shaping.concat(values, 0)


@translates("Squeeze")
def _squeeze(node: Node, x: Value) -> Value:
    """Without axes, a dynamic dim stays even if it is 1; see squeezed.py."""
    axes = node["squeeze_dims"] or [i for i, size in enumerate(x.shape.as_list()) if size == 1]
    return shaping.squeeze(x, axes) if axes else shaping.identity(x)


@translates("Split")
def _split(node: Node, axis: Tensor, x: Value) -> list[Tensor]:
    return shaping.split(x, node["num_split"], axis)


@translates("SplitV")
def _split_sizes(node: Node, x: Value, sizes: Tensor, axis: Tensor) -> list[Tensor]:
    return shaping.split(x, sizes, axis, node["num_split"])


@translates("Gather", "GatherV2", ignoring=["validate_indices"])
def _gather(node: Node, table: Value, indices: Tensor, axis: Value = 0) -> Value:
    return indexing.gather(table, indices, axis=axis, batch_dims=node.get("batch_dims", 0))


@translates("Reverse")
def _reverse(node: Node, x: Tensor, flags: Tensor) -> Tensor:
    known = static_value(flags)
    return shaping.reverse(x, flags if known is None else np.flatnonzero(known))


@translates("ReverseSequence")
def _reverse_sequence(node: Node, x: Tensor, lengths: Tensor) -> Tensor:
    return sorting.reverse_sequence(x, lengths, node["seq_dim"], node["batch_dim"])


@translates("TensorStridedSliceUpdate")
def update_slice(node: Node, x: Tensor, *operands: Any) -> Tensor:
    *bounds, value = operands
    # The dims after the last subscript are moved whole.
    sliced = x.ndim if node["ellipsis_mask"] else len(bounds[0]) - node["new_axis_mask"].bit_count()
    sizes = shaping.shape(x)
    count, row = reductions.reduce_prod(sizes[:sliced]), sizes[sliced:]
    positions = shaping.reshape(creation.range(count), sizes[:sliced])
    chosen = indexing.strided_slice(positions, *bounds, **{name: node[name] for name in _MASKS})
    rows = shaping.reshape(x, shaping.concat([count[None], row], 0))
    updates = shaping.broadcast_to(value, shaping.concat([shaping.shape(chosen), row], 0))
    return shaping.reshape(scatter.scatter_rows(rows, chosen, updates), sizes)


@translates("DynamicStitch", "ParallelDynamicStitch")
def _stitch(node: Node, *operands: Tensor) -> Tensor:
    return scatter.dynamic_stitch(operands[: node["N"]], operands[node["N"] :])


@translates("Unique", "UniqueWithCounts", "UniqueV2")
def _unique(node: Node, x: Tensor, axis: Tensor | None = None) -> Any:
    if axis is not None and (x.ndim != 1 or static_ints(axis, "axis") not in ([], [0], [-1])):
        raise ValueError("only the elements of a vector can be made unique")
    find = masking.unique_with_counts if node.op == "UniqueWithCounts" else masking.unique
    return find(x, to_dtype(node["out_idx"]))


@translates("ListDiff")
def _difference(node: Node, x: Tensor, y: Tensor) -> list[Tensor]:
    positions = arithmetic.cast(
        emit("find_missing", to_tensor(x), to_tensor(y)), to_dtype(node["out_idx"])
    )
    return [indexing.gather(x, positions), positions]


@translates("UnravelIndex")
def _unravel(node: Node, positions: Tensor, shape: Tensor) -> Any:
    sizes = shape[:, None] if positions.ndim else shape
    return positions // reductions.cumprod(sizes, exclusive=True, reverse=True) % sizes
