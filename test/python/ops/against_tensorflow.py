"""Runs one function on Latebind and on TensorFlow, and compares what they give."""

import os

import latebind
import numpy as np
import pytest
from latebind._core.arrays import widen_halves

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow  # noqa: E402


def data(*shape, seed=0, dtype="float32"):
    values = np.random.RandomState(seed).uniform(-1, 1, shape)
    return (values if "float" in np.dtype(dtype).name else values * 5).astype(dtype)


def ints(values, dtype="int32"):
    return np.array(values, dtype)


def assert_same(got, want, tolerance=1e-5, where="result"):
    if isinstance(want, dict):
        assert got.keys() == want.keys(), where
        for key in want:
            assert_same(got[key], want[key], tolerance, f"{where}[{key}]")
    elif isinstance(want, list | tuple):
        assert len(got) == len(want), where
        for index, pair in enumerate(zip(got, want, strict=True)):
            assert_same(*pair, tolerance, f"{where}[{index}]")
    elif hasattr(want, "dense_shape"):
        parts = [[x.indices, x.values, x.dense_shape] for x in (got, want)]
        assert_same(*parts, tolerance, where)
    else:
        got, want = np.asarray(got), np.asarray(want)
        assert (got.dtype, got.shape) == (want.dtype, want.shape), where
        got, want = widen_halves(got), widen_halves(want)
        if want.dtype.kind in "fc":
            np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance, err_msg=where)
        else:
            np.testing.assert_array_equal(got, want, err_msg=where)


def trace(tf, function, calls):
    """A dim is dynamic if the calls differ in it."""
    specs = []
    for arrays in zip(*calls, strict=True):
        dims = zip(*[array.shape for array in arrays], strict=True)
        shape = [sizes[0] if len(set(sizes)) == 1 else None for sizes in dims]
        specs.append(tf.TensorSpec(shape, arrays[0].dtype))
    options = {} if tf is latebind else {"autograph": False}
    return tf.function(lambda *args: function(tf, *args), input_signature=specs, **options)


def check(function, *calls, tolerance=1e-5, refused=(), reference=None, directly=False):
    """Compares `function(tf, *call)`, compiled once, for each call. Both must fail the `refused`.

    A call is an array or a tuple of them. `reference` stands in where TensorFlow has no kernel.
    """
    calls, refused = (
        [tuple(map(np.asarray, x if isinstance(x, tuple) else [x])) for x in group]
        for group in (calls, refused)
    )
    ours = trace(latebind, function, calls + refused)
    theirs = trace(tensorflow, reference or function, calls + refused)
    for call in calls:
        where = f"for shapes {[array.shape for array in call]}, result"
        assert_same(ours(*call), theirs(*call), tolerance, where)
    if directly:
        got = function(latebind, *map(latebind.constant, calls[0]))
        assert_same(got, theirs(*calls[0]), tolerance, "direct result")
    for call in refused:
        with pytest.raises(tensorflow.errors.OpError):
            theirs(*call)
        with pytest.raises(latebind.errors.InvalidArgumentError):
            ours(*call)


def check_session(function, tolerance=1e-5):
    """`function(tf)` builds a TensorFlow 1 graph, and gives its fetches and a list of feeds."""
    results = []
    for tf in (latebind.compat.v1, tensorflow.compat.v1):
        with tf.Graph().as_default(), tf.Session() as session:
            fetches, feeds = function(tf)
            session.run(tf.global_variables_initializer())
            results.append([session.run(fetches, feed) for feed in feeds])
    assert_same(*results, tolerance)
