"""Arithmetic on each element."""

import functools
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from .._core import dtypes
from .._core.convert import invalid, own_dtype, static_value, to_matching, to_tensor
from .._core.emit import emit, op
from .._core.graph import state
from .._core.slices import stored_values, with_stored_values
from .._core.tensor import Tensor, TensorLike
from . import logic


class Unary(Protocol):
    def __call__(self, x: TensorLike, name: str | None = None) -> Tensor: ...


def _unary(mnemonic: str, default_name: str, keeps_integers: bool = False) -> Unary:
    def apply(x: TensorLike, name: str | None = None) -> Tensor:
        tensor = to_tensor(x)
        if keeps_integers and tensor.dtype.is_integer:
            return tensor
        return emit(mnemonic, tensor)

    return op(default_name, mnemonic)(apply)


def _binary(mnemonic: str, x: TensorLike, y: TensorLike) -> Tensor:
    return emit(mnemonic, *to_matching(x, y))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number)


def _linear(mnemonic: str, x: TensorLike, y: TensorLike) -> Tensor:
    """Applies an op under which a variable's initializer, scaled or shifted, stays one."""
    result = _binary(mnemonic, x, y)
    tensor, number = (y, x) if _is_number(x) else (x, y)
    if isinstance(tensor, Tensor) and tensor.recipe and _is_number(number):
        number = float(number)
        forms = {"add": (1.0, number), "mul": (number, 0.0)}
        forms["sub"] = (1.0, -number) if tensor is x else (-1.0, number)
        if tensor is x and number:
            forms["div"] = (1 / number, 0.0)
        if mnemonic in forms:
            result.recipe = tensor.recipe.transformed(*forms[mnemonic])
    return result


negative = _unary("neg", "Neg")
abs = _unary("abs", "Abs")
exp = _unary("exp", "Exp")
expm1 = _unary("expm1", "Expm1")
log = _unary("log", "Log")
log1p = _unary("log1p", "Log1p")
sqrt = _unary("sqrt", "Sqrt")
rsqrt = _unary("rsqrt", "Rsqrt")
sin = _unary("sin", "Sin")
cos = _unary("cos", "Cos")
tanh = _unary("tanh", "Tanh")
erf = _unary("erf", "Erf")
sigmoid = _unary("sigmoid", "Sigmoid")
floor = _unary("floor", "Floor")
ceil = _unary("ceil", "Ceil")
round = _unary("round", "Round", keeps_integers=True)
sign = _unary("sign", "Sign")
tan = _unary("tan", "Tan")
asin = _unary("asin", "Asin")
acos = _unary("acos", "Acos")
atan = _unary("atan", "Atan")
sinh = _unary("sinh", "Sinh")
cosh = _unary("cosh", "Cosh")
asinh = _unary("asinh", "Asinh")
acosh = _unary("acosh", "Acosh")
atanh = _unary("atanh", "Atanh")
erfc = _unary("erfc", "Erfc")


@op("Cast")
def cast(x: TensorLike, dtype: Any, name: str | None = None) -> Tensor:
    tensor, kind = to_tensor(x), dtypes.as_dtype(dtype)
    return tensor if tensor.dtype is kind else emit("convert", tensor, kind)


def widen_halves(x: Tensor) -> Tensor:
    """Returns floats of 16 bits as float32, and anything else as it is."""
    return cast(x, dtypes.float32) if x.dtype in (dtypes.float16, dtypes.bfloat16) else x


@op("saturate_cast")
def saturate_cast(value: TensorLike, dtype: Any, name: str | None = None) -> Tensor:
    return emit("saturate_cast", to_tensor(value), dtypes.as_dtype(dtype))


@op("Add")
def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _linear("add", x, y)


@op("Sub")
def subtract(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _linear("sub", x, y)


@op("Mul")
def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _linear("mul", x, y)


# The operators name their results in lower case.
add_operator = op("add")(lambda x, y: add(x, y))
subtract_operator = op("sub")(lambda x, y: subtract(x, y))
multiply_operator = op("mul")(lambda x, y: multiply(x, y))


def _to_floats(x: TensorLike, y: TensorLike) -> list[Tensor]:
    """Returns the operands of a true division."""
    lhs, rhs = to_matching(x, y)
    kind = dtypes.float32 if lhs.dtype.size <= 2 else dtypes.float64
    return [cast(lhs, kind), cast(rhs, kind)] if lhs.dtype.is_integer else [lhs, rhs]


@op("truediv")
def truediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    kind = own_dtype([x, y])
    if kind and kind.is_floating:
        return _linear("div", x, y)
    return emit("div", *_to_floats(x, y))


@op("floordiv")
def floordiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("floor_div", x, y)


@op("mod")
def floormod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("floor_mod", x, y)


@op("TruncateMod")
def truncatemod(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("truncate_mod", x, y)


@op("TruncateDiv")
def truncatediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("truncate_div", x, y)


@op("div")
def div(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Python 2's division, which rounds integers down."""
    lhs, rhs = to_matching(x, y)
    return lhs // rhs if lhs.dtype.is_integer else lhs / rhs


@op("div_no_nan")
def divide_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("div_no_nan", *_to_floats(x, y))


@op("multiply_no_nan")
def multiply_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("mul_no_nan", x, y)


@op("Maximum")
def maximum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("maximum", x, y)


@op("Minimum")
def minimum(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("minimum", x, y)


@op("Atan2")
def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    return _binary("atan2", y, x)


@op("pow")
def pow(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    base, exponent = to_matching(x, y)
    if _is_number(y) and y == 2:
        return base * base
    if base.dtype.is_integer:
        known = static_value(exponent) if state.graph else None
        if known is not None and (known < 0).any():
            raise invalid("integers cannot be raised to negative powers")
        return emit("integer_pow", base, exponent)
    return _binary("pow", base, exponent)


@op("Square")
def square(x: TensorLike, name: str | None = None) -> Tensor:
    tensor = to_tensor(x)
    return tensor * tensor


@op("SquaredDifference")
def squared_difference(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return square(subtract(x, y))


@op("Reciprocal")
def reciprocal(x: TensorLike, name: str | None = None) -> Tensor:
    return _binary("div", 1, to_tensor(x))


@op("reciprocal_no_nan")
def reciprocal_no_nan(x: TensorLike, name: str | None = None) -> Tensor:
    return divide_no_nan(1, to_tensor(x))


@op("AddN")
def add_n(inputs: Sequence[TensorLike], name: str | None = None) -> Tensor:
    if not isinstance(inputs, list | tuple) or not inputs:
        raise ValueError("add_n takes a list of at least one tensor")
    tensors = to_matching(*inputs)
    return functools.reduce(lambda total, x: total + logic.shaped_like(x, total), tensors)


@op("scalar_mul")
def scalar_mul(scalar: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    tensor = to_tensor(x)
    factor = to_tensor(scalar, tensor.dtype)
    factor.shape.assert_has_rank(0)
    return factor * tensor


@op("clip_by_value")
def clip_by_value(
    t: TensorLike, clip_value_min: TensorLike, clip_value_max: TensorLike, name: str | None = None
) -> Any:
    below = minimum(to_tensor(stored_values(t)), clip_value_max)
    return with_stored_values(t, maximum(below, clip_value_min))


@op("Softplus")
def softplus(features: TensorLike, name: str | None = None) -> Tensor:
    return emit("softplus", to_tensor(features))


@op("LogSigmoid")
def log_sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    return -softplus(negative(x))


@op("Xlogy")
def xlogy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("xlogy", x, y)


@op("Xlog1py")
def xlog1py(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return _binary("xlog1py", x, y)


@op("Xdivy")
def xdivy(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return emit("xdivy", *_to_floats(x, y))
