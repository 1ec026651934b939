"""The ops and helpers of TensorFlow 1 graphs."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from .._core import nest
from .._core.calls import of_one
from .._core.convert import static_value, to_graph, to_tensor
from .._core.emit import Defaults, emit, op
from .._core.function import add_input
from .._core.graph import Node, Op, scope_prefix, state
from .._core.operators import Operators
from .._core.scopes import REGULARIZATION_LOSSES
from .._core.session import get_default_graph
from .._core.shapes import TensorSpec, as_dims
from .._core.tensor import Tensor, TensorLike, add_node
from .._core.variable import GLOBAL_VARIABLES, LOCAL_VARIABLES, TRAINABLE_VARIABLES, Variable


class GraphKeys:
    GLOBAL_VARIABLES = VARIABLES = GLOBAL_VARIABLES
    TRAINABLE_VARIABLES = TRAINABLE_VARIABLES
    LOCAL_VARIABLES = LOCAL_VARIABLES
    REGULARIZATION_LOSSES = REGULARIZATION_LOSSES
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    LOSSES = "losses"
    UPDATE_OPS = "update_ops"
    GLOBAL_STEP = "global_step"
    TRAIN_OP = "train_op"
    MODEL_VARIABLES = "model_variables"
    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """A dim of `shape` may be a name."""
    graph = get_default_graph()
    if graph.is_trace:
        raise TypeError("a function has arguments in place of placeholders")
    return add_input(graph, TensorSpec(shape, dtype), name or "Placeholder")


@op("PlaceholderWithDefault")
def placeholder_with_default(input: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    graph = get_default_graph()
    default = to_graph(graph, emit("set_shape", to_tensor(input), as_dims(shape)))
    # No rule is applied, so nothing more is known of the result than a feed must keep to.
    return add_node(
        graph, Op(of_one("set_shape", None), [default]), (default.dtype, as_dims(shape))
    )[0]


def control_dependencies(
    control_inputs: Iterable[Any] | None,
) -> contextlib.AbstractContextManager[None]:
    """Direct calls run in order by themselves."""
    graph = state.graph
    if graph is None:
        return contextlib.nullcontext()
    wanted = None if control_inputs is None else [x for x in control_inputs if x is not None]
    return graph.control_dependencies(wanted)


def group(*inputs: Any, name: str | None = None) -> Node | None:
    graph = state.graph
    if graph is None:
        return None
    node = Node()
    with control_dependencies(nest.flatten(inputs)):
        graph.add(node)
    node.set_name(name or "group_deps")
    return node


def no_op(name: str | None = None) -> Node | None:
    return group(name=name or "NoOp")


def assign(
    ref: Variable,
    value: TensorLike,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    if validate_shape is False:
        raise NotImplementedError("Latebind does not support validate_shape=False")
    return ref.assign(value, use_locking, name)


def assign_add(
    ref: Variable, value: TensorLike, use_locking: bool | None = None, name: str | None = None
) -> Any:
    return ref.assign_add(value, use_locking, name)


def assign_sub(
    ref: Variable, value: TensorLike, use_locking: bool | None = None, name: str | None = None
) -> Any:
    return ref.assign_sub(value, use_locking, name)


def get_collection(key: str, scope: str | None = None) -> list[Any]:
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: str) -> list[Any]:
    return get_default_graph().get_collection_ref(key)


def add_to_collection(name: str, value: Any) -> None:
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: str | Iterable[str], value: Any) -> None:
    for name in dict.fromkeys([names] if isinstance(names, str) else names):
        add_to_collection(name, value)


def global_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GLOBAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(TRAINABLE_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(LOCAL_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Variable], name: str = "init") -> Node | None:
    return group([variable.initializer for variable in var_list], name=name)


def global_variables_initializer() -> Node | None:
    return variables_initializer(global_variables())


def local_variables_initializer() -> Node | None:
    return variables_initializer(local_variables())


def device(device_name: str | None = None) -> contextlib.AbstractContextManager[None]:
    if device_name and "cpu" not in str(device_name).lower():
        raise NotImplementedError(f"Latebind runs on the CPU, not on {device_name!r}")
    return contextlib.nullcontext()


@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Inside a function, calls ops directly."""
    outer = state.graph
    if outer is None or not outer.is_trace:
        yield
        return
    state.graph = None
    try:
        with scope_prefix(outer.scope_prefix):
            yield
    finally:
        state.graph = outer


def get_default_session() -> Any:
    return state.session


def set_random_seed(seed: int | None) -> None:
    get_default_graph().seed = seed


def executing_eagerly() -> bool:
    return state.graph is None and not Defaults.takes_all


def disable_eager_execution() -> None:
    """Makes the names of `latebind` build in the default graph, as those of `latebind.v1` do."""
    get_default_graph()
    Defaults.takes_all = True


def is_tensor(x: Any) -> bool:
    return isinstance(x, Operators)


def get_static_value(tensor: TensorLike) -> Any:
    value = None if isinstance(tensor, Variable) else static_value(tensor)
    return None if value is None else value.copy()[()]
