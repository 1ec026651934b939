"""TensorFlow 1's names. Ops build a graph, which a Session runs."""

from importlib import import_module as _import

from .. import *
from .._core import graph as _graph, scopes as _scopes, session as _session, shapes as _shapes
from .._core.errors import OpError as OpError
from .._core.namespace import finish as _finish
from .._core.scopes import (
    AUTO_REUSE as AUTO_REUSE,
    VariableScope as VariableScope,
    get_local_variable as get_local_variable,
    get_variable as get_variable,
    get_variable_scope as get_variable_scope,
    make_template as make_template,
    variable_scope as variable_scope,
)
from .._core.session import (
    InteractiveSession as InteractiveSession,
    Session as Session,
    get_default_graph as get_default_graph,
    reset_default_graph as reset_default_graph,
)
from .._core.shapes import (
    Dimension as Dimension,
    dimension_value as dimension_value,
)
from .._ops import (
    arithmetic as _arithmetic,
    creation as _creation,
    graphs as _graphs,
    initializers as _initializers,
    linalg as _linalg,
    logic as _logic,
    random as _random,
    sparse as _sparse,
    tensor_array as _tensor_array,
)
from .._ops.arithmetic import (
    ceil as ceil,
    div as div,
    erf as erf,
    erfc as erfc,
    expm1 as expm1,
    floordiv as floordiv,
    floormod as floormod,
    log as log,
    log1p as log1p,
    log_sigmoid as log_sigmoid,
    reciprocal as reciprocal,
    rsqrt as rsqrt,
    squared_difference as squared_difference,
)
from .._ops.assertions import (
    check_numerics as check_numerics,
)
from .._ops.blocks import batch_to_space_nd as batch_to_space_nd
from .._ops.complex import angle as angle, conj as conj, imag as imag, real as real
from .._ops.fourier import (
    fft as fft,
    fft2d as fft2d,
    fft3d as fft3d,
    ifft as ifft,
    ifft2d as ifft2d,
    ifft3d as ifft3d,
)
from .._ops.graphs import (
    GraphKeys as GraphKeys,
    add_to_collection as add_to_collection,
    add_to_collections as add_to_collections,
    assign as assign,
    assign_add as assign_add,
    assign_sub as assign_sub,
    disable_eager_execution as disable_eager_execution,
    get_collection as get_collection,
    get_collection_ref as get_collection_ref,
    get_default_session as get_default_session,
    global_variables as global_variables,
    global_variables_initializer as global_variables_initializer,
    local_variables as local_variables,
    local_variables_initializer as local_variables_initializer,
    moving_average_variables as moving_average_variables,
    placeholder as placeholder,
    placeholder_with_default as placeholder_with_default,
    set_random_seed as set_random_seed,
    trainable_variables as trainable_variables,
    variables_initializer as variables_initializer,
)
from .._ops.legacy import (
    arg_max as arg_max,
    arg_min as arg_min,
    argmax as argmax,
    argmin as argmin,
    assert_equal as assert_equal,
    assert_greater as assert_greater,
    assert_greater_equal as assert_greater_equal,
    assert_less as assert_less,
    assert_less_equal as assert_less_equal,
    assert_near as assert_near,
    assert_negative as assert_negative,
    assert_non_negative as assert_non_negative,
    assert_non_positive as assert_non_positive,
    assert_none_equal as assert_none_equal,
    assert_positive as assert_positive,
    assert_rank as assert_rank,
    batch_to_space as batch_to_space,
    boolean_mask as boolean_mask,
    cond as cond,
    constant as constant,
    convert_to_tensor as convert_to_tensor,
    count_nonzero as count_nonzero,
    depth_to_space as depth_to_space,
    device as device,
    expand_dims as expand_dims,
    extract_image_patches as extract_image_patches,
    gather as gather,
    gather_nd as gather_nd,
    multinomial as multinomial,
    name_scope as name_scope,
    norm as norm,
    ones_like as ones_like,
    pad as pad,
    rank as rank,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
    reverse_sequence as reverse_sequence,
    shape as shape,
    size as size,
    space_to_batch as space_to_batch,
    space_to_depth as space_to_depth,
    sparse_segment_mean as sparse_segment_mean,
    sparse_segment_sqrt_n as sparse_segment_sqrt_n,
    sparse_segment_sum as sparse_segment_sum,
    squeeze as squeeze,
    to_double as to_double,
    to_float as to_float,
    to_int32 as to_int32,
    to_int64 as to_int64,
    transpose as transpose,
    while_loop as while_loop,
    zeros_like as zeros_like,
)
from .._ops.linalg import (
    cross as cross,
    global_norm as global_norm,
    matrix_transpose as matrix_transpose,
    trace as trace,
)
from .._ops.logic import (
    is_finite as is_finite,
    is_inf as is_inf,
    is_nan as is_nan,
    logical_xor as logical_xor,
)
from .._ops.random import truncated_normal as truncated_normal
from .._ops.reductions import cumprod as cumprod
from .._ops.scatter import bincount as bincount, invert_permutation as invert_permutation
from .._ops.segments import (
    segment_max as segment_max,
    segment_mean as segment_mean,
    segment_min as segment_min,
    segment_prod as segment_prod,
    segment_sum as segment_sum,
    unsorted_segment_max as unsorted_segment_max,
    unsorted_segment_mean as unsorted_segment_mean,
    unsorted_segment_min as unsorted_segment_min,
    unsorted_segment_prod as unsorted_segment_prod,
    unsorted_segment_sqrt_n as unsorted_segment_sqrt_n,
    unsorted_segment_sum as unsorted_segment_sum,
)
from .._ops.sparse import (
    SparseTensorValue as SparseTensorValue,
    sparse_placeholder as sparse_placeholder,
)
from .._ops.variables import (
    scatter_add as scatter_add,
    scatter_nd_add as scatter_nd_add,
    scatter_nd_sub as scatter_nd_sub,
    scatter_nd_update as scatter_nd_update,
    scatter_sub as scatter_sub,
    scatter_update as scatter_update,
)
from .._training.optimizer import AggregationMethod as AggregationMethod

Variable = _scopes.VariableV1
Graph = _session.GraphV1
TensorShape = _shapes.ShapeV1
TensorArray = _tensor_array.TensorArrayV1
Operation = _graph.Node
disable_v2_behavior = _graphs.disable_eager_execution
initialize_all_variables = _graphs.global_variables_initializer
all_variables = _graphs.global_variables
diag = _linalg.tensor_diag
random_shuffle = _random.shuffle
lin_space = _creation.linspace
mod = _arithmetic.floormod
rint = _arithmetic.round
div_no_nan = _arithmetic.divide_no_nan
floor_div = _arithmetic.floordiv
where = _logic.where_v1
where_v2 = _logic.where
matrix_band_part = _linalg.band_part
matrix_diag = _linalg.diag
matrix_diag_part = _linalg.diag_part
matrix_set_diag = _linalg.set_diag
random_normal = _random.normal
random_uniform = _random.uniform
random_normal_initializer = _initializers.RandomNormalV1
random_uniform_initializer = _initializers.RandomUniformV1
constant_initializer = _initializers.ConstantV1
truncated_normal_initializer = _initializers.TruncatedNormalV1
uniform_unit_scaling_initializer = _initializers.UniformUnitScaling
variance_scaling_initializer = _initializers.VarianceScaling
glorot_uniform_initializer = _initializers.GlorotUniform
glorot_normal_initializer = _initializers.GlorotNormal
orthogonal_initializer = _initializers.Orthogonal
sparse_tensor_dense_matmul = _sparse.sparse_dense_matmul
sparse_tensor_to_dense = _sparse.to_dense
sparse_reorder = _sparse.reorder
sparse_reshape = _sparse.reshape
sparse_retain = _sparse.retain
sparse_transpose = _sparse.transpose

# `from . import math` would find the name that the first import has brought.
for _name in (
    "debugging",
    "image",
    "initializers",
    "layers",
    "linalg",
    "losses",
    "math",
    "nn",
    "random",
    "signal",
    "sparse",
    "train",
):
    _import(f".{_name}", __name__)
spectral = vars()["signal"]

_finish(__name__)
