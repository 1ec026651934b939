"""Constants, and ops on the elements of any tensor."""

from typing import Any

from ...._core.tensor import Tensor
from ...._ops import arithmetic, bitwise, creation, logic, scatter, shaping
from ...nodes import Node
from ...ops.table import translates
from ...values import Value


@translates("CONSTANT", is_raw=True)
def _constant(node: Node) -> Value:
    return node["value"]


@translates("RIGHT_SHIFT")
def _shift_right(node: Node, x: Tensor, amounts: Tensor) -> Tensor:
    """The count is clamped to the bits of the type, as in LiteRT."""
    if x.dtype.size > 4:
        raise ValueError(f"it cannot shift {x.dtype.name}")
    return bitwise.right_shift(x, amounts)


@translates("DYNAMIC_UPDATE_SLICE")
def _update_slice(node: Node, x: Tensor, update: Tensor, starts: Tensor) -> Any:
    """A start is moved so that the update fits."""
    sizes, lengths = shaping.sizes_of(x), shaping.sizes_of(update)
    pairs = zip(sizes, lengths, strict=True)
    is_whole = [isinstance(a, int) and isinstance(b, int) and a == b for a, b in pairs]
    # The last dims that the update fills are moved as one row.
    depth = max((axis + 1 for axis, whole in enumerate(is_whole) if not whole), default=0)
    if not depth:
        return update
    places = []
    for axis, start in enumerate(shaping.items_of(starts, len(sizes))[:depth]):
        room = sizes[axis] - lengths[axis]
        logic.require(room >= 0, "the update is larger than the tensor")
        steps = creation.range(lengths[axis]) + arithmetic.clip_by_value(start, 0, room)
        column = shaping.reshape(steps, [-1] + [1] * (depth - 1 - axis))
        places.append(shaping.broadcast_to(column, lengths[:depth]))
    return scatter.tensor_scatter_nd_update(x, shaping.stack(places, -1), update)
