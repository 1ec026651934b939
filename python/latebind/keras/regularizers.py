"""tf.keras.regularizers"""

from .._core.namespace import finish as _finish
from .._ops.regularizers import (
    L1 as L1,
    L1L2 as L1L2,
    L2 as L2,
    Regularizer as Regularizer,
    l1_l2 as l1_l2,
)

l1 = L1
l2 = L2

_finish(__name__)
