"""What a node's tensor stands for while a graph is translated.

It is one of the front end's values (a tensor, a list, a variable or a complex tensor), or one of
the classes here.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.arrays import Array, kind_of
from .._core.convert import static_value, to_tensor
from .._core.tensor import Tensor
from .._core.variable import Variable
from .._ops import complex as complex_ops
from .nodes import FileDType, Unsupported

Value = Any

# A larger constant goes in the file of weights, not in the model's text.
MAX_INLINE_ELEMENTS = 1024

NUMERIC_DTYPES = {dtype.name for dtype in dtypes.ALL}
_INNER_DTYPES = {"complex64", "complex128", "resource", "variant"}


class Failed:
    """The result of a node that cannot be translated, and of all that use it."""


class UnsupportedDType(Unsupported):
    def __init__(self, name: str) -> None:
        super().__init__(f"the dtype {name}")


def check_dtype(dtype: FileDType) -> None:
    if dtype.name not in NUMERIC_DTYPES | _INNER_DTYPES:
        raise UnsupportedDType(dtype.name)


def to_dtype(dtype: FileDType) -> dtypes.DType:
    if dtype.name not in NUMERIC_DTYPES:
        raise UnsupportedDType(dtype.name)
    return dtypes.as_dtype(dtype.name)


def _dtype_name(array: Array) -> str:
    """NumPy holds a string as an object, and a quantized number as a record with one field."""
    if array.dtype.kind in "OSU":
        return "string"
    return array.dtype.names[0] if array.dtype.names else array.dtype.name


@dataclass(eq=False)
class Known:
    """A constant, of any dtype. It enters the model only if an op needs it."""

    array: Array
    name: str
    # Whether it was a variable before the graph was frozen.
    is_weight: bool = False

    @functools.cached_property
    def _variable(self) -> Variable:
        return Variable(self.array, trainable=self.is_weight, name=self.name)

    @property
    def may_be_learned(self) -> bool:
        """Floats may be, and so may levels. Wider integers are sizes and indices."""
        return kind_of(self.array) == "f" or self.array.dtype in (np.int8, np.uint8, np.int16)

    def build(self) -> Value:
        if self.array.dtype.kind == "c":
            return complex_ops.to_complex(self.array)
        if (name := _dtype_name(self.array)) not in NUMERIC_DTYPES:
            raise UnsupportedDType(name)
        is_large = self.is_weight or self.array.size > MAX_INLINE_ELEMENTS
        if is_large and self.may_be_learned:
            return self._variable.read_value()
        return to_tensor(self.array)

    def is_scalar(self, number: float) -> bool:
        return self.array.ndim == 0 and bool(self.array == number)


@dataclass
class Draw:
    """Random numbers in [low, low + 1), which is all that dropout needs to know of them."""

    tensor: Tensor
    shape: Tensor
    low: int = 0


@dataclass
class FloatBits:
    """The bits of a float32, of which only the sign can be read."""

    tensor: Tensor


def operand(value: Value) -> Value:
    """Returns what the front end's ops take."""
    if isinstance(value, Known):
        return value.build()
    if isinstance(value, Draw):
        return value.tensor
    if isinstance(value, FloatBits):
        raise Unsupported("it takes the result of a Bitcast, which is not supported")
    return value.read_value() if isinstance(value, Variable) else value


def as_known(value: Value, name: str) -> Value:
    """The shape rules may have worked out a tensor's elements, as those of a static shape."""
    if isinstance(value, Tensor) and value.dtype.is_integer:
        array = static_value(value)
        return value if array is None else Known(array, name)
    return value
