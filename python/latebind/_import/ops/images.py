"""Images"""

from typing import Any

from ..._core import dtypes
from ..._core.convert import static_ints, static_value
from ..._core.tensor import Tensor
from ..._ops import arithmetic, creation, indexing, logic, reductions, resize, shaping
from ..nodes import Node, Unsupported
from .table import same_as, translates

same_as(
    __name__,
    {
        "ResizeBicubic": resize.resize_bicubic,
        "ResizeBilinear": resize.resize_bilinear,
        "ResizeNearestNeighbor": resize.resize_nearest_neighbor,
    },
    *("align_corners", "half_pixel_centers"),
)
same_as(__name__, {"ResizeArea": resize.resize_area}, "align_corners")


@translates("AdjustContrastv2")
def _contrast(node: Node, images: Tensor, factor: Tensor) -> Any:
    mean = reductions.reduce_mean(images, [-3, -2], keepdims=True)
    return (images - mean) * factor + mean


@translates("RGBToHSV")
def _to_hsv(node: Node, images: Tensor) -> Tensor:
    red, green, blue = shaping.unstack(images, 3, -1)
    value = reductions.reduce_max(images, -1)
    spread = value - reductions.reduce_min(images, -1)
    sixths = logic.where(
        logic.equal(red, value),
        (green - blue) / spread,
        logic.where(
            logic.equal(green, value), (blue - red) / spread + 2, (red - green) / spread + 4
        ),
    )
    hue = logic.where(spread > 0, logic.where(sixths < 0, sixths + 6, sixths) / 6, 0.0)
    return shaping.stack([hue, logic.where(value > 0, spread / value, 0.0), value], -1)


@translates("HSVToRGB")
def _to_rgb(node: Node, images: Tensor) -> Tensor:
    hue, saturation, value = shaping.unstack(images, 3, -1)
    ramps = [abs(hue * 6 - 3) - 1, 2 - abs(hue * 6 - 2), 2 - abs(hue * 6 - 4)]
    shares = [1 - saturation + saturation * arithmetic.clip_by_value(x, 0, 1) for x in ramps]
    return shaping.stack([share * value for share in shares], -1)


@translates("AdjustHue")
def _hue(node: Node, images: Tensor, turn: Tensor) -> Any:
    # The hue turns within each pixel's own range, which may be below zero.
    least = reductions.reduce_min(images, -1, keepdims=True)
    hue, saturation, value = shaping.unstack(_to_hsv(node, images - least), 3, -1)
    return _to_rgb(node, shaping.stack([(hue + turn) % 1, saturation, value], -1)) + least


@translates("AdjustSaturation")
def _saturation(node: Node, images: Tensor, factor: Tensor) -> Tensor:
    hue, saturation, value = shaping.unstack(_to_hsv(node, images), 3, -1)
    saturation = arithmetic.clip_by_value(saturation * factor, 0, 1)
    return _to_rgb(node, shaping.stack([hue, saturation, value], -1))


def _sample_points(start: Tensor, end: Tensor, count: int, size: Any) -> Any:
    """Returns [boxes, count] positions, in pixels."""
    last = arithmetic.cast(size - 1, dtypes.float32)
    if count == 1:
        return (0.5 * (start + end) * last)[:, None]
    steps = creation.range(count, dtype=dtypes.float32)
    return (start * last)[:, None] + steps * ((end - start) * last / (count - 1))[:, None]


@translates("CropAndResize")
def _crop(node: Node, images: Tensor, boxes: Tensor, owners: Tensor, size: Tensor) -> Any:
    _, height, width, channels = shaping.sizes_of(images)
    top, left, bottom, right = shaping.unstack(boxes, 4, 1)
    row_count, column_count = static_ints(size, "crop_size")
    y = _sample_points(top, bottom, row_count, height)[:, :, None, None]
    x = _sample_points(left, right, column_count, width)[:, None, :, None]
    pixels = shaping.reshape(arithmetic.cast(images, dtypes.float32), [-1, channels])

    def at(row: Tensor, column: Tensor) -> Tensor:
        i, j = (
            arithmetic.clip_by_value(arithmetic.cast(place[..., 0], dtypes.int32), 0, limit - 1)
            for place, limit in ((row, height), (column, width))
        )
        return indexing.gather(pixels, (owners[:, None, None] * height + i) * width + j)

    def along(row: Tensor) -> Any:
        first = at(row, arithmetic.floor(x))
        return first + (at(row, arithmetic.ceil(x)) - first) * (x - arithmetic.floor(x))

    if node.choose("method", "bilinear", "nearest") == "nearest":
        values = at(arithmetic.floor(y + 0.5), arithmetic.floor(x + 0.5))
    else:
        above = along(arithmetic.floor(y))
        values = above + (along(arithmetic.ceil(y)) - above) * (y - arithmetic.floor(y))
    last_row, last_column = (arithmetic.cast(n - 1, dtypes.float32) for n in (height, width))
    is_inside = (y >= 0) & (y <= last_row) & (x >= 0) & (x <= last_column)
    return logic.where(is_inside, values, node["extrapolation_value"])


@translates("ScaleAndTranslate")
def _scale(node: Node, images: Tensor, size: Tensor, scale: Tensor, translation: Tensor) -> Tensor:
    offsets = static_value(translation)
    if offsets is None or offsets.any():
        raise Unsupported("only a translation of 0 is supported")
    old, new = (arithmetic.cast(x, dtypes.float32) for x in (shaping.shape(images)[1:3], size))
    logic.require(
        abs(scale - new / old) <= 1e-6 * scale, "the scale must be the ratio of the sizes"
    )
    kernel = node["kernel_type"]
    method = {"triangle": "bilinear", "keyscubic": "bicubic"}.get(kernel, kernel)
    return resize.resize(images, size, method, antialias=node["antialias"])
