"""Turns what users pass into tensors, and tensors into the constants that attributes need."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import dtypes, nest
from .arrays import Array, to_array
from .dtypes import DType
from .emit import emit
from .errors import CompileError, InvalidArgumentError, located
from .graph import Constant, Graph, state
from .operators import Operators
from .places import user_place
from .shapes import Dimension, NamedDim, TensorShape
from .tensor import EagerTensor, GraphTensor, Tensor, TensorLike


def invalid(message: str, kind: type[Exception] = CompileError) -> Exception:
    """Returns TensorFlow's error for a bad operand: `kind` only if a graph is being built."""
    if state.graph is None:
        return InvalidArgumentError(None, None, message)
    return located(message, user_place(), kind=kind)


def from_array(array: Array) -> Tensor:
    """Returns a constant tensor, which takes over `array`."""
    return EagerTensor(array).in_graph(state.graph) if state.graph else EagerTensor(array)


def to_graph(graph: Graph, value: TensorLike) -> GraphTensor:
    """Returns `value` as a tensor that the next node of `graph` may use."""
    return to_tensor(value).in_graph(graph)


def _symbolic_leaves(items: Iterable[Any]) -> list[Any]:
    """Returns the leaves that NumPy cannot convert."""
    leaves = []
    for item in items:
        if isinstance(item, list | tuple):
            leaves += _symbolic_leaves(item)
        elif isinstance(item, Operators | NamedDim | Dimension):
            leaves.append(item)
    return leaves


def own_dtype(value: TensorLike) -> DType | None:
    """Returns the dtype of a tensor or variable, or of the first in a list."""
    leaves = _symbolic_leaves([value])
    return next((leaf.dtype for leaf in leaves if isinstance(leaf, Operators)), None)  # type: ignore[attr-defined]


def _convert(value: TensorLike, dtype: DType | None) -> Tensor:
    if isinstance(value, Operators):
        return value if isinstance(value, Tensor) else value.read_value()  # type: ignore[attr-defined]
    if isinstance(value, NamedDim):
        size = emit("dims", [to_index(value)], dtypes.int32, is_scalar=True)
        return size if dtype in (None, size.dtype) else emit("convert", size, dtype)
    if isinstance(value, Dimension):
        value = value.value
    if isinstance(value, TensorShape):
        value, dtype = value.as_list(), dtype or dtypes.int32

    if isinstance(value, list | tuple) and _symbolic_leaves(value):
        dtype = own_dtype(value) or dtype
        items = [to_tensor(item, dtype) for item in value]
        arrays = [literal_value(item) for item in items]
        known = [array for array in arrays if array is not None]
        # A gradient may be taken with respect to any tensor of floats.
        is_traced = (state.graph or state.tapes) and items[0].dtype.is_floating
        if is_traced or len(known) < len(items) or len({(a.shape, a.dtype) for a in known}) > 1:
            return emit("stack", items, axis=0)
        for item in items:
            _forbid_feeding(item)
        return from_array(np.array(known))
    return from_array(to_array(value, dtype).copy())


def to_tensor(value: TensorLike, dtype: DType | None = None) -> Tensor:
    """Returns `value` as a tensor. One that already has a dtype must have `dtype`."""
    tensor = value if isinstance(value, Tensor) else _convert(value, dtype)
    if dtype is not None and tensor.dtype is not dtype:
        raise invalid(
            f"expected a tensor of {dtype.name}, but got one of {tensor.dtype.name}; use tf.cast",
            TypeError,
        )
    return tensor


def to_tensor_as(value: TensorLike, dtype: Any) -> Tensor:
    """Like `to_tensor`, for a `dtype` that the user has asked for."""
    kind = None if dtype is None else dtypes.as_dtype(dtype)
    if kind and own_dtype(value) not in (None, kind):
        raise ValueError(f"cannot convert a tensor of {own_dtype(value)!r} to {kind!r}; use cast")
    return to_tensor(value, kind)


def to_matching(*values: TensorLike) -> list[Tensor]:
    """Returns tensors of one dtype: that of the first tensor among them, or of the first value."""
    dtype = own_dtype(values)
    tensors = []
    for value in values:
        tensors.append(to_tensor(value, dtype))
        dtype = tensors[0].dtype
    return tensors


def to_integers(value: TensorLike) -> Tensor:
    """Returns a tensor of sizes or indices. An empty list is one too."""
    is_empty = isinstance(value, list | tuple | range) and not nest.flatten(list(value))
    tensor = to_tensor(value, dtypes.int32 if is_empty else None)
    if tensor.dtype is dtypes.int16:
        return emit("convert", tensor, dtypes.int32)
    if tensor.dtype not in (dtypes.int32, dtypes.int64):
        raise invalid(f"expected int32 or int64, but got {tensor.dtype.name}", TypeError)
    return tensor


def literal_value(tensor: Tensor) -> Array | None:
    if isinstance(tensor, GraphTensor):
        return tensor.node.value if isinstance(tensor.node, Constant) else None
    assert isinstance(tensor, EagerTensor)
    return tensor.array


def _forbid_feeding(tensor: Tensor) -> None:
    if isinstance(tensor, GraphTensor):
        tensor.graph.unfeedable.add(tensor)


def static_value(value: TensorLike) -> Array | None:
    """Returns the value, if it is known while building."""
    if not isinstance(value, TensorShape) and not _symbolic_leaves([value]):
        return to_array(value)
    tensor = to_tensor(value)
    array = literal_value(tensor)
    if array is None and isinstance(tensor, GraphTensor):
        elements = tensor.graph.shapes.elements(tensor.facts)
        if elements is not None and all(isinstance(element, int) for element in elements):
            array = np.array(elements, tensor.dtype.numpy).reshape(tensor.shape.as_list())
    if array is not None:
        _forbid_feeding(tensor)
    return array


def static_ints(value: TensorLike, what: str) -> list[int]:
    """Returns the integers, one or several, that the argument `what` must be."""
    array = static_value(value)
    if array is None:
        raise invalid(f"'{what}' must be known while the graph is built, not only when it runs")
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"'{what}' takes integers, not {value!r}")
    return [operator.index(item) for item in array.flat]


def static_int(value: TensorLike, what: str) -> int:
    items = static_ints(value, what)
    if len(items) != 1:
        raise invalid(f"'{what}' takes one integer, not {items}")
    return items[0]


def rank_of(tensor: Tensor) -> int:
    if tensor.dims is None:
        raise invalid("the rank of this tensor must be known; state it with set_shape")
    return len(tensor.dims)


def normalize_axis(axis: TensorLike, rank: int) -> int:
    position = static_int(axis, "axis")
    if not -rank <= position < rank:
        raise invalid(f"axis {position} is out of range for rank {rank}")
    return position % rank


def clamp_index(index: int) -> int:
    """Keeps a Python integer far from overflow, though past any real size."""
    return max(-(1 << 60), min(index, 1 << 60))


def to_index(value: TensorLike) -> Tensor:
    """Returns an integer scalar as an operand of type `index`."""
    graph = state.graph
    if isinstance(value, NamedDim):
        size = value.build()
        if size is None:
            size = find_dim(value.name)
        if size is None:
            raise invalid(f"no input here has a dim called '{value.name}'")
        return size
    if isinstance(value, int) and graph:
        return emit("to_index", value)

    scalar = to_integers(clamp_index(value) if isinstance(value, int) else value)
    if scalar.dims:
        raise TypeError(f"an index must be a scalar, not of shape {scalar.shape}; use tf.gather")
    if isinstance(scalar, EagerTensor) and not graph:
        return EagerTensor(scalar.array.astype(np.int64), dtypes.index)
    return emit("extract", scalar, 0)


def find_dim(name: str) -> Tensor | None:
    """Returns the size of the dim that an input of the current graph calls `name`."""
    for tensor in state.graph.inputs if state.graph else ():
        if tensor.dims and name in tensor.dims:
            return tensor._build_dim(tensor.dims.index(name) - len(tensor.dims))
    return None


def combine_sizes(op: str, *sizes: Any) -> int | NamedDim | None:
    """Does arithmetic on sizes, of which at least one is a `NamedDim`."""
    graph = state.graph
    operands = [size if isinstance(size, NamedDim) else operator.index(size) for size in sizes]

    def build() -> Tensor:
        return emit(op, *map(to_index, operands))

    size = build()
    assert graph and isinstance(size, GraphTensor)
    (name,) = graph.shapes.elements(size.facts) or [None]
    return NamedDim(name, build) if isinstance(name, str) else name
