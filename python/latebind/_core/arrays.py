"""Python values as NumPy arrays, by TensorFlow's rules."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import dtypes
from .dtypes import DType

Array = NDArray[Any]

MAX_RANK = 16


def kind_of(array: Array) -> str:
    """Returns NumPy's letter for the kind of the elements, but "f" for bfloat16 too."""
    return "f" if array.dtype == dtypes.bfloat16.numpy else array.dtype.kind


def widen_halves(array: Array) -> Array:
    """Returns floats of 16 bits as float32, which holds them all, and anything else as it is."""
    is_half = kind_of(array) == "f" and array.itemsize == 2
    return array.astype(np.float32) if is_half else array


def _first_leaf(value: Any) -> Any:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return value


def _fits(array: Array, dtype: DType) -> bool:
    return array.size == 0 or (dtype.min <= int(array.min()) and int(array.max()) <= dtype.max)


def _read(value: Any) -> Array:
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError) as error:
            if not hasattr(value, "__array__"):
                raise TypeError(f"cannot read this DLPack tensor: {error}") from None
    array = np.asarray(value)
    if array.dtype.kind == "O":
        if any(item is None for item in array.flat):
            raise ValueError(
                f"cannot convert {reprlib.repr(value)} to a tensor, because of the None. If it is "
                "a dim that is not known, use tf.shape(x), or name the dim in the TensorSpec"
            )
        raise TypeError(f"cannot convert {reprlib.repr(value)} to a tensor")
    if array.ndim > MAX_RANK:
        raise ValueError(f"this value has rank {array.ndim}, but the limit is {MAX_RANK}")
    return array


def to_array(value: Any, dtype: DType | None = None, *, truncate: bool = False) -> Array:
    """Returns a contiguous array, which may share the memory of `value`.

    Python's numbers are 32 bits wide unless `dtype` says otherwise. A float becomes an integer
    only with `truncate`, and an integer that does not fit is an error.
    """
    array = _read(value)
    if dtype is dtypes.uint64 and isinstance(value, list | tuple) and array.dtype == np.float64:
        # NumPy makes floats of integers that lie on both sides of 2**63.
        exact = np.array(value, object)
        if all(isinstance(item, int) and item >= 0 for item in exact.flat):
            array = exact.astype(np.uint64)
    kind = kind_of(array)
    if dtype is None and kind in "fi":
        first = _first_leaf(value)
        is_plain = type(first) in (bool, int, float, list, tuple, range)
        if kind == "f" and (is_plain or isinstance(first, np.float32)):
            dtype = dtypes.float32
        elif kind == "f" and isinstance(first, np.float16):
            dtype = dtypes.float16
        elif kind == "i" and (is_plain or isinstance(first, np.int32)):
            dtype = dtypes.int32 if _fits(array, dtypes.int32) else dtypes.int64
    if dtype is None or kind not in "fiub":
        dtype = dtypes.as_dtype(array.dtype)

    if array.dtype != dtype.numpy and array.size:
        loses = (kind == "f" and not dtype.is_floating) or (kind != "b" and dtype.is_bool)
        if loses and not truncate:
            raise TypeError(f"cannot convert {reprlib.repr(value)} to {dtype.name}")
        if kind in "iu" and dtype.is_integer and not _fits(array, dtype):
            raise ValueError(f"{reprlib.repr(value)} does not fit in {dtype.name}")
        with np.errstate(over="ignore", invalid="ignore"):
            return array.astype(dtype.numpy, order="C")
    array = np.asarray(array, dtype.numpy, order="C")
    return array if array.flags.aligned else array.copy()


def to_input(value: Any, dtype: str, name: str) -> Array:
    """Converts an argument that a compiled model cannot read as it is."""
    try:
        return to_array(value, dtypes.as_dtype(dtype))
    except (TypeError, ValueError) as error:
        raise type(error)(f"'{name}' must be an array of {dtype}: {error}") from None
