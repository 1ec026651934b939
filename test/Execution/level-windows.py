# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: env LATEBIND_TEST_HOST=cortex-m4 %python %s
"""A microcontroller slides windows over the levels themselves, and adds them exactly."""

import numpy as np
from late_harness import Suite, op
from narrow import dequantize, levels, stored
from sliding import convolve, spell, windows

suite = Suite()

for window, channels, multiplier, strides, dilations, padding, zero in [
    ((3, 3), 8, 1, (1, 1), (1, 1), "same", -128),
    ((3, 2), 7, 1, (2, 1), (1, 2), [2, 0, 1, 3], 127),
    ((2, 3), 2, 1, (1, 2), (1, 1), [0, 0, 0, 0], 5),
    ((3, 3), 3, 4, (2, 2), (1, 1), "same", -9),
]:
    w, zero = levels(*window, 1, channels * multiplier), np.int8(zero)
    text = f"conv {{}}, {{}} strides {[*strides]} dilations {[*dilations]} {spell(padding)}"
    suite.add(
        lambda x, w=w, zero=zero, text=f"{text} groups {channels}": op(
            text, dequantize(x, 0.25, zero), dequantize(stored(w), 0.5, np.int8(0))
        ),
        lambda x, w=w, zero=zero, how=(strides, dilations, padding, channels): np.float32(
            convolve(x.astype("f8") - zero, w.astype("f8"), *how) / 8
        ),
        *[(levels(*shape, channels),) for shape in [(2, 6, 7), (1, 3, 3), (0, 4, 4)]],
        tolerance=0,
    )

for kind, reduce in ("max", np.nanmax), ("mean", np.nanmean):
    for padding in "same", [0, 0, 0, 0]:
        text = f"pool {kind} {{}} window [3, 2] strides [2, 1] {spell(padding)}"
        suite.add(
            lambda x, text=text: op(text, dequantize(x, 0.25, np.int8(-3))),
            lambda x, reduce=reduce, padding=padding: reduce(
                windows((x.astype("f4") + 3) / 4, (3, 2), (2, 1), (1, 1), padding, np.nan), (-2, -1)
            ),
            (levels(2, 7, 5, 6),),
            (levels(1, 3, 2, 1),),
        )

suite.run()
