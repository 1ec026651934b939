"""What a model does to its images before it looks at them. Each op takes one, or a batch."""

from typing import Any

from .._core import dtypes
from .._core.convert import invalid, rank_of, to_tensor
from .._core.emit import emit, op
from .._core.tensor import Tensor, TensorLike
from . import shaping


def to_images(image: TensorLike) -> Tensor:
    x = to_tensor(image)
    if rank_of(x) not in (3, 4):
        raise invalid(f"images must have rank 3 or 4, not shape {x.shape}")
    return x


@op("flip_left_right")
def flip_left_right(image: TensorLike) -> Tensor:
    return shaping.reverse(to_images(image), [-2])


@op("flip_up_down")
def flip_up_down(image: TensorLike) -> Tensor:
    return shaping.reverse(to_images(image), [-3])


@op("convert_image")
def convert_image_dtype(
    image: TensorLike, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """Floats span [0, 1], and integers all that their dtype holds above 0."""
    return emit("convert_intensities", to_tensor(image), dtypes.as_dtype(dtype), bool(saturate))


@op("rgb_to_grayscale")
def rgb_to_grayscale(images: TensorLike, name: str | None = None) -> Tensor:
    return emit("rgb_to_grayscale", to_tensor(images))


@op("per_image_standardization")
def per_image_standardization(image: TensorLike) -> Tensor:
    return emit("standardize_images", to_tensor(image))


@op("crop_to_bounding_box")
def crop_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    box = shaping.items_of([offset_height, offset_width, target_height, target_width], 4)
    return emit("crop_to_box", to_images(image), to_tensor(box), static=[1])


@op("pad_to_bounding_box")
def pad_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    box = shaping.items_of([offset_height, offset_width, target_height, target_width], 4)
    return emit("pad_to_box", to_images(image), to_tensor(box), static=[1])


@op("resize_image_with_crop_or_pad")
def resize_with_crop_or_pad(
    image: TensorLike, target_height: TensorLike, target_width: TensorLike
) -> Tensor:
    size = shaping.items_of([target_height, target_width], 2)
    return emit("crop_or_pad", to_images(image), to_tensor(size), static=[1])
