"""Fourier transforms of the last dims of a tensor."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.convert import invalid, rank_of, static_ints, to_tensor
from .._core.emit import op
from .._core.tensor import Tensor, TensorLike
from . import linalg, shaping
from .complex import Complex, conj, is_complex, to_complex
from .fourier_plan import Plan
from .windows import at_least

# A transform's tables are made while building, and grow with its length.
_MAX_LENGTH = 1 << 22


def _chirp_transform(z: Complex, length: int) -> Complex:
    """Bluestein's transform of any length, as a convolution of a length with many factors."""
    size = 1 << (2 * length - 2).bit_length()
    chirp = np.exp(-1j * np.pi * (np.arange(length) ** 2 % (2 * length)) / length)
    kernel = np.concatenate([chirp, np.zeros(size - 2 * length + 1), chirp[:0:-1]]).conj()
    spectrum = _transform(_fit(z * chirp, size), size) * (np.fft.fft(kernel) / size)
    return conj(_transform(conj(spectrum), size))[..., :length] * chirp  # type: ignore[no-any-return]


def _side_by_side(z: Complex) -> Tensor:
    return shaping.concat(list(z.parts), 1)


def _transform(z: Complex, length: int) -> Complex:
    """Transforms each row of a matrix."""
    plan = Plan(length, is_real=False)
    return plan.forward(_side_by_side(z)) if plan.is_possible else _chirp_transform(z, length)


def _fit(x: Any, length: int) -> Any:
    """Cuts the last axis to `length`, or pads it with zeros."""
    sizes = shaping.sizes_of(x)
    missing = at_least(length - sizes[-1], 0)
    if not isinstance(missing, int) or missing:
        x = shaping.pad(x, [[0, 0]] * (len(sizes) - 1) + [[0, missing]])
    return shaping.reshape(x[..., :length], [*sizes[:-1], length])


def _by_rows(apply: Callable[[Any], Any], x: Any, length: int) -> Any:
    """Applies a function of a matrix along the last axis, which it first fits to `length`."""
    batch = shaping.sizes_of(x)[:-1]
    result = apply(shaping.reshape(_fit(x, length), [math.prod(batch), length]))
    return shaping.reshape(result, [*batch, shaping.size_of(result, 1)])


def _forward(z: Complex, length: int) -> Complex:
    return _by_rows(lambda rows: _transform(rows, length), z, length)  # type: ignore[no-any-return]


def _backward(z: Complex, length: int) -> Complex:
    result = _forward(conj(z), length)
    return Complex(result.real / length, result.imag / -length)


def _forward_real(x: Tensor, length: int) -> Any:
    plan = Plan(length, is_real=True)
    if plan.is_possible:
        return _by_rows(plan.forward, x, length)
    return _forward(to_complex(x), length)[..., : length // 2 + 1]


def _backward_real(z: Complex, length: int) -> Any:
    plan, bins = Plan(length, is_real=True), np.arange(length // 2 + 1)
    if plan.is_possible:
        return _by_rows(lambda rows: plan.backward(_side_by_side(rows)), z, len(bins))
    return _backward(_fit(z, len(bins)) * np.where(2 * bins % length, 2, 1), length).real


def _along(apply: Callable[[Any, int], Any], x: Any, axis: int, length: int) -> Any:
    order = list(range(rank_of(x)))
    order[axis], order[-1] = order[-1], order[axis]
    return linalg.permute(apply(linalg.permute(x, order), length), order)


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
    if max(lengths) > _MAX_LENGTH:
        raise invalid(f"the length of a transform is {max(lengths)}; the limit is {_MAX_LENGTH:,}")
    return lengths


def _spectrum(input: Any) -> Complex:
    if not is_complex(input):
        raise invalid("this transform takes a complex tensor; use tf.cast", TypeError)
    return to_complex(input)


def _finish(function: Any, name: str, count: int) -> Any:
    name += f"{count}d" * (count > 1)
    function.__doc__ = "The lengths must be known while building."
    return op(name, name)(function)


def _fft(name: str, step: Callable[[Complex, int], Complex], count: int) -> Any:
    def apply(input: Any, name: str | None = None) -> Complex:
        z = _spectrum(input)
        for axis, length in enumerate(_lengths(z, count, None), -count):
            z = _along(step, z, axis, length)
        return z

    return _finish(apply, name, count)


def _rfft(count: int) -> Any:
    def apply(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Any:
        x = to_tensor(input_tensor)
        if not x.dtype.is_floating:
            raise invalid(f"a real transform takes floats, not {x.dtype.name}", TypeError)
        *others, last = _lengths(x, count, fft_length)
        z = _forward_real(x, last)
        for axis, length in enumerate(others, -count):
            z = _along(_forward, z, axis, length)
        return z

    return _finish(apply, "rfft", count)


def _irfft(count: int) -> Any:
    def apply(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Any:
        z = _spectrum(input_tensor)
        *others, last = _lengths(z, count, fft_length, is_half=True)
        for axis, length in enumerate(others, -count):
            z = _along(_backward, z, axis, length)
        return _backward_real(z, last)

    return _finish(apply, "irfft", count)


fft, fft2d, fft3d = (_fft("fft", _forward, count) for count in (1, 2, 3))
ifft, ifft2d, ifft3d = (_fft("ifft", _backward, count) for count in (1, 2, 3))
rfft, rfft2d, rfft3d = map(_rfft, (1, 2, 3))
irfft, irfft2d, irfft3d = map(_irfft, (1, 2, 3))
