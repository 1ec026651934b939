"""Fourier transforms of the last dims of a tensor."""

from typing import Any

from .._core import dtypes
from .._core.convert import invalid, rank_of, static_ints, to_tensor
from .._core.emit import emit, emit_all, op
from .._core.tensor import Tensor, TensorLike
from . import shaping
from .complex import Complex, is_complex, to_complex


def _lengths(x: Any, count: int, given: TensorLike, is_half: bool = False) -> list[int]:
    if rank_of(x) < count:
        raise invalid(f"cannot transform {count} dims of shape {x.shape}")
    lengths = shaping.sizes_of(x)[-count:] if given is None else static_ints(given, "fft_length")
    if not all(isinstance(length, int) for length in lengths):
        raise invalid(f"the length of a transform must be known while building, not {x.shape}")
    if given is None and is_half:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if len(lengths) != count or min(lengths) < 1:
        raise invalid(f"a transform of {count} dims needs as many positive lengths, not {lengths}")
    return lengths


def to_signal(input: TensorLike) -> Tensor:
    x = to_tensor(input)
    if x.dtype not in (dtypes.float32, dtypes.float64):
        raise invalid(f"a real transform takes float32 or float64, not {x.dtype.name}", TypeError)
    return x


def to_spectrum(input: Any) -> Complex:
    if not is_complex(input):
        raise invalid("this transform takes a complex tensor; use tf.cast", TypeError)
    return to_complex(input)


def _finish(function: Any, name: str, count: int) -> Any:
    name += f"{count}d" * (count > 1)
    function.__doc__ = "The lengths must be known while building."
    return op(name, name)(function)


def _fft(name: str, function: str, count: int) -> Any:
    def apply(input: Any, name: str | None = None) -> Complex:
        z = to_spectrum(input)
        return Complex(*emit_all(function, z.parts, _lengths(z, count, None)))

    return _finish(apply, name, count)


def _rfft(count: int) -> Any:
    def apply(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Any:
        x = to_signal(input_tensor)
        return Complex(*emit_all("real_fft", x, _lengths(x, count, fft_length)))

    return _finish(apply, "rfft", count)


def _irfft(count: int) -> Any:
    def apply(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Any:
        z = to_spectrum(input_tensor)
        lengths = _lengths(z, count, fft_length, is_half=True)
        return emit("inverse_real_fft", z.parts, lengths)

    return _finish(apply, "irfft", count)


fft, fft2d, fft3d = (_fft("fft", "fft", count) for count in (1, 2, 3))
ifft, ifft2d, ifft3d = (_fft("ifft", "inverse_fft", count) for count in (1, 2, 3))
rfft, rfft2d, rfft3d = map(_rfft, (1, 2, 3))
irfft, irfft2d, irfft3d = map(_irfft, (1, 2, 3))
