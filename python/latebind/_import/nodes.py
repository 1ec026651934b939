"""Graphs and functions in the one form that is translated: a body of nodes.

Ops and attributes have TensorFlow's names, as the front end's functions do.
"""

from __future__ import annotations

import functools
import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._core.arrays import Array

VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")
PLACEHOLDER_OPS = ("Placeholder", "PlaceholderV2")
CALL_OPS = ("PartitionedCall", "StatefulPartitionedCall")
IF_OPS = ("If", "StatelessIf")
CASE_OPS = ("Case", "StatelessCase")
LOOP_OPS = ("While", "StatelessWhile")
# On an IdentityN that stands for gradients: how many there are. Its inputs are a tensor like each
# gradient, then the tensor or variable that each is for, and then what is differentiated.
GRADIENT_MARK = "_latebind_gradients"

_MAX_NESTING = 64
_MAX_INLINED_NODES = 1_000_000
# The most elements that importing may make of a few numbers in a file.
MAX_MADE_ELEMENTS = 1 << 24


def check_nesting(depth: int) -> None:
    if depth > _MAX_NESTING:
        raise ValueError(f"calls, branches and loops are nested past the limit of {_MAX_NESTING}")


def check_inlined_size(count: int) -> None:
    if count > _MAX_INLINED_NODES:
        raise ValueError(
            f"with its calls inlined, the graph passes the limit of {_MAX_INLINED_NODES:,} nodes"
        )


class Unsupported(Exception):
    """A node has an attribute or an operand that Latebind cannot take."""


class FileDType(Protocol):
    """An element type as a file has it, which may be one that Latebind lacks."""

    # NumPy's name where it has one, or else such as "string", "resource" and "variant".
    name: str
    # In bytes.
    size: int
    is_complex: bool


@dataclass(eq=False)
class Node:
    """One op. A format that knows more of its ops overrides the last four methods."""

    name: str
    op: str
    # Tensors, as in "a:0", and control edges, as in "^a".
    inputs: list[str]
    controls: list[str]
    outputs: list[str]
    dtypes: list[FileDType] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    # The functions that the attributes name: the branches, or a loop's condition and body.
    bodies: list[Body] = field(default_factory=list)
    # The nodes that this one stands for, whose control edges it provides too.
    members: list[str] = field(default_factory=list)
    # The attributes that a translation has looked at.
    seen: set[str] = field(default_factory=set)
    # Whether it works on a list whose pieces may differ in shape.
    has_uneven_list: bool = False
    # Why it cannot be translated, if that is known before its operands are.
    problem: str = ""

    def __getitem__(self, attribute: str) -> Any:
        self.seen.add(attribute)
        if attribute not in self.attributes:
            raise Unsupported(f"it lacks the attribute {attribute}")
        return self.decode(self.attributes[attribute])

    def get(self, attribute: str, default: Any) -> Any:
        """Reads an attribute that only some versions of an op have."""
        return self[attribute] if attribute in self.attributes else default

    def choose(self, attribute: str, *values: Any) -> Any:
        """Reads an attribute, which must have one of the values that are implemented."""
        if self[attribute] not in values:
            raise self.refusal(attribute)
        return self[attribute]

    def refusal(self, attribute: str) -> Unsupported:
        return Unsupported(f"{attribute}={self[attribute]!r} is not supported")

    def needs(self, outputs: Collection[int]) -> set[int]:
        """Returns the positions of the inputs that some outputs, and the node's effects, need."""
        if self.op in LOOP_OPS:
            condition, body = self.bodies
            needed = {*outputs, *condition.needs([0])}
            while more := body.needs(needed) - needed:
                needed |= more
            return needed
        if self.op in CALL_OPS:
            return self.bodies[0].needs(outputs)
        if self.op in IF_OPS + CASE_OPS:
            return {0, *(1 + i for body in self.bodies for i in body.needs(outputs))}
        return set(range(len(self.inputs)))

    @property
    def provides(self) -> list[str]:
        return [*self.outputs, *(f"^{name}" for name in (self.name, *self.members))]

    @functools.cached_property
    def has_effect(self) -> bool:
        if self.bodies:
            return any(node.has_effect for body in self.bodies for node in body.nodes)
        return self.acts()

    def acts(self) -> bool:
        """Tells whether the op must run even if its results are unused."""
        return False

    def decode(self, attribute: Any) -> Any:
        """Returns the value of an item of `attributes`."""
        return attribute

    def matters(self, attribute: str) -> bool:
        """Tells whether a translation must read an attribute, which it need not for a default."""
        return True

    def evaluate(self, operands: Sequence[Array], limit: int) -> list[Array] | None:
        """Has the framework run the op, if it can and the results have at most `limit` elements."""
        return None


def sort_nodes(nodes: Sequence[Node]) -> list[Node]:
    """Puts each node after those that it needs, and otherwise keeps their order."""
    position = {edge: i for i, node in enumerate(nodes) for edge in node.provides}
    users, waiting = defaultdict(list), []
    for i, node in enumerate(nodes):
        needs = {position[edge] for edge in node.inputs + node.controls if edge in position}
        waiting.append(len(needs))
        for need in needs:
            users[need].append(i)
    ready, order = [i for i, count in enumerate(waiting) if count == 0], []
    while ready:
        order.append(heapq.heappop(ready))
        for user in users[order[-1]]:
            waiting[user] -= 1
            if waiting[user] == 0:
                heapq.heappush(ready, user)
    if len(order) < len(nodes):
        stuck = next(node for node, count in zip(nodes, waiting, strict=True) if count)
        raise ValueError(f"the graph has a cycle that is not a loop, near node '{stuck.name}'")
    return [nodes[i] for i in order]


_Plan = tuple[list[Node], set[str]]


@dataclass(eq=False)
class Body:
    """A graph, a function, a branch or a part of a loop. It sees only its parameters."""

    parameters: list[str]
    # In an order in which they can run.
    nodes: list[Node]
    results: list[str]
    # The edges whose effects must take place, whichever results are wanted.
    effects: list[str] = field(default_factory=list)
    _plans: dict[frozenset[int], _Plan] = field(default_factory=dict)

    def __post_init__(self) -> None:
        inner = [body for node in self.nodes for body in node.bodies]
        self.depth: int = max((1 + body.depth for body in inner), default=0)
        self.inlined_size: int = len(self.nodes) + sum(body.inlined_size for body in inner)
        check_nesting(self.depth)
        check_inlined_size(self.inlined_size)

    def plan(self, results: Iterable[int]) -> _Plan:
        """Returns the nodes to run for some results, and the tensors whose values are needed."""
        key = frozenset(results)
        if key not in self._plans:
            self._plans[key] = self._make_plan({self.results[i] for i in key})
        return self._plans[key]

    def _make_plan(self, wanted: set[str]) -> _Plan:
        reached, nodes = {*wanted, *self.effects}, []
        for node in reversed(self.nodes):
            if not reached.isdisjoint(node.provides):
                reached.update(node.inputs, node.controls)
                outputs = [i for i, tensor in enumerate(node.outputs) if tensor in wanted]
                if node.has_effect or outputs:
                    wanted.update(node.inputs[i] for i in node.needs(outputs))
                    nodes.append(node)
        return nodes[::-1], wanted

    def needs(self, results: Collection[int]) -> set[int]:
        """Returns the positions of the parameters that some results need."""
        wanted = self.plan(results)[1]
        return {i for i, parameter in enumerate(self.parameters) if parameter in wanted}

    def drop_assertion_data(self) -> bool:
        """Leaves each Assert only its condition, and tells whether any had more."""
        self._plans.clear()
        dropped = False
        for node in self.nodes:
            if node.op == "Assert" and node.inputs[1:]:
                del node.inputs[1:]
                dropped = True
            for body in node.bodies:
                dropped |= body.drop_assertion_data()
        return dropped

    def passes_through(self, position: int) -> bool:
        """Tells whether a result is the parameter at the same position."""
        tensor = self.results[position]
        for node in reversed(self.nodes):
            if node.op == "Identity" and tensor in node.outputs:
                tensor = node.inputs[0]
        return tensor == self.parameters[position]
