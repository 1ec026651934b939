"""`function`: traces Python into a graph, once for each kind of arguments."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, overload

import numpy as np

from . import composite, nest
from .arrays import Array, to_array
from .convert import own_dtype, to_graph, to_tensor
from .emit import emit, find_graph
from .errors import CompileError, OpError
from .graph import Graph, Input, Node, state
from .locks import ProcessLock
from .module import call_frame
from .operators import Reference
from .places import Place, user_place
from .program import Program
from .shapes import TensorSpec, as_dims
from .tensor import EagerTensor, GraphTensor, Tensor, add_node, out_of_scope
from .variable import Variable

# A function's arguments, by the names of its parameters.
Arguments = dict[str, Any]


class Trace(Graph):
    is_trace = keeps_effects = True


def add_input(graph: Graph, spec: TensorSpec, name: str) -> GraphTensor:
    (tensor,) = add_node(graph, Input(), (spec.dtype, as_dims(spec.shape)))
    tensor.op.set_name(name)
    graph.inputs.append(tensor)
    return tensor


def _leaves(arguments: Arguments) -> Iterator[tuple[str, Any]]:
    """Yields the leaves in the order of the parameters, each with a name."""
    for parameter, value in arguments.items():
        for path, leaf in nest.flatten_with_paths(value):
            is_key = len(path) == 1 and isinstance(path[0], str)
            yield path[0] if is_key else "_".join(map(str, (parameter, *path))), leaf


def _replace_leaves(arguments: Arguments, leaves: Sequence[Any]) -> Arguments:
    return dict(
        zip(arguments, nest.pack_sequence_as(list(arguments.values()), leaves), strict=True)
    )


def _describe(leaf: Any) -> Any:
    """Returns a spec in place of a tensor or an array."""
    if isinstance(leaf, Tensor | np.ndarray | np.generic):
        return TensorSpec(leaf.shape, leaf.dtype)
    return leaf


def _key(leaf: Any) -> Hashable:
    if isinstance(leaf, float):
        return repr(leaf)
    if isinstance(leaf, Hashable) and not isinstance(leaf, Variable):
        return type(leaf), leaf
    return Reference(leaf)


def _trace_key(signature: Arguments) -> Hashable:
    return nest.outline(signature), tuple(_key(leaf) for _, leaf in _leaves(signature))


def _mismatch(name: str, spec: TensorSpec, value: Any) -> TypeError:
    return TypeError(f"argument '{name}' must be {spec}, but is {_describe(value)}")


class ConcreteFunction:
    """One trace of a function."""

    def __init__(self, function: Function, signature: Arguments) -> None:
        self.function, self.signature, self.graph = function, signature, Trace()
        self.name = function.name
        self._leaves = list(_leaves(signature))
        self.graph.scope_prefix = state.scope_prefix
        with self.graph.as_default() as graph:
            leaves = [
                add_input(graph, leaf, leaf.name or name) if isinstance(leaf, TensorSpec) else leaf
                for name, leaf in self._leaves
            ]
            self.structured_outputs = nest.map_structure(
                lambda leaf: (
                    None if leaf is None or isinstance(leaf, Node) else to_graph(graph, leaf)
                ),
                function.call_python(_replace_leaves(signature, leaves)),
            )
        self.graph.body.is_open = False
        # The trace whose variables get their first values from the first call of this one.
        self.creator: Graph = self.graph
        self.inputs = self.graph.inputs
        self.outputs = [x for x in nest.flatten(self.structured_outputs) if x is not None]
        self._program = Program(self.inputs, self.outputs, self.graph.body.effects)

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        bound = inspect.BoundArguments(self.function.parameters, self.signature)
        return bound.args, bound.kwargs

    @property
    def output_shapes(self) -> Any:
        return nest.map_structure(lambda x: getattr(x, "shape", None), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return nest.map_structure(lambda x: getattr(x, "dtype", None), self.structured_outputs)

    @property
    def variables(self) -> tuple[Variable, ...]:
        used = dict.fromkeys([*self._program.read, *self._program.assigned])
        return tuple(sorted((v for v in used if not v.is_internal), key=lambda v: v.serial))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        renamed = {x.name: name for name, x in self.signature.items() if isinstance(x, TensorSpec)}
        kwargs = {k if k in self.signature else renamed.get(k, k): x for k, x in kwargs.items()}
        given = composite.expand(self.function.parameters.bind_partial(*args, **kwargs).arguments)
        return self.call({name: given.get(name, self.signature[name]) for name in self.signature})

    def call(self, arguments: Arguments) -> Any:
        values = nest.flatten_up_to(list(self.signature.values()), list(arguments.values()))
        graph = state.graph or find_graph(values)
        if graph:
            return self.function.inline(graph, self.signature, arguments)

        feeds, given = [], []
        for (name, traced), value in zip(self._leaves, values, strict=True):
            if isinstance(traced, TensorSpec):
                # A tape sees the tensors of a list being stacked.
                is_listed = isinstance(value, list | tuple) and own_dtype(value) is traced.dtype
                given.append(to_tensor(value) if is_listed else value)
                feeds.append(self._to_feed(name, traced, given[-1]))
            elif _key(value) != _key(traced):
                raise TypeError(f"this trace has {name}={traced!r}, and cannot take {value!r}")
        try:
            self._bind_variables(feeds)
            self._initialize_variables(feeds)
            results = iter(self._program.run_on_tape(given, feeds))
        except OpError as error:
            raise error.with_traceback(None) from None
        outputs = nest.map_structure(
            lambda leaf: None if leaf is None else next(results), self.structured_outputs
        )
        return composite.collapse(outputs)

    @staticmethod
    def _to_feed(name: str, spec: TensorSpec, value: Any) -> Array:
        if isinstance(value, TensorSpec):
            raise TypeError(f"argument '{name}' needs a tensor")
        if isinstance(value, GraphTensor):
            raise out_of_scope(value)
        if isinstance(value, EagerTensor | Variable) and value.dtype is not spec.dtype:
            raise _mismatch(name, spec, value)
        array = value.array if isinstance(value, EagerTensor) else to_array(value, spec.dtype)
        if not spec.shape.is_compatible_with(array.shape):
            raise _mismatch(name, spec, array)
        return array

    def _bind_variables(self, feeds: Sequence[Array]) -> None:
        """Gives a value to each variable whose open dims these arguments fix."""
        for variable in self.graph.declarations:
            shape = variable.open_shape
            if variable.stored is not None or shape is None:
                continue
            if shape.graph is self.graph:
                variable.bind(tuple(Program(self.inputs, [shape]).run(feeds)[0].tolist()))
                continue
            sizes = {
                name: size
                for tensor, value in zip(self.inputs, feeds, strict=True)
                for name, size in zip(tensor.dims or (), value.shape, strict=False)
            }
            dims = [size if isinstance(size, int) else sizes.get(size) for size in variable.dims]
            if None not in dims:
                variable.bind(tuple(size or 0 for size in dims))

    def _initialize_variables(self, feeds: Sequence[Array]) -> None:
        """Computes the initial values that depend on the arguments."""
        graph = self.creator
        for variable in graph.created_variables:
            if (initial := variable.initial_tensor) is not None:
                group = (
                    graph.shared_draws if variable in graph.shared_draws else {variable: initial}
                )
                values = Program(graph.inputs, list(group.values())).run(feeds)
                for member, value in zip(group, values, strict=True):
                    member.store(value)


class _BoundFunctions(dict["Function", "Function"]):
    """The traces of one object's methods, which a copy of the object does not share."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _BoundFunctions, ()


class Function:
    """A Python function that runs as compiled code."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Sequence[Any] | None = None,
        reduce_retracing: bool = False,
    ) -> None:
        if not callable(python_function):
            raise TypeError(f"{python_function!r} is not callable")
        if input_signature is not None and not (
            isinstance(input_signature, list | tuple)
            and all(isinstance(leaf, TensorSpec) for leaf in nest.flatten(input_signature))
        ):
            raise TypeError(f"input_signature must be a list of TensorSpecs: {input_signature!r}")
        functools.update_wrapper(self, python_function, updated=())
        self.python_function = python_function
        self.input_signature = None if input_signature is None else tuple(input_signature)
        self.name: str = getattr(python_function, "__name__", "__call__")
        # The module, or other object, that this is a call or a method of.
        self.owner = getattr(python_function, "__self__", python_function)
        self.place: Place = user_place()
        self._reduce_retracing = reduce_retracing
        self._traces: dict[Hashable, ConcreteFunction] = {}
        self._lock = ProcessLock()
        self._trace_count = 0

    @functools.cached_property
    def parameters(self) -> inspect.Signature:
        function = self.python_function
        method = inspect.getattr_static(type(function), "__call__")
        is_wrapped = isinstance(method, Function) or isinstance(function, Function)
        if is_wrapped:
            inner = function if isinstance(function, Function) else method.__get__(function)
            return inner.parameters
        return inspect.signature(function)

    def __get__(self, instance: Any, owner: type | None = None) -> Function:
        if instance is None:
            return self
        bound: _BoundFunctions = vars(instance).setdefault("_bound_functions", _BoundFunctions())
        if self not in bound or bound[self].owner is not instance:
            method = functools.partial(self.python_function, instance)
            bound[self] = Function(method, self.input_signature, self._reduce_retracing)
            bound[self].name, bound[self].owner, bound[self].place = self.name, instance, self.place
        return bound[self]

    def _bind(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Arguments:
        bound = self.parameters.bind(*args, **kwargs)
        bound.apply_defaults()
        return composite.expand(dict(bound.arguments))  # type: ignore[no-any-return]

    def _signature_for(self, arguments: Arguments) -> Arguments:
        if self.input_signature is None:
            return _replace_leaves(arguments, [_describe(x) for _, x in _leaves(arguments)])
        return self._bind(self.input_signature, {})

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        arguments = self._bind(args, kwargs)
        graph = state.graph or find_graph(arguments.values())
        if graph:
            return self.inline(graph, self._signature_for(arguments), arguments)
        return self._find_trace(self._signature_for(arguments)).call(arguments)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        if self.input_signature is None:
            return self._find_trace(self._signature_for(self._bind(args, kwargs)))
        signature = self._signature_for({})
        if args or kwargs:
            given = list(self._bind(args, kwargs).values())
            values = nest.flatten_up_to(list(signature.values()), given)
            for (name, spec), value in zip(_leaves(signature), values, strict=True):
                is_typed = isinstance(value, Tensor | TensorSpec) and isinstance(spec, TensorSpec)
                if is_typed and not spec.is_compatible_with(value):
                    raise _mismatch(name, spec, value)
        return self._find_trace(signature)

    def experimental_get_tracing_count(self) -> int:
        return self._trace_count

    def call_python(self, arguments: Arguments) -> Any:
        bound = inspect.BoundArguments(self.parameters, composite.collapse(arguments))
        with call_frame(self.owner, self.name):
            return composite.expand(self.python_function(*bound.args, **bound.kwargs))

    def inline(self, graph: Graph, signature: Arguments, arguments: Arguments) -> Any:
        """Adds the function's ops to a graph that is being built."""

        def conform(name: str, spec: Any, value: Any) -> Any:
            if not isinstance(spec, TensorSpec):
                return value
            tensor = to_tensor(value, spec.dtype)
            if not spec.is_compatible_with(tensor):
                raise _mismatch(name, spec, tensor)
            if tensor.shape.merge_with(spec.shape) == tensor.shape:
                return tensor
            return emit("set_shape", tensor, as_dims(spec.shape))

        values = nest.flatten_up_to(list(signature.values()), list(arguments.values()))
        with graph.as_default(), _keeping_effects(graph) as effects:
            leaves = [conform(*leaf, x) for leaf, x in zip(_leaves(signature), values, strict=True)]
            results = self.call_python(_replace_leaves(signature, leaves))

        def finish(leaf: Any) -> Any:
            if leaf is None or isinstance(leaf, Node | composite.Composite):
                return leaf
            return emit("set_shape", to_tensor(leaf)) if effects else to_tensor(leaf)

        with graph.as_default(), graph.control_dependencies(effects):
            return composite.collapse(nest.map_structure(finish, results))

    def _find_trace(self, signature: Arguments) -> ConcreteFunction:
        key = _trace_key(signature)
        with self._lock.current:
            if key not in self._traces:
                if self._reduce_retracing:
                    signature = self._relax(signature)
                relaxed = _trace_key(signature)
                trace = self._traces.get(relaxed) or self._trace(signature)
                self._traces[key] = self._traces[relaxed] = trace
            return self._traces[key]

    def _relax(self, signature: Arguments) -> Arguments:
        """Drops the sizes in which `signature` differs from those of earlier traces."""
        outline, leaves = nest.outline(signature), [leaf for _, leaf in _leaves(signature)]
        for trace in dict.fromkeys(self._traces.values()):
            if nest.outline(trace.signature) == outline:
                leaves = [
                    TensorSpec(new.shape.most_specific_compatible_shape(old.shape), new.dtype)
                    if isinstance(new, TensorSpec) and isinstance(old, TensorSpec)
                    else new
                    for new, (_, old) in zip(leaves, _leaves(trace.signature), strict=True)
                ]
        return _replace_leaves(signature, leaves)

    def _trace(self, signature: Arguments) -> ConcreteFunction:
        trace = first = ConcreteFunction(self, signature)
        # As in TensorFlow, a second trace shows whether each call would create variables anew.
        if first.graph.created_variables and not self._traces:
            trace = ConcreteFunction(self, signature)
        if trace.graph.created_variables:
            raise CompileError(
                "a function may create variables only on its first call; create this one outside "
                f"it, or only if it does not exist\n  at {trace.graph.created_variables[0].place}"
            )
        trace.creator = first.graph
        self._trace_count += 1 if trace is first else 2
        # Only the first trace says how the shapes of variables follow from the arguments.
        is_lazy = any(v.open_shape is not None for v in first.graph.created_variables)
        return first if is_lazy else trace


@contextlib.contextmanager
def _keeping_effects(graph: Graph) -> Iterator[list[Node]]:
    """Collects the assignments made inside, if the graph would not run them by itself."""
    effects: list[Node] = []
    kept, graph.keeps_effects, count = graph.keeps_effects, True, len(graph.block.effects)
    try:
        yield effects
    finally:
        graph.keeps_effects = kept
        if not kept:
            effects += graph.block.effects[count:]
            del graph.block.effects[count:]


_RELAXING = ("reduce_retracing", "experimental_relax_shapes")


@overload
def function(func: Callable[..., Any], input_signature: Any = ..., **options: Any) -> Function: ...
@overload
def function(
    *, input_signature: Any = ..., **options: Any
) -> Callable[[Callable[..., Any]], Function]: ...
def function(
    func: Callable[..., Any] | None = None, input_signature: Any = None, **options: Any
) -> Any:
    """Compiles a Python function of tensors, by tracing it. Python's `if` and `while` run once.

    Of TensorFlow's options this takes `reduce_retracing`; and `jit_compile` and `autograph`,
    though the code is always compiled and its control flow never rewritten.
    """
    for name in options.keys() - {"jit_compile", "autograph", *_RELAXING}:
        raise NotImplementedError(f"Latebind does not support the argument '{name}'")
    wrap = functools.partial(
        Function,
        input_signature=input_signature,
        reduce_retracing=any(map(options.get, _RELAXING)),
    )
    return wrap if func is None else wrap(func)
