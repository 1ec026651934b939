"""A call of one of the C++ builder's functions, apart from the tensors that it is given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .places import Place

if TYPE_CHECKING:
    from .._compiler import Builder, Value


class Call:
    """The function `name`, with a `Slot` for each tensor among its arguments.

    Calls are equal if they build the same ops from the same operands.
    """

    def __init__(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.name, self.args, self.kwargs = name, args, kwargs

    def apply(
        self, builder: Builder, operands: Sequence[Value], place: Place
    ) -> Value | list[Value]:
        return builder.call(self.name, self.args, self.kwargs, operands, place)

    def __repr__(self) -> str:
        return f"{self.name}{self.args}{self.kwargs}"

    # Unlike ==, the text tells 0.0 from -0.0.
    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


def as_list(results: Value | list[Value]) -> list[Value]:
    return results if isinstance(results, list) else [results]


def of_one(name: str, *args: Any) -> Call:
    """Returns the call of a function of one tensor, and then `args`."""
    from .._compiler import Slot

    return Call(name, (Slot(0), *args), {})


def of_two(name: str) -> Call:
    from .._compiler import Slot

    return Call(name, (Slot(0), Slot(1)), {})


def separate(
    name: str, args: Sequence[Any], kwargs: dict[str, Any], tensor_class: type
) -> tuple[Call, list[Any]]:
    """Returns the call, and the tensors among its arguments in the order that they are given."""
    from .._compiler import Slot

    operands: list[Any] = []

    def replace(value: Any) -> Any:
        if isinstance(value, tensor_class):
            operands.append(value)
            return Slot(len(operands) - 1)
        if isinstance(value, list | tuple | range):
            return tuple([replace(item) for item in value])
        if isinstance(value, dict):
            return {key: replace(item) for key, item in value.items()}
        if isinstance(value, slice):
            return slice(replace(value.start), replace(value.stop), replace(value.step))
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else value

    return Call(name, replace(args), replace(kwargs)), operands
