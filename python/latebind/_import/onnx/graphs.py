"""Edits a graph for the reference, with none of the compiler's code."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..check.reference import Arrays

# The `TensorProto.DataType` of each tensor for which it is known.
Types = Mapping[str, int]


def get_subgraphs(node: Any) -> list[Any]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def walk(nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        yield node
        for graph in get_subgraphs(node):
            yield from walk(graph.node)


def list_ops(model: Any) -> set[str]:
    return {node.op_type for body in (model.graph, *model.functions) for node in walk(body.node)}


def get_types(graph: Any) -> dict[str, int]:
    stated = (*graph.value_info, *graph.output, *graph.input)
    types = {x.name: dtype for x in stated if (dtype := x.type.tensor_type.elem_type)}
    return types | {x.name: x.data_type for x in graph.initializer}


def get_dtype(graph: Any, name: str) -> Any:
    return helper.tensor_dtype_to_np_dtype(get_types(graph)[name])


def make_constant(name: str, value: Any) -> Any:
    tensor = numpy_helper.from_array(np.asarray(value))
    return helper.make_node("Constant", [], [name], value=tensor)


def rewrite_nodes(
    graph: Any, rewrite: Callable[[Any, Types], Iterable[Any]], outer: Types | None = None
) -> None:
    """Replaces each node, in subgraphs too, by those that `rewrite` gives for it."""
    types, nodes = {**(outer or {}), **get_types(graph)}, list[Any]()
    for node in graph.node:
        for inner in get_subgraphs(node):
            rewrite_nodes(inner, rewrite, types)
        nodes += rewrite(node, types)
    rewritten = onnx.GraphProto(node=nodes)
    del graph.node[:]
    graph.MergeFrom(rewritten)


def replace_initializers(graph: Any, arrays: Arrays) -> None:
    inner = (x for node in walk(graph.node) for x in get_subgraphs(node))
    for tensor in (tensor for owner in (graph, *inner) for tensor in owner.initializer):
        if tensor.name in arrays:
            array = arrays[tensor.name].astype(helper.tensor_dtype_to_np_dtype(tensor.data_type))
            tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))


def _list_uses(node: Any) -> Iterator[str]:
    for inner in walk([node]):
        yield from inner.input
        yield from (x.name for graph in get_subgraphs(inner) for x in graph.output)


def list_needed(graph: Any, outputs: Sequence[str], given: Container[str] = ()) -> list[Any]:
    """Returns the nodes that compute `outputs` from the `given` tensors.

    Each comes after those that it uses. Inference needs that order, which many files do not have.
    """
    producers = {name: i for i, node in enumerate(graph.node) for name in node.output if name}

    def find(names: Iterable[str]) -> list[int]:
        return [producers[name] for name in names if name in producers and name not in given]

    sources, pending = dict[int, list[int]](), find(outputs)
    while pending:
        if (position := pending.pop()) not in sources:
            sources[position] = find(_list_uses(graph.node[position]))
            pending += sources[position]
    return [graph.node[i] for i in TopologicalSorter(sources).static_order()]


def cut(model: Any, feed: Arrays, outputs: Sequence[str]) -> Any:
    """Returns a model from the tensors that `feed` names to `outputs`."""
    graph = model.graph
    own = {x.name: x for x in graph.input}
    inputs = [
        own.get(name)
        or helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), None)
        for name, array in feed.items()
    ]
    part = helper.make_graph(
        list_needed(graph, outputs, feed),
        graph.name or "main",
        inputs,
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [x for x in graph.initializer if x.name not in feed],
    )
    for node in part.node:
        node.output[:] = [f"{name}/unused" if name in feed else name for name in node.output]
    # Before version 4, an initializer also had to be an input.
    return helper.make_model(
        part,
        ir_version=max(model.ir_version, 4),
        opset_imports=model.opset_import,
        functions=model.functions,
    )


def list_pooled(graph: Any) -> Iterator[tuple[str, list[int]]]:
    """Yields the input of each pool, and the least size along each dim that fits its window."""
    for node in graph.node:
        given = {x.name: helper.get_attribute_value(x) for x in node.attribute}
        if node.op_type not in ("AveragePool", "LpPool", "MaxPool") or b"SAME" in given.get(
            "auto_pad", b""
        ):
            continue
        count = len(window := given["kernel_shape"])
        gaps, pads = given.get("dilations", [1] * count), given.get("pads", [0] * 2 * count)
        yield (
            node.input[0],
            [(window[i] - 1) * gaps[i] + 1 - sum(pads[i::count]) for i in range(count)],
        )
