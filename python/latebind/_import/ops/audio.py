"""Fourier transforms and audio"""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.convert import static_int
from ..._core.tensor import Tensor
from ..._ops import arithmetic, fourier, shaping, signal
from ..nodes import MAX_MADE_ELEMENTS, Node, Unsupported
from .table import same_as, translates

same_as(
    __name__,
    {
        "FFT": fourier.fft,
        "FFT2D": fourier.fft2d,
        "IFFT": fourier.ifft,
        "IFFT2D": fourier.ifft2d,
        "IRFFT": fourier.irfft,
        "IRFFT2D": fourier.irfft2d,
        "RFFT": fourier.rfft,
        "RFFT2D": fourier.rfft2d,
    },
)


def _check_table(*sizes: int) -> None:
    if min(sizes) < 1 or math.prod(sizes) > MAX_MADE_ELEMENTS:
        raise Unsupported(
            f"it needs a table of shape {list(sizes)}, which must have from 1 to "
            f"{MAX_MADE_ELEMENTS:,} elements"
        )


@translates("AudioSpectrogram")
def _spectrogram(node: Node, samples: Tensor) -> Any:
    size = node["window_size"]
    _check_table(size)
    window = (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / size)).astype(np.float32)
    frames = signal.frame(shaping.transpose(samples), size, node["stride"]) * window
    spectrum = fourier.rfft(frames, [1 << (size - 1).bit_length()])
    power = spectrum.real * spectrum.real + spectrum.imag * spectrum.imag
    return power if node["magnitude_squared"] else arithmetic.sqrt(power)


def _mel_filters(node: Node, bins: int, sample_rate: int) -> Array:
    """Returns [bins, channels]: triangles, evenly spaced in mels, as TensorFlow's kernel has."""
    low, high = node["lower_frequency_limit"], node["upper_frequency_limit"]
    channels, hertz_per_bin = node["filterbank_channel_count"], sample_rate / 2 / (bins - 1)
    mels = np.log1p(np.arange(bins) * hertz_per_bin / 700)
    corners = np.linspace(math.log1p(low / 700), math.log1p(high / 700), channels + 2)
    filters = np.maximum(0, 1 - abs(mels[:, None] - corners[1:-1]) / (corners[1] - corners[0]))
    filters[: int(1.5 + low / hertz_per_bin)] = 0
    return np.asarray(filters, np.float32)


@translates("Mfcc")
def _mfcc(node: Node, power: Tensor, sample_rate: Tensor) -> Any:
    bins = shaping.size_of(power, -1)
    if not isinstance(bins, int):
        raise Unsupported("the spectrogram's last dim must be static")
    channels, coefficients = node["filterbank_channel_count"], node["dct_coefficient_count"]
    _check_table(bins, channels)
    _check_table(channels, coefficients)
    filters = _mel_filters(node, bins, static_int(sample_rate, "sample_rate"))
    energies = arithmetic.log(arithmetic.maximum(arithmetic.sqrt(power) @ filters, 1e-12))
    angles = np.outer(np.arange(channels) + 0.5, np.arange(coefficients))
    cosines = math.sqrt(2 / channels) * np.cos(angles * np.pi / channels)
    return energies @ cosines.astype(np.float32)
