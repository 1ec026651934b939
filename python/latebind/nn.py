"""tf.nn"""

from ._core.namespace import finish as _finish
from ._ops import blocks as _blocks, nn as _nn, normalization as _normalization
from ._ops.arithmetic import sigmoid as sigmoid, softplus as softplus, tanh as tanh
from ._ops.blocks import depth_to_space as depth_to_space, space_to_depth as space_to_depth
from ._ops.candidates import (
    nce_loss as nce_loss,
    sampled_softmax_loss as sampled_softmax_loss,
)
from ._ops.convolution import (
    atrous_conv2d as atrous_conv2d,
    conv1d as conv1d,
    conv2d as conv2d,
    conv3d as conv3d,
    convolution as convolution,
    depthwise_conv2d as depthwise_conv2d,
    separable_conv2d as separable_conv2d,
)
from ._ops.linalg import l2_normalize as l2_normalize
from ._ops.nn import (
    batch_normalization as batch_normalization,
    bias_add as bias_add,
    crelu as crelu,
    dropout as dropout,
    elu as elu,
    embedding_lookup as embedding_lookup,
    gelu as gelu,
    l2_loss as l2_loss,
    leaky_relu as leaky_relu,
    log_poisson_loss as log_poisson_loss,
    log_softmax as log_softmax,
    moments as moments,
    relu as relu,
    relu6 as relu6,
    selu as selu,
    sigmoid_cross_entropy_with_logits as sigmoid_cross_entropy_with_logits,
    silu as silu,
    softmax as softmax,
    softmax_cross_entropy_with_logits as softmax_cross_entropy_with_logits,
    softsign as softsign,
    sparse_softmax_cross_entropy_with_logits as sparse_softmax_cross_entropy_with_logits,
    weighted_cross_entropy_with_logits as weighted_cross_entropy_with_logits,
)
from ._ops.normalization import local_response_normalization as local_response_normalization
from ._ops.pooling import (
    avg_pool as avg_pool,
    avg_pool1d as avg_pool1d,
    avg_pool2d as avg_pool2d,
    avg_pool3d as avg_pool3d,
    max_pool as max_pool,
    max_pool1d as max_pool1d,
    max_pool2d as max_pool2d,
    max_pool3d as max_pool3d,
    pool as pool,
)
from ._ops.reductions import (
    zero_fraction as zero_fraction,
)
from ._ops.sorting import in_top_k as in_top_k, top_k as top_k
from ._ops.sparse import embedding_lookup_sparse as embedding_lookup_sparse
from ._ops.transposed import (
    atrous_conv2d_transpose as atrous_conv2d_transpose,
    conv1d_transpose as conv1d_transpose,
    conv2d_transpose as conv2d_transpose,
    conv3d_transpose as conv3d_transpose,
    conv_transpose as conv_transpose,
)

swish = _nn.silu
lrn = _normalization.local_response_normalization
space_to_batch = _blocks.space_to_batch_nd

_finish(__name__)
