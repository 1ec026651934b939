"""What the reference must know of graphs that round to levels or to halves."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node

from .graphs import Types, list_needed, make_constant, rewrite_nodes, walk

HALVES = TensorProto.FLOAT16, TensorProto.BFLOAT16
# These round floats that no tensor of the graph holds.
ROUNDS_WITHIN = re.compile(r"QLinear.*|QGemm|DynamicQuantize(MatMul|LSTM)")
_GIVES_LEVELS = re.compile(r"QLinear.*|QGemm|(Dynamic)?QuantizeLinear")

# The position of each factor among the inputs, with that of its zero point.
_FACTORS = {
    "ConvInteger": {0: 2, 1: 3},
    "DynamicQuantizeLSTM": {1: 9, 2: 11},
    "DynamicQuantizeMatMul": {1: 3},
    "MatMulInteger": {0: 2, 1: 3},
    "MatMulIntegerToFloat": {0: 4, 1: 5},
    "QAttention": {0: 6, 1: 7},
    "QGemm": {0: 2, 3: 5},
    "QLinearConv": {0: 2, 3: 5},
    "QLinearMatMul": {0: 2, 3: 5},
}
_RESULT_ZERO_POINTS = {"QGemm": 8, "QLinearConv": 7, "QLinearMatMul": 7}
PRODUCTS = _FACTORS.keys()


def rounds_input(node: Any) -> bool:
    """Whether the op may round its input to bytes, in whatever way it likes."""
    if node.op_type == "MatMulNBits":
        return any(x.name == "accuracy_level" and x.i == 4 for x in node.attribute)
    return bool(node.op_type == "DynamicQuantizeLSTM")


def _rounds_coarsely(node: Any, halves: set[str]) -> bool:
    casts_to_half = node.op_type == "Cast" and any(
        x.name == "to" and x.i in HALVES for x in node.attribute
    )
    return (
        any(pattern.fullmatch(node.op_type) for pattern in (ROUNDS_WITHIN, _GIVES_LEVELS))
        or rounds_input(node)
        or casts_to_half
        or not halves.isdisjoint(node.input)
    )


def _find_step(graph: Any, maker: Any) -> float:
    if maker.op_type != "DequantizeLinear":
        is_float = maker.op_type == "QGemm" and len(maker.input) <= _RESULT_ZERO_POINTS["QGemm"]
        return float(bool(_GIVES_LEVELS.fullmatch(maker.op_type)) and not is_float)
    scales = (x for x in graph.initializer if x.name == maker.input[1] and not x.external_data)
    return max((float(numpy_helper.to_array(x).max(initial=0)) for x in scales), default=0)


def find_steps(model: Any, outputs: list[str]) -> Mapping[str, float]:
    """Returns the outputs that coarse rounding moves, each with the distance between its levels."""
    graph = model.graph
    halves = {x.name for x in graph.initializer if x.data_type in HALVES}
    halves |= {x.name for x in graph.input if x.type.tensor_type.elem_type in HALVES}
    inlined = [node for function in model.functions for node in function.node]
    steps = {}
    for name in outputs:
        nodes = list_needed(graph, [name])
        if nodes and any(_rounds_coarsely(node, halves) for node in walk(nodes + inlined)):
            maker = next(node for node in nodes if name in node.output)
            steps[name] = _find_step(graph, maker) if maker.output[0] == name else 0
    return steps


def _flip_sign(source: str, result: str, label: str, to: int) -> Iterator[Any]:
    wide, shift, moved = (f"{label}/{part}" for part in ("wide", "shift", "moved"))
    yield make_node("Cast", [source], [wide], to=TensorProto.INT32)
    yield make_constant(shift, np.int32(128 if to == TensorProto.UINT8 else -128))
    yield make_node("Add", [wide, shift], [moved])
    yield make_node("Cast", [moved], [result], to=to)


def _multiply_unsigned(node: Any, types: Types) -> Iterator[Any]:
    result, signed = node.output[0], []
    for factor, zero_point in _FACTORS.get(node.op_type, {}).items():
        if types.get(node.input[factor]) == TensorProto.INT8:
            signed += [factor, zero_point]
    has_signed_result = bool(signed) and types.get(result) == TensorProto.INT8
    if has_signed_result:
        signed.append(_RESULT_ZERO_POINTS[node.op_type])
        node.output[0] = f"{result}/unsigned"
    for position in signed:
        node.input.extend([""] * (position + 1 - len(node.input)))
        source, name = node.input[position], f"{result}/unsigned/{position}"
        node.input[position] = name
        if source:
            yield from _flip_sign(source, name, name, TensorProto.UINT8)
        else:
            yield make_constant(name, np.uint8(128))
    yield node
    if has_signed_result:
        yield from _flip_sign(node.output[0], result, node.output[0], TensorProto.INT8)


def avoid_saturation(graph: Any) -> None:
    """Gives products unsigned factors. With signed ones, ONNX Runtime's sums saturate on AVX2."""
    rewrite_nodes(graph, _multiply_unsigned)
