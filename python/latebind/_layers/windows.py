"""The convolutional and the pooling layers."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from .._core.convert import invalid
from .._core.shapes import TensorShape
from .._core.tensor import Tensor
from .._ops import convolution, pooling, shaping, transposed
from .base import Layer, as_function, known_size
from .core import BiasedLayer, is_channels_first


class _Windowed(Layer):
    """A layer that moves a window over `rank` dims of space."""

    rank: ClassVar[int]
    _paddings: tuple[str, ...] = "valid", "same"

    def _sizes(self, given: Any, what: str) -> tuple[int, ...]:
        items = given if isinstance(given, Iterable) else [given] * self.rank
        try:
            sizes = tuple(map(operator.index, items))
        except TypeError:
            sizes = ()
        if len(sizes) != self.rank or min(sizes) < 1:
            raise ValueError(f"{what} must be a positive integer or {self.rank}, not {given!r}")
        return sizes

    def _set_window(self, strides: Any, padding: str, data_format: str) -> None:
        self.strides, self.padding = self._sizes(strides, "strides"), str(padding).lower()
        if self.padding not in self._paddings:
            raise ValueError(f"padding must be one of {self._paddings}, not {padding!r}")
        self.data_format, self._is_first = data_format, is_channels_first(data_format)
        space = "DHW"[-self.rank :]
        self._layout = f"NC{space}" if self._is_first else f"N{space}C"
        self._ranks = self.rank + 2, self.rank + 2


class _Convolution(_Windowed, BiasedLayer):
    def _set_filters(self, filters: int, kernel_size: Any, dilation_rate: Any) -> None:
        self.filters, self.kernel_size = int(filters), self._sizes(kernel_size, "kernel_size")
        self.dilation_rate = self._sizes(dilation_rate, "dilation_rate")
        if self.filters < 1:
            raise ValueError(f"filters must be positive, not {filters}")
        if max(self.strides) > 1 and max(self.dilation_rate) > 1:
            raise ValueError("a convolution cannot have both strides and a dilation_rate above 1")

    def _count_channels(self, input_shape: Any) -> Any:
        return known_size(TensorShape(input_shape), 1 if self._is_first else -1, self)

    def _pad_causally(self, x: Tensor) -> tuple[Tensor, str]:
        """Also returns the padding that is left to the convolution."""
        if self.padding != "causal":
            return x, self.padding.upper()
        before = self.dilation_rate[0] * (self.kernel_size[0] - 1)
        return shaping.pad(x, [[before * (dim == "W"), 0] for dim in self._layout]), "VALID"


class _Conv(_Convolution):
    """A convolution, a bias and an activation."""

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
        **options: Any,
    ) -> None:
        options.update(activity_regularizer=activity_regularizer, trainable=trainable, name=name)
        bias_options = bias_initializer, bias_regularizer, bias_constraint
        super().__init__(activation, use_bias, bias_options, **options)
        self._set_window(strides, padding, data_format)
        self._set_filters(filters, kernel_size, dilation_rate)
        self._kernel_options = kernel_initializer, kernel_regularizer, kernel_constraint

    def _kernel_shape(self, channels: Any) -> list[Any]:
        return [*self.kernel_size, channels, self.filters]

    def build(self, input_shape: Any) -> None:
        shape = self._kernel_shape(self._count_channels(input_shape))
        self.kernel = self._add_parameter("kernel", shape, self._kernel_options)
        self._add_bias(self.filters)
        self.built = True

    def call(self, inputs: Tensor) -> Any:
        x, padding = self._pad_causally(inputs)
        convolve = (convolution.conv1d, convolution.conv2d, convolution.conv3d)[self.rank - 1]
        y = convolve(x, self.kernel, self.strides, padding, self._layout, self.dilation_rate)
        if 0 in y.shape.as_list()[1:]:
            raise invalid(f"the window of '{self.name}' is larger than its input, {inputs.shape}")
        return self._finish(y, self._layout)


class _ConvTranspose(_Conv):
    """A transposed convolution, a bias and an activation."""

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(
            filters,
            kernel_size,
            strides,
            padding,
            data_format,
            1,
            activation,
            use_bias,
            kernel_initializer,
            bias_initializer,
            kernel_regularizer,
            bias_regularizer,
            activity_regularizer,
            kernel_constraint,
            bias_constraint,
            trainable,
            name,
            **options,
        )

    def _kernel_shape(self, channels: Any) -> list[Any]:
        return [*self.kernel_size, self.filters, channels]

    def call(self, inputs: Tensor) -> Any:
        batch, *sizes = shaping.sizes_of(inputs)
        given = sizes[1:] if self._is_first else sizes[:-1]
        space = [
            size * stride + (max(window - stride, 0) if self.padding == "valid" else 0)
            for size, stride, window in zip(given, self.strides, self.kernel_size, strict=True)
        ]
        shape = [batch, self.filters, *space] if self._is_first else [batch, *space, self.filters]
        y = transposed.conv_transpose(
            inputs, self.kernel, shape, self.strides, self.padding.upper(), self._layout
        )
        return self._finish(y, self._layout)


class _SeparableConv(_Convolution):
    """A convolution of each channel by itself, one that mixes them, a bias and an activation."""

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = None,
        pointwise_initializer: Any = None,
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
        **options: Any,
    ) -> None:
        options.update(activity_regularizer=activity_regularizer, trainable=trainable, name=name)
        bias_options = bias_initializer, bias_regularizer, bias_constraint
        super().__init__(activation, use_bias, bias_options, **options)
        self._set_window(strides, padding, data_format)
        self._set_filters(filters, kernel_size, dilation_rate)
        self.depth_multiplier = depth_multiplier
        self._depthwise_options = depthwise_initializer, depthwise_regularizer, depthwise_constraint
        self._pointwise_options = pointwise_initializer, pointwise_regularizer, pointwise_constraint

    def build(self, input_shape: Any) -> None:
        channels = self._count_channels(input_shape)
        self.depthwise_kernel = self._add_parameter(
            "depthwise_kernel",
            [*self.kernel_size, channels, self.depth_multiplier],
            self._depthwise_options,
        )
        self.pointwise_kernel = self._add_parameter(
            "pointwise_kernel",
            [*[1] * self.rank, channels * self.depth_multiplier, self.filters],
            self._pointwise_options,
        )
        self._add_bias(self.filters)
        self.built = True

    def call(self, inputs: Tensor) -> Any:
        x, padding = self._pad_causally(inputs)
        kernels: list[Any] = [self.depthwise_kernel, self.pointwise_kernel]
        strides, gaps, layout = self.strides, self.dilation_rate, self._layout
        if self.rank == 1:
            # A sequence is an image of one row.
            x, kernels = shaping.expand_dims(x, layout.index("W")), [k[None] for k in kernels]
            strides, gaps, layout = (1, *strides), (1, *gaps), layout.replace("W", "HW")
        y = convolution.separable_conv2d(x, kernels[0], kernels[1], strides, padding, layout, gaps)
        y = shaping.squeeze(y, [layout.index("H")]) if self.rank == 1 else y
        return self._finish(y, self._layout)


class _Pooling(_Windowed):
    """The maximum or the mean of each window."""

    _pool: ClassVar[Callable[..., Tensor]]

    def __init__(
        self,
        pool_size: Any,
        strides: Any,
        padding: str = "valid",
        data_format: str = "channels_last",
        name: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name=name, **options)
        self._set_window(strides, padding, data_format)
        self.pool_size = self._sizes(pool_size, "pool_size")

    def call(self, inputs: Tensor) -> Tensor:
        pool = type(self)._pool
        return pool(inputs, self.pool_size, self.strides, self.padding.upper(), self._layout)


class Conv1D(_Conv):
    rank, _paddings = 1, ("valid", "same", "causal")


class Conv2D(_Conv):
    rank = 2


class Conv3D(_Conv):
    rank = 3


class Conv2DTranspose(_ConvTranspose):
    rank = 2


class Conv3DTranspose(_ConvTranspose):
    rank = 3


class SeparableConv1D(_SeparableConv):
    rank, _paddings = 1, ("valid", "same", "causal")


class SeparableConv2D(_SeparableConv):
    rank = 2


class MaxPooling1D(_Pooling):
    rank, _pool = 1, pooling.max_pool1d


class MaxPooling2D(_Pooling):
    rank, _pool = 2, pooling.max_pool


class MaxPooling3D(_Pooling):
    rank, _pool = 3, pooling.max_pool3d


class AveragePooling1D(_Pooling):
    rank, _pool = 1, pooling.avg_pool1d


class AveragePooling2D(_Pooling):
    rank, _pool = 2, pooling.avg_pool


class AveragePooling3D(_Pooling):
    rank, _pool = 3, pooling.avg_pool3d


conv1d, conv2d, conv3d = map(as_function, (Conv1D, Conv2D, Conv3D))
conv2d_transpose, conv3d_transpose = map(as_function, (Conv2DTranspose, Conv3DTranspose))
separable_conv1d, separable_conv2d = map(as_function, (SeparableConv1D, SeparableConv2D))
max_pooling1d, max_pooling2d, max_pooling3d = (
    as_function(kind, "") for kind in (MaxPooling1D, MaxPooling2D, MaxPooling3D)
)
average_pooling1d, average_pooling2d, average_pooling3d = (
    as_function(kind, "") for kind in (AveragePooling1D, AveragePooling2D, AveragePooling3D)
)
