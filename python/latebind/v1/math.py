"""tf.compat.v1.math"""

from ..math import *

# isort: split
from .._core.namespace import finish as _finish
from .._ops.legacy import (
    argmax as argmax,
    argmin as argmin,
    count_nonzero as count_nonzero,
    in_top_k as in_top_k,
    log_softmax as log_softmax,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
    softmax as softmax,
)

_finish(__name__)
