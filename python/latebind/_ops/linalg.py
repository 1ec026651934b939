"""Matrix products, and what is built on them."""

import math
from collections.abc import Sequence
from typing import Any

from .._core.convert import (
    rank_of,
    static_int,
    static_ints,
    to_matching,
    to_tensor,
)
from .._core.emit import emit, emit_all, op
from .._core.slices import stored_values, with_stored_values
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, creation, reductions, shaping


def read_transposes(a: bool, b: bool, adjoint_a: bool, adjoint_b: bool) -> tuple[bool, bool]:
    if (a and adjoint_a) or (b and adjoint_b):
        raise ValueError("an operand can be transposed or adjoint, but not both")
    return bool(a or adjoint_a), bool(b or adjoint_b)


@op("MatMul")
def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    name: str | None = None,
) -> Tensor:
    """The operands are cast to `output_type`. The hints that one is sparse change no result."""
    flags = read_transposes(transpose_a, transpose_b, adjoint_a, adjoint_b)
    if output_type is not None:
        a, b = (arithmetic.cast(x, output_type) for x in (a, b))
    return emit("matmul", *to_matching(a, b), *flags)


@op("MatVec")
def matvec(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    name: str | None = None,
) -> Tensor:
    matrix, vector = to_matching(a, b)
    return matmul(matrix, vector[..., None], transpose_a, adjoint_a=adjoint_a)[..., 0]


@op("matrix_transpose")
def matrix_transpose(a: TensorLike, name: str | None = None, conjugate: bool = False) -> Tensor:
    x = creation.convert_to_tensor(a)
    rank = len(x.shape.with_rank_at_least(2))
    return shaping.transpose(x, [*range(rank - 2), rank - 1, rank - 2], conjugate)


@op("adjoint")
def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    return matrix_transpose(matrix, conjugate=True)


@op("einsum")
def einsum(
    equation: str, *inputs: TensorLike, optimize: str = "greedy", name: str | None = None
) -> Tensor:
    """Takes the tensors in pairs, from left to right, whatever `optimize` says."""
    if not inputs:
        raise ValueError("einsum takes at least one tensor")
    return emit("einsum", str(equation), to_matching(*inputs))


@op("Tensordot")
def tensordot(a: TensorLike, b: TensorLike, axes: Any, name: str | None = None) -> Tensor:
    lhs, rhs = to_matching(a, b)
    ranks = rank_of(lhs), rank_of(rhs)
    if not isinstance(axes, list | tuple) and len(static_ints(axes, "axes")) == 1:
        axes = static_int(axes, "axes")
        if not 0 <= axes <= min(ranks):
            raise ValueError(f"cannot contract {axes} axes of shapes {lhs.shape} and {rhs.shape}")
        axes = [list(range(-axes, 0)), list(range(axes))]
    if len(axes) != 2:
        raise ValueError("axes must be an integer, or a pair of lists")
    return emit("tensordot", lhs, rhs, *[static_ints(side, "axes") for side in axes])


@op("MatrixBandPart")
def band_part(
    input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None
) -> Tensor:
    return emit("band_part", *map(to_tensor, (input, num_lower, num_upper)))


@op("diag")
def diag(diagonal: TensorLike, name: str | None = None, k: int = 0) -> Tensor:
    return emit("diagonal_matrix", to_tensor(diagonal), static_int(k, "k"))


@op("diag_part")
def diag_part(input: TensorLike, name: str | None = None, k: int = 0) -> Tensor:
    return emit("get_diagonal", to_tensor(input), static_int(k, "k"))


@op("set_diag")
def set_diag(input: TensorLike, diagonal: TensorLike, name: str | None = None) -> Tensor:
    return emit("set_diagonal", *to_matching(input, diagonal))


@op("Diag")
def tensor_diag(diagonal: TensorLike, name: str | None = None) -> Tensor:
    return emit("diagonal_tensor", to_tensor(diagonal))


@op("Cross")
def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    return emit("cross", *to_matching(a, b))


@op("Trace")
def trace(x: TensorLike, name: str | None = None) -> Tensor:
    return reductions.reduce_sum(diag_part(x), -1)


@op("norm")
def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: TensorLike = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    x, keep = to_tensor(tensor), bool(keepdims)
    axes = None if axis is None else static_ints(axis, "axis")
    is_matrix = axes is not None and len(axes) == 2
    if ord == "euclidean" or ord == ("fro" if is_matrix else 2):
        return reductions.reduce_euclidean_norm(x, axes, keep)
    if isinstance(ord, str) or ord <= 0:
        raise ValueError(f"{ord!r} is not the order of a norm")
    if axes is not None and is_matrix:
        if ord not in (1, math.inf):
            raise NotImplementedError(f"Latebind does not support the matrix norm of order {ord}")
        return emit("matrix_norm", x, *(axes if ord == 1 else axes[::-1]), keep)
    return emit("vector_norm", x, float(ord), axes, keep)


@op("normalize")
def normalize(
    tensor: TensorLike, ord: Any = "euclidean", axis: TensorLike = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    length = norm(tensor, ord, axis, keepdims=True)
    return tensor / length, length


@op("l2_normalize")
def l2_normalize(
    x: TensorLike,
    axis: TensorLike = None,
    epsilon: float = 1e-12,
    name: str | None = None,
    dim: TensorLike = None,
) -> Tensor:
    if axis is not None and dim is not None:
        raise ValueError("cannot give both 'axis' and 'dim'")
    tensor, least = to_matching(to_tensor(x), epsilon)
    return emit(
        "l2_normalize", tensor, reductions.static_axes(dim if axis is None else axis), least
    )


@op("clip_by_norm")
def clip_by_norm(
    t: TensorLike, clip_norm: TensorLike, axes: TensorLike = None, name: str | None = None
) -> Any:
    x, limit = to_matching(to_tensor(stored_values(t)), clip_norm)
    return with_stored_values(t, emit("clip_by_norm", x, reductions.static_axes(axes), limit))


@op("global_norm")
def global_norm(t_list: Sequence[TensorLike], name: str | None = None) -> Tensor:
    """As in TensorFlow, a row that `IndexedSlices` have twice counts as two rows."""
    tensors = to_matching(*[stored_values(x) for x in t_list if x is not None])
    if not tensors:
        raise ValueError("global_norm takes a list of at least one tensor")
    return emit("global_norm", tensors)


@op("clip_by_global_norm")
def clip_by_global_norm(
    t_list: Sequence[TensorLike],
    clip_norm: TensorLike,
    use_norm: TensorLike = None,
    name: str | None = None,
) -> tuple[list[Any], Tensor]:
    t_list = list(t_list)
    total = global_norm(t_list) if use_norm is None else to_tensor(use_norm)
    given = [stored_values(x) for x in t_list if x is not None]
    _, limit, *tensors = to_matching(total, clip_norm, *given)
    clipped = iter(emit_all("clip_by_global_norm", tensors, total, limit) if tensors else ())
    return [None if x is None else with_stored_values(x, next(clipped)) for x in t_list], total
