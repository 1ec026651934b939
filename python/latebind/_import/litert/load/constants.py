"""Decodes the bytes of a constant, which may be packed or sparse."""

import math
from typing import Any

import ml_dtypes
import numpy as np

from ...._core.arrays import Array
from ...nodes import MAX_MADE_ELEMENTS
from ..schema import Damaged, listed, schema

# The types with several elements in a byte, lowest first: their bits, and what holds one.
PACKED = {"int2": (2, np.int8), "int4": (4, np.int8), "uint4": (4, np.uint8)}
# A sparse tensor may have this many elements for each that it stores.
_MAX_SPARSITY = 1024


def to_numpy_dtype(name: str) -> np.dtype[Any] | None:
    """Returns what holds one element, if that is a number."""
    if name in PACKED:
        return np.dtype(PACKED[name][1])
    kind = np.sctypeDict.get(name) or getattr(ml_dtypes, name, None)
    return np.dtype(kind) if kind else None


def _read_elements(data: Array, dtype: str, count: int) -> Array:
    holder = to_numpy_dtype(dtype)
    assert holder is not None
    bits = PACKED[dtype][0] if dtype in PACKED else 8 * holder.itemsize
    if data.size < (size := -(-count * bits // 8)):
        raise Damaged(f"has {data.size:,} bytes, but needs {size:,}")
    if dtype not in PACKED:
        return data[:size] != 0 if dtype == "bool" else data[:size].view(holder)
    # Each element goes to the top of a byte first, so that it keeps its sign.
    raised = data[:size, None] << np.arange(8 - bits, -1, -bits, dtype=np.uint8)
    return np.asarray(raised.view(holder) >> (8 - bits)).ravel()[:count]


def _list_positions(levels: list[Any]) -> list[Array]:
    """Returns, for each level of a sparse tensor's tree, the index of every stored element."""
    positions: list[Array] = []
    count = 1
    for level in levels:
        if level.format == schema.DimensionType.DENSE:
            lengths = np.full(count, level.denseSize)
            if count * level.denseSize > MAX_MADE_ELEMENTS * 16:
                raise ValueError
            own = np.tile(np.arange(level.denseSize), count)
        else:
            lengths = np.diff(listed(level.arraySegments.values))
            own = np.array(listed(level.arrayIndices.values), int)
            if lengths.sum() != own.size:
                raise ValueError
        positions, count = [*(np.repeat(x, lengths) for x in positions), own], own.size
    return positions


def _densify(data: Array, dtype: str, shape: list[int], sparsity: Any) -> Array:
    """The tree has a level for each dim, and then one for each dim that is stored in blocks."""
    if math.prod(shape) > MAX_MADE_ELEMENTS + _MAX_SPARSITY * data.size:
        raise Damaged(f"has the shape {shape}, but only {data.size:,} bytes")
    try:
        order, levels = listed(sparsity.traversalOrder), listed(sparsity.dimMetadata)
        positions = dict(zip(order, _list_positions(levels), strict=True))
        indices = [positions[axis] for axis in range(len(shape))]
        for inner, axis in enumerate(listed(sparsity.blockMap), len(shape)):
            indices[axis] = indices[axis] * levels[order.index(inner)].denseSize + positions[inner]
        values = _read_elements(data, dtype, indices[0].size)
        dense = np.zeros(shape, values.dtype)
        dense[tuple(indices)] = values
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Damaged("has sparse indices that do not fit its shape") from None
    return dense


def read_constant(data: Array, dtype: str, shape: list[int], sparsity: Any) -> Array:
    """Raises `Damaged` with what the tensor has that is wrong."""
    if sparsity is not None:
        return _densify(data, dtype, shape, sparsity)
    return _read_elements(data, dtype, math.prod(shape)).reshape(shape)
