"""Arithmetic and logic"""

import functools
import math
import operator
from typing import Any

import numpy as np

from ..._core import dtypes
from ..._core.tensor import Tensor
from ..._ops import arithmetic, bitwise, complex as complex_ops, logic, reductions
from ..nodes import Node
from ..values import Value
from .table import same_as, translates


def _divide(x: Value, y: Value) -> Any:
    return arithmetic.truncatediv(x, y) if x.dtype.is_integer else arithmetic.truediv(x, y)


same_as(
    __name__,
    {
        "Abs ComplexAbs": arithmetic.abs,
        "Acos": arithmetic.acos,
        "Acosh": arithmetic.acosh,
        "Add AddV2": arithmetic.add,
        "Asin": arithmetic.asin,
        "Asinh": arithmetic.asinh,
        "Atan": arithmetic.atan,
        "Atan2": arithmetic.atan2,
        "Atanh": arithmetic.atanh,
        "Ceil": arithmetic.ceil,
        "ClipByValue": arithmetic.clip_by_value,
        "Cos": arithmetic.cos,
        "Cosh": arithmetic.cosh,
        "Div RealDiv": _divide,
        "DivNoNan": arithmetic.divide_no_nan,
        "Erf": arithmetic.erf,
        "Erfc": arithmetic.erfc,
        "Exp": arithmetic.exp,
        "Expm1": arithmetic.expm1,
        "Floor": arithmetic.floor,
        "FloorDiv": arithmetic.floordiv,
        "FloorMod": arithmetic.floormod,
        "Log": arithmetic.log,
        "Log1p": arithmetic.log1p,
        "Maximum": arithmetic.maximum,
        "Minimum": arithmetic.minimum,
        "Mod TruncateMod": arithmetic.truncatemod,
        "Mul": arithmetic.multiply,
        "MulNoNan": arithmetic.multiply_no_nan,
        "Neg": arithmetic.negative,
        "Pow": arithmetic.pow,
        "Reciprocal Inv": arithmetic.reciprocal,
        "Round Rint": arithmetic.round,
        "Rsqrt": arithmetic.rsqrt,
        "Sigmoid": arithmetic.sigmoid,
        "Sign": arithmetic.sign,
        "Sin": arithmetic.sin,
        "Sinh": arithmetic.sinh,
        "Sqrt": arithmetic.sqrt,
        "Square": arithmetic.square,
        "SquaredDifference": arithmetic.squared_difference,
        "Sub": arithmetic.subtract,
        "Tan": arithmetic.tan,
        "Tanh": arithmetic.tanh,
        "TruncateDiv": arithmetic.truncatediv,
        "Xdivy": arithmetic.xdivy,
        "Xlog1py": arithmetic.xlog1py,
        "Xlogy": arithmetic.xlogy,
        "Greater": logic.greater,
        "GreaterEqual": logic.greater_equal,
        "IsFinite": logic.is_finite,
        "IsInf": logic.is_inf,
        "IsNan": logic.is_nan,
        "Less": logic.less,
        "LessEqual": logic.less_equal,
        "BitwiseAnd": bitwise.bitwise_and,
        "BitwiseOr": bitwise.bitwise_or,
        "BitwiseXor": bitwise.bitwise_xor,
        "Invert": bitwise.invert,
        "LeftShift": bitwise.left_shift,
        "RightShift": bitwise.right_shift,
        "LogicalAnd": logic.logical_and,
        "LogicalNot": logic.logical_not,
        "LogicalOr": logic.logical_or,
        "Select": logic.where_v1,
        "SelectV2": logic.where,
        "Angle": complex_ops.angle,
        "Complex": complex_ops.complex,
        "Conj": complex_ops.conj,
        "Imag": complex_ops.imag,
        "Real": complex_ops.real,
    },
)


@translates("Equal", "NotEqual")
def _equal(node: Node, x: Tensor, y: Tensor) -> Tensor:
    # Otherwise shapes that do not broadcast would give a scalar, so the rank would not be fixed.
    if not node["incompatible_shape_error"] and 0 not in (x.ndim, y.ndim) and x.dims != y.dims:
        raise node.refusal("incompatible_shape_error")
    return logic.equal(x, y) if node.op == "Equal" else logic.not_equal(x, y)


@translates("ApproximateEqual")
def _approximate_equal(node: Node, x: Tensor, y: Tensor) -> Tensor:
    return logic.less(arithmetic.abs(x - y), node["tolerance"])


@translates("AddN", "AccumulateNV2", ignoring=["shape"])
def _add_n(node: Node, *terms: Value) -> Value:
    return arithmetic.add_n(terms)


@translates("Cast")
def _cast(node: Node, x: Value) -> Value:
    return arithmetic.cast(x, node["DstT"].name)


@translates("Bucketize")
def _bucketize(node: Node, x: Tensor) -> Tensor:
    kind = x.dtype if x.dtype.is_floating else dtypes.float32
    is_below = arithmetic.cast(x, kind)[..., None] < np.array(node["boundaries"], kind.numpy)
    return reductions.reduce_sum(arithmetic.cast(~is_below, dtypes.int32), -1)


def _rising(x: Tensor) -> tuple[Tensor, list[Tensor]]:
    """Moves `x`, or 1 - x if that is larger, to where Stirling's series is exact enough.

    Returns the point reached, and those that were passed.
    """
    start = arithmetic.maximum(
        arithmetic.cast(x, dtypes.float64), 1 - arithmetic.cast(x, dtypes.float64)
    )
    return start + 12, [start + step for step in range(12)]


def _half_turns(x: Tensor) -> Any:
    """Returns an angle with the tangent of pi * x, which is exactly 0 at a whole number."""
    return math.pi * arithmetic.cast(x - arithmetic.round(x), dtypes.float64)


@translates("Lgamma")
def _log_gamma(node: Node, x: Tensor) -> Tensor:
    z, passed = _rising(x)
    r = 1 / (z * z)
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / z
    # As shares of z, the points have a product that cannot overflow.
    inverse = 1 / z
    y = (z - 0.5 - len(passed)) * arithmetic.log(z) - z + math.log(2 * math.pi) / 2 + series
    y -= arithmetic.log(functools.reduce(operator.mul, (point * inverse for point in passed)))
    reflected = arithmetic.log(math.pi / abs(arithmetic.sin(_half_turns(x)))) - y
    y = arithmetic.cast(logic.where(x < 0.5, reflected, y), x.dtype)
    return logic.where(logic.is_inf(x), math.inf, y)


@translates("Digamma")
def _digamma(node: Node, x: Tensor) -> Tensor:
    z, passed = _rising(x)
    r = 1 / (z * z)
    series = r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    y = arithmetic.log(z) - 0.5 / z - series - arithmetic.add_n([1 / point for point in passed])
    angle = _half_turns(x)
    reflected = logic.where(logic.equal(angle, 0), math.nan, y - math.pi / arithmetic.tan(angle))
    return arithmetic.cast(logic.where(x < 0.5, reflected, y), x.dtype)
