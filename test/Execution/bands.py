# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Chains of kernels that run down an image together."""

import re
from pathlib import Path

import numpy as np
from commands import run
from late_harness import Suite, constant, data, op
from sliding import convolve, spell, windows

suite = Suite()


class Conv:
    """A layer that takes either a value of the model or an array."""

    def __init__(self, *shape, stride=1, dilation=1, padding="same", groups=1):
        self.kernel = data(*shape) / np.sqrt(np.prod(shape[:-1]), dtype="f4")
        count = len(shape) - 2
        self.settings = [stride] * count, [dilation] * count, padding, groups

    def __call__(self, x):
        if isinstance(x, np.ndarray):
            return np.maximum(convolve(x, self.kernel, *self.settings), 0)
        strides, dilations, padding, groups = self.settings
        text = f"conv {{}}, {{}} strides {strides} dilations {dilations} {spell(padding)}"
        return op("relu", op(f"{text} groups {groups}", x, constant(self.kernel, "f4")))


def pool(x):
    if isinstance(x, np.ndarray):
        return windows(x, [3, 3], [2, 2], [1, 1], "same", -np.inf).max((-2, -1))
    return op("pool max {} window [3, 3] strides [2, 2] same", x)


def add(x, y):
    return x + y if isinstance(x, np.ndarray) else op("add", x, y)


def stack(*layers):
    def model(x):
        for layer in layers:
            x = layer(x)
        return x

    return model


def residual(*layers):
    return lambda x: add(stack(*layers)(x), x)


def inverted(narrow, wide, **options):
    depthwise = Conv(3, 3, 1, wide, groups=wide, **options)
    return Conv(1, 1, narrow, wide), depthwise, Conv(1, 1, wide, narrow)


# Each is called on an image of several bands, and then on tiny and empty ones.
for model, channels in [
    (residual(*inverted(8, 48)), 8),
    (stack(*inverted(8, 40, stride=2)), 8),
    (stack(Conv(5, 5, 3, 64, stride=2), pool), 3),
    (stack(Conv(5, 5, 1, 32), Conv(3, 3, 32, 32), Conv(3, 3, 32, 4)), 1),
    (stack(Conv(1, 1, 2, 32), residual(Conv(3, 3, 1, 32, groups=32, dilation=2))), 2),
    (stack(Conv(1, 1, 2, 64), Conv(2, 2, 64, 3, stride=3, padding=[4, 3, 0, 1])), 2),
]:
    sizes = (2, 61, 130), (1, 1, 1), (5, 6, 3), (0, 4, 4)
    suite.add(model, model, *[(data(*size, channels),) for size in sizes], tolerance=5e-5)

model = residual(*inverted(16, 96))
suite.add(model, model, (data(1, 70, 56, 16),), static=(0,), tolerance=5e-5)

suite.run()

flags = "--target=x86_64-linux-gnu", "--cpu=haswell", "--emit=buffers"
run("latebind-compile", "suite.mlir", *flags, "-o", "buffers.mlir")
for entry in Path("buffers.mlir").read_text().split("func.func @")[1:]:
    assert "call @bands" in entry, entry

# Neither a chain nor Winograd's method keeps anything as large as an image of 265 MB.
model, large = stack(Conv(1, 1, 1, 32), Conv(3, 3, 32, 32), Conv(3, 3, 32, 1)), Suite()
large.add(model, len, (np.zeros((1, 1080, 1920, 1), "f4"),), static=(0,))
Path("large.mlir").write_text(large.functions[0])
run("latebind-compile", "large.mlir", *flags, "-o", "buffers.mlir")
views = re.findall(r"memref.view .* to memref<([?\dx]*)xf32>", Path("buffers.mlir").read_text())
sizes = [np.prod([int(dim) for dim in view.split("x") if dim != "?"]) for view in views]
assert len(sizes) > 2 and max(sizes) <= 1080 * 1920, views
