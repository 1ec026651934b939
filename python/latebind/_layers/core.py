"""The dense layer, dropout and flattening."""

from collections.abc import Callable
from typing import Any

from .._core import dtypes
from .._core.convert import invalid, rank_of
from .._core.shapes import TensorShape
from .._core.tensor import Tensor, TensorLike
from .._core.variable import Variable
from .._ops import arithmetic, legacy, linalg, nn, shaping
from .base import Layer, as_activation, as_function, known_size


def is_channels_first(data_format: str) -> bool:
    if str(data_format).lower() not in ("channels_first", "channels_last"):
        raise ValueError(
            f"data_format must be 'channels_first' or 'channels_last', not {data_format!r}"
        )
    return data_format.lower() == "channels_first"


def if_training(training: TensorLike, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`training` is a Python value, or a tensor that may be known only when the graph runs."""
    if isinstance(training, Tensor | Variable):
        return legacy.cond(arithmetic.cast(training, dtypes.bool), then, otherwise, strict=True)
    return then() if training else otherwise()


class BiasedLayer(Layer):
    """A layer that ends with a bias and an activation."""

    def __init__(
        self, activation: Any, use_bias: bool, bias_options: tuple[Any, Any, Any], **options: Any
    ) -> None:
        super().__init__(**options)
        self.activation, self.use_bias = as_activation(activation), use_bias
        self._bias_options = bias_options
        self.bias: Variable | None = None

    def _add_parameter(self, name: str, shape: list[Any], options: tuple[Any, ...]) -> Variable:
        """`options` are the initializer, the regularizer and the constraint."""
        if self.dtype and not dtypes.as_dtype(self.dtype).is_floating:
            raise invalid(f"'{self.name}' takes floats, not {self.dtype}; use tf.cast", TypeError)
        initializer, regularizer, constraint = options
        return self.add_weight(name, shape, None, initializer, regularizer, None, constraint)

    def _add_bias(self, size: int) -> None:
        if self.use_bias:
            self.bias = self._add_parameter("bias", [size], self._bias_options)

    def _finish(self, y: Tensor, data_format: str | None = None) -> Any:
        return self.activation(y if self.bias is None else nn.bias_add(y, self.bias, data_format))


class Dense(BiasedLayer):
    """`activation(inputs @ kernel + bias)`"""

    _ranks = 2, None

    def __init__(
        self,
        units: int,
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
        self.units = int(units)
        if self.units < 0:
            raise ValueError(f"units cannot be negative, but is {units}")
        self._kernel_options = kernel_initializer, kernel_regularizer, kernel_constraint

    def build(self, input_shape: Any) -> None:
        shape = [known_size(TensorShape(input_shape), -1, self), self.units]
        self.kernel = self._add_parameter("kernel", shape, self._kernel_options)
        self._add_bias(self.units)
        self.built = True

    def call(self, inputs: Tensor) -> Any:
        return self._finish(linalg.matmul(inputs, self.kernel))


class Dropout(Layer):
    """Drops a share `rate` of the elements, but only in training."""

    def __init__(
        self,
        rate: TensorLike = 0.5,
        noise_shape: Any = None,
        seed: int | None = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name=name, **options)
        if isinstance(rate, int | float) and not 0 <= rate <= 1:
            raise ValueError(f"the rate must be between 0 and 1, not {rate}")
        self.rate, self.noise_shape, self.seed = rate, noise_shape, seed

    def call(self, inputs: Tensor, training: TensorLike = False) -> Any:
        return if_training(
            training,
            lambda: legacy.dropout(inputs, None, self.noise_shape, self.seed, rate=self.rate),
            lambda: shaping.identity(inputs),
        )


class Flatten(Layer):
    """Joins all dims but the first. The channels go last in either format."""

    _ranks = 1, None

    def __init__(
        self, data_format: str = "channels_last", name: str | None = None, **options: Any
    ) -> None:
        super().__init__(name=name, **options)
        self._is_first = is_channels_first(data_format)

    def call(self, inputs: Tensor) -> Tensor:
        if self._is_first and (rank := rank_of(inputs)) > 2:
            inputs = shaping.transpose(inputs, [0, *range(2, rank), 1])
        width = inputs.shape[1:].num_elements()
        return shaping.reshape(inputs, [shaping.size_of(inputs, 0), -1 if width is None else width])


dense = as_function(Dense)
dropout = as_function(Dropout, "training name")
flatten = as_function(Flatten, "name data_format")
