"""Builds the nodes of a graph into a function of a model."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .calls import as_list, of_one, of_two
from .dtypes import DType
from .graph import (
    Block,
    Constant,
    CustomGradient,
    Declare,
    Gradient,
    If,
    Node,
    Op,
    VariableNode,
    While,
)
from .places import Place
from .recipes import Initializer
from .tensor import GraphTensor

if TYPE_CHECKING:
    from .._compiler import Value, Writer

# What a value of the model stands for: a tensor, or the reference to a variable.
Source = GraphTensor | Declare


class Declaration(NamedTuple):
    """A variable, as the builder takes it."""

    name: str
    dtype: DType
    # A -1 leaves a size to an earlier declaration.
    shape: Sequence[int | Value]
    initializer: Initializer | None = None
    is_local: bool = False
    is_trainable: bool = True


class NodeWriter:
    """Writes the `live` nodes. A subclass says what becomes of variables."""

    def __init__(self, out: Writer, live: set[Node]) -> None:
        self.out, self.live = out, live
        self.values: dict[Source, Value] = {}
        gradients = [node for node in live if isinstance(node, Gradient)]
        self.differentiates = bool(gradients)
        self.ends = {x for node in gradients for x in (*node.sources, *node.stops)}
        # For a variable that is the source of a gradient: its reference, or the values it has had.
        self.every_read: dict[Node | None, Sequence[Value]] = {}

    def define(self, tensors: Sequence[GraphTensor], values: Sequence[Value]) -> None:
        """Has the builder know of each value just what the trace knew, so that it builds alike."""
        for tensor, value in zip(tensors, values, strict=True):
            elements = tensor.graph.shapes.elements(tensor.facts)
            # A feed takes the place of what the node computes.
            self.values.setdefault(tensor, self.out.restate(value, tensor.dims, elements))

    def use(self, sources: Sequence[Source]) -> list[Value]:
        return [self.values[source] for source in sources]

    def place_of(self, node: Node) -> Place:
        return node.place

    def write_nodes(self, nodes: Sequence[Node], depth: int) -> None:
        """Writes nodes whose first `depth` frames are already open."""
        for node in nodes:
            self.write_node(node)

    def write_block(self, block: Block, depth: int = 0) -> None:
        self.write_nodes([node for node in block.nodes if node in self.live], depth)

    def write_node(self, node: Node) -> None:
        if isinstance(node, Op):
            results = node.call.apply(self.out, self.use(node.inputs), self.place_of(node))
            # A builder function may give back its operand, which has other uses.
            pairs = zip(node.outputs, as_list(results), strict=True)
            values = [self.copy(x, node.place) if y in self.ends else x for y, x in pairs]
            self.define(node.outputs, values)
        elif isinstance(node, Constant):
            self.write_constant(node)
        elif isinstance(node, VariableNode):
            self.write_variable_node(node)
        elif isinstance(node, If | While):
            self._write_control_flow(node)
        elif isinstance(node, Gradient):
            self.write_gradient(node)
        elif isinstance(node, CustomGradient):
            self._write_custom_gradient(node)

    def use_sources(self, sources: Sequence[GraphTensor]) -> list[Sequence[Value]]:
        return [self.every_read.get(source.node) or [self.values[source]] for source in sources]

    def write_gradient(self, node: Gradient) -> list[Value]:
        """Returns the results of the op, of which there may be several for a variable."""
        groups, place = self.use_sources(node.sources), self.place_of(node)
        targets, seeds, stops = map(self.use, (node.targets, node.seeds, node.stops))
        results = self.out.gradients(targets, list(itertools.chain(*groups)), seeds, stops, place)
        terms = iter(results)
        for output, group in zip(node.outputs, groups, strict=True):
            total = next(terms)
            for term in itertools.islice(terms, len(group) - 1):
                (total,) = as_list(of_two("add").apply(self.out, [total, term], place))
            self.define([output], [total])
        return results

    def _write_custom_gradient(self, node: CustomGradient) -> None:
        sources = [group[-1] for group in self.use_sources(node.sources)]
        backward = functools.partial(self._write_region, node, node.regions[0])
        values = self.use(node.values)
        self.define(
            node.outputs, self.out.custom_gradient(values, sources, backward, self.place_of(node))
        )

    def copy(self, value: Value, place: Place) -> Value:
        """Returns an equal value, which is another one to a gradient."""
        return as_list(of_one("set_shape", None).apply(self.out, [value], place))[0]

    def as_assigned(self, value: Value, place: Place) -> Value:
        """No gradient flows through an assignment."""
        if not self.differentiates:
            return value
        return as_list(of_one("stop_gradient").apply(self.out, [value], place))[0]

    def _write_control_flow(self, node: If | While) -> None:
        inputs, place = self.use(node.inputs), self.place_of(node)
        first, second = (functools.partial(self._write_region, node, x) for x in node.regions)
        if isinstance(node, If):
            results = self.out.if_else(inputs[0], first, second, place)
        else:
            dims = [tensor.dims for tensor in node.regions[1].arguments]
            results = self.out.while_loop(inputs, dims, first, second, place)
        self.define(node.outputs, results)

    def _write_region(self, parent: Node, block: Block, arguments: list[Value]) -> list[Value]:
        self.define(block.arguments, arguments)
        self.write_block(block, len(parent.frames))
        return self.use(block.results)

    def write_constant(self, node: Constant) -> None:
        dtype = node.outputs[0].dtype
        self.define(node.outputs, [self.out.constant(node.value, dtype, self.place_of(node))])

    def write_variable_node(self, node: VariableNode) -> None:
        raise NotImplementedError
