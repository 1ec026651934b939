# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
import numpy as np
from late_harness import Suite, constant, data, op

suite = Suite()


def windows(x, sizes, strides, dilations, padding, filler):
    """Returns [batch, places..., channels, window...]."""
    reach = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations, strict=True)]
    if padding == "same":
        totals = [
            max((-(-length // stride) - 1) * stride + extent - length, 0)
            for length, stride, extent in zip(x.shape[1:-1], strides, reach, strict=True)
        ]
        padding = [amount for total in totals for amount in (total // 2, total - total // 2)]
    x = np.pad(x, [(0, 0), *np.reshape(padding, (-1, 2)), (0, 0)], constant_values=filler)
    views = np.lib.stride_tricks.sliding_window_view(x, reach, range(1, x.ndim - 1))
    return views[tuple(slice(None, None, step) for step in (1, *strides, 1, *dilations))]


def convolve(x, kernel, strides, dilations, padding, groups):
    *sizes, channels, outputs = kernel.shape
    views = windows(x, sizes, strides, dilations, padding, 0)
    places = views.shape[: x.ndim - 1]
    views = views.reshape(*places, groups, channels, np.prod(sizes))
    kernel = kernel.reshape(-1, channels, groups, outputs // groups)
    return np.einsum("...gck,kcgo->...go", views, kernel).reshape(*places, outputs)


def spell(padding):
    return padding if padding == "same" else f"padding {padding}"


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

# Winograd's tiles of 4x4 and of 2x2, with a bias and a residual as their epilogue.
for side, channels in (21, 40), (7, 64):
    kernel, bias = data(3, 3, channels, channels) / 16, data(channels)

    def block(x, kernel=kernel, bias=bias):
        y = op("conv {}, {} same", x, constant(kernel, "f4"))
        return op("relu", op("add", op("add", y, constant(bias, "f4")), x))

    suite.add(
        block,
        lambda x, kernel=kernel, bias=bias: np.maximum(
            convolve(x, kernel, [1, 1], [1, 1], "same", 1) + bias + x, 0
        ),
        (data(2, side, side, channels),),
        static=(0,),
        tolerance=3e-5,
    )

# A NaN or an infinity reaches only the places whose windows hold it, whatever the tiles.
for side, channels, outputs, padding in (21, 43, 37, "same"), (7, 64, 64, [2, 0, 0, 1]):
    kernel, spoiled = data(3, 3, channels, outputs) / 16, data(3, side, side, channels)
    kernel[1, 1, 2, :5] = 0
    spoiled[0, 0, 0, 1] = spoiled[1, -1, 4, -1] = np.nan
    spoiled[0, 4, 3, 2] = spoiled[0, 5, 4, -1] = spoiled[1, 0, -1, 0] = np.inf
    spoiled[1, 3, 0, 7] = -np.inf
    text = f"conv {{}}, {{}} {spell(padding)}"
    settings = [1, 1], [1, 1], padding, 1
    for static in (), (0,):
        suite.add(
            lambda x, text=text, kernel=kernel: op(text, x, constant(kernel, "f4")),
            lambda x, kernel=kernel, settings=settings: convolve(x, kernel, *settings),
            (spoiled,),
            static=static,
            tolerance=3e-5,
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
