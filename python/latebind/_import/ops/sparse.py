"""Scatters, segments and sparse tensors"""

import math
from typing import Any

import numpy as np

from ..._core import dtypes
from ..._core.convert import static_ints, to_tensor
from ..._core.emit import emit_all
from ..._core.tensor import Tensor
from ..._ops import (
    arithmetic,
    creation,
    indexing,
    logic,
    reductions,
    scatter,
    segments,
    shaping,
    sparse,
)
from ..._ops.sparse import SparseTensor
from ..nodes import Node, Unsupported
from .table import same_as, translates

same_as(
    __name__,
    {
        "ScatterNd": scatter.scatter_nd,
        "TensorScatterAdd": scatter.tensor_scatter_nd_add,
        "TensorScatterMax": scatter.tensor_scatter_nd_max,
        "TensorScatterMin": scatter.tensor_scatter_nd_min,
        "TensorScatterSub": scatter.tensor_scatter_nd_sub,
        "TensorScatterUpdate": scatter.tensor_scatter_nd_update,
        "SegmentMax": segments.segment_max,
        "SegmentMean": segments.segment_mean,
        "SegmentMin": segments.segment_min,
        "SegmentProd": segments.segment_prod,
        "SegmentSum": segments.segment_sum,
        "UnsortedSegmentMax SegmentMaxV2": segments.unsorted_segment_max,
        "UnsortedSegmentMin SegmentMinV2": segments.unsorted_segment_min,
        "UnsortedSegmentProd SegmentProdV2": segments.unsorted_segment_prod,
        "UnsortedSegmentSum SegmentSumV2": segments.unsorted_segment_sum,
    },
)


def _reduces_rows(name: str, reduce: Any) -> None:
    translates(
        f"SparseSegment{name}", f"SparseSegment{name}WithNumSegments", ignoring=["sparse_gradient"]
    )(lambda _, *operands: reduce(*operands))


_reduces_rows("Mean", segments.sparse_segment_mean)
_reduces_rows("SqrtN", segments.sparse_segment_sqrt_n)
_reduces_rows("Sum", segments.sparse_segment_sum)


@translates("Bincount", "DenseBincount")
def _bincount(node: Node, ids: Tensor, size: Tensor, weights: Tensor) -> Any:
    if weights.shape.num_elements() == 0:
        weights = creation.ones_like(ids, weights.dtype)
    ids, size = arithmetic.cast(ids, dtypes.int32), arithmetic.cast(size, dtypes.int32)
    logic.require(ids >= 0, "the values to count must not be negative")
    is_batched = node.op == "DenseBincount" and ids.ndim == 2
    rows = shaping.size_of(ids, 0) if is_batched else 1
    offsets = creation.range(rows)[:, None] * size if is_batched else 0
    counts = segments.unsorted_segment_sum(
        weights, logic.where(ids < size, ids + offsets, -1), rows * size
    )
    counts = shaping.reshape(counts, [rows, size]) if is_batched else counts
    return arithmetic.minimum(counts, 1) if node.get("binary_output", False) else counts


def _sparse(indices: Tensor, values: Tensor, shape: Tensor, rank: Any = None) -> SparseTensor:
    """A placeholder often leaves the rank open, which then only the op tells."""
    sizes = (rank, shaping.size_of(indices, 1), shaping.size_of(shape, 0))
    rank = next((size for size in sizes if isinstance(size, int)), None)
    if rank is None:
        raise Unsupported("the length of a sparse tensor's shape must be static; use --input")
    indices, shape = (
        shaping.ensure_shape(indices, [None, rank]),
        shaping.ensure_shape(shape, [rank]),
    )
    return SparseTensor(indices, values, shape)


@translates("SparseTensorDenseMatMul")
def _matmul(node: Node, indices: Tensor, values: Tensor, shape: Tensor, b: Tensor) -> Tensor:
    a = _sparse(arithmetic.cast(indices, dtypes.int64), values, shape, 2)
    return sparse.sparse_dense_matmul(a, b, node["adjoint_a"], node["adjoint_b"])


# Indices are checked against the shape, and may be in any order.
@translates("SparseToDense", ignoring=["validate_indices"])
def _to_dense(node: Node, indices: Tensor, shape: Tensor, values: Tensor, default: Tensor) -> Any:
    indices = indices if indices.ndim == 2 else shaping.reshape(indices, [-1, 1])
    values = shaping.broadcast_to(values, shaping.shape(indices)[:1])
    indices, shape = (arithmetic.cast(x, dtypes.int64) for x in (indices, shape))
    return sparse.to_dense(_sparse(indices, values, shape), default)


@translates("SparseTensorDenseAdd")
def _add(node: Node, indices: Tensor, values: Tensor, shape: Tensor, dense: Tensor) -> Any:
    indices = shaping.ensure_shape(indices, [None, dense.ndim])
    return scatter.tensor_scatter_nd_add(dense, indices, values)


@translates("SparseDenseCwiseAdd", "SparseDenseCwiseDiv", "SparseDenseCwiseMul")
def _combine(node: Node, indices: Tensor, values: Tensor, shape: Tensor, dense: Tensor) -> Any:
    if rank := dense.ndim:
        # The dense operand broadcasts.
        last = shaping.ensure_shape(indices[:, -rank:], [None, rank])
        is_repeated = logic.equal(shaping.shape(dense), 1)
        dense = indexing.gather_nd(dense, logic.where(is_repeated, last * 0, last))
    functions = {"Add": arithmetic.add, "Div": arithmetic.div, "Mul": arithmetic.multiply}
    return functions[node.op[-3:]](values, dense)


@translates("SparseReorder")
def _reorder(node: Node, *parts: Tensor) -> list[Tensor]:
    ordered = sparse.reorder(_sparse(*parts))
    return [ordered.indices, ordered.values]


@translates("SparseReshape")
def _reshape(node: Node, indices: Tensor, old: Tensor, new: Tensor) -> list[Tensor]:
    reshaped = sparse.reshape(_sparse(indices, indices[:, 0], old), new)
    return [reshaped.indices, reshaped.dense_shape]


@translates("SparseReduceSum")
def _sum(node: Node, indices: Tensor, values: Tensor, shape: Tensor, axes: Tensor) -> Tensor:
    given = _sparse(indices, values, shape)
    rank = len(given.dense_shape)
    reduced = sorted({axis % rank for axis in static_ints(axes, "axis")})
    keeps = np.array([axis not in reduced for axis in range(rank)], np.int64)
    sizes = [given.dense_shape[axis] if keeps[axis] else 1 for axis in range(rank)]
    sums = scatter.scatter_nd(given.indices * keeps, values, sizes)
    return sums if node["keep_dims"] else reductions.reduce_sum(sums, reduced)


@translates("SparseSoftmax")
def _softmax(node: Node, *parts: Tensor) -> Any:
    given = _sparse(*parts)
    sizes = shaping.unstack(given.dense_shape)[:-1]
    rows, count = indexing.flatten_indices(given.indices, sizes), math.prod(sizes)
    peaks = segments.unsorted_segment_max(given.values, rows, count)
    powers = arithmetic.exp(given.values - indexing.gather(peaks, rows))
    return powers / indexing.gather(segments.unsorted_segment_sum(powers, rows, count), rows)


@translates("SparseFillEmptyRows")
def _fill_rows(node: Node, indices: Tensor, values: Tensor, shape: Tensor, default: Tensor) -> Any:
    return emit_all("fill_empty_rows", _sparse(indices, values, shape).parts, to_tensor(default))
