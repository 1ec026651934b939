"""Functions that say what their own gradient is."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from .._core import nest
from .._core.convert import to_graph, to_tensor
from .._core.emit import find_graph
from .._core.graph import CustomGradient, Graph, state
from .._core.recording import CustomStep, Recording, record, recording_on
from .._core.tensor import EagerTensor, Tensor, add_argument, add_node
from .._core.variable import Variable
from .gradients import as_source
from .regions import user_code


def _call_backward(
    backward: Callable[..., Any], seeds: Sequence[Any], count: int, variables: list[Variable]
) -> list[Any]:
    """Returns the gradients of `count` arguments, and then those of `variables`."""
    with user_code():
        slopes, more = (
            backward(*seeds, variables=variables) if variables else (backward(*seeds), [])
        )
    slopes = nest.flatten(slopes)
    if len(slopes) != count or len(more) != len(variables):
        raise ValueError(
            f"a custom gradient must give {count} gradients for the arguments and "
            f"{len(variables)} for the variables, not {len(slopes)} and {len(more)}"
        )
    return [*slopes, *more]


def _add_custom_gradient(
    graph: Graph, values: Sequence[Tensor], sources: Sequence[Any], backward: Callable[..., Any]
) -> list[Tensor]:
    real = [to_graph(graph, value) for value in values if value.dtype.is_floating]
    with graph.region() as block:
        seeds = [
            add_argument(graph, y.dtype, y.dims) if y.dtype.is_floating else None for y in values
        ]
        pairs = [
            (source, slope)
            for source, slope in zip(sources, backward(seeds), strict=True)
            if slope is not None and source.dtype.is_floating
        ]
        block.results = [to_graph(graph, to_tensor(slope, x.dtype)) for x, slope in pairs]
    if not real:
        return list(values)
    node = CustomGradient(real, [as_source(graph, source) for source, _ in pairs], block)
    outputs = iter(add_node(graph, node, *[(y.dtype, y.dims) for y in real]))
    return [next(outputs) if y.dtype.is_floating else y for y in values]


def _call_with_gradient(f: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    graph, inner = state.graph, Recording()
    args = nest.map_structure(lambda x: to_graph(graph, x) if graph else to_tensor(x), args)
    # The other tapes see the ops too, since a second derivative may go through them.
    with recording_on(inner, *state.tapes):
        result, backward = f(*args, **kwargs)
    variables = inner.variables
    parameters = inspect.signature(backward).parameters.values()
    if variables and not any(x.name == "variables" or x.kind is x.VAR_KEYWORD for x in parameters):
        raise TypeError(
            f"the function reads the variable '{variables[0].full_name}', so its custom gradient "
            "must take the keyword argument 'variables'"
        )

    inputs = nest.flatten(args)
    pull = functools.partial(_call_backward, backward, count=len(inputs), variables=variables)
    values: list[Any] = [to_tensor(y) for y in nest.flatten(result)]
    if graph:
        values = _add_custom_gradient(graph, values, [*inputs, *variables], pull)
    else:
        values = [EagerTensor(y.array) for y in values]
        record(CustomStep([*inputs, *variables], values, pull))
    return nest.pack_sequence_as(result, values)


def custom_gradient(f: Callable[..., Any] | None = None) -> Any:
    """Decorates a function that returns its result, and a function for its gradient."""
    if f is None:
        return custom_gradient
    is_method = next(iter(inspect.signature(f).parameters), None) in ("self", "cls")

    @functools.wraps(f)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        function = functools.partial(f, args[0]) if is_method else f
        graph = state.graph or find_graph(args)
        with graph.as_default() if graph else contextlib.nullcontext():
            return _call_with_gradient(function, args[is_method:], kwargs)

    return wrapper


def grad_pass_through(f: Callable[..., Any]) -> Any:
    """Returns `f`, with the gradient of the identity."""

    def backward(*seeds: Any, variables: Sequence[Variable] = ()) -> Any:
        return (seeds, [None] * len(variables)) if variables else seeds

    return custom_gradient(lambda *args, **kwargs: (f(*args, **kwargs), backward))
