"""Random ops. Each draws anew whenever it runs."""

import math
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.convert import from_array, invalid, to_tensor
from .._core.dtypes import DType
from .._core.emit import emit, op
from .._core.graph import state
from .._core.keys import FixedSeed
from .._core.recipes import Recipe
from .._core.streams import next_key
from .._core.tensor import Tensor, TensorLike
from .._core.variable import shared_streams
from . import arithmetic, creation, reductions, shaping
from .philox import Stream


def check_draw(kind: str, parameters: tuple[Any, Any], dtype: DType) -> None:
    if not dtype.is_floating and (kind != "uniform" or dtype not in (dtypes.int32, dtypes.int64)):
        raise TypeError(f"cannot draw {dtype.name} from a {kind} distribution")
    if dtype.is_integer and all(map(np.isscalar, parameters)) and parameters[0] >= parameters[1]:
        raise invalid(f"minval must be below maxval, but they are {parameters}")


def _keys(seed: Any, count: int) -> list[Tensor]:
    if not isinstance(seed, FixedSeed):
        return [next_key(seed) for _ in range(count)]
    # A normal takes two keys.
    first = to_tensor(shared_streams.take_key(seed), dtypes.int64) * 2
    return [first, first + 1][:count]


def _draw(
    kind: str, shape: TensorLike, parameters: tuple[Any, Any], dtype: Any, seed: Any
) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    check_draw(kind, parameters, dtype)
    dims, recipe = creation.recipe_dims(shape), None
    if dims is not None and all(
        isinstance(x, int | float | np.number) and math.isfinite(x) for x in parameters
    ):
        recipe = Recipe(kind, parameters, dtype, dims, seed)
    if recipe and not state.graph:
        result = from_array(
            recipe.evaluate(tuple(map(int, recipe.dims)), shared_streams.take_key(seed))
        )
    else:
        keys = _keys(seed, 2 if kind == "normal" else 1)
        operands = *keys, shaping.to_shape(shape), *(to_tensor(x, dtype) for x in parameters)
        result = emit(f"random_{kind}", *operands, static=[len(keys)])
    result.recipe = recipe
    return result


def upper_bound(maxval: TensorLike, dtype: Any) -> TensorLike:
    if maxval is None and not dtypes.as_dtype(dtype).is_floating:
        raise ValueError("random integers need a maxval")
    return 1 if maxval is None else maxval


@op("random_uniform")
def uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    return _draw("uniform", shape, (minval, upper_bound(maxval, dtype)), dtype, seed)


@op("random_normal")
def normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    return _draw("normal", shape, (mean, stddev), dtype, seed)


@op("truncated_normal")
def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    return _draw("truncated_normal", shape, (mean, stddev), dtype, seed)


@op("RandomShuffle")
def shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    x = to_tensor(value)
    if x.ndim == 0:
        return x
    zero = to_tensor(0, dtypes.int64)
    return Stream(_keys(seed, 1)[0], zero, zero).shuffle(x)


@op("categorical")
def categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    dtype: Any = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Takes the greatest logit after adding Gumbel noise."""
    scores = arithmetic.widen_halves(shaping.ensure_shape(logits, [None, None]))
    rows, classes = shaping.sizes_of(scores)
    noise = uniform([rows, num_samples, classes], dtype=scores.dtype, seed=seed)
    noisy = scores[:, None] - arithmetic.log(-arithmetic.log(noise))
    return reductions.argmax(noisy, -1, dtype or dtypes.int64)
