"""TensorFlow 1's losses. Each weights and reduces its terms, and collects the result."""

import contextlib
from collections.abc import Iterator
from typing import Any

from .._core import dtypes
from .._core.convert import invalid, rank_of, to_tensor
from .._core.emit import emit
from .._core.graph import name_scope
from .._core.tensor import Tensor, TensorLike
from .._ops import arithmetic, creation, graphs, logic, nn, reductions, shaping
from .._ops.graphs import GraphKeys

_LOSSES = GraphKeys.LOSSES


class Reduction:
    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        return cls.NONE, cls.SUM, cls.MEAN, cls.SUM_OVER_BATCH_SIZE, cls.SUM_BY_NONZERO_WEIGHTS

    @classmethod
    def validate(cls, key: str) -> None:
        if key not in cls.all():
            raise ValueError(f"the reduction must be one of {cls.all()}, not {key!r}")


_BY_NONZERO = Reduction.SUM_BY_NONZERO_WEIGHTS


def add_loss(loss: TensorLike, loss_collection: str | None = _LOSSES) -> None:
    if loss_collection:
        graphs.add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = _LOSSES) -> list[Tensor]:
    return graphs.get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Tensor]:
    return graphs.get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(
    scope: str | None = None, name: str = "total_regularization_loss"
) -> Tensor:
    penalties = get_regularization_losses(scope)
    return arithmetic.add_n(penalties, name) if penalties else creation.constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    penalties = get_regularization_losses(scope) if add_regularization_losses else []
    return arithmetic.add_n(get_losses(scope) + penalties, name)


def _spread_weights(weights: TensorLike, terms: Tensor) -> Tensor:
    """Returns a weight for each term. Unless there is only one, they have the terms' rank."""
    given = arithmetic.cast(weights, dtypes.float32)
    if given.ndim and terms.ndim is not None:
        wanted = [None if size == 1 else size for size in given.shape.as_list()]
        if not terms.shape.is_compatible_with(wanted):
            raise invalid(
                f"weights can not be broadcast to values: the weights have shape {given.shape}, "
                f"and the losses have shape {terms.shape}"
            )
    return shaping.broadcast_to(given, shaping.shape(terms))


def _are_present(weights: Tensor) -> Tensor:
    return arithmetic.cast(logic.not_equal(weights, 0.0), weights.dtype)


def compute_weighted_loss(
    losses: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    """A mean of nothing is 0."""
    Reduction.validate(reduction)
    with name_scope(scope or "weighted_loss"):
        given = to_tensor(losses)
        terms = arithmetic.cast(given, dtypes.float32)
        factors = _spread_weights(weights, terms)
        loss = terms * factors
        if reduction != Reduction.NONE:
            loss = reductions.reduce_sum(loss)
        if reduction == Reduction.SUM_OVER_BATCH_SIZE:
            count = arithmetic.cast(shaping.size(terms), terms.dtype)
            loss = arithmetic.divide_no_nan(loss, count, "value")
        elif reduction in (Reduction.MEAN, _BY_NONZERO):
            shares = factors if reduction == Reduction.MEAN else _are_present(factors)
            loss = arithmetic.divide_no_nan(loss, reductions.reduce_sum(shares), "value")
        loss = arithmetic.cast(loss, given.dtype)
    add_loss(loss, loss_collection)
    return loss


@contextlib.contextmanager
def _comparing(
    labels: TensorLike, predictions: TensorLike, scope: str, dtype: Any = dtypes.float32
) -> Iterator[tuple[Tensor, Tensor, str]]:
    """Yields the two with one shape and dtype, and the name scope that it has entered."""
    if labels is None or predictions is None:
        raise ValueError("neither the labels nor the predictions may be None")
    with name_scope(scope) as entered:
        got = to_tensor(predictions) if dtype is None else arithmetic.cast(predictions, dtype)
        wanted = arithmetic.cast(labels, got.dtype)
        if not got.shape.is_compatible_with(wanted.shape):
            raise invalid(
                f"the predictions have shape {got.shape}, which is incompatible with the labels' "
                f"shape {wanted.shape}"
            )
        yield wanted, got, entered


def absolute_difference(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    with _comparing(labels, predictions, scope or "absolute_difference") as (wanted, got, scope):
        return compute_weighted_loss(abs(got - wanted), weights, scope, loss_collection, reduction)


def mean_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    with _comparing(labels, predictions, scope or "mean_squared_error") as (wanted, got, scope):
        terms = arithmetic.squared_difference(got, wanted)
        return compute_weighted_loss(terms, weights, scope, loss_collection, reduction)


def huber_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    delta: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    with _comparing(labels, predictions, scope or "huber_loss") as (wanted, got, scope):
        terms = emit("huber_loss", got, wanted, to_tensor(delta, got.dtype))
        return compute_weighted_loss(terms, weights, scope, loss_collection, reduction)


def hinge_loss(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    with _comparing(labels, logits, scope or "hinge_loss") as (wanted, got, scope):
        terms = emit("hinge_loss", got, wanted)
        return compute_weighted_loss(terms, weights, scope, loss_collection, reduction)


def log_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    epsilon: TensorLike = 1e-7,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    with _comparing(labels, predictions, scope or "log_loss") as (wanted, got, scope):
        terms = emit("log_loss", got, wanted, to_tensor(epsilon, got.dtype))
        return compute_weighted_loss(terms, weights, scope, loss_collection, reduction)


def cosine_distance(
    labels: TensorLike,
    predictions: TensorLike,
    axis: int | None = None,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
    dim: int | None = None,
) -> Tensor:
    """Both must already have a norm of 1."""
    if (axis is None) == (dim is None):
        raise ValueError("cosine_distance takes either an axis or a dim")
    with _comparing(labels, predictions, scope or "cosine_distance_loss") as (wanted, got, scope):
        cosines = reductions.reduce_sum(got * wanted, dim if axis is None else axis, keepdims=True)
        return compute_weighted_loss(1.0 - cosines, weights, scope, loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
) -> Tensor:
    """Sums over the batch the mean square of the differences between the errors of a row."""
    with _comparing(labels, predictions, scope or "mean_pairwise_squared_error") as (
        wanted,
        got,
        _,
    ):
        errors, factors = got - wanted, arithmetic.cast(weights, dtypes.float32)
        count, total, squares = (
            reductions.reduce_sum(x, list(range(1, rank_of(errors))), keepdims=True)
            for x in (_are_present(_spread_weights(factors, errors)), errors, errors * errors)
        )
        spread = squares - arithmetic.divide_no_nan(total * total, count)
        means = arithmetic.divide_no_nan(2.0 * spread, arithmetic.maximum(count - 1.0, 0.0))
        loss = reductions.reduce_sum(means * factors, name="value")
    add_loss(loss, loss_collection)
    return loss


def _smooth(labels: Tensor, share: float, classes: TensorLike) -> Tensor:
    if share <= 0:
        return labels
    return labels * (1.0 - share) + share / arithmetic.cast(classes, labels.dtype)


def sigmoid_cross_entropy(
    multi_class_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    scope = scope or "sigmoid_cross_entropy_loss"
    with _comparing(multi_class_labels, logits, scope, None) as (wanted, got, scope):
        terms = nn.sigmoid_cross_entropy_with_logits(_smooth(wanted, label_smoothing, 2), got)
        return compute_weighted_loss(terms, weights, scope, loss_collection, reduction)


def softmax_cross_entropy(
    onehot_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    scope = scope or "softmax_cross_entropy_loss"
    with _comparing(onehot_labels, logits, scope, None) as (wanted, got, scope):
        wanted = _smooth(wanted, label_smoothing, shaping.size_of(wanted, -1))
        terms = nn.softmax_cross_entropy_with_logits(shaping.stop_gradient(wanted), got)
        return compute_weighted_loss(terms, weights, scope, loss_collection, reduction)


def _drop_last_one(x: Tensor, rank: int | None) -> Tensor:
    """Removes a last dim of size 1, if that leaves `rank` dims."""
    is_spare = rank is not None and x.ndim == rank + 1 and x.shape[-1:].is_compatible_with([1])
    return shaping.squeeze(x, [-1]) if is_spare else x


def sparse_softmax_cross_entropy(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _BY_NONZERO,
) -> Tensor:
    if labels is None or logits is None:
        raise ValueError("neither the labels nor the logits may be None")
    with name_scope(scope or "sparse_softmax_cross_entropy_loss") as scope:
        got = to_tensor(logits)
        rank = None if got.ndim is None else got.ndim - 1
        wanted, factors = (_drop_last_one(to_tensor(x), rank) for x in (labels, weights))
        terms = nn.sparse_softmax_cross_entropy_with_logits(wanted, got)
        return compute_weighted_loss(terms, factors, scope, loss_collection, reduction)
