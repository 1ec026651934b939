"""A value that is huge or not finite changes only the results that depend on it."""

import latebind as tf
import numpy as np
import pytest
from against_tensorflow import data


def convolve(x, w):
    """Returns the sums of SAME padding in float64, and those of the terms' magnitudes."""
    padded = np.pad(x.astype("f8"), [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    with np.errstate(invalid="ignore"):
        return [np.einsum("byxcij,ijco->byxo", f(windows), f(w)) for f in (np.positive, np.abs)]


def assert_plain(model, x, w):
    got, (want, scale) = model(x)["y"], convolve(x, w)
    is_finite = np.isfinite(want)
    np.testing.assert_array_equal(got[~is_finite], want[~is_finite])
    assert (abs(got[is_finite] - want[is_finite]) <= 1e-4 * scale[is_finite]).all()


def build(folder, shape, w, keep):
    module = tf.Module()
    module.w = tf.Variable(w, name="w")
    path = folder / f"lib{len(list(folder.iterdir()))}.so"
    tf.compile(
        lambda x: {"y": tf.nn.conv2d(x, module.w, 1, "SAME")},
        path,
        input_signature=[tf.TensorSpec(shape)],
        keep_variables=keep,
    )
    return tf.load(path)


def spoiled(array, place, value):
    copy = array.copy()
    copy[place] = value
    return copy


# Frozen weights are stored transformed for the first of these, but not for the second.
@pytest.mark.parametrize(("side", "channels", "outputs"), [(21, 43, 37), (7, 64, 64)])
@pytest.mark.parametrize("keep", [False, True])
def test_inputs(tmp_path, side, channels, outputs, keep):
    x, w = data(2, side, side, channels), spoiled(data(3, 3, channels, outputs), (0, 0), 0)
    model = build(tmp_path, [None, side, side, channels], w, keep)
    for value in -1e9, 1e6, 1e36, np.inf, np.nan:
        for place in (0, 5, 5, 0), (1, 0, -1, -1), (0, 2, 3), (1, slice(4), slice(3)):
            assert_plain(model, spoiled(x, place, value), w)
    lone = model(spoiled(x * 0, (0, 1, 1), 1e9))["y"]
    assert lone.any() and not spoiled(lone, (0, slice(3), slice(3)), 0).any()
    assert_plain(model, spoiled(x, (0, slice(1, 5)), x[0, 1:5] * 1e-4), w)


@pytest.mark.parametrize("keep", [False, True])
def test_weights(tmp_path, keep):
    x, w = np.maximum(data(1, 21, 21, 40), 0), data(3, 3, 40, 37)
    for place, value in ((0, 0, 0, 0), np.inf), ((1, 2, 3, -1), -1e9), ((2, 0), 1e9):
        wild = spoiled(w, place, value)
        assert_plain(build(tmp_path, x.shape, wild, keep), x, wild)


def test_weights_that_are_set_later(tmp_path):
    x, w = np.maximum(data(1, 21, 21, 40), 0), data(3, 3, 40, 37)
    model = build(tmp_path, x.shape, w, keep=True)
    before = model(x)["y"]
    model.set_variable("w", wild := spoiled(w, (1, 1, 5, 5), np.nan))
    assert_plain(model, x, wild)
    model.set_variable("w", w)
    np.testing.assert_array_equal(model(x)["y"], before)


def test_kept_weights_in_blocks_and_phases(tmp_path):
    module = tf.Module()
    module.w = tf.Variable(data(7, 11, 13, 37), name="w")
    x, results = data(1, 40, 70, 13), []
    for keep in False, True:
        tf.compile(
            lambda x: {"y": tf.nn.conv2d(x, module.w, [2, 1], "SAME")},
            path := tmp_path / f"lib{keep}.so",
            input_signature=[tf.TensorSpec(x.shape)],
            keep_variables=keep,
        )
        results.append(tf.load(path)(x)["y"])
    np.testing.assert_allclose(*results, atol=2e-5 * abs(results[0]).max())


def test_large_filters_are_stored_once(tmp_path):
    w = data(3, 3, 256, 256)
    build(tmp_path, [None, 14, 14, 256], w, keep=False)
    assert next(tmp_path.glob("*.so")).stat().st_size < 1.1 * w.nbytes
