"""Batch normalization, with the moving statistics that inference uses."""

from typing import Any

from .._core import dtypes
from .._core.convert import invalid, normalize_axis, rank_of, static_value
from .._core.errors import refuse
from .._core.shapes import TensorShape
from .._core.tensor import Tensor, TensorLike
from .._core.variable import Variable
from .._ops import arithmetic, nn, normalization, shaping
from .._training.averages import move_average
from .base import Layer, as_function, known_size
from .core import if_training

# TensorFlow's fused kernel takes no less.
_LEAST_FUSED_EPSILON = 1.001e-5


class BatchNormalization(Layer):
    """The ops that move the statistics are in the collection `UPDATE_OPS`."""

    def __init__(
        self,
        axis: Any = -1,
        momentum: TensorLike = 0.99,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        moving_mean_initializer: Any = "zeros",
        moving_variance_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        renorm: bool = False,
        renorm_clipping: Any = None,
        renorm_momentum: float = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: None = None,
        adjustment: None = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        refuse(renorm=renorm, virtual_batch_size=virtual_batch_size, adjustment=adjustment)
        super().__init__(trainable, name, **options)
        self.axis = list(axis) if isinstance(axis, list | tuple) else [axis]
        self.momentum, self.epsilon, self.fused = momentum, epsilon, fused is not False
        self.center, self.scale = center, scale
        self._gamma_options = gamma_initializer, gamma_regularizer, True, gamma_constraint
        self._beta_options = beta_initializer, beta_regularizer, True, beta_constraint
        self._mean_options = moving_mean_initializer, None, False
        self._variance_options = moving_variance_initializer, None, False

    def build(self, input_shape: Any) -> None:
        shape = TensorShape(input_shape)
        if (rank := shape.rank) is None:
            raise invalid(f"'{self.name}' must know the rank of its input")
        axes = self.axis = [normalize_axis(axis, rank) for axis in self.axis]
        if len(set(axes)) < len(axes):
            raise invalid(f"'{self.name}' has an axis twice in {axes}")
        self._ranks = rank, rank
        self._sizes = [known_size(shape, i, self) if i in axes else 1 for i in range(rank)]
        is_double = self.dtype == dtypes.float64.name
        self.fused = self.fused and rank in (4, 5) and axes in ([1], [rank - 1]) and not is_double

        def add(name: str, *options: Any) -> Variable:
            sizes = self._sizes if len(axes) > 1 else [self._sizes[axes[0]]]
            return self.add_weight(name, sizes, self.dtype if is_double else "float32", *options)

        self.gamma = add("gamma", *self._gamma_options) if self.scale else None
        self.beta = add("beta", *self._beta_options) if self.center else None
        self.moving_mean = add("moving_mean", *self._mean_options)
        self.moving_variance = add("moving_variance", *self._variance_options)
        self.built = True

    def _normalize(self, x: Tensor, mean: TensorLike, variance: TensorLike) -> Tensor:
        parameters = [mean, variance, self.beta, self.gamma]
        if self.axis != [rank_of(x) - 1]:
            parameters = [
                None if y is None else shaping.reshape(y, self._sizes) for y in parameters
            ]
        mean, variance, offset, scale = parameters
        return nn.batch_normalization(x, mean, variance, offset, scale, self._epsilon)

    @property
    def _epsilon(self) -> float:
        return max(self.epsilon, _LEAST_FUSED_EPSILON) if self.fused else self.epsilon

    def _normalize_by_batch(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Also returns the statistics. Only the fused form's variance is the unbiased one."""
        if self.fused:
            space = "DHW"[2 - rank_of(x) :]
            layout = f"NC{space}" if self.axis == [1] else f"N{space}C"
            return normalization.fused_batch_norm(
                x, self.gamma, self.beta, epsilon=self._epsilon, data_format=layout
            )
        others = [axis for axis in range(rank_of(x)) if axis not in self.axis]
        mean, variance = nn.moments(x, others, keepdims=len(self.axis) > 1)
        return self._normalize(x, mean, variance), mean, variance

    def call(self, inputs: Tensor, training: TensorLike = False) -> Tensor:
        x, moving = arithmetic.widen_halves(inputs), (self.moving_mean, self.moving_variance)
        y, *statistics = if_training(
            training,
            lambda: self._normalize_by_batch(x),
            lambda: (self._normalize(x, *moving), *moving),
        )
        is_training = static_value(False if training is None else training)
        if is_training is None or is_training:
            # Outside training, each moves toward itself.
            for average, sample in zip(moving, statistics, strict=True):
                self.add_update(move_average(average, sample, self.momentum))
        return arithmetic.cast(y, inputs.dtype)


batch_normalization = as_function(
    BatchNormalization,
    "training trainable name reuse renorm renorm_clipping renorm_momentum fused "
    "virtual_batch_size adjustment",
)
