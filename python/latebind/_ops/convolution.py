"""Convolutions, and their transposes."""

import math
from typing import Any

from .._core import dtypes
from .._core.convert import invalid, rank_of, to_integers, to_matching
from .._core.emit import emit, op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, logic, shaping
from .windows import Layout, at_least, spell_padding


def _convolve(
    x: Tensor,
    filters: Tensor,
    strides: list[int],
    dilations: list[int],
    padding: list[list[int]] | None,
) -> Tensor:
    """Takes channels last. There are as many groups as the filter's channels go into them."""
    channels, taken = x.shape[-1:].as_list()[0], filters.shape[-2:].as_list()[0]
    is_static = isinstance(channels, int) and isinstance(taken, int)
    groups = channels // taken if is_static and 0 < taken < channels else 1
    template = "late.conv {0}, {1}"
    template += f" strides {strides}" if set(strides) != {1} else ""
    template += f" dilations {dilations}" if set(dilations) != {1} else ""
    template += spell_padding(padding) + (f" groups {groups}" if groups > 1 else "")
    return emit(template, x, filters, static=[1])


def _conv(
    layout: Layout,
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    dilations: Any,
) -> Tensor:
    x, kernel = to_matching(input, filters)
    kernel = shaping.with_rank(kernel, layout.count + 2)
    steps, gaps = layout.spatial(strides, "strides"), layout.spatial(dilations, "dilations")
    return layout.apply(lambda x: _convolve(x, kernel, steps, gaps, layout.pairs(padding)), x)


@op("conv1d")
def conv1d(
    input: TensorLike,
    filters: TensorLike,
    stride: Any,
    padding: Any,
    data_format: str | None = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _conv(Layout(data_format, 1), input, filters, stride, padding, dilations)


@op("Conv2D")
def conv2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _conv(Layout(data_format, 2), input, filters, strides, padding, dilations)


@op("Conv3D")
def conv3d(
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _conv(Layout(data_format, 3), input, filters, strides, padding, dilations)


@op("convolution")
def convolution(
    input: TensorLike,
    filters: TensorLike,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    x, kernel = to_matching(input, filters)
    return _conv(Layout(data_format, rank_of(kernel) - 2), x, kernel, strides, padding, dilations)


@op("atrous_conv2d")
def atrous_conv2d(
    value: TensorLike, filters: TensorLike, rate: int, padding: Any, name: str | None = None
) -> Tensor:
    return conv2d(value, filters, 1, padding, dilations=rate)


@op("depthwise")
def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The number of channels must be known while building."""
    layout, (x, kernel) = Layout(data_format, 2), to_matching(input, filter)
    height, width, channels, multiplier = shaping.sizes_of(shaping.with_rank(kernel, 4))
    if not isinstance(channels, int):
        raise invalid(f"the channels of a depthwise filter must be known, not {kernel.shape}")
    dims = [None, channels, None, None] if layout.is_first else [None, None, None, channels]
    kernel = shaping.reshape(kernel, [height, width, 1, channels * multiplier])
    return _conv(layout, shaping.ensure_shape(x, dims), kernel, strides, padding, dilations)


@op("separable_conv2d")
def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    x = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
    return conv2d(x, pointwise_filter, 1, "VALID", data_format)


def _split_phases(filters: Tensor, strides: list[int]) -> Tensor:
    """Returns a filter that gives, as channels, each of the outputs between two inputs."""
    *window, outputs, inputs = shaping.sizes_of(filters)
    count, taps = len(window), [-(-k // s) for k, s in zip(window, strides, strict=True)]
    extra = [[0, t * s - k] for t, s, k in zip(taps, strides, window, strict=True)]
    if any(after for _, after in extra):
        filters = shaping.pad(filters, [*extra, [0, 0], [0, 0]])
    split = [size for pair in zip(taps, strides, strict=True) for size in pair]
    phases = shaping.reshape(filters, [*split, outputs, inputs])
    order = [*range(0, 2 * count, 2), 2 * count + 1, *range(1, 2 * count, 2), 2 * count]
    flipped = shaping.transpose(phases[(slice(None, None, -1), slice(None)) * count], order)
    return shaping.reshape(flipped, [*taps, inputs, math.prod(strides) * outputs])


def _interleave(x: Tensor, strides: list[int], channels: Any) -> Tensor:
    """Moves the phases from the channels into space."""
    batch, *space, _ = shaping.sizes_of(x)
    count = len(space)
    order = [axis for i in range(1, count + 1) for axis in (i, i + count)]
    x = shaping.reshape(x, [batch, *space, *strides, channels])
    lengths = [size * stride for size, stride in zip(space, strides, strict=True)]
    return shaping.reshape(shaping.transpose(x, [0, *order, -1]), [batch, *lengths, channels])


def _transposed(
    x: Tensor,
    filters: Tensor,
    shape: list[Any],
    strides: list[int],
    dilations: list[int],
    padding: list[list[int]] | None,
) -> Tensor:
    """A convolution for each phase of the stride, so that no zeros are multiplied."""
    window = shaping.sizes_of(filters)[:-2]
    if not all(isinstance(size, int) for size in window):
        raise invalid(f"the window of a transposed filter must be known, not {filters.shape}")
    margins, crops = [], []
    for axis, (size, stride, dilation) in enumerate(zip(window, strides, dilations, strict=True)):
        if stride > 1 and dilation > 1:
            raise NotImplementedError("a transposed convolution cannot have stride and dilation")
        length, wanted = shaping.size_of(x, axis + 1), shape[axis + 1]
        reach = (size - 1) * dilation + 1
        if padding is None:
            before = at_least((length - 1) * stride + reach - wanted, 0) // 2
            forward = (wanted + stride - 1) // stride
        else:
            before = padding[axis][0]
            forward = (wanted + sum(padding[axis]) - reach + stride) // stride
        fits = logic.same_size(forward, length)
        x = logic.checked(x, fits, "output_shape does not convolve to the shape of the input")
        # The last outputs may lie past the reach of every input.
        margin = (-(-size // stride) - 1) * dilation
        end = before + wanted - (length + margin) * stride
        is_short = end > 0 if isinstance(end, int) else stride > 1 and padding is not None
        margins.append([margin, margin + is_short])
        crops.append(slice(before, before + wanted))

    y = _convolve(x, _split_phases(filters, strides), [1] * len(window), dilations, margins)
    y = _interleave(y, strides, shaping.size_of(filters, -2))[(slice(None), *crops)]
    batch = shaping.size_of(x, 0)
    y = logic.checked(y, logic.same_size(batch, shape[0]), "output_shape has another batch size")
    return shaping.reshape(y, [batch, *shape[1:]])


@op("conv_transpose")
def conv_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Along one dim, the stride or the dilation must be 1."""
    x, kernel = to_matching(input, filters)
    layout = Layout(data_format, rank_of(kernel) - 2)
    sizes = arithmetic.cast(to_integers(output_shape), dtypes.int32)
    if sizes.shape.is_compatible_with([2]) and sizes.shape.is_fully_defined():
        space, channels = shaping.items_of(sizes, 2), shaping.size_of(kernel, -2)
        shape = [shaping.size_of(x, 0), *space, channels]
    else:
        shape = layout.reorder(shaping.items_of(sizes, layout.count + 2))
    steps, gaps = layout.spatial(strides, "strides"), layout.spatial(dilations, "dilations")
    pairs = layout.pairs(padding)
    return layout.apply(lambda x: _transposed(x, kernel, shape, steps, gaps, pairs), x)


def _transpose_of(count: int) -> Any:
    def apply(
        input: TensorLike,
        filters: TensorLike,
        output_shape: TensorLike,
        strides: Any,
        padding: Any = "SAME",
        data_format: str | None = None,
        dilations: Any = None,
        name: str | None = None,
    ) -> Tensor:
        x, kernel = to_matching(input, filters)
        kernel = shaping.with_rank(kernel, count + 2)
        return conv_transpose(x, kernel, output_shape, strides, padding, data_format, dilations)

    apply.__doc__ = conv_transpose.__doc__
    return op(f"conv{count}d_transpose", f"conv{count}d_transpose")(apply)


conv1d_transpose, conv2d_transpose, conv3d_transpose = map(_transpose_of, (1, 2, 3))


@op("atrous_conv2d_transpose")
def atrous_conv2d_transpose(
    value: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    rate: int,
    padding: Any,
    name: str | None = None,
) -> Tensor:
    return conv_transpose(value, filters, output_shape, 1, padding, dilations=rate)
