"""Convolutions and their windows in NumPy."""

import numpy as np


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
