"""Applies a function of the C++ builder: to a graph that is being built, or at once to values."""

from __future__ import annotations

import functools
import itertools
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from . import dtypes
from .calls import Call, as_list, of_one, separate
from .dtypes import DType
from .errors import CompileError, InvalidArgumentError, OpError
from .graph import Graph, Node, state
from .places import Place
from .recording import OpStep, record
from .shapes import Dims
from .tensor import EagerTensor, GraphTensor, Tensor, add_op, out_of_scope

if TYPE_CHECKING:
    from .._compiler import Writer
    from .._runtime import Code

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Signature = tuple[tuple[DType, Dims], ...]


def emit(name: str, /, *args: Any, static: Collection[int] = (), **kwargs: Any) -> Tensor:
    """Calls the builder function that python/extension/Ops binds as `name`.

    A direct call is compiled for any sizes, except those of the tensors at the positions `static`,
    which count only the tensors among the arguments.
    """
    return cast(Tensor, _emit(name, args, kwargs, static))


def emit_all(
    name: str, /, *args: Any, static: Collection[int] = (), **kwargs: Any
) -> tuple[Tensor, ...]:
    """Is `emit`, with the type of what it returns for a function of several results."""
    return cast(tuple[Tensor, ...], _emit(name, args, kwargs, static))


def _emit(name: str, args: Sequence[Any], kwargs: dict[str, Any], static: Collection[int]) -> Any:
    if state.graph:
        return add_op(state.graph, *separate(name, args, kwargs, Tensor))
    return _run_op(*_separate_values(name, args, kwargs), static)


def _separate_values(
    name: str, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Call, list[EagerTensor]]:
    call, operands = separate(name, args, kwargs, Tensor)
    for operand in operands:
        if isinstance(operand, GraphTensor):
            raise out_of_scope(operand)
    return call, operands


@functools.lru_cache(maxsize=4096)
def _compile_op(call: Call, signature: _Signature) -> tuple[Code, bool]:
    """Also returns whether the function gives a list."""
    from .._compiler import jit

    gives_list = False

    def write(out: Writer) -> None:
        nonlocal gives_list
        out.begin_entry("op", Place())
        operands = []
        for i, (dtype, dims) in enumerate(signature):
            is_index = dtype is dtypes.index
            operand = out.input(f"input_{i}", dtypes.int64 if is_index else dtype, dims, Place())
            extract = of_one("extract", 0)
            operands += as_list(extract.apply(out, [operand], Place()) if is_index else operand)
        results = call.apply(out, operands, Place())
        gives_list = isinstance(results, list)
        out.end_entry([("", result) for result in as_list(results)])

    return jit(write), gives_list


def _trace_op(call: Call, signature: _Signature, elements: Sequence[Dims] = ()) -> list[Dims]:
    """Applies the rules to the real sizes of a direct call, and returns those of its results."""
    from .._compiler import Trace

    trace, facts = Trace(), itertools.zip_longest(signature, elements)
    operands = [trace.add(dtype, dims, known, Place()) for (dtype, dims), known in facts]
    try:
        return [trace.dims(x) for x in as_list(call.apply(trace, operands, Place()))]
    except (CompileError, TypeError) as error:
        raise InvalidArgumentError(None, None, error.args[0]) from None


def result_dims(name: str, /, *args: Any) -> list[Any]:
    """Checks a direct call and returns the dims of its results, but compiles nothing."""
    call, operands = _separate_values(name, args, {})
    signature = tuple((x.dtype, x.dims) for x in operands)
    return _trace_op(call, signature, [x.tracked_elements for x in operands])


@functools.lru_cache(maxsize=4096)
def _prepare_op(call: Call, signature: _Signature, static: tuple[int, ...]) -> tuple[Code, bool]:
    """The code takes any sizes, so it may allow what the rules refuse of the real ones."""
    _trace_op(call, signature)
    loosened = [
        (dtype, dims if i in static else (None,) * len(dims or ()))
        for i, (dtype, dims) in enumerate(signature)
    ]
    return _compile_op(call, tuple(loosened))


def _run_op(call: Call, operands: Sequence[EagerTensor], static: Collection[int]) -> Any:
    from .._runtime import Instance

    signature = tuple([(x.dtype, x.array.shape) for x in operands])
    try:
        code, gives_list = _prepare_op(call, signature, tuple(static))
        # An instance that was kept would keep the memory of its largest call.
        arrays = Instance(code)(*[operand.array for operand in operands]).values()
        results = tuple(map(EagerTensor, arrays))
        if state.tapes:
            record(OpStep(operands, results, call, tuple(static)))
        return results if gives_list else results[0]
    except (CompileError, TypeError) as error:
        message = error.args[0]
    except InvalidArgumentError as error:
        message = error.message
    # With the values of small integer operands too, the rules may be able to say more.
    _trace_op(call, signature, [x.tracked_elements for x in operands])
    raise InvalidArgumentError(None, None, message)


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
        result = emit("set_shape", result).in_graph(result.graph)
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
