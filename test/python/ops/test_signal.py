"""Complex tensors, Fourier transforms and spectrograms."""

import latebind
import numpy as np
import pytest
from against_tensorflow import check, data


def test_complex_arithmetic():
    def model(tf, x, y):
        z, w = tf.complex(x, y), tf.complex(y[:1] + 2, 0.5)
        return [
            [z + w, z - 1j, 2 * z * w, z / w, -z, tf.square(z), tf.exp(z), tf.math.log(w)],
            [tf.abs(z), tf.abs(z * 1e30), tf.math.angle(z), tf.math.angle(x), tf.math.conj(z)],
            [tf.math.imag(x), tf.cast(x, tf.complex64) * (1 + 2j), tf.cast(z, tf.complex128)],
            [tf.matmul(z, z, adjoint_b=True), tf.where(x > 0, z, w), tf.equal(z, w)],
        ]

    check(model, (data(3, 2), data(3, 2, seed=1)), (data(1, 1), data(1, 1, seed=1)))


def test_complex_movement():
    def model(tf, x):
        z = tf.complex(x, x * x)
        turns = tf.while_loop(lambda i, _: i < 3, lambda i, z: (i + 1, z * 1j), (0, z))[1]
        return [
            [z[::-1, None], tf.reshape(z, [-1]), tf.transpose(z, conjugate=True), tf.shape(z)],
            [tf.concat([z, tf.zeros_like(z)], 0), tf.pad(z, [[1, 0], [0, 2]]), tf.split(z, 2, 1)],
            [
                tf.reduce_sum(z, 0),
                tf.gather(z, [1], axis=1),
                z * tf.constant([1j, 2], tf.complex64),
            ],
            [tf.signal.fftshift(z), tf.signal.ifftshift(x, 0), tf.linalg.adjoint(z), turns],
        ]

    check(model, data(3, 2), data(1, 2))


def test_what_takes_no_complex_tensor():
    z = latebind.complex(1.0, 2.0)
    with pytest.raises(TypeError, match="complex64 tensor cannot be used here"):
        latebind.tanh(z)
    with pytest.raises(TypeError, match="real and imaginary parts"):
        latebind.TensorSpec([], latebind.complex64)


@pytest.mark.parametrize("length", [1, 2, 15, 64, 74, 75, 135, 400, 512, 1024, 2 * 263])
def test_real_transforms(length):
    def model(tf, x):
        spectrum = tf.signal.rfft(x, [length])
        return spectrum, tf.signal.irfft(spectrum * (1 + 1j), [length])

    check(model, data(3, length), data(1, length + 2), data(2, (length + 1) // 2), tolerance=1e-4)


@pytest.mark.parametrize(("length", "dtype"), [(7, "float32"), (720, "float64"), (257, "float32")])
def test_complex_transforms(length, dtype):
    def model(tf, x):
        z = tf.complex(x, x[:, ::-1])
        return tf.signal.fft(z), tf.signal.ifft(z)

    calls = [data(rows, length, dtype=dtype) for rows in (2, 1, 0)]
    check(model, *calls, tolerance=1e-4 if dtype == "float32" else 1e-12)


def test_two_dims():
    def model(tf, x):
        z = tf.signal.rfft2d(x, [4, 8])
        return z, tf.signal.irfft2d(z), tf.signal.fft2d(z), tf.signal.ifft2d(z)

    check(model, data(2, 5, 6), data(1, 5, 6))


def test_a_transform_needs_a_known_length():
    with pytest.raises(ValueError, match="must be known while building"):
        latebind.function(latebind.signal.rfft).get_concrete_function(latebind.TensorSpec([None]))


def test_frames():
    def model(tf, x):
        frames = tf.signal.frame(x, 5, 2, pad_end=True, pad_value=3.0)
        return [
            frames,
            tf.signal.frame(x, 2, 3, axis=0),
            tf.signal.overlap_and_add(frames, 2),
            tf.signal.overlap_and_add(frames, 5),
            [tf.signal.hann_window(n, periodic) for n in (1, 4, 5) for periodic in (True, False)],
            tf.signal.hamming_window(6, dtype=tf.float64),
        ]

    check(model, data(5, 12), data(1, 1), data(2, 5))


def test_spectrograms():
    def model(tf, x):
        spectra = tf.signal.stft(x, 100, 40)
        mels = tf.abs(spectra) @ tf.signal.linear_to_mel_weight_matrix(10, 65)
        window = tf.signal.inverse_stft_window_fn(40)
        return [
            spectra,
            tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(mels + 1e-3)),
            tf.signal.inverse_stft(spectra, 100, 40, window_fn=window),
            tf.signal.stft(x, 16, 16, 20, None, pad_end=True),
        ]

    check(model, data(2, 333), data(1, 100), tolerance=1e-4)


def test_cosine_transforms():
    def model(tf, x):
        options = [(kind, norm) for kind in (2, 3, 4) for norm in (None, "ortho")] + [(1, None)]
        results = [tf.signal.dct(x, kind, norm=norm) for kind, norm in options]
        return results + [tf.signal.dct(x, n=4), tf.signal.dct(x[0], n=9), tf.signal.idct(x)]

    check(model, data(2, 6), data(1, 6))


def test_direct_calls():
    x = data(2, 12)
    np.testing.assert_allclose(latebind.signal.rfft(x), np.fft.rfft(x), atol=1e-5)


def test_direct_calls_that_need_a_size_or_take_no_tensor():
    def model(tf, x):
        frames = tf.signal.frame(x, 4, 3, pad_end=True) * tf.signal.hann_window(4)
        mels = frames @ tf.signal.linear_to_mel_weight_matrix(3, 4)
        return tf.signal.overlap_and_add(frames, 3), tf.signal.dct(mels)

    check(model, data(2, 8), directly=True)
