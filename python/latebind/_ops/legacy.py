"""TensorFlow 1's forms of today's ops. Most differ only in the order and names of arguments."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._core import dtypes, graph
from .._core.convert import own_dtype, to_integers, to_tensor
from .._core.emit import emit, find_graph
from .._core.session import get_default_graph
from .._core.shapes import TensorShape
from .._core.tensor import Tensor, TensorLike
from . import (
    arithmetic,
    assertions,
    blocks,
    candidates,
    control_flow,
    convolution as convolutions,
    creation,
    graphs,
    indexing,
    initializers,
    linalg,
    masking,
    nn,
    pooling,
    random,
    reductions,
    segments,
    shaping,
    sorting,
    sparse,
    transposed,
)

# What an argument that changes no result is called today.
_MOOT = ""


def _adapt(function: Callable[..., Any], order: str, **today: str) -> Callable[..., Any]:
    """Returns `function` with the parameters `order`, of which some have other names `today`."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(x, kind, default=None) for x in order.split()])

    def apply(*args: Any, **kwargs: Any) -> Any:
        arguments = {}
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            if value is None or today.get(name) == _MOOT:
                continue
            if today.get(name, name) in arguments:
                raise ValueError(f"'{name}' is another name for an argument that is given too")
            arguments[today.get(name, name)] = value
        return function(**arguments)

    apply.__name__, apply.__doc__ = function.__name__, function.__doc__
    vars(apply)["__signature__"] = signature
    return apply


conv1d = _adapt(
    convolutions.conv1d,
    "value filters stride padding use_cudnn_on_gpu data_format name input dilations",
    value="input",
    use_cudnn_on_gpu=_MOOT,
)
conv2d = _adapt(
    convolutions.conv2d,
    "input filter strides padding use_cudnn_on_gpu data_format dilations name filters",
    filter="filters",
    use_cudnn_on_gpu=_MOOT,
)
conv3d = _adapt(
    convolutions.conv3d,
    "input filter strides padding data_format dilations name filters",
    filter="filters",
)
conv2d_transpose, conv3d_transpose = (
    _adapt(
        function,
        "value filter output_shape strides padding data_format name input filters dilations",
        value="input",
        filter="filters",
    )
    for function in (transposed.conv2d_transpose, transposed.conv3d_transpose)
)
convolution = _adapt(
    convolutions.convolution,
    "input filter padding strides dilation_rate name data_format filters dilations",
    filter="filters",
    dilation_rate="dilations",
)
depthwise_conv2d = _adapt(
    convolutions.depthwise_conv2d,
    "input filter strides padding rate name data_format dilations",
    rate="dilations",
)
separable_conv2d = _adapt(
    convolutions.separable_conv2d,
    "input depthwise_filter pointwise_filter strides padding rate name data_format dilations",
    rate="dilations",
)
max_pool, avg_pool = (
    _adapt(function, "value ksize strides padding data_format name input", value="input")
    for function in (pooling.max_pool2d, pooling.avg_pool2d)
)
pool = _adapt(
    pooling.pool,
    "input window_shape pooling_type padding dilation_rate strides name data_format dilations",
    dilation_rate="dilations",
)
depth_to_space, space_to_depth = (
    _adapt(function, "input block_size name data_format")
    for function in (blocks.depth_to_space, blocks.space_to_depth)
)
batch_to_space = _adapt(
    blocks.batch_to_space_nd, "input crops block_size name block_shape", block_size="block_shape"
)
space_to_batch = _adapt(
    blocks.space_to_batch_nd, "input paddings block_size name block_shape", block_size="block_shape"
)
extract_image_patches = _adapt(
    blocks.extract_patches, "images ksizes strides rates padding name sizes", ksizes="sizes"
)
boolean_mask = _adapt(masking.boolean_mask, "tensor mask name axis")
in_top_k = _adapt(sorting.in_top_k, "predictions targets k name")
reverse_sequence = _adapt(
    sorting.reverse_sequence,
    "input seq_lengths seq_axis batch_axis name seq_dim batch_dim",
    seq_dim="seq_axis",
    batch_dim="batch_axis",
)
sparse_segment_sum, sparse_segment_mean, sparse_segment_sqrt_n = (
    _adapt(function, "data indices segment_ids name num_segments")
    for function in (
        segments.sparse_segment_sum,
        segments.sparse_segment_mean,
        segments.sparse_segment_sqrt_n,
    )
)
convert_to_tensor = _adapt(
    creation.convert_to_tensor,
    "value dtype name preferred_dtype dtype_hint",
    preferred_dtype="dtype_hint",
)
zeros_like, ones_like = (
    _adapt(function, "tensor dtype name optimize", tensor="input", optimize=_MOOT)
    for function in (creation.zeros_like, creation.ones_like)
)
count_nonzero = _adapt(
    reductions.count_nonzero,
    "input_tensor axis keepdims dtype name reduction_indices keep_dims input",
    input_tensor="input",
    reduction_indices="axis",
    keep_dims="keepdims",
)
gather_nd = _adapt(indexing.gather_nd, "params indices name batch_dims")
crelu = _adapt(nn.crelu, "features name axis")
softmax_cross_entropy_with_logits_v2 = _adapt(
    nn.softmax_cross_entropy_with_logits, "labels logits axis name dim", dim="axis"
)
weighted_cross_entropy_with_logits = _adapt(
    nn.weighted_cross_entropy_with_logits, "labels logits pos_weight name targets", targets="labels"
)
softmax, log_softmax = (
    _adapt(function, "logits axis name dim", dim="axis")
    for function in (nn.softmax, nn.log_softmax)
)
norm = _adapt(linalg.norm, "tensor ord axis keepdims name keep_dims", keep_dims="keepdims")
expand_dims = _adapt(shaping.expand_dims, "input axis name dim", dim="axis")
squeeze = _adapt(shaping.squeeze, "input axis name squeeze_dims", squeeze_dims="axis")
transpose = _adapt(shaping.transpose, "a perm name conjugate")
pad = _adapt(shaping.pad, "tensor paddings mode name constant_values")
gather = _adapt(indexing.gather, "params indices validate_indices name axis batch_dims")
device = _adapt(graphs.device, "device_name_or_function", device_name_or_function="device_name")
multinomial = _adapt(
    random.categorical, "logits num_samples seed name output_dtype", output_dtype="dtype"
)
argmax, argmin, arg_max, arg_min = (
    _adapt(function, order, dimension="axis")
    for order in ("input axis name dimension output_type", "input dimension output_type name")
    for function in (reductions.argmax, reductions.argmin)
)


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    order = "input_tensor axis keepdims name reduction_indices keep_dims"
    return _adapt(function, order, reduction_indices="axis", keep_dims="keepdims")


reduce_sum = _reduction(reductions.reduce_sum)
reduce_prod = _reduction(reductions.reduce_prod)
reduce_mean = _reduction(reductions.reduce_mean)
reduce_min = _reduction(reductions.reduce_min)
reduce_max = _reduction(reductions.reduce_max)
reduce_all = _reduction(reductions.reduce_all)
reduce_any = _reduction(reductions.reduce_any)
reduce_logsumexp = _reduction(reductions.reduce_logsumexp)


def _assertion(function: Callable[..., Any], operands: str) -> Callable[..., Any]:
    has_summarize = "summarize" in inspect.signature(function).parameters

    @functools.wraps(function)
    def check(data: Any = None, message: Any = None, summarize: Any = None, **rest: Any) -> Any:
        if data is not None:
            message = assertions.Data([message or "", *data], summarize)
        if has_summarize:
            rest["summarize"] = summarize
        return function(message=message, **rest)

    return _adapt(check, f"{operands} data summarize message name")


assert_equal = _assertion(assertions.assert_equal, "x y")
assert_none_equal = _assertion(assertions.assert_none_equal, "x y")
assert_less = _assertion(assertions.assert_less, "x y")
assert_less_equal = _assertion(assertions.assert_less_equal, "x y")
assert_greater = _assertion(assertions.assert_greater, "x y")
assert_greater_equal = _assertion(assertions.assert_greater_equal, "x y")
assert_positive = _assertion(assertions.assert_positive, "x")
assert_negative = _assertion(assertions.assert_negative, "x")
assert_non_negative = _assertion(assertions.assert_non_negative, "x")
assert_non_positive = _assertion(assertions.assert_non_positive, "x")
assert_near = _assertion(assertions.assert_near, "x y rtol atol")
assert_rank = _assertion(assertions.assert_rank, "x rank")


def _caster(dtype: dtypes.DType) -> Any:
    return lambda x, name=None: arithmetic.cast(x, dtype, name)


to_float, to_double = _caster(dtypes.float32), _caster(dtypes.float64)
to_int32, to_int64 = _caster(dtypes.int32), _caster(dtypes.int64)


def constant(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str | None = None,
    verify_shape: bool = False,
) -> Tensor:
    """If the values run out before the shape is full, the last one repeats."""
    if shape is not None and not own_dtype(value) and (verify_shape or np.size(value) > 1):
        kind = dtype or creation.constant(value).dtype
        value = initializers.ConstantV1(value, verify_shape=verify_shape)(TensorShape(shape), kind)
        return (
            shaping.identity(value, name or "Const")
            if value.recipe
            else creation.constant(value, name=name)
        )
    return creation.constant(value, dtype, shape, name)


def shape(input: TensorLike, name: str | None = None, out_type: Any = None) -> Tensor:
    """A static shape is a constant, which a session computes with no feed."""
    x = creation.convert_to_tensor(input)
    if x.shape.is_fully_defined():
        return creation.constant(x.shape.as_list(), out_type or dtypes.int32, name=name or "Shape")
    return shaping.shape(x, out_type, name)


def size(input: TensorLike, name: str | None = None, out_type: Any = None) -> Tensor:
    return reductions.reduce_prod(shape(input, out_type=out_type), name=name or "Size")


def rank(input: TensorLike, name: str | None = None) -> Tensor:
    return size(shape(input), name or "Rank")


def _joined_ids(params: TensorLike, ids: TensorLike, partition_strategy: str) -> TensorLike:
    """Returns the rows that `ids` have once the tables are joined. "mod" deals them in turn."""
    if partition_strategy not in ("mod", "div"):
        raise ValueError(f"the partition_strategy must be 'mod' or 'div': {partition_strategy!r}")
    if partition_strategy == "div" or not isinstance(params, list | tuple) or len(params) < 2:
        return ids
    return emit("locate_dealt_rows", to_integers(ids), [*map(to_tensor, params)])


def embedding_lookup(
    params: TensorLike,
    ids: TensorLike,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: TensorLike = None,
) -> Tensor:
    return nn.embedding_lookup(params, _joined_ids(params, ids, partition_strategy), max_norm, name)


def embedding_lookup_sparse(
    params: TensorLike,
    sp_ids: sparse.SparseTensor,
    sp_weights: sparse.SparseTensor | None,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    ids = sp_ids.with_values(_joined_ids(params, sp_ids.values, partition_strategy))
    return sparse.embedding_lookup_sparse(params, ids, sp_weights, combiner, max_norm, name)


def _moments(name: str = "moments", keepdims: bool = False, **rest: Any) -> tuple[Tensor, Tensor]:
    """The results have TensorFlow's names, after which checkpoints name their moving averages."""
    with graph.name_scope(name):
        mean, variance = nn.moments(keepdims=keepdims, **rest)
        names = ("mean", "variance") if keepdims else ("Squeeze", "Squeeze")
        return shaping.identity(mean, names[0]), shaping.identity(variance, names[1])


moments = _adapt(_moments, "x axes shift name keep_dims keepdims", keep_dims="keepdims")


def _sampled_loss(function: Callable[..., Any], last: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def apply(weights: TensorLike, partition_strategy: str = "mod", **rest: Any) -> Any:
        if isinstance(weights, list | tuple) and len(weights) > 1 and partition_strategy != "div":
            raise NotImplementedError("a sampled loss takes several tables only with 'div'")
        return function(weights, **rest)

    first = "weights biases labels inputs num_sampled num_classes num_true sampled_values"
    return _adapt(apply, f"{first} remove_accidental_hits partition_strategy {last}")


nce_loss = _sampled_loss(candidates.nce_loss, "name")
sampled_softmax_loss = _sampled_loss(candidates.sampled_softmax_loss, "name seed")


def softmax_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    dim: int | None = None,
    name: str | None = None,
    axis: int | None = None,
) -> Any:
    """Unlike today's, it gives the labels no gradient."""
    fixed = shaping.stop_gradient(labels) if own_dtype(labels) else labels
    return softmax_cross_entropy_with_logits_v2(fixed, logits, axis, name, dim)


def _scalar(value: TensorLike) -> TensorLike:
    """A placeholder for a scalar often has no shape, and a library must know its rank."""
    is_unranked = isinstance(value, Tensor) and value.ndim is None
    return shaping.with_rank(value, 0) if is_unranked else value


def dropout(
    x: TensorLike,
    keep_prob: TensorLike = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: TensorLike = None,
) -> Tensor:
    if (keep_prob is None) == (rate is None):
        raise ValueError("dropout takes either a rate or a keep_prob")
    rate = 1.0 - _scalar(keep_prob) if rate is None else _scalar(rate)
    return nn.dropout(x, rate, noise_shape, seed, name)


def cond(
    pred: TensorLike,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Unless `strict`, a list of one result is unpacked."""
    branches = [true_fn or fn1, false_fn or fn2]
    if not strict:
        branches = [
            lambda branch=branch: control_flow.unwrap(control_flow.call_user(branch))
            for branch in branches
        ]
    return control_flow.cond(_scalar(pred), branches[0], branches[1], name)


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: TensorLike = None,
    return_same_structure: bool = False,
) -> Any:
    """Unless `return_same_structure`, a list of one result is unpacked."""
    result = control_flow.while_loop(
        cond,
        body,
        loop_vars,
        shape_invariants,
        back_prop=back_prop,
        maximum_iterations=maximum_iterations,
        name=name,
    )
    return result if return_same_structure else control_flow.unwrap(result)


@contextlib.contextmanager
def name_scope(
    name: str | None, default_name: str | None = None, values: Any = None
) -> Iterator[str]:
    owner = graph.state.graph or find_graph(values or ()) or get_default_graph()
    with (
        owner.as_default(),
        graph.name_scope((default_name if name is None else name) or "") as prefix,
    ):
        yield prefix
