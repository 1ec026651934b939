"""Splits and slices whose sizes are known only when the model runs."""

import latebind
import numpy as np
import pytest
from against_tensorflow import check, data, ints
from latebind._core.emit import _compile_op


def test_the_parts_of_a_split_make_up_its_dim():
    def model(tf, x, sizes):
        return tf.split(x, sizes, 1), tf.split(x, 2, 1), tf.split(x, [-1, 0, tf.shape(x)[0]], 1)

    calls = [(data(2, 6), ints([-1, 2])), (data(0, 4), ints([4, 0])), (data(1, 2), ints([0, -1]))]
    refused = [(data(2, 6), ints(sizes)) for sizes in ([1, 2], [-1, -1], [8, -2], [7, -1])]
    check(model, *calls, refused=[*refused, (data(2, 5), ints([2, 3]))], directly=True)


def test_a_slice_lies_within_its_tensor():
    boxes = [([1, 0], [-1, 2]), ([3, 4], [0, -1]), ([0, 3], [3, 1])]
    outside = [([-2, 0], [1, 1]), ([4, 0], [-1, 1]), ([0, 3], [0, 2]), ([0, 0], [-2, 1])]
    calls, refused = ([(data(3, 4), *map(ints, box)) for box in x] for x in (boxes, outside))
    check(lambda tf, *box: tf.slice(*box), *calls, refused=refused, directly=True)


def test_direct_calls_compile_once_for_any_sizes():
    def cut(size):
        x = latebind.constant(data(size, 2))
        parts = latebind.split(x, size), latebind.unstack(x), latebind.slice(x, [size, 0], [0, 1])
        np.testing.assert_array_equal(parts[1], x)

    cut(2)
    compiles = _compile_op.cache_info().misses
    cut(50)
    assert _compile_op.cache_info().misses == compiles


def test_a_direct_call_is_checked_at_its_real_sizes():
    """The compiled code would broadcast the size of 1."""
    with pytest.raises(latebind.errors.InvalidArgumentError, match="cannot contract"):
        latebind.tensordot(data(2, 1), data(3, 2), 1)
