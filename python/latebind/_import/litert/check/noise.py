"""Makes a model round differently in each run, to show how far rounding can move its results.

Two correct kernels for a quantized op may round a value to neighbouring levels, and the layers
after it then round many more values differently. To set that off, inputs move by one level at
random, as often as two independent roundings differ. A few weights do so too, since an input may be
an id, or may barely reach a later layer.
"""

from typing import Any

import numpy as np

from ...._core.arrays import Array
from ...check.reference import NOISE
from ..load.constants import PACKED
from ..schema import get_bytes, listed, name_of, schema, unpack

# The variance of the difference between two roundings, in levels.
_SHARE_OF_INPUTS = 1 / 6
# Kernels agree on the weights, so more noise than this in them would only hide faults.
_SHARE_OF_WEIGHTS = 1 / 400
# But each kernel of a dynamic-range op rounds its input in its own way, or not at all. That is as
# much noise as another rounding of its weights.
_SHARE_OF_DYNAMIC_WEIGHTS = _SHARE_OF_INPUTS
# A dynamic-range op rounds its input to this many levels on each side of zero.
_LEVELS = 127


def _find_constants(model: Any) -> dict[int, tuple[Any, Any]]:
    """Returns for each buffer an operand that has it, and the first result of that one's op."""
    return {
        graph.tensors[operand].buffer: (graph.tensors[operand], graph.tensors[result])
        for graph in model.subgraphs
        for operator in listed(graph.operators)
        for operand in listed(operator.inputs)
        for result in listed(operator.outputs)[:1]
        if operand >= 0
    }


class Noise:
    def __init__(self, is_quantized: bool) -> None:
        self._is_quantized, self._rng = is_quantized, np.random.default_rng(0)

    def _choose(self, count: int, share: float) -> Array:
        return self._rng.integers(max(count, 1), size=self._rng.binomial(count, share))

    def _move_levels(self, levels: Array, share: float) -> None:
        places, limits = self._choose(levels.size, share), np.iinfo(levels.dtype)
        moved = levels[places] + self._rng.choice([-1, 1], places.size)
        levels[places] = np.clip(moved, limits.min + (limits.min < 0), limits.max)

    def _shake_floats(self, x: Array, amounts: Array) -> None:
        """A whole number is most often exact, and may be an index or a mask."""
        with np.errstate(all="ignore"):
            shaken = x + amounts * (2 * self._rng.random(x.size, np.float32) - 1)
        np.copyto(x, shaken, where=x != np.floor(x))

    def shake_input(self, given: Array, is_levels: bool) -> Array:
        x = given.flatten()
        if is_levels:
            self._move_levels(x, _SHARE_OF_INPUTS)
        elif x.dtype.kind == "f":
            step = abs(x).max(initial=0, where=np.isfinite(x)) / _LEVELS
            self._shake_floats(x, step / 2 if self._is_quantized else NOISE * x)
        return x.reshape(given.shape)

    def _shake_constant(self, data: Array, dtype: str, share: float) -> None:
        if dtype == "float32" and not data.size % 4:
            self._shake_floats(floats := data.view(np.float32), NOISE * floats)
        elif share and dtype in ("int8", "uint8"):
            self._move_levels(data.view(dtype), share)
        elif share and dtype in PACKED:
            # Their levels are far apart, so fewer of them give as much noise.
            bits = PACKED[dtype][0]
            data[self._choose(data.size, share * 8 / bits / 4 ** (8 - bits))] ^= 1

    def shake_model(self, data: bytes) -> bytes:
        shaken = bytearray(data)
        model = unpack(shaken)
        for index, (tensor, result) in _find_constants(model).items():
            grid, share = tensor.quantization, 0.0
            if self._is_quantized and grid and (grid.details or listed(grid.scale)):
                is_dynamic = result.type == schema.TensorType.FLOAT32
                share = _SHARE_OF_DYNAMIC_WEIGHTS if is_dynamic else _SHARE_OF_WEIGHTS
            dtype = name_of(schema.TensorType, tensor.type).lower()
            self._shake_constant(get_bytes(model.buffers[index], shaken), dtype, share)
        return bytes(shaken)
