"""The element types."""

import builtins
from typing import Any

import ml_dtypes
import numpy as np

from .dtype_table import ROWS


class DType:
    """An element type. There is one object for each."""

    def __init__(self, name: str, mlir: str, numpy: Any) -> None:
        self.name = name
        self.mlir = mlir
        self.numpy: np.dtype[Any] = np.dtype(numpy)
        self.as_numpy_dtype = self.numpy.type
        self.size = self.numpy.itemsize
        self.is_floating = self.numpy.kind == "f" or self.numpy == ml_dtypes.bfloat16
        self.is_integer = self.numpy.kind in "iu"
        self.is_unsigned = self.numpy.kind == "u"
        self.is_bool = self.numpy.kind == "b"
        self.is_complex = self.numpy.kind == "c"
        self.base_dtype = self.real_dtype = self

    @property
    def min(self) -> Any:
        return (ml_dtypes.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)).min

    @property
    def max(self) -> Any:
        return (ml_dtypes.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)).max

    def is_compatible_with(self, other: Any) -> builtins.bool:
        return self is (as_complex(other) or as_dtype(other))

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return self is (as_complex(other) or as_dtype(other))
        except TypeError:
            return False

    def __hash__(self) -> int:
        return id(self)

    def __reduce__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"


ALL = tuple(DType(row.name, row.mlir, row.name) for row in ROWS)
_BY_NAME = {dtype.name: dtype for dtype in ALL}

float16 = _BY_NAME["float16"]
bfloat16 = _BY_NAME["bfloat16"]
float32 = _BY_NAME["float32"]
float64 = _BY_NAME["float64"]
int8 = _BY_NAME["int8"]
int16 = _BY_NAME["int16"]
int32 = _BY_NAME["int32"]
int64 = _BY_NAME["int64"]
uint8 = _BY_NAME["uint8"]
uint16 = _BY_NAME["uint16"]
uint32 = _BY_NAME["uint32"]
uint64 = _BY_NAME["uint64"]
bool = _BY_NAME["bool"]
half = float16
double = float64

# The dialect has no such types: a complex tensor is a pair of real ones.
complex64 = DType("complex64", "", np.complex64)
complex128 = DType("complex128", "", np.complex128)
complex64.real_dtype, complex128.real_dtype = float32, float64

# The dialect's type for one size. Users never meet it.
index = DType("index", "index", np.int64)

BY_MLIR = {dtype.mlir: dtype for dtype in (*ALL, index)}
_BY_NUMPY = {dtype.numpy: dtype for dtype in ALL}


def as_complex(type_value: Any) -> DType | None:
    """Returns the complex dtype that a name or a type stands for, if any."""
    if isinstance(type_value, DType):
        return type_value if type_value.is_complex else None
    if not isinstance(type_value, str | type | np.dtype):
        return None
    name = getattr(type_value, "__name__", str(type_value))
    return next((dtype for dtype in (complex64, complex128) if dtype.name == name), None)


def as_dtype(type_value: Any) -> DType:
    """Returns the dtype that a name, a NumPy type or a Python type stands for."""
    if isinstance(type_value, DType) and not type_value.is_complex:
        return type_value
    if as_complex(type_value):
        raise TypeError("a complex dtype cannot be used here; use the real and imaginary parts")
    if type_value is None:
        raise TypeError("None is not a dtype")
    if type_value is float or (isinstance(type_value, str) and type_value == "float"):
        return float32
    numpy = np.dtype(type_value)
    dtype = _BY_NUMPY.get(numpy) or _BY_NUMPY.get(numpy.newbyteorder("="))
    if dtype is None:
        names = ", ".join(dtype.name for dtype in ALL)
        kind = "string" if numpy.kind in "SUT" else numpy.name
        raise TypeError(f"Latebind does not support the dtype {kind}; it has {names}")
    return dtype
