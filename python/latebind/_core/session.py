"""Sessions: they run TensorFlow 1 graphs, and hold the values of their variables."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from . import composite, nest
from .arrays import Array, to_array
from .convert import literal_value
from .emit import Defaults
from .errors import FailedPreconditionError, InvalidArgumentError, OpError, refuse
from .graph import Graph, Node, find_live, state
from .program import Program, Store
from .recipes import first_key
from .shapes import ShapeV1
from .tensor import GraphTensor
from .variable import Variable


class GraphV1(Graph):
    """A graph whose shapes behave as in TensorFlow 1."""

    shape_class = ShapeV1


def get_default_graph() -> Graph:
    if state.graph is None and Defaults.graph is None:
        reset_default_graph()
    graph = state.graph or Defaults.graph
    assert graph
    return graph


def reset_default_graph() -> None:
    if state.graph:
        raise AssertionError("cannot reset the default graph inside `with graph.as_default():`")
    Defaults.graph = GraphV1()


class Values(Store):
    """The values that the variables of a graph have in one session."""

    def __init__(self) -> None:
        self.arrays: dict[Variable, Array] = {}
        # The arrays that nothing else holds. Another may be a constant of the graph too.
        self._private = weakref.WeakValueDictionary[Variable, Array]()

    def get(self, variable: Variable) -> Array:
        if variable.graph is None:
            return super().get(variable)
        if variable not in self.arrays and variable.is_internal:
            self.initialize([variable], {})
        if variable not in self.arrays:
            kind = "local" if variable.is_local else "global"
            raise FailedPreconditionError(
                None,
                None,
                f"variable '{variable.full_name}' is not initialized; run "
                f"{kind}_variables_initializer() first\n  at {variable.place}",
            )
        return self.arrays[variable]

    def put(self, variable: Variable, value: Array) -> None:
        if variable.graph is None:
            super().put(variable, value)
        else:
            self.arrays[variable] = value
            variable.graph.has_initialized_session = True

    def put_rows(self, variable: Variable, indices: Array, rows: Array) -> None:
        if (value := self.get(variable)) is self._private.get(variable):
            value[indices] = rows
        else:
            super().put_rows(variable, indices, rows)
            self._private[variable] = self.get(variable)

    def initialize(self, variables: Iterable[Variable], feeds: Mapping[GraphTensor, Array]) -> None:
        """Goes in the order of creation. A random op draws once, whatever starts from it."""
        store = _Initializing(self)
        for variable in sorted(variables, key=lambda variable: variable.serial):
            self.arrays[variable] = _first_value(variable, feeds, store)
        self.arrays.update(store.keys)


class _Initializing(Store):
    """A session's values, with the keys that random ops count up held back."""

    def __init__(self, values: Values) -> None:
        self.values, self.keys = values, dict[Variable, Array]()

    def get(self, variable: Variable) -> Array:
        return self.values.get(variable)

    def put(self, variable: Variable, value: Array) -> None:
        if variable.graph and variable.is_internal:
            self.keys[variable] = value
        else:
            self.values.put(variable, value)


def _first_value(variable: Variable, feeds: Mapping[GraphTensor, Array], store: Store) -> Array:
    graph, recipe = variable.graph, variable.recipe
    assert graph

    def compute(tensor: GraphTensor | None) -> Array:
        assert tensor is not None
        value = literal_value(tensor)
        if value is not None and tensor not in feeds:
            return value
        program = Program(list(feeds), [tensor])
        _require_feeds(program)
        return program.run(list(feeds.values()), store)[0]

    if recipe is None or variable.initial_tensor in feeds:
        return compute(variable.initial_tensor)
    is_open = variable.open_shape is not None
    shape = compute(variable.open_shape).tolist() if is_open else variable.shape.as_list()
    # A random op has the seed that the graph had when the op was made.
    seed = None if variable.is_internal else graph.seed
    is_named = seed is not None and recipe.seed is None
    key = first_key(seed, recipe.seed, variable.full_name if is_named else None)
    return recipe.evaluate(tuple(shape), key)


def _require_feeds(program: Program) -> None:
    for node in program.unfed:
        (tensor,) = node.outputs
        raise InvalidArgumentError(
            None,
            node,
            f"you must feed a value for placeholder '{node.name}', of dtype {tensor.dtype.name} "
            f"and shape {tensor.shape}\n  at {node.place}",
        )


def _refuse_cuts(program: Program) -> None:
    """A feed takes the place of the ops before it, which a gradient would have to go through."""
    cuts = [x for x in program.feeds if x.dtype.is_floating and x.op.inputs]
    for node in program.gradients if cuts else ():
        sources = {getattr(x.op, "variable", x.op) for x in node.sources}
        between = find_live(node.targets, node.stops)
        for tensor in (x for x in cuts if x.op in between):
            if any(getattr(x, "variable", x) in sources for x in find_live(tensor.op.inputs, ())):
                raise ValueError(
                    f"{tensor!r} cannot be fed: a gradient of this run flows through it"
                )


class Session:
    """Runs the parts of a graph that are asked for. Each is compiled the first time."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: None = None) -> None:
        refuse(target=target or None, config=config)
        self.graph = graph or get_default_graph()
        self.values = Values()
        self._programs: dict[tuple[int, ...], Program] = {}
        self._contexts = contextlib.ExitStack()
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._programs.clear()

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Self]:
        outer, state.session = state.session, self
        try:
            yield self
        finally:
            state.session = outer

    def __enter__(self) -> Self:
        self._contexts.enter_context(self.graph.as_default())
        return self._contexts.enter_context(self.as_default())

    def __exit__(self, *_: object) -> None:
        self._contexts.close()
        self.close()

    def _resolve(self, item: Any) -> Any:
        if isinstance(item, str):
            graph = self.graph
            try:
                return (graph.get_tensor_by_name if ":" in item else graph.get_operation_by_name)(
                    item
                )
            except KeyError as error:
                raise ValueError(error.args[0]) from None
        if not isinstance(item, GraphTensor | Variable | Node):
            raise TypeError(
                f"{item!r} is not a tensor, a variable, an operation or the name of one"
            )
        if item.graph is not self.graph:
            raise ValueError(f"{item!r} does not belong to this session's graph")
        if not isinstance(item, Variable) and item.block is not self.graph.body:
            raise ValueError(f"{item!r} is inside a branch or a loop")
        return item

    def _read_feeds(self, feed_dict: Mapping[Any, Any]) -> dict[Any, Array]:
        feeds = {}
        for given, values in feed_dict.items():
            keys = composite.expand(given)
            for key, value in zip(
                nest.flatten(keys), nest.flatten_up_to(keys, values), strict=True
            ):
                tensor = self._resolve(key)
                if isinstance(tensor, Node) or tensor in self.graph.unfeedable:
                    raise ValueError(f"{tensor!r} cannot be fed")
                feeds[tensor] = array = to_array(value, tensor.dtype, truncate=True)
                if not tensor.shape.is_compatible_with(array.shape):
                    raise ValueError(
                        f"cannot feed a value of shape {array.shape} to '{tensor.name}', which has "
                        f"shape {tensor.shape}"
                    )
        return feeds

    def _find_program(self, feeds: Sequence[GraphTensor], fetches: Sequence[Any]) -> Program:
        key = (len(feeds), *map(id, feeds), *map(id, fetches))
        if key not in self._programs:
            outputs = [fetch for fetch in fetches if isinstance(fetch, GraphTensor)]
            targets = [fetch for fetch in fetches if isinstance(fetch, Node)]
            program = Program(feeds, outputs, targets)
            _require_feeds(program)
            _refuse_cuts(program)
            self._programs[key] = program
        return self._programs[key]

    def run(
        self,
        fetches: Any,
        feed_dict: Mapping[Any, Any] | None = None,
        options: None = None,
        run_metadata: None = None,
    ) -> Any:
        """Returns the values of `fetches`, in the same nest. An operation's is None."""
        refuse(options=options, run_metadata=run_metadata)
        if self._is_closed:
            raise RuntimeError("this session is closed")
        fetches = composite.expand(fetches)
        items = [self._resolve(item) for item in nest.flatten(fetches)]
        given = self._read_feeds(feed_dict or {})
        try:
            results = self._run(items, given)
        except OpError as error:
            raise error.with_traceback(None) from None
        values = [x if x is None or x.ndim else x[()] for x in results]
        return composite.collapse(nest.pack_sequence_as(fetches, values), are_arrays=True)

    def _run(self, items: Sequence[Any], given: dict[Any, Array]) -> list[Array | None]:
        feeds = {key: value for key, value in given.items() if isinstance(key, GraphTensor)}
        program = self._find_program(list(feeds), items)
        if program.initialized:
            self.values.initialize(program.initialized, feeds)
            self.graph.has_initialized_session = True
        store = _Overlay(self.values, given)
        outputs = iter(program.run(list(feeds.values()), store))

        def value_of(item: Any) -> Array | None:
            if isinstance(item, Variable):
                return store.get(item).copy()
            return next(outputs) if isinstance(item, GraphTensor) else None

        return list(map(value_of, items))


class _Overlay(Store):
    """A session's values, with those of the variables that one run feeds."""

    def __init__(self, values: Values, fed: Mapping[Any, Array]) -> None:
        self.values, self.fed = values, fed

    def get(self, variable: Variable) -> Array:
        return self.fed[variable] if variable in self.fed else self.values.get(variable)

    def put(self, variable: Variable, value: Array) -> None:
        self.values.put(variable, value)

    def put_rows(self, variable: Variable, indices: Array, rows: Array) -> None:
        if variable in self.fed:
            super().put_rows(variable, indices, rows)
        else:
            self.values.put_rows(variable, indices, rows)


class InteractiveSession(Session):
    """A session that is the default until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: None = None) -> None:
        super().__init__(target, graph, config)
        self._outer, state.session = state.session, self

    def close(self) -> None:
        super().close()
        if state.session is self:
            state.session = self._outer
