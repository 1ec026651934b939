# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# RUN: %python %s --plain-loops
"""The kernel must round as the formula here does, bit for bit, on each CPU and in any batch."""

import sys

import numpy as np
from late_harness import Suite, data, op, random, set_shape
from narrow import BF16, dequantize, levels, stored

suite = Suite()
IS_KERNEL = "--plain-loops" not in sys.argv


def split(x, group):
    x = np.pad(x, [(0, 0), (0, -x.shape[1] % group)])
    return x.reshape(len(x), x.shape[1] // group, group)


def multiply(x, weights, scales, group, rounds, has_bytes):
    x, weights, scales = split(x, group), split(weights.astype("i4"), group), scales.astype("f4")
    if not rounds:
        return np.einsum("mgk,ngk->mn", x, weights * scales[..., None]).astype("f4")
    peak = np.abs(x).max(-1)
    if has_bytes:
        sums = np.maximum(np.concatenate([x, -x], -1), 0).reshape(
            *peak.shape, group // 8, 2, 2, 2, 2
        )
        sums = sums.sum(-4).sum(-3).sum(-1)
        peak = np.maximum(peak, sums.max((-1, -2)) * np.float32(127 / 124))
    peak = np.maximum(peak, np.float32(2**-118))
    sums = np.einsum("mgk,ngk->gmn", np.rint(x * (127 / peak)[..., None]), weights).astype("f4")
    total = np.float32(0)
    for number, own in enumerate(sums):
        term = own * (peak[:, number, None] * np.float32(1 / 127))
        total = total + (term * scales[:, number] if scales.shape[1] > 1 else term)
    return total if scales.shape[1] > 1 else total * scales[:, 0]


def draw(rows, depth):
    """Some rows are as large as they can be in every place, and some are special."""
    x = data(rows, depth)
    x[1::3] = np.sign(x[1::3])
    x[4::6] = 1
    x[2:3], x[5:6, 1] = 0, np.nan
    return x


for depth, width, bits, group, scale_type, each_group, rounds in [
    (128, 48, 8, 64, "f4", False, True),
    (100, 70, 8, 48, "f2", True, True),
    (96, 67, 4, 32, BF16, True, True),
    (37, 5, 4, 16, "f4", True, True),
    (3000, 17, 4, 128, "f2", False, True),
    (70, 33, 4, 32, "f2", True, False),
    (50, 20, 8, 16, "f4", False, False),
]:
    weights = packed = levels(width, depth) >> (8 - bits)
    if bits == 4:
        pairs = split(weights + 8, 2).astype("u1")
        packed = pairs[..., 0] | pairs[..., 1] << 4
    scales = (data(width, -(-depth // group) if each_group else 1) / 2**bits).astype(scale_type)
    bias = data(width)
    text = f"grouped_matmul {{}}, {{}}, {{}} group {group}{' rounds_input' * rounds}"
    form = (weights, scales, group, rounds, bits == 8)
    suite.add(
        lambda x, text=text, packed=packed, scales=scales, bias=bias, depth=depth: op(
            "add",
            op(text, set_shape(x, f"?x{depth}"), stored(packed), stored(scales)),
            stored(bias),
        ),
        lambda x, form=form, bias=bias: multiply(x, *form) + bias,
        *[(draw(rows, depth),) for rows in (1, 3, 0, 11, 130)],
        tolerance=0 if rounds and IS_KERNEL else 2e-4,
    )

# A table that is also multiplied is stored once, and looked up in its panels.
table, row_scales = levels(700, 96), data(700, 1)


def look_up_and_multiply(ids):
    rows = op("gather {}, {} axis 0", dequantize(stored(table), row_scales, np.int8(0)), ids)
    return op(
        "grouped_matmul {}, {}, {} group 64 rounds_input", rows, stored(table), stored(row_scales)
    )


suite.add(
    look_up_and_multiply,
    lambda ids: multiply((table * row_scales)[ids], table, row_scales, 64, True, True),
    (random.integers(0, 700, 9),),
    tolerance=0 if IS_KERNEL else 0.1,
)

suite.run()
