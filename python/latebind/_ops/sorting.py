"""Ops that order elements, or look in an order."""

from typing import Any, NamedTuple

from .._core import dtypes
from .._core.convert import static_int, to_integers, to_matching, to_tensor
from .._core.emit import emit, op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


@op("TopKV2")
def top_k(
    input: TensorLike,
    k: TensorLike = 1,
    sorted: bool = True,
    index_type: Any = dtypes.int32,
    name: str | None = None,
) -> TopKV2:
    """The result is always sorted."""
    x, kind = to_tensor(input), dtypes.as_dtype(index_type)
    positions = emit("top_k", x, to_integers(k), dtypes.int32 if kind is dtypes.int16 else kind)
    return TopKV2(emit("gather_last", x, positions), arithmetic.cast(positions, kind))


def _sort(function: str, values: TensorLike, axis: TensorLike, direction: str) -> Tensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be 'ASCENDING' or 'DESCENDING', not {direction!r}")
    return emit(function, to_tensor(values), static_int(axis, "axis"), direction == "DESCENDING")


@op("sort")
def sort(
    values: TensorLike, axis: TensorLike = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    return _sort("sort", values, axis, direction)


@op("argsort")
def argsort(
    values: TensorLike,
    axis: TensorLike = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The order is always stable."""
    return _sort("argsort", values, axis, direction)


@op("in_top_k")
def in_top_k(
    targets: TensorLike, predictions: TensorLike, k: TensorLike, name: str | None = None
) -> Tensor:
    return emit("in_top_k", to_tensor(predictions), to_integers(targets), to_tensor(k))


@op("searchsorted")
def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    places = emit("search_sorted", *to_matching(sorted_sequence, values), side == "right")
    return arithmetic.cast(places, out_type)


@op("ReverseSequence")
def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    axes = static_int(seq_axis, "seq_axis"), static_int(batch_axis or 0, "batch_axis")
    return emit("reverse_sequences", to_tensor(input), to_integers(seq_lengths), *axes)
