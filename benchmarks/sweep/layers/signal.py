"""Fourier transforms, audio, and the decoding of labels."""

from typing import Any

import tensorflow as tf

from ..inputs import normal, uniform
from ..layer import call, layer, op

_FRAMES = (1, 500)
_PLANES = normal((1, 16), 128, 128)


def _parts(x: Any) -> Any:
    return tf.math.real(x), tf.math.imag(x)


for name, part in {
    **dict.fromkeys(("FFT", "IFFT"), normal(_FRAMES, 1024)),
    **dict.fromkeys(("FFT2D", "IFFT2D"), _PLANES),
}.items():
    layer(name, lambda x, y, name=name: _parts(call(name, tf.complex(x, y))), part, part)
layer("RFFT", lambda x: _parts(tf.signal.rfft(x)), normal(_FRAMES, 512))
layer("RFFT: 400 samples", lambda x: _parts(tf.signal.rfft(x)), normal(_FRAMES, 400))
layer("RFFT2D", lambda x: _parts(tf.signal.rfft2d(x)), _PLANES)
layer(
    "IRFFT",
    lambda size, phase: tf.signal.irfft(tf.complex(size * tf.cos(phase), size * tf.sin(phase))),
    *[normal(_FRAMES, 257)] * 2,
)
layer("IRFFT2D", lambda x: tf.signal.irfft2d(tf.signal.rfft2d(x) * 0.5), _PLANES)

op("AudioSpectrogram", normal((1600, 160_000), 1), 480, 160)
op("Mfcc", uniform(0, 1, 1, (8, 1000), 257), 16_000)
layer(
    "CTCGreedyDecoder",
    lambda x: call("CTCGreedyDecoder", x, tf.fill(tf.shape(x)[1:2], tf.shape(x)[0]), True),
    normal((50, 500), (1, 16), 96),
)
