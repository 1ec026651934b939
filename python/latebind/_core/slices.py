"""The gradient of a table that only some rows were read from."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from .composite import Composite
from .convert import static_value, to_integers, to_tensor
from .dtypes import DType
from .emit import find_graph
from .graph import Graph
from .operators import Operators, find_op
from .shapes import TensorShape
from .tensor import Tensor, TensorLike


class IndexedSlicesValue(NamedTuple):
    values: Any
    indices: Any
    dense_shape: Any


class IndexedSlices(Composite, Operators):
    """Zeros of `dense_shape`, with each row of `values` added at its one of `indices`.

    An op that is given one takes it as the whole tensor.
    """

    parts_type = IndexedSlicesValue
    # The whole tensor, if the gradient gave that too.
    dense: Tensor | None = None

    def __init__(
        self, values: TensorLike, indices: TensorLike, dense_shape: TensorLike = None
    ) -> None:
        self.values, self.indices = to_tensor(values), to_integers(indices)
        self.dense_shape = None if dense_shape is None else to_integers(dense_shape)

    @property
    def parts(self) -> IndexedSlicesValue:
        return IndexedSlicesValue(self.values, self.indices, self.dense_shape)

    def with_parts(self, parts: Sequence[Any]) -> Self:
        return type(self)(*parts)

    def part_shapes(self, shape: Any) -> Sequence[Any]:
        return [TensorShape([None]) + self.values.shape[1:], [None], None]

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def graph(self) -> Graph | None:
        return find_graph(self.parts)

    @property
    def shape(self) -> TensorShape:
        sizes = None if self.dense_shape is None else static_value(self.dense_shape)
        return TensorShape(None if sizes is None else sizes.tolist())

    def read_value(self) -> Tensor:
        if self.dense is not None:
            return self.dense
        if self.dense_shape is None:
            raise ValueError("IndexedSlices need a dense_shape to be used as a tensor")
        return find_op("unsorted_segment_sum")(self.values, self.indices, self.dense_shape[0])

    def __neg__(self) -> Self:  # type: ignore[override]
        return type(self)(-self.values, self.indices, self.dense_shape)

    def __repr__(self) -> str:
        return "IndexedSlices(values={}, indices={}, dense_shape={})".format(*self.parts)


def stored_values(x: TensorLike) -> TensorLike:
    """Returns the rows that slices have, and anything else as it is."""
    return x.values if isinstance(x, IndexedSlices) else x


def with_stored_values(x: TensorLike, values: Tensor) -> Any:
    """Undoes `stored_values`, with other values."""
    is_sparse = isinstance(x, IndexedSlices)
    return IndexedSlices(values, x.indices, x.dense_shape) if is_sparse else values
