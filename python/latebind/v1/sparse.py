"""tf.compat.v1.sparse"""

from ..sparse import *

# isort: split
from .._core.namespace import finish as _finish
from .._ops import legacy as _legacy, sparse as _sparse

matmul = _sparse.sparse_dense_matmul
placeholder = _sparse.sparse_placeholder
segment_sum = _legacy.sparse_segment_sum
segment_mean = _legacy.sparse_segment_mean
segment_sqrt_n = _legacy.sparse_segment_sqrt_n

_finish(__name__)
