"""What a gradient tape notes of direct calls, and of the graph that is being built."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .graph import Node, Read, state

if TYPE_CHECKING:
    from .arrays import Array
    from .calls import Call
    from .program import Program
    from .variable import Variable


@dataclass
class Step:
    """Something that was run at once. A plain step copies a tensor, or reads a variable."""

    # Tensors and variables.
    inputs: Sequence[Any]
    outputs: Sequence[Any]


@dataclass
class OpStep(Step):
    call: Call
    # The inputs whose sizes the op is compiled for.
    static: tuple[int, ...]


@dataclass
class ProgramStep(Step):
    """The inputs are the program's feeds, the variables that it reads, and its captures."""

    program: Program
    feeds: Sequence[Array]
    # The values that the variables had before it ran.
    values: Mapping[Variable, Array]


@dataclass
class CustomStep(Step):
    # Turns the gradients of the outputs into those of the inputs.
    backward: Callable[[Sequence[Any]], Sequence[Any]]


def _nodes_within(node: Node) -> Iterator[Node]:
    for region in node.regions:
        for inner in region.nodes:
            yield inner
            yield from _nodes_within(inner)


class Recording:
    def __init__(self, watches_variables: bool = True) -> None:
        self.watches_variables = watches_variables
        # The nodes and the steps that take something that is tracked.
        self.nodes: set[Node] = set()
        self.steps: list[Step] = []
        # What is watched, or was computed from something that is, by its id.
        self.tracked: dict[int, Any] = {}

    def watch(self, value: Any) -> None:
        if value.dtype.is_floating:
            self.tracked[id(value)] = value

    def tracks(self, value: Any) -> bool:
        return id(value) in self.tracked or getattr(value, "node", None) in self.nodes

    def _takes_tracked(self, inputs: Sequence[Any]) -> bool:
        for value in inputs if self.watches_variables else ():
            if getattr(value, "trainable", False):
                self.watch(value)
        return any(map(self.tracks, inputs))

    def note(self, step: Step) -> None:
        if self._takes_tracked(step.inputs):
            self.steps.append(step)
            for output in step.outputs:
                self.watch(output)

    def note_node(self, node: Node) -> None:
        inputs = [node.variable] if isinstance(node, Read) else node.operands
        inner = list(_nodes_within(node))
        if self._takes_tracked(inputs) or not self.nodes.isdisjoint(inner):
            self.nodes.update([node, *inner])

    @property
    def variables(self) -> list[Variable]:
        return [value for value in self.tracked.values() if hasattr(value, "trainable")]


def record(step: Step) -> None:
    for tape in state.tapes:
        tape.note(step)


@contextlib.contextmanager
def recording_on(*tapes: Recording) -> Iterator[None]:
    """Has just these tapes record."""
    outer, state.tapes = state.tapes, tapes
    try:
        yield
    finally:
        state.tapes = outer
