"""tf.compat.v1.nn"""

from ...nn import *

# isort: split
from ..._core.namespace import finish as _finish
from ..._layers.rnn import (
    bidirectional_dynamic_rnn as bidirectional_dynamic_rnn,
    dynamic_rnn as dynamic_rnn,
    static_bidirectional_rnn as static_bidirectional_rnn,
    static_rnn as static_rnn,
)
from ..._ops import pooling as _pooling
from ..._ops.candidates import (
    log_uniform_candidate_sampler as log_uniform_candidate_sampler,
    uniform_candidate_sampler as uniform_candidate_sampler,
)
from ..._ops.legacy import (
    avg_pool as avg_pool,
    conv1d as conv1d,
    conv2d as conv2d,
    conv2d_transpose as conv2d_transpose,
    conv3d as conv3d,
    conv3d_transpose as conv3d_transpose,
    convolution as convolution,
    crelu as crelu,
    depth_to_space as depth_to_space,
    depthwise_conv2d as depthwise_conv2d,
    dropout as dropout,
    embedding_lookup as embedding_lookup,
    embedding_lookup_sparse as embedding_lookup_sparse,
    in_top_k as in_top_k,
    log_softmax as log_softmax,
    max_pool as max_pool,
    moments as moments,
    nce_loss as nce_loss,
    pool as pool,
    sampled_softmax_loss as sampled_softmax_loss,
    separable_conv2d as separable_conv2d,
    softmax as softmax,
    softmax_cross_entropy_with_logits as softmax_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2 as softmax_cross_entropy_with_logits_v2,
    space_to_batch as space_to_batch,
    space_to_depth as space_to_depth,
    weighted_cross_entropy_with_logits as weighted_cross_entropy_with_logits,
)
from ..._ops.nn import (
    relu_layer as relu_layer,
    xw_plus_b as xw_plus_b,
)
from ..._ops.normalization import fused_batch_norm as fused_batch_norm
from . import rnn_cell as rnn_cell

avg_pool2d = avg_pool
max_pool_v2 = _pooling.max_pool
avg_pool_v2 = _pooling.avg_pool

_finish(__name__)
