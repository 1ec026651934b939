"""What Python builds through the C++ builder, and what the model keeps of the source."""

import re
import tempfile

import latebind as tf
import latebind.v1 as v1
import numpy as np
import pytest
from latebind._core.emit import emit
from latebind._core.errors import summary_of
from layers import Dense, Net, spec
from numpy.testing import assert_allclose, assert_array_equal
from observe import data
from resolved import layers_of, non_trainable, stage


def test_a_bound_function_takes_keywords_lists_and_numbers():
    def function(x):
        both = emit("concat", [x, emit("mul", x, -0.0), emit("mul", x, 0.0)], axis=np.int64(0))
        return emit("convert", emit("reduce", "max", 1 / both, [1], keep_dims=False), tf.float64)

    x = tf.constant([[1.0, 2.0]])
    for call in (function, tf.function(function)):
        assert_array_equal(call(x).numpy(), np.array([1, -np.inf, np.inf]), strict=True)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda x: emit("exp", tf.cast(x, tf.int32)), TypeError, "float16 or bfloat16, not int32"),
        (lambda x: emit("matmul", x, x, False, False), ValueError, "3"),
        (lambda x: emit("expand_dims", x, 1 << 70), ValueError, "does not fit in 64 bits"),
    ],
)
def test_an_error_of_the_builder_is_raised_by_its_kind(call, kind, words):
    x = tf.ones([2, 3])
    with pytest.raises(tf.errors.InvalidArgumentError, match=words):
        call(x)
    with pytest.raises(kind, match=words) as error:
        tf.function(call)(x)
    assert re.search(r"at .*test_builder.py:\d+:\d+\n    \(lambda x: emit", str(error.value))
    assert words in summary_of(error.value) and "test_builder.py" not in summary_of(error.value)


def test_a_model_is_compiled_from_memory(tmp_path, monkeypatch):
    net, x = Net(100, 2), data(4, 3)
    expected, weights = net(x), [variable.numpy() for variable in net.variables]
    monkeypatch.setattr(tempfile, "TemporaryDirectory", None)
    tf.compile(net, tmp_path / "libnet.so", input_signature=spec(None, 3))
    assert_allclose(tf.load(tmp_path / "libnet.so")(x)["output_0"], expected, 1e-4, 1e-4)
    for variable, before in zip(net.variables, weights, strict=True):
        assert_array_equal(variable.numpy(), before)


def test_a_method_takes_a_tensor_of_the_scope_around_its_call(tmp_path):
    class Twice(tf.Module):
        def __call__(self, x):
            return x + x

    with v1.Graph().as_default(), v1.variable_scope("outer"):
        x = v1.placeholder(v1.float32, [2])
        tf.compile(tf.Entry(x, {"y": Twice()(-x)}), tmp_path / "liba.so")
    assert_array_equal(tf.load(tmp_path / "liba.so")(np.float32([1, 2]))["y"], [-2, -4])


def test_trainable_reaches_the_globals(tmp_path):
    scale, mean = tf.Variable(2.0, name="scale"), tf.Variable(1.0, False, name="mean")
    tf.export(lambda x: (x - mean) * scale, tmp_path / "new.mlir", input_signature=spec(3))
    assert non_trainable(tmp_path / "new.mlir") == {"scale": False, "mean": True}

    with v1.Graph().as_default(), v1.variable_scope("norm"):
        x = v1.placeholder(v1.float32, [3])
        y = (x - v1.get_variable("mean", [3], trainable=False)) * v1.get_variable("scale", [3])
        tf.export(tf.Entry(x, y), tmp_path / "old.mlir")
    assert non_trainable(tmp_path / "old.mlir") == {"norm/scale": False, "norm/mean": True}


def test_stop_gradient_is_kept_and_makes_no_code(tmp_path):
    def normalize(x, stop):
        """A rewrite looks for these pieces."""
        weights = tf.exp(x - stop(tf.reduce_max(x, -1, keepdims=True)))
        return weights / tf.reduce_sum(weights, -1, keepdims=True)

    layer, texts = Dense(8), []
    layer(data(1, 4))
    for name, stop in (("plain", lambda x: x), ("stopped", tf.stop_gradient)):
        path = tmp_path / name / "model.mlir"
        model = {"f": lambda x, stop=stop: normalize(layer(stop(x)), stop)}
        tf.export(model, path, input_signature=spec("batch", 4))
        texts.append([stage(path, "late"), stage(path, "tiled")])
    assert [late.count("late.stop_gradient") for late, _ in texts] == [0, 2]
    assert texts[0][1] == texts[1][1]


def test_modules_and_name_scopes_name_the_layers(tmp_path):
    class Head(tf.Module):
        @tf.Module.with_name_scope
        def __call__(self, x):
            with tf.name_scope("squash"):
                return tf.tanh(x)

    net, first, second = Net(4, 4), Head("first"), Head("second")
    net(data(1, 4))

    def model(x):
        with tf.name_scope("encoder"):
            x = tf.exp(net(x))
        return first(x), second(x + 1)

    (path, _) = tf.export(model, tmp_path / "model.mlir", input_signature=spec(2, 4))
    # A layer's name does not keep it from sharing its module.
    assert re.findall(r"late.module @(\w+)", path.read_text()) == ["Dense", "Net", "Head"]
    assert layers_of(path) >= {
        "encoder/net/layers_0",
        "encoder/net/layers_1",
        "encoder",
        "first/squash",
        "second/squash",
    }


def test_a_failure_at_run_time_names_the_layer(tmp_path):
    class Lookup(tf.Module):
        def __call__(self, ids):
            with tf.name_scope("rows"):
                return tf.gather([1.0, 2.0], ids)

    tf.compile(Lookup(), tmp_path / "liba.so", input_signature=[tf.TensorSpec([1], tf.int32)])
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"py:\d+:\d+ \(lookup/rows\)"):
        tf.load(tmp_path / "liba.so")(np.array([2], np.int32))
