"""TensorFlow 1's `variable_scope` and `get_variable`, on the dialect's scope rules."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import enum
import functools
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from . import dtypes
from .convert import to_tensor
from .emit import find_graph
from .errors import CompileError, refuse
from .graph import Graph, ScopeFrame, name_scope, scope_prefix, state
from .places import user_place
from .recipes import Recipe
from .session import get_default_graph
from .shapes import ShapeV1
from .tensor import Tensor, TensorLike
from .variable import (
    GLOBAL_VARIABLES,
    LOCAL_VARIABLES,
    TRAINABLE_VARIABLES,
    Variable,
    check_constraint,
)

if TYPE_CHECKING:
    from .._compiler import Reuse

REGULARIZATION_LOSSES = "regularization_losses"


class _ReuseMode(enum.Enum):
    AUTO_REUSE = 1


AUTO_REUSE = _ReuseMode.AUTO_REUSE


def _as_rule(reuse: Any) -> Reuse:
    from .._compiler import Reuse

    if reuse is not AUTO_REUSE and reuse not in (None, False, True):
        raise ValueError(f"reuse must be True, False, None or AUTO_REUSE, not {reuse!r}")
    return Reuse.auto if reuse is AUTO_REUSE else Reuse.on if reuse else Reuse.off


@dataclasses.dataclass(eq=False)
class VariableScope:
    """A scope's name, and the defaults that it gives to `get_variable`."""

    name: str = ""
    reuse: bool | _ReuseMode = False
    initializer: Any = None
    regularizer: Callable[[Any], Any] | None = None
    custom_getter: Callable[..., Any] | None = None
    dtype: dtypes.DType = dtypes.float32
    original_name_scope: str = ""
    constraint: Callable[[Any], Any] | None = None

    def reuse_variables(self) -> None:
        self.reuse = True

    def set_initializer(self, initializer: Any) -> None:
        self.initializer = initializer

    def set_regularizer(self, regularizer: Callable[[Any], Any] | None) -> None:
        self.regularizer = regularizer

    def set_dtype(self, dtype: Any) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def get_collection(self, name: str) -> list[Any]:
        return get_default_graph().get_collection(name, re.escape(self.name and self.name + "/"))

    def global_variables(self) -> list[Variable]:
        return self.get_collection(GLOBAL_VARIABLES)

    def trainable_variables(self) -> list[Variable]:
        return self.get_collection(TRAINABLE_VARIABLES)

    def local_variables(self) -> list[Variable]:
        return self.get_collection(LOCAL_VARIABLES)


class _Store:
    """The scopes and shared variables of one graph."""

    def __init__(self) -> None:
        from .._compiler import Scopes

        self.rules = Scopes()
        self.current = VariableScope()
        self.variables: dict[str, VariableV1] = {}


def _store_of(graph: Graph) -> _Store:
    if graph.is_trace:
        raise NotImplementedError("variable scopes work in a Graph, but not inside a function")
    stores = graph.get_collection_ref(_Store)
    if not stores:
        stores.append(_Store())
    return stores[0]  # type: ignore[no-any-return]


def shared_variables(graph: Graph) -> Mapping[str, Variable]:
    """Returns the variables that `get_variable` has made, by the names that it knows them by."""
    return _store_of(graph).variables


def get_variable_scope() -> VariableScope:
    return _store_of(get_default_graph()).current


_P = ParamSpec("_P")
_T = TypeVar("_T")


class _Reentrant(Generic[_T]):
    """A context that is made anew each time that it is entered."""

    def __init__(self, make: Callable[[], contextlib.AbstractContextManager[_T]]) -> None:
        self._make = make
        self._entries: list[contextlib.AbstractContextManager[_T]] = []

    def __enter__(self) -> _T:
        entry = self._make()
        value = entry.__enter__()
        self._entries.append(entry)
        return value

    def __exit__(self, *error: Any) -> None:
        self._entries.pop().__exit__(*error)


def _reentrant(function: Callable[_P, Iterator[_T]]) -> Callable[_P, _Reentrant[_T]]:
    @functools.wraps(function)
    def make(*args: _P.args, **kwargs: _P.kwargs) -> _Reentrant[_T]:
        return _Reentrant(lambda: contextlib.contextmanager(function)(*args, **kwargs))

    return make


def _chain(getter: Callable[..., Any], outer: Callable[..., Any] | None) -> Callable[..., Any]:
    """Returns a custom getter whose own getter is the `outer` one."""
    if outer is None:
        return getter
    return lambda inner, *args, **kwargs: getter(functools.partial(outer, inner), *args, **kwargs)


@_reentrant
def variable_scope(
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    values: Any = None,
    initializer: Any = None,
    regularizer: Callable[[Any], Any] | None = None,
    caching_device: None = None,
    partitioner: None = None,
    custom_getter: Callable[..., Any] | None = None,
    reuse: bool | _ReuseMode | None = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Callable[[Any], Any] | None = None,
    auxiliary_name_scope: bool = True,
) -> Iterator[VariableScope]:
    """Prefixes the names that `get_variable` is given inside, and says whether it shares."""
    from .._compiler import Naming, Reuse

    refuse(caching_device=caching_device, partitioner=partitioner)
    graph = find_graph(values or ()) or get_default_graph()
    store = _store_of(graph)
    outer = store.current
    if isinstance(name_or_scope, VariableScope):
        naming, name, scope = Naming.absolute, name_or_scope.name, copy.copy(name_or_scope)
        reuse = reuse or scope.reuse
    elif isinstance(name_or_scope, str):
        naming, name, scope = Naming.nested, name_or_scope, copy.copy(outer)
    elif name_or_scope is None and isinstance(default_name, str):
        if reuse:
            raise ValueError("reuse=True cannot be used without a name_or_scope")
        naming, name, scope = Naming.unique, default_name, copy.copy(outer)
    else:
        raise TypeError("a variable scope needs a name, a scope or a default_name")
    scope.initializer = scope.initializer if initializer is None else initializer
    scope.regularizer = regularizer or scope.regularizer
    scope.constraint = constraint or scope.constraint
    if custom_getter:
        scope.custom_getter = _chain(custom_getter, scope.custom_getter)
    scope.dtype = scope.dtype if dtype is None else dtypes.as_dtype(dtype)

    is_absolute = naming is Naming.absolute
    op_scope = name.rpartition("/")[2] if is_absolute else name
    with contextlib.ExitStack() as stack:
        stack.enter_context(graph.as_default())
        if auxiliary_name_scope and op_scope:
            stack.enter_context(name_scope(op_scope))
        if not is_absolute:
            scope.original_name_scope = graph.scope_prefix
        store.rules.reuse = _as_rule(outer.reuse)
        store.rules.enter(naming, name, _as_rule(reuse))
        stack.callback(store.rules.exit)
        scope.name = store.rules.name
        scope.reuse = (
            AUTO_REUSE if store.rules.reuse is Reuse.auto else store.rules.reuse is Reuse.on
        )
        frame = ScopeFrame(scope.name, _as_rule(reuse), is_absolute, user_place())
        stack.enter_context(graph.frame(frame))
        stack.callback(setattr, store, "current", outer)
        store.current = scope
        yield scope


class VariableV1(Variable):
    """A variable of the default graph, unless another graph is current."""

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = None,
        collections: list[str] | None = None,
        validate_shape: bool = True,
        caching_device: None = None,
        name: str | None = None,
        *,
        use_resource: bool | None = None,
        **options: Any,
    ) -> None:
        self._collections = collections
        with get_default_graph().as_default():
            super().__init__(
                initial_value, trainable, validate_shape, caching_device, name, **options
            )

    def _register(self, collections: Any = None) -> None:
        super()._register(collections or getattr(self, "_collections", None))

    def load(self, value: TensorLike, session: Any = None) -> None:
        session = session or state.require_session()
        session.values.put(self, session._read_feeds({self: value})[self].copy())


def _initial_value(initializer: Any, shape: ShapeV1, dtype: dtypes.DType) -> Recipe | Tensor:
    dims = tuple(shape.as_list())
    if initializer is None:
        if dtype.is_floating:
            return Recipe("glorot_uniform", (), dtype, dims)
        return Recipe("constant", (0,), dtype, dims)
    takes_partition = "partition_info" in inspect.signature(initializer).parameters
    options = {"partition_info": None} if takes_partition else {}
    value = to_tensor(initializer(list(dims), dtype=dtype, **options), dtype)
    if not shape.is_compatible_with(value.shape):
        raise CompileError(
            f"the initializer gives shape {value.shape}, not {shape}\n  at {user_place()}"
        )
    return value


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Callable[[Any], Any] | None = None,
    trainable: bool | None = None,
    collections: list[str] | None = None,
    caching_device: None = None,
    partitioner: None = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Callable[..., Any] | None = None,
    constraint: Callable[[Any], Any] | None = None,
) -> Variable:
    """Creates the variable `name` in the current scope, or shares it if the scope reuses."""
    refuse(caching_device=caching_device, partitioner=partitioner)
    refuse(validate_shape=not validate_shape)
    _check_name(name)
    store = _store_of(get_default_graph())
    scope, getter = store.current, custom_getter or store.current.custom_getter
    request = {
        "name": store.rules.qualify(name),
        "shape": shape,
        "dtype": dtype,
        "initializer": scope.initializer if initializer is None else initializer,
        "regularizer": regularizer or scope.regularizer,
        "reuse": scope.reuse,
        "trainable": trainable is None or bool(trainable),
        "collections": collections,
    }
    if constraint or scope.constraint:
        request["constraint"] = constraint or scope.constraint
    if getter is None:
        return _get_by_full_name(**request)
    variable: Variable = getter(_get_by_full_name, **request | {"dtype": dtype or scope.dtype})
    return variable


def get_local_variable(name: str, *args: Any, **options: Any) -> Variable:
    collections = [*(options.get("collections") or ()), LOCAL_VARIABLES]
    options.update(trainable=False, collections=collections)
    return get_variable(name, *args, **options)


def _check_name(name: Any) -> None:
    if not isinstance(name, str) or not name or ":" in name or "\0" in name:
        raise ValueError(f"{name!r} is not a valid name for a variable")


def _takes_no_arguments(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return all(parameter.default is not parameter.empty for parameter in parameters)


def find_penalty(variable: Variable, regularizer: Callable[[Any], Any]) -> Any:
    """Applies a regularizer, so that its result can be fetched and is named after the variable."""
    assert variable.graph
    with variable.graph.outermost(), scope_prefix(f"{variable.full_name}/Regularizer/"):
        return regularizer(variable)


def _get_by_full_name(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Callable[[Any], Any] | None = None,
    reuse: Any = None,
    trainable: bool = True,
    collections: list[str] | None = None,
    constraint: Callable[[Any], Any] | None = None,
) -> Variable:
    _check_name(name)
    graph = get_default_graph()
    store, place, wanted = _store_of(graph), user_place(), ShapeV1(shape)
    dtype = None if dtype is None else dtypes.as_dtype(dtype)

    with graph.as_default(), graph.outermost():
        if (
            isinstance(initializer, type)
            or shape is None
            and callable(initializer)
            and _takes_no_arguments(initializer)
        ):
            initializer = initializer()
        initial: Recipe | Tensor | None = None
        if initializer is not None and not callable(initializer):
            if shape is not None:
                raise ValueError("if the initializer is a constant, do not specify a shape")
            value = to_tensor(initializer, dtype)
            initial, wanted, dtype = value, ShapeV1(value.shape), value.dtype
        dtype = dtype or store.current.dtype
        has_full_shape = bool(wanted) and None not in wanted.as_list()
        # A bad initializer must fail before the rules record the name.
        if initial is None and has_full_shape and name not in store.variables:
            initial = _initial_value(initializer, wanted, dtype)

        reuse = _as_rule(reuse)
        if store.rules.get_variable(name, dtype, has_full_shape, reuse, place):
            assert initial is not None
            variable = store.variables[name] = VariableV1.__new__(VariableV1)
            with scope_prefix(""):
                variable._set_up(name, dtype, graph, trainable)
            # If a plain variable has the name, this one got a suffix and exports as a plain one.
            variable.is_from_get_variable = variable.full_name == name
            variable.constraint = check_constraint(constraint)
            variable._start_from(initial)
            variable._register(collections)
            declaration = graph.declarations.get(variable) or variable._declare(graph, [])
            declaration.reuse = reuse
            if regularizer and (loss := find_penalty(variable, regularizer)) is not None:
                graph.add_to_collection(REGULARIZATION_LOSSES, loss)
            return variable

        variable = store.variables[name]
        if not wanted.is_compatible_with(variable.shape):
            raise CompileError(
                f"cannot share variable '{name}' with shape {wanted}: its shape is "
                f"{variable.shape}\n  at {place}\nnote: it was created here\n  at {variable.place}"
            )
        variable._declare(graph, []).reuse = reuse
        return variable


class Template:
    """A function that creates its variables in its first call, and shares them in the others."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.func = name, function
        self.variable_scope: VariableScope | None = None
        self._has_run = False

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        first_scope = self.variable_scope
        with variable_scope(first_scope, self.name, reuse=self._has_run or None) as scope:
            self.variable_scope = first_scope or scope
            result = self.func(*args, **kwargs)
        self._has_run = True
        return result

    @property
    def variables(self) -> list[Variable]:
        return self.variable_scope.global_variables() if self.variable_scope else []

    global_variables = variables

    @property
    def trainable_variables(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.trainable]


def make_template(
    name_: str,
    func_: Callable[..., Any],
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: None = None,
    **kwargs: Any,
) -> Template:
    refuse(unique_name_=unique_name_, custom_getter_=custom_getter_)
    template = Template(name_, functools.partial(func_, **kwargs))
    if create_scope_now_:
        with variable_scope(None, name_, auxiliary_name_scope=False) as template.variable_scope:
            pass
    return template
