"""Ops that combine the rows that have the same id."""

import math
from typing import Any

from .._core import dtypes
from .._core.convert import rank_of, to_integers, to_tensor
from .._core.emit import op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, creation, indexing, logic, shaping
from .scatter import count_ids, scatter_rows


def _sizes(x: Tensor, ids: Tensor, count: Any) -> Tensor:
    """Returns the number of rows in each segment, shaped to broadcast against `x`."""
    sizes = scatter_rows(creation.zeros([count], dtypes.int32), ids, 1, "sum")
    return sizes[(..., *[None] * (rank_of(x) - 1))]


def _combine(kind: str, x: Tensor, ids: Tensor, count: Any, is_sorted: bool = False) -> Tensor:
    if kind in ("mean", "sqrt_n"):
        sums = _combine("sum", x, ids, count)
        sizes = arithmetic.cast(arithmetic.maximum(_sizes(sums, ids, count), 1), x.dtype)
        if kind == "sqrt_n":
            return sums / arithmetic.sqrt(sizes)
        return sums / sizes if x.dtype.is_floating else arithmetic.truncatediv(sums, sizes)
    start = {"sum": 0, "prod": 1, "min": x.dtype.max, "max": x.dtype.min}[kind]
    # As in TensorFlow, only unsorted segments start from the last finite number.
    if is_sorted and x.dtype.is_floating and kind in ("min", "max"):
        start *= math.inf
    base = creation.fill([count, *shaping.sizes_of(x)[rank_of(ids) :]], to_tensor(start, x.dtype))
    return scatter_rows(base, ids, x, kind)


def _sorted_ids(segment_ids: TensorLike) -> Tensor:
    ids = shaping.with_rank(to_integers(segment_ids), 1)
    return logic.checked(ids, ids[:-1] <= ids[1:], "the ids of segments must be sorted")


def _finish(function: Any, name: str) -> Any:
    return op(name.title().replace("_", ""), name)(function)


def _unsorted(kind: str) -> Any:
    def apply(
        data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
    ) -> Tensor:
        (count,) = shaping.items_of(shaping.to_shape(num_segments), 1)
        # Negative ids go to a first row, which is dropped.
        ids = arithmetic.maximum(to_integers(segment_ids), -1) + 1
        return _combine(kind, to_tensor(data), ids, count + 1)[1:]

    return _finish(apply, f"unsorted_segment_{kind}")


def _sorted(kind: str) -> Any:
    def apply(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
        ids = _sorted_ids(segment_ids)
        count = count_ids(ids)
        result = _combine(kind, to_tensor(data), ids, count, is_sorted=True)
        if kind in ("min", "max"):
            return logic.where(_sizes(result, ids, count) > 0, result, 0)
        return result

    return _finish(apply, f"segment_{kind}")


def _sparse(kind: str) -> Any:
    def apply(
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        num_segments: TensorLike = None,
        name: str | None = None,
    ) -> Tensor:
        ids = _sorted_ids(segment_ids)
        count = count_ids(ids) if num_segments is None else num_segments
        (count,) = shaping.items_of(shaping.to_shape(count), 1)
        return _combine(kind, indexing.gather(data, indices), ids, count)

    return _finish(apply, f"sparse_segment_{kind}")


segment_sum = _sorted("sum")
segment_prod = _sorted("prod")
segment_min = _sorted("min")
segment_max = _sorted("max")
segment_mean = _sorted("mean")
unsorted_segment_sum = _unsorted("sum")
unsorted_segment_prod = _unsorted("prod")
unsorted_segment_min = _unsorted("min")
unsorted_segment_max = _unsorted("max")
unsorted_segment_mean = _unsorted("mean")
unsorted_segment_sqrt_n = _unsorted("sqrt_n")
sparse_segment_sum = _sparse("sum")
sparse_segment_mean = _sparse("mean")
sparse_segment_sqrt_n = _sparse("sqrt_n")
