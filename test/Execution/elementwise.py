# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import math

import numpy as np
from late_harness import Suite, constant, data, op

suite = Suite()
EDGES = [0.0, -0.0, 0.5, -1.5, 2.5, 1e-20, 100.0, -100.0, np.inf, -np.inf, np.nan]

UNARY = {
    "neg": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "erfc": lambda x: np.array([math.erfc(v) for v in x], x.dtype),
    "erf": lambda x: np.array([math.erf(v) for v in x], x.dtype),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "relu": lambda x: np.maximum(x, 0),
    "floor": np.floor,
    "ceil": np.ceil,
    "round": np.round,
}
for dtype in ("f4", "f8"):
    values = np.concatenate([np.array(EDGES, dtype), data(26, dtype=dtype)])
    for name, reference in UNARY.items():
        suite.add(lambda x, name=name: op(name, x), reference, (values,))

BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "floor_div": np.floor_divide,
    "floor_mod": np.mod,
}
for dtype in ("f4", "i1", "i4", "i8", "u1", "u8"):
    lhs, rhs = data(37, dtype=dtype), data(37, dtype=dtype)
    rhs[rhs == 0] = 3
    for name, reference in BINARY.items():
        suite.add(lambda x, y, name=name: op(name, x, y), reference, (lhs, rhs))

# Integers are divided as floats where that is exact, and one by one where it is not.
for dtype in ("i4", "i8"):
    bits = np.iinfo(dtype).bits
    sizes = [
        2**power + step
        for power in (2, 24, 30, 50, 51, 53, 62)
        if power < bits
        for step in (-1, 0, 1)
    ]
    whole = np.array([1, *sizes, 2 ** (bits - 1) - 1], dtype)
    whole = np.concatenate([whole, -whole, [-(2 ** (bits - 1))]], dtype=dtype)
    for name in ("floor_div", "floor_mod"):
        suite.add(lambda x, y, name=name: op(name, x, y), BINARY[name], (whole[:, None], whole))
    suite.add(lambda x, y: op("bitwise_and", x, y), np.bitwise_and, (whole[:, None], whole))
    shifts = whole[:, None], np.array([0, 1, 7, bits - 1, bits, bits + 1, -1], dtype)
    suite.add(lambda x, y: op("shift_left", x, y), np.left_shift, shifts)
    suite.add(lambda x, y: op("shift_right", x, y), np.right_shift, shifts)

pairs = np.array(EDGES, "f4")[:, None], np.array(EDGES, "f4")[None, :]
FLOAT_ONLY = {"div": np.divide, "pow": np.power, "atan2": np.arctan2}
for name, reference in (FLOAT_ONLY | {"minimum": np.minimum, "maximum": np.maximum}).items():
    suite.add(lambda x, y, name=name: op(name, x, y), reference, pairs)

COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
for name in COMPARISONS:
    for call in (pairs, (np.array([0, 200, 7], "u1"), np.array([255, 100, 7], "u1"))):
        suite.add(
            lambda x, y, name=name: op(f"compare {name}", x, y, to="i1"),
            lambda x, y, name=name: getattr(x, f"__{name}__")(y),
            call,
        )

flags = data(37, dtype="b1"), data(37, dtype="b1")
suite.add(lambda x, y: op("and", x, op("not", y)), lambda x, y: x & ~y, flags)
suite.add(lambda x, y: op("or", x, y), np.logical_or, flags)
suite.add(
    lambda c, x, y: op("select", c, x, y, to="f32"),
    np.where,
    (data(5, 1, dtype="b1"), data(19), data()),
)

# Any dynamic dim may turn out to be 1, on either side.
suite.add(
    lambda x, y: op("sub", x, y),
    np.subtract,
    *[
        (data(*left), data(*right))
        for left, right in [
            ((3, 37), (3, 37)),
            ((1, 37), (3, 37)),
            ((3, 1), (1, 37)),
            ((3, 37), (3, 1)),
            ((1, 1), (1, 1)),
            ((0, 5), (1, 5)),
            ((2, 0), (2, 1)),
        ]
    ],
    refuses=[((data(2, 3), data(4, 3)), "shapes [2, 3] and [4, 3] cannot be broadcast")],
)
suite.add(
    lambda x: op("add", x, constant([1, 2, 3], "f4")),
    lambda x: x + np.array([1, 2, 3], "f4"),
    (data(2, 3),),
    (data(2, 1),),
    refuses=[((data(2, 2),), "shapes [2, 2] and [3]")],
)

lowest = np.array([-(2**31), 7], "i4")
suite.add(
    lambda x, y: op("floor_div", x, y),
    np.floor_divide,
    (lowest, np.array([-1, -1], "i4")),
    (lowest[:0], np.array([0], "i4")),
    refuses=[((lowest, np.array([1, 0], "i4")), "integer division by zero")],
)

suite.run()
