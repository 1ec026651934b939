"""What all layers share: a scope of their own, and variables that the first call makes."""

import copy
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from .._core import dtypes, nest
from .._core.convert import invalid, own_dtype, to_tensor
from .._core.emit import find_graph
from .._core.graph import scope_prefix, state
from .._core.scopes import (
    REGULARIZATION_LOSSES,
    VariableScope,
    find_penalty,
    get_variable,
    variable_scope,
)
from .._core.session import GraphV1, get_default_graph
from .._core.shapes import TensorShape
from .._core.tensor import Tensor, TensorLike
from .._core.variable import Variable
from .._ops import arithmetic, initializers, nn, regularizers, shaping
from .._ops.graphs import GraphKeys, placeholder

Function = Callable[[Any], Any]

_ACTIVATIONS: dict[str, Function] = {
    "elu": nn.elu,
    "exponential": arithmetic.exp,
    "gelu": nn.gelu,
    "leaky_relu": nn.leaky_relu,
    "linear": lambda x: x,
    "relu": nn.relu,
    "relu6": nn.relu6,
    "selu": nn.selu,
    "sigmoid": arithmetic.sigmoid,
    "softmax": nn.softmax,
    "softplus": arithmetic.softplus,
    "softsign": nn.softsign,
    "swish": nn.silu,
    "tanh": arithmetic.tanh,
}
_INITIALIZERS = {
    "glorot_normal": initializers.GlorotNormal,
    "glorot_uniform": initializers.GlorotUniform,
    "he_normal": initializers.HeNormal,
    "he_uniform": initializers.HeUniform,
    "identity": initializers.Identity,
    "lecun_normal": initializers.LecunNormal,
    "lecun_uniform": initializers.LecunUniform,
    "ones": initializers.Ones,
    "orthogonal": initializers.Orthogonal,
    "random_normal": initializers.RandomNormal,
    "random_uniform": initializers.RandomUniform,
    "truncated_normal": initializers.TruncatedNormal,
    "zeros": initializers.Zeros,
}
_REGULARIZERS = {"l1": regularizers.L1, "l2": regularizers.L2}


def _look_up(kind: str, name: str, known: dict[str, Any]) -> Any:
    if name not in known:
        raise ValueError(f"there is no {kind} {name!r}; give a function, or one of {sorted(known)}")
    return known[name]


def as_activation(given: Any, default: str = "linear") -> Function:
    if callable(given):
        return given  # type: ignore[no-any-return]
    return _look_up("activation", given or default, _ACTIVATIONS)  # type: ignore[no-any-return]


def _as_initializer(given: Any) -> Any:
    return _look_up("initializer", given, _INITIALIZERS) if isinstance(given, str) else given


def _as_regularizer(given: Any) -> Any:
    return _look_up("regularizer", given, _REGULARIZERS)() if isinstance(given, str) else given


def known_size(shape: TensorShape, axis: int, layer: "Layer") -> Any:
    """Returns the size of the dim that the shapes of a layer's variables depend on."""
    size = None if shape.rank is None else shape.as_list()[axis]
    if size is None:
        raise invalid(f"'{layer.name}' must know dim {axis} of its input, which has shape {shape}")
    return size


def _number(name: str) -> str:
    """Counts the layers of one kind in the graph, from 1. Their scopes are numbered apart."""
    taken = get_default_graph().get_collection_ref((Layer, name))
    taken.append(f"{name}_{len(taken) + 1}")
    return taken[-1]  # type: ignore[no-any-return]


def _snake_case(name: str) -> str:
    name = re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return "private" + name if name.startswith("_") else name


class Layer:
    """A subclass makes its variables in `build`, with `add_weight`, and computes in `call`."""

    # The least and the greatest rank of the first input.
    _ranks: tuple[int, int | None] = 0, None

    def __init__(
        self,
        trainable: bool = True,
        name: str | VariableScope | None = None,
        dtype: Any = None,
        *,
        activity_regularizer: Any = None,
        _scope: str | VariableScope | None = None,
        _reuse: Any = None,
    ) -> None:
        self.trainable, self.built = trainable, False
        self.dtype = None if dtype is None else dtypes.as_dtype(dtype).name
        self.activity_regularizer = _as_regularizer(activity_regularizer)
        given = name.name if isinstance(name, VariableScope) else name
        self._base_name = given or _snake_case(type(self).__name__)
        self.name = given or _number(self._base_name)
        self.losses: list[Tensor] = []
        self.updates: list[Any] = []
        self._variables: dict[Variable, None] = {}
        self._reuse = _reuse
        self._scope: VariableScope | None = None
        if _scope:
            with variable_scope(_scope) as self._scope:
                pass

    def build(self, input_shape: Any) -> None:
        self.built = True

    def call(self, inputs: Any, /, *args: Any, **kwargs: Any) -> Any:
        return inputs

    def _claim_scope(self, given: str | VariableScope | None = None) -> VariableScope:
        """The first use decides the scope. One that shares must not get a new name."""
        if self._scope is None:
            name = self._base_name if given is None and self._reuse else given
            with variable_scope(name, self._base_name) as self._scope:
                pass
        return self._scope

    def _enter_scope(self) -> Any:
        reuse = self.built or self._reuse
        return variable_scope(self._claim_scope(), reuse=reuse, auxiliary_name_scope=False)

    @property
    def scope_name(self) -> str:
        if self._scope is None:
            raise ValueError(f"the layer '{self.name}' has no scope until it is called")
        return self._scope.name

    def _check_rank(self, x: Tensor) -> Tensor:
        least, most = self._ranks
        if x.ndim is None and least == most:
            return shaping.with_rank(x, least)
        if x.ndim is not None and not least <= x.ndim <= (most or x.ndim):
            wanted = least if least == most else f"at least {least}"
            raise invalid(f"'{self.name}' takes an input of rank {wanted}, not of shape {x.shape}")
        return x

    def __call__(self, inputs: Any, *args: Any, scope: Any = None, **kwargs: Any) -> Any:
        graph = state.graph or find_graph(nest.flatten(inputs)) or get_default_graph()
        with graph.as_default():
            own = self._claim_scope(scope)
            with self._enter_scope() as entered, scope_prefix(own.original_name_scope):
                if self._ranks[0]:
                    inputs = self._check_rank(to_tensor(inputs))
                elif not nest.is_nested(inputs):
                    inputs = to_tensor(inputs)
                if not self.built:
                    self._build_for(inputs)
                if "scope" in inspect.signature(self.call).parameters:
                    kwargs["scope"] = entered
                outputs = self.call(inputs, *args, **kwargs)
                self.built = True
                if self.activity_regularizer:
                    self._penalize_activity(outputs)
        return outputs

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self(inputs, *args, **kwargs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Calls a copy of the layer in a graph of its own."""
        twin = copy.copy(self)
        with GraphV1().as_default():
            Layer.__init__(twin, name=self.name, dtype=self.dtype)
            outputs = twin(placeholder(self.dtype or dtypes.float32, input_shape))
        return nest.map_structure(lambda y: y.shape, outputs)

    def _build_for(self, inputs: Any) -> None:
        if self.dtype is None and (dtype := own_dtype(nest.flatten(inputs))):
            self.dtype = dtype.name
        self.build(nest.map_structure(lambda x: getattr(x, "shape", None), inputs))

    def _penalize_activity(self, outputs: Any) -> None:
        for y in nest.flatten(outputs):
            penalty = self.activity_regularizer(y)
            self.add_loss(penalty / arithmetic.cast(shaping.size_of(y, 0), penalty.dtype))

    def add_weight(
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Function | None = None,
    ) -> Variable:
        graph = get_default_graph()
        known = len(graph.created_variables)
        with self._enter_scope():
            variable = get_variable(
                name,
                shape,
                dtype or self.dtype or dtypes.float32,
                _as_initializer(initializer),
                trainable=self.trainable and trainable is not False,
                constraint=constraint,
            )
        self._variables[variable] = None
        # A variable that layers share has its penalty only once.
        if regularizer and len(graph.created_variables) > known:
            self.add_loss(find_penalty(variable, _as_regularizer(regularizer)))
        return variable

    add_variable = add_weight

    def add_loss(self, losses: TensorLike, inputs: Any = None) -> None:
        for loss in nest.flatten(losses):
            if loss is not None:
                self.losses.append(loss)
                get_default_graph().add_to_collection(REGULARIZATION_LOSSES, loss)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """A layer that is not trainable has no updates."""
        for update in nest.flatten(updates) if self.trainable else ():
            self.updates.append(update() if callable(update) else update)
            get_default_graph().add_to_collection(GraphKeys.UPDATE_OPS, self.updates[-1])

    def _inner_layers(self) -> Sequence["Layer"]:
        return ()

    def _all_variables(self) -> list[Variable]:
        inner = [x for layer in self._inner_layers() for x in layer._all_variables()]
        return list(dict.fromkeys([*self._variables, *inner]))

    @property
    def trainable_weights(self) -> list[Variable]:
        return [x for x in self._all_variables() if x.trainable and self.trainable]

    @property
    def non_trainable_weights(self) -> list[Variable]:
        return [x for x in self._all_variables() if not (x.trainable and self.trainable)]

    @property
    def weights(self) -> list[Variable]:
        return self.trainable_weights + self.non_trainable_weights

    trainable_variables = trainable_weights
    non_trainable_variables = non_trainable_weights
    variables = weights

    def count_params(self) -> int:
        if not self.built:
            raise ValueError(f"the layer '{self.name}' has no variables until it is called")
        return sum(variable.shape.num_elements() or 0 for variable in self.weights)


def as_function(kind: type[Layer], last: str = "reuse") -> Callable[..., Any]:
    """Returns a function that makes a layer and calls it. Its parameters end with `last`."""
    plain = inspect.Parameter.POSITIONAL_OR_KEYWORD
    own = {x.name: x for x in inspect.signature(kind).parameters.values() if x.kind is plain}
    own |= {
        "inputs": inspect.Parameter("inputs", plain),
        "reuse": inspect.Parameter("reuse", plain, default=None),
        "training": inspect.Parameter("training", plain, default=False),
    }
    first = [name for name in own if name not in ("inputs", "reuse", "training", *last.split())]
    signature = inspect.Signature([own[name] for name in ("inputs", *first, *last.split())])

    def apply(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        call = {name: given.pop(name) for name in ("inputs", "training") if name in given}
        if "reuse" in signature.parameters:
            given.update(_reuse=given.pop("reuse", None), _scope=given.get("name"))
        return kind(**given)(**call)

    apply.__name__, apply.__doc__ = _snake_case(kind.__name__), kind.__doc__
    vars(apply)["__signature__"] = signature
    return apply
