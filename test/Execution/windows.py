# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, constant, data, op
from sliding import convolve, spell, windows

suite = Suite()

CONVOLUTIONS = [
    ((3, 3, 5, 19), [1, 1], [1, 1], "same", 1),
    ((3, 2, 3, 70), [2, 3], [1, 1], "same", 1),
    ((2, 3, 4, 8), [1, 2], [2, 1], [1, 0, 2, 3], 1),
    ((1, 1, 6, 4), [2, 2], [1, 1], [0, 0, 0, 0], 1),
    ((1, 1, 6, 1), [1, 1], [1, 1], "same", 1),
    ((3, 3, 1, 19), [2, 2], [1, 1], "same", 19),
    ((3, 3, 1, 6), [1, 1], [2, 2], "same", 3),
    ((2, 2, 3, 10), [1, 1], [1, 1], "same", 2),
    ((2, 2, 3, 2), [1, 1], [1, 1], "same", 2),
    ((3, 3, 1, 40), [1, 1], [1, 1], "same", 40),
    ((1, 9, 1, 8), [1, 1], [1, 1], [1, 1, 8, 8], 8),
    ((3, 3, 5, 3), [1, 1], [1, 1], "same", 1),
    ((3, 5, 3, 1), [1, 2], [1, 1], "same", 1),
    ((3, 3, 4, 2), [1, 1], [1, 2], "same", 1),
    ((3, 3, 600, 17), [2, 2], [1, 1], "same", 1),
    ((3, 3, 35, 33), [1, 1], [1, 1], [2, 0, 0, 1], 1),
    ((5, 3, 7), [2], [1], "same", 1),
    ((2, 2, 2, 3, 4), [1, 2, 1], [1, 1, 1], "same", 1),
]
for shape, strides, dilations, padding, groups in CONVOLUTIONS:
    kernel, channels, count = data(*shape), shape[-2] * groups, len(strides)
    text = (
        f"conv {{}}, {{}} strides {strides} dilations {dilations} {spell(padding)} groups {groups}"
    )
    settings = strides, dilations, padding, groups
    sizes = [(2, 23, 29, 3), (2, 9, 14, 3), (1, 4, 3, 1), (0, 4, 4, 4)]
    calls = [(data(*size[: 1 + count], channels),) for size in sizes]
    for chosen, static in (calls, ()), (calls[:1], (0,)):
        suite.add(
            lambda x, text=text, kernel=kernel: op(text, x, constant(kernel, "f4")),
            lambda x, kernel=kernel, settings=settings: convolve(x, kernel, *settings),
            *chosen,
            static=static,
            tolerance=1e-6 * max(100, np.prod(shape[:-1])),
        )
suite.add(
    lambda x, kernel: op("conv", x, kernel),
    lambda x, kernel: convolve(x, kernel, [1, 1], [1, 1], [0] * 4, 1),
    (data(2, 6, 5, 3), data(2, 3, 3, 19)),
    refuses=[((data(1, 1, 5, 3), data(3, 3, 3, 2)), "a window of [3, 3] does not fit")],
    tolerance=1e-4,
)

for kind, reduce, filler in [("max", np.max, -np.inf), ("mean", np.nanmean, np.nan)]:
    for sizes, strides, padding in [([2, 2], [2, 2], [0] * 4), ([3, 2], [2, 1], "same")]:
        text = f"pool {kind} {{}} window {sizes} strides {strides} {spell(padding)}"
        settings = sizes, strides, [1, 1], padding, filler
        suite.add(
            lambda x, text=text: op(text, x),
            lambda x, reduce=reduce, settings=settings: reduce(windows(x, *settings), (-2, -1)),
            (data(2, 7, 6, 19),),
            (data(3, 40, 37, 24),),
            (data(1, 2, 2, 1),),
        )

suite.run()
