"""The graph that `function` traces and that TensorFlow 1 programs build."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from .arrays import Array
from .calls import Call
from .errors import located
from .places import Place, user_place
from .shapes import TensorShape
from .unique import UniqueNames

if TYPE_CHECKING:
    from .._compiler import Reuse
    from .module import Module
    from .recording import Recording
    from .tensor import GraphTensor
    from .variable import Variable

# Calls are inlined as they are traced, which might never end. This many ops take some seconds.
_MAX_NODES = 250_000


@dataclass(eq=False)
class CallFrame:
    """One call of a module's method."""

    module: Module
    method: str
    place: Place
    # The name scope that the call was made in.
    scope_prefix: str


@dataclass(eq=False)
class ScopeFrame:
    """One entry into a variable scope."""

    name: str
    reuse: Reuse
    is_absolute: bool
    place: Place


Frame = CallFrame | ScopeFrame


@dataclass(eq=False, repr=False)
class Block:
    """The body of a graph, or a region of a node. A region sees the tensors around it."""

    arguments: list[GraphTensor] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    results: list[GraphTensor] = field(default_factory=list)
    # The nodes that run whenever the block does, whether or not a result needs them.
    effects: list[Node] = field(default_factory=list)
    # Whether the next node may use its tensors.
    is_open: bool = True


class Node:
    """A step of a graph. A plain one computes nothing, and only runs its control inputs."""

    graph: Graph
    block: Block
    # Counts up through the graph. A node comes after those in its regions.
    index: int
    place: Place
    # The name scope that it was made in.
    scope_prefix: str
    frames: tuple[Frame, ...]
    control_inputs: tuple[Node, ...]
    outputs: Sequence[GraphTensor] = ()
    regions: Sequence[Block] = ()
    declaration: Declare | None = None
    _name: str | None = None

    def __init__(self, inputs: Sequence[GraphTensor] = ()) -> None:
        self.inputs = inputs

    @property
    def name(self) -> str:
        return self._name or self.set_name("op")

    @property
    def operands(self) -> list[GraphTensor]:
        """Its inputs, and what its regions yield."""
        return [*self.inputs, *(result for region in self.regions for result in region.results)]

    def set_name(self, name: str) -> str:
        self._name = self.graph.unique_name(name)
        self.graph.nodes_by_name[self._name] = self
        return self._name

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        (session or state.require_session()).run(self, feed_dict)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}'>"


class Op(Node):
    """A call of a builder function, which may make any number of the dialect's ops."""

    def __init__(self, call: Call, inputs: Sequence[GraphTensor]) -> None:
        self.call, self.inputs = call, inputs


class ControlFlow(Node):
    def __init__(self, inputs: Sequence[GraphTensor], regions: Sequence[Block]) -> None:
        self.inputs, self.regions = inputs, regions


class If(ControlFlow):
    """Runs its first region if its input is true, and else its second."""


class While(ControlFlow):
    """Runs its second region for as long as its first gives true."""


class Barrier(Node):
    """The nodes that need it run after all those that do not."""


class Input(Node):
    """A placeholder, or an argument of a function."""


class Constant(Node):
    def __init__(self, value: Array, origin: object) -> None:
        # `origin` is the tensor that had the value, which a tape may be watching.
        self.value, self.origin, self.inputs = value, origin, ()


class Gradient(Node):
    """Has an output for each source, as `late.gradient` has."""

    def __init__(
        self,
        targets: Sequence[GraphTensor],
        seeds: Sequence[GraphTensor],
        sources: Sequence[GraphTensor],
        stops: Sequence[GraphTensor],
    ) -> None:
        self.targets, self.seeds, self.sources, self.stops = targets, seeds, sources, stops
        self.inputs = [*targets, *seeds, *sources, *stops]


class CustomGradient(Node):
    """Gives `values`. Its region turns their gradients into those of `sources`."""

    def __init__(
        self, values: Sequence[GraphTensor], sources: Sequence[GraphTensor], backward: Block
    ) -> None:
        self.values, self.sources = values, sources
        self.inputs, self.regions = [*values, *sources], [backward]


class VariableNode(Node):
    def __init__(self, variable: Variable, inputs: Sequence[GraphTensor] = ()) -> None:
        self.variable, self.inputs = variable, inputs


class Read(VariableNode):
    """Gives a variable's value."""


class EveryRead(Read):
    """As the source of a gradient, its output stands for all that is read of the variable."""


class Assign(VariableNode):
    """Stores its input in a variable, and gives the value stored."""


class AssignRows(Assign):
    """Stores a value that is the old one but for some rows. Nothing uses its output.

    Its input is computed from `indices` and `rows`, which a session may write in place instead.
    """

    def __init__(
        self, variable: Variable, value: GraphTensor, indices: GraphTensor, rows: GraphTensor
    ) -> None:
        super().__init__(variable, [value])
        self.indices, self.rows = indices, rows


class Initialize(VariableNode):
    """Has a session give a variable its initial value."""


class Declare(VariableNode):
    """The place where `get_variable` is called, or where a variable's open dims are known.

    Only an export shows it. The inputs are the open dims.
    """

    # For `get_variable`, the reuse that was in force.
    reuse: Reuse | None = None


class Graph:
    """Ops that are recorded now and run later."""

    shape_class = TensorShape
    is_trace = False
    # A function runs every assignment, in order; a session runs only what its fetches need.
    keeps_effects = False

    def __init__(self) -> None:
        from .._compiler import Trace

        self.shapes = Trace()
        self.body = self.block = Block()
        self.inputs: list[GraphTensor] = []
        self.seed: int | None = None
        self.nodes_by_name: dict[str, Node] = {}
        self.variables_by_name: dict[str, Variable] = {}
        self.collections: dict[Any, list[Any]] = {}
        self.created_variables: list[Variable] = []
        # For each random op in an initial value, the first variable that starts from it.
        self.initial_draws: dict[Node, tuple[Variable, GraphTensor]] = {}
        # The initial values that have a random op in common with another.
        self.shared_draws: dict[Variable, GraphTensor] = {}
        self.declarations: dict[Variable, Declare] = {}
        # Tensors whose values were used while building, so that a feed would come too late.
        self.unfeedable: set[GraphTensor] = set()
        # The constant that stands for each tensor with a value that a tape watches, by its id.
        self.captures: dict[int, GraphTensor] = {}
        self.frames: tuple[Frame, ...] = ()
        self.control_inputs: tuple[Node, ...] = ()
        self.scope_prefix = ""
        self.has_initialized_session = False
        self._names = UniqueNames()
        self.node_count = 0

    def add(self, node: Node, *, is_effect: bool = False) -> None:
        if self.node_count >= _MAX_NODES:
            raise located(
                f"the model has more than the limit of {_MAX_NODES:,} ops, once every call is "
                "inlined",
                user_place(),
            )
        node.graph, node.block, node.place = self, self.block, user_place()
        node.frames, node.control_inputs = self.frames, self.control_inputs
        node.index, node.scope_prefix = self.node_count, self.scope_prefix
        self.node_count += 1
        self.block.nodes.append(node)
        for tape in state.tapes:
            tape.note_node(node)
        if is_effect or any(region.effects for region in node.regions):
            self.block.effects.append(node)

    @contextlib.contextmanager
    def region(self) -> Iterator[Block]:
        """Collects the nodes built inside into a block, for a node that is added next."""
        outer, self.block = self.block, Block()
        try:
            yield self.block
        finally:
            self.block.is_open = False
            self.block = outer

    @contextlib.contextmanager
    def outermost(self) -> Iterator[None]:
        """Builds outside every branch and loop, and with no control inputs."""
        inner, self.block = self.block, self.body
        try:
            with self.control_dependencies(None):
                yield
        finally:
            self.block = inner

    @contextlib.contextmanager
    def frame(self, frame: Frame) -> Iterator[None]:
        outer, self.frames = self.frames, (*self.frames, frame)
        try:
            yield
        finally:
            self.frames = outer

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Self]:
        outer, state.graph = state.graph, self
        try:
            yield self
        finally:
            state.graph = outer

    @contextlib.contextmanager
    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> Iterator[None]:
        outer = self.control_inputs
        self.control_inputs = (
            () if control_inputs is None else (*outer, *map(self.as_node, control_inputs))
        )
        try:
            yield
        finally:
            self.control_inputs = outer

    def as_node(self, value: Any) -> Node:
        if not isinstance(value, Node):
            if not hasattr(value, "in_graph"):
                raise TypeError(f"expected an operation, a tensor or a variable, not {value!r}")
            with self.as_default():
                tensor: GraphTensor = value.in_graph(self)
            return tensor.op
        if value.graph is not self:
            raise ValueError(f"{value!r} belongs to another graph")
        return value

    def unique_name(self, name: str) -> str:
        """Returns `name` under the current name scope, with a suffix if it is taken."""
        if not isinstance(name, str) or not re.fullmatch(r"[^:\x00]+", name):
            raise ValueError(f"{name!r} is not a valid name")
        if name.endswith("/"):
            return name[:-1]
        return self._names.claim(self.scope_prefix + name)

    @contextlib.contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        with self.as_default(), name_scope(name or "") as prefix:
            yield prefix

    def get_name_scope(self) -> str:
        return self.scope_prefix[:-1]

    def get_operation_by_name(self, name: str) -> Node:
        if name not in self.nodes_by_name:
            raise KeyError(f"the graph has no operation called '{name}'")
        return self.nodes_by_name[name]

    def get_tensor_by_name(self, name: str) -> Any:
        op, _, position = name.rpartition(":")
        if not op or not position.isdecimal():
            raise ValueError(f"'{name}' is not the name of a tensor, such as '{name}:0'")
        if position == "0" and op in self.variables_by_name:
            return self.variables_by_name[op]
        outputs = self.get_operation_by_name(op).outputs
        if int(position) >= len(outputs):
            raise KeyError(f"the operation '{op}' has only {len(outputs)} outputs")
        return outputs[int(position)]

    def add_to_collection(self, name: Any, value: Any) -> None:
        self.get_collection_ref(name).append(value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        return self.collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        items = self.collections.get(name, [])
        return [x for x in items if scope is None or re.match(scope, getattr(x, "name", ""))]


class _State(threading.local):
    """What the current thread is building."""

    graph: Graph | None = None
    session: Any = None
    # The name scope of direct calls.
    scope_prefix = ""
    # Whether a public op is running, whose inner ops need no names.
    in_op = False
    tapes: tuple[Recording, ...] = ()

    def require_session(self) -> Any:
        if self.session is None:
            raise ValueError("there is no default session; pass one, or use `with Session():`")
        return self.session


state = _State()


@contextlib.contextmanager
def scope_prefix(prefix: str) -> Iterator[str]:
    """Sets the name scope of the current graph, or of direct calls."""
    owner = state.graph or state
    outer, owner.scope_prefix = owner.scope_prefix, prefix
    try:
        yield prefix
    finally:
        owner.scope_prefix = outer


class name_scope:
    """Prefixes the names of the ops and variables made inside. A name that ends in / is a path."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise ValueError(f"the name of a scope must be a string, not {name!r}")
        self.name = name
        self._entries: list[contextlib.AbstractContextManager[str]] = []

    def __enter__(self) -> str:
        prefix = self.name
        if prefix and not prefix.endswith("/"):
            graph = state.graph
            prefix = (graph.unique_name(prefix) if graph else state.scope_prefix + prefix) + "/"
        self._entries.append(scope_prefix(prefix))
        return self._entries[-1].__enter__()

    def __exit__(self, *error: Any) -> None:
        self._entries.pop().__exit__(*error)


def find_live(
    roots: Iterable[GraphTensor | Node], fed: Iterable[GraphTensor], *, declarations: bool = False
) -> set[Node]:
    """Returns the nodes that `roots` need, given values for the tensors `fed`."""
    given = set(fed)
    live: set[Node] = set()
    pending = list(roots)
    while pending:
        item = pending.pop()
        if not isinstance(item, Node):
            if item.node and item not in given:
                pending.append(item.node)
        elif item not in live and not (item.outputs and given.issuperset(item.outputs)):
            live.add(item)
            pending += item.inputs
            pending += item.control_inputs
            for region in item.regions:
                pending += region.results
                pending += region.effects
            if declarations and item.declaration:
                pending.append(item.declaration)
    return live


def in_running_order(live: Iterable[Node]) -> list[Node]:
    """Returns the nodes as they were made, but with those that need a `Barrier` after the rest."""
    nodes, late = sorted(live, key=lambda node: node.index), set[Node | None]()
    for node in nodes:
        needed = [*(x.node for x in node.operands), *node.control_inputs, node.declaration]
        inner = [x for region in node.regions for x in region.nodes]
        if isinstance(node, Barrier) or not late.isdisjoint([*needed, *inner]):
            late.add(node)
    # A branch or a loop moves as a whole.
    for node in reversed(nodes):
        if node in late:
            late.update(x for region in node.regions for x in region.nodes)
    return sorted(nodes, key=late.__contains__)
