"""Fake quantization"""

from typing import Any

import numpy as np

from ..._core import dtypes
from ..._core.convert import normalize_axis, rank_of, static_int, to_tensor
from ..._core.emit import emit
from ..._core.tensor import Tensor
from ..._ops import arithmetic, logic, reductions, shaping
from ..nodes import Node, Unsupported
from .table import translates

_MOST_BITS = 16


def _through_levels(steps: Tensor, step: Tensor, zero: Any, bits: int) -> Tensor:
    """Returns `steps * step` as dequantized levels, on which a product can run as integers.

    `steps` is whole already, because `quantize` would round a tie otherwise than TensorFlow does.
    With `zero` added, it fits in a signed integer of `bits`.
    """
    zero_point = arithmetic.cast(zero, dtypes.int8 if bits <= 8 else dtypes.int16)
    levels = emit("quantize", steps, to_tensor(1, steps.dtype), zero_point)
    return emit("dequantize", levels, step, zero_point)


@translates(
    "FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"
)
def _fake_quantize(node: Node, x: Tensor, *bounds: Tensor) -> Tensor:
    low, high = bounds or (arithmetic.cast(node[name], x.dtype) for name in ("min", "max"))
    bits = node.choose("num_bits", *range(2, _MOST_BITS + 1))
    first, last = float(node["narrow_range"]), 2.0**bits - 1
    # The range moves so that zero is one of the steps. If it is empty, every step is worth zero.
    step, inverse = (high - low) / (last - first), (last - first) / (high - low)
    zero = arithmetic.floor(arithmetic.clip_by_value(first - low / step, first, last) + 0.5)
    start, end = (first - zero) * step, (last - zero) * step
    shifted = arithmetic.clip_by_value(x, start, end) - start
    # TensorFlow's kernels differ in this, which decides a value that is nearly between two steps.
    steps = shifted / step if node.op == "FakeQuantWithMinMaxVars" else shifted * inverse
    steps = arithmetic.floor(steps - (zero - first) + 0.5)
    return _through_levels(steps, step, zero - 2 ** (bits - 1), bits)


def _find_range(node: Node, x: Tensor, low: Tensor, high: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the bounds, shaped to broadcast to `x`. An axis of -1 means none."""
    rank = rank_of(x)
    axis = None if node["axis"] == -1 else normalize_axis(node["axis"], rank)
    if node["range_given"]:
        logic.require(low <= high, "input_min must not be above input_max")
        shape = [] if axis is None else [-1] + [1] * (rank - 1 - axis)
        return shaping.reshape(low, shape), shaping.reshape(high, shape)
    others, keeps = [i for i in range(rank) if i != axis], axis is not None
    return reductions.reduce_min(x, others, keeps), reductions.reduce_max(x, others, keeps)


@translates("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4")
def _quantize_and_dequantize(
    node: Node, x: Tensor, low: Tensor, high: Tensor, num_bits: Tensor | None = None
) -> Any:
    bits = node["num_bits"] if num_bits is None else static_int(num_bits, "num_bits")
    is_signed, is_narrow = node["signed_input"], node["narrow_range"]
    if not 0 < bits < 63 - is_signed:
        raise Unsupported(f"num_bits={bits} is out of range")
    middle = 2 ** (bits - 1)
    first, last = map(float, (is_narrow - middle, middle - 1) if is_signed else (0, 2 * middle - 1))

    # The side of the range that needs the larger step decides, and the other side moves.
    low, high = _find_range(node, x, low, high)
    unbounded = np.array(x.dtype.max)
    from_low = logic.where(first * low > 0, first / low, unbounded)
    from_high = logic.where(last * high > 0, last / high, unbounded)
    follows_low = from_low < from_high
    step = logic.where(follows_low, low / first, high / last)
    if node["range_given"]:
        start = logic.where(follows_low, low, first * step)
        x = arithmetic.clip_by_value(x, start, logic.where(follows_low, last * step, high))

    scaled = x * arithmetic.minimum(from_low, from_high)
    rounds_up = node.get("round_mode", "HALF_TO_EVEN") == "HALF_UP"
    steps = arithmetic.floor(scaled + 0.5) if rounds_up else arithmetic.round(scaled)
    # With no range given, nothing keeps a negative number within unsigned levels.
    if bits > _MOST_BITS or not (is_signed or node["range_given"]):
        return steps * step
    return _through_levels(steps, step, 0 if is_signed else -middle, bits)
