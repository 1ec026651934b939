"""A row has the same bits alone as in a batch, whichever shortcuts its product takes."""

import latebind as tf
import numpy as np
import pytest


def build(tmp_path, function, depth):
    path = tmp_path / "librows.so"
    tf.compile(tf.function(function, input_signature=[tf.TensorSpec(["batch", depth])]), path)
    return path


def check_bits(path, x):
    """Returns the result for `x`."""
    alone, shared = tf.load(path), tf.load(path, threads=3)
    [whole] = alone(x).values()
    for model in alone, shared:
        for rows in *(slice(i, i + 1) for i in range(8)), slice(3), slice(5, 17), slice(None):
            [part] = model(x[rows]).values()
            assert part.tobytes() == whole[rows].tobytes(), rows
    return whole


@pytest.mark.parametrize("block", [1, 8, 16])
def test_pruned_weights(tmp_path, block):
    random = np.random.default_rng(block)
    depth, width = map(int, random.integers(500, 700, 2))
    kept = (random.random((depth, width)) > 0.93)[:, np.arange(width) // block]
    weights = random.standard_normal((depth, width), "f4") * kept
    x = random.standard_normal((90, depth), "f4")
    x[2] *= 1e30
    path = build(tmp_path, lambda x: x @ weights, depth)
    assert path.stat().st_size < weights.nbytes / 5
    error = np.abs(check_bits(path, x) - x.astype("f8") @ weights)
    assert (error <= 1e-5 * (np.abs(x) @ np.abs(weights))).all()


# The last is deep enough to be summed in blocks, and large enough to be prefetched.
@pytest.mark.parametrize(("depth", "width"), [(64, 32), (101, 50), (5001, 70)])
def test_zeros_in_a_row(tmp_path, depth, width):
    random = np.random.default_rng(depth)
    weights = random.standard_normal((depth, width), "f4")
    x = random.standard_normal((20, depth), "f4")
    # The sums of this row underflow, some of them to -0, and then meet only zeros.
    weights[0] *= 1e-30
    x[0], x[0, 0] = 0, 1e-30
    x[1], x[2] = np.abs(x[1]), -np.abs(x[2])
    got = check_bits(build(tmp_path, lambda x: tf.nn.relu(x) @ weights, depth), x)
    np.testing.assert_allclose(got, np.maximum(x, 0).astype("f8") @ weights, 1e-4, 1e-4)


def test_small_model(tmp_path):
    random = np.random.default_rng(0)
    first, second = (random.standard_normal(shape, "f4") for shape in [(13, 70), (70, 5)])

    def classify(x):
        hidden = tf.nn.relu(x @ first)
        return tf.nn.softmax(hidden @ second / tf.reduce_sum(hidden, 1, keepdims=True))

    got = check_bits(build(tmp_path, classify, 13), random.standard_normal((20, 13), "f4"))
    np.testing.assert_allclose(got.sum(1), 1, 1e-5)
