"""Random ops whose numbers follow from a seed alone. They are TensorFlow's numbers."""

from typing import Any

from .._core import dtypes
from .._core.convert import to_integers, to_tensor
from .._core.emit import op
from .._core.tensor import Tensor, TensorLike
from . import shaping
from .philox import Stream
from .random import check_draw, upper_bound


def _stream(seed: TensorLike, alg: str | None) -> Stream:
    if alg not in (None, "auto_select", "philox"):
        raise ValueError(f"the algorithm must be 'auto_select' or 'philox', not {alg!r}")
    return Stream.from_seed(seed)


@op("stateless_random_uniform")
def stateless_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: str = "auto_select",
) -> Tensor:
    """With neither bound, integers come from all that `dtype` holds."""
    kind, stream = dtypes.as_dtype(dtype), _stream(seed, alg)
    if kind.is_integer and kind.size >= 4 and minval is None and maxval is None:
        return stream.draw("bits", shape, kind)
    check_draw("uniform", (minval, maxval), kind)
    low, high = to_tensor(minval, kind), to_tensor(upper_bound(maxval, kind), kind)
    if kind.is_integer:
        return stream.draw("integers", shape, low, high)
    return to_tensor(stream.draw("uniform", shape, kind) * (high - low) + low)


@op("stateless_random_normal")
def stateless_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: str = "auto_select",
) -> Tensor:
    kind = dtypes.as_dtype(dtype)
    check_draw("normal", (mean, stddev), kind)
    return to_tensor(_stream(seed, alg).draw("normal", shape, kind) * stddev + mean)


@op("stateless_truncated_normal")
def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: str = "auto_select",
) -> Tensor:
    kind = dtypes.as_dtype(dtype)
    check_draw("truncated_normal", (mean, stddev), kind)
    return to_tensor(_stream(seed, alg).draw("truncated_normal", shape, kind) * stddev + mean)


@op("stateless_categorical")
def stateless_categorical(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: TensorLike,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """As in TensorFlow, a row with no finite logit gives the number of classes."""
    return Stream.from_seed(seed).categorical(logits, num_samples, dtypes.as_dtype(dtype))


@op("split")
def split(seed: TensorLike, num: TensorLike = 2, alg: str = "auto_select") -> Tensor:
    """Returns `num` new seeds."""
    pair = to_integers(seed)
    return _stream(pair, alg).draw("bits", [num, 2], pair.dtype)


@op("fold_in")
def fold_in(seed: TensorLike, data: TensorLike, alg: str = "auto_select") -> Tensor:
    """Returns a new seed, which depends on the integer `data` too."""
    number = to_integers(data)
    return shaping.stack([_stream(seed, alg).draw("bits", [], number.dtype), number])
