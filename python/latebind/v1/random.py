"""tf.compat.v1.random"""

from ..random import *

# isort: split
from .._core.namespace import finish as _finish
from .._ops.graphs import set_random_seed as set_random_seed
from .._ops.legacy import multinomial as multinomial

_finish(__name__)
