"""Variables. Their values belong to Python, or in a TensorFlow 1 graph to a session."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

from . import dtypes
from .arrays import Array
from .convert import find_dim, literal_value, to_graph, to_index, to_tensor, to_tensor_as
from .dtypes import DType
from .emit import Defaults, emit, op as public_op
from .errors import FailedPreconditionError, OperatorNotAllowedInGraphError, located, refuse
from .graph import (
    Assign,
    AssignRows,
    Declare,
    EveryRead,
    Graph,
    Initialize,
    Node,
    Read,
    find_live,
    state,
)
from .keys import SharedStreams
from .locks import updating
from .operators import Operators, find_op
from .places import user_place
from .program import Program
from .recipes import Recipe
from .recording import Step, record
from .shapes import NamedDim, Size, TensorShape, as_size
from .tensor import EagerTensor, GraphTensor, HasValue, Tensor, TensorLike, add_node, out_of_scope

GLOBAL_VARIABLES = "variables"
LOCAL_VARIABLES = "local_variables"
TRAINABLE_VARIABLES = "trainable_variables"

_serials = itertools.count()


def _compute_together(initials: Mapping[Variable, GraphTensor]) -> None:
    """Computes initial values that are part of a trace, unless they need its arguments."""
    program = Program([], list(initials.values()))
    if program.unfed or any(variable.stored is None for variable in program.read):
        for variable, tensor in initials.items():
            variable.initial_tensor = tensor
    else:
        for variable, value in zip(initials, program.run([]), strict=True):
            variable.stored = value


def check_constraint(constraint: Any) -> Any:
    if constraint is not None and not callable(constraint):
        raise ValueError(f"a constraint must be a callable, not {constraint!r}")
    return constraint


class Variable(HasValue, Operators):
    """A tensor that can be assigned. One shaped by a named dim has no value until that is known."""

    dtype: DType
    dims: Sequence[Size]
    # The dims as they were first given. Open ones stay open here.
    declared_dims: Sequence[Size] = ()
    # The TensorFlow 1 graph that it belongs to, if any.
    graph: Graph | None = None
    stored: Array | None = None
    # How the initial value is made, for as long as the variable has not been assigned.
    recipe: Recipe | None = None
    # The initial value in a Graph, or in a trace whose arguments it needs. A recipe goes before it.
    initial_tensor: GraphTensor | None = None
    # While dims are open: the shape, as a tensor of the trace that made the variable.
    open_shape: GraphTensor | None = None
    is_internal = False
    # Whether a file of weights may leave it out.
    is_local = False
    is_from_get_variable = False
    # What an optimizer passes the value through after each update.
    constraint: Callable[[Any], Any] | None = None

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: None = None,
        name: str | None = None,
        variable_def: None = None,
        dtype: Any = None,
        import_scope: None = None,
        constraint: Callable[[Any], Any] | None = None,
        *,
        shape: Any = None,
    ) -> None:
        refuse(caching_device=caching_device, variable_def=variable_def)
        refuse(import_scope=import_scope, validate_shape=not validate_shape)
        self.constraint = check_constraint(constraint)
        if initial_value is None:
            raise ValueError("a variable needs an initial value")
        graph = state.graph or (Defaults.graph if Defaults.takes_all else None)
        with graph.as_default() if graph else contextlib.nullcontext():
            with graph.control_dependencies(None) if graph else contextlib.nullcontext():
                value = initial_value() if callable(initial_value) else initial_value
                initial = to_tensor_as(value, dtype)
            self._set_up(name, initial.dtype, graph, trainable is None or bool(trainable))
            self._start_from(initial)
        if shape is not None and self.shape != TensorShape(shape):
            self.shape.assert_is_compatible_with(shape)
            raise NotImplementedError(
                f"a variable keeps the shape of its initial value, {self.shape}, so 'shape' "
                f"cannot be {TensorShape(shape)}"
            )
        self._register()

    def _set_up(self, name: str | None, dtype: DType, graph: Graph | None, trainable: bool) -> None:
        if name is not None and (not isinstance(name, str) or not name or "\0" in name):
            raise ValueError(f"{name!r} is not a valid name for a variable")
        self.given_name, self.dtype, self.trainable = name, dtype, trainable
        self.place, self.serial = user_place(), next(_serials)
        if graph and not graph.is_trace:
            self.graph = graph
            self.full_name = graph.unique_name(name or "Variable")
        else:
            self.full_name = (graph or state).scope_prefix + (name or "Variable")

    def _start_from(self, initial: Recipe | Tensor) -> None:
        self.recipe = initial if isinstance(initial, Recipe) else initial.recipe
        if self.recipe:
            self.dims = [as_size(dim) for dim in self.recipe.dims]
        elif isinstance(initial, Tensor) and initial.shape.is_fully_defined():
            self.dims = initial.shape.as_list()
        else:
            raise located(
                f"the initial value of variable '{self.full_name}' has shape "
                f"{TensorShape(initial.dims)}, "
                "which is not fully known. With named dims, it can be zeros, ones, fill or a "
                "random draw, scaled or shifted by Python numbers",
                self.place,
            )
        self.declared_dims = self.dims
        if self.recipe and not self.shape.is_fully_defined():
            self._leave_open(self.recipe.dims)
        if isinstance(initial, Recipe):
            return
        if self.graph:
            self.initial_tensor = to_graph(self.graph, initial)
            # Numbers that are drawn already must not be drawn anew.
            self.recipe = self.recipe if isinstance(initial, GraphTensor) else None
            self._note_draws(self.initial_tensor)
        elif (value := literal_value(initial)) is not None:
            self.stored = value
        elif self.open_shape is None:
            assert isinstance(initial, GraphTensor)
            if self._note_draws(initial):
                _compute_together(initial.graph.shared_draws)
            elif self.recipe:
                self.bind(tuple(self.shape))
            else:
                _compute_together({self: initial})

    def _leave_open(self, dims: Sequence[int | NamedDim]) -> None:
        graph = state.graph
        assert graph
        # An input's own dim can be computed even if this is called inside a loop.
        given = {size for tensor in graph.inputs for size in tensor.dims or ()}
        sizes = [NamedDim(x.name) if isinstance(x, NamedDim) and x in given else x for x in dims]
        self.open_shape = to_graph(graph, sizes)
        self._declare(graph, [to_index(dim) for dim in dims if isinstance(dim, NamedDim)])

    def _note_draws(self, initial: GraphTensor) -> bool:
        """Returns whether an earlier variable starts from a random op that `initial` needs.

        Neither then keeps its recipe, which would draw by itself.
        """
        graph = initial.graph
        for node in find_live([initial], ()) if self.open_shape is None else ():
            if isinstance(node, Assign) and node.variable.is_internal:
                first, tensor = graph.initial_draws.setdefault(node, (self, initial))
                if first is not self:
                    first.recipe = self.recipe = None
                    graph.shared_draws |= {first: tensor, self: initial}
        return self in graph.shared_draws

    def _register(self, collections: Sequence[str] | None = None) -> None:
        graph = self.graph or state.graph
        if graph:
            graph.created_variables.append(self)
        if self.graph:
            keys = [GLOBAL_VARIABLES] if collections is None else list(collections)
            self.graph.variables_by_name[self.full_name] = self
            self.is_local = LOCAL_VARIABLES in keys and GLOBAL_VARIABLES not in keys
            for key in dict.fromkeys(keys + [TRAINABLE_VARIABLES] * self.trainable):
                self.graph.add_to_collection(key, self)

    @classmethod
    def internal(cls, name: str, dtype: DType, graph: Graph | None) -> Self:
        """Returns a scalar that the library keeps for itself, and that needs no initializing."""
        variable = cls.__new__(cls)
        variable._set_up(name, dtype, graph, trainable=False)
        variable.dims, variable.is_internal, variable.is_local = [], True, True
        if not graph:
            variable.full_name = name
        return variable

    def bind(self, shape: tuple[int, ...]) -> None:
        """Gives the variable its initial value, now that its shape is known."""
        assert self.recipe
        key = shared_streams.take_key(self.recipe.seed) if self.recipe.is_random else 0
        self.stored, self.dims = self.recipe.evaluate(shape, key), shape

    def store(self, value: Array) -> None:
        self.stored, self.dims = value, value.shape
        self.recipe = self.initial_tensor = None

    def restart_from(self, value: Array) -> None:
        """Replaces the initial value. Outside a Graph, that is the value itself."""
        if self.graph is None:
            self.store(value)
            return
        with self.graph.outermost():
            self.recipe, self.initial_tensor = None, EagerTensor(value).in_graph(self.graph)

    def _declare(self, graph: Graph, sizes: Sequence[Tensor]) -> Declare:
        node = Declare(self, [to_graph(graph, size) for size in sizes])
        graph.add(node)
        # Open dims are stated only once, so that declaration must stay.
        earlier = graph.declarations.get(self) if self.open_shape is not None else None
        node.control_inputs = (earlier,) if earlier else ()
        graph.declarations[self] = node
        return node

    def _find_declaration(self, graph: Graph) -> Declare | None:
        """Returns the node that an export takes the reference to this variable from."""
        latest = graph.declarations.get(self)
        if latest is None and self.shape.is_fully_defined():
            return None
        if latest and latest.block.is_open and (self.graph or latest.frames == graph.frames):
            return latest
        found = [] if latest else [find_dim(size) for size in self.dims if isinstance(size, str)]
        sizes = [size for size in found if size is not None]
        return self._declare(graph, sizes if len(sizes) == len(found) else [])

    def _add(self, graph: Graph, node: Node, is_effect: bool = False) -> Tensor:
        if self.graph and self.graph is not graph:
            raise ValueError(f"{self!r} belongs to another graph")
        node.declaration = self._find_declaration(graph)
        return add_node(graph, node, (self.dtype, self.dims), is_effect=is_effect)[0]

    @property
    def name(self) -> str:
        return f"{self.full_name}:0"

    @property
    def shape(self) -> TensorShape:
        dims = [NamedDim(size) if isinstance(size, str) else size for size in self.dims]
        return self.graph.shape_class(dims) if self.graph else TensorShape(dims)

    def get_shape(self) -> TensorShape:
        return self.shape

    def set_shape(self, shape: Any) -> None:
        self.shape.assert_is_compatible_with(shape)

    @property
    def array(self) -> Array:  # type: ignore[override]
        if self.graph or state.graph:
            raise OperatorNotAllowedInGraphError(
                f"variable '{self.full_name}' has no value while a graph is built. Use tf's ops on "
                "it, tf.cond in place of `if`, and tf.while_loop in place of `while`"
            )
        return self.current_value()

    def current_value(self) -> Array:
        if self.stored is None:
            raise FailedPreconditionError(
                None,
                None,
                f"variable '{self.full_name}' of shape {self.shape} has no value yet; call the "
                f"function that made it, assign it, or load its weights\n  at {self.place}",
            )
        return self.stored

    @public_op("ReadVariableOp")
    def read_value(self) -> Tensor:
        graph = state.graph or self.graph
        if graph:
            return self._add(graph, Read(self))
        value = EagerTensor(self.current_value())
        record(Step([self], [value]))
        return value

    value = read_value

    def in_graph(self, graph: Graph) -> GraphTensor:
        return self.read_value().in_graph(graph)

    def as_source(self, graph: Graph) -> GraphTensor:
        """Returns what stands for the variable among the sources of a gradient."""
        return self._add(graph, EveryRead(self)).in_graph(graph)

    def _check(self, value: TensorLike) -> Tensor:
        """Returns `value`, which must have the variable's dtype and shape."""
        tensor = to_tensor(value, self.dtype if not isinstance(value, Operators) else None)
        if tensor.dtype is not self.dtype or not self.shape.is_compatible_with(tensor.shape):
            raise located(
                f"cannot assign a {tensor.dtype.name} value of shape {tensor.shape} to the "
                f"{self.dtype.name} variable '{self.full_name}' of shape {self.shape}",
                user_place(),
                f"it was created here\n  at {self.place}",
            )
        if tensor.shape.is_fully_defined():
            return tensor
        return emit("set_shape", tensor, self.dims)

    def write(self, value: TensorLike, *, is_effect: bool = True) -> Tensor:
        """Assigns `value`, and returns it. Unless it is an effect, that happens only if used."""
        tensor, graph = self._check(value), state.graph
        if graph:
            node = Assign(self, [to_graph(graph, tensor)])
            return self._add(graph, node, is_effect and graph.keeps_effects)
        if isinstance(tensor, GraphTensor):
            raise out_of_scope(tensor)
        assert isinstance(tensor, EagerTensor)
        self.store(tensor.array)
        return tensor

    def replace_rows(self, indices: Tensor, rows: Tensor) -> Node | None:
        """Returns the op of a Graph. Some other op must have checked that the rows exist."""
        value, graph = emit("scatter_rows", self.read_value(), indices, rows, None), self.graph
        if graph is None:
            return self.assign(value, read_value=False)  # type: ignore[no-any-return]
        node = AssignRows(self, *(to_graph(graph, x) for x in (self._check(value), indices, rows)))
        self._add(graph, node)
        return node

    def _assigned(self, value: Tensor, read_value: bool) -> Any:
        """A session runs an assignment only for its result. Elsewhere, reads come after it."""
        if isinstance(value, GraphTensor) and (self.graph or not value.graph.keeps_effects):
            return value if read_value else value.op
        return self if read_value else None

    @public_op("Assign")
    def assign(
        self,
        value: TensorLike,
        use_locking: bool | None = None,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Assignments always take turns, whatever `use_locking` says."""
        with updating:
            return self._assigned(self.write(value), read_value)

    @public_op("AssignAdd")
    def assign_add(
        self,
        delta: TensorLike,
        use_locking: bool | None = None,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        with updating:
            return self.assign(self + self._check(delta), use_locking, None, read_value)

    @public_op("AssignSub")
    def assign_sub(
        self,
        delta: TensorLike,
        use_locking: bool | None = None,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        with updating:
            return self.assign(self - self._check(delta), use_locking, None, read_value)

    def __getitem__(self, key: Any) -> Tensor:
        """Returns a part of the value, with an `assign` that replaces that part."""
        part = self.read_value()[key]
        vars(part)["assign"] = functools.partial(find_op("assign_part"), self, key)
        return part

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return find_op("gather")(self, indices, name=name)

    def _scatter(self, verb: str, delta: Any, name: str | None) -> Any:
        if not hasattr(delta, "indices"):
            raise TypeError(f"scatter_{verb} takes IndexedSlices, not {delta!r}")
        return find_op(f"scatter_{verb}")(self, delta.indices, delta.values, name=name)

    def scatter_update(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        return self._scatter("update", sparse_delta, name)

    def scatter_add(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        return self._scatter("add", sparse_delta, name)

    def scatter_sub(self, sparse_delta: Any, use_locking: bool = False, name: Any = None) -> Any:
        return self._scatter("sub", sparse_delta, name)

    def scatter_nd_update(self, indices: TensorLike, updates: TensorLike, name: Any = None) -> Any:
        return find_op("scatter_nd_update")(self, indices, updates, name=name)

    def scatter_nd_add(self, indices: TensorLike, updates: TensorLike, name: Any = None) -> Any:
        return find_op("scatter_nd_add")(self, indices, updates, name=name)

    def scatter_nd_sub(self, indices: TensorLike, updates: TensorLike, name: Any = None) -> Any:
        return find_op("scatter_nd_sub")(self, indices, updates, name=name)

    def _add_node(self, node: Node, name: str) -> Node:
        if self.graph is None:
            raise AttributeError("only the variables of a Graph have operations")
        # A session can run only what is outside every branch and loop.
        with self.graph.outermost():
            self.graph.add(node)
        node.set_name(name + "/")
        return node

    @functools.cached_property
    def initializer(self) -> Node | None:
        return self._add_node(Initialize(self), f"{self.full_name}/Assign") if self.graph else None

    @functools.cached_property
    def op(self) -> Node:
        return self._add_node(Node(), self.full_name)

    @property
    def initial_value(self) -> Tensor:
        if self.graph is None:
            raise NotImplementedError("Latebind keeps an initial value only in a Graph")
        if self.initial_tensor is None:
            raise NotImplementedError(
                "the default initializer has no tensor; use initialized_value()"
            )
        return self.initial_tensor

    def initialized_value(self) -> Tensor:
        """A session initializes variables in the order of their creation, so this is a read."""
        return self.read_value()

    def eval(self, session: Any = None) -> Any:
        return (session or state.require_session()).run(self)

    def _refuse_in_place(self, other: Any) -> Any:
        """In a TensorFlow 1 graph, `variable += x` makes the name stand for the sum."""
        if self.graph:
            return NotImplemented
        raise RuntimeError(
            "an operator such as += would not change the variable; use assign, assign_add or "
            "assign_sub"
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_in_place

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self.read_value())

    def __repr__(self) -> str:
        has_value = self.stored is not None and not state.graph
        value = f", numpy={self._show_value()}" if has_value else ""
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}{value}>"


shared_streams = SharedStreams(lambda: Variable.internal("random_state", dtypes.int64, None))
