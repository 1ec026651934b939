"""Runs of nodes that mean something simpler together than they do one by one."""

from collections.abc import Sequence

import numpy as np

from ..._core.tensor import Tensor
from ..._ops import arithmetic, creation, logic
from ..nodes import Node
from ..values import Draw, Failed, FloatBits, Known, Value, operand

_ADD = ("Add", "AddV2")


def _is(value: Value, number: float) -> bool:
    return isinstance(value, Known) and value.is_scalar(number)


def _skip_dropout(node: Node, operands: Sequence[Value]) -> Value | None:
    """Returns the result of a step of a dropout whose rate is 0, so that nothing is drawn."""
    first, second = (*operands, None, None)[:2]
    if isinstance(second, Draw) and node.op in _ADD:
        first, second = second, first
    if not isinstance(first, Draw):
        return None
    if (node.op in _ADD and _is(second, 0)) or (node.op == "Mul" and _is(second, 1)):
        return first
    if node.op in _ADD and _is(second, 1) and first.low == 0:
        return Draw(first.tensor + 1, first.shape, low=1)
    if node.op == "Floor":
        return creation.fill(first.shape, np.array(first.low, first.tensor.dtype.numpy))
    if node.op == "GreaterEqual" and _is(second, 0):
        return creation.fill(first.shape, True)
    return None


def _test_sign_bit(node: Node, operands: Sequence[Value]) -> Value | None:
    """Keras 3's argmax and argmin tell -0 from 0 by masking a float's bits. A NaN has no sign."""
    if node.op == "Bitcast" and node["type"].name == "int32" and node["T"].name == "float32":
        return FloatBits(x) if isinstance(x := operand(operands[0]), Tensor) else None
    sign = np.int32(np.iinfo(np.int32).min)
    if (
        node.op == "BitwiseAnd"
        and isinstance(operands[0], FloatBits)
        and _is(operands[1], int(sign))
    ):
        x = operands[0].tensor
        return logic.where((x < 0) | (1 / x < 0), sign, np.int32(0))
    return None


def _change_sign(node: Node, operands: Sequence[Value]) -> Value | None:
    """A Bitcast between integers of one width is a cast, since that wraps."""
    if node.op != "Bitcast" or operands[0] is Failed:
        return None
    source, target = (node[key].name for key in ("T", "type"))
    is_cast = source.startswith(("int", "uint")) and source.lstrip("u") == target.lstrip("u")
    return arithmetic.cast(operand(operands[0]), target) if is_cast else None


def match_idiom(node: Node, operands: Sequence[Value]) -> Value | None:
    """Returns the node's only result, if it is a step of an idiom."""
    results = (match(node, operands) for match in (_skip_dropout, _test_sign_bit, _change_sign))
    return next((result for result in results if result is not None), None)
