"""Arithmetic, logic, and the gradients of elementwise ops."""

import numpy as np
import tensorflow as tf

from ..inputs import PHOTO, POSITIVE_ROWS, ROWS, TOKENS, WIDTH, below, flags, then, uniform, weights
from ..layer import layer, op, raw

_UNIT = uniform(-0.99, 0.99, TOKENS, WIDTH)
_FLAGS = flags(TOKENS, WIDTH)
_INTEGERS = below(1 << 20, TOKENS, WIDTH)
_DIVISORS = then(below(1000, TOKENS, WIDTH), lambda x: x + 1)

for title in (
    *("Abs", "Asinh", "Atan", "Ceil", "Cos", "Cosh", "Erf", "Erfc", "Exp", "Expm1", "Floor"),
    *("IsFinite", "IsInf", "IsNan", "Neg", "Round Rint", "Sigmoid", "Sign", "Sin", "Sinh"),
    *("Square", "Tanh"),
):
    op(title, ROWS)
for title in ("Digamma", "Lgamma", "Log", "Log1p", "Reciprocal Inv", "Rsqrt", "Sqrt"):
    op(title, POSITIVE_ROWS)
for title in ("Acos", "Asin", "Atanh", "Tan"):
    op(title, _UNIT)
op("Acosh", uniform(1, 20, TOKENS, WIDTH))

for title in (
    *("AddV2 Add", "ApproximateEqual", "Atan2", "Equal", "Greater", "GreaterEqual", "Less"),
    *("LessEqual", "Maximum", "Minimum", "Mul", "MulNoNan", "NotEqual", "SquaredDifference", "Sub"),
):
    op(title, ROWS, ROWS)
for title in (
    *("Div", "DivNoNan", "FloorDiv", "FloorMod", "Mod", "RealDiv", "Xdivy", "Xlog1py", "Xlogy"),
):
    op(title, ROWS, POSITIVE_ROWS)
for title in ("FloorDiv: integers", "FloorMod: integers", "TruncateDiv", "TruncateMod"):
    op(title, _INTEGERS, _DIVISORS)
op("Pow", POSITIVE_ROWS, ROWS)
op("Pow: cube", ROWS, 3.0)
op("Mul: colors", uniform(0, 1, *PHOTO, 3), weights(3))
op("ClipByValue", ROWS, -1.0, 1.0)
layer("AddN", lambda *xs: tf.add_n(xs), ROWS, ROWS, ROWS)
layer(
    "AccumulateNV2",
    lambda *xs: raw.AccumulateNV2(inputs=xs, shape=xs[0].shape),
    *(ROWS, ROWS, ROWS),
)

op("LogicalAnd", _FLAGS, _FLAGS)
op("LogicalOr", _FLAGS, _FLAGS)
op("LogicalNot", _FLAGS)
op("Select", flags(TOKENS), ROWS, ROWS)
op("SelectV2", _FLAGS, ROWS, ROWS)

op("Cast: pixels", below(256, *PHOTO, 3, dtype=np.uint8), DstT=tf.float32)
op("Cast: to integers", ROWS, DstT=tf.int32)
op("Bucketize", ROWS, boundaries=[*np.linspace(-2, 2, 20)])
op("FakeQuantWithMinMaxArgs", ROWS)
op("FakeQuantWithMinMaxVars", ROWS, -3.0, 3.0)
op("FakeQuantWithMinMaxVarsPerChannel", ROWS, -1 - abs(weights(WIDTH)), 1 + abs(weights(WIDTH)))

layer("ComplexAbs Complex", lambda x, y: abs(tf.complex(x, y)), ROWS, ROWS)
layer("Angle", lambda x, y: tf.math.angle(tf.complex(x, y)), ROWS, ROWS)
layer("Conj Imag", lambda x, y: tf.math.imag(tf.math.conj(tf.complex(x, y))), ROWS, ROWS)
layer("Real", lambda x, y: tf.math.real(tf.complex(x, y) * tf.complex(y, x + 1)), ROWS, ROWS)

for title in (
    *("EluGrad", "LeakyReluGrad", "ReciprocalGrad InvGrad", "Relu6Grad", "ReluGrad", "RsqrtGrad"),
    *("SigmoidGrad", "SoftplusGrad", "TanhGrad"),
):
    op(title, ROWS, ROWS)
op("SqrtGrad", POSITIVE_ROWS, ROWS)

for title in ("BitwiseAnd", "BitwiseOr", "BitwiseXor"):
    op(title, _INTEGERS, _INTEGERS)
op("Invert", _INTEGERS)
for title in ("LeftShift", "RightShift"):
    op(title, _INTEGERS, below(10, TOKENS, WIDTH))

op("QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", ROWS, -3.0, 3.0, range_given=True)
op("QuantizeAndDequantizeV3", ROWS, -3.0, 3.0, 8, range_given=True)
