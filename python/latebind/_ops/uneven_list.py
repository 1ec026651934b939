"""What a trace knows of a list of tensors that share only their rank."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

from .._core import dtypes
from .._core.composite import Composite
from .._core.convert import invalid, to_integers, to_tensor
from .._core.dtypes import DType
from .._core.emit import emit, emit_all
from .._core.graph import state
from .._core.shapes import TensorShape, as_dims
from .._core.tensor import Tensor, TensorLike
from . import creation, shaping
from .tensor_list import TensorList, static_shape


@dataclasses.dataclass(eq=False)
class _Written:
    """What all the pieces traced so far have in common. The versions of a list share one."""

    shape: TensorShape | None = None

    def add(self, shape: TensorShape) -> None:
        if self.shape is not None and self.shape.rank != shape.rank:
            raise invalid(f"the pieces of a list need one rank, not {self.shape} and {shape}")
        self.shape = shape.most_specific_compatible_shape(self.shape or shape)


@dataclasses.dataclass(frozen=True, eq=False)
class UnevenList(Composite):
    """An immutable list, with the fields and methods that UnevenList.h describes."""

    element_shape: TensorShape
    values: TensorList
    table: TensorList
    written: _Written

    @classmethod
    def reserve(
        cls, size: TensorLike, dtype: Any, element_shape: Any = None, grows: bool = False
    ) -> Self:
        shape = static_shape(element_shape)
        entry = None if shape.rank is None else [1 + shape.rank]
        table = TensorList.reserve(size, dtypes.int32, entry, grows)
        return cls(shape, TensorList.reserve(1, dtype, [], grows=True), table, _Written())

    @classmethod
    def from_tensor(cls, tensor: TensorLike, grows: bool = False) -> Self:
        rows = to_tensor(tensor)
        count = shaping.size_of(rows, 0)
        return cls.reserve(count, rows.dtype, None, grows).scatter(creation.range(count), rows)

    @property
    def parts(self) -> Sequence[Any]:
        return self.values, self.table

    def with_parts(self, parts: Sequence[Any]) -> Self:
        return dataclasses.replace(self, values=parts[0], table=parts[1])

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def size(self) -> Tensor:
        return self.table.size

    @property
    def grows(self) -> bool:
        return self.table.grows

    def growing(self) -> Self:
        return dataclasses.replace(self, table=self.table.growing())

    def _state(self, element_shape: TensorShape) -> dict[str, Any]:
        lists = {"values": self.values.state, "table": self.table.state}
        return {"dtype": self.dtype, "element_shape": as_dims(element_shape), **lists}

    def _state_to_read(self) -> dict[str, Any]:
        shape, written = self.element_shape, self.written.shape
        if written is not None:
            # In a loop, a write that is traced later may have run earlier.
            is_final = state.graph is None or state.graph.block is state.graph.body
            shape = shape.merge_with(written) if is_final else shape.with_rank(len(written))
        return self._state(shape)

    def _write(self, method: str, shape: TensorShape, *operands: Tensor) -> Self:
        """Writes pieces of `shape`."""
        self.written.add(static_shape(shape))
        parts = emit_all(f"uneven_list_{method}", self._state(self.element_shape), *operands)
        return self.with_parts([self.values.written(*parts[:2]), self.table.written(*parts[2:])])

    def read(self, index: TensorLike) -> Tensor:
        return emit("uneven_list_read", self._state_to_read(), to_integers(index))

    def gather(self, indices: TensorLike) -> Tensor:
        return emit("uneven_list_gather", self._state_to_read(), to_integers(indices))

    def stack(self) -> Tensor:
        return emit("uneven_list_stack", self._state_to_read())

    def concat(self) -> tuple[Tensor, ...]:
        return emit_all("uneven_list_concat", self._state_to_read())

    def write(self, index: TensorLike, value: TensorLike) -> Self:
        x = to_tensor(value, self.dtype)
        return self._write("write", x.shape, to_integers(index), x)

    def scatter(self, indices: TensorLike, values: TensorLike) -> Self:
        x = to_tensor(values, self.dtype)
        return self._write("scatter", x.shape[1:], to_integers(indices), x)

    def split(self, value: TensorLike, lengths: TensorLike) -> Self:
        x = to_tensor(value, self.dtype)
        return self._write("split", TensorShape([None]) + x.shape[1:], x, to_integers(lengths))

    def push(self, value: TensorLike) -> Self:
        return self.growing().write(self.size, value)

    def pop(self) -> tuple[Self, Tensor]:
        table = dataclasses.replace(self.table.growing(), size=self.size - 1)
        return dataclasses.replace(self, table=table), self.read(table.size)

    def resize(self, size: TensorLike) -> Self:
        return dataclasses.replace(self, table=self.table.resize(size))


AnyList = TensorList | UnevenList
