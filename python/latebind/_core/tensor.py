"""Tensors that have a value, and tensors of a graph."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

from . import dtypes
from .arrays import Array
from .calls import Call, as_list, of_one
from .dtypes import DType
from .errors import OperatorNotAllowedInGraphError, located
from .graph import Constant, Graph, Node, Op, state
from .operators import Operators
from .places import user_place
from .shapes import Dims, NamedDim, TensorShape, as_dims

if TYPE_CHECKING:
    from .._compiler import Value
    from .recipes import Recipe

_MAX_TRACKED_ELEMENTS = 64

# A tensor, a variable, an array, a number, or a nest of lists of those.
TensorLike = Any


class Tensor(Operators):
    """An immutable array."""

    dtype: DType
    dims: Dims
    # How the value was made, if a variable's initializer could make it too.
    recipe: Recipe | None = None

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.dims)

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def ndim(self) -> int | None:
        return None if self.dims is None else len(self.dims)

    def set_shape(self, shape: Any) -> None:
        self.shape.assert_is_compatible_with(shape)

    def numpy(self) -> Any:
        raise NotImplementedError

    def in_graph(self, graph: Graph) -> GraphTensor:
        """Returns this as a tensor that the next node of `graph` may use."""
        raise NotImplementedError

    def __len__(self) -> int:
        if not self.dims or not isinstance(self.dims[0], int):
            raise TypeError(f"a tensor of shape {self.shape} has no len(); use tf.shape(x)[0]")
        return self.dims[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[i] for i in range(len(self)))


class HasValue:
    """What a tensor or variable with a value at hand offers to Python and NumPy."""

    array: Array

    def numpy(self) -> Any:
        return self.array.copy() if self.array.ndim else self.array[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype)

    def __dlpack__(self, **options: Any) -> Any:
        view = self.array.view()
        view.flags.writeable = False
        return view.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __bool__(self) -> bool:
        return bool(self.array)

    def __int__(self) -> int:
        return int(self.array.item())

    def __float__(self) -> float:
        return float(self.array.item())

    def __index__(self) -> int:
        return self.array.__index__()

    def _show_value(self) -> str:
        text = repr(self.array) if self.array.ndim else str(self.array.item())
        return "\n" * ("\n" in text) + text


class EagerTensor(HasValue, Tensor):
    """The result of a direct call."""

    def __init__(self, array: Array, dtype: DType | None = None) -> None:
        self.array, self.dims = array, array.shape
        self.dtype = dtype or dtypes.as_dtype(array.dtype)

    @property
    def tracked_elements(self) -> Dims:
        """The elements, if this is a tensor of the kind whose elements the shape rules follow."""
        is_size = self.dtype in (dtypes.int32, dtypes.int64, dtypes.index)
        is_tracked = is_size and self.array.size <= _MAX_TRACKED_ELEMENTS
        return self.array.ravel().tolist() if is_tracked else None

    def in_graph(self, graph: Graph) -> GraphTensor:
        if (captured := graph.captures.get(id(self))) is not None and captured.block.is_open:
            return captured
        node, dtype = Constant(self.array, self), dtypes.as_dtype(self.array.dtype)
        graph.add(node)
        facts = graph.shapes.add(dtype, self.array.shape, self.tracked_elements, node.place)
        node.outputs = [GraphTensor(graph, node, dtype, facts)]
        return node.outputs[0]

    def __format__(self, spec: str) -> str:
        return format(self.numpy(), spec)

    def __str__(self) -> str:
        text = str(self.numpy())
        newline = "\n" * ("\n" in text)
        return f"tf.Tensor({newline}{text}, shape={self.shape}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        return (
            f"<tf.Tensor: shape={self.shape}, dtype={self.dtype.name}, numpy={self._show_value()}>"
        )


class GraphTensor(Tensor):
    """A result of a node, or an argument of a region, which has no node."""

    # The name that it has as one of the results of an op that is made of several nodes.
    alias: str | None = None

    def __init__(self, graph: Graph, node: Node | None, dtype: DType, facts: Value) -> None:
        self.graph, self.block, self.node, self.dtype = graph, graph.block, node, dtype
        # What `graph.shapes` knows the tensor as.
        self.facts = facts
        self.dims = graph.shapes.dims(facts)

    @property
    def op(self) -> Node:
        if self.node is None:
            raise ValueError("a value that a loop carries has no operation")
        return self.node

    @property
    def name(self) -> str:
        if self.alias or self.node is None:
            return self.alias or "carried:0"
        return f"{self.node.name}:{[id(output) for output in self.node.outputs].index(id(self))}"

    @property
    def shape(self) -> TensorShape:
        if self.dims is None:
            return self.graph.shape_class(None)
        return self.graph.shape_class(
            NamedDim(size, functools.partial(self._build_dim, axis))
            if isinstance(size, str)
            else size
            for axis, size in enumerate(self.dims, -len(self.dims))
        )

    def in_graph(self, graph: Graph) -> GraphTensor:
        if self.graph is not graph or not self.block.is_open:
            raise out_of_scope(self)
        return self

    def _build_dim(self, axis: int) -> Tensor | None:
        if state.graph is not self.graph or not self.block.is_open:
            return None
        return cast(Tensor, add_op(self.graph, of_one("dim", axis), [self]))

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of the shape. A run that contradicts it fails."""
        if not self.shape.is_compatible_with(shape):
            wanted = self.graph.shape_class(shape)
            raise _refuse_use(self, f"a tensor of shape {self.shape} cannot have shape {wanted}")
        dims, shapes = as_dims(self.shape.merge_with(shape)), self.graph.shapes
        if dims != self.dims:
            self.facts = shapes.add(self.dtype, dims, shapes.elements(self.facts), user_place())
            self.dims = dims

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        return (session or state.require_session()).run(self, feed_dict)

    def __bool__(self) -> NoReturn:
        raise OperatorNotAllowedInGraphError(
            "a tensor that is being traced cannot be used as a Python bool, since it has no value "
            "yet. Use tf.cond in place of `if`, tf.while_loop in place of `while`, or tf.where"
        )

    def __iter__(self) -> Iterator[Tensor]:
        if not self.dims or not isinstance(self.dims[0], int):
            raise OperatorNotAllowedInGraphError(
                f"cannot iterate over a tensor of shape {self.shape}; use tf.while_loop"
            )
        return super().__iter__()

    def numpy(self, *_: Any, **__: Any) -> NoReturn:
        raise OperatorNotAllowedInGraphError(
            f"{self!r} has no value yet, so Python and NumPy cannot use it; use tf's ops on it"
        )

    __array__ = __int__ = __float__ = numpy

    def __str__(self) -> str:
        shape = "" if self.dims is None else f"shape={self.shape}, "
        return f'Tensor("{self.name}", {shape}dtype={self.dtype.name})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


def add_node(
    graph: Graph, node: Node, *outputs: tuple[DType, Dims], is_effect: bool = False
) -> list[GraphTensor]:
    """Adds a node whose outputs no shape rule gives, and returns them."""
    graph.add(node, is_effect=is_effect)
    node.outputs = tensors = [
        GraphTensor(graph, node, dtype, graph.shapes.add(dtype, dims, None, node.place))
        for dtype, dims in outputs
    ]
    return tensors


def add_argument(graph: Graph, dtype: DType, dims: Dims) -> GraphTensor:
    """Adds an argument to the region that is being built."""
    argument = GraphTensor(graph, None, dtype, graph.shapes.add(dtype, dims, None, user_place()))
    graph.block.arguments.append(argument)
    return argument


def _refuse_use(tensor: GraphTensor, summary: str) -> Exception:
    origin = f"it was made here\n  at {tensor.node.place}" if tensor.node else ""
    return located(summary, user_place(), origin)


def out_of_scope(tensor: GraphTensor) -> Exception:
    summary = f"{tensor!r} belongs to another graph, function, branch or loop; return it from there"
    return _refuse_use(tensor, summary)


def add_op(graph: Graph, call: Call, operands: Sequence[Tensor]) -> Any:
    """Returns a tensor, or a tuple of them if the function returns several."""
    inputs = [operand.in_graph(graph) for operand in operands]
    results = call.apply(graph.shapes, [tensor.facts for tensor in inputs], user_place())
    node = Op(call, inputs)
    graph.add(node)
    node.outputs = [
        GraphTensor(graph, node, dtypes.BY_MLIR[graph.shapes.element_type(facts)], facts)
        for facts in as_list(results)
    ]
    return tuple(node.outputs) if isinstance(results, list) else node.outputs[0]
