"""The global step: the variable that counts how many updates a graph has had."""

from typing import Any

from .._core import dtypes
from .._core.graph import Graph
from .._core.scopes import get_variable
from .._core.session import get_default_graph
from .._core.tensor import Tensor
from .._core.variable import Variable
from .._ops.graphs import GraphKeys
from .._ops.initializers import Zeros


def assert_global_step(global_step_tensor: Any) -> None:
    step = global_step_tensor
    is_integer = isinstance(step, Variable | Tensor) and step.dtype.is_integer
    if not is_integer or not step.shape.is_compatible_with([]):
        raise TypeError(f"the global step must be an integer scalar, not {step!r}")


def get_global_step(graph: Graph | None = None) -> Any:
    """Finds it in its collection, or else by its name. There is none if several are collected."""
    graph = graph or get_default_graph()
    named = graph.variables_by_name.get(GraphKeys.GLOBAL_STEP)
    step, *others = graph.get_collection(GraphKeys.GLOBAL_STEP) or [named]
    if step is None or others:
        return None
    assert_global_step(step)
    return step


def create_global_step(graph: Graph | None = None) -> Variable:
    graph = graph or get_default_graph()
    if get_global_step(graph) is not None:
        raise ValueError('"global_step" already exists; use get_or_create_global_step')
    keys = [GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP]
    with graph.as_default():
        return get_variable(
            GraphKeys.GLOBAL_STEP, [], dtypes.int64, Zeros(), trainable=False, collections=keys
        )


def get_or_create_global_step(graph: Graph | None = None) -> Any:
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step


def global_step(sess: Any, global_step_tensor: Any) -> int:
    return int(sess.run(global_step_tensor))
