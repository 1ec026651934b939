# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Products of levels are exact, so each CPU must give just what NumPy does."""

import numpy as np
from late_harness import Suite, data, op, random
from narrow import BF16, center, dequantize, levels, quantize, stored
from sliding import convolve, spell

suite = Suite()
ROWS = [1, 2, 7, 0, 70]


def as_levels(x, zero):
    """Inputs are given as ui8 or i32, and wrap to the type of their zero point."""
    return op("cast", x, to=stored(zero).element)


def draw(zero, *shape):
    values = levels(*shape, dtype=zero.dtype)
    return values.astype("i4") if zero.itemsize > 1 else values.view("u1")


# Weights within 64 or 32 fit one or two steps in 16 bits. A zero point widens those of ui8.
for depth, width, zero, weights, weight_zero in [
    (64, 48, np.uint8(3), dict(most=64), 0),
    (72, 37, np.uint8(0), dict(most=32), 0),
    (37, 19, np.uint8(255), dict(most=64), 0),
    (64, 70, np.uint8(0), {}, 0),
    (3, 5, np.int8(-128), {}, 0),
    (131, 17, np.int8(5), dict(dtype="u1"), 7),
    (16, 1, np.uint8(9), {}, 0),
    (30, 9, np.int16(0), {}, 0),
]:
    w = levels(depth, width, **weights)
    suite.add(
        lambda x, w=w, zero=zero, weight_zero=weight_zero: op(
            "matmul", center(as_levels(x, zero), zero), center(stored(w), w.dtype.type(weight_zero))
        ),
        lambda x, w=w, zero=zero, weight_zero=weight_zero: (
            (x.astype(zero.dtype).astype("i4") - zero) @ (w.astype("i4") - weight_zero)
        ),
        *[(draw(zero, rows, depth),) for rows in ROWS],
    )

# Scales that are powers of two leave the float formula nothing to round.
for window, channels, outputs, strides, dilations, padding, groups, zero, most in [
    ((3, 3), 3, 16, (2, 2), (1, 1), "same", 1, np.int8(-7), None),
    ((3, 3), 3, 20, (1, 1), (1, 1), "same", 1, np.uint8(200), 64),
    ((3, 2), 8, 24, (1, 2), (2, 2), [1, 0, 2, 1], 1, np.uint8(128), 64),
    ((3, 3), 16, 24, (1, 1), (1, 1), "same", 1, np.uint8(0), 32),
    ((5, 4), 1, 9, (2, 1), (1, 1), "same", 1, np.int8(83), None),
    ((1, 1), 18, 33, (1, 1), (1, 1), [0, 0, 0, 0], 1, np.int8(0), None),
    ((2, 2), 5, 12, (1, 1), (1, 1), "same", 2, np.uint8(1), 64),
    ((3, 3), 1, 20, (1, 1), (1, 1), "same", 20, np.int8(-128), None),
]:
    w = levels(*window, channels, outputs, most=most)
    scales = 2.0 ** random.integers(-9, -6, outputs)
    bias = random.integers(-999, 999, outputs).astype("i4")
    text = f"conv {{}}, {{}} strides {[*strides]} dilations {[*dilations]} {spell(padding)}"

    def layer(x, w=w, scales=scales, bias=bias, zero=zero, text=f"{text} groups {groups}"):
        x = dequantize(quantize(x, 0.25, zero), 0.25, zero)
        y = op(text, x, dequantize(stored(w), scales, np.int8(0)))
        y = op("add", y, dequantize(stored(bias), scales / 4, np.int32(0)))
        y = quantize(op("minimum", op("relu", y), stored(90, "f4")), 0.5, np.int8(-100))
        return op("cast", y, to="i32")

    def expect(
        x, w=w, scales=scales, bias=bias, zero=zero, how=(strides, dilations, padding, groups)
    ):
        info = np.iinfo(zero.dtype)
        steps = np.clip(np.rint(x.astype("f8") * 4) + zero, info.min, info.max) - zero
        y = (convolve(steps, w.astype("f8"), *how) + bias) * scales / 4
        return (np.rint(np.clip(y, 0, 90) * 2) - 100).astype("i4")

    shapes = [(2, 9, 11), (1, 6, 5), (1, 30, 17)]
    suite.add(layer, expect, *[(data(*shape, channels * groups) * 20,) for shape in shapes])

# A zero point and a scale for each row, which are known only when the model runs.
w = levels(40, 21)
suite.add(
    lambda x, scale, zero: op(
        "matmul", op("dequantize", x, scale, zero, to="f32"), dequantize(stored(w), 0.5, np.int8(0))
    ),
    lambda x, scale, zero: (x.astype("f4") - zero) * scale @ w * np.float32(0.5),
    (
        levels(6, 40, dtype="u1"),
        np.float32(2 ** data(6, 1, dtype="i4").astype("f4")),
        levels(6, 1, dtype="u1"),
    ),
    static=(1, 2),
    tolerance=0,
)

# Floats beside narrow weights.
for weights in [
    data(45, 35).astype("f2"),
    data(45, 35).astype(BF16),
    data(9, 3).astype(BF16),
    levels(45, 35, most=3),
]:
    suite.add(
        lambda x, weights=weights: op("matmul", x, op("cast", stored(weights), to="f32")),
        lambda x, weights=weights: x @ weights.astype("f4"),
        *[(data(rows, len(weights)),) for rows in ROWS],
        tolerance=1e-4,
    )

kernel = data(3, 3, 5, 18).astype(BF16)
suite.add(
    lambda x: op(
        "cast", op("conv {}, {} same", op("cast", x, to="bf16"), stored(kernel)), to="f32"
    ),
    lambda x: convolve(x.astype(BF16).astype("f4"), kernel.astype("f4"), (1, 1), (1, 1), "same", 1),
    (data(2, 7, 9, 5),),
    tolerance=2**-8,
)

# These are large enough for Winograd's method. A huge pixel has its places summed directly.
for dtype in ("f2", BF16):
    wide, image = (data(3, 3, 32, 32) / 9).astype(dtype), data(1, 20, 20, 32)
    image[0, 9, 9] *= 1e6
    suite.add(
        lambda x, wide=wide: op("conv {}, {} same", x, op("cast", stored(wide), to="f32")),
        lambda x, wide=wide: convolve(x, wide.astype("f8"), (1, 1), (1, 1), "same", 1).astype("f4"),
        (image,),
        static=(0,),
        tolerance=2e-3,
    )

suite.run()
