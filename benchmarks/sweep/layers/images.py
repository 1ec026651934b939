"""Resizing, colors, and the boxes of object detectors."""

from typing import Any

import numpy as np
import tensorflow as tf

from ..inputs import FEATURES, Dim, Input, below, then, uniform
from ..layer import layer, op

# tf2onnx turns a size into a float scale, which is exact for these.
_PHOTO = uniform(0, 1, 1, (128, 1024), (128, 2048), 3)
_IMAGE = uniform(0, 1, 1, (32, 512), (32, 512), 3)
_CANDIDATES = (100, 5000)


def _boxes(*dims: Dim) -> Input:
    def to_corners(x: Any) -> Any:
        return np.concatenate([x[..., :2] * 0.7, x[..., :2] * 0.7 + 0.1 + x[..., 2:] * 0.2], -1)

    return then(uniform(0, 1, *dims, 4), to_corners)


for title in ("ResizeBicubic", "ResizeBilinear", "ResizeNearestNeighbor"):
    op(title, _PHOTO, [224, 224], half_pixel_centers=True)
for title, method in {"ResizeBilinear": "bilinear", "ResizeNearestNeighbor": "nearest"}.items():
    layer(
        f"{title}: doubling",
        lambda x, method=method: tf.image.resize(x, 2 * tf.shape(x)[1:3], method),
        FEATURES,
    )
op("ResizeArea", _PHOTO, [224, 224])
layer("ScaleAndTranslate", lambda x: tf.image.resize(x, [224, 224], antialias=True), _PHOTO)
op("CropAndResize", FEATURES, _boxes((4, 300)), below(1, (4, 300)), [7, 7])

op("AdjustContrastv2", _IMAGE, 1.5)
op("AdjustHue", _IMAGE, 0.2)
op("AdjustSaturation", _IMAGE, 1.5)
op("HSVToRGB", _IMAGE)
op("RGBToHSV", _IMAGE)

_SCORES = uniform(0, 1, _CANDIDATES)
op("NonMaxSuppression", _boxes(_CANDIDATES), _SCORES, 100)
op("NonMaxSuppressionV3 NonMaxSuppressionV2", _boxes(_CANDIDATES), _SCORES, 100, 0.5, 0.3)
op("NonMaxSuppressionV4", _boxes(_CANDIDATES), _SCORES, 100, 0.5, 0.3, pad_to_max_output_size=True)
op("NonMaxSuppressionV5", _boxes(_CANDIDATES), _SCORES, 100, 0.5, 0.3, 0.5)
op(
    "NonMaxSuppressionWithOverlaps",
    then(uniform(0, 1, (100, 1000), (100, 1000)), lambda x: (x * x.T) ** 8),
    *(uniform(0, 1, (100, 1000)), 100, 0.5, 0.3),
)
op(
    "CombinedNonMaxSuppression",
    *(_boxes(1, (100, 2000), 1), then(uniform(0, 1, 1, (100, 2000), 20), lambda x: x**8)),
    *(20, 100, 0.5, 0.3),
)
