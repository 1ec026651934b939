"""tf.compat.v1.image"""

from ..image import *

# isort: split
from .._core.namespace import finish as _finish
from .._ops import images as _images, resize as _resize
from .._ops.legacy import extract_image_patches as extract_image_patches
from .._ops.resize import (
    resize_area as resize_area,
    resize_bicubic as resize_bicubic,
    resize_bilinear as resize_bilinear,
    resize_nearest_neighbor as resize_nearest_neighbor,
)

ResizeMethod = _resize.ResizeMethodV1
resize = _resize.resize_v1
resize_image_with_crop_or_pad = _images.resize_with_crop_or_pad
resize_images = _resize.resize_v1

_finish(__name__)
