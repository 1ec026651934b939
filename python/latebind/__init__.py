"""TensorFlow 2's names, run as compiled code, with `export`, `compile` and `load` besides."""

from . import (
    bitwise as bitwise,
    compat as compat,
    debugging as debugging,
    dtypes as dtypes,
    errors as errors,
    image as image,
    initializers as initializers,
    keras as keras,
    linalg as linalg,
    math as math,
    nest as nest,
    nn as nn,
    random as random,
    signal as signal,
    sparse as sparse,
)
from ._compile import compile as compile
from ._core.dtypes import (
    DType as DType,
    as_dtype as as_dtype,
    bfloat16 as bfloat16,
    bool as bool,
    complex64 as complex64,
    complex128 as complex128,
    double as double,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    half as half,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
)
from ._core.entries import Entry as Entry
from ._core.export import export as export
from ._core.function import function as function
from ._core.graph import Graph as Graph, name_scope as name_scope
from ._core.isolation import isolate_extensions as _isolate_extensions
from ._core.loading import load as load
from ._core.module import Module as Module
from ._core.namespace import finish as _finish
from ._core.shapes import TensorShape as TensorShape, TensorSpec as TensorSpec
from ._core.slices import IndexedSlices as IndexedSlices
from ._core.tensor import Tensor as Tensor
from ._core.variable import Variable as Variable
from ._ops import (
    arithmetic as _arithmetic,
    blocks as _blocks,
    initializers as _initializers,
    operators as _operators,  # noqa: F401
)
from ._ops.arithmetic import (
    abs as abs,
    acos as acos,
    acosh as acosh,
    add as add,
    add_n as add_n,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atan2 as atan2,
    atanh as atanh,
    cast as cast,
    clip_by_value as clip_by_value,
    cos as cos,
    cosh as cosh,
    exp as exp,
    floor as floor,
    maximum as maximum,
    minimum as minimum,
    multiply as multiply,
    negative as negative,
    pow as pow,
    round as round,
    saturate_cast as saturate_cast,
    scalar_mul as scalar_mul,
    sigmoid as sigmoid,
    sign as sign,
    sin as sin,
    sinh as sinh,
    sqrt as sqrt,
    square as square,
    subtract as subtract,
    tan as tan,
    tanh as tanh,
    truediv as truediv,
    truncatediv as truncatediv,
    truncatemod as truncatemod,
)
from ._ops.assertions import (
    Assert as Assert,
    assert_equal as assert_equal,
    assert_greater as assert_greater,
    assert_less as assert_less,
    assert_rank as assert_rank,
)
from ._ops.blocks import space_to_batch_nd as space_to_batch_nd
from ._ops.complex import complex as complex
from ._ops.control_flow import (
    case as case,
    cond as cond,
    switch_case as switch_case,
    while_loop as while_loop,
)
from ._ops.creation import (
    constant as constant,
    convert_to_tensor as convert_to_tensor,
    eye as eye,
    fill as fill,
    linspace as linspace,
    meshgrid as meshgrid,
    one_hot as one_hot,
    ones as ones,
    ones_like as ones_like,
    range as range,
    sequence_mask as sequence_mask,
    zeros as zeros,
    zeros_like as zeros_like,
)
from ._ops.custom_gradient import (
    custom_gradient as custom_gradient,
    grad_pass_through as grad_pass_through,
)
from ._ops.functional import foldl as foldl, foldr as foldr, map_fn as map_fn, scan as scan
from ._ops.gradients import UnconnectedGradients as UnconnectedGradients, gradients as gradients
from ._ops.graphs import (
    control_dependencies as control_dependencies,
    device as device,
    executing_eagerly as executing_eagerly,
    get_static_value as get_static_value,
    group as group,
    init_scope as init_scope,
    is_tensor as is_tensor,
    no_op as no_op,
)
from ._ops.indexing import (
    gather as gather,
    gather_nd as gather_nd,
    slice as slice,
    strided_slice as strided_slice,
)
from ._ops.linalg import (
    clip_by_global_norm as clip_by_global_norm,
    clip_by_norm as clip_by_norm,
    einsum as einsum,
    matmul as matmul,
    norm as norm,
    tensordot as tensordot,
)
from ._ops.logic import (
    equal as equal,
    greater as greater,
    greater_equal as greater_equal,
    less as less,
    less_equal as less_equal,
    logical_and as logical_and,
    logical_not as logical_not,
    logical_or as logical_or,
    not_equal as not_equal,
    where as where,
)
from ._ops.masking import (
    boolean_mask as boolean_mask,
    dynamic_partition as dynamic_partition,
    unique as unique,
    unique_with_counts as unique_with_counts,
)
from ._ops.reductions import (
    argmax as argmax,
    argmin as argmin,
    cumsum as cumsum,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
)
from ._ops.scatter import (
    dynamic_stitch as dynamic_stitch,
    repeat as repeat,
    scatter_nd as scatter_nd,
    tensor_scatter_nd_add as tensor_scatter_nd_add,
    tensor_scatter_nd_max as tensor_scatter_nd_max,
    tensor_scatter_nd_min as tensor_scatter_nd_min,
    tensor_scatter_nd_sub as tensor_scatter_nd_sub,
    tensor_scatter_nd_update as tensor_scatter_nd_update,
)
from ._ops.shaping import (
    broadcast_dynamic_shape as broadcast_dynamic_shape,
    broadcast_static_shape as broadcast_static_shape,
    broadcast_to as broadcast_to,
    concat as concat,
    ensure_shape as ensure_shape,
    expand_dims as expand_dims,
    identity as identity,
    identity_n as identity_n,
    pad as pad,
    rank as rank,
    reshape as reshape,
    reverse as reverse,
    roll as roll,
    shape as shape,
    shape_n as shape_n,
    size as size,
    split as split,
    squeeze as squeeze,
    stack as stack,
    stop_gradient as stop_gradient,
    tile as tile,
    transpose as transpose,
    unstack as unstack,
)
from ._ops.sorting import (
    argsort as argsort,
    reverse_sequence as reverse_sequence,
    searchsorted as searchsorted,
    sort as sort,
)
from ._ops.sparse import SparseTensor as SparseTensor
from ._ops.tape import GradientTape as GradientTape
from ._ops.tensor_array import TensorArray as TensorArray
from ._weights import load_weights as load_weights, save_weights as save_weights

divide = _arithmetic.truediv
realdiv = _arithmetic.truediv
constant_initializer = _initializers.Constant
ones_initializer = _initializers.Ones
zeros_initializer = _initializers.Zeros
random_normal_initializer = _initializers.RandomNormal
random_uniform_initializer = _initializers.RandomUniform
newaxis = None
batch_to_space = _blocks.batch_to_space_nd
space_to_batch = _blocks.space_to_batch_nd

__version__ = "0.1.0"

_isolate_extensions()
_finish(__name__)
