"""Activations, normalization and losses."""

import numbers
from typing import Any

from .._core import dtypes
from .._core.convert import rank_of, static_int, static_ints, to_integers, to_matching, to_tensor
from .._core.emit import emit, emit_all, op
from .._core.errors import refuse
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, linalg, random, shaping


@op("Relu")
def relu(features: TensorLike, name: str | None = None) -> Tensor:
    return emit("relu", to_tensor(features))


@op("Relu6")
def relu6(features: TensorLike, name: str | None = None) -> Tensor:
    return emit("relu6", to_tensor(features))


@op("LeakyRelu")
def leaky_relu(features: TensorLike, alpha: TensorLike = 0.2, name: str | None = None) -> Tensor:
    x = to_tensor(features)
    x = x if x.dtype.is_floating else arithmetic.cast(x, dtypes.float32)
    if isinstance(alpha, numbers.Real):
        return emit("leaky_relu", x, alpha)
    return emit("parametric_relu", *to_matching(x, alpha))


@op("Elu")
def elu(features: TensorLike, name: str | None = None) -> Tensor:
    return emit("elu", to_tensor(features), 1)


@op("Selu")
def selu(features: TensorLike, name: str | None = None) -> Tensor:
    return emit("selu", to_tensor(features))


@op("Gelu")
def gelu(features: TensorLike, approximate: bool = False, name: str | None = None) -> Tensor:
    return emit("gelu", to_tensor(features), bool(approximate))


@op("silu")
def silu(features: TensorLike, beta: TensorLike = 1.0) -> Tensor:
    x = to_tensor(features)
    if isinstance(beta, float) and beta == 1:
        return emit("silu", x)
    return emit("swish", *to_matching(x, beta))


@op("Softsign")
def softsign(features: TensorLike, name: str | None = None) -> Tensor:
    return emit("softsign", to_tensor(features))


@op("CRelu")
def crelu(features: TensorLike, axis: int = -1, name: str | None = None) -> Tensor:
    x = to_tensor(features)
    return relu(shaping.concat([x, -x], axis))


@op("Softmax")
def softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    axis = -1 if axis is None else static_int(axis, "axis")
    return emit("softmax", to_tensor(logits), axis)


@op("LogSoftmax")
def log_softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    axis = -1 if axis is None else static_int(axis, "axis")
    return emit("log_softmax", to_tensor(logits), axis)


@op("BiasAdd")
def bias_add(
    value: TensorLike, bias: TensorLike, data_format: str | None = None, name: str | None = None
) -> Tensor:
    x, offsets = to_matching(value, bias)
    layout = "NHWC" if data_format is None else str(data_format)
    is_first = layout.startswith("NC")
    if not is_first and not (layout.startswith("N") and layout.endswith("C")):
        raise ValueError(f"data_format must be like 'NHWC' or 'NCHW', not {data_format!r}")
    x.shape.with_rank_at_least(2)
    return emit("add_bias", x, offsets, is_first)


@op("xw_plus_b")
def xw_plus_b(
    x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None
) -> Tensor:
    return bias_add(linalg.matmul(x, weights), biases)


@op("relu_layer")
def relu_layer(
    x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None
) -> Tensor:
    return relu(xw_plus_b(x, weights, biases))


@op("moments")
def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: None = None,
    keepdims: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    refuse(shift=shift)
    values = to_tensor(x)
    if not values.dtype.is_floating:
        raise TypeError(f"a variance takes floats, not {values.dtype.name}")
    reduced = None if axes is None else static_ints(axes, "axes")
    mean, variance = emit_all("moments", values, reduced, bool(keepdims))
    return mean, variance


@op("batchnorm")
def batch_normalization(
    x: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    offset: TensorLike,
    scale: TensorLike,
    variance_epsilon: TensorLike,
    name: str | None = None,
) -> Tensor:
    values, mean, variance = to_matching(x, mean, variance)
    if not isinstance(variance_epsilon, numbers.Real):
        variance, variance_epsilon = variance + variance_epsilon, 0
    affine = [None if y is None else to_tensor(y, values.dtype) for y in (scale, offset)]
    return emit("batch_norm", values, mean, variance, *affine, variance_epsilon)


@op("embedding_lookup")
def embedding_lookup(
    params: TensorLike, ids: TensorLike, max_norm: TensorLike = None, name: str | None = None
) -> Tensor:
    if isinstance(params, list | tuple):
        params = shaping.concat(params, 0)
    table = to_tensor(params)
    rows = emit("gather", table, to_integers(ids), 0, 0)
    if max_norm is None:
        return rows
    return emit("clip_embeddings", rows, rank_of(table) - 1, to_tensor(max_norm, table.dtype))


@op("dropout")
def dropout(
    x: TensorLike,
    rate: TensorLike,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    values = to_tensor(x)
    if isinstance(rate, int | float):
        if not 0 <= rate < 1:
            raise ValueError(f"the rate must be at least 0 and below 1, not {rate}")
        if rate == 0:
            return values
    if noise_shape is None:
        noise_shape = shaping.shape(values)
    elif isinstance(noise_shape, list | tuple):
        axes = enumerate(noise_shape, -len(noise_shape))
        noise_shape = [shaping.size_of(values, i) if size is None else size for i, size in axes]
    noise = random.uniform(noise_shape, dtype=values.dtype, seed=seed)
    return emit("dropout", values, noise, to_tensor(rate, values.dtype))


@op("L2Loss")
def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    return emit("l2_loss", to_tensor(t))


@op("softmax_cross_entropy_with_logits")
def softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, axis: int = -1, name: str | None = None
) -> Tensor:
    x, axis = to_tensor(logits), -1 if axis is None else static_int(axis, "axis")
    return emit("softmax_cross_entropy", x, arithmetic.cast(labels, x.dtype), axis)


@op("SparseSoftmaxCrossEntropyWithLogits")
def sparse_softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, name: str | None = None
) -> Tensor:
    x, ids = to_tensor(logits), to_tensor(labels)
    if x.ndim is not None and ids.ndim not in (None, x.ndim - 1):
        raise ValueError(f"the labels must have rank {x.ndim - 1}, one less than the logits")
    return emit("sparse_softmax_cross_entropy", x, ids)


@op("logistic_loss")
def sigmoid_cross_entropy_with_logits(
    labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    return emit("sigmoid_cross_entropy", *to_matching(logits, labels))


@op("logistic_loss")
def weighted_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, pos_weight: TensorLike, name: str | None = None
) -> Tensor:
    return emit("weighted_cross_entropy", *to_matching(logits, labels, pos_weight))


@op("log_poisson_loss")
def log_poisson_loss(
    targets: TensorLike,
    log_input: TensorLike,
    compute_full_loss: bool = False,
    name: str | None = None,
) -> Tensor:
    return emit("log_poisson_loss", *to_matching(log_input, targets), bool(compute_full_loss))
