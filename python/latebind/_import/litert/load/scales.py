"""Reads how a tensor is quantized."""

from typing import Any

import numpy as np

from ...._core.arrays import Array
from ..model import FileTensor, Quantization
from ..schema import Damaged, listed, schema
from .constants import to_numpy_dtype


def _read_scales(given: Any, tensor: FileTensor) -> Quantization | None:
    """Reads one scale, or one for each index of an axis."""
    scale = np.array(listed(given.scale), np.float32)
    # Older files give 0 for no scale. To a signed tensor, it means that only zeros were seen.
    if not (scale.size if tensor.dtype.name in ("int8", "int16") else scale.any()):
        return None
    zero_point = np.array(listed(given.zeroPoint) or [0])
    if scale.size == 1:
        return Quantization(scale.reshape(()), zero_point[:1].reshape(()))
    # Some converters give a bias the axis of its weights.
    axis = 0 if len(tensor.shape) == 1 else given.quantizedDimension
    if axis < 0 or tensor.shape[axis : axis + 1] != [scale.size]:
        raise Damaged(f"has {scale.size} scales for axis {axis} of shape {tensor.shape}")
    if zero_point.size not in (1, scale.size):
        raise Damaged(f"has {scale.size} scales, but {zero_point.size} zero points")
    shape = [-1 if i == axis else 1 for i in range(len(tensor.shape))]
    is_shared = (zero_point == zero_point[0]).all()
    zero_point = zero_point[:1].reshape(()) if is_shared else zero_point.reshape(shape)
    return Quantization(scale.reshape(shape), zero_point)


def _read_blocks(given: Any, tensor: FileTensor, tensors: list[FileTensor]) -> Quantization:
    """The scales and zero points of blocks are tensors themselves."""
    *rows, length = tensor.shape or [0]
    if given.blockSize <= 0 or length % given.blockSize:
        raise Damaged(f"has blocks of {given.blockSize} in its shape {tensor.shape}")

    def read(index: int) -> Array:
        array = tensors[index].value if 0 <= index < len(tensors) else None
        if array is None or array.size * given.blockSize != np.prod(tensor.shape):
            raise Damaged("lacks a scale or a zero point for each of its blocks")
        return array.reshape(*rows, length // given.blockSize)

    zero_point = np.array(0) if given.zeroPoints < 0 else read(given.zeroPoints)
    return Quantization(read(given.scales).astype(np.float32), zero_point, given.blockSize)


def read_quantization(
    given: Any, tensor: FileTensor, tensors: list[FileTensor]
) -> Quantization | None:
    """Raises `Damaged` with what the tensor has that is wrong."""
    holder = to_numpy_dtype(tensor.dtype.name)
    if given is None or holder is None or holder.kind not in "iu":
        return None
    if given.details is None:
        found = _read_scales(given, tensor)
    elif isinstance(given.details, schema.BlockwiseQuantizationT) and not any(
        listed(getattr(given.details, "blockShape", None))
    ):
        found = _read_blocks(given.details, tensor, tensors)
    else:
        raise ValueError(f"the tensor '{tensor.name}' is quantized in a way that is not supported")
    if found is None:
        return None
    if not (np.isfinite(found.scale) & (found.scale >= 0)).all():
        raise Damaged("has a scale that is negative or not finite")
    if ((zero_point := found.zero_point.astype(holder)) != found.zero_point).any():
        raise Damaged(f"has a zero point that is not a value of {tensor.dtype.name}")
    return found._replace(zero_point=zero_point)
