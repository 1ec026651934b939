"""tf.image"""

from ._core.namespace import finish as _finish
from ._ops.blocks import extract_patches as extract_patches
from ._ops.images import (
    convert_image_dtype as convert_image_dtype,
    crop_to_bounding_box as crop_to_bounding_box,
    flip_left_right as flip_left_right,
    flip_up_down as flip_up_down,
    pad_to_bounding_box as pad_to_bounding_box,
    per_image_standardization as per_image_standardization,
    resize_with_crop_or_pad as resize_with_crop_or_pad,
    rgb_to_grayscale as rgb_to_grayscale,
)
from ._ops.resize import ResizeMethod as ResizeMethod, resize as resize

_finish(__name__)
