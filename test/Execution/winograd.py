# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Every kind of tile that Winograd's method has, on plain inputs and on those it would spoil."""

from pathlib import Path

import numpy as np
from commands import run
from late_harness import Suite, constant, data, op
from sliding import convolve, spell

suite = Suite()


def spoil(x):
    """Returns copies with values that must reach only the places whose windows hold them."""
    strange, faint = x.copy(), x.copy()
    for value, place in zip([np.nan, np.inf, -np.inf], [1, x.size // 3, -1], strict=True):
        strange.flat[place] = value
    middle = x.shape[-2] // 2
    faint[..., :middle, :] = 0
    faint[..., -1, :] *= 1e-7
    return [(strange,), (faint,)]


# The filter, strides, dilations, padding, and the sizes of an image.
CONVOLUTIONS = [
    ((3, 3, 43, 37), [1, 1], [1, 1], "same", [21, 38]),
    ((3, 3, 150, 64), [1, 1], [1, 1], [2, 0, 0, 4], [7, 7]),
    ((5, 5, 16, 24), [1, 1], [1, 1], "same", [13, 17]),
    ((7, 7, 16, 16), [1, 1], [1, 1], "same", [10, 19]),
    ((3, 23, 8, 8), [1, 1], [1, 1], "same", [9, 41]),
    ((5, 5, 16, 32), [1, 3], [1, 1], "same", [11, 25]),
    ((3, 5, 32, 32), [2, 1], [1, 1], [0] * 4, [14, 22]),
    ((3, 3, 32, 32), [1, 1], [2, 3], "same", [17, 25]),
    ((7, 7, 3, 64), [2, 2], [1, 1], [3] * 4, [30, 45]),
    ((2, 3, 3, 16, 32), [2, 1, 1], [1, 1, 1], "same", [5, 9, 10]),
    ((3, 96, 80), [1], [4], [8, 0], [131]),
    ((9, 32, 48), [1], [1], "same", [70]),
]
for shape, strides, dilations, padding, sizes in CONVOLUTIONS:
    kernel, bias = data(*shape) / np.sqrt(np.prod(shape[:-1]), dtype="f4"), data(shape[-1])
    kernel[..., 2, :5] = 0
    text = f"conv {{}}, {{}} strides {strides} dilations {dilations} {spell(padding)}"
    x = data(3, *sizes, shape[-2])
    suite.add(
        lambda x, text=text, kernel=kernel, bias=bias: op(
            "add", op(text, x, constant(kernel, "f4")), constant(bias, "f4")
        ),
        lambda x, kernel=kernel, bias=bias, settings=(strides, dilations, padding, 1): (
            convolve(x.astype("f8"), kernel, *settings).astype("f4") + bias
        ),
        (x,),
        *spoil(x),
        (x[:0],),
        (x[:1, ..., -shape[-3] :, :],),
        tolerance=5e-5,
    )

# Static sizes, with a residual in the epilogue.
for side, channels in (20, 40), (7, 64):
    kernel = data(3, 3, channels, channels) / 16
    x = data(2, side, side, channels)
    suite.add(
        lambda x, kernel=kernel: op("add", op("conv {}, {} same", x, constant(kernel, "f4")), x),
        lambda x, kernel=kernel: convolve(x, kernel, [1, 1], [1, 1], "same", 1) + x,
        (x,),
        *spoil(x),
        static=(0,),
        tolerance=3e-5,
    )

suite.run()

flags = "--target=x86_64-linux-gnu", "--cpu=haswell", "--emit=tiled"
run("latebind-compile", "suite.mlir", *flags, "-o", "tiled.mlir")
assert Path("tiled.mlir").read_text().count("kernel.winograd ") == len(suite.functions)
