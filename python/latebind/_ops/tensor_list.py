"""What a trace knows of a list of tensors. The builder's lists do the reading and writing."""

import dataclasses
from typing import Any, Self

import numpy as np

from .._core import dtypes
from .._core.convert import static_value, to_index, to_integers, to_tensor
from .._core.dtypes import DType
from .._core.emit import emit, emit_all
from .._core.shapes import TensorShape, as_dims
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, shaping


def static_shape(shape: Any) -> TensorShape:
    """Returns only the sizes that are numbers. A -1 or a run-time value is not one."""
    if isinstance(shape, Tensor) and shape.ndim == 1:
        shape = shaping.unstack(shape)
    if shape is None or isinstance(shape, Tensor) or np.isscalar(shape):
        return TensorShape(None)
    if isinstance(shape, TensorShape):
        sizes = None if shape.rank is None else shape.as_list()
        return TensorShape(sizes and [size if isinstance(size, int) else None for size in sizes])
    values = [None if size is None else static_value(size) for size in shape]
    return TensorShape([None if size is None or size < 0 else int(size) for size in values])


@dataclasses.dataclass(frozen=True, eq=False)
class TensorList:
    """An immutable list, with the fields and methods that TensorList.h describes."""

    dtype: DType
    element_shape: TensorShape
    size: Tensor
    fixed_size: Tensor | None
    rows: Tensor | None = None
    is_allocated: bool = False

    @classmethod
    def reserve(
        cls, size: TensorLike, dtype: Any, element_shape: Any = None, grows: bool = False
    ) -> Self:
        count = arithmetic.cast(to_integers(size), dtypes.int32)
        fixed_size = None if grows else to_index(count)
        blank = cls(dtypes.as_dtype(dtype), static_shape(element_shape), count, fixed_size)
        return blank._holding(blank.all_rows()) if blank.element_shape.is_fully_defined() else blank

    @classmethod
    def from_tensor(cls, tensor: TensorLike, grows: bool = False) -> Self:
        rows = to_tensor(tensor)
        return cls.reserve(shaping.size_of(rows, 0), rows.dtype, None, grows)._holding(rows)

    @property
    def grows(self) -> bool:
        return self.fixed_size is None

    def growing(self) -> Self:
        return dataclasses.replace(self, fixed_size=None)

    @property
    def state(self) -> dict[str, Any]:
        """The list as the builder takes it."""
        return vars(self) | {"element_shape": as_dims(self.element_shape)}

    def _holding(self, rows: Tensor) -> Self:
        shape = self.element_shape.merge_with(static_shape(rows.shape[1:]))
        return dataclasses.replace(self, element_shape=shape, rows=rows, is_allocated=True)

    def written(self, rows: Tensor, size: Tensor) -> Self:
        """Returns the list whose parts a write has given. A loop must see a fixed size stay."""
        return dataclasses.replace(self, size=size if self.grows else self.size)._holding(rows)

    def rows_or_none(self, element_shape: TensorShape) -> Tensor:
        """Returns `rows`, or else a tensor with no rows that suits `element_shape`."""
        if self.rows is not None:
            return self.rows
        return emit_all("list_parts", self.state | {"element_shape": as_dims(element_shape)})[0]

    def all_rows(self) -> Tensor:
        """Returns a tensor with a row for each element, and perhaps more."""
        if self.rows is not None and self.is_allocated:
            return self.rows
        return emit("list_all_rows", self.state)

    def read(self, index: TensorLike) -> Tensor:
        return emit("list_read", self.state, to_integers(index))

    def gather(self, indices: TensorLike) -> Tensor:
        return emit("list_gather", self.state, to_integers(indices))

    def stack(self) -> Tensor:
        return emit("list_stack", self.state)

    def concat(self) -> tuple[Tensor, ...]:
        return emit_all("list_concat", self.state)

    def write(self, index: TensorLike, value: TensorLike) -> Self:
        operands = to_integers(index), to_tensor(value, self.dtype)
        return self.written(*emit_all("list_write", self.state, *operands))

    def scatter(self, indices: TensorLike, values: TensorLike) -> Self:
        operands = to_integers(indices), to_tensor(values, self.dtype)
        return self.written(*emit_all("list_scatter", self.state, *operands))

    def split(self, value: TensorLike, lengths: TensorLike) -> Self:
        operands = to_tensor(value, self.dtype), to_integers(lengths)
        return self.written(*emit_all("list_split", self.state, *operands))

    def push(self, value: TensorLike) -> Self:
        return self.growing().write(self.size, value)

    def pop(self) -> tuple[Self, Tensor]:
        size = self.size - 1
        return dataclasses.replace(self, size=size, fixed_size=None), self.read(size)

    def resize(self, size: TensorLike) -> Self:
        resized = self.reserve(size, self.dtype, self.element_shape, self.grows)
        if self.rows is None:
            return resized
        return resized.written(*emit_all("list_resize", self.state, resized.size))
