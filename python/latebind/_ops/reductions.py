"""Ops that combine the elements along axes."""

from typing import Any, Protocol

from .._core import dtypes
from .._core.convert import static_int, static_ints, to_tensor
from .._core.emit import emit, op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, logic


class Reduction(Protocol):
    def __call__(
        self,
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool = False,
        name: str | None = None,
    ) -> Tensor: ...


def static_axes(axis: TensorLike) -> list[int] | None:
    return None if axis is None else static_ints(axis, "axis")


def _reduction(called: str, default_name: str, function: str, *kind: str) -> Reduction:
    def reduce(
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool = False,
        name: str | None = None,
    ) -> Tensor:
        return emit(function, *kind, to_tensor(input_tensor), static_axes(axis), bool(keepdims))

    return op(default_name, f"reduce_{called}")(reduce)


reduce_sum = _reduction("sum", "Sum", "reduce", "sum")
reduce_prod = _reduction("prod", "Prod", "reduce", "prod")
reduce_mean = _reduction("mean", "Mean", "reduce", "mean")
reduce_min = _reduction("min", "Min", "reduce", "min")
reduce_max = _reduction("max", "Max", "reduce", "max")
reduce_all = _reduction("all", "All", "reduce", "all")
reduce_any = _reduction("any", "Any", "reduce", "any")
reduce_logsumexp = _reduction("logsumexp", "ReduceLogSumExp", "log_sum_exp")
reduce_euclidean_norm = _reduction("euclidean_norm", "EuclideanNorm", "euclidean_norm")


@op("reduce_variance")
def reduce_variance(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    x = to_tensor(input_tensor)
    if not x.dtype.is_floating:
        raise TypeError(f"a variance takes floats, not {x.dtype.name}")
    return emit("variance", x, static_axes(axis), bool(keepdims))


@op("reduce_std")
def reduce_std(
    input_tensor: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> Tensor:
    return arithmetic.sqrt(reduce_variance(input_tensor, axis, keepdims))


@op("count_nonzero")
def count_nonzero(
    input: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    flags = arithmetic.cast(input, dtypes.bool)
    return arithmetic.cast(emit("count_nonzero", flags, static_axes(axis), bool(keepdims)), dtype)


@op("zero_fraction")
def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    return reduce_mean(arithmetic.cast(logic.equal(value, 0), dtypes.float32))


def _position(mnemonic: str, input: TensorLike, axis: TensorLike, dtype: Any) -> Tensor:
    axis = 0 if axis is None else static_int(axis, "axis")
    kind = dtypes.as_dtype(dtype)
    wide = dtypes.int32 if kind in (dtypes.int16, dtypes.uint16) else kind
    return arithmetic.cast(emit(mnemonic, to_tensor(input), axis, wide), kind)


@op("ArgMax")
def argmax(
    input: TensorLike,
    axis: TensorLike = None,
    output_type: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    return _position("argmax", input, axis, output_type)


@op("ArgMin")
def argmin(
    input: TensorLike,
    axis: TensorLike = None,
    output_type: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    return _position("argmin", input, axis, output_type)


def _scan(kind: str, input: TensorLike, axis: TensorLike, exclusive: bool, reverse: bool) -> Tensor:
    flags = bool(exclusive), bool(reverse)
    return emit("accumulate", kind, to_tensor(input), static_int(axis, "axis"), *flags)


@op("Cumsum")
def cumsum(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    return _scan("sum", x, axis, exclusive, reverse)


@op("Cumprod")
def cumprod(
    x: TensorLike,
    axis: TensorLike = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> Tensor:
    return _scan("prod", x, axis, exclusive, reverse)
