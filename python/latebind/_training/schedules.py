"""Learning rates that decay with the global step. Each has the dtype of the first rate."""

import math
from collections.abc import Sequence

from .._core.convert import invalid, to_matching, to_tensor
from .._core.emit import op
from .._core.tensor import Tensor, TensorLike
from .._ops import arithmetic, logic, random


def _like_rate(
    learning_rate: TensorLike, global_step: TensorLike, *rest: TensorLike
) -> list[Tensor]:
    if global_step is None:
        raise ValueError("a decay needs a global_step")
    rate = to_tensor(learning_rate)
    if not rate.dtype.is_floating:
        raise invalid(f"a learning rate must be a float, not {rate.dtype.name}", TypeError)
    return [rate, *(arithmetic.cast(x, rate.dtype) for x in (global_step, *rest))]


def _count_periods(step: Tensor, period: Tensor, staircase: bool) -> Tensor:
    return arithmetic.floor(step / period) if staircase else step / period


def _half_cosine(share: Tensor) -> Tensor:
    """Falls from 1 to 0 as `share` goes from 0 to 1."""
    return 0.5 * (1.0 + arithmetic.cos(math.pi * share))


@op("ExponentialDecay")
def exponential_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    rate, step, period, decay = _like_rate(learning_rate, global_step, decay_steps, decay_rate)
    return rate * decay ** _count_periods(step, period, staircase)


@op("ExponentialDecay")
def natural_exp_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    rate, step, period, decay = _like_rate(learning_rate, global_step, decay_steps, decay_rate)
    return exponential_decay(rate, step, period, arithmetic.exp(-decay), staircase)


@op("InverseTimeDecay")
def inverse_time_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    rate, step, period, decay = _like_rate(learning_rate, global_step, decay_steps, decay_rate)
    return rate / (1.0 + decay * _count_periods(step, period, staircase))


@op("PiecewiseConstant")
def piecewise_constant(
    x: TensorLike,
    boundaries: Sequence[TensorLike],
    values: Sequence[TensorLike],
    name: str | None = None,
) -> Tensor:
    """A step that is on a boundary still has the value before it."""
    if len(values) != len(boundaries) + 1:
        raise ValueError(
            f"there must be one more value than boundaries, not {len(values)} for {len(boundaries)}"
        )
    step, (rate, *later) = to_tensor(x), to_matching(*values)
    for boundary, value in zip(map(to_tensor, boundaries), later, strict=True):
        if boundary.dtype.is_floating != step.dtype.is_floating:
            raise invalid(f"the boundaries are {boundary.dtype.name}, but x is {step.dtype.name}")
        rate = logic.where(step > arithmetic.cast(boundary, step.dtype), value, rate)
    return rate


@op("PolynomialDecay")
def polynomial_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    end_learning_rate: TensorLike = 0.0001,
    power: TensorLike = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    rate, step, period, end, exponent = _like_rate(
        learning_rate, global_step, decay_steps, end_learning_rate, power
    )
    if cycle:
        period = period * arithmetic.maximum(arithmetic.ceil(step / period), 1.0)
    return (rate - end) * (1.0 - arithmetic.minimum(step, period) / period) ** exponent + end


@op("CosineDecay")
def cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Tensor:
    rate, step, period, floor = _like_rate(learning_rate, global_step, decay_steps, alpha)
    return rate * ((1.0 - floor) * _half_cosine(arithmetic.minimum(step, period) / period) + floor)


@op("SGDRDecay")
def cosine_decay_restarts(
    learning_rate: TensorLike,
    global_step: TensorLike,
    first_decay_steps: TensorLike,
    t_mul: TensorLike = 2.0,
    m_mul: TensorLike = 1.0,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Tensor:
    """Each period is `t_mul` times as long as the last, and starts `m_mul` times as high."""
    rate, step, period, stretch, damping, floor = _like_rate(
        learning_rate, global_step, first_decay_steps, t_mul, m_mul, alpha
    )
    # Time is counted in first periods. The starts of the periods are sums of a geometric series.
    time, is_even = step / period, logic.equal(stretch, 1.0)
    uneven = arithmetic.log(1.0 - time * (1.0 - stretch)) / arithmetic.log(stretch)
    restarts = arithmetic.floor(logic.where(is_even, time, uneven))
    length = stretch**restarts
    start = logic.where(is_even, restarts, (1.0 - length) / (1.0 - stretch))
    height = damping**restarts * _half_cosine((time - start) / length)
    return rate * ((1.0 - floor) * height + floor)


@op("LinearCosineDecay")
def linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Tensor:
    rate, step, period, waves, lift, floor = _like_rate(
        learning_rate, global_step, decay_steps, num_periods, alpha, beta
    )
    share = arithmetic.minimum(step, period) / period
    return rate * ((lift + (1.0 - share)) * _half_cosine(2.0 * waves * share) + floor)


@op("NoisyLinearCosineDecay")
def noisy_linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    initial_variance: TensorLike = 1.0,
    variance_decay: TensorLike = 0.55,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Tensor:
    rate, step, period, variance, decay, lift = _like_rate(
        learning_rate, global_step, decay_steps, initial_variance, variance_decay, alpha
    )
    variance = variance / (1.0 + arithmetic.minimum(step, period)) ** decay
    noisy_lift = random.normal([], lift, arithmetic.sqrt(variance), rate.dtype)
    return linear_cosine_decay(rate, step, period, num_periods, noisy_lift, beta)
