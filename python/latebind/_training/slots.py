"""The variables that an optimizer or an average keeps beside a variable of the model."""

import contextlib
from collections.abc import Iterator
from typing import Any

from .._core.emit import find_graph
from .._core.graph import state
from .._core.scopes import get_variable, get_variable_scope, variable_scope
from .._core.tensor import GraphTensor
from .._core.variable import Variable
from .._ops import graphs, initializers


def graph_of(*values: Any) -> contextlib.AbstractContextManager[Any]:
    """Makes current the graph that `values` belong to, if they belong to one."""
    graph = None if state.graph else find_graph(values)
    return graph.as_default() if graph else contextlib.nullcontext()


def name_of(primary: Variable | GraphTensor) -> str:
    return primary.full_name if isinstance(primary, Variable) else primary.op.name


@contextlib.contextmanager
def creating_beside(primary: Variable | GraphTensor) -> Iterator[None]:
    """Leaves any branch or loop, and any function unless that must find the primary's shape."""
    if primary.graph and not primary.graph.is_trace:
        with primary.graph.as_default(), primary.graph.outermost():
            yield
        return
    if not isinstance(primary, Variable):
        raise TypeError("outside a Graph, only a variable can have an average")
    with graphs.init_scope() if primary.stored is not None else contextlib.nullcontext():
        yield


def create_slot(primary: Variable | GraphTensor, suffix: str, start: Any) -> Variable:
    """Returns a variable like `primary`, and named after it. `start` may be one number for all."""
    name = f"{name_of(primary)}/{suffix}"
    initializer = initializers.ConstantV1(start) if isinstance(start, int | float) else None
    with creating_beside(primary):
        if primary.graph is None:
            value = initializer(primary.shape, primary.dtype) if initializer else start
            return Variable(value, trainable=False, name=name)
        outer = get_variable_scope().name
        # A second slot of the same name is numbered as a second scope would be.
        with variable_scope(None, name, auxiliary_name_scope=False) as scope:
            name = scope.name.removeprefix(outer and outer + "/")
        if initializer:
            return get_variable(name, primary.shape, primary.dtype, initializer, trainable=False)
        return get_variable(name, initializer=start, trainable=False)
