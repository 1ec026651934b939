"""From levels to real numbers, and back."""

from typing import Any

from ...._core import dtypes
from ...._core.emit import emit
from ...._core.tensor import Tensor
from ...._ops import arithmetic, shaping
from ...nodes import Node
from ...ops.table import translates


@translates("QUANTIZE")
def _quantize(node: Node, x: Tensor, scale: Tensor, zero_point: Tensor) -> Tensor:
    return emit("quantize", x, scale, zero_point)


@translates("DEQUANTIZE")
def _dequantize(node: Node, levels: Tensor, scale: Tensor, zero_point: Tensor) -> Any:
    # Only the bias of a model with 16-bit activations is this wide.
    if levels.dtype is dtypes.int64:
        return arithmetic.cast(levels - zero_point, dtypes.float32) * scale
    if not node["block"]:
        return emit("dequantize", levels, scale, zero_point)
    blocks = shaping.reshape(levels, [*shaping.sizes_of(scale), node["block"]])
    numbers = emit("dequantize", blocks, scale[..., None], zero_point[..., None])
    return shaping.reshape(numbers, shaping.shape(levels))
