"""Makes a graph round differently in each run, to show how far rounding can move its results."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import onnx
from onnx.helper import make_node

from ..check.reference import NOISE
from .graphs import get_subgraphs

# These only move or choose values, so equal ones stay equal.
_EXACT = re.compile(
    r"Identity|Constant.*|If|Loop|Scan|Reshape|Flatten|Squeeze|Unsqueeze|Transpose|Tile|Expand|Pad|"
    r"Slice|Split|Concat.*|Gather.*|.*ToSpace|SpaceTo.*|Where|Unique|Sequence.*|Dropout|Trilu|"
    r"(Reduce)?(Max|Min)|(Global)?MaxPool|TopK|Relu|Clip|Neg|Abs"
)
# A whole number is most often exact, and may be an index. From these it is just a rounded one.
_APPROXIMATE = re.compile(r"Sin|Cos|Tanh|Sigmoid|Erf|Exp(m1)?|Softmax|Softplus|Softsign|S?[Ee]lu")


def _shake(source: str, result: str, keeps_whole: bool, seed: int) -> Iterator[Any]:
    factor, shaken, floor, is_whole = (
        f"{source}/{part}" for part in ("by", "to", "floor", "whole")
    )
    bounds = {"low": 1 - NOISE, "high": 1 + NOISE}
    yield make_node("RandomUniformLike", [source], [factor], seed=float(seed), **bounds)
    yield make_node("Mul", [source, factor], [shaken if keeps_whole else result])
    if keeps_whole:
        yield make_node("Floor", [source], [floor])
        yield make_node("Equal", [source, floor], [is_whole])
        yield make_node("Where", [is_whole, source, shaken], [result])


def _shake_graph(graph: Any, opset: int, seeds: Iterator[int]) -> None:
    stated = (*graph.value_info, *graph.output)
    floats = {x.name for x in stated if x.type.tensor_type.elem_type == onnx.TensorProto.FLOAT}
    nodes = []
    for node in graph.node:
        nodes.append(node)
        for inner in get_subgraphs(node):
            _shake_graph(inner, opset, seeds)
        # Floats cannot be compared for equality before opset 11.
        keeps_whole = opset >= 11 and not _APPROXIMATE.fullmatch(node.op_type)
        for position, name in enumerate(node.output):
            if name in floats and not _EXACT.fullmatch(node.op_type):
                node.output[position] = f"{name}/exact"
                nodes += _shake(node.output[position], name, keeps_whole, next(seeds))
    shaken = onnx.GraphProto(node=nodes)
    del graph.node[:]
    graph.MergeFrom(shaken)


def add_noise(model: Any) -> Any:
    """Returns a copy in which each rounded tensor of float32 is shaken."""
    noisy = onnx.shape_inference.infer_shapes(model)
    opset = max((x.version for x in model.opset_import if x.domain in ("", "ai.onnx")), default=0)
    _shake_graph(noisy.graph, opset, itertools.count(1))
    return noisy
