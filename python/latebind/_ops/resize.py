"""Resizes images, with TensorFlow's choice of sample points."""

from typing import Any

from .._core import dtypes
from .._core.convert import invalid, to_integers, to_tensor
from .._core.emit import emit, op
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, shaping
from .images import to_images


class ResizeMethod:
    BILINEAR = "bilinear"
    NEAREST_NEIGHBOR = "nearest"
    BICUBIC = "bicubic"
    AREA = "area"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    GAUSSIAN = "gaussian"
    MITCHELLCUBIC = "mitchellcubic"


# What `late.resize` calls each method. TensorFlow 1 has the first four, and numbers them.
_METHODS = {
    "bilinear": "linear",
    "nearest": "nearest",
    "bicubic": "cubic",
    "area": "area",
    "lanczos3": "lanczos3",
    "lanczos5": "lanczos5",
    "gaussian": "gaussian",
    "mitchellcubic": "mitchell_cubic",
}


def _resize(
    method: str,
    x: Tensor,
    size: TensorLike,
    align_corners: bool,
    half_pixel_centers: bool,
    antialias: bool = False,
) -> Tensor:
    if align_corners and half_pixel_centers:
        raise invalid("align_corners and half_pixel_centers cannot both be set")
    options: dict[str, Any] = {"antialias": bool(antialias) and method not in ("nearest", "area")}
    if not half_pixel_centers:
        options["coordinates"] = "align_corners" if align_corners else "asymmetric"
    if method == "nearest" and not (align_corners or half_pixel_centers):
        options["rounding"] = "floor"
    if method == "bicubic" and not antialias:
        options["cubic_steps"] = 1024
        options |= {"exclude_outside": True} if half_pixel_centers else {"cubic_coefficient": -0.75}
    x = x if method == "nearest" else arithmetic.cast(x, dtypes.float32)
    return emit("resize", _METHODS[method], x, to_integers(size), [-3, -2], options, static=[1])


def _resize_op(method: str, called: str) -> Any:
    def apply(
        images: TensorLike,
        size: TensorLike,
        align_corners: bool = False,
        name: str | None = None,
        half_pixel_centers: bool = False,
    ) -> Tensor:
        x = shaping.with_rank(to_tensor(images), 4)
        return _resize(method, x, size, align_corners, half_pixel_centers)

    return op(called.title().replace("_", ""), called)(apply)


resize_bilinear = _resize_op("bilinear", "resize_bilinear")
resize_bicubic = _resize_op("bicubic", "resize_bicubic")
resize_nearest_neighbor = _resize_op("nearest", "resize_nearest_neighbor")


@op("ResizeArea")
def resize_area(
    images: TensorLike, size: TensorLike, align_corners: bool = False, name: str | None = None
) -> Tensor:
    return _resize("area", shaping.with_rank(to_tensor(images), 4), size, align_corners, False)


def _resize_any(
    method: str, images: TensorLike, size: TensorLike, keeps_ratio: bool, *options: bool
) -> Tensor:
    """Takes one image too."""
    x = to_images(images)
    if keeps_ratio:
        size = emit("fit_aspect_ratio", x, to_integers(size), static=[1])
    return _resize(method, x, size, *options)


@op("resize")
def resize(
    images: TensorLike,
    size: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    if method not in _METHODS:
        raise ValueError(f"the method must be one of {sorted(_METHODS)}, not {method!r}")
    return _resize_any(method, images, size, preserve_aspect_ratio, False, True, antialias)


class ResizeMethodV1:
    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = range(4)


@op("resize")
def resize_v1(
    images: TensorLike,
    size: TensorLike,
    method: int | str = ResizeMethodV1.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """As in TensorFlow 1, images whose size is known to be right keep their dtype."""
    names = list(_METHODS)[:4]
    methods: dict[Any, str] = dict([*zip(names, names, strict=True), *enumerate(names)])
    if method not in methods:
        raise ValueError(f"the method must be one of {list(methods)}, not {method!r}")
    x, sizes = to_tensor(images), shaping.items_of(size, 2)
    if all(isinstance(size, int) for size in sizes) and x.shape[-3:-1] == sizes:
        return x
    return _resize_any(methods[method], x, size, preserve_aspect_ratio, align_corners, False)
