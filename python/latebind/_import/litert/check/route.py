"""Makes a file whose signatures are the entries that were compiled."""

import copy
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np

from ...._core.arrays import Array
from ..cut import Cut
from ..model import IDENTIFIER, walk
from ..schema import get_bytes, listed, schema, unpack


@dataclass
class Route:
    """A `Cut` as places in the file, with none of the values that the importer has read."""

    # That of the file's own signature, or "" if the file must be rewritten to have one.
    key: str
    graph: int
    inputs: dict[str, int]
    constants: dict[int, Array]
    outputs: dict[str, int]
    operators: list[int]
    # Its own graph, and all that its operators run.
    graphs: set[int]
    # The results of convolutions and pools.
    windowed: set[int]

    @staticmethod
    def of(cut: Cut, is_random: bool) -> "Route":
        return Route(
            cut.key if cut.is_whole and cut.signature.is_named and not is_random else "",
            cut.signature.graph.index,
            {name: x.index for name, x in cut.inputs.items()},
            {x.index: value for x, value in cut.constants.items()},
            {name: x.index for name, x in cut.outputs.items()},
            [x.index for x in cut.operators],
            {x.index for x in walk([cut.graph])},
            {y.index for x in cut.operators if "padding" in x.options for y in x.outputs},
        )


def _cut_graph(model: Any, route: Route) -> None:
    graph = model.subgraphs[route.graph]
    graph.inputs, graph.outputs = list(route.inputs.values()), list(route.outputs.values())
    graph.operators = [graph.operators[i] for i in route.operators]
    for operator in graph.operators:
        operator.outputs = listed(operator.outputs)
        # One that is needed for another of its outputs must not overwrite what is given.
        for position, index in enumerate(operator.outputs):
            if index in graph.inputs or index in route.constants:
                operator.outputs[position] = len(graph.tensors)
                graph.tensors.append(copy.copy(graph.tensors[index]))
    for index, value in route.constants.items():
        tensor = graph.tensors[index]
        tensor.shape, tensor.shapeSignature = list(value.shape), None
        tensor.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(value.tobytes(), np.uint8)


def _drop_unused(model: Any, graphs: set[int]) -> None:
    """LiteRT refuses a file that so much as names a builtin op that it lacks."""
    for index in set(range(len(model.subgraphs))) - graphs:
        model.subgraphs[index] = schema.SubGraphT([], [], [], [])
    used = {x.opcodeIndex for graph in model.subgraphs for x in listed(graph.operators)}
    for index in set(range(len(listed(model.operatorCodes)))) - used:
        model.operatorCodes[index] = schema.OperatorCodeT()


def rewrite(data: bytes, routes: dict[str, Route]) -> bytes:
    model = unpack(data)
    for buffer in listed(model.buffers):
        if buffer.offset:
            buffer.data, buffer.offset, buffer.size = get_bytes(buffer, data), 0, 0
    model.signatureDefs = []
    for entry, route in routes.items():
        _cut_graph(model, route)
        inputs, outputs = (
            [schema.TensorMapT(*item) for item in side.items()]
            for side in (route.inputs, route.outputs)
        )
        model.signatureDefs.append(schema.SignatureDefT(inputs, outputs, entry, route.graph))
    _drop_unused(model, set[int]().union(*(route.graphs for route in routes.values())))
    for operator in (x for graph in model.subgraphs for x in listed(graph.operators)):
        # With a seed, every run would draw the same numbers, and none would seem to be random.
        if isinstance(operator.builtinOptions, schema.RandomOptionsT):
            operator.builtinOptions = schema.RandomOptionsT()
    builder = flatbuffers.Builder(len(data))
    builder.Finish(model.Pack(builder), IDENTIFIER)
    return bytes(builder.Output())
