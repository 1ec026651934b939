# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The gradients of the ops that TensorFlow's functions do not reach, against differences."""

import numpy as np
from late_harness import Suite, Value, constant, data, emit, op, set_shape

suite = Suite()
KIND = "tensor<*xf64>"
STEP = 2**-20


def several(text, *operands, count):
    types = ", ".join(operand.type for operand in operands)
    kinds = ", ".join([KIND] * count)
    results = emit(f"late.{text.format(*operands)} : ({types}) -> ({kinds})", KIND, count)
    return [Value(f"{results}#{i}", KIND) for i in range(count)]


def total(tensors):
    first, *others = (op("reduce sum {}", x) for x in tensors)
    return op("add", first, total(others)) if others else first


def differentiate(loss, xs):
    return several(f"gradient {{}} wrt {', '.join(['{}'] * len(xs))}", loss, *xs, count=len(xs))


def derived(function):
    return lambda *xs: differentiate(total(op("sin", y) for y in function(*xs)), xs)


def check(function, *calls):
    """Divides the slope along a random line by a difference, which must give 1."""

    def build(*inputs):
        xs, directions = inputs[: len(calls[0])], inputs[len(calls[0]) :]

        def loss(points):
            return total(op("sin", y) for y in function(*points))

        def moved(step):
            steps = [op("mul", direction, constant(step, "f8")) for direction in directions]
            return loss([op("add", *pair) for pair in zip(xs, steps, strict=True)])

        slopes = zip(differentiate(loss(xs), xs), directions, strict=True)
        rise = op("mul", total(op("mul", *pair) for pair in slopes), constant(2 * STEP, "f8"))
        return op("div", rise, op("sub", moved(STEP), moved(-STEP)))

    arrays = [[data(*shape, dtype="f8") / 2 for shape in call * 2] for call in calls]
    suite.add(build, lambda *_: np.float64(1), *arrays)


def one(text):
    return lambda *xs: [op(text, *xs)]


def lstm(*xs):
    text = "lstm {}, {}, {} bias {} lengths {} hidden {} peepholes {} cell_clip 0.75 reverse"
    return several(text, *xs[:4], constant([3, 1], "i4"), *xs[4:], count=4)


def gru(options):
    return lambda *xs: several(f"gru {{}}, {{}}, {{}} recurrent_bias {{}} {options}", *xs, count=2)


check(lstm, [(4, 2, 3), (3, 8), (2, 8), (8,), (2, 2), (3, 2)])
GRU = [(4, 2, 3), (3, 6), (2, 6), (6,)], [(1, 3, 1), (1, 9), (3, 9), (9,)]
check(gru("reset_after"), *GRU)
check(gru("reverse"), *GRU)

check(
    one("attention {}, {}, {} bias {} causal heads_per_key 2"),
    [(2, 4, 3, 5), (2, 2, 4, 5), (2, 2, 4, 2), (3, 4)],
    [(1, 2, 2, 1), (1, 1, 2, 1), (1, 1, 2, 3), (1, 2)],
)
AFFINE = [(2, 3, 4), (4,), (4,)]
check(one("layer_norm {} scale {} offset {} axes [-1] epsilon 0.01"), AFFINE)
check(one("rms_norm {} scale {} offset {} axes [1, 2] epsilon 0.01"), AFFINE)
check(one("group_norm {} scale {} offset {} groups 2 axis -1 epsilon 0.01"), AFFINE)
check(one("mish {}"), [(9,)])


def cholesky(x):
    return [op("cholesky {}", op("matmul {}, {} transposed", x, x))]


check(cholesky, [(2, 3, 9)], [(1, 1, 2)])
check(one("eliminate {}"), [(2, 4, 6)], [(1, 3, 3)])
for side in "", "lower":
    check(one(f"substitute {{}}, {{}} {side}"), [(2, 2, 2), (2, 2, 3)])


def with_window(text, sizes):
    return lambda x, filter: [op(text, x, set_shape(filter, f"{sizes}x?x?"))]


GROUPED = "conv {}, {} strides [2, 1] dilations [1, 2] same groups 2"
IMAGES = [(2, 5, 6, 4), (3, 2, 2, 6)], [(1, 2, 2, 2), (3, 2, 1, 2)]
check(with_window(GROUPED, "3x2"), *IMAGES)
check(derived(with_window(GROUPED, "3x2")), *IMAGES)
check(
    one("conv_filter_gradient {}, {} window [3] strides [2] padding [1, 2]"),
    [(2, 6, 3), (2, 4, 5)],
    [(1, 1, 1), (1, 1, 2)],
)
check(lambda x, fill: [op("pad {}, {}, {}", x, constant([[1, 2], [0, 1]]), fill)], [(2, 3), ()])

suite.run()
