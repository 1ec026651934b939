"""Normalization over a batch, or over neighbouring channels."""

from .._core.convert import to_tensor
from .._core.emit import emit, emit_all, op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, nn, shaping
from .windows import Layout


@op("FusedBatchNormV3")
def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike = None,
    variance: TensorLike = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
    exponential_avg_factor: float = 1.0,
) -> tuple[Tensor, Tensor, Tensor]:
    given, layout = to_tensor(x), Layout(data_format, len(data_format) - 2)
    # The parameters and the statistics of halves are float32.
    values = arithmetic.widen_halves(given)
    if (mean is None or variance is None) and (not is_training or exponential_avg_factor != 1):
        raise ValueError("a mean and a variance are needed, unless they are the batch's own")
    statistics = [mean, variance]

    def normalize(x: Tensor) -> Tensor:
        if not is_training:
            return nn.batch_normalization(x, mean, variance, offset, scale, epsilon)
        affine = [None if y is None else to_tensor(y, x.dtype) for y in (scale, offset)]
        y, *own = emit_all("training_batch_norm", x, *affine, float(epsilon))
        share = float(exponential_avg_factor)
        statistics[:] = [
            new if share == 1 else emit("moving_average", to_tensor(old, x.dtype), new, share)
            for old, new in zip(statistics, own, strict=True)
        ]
        return y

    y = layout.apply(normalize, values)
    mean, variance = (to_tensor(statistic, y.dtype) for statistic in statistics)
    return arithmetic.cast(y, given.dtype), mean, variance


@op("LRN")
def local_response_normalization(
    input: TensorLike,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    x = shaping.with_rank(to_tensor(input), 4)
    if depth_radius < 0:
        raise ValueError(f"depth_radius cannot be negative, but is {depth_radius}")
    return emit("local_response_norm", x, depth_radius, bias, alpha, beta, static=[0])
