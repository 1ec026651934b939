"""The initializers and regularizers of tf.keras. Keras models are imported from their files."""

from .. import initializers as initializers
from .._core.namespace import finish as _finish
from . import regularizers as regularizers

_finish(__name__)
