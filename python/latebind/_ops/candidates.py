"""Samples classes, and the losses that look only at the true classes and the sampled ones."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._core import dtypes
from .._core.convert import to_tensor
from .._core.emit import op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, control_flow, creation, linalg, logic, nn, random, reductions, shaping


class Candidates(NamedTuple):
    sampled_candidates: Tensor
    # How often each true class, and each sampled one, is expected among the samples.
    true_expected_count: Tensor
    sampled_expected_count: Tensor


class _Uniform:
    def __init__(self, range_max: int) -> None:
        self.range_max = range_max

    def quantile(self, share: Tensor) -> Tensor:
        return share * float(self.range_max)

    def probability(self, ids: Tensor) -> Tensor:
        return creation.ones_like(ids) / float(self.range_max)

    def draw(self, count: int, seed: int | None) -> Tensor:
        ids = self.quantile(random.uniform([count], dtype=dtypes.float64, seed=seed))
        return arithmetic.minimum(arithmetic.cast(ids, dtypes.int64), self.range_max - 1)


class _LogUniform(_Uniform):
    """Zipf's law, for classes that are numbered from the most frequent."""

    def quantile(self, share: Tensor) -> Tensor:
        return arithmetic.expm1(share * math.log1p(self.range_max))

    def probability(self, ids: Tensor) -> Tensor:
        return arithmetic.log1p(1.0 / (ids + 1.0)) / math.log1p(self.range_max)


def _draw_distinct(law: _Uniform, count: int, seed: int | None) -> tuple[Tensor, Tensor]:
    """Draws until `count` classes differ. Also returns how many draws that took."""

    def draw(ids: Tensor, found: Tensor, tries: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        drawn = law.draw(1, seed)
        is_new = reductions.reduce_all(logic.not_equal(ids, drawn))
        ids = logic.where(is_new & logic.equal(creation.range(count), found), drawn, ids)
        return ids, found + arithmetic.cast(is_new, found.dtype), tries + 1

    start = creation.fill([count], np.int64(-1)), 0, 0
    ids, _, tries = control_flow.while_loop(lambda _, found, __: found < count, draw, start)
    return ids, tries


def _sampler(kind: type[_Uniform], called: str) -> Any:
    def sample(
        true_classes: TensorLike,
        num_true: int,
        num_sampled: int,
        unique: bool,
        range_max: int,
        seed: int | None = None,
        name: str | None = None,
    ) -> Candidates:
        if min(num_sampled, range_max) < 1 or (unique and num_sampled > range_max):
            raise ValueError(f"cannot sample {num_sampled} of {range_max} classes")
        law = kind(range_max)
        truths = shaping.ensure_shape(to_tensor(true_classes, dtypes.int64), [None, num_true])
        if unique:
            ids, tries = _draw_distinct(law, num_sampled, seed)
        else:
            ids, tries = law.draw(num_sampled, seed), to_tensor(num_sampled)

        def expect(classes: Tensor) -> Tensor:
            chance = law.probability(arithmetic.cast(classes, dtypes.float64))
            draws = arithmetic.cast(tries, dtypes.float64)
            at_least_once = -arithmetic.expm1(draws * arithmetic.log1p(-chance))
            count = logic.where(logic.equal(tries, num_sampled), chance * draws, at_least_once)
            return arithmetic.cast(count, dtypes.float32)

        return Candidates(ids, expect(truths), expect(ids))

    return op(called.title().replace("_", ""), called)(sample)


uniform_candidate_sampler = _sampler(_Uniform, "uniform_candidate_sampler")
log_uniform_candidate_sampler = _sampler(_LogUniform, "log_uniform_candidate_sampler")


def _score_candidates(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Any,
    remove_accidental_hits: bool,
    seed: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Returns the labels and the logits of each row's true classes, and then the sampled ones."""
    x = to_tensor(inputs)
    truths = shaping.ensure_shape(arithmetic.cast(labels, dtypes.int64), [None, num_true])
    if sampled_values is None:
        sampled_values = log_uniform_candidate_sampler(
            truths, num_true, num_sampled, True, num_classes, seed
        )
    sampled = arithmetic.cast(sampled_values[0], dtypes.int64)

    def look_up(ids: Tensor, expected_count: TensorLike) -> tuple[Tensor, Tensor]:
        """A class's bias is corrected for how likely it is to be sampled."""
        rows, offsets = (
            arithmetic.cast(nn.embedding_lookup(table, ids), x.dtype) for table in (weights, biases)
        )
        count = arithmetic.cast(shaping.stop_gradient(expected_count), x.dtype)
        return rows, offsets - arithmetic.log(count)

    rows, offsets = look_up(truths, sampled_values[1])
    true_logits = reductions.reduce_sum(x[:, None] * rows, -1) + offsets
    rows, offsets = look_up(sampled, sampled_values[2])
    sampled_logits = linalg.matmul(x, rows, transpose_b=True) + offsets
    if remove_accidental_hits:
        is_hit = reductions.reduce_any(logic.equal(truths[..., None], sampled), 1)
        sampled_logits += arithmetic.cast(is_hit, x.dtype) * float(x.dtype.min)
    shares = [creation.ones_like(true_logits) / num_true, creation.zeros_like(sampled_logits)]
    return shaping.concat(shares, 1), shaping.concat([true_logits, sampled_logits], 1)


@op("nce_loss")
def nce_loss(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    name: str | None = None,
) -> Tensor:
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    scores = _score_candidates(weights, biases, labels, inputs, *sampling)
    return reductions.reduce_sum(nn.sigmoid_cross_entropy_with_logits(*scores), 1)


@op("sampled_softmax_loss")
def sampled_softmax_loss(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    scores = _score_candidates(weights, biases, labels, inputs, *sampling, seed)
    return nn.softmax_cross_entropy_with_logits(*scores)
