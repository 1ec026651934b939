"""Applies one op of the dialect: to a graph that is being built, or at once to values."""

from __future__ import annotations

import functools
import operator
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np

from . import dtypes, syntax
from .convert import invalid, out_of_scope, to_graph, to_integers
from .dtypes import DType
from .errors import CompileError, InvalidArgumentError, OpError
from .graph import Graph, Node, Op, state
from .places import Place, user_place
from .shapes import NamedDim
from .syntax import Dims, Value
from .tensor import EagerTensor, GraphTensor, Tensor, TensorLike

if TYPE_CHECKING:
    from .._compiler import Rule
    from .._runtime import Code

_P = ParamSpec("_P")
_R = TypeVar("_R")


def emit(
    template: str,
    *operands: Tensor,
    dtype: DType | None = None,
    dims: Dims = None,
    static: Collection[int] = (),
) -> Tensor:
    """Applies the op that `template` spells; see `syntax.operation`.

    The result has `dtype`, by default that of the first operand, and its type states `dims`. A
    direct call is compiled for any sizes, except those of the operands at the positions `static`.
    """
    dtype = dtype or operands[0].dtype
    result_type = syntax.type_of(dtype, dims)
    if state.graph:
        return _add_op(state.graph, template, operands, dtype, result_type)
    values = []
    for operand in operands:
        if isinstance(operand, GraphTensor):
            raise out_of_scope(operand)
        assert isinstance(operand, EagerTensor)
        values.append(operand)
    return _run_op(template, values, dtype, result_type, static)


@functools.lru_cache(maxsize=4096)
def _parse_rule(template: str, operand_dtypes: tuple[DType, ...], result_type: str) -> Rule:
    from .._compiler import Rule

    operands = [Value(f"%a{i}", syntax.type_of(t, None)) for i, t in enumerate(operand_dtypes)]
    line = syntax.operation(template, operands, [Value("%r", result_type)])
    try:
        return Rule(f"func.func @f({syntax.parameters(operands)}) {{\n{line}\nreturn\n}}")
    except CompileError as error:
        message = error.args[0].partition("\n")[0]
        wrong = re.match(
            r"'late\.(\w+)' op \w+ #\d+ must be (.*), but got '.*?(\w?\w\d+)>'", message
        )
        if wrong:
            message = f"{wrong[1]} needs a {wrong[2]}, not {wrong[3].lstrip('x')}"
            for dtype in dtypes.ALL:
                message = re.sub(rf"\b{dtype.mlir}\b", dtype.name, message)
        raise invalid(message, TypeError if wrong else CompileError) from None


def _add_op(
    graph: Graph, template: str, operands: Sequence[Tensor], dtype: DType, result_type: str
) -> GraphTensor:
    inputs = [to_graph(graph, operand) for operand in operands]
    rule = _parse_rule(template, tuple([tensor.dtype for tensor in inputs]), result_type)
    facts = graph.shapes.apply(rule, [tensor.facts for tensor in inputs], user_place())
    node = Op(template, inputs)
    graph.add(node)
    node.outputs = [GraphTensor(graph, node, dtype, facts)]
    return node.outputs[0]


@functools.lru_cache(maxsize=4096)
def _compile_op(template: str, signature: tuple[tuple[DType, Dims], ...], result: str) -> Code:
    from .._compiler import jit

    _parse_rule(template, tuple(dtype for dtype, _ in signature), result)
    inputs, operands, lines = [], [], []
    for i, (dtype, dims) in enumerate(signature):
        is_index = dtype is dtypes.index
        inputs.append(Value(f"%a{i}", syntax.type_of(dtypes.int64 if is_index else dtype, dims)))
        operands.append(Value(f"%i{i}", "index") if is_index else inputs[i])
        if is_index:
            lines.append(f"%i{i} = late.extract %a{i}[0] : tensor<i64> loc(unknown)")
    lines.append(syntax.operation(template, operands, [Value("%r", result)]) + " loc(unknown)")
    head = f"func.func @op({syntax.parameters(inputs)}) -> {result} {{"
    return jit("\n".join([head, *lines, f"return %r : {result}", "}"]))


def _run_op(
    template: str,
    operands: Sequence[EagerTensor],
    dtype: DType,
    result_type: str,
    static: Collection[int],
) -> EagerTensor:
    from .._runtime import Instance

    signature = [
        (x.dtype, x.array.shape if i in static else (None,) * x.array.ndim)
        for i, x in enumerate(operands)
    ]
    try:
        # An instance that was kept would keep the memory of its largest call.
        instance = Instance(_compile_op(template, tuple(signature), result_type))
        (result,) = instance(*[operand.array for operand in operands]).values()
        return EagerTensor(result, dtype)
    except CompileError as error:
        message = error.args[0]
    except InvalidArgumentError as error:
        message = error.message

    # The code was to take any sizes; the rule can name the real ones.
    from .._compiler import Shapes

    shapes = Shapes()
    facts = [shapes.add(operand.dims, None, Place()) for operand in operands]
    rule = _parse_rule(template, tuple(operand.dtype for operand in operands), result_type)
    try:
        shapes.apply(rule, facts, Place())
    except CompileError as error:
        message = error.args[0]
    raise InvalidArgumentError(None, None, message)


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
        node = Op(f"arith.constant {value} : index", ())
        graph.add(node)
        facts = graph.shapes.add([], [value], node.place)
        node.outputs = [GraphTensor(graph, node, dtypes.index, facts)]
        return node.outputs[0]

    scalar = to_integers(clamp_index(value) if isinstance(value, int) else value)
    if scalar.dims:
        raise TypeError(f"an index must be a scalar, not of shape {scalar.shape}; use tf.gather")
    if isinstance(scalar, EagerTensor) and not graph:
        return EagerTensor(scalar.array.astype(np.int64), dtypes.index)
    return emit("late.extract {0}[0] : {types[0]}", scalar, dtype=dtypes.index)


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
        return emit(f"late.{op} {{0}}, {{1}}", *map(to_index, operands))

    size = build()
    assert graph and isinstance(size, GraphTensor)
    (name,) = graph.shapes.elements(size.facts) or [None]
    return NamedDim(name, build) if isinstance(name, str) else name


def find_graph(values: Iterable[Any]) -> Graph | None:
    """Returns the TensorFlow 1 graph that one of `values` belongs to."""
    for value in values:
        if isinstance(value, list | tuple):
            graph = find_graph(value)
        else:
            graph = getattr(value, "graph", None)
        if isinstance(graph, Graph) and not graph.is_trace:
            return graph
    return None


class Defaults:
    """Where ops go when no graph is current and their operands belong to none."""

    graph: Graph | None = None
    # Whether direct calls are turned off, so that the default graph takes every op.
    takes_all = False


_Overload = tuple[Callable[[Any], bool], Callable[..., Any]]


def add_overload(target: Any, applies: Callable[[Any], bool], function: Callable[..., Any]) -> None:
    """Has the op `target` hand a call to `function` if `applies` is true of an argument."""
    target.overloads.append((applies, function))


def op(default_name: str, called: str = "") -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Makes a function a public op, which joins its operands' graph and names its result.

    `called` is the name of the function itself, for one of a family that is made in one place.
    """

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        if called:
            function.__name__ = function.__qualname__ = called
        parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
        position = parameters.index("name") if "name" in parameters else sys.maxsize

        overloads: list[_Overload] = []

        def choose(*arguments: Any) -> Callable[_P, _R]:
            chosen = (other for applies, other in overloads if any(map(applies, arguments)))
            return next(chosen, function)

        @functools.wraps(function)
        def wrapper(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            call = choose(*args, *kwargs.values()) if overloads else function
            if state.in_op:
                return call(*args, **kwargs)
            outer = state.graph
            graph = outer or find_graph((*args, *kwargs.values()))
            if graph is None and Defaults.takes_all:
                graph = Defaults.graph
            state.graph, state.in_op = graph, True
            try:
                first = graph.node_count if graph else 0
                result = call(*args, **kwargs)
                name = args[position] if position < len(args) else kwargs.get("name")
                if graph and isinstance(result, GraphTensor):
                    return _named(result, first, name, default_name)  # type: ignore[return-value]
                if graph and name is not None and isinstance(result, list | tuple):
                    _name_together(graph, result, first, name)
                return result
            except (CompileError, OpError) as error:
                # The frames of the library would only bury the user's line.
                raise error.with_traceback(None) from None
            finally:
                state.graph, state.in_op = outer, False

        vars(wrapper)["overloads"] = overloads
        return wrapper

    return decorate


def _named(result: GraphTensor, first_new: int, name: Any, default_name: str) -> GraphTensor:
    if result.node is None or result.node.index < first_new:
        if name is None:
            return result
        result = to_graph(result.graph, emit("late.set_shape {0}", result))
    result.op.set_name(name or default_name)
    return result


def _name_together(graph: Graph, results: Sequence[Any], first_new: int, name: Any) -> None:
    """Makes NAME:0, NAME:1 and so on stand for the results of one op."""
    if not all(isinstance(result, GraphTensor) for result in results):
        return
    node = Node()
    graph.add(node)
    node.outputs = list(results)
    node.set_name(name)
    for position, result in enumerate(results):
        if result.node and result.node.index >= first_new:
            result.alias = f"{node.name}:{position}"
