"""Frames, windows and spectrograms."""

from collections.abc import Callable
from typing import Any

from .._core import dtypes
from .._core.convert import invalid, normalize_axis, rank_of, static_int, static_value, to_tensor
from .._core.dtypes import DType
from .._core.emit import emit, emit_all, op
from .._core.errors import refuse
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, creation, fourier, shaping
from .complex import Complex


def _positive(value: TensorLike, what: str) -> int:
    number = static_int(value, what)
    if number < 1:
        raise invalid(f"'{what}' must be positive, not {number}")
    return number


@op("frame")
def frame(
    signal: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    pad_end: bool = False,
    pad_value: TensorLike = 0,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """The length and the step must be known while building."""
    x = to_tensor(signal)
    axis = normalize_axis(axis, rank_of(x))
    length, step = _positive(frame_length, "frame_length"), _positive(frame_step, "frame_step")
    value = None
    if pad_end:
        is_flag = x.dtype.is_bool and isinstance(pad_value, int)
        value = to_tensor(bool(pad_value) if is_flag else pad_value, x.dtype)
    return emit("frame", x, length, step, axis, value)


@op("overlap_and_add")
def overlap_and_add(signal: TensorLike, frame_step: TensorLike, name: str | None = None) -> Tensor:
    """The length of a frame and the step must be known while building."""
    step = _positive(frame_step, "frame_step")
    return emit("overlap_and_add", to_tensor(signal), step, static=[0])


def _raised_cosine(window_length: TensorLike, periodic: bool, dtype: Any, level: float) -> Tensor:
    length, kind = _positive(window_length, "window_length"), dtypes.as_dtype(dtype)
    if not kind.is_floating:
        raise ValueError(f"a window is made of floats, not of {kind.name}")
    # TensorFlow makes only windows of even length periodic.
    period = length - 1 + (bool(periodic) and length % 2 == 0)
    return emit("raised_cosine", kind, length, max(period, 1), level if length > 1 else 1.0)


@op("hann_window")
def hann_window(
    window_length: TensorLike,
    periodic: bool = True,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    return _raised_cosine(window_length, periodic, dtype, 0.5)


@op("hamming_window")
def hamming_window(
    window_length: TensorLike,
    periodic: bool = True,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    return _raised_cosine(window_length, periodic, dtype, 0.54)


_Window = Callable[..., Tensor] | None


def _framing(length: Any, step: Any, fft: Any, window_fn: _Window, dtype: DType) -> dict[str, Any]:
    length = _positive(length, "frame_length")
    size = 1 << (length - 1).bit_length() if fft is None else _positive(fft, "fft_length")
    return {
        "length": length,
        "step": _positive(step, "frame_step"),
        "fft_length": size,
        "window": to_tensor(window_fn(length, dtype=dtype), dtype) if window_fn else None,
    }


@op("stft")
def stft(
    signals: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike = None,
    window_fn: _Window = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Complex:
    x = to_tensor(signals)
    framing = _framing(frame_length, frame_step, fft_length, window_fn, x.dtype)
    return Complex(*emit_all("stft", fourier.to_signal(x), framing, bool(pad_end), static=[1]))


@op("inverse_stft")
def inverse_stft(
    stfts: Any,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike = None,
    window_fn: _Window = hann_window,
    name: str | None = None,
) -> Tensor:
    z = fourier.to_spectrum(stfts)
    framing = _framing(frame_length, frame_step, fft_length, window_fn, z.real.dtype)
    return emit("inverse_stft", z.parts, framing, static=[2])


def inverse_stft_window_fn(
    frame_step: TensorLike, forward_window_fn: Any = hann_window, name: str | None = None
) -> Callable[..., Tensor]:
    def window(frame_length: TensorLike, dtype: Any) -> Tensor:
        length, step = _positive(frame_length, "frame_length"), _positive(frame_step, "frame_step")
        return emit("invert_window", to_tensor(forward_window_fn(length, dtype=dtype)), step)

    return window


@op("dct")
def dct(
    input: TensorLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """One matrix product, which suits lengths up to some hundreds."""
    x = to_tensor(input)
    refuse(axis=axis != -1)
    size = _positive(shaping.size_of(x, -1), "the length of the input")
    length = size if n is None else _positive(n, "n")
    if type not in (1, 2, 3, 4) or norm not in (None, "ortho"):
        raise ValueError("the type must be 1, 2, 3 or 4, and the norm None or 'ortho'")
    if type == 1 and (norm or length < 2):
        raise ValueError("a transform of type 1 takes no norm, and at least two elements")
    return emit("dct", x, int(type), length, norm is not None, static=[0])


@op("idct")
def idct(
    input: TensorLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    return dct(input, {2: 3, 3: 2}.get(type, type), n, axis, norm)


@op("mfccs_from_log_mel_spectrograms")
def mfccs_from_log_mel_spectrograms(
    log_mel_spectrograms: TensorLike, name: str | None = None
) -> Tensor:
    cosines = dct(log_mel_spectrograms)
    return cosines * arithmetic.rsqrt(to_tensor(2 * shaping.size_of(cosines, -1), cosines.dtype))


@op("linear_to_mel_weight_matrix")
def linear_to_mel_weight_matrix(
    num_mel_bins: int = 20,
    num_spectrogram_bins: TensorLike = 129,
    sample_rate: TensorLike = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """The arguments must be known while building."""
    rate = static_value(sample_rate)
    if rate is None or not 0 <= lower_edge_hertz < upper_edge_hertz <= rate / 2:
        raise ValueError("the edges must rise from 0 to at most half of a constant sample_rate")
    bands = _positive(num_mel_bins, "num_mel_bins")
    bins = _positive(num_spectrogram_bins, "num_spectrogram_bins")
    hertz = float(rate), float(lower_edge_hertz), float(upper_edge_hertz)
    return emit("mel_weights", dtypes.as_dtype(dtype), bands, bins, *hertz)


def _shift(x: Any, axes: Any, sign: int) -> Tensor:
    axes = range(rank_of(x)) if axes is None else [axes] if isinstance(axes, int) else axes
    return shaping.roll(x, [sign * (shaping.size_of(x, axis) // 2) for axis in axes], list(axes))


@op("fftshift")
def fftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    return _shift(creation.convert_to_tensor(x), axes, 1)


@op("ifftshift")
def ifftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    return _shift(creation.convert_to_tensor(x), axes, -1)
