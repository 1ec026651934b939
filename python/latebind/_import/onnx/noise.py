"""Makes a graph round differently in each run, to show how far rounding can move its results."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import TensorProto
from onnx.helper import make_node

from ..check.reference import NOISE
from .graphs import Types, make_constant, rewrite_nodes
from .levels import ROUNDS_WITHIN, rounds_input

# These only move or choose values, so equal ones stay equal.
_EXACT = re.compile(
    r"Identity|Constant.*|If|Loop|Scan|Reshape|Flatten|Squeeze|Unsqueeze|Transpose|Tile|Expand|Pad|"
    r"Slice|Split|Concat.*|Gather.*|.*ToSpace|SpaceTo.*|Where|Unique|Sequence.*|Dropout|Trilu|"
    r"(Reduce)?(Max|Min)|(Global)?MaxPool|TopK|Relu|Clip|Neg|Abs"
)
# A whole number is most often exact, and may be an index. From these it is just a rounded one.
_APPROXIMATE = re.compile(r"Sin|Cos|Tanh|Sigmoid|Erf|Exp(m1)?|Softmax|Softplus|Softsign|S?[Ee]lu")

# ONNX Runtime often does not round a float16 between two ops, where the library does.
_NOISES = {TensorProto.FLOAT: NOISE, TensorProto.FLOAT16: 2**-10}
# Arithmetic on levels errs by a share of their whole range, which is more than of most levels.
_SCALE_NOISE = 8 * NOISE
# Half a step of a byte, as a share of a typical element.
_BYTE_NOISE = 2**-6


class _Shaker:
    def __init__(self, opset: int) -> None:
        self._opset, self._seeds = opset, itertools.count(1)

    def _shake(
        self, source: str, result: str, dtype: int, noise: float, keeps_whole: bool = False
    ) -> Iterator[Any]:
        seed = next(self._seeds)
        factor, shaken, floor, is_whole = (
            f"{source}/{seed}/{part}" for part in ("by", "to", "floor", "whole")
        )
        if dtype == TensorProto.FLOAT16:
            yield from self._shake_half(source, result, noise, keeps_whole)
            return
        bounds = {"low": 1 - noise, "high": 1 + noise}
        yield make_node("RandomUniformLike", [source], [factor], seed=float(seed), **bounds)
        yield make_node("Mul", [source, factor], [shaken if keeps_whole else result])
        if keeps_whole:
            yield make_node("Floor", [source], [floor])
            yield make_node("Equal", [source, floor], [is_whole])
            yield make_node("Where", [is_whole, source, shaken], [result])

    def _shake_half(
        self, source: str, result: str, noise: float, keeps_whole: bool
    ) -> Iterator[Any]:
        """A mask is often the least float16, which must not be pushed to an infinity."""
        wide, shaken, size, limit, fits, kept = (
            f"{result}/{part}" for part in ("wide", "to", "size", "limit", "fits", "kept")
        )
        yield make_node("Cast", [source], [wide], to=TensorProto.FLOAT)
        yield from self._shake(wide, shaken, TensorProto.FLOAT, noise, keeps_whole)
        yield make_node("Abs", [shaken], [size])
        yield make_constant(limit, np.float32(np.finfo(np.float16).max))
        yield make_node("Less", [size, limit], [fits])
        yield make_node("Where", [fits, shaken, wide], [kept])
        yield make_node("Cast", [kept], [result], to=TensorProto.FLOAT16)

    def _shake_inputs(self, node: Any, types: Types) -> Iterator[Any]:
        """What an op rounds within itself can be moved only through its inputs."""
        for position, name in enumerate(node.input):
            is_rounded = position == 0 and rounds_input(node)
            if types.get(name) in _NOISES and (is_rounded or ROUNDS_WITHIN.fullmatch(node.op_type)):
                node.input[position] = f"{name}/{next(self._seeds)}"
                noise = _BYTE_NOISE if is_rounded else _SCALE_NOISE
                yield from self._shake(name, node.input[position], types[name], noise)

    def __call__(self, node: Any, types: Types) -> Iterator[Any]:
        yield from self._shake_inputs(node, types)
        yield node
        # Floats cannot be compared for equality before opset 11.
        keeps_whole = self._opset >= 11 and not _APPROXIMATE.fullmatch(node.op_type)
        for position, name in enumerate(node.output):
            if types.get(name) in _NOISES and not _EXACT.fullmatch(node.op_type):
                dtype, node.output[position] = types[name], f"{name}/exact"
                yield from self._shake(
                    node.output[position], name, dtype, _NOISES[dtype], keeps_whole
                )


def add_noise(model: Any) -> None:
    """Shakes each rounded tensor of float32 or float16."""
    opset = max((x.version for x in model.opset_import if x.domain in ("", "ai.onnx")), default=0)
    rewrite_nodes(model.graph, _Shaker(opset))
