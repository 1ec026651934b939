"""Tensor lists and tensor arrays"""

import dataclasses
from typing import Any

from ..._core.tensor import Tensor
from ..._ops import arithmetic, reductions, shaping
from ..._ops.tensor_list import TensorList, static_shape
from ..._ops.uneven_list import AnyList, UnevenList
from ..nodes import Node
from ..values import to_dtype
from .table import same_as, translates


def _kind(node: Node, shape: Any) -> type[AnyList]:
    is_uneven = node.has_uneven_list and not static_shape(shape).is_fully_defined()
    return UnevenList if is_uneven else TensorList


def _new(node: Node, size: Any, dtype: Any, shape: Any, grows: bool = False) -> AnyList:
    return _kind(node, shape).reserve(size, dtype, shape, grows)


def _stating(items: AnyList, shape: Tensor) -> AnyList:
    """An op that reads restates the shape of what it reads, which even pieces have already."""
    if isinstance(items, TensorList):
        return items
    return dataclasses.replace(
        items, element_shape=items.element_shape.merge_with(static_shape(shape))
    )


same_as(
    __name__,
    {
        "TensorListGather": lambda items, indices, shape: _stating(items, shape).gather(indices),
        "TensorListGetItem": lambda items, index, shape: _stating(items, shape).read(index),
        "TensorListLength": lambda items: items.size,
        "TensorListPopBack": lambda items, shape: _stating(items, shape).pop(),
        "TensorListPushBack": lambda items, x: items.push(x),
        "TensorListResize": lambda items, size: items.growing().resize(size),
        "TensorListScatterIntoExistingList": lambda items, x, indices: items.scatter(indices, x),
    },
)


@translates("TensorListFromTensor")
def _from_tensor(node: Node, x: Tensor, shape: Tensor) -> AnyList:
    return _kind(node, shape).from_tensor(x)


@translates("TensorListSplit")
def _split(node: Node, x: Tensor, shape: Tensor, lengths: Tensor) -> AnyList:
    return UnevenList.reserve(shaping.size(lengths), x.dtype, shape).split(x, lengths)


@translates("TensorListReserve")
def _reserve(node: Node, shape: Tensor, size: Tensor) -> AnyList:
    return _new(node, size, to_dtype(node["element_dtype"]), shape)


@translates("EmptyTensorList")
def _empty(node: Node, shape: Tensor, limit: Tensor) -> AnyList:
    return _new(node, 0, to_dtype(node["element_dtype"]), shape, grows=True)


@translates("TensorListSetItem")
def _set(node: Node, items: AnyList, index: Tensor, x: Tensor) -> AnyList:
    return (items.growing() if node["resize_if_index_out_of_bounds"] else items).write(index, x)


@translates("TensorListScatter", "TensorListScatterV2")
def _scatter(node: Node, x: Tensor, indices: Tensor, shape: Tensor, size: Any = 0) -> AnyList:
    size = arithmetic.maximum(arithmetic.maximum(reductions.reduce_max(indices) + 1, size), 0)
    return _new(node, size, x.dtype, shape).scatter(indices, x)


@translates("TensorListStack")
def _stack(node: Node, items: AnyList, shape: Tensor) -> Tensor:
    stacked, count = items.stack(), node["num_elements"]
    if count < 0 or stacked.ndim is None:
        return stacked
    return shaping.ensure_shape(stacked, [count] + [None] * (stacked.ndim - 1))


@translates("TensorListConcat", "TensorListConcatV2", ignoring=["element_shape"])
def _concat(node: Node, items: AnyList, *shapes: Tensor) -> tuple[Tensor, ...]:
    return items.concat()


# TensorFlow orders the ops on an array by a "flow" value. Here that is the list itself, and the
# array's handle is nothing.
@translates(
    "TensorArrayV3", ignoring=("clear_after_read", "identical_element_shapes", "tensor_array_name")
)
def _array(node: Node, size: Tensor) -> list[Any]:
    dtype, shape = to_dtype(node["dtype"]), node["element_shape"]
    return [None, _new(node, size, dtype, shape, grows=node["dynamic_size"])]


@translates("TensorArrayGatherV3", ignoring=["element_shape"])
def _gather(node: Node, handle: None, indices: Tensor, items: AnyList) -> Tensor:
    return items.gather(indices)


@translates("TensorArrayConcatV3", ignoring=["element_shape_except0"])
def _concat_array(node: Node, handle: None, items: AnyList) -> tuple[Tensor, ...]:
    return items.concat()


@translates("TensorArraySplitV3")
def _split_array(node: Node, handle: None, x: Tensor, lengths: Tensor, items: AnyList) -> AnyList:
    return items.split(x, lengths)


same_as(
    __name__,
    {
        "TensorArrayCloseV3": lambda _: [],
        "TensorArrayReadV3": lambda _, index, items: items.read(index),
        "TensorArrayScatterV3": lambda _, indices, x, items: items.scatter(indices, x),
        "TensorArraySizeV3": lambda _, items: items.size,
        "TensorArrayWriteV3": lambda _, index, x, items: items.write(index, x),
    },
)
