"""Sparse tensors, as lists of indices and values."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from .._core import dtypes
from .._core.composite import Composite
from .._core.convert import invalid, static_ints, to_matching, to_tensor
from .._core.dtypes import DType
from .._core.emit import emit, emit_all, find_graph, op
from .._core.graph import Graph
from .._core.shapes import TensorShape
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, creation, graphs, linalg, nn, shaping


class SparseTensorValue(NamedTuple):
    indices: Any
    values: Any
    dense_shape: Any


class SparseTensor(Composite):
    """Zeros of `dense_shape`, but for `values` at `indices`. The rank must be known."""

    parts_type = SparseTensorValue

    @op("SparseTensor")
    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        self.indices = shaping.with_rank(creation.convert_to_tensor(indices, dtypes.int64), 2)
        self.values = shaping.with_rank(to_tensor(values), 1)
        self.dense_shape = shaping.with_rank(
            creation.convert_to_tensor(dense_shape, dtypes.int64), 1
        )
        if not self.indices.shape.is_compatible_with(self.values.shape + self.dense_shape.shape):
            raise invalid(
                f"indices of shape {self.indices.shape} do not fit values of shape "
                f"{self.values.shape} and a dense_shape of shape {self.dense_shape.shape}"
            )

    @property
    def parts(self) -> SparseTensorValue:
        return SparseTensorValue(self.indices, self.values, self.dense_shape)

    def with_parts(self, parts: Sequence[Any]) -> Self:
        return type(self)(*parts)

    def part_shapes(self, shape: Any) -> Sequence[Any]:
        return [[None, self.indices.shape[1]], [None], None]

    def with_values(self, new_values: TensorLike) -> Self:
        return type(self)(self.indices, new_values, self.dense_shape)

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def graph(self) -> Graph | None:
        return find_graph(self.parts)

    @property
    def shape(self) -> TensorShape:
        return TensorShape([size if isinstance(size, int) else None for size in _sizes(self)])

    def get_shape(self) -> TensorShape:
        return self.shape

    def __repr__(self) -> str:
        return "SparseTensor(indices={}, values={}, dense_shape={})".format(*self.parts)


@op("sizes")
def _sizes(x: SparseTensor) -> list[Any]:
    ranks = [shaping.size_of(x.dense_shape, 0), shaping.size_of(x.indices, 1)]
    rank = next((rank for rank in ranks if isinstance(rank, int)), None)
    if rank is None:
        raise invalid("the rank of this sparse tensor must be known; give it a shape")
    return shaping.items_of(x.dense_shape, rank)


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """Without a shape it is a matrix, since ranks must be known."""
    prefix = f"{name}/" if name else ""
    dims = TensorShape([None, None] if shape is None else shape)
    indices = graphs.placeholder(dtypes.int64, [None, dims.rank], prefix + "indices")
    values = graphs.placeholder(dtype, [None], prefix + "values")
    if dims.is_fully_defined():
        sizes = graphs.placeholder_with_default(to_tensor(dims, dtypes.int64), [dims.rank])
    else:
        sizes = graphs.placeholder(dtypes.int64, [dims.rank], prefix + "shape")
    return SparseTensor(indices, values, sizes)


@op("SparseTensorDenseMatMul")
def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """Either operand may be the sparse one."""
    if isinstance(b, SparseTensor):
        return linalg.matrix_transpose(sparse_dense_matmul(b, sp_a, not adjoint_b, not adjoint_a))
    if not isinstance(sp_a, SparseTensor | SparseTensorValue):
        raise TypeError(f"one operand must be a SparseTensor, not {sp_a!r}")
    a = sp_a if isinstance(sp_a, SparseTensor) else SparseTensor(*sp_a)
    values, dense = to_matching(a.values, b)
    flags = bool(adjoint_a), bool(adjoint_b)
    return emit("sparse_matmul", a.indices, values, a.dense_shape, dense, *flags, static=[2])


@op("SparseToDense")
def to_dense(
    sp_input: SparseTensor,
    default_value: TensorLike = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    background = 0 if default_value is None else to_tensor(default_value, sp_input.dtype)
    return emit("sparse_to_dense", sp_input.parts, background, bool(validate_indices), static=[2])


@op("dense_to_sparse")
def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    return SparseTensor(*emit_all("dense_to_sparse", to_tensor(tensor)))


@op("SparseReorder")
def reorder(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    indices, values, _ = emit_all("sparse_reorder", sp_input.parts, static=[2])
    return SparseTensor(indices, values, sp_input.dense_shape)


@op("SparseTranspose")
def transpose(sp_input: SparseTensor, perm: Any = None, name: str | None = None) -> SparseTensor:
    order = None if perm is None else static_ints(perm, "perm")
    return SparseTensor(*emit_all("sparse_transpose", sp_input.parts, order, static=[2]))


@op("SparseReshape")
def reshape(sp_input: SparseTensor, shape: TensorLike, name: str | None = None) -> SparseTensor:
    parts = emit_all("sparse_reshape", sp_input.parts, shaping.to_shape(shape), static=[2, 3])
    return SparseTensor(parts[0], sp_input.values, parts[2])


@op("SparseRetain")
def retain(sp_input: SparseTensor, to_retain: TensorLike) -> SparseTensor:
    mask = arithmetic.cast(to_retain, dtypes.bool)
    indices, values, _ = emit_all("sparse_retain", sp_input.parts, mask)
    return SparseTensor(indices, values, sp_input.dense_shape)


@op("embedding_lookup_sparse")
def embedding_lookup_sparse(
    params: TensorLike,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    if combiner not in (None, "sum", "mean", "sqrtn"):
        raise ValueError(f"the combiner must be 'sum', 'mean' or 'sqrtn', not {combiner!r}")
    kind = "sqrt_n" if combiner == "sqrtn" else combiner or "mean"
    rows = nn.embedding_lookup(params, sp_ids.values, max_norm)
    return emit("combine_sparse_rows", kind, sp_ids.indices, rows, sp_weights and sp_weights.values)
